"""The versioned Parquet file of rules. docs/saved-rules.md describes it."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Field
from orangish.common.writing import replacing
from orangish.engine.lists import ItemLists, offsets_of
from orangish.errors import (
    FileAccessError,
    FormatError,
    InvalidValue,
    MissingFile,
    in_python,
    option,
)
from orangish.extras import require
from orangish.rules.arrays import COUNTS, RuleArrays, one_if_equal
from orangish.rules.kinds import kind_of
from orangish.rules.measures import are_ordered
from orangish.rules.storage.migration import header_of_version_3, with_test_of_notes
from orangish.rules.storage.vocabulary_json import vocabulary_from_json, vocabulary_to_json
from orangish.rules.tested import SignificanceTest

FORMAT_VERSION = 3

_VERSION_KEY = b"orangish.version"
_RULES_KEY = b"orangish.rules"
_CHECKSUM_KEY = b"orangish.crc32"
_SIDES = ("left_items", "right_items")
_LONGEST_HEADER = 2**31 - 1  # PyArrow's own limit, 100 MB, would refuse rules with many labels
_ROW_GROUP = 1 << 20  # part of the format, since the checksum runs group by group


_TEST = "test"

RulesAndNotes = tuple[RuleArrays, list[str]]


class Saved(NamedTuple):
    """What a file holds. Findings and recommenders have several lists, and JSON of their own."""

    lists: list[RulesAndNotes]
    findings: Any
    recommender: Any


def save_parquet(
    lists: Sequence[RulesAndNotes],
    path: Path,
    extra: Mapping[str, NDArray[Any]],
    findings: Any = None,
    recommender: Any = None,
) -> None:
    """Labels as text and the `extra` columns are for other programs; loading does not read them."""
    pa, pq = (require(name, "Saving Parquet") for name in ("pyarrow", "pyarrow.parquet"))
    parts = [_savable(arrays) for arrays, _ in lists]
    described = [
        {
            "n_rules": len(arrays),
            "vocabulary": vocabulary_to_json(arrays.vocabulary),
            "notes": list(map(str, notes)),
            "statistics": list(arrays.statistics),
            "tests": [attrs.asdict(cast(Any, test)) for test in arrays.each_test.values],
        }
        for arrays, (_, notes) in zip(parts, lists, strict=True)
    ]
    header = json.dumps(
        {"lists": described, "findings": findings, "recommender": recommender}
    ).encode()
    metadata = {
        _VERSION_KEY: b"%d" % FORMAT_VERSION,
        _RULES_KEY: header,
        _CHECKSUM_KEY: _checksum(header, parts),
    }
    stored = dict.fromkeys(name for arrays in parts for name in arrays.statistics)
    is_tested = any(arrays.each_test.values for arrays in parts)

    def rows(arrays: RuleArrays, start: int) -> Any:
        numbers = {name: values[start : start + len(arrays)] for name, values in extra.items()}
        numbers |= {name: arrays.measure(name) for name in stored}
        numbers |= {_TEST: arrays.each_test.codes.astype(np.int64)} if is_tested else {}
        texts = {
            name: pa.array(each, pa.string())
            for name, each in numbers.items()
            if each.dtype == object
        }
        return pa.table(_columns(arrays, numbers | texts, pa), metadata=metadata)

    with (
        replacing(path) as file,
        pq.ParquetWriter(file, rows(parts[0].take(slice(0)), 0).schema) as writer,
    ):
        for arrays, start in zip(parts, offsets_of(list(map(len, parts))), strict=False):
            for chunk in _chunks(arrays):
                writer.write_table(rows(arrays.take(chunk), start + chunk.start))


def _savable(arrays: RuleArrays) -> RuleArrays:
    is_possible = kind_of(arrays.vocabulary).fits(*arrays.counts)
    if not is_possible.all():
        raise InvalidValue(
            f"Rule {is_possible.argmin()} has counts that are unset or that no data gives, so it "
            "cannot be saved whole. Set its four counts, or export the rules to .csv."
        )
    return attrs.evolve(arrays, examples=None).with_only_used_items()


def _chunks(arrays: RuleArrays) -> list[slice]:
    return [slice(start, start + _ROW_GROUP) for start in range(0, len(arrays), _ROW_GROUP)]


def _columns(arrays: RuleArrays, numbers: Mapping[str, Any], pa: Any) -> dict[str, Any]:
    left, right = arrays.sides.take(arrays.left), arrays.sides.take(arrays.right)
    labels = pa.array(map(str, arrays.vocabulary.labels), pa.large_string())
    lists = pa.LargeListArray.from_arrays
    return {
        "left": lists(left.offsets, labels.take(left.items)),
        "right": lists(right.offsets, labels.take(right.items)),
        **numbers,
        **dict(
            zip(
                COUNTS,
                (each.astype(np.result_type(each, np.int64)) for each in arrays.counts),
                strict=True,
            )
        ),
        "left_items": lists(left.offsets, left.items),
        "right_items": lists(right.offsets, right.items),
    }


def load_parquet(path: Path) -> Saved:
    """Nothing in the file is trusted, since kernels trust the arrays."""
    pa, pq = (require(name, "Loading rules") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        content = pa.BufferReader(path.read_bytes())
    except FileNotFoundError:
        raise MissingFile(f"There is no file {path}.") from None
    except OSError as error:
        raise FileAccessError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        file = pq.ParquetFile(content, thrift_string_size_limit=_LONGEST_HEADER)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise FormatError(
            f"{path} is not a Parquet file, or is damaged ({error}). Only rules that were saved "
            "as .parquet load again; .csv and .xlsx are exports."
        ) from error
    metadata = file.metadata.metadata or {}
    version = _version(metadata, path)
    try:
        header = metadata[_RULES_KEY]
        described = json.loads(header)
        if version < 3:
            described = header_of_version_3(described, file.metadata.num_rows)
        needed = {name for each in described["lists"] for name in each["statistics"]}
        names, lists = [*_SIDES, *COUNTS, *needed, _TEST], []
        table = file.read(names) if file.num_row_groups else file.schema_arrow.empty_table()
        table.validate(full=True)
        for each in described["lists"]:
            arrays = _read_rules(table[: each["n_rules"]], each, pa)
            lists.append((arrays, list(map(str, each["notes"]))))
            table = table[each["n_rules"] :]
        if len(table) or metadata[_CHECKSUM_KEY] != _checksum(header, [each[0] for each in lists]):
            raise ValueError("it fails its checksum")
        return Saved(
            [with_test_of_notes(*lists[0])] if version < 3 else lists,
            described["findings"],
            described.get("recommender"),
        )
    except (
        pa.ArrowException,
        OSError,
        ValueError,
        LookupError,
        TypeError,
        RecursionError,
    ) as error:
        raise FormatError(f"{path} is damaged ({error}). Save the rules again.") from error


def saved_columns(path: Path) -> list[str] | None:
    """The columns of a file that orangish saved, or None for any other file."""
    if path.suffix.lower() != ".parquet" or not path.is_file():
        return None
    pa, pq = (require(name, "Reading Parquet") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        with pq.ParquetFile(path, thrift_string_size_limit=_LONGEST_HEADER) as file:
            return (
                file.schema_arrow.names if _VERSION_KEY in (file.metadata.metadata or {}) else None
            )
    except (pa.ArrowException, OSError, ValueError):
        return []  # loading it says what is wrong


def _checksum(header: bytes, parts: Sequence[RuleArrays]) -> bytes:
    """Of the rules themselves: Parquet's page checksums miss damage to its own headers."""
    checksum = zlib.crc32(header)
    for some in (arrays.take(chunk) for arrays in parts for chunk in _chunks(arrays)):
        left, right = some.sides.take(some.left), some.sides.take(some.right)
        for numbers in (
            left.sizes,
            left.items,
            right.sizes,
            right.items,
            *some.counts,
            *some.statistics.values(),
            *([some.each_test.codes] if some.each_test.values else []),
        ):
            checksum = zlib.crc32(np.asarray(numbers, "<f8").tobytes(), checksum)
    return b"%08x" % checksum


