"""From what the user gave to its parts, each read as far as its format alone allows."""

from __future__ import annotations

import glob
import io
import os
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import attrs

from orangish.common.wording import counted, listed
from orangish.engine.running import Runner
from orangish.errors import FormatError, InvalidType, InvalidValue, MissingFile, option
from orangish.formats import limits
from orangish.formats.files.arff import read_arff
from orangish.formats.files.arrow import ArrowSheet, ParquetSheet, without_wide_integers
from orangish.formats.files.basket import is_spmf, read_basket, read_dat
from orangish.formats.files.excel import read_workbook
from orangish.formats.files.json_values import read_json
from orangish.formats.files.page import Page
from orangish.formats.files.pandas_frame import PandasSheet
from orangish.formats.files.stored import EmptyFile
from orangish.formats.files.tab import declares_types, read_tab, tab_table
from orangish.formats.files.text import Allowance, File
from orangish.formats.guessing.separator import separator_of
from orangish.formats.parsed import Baskets, Columns
from orangish.formats.plan import Layout
from orangish.formats.sheet import Sheet

_DELIMITED = ("", ".csv", ".tsv", ".txt", ".data")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_JSON = (".json", ".jsonl", ".ndjson")
_SUFFIXES = (*_DELIMITED[1:], *_WORKBOOKS, *_PARQUET, *_JSON, ".basket", ".dat", ".tab", ".arff")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"

Content = Baskets | Columns | Page | Sheet


@attrs.frozen(eq=False)
class Part:
    """One file or frame of a source."""

    content: Content
    name: str
    # The options that reading it has decided. A text's encoding may show only near its end.
    settled: Callable[[], dict[str, Any]] = dict
    constants: dict[str, Hashable] = attrs.field(factory=dict)  # from folders named key=value
    is_arff: bool = False


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def peeked_at(source: Any) -> tuple[Any, Any]:
    """The whole source, and its first element if it is a list or an iterator."""
    if (
        isinstance(source, Iterator)
        and not hasattr(source, "__arrow_c_stream__")
        and not hasattr(source, "readline")
    ):
        head = list(islice(source, 1))
        return chain(head, source), head[0] if head else None
    return source, source[0] if isinstance(source, list | tuple) and source else None


def open_parts(source: Any, layout: Layout | None, given: Mapping[str, Any], runner: Runner) -> Any:
    """The source's files or frames as `Parts`. Anything else, such as lists, is returned."""
    source, first = peeked_at(source)
    file = partial(
        File,
        encoding=given.get("encoding"),
        sep=given.get("sep"),
        skip=given.get("skip", 0),
        allowance=Allowance(),
        runner=runner,
    )
    if hasattr(source, "readline"):
        name = getattr(source, "name", None)
        encoding = "utf-8" if isinstance(source, io.TextIOBase) else given.get("encoding")
        stream = file(
            name if isinstance(name, str) else "the stream", stream=source, encoding=encoding
        )
        return Parts([_open_file(stream, layout, given)])
    if is_path(source) or _is_a_listed_path(first):
        found = [
            pair for each in ([source] if is_path(source) else source) for pair in _files_in(each)
        ]
        return _open_files([(file(path), constants) for path, constants in found], layout, given)
    with_index = layout == "long" or "basket" in given
    if (sheet := frame_sheet(source, with_index)) is not None:
        sheet.runner = runner
        return Parts([Part(sheet, sheet.name)])
    if first is not None and _is_frame(first):
        return Parts(_frames(source, with_index, runner))
    return source


class Parts(list[Part]):
    """Marks what `open_parts` has opened, since a plain list is a list of baskets."""

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        super().__init__(parts)
        self.empty: set[str] = set()  # the names of files that were skipped

    def only(self, have_rows: Sequence[bool]) -> Parts:
        """Those that have rows. The others count as empty from now on."""
        self.empty |= {part.name for part, own in zip(self, have_rows, strict=True) if not own}
        return Parts(compress(self, have_rows))

    @property
    def notes(self) -> list[str]:
        files, names = counted(len(self.empty), "file"), listed(sorted(self.empty), 5)
        return [f"Skipped {files} with no rows: {names}."] if self.empty else []


def _open_files(
    files: Sequence[tuple[File, dict[str, Hashable]]],
    layout: Layout | None,
    given: Mapping[str, Any],
) -> Parts:
    """A day with no sales may have an empty file. That is an error only if all are empty."""
    parts = Parts()
    for file, constants in files:
        try:
            parts.append(attrs.evolve(_open_file(file, layout, given), constants=constants))
        except EmptyFile:
            if not parts and file is files[-1][0]:
                raise
            parts.empty.add(file.name)
    return parts


def _is_a_listed_path(first: object) -> bool:
    """Text in a list is more often a basket that lacks its brackets than a path."""
    if isinstance(first, str):
        return os.path.exists(first) or File(first).suffix in _SUFFIXES
    return isinstance(first, os.PathLike)


