"""Delimited text: `.csv`, `.tsv` and `.txt`."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from orangish.common.wording import counted
from orangish.errors import FormatError
from orangish.formats.cells import Codes, Field, Grid, scan
from orangish.formats.files.scanner import Scanner
from orangish.formats.files.text import File, first_lines, without_code_fence
from orangish.formats.guessing.headers import Rows, is_footer, is_units
from orangish.formats.numbers import decimal_mark, is_number
from orangish.formats.sheet import LEAST_SAMPLE_ROWS, Sheet, sample_size

_SEPARATORS = "\t;,"
_SEPARATOR_HINT = re.compile(r'"?sep=([\t;,|])"?[\t;,]*(?=[\r\n])', re.IGNORECASE)  # Excel's
_QUOTED_CELL = re.compile(r'"(?<![^\t;,\r\n ]")[^"]*(?:""[^"]*)*"')
_SAMPLE_CHARACTERS = 1 << 20
_BLOCK_CELLS = 1 << 20
_FOOTER_CHARACTERS = 1 << 18
_MOST_FOOTER_LINES = 3


def read_delimited(file: File) -> "Page":
    text = without_code_fence(file.text())
    hint = _SEPARATOR_HINT.match(text)
    if hint:
        return Page(text[hint.end() :], file.name, file.sep or hint[1])
    return Page(text, file.name, file.sep or _separator(text))


def _separator(text: str) -> str:
    """The one that occurs, outside quotes, in most lines."""
    lines = _QUOTED_CELL.sub("", text[:_SAMPLE_CHARACTERS]).replace("\r", "\n").split("\n")
    counts = [sum(sep in line for line in lines) if sep in text else -1 for sep in _SEPARATORS]
    return _SEPARATORS[counts.index(max(counts))]


class Page:
    """Delimited text whose layout is not known yet. `rows` are its first rows, on `lines`."""

    def __init__(self, text: str, name: str, sep: str, notes: Sequence[str] = ()) -> None:
        self.text, self.name, self.sep, self.notes = text, name, sep, list(notes)
        top = scan(self.scanner(), LEAST_SAMPLE_ROWS)
        if not len(top):
            raise FormatError(f"{name} is empty: no line holds a cell.")
        top = scan(self.scanner(), sample_size(int(top.widths.max())))
        self.rows: Rows = [top.row(row) for row in range(len(top))]
        self.lines: list[int] = top.lines.tolist()

    def scanner(self) -> Scanner:
        return Scanner(self.text, self.name, self.sep, True)

    def title_notes(self, header: int) -> list[str]:
        if not header:
            return []
        titles = counted(header, "title line")
        return [f"Skipped {titles} above the header on line {self.lines[header]}."]


def textless_notes(scanner: Scanner) -> list[str]:
    if not scanner.n_textless:
        return []
    return [f"Skipped {counted(scanner.n_textless, 'line')} with separators but no text."]


class TextSheet(Sheet):
    """The rows below a page's header, or all its rows if `names` stand in for one."""

    def __init__(self, page: Page, header: int, names: Sequence[str] | None = None) -> None:
        self.page, self.name = page, page.name
        self.notes = page.notes + page.title_notes(header)
        self.names = page.rows[header] if names is None else names
        self.start = header + (names is None)
        self.text = page.text
        if names is None and len(self.names) > 1:
            self._drop_repeated_headers(page.lines[header])
            self._drop_footer()
            below = page.rows[self.start :]
            if below and is_units(below[0], below[1:]):
                self.notes.append(f"Skipped line {page.lines[self.start]}, which gives units.")
                self.start += 1
        self.fields: dict[int, Field] = {}
        self.lines: Codes | None = None

    def _drop_repeated_headers(self, line_number: int) -> None:
        """Remove copies of the header line, which are left where several files were joined."""
        names = set(self.page.rows[self.start - 1]) - {""}
        others = (row for row in self.page.rows[self.start :] if row != self.names)
        if all(map(is_number, names)) or not all(map(names.isdisjoint, others)):
            return  # such a line could be a row
        line = first_lines(self.text, line_number)[-1]
        start = self.text.find(line) + len(line)
        if self.text.find(line, start) >= 0:
            whole_line = rf"(?<=[\r\n])\ufeff?{re.escape(line)}(?![^\r\n])"
            rest, n_dropped = re.subn(whole_line, "", self.text[start:])
            if n_dropped:
                self.text = self.text[:start] + rest
                self.notes.append(f"Skipped {counted(n_dropped, 'repeat')} of the header line.")

    def _drop_footer(self) -> None:
        for _ in range(_MOST_FOOTER_LINES):
            tail = self.text[-_FOOTER_CHARACTERS:]
            kept = tail.rstrip("\r\n\t;, \x1a")
            start = max(kept.rfind("\n"), kept.rfind("\r")) + 1
            line, above = kept[start:], kept[:start]
            if not start or line.count('"') % 2 or len(self.page.rows) <= self.start + 1:
                return
            cells = [cell.strip(' "') for cell in line.split(self.page.sep)]
            gap = above[len(above.rstrip("\r\n\t;, ")) :].replace("\r\n", "\n")
            set_apart = gap.count("\n") + gap.count("\r") > 1
            if not is_footer(cells, set_apart, self.page.rows[self.start :]):
                return
            self.text = self.text[: len(self.text) - len(tail) + start]
            self.notes.append(f"Skipped the closing line {line!r:.60}.")

    def _scanner(self) -> Scanner:
        scanner = Scanner(self.text, self.name, self.page.sep, True)
        scan(scanner, self.start)
        return scanner

    def _check_width(self, grid: Grid) -> None:
        grid.check_width(
            self.name,
            len(self.names),
            f"Put cells that hold {self.page.sep!r} in quotes, or name every column. "
            "If each line is a basket, use Table.from_baskets.",
        )

    def _finish(self, scanner: Scanner, lines: Codes) -> None:
        if not len(lines):
            raise FormatError(f"{self.name} is empty: it has a header but no rows below it.")
        if self.lines is None:
            self.notes += textless_notes(scanner)
        self.lines = lines

    def prefetch(self, columns: Sequence[int]) -> None:
        wanted = sorted(set(columns) - set(self.fields))
        if wanted:
            scanner = self._scanner()
            grid = scan(scanner, wanted=wanted)
            self._check_width(grid)
            self.fields.update(zip(wanted, grid.columns(self.name, len(wanted)), strict=True))
            self._finish(scanner, grid.lines)

    def blocks(self) -> Iterator[Grid]:
        """All rows, a few at a time. The grids share one growing list of values."""
        scanner, lines = self._scanner(), [np.empty(0, np.int32)]
        while len(grid := scan(scanner, 1 + _BLOCK_CELLS // len(self.names))):
            self._check_width(grid)
            lines.append(grid.lines)
            yield grid
        self._finish(scanner, np.concatenate(lines))

    def field(self, column: int) -> Field:
        self.prefetch([column])
        return self.fields[column]

    def sample(self) -> Rows:
        top = scan(self._scanner(), sample_size(len(self.names)))
        return [top.row(row) for row in range(len(top))]

    @cached_property
    def decimal(self) -> str | None:  # type: ignore[override]
        return decimal_mark({cell for row in self.sample() for cell in row}, self.page.sep)

    def _lines(self) -> Codes:
        if self.lines is None:
            self.prefetch([0])
        assert self.lines is not None
        return self.lines

    def place(self, row: int) -> str:
        return f"{self.name}, line {self._lines()[row]}"

    def __len__(self) -> int:
        return len(self._lines())
