"""Whether receipt numbers come back for other baskets, which only the whole file can show.

All the lines of some of the numbers are looked at. A number whose lines differ in their day, place
or file stands for several baskets, unless its customer or its time says that they are one.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Field, field_of, spread
from orangish.formats.dates import AmbiguousDates, parse_dates
from orangish.formats.guessing.profile import Groups, Profile
from orangish.formats.parts import JoinedSheet
from orangish.formats.plan import DAY, FILE
from orangish.formats.sheet import Sheet, as_text

_LINES = 10_000
_FEWEST_KEYS = 30
_LEAST_SHARE = 0.02  # fewer are slips of the till
_FEWEST_RESTARTS = 3
_ONE_VISIT = np.timedelta64(6, "h")

Pairs = NDArray[np.bool_]


@attrs.frozen
class Restart:
    """A column, DAY or FILE that may have to join the key; None if numbers return for no reason."""

    column: int | str | None
    is_sure: bool
    is_likely: bool = True


@attrs.frozen(eq=False, slots=False)
class Receipts:
    """The lines of a sheet, with the positions of the columns that are known so far."""

    sheet: Sheet
    key: int
    item: int
    time: Sequence[int]
    customer: Sequence[int]  # one or none
    place: Sequence[int]

    @cached_property
    def _keys(self) -> Field:
        return self.sheet.field(self.key)

    @cached_property
    def _rows(self) -> NDArray[np.intp]:
        n_keys = len(self._keys.values)
        step = max(1, min(len(self._keys) // _LINES, n_keys // _FEWEST_KEYS))
        is_chosen = np.zeros(n_keys, bool)
        is_chosen[::step] = True
        return np.flatnonzero(spread(is_chosen, self._keys.codes, False))[: 10 * _LINES]

    def column(self, index: int) -> Profile:
        if index not in self._columns:
            if (dates := self.sheet.dates(index)) is not None:
                field = field_of(np.datetime_as_string(dates[self._rows], "s").tolist())
                field = field.mapped(lambda text: None if text == "NaT" else text)
            else:
                whole = self._keys if index == self.key else self.sheet.field(index)
                field = whole.take(self._rows).compact().mapped(as_text)
            self._columns[index] = Profile.of(index, as_text(self.sheet.names[index]), field)
        return self._columns[index]

    @cached_property
    def _columns(self) -> dict[int, Profile]:
        return {}

    def restarts(self) -> list[Restart]:
        groups, found = self.column(self.key).groups, []
        for rule in (self._by_day, self._by_place, self._by_file, self._by_another):
            if groups.n_pairs and (result := rule(groups)):
                found.append(result[0])
                groups = groups.by(result[1])
        return found

    def _are_apart(self, groups: Groups) -> Pairs:
        """For each pair, whether other lines of the file stand between its two."""
        return np.asarray(self._rows[groups.pairs[1]] - self._rows[groups.pairs[0]] > 1)

    def _are_one(self, groups: Groups, pairs: Pairs, witnesses: Sequence[int]) -> bool | None:
        """Whether these pairs agree in the customer or the time; None if neither can tell."""
        verdicts = [
            matches.mean() > (1 + column.chance) / 2
            for column in map(self.column, witnesses)
            if column.chance < 0.9 and len(matches := groups.matches(column.codes, pairs))
            if not groups.agreement(column.codes, ~self._are_apart(groups) & ~pairs) < 0.9
        ]
        return all(verdicts) if verdicts else None

    def _by_day(self, groups: Groups) -> tuple[Restart, NDArray[Any]] | None:
        date = self.column(self.time[0]) if self.time else None
        if date is None or not groups.differ(date.codes).any():
            return None
        pairs = groups.differ(date.days)
        if not pairs.any() or (date.numbers is not None and date.dates_of_numbers is None):
            return None
        pairs &= ~self._are_within_hours(groups)
        share, are_one = groups.share_with(pairs), self._are_one(groups, pairs, self.customer)
        # Another day and another customer are no slip, however few numbers they affect.
        are_others = are_one is False and pairs.sum() >= _FEWEST_RESTARTS
        if are_one or (share < _LEAST_SHARE and not are_others):
            return None
        are_apart = self._are_apart(groups)
        is_apart = bool(are_apart[pairs].mean() > 0.8)
        are_days_whole = (~pairs).any() and are_apart[~pairs].mean() < 0.5
        # However the lines are sorted, some number that restarts is met on most days.
        most_days = np.bincount(
            groups.codes[np.unique(groups.by(date.days).codes, return_index=True)[1]] + 1
        ).max()
        is_daily = most_days >= max(5, (date.days.max() + 1) / 2)
        is_sure = bool(are_one is False or (is_apart and are_days_whole) or is_daily)
        if not is_sure and share < 0.2:
            return None
        return Restart(
            DAY if date.has_clock else date.index, is_sure, is_sure or is_apart
        ), date.days

    def _are_within_hours(self, groups: Groups) -> Pairs:
        """A visit may go on past midnight."""
        texts = [self.column(each) for each in self.time]
        if len(texts) == 1 and not texts[0].has_clock:
            return np.zeros(groups.n_pairs, bool)
        cells = field_of(
            " ".join(filter(None, map(as_text, each)))
            for each in zip(*(each.field.cells for each in texts), strict=True)
        )
        try:
            times = spread(parse_dates(list(map(str, cells.values))), cells.codes, "NaT")
        except AmbiguousDates:
            return np.zeros(groups.n_pairs, bool)
        return np.asarray(np.abs(times[groups.pairs[1]] - times[groups.pairs[0]]) < _ONE_VISIT)

    def _by_place(self, groups: Groups) -> tuple[Restart, NDArray[Any]] | None:
        place = self.column(self.place[0]) if self.place else None
        if place is None or groups.share_with(pairs := groups.differ(place.codes)) < _LEAST_SHARE:
            return None
        are_one = self._are_one(groups, pairs, [*self.customer, *self._clock])
        is_shuffled = self._are_apart(groups).mean() > 0.9
        if are_one or self._is_of_items(place):
            return None
        is_sure = are_one is False or (not is_shuffled and self._seldom_changes(groups, place))
        return (Restart(place.index, is_sure), place.codes) if is_sure or is_shuffled else None

    def _is_of_items(self, column: Profile) -> bool:
        return self.column(self.item).groups.fix(column)

    def _seldom_changes(self, groups: Groups, column: Profile) -> bool:
        """From one line to the next of a number, unlike the shelf that each line came from."""
        return (
            1 - groups.agreement(column.codes, ~self._are_apart(groups)) < (1 - column.chance) / 3
        )

    @property
    def _clock(self) -> list[int]:
        """The column with the time of day, if there is one."""
        return [
            each for each in self.time[-1:] if len(self.time) > 1 or self.column(each).has_clock
        ]

    def _by_file(self, groups: Groups) -> tuple[Restart, NDArray[Any]] | None:
        """A long file may have been cut anywhere, which splits one basket at each cut."""
        if not isinstance(self.sheet, JoinedSheet):
            return None
        codes = self.sheet.files().codes[self._rows]
        pairs = groups.differ(codes) & self._are_apart(groups)
        if groups.share_with(pairs) < _LEAST_SHARE:
            return None
        are_one = self._are_one(groups, pairs, [*self.customer, *self._clock])
        if are_one is None and self.time and self._is_one_day_each(groups, pairs):
            return None
        return None if are_one else (Restart(FILE, are_one is False), codes)

    def _is_one_day_each(self, groups: Groups, pairs: Pairs) -> bool:
        """Whether numbers that need no day to join them have the same day in every file."""
        return groups is self.column(self.key).groups and bool(
            self._are_one(groups, pairs, self.time[:1])
        )

    def _by_another(self, groups: Groups) -> tuple[Restart, NDArray[Any]] | None:
        """Where lines stand together and yet numbers come back, a till or a store may tell why."""
        pairs = self._are_apart(groups)
        if groups.share_with(pairs) < 0.05 or pairs.mean() > 0.7:
            return None
        if self._are_one(groups, pairs, [*self.customer, *self._clock]):
            return None
        self.sheet.prefetch(range(len(self.sheet.names)))
        found = [
            each
            for each in map(self.column, self._plain_columns())
            if groups.agreement(each.codes, pairs) < 0.1
            if self._seldom_changes(groups, each) and not self._is_of_items(each)
        ]
        best = min(found, key=lambda each: each.n_distinct, default=None)
        if best is not None:
            return Restart(best.index, True), best.codes
        is_common = groups.share_with(pairs) > 0.5 and pairs.mean() < 0.5
        return (Restart(None, False, False), groups.codes) if is_common else None

    def _plain_columns(self) -> list[int]:
        return [
            each
            for each in range(len(self.sheet.names))
            if each != self.item and not self.sheet.lists(each)
        ]
