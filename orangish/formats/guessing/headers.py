"""What the first rows of a sheet show about its header, titles and closing lines."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

from orangish.formats.columns import MISSING_WORDS, loose
from orangish.formats.numbers import NO_NUMBER, is_number

Rows = list[list[str]]

MOST_TITLE_LINES = 30

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt)\b:?", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D*)(\d{1,6})")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_UNNAMED = re.compile(r"(unnamed: \d+|__index_level_\d+__|)")


def words(name: Hashable) -> list[str]:
    """The words of a name such as `InvoiceNo`, `ID_customer` or `item name`, in lower case."""
    return [word.lower() for word in _WORD.findall(str(name))]


def is_unnamed(name: Hashable) -> bool:
    return name is None or bool(_UNNAMED.fullmatch(loose(name)))


def may_identify(names: Sequence[Hashable], column: int) -> bool:
    """Whether a column identifies rows, provided that no value in it is repeated."""
    return "id" in words(names[column]) or (column == 0 and is_unnamed(names[0]))


def numbering_stem(names: Sequence[Hashable]) -> str | None:
    """The "item" of `Item1, Item2`, or "" for `0, 1, 2`; None if the names are not numbered."""
    matches = [_NUMBERED.fullmatch(loose(name)) for name in names]
    parts = [(match[1], int(match[2])) for match in matches if match]
    if len(parts) != len(names) or not parts or parts[0][1] > 1:
        return None
    stem, first = parts[0]
    return stem if parts == [(stem, first + i) for i in range(len(parts))] else None


def column_of(rows: Rows, column: int) -> list[str]:
    """A column's cells, without the empty ones."""
    return [row[column] for row in rows if column < len(row) and row[column]]


def row_naming(rows: Rows, names: Iterable[Hashable]) -> int | None:
    """The first row that holds all these names."""
    wanted = set(map(loose, names))
    top = rows[: MOST_TITLE_LINES + 1]
    return next((i for i, row in enumerate(top) if wanted <= set(map(loose, row))), None)


def header_row(rows: Rows, lines: Sequence[int]) -> int:
    """The row that names the columns. Titles above it are shorter, or set off by a blank line."""
    # The unnamed first column of an index does not make its header shorter.
    sizes = [sum(map(bool, row)) + (not row[0] and bool(row[1])) for row in rows]
    header = 0
    for row in range(1, min(len(rows) - 1, MOST_TITLE_LINES + 1)):
        if set(rows[row - 1]) <= set(chain([""], *rows[row + 1 : row + 100])):
            break  # a row that is all values is no title
        longest_above, below = max(sizes[:row]), rows[row + 1 :]
        n_longer = sum(len(cells) > longest_above for cells in below)
        is_longer = sizes[row] > longest_above and n_longer >= len(below) / 10
        is_set_off = not header and lines[row] > lines[row - 1] + 1 and sizes[row] >= longest_above
        is_likely = is_longer or (is_set_off and _stands_out(rows[row], rows[:row], below))
        if is_likely and _could_name(rows[row], below):
            header = row
    return header


def _could_name(row: list[str], below: Rows) -> bool:
    """Whether no cell is a value of its column. Numbers are names only above a grid of flags."""
    cells = [(cell, column_of(below, column)) for column, cell in enumerate(row[:50]) if cell]
    return all(
        cell not in column and not (is_number(cell) and set(column) - {"0", "1"})
        for cell, column in cells
    )


def _stands_out(row: list[str], above: Rows, below: Rows) -> bool:
    """Whether a row is unlike those below, while none above it is like them."""
    if any(set(cells) & set(column_of(below, 0) + column_of(below, 1)) for cells in above):
        return False
    columns = [column_of(below, column) for column in range(min(len(row), 50))]
    heads_numbers = any(
        column
        and all(map(is_number, column))
        and cell
        and cell not in NO_NUMBER
        and not is_number(cell)
        for cell, column in zip(row, columns, strict=False)
    )
    return heads_numbers or all(0 < 2 * len(set(column)) <= len(column) for column in columns)


def is_data(row: Sequence[str], below: Rows) -> bool:
    """Whether what should be the header is a row like the others."""
    if numbering_stem(row) is not None:
        return False
    cells = [(cell, set(column_of(below, i))) for i, cell in enumerate(row[:50]) if cell]
    # The first column is apart because in a square matrix it repeats the header.
    later = set().union(*(column for _, column in cells[1:]))
    if 2 * sum(cell in column or cell in later for cell, column in cells) > len(cells):
        return True
    return any(not cell.isdigit() for cell, _ in cells) and all(
        cell in column or (is_number(cell) and column - {"0", "1"}) for cell, column in cells
    )


def is_units(row: list[str], below: Rows) -> bool:
    """Whether the row below a header has nothing but words above numbers, such as `,kg,EUR`."""
    cells = [(cell, column_of(below, i)) for i, cell in enumerate(row[:50]) if cell]
    return (
        len(below) > 1
        and all(
            not (cell in MISSING_WORDS or is_number(cell) or cell in column)
            and len(set(column)) > 1
            and all(is_number(value) or value in NO_NUMBER for value in column)
            for cell, column in cells
        )
        and bool(cells)
    )


def is_footer(cells: list[str], set_apart: bool, rows: Rows) -> bool:
    """Whether a table's last line is a line of totals, or a remark that stands alone."""
    first, *others = [cell for cell in cells if cell] or [""]
    if sum(first in row for row in rows) > 1:
        return False
    if _TOTAL.fullmatch(first):
        return bool(others) and all(is_number(cell) or cell in NO_NUMBER for cell in others)
    full_rows = sum(len(row) > len(cells) for row in rows)
    is_remark = " " in first and (set_apart or first.startswith("#"))
    return is_remark and len(others) < 2 and full_rows >= len(rows) / 2
