"""Tables for a terminal and for a notebook, in which users' text stays text."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from html import escape
from typing import Any

import attrs

from orangish.common.wording import counted, number_text, printable, shortened, text_width

SHOWN_ROWS = 10
_WIDEST_CELL = 300

NamedColumns = Mapping[str, Sequence[Any]]  # a column is all text, or all numbers


@attrs.frozen
class TextTable:
    """Cells that are text already. Columns of words align to the left, and numbers to the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_words: Sequence[bool]

    @classmethod
    def of(cls, columns: NamedColumns) -> TextTable:
        rows = [list(map(_cell_text, row)) for row in zip(*columns.values(), strict=True)]
        is_words = [len(cells) > 0 and isinstance(cells[0], str) for cells in columns.values()]
        return cls(list(map(printable, columns)), rows, is_words)

    def lines(self) -> list[str]:
        padded = []
        columns = zip(self.header, *self.rows, strict=True)
        for cells, is_words in zip(columns, self.is_words, strict=True):
            width = max(map(text_width, cells))
            pad = str.ljust if is_words else str.rjust
            padded.append([pad(cell, width + len(cell) - text_width(cell)) for cell in cells])
        return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]

    def html(
        self,
        style: str = "",
        cell_style: str = "",
        row_styles: Sequence[str] = (),
        struck_out: Container[int] = (),
    ) -> str:
        """The table with some CSS. The rows in `struck_out` have their first cell crossed out."""

        def row_html(tag: str, texts: Sequence[str], css: str = "", struck: bool = False) -> str:
            cells = list(map(escape, texts))
            if struck:
                cells[0] = f"<s>{cells[0]}</s>"
            tagged = (
                f'<{tag} style="text-align: {"left" if words else "right"}; {cell_style}">'
                f"{cell}</{tag}>"
                for cell, words in zip(cells, self.is_words, strict=True)
            )
            return (
                f'<tr style="{css}">{"".join(tagged)}</tr>'
                if css
                else f"<tr>{''.join(tagged)}</tr>"
            )

        body = "".join(
            row_html("td", row, row_styles[place] if row_styles else "", place in struck_out)
            for place, row in enumerate(self.rows)
        )
        head = row_html("th", self.header)
        return f'<table style="{style}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return shortened(printable(value), _WIDEST_CELL)
    return number_text(value, "column")


def table_text(table: TextTable, footer: Sequence[str] = ()) -> str:
    """The table, then the footer's lines. Without rows there is only the footer."""
    return "\n".join([*(table.lines() if table.rows else []), *map(printable, footer)])


def table_html(table: TextTable, footer: Sequence[str] = ()) -> str:
    """The same as `table_text`, for a notebook."""
    lines = "".join(f"<p>{escape(line)}</p>" for line in footer)
    return without_math((table.html() if table.rows else "") + lines)


def without_math(html: str) -> str:
    """Without these classes, notebooks typeset whatever lies between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


class Previewed:
    """A mixin that shows `preview`'s columns and footer at the prompt and in a notebook."""

    __slots__ = ()

    def preview(self) -> tuple[NamedColumns, list[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        columns, footer = self.preview()
        return table_text(TextTable.of(columns), footer)

    def _repr_html_(self) -> str:
        columns, footer = self.preview()
        return table_html(TextTable.of(columns), footer)


def size_line(total: int, noun: str) -> str:
    """Such as "1 rule", or "2,619 rules; the first 10 are shown"."""
    if total <= SHOWN_ROWS:
        return counted(total, noun)
    return f"{counted(total, noun)}; the first {SHOWN_ROWS} are shown"
