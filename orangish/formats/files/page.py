"""Delimited text whose header is not known yet, and its cells, block by block.

Threads split blocks in any order, each on the assumption that it starts outside quotes. `settled`
then takes them in their true order, and splits again the rare block for which that was wrong.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Codes
from orangish.common.wording import counted
from orangish.engine.running import Runner
from orangish.errors import FormatError, option
from orangish.formats import limits
from orangish.formats.cells import Grid
from orangish.formats.dictionary import BadText, Dictionary
from orangish.formats.files.blocks import Block, blocks_in
from orangish.formats.files.scanner import Scanner, clean
from orangish.formats.files.stored import EmptyFile
from orangish.formats.files.text import File, undecodable
from orangish.formats.sheet import LEAST_SAMPLE_ROWS, Rows, sample_size

_MOST_QUOTED_BYTES = 1 << 25  # in a cell with line breaks; more must be a stray quote

# Given the last block, the numbers of its lines that are no rows, each with a note.
ClosingRule = Callable[[Block], Mapping[int, str]]


@attrs.frozen(eq=False, slots=False)
class Page:
    blocks: Callable[[], Iterator[Block]]
    n_stored: int  # the sum of the blocks'
    name: str
    sep: str
    quoted: bool = True
    notes: list[str] = attrs.field(factory=list)
    runner: Runner = attrs.field(factory=Runner)

    @classmethod
    def of_file(cls, file: File, sep: str) -> Page:
        return cls(file.blocks, file.stored.size, file.name, sep, True, file.notes, file.runner)

    @classmethod
    def of_text(cls, text: str, file: File, sep: str, quoted: bool = True) -> Page:
        """From a text that was made out of a file."""
        utf8 = text.encode()
        blocks = partial(blocks_in, utf8, file.name)
        return cls(blocks, len(utf8), file.name, sep, quoted, file.notes, file.runner)

    def grid(self) -> Grid:
        return Scan(self).grid()

    @cached_property
    def _top(self) -> tuple[Grid, Block]:
        top = Scan(self).grid(LEAST_SAMPLE_ROWS)
        if not len(top):
            raise EmptyFile(f"{self.name} is empty: no line holds a cell.")
        scan = Scan(self)
        return scan.grid(sample_size(int(top.widths.max()))), scan.latest

    @cached_property
    def rows(self) -> Rows:
        """The first rows that hold any text."""
        return self._top[0].rows()

    @cached_property
    def lines(self) -> list[int]:
        """The line of each of `rows`, counted from 1."""
        return [int(line) for line in self._top[0].lines]

    @property
    def top_block(self) -> Block:
        """The block that has the last of `rows`."""
        return self._top[1]

    def text_of_line(self, line: int) -> bytes:
        block = next(
            each for each in self.blocks() if each.line + each.n_lines > line or each.is_last
        )
        return block.text.splitlines()[line - block.line]


@attrs.define(eq=False)
class Cells:
    """A block's rows, as `Scanner.split` gives them."""

    block: Block
    offsets: NDArray[np.int64]
    spans: Codes
    widths: Codes
    lines: Codes
    n_textless: int
    repeats: list[int]
    unclosed: tuple[int, int, int, bool] | None
    closing: Mapping[int, str]

    def __len__(self) -> int:
        return len(self.widths)

    def below(self, n_rows: int) -> Cells:
        offsets = self.offsets[n_rows:]
        return attrs.evolve(
            self,
            offsets=offsets - offsets[0],
            spans=self.spans[offsets[0] :],
            widths=self.widths[n_rows:],
            lines=self.lines[n_rows:],
        )


@attrs.frozen
class Omissions:
    """What a scan leaves out beside the rows without text."""

    lines: Sequence[int] = ()
    n_header_rows: int = 0
    header_line: int = 0  # if lines that repeat this one are left out
    closing: ClosingRule | None = None


