"""Named columns, read on request: what layouts need of a file or frame, whatever its format."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Field, Lookup, field_of
from orangish.common.labels import is_missing
from orangish.engine.running import Runner
from orangish.errors import InvalidType
from orangish.formats.columns import NULLS
from orangish.formats.mentions import AS_BASKETS
from orangish.formats.packed import among, ending_like
from orangish.formats.parsed import Baskets, Columns
from orangish.formats.python_lists import encode_lists

SAMPLE_ROWS = 1000
SAMPLE_CELLS = 50_000
LEAST_SAMPLE_ROWS = 12
MOST_COLUMNS_APART = 64  # more are not worth a dictionary and a step each

Rows = list[list[str]]


class PlainNumbers(NamedTuple):
    """A column of text in which every cell is empty or a number with no sign of being a code."""

    numbers: NDArray[np.float64]
    decimals: int
    are_digits: bool


class Sheet(ABC):
    """Columns are given by their positions in `names`."""

    name: str
    names: Sequence[Hashable]
    notes: list[str]
    decimal: str | None = None
    runner = Runner()
    _fields: dict[int, Field] = {}  # noqa: RUF012 (a sheet that holds columns has its own)
    is_text = False  # whether the cells are text that may spell numbers, rather than typed values

    @abstractmethod
    def field(self, column: int) -> Field:
        """A column's cells."""

    @abstractmethod
    def sample(self) -> Rows:
        """The first rows as text, each without its last empty cells."""

    def prefetch(self, columns: Sequence[int]) -> None:  # noqa: B027
        """Say which columns will be asked for, where reading them together is quicker."""

    def forget(self, but: Collection[int] = ()) -> None:
        """Free the columns that were read, `but` these. Asking for one reads it again."""
        self._fields = {column: self._fields[column] for column in but if column in self._fields}

    def numbers(self, column: int) -> NDArray[Any] | None:
        """A column of a numeric or Boolean type, with NaN for missing; else None."""
        return None

    def number_lookup(self, column: int) -> Lookup | None:
        """`numbers` as floats."""
        numbers = self.numbers(column)
        return None if numbers is None else Lookup(np.ascontiguousarray(numbers, np.float64))

    def plain_numbers(self, columns: Sequence[int]) -> dict[int, PlainNumbers]:
        """Those of these columns that can be read as numbers without making a text of each cell."""
        return {}

    def dates(self, column: int) -> NDArray[Any] | None:
        """A column of a type for dates, as datetime64 on the local clock; else None."""
        return None

    def utc_offsets(self, column: int) -> NDArray[Any] | None:
        """For `dates` in a time zone, how far each one's clock is ahead of UTC; else None."""
        return None

    def head(self, n_rows: int) -> list[Field]:
        """The first rows of every column, as text."""
        self.prefetch(range(len(self.names)))
        return [self._head_of(column, n_rows) for column in range(len(self.names))]

    def _head_of(self, column: int, n_rows: int) -> Field:
        try:
            return self.field(column).take(slice(n_rows)).compact().mapped(as_text)
        except InvalidType:  # its cells are collections
            return Field(np.full(min(n_rows, len(self)), EMPTY, np.int32), [])

    def labels(self, column: int) -> Field:
        """A column of keys or items. In text, `7.0` is the `7` that pandas wrote as a float."""
        field = self.field(column)
        if not (field.values and isinstance(field.values[0], str)):
            return field
        if among(field.values, NULLS):
            field = field.mapped(lambda each: None if each in NULLS else each)
        texts = cast(Sequence[str], field.values if self.is_text else ())
        has_point = ".0\n" in "\n".join([*cast(Any, ending_like(texts, [".0"])), ""])
        if has_point and not re.search(r"[^\d\n.]|\.(?!0\n)", "\n".join([*texts, ""])):
            return field.mapped(lambda each: str(each).removesuffix(".0"))
        return field

    def nonzero(self, column: int) -> tuple[NDArray[Any], NDArray[Any]] | None:
        """The rows and values of the cells of `numbers` that are not zero."""
        numbers = self.numbers(column)
        if numbers is None:
            return None
        rows = np.flatnonzero(numbers)
        return rows, numbers[rows]

    def categories(self, column: int) -> Sequence[Hashable] | None:
        """The values that a categorical column declares, in order; else None."""
        return None

    def lists(self, column: int) -> Baskets | None:
        """A column whose cells are lists; else None."""
        return None

    def keys(self) -> Sequence[Hashable] | None:
        """The rows' labels, where they are kept apart from the columns."""
        return None

    def place(self, row: int) -> str:
        """Where a row is, for messages."""
        return f"{self.name}, row {row}"

    @abstractmethod
    def __len__(self) -> int: ...


