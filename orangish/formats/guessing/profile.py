"""What some lines show about each column, and about how one column determines another."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Codes, Field, spread
from orangish.formats.dates import CLOCK, dates_of_numbers, parse_dates
from orangish.formats.layouts.lines import filled_down
from orangish.formats.layouts.times import days_of
from orangish.formats.names import hint_of
from orangish.formats.numbers import NO_NUMBER, is_number, parse_numbers

_PROBED = 16  # so many of a column's values show what kind they are
_DATE_SHAPE = re.compile(r"\d+\D{1,12}\d+\D{1,3}\d|\d{4}-\d\d$|^\D*\d\d?\D+\d{2,4}\b")
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\d_\x00-\x7f]")
_WHOLE = re.compile(r"-?\d+(\.0+)?")
_CODE = re.compile(r"\S*(?: ?\S*\d\S*)|\S+@\S+")


@attrs.frozen(eq=False, slots=False)
class Profile:
    """One column of texts. Each of its traits is worked out when it is first asked for."""

    index: int
    name: str
    field: Field
    decimal: str | None

    @classmethod
    def of(cls, index: int, name: str, field: Field, decimal: str | None = None) -> Profile:
        if not NO_NUMBER.isdisjoint(field.values):
            field = field.mapped(lambda text: None if text in NO_NUMBER else text)
        return cls(index, name, filled_down(field) if hint_of(name) == "basket" else field, decimal)

    @property
    def codes(self) -> Codes:
        return self.field.codes

    @property
    def n_distinct(self) -> int:
        return len(self.field.values)

    @cached_property
    def n_known(self) -> int:
        return int(np.count_nonzero(self.codes != EMPTY))

    @property
    def is_filled(self) -> bool:
        return self.n_known >= 0.7 * len(self.codes)

    @property
    def recurs(self) -> bool:
        return self.n_distinct <= 0.9 * self.n_known

    @cached_property
    def hint(self) -> str | None:
        """The role that its name speaks for."""
        return hint_of(self.name)

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.codes)

    @cached_property
    def chance(self) -> float:
        """How often two lines that are taken at random agree in it."""
        shares = np.bincount(self.codes[self.codes != EMPTY]) / max(self.n_known, 1)
        return float(shares @ shares) if self.n_known else 1.0

    @cached_property
    def probe(self) -> list[str]:
        return list(map(str, self.field.values[:: 1 + self.n_distinct // _PROBED]))

    def _mostly(self, test: Any, share: float = 0.8) -> bool:
        return sum(map(bool, map(test, self.probe))) >= share * len(self.probe) > 0

    @cached_property
    def numbers(self) -> NDArray[np.float64] | None:
        """Each line's number, if most of the values are numbers."""
        if not self._mostly(is_number, 0.5):
            return None
        values = parse_numbers(list(map(str, self.field.values)), self.decimal).values
        return spread(np.where(np.isinf(values), np.nan, values), self.codes, np.nan)

    @cached_property
    def known(self) -> NDArray[np.float64]:
        """The numbers of the lines that have one."""
        return np.empty(0) if self.numbers is None else self.numbers[~np.isnan(self.numbers)]

    @cached_property
    def is_whole(self) -> bool:
        return len(self.known) > 0 and bool((self.known == np.rint(self.known)).all())

    @cached_property
    def is_measure(self) -> bool:
        """Whether it has fractions or the sign of a currency, as no code does."""
        numbers = filter(is_number, self.probe)
        return self._mostly(is_number) and not all(map(_WHOLE.fullmatch, numbers))

    @cached_property
    def is_code(self) -> bool:
        """Whether the values are like `1042`, `SO-17` or an email address."""
        return self._mostly(_CODE.fullmatch) and not (self.is_measure or self.is_time)

    @cached_property
    def is_words(self) -> bool:
        are_codes = self._mostly(lambda text: " " not in text and _CODE.fullmatch(text))
        return self._mostly(_WORD.search) and not (are_codes or self.is_time)

    @property
    def is_time(self) -> bool:
        return self.is_date or self.is_clock

    @cached_property
    def is_clock(self) -> bool:
        return self._mostly(CLOCK.fullmatch)

    @cached_property
    def is_date(self) -> bool:
        """Numbers are dates if their name says so, or if all are like 20240314."""
        if self._mostly(is_number):
            is_compact = self.hint is None and self._mostly(lambda text: len(text) == 8)
            return (self.hint == "time" or is_compact) and self.dates_of_numbers is not None
        least = 0.5 if self.hint == "time" else 0.8
        return self._mostly(_DATE_SHAPE.search, least) and any(
            np.mean(~np.isnat(parse_dates(self.probe, dayfirst))) >= least
            for dayfirst in (True, False)
        )

    @cached_property
    def dates_of_numbers(self) -> NDArray[Any] | None:
        is_long = self._mostly(lambda text: text[:5].isdigit() and len(text) >= 5)
        return dates_of_numbers(self.numbers) if is_long and self.numbers is not None else None

    @cached_property
    def days(self) -> Codes:
        return days_of(self.field).codes

    @cached_property
    def has_clock(self) -> bool:
        """Whether a date has several times of day."""
        return bool(self.days.max(initial=EMPTY) + 1 < self.n_distinct) or any(
            (clock := CLOCK.search(text)) and clock[0].strip("T :0.Z") for text in self.probe
        )


