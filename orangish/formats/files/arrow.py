"""Parquet files, and frames with Arrow's stream interface: Arrow's own, Polars' and DuckDB's."""

import contextlib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import IntegerCodes
from orangish.common.fields import (
    EMPTY,
    STRETCH,
    Codes,
    Field,
    Lookup,
    field_of,
    joined_fields,
    stretches,
)
from orangish.engine.lists import ranked
from orangish.errors import FormatError, OrangishError
from orangish.extras import require
from orangish.formats import limits
from orangish.formats.cells import baskets_of
from orangish.formats.dates import TIME_TYPE
from orangish.formats.dictionary import Dictionary
from orangish.formats.files.text import File
from orangish.formats.packed import Packed, texts_of
from orangish.formats.parsed import Baskets
from orangish.formats.sheet import (
    MOST_COLUMNS_APART,
    Rows,
    Sheet,
    as_sample,
    holds_collections,
    sample_size,
    without_missing,
)


class ArrowSheet(Sheet):
    """The columns that hold a pandas index are left out, unless `with_index`."""

    def __init__(self, source: Any, name: str, *, with_index: bool) -> None:
        self.name, self.notes, self._fields = name, [], {}
        self._arrays: dict[int, NDArray[Any] | None] = {}
        self.arrow = require("pyarrow", f"Reading {name}")
        with self._reading():
            self.schema, self.n_rows = self._open(source)
            index = (self.schema.pandas_metadata or {}).get("index_columns", [])
            stored = self.schema.names
        self.index_names = [] if with_index else [name for name in index if name in stored]
        self.names = [name for name in stored if name not in self.index_names]
        limits.check_count(name, self.n_rows, "rows")

    def _open(self, source: Any) -> tuple[Any, int]:
        self.table = self.arrow.RecordBatchReader.from_stream(source).read_all()
        return self.table.schema, self.table.num_rows

    def _read(self, name: Hashable) -> Any:
        return self.table.column(self.schema.get_all_field_indices(name)[0])

    def _chunks(self, name: Hashable) -> Iterator[Any]:
        yield from self._read(name).chunks

    def _top(self, names: Sequence[Hashable], n_rows: int) -> list[Any]:
        return [self._read(name).slice(0, n_rows) for name in names]

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OrangishError, MemoryError):
            raise
        except (self.arrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
            raise FormatError(
                f"{self.name} is damaged or cannot be read ({str(error).strip():.200}). "
                "Save it again."
            ) from None

    def __len__(self) -> int:
        return self.n_rows

    def _type(self, column: int) -> Any:
        with self._reading():
            return self.schema.field(self.schema.get_all_field_indices(self.names[column])[0]).type

    def _field(self, chunks: Iterable[Any], kind: Any, size: int, column: int) -> Field:
        arrow, types = self.arrow, self.arrow.types
        if types.is_nested(kind) and not types.is_run_end_encoded(kind):
            raise holds_collections(self, column)
        if not size or types.is_null(kind):
            return Field(np.full(size, EMPTY, np.int32), [])
        if kind in (arrow.int32(), arrow.int64()):
            book = IntegerCodes()
            codes = _joined((_integer_codes(book, chunk) for chunk in chunks), size, np.int32)
            return Field(codes, Packed(book.values.copy()).listed_if_few())
        if kind in (arrow.string(), arrow.large_string(), arrow.string_view()):
            texts = Dictionary()
            codes = _joined(self._text_codes(texts, chunks), size, np.int32)
            return Field(codes, texts_of(texts))
        cells = arrow.chunked_array(list(chunks), kind)
        if types.is_dictionary(kind):
            # Each chunk has a dictionary of its own, in which a value may stand twice.
            return without_missing(joined_fields(list(map(self._coded, cells.chunks))))
        try:
            return without_missing(self._coded(cells.dictionary_encode().combine_chunks()))
        except self.arrow.ArrowNotImplementedError:  # Arrow cannot hash every type that it has
            return without_missing(field_of(cells.to_pylist()))

    def _text_codes(self, texts: Dictionary, chunks: Iterable[Any]) -> Iterator[Codes]:
        for chunk in chunks:
            for rows in stretches(len(chunk)):
                cells = chunk[rows].cast(self.arrow.large_string())
                cells = cells.fill_null("") if cells.null_count else cells
                cells.validate(full=True)
                bounds = np.frombuffer(cells.buffers()[1], np.int64)[cells.offset :]
                bounds, codes = bounds[: len(cells) + 1], np.empty(len(cells), np.int32)
                limits.check_count(
                    self.name, bounds[-1] - bounds[0], "bytes in a few cells", 2**31 - 1
                )
                spans = np.column_stack([bounds[:-1] - bounds[0], np.diff(bounds)]).astype(np.int32)
                text = np.frombuffer(cells.buffers()[2] or b"", np.uint8)[bounds[0] : bounds[-1]]
                texts.encode(text, spans, codes)
                yield codes

    def _coded(self, cells: Any) -> Field:
        cells.validate(full=True)
        codes = cells.indices.cast(self.arrow.int32()).fill_null(EMPTY).to_numpy()
        return Field(codes, cells.dictionary.to_pylist())

    def prefetch(self, columns: Sequence[int]) -> None:
        """Read long columns side by side, each in the form in which it is likely to be wanted."""
        wanted = sorted({*columns} - self._fields.keys() - self._arrays.keys())
        if self.n_rows < STRETCH or len(wanted) > MOST_COLUMNS_APART:
            return
        types = self.arrow.types

        def fetch(column: int) -> None:
            kind = self._type(column)
            if kind == self.arrow.float64() or types.is_decimal(kind):
                self._arrays[column] = self.numbers(column)
            elif types.is_temporal(kind):
                self._arrays[column] = self.dates(column)
            elif not types.is_nested(kind):
                self._fields[column] = self.field(column)

        self.runner.map(lambda: fetch, wanted, "Reading")

    def forget(self, but: Collection[int] = ()) -> None:
        super().forget(but)
        self._arrays = {column: self._arrays[column] for column in but if column in self._arrays}

    def field(self, column: int) -> Field:
        if column in self._fields:
            return self._fields[column]
        kind = self._type(column)
        with self._reading():
            field = self._field(self._chunks(self.names[column]), kind, self.n_rows, column)
        return field.compact() if self.arrow.types.is_dictionary(kind) else field

    def _array(self, column: int, convert: Callable[[Any], Any], kind: Any) -> NDArray[Any]:
        if (held := self._arrays.get(column)) is not None:
            return held
        with self._reading():
            chunks = map(convert, self._chunks(self.names[column]))
            return _joined(map(_as_numpy, chunks), self.n_rows, kind)

    def sample(self) -> Rows:
        return self._sample

    @cached_property
    def _sample(self) -> Rows:
        with self._reading():
            top = self._top(self.names, sample_size(len(self.names)))
            return as_sample([cells.to_pylist() for cells in top])

    def numbers(self, column: int) -> NDArray[Any] | None:
        kind, types = self._type(column), self.arrow.types
        tests = types.is_integer, types.is_floating, types.is_boolean, types.is_decimal
        if not any(test(kind) for test in tests):
            return None
        if kind == self.arrow.float64() or types.is_decimal(kind):
            return self._array(column, lambda cells: cells.cast("float64", safe=False), np.float64)
        with self._reading():
            cells = self._read(self.names[column])
            return np.asarray(
                (cells.cast("float64", safe=False) if cells.null_count else cells).to_numpy()
            )

    def number_lookup(self, column: int) -> Lookup | None:
        field = self._fields.get(column)
        if field is None or not self.arrow.types.is_integer(self._type(column)):
            return super().number_lookup(column)
        return Lookup.of(np.array(field.values, np.float64), field.codes, np.nan)

    def dates(self, column: int) -> NDArray[Any] | None:
        kind = self._type(column)
        if not (self.arrow.types.is_timestamp(kind) or self.arrow.types.is_date(kind)):
            return None
        instants = self._array(column, lambda cells: cells, TIME_TYPE)
        offsets = None if column in self._arrays else self.utc_offsets(column)
        return instants if offsets is None else instants + offsets

    def utc_offsets(self, column: int) -> NDArray[Any] | None:
        """By Python's time zones, since Arrow has none of its own on Windows."""
        if (zone := getattr(self._type(column), "tz", None)) in (None, "UTC"):
            return None
        with self._reading():
            instants = _as_numpy(self._read(self.names[column])).astype("datetime64[s]")
            seconds = np.where(np.isnat(instants), 0, instants.view(np.int64))
            quarters, places = ranked(seconds // 900)  # clocks change on a quarter of an hour
            moments = self.arrow.array(quarters * 900, self.arrow.timestamp("s", zone)).to_pylist()
        return np.array([each.utcoffset() for each in moments], "timedelta64[us]")[places]

    def categories(self, column: int) -> Sequence[Hashable] | None:
        if not self.arrow.types.is_dictionary(kind := self._type(column)):
            return None
        with self._reading():
            return self._field(self._chunks(self.names[column]), kind, self.n_rows, column).values

    def lists(self, column: int) -> Baskets | None:
        if not hasattr(self._type(column), "value_field"):
            return None
        compute = require("pyarrow.compute", f"Reading {self.name}")
        with self._reading():
            cells = self._read(self.names[column])
            sizes = compute.list_value_length(cells).fill_null(0).to_numpy()
            flat = [chunk.flatten() for chunk in cells.chunks]
            items = self._field(flat, cells.type.value_type, sum(map(len, flat)), column)
        return baskets_of(np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]), items)

    def keys(self) -> Sequence[Hashable] | None:
        with self._reading():
            levels = [self._read(name).to_pylist() for name in self.index_names]
        if len(levels) > 1:
            return list(zip(*levels, strict=True))
        is_position = self.index_names == ["__index_level_0__"] and self.arrow.types.is_integer(
            self.schema.field(self.index_names[0]).type
        )
        return levels[0] if levels and not is_position else None