class ColumnsSheet(Sheet):
    """A table that was read from a format with declared types."""

    def __init__(self, table: Columns, name: str) -> None:
        self.table, self.name, self.notes = table, name, list(table.notes)
        self.names = [column.name for column in table.columns]

    def __len__(self) -> int:
        return self.table.n_rows

    def field(self, column: int) -> Field:
        source = self.table.columns[column]
        if source.kind != "continuous":
            return Field(np.maximum(source.cells, EMPTY), source.values).compact()
        numbers, codes = np.unique(source.cells, return_inverse=True)
        return Field(codes.astype(np.int32), numbers.tolist()).mapped(as_text).compact()

    def numbers(self, column: int) -> NDArray[Any] | None:
        source = self.table.columns[column]
        return source.cells if source.kind == "continuous" else None

    def sample(self) -> Rows:
        fields = map(self.field, range(len(self.names)))
        size = sample_size(len(self.names))
        return as_sample([Field(field.codes[:size], field.values).cells for field in fields])


class ValuesSheet(Sheet):
    """Columns of Python values, as JSON has them."""

    def __init__(self, columns: Mapping[Hashable, Sequence[Any]], name: str) -> None:
        self.name, self.notes, self.names = name, [], list(columns)
        self._columns = list(columns.values())

    def __len__(self) -> int:
        return len(self._columns[0]) if self._columns else 0

    def field(self, column: int) -> Field:
        try:
            return without_missing(field_of(self._columns[column]))
        except TypeError:
            raise holds_collections(self, column) from None

    def numbers(self, column: int) -> NDArray[Any] | None:
        cells = self._columns[column]
        kinds = set(map(type, cells)) - {type(None)}
        if not kinds or not kinds <= {int, float, bool}:
            return None
        return np.array(
            [math.nan if cell is None else max(min(cell, 1e308), -1e308) for cell in cells]
        )

    def lists(self, column: int) -> Baskets | None:
        first = next((cell for cell in self._columns[column] if cell is not None), None)
        return Baskets(*encode_lists(self._columns[column])) if isinstance(first, list) else None

    def sample(self) -> Rows:
        return as_sample([cells[: sample_size(len(self.names))] for cells in self._columns])


def holds_collections(sheet: Sheet, column: int) -> InvalidType:
    return InvalidType(
        f"Column {sheet.names[column]!r} of {sheet.name} holds collections, not single values. "
        "Read a column of lists with " + AS_BASKETS + ". Flatten nested records first, as "
        "pandas.json_normalize does."
    )


def sample_size(n_columns: int) -> int:
    return min(SAMPLE_ROWS, max(LEAST_SAMPLE_ROWS, SAMPLE_CELLS // max(n_columns, 1)))


def as_text(value: object) -> str:
    """A cell as a spreadsheet shows it: empty if missing, and 7 for 7.0."""
    if isinstance(value, str):
        return value
    if getattr(value, "ndim", 0):  # an array of NumPy or pandas
        return str(list(cast(Any, value).tolist()))
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return "" if is_missing(value) else str(value)


def as_sample(columns: Sequence[Sequence[object]]) -> Rows:
    rows = [list(map(as_text, row)) for row in zip(*columns, strict=True)]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return rows


def without_missing(field: Field) -> Field:
    """The field with None, NaN and empty text as empty cells."""
    if not any(map(is_missing, field.values)):
        return field
    return field.mapped(lambda value: None if is_missing(value) else value)
