"""The numbers or dates in a column, also where it holds them as text."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Field, field_of, spread
from orangish.common.wording import listed
from orangish.data.cuts import Numbers
from orangish.data.table import Table
from orangish.errors import InvalidValue
from orangish.formats.dates import AmbiguousDates, parse_dates
from orangish.formats.names import names_a_code
from orangish.formats.numbers import NO_NUMBER, parse_numbers
from orangish.formats.sheet import as_text
from orangish.items.variables import Discrete, as_number

Cells = NDArray[Any] | Field  # numbers, times or anything else

_FEWEST_NUMBERS, _MOST_WORDS = 10, 3  # different ones, in a numeric column whose gaps hold words
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d+([-/])\w+\1\d+|\w+[. ]+\w+[., ]+\d{4}\b")


def as_field(cells: Cells) -> Field:
    if isinstance(cells, Field):
        return cells
    values, codes = np.unique(cells, return_inverse=True)
    return Field(np.where(np.isnan(cells), EMPTY, codes).astype(np.int32), values.tolist())


def numbers_in(cells: Cells, decimal: str = ".") -> tuple[Numbers, list[str]]:
    """The cells' numbers, and the texts that are neither numbers nor usual words for a gap."""
    if not isinstance(cells, Field) and cells.dtype.kind != "M":
        return _as_written(cells.astype(np.float64)), []
    field = as_field(cells)
    numbers = np.array(
        [np.nan if isinstance(each, str) else as_number(each) for each in field.values]
    )
    rest = np.flatnonzero(np.isnan(numbers))
    texts = [as_text(field.values[code]).strip() for code in rest.tolist()]
    numbers[rest] = parse_numbers(texts, decimal).values
    words = [
        text
        for text, number in zip(texts, numbers[rest], strict=True)
        if np.isnan(number) and text not in NO_NUMBER
    ]
    return spread(numbers, field.codes, np.nan), words


def _as_written(numbers: Numbers) -> Numbers:
    """In single precision, 3.7 is 3.70000005, which would lie above a cut at 3.7."""
    with np.errstate(all="ignore"):
        are_single = (numbers.astype(np.float32) == numbers) & (numbers != np.rint(numbers))
        own = numbers[are_single]
        scales = 10 ** (6 - np.floor(np.log10(np.abs(own))))
        short = np.rint(own * scales) / scales
        numbers[are_single] = np.where(short.astype(np.float32) == own, short, own)
    return numbers


def days_in(cells: Cells, name: Hashable) -> NDArray[Any]:
    if not isinstance(cells, Field) and cells.dtype.kind == "M":
        return cells.astype("datetime64[D]")
    field = as_field(cells)
    texts = [as_text(value).strip() for value in field.values]
    days = _days_of(texts, name)
    if wrong := [
        text
        for text, day in zip(texts, days, strict=True)
        if np.isnat(day) and text not in NO_NUMBER
    ]:
        raise InvalidValue(
            f"The column {name!r} held dates when the model was fitted, and now has "
            f"{listed(wrong)}."
        )
    return spread(days, field.codes, "NaT")


def _days_of(texts: Sequence[str], name: Hashable) -> NDArray[Any]:
    try:
        return parse_dates(texts).astype("datetime64[D]")
    except AmbiguousDates as error:
        raise InvalidValue(
            f"In the column {name!r}, {error.args[0]!r} could have its day or its month first. "
            "Write the dates as 2024-12-31."
        ) from None


def day_numbers(days: NDArray[Any]) -> Numbers:
    months = days.astype("datetime64[M]")
    years, month = np.divmod(months.astype(np.int64), 12)
    numbers = (1970 + years) * 1e4 + (month + 1) * 100 + (days - months).astype(np.int64) + 1
    return np.where(np.isnat(days), np.nan, numbers)


def cells_of(table: Table, name: str) -> Cells:
    position = table.domain.index(name)
    variable, cells = table.domain[position], table.store.column(position)
    if isinstance(variable, Discrete):
        return Field(np.maximum(cells, EMPTY).astype(np.int32), variable.values).compact()
    if cells.dtype.kind == "O":
        return field_of(each if isinstance(each, str | float) else None for each in cells)
    return cells


def kind_of_text(field: Field, name: str) -> Literal["date", "number"] | None:
    """Whether a column of texts really holds dates, or numbers with a few words for gaps."""
    texts = [text for value in field.values if (text := as_text(value).strip()) not in NO_NUMBER]
    if texts and all(map(_DATE.match, texts[:20])):
        return None if np.isnat(_days_of(texts, name)).any() else "date"
    if names_a_code(name) or any(re.fullmatch(r"0\d+", text) for text in texts[:1000]):
        return None
    if np.isnan(parse_numbers(texts[:100], ".").values).sum() > _MOST_WORDS:
        return None
    n_words = int(np.isnan(parse_numbers(texts, ".").values).sum())
    are_plain = not np.isnan(list(map(as_number, texts))).any()  # the reader has judged those
    is_numeric = len(texts) - n_words >= _FEWEST_NUMBERS and n_words <= _MOST_WORDS
    return "number" if is_numeric and not are_plain else None
