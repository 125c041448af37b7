"""Orange's `.tab` files: three header rows, of names, types and flags."""

import re
from collections.abc import Sequence, Set
from itertools import zip_longest

import attrs
import numpy as np

from orangish.common.fields import EMPTY, Codes, Field, spread
from orangish.common.wording import counted
from orangish.errors import FormatError, option, warn
from orangish.formats.cells import Grid, check_width, grid_of
from orangish.formats.columns import UNKNOWN, Role, check_distinct, coded_column, in_orange_order
from orangish.formats.files.basket import with_quantities
from orangish.formats.files.page import Page
from orangish.formats.files.scanner import clean
from orangish.formats.files.text import File, first_lines
from orangish.formats.numbers import NO_NUMBER, parse_numbers
from orangish.formats.parsed import Baskets, Column, Columns

TYPES = {
    **dict.fromkeys(["d", "discrete"], "discrete"),
    **dict.fromkeys(["c", "continuous"], "continuous"),
    **dict.fromkeys(["s", "string", "text", "python"], "string"),
    "basket": "basket",
}
_ROLES: dict[str, Role | None] = {
    "c": "class",
    "class": "class",
    "m": "meta",
    "meta": "meta",
    "multiclass": "meta",
    **dict.fromkeys(["i", "ignore", "s", "skip"]),
}
_MOST_TITLE_LINES = 30
_COMMENT = re.compile(r"\|(?<![^\r\n]\|)[^\r\n]*")
_UNIT = re.compile(r"(?<=\d) ?[^\W\d]+$")


@attrs.frozen
class Declaration:
    """What a header says of one column. An ignored column has no role."""

    name: str
    kind: str
    role: Role | None
    listed: Sequence[str] = ()


def read_tab(file: File) -> Columns:
    text = file.text()
    rows = _COMMENT.sub("", text)
    # The format has tabs and no quoting, but a spreadsheet may have saved it otherwise.
    top = [line for line in first_lines(rows, _MOST_TITLE_LINES) if line]
    others = (sep for sep in ";," if any(_are_types(line.split(sep)) for line in top[1:]))
    sep = file.sep or ("\t" if "\t" in rows else next(others, "\t"))
    quoted = sep != "\t" or (len(top) > 1 and top[0][0] == top[1][0] == '"')
    grid = Page.of_text(rows, file, sep, quoted).grid()
    n_titles = _n_titles(grid)
    grid = grid[n_titles:]
    header = first_lines(text, int(grid.lines[:3].max(initial=0)))
    table = tab_table(grid, file.name, {n for n, line in enumerate(header, 1) if line[:1] == "|"})
    notes = [f"Skipped {counted(n_titles, 'title line')} above the header."] if n_titles else []
    return attrs.evolve(table, notes=[*notes, *table.notes])


def _are_types(cells: Sequence[str]) -> bool:
    cells = [cell for cell in (cell.strip(' "') for cell in cells) if cell]
    n_words = sum(cell in TYPES for cell in cells)
    return len(cells) > 1 and n_words > 0 and all(cell in TYPES or " " in cell for cell in cells)


def _n_titles(grid: Grid) -> int:
    """The rows above the names. Each has fewer cells than there are types."""
    rows = [grid.row(row) for row in range(min(len(grid), _MOST_TITLE_LINES))]
    for start, types in enumerate(rows[1:]):
        if _are_types(types):
            are_short = all(sum(map(bool, row)) < len(types) for row in rows[:start])
            return start if are_short else 0
    return 0


def tab_table(grid: Grid, name: str, comment_lines: Set[int] = frozenset()) -> Columns:
    """The table in a grid that starts with Orange's three header rows."""
    if not len(grid):
        raise FormatError(f"{name} is empty: it holds no table.")
    if len(grid) == 1:
        raise _no_header(name, "it has one line")
    # A blank row of flags is not in the grid, and shows as a gap in the line numbers.
    has_flags = len(grid) > 2 and (
        all(line in comment_lines for line in range(grid.lines[1] + 1, grid.lines[2]))
        or _only_flags(grid.row(2))
    )
    header = [grid.row(row) for row in range(3 if has_flags else 2)]
    declarations = _declarations(name, *header)
    body = grid[len(header) :]
    remedy = "Remove the extra cells, or declare their columns."
    check_width(body.widths, body.lines, name, len(declarations), remedy)
    return declared_table(declarations, body.columns(name, len(declarations)), body.lines, name)


def _no_header(name: str, reason: str) -> FormatError:
    return FormatError(
        f"{name} lacks the three tab-separated header rows of a .tab file (names, types, flags): "
        + reason
        + ". If it has one header row, give it the suffix .tsv or .csv."
    )


def _only_flags(cells: Sequence[str]) -> bool:
    """Whether a row is surely the flags. One letter alone could be a value."""
    flags = [flag for cell in cells for flag in _words(cell)]
    return all(flag in _ROLES for flag in flags) and any(len(flag) > 1 for flag in flags)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]


def _is_flag(word: str) -> bool:
    return word in _ROLES or word.startswith("-") or "=" in word