class ParquetSheet(ArrowSheet):
    """Reads a column only when it is asked for. No file stays open, as a folder may have many."""

    def _open(self, source: File) -> tuple[Any, int]:
        self._parquet = require("pyarrow.parquet", "Reading Parquet")
        self.runner = source.runner
        with source.open() as stream:
            self._path = getattr(stream, "name", None) or self.arrow.py_buffer(stream.read())
        with self._parquet.ParquetFile(self._path) as file:
            self._metadata = file.metadata
            return file.schema_arrow, file.metadata.num_rows

    def _file(self) -> Any:
        return self._parquet.ParquetFile(self._path, metadata=self._metadata, pre_buffer=False)

    def _read(self, name: Hashable) -> Any:
        with self._file() as file:
            cells = file.read([name], use_threads=False).column(name)
        if len(cells) != self.n_rows:
            raise ValueError(f"column {name!r} has {len(cells):,} of {self.n_rows:,} rows")
        return cells

    def _chunks(self, name: Hashable) -> Iterator[Any]:
        with self._file() as file:
            # One group at a time, since a batch of nested dictionaries cannot span two.
            for group in range(file.num_row_groups):
                batches = file.iter_batches(STRETCH, [group], [name], use_threads=False)
                yield from (batch.column(name) for batch in batches)

    def _top(self, names: Sequence[Hashable], n_rows: int) -> list[Any]:
        with self._file() as file:
            top = next(file.iter_batches(n_rows, use_threads=False), None)
        top = top or self.schema.empty_table()
        return [top.column(name) for name in names]


