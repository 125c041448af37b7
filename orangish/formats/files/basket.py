"""Orange's `.basket` files and FIMI's `.dat` files: one basket a line, with no header."""

import math
import re
from collections.abc import Hashable, Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Codes, Field, field_of, spread
from orangish.common.wording import counted, listed
from orangish.engine.lists import offsets_of
from orangish.errors import FormatError, option
from orangish.formats.cells import Grid, baskets_of, kept_offsets
from orangish.formats.files.page import Page
from orangish.formats.files.scanner import clean
from orangish.formats.files.stored import EmptyFile
from orangish.formats.files.text import File
from orangish.formats.parsed import Baskets

_MOST_TITLE_LINES = 5
_SPMF_START = re.compile(
    r"\s*(?:[#%].*\s+)*@(?:CONVERTED_FROM|ITEM=)|\s*(?:[#%@].*\s+)+\d+(?: +-?\d+)+ *(?![^\r\n])"
)
_SPMF_SEQUENCE = re.compile(r"\s*(?:[#%@].*\s+)*+[^\r\n,;]*[ \t]-1[ \t]+-2[ \t]*(?![^\r\n])")
_NUMBERS_FIRST = re.compile(r"\s*(?:[#%@].*\s+)*+\d[\d \t]*(?![^\r\n])")
# Only a line of several items tells these from times of day, such as 12:30:30.
_SPMF_UTILITIES = re.compile(
    r"\s*(?:[#%@].*\s+)*+(?:\d+ *: *(-?[\d.]+) *: *\1\s*(?![^\r\n])\s*)*+"
    r"\d+(?:[ \t]+\d+)+ *: *-?[\d.]+ *: *-?[\d.]+(?:[ \t]+-?[\d.]+)+[ \t]*(?![^\r\n])"
)
_SPMF_NAME = re.compile(r"(?<![^\r\n])@ITEM=(-?\d+)=([^\r\n]*)")
_SPMF_COMMENT = re.compile(r"(?<![^\r\n])[@#%][^\r\n]*")


def read_dat(file: File) -> Baskets:
    """FIMI's format. SPMF adds comments, and lines such as `@ITEM=1=tea` that name the items."""
    text = file.text()
    if _SPMF_UTILITIES.match(text):
        return _read_utilities(file, text)
    has_comments = _NUMBERS_FIRST.match(text) and any(mark in text for mark in "#%@")
    names = spmf_names(text) if has_comments or is_spmf(text) else None
    grid = _scan(file, text if names is None else without_spmf_comments(text), " ")
    items = Field(grid.codes, grid.values)
    if names is not None:
        if "-1" in items.values:
            raise FormatError(
                f"{file.name} holds sequences, in which -1 ends each event. Read it with "
                "Sequences, or the command 'sequences'."
            )
        items = with_spmf_names(items, names)
    baskets = baskets_of(grid.offsets, items)
    return attrs.evolve(baskets, notes=title_doubts(baskets, grid))


def _read_utilities(file: File, text: str) -> Baskets:
    """SPMF's lines of items, their total, and the money of each, as in `1 3:9:4 5`."""
    plain = without_spmf_comments(text).replace(":", " : ")
    grid = Page.of_text(plain, file, " ", quoted=False).grid()
    offsets = kept_offsets(grid.offsets, is_filled := grid.codes != EMPTY)
    cells, n_items = Field(grid.codes[is_filled], grid.values), (np.diff(offsets) - 3) // 2
    numbers = np.array([_quantity(str(value)) for value in grid.values])[cells.codes]
    rows = np.repeat(np.arange(len(grid)), np.diff(offsets))
    places, sizes = np.arange(len(cells)) - offsets[rows], n_items[rows]
    is_colon = (places == sizes) | (places == sizes + 2)
    is_wrong = np.where(is_colon, cells.codes != grid.values.index(":"), np.isnan(numbers))
    is_wrong |= (places >= 2 * sizes + 3) | (sizes < 0)
    if is_wrong.any():
        raise FormatError(
            f"{file.name}, line {grid.lines[rows[is_wrong.argmax()]]} does not have items, their "
            "total and a number for each, as in '1 3:9:4 5'."
        )
    items = with_spmf_names(cells.take(np.flatnonzero(places < sizes)).compact(), spmf_names(text))
    return baskets_of(offsets_of(n_items), items, money=numbers[places > sizes + 2])


def is_spmf(text: str) -> bool:
    return bool(_SPMF_START.match(text) or _SPMF_UTILITIES.match(text)) or has_spmf_sequences(text)


