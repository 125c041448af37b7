"""What a model makes of each column: bins, values, or the parts of a date."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Codes, Field, field_of, spread
from orangish.common.wording import listed
from orangish.data import Binned, Continuous, Discrete, Table
from orangish.data.cuts import Numbers, entropy_cuts, frequency_cuts, shortest_between
from orangish.engine.lists import Positions
from orangish.errors import InvalidValue
from orangish.formats.columns import MISSING_WORDS
from orangish.formats.dates import AmbiguousDates, parse_dates
from orangish.formats.names import names_a_code
from orangish.formats.numbers import NO_NUMBER, parse_numbers
from orangish.formats.sheet import as_text
from orangish.items.variables import Descriptor, as_number

Kind = Literal["number", "value", "item", "date", "month", "weekday"]
Cells = NDArray[Any] | Field  # numbers, times or anything else
Cutter = Callable[[Numbers], list[float]]

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")
UNSEEN = -1

_FEWEST_ROWS_FOR_IDS = 5
_FEWEST_NUMBERS, _MOST_WORDS = 10, 3  # different ones, in a numeric column whose gaps hold words
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d+([-/])\w+\1\d+|\w+[. ]+\w+[., ]+\d{4}\b")
_FLAGS = {"true": 1.0, "false": 0.0}


@attrs.frozen(eq=False, slots=False)
class Feature:
    """A column, a part of a date, or an item of baskets, which a model turns into codes.

    A code is a position among the bins or values of `variable`. The next one is for a missing cell,
    if the model `tells_missing`. A date is the number yyyymmdd.
    """

    column: Hashable
    kind: Kind
    variable: Discrete
    tells_missing: bool = False
    gaps: Sequence[str] = ()  # the words that stood for a missing number
    decimal: str = "."

    @property
    def n_codes(self) -> int:
        return len(self.variable.values)

    def codes(self, cells: Cells) -> Codes:
        if self.kind == "value":
            codes, is_missing = self._of_values(_as_field(cells))
        elif self.kind == "number":
            codes, is_missing = self._of_numbers(cells)
        else:
            codes, is_missing = self._of_days(days_in(cells, self.column))
        return np.where(is_missing, self.n_codes if self.tells_missing else UNSEEN, codes).astype(
            np.int32
        )

    @cached_property
    def _by_spelling(self) -> dict[Hashable, int]:
        """Two values that differ only in spelling stay apart, so neither is matched loosely."""
        codes: dict[Hashable, int] = {}
        for code, key in enumerate(map(_spelling, self.variable.values)):
            codes[key] = UNSEEN if key in codes else code
        return codes

    def _of_values(self, field: Field) -> tuple[Codes, Any]:
        known, texts = self.variable.positions, list(map(as_text, field.values))
        codes = [
            known[text] if text in known else self._by_spelling.get(_spelling(text), UNSEEN)
            for text in texts
        ]
        are_gaps = [
            code < 0 and text.strip() in MISSING_WORDS
            for code, text in zip(codes, texts, strict=True)
        ]
        return spread(np.array(codes, np.int32), field.codes, UNSEEN), spread(
            np.array(are_gaps, bool), field.codes, True
        )

    def _of_numbers(self, cells: Cells) -> tuple[Codes, Any]:
        assert isinstance(self.variable, Binned)
        if (
            isinstance(cells, Field)
            and cells.values
            and self.variable.positions.keys() >= {*cells.values}
        ):
            return self._of_values(cells)  # a table that has the same bins
        numbers, words = numbers_in(cells, self.decimal)
        allowed = set(map(_spelling, self.gaps))
        if wrong := [word for word in words if _spelling(word) not in allowed]:
            raise InvalidValue(
                f"The column {self.column!r} held numbers when the model was fitted, and now has "
                f"{listed(wrong)}. Correct that, or leave the cell empty."
            )
        return self.variable.bins_of(numbers), np.isnan(numbers)

    def _of_days(self, days: NDArray[Any]) -> tuple[Any, Any]:
        numbers = day_numbers(days)
        if isinstance(self.variable, Binned):
            return self.variable.bins_of(numbers), np.isnat(days)
        weekdays = (days.astype(np.int64) + 4) % 7  # 1 January 1970 was a Thursday
        return weekdays if self.kind == "weekday" else np.nan_to_num(
            numbers
        ) // 100 % 100 - 1, np.isnat(days)


def _spelling(text: str) -> Hashable:
    """The same for texts that differ only in case, spaces or the spelling of a number."""
    plain = " ".join(text.casefold().split())
    number = _FLAGS.get(plain, as_number(plain))
    return number if abs(number) < 2**53 else plain


def _as_field(cells: Cells) -> Field:
    if isinstance(cells, Field):
        return cells
    values, codes = np.unique(cells, return_inverse=True)
    return Field(np.where(np.isnan(cells), EMPTY, codes).astype(np.int32), values.tolist())


def numbers_in(cells: Cells, decimal: str = ".") -> tuple[Numbers, list[str]]:
    """The cells' numbers, and the texts that are neither numbers nor usual words for a gap."""
    if not isinstance(cells, Field) and cells.dtype.kind != "M":
        return cells.astype(np.float64), []
    field = _as_field(cells)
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


