"""Delimited text: `.csv`, `.tsv` and `.txt`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, zip_longest

import attrs
import numpy as np

from orangish.common.fields import Codes, Field
from orangish.common.wording import counted
from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.cells import Grid, scan, with_plain_separator
from orangish.formats.files.scanner import Scanner
from orangish.formats.mentions import AS_BASKETS
from orangish.formats.numbers import decimal_mark
from orangish.formats.sheet import (
    LEAST_SAMPLE_ROWS,
    SAMPLE_CELLS,
    PlainNumbers,
    Rows,
    Sheet,
    sample_size,
)

_BLOCK_CELLS = 1 << 20
_NOT_PLAIN, _NOT_DIGIT = 1, 2  # as in plain_numbers.pxd


@attrs.frozen(eq=False, slots=False)
class Page:
    """Delimited text whose header is not known yet."""

    text: str
    name: str
    sep: str
    notes: list[str] = attrs.field(factory=list)
    utf8: bytes = attrs.field(default=attrs.Factory(lambda page: page.text.encode(), True))

    def scanner(self, dropped: Sequence[int] = ()) -> Scanner:
        text, sep = self._scannable
        return Scanner(text, self.name, sep, True, dropped)

    @cached_property
    def _scannable(self) -> tuple[bytes, str]:
        text, sep = with_plain_separator(self.text, self.sep)
        return self.utf8 if text is self.text else text.encode(), sep

    @cached_property
    def _top(self) -> Grid:
        scanner = self.scanner()
        top = scan(scanner, LEAST_SAMPLE_ROWS)
        if not len(top):
            raise FormatError(f"{self.name} is empty: no line holds a cell.")
        n_rows = sample_size(int(top.widths.max()))
        return scan(self.scanner(), n_rows) if n_rows > len(top) else top

    @cached_property
    def rows(self) -> Rows:
        """The first rows that hold any text."""
        return self._top.rows()

    @cached_property
    def lines(self) -> list[int]:
        """The line of each of `rows`, counted from 1."""
        return [int(line) for line in self._top.lines]


def textless_notes(scanner: Scanner) -> list[str]:
    if not scanner.n_textless:
        return []
    return [f"Skipped {counted(scanner.n_textless, 'line')} with separators but no text."]


class TextSheet(Sheet):
    """The rows of a page below its `n_header` lines of names. Without any, columns are numbered."""

    is_text = True

    def __init__(
        self, page: Page, skip: int, n_header: int, drop_lines: Sequence[int] = ()
    ) -> None:
        self.page, self.name, self.notes = page, page.name, list(page.notes)
        self.n_header = int(n_header)
        self._dropped = [*range(1, min(skip, len(page.text)) + 1), *drop_lines]
        dropped = set(self._dropped)
        top = [row for row, line in zip(page.rows, page.lines, strict=True) if line not in dropped]
        self.header_line = next((line for line in page.lines if line not in dropped), 0)
        if not top:
            raise FormatError(f"{page.name} is empty: no line that is left holds a cell.")
        self._sample = top[self.n_header :]
        if self.n_header:
            self.names = top[0] if self.n_header == 1 else _names_of_two_lines(*top[:2])
        else:
            self.names = [f"column{column + 1}" for column in range(max(map(len, top)))]
        self._fields: dict[int, Field] = {}
        self._lines: Codes | None = None

    def scanner(self) -> Scanner:
        """One that is about to read the first row below the header."""
        scanner = self.page.scanner(self._dropped)
        scan(scanner, self.n_header, wanted=[0])
        return scanner

    def check_width(self, grid: Grid) -> None:
        grid.check_width(
            self.name,
            len(self.names),
            f"Put cells that hold {self.page.sep!r} in quotes, or name every column. "
            "If each line is a basket, use " + AS_BASKETS + ".",
        )

    def finish(self, scanner: Scanner, lines: Codes) -> None:
        """Take note of the lines that a scan of all rows has found."""
        if not len(lines):
            raise FormatError(f"{self.name} is empty: it has a header but no rows below it.")
        if self._lines is None:
            self.notes += textless_notes(scanner)
        self._lines = lines

    def hold(self, scanner: Scanner, grid: Grid, columns: Sequence[int]) -> None:
        """Keep some columns of a scan of all rows and cells, so that they need no other."""
        self._fields.update({column: grid.column(column) for column in columns})
        self.finish(scanner, grid.lines)

    def prefetch(self, columns: Sequence[int]) -> None:
        wanted = sorted({column for column in columns if column not in self._fields})
        if wanted:
            scanner = self.scanner()
            grid = scan(scanner, wanted=wanted)
            self.check_width(grid)
            self._fields.update(zip(wanted, grid.columns(self.name, len(wanted)), strict=True))
            self.finish(scanner, grid.lines)

    def blocks(self) -> Iterator[Grid]:
        """All rows, a few at a time. The grids share one growing list of values."""
        scanner, lines = self.scanner(), [np.empty(0, np.int32)]
        while len(grid := scan(scanner, 1 + _BLOCK_CELLS // len(self.names))):
            self.check_width(grid)
            lines.append(grid.lines)
            yield grid
        self.finish(scanner, np.concatenate(lines))

    def field(self, column: int) -> Field:
        self.prefetch([column])
        return self._fields[column]

    def head(self, n_rows: int) -> list[Field]:
        return scan(self.scanner(), n_rows).columns(self.name, len(self.names))

    def plain_numbers(self, columns: Sequence[int]) -> dict[int, PlainNumbers]:
        # Only the columns that start with a number are tried, which keeps the array small.
        first = self._sample[0] if self._sample else []
        tried = [i for i in columns if i < len(first) and first[i][-1:].isdigit()]
        if not tried:
            return {}
        limits.check_cells(self.name, len(self), len(tried))
        slot_of = np.full(len(self.names), -1, np.int32)
        slot_of[tried] = np.arange(len(tried))
        numbers, decimals, traits = self.scanner().read_numbers(
            self.lines, slot_of, self.decimal or "."
        )
        found = zip(tried, numbers.T, decimals.tolist(), traits.tolist(), strict=True)
        return {
            column: PlainNumbers(cells, places, are_digits=not trait & _NOT_DIGIT)
            for column, cells, places, trait in found
            if not trait & _NOT_PLAIN
        }

    def sample(self) -> Rows:
        return self._sample

    @cached_property
    def decimal(self) -> str | None:  # type: ignore[override]
        cells = dict.fromkeys(islice(chain.from_iterable(self._sample), SAMPLE_CELLS))
        return decimal_mark(cells, self.page.sep)

    @property
    def lines(self) -> Codes:
        """The line that each row starts on."""
        if self._lines is None:
            self.prefetch([0])
        assert self._lines is not None
        return self._lines

    def place(self, row: int) -> str:
        return f"{self.name}, line {self.lines[row]}"

    def __len__(self) -> int:
        return len(self.lines)


def _names_of_two_lines(questions: Sequence[str], answers: Sequence[str] = ()) -> list[str]:
    """A survey has each question above its first column, and below it each answer to tick."""
    names, question = [], ""
    for own, answer in zip_longest(questions, answers, fillvalue=""):
        question = own or question
        says_more = answer not in ("", question) and not answer.endswith("Response")
        names.append(f"{question} - {answer}" if question and says_more else question or answer)
    return names