def has_spmf_sequences(text: str) -> bool:
    """SPMF ends each event with -1, and each sequence with -2."""
    return bool(_SPMF_SEQUENCE.match(text))


def spmf_names(text: str) -> dict[str, str]:
    return dict(_SPMF_NAME.findall(text))


def with_spmf_names(items: Field, names: dict[str, str]) -> Field:
    return items.mapped(lambda code: clean(names.get(str(code), str(code))))


def without_spmf_comments(text: str) -> str:
    return _SPMF_COMMENT.sub("", text)


def read_basket(file: File) -> Baskets:
    grid = _scan(file, re.sub(r"\|[^\r\n]*", "", file.text()), ",")
    baskets = with_quantities(grid, file.name)
    return attrs.evolve(baskets, notes=[*baskets.notes, *title_doubts(baskets, grid)])


def title_doubts(baskets: Baskets, grid: Grid) -> list[str]:
    """A note if the first baskets look like a title or header, and share no item with the rest."""
    for n_rows in range(min(_MOST_TITLE_LINES, len(grid) - 2), 0, -1):
        last, following = grid.row(n_rows - 1), grid.row(n_rows)
        gaps = np.diff(grid.lines[n_rows - 1 : n_rows + 2]) > 1
        stands_out = (
            (gaps[0] and not gaps[1])
            or last[0].startswith(("#", "@", "%"))
            or ("".join(following).isdigit() and not "".join(last).isdigit())
            or (n_rows == 1 and len(last) >= grid.widths.max() and len(grid) > 10)
            or (len(last) == n_rows == 1 and len(baskets.codes) > 5 * len(baskets.labels))
        )
        top, rest = np.split(baskets.codes, [baskets.offsets[n_rows]])
        if stands_out and len(top) and len(rest) and rest.min() > top.max():
            return [
                f"Read the top {counted(n_rows, 'line')} as items, though no later basket "
                f"holds {listed(grid.row(0), 3)}. If that is a title or header, leave it out with "
                + option("skip", int(grid.lines[n_rows - 1]))
                + "."
            ]
    return []


def _scan(file: File, text: str, usual_sep: str) -> Grid:
    grid = Page.of_text(text, file, file.sep or usual_sep, quoted=False).grid()
    if not len(grid):
        raise EmptyFile(f"{file.name} is empty: it holds no basket.")
    if file.sep is None and grid.widths.max() == 1:
        for other in "\t;,":
            if 2 * sum(other in str(value) for value in grid.values) > len(grid.values):
                raise FormatError(
                    f"{file.name} has no {usual_sep!r} between items, but most lines have "
                    f"{other!r}. If that separates them, pass "
                    + option("sep", other)
                    + "; if not, "
                    + option("sep", usual_sep)
                    + "."
                )
    return grid


def with_quantities(grid: Grid, name: str) -> Baskets:
    """Baskets from cells written `item` or `item=quantity`."""
    labels: list[Hashable] = []
    amounts = np.ones(len(grid.values))
    for code, value in enumerate(grid.values):
        label, equals, number = str(value).replace("\t", "").partition("=")
        labels.append(label.rstrip())
        if equals:
            amounts[code] = _quantity(number)
        if math.isnan(amounts[code]):
            place = Field(grid.codes, grid.values).first_row(code)
            line = grid.lines[np.searchsorted(grid.offsets, place, side="right") - 1]
            raise FormatError(
                f"{name}, line {line}: the quantity in {value!r:.60} is not a number. "
                "Write an item as name or name=number."
            )
    return with_amounts(grid.offsets, grid.codes, labels, amounts)


def with_amounts(
    offsets: NDArray[np.int64],
    codes: Codes,
    labels: Sequence[Hashable],
    amounts: NDArray[np.float64],
) -> Baskets:
    """Baskets from cells whose codes each stand for a label and an amount of it."""
    items = field_of(labels)
    cells = Field(spread(items.codes, codes, EMPTY), items.values)
    baskets = baskets_of(offsets, cells, spread(amounts, codes, 0))
    if baskets.quantities is None or (present := baskets.quantities > 0).all():
        return baskets
    return baskets_of(
        kept_offsets(baskets.offsets, present),
        Field(baskets.codes[present], baskets.labels),
        baskets.quantities[present],
        notes=[
            f"Dropped {counted(int((~present).sum()), 'item')} with a quantity of zero or less."
        ],
    )


def _quantity(text: str) -> float:
    try:
        number = float(text.strip() or 0)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan
