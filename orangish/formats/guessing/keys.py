"""Which columns identify a basket. Its lines are a small group that agrees in much else."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import attrs
import numpy as np

from orangish.formats.guessing.profile import Groups, Profile, rises
from orangish.formats.names import rank_of, words

_LARGEST_MEAN_SIZE = 100
_FEWEST_BASKETS = 5
_MOST_TILLS = 50


@attrs.frozen(eq=False, slots=False)
class Key:
    """A column, tried as the key of baskets among `others` and their `dates`."""

    column: Profile
    others: Sequence[Profile]
    dates: Sequence[Profile]

    @cached_property
    def date(self) -> Profile | None:
        """The date that must join it, if its values come back on other days."""
        own = self.column.groups
        if is_named_key(self.column) and own.are_neighbours.all():
            return None  # an order's lines may be sent on different days
        dates = [each for each in self.dates if each is not self.column]
        spans = dates and all(own.share_with(own.differ(each.days)) > 0.1 for each in dates)
        return dates[0] if spans else None

    @cached_property
    def groups(self) -> Groups:
        return self.column.groups.by(self.date.days) if self.date else self.column.groups

    @cached_property
    def stands_together(self) -> bool:
        """Whether a group's lines follow each other far more often than by chance."""
        neighbours = self.groups.are_neighbours
        return len(neighbours) > 0 and bool(neighbours.mean() >= max(0.4, 2 * self.column.chance))

    @cached_property
    def baskets(self) -> Groups:
        """Lines that are surely of one basket, even if the numbers restart for another reason."""
        return self.groups.runs if self.stands_together else self.groups

    @cached_property
    def agreeing(self) -> list[Profile]:
        """The columns that a basket fixes. A product would fix its price with no help of a date."""
        return [
            each
            for each in self.others
            if each not in (self.column, self.date)
            and self.baskets.fix(each)
            and not (self.date and self.column.groups.fix(each, 0.9))
        ]

    @cached_property
    def lists_once(self) -> bool:
        """Whether some column of words repeats within a group far less than by chance."""
        return any(
            len(matches := self.groups.matches(each.codes)) * each.chance > 10
            and matches.mean() < each.chance / 10
            for each in self.others
            if each.is_words and each.n_distinct >= _FEWEST_BASKETS
        )

    @cached_property
    def is_borne_out(self) -> bool:
        return (
            len(self.groups.sizes) >= _FEWEST_BASKETS
            and self.groups.mean_size <= _LARGEST_MEAN_SIZE
            and (self.stands_together or bool(self.agreeing) or self.lists_once)
        )

    @cached_property
    def restarts(self) -> bool:
        """Whether it counts the baskets of each day or till, and so is no customer's number."""
        numbers, own = self.column.numbers, self.column.groups
        if self.date is None or numbers is None:
            return False
        tills = (each.codes for each in self.others if 1 < each.n_distinct <= _MOST_TILLS)
        orders = chain([np.arange(len(numbers))], (np.argsort(by, kind="stable") for by in tills))
        if np.mean(own.are_neighbours) < 0.99 and any(_counts_up(numbers[by]) for by in orders):
            return True
        days = self.date.days
        highest, lowest = np.full(days.max() + 2, np.nan), np.nanmin(numbers)
        np.fmax.at(highest, days, numbers)
        return bool(len(self.groups.sizes) >= 0.8 * np.nansum(highest - lowest + 1))

    @property
    def is_possible(self) -> bool:
        """A few values on many lines are kinds, and small numbers on every day are counts."""
        size, n_groups = self.groups.mean_size, len(self.groups.sizes)
        if size <= 1.05 or n_groups < _FEWEST_BASKETS < size:
            return False
        return self.date is None or self.is_borne_out or self.column.n_distinct >= 10

    @property
    def is_dated(self) -> bool:
        return bool(self.dates) and (self.date is None or self.restarts)

    def splits(self, other: Key) -> bool:
        """Whether the other's groups are made of several of these baskets, as a day's are."""
        if len(self.groups.sizes) <= 1.2 * len(other.groups.sizes) or not self.is_borne_out:
            return False
        return other.column in (self.agreeing if self.date is None else [self.date])

    @property
    def merit(self) -> tuple[bool | int, ...]:
        """Of columns that group lines, a basket's keeps to one day and is the finest."""
        return (
            self.is_borne_out,
            self.is_dated,
            self.stands_together,
            len(self.groups.sizes),
            rises(self.column.numbers),
        )


def _counts_up(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    return bool(np.count_nonzero(steps == 1) > 0.6 * np.count_nonzero(steps))


def is_named_key(column: Profile) -> bool:
    """Named for baskets, or a plain `id` that repeats; but not the `Session` of mornings."""
    is_named = column.hint == "basket" or (words(column.name) == ["id"] and column.groups.n_pairs)
    is_kind = not column.is_code and column.groups.mean_size > 30
    return bool(is_named) and column.is_filled and not (is_kind or column.is_time)


def best_key(columns: Sequence[Profile], dates: Sequence[Profile]) -> Key | None:
    """A named column, unless it numbers the lines and another groups them. Else the likeliest."""
    named = sorted(filter(is_named_key, columns), key=lambda each: rank_of("basket", each.name))
    keys = [Key(each, columns, dates) for each in named]
    if found := next((key for key in keys if key.is_borne_out), None):
        return found
    if found := next((key for key in keys if key.groups.n_pairs), None):
        return found
    unnamed = [
        Key(each, columns, dates)
        for each in columns
        if each.hint is None
        and each.recurs
        and each.n_distinct > 1
        and each.is_code
        and each.is_filled
    ]
    unnamed = [key for key in unnamed if key.is_possible]
    finest = [key for key in unnamed if not any(each.splits(key) for each in unnamed)]
    found = max(finest, key=lambda key: key.merit, default=None)
    if keys and not (found and found.is_borne_out and found.date is None and found.stands_together):
        return keys[0]
    return found