class Scan:
    """One pass over a page, for all cells or the `wanted` columns'. It notes what it skips."""

    latest: Block

    def __init__(
        self, page: Page, omissions: Omissions | None = None, wanted: Sequence[int] | None = None
    ) -> None:
        self.page, self._omissions = page, omissions or Omissions()
        line = self._omissions.header_line
        header = page.text_of_line(line) if line else b""
        self._scanner = Scanner(page.sep, page.quoted, wanted, header, line)
        self._dropped = np.sort(np.array(self._omissions.lines, np.int32))
        self._n_header_rows = self._omissions.n_header_rows
        self._open_row: Block | None = None
        self.n_textless = 0
        self.repeats: list[int] = []
        self.closing: Mapping[int, str] = {}

    @property
    def notes(self) -> list[str]:
        return [
            sentence.format(counted(number, noun))
            for number, noun, sentence in (
                (len(self.repeats), "repeat", "Skipped {} of the header line."),
                (self.n_textless, "line", "Skipped {} with separators but no text."),
            )
            if number
        ] + list(self.closing.values())

    def split(self, block: Block, n_rows: int = sys.maxsize) -> Cells:
        """Any thread may call this at any time."""
        rule = self._omissions.closing
        closing = rule(block) if rule and block.is_last else {}
        dropped = self._dropped[np.searchsorted(self._dropped, block.line) :]
        if closing:
            dropped = np.sort(np.array([*dropped, *closing], np.int32))
        rows, *rest = self._scanner.split(
            block.text, block.line, dropped, min(n_rows, block.n_lines + 1)
        )
        return Cells(block, *rows, *rest, closing)  # type: ignore[call-arg, arg-type]

    def settled(self, cells: Cells, n_rows: int = sys.maxsize) -> Cells:
        """The rows that a block truly has. Blocks must come in their order."""
        if (above := self._open_row) is not None:
            own = cells.block
            n_lines = own.line + own.n_lines - above.line
            joined = own._replace(text=above.text + own.text, line=above.line, n_lines=n_lines)
            cells = self.split(joined, n_rows)
        self.latest, self._open_row = cells.block, None
        if cells.unclosed:
            start, row_line, line, may_close = cells.unclosed
            self._open_row = cells.block._replace(text=cells.block.text[start:], line=row_line)
            is_long = len(self._open_row.text) > _MOST_QUOTED_BYTES
            if cells.block.is_last or is_long or not may_close:
                raise FormatError(
                    f'{self.page.name}, line {line}: a cell opens with " but does not close with '
                    'one. Put the whole cell in quotes, and write each " inside it as "".'
                )
        self.n_textless += cells.n_textless
        self.repeats += cells.repeats
        self.closing = cells.closing
        if n_header_rows := min(self._n_header_rows, len(cells)):
            self._n_header_rows -= n_header_rows
            return cells.below(n_header_rows)
        return cells

    def cells(self, n_rows: int = sys.maxsize) -> Iterator[Cells]:
        """The first rows, on the caller's thread."""
        for block in self.page.blocks():
            n_wanted = min(n_rows + self._n_header_rows, sys.maxsize)
            yield (cells := self.settled(self.split(block, n_wanted), n_wanted))
            if not (n_rows := n_rows - len(cells)):
                return

    def encode(
        self, dictionary: Dictionary, cells: Cells, codes: Codes, column: slice = slice(None)
    ) -> None:
        """Write the codes of all the cells, or of a slice of them."""
        try:
            dictionary.encode(cells.block.text, cells.spans[column], codes)
        except BadText as error:
            position = range(len(cells.spans))[column][error.args[0]]
            line = cells.lines[np.searchsorted(cells.offsets, position, side="right") - 1]
            if isinstance(error.__cause__, UnicodeDecodeError):
                raise undecodable(self.page.name, line, error.__cause__, "utf-8") from None
            raise FormatError(
                f"{self.page.name}, line {line}: {error.__cause__} holds NUL bytes, so this is not "
                "plain text. If it is UTF-16, give " + option("encoding", "utf-16-le") + " or "
                "'utf-16-be'."
            ) from None

    def grids(self, blocks: Iterable[Cells]) -> Iterator[Grid]:
        """The grids share one growing list of values."""
        dictionary, values = cell_dictionary(), list[str]()
        for cells in blocks:
            yield self._grid_of(dictionary, values, cells)

    def _grid_of(self, dictionary: Dictionary, values: list[str], cells: Cells) -> Grid:
        codes = np.empty(len(cells.spans), np.int32)
        self.encode(dictionary, cells, codes)
        values += dictionary.texts(np.arange(len(values), dictionary.size, dtype=np.int32))
        return Grid(cells.offsets, codes, cells.widths, cells.lines, values)

    def grid(self, n_rows: int | None = None) -> Grid:
        """The first rows or, on all cores, all of them."""
        if n_rows is not None:
            return Grid.joined(list(self.grids(self.cells(n_rows))))
        dictionary, values, grids = cell_dictionary(), list[str](), list[Grid]()
        n_cells = 0

        def add(cells: Cells) -> Cells:
            nonlocal n_cells
            n_cells += len(cells.spans)
            limits.check_count(self.page.name, n_cells, "cells or more")
            grids.append(self._grid_of(dictionary, values, cells))
            return cells

        self.page.runner.in_order(
            ((block, block.n_stored) for block in self.page.blocks()),
            self.split,
            [self.settled, add],
            "Reading",
            self.page.n_stored,
        )
        return Grid.joined(grids)


def cell_dictionary() -> Dictionary:
    return Dictionary(_cleaned)


def _cleaned(text: str, is_in_quotes: bool) -> str:
    if is_in_quotes:
        text = text[1:-1].replace('""', '"').replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in (text := clean(text)):
        raise ValueError(f"{text!r:.40}")
    return text
