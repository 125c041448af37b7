"""Named columns, read on request: what layouts need of a file or frame, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.labels import is_missing
from orangish.formats.cells import EMPTY, Field
from orangish.formats.parsed import Baskets, Columns

SAMPLE_ROWS = 1000
SAMPLE_CELLS = 50_000
LEAST_SAMPLE_ROWS = 40


class Sheet(ABC):
    """Columns are given by their positions in `names`."""

    name: str
    names: Sequence[Hashable]
    notes: list[str]
    decimal: str | None = None

    @abstractmethod
    def field(self, column: int) -> Field:
        """A column's cells."""

    @abstractmethod
    def sample(self) -> list[list[str]]:
        """The first rows as text, each without its last empty cells."""

    def prefetch(self, columns: Sequence[int]) -> None:  # noqa: B027
        """Say which columns will be asked for, where reading them together is quicker."""

    def numbers(self, column: int) -> NDArray[Any] | None:
        """A column of a numeric or Boolean type, with NaN for missing; else None."""
        return None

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

    def sample(self) -> list[list[str]]:
        fields = map(self.field, range(len(self.names)))
        size = sample_size(len(self.names))
        return as_sample([Field(field.codes[:size], field.values).cells for field in fields])


def sample_size(n_columns: int) -> int:
    return min(SAMPLE_ROWS, max(LEAST_SAMPLE_ROWS, SAMPLE_CELLS // max(n_columns, 1)))


def as_text(value: object) -> str:
    """A cell as a spreadsheet shows it: empty if missing, and 7 for 7.0."""
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return "" if is_missing(value) else str(value)


def as_sample(columns: Sequence[Sequence[object]]) -> list[list[str]]:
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