@attrs.frozen(eq=False, slots=False)
class Groups:
    """Lines that share a code. Each is compared with the one before it in its group."""

    codes: NDArray[Any]

    @classmethod
    def of_one(cls, n_lines: int) -> Groups:
        """Each line by itself."""
        return cls(np.arange(n_lines))

    @cached_property
    def pairs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        order = np.argsort(self.codes, kind="stable")
        codes = self.codes[order]
        is_pair = (codes[1:] == codes[:-1]) & (codes[1:] != EMPTY)
        return order[:-1][is_pair], order[1:][is_pair]

    @property
    def n_pairs(self) -> int:
        return len(self.pairs[0])

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        counts = np.bincount(self.codes[self.codes != EMPTY])
        return counts[counts > 0]

    @property
    def mean_size(self) -> float:
        return float(self.sizes.mean()) if len(self.sizes) else 0.0

    @cached_property
    def are_neighbours(self) -> NDArray[np.bool_]:
        """For each pair, whether one line follows the other."""
        return np.asarray(self.pairs[1] - self.pairs[0] == 1)

    def by(self, codes: NDArray[Any]) -> Groups:
        """The groups, split by another column."""
        joint = self.codes.astype(np.int64) * (int(codes.max(initial=0)) + 2) + codes + 1
        return Groups(
            np.where(self.codes == EMPTY, EMPTY, np.unique(joint, return_inverse=True)[1])
        )

    @cached_property
    def runs(self) -> Groups:
        """The groups, split wherever other lines come between."""
        return self.by(np.cumsum(np.diff(self.codes, prepend=self.codes[:1]) != 0))

    def matches(self, codes: NDArray[Any], among: Any = slice(None)) -> NDArray[np.bool_]:
        """Whether the lines agree, for each of the pairs `among` in which both are known."""
        one, other = (codes[lines[among]] for lines in self.pairs)
        return np.asarray((one == other)[(one != EMPTY) & (other != EMPTY)])

    def agreement(self, codes: NDArray[Any], among: Any = slice(None)) -> float:
        """The share of `matches`. With no pair it is NaN, which fails every comparison."""
        matches = self.matches(codes, among)
        return float(matches.mean()) if len(matches) else np.nan

    def fix(self, column: Profile, least: float = 0.95) -> bool:
        """Whether the lines of a group agree in the column, beyond what luck could do."""
        matches = self.matches(column.codes)
        is_telling = column.chance < 0.9 and column.chance ** len(matches) < 0.01
        return is_telling and bool(matches.mean() >= max(least, 1 - (1 - column.chance) / 3))

    def differ(self, codes: NDArray[Any]) -> NDArray[np.bool_]:
        """For each pair, whether both lines are known and differ."""
        one, other = (codes[lines] for lines in self.pairs)
        return np.asarray((one != other) & (one != EMPTY) & (other != EMPTY))

    def share_with(self, pairs: NDArray[np.bool_]) -> float:
        """Of the groups that have several lines, the share that hold one of these pairs."""
        n_holding = len(np.unique(self.codes[self.pairs[0][pairs]]))
        return n_holding / max(int(np.count_nonzero(self.sizes > 1)), 1)


def profiles(names: Sequence[str], fields: Sequence[Field], decimal: str | None) -> list[Profile]:
    return [
        Profile.of(index, name, field, decimal)
        for index, (name, field) in enumerate(zip(names, fields, strict=True))
    ]


def numbers_lines(column: Profile, baskets: Groups) -> bool:
    """Whether it counts 1, 2, 3 within each basket, or down the whole file."""
    if not column.is_whole or column.numbers is None or baskets.n_pairs < 10:
        return False
    sizes = np.bincount(baskets.codes + 1)[baskets.codes + 1]
    steps = column.numbers[baskets.pairs[1]] - column.numbers[baskets.pairs[0]]
    is_within_size = (
        np.mean(column.numbers <= sizes) > 0.9 and baskets.agreement(column.codes) < 0.02
    )
    return bool(is_within_size or np.mean(steps == np.median(steps)) > 0.9 > np.mean(steps == 0))


def rises(numbers: NDArray[np.float64] | None) -> bool:
    """Whether nearly every change from one line to the next goes the same way."""
    steps = np.empty(0) if numbers is None else np.diff(numbers[~np.isnan(numbers)])
    steps = steps[steps != 0]
    return len(steps) >= 5 and not 0.15 < np.mean(steps > 0) < 0.85
