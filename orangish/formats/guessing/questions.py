"""What the user is told where a guess is not evident, or where the reader does not fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from orangish.common.wording import listed
from orangish.errors import FormatError, in_python, option
from orangish.formats.guessing.roles import basket_key, grouping_column
from orangish.formats.guessing.sample import Sample, are_numbers
from orangish.formats.mentions import AS_BASKETS, AS_LONG, AS_ONEHOT, AS_TABLE
from orangish.formats.names import column_for
from orangish.formats.plan import LAYOUTS, Layout

_READER_OF = {"baskets": AS_BASKETS, "long": AS_LONG, "onehot": AS_ONEHOT, "table": AS_TABLE}
_COLUMNS_SHOWN = 20


def call(source: str, **options: Any) -> str:
    """The call of `read` with these options; on the command line, just their flags."""
    text = in_python(f"og.read({source}")
    for place, (name, value) in enumerate(options.items()):
        text += (in_python(", ") if place == 0 else in_python(",") + " ") + option(name, value)
    return text + in_python(")")


def ask_for_layout(
    name: str, source: str, sample: Sample, given: Mapping[str, Any], is_text: bool
) -> FormatError:
    choices = ", ".join(f"{layout!r} for {meaning}" for layout, meaning in LAYOUTS.items())
    question = f"The layout of {name} is not evident. " + _columns(sample, is_text)
    if len(sample.names) > 1:
        question += (
            " If each line is a purchase, use "
            + _call_for_lines(source, sample, given, is_text)
            + " with the right columns."
        )
    return FormatError(question + " Or give " + option("layout") + f": {choices}.")


def ask_for_columns(
    name: str, source: str, sample: Sample, given: Mapping[str, Any], is_text: bool
) -> FormatError:
    return FormatError(
        f"To read {name} as one purchase a line, say which columns identify a basket and name the "
        "item, as in "
        + _call_for_lines(source, sample, given, is_text)
        + ". "
        + _columns(sample, is_text)
    )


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


def _columns(sample: Sample, is_text: bool) -> str:
    shown = listed(sample.names, _COLUMNS_SHOWN)
    if is_text and len(sample.names) == 1:
        marks = [mark for mark in "| " if mark in sample.names[0]]
        hint = " If that is several, give " + option("sep", marks[0]) + "." if marks else ""
        return f"It has one column, {shown}." + hint
    if is_text and sample.names_are_data:
        return f"It seems to have no header, and its columns start with {shown}."
    return f"Its columns are {shown}."


def _call_for_lines(source: str, sample: Sample, given: Mapping[str, Any], is_text: bool) -> str:
    """The likeliest reading as purchase lines, for the user to confirm or correct."""
    names, options = sample.names, dict(given)
    if is_text and "header" not in given and sample.names_are_data:
        options["header"] = False
        names = [f"column{index + 1}" for index in range(len(names))]
    key = _likeliest_key(sample)
    item = column_for("item", sample.names)
    if item is None:
        others = [index for index in range(len(names)) if index not in key] or [0]
        texts = [index for index in others if not are_numbers(sample.column(index))]
        item = max(texts, key=lambda index: len(set(sample.column(index))), default=others[0])
    options.setdefault(
        "basket", names[key[0]] if len(key) == 1 else [names[index] for index in key]
    )
    options.setdefault("item", names[item])
    return call(source, layout="long", **options)


def _likeliest_key(sample: Sample) -> list[int]:
    """Where no column is named for baskets, a customer's purchases of one day make one."""
    customer, time = column_for("customer", sample.names), column_for("time", sample.names)
    if (key := basket_key(sample)) is not None:
        return [key]
    if customer is not None:
        return [customer] if time is None else [customer, time]
    return [grouping_column(sample) or 0]
