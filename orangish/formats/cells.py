"""Rows of cells as integer codes: the form between formats and layouts."""

import re
import sys
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import chain

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import collect
from orangish.common.fields import EMPTY, Codes, Field, field_of, take
from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.files.scanner import Scanner
from orangish.formats.parsed import Baskets

_UNIT_SEPARATOR = "\x1f"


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

    def check_width(self, name: str, n_columns: int, remedy: str) -> None:
        """Refuse rows with text beyond the last column."""
        if len(self) and self.widths.max() > n_columns:
            row = int(np.argmax(self.widths > n_columns))
            raise FormatError(
                f"{name}, line {self.lines[row]} has {self.widths[row]} cells, but the header "
                f"has {n_columns}. " + remedy
            )


def with_plain_separator(text: str, sep: str) -> tuple[str, str]:
    """The scanner splits at one byte, so any longer separator is replaced, outside quotes."""
    if len(sep.encode()) == 1:
        return text, sep
    if '"' not in text:
        return text.replace(sep, _UNIT_SEPARATOR), _UNIT_SEPARATOR
    mark = re.escape(sep)
    quoted_or_mark = rf'((?:(?<={mark})|(?<![^\r\n]))"[^"]*(?:""[^"]*)*")|{mark}'
    return re.sub(quoted_or_mark, lambda match: match[1] or _UNIT_SEPARATOR, text), _UNIT_SEPARATOR


def scan(scanner: Scanner, n_rows: int = sys.maxsize, wanted: Sequence[int] | None = None) -> Grid:
    """The scanner's next rows, with all their cells or those of the `wanted` columns."""
    flags = None if wanted is None else np.bincount(wanted).astype(np.uint8)
    return Grid(*scanner.read(n_rows, flags), scanner.values)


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
    merge = partial(collect, offsets, cells.codes, len(cells.values))
    offsets, codes, old, sums = merge(amounts)
    quantities = None if sums is None or (sums == 1).all() else sums
    return Baskets(
        offsets,
        codes,
        take(cells.values, old),
        quantities,
        keys,
        notes,
        None if money is None else merge(money)[3],
    )


def kept_offsets(offsets: NDArray[np.int64], keep: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The rows' offsets once only the cells in `keep` are left."""
    return np.searchsorted(np.flatnonzero(keep), offsets).astype(np.int64)
