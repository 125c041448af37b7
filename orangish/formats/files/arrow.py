"""Parquet files, and frames with Arrow's stream interface: Arrow's own, Polars' and DuckDB's."""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import IntegerCodes
from orangish.common.fields import EMPTY, Field, field_of, joined_fields
from orangish.errors import FormatError, OrangishError
from orangish.extras import require
from orangish.formats import limits
from orangish.formats.cells import baskets_of
from orangish.formats.dates import TIME_TYPE
from orangish.formats.files.text import File
from orangish.formats.parsed import Baskets
from orangish.formats.sheet import (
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
        self.name, self.notes = name, []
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

    def _field(self, cells: Any, column: int) -> Field:
        types = self.arrow.types
        if types.is_nested(cells.type) and not types.is_run_end_encoded(cells.type):
            raise holds_collections(self, column)
        if not len(cells) or types.is_null(cells.type):
            return Field(np.full(len(cells), EMPTY, np.int32), [])
        if cells.type in (self.arrow.int32(), self.arrow.int64()) and not cells.null_count:
            book = IntegerCodes()
            codes = np.concatenate([book.encode(chunk.to_numpy()) for chunk in cells.chunks])
            return Field(codes, book.values.tolist())
        if types.is_dictionary(cells.type):
            # Each chunk has a dictionary of its own, in which a value may stand twice.
            return without_missing(joined_fields(list(map(self._coded, cells.chunks))))
        try:
            return without_missing(self._coded(cells.dictionary_encode().combine_chunks()))
        except self.arrow.ArrowNotImplementedError:  # Arrow cannot hash every type that it has
            return without_missing(field_of(cells.to_pylist()))

    def _coded(self, cells: Any) -> Field:
        cells.validate(full=True)
        codes = cells.indices.cast(self.arrow.int32()).fill_null(EMPTY).to_numpy()
        return Field(codes, cells.dictionary.to_pylist())

    def field(self, column: int) -> Field:
        with self._reading():
            field = self._field(self._read(self.names[column]), column)
        return field.compact() if self.arrow.types.is_dictionary(self._type(column)) else field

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
        with self._reading():
            cells = self._read(self.names[column])
            if cells.null_count or types.is_decimal(kind):
                cells = cells.cast(self.arrow.float64(), safe=False)
            return np.asarray(cells.to_numpy())

    def dates(self, column: int) -> NDArray[Any] | None:
        kind = self._type(column)
        if not (self.arrow.types.is_timestamp(kind) or self.arrow.types.is_date(kind)):
            return None
        with self._reading():
            cells = self._read(self.names[column])
            if getattr(kind, "tz", None):
                cells = require("pyarrow.compute", f"Reading {self.name}").local_timestamp(cells)
            return np.asarray(cells.to_numpy(), TIME_TYPE)

    def utc_offsets(self, column: int) -> NDArray[Any] | None:
        if getattr(self._type(column), "tz", None) in (None, "UTC"):
            return None
        with self._reading():
            instants = np.asarray(self._read(self.names[column]).to_numpy(), TIME_TYPE)
        return np.asarray(self.dates(column) - instants)

    def categories(self, column: int) -> Sequence[Hashable] | None:
        if not self.arrow.types.is_dictionary(self._type(column)):
            return None
        with self._reading():
            return self._field(self._read(self.names[column]), column).values

    def lists(self, column: int) -> Baskets | None:
        if not hasattr(self._type(column), "value_field"):
            return None
        compute = require("pyarrow.compute", f"Reading {self.name}")
        with self._reading():
            cells = self._read(self.names[column])
            sizes = compute.list_value_length(cells).fill_null(0).to_numpy()
            flat = [chunk.flatten() for chunk in cells.chunks]
            items = self._field(self.arrow.chunked_array(flat, cells.type.value_type), column)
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
        with source.open() as stream:
            self._path = (
                stream.name if source.stream is None else self.arrow.py_buffer(stream.read())
            )
        with self._parquet.ParquetFile(self._path) as file:
            self._metadata = file.metadata
            return file.schema_arrow, file.metadata.num_rows

    def _file(self) -> Any:
        return self._parquet.ParquetFile(self._path, metadata=self._metadata)

    def _read(self, name: Hashable) -> Any:
        with self._file() as file:
            cells = file.read([name], use_threads=False).column(name)
        if len(cells) != self.n_rows:
            raise ValueError(f"column {name!r} has {len(cells):,} of {self.n_rows:,} rows")
        return cells

    def _top(self, names: Sequence[Hashable], n_rows: int) -> list[Any]:
        with self._file() as file:
            top = next(file.iter_batches(n_rows), None) or self.schema.empty_table()
        return [top.column(name) for name in names]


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
