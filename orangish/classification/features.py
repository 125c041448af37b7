"""What a model makes of each column: bins, values, or the parts of a date."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Codes, Field, spread
from orangish.common.wording import listed
from orangish.data import Binned, Continuous, Discrete
from orangish.data.column_text import (
    Cells,
    as_field,
    day_numbers,
    days_in,
    kind_of_text,
    numbers_in,
)
from orangish.data.cuts import Numbers, entropy_cuts, frequency_cuts, shortest_between
from orangish.engine.lists import Positions
from orangish.errors import InvalidValue, warn
from orangish.formats.columns import MISSING_WORDS
from orangish.formats.numbers import parse_numbers
from orangish.formats.sheet import as_text
from orangish.items.variables import Descriptor, as_number

Kind = Literal["number", "value", "item", "date", "month", "weekday"]
Cutter = Callable[[Numbers], list[float]]

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")
UNSEEN = -1

_FEWEST_ROWS_FOR_IDS = 5
_FEWEST_ROWS_TO_WARN = 20
_DOUBTFUL = re.compile(r".*%\s*|\s*[1-9]\d{0,2}\.\d{3}\s*")
_FLAGS = {"true": 1.0, "false": 0.0}
_ANSWERS = dict.fromkeys(["yes", "y", "t"], 1.0) | dict.fromkeys(["no", "n", "f"], 0.0)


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
            codes, is_missing = self._of_values(as_field(cells))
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
        flags = {_ANSWERS.get(str(key), key): code for key, code in codes.items()}
        if len(codes) == 2 and flags.keys() == {0, 1}:  # each program has its own words for those
            return flags | {word: flags[flag] for word, flag in _ANSWERS.items()}
        return codes

    def _of_values(self, field: Field) -> tuple[Codes, Any]:
        known, texts = self.variable.positions, list(map(as_text, field.values))
        codes = [
            known[text] if text in known else self._by_spelling.get(_spelling(text), UNSEEN)
            for text in texts
        ]
        if len(field) >= _FEWEST_ROWS_TO_WARN and len(texts) > 1 and max(codes) < 0:
            warn(
                f"No value of {self.column!r} is one that the model knows. It has {listed(texts)}, "
                f"and the model has {listed(self.variable.values)}."
            )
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
        if isinstance(cells, Field):
            self._check_scale([each for each in cells.values[:1000] if isinstance(each, str)])
        return self.variable.bins_of(numbers), np.isnan(numbers)

    def _check_scale(self, texts: list[str]) -> None:
        """Refuse 70% where the model learnt 0.7, and 24.182 where it learnt 24182."""
        assert isinstance(self.variable, Binned)
        texts = [each for each in texts if _DOUBTFUL.fullmatch(each)]
        if not texts or not (cuts := self.variable.cuts):
            return
        read = parse_numbers(texts, self.decimal).values
        other = read * [0.01 if "%" in each else 1000 for each in texts]
        n_read, n_other = (np.sum((cuts[0] <= each) & (each <= cuts[-1])) for each in (read, other))
        if (
            n_other > 3 * n_read
            and n_other > 0.3 * len(texts)
            and not 0.1 * cuts[0] < np.median(read) < 10 * cuts[-1]
        ):
            raise InvalidValue(
                f"The column {self.column!r} has {listed(texts)}, but the model learnt from "
                f"numbers such as {cuts[len(cuts) // 2]:g}. Write them in that way."
            )

    def _of_days(self, days: NDArray[Any]) -> tuple[Any, Any]:
        numbers = day_numbers(days)
        if isinstance(self.variable, Binned):
            return self.variable.bins_of(numbers), np.isnat(days)
        if self.kind == "weekday":  # 1 January 1970 was a Thursday
            return (days.astype(np.int64) + 4) % 7, np.isnat(days)
        return np.nan_to_num(numbers) // 100 % 100 - 1, np.isnat(days)


def _spelling(text: str) -> Hashable:
    """The same for texts that differ only in case, spaces or the spelling of a number."""
    plain = " ".join(text.casefold().split())
    number = _FLAGS.get(plain, as_number(plain))
    return number if abs(number) < 2**53 else plain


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
    elif isinstance(variable, Discrete) and not _identifies(as_field(cells)):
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
