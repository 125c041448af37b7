"""The layout with one basket a row: ragged, padded, or one list or joined cell."""

import re
from collections.abc import Hashable, Sequence
from itertools import chain

import attrs
import numpy as np

from orangish.common.wording import counted, listed
from orangish.errors import FormatError, option
from orangish.formats import limits
from orangish.formats.cells import (
    EMPTY,
    Field,
    Grid,
    baskets_of,
    field_of,
    scan,
    spread,
)
from orangish.formats.files.basket import title_doubts
from orangish.formats.files.delimited import Page, textless_notes
from orangish.formats.files.scanner import clean
from orangish.formats.guessing import evidence
from orangish.formats.guessing.headers import (
    MOST_TITLE_LINES,
    Rows,
    column_of,
    header_row,
    may_identify,
    numbering_stem,
)
from orangish.formats.layouts.long import refuse_long
from orangish.formats.mentions import AS_ONEHOT
from orangish.formats.parsed import Baskets
from orangish.formats.sheet import Sheet

_LIST_ITEM = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]+))""")


@attrs.frozen
class Header:
    """Where a file's baskets are. Without a header line, `row` is -1."""

    row: int = -1
    first: int = 0  # the first column of items
    is_joined: bool = False  # then it is the only one
    stop: int | None = None  # the column after the last of items, where others follow


def baskets_of_page(page: Page) -> Baskets:
    scanner = page.scanner()
    baskets = _with_or_without_header(page, scan(scanner))
    notes = [*page.notes, *textless_notes(scanner), *baskets.notes]
    if len(baskets.codes) > 1 and np.diff(baskets.offsets).max() == 1:
        notes.append("Every basket has one item. If a character separates items, pass it as sep.")
    return attrs.evolve(baskets, notes=notes)


def _with_or_without_header(page: Page, grid: Grid) -> Baskets:
    header = _find_header(page)
    if header.row >= 0:
        names = page.rows[header.row]
        baskets = _below(header, grid, names, page)
        if set(names[header.first : header.stop]).isdisjoint(baskets.labels):
            note = f"Read line {page.lines[header.row]} as a header: {listed(names, 3)}."
            return attrs.evolve(
                baskets, notes=[*page.title_notes(header.row), note, *baskets.notes]
            )
        header = Header(-1, header.first, True) if header.is_joined else Header()
    elif not header.is_joined:
        row = header_row(page.rows, page.lines)
        _refuse_other_layouts(page.name, page.rows[row], page.rows[row + 1 :])
    baskets = _below(header, grid, [], page)
    return attrs.evolve(baskets, notes=[*title_doubts(baskets, grid), *baskets.notes])


def _find_header(page: Page) -> Header:
    """The line that is the header, provided that none of its cells is an item."""
    rows = page.rows
    candidates = rows[: min(MOST_TITLE_LINES + 1, len(rows) - 1)]
    # Below titles, only a header that says "items" or "Item1" is told from a basket.
    for row, names in enumerate(candidates):
        if any(map(evidence.names_items, names[:5])):
            below = rows[row + 1 :]
            header = _as_header(row, names, below)
            if header and set(chain(*rows[:row])).isdisjoint(chain(*below)):
                return header
    if candidates and (header := _as_header(0, rows[0], rows[1:])):
        return header
    width = max(map(len, rows))
    joined = evidence.joined_column([""] * width, rows)
    return Header() if joined is None else Header(-1, joined, True)


def _as_header(row: int, names: list[str], below: Rows) -> Header | None:
    joined = evidence.joined_column(names, below)
    if joined is not None:
        is_name = joined < len(names) and not evidence.joiner_of([names[joined]])
        return Header(row, joined, True) if is_name else None
    if numbered := evidence.numbered_columns(names):
        # Items may themselves be named 0, 1, 2 or item1, item2.
        cells = chain.from_iterable(below[:MOST_TITLE_LINES])
        alike = names[numbered.start].isdigit() or any(evidence.numbers_items([c]) for c in cells)
        covers = all(len(cells) <= len(names) for cells in below)
        is_header = not alike or (
            not row and covers and numbering_stem(names[numbered]) is not None
        )
        return Header(row, numbered.start, False, numbered.stop) if is_header else None
    if evidence.heads_keyed_baskets(names, below):
        return Header(row, 1)
    if len(names) == 1 and evidence.names_items(names[0]):
        return Header(row, 0)
    return None


def _below(header: Header, grid: Grid, names: Sequence[str], page: Page) -> Baskets:
    body = grid[header.row + 1 :]
    if header.is_joined:
        n_columns = len(names) or header.first + 1
        body.check_width(page.name, n_columns, "Put each line's joined items in quotes.")
        others = [column for column in range(n_columns) if column != header.first]
        baskets = _split(body.column(header.first), None)
    else:
        others = [*range(header.first), *range(header.stop or len(names), len(names))]
        codes = body.codes.copy() if others else body.codes
        for column in others:
            places = body.offsets[:-1] + column
            codes[places[places < body.offsets[1:]]] = EMPTY
        baskets = baskets_of(body.offsets, Field(codes, body.values))
        _refuse_spaced_codes(page, body)
    fields = {column: body.column(column) for column in others}
    return _with_keys(baskets, fields, names or range(1, header.first + 1))


