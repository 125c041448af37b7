"""The columns of delimited text: `.csv`, `.tsv` and `.txt`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice, zip_longest

import attrs
import numpy as np

from orangish.common.fields import Codes, Field
from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.cells import Grid, check_width
from orangish.formats.files.blocks import Block, check_lines
from orangish.formats.files.page import Cells, Omissions, Page, Scan, cell_dictionary
from orangish.formats.files.scanner import read_numbers
from orangish.formats.mentions import AS_BASKETS
from orangish.formats.numbers import decimal_mark
from orangish.formats.packed import texts_of
from orangish.formats.sheet import MOST_COLUMNS_APART, SAMPLE_CELLS, PlainNumbers, Rows, Sheet

_NOT_PLAIN, _NOT_DIGIT = 1, 2  # as in plain_numbers.pxd
_ROWS_BEFORE_COUNTING = 1 << 20


class RowLines:
    """The line that each row starts on. Only the rows after a gap are stored."""

    def __init__(self) -> None:
        self.n_rows = 0
        self._rows: list[Codes] = []
        self._leads: list[Codes] = []  # of the line over the row

    def add(self, lines: Codes) -> None:
        has_gaps = len(lines) and lines[-1] - lines[0] >= len(lines)
        rows = np.flatnonzero(np.diff(lines if has_gaps else lines[:1], prepend=-1) != 1)
        self._rows.append((rows + self.n_rows).astype(np.int32))
        self._leads.append(lines[rows] - self._rows[-1])
        self.n_rows += len(lines)

    def at(self, rows: Codes) -> Codes:
        latest = np.searchsorted(np.concatenate(self._rows), rows, side="right") - 1
        return np.asarray(rows + np.concatenate(self._leads)[latest], np.int32)


class TextSheet(Sheet):
    """The rows of a page below its lines of names. Without any, columns are numbered."""

    is_text = True

    def __init__(self, page: Page, omissions: Omissions) -> None:
        self.page, self.name, self.runner = page, page.name, page.runner
        self.n_header, self.own_notes = omissions.n_header_rows, list[str]()
        dropped = set(omissions.lines)
        if omissions.closing and page.top_block.is_last:
            dropped |= omissions.closing(page.top_block).keys()
        top = [row for row, line in zip(page.rows, page.lines, strict=True) if line not in dropped]
        self.header_line = next((line for line in page.lines if line not in dropped), 0)
        if not top:
            raise FormatError(f"{page.name} is empty: no line that is left holds a cell.")
        self._omissions = omissions
        self._sample = [
            row for row in top[self.n_header :] if not omissions.header_line or row != top[0]
        ]
        if self.n_header:
            self.names = top[0] if self.n_header == 1 else _names_of_two_lines(*top[:2])
        else:
            self.names = [f"column{column + 1}" for column in range(max(map(len, top)))]
        self._fields = {}
        self._finished: tuple[Scan, RowLines] | None = None

    @property
    def notes(self) -> list[str]:  # type: ignore[override]
        skipped = self._finished[0].notes if self._finished else []
        return [*self.page.notes, *self.own_notes, *skipped]

    @property
    def found_lines(self) -> list[int]:
        """The lines that proved to repeat the header or to close the text."""
        return [*self._whole[0].repeats, *self._whole[0].closing]

    def scan(self, wanted: Sequence[int] | None = None) -> Scan:
        return Scan(self.page, self._omissions, wanted)

    def check_width(self, rows: Grid | Cells) -> None:
        check_width(
            rows.widths,
            rows.lines,
            self.name,
            len(self.names),
            f"Put cells that hold {self.page.sep!r} in quotes, or name every column. "
            "If each line is a basket, use " + AS_BASKETS + ".",
        )

    def finish(self, scan: Scan, lines: RowLines) -> None:
        """Take note of what a scan of all rows has found."""
        if not lines.n_rows:
            raise FormatError(f"{self.name} is empty: it has a header but no rows below it.")
        if self._finished and lines.n_rows != len(self):
            raise self._has_changed()
        self._finished = scan, lines

    def _has_changed(self) -> FormatError:
        return FormatError(f"{self.name} changed while it was read. Read it once it is complete.")

    def grid(self, wanted: Sequence[int] | None = None) -> Grid:
        """All rows, with one list of values for all their cells."""
        scan, lines = self.scan(wanted), RowLines()
        grid = scan.grid()
        lines.add(grid.lines)
        self.finish(scan, lines)
        return grid

    def hold(self, grid: Grid, columns: Sequence[int]) -> None:
        """Keep some columns of a grid of all cells, so that they need no other scan."""
        self._fields.update({column: grid.column(column) for column in columns})

    def prefetch(self, columns: Sequence[int]) -> None:
        wanted = sorted({column for column in columns if column not in self._fields})
        if len(wanted) > MOST_COLUMNS_APART:
            grid = self.grid(wanted)
            self.check_width(grid)
            self._fields.update(zip(wanted, grid.columns(self.name, len(wanted)), strict=True))
        elif wanted:
            self._fields.update(zip(wanted, scan_columns([self], [wanted], self.name), strict=True))

    def blocks(self) -> Iterator[Grid]:
        """All rows, a few at a time. The grids share one growing list of values."""
        scan, lines = self.scan(), RowLines()
        for grid in scan.grids(scan.cells()):
            self.check_width(grid)
            lines.add(grid.lines)
            yield grid
        self.finish(scan, lines)

    def field(self, column: int) -> Field:
        self.prefetch([column])
        return self._fields[column]

    def head(self, n_rows: int) -> list[Field]:
        return self.scan(range(len(self.names))).grid(n_rows).columns(self.name, len(self.names))

    def plain_numbers(self, columns: Sequence[int]) -> dict[int, PlainNumbers]:
        # Only the columns that start with a number are tried, which keeps the array small.
        first = self._sample[0] if self._sample else []
        tried = [i for i in columns if i < len(first) and first[i][-1:].isdigit()]
        if not tried:
            return {}
        limits.check_cells(self.name, len(self), len(tried))
        numbers, row = np.empty((len(self), len(tried))), 0
        decimals, traits = np.zeros(len(tried), np.int32), np.zeros(len(tried), np.uint8)
        for cells in self.scan(tried).cells(len(self)):
            own, row = numbers[row : row + len(cells)], row + len(cells)
            read_numbers(cells.block.text, cells.spans, self.decimal or ".", own, decimals, traits)
        if row < len(self):
            raise self._has_changed()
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
    def _whole(self) -> tuple[Scan, RowLines]:
        if self._finished is None:
            scan_columns([self], [[]], self.name)
        assert self._finished is not None
        return self._finished

    @property
    def lines(self) -> Codes:
        """The line that each row starts on."""
        return self._whole[1].at(np.arange(len(self), dtype=np.int32))

    def place(self, row: int) -> str:
        return f"{self.name}, line {self._whole[1].at(np.array([row]))[0]}"

    def __len__(self) -> int:
        return self._whole[1].n_rows


def _names_of_two_lines(questions: Sequence[str], answers: Sequence[str] = ()) -> list[str]:
    """A survey has each question above its first column, and below it each answer to tick."""
    names, question = [], ""
    for own, answer in zip_longest(questions, answers, fillvalue=""):
        question = own or question
        says_more = answer not in ("", question) and not answer.endswith("Response")
        names.append(f"{question} - {answer}" if question and says_more else question or answer)
    return names


@attrs.define(eq=False)
class _Piece:
    """A block on its way through `scan_columns`."""

    part: int
    cells: Cells
    rows: slice = slice(0)  # among those of all the parts
    room: int = 0  # the rows that all the parts are expected to have


def scan_columns(
    parts: Sequence[TextSheet], wanted: Sequence[Sequence[int]], name: str
) -> list[Field]:
    """Some columns of the rows of one part after another's, in one pass on all cores.

    `wanted` has their positions in each part. Each column has a dictionary, which takes the blocks
    in order. So while one thread numbers a block's items, another can number the next one's keys.
    """
    scans = [part.scan(own) for part, own in zip(parts, wanted, strict=True)]
    lines = [RowLines() for _ in parts]
    n_columns, n_stored = len(wanted[0]), sum(part.page.n_stored for part in parts)
    dictionaries = [cell_dictionary() for _ in range(n_columns)]
    codes = [np.empty(0, np.int32) for _ in range(n_columns)]
    n_rows = n_read = room = 0
    is_counted = False

    def blocks() -> Iterator[tuple[tuple[int, Block], int]]:
        for part, scan in enumerate(scans):
            yield from (((part, block), block.n_stored) for block in scan.page.blocks())

    def split(task: tuple[int, Block]) -> _Piece:
        return _Piece(task[0], scans[task[0]].split(task[1]))

    def settle(piece: _Piece) -> _Piece:
        nonlocal n_rows, n_read, room, is_counted
        cells = scans[piece.part].settled(piece.cells)
        parts[piece.part].check_width(cells)
        lines[piece.part].add(cells.lines)
        start, n_rows, n_read = n_rows, n_rows + len(cells), n_read + cells.block.n_stored
        check_lines(name, n_rows)
        expected = int(n_rows * n_stored / max(n_read, 1))
        if expected > limits.MAX_COUNT / 2 and n_rows > _ROWS_BEFORE_COUNTING and not is_counted:
            is_counted = _count_lines(parts, name)
        if n_rows > room:  # memory that is never written to costs nothing
            room = min(max(expected + expected // 8, n_rows + n_rows // 4), 64 * n_rows)
        return _Piece(piece.part, cells, slice(start, n_rows), room)

    def encode(column: int, piece: _Piece) -> _Piece:
        if piece.room > len(codes[column]):
            old, codes[column] = codes[column][: piece.rows.start], np.empty(piece.room, np.int32)
            codes[column][: len(old)] = old
        own = slice(column, None, n_columns)
        scans[piece.part].encode(dictionaries[column], piece.cells, codes[column][piece.rows], own)
        return piece

    encoders = [partial(encode, column) for column in range(n_columns)]
    parts[0].runner.in_order(blocks(), split, [settle, *encoders], "Reading", n_stored)
    for part, scan, own in zip(parts, scans, lines, strict=True):
        part.finish(scan, own)
    return [
        Field(own[:n_rows], texts_of(each)) for own, each in zip(codes, dictionaries, strict=True)
    ]


def _count_lines(parts: Sequence[TextSheet], name: str) -> bool:
    """Refuse too many lines before memory is spent on them. Counting is ten times as fast."""
    n_lines = 0
    for block in chain.from_iterable(part.page.blocks() for part in parts):
        check_lines(name, n_lines := n_lines + block.n_lines)
    return True