def days_in(cells: Cells, name: Hashable) -> NDArray[Any]:
    if not isinstance(cells, Field) and cells.dtype.kind == "M":
        return cells.astype("datetime64[D]")
    field = _as_field(cells)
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


def features_of(
    variable: Descriptor, cells: Cells, rows: Positions, cuts: Cutter, as_number: bool
) -> Iterator[Feature]:
    """Numbers are cut by these rows. Free text and ids give nothing.

    `as_number` asks for that reading of a column such as one of 0 and 1.
    """
    name = variable.name
    if isinstance(variable, Binned):
        yield Feature(name, "number", Binned(name, variable.cuts))
        return
    kind = kind_of_text(cells, name) if isinstance(cells, Field) else "number"
    is_ordinal = isinstance(variable, Discrete) and variable.is_ordinal and len(variable.values) > 2
    if kind == "date":
        numbers = day_numbers(days_in(cells, name))[rows]
        days = np.unique(numbers)  # a cut is a day that occurs, so that it reads as a date
        yield Feature(
            name, "date", Binned(name, days[np.searchsorted(days, cuts(numbers), "right") - 1])
        )
        yield Feature(name, "month", Discrete(f"month of {name}", MONTHS))
        yield Feature(name, "weekday", Discrete(f"weekday of {name}", WEEKDAYS))
    elif kind == "number" or is_ordinal or as_number or isinstance(variable, Continuous):
        has_commas = isinstance(cells, Field) and any(
            re.search(r",(?!\d{3}\b)", str(each)) for each in cells.values
        )
        decimal = "," if has_commas else "."
        numbers, words = numbers_in(cells, decimal)
        if words and kind != "number":
            raise InvalidValue(f"monotonic_cst names the column {name!r}, which is not numeric.")
        yield Feature(
            name, "number", Binned(name, cuts(numbers[rows])), gaps=words, decimal=decimal
        )
    elif isinstance(variable, Discrete) and not _identifies(_as_field(cells)):
        yield Feature(name, "value", Discrete(name, variable.values))


def _identifies(field: Field) -> bool:
    return len(field.values) == len(field) >= _FEWEST_ROWS_FOR_IDS


def quantile_cuts(n_bins: int, numbers: Numbers, classes: Positions) -> list[float]:
    """The entropy cuts, and quantiles for a column that tells only together with others.

    Each is the shortest decimal that splits the rows alike.
    """
    values = np.unique(numbers[np.isfinite(numbers)])
    cuts = [*frequency_cuts(numbers, n_bins), *entropy_cuts(numbers, classes)]
    places = np.unique(np.searchsorted(values, cuts, "right")).tolist()
    return [shortest_between(*values[place - 1 : place + 1].tolist()) for place in places]
