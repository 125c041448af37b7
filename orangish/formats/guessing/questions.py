"""What the user is told where a guess is not evident, or where the reader does not fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from orangish.common.wording import listed
from orangish.errors import FormatError, in_python, option
from orangish.formats.guessing.sample import Sample
from orangish.formats.mentions import AS_BASKETS, AS_LONG, AS_ONEHOT, AS_TABLE
from orangish.formats.plan import LAYOUTS, Layout

_READER_OF = {"baskets": AS_BASKETS, "long": AS_LONG, "onehot": AS_ONEHOT, "table": AS_TABLE}
_COLUMNS_SHOWN = 100

LAYOUT, COLUMNS = "layout", "columns"  # the findings that have a wording of their own


def call(source: str, **options: Any) -> str:
    """The call of `read` with these options; on the command line, just their flags."""
    text = in_python(f"og.read({source}")
    for place, (name, value) in enumerate(options.items()):
        text += (in_python(", ") if place == 0 else in_python(",") + " ") + option(name, value)
    return text + in_python(")")


class Question(Exception):
    """What is unclear about a source. `options` are those of the likeliest reading, if any."""

    def __init__(self, name: str, finding: str, columns: str, options: Mapping[str, Any]) -> None:
        self.name, self.finding, self.columns, self.options = name, finding, columns, options

    def as_error(self, source: str, works: Callable[[Mapping[str, Any]], bool]) -> FormatError:
        """The reading is suggested only if it `works`."""
        options = self.options if self.options and works(self.options) else {}
        end: str
        if self.finding == LAYOUT:
            choices = ", ".join(f"{layout!r} for {meaning}" for layout, meaning in LAYOUTS.items())
            text, end = (
                f"The layout of {self.name} is not evident. ",
                " Or give " + option("layout") + f": {choices}.",
            )
        elif self.finding == COLUMNS:
            text, end = f"In {self.name}, the basket and the item are not both evident. ", ""
        else:
            text, end = f"There are two ways to read {self.name}. {self.finding} ", ""
        if options:
            advice = (
                " The likeliest reading is " + call(source, **options) + "; correct it if need be."
            )
        else:
            advice = (
                " If each line is a purchase, name its "
                + option("basket")
                + " and "
                + option("item")
                + "."
            )
        return FormatError(text + self.columns + advice + end).suggesting(options)


def ask_for_header(name: str, line: int, sample: Sample, finding: str) -> FormatError:
    return FormatError(
        f"{name} {finding}: line {line} holds {listed(sample.names)}. Give "
        + option("header", False)
        + " if that is a row, or "
        + option("header", True)
        + " if it names the columns."
    )


def other_layout(
    name: str, source: str, found: Layout, asked: Layout, sample: Sample
) -> FormatError:
    columns = (
        f", with the columns {listed(sample.names, _COLUMNS_SHOWN)}" if found == "long" else ""
    )
    return FormatError(
        f"{name} has {LAYOUTS[found]}{columns}. Read it with "
        + _READER_OF[found]
        + f". If it has {LAYOUTS[asked]} after all, use "
        + call(source, layout=asked)
        + "."
    )


def columns_of(sample: Sample, is_text: bool) -> str:
    shown = listed(sample.names, _COLUMNS_SHOWN)
    if is_text and len(sample.names) == 1:
        marks = [mark for mark in "| " if mark in sample.names[0]]
        hint = " If that is several, give " + option("sep", marks[0]) + "." if marks else ""
        return f"It has one column, {shown}." + hint
    if is_text and sample.names_are_data:
        return f"It seems to have no header, and its columns start with {shown}."
    return f"Its columns are {shown}."