def _files_in(source: Any) -> list[tuple[str, dict[str, Hashable]]]:
    """A file, or those in a folder or that match a pattern, with their partitions' values."""
    if not is_path(source):
        raise InvalidType(f"A list of files holds only paths, not {source!r:.60}.")
    name = os.fsdecode(source)
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        pattern, root = os.path.join(glob.escape(path), "**", "*"), path
    elif not os.path.exists(path) and re.search(r"[*?[]", path):
        pattern, root = path, os.path.dirname(re.split(r"[*?[]", path)[0])
    else:
        return [(name, {})]
    found = []
    for each in sorted(glob.glob(pattern, recursive=True)):
        *folders, own = Path(os.path.relpath(each, root or ".")).parts
        # Spark leaves files such as _SUCCESS, and Excel ~$name.xlsx while a workbook is open.
        is_data = os.path.isfile(each) and not any(
            step.startswith(("_", "~$")) for step in (*folders, own)
        )
        if is_data and (pattern == path or File(each).suffix in _SUFFIXES):
            found.append((each, dict(_partition(folder) for folder in folders if "=" in folder)))
    if not found:
        raise MissingFile(
            f"There is no file of data in {name!r}. These can be read: {', '.join(_SUFFIXES)}."
        )
    return found


def paths_in(source: str) -> list[str]:
    """The files that a path, folder or pattern stands for."""
    return [os.path.expanduser(path) for path, _ in _files_in(source)]


def _partition(folder: str) -> tuple[str, Hashable]:
    key, _, text = map(unquote, folder.partition("="))
    if text == _NO_PARTITION:
        return key, None
    return key, int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else text


def _open_file(file: File, layout: Layout | None, given: Mapping[str, Any]) -> Part:
    if file.suffix in _WORKBOOKS:
        page, sheet = read_workbook(file, given.get("sheet"))
        content = _with_notes(_with_declared_types(page, given), file)
        return Part(content, file.name, lambda: {"sheet": sheet})
    if "sheet" in given:
        raise InvalidValue(option("sheet") + f" is for workbooks, and {file.name} is none.")
    if file.suffix in _PARQUET:
        with_index = layout == "long" or "basket" in given
        return Part(ParquetSheet(file, file.name, with_index=with_index), file.name)
    content = _with_notes(_read_text(file, layout, given), file)
    sep = content.sep if isinstance(content, Page) else file.sep

    def settled() -> dict[str, Any]:
        return {"encoding": file.encoding or "utf-8", "sep": sep}

    return Part(content, file.name, settled, is_arff=file.suffix == ".arff")


def _with_notes(content: Content, file: File) -> Content:
    """A page needs none, since it shares its file's."""
    if isinstance(content, Baskets | Columns):
        return attrs.evolve(content, notes=[*file.notes, *content.notes])
    if isinstance(content, Sheet):
        content.notes[:0] = file.notes
    return content


def _read_text(file: File, layout: Layout | None, given: Mapping[str, Any]) -> Content:
    if file.suffix in _JSON:
        return read_json(file)
    if file.suffix == ".arff":
        return read_arff(file)
    if file.suffix not in (*_SUFFIXES, "") and file.sep is None:
        with file.open():
            raise FormatError(
                f"{file.name} has the unknown suffix {file.suffix!r}. These can be read: "
                f"{', '.join(_SUFFIXES)}. For other delimited text, give " + option("sep") + "."
            )
    # A header or another layout says that the file is plain delimited text, whatever its suffix.
    as_declared = not {"header", "drop_lines"} & given.keys()
    as_baskets = (
        as_declared and layout in (None, "baskets") and not {"basket", "item"} & given.keys()
    )
    if file.suffix == ".tab" and as_declared:
        return read_tab(file)
    if file.suffix == ".basket" and as_baskets:
        return read_basket(file)
    sep = separator_of(file)
    if as_baskets and (is_spmf(file.head) or (file.suffix == ".dat" and (layout or sep in " \t"))):
        return read_dat(file)
    return _with_declared_types(Page.of_file(file, sep), given)


def _with_declared_types(page: Page, given: Mapping[str, Any]) -> Page | Columns:
    if "header" in given or not declares_types(page):
        return page
    return tab_table(page.grid(), page.name)


def _is_frame(source: object) -> bool:
    """A series is not, since a list of series is a list of baskets."""
    return hasattr(source, "columns") or hasattr(source, "column_names")


def _frames(frames: Iterable[Any], with_index: bool, runner: Runner) -> Iterator[Part]:
    n_rows = 0
    for number, frame in enumerate(frames, 1):
        sheet = frame_sheet(frame, with_index) if _is_frame(frame) else None
        if sheet is None:
            raise InvalidType(f"Part {number} is {frame!r:.60}, but the first is a data frame.")
        sheet.name, n_rows = f"frame {number}", n_rows + len(sheet)
        sheet.runner = runner
        limits.check_count("The frames", n_rows, "rows")
        yield Part(sheet, sheet.name)


def frame_sheet(source: Any, with_index: bool = False) -> Sheet | None:
    """A frame or series of pandas, Polars or Arrow as a sheet. None for anything else."""
    pandas, polars, arrow = map(sys.modules.get, ("pandas", "polars", "pyarrow"))
    if any(module and isinstance(source, module.Series) for module in (pandas, polars)):
        source = source.to_frame()
    if pandas and isinstance(source, pandas.DataFrame):
        return PandasSheet(source, with_index=with_index)
    if polars and isinstance(source, polars.LazyFrame):
        raise InvalidValue("A LazyFrame holds no rows yet. Call its collect() first.")
    if polars and isinstance(source, polars.DataFrame):
        source = without_wide_integers(source, polars)
    if arrow and isinstance(source, arrow.Array | arrow.ChunkedArray):
        source = arrow.table({"items": source})
    if hasattr(source, "__arrow_c_stream__"):
        return ArrowSheet(source, "the frame", with_index=with_index)
    return None