def _refuse_spaced_codes(page: Page, body: Grid) -> None:
    lines = column_of(page.rows, 0)
    n_spaced = sum(" " in line and line.replace(" ", "").isdigit() for line in lines)
    if 2 * n_spaced > len(lines) and body.widths.max(initial=0) == 1:
        raise FormatError(
            f"{page.name} has no tab, semicolon or comma between items. If spaces separate them, "
            "pass " + option("sep", " ") + "."
        )


def _refuse_other_layouts(source: str, names: Sequence[Hashable], rows: Rows) -> None:
    if len(rows) > 1 and evidence.is_onehot(names, rows) and any(map(_repeats_or_gaps, rows)):
        raise FormatError(
            f"{source} has a column for each item, and its flags would be mined as items. "
            "Read it with " + AS_ONEHOT + "."
        )
    refuse_long(source, names, rows)


def _repeats_or_gaps(row: list[str]) -> bool:
    return len(set(row)) < len(row) or "" in row or "0" in row


def baskets_of_sheet(sheet: Sheet, joiner: str | None) -> Baskets:
    """The rows of a frame. Its column names are never items."""
    columns = range(len(sheet.names))
    lists = {column: found for column in columns if (found := sheet.lists(column))}
    if len(lists) > 1:
        raise FormatError(
            f"{sheet.name} has lists in the columns {listed([sheet.names[i] for i in lists])}. "
            "Select the one that holds the baskets."
        )
    if lists:
        used, baskets = list(lists), next(iter(lists.values()))
    else:
        used, baskets = _cells_as_baskets(sheet, joiner)
    others = {
        column: sheet.field(column)
        for column in columns
        if column not in used and (column == 0 or _is_key_name(sheet.names, column))
    }
    baskets = _with_keys(baskets, others, sheet.names, len(columns) - len(used))
    keys = sheet.keys() if baskets.keys is None else baskets.keys
    return attrs.evolve(baskets, keys=keys, notes=[*sheet.notes, *baskets.notes])


def _is_key_name(names: Sequence[Hashable], column: int) -> bool:
    return may_identify(names, column) or evidence.basket_column([names[column]]) == 0


def _cells_as_baskets(sheet: Sheet, joiner: str | None) -> tuple[list[int], Baskets]:
    names, rows = sheet.names, sheet.sample()
    numbered = evidence.numbered_columns(names)
    joined = None if numbered else evidence.joined_column(names, rows)
    if joined is not None or len(names) == 1:
        field = sheet.field(joined or 0)
        if all(isinstance(value, str) for value in field.values):
            return [joined or 0], _split(field, joiner)
    _refuse_other_layouts(sheet.name, names, rows)
    limits.check_cells(sheet.name, len(sheet), len(names))
    fields = {i: sheet.field(i) for i in range(len(names))[numbered or slice(None)]}
    fields = {i: f for i, f in fields.items() if not (_is_key_name(names, i) and f.is_unique())}
    labels = field_of(chain.from_iterable(field.values for field in fields.values()))
    codes = np.empty((len(sheet), len(fields)), np.int32)
    start = 0
    for position, field in enumerate(fields.values()):
        stop = start + len(field.values)
        codes[:, position] = spread(labels.codes[start:stop], field.codes, EMPTY)
        start = stop
    offsets = np.arange(len(sheet) + 1, dtype=np.int64) * len(fields)
    baskets = baskets_of(offsets, Field(codes.ravel(), labels.values))
    known = set(labels.values)
    if lost := [name for name in names if isinstance(name, str) and name in known]:
        note = (
            f"The column names {listed(lost, 3)} are items too, but were not read as a basket. "
            "If the file has no header, give its path instead of a frame."
        )
        baskets = attrs.evolve(baskets, notes=[note])
    return list(fields), baskets


def _split(field: Field, joiner: str | None) -> Baskets:
    """Cells such as `tea, jam`, or `['tea', 'jam']` as pandas saves a list."""
    texts = [str(value) for value in field.values]
    if all(text[0] + text[-1] in ("[]", "{}", "()") for text in texts):
        parts = [list(map("".join, _LIST_ITEM.findall(text[1:-1]))) for text in texts]
    else:
        joiner = joiner or evidence.joiner_of(texts) or ","
        parts = [text.split(joiner) for text in texts]
    parts.append([])
    rows = [parts[code] for code in field.codes.tolist()]
    items = field_of(chain.from_iterable(rows)).mapped(lambda text: clean(str(text)))
    return baskets_of(np.cumsum([0, *map(len, rows)], dtype=np.int64), items)


def _with_keys(
    baskets: Baskets, others: dict[int, Field], names: Sequence[Hashable], n_others: int = 0
) -> Baskets:
    """The baskets, keyed by the first of the other columns that has no repeated value."""
    key = next((column for column, field in others.items() if field.is_unique()), None)
    notes = list(baskets.notes)
    if key is not None:
        notes.append(f"Read column {names[key]!r} as the baskets' keys.")
    if n_ignored := max(n_others, len(others)) - (key is not None):
        notes.append(f"Ignored {counted(n_ignored, 'column')} beside the items.")
    return attrs.evolve(baskets, keys=None if key is None else others[key].cells, notes=notes)