def _declarations(
    source: str, names: list[str], types: list[str], flags: Sequence[str] = ()
) -> list[Declaration]:
    if len(names) == 1 and re.search("[,;]", types[0]):
        raise _no_header(
            source, "its cells are not separated by tabs, so name their " + option("sep")
        )
    if max(len(types), len(flags)) > len(names):
        raise _no_header(source, f"its first line has only {len(names)} of the names")
    odd = [word for cell in flags for word in _words(cell) if not _is_flag(word)]
    if odd and not any(cell in TYPES for cell in types) and len(odd) >= len(names) / 2:
        raise _no_header(source, f"{types[0]!r:.40} is no type, and {odd[0]!r:.40} no flag")
    if len(odd) >= len(names) > 1:
        raise _no_header(source, f"{odd[0]!r:.40} is no flag. Leave that row blank if none applies")
    if odd:
        message = f"{source}: ignored the unknown flag {odd[0]!r:.40}. Use class, meta or ignore."
        warn(message)
    declarations = []
    for number, (name, kind, cell) in enumerate(zip_longest(names, types, flags, fillvalue=""), 1):
        roles = [_ROLES[word] for word in _words(cell) if word in _ROLES]
        role: Role | None = roles[0] if roles else "feature"
        if role and not (kind and (name or kind == "basket")):
            raise _no_header(source, f"column {number} has no {'name' if kind else 'type'}")
        values = [] if kind in TYPES else list(dict.fromkeys(map(clean, _words(kind))))
        declarations.append(Declaration(name, TYPES.get(kind, "discrete"), role, values))
    return declarations


def declared_table(
    declarations: Sequence[Declaration], fields: Sequence[Field], lines: Codes, source: str
) -> Columns:
    """Columns of text read as they were declared."""
    pairs = [(d, field) for d, field in zip(declarations, fields, strict=True) if d.role]
    check_distinct((declared.name for declared, _ in pairs), source)
    sorts = declarations[0].role is not None and declarations[0].kind != "basket"
    columns, baskets = [], []
    notes: list[str] = []
    for declared, field in pairs:
        if declared.kind == "basket":
            baskets.append(baskets_in_column(field, lines, source))
            notes += baskets[-1].notes
        elif declared.kind == "continuous":
            columns.append(continuous_column(declared, field, lines, source, notes))
        else:
            columns.append(_text_column(declared, field, sorts, notes))
    if len(baskets) > 1:
        raise FormatError(f"{source} has {len(baskets)} basket columns. Join them into one.")
    return Columns(len(lines), columns, baskets[0] if baskets else None, notes)


def _text_column(declared: Declaration, field: Field, sorts: bool, notes: list[str]) -> Column:
    assert declared.role
    field = field.mapped(lambda text: str(text).replace("\\ ", " "))
    texts = [str(text) for text in field.values if text not in UNKNOWN]
    if declared.kind == "string":
        return coded_column(declared.name, "string", declared.role, field, texts)
    listed = set(declared.listed)
    if len(listed) == 1 and declared.listed[0].lower() in TYPES and listed.isdisjoint(texts):
        notes.append(
            f"Read the type {declared.listed[0]!r} of column {declared.name!r} as a list of one "
            "value, because types are written in lower case."
        )
    unlisted = [text for text in texts if text not in listed]
    values = [*declared.listed, *(in_orange_order(unlisted) if sorts else unlisted)]
    return coded_column(declared.name, "discrete", declared.role, field, values)


def continuous_column(
    declared: Declaration,
    field: Field,
    lines: Codes,
    source: str,
    notes: list[str],
    units: bool = True,
) -> Column:
    """With `units`, text after a number is ignored, as Orange ignores the "cm" of "4cm"."""
    assert declared.role
    texts = [str(text) for text in field.values]
    bare = [_UNIT.sub("", text) for text in texts] if units else texts
    numbers = parse_numbers([text if "." in text else text.replace(",", ".") for text in bare])
    for code in np.flatnonzero(np.isnan(numbers.values)).tolist():
        if texts[code] not in NO_NUMBER:
            raise FormatError(
                f"{source}, line {lines[field.first_row(code)]}: {texts[code]!r:.60} is not a "
                f"number, but column {declared.name!r} is continuous. Correct it, or write ? "
                "for an unknown value."
            )
    cut = next((text for text, number in zip(texts, bare, strict=True) if text != number), None)
    if cut:
        notes.append(f"Ignored the text after numbers such as {cut!r:.40} in {declared.name!r}.")
    cells = spread(numbers.values, field.codes, np.nan)
    return Column(declared.name, "continuous", declared.role, cells, decimals=numbers.decimals)


def baskets_in_column(field: Field, lines: Codes, source: str) -> Baskets:
    words = [[] if text in UNKNOWN else _words(str(text)) for text in field.values]
    rows = [[] if code == EMPTY else words[code] for code in field.codes.tolist()]
    return with_quantities(grid_of(rows, lines), source)


def declares_types(page: Page) -> bool:
    """Whether a page starts with the three header rows of a `.tab` file."""
    if len(page.rows) < 3 or len(page.rows[1]) != len(page.rows[0]):
        return False
    types, flags = page.rows[1:3]
    if not any(len(cell) > 6 and cell in TYPES for cell in types) and "class" not in flags:
        is_blank = page.lines[2] > page.lines[1] + 1 and page.name.lower().endswith(".tsv")
        return is_blank and all(cell in TYPES for cell in types)
    n_types = sum(cell in TYPES or " " in cell for cell in types)
    below = {cell for row in page.rows[3:] for cell in row}
    return n_types == len(types) > 1 and below.isdisjoint({"class", "discrete", "continuous"})