def _joined(chunks: Iterable[NDArray[Any]], size: int, kind: Any) -> NDArray[Any]:
    """Unlike `concatenate`, this never holds all the chunks."""
    whole, start = np.empty(size, kind), 0
    for chunk in chunks:
        whole[start : (start := start + len(chunk))] = chunk
    if start != size:
        raise ValueError(f"a column has {start:,} of {size:,} rows")
    return whole


def _as_numpy(cells: Any) -> NDArray[Any]:
    """Arrow's own conversion imports pandas, which takes as long as reading millions of lines."""
    kinds = {"int32": "i4", "int64": "i8", "double": "f8", "timestamp[us]": "M8[us]"}
    if cells.null_count or not len(cells) or str(cells.type) not in kinds:
        return np.asarray(cells.to_numpy(zero_copy_only=False))
    values = np.frombuffer(cells.buffers()[1], kinds[str(cells.type)], cells.offset + len(cells))
    return values[cells.offset :]


def _integer_codes(book: IntegerCodes, cells: Any) -> Codes:
    if not cells.null_count:
        return book.encode(_as_numpy(cells))
    codes = np.full(len(cells), EMPTY, np.int32)
    codes[cells.is_valid().to_numpy(zero_copy_only=False)] = book.encode(
        cells.drop_null().to_numpy()
    )
    return codes


def without_wide_integers(frame: Any, polars: Any) -> Any:
    """A Polars frame that Arrow can take. Arrow has no 128-bit integers, so those become 64-bit
    ones or else text.
    """
    wide = [name for name, kind in frame.schema.items() if str(kind) in ("Int128", "UInt128")]
    for name in wide:
        narrow = frame[name].cast(polars.Int64, strict=False)
        fits = narrow.null_count() == frame[name].null_count()
        frame = frame.with_columns(narrow if fits else frame[name].cast(polars.String))
    return frame
