"""A board of headings, sentences and figures, as plain text, HTML, Markdown or LaTeX."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import chain, groupby, repeat
from typing import Any, Literal, Protocol

import attrs

from orangish.common.tables import TextTable, without_math
from orangish.common.wording import number_text, printable, shown
from orangish.common.writing import FilePath, as_path, replacing
from orangish.errors import InvalidValue
from orangish.teach.markup import LATEX_DOCUMENT, latex, markdown

SHOWN_ROWS = 40
_TEXT_WIDTH = 88

Mark = Literal["", "frequent", "infrequent", "pruned"]
FigureCell = str | float | None

# The lattice plot's colours, but translucent, so that dark themes work too.
_TINTS = {"frequent": "rgba(0, 114, 178, 0.16)", "infrequent": "rgba(230, 159, 0, 0.22)"}
_CELL = "padding: 0.2em 0.7em; border-bottom: 1px solid rgba(128, 128, 128, 0.35)"
_PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>{}</title>
<body style="font-family: system-ui, sans-serif; margin: 2em">{}</body></html>
"""


class Figure(Protocol):
    """Figures that follow each other stand side by side in HTML."""

    @property
    def caption(self) -> str: ...
    def text(self) -> str: ...
    def html(self) -> str: ...
    def markdown(self) -> str: ...
    def latex(self) -> str: ...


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

    def markdown(self) -> str:
        table = self._table()
        lines = [
            [
                f"~~{cell}~~" if is_pruned and cell and not place else cell
                for place, cell in enumerate(map(markdown, row))
            ]
            for row, is_pruned in zip([self.header, *table.rows], self._are_pruned(), strict=False)
        ]
        lines.insert(1, [":--" if is_text else "--:" for is_text in self._are_texts()])
        rest = "".join(f"\n\n{each}" for each in left_out(len(self.rows)))
        return "\n".join(f"| {' | '.join(line)} |" for line in lines) + rest

    def latex(self) -> str:
        lines = [
            " & ".join(
                rf"\textcolor{{gray}}{{{cell}}}" if is_pruned else cell for cell in map(latex, row)
            )
            + r" \\"
            for row, is_pruned in zip(
                [self.header, *self._table().rows], self._are_pruned(), strict=False
            )
        ]
        sides = "".join("l" if is_text else "r" for is_text in self._are_texts())
        rest = left_out(len(self.rows))
        return "\n".join(
            [
                rf"\begin{{tabular}}{{{sides}}}",
                lines[0] + r" \hline",
                *lines[1:],
                *rest,
                r"\end{tabular}",
            ]
        )

    def _are_pruned(self) -> Iterable[bool]:
        """For the header, and then for each row."""
        return chain([False], (mark == "pruned" for mark in self.marks), repeat(False))

    def _are_texts(self) -> list[bool]:
        return [
            any(isinstance(row[at], str) for row in self.rows) for at in range(len(self.header))
        ]

    def _table(self) -> TextTable:
        rows = [list(map(_cell_text, row)) for row in self.rows[:SHOWN_ROWS]]
        return TextTable(self.header, rows, self._are_texts())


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

    def __add__(self, other: Shown) -> Shown:
        return _Sheet([self, other]) if isinstance(other, Shown) else NotImplemented

    def _tree(self) -> Any:
        """The figure of the tree that this is about, if there is one."""
        return next((block for block in self._board() if hasattr(block, "svg")), None)

    def save(self, path: FilePath) -> None:
        """Write it as ``.tex``, ``.md``, ``.html`` or ``.txt``, or only its tree as ``.svg``."""
        path = as_path(path)
        writers = {
            ".tex": lambda: LATEX_DOCUMENT % "".join(_in_latex(list(self._board()))),
            ".md": lambda: "\n\n".join(map(_as_markdown, self._board())) + "\n",
            ".html": lambda: _PAGE.format(escape(path.stem), self._repr_html_()),
            ".txt": lambda: f"{self!r}\n",
            **({".svg": tree.svg} if (tree := self._tree()) else {}),
        }
        if path.suffix.lower() not in writers:
            raise InvalidValue(
                f"Cannot write {path}: its name must end in one of {', '.join(writers)}."
                + ("" if tree else " There is no tree here to save as .svg.")
            )
        content = writers[path.suffix.lower()]()
        with replacing(path) as file:
            file.write(content.encode())


@attrs.frozen(repr=False)
class _Sheet(Shown):
    parts: list[Shown]

    def _board(self) -> Iterable[Block]:
        return chain.from_iterable(part._board() for part in self.parts)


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


def _as_markdown(block: Block) -> str:
    if isinstance(block, Heading):
        return f"## {markdown(block.title)}"
    if isinstance(block, str):
        return markdown(block)
    return (f"*{markdown(block.caption)}*\n\n" if block.caption else "") + block.markdown()


def _in_latex(board: list[Block]) -> Iterator[str]:
    """A page never ends between a sentence and the figure that it introduces."""
    for block, after in zip(board, [*board[1:], ""], strict=True):
        is_tied = isinstance(block, str) and not isinstance(after, Heading | str)
        yield _as_latex(block) + ("\n\\par\\nopagebreak\n" if is_tied else "\n\n")


def _as_latex(block: Block) -> str:
    if isinstance(block, Heading):
        return rf"\subsection*{{{latex(block.title)}}}"
    if isinstance(block, str):
        return latex(block)
    caption = rf"\emph{{{latex(block.caption)}}}\par\nopagebreak" + "\n" if block.caption else ""
    shrunk = r"\adjustbox{max width=\linewidth, max totalheight=0.9\textheight}"
    return f"{caption}{shrunk}{{%\n{block.latex()}}}"


def _as_html(block: Block) -> str:
    if isinstance(block, Heading):
        style = "font-weight: bold; font-size: 1.15em; margin: 1.2em 0 0.3em"
        return f'<div style="{style}">{escape(block.title)}</div>'
    if isinstance(block, str):
        return f'<p style="margin: 0.4em 0; max-width: 50em">{escape(block)}</p>'
    caption = f'<div style="font-style: italic">{escape(block.caption)}</div>'
    return f'<div style="max-width: 100%; overflow-x: auto">{caption}{block.html()}</div>'