def _version(metadata: Mapping[bytes, bytes], path: Path) -> int:
    if _VERSION_KEY not in metadata:
        raise FormatError(
            f"{path} holds no saved rules: it was not written by "
            + option("output", text="AssociationRules.save")
            + "."
            + in_python(" To mine a Parquet file of data, read it with Table.")
        )
    version = metadata[_VERSION_KEY][:20].decode("ascii", "replace")
    if version not in map(str, range(1, FORMAT_VERSION + 1)):
        raise FormatError(
            f"{path} has format version {version}, and this orangish reads up to version "
            f"{FORMAT_VERSION}. If a newer orangish saved it, upgrade to load it."
        )
    return int(version)


def _read_rules(table: Any, described: Any, pa: Any) -> RuleArrays:
    vocabulary, statistics = vocabulary_from_json(described["vocabulary"]), described["statistics"]
    tests = [SignificanceTest(**each) for each in described["tests"]]
    codes = table[_TEST].cast(pa.int32()).to_numpy() if tests else np.empty(0, np.int32)
    if not ((codes >= EMPTY) & (codes < len(tests))).all():
        raise ValueError("a rule's test is not in its list of tests")
    lefts, rights = (_read_sides(table[name], len(vocabulary), pa) for name in _SIDES)
    if lefts.meets(rights).any():
        raise ValueError("a rule has an item on both sides")
    if any(table[name].type not in (pa.int64(), pa.float64()) for name in (*COUNTS, *statistics)):
        raise ValueError("its counts or statistics are not 64-bit numbers")
    left, right, both, n = (table[name].to_numpy() for name in COUNTS)
    # Version 1 saved any counts that are in order, so no more is asked of them here.
    if not are_ordered(left, right, both, n).all():
        raise ValueError("a rule has counts that no data gives")
    positions = np.arange(table.num_rows)
    sides = ItemLists.joined([lefts, rights])
    return RuleArrays(
        vocabulary,
        sides,
        positions,
        positions + len(lefts),
        left,
        right,
        both,
        one_if_equal(n),
        statistics={name: table[name].to_numpy().astype(float) for name in statistics},
        tests=Field(codes, tests) if tests else None,
    )


def _read_sides(column: Any, n_items: int, pa: Any) -> ItemLists:
    lists = column.cast(pa.large_list(pa.int32())).combine_chunks()
    items = lists.flatten()
    if lists.null_count or items.null_count:
        raise ValueError("a side or an item is missing")
    sides = ItemLists(offsets_of(lists.value_lengths().to_numpy()), items.to_numpy())
    if len(items) and not 0 <= sides.items.min() <= sides.items.max() < n_items:
        raise ValueError("an item is not in its list of items")
    if (np.diff(_keys(sides, n_items)) <= 0).any():
        raise ValueError("the items of a side do not ascend")
    return sides


def _keys(sides: ItemLists, n_items: int) -> NDArray[np.int64]:
    """A number for each pair of a side and one of its items."""
    return sides.owners() * n_items + sides.items
