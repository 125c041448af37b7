"""A board of headings, sentences and figures, written as plain text or as HTML."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from typing import Literal, Protocol

import attrs

from orangish.common.tables import TextTable, without_math
from orangish.common.wording import number_text, printable, shown

SHOWN_ROWS = 40
_TEXT_WIDTH = 88

Mark = Literal["", "frequent", "infrequent", "pruned"]
FigureCell = str | float | None

# The lattice plot's colours, but translucent, so that dark themes work too.
_TINTS = {"frequent": "rgba(0, 114, 178, 0.16)", "infrequent": "rgba(230, 159, 0, 0.22)"}
_CELL = "padding: 0.2em 0.7em; border-bottom: 1px solid rgba(128, 128, 128, 0.35)"


class Figure(Protocol):
    """Figures that follow each other stand side by side in HTML."""

    @property
    def caption(self) -> str: ...
    def text(self) -> str: ...
    def html(self) -> str: ...


@attrs.frozen
class Heading:
    title: str


Block = Heading | str | Figure


@attrs.frozen
class TableFigure:
    """A table. Columns of text are aligned to the left, and those of numbers to the right."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[FigureCell]]
    marks: Sequence[Mark] = ()

    def text(self) -> str:
        return "\n".join(self._table().lines() + left_out(len(self.rows)))

    def html(self) -> str:
        table = self._table().html(
            "border-collapse: collapse; margin: 0; table-layout: auto",
            _CELL,
            [
                f"background: {_TINTS.get(mark, 'none')}"
                for mark in self.marks or [""] * len(self.rows)
            ],
            struck_out={row for row, mark in enumerate(self.marks) if mark == "pruned"},
        )
        return table + "".join(left_out(len(self.rows)))

    def _table(self) -> TextTable:
        rows = [list(map(_cell_text, row)) for row in self.rows[:SHOWN_ROWS]]
        return TextTable(
            self.header,
            rows,
            [
                any(isinstance(cell, str) for cell in cells)
                for cells in zip(*self.rows, strict=True)
            ],
        )


class Shown:
    """Prints as its `_board`, in a terminal and in a notebook."""

    def _board(self) -> Iterable[Block]:
        """What a teacher would write for this."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self._board()))

    def _repr_html_(self) -> str:
        parts = []
        for are_words, run in groupby(
            self._board(), lambda block: isinstance(block, Heading | str)
        ):
            html = "".join(map(_as_html, run))
            row = '<div style="display: flex; flex-wrap: wrap; gap: 1em 2.5em; margin: 0.8em 0">'
            parts.append(html if are_words else f"{row}{html}</div>")
        return without_math("".join(parts))


def label_text(label: object) -> str:
    return printable(shown(label))


def braces(labels: Iterable[object]) -> str:
    return "{" + ", ".join(map(label_text, labels)) + "}"


def left_out(n_rows: int) -> list[str]:
    """The line that ends a figure with too many rows, if it has too many."""
    return [f"... and {n_rows - SHOWN_ROWS:,} more"] if n_rows > SHOWN_ROWS else []


def _cell_text(cell: FigureCell) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else number_text(cell)


def _as_text(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{block.title}\n{'-' * min(len(block.title), _TEXT_WIDTH)}"
    if isinstance(block, str):
        return textwrap.fill(block, _TEXT_WIDTH, break_long_words=False, break_on_hyphens=False)
    caption = f"{block.caption}:\n" if block.caption else ""
    return caption + textwrap.indent(block.text(), "  ")


def _as_html(block: Block) -> str:
    if isinstance(block, Heading):
        style = "font-weight: bold; font-size: 1.15em; margin: 1.2em 0 0.3em"
        return f'<div style="{style}">{escape(block.title)}</div>'
    if isinstance(block, str):
        return f'<p style="margin: 0.4em 0; max-width: 50em">{escape(block)}</p>'
    caption = f'<div style="font-style: italic">{escape(block.caption)}</div>'
    return f'<div style="max-width: 100%; overflow-x: auto">{caption}{block.html()}</div>'
