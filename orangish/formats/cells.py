"""Rows of cells as integer codes: the form between formats and layouts."""

from collections.abc import Hashable, Sequence
from itertools import accumulate, chain

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import collect
from orangish.common.fields import EMPTY, Codes, Field, field_of, take
from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.parsed import Baskets


@attrs.frozen(eq=False)
class Grid:
    """Rows of any length. A row's width reaches to its last cell that is not empty."""

    offsets: NDArray[np.int64]
    codes: Codes
    widths: Codes
    lines: Codes
    values: Sequence[Hashable]

    def __len__(self) -> int:
        return len(self.widths)

    def __getitem__(self, rows: slice) -> "Grid":
        start, stop, _ = rows.indices(len(self))
        offsets = self.offsets[start : stop + 1]
        codes = self.codes[offsets[0] : offsets[-1]]
        return Grid(offsets - offsets[0], codes, self.widths[rows], self.lines[rows], self.values)

    def row(self, index: int) -> list[str]:
        """A row's texts up to its width, with "" for empty cells."""
        codes = self.codes[self.offsets[index] :][: self.widths[index]]
        return ["" if code == EMPTY else str(self.values[code]) for code in codes.tolist()]

    def rows(self) -> list[list[str]]:
        """`row` for every row."""
        texts = take([*map(str, self.values), ""], self.codes)
        bounds = zip(self.offsets.tolist(), self.widths.tolist(), strict=False)
        return [texts[start : start + width] for start, width in bounds]

    def column(self, index: int) -> Field:
        places = self.offsets[:-1] + index
        codes = self.codes.take(places, mode="clip") if len(self.codes) else places.astype(np.int32)
        codes[places >= self.offsets[1:]] = EMPTY
        return Field(codes, self.values).compact()

    def columns(self, name: str, n_columns: int) -> list[Field]:
        """The first columns, with short rows padded."""
        limits.check_cells(name, len(self), n_columns)
        if not (np.diff(self.offsets) == n_columns).all():
            return [self.column(index) for index in range(n_columns)]
        by_column = self.codes.reshape(len(self), n_columns).T
        return [Field(codes, self.values).compact() for codes in by_column]

    @classmethod
    def joined(cls, grids: Sequence["Grid"]) -> "Grid":
        """The rows of one grid after another's. They share their values."""
        if len(grids) == 1:
            return grids[0]
        starts = accumulate((len(grid.codes) for grid in grids), initial=0)
        ends = [grid.offsets[1:] + start for grid, start in zip(grids, starts, strict=False)]
        arrays = zip(*((grid.codes, grid.widths, grid.lines) for grid in grids), strict=True)
        codes, widths, lines = map(np.concatenate, arrays)
        return cls(np.concatenate([[0], *ends]), codes, widths, lines, grids[0].values)


def check_width(widths: Codes, lines: Codes, name: str, n_columns: int, remedy: str) -> None:
    """Refuse rows with text beyond the last column."""
    if widths.max(initial=0) > n_columns:
        row = int(np.argmax(widths > n_columns))
        raise FormatError(
            f"{name}, line {lines[row]} has {widths[row]} cells, but the header has {n_columns}. "
            + remedy
        )


def grid_of(rows: Sequence[Sequence[Hashable]], lines: Sequence[int] | Codes) -> Grid:
    """Rows of Python values as a grid."""
    cells = field_of(chain.from_iterable(rows))
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    ends = np.concatenate([[0], np.flatnonzero(cells.codes != EMPTY) + 1])
    widths = ends[np.searchsorted(ends, offsets[1:], side="right") - 1] - offsets[:-1]
    widths = widths.clip(0).astype(np.int32)
    return Grid(offsets, cells.codes, widths, np.array(lines, np.int32), cells.values)


def baskets_of(
    offsets: NDArray[np.int64],
    cells: Field,
    amounts: NDArray[np.float64] | None = None,
    *,
    money: NDArray[np.float64] | None = None,
    keys: Sequence[Hashable] | None = None,
    notes: Sequence[str] = (),
) -> Baskets:
    """Rows of cells as baskets: empty cells go, and repeats merge and add up their amounts."""
    offsets, codes, old, sums, money = collect(
        offsets, cells.codes, len(cells.values), amounts, money
    )
    quantities = None if sums is None or (sums == 1).all() else sums
    return Baskets(offsets, codes, take(cells.values, old), quantities, keys, notes, money)


def kept_offsets(offsets: NDArray[np.int64], keep: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The rows' offsets once only the cells in `keep` are left."""
    return np.searchsorted(np.flatnonzero(keep), offsets).astype(np.int64)
