"""Which columns hold the time, the customer, the place, the status and the currency."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from orangish.common.flags import are_flags
from orangish.formats.guessing.profile import Groups, Profile, rises
from orangish.formats.layouts.status import says_void
from orangish.formats.names import names_a_code, names_a_date, rank_of, words

_SETTLED = re.compile(r"(wc-)?(completed?|paid|fulfilled|delivered|shipped|sale)", re.IGNORECASE)
_VIEW = re.compile(r"(page|product)?[ _]?(view|click)(ed|_item)?", re.IGNORECASE)
_CURRENCY = re.compile(
    "[$€£¥₹₩₽]|USD|EUR|GBP|JPY|CNY|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|INR|IDR"
    "|KRW|SGD|HKD|TWD|THB|MYR|PHP|VND|BRL|MXN|ARS|CLP|COP|ZAR|NGN|AED|SAR|ILS"
)
_RECENT = np.datetime64("2000-01-01"), np.datetime64("2036-01-01")


def date_columns(columns: Sequence[Profile]) -> list[Profile]:
    """The columns that may date a line, the likeliest first."""
    dates = [each for each in columns if each.hint in (None, "time", "basket") and each.is_date]
    if not dates:
        return [each for each in columns if _may_count_days(each) and rises(each.numbers)]
    return sorted(
        dates, key=lambda each: (rank_of("time", each.name), each.hint is None, not each.is_filled)
    )


def _may_count_days(column: Profile) -> bool:
    """Excel's days and Unix time look like codes. Only rising with the lines tells them apart."""
    if column.hint is not None or names_a_code(column.name) or column.dates_of_numbers is None:
        return False
    return bool(
        _RECENT[0]
        <= np.nanmin(column.dates_of_numbers)
        <= np.nanmax(column.dates_of_numbers)
        < _RECENT[1]
    )


def time_columns(
    columns: Sequence[Profile], baskets: Groups, owners: Sequence[Profile]
) -> list[Profile]:
    """A date, with the clock if that stands apart. A birthday is fixed by one of the `owners`."""
    dates = [
        each
        for each in date_columns(columns)
        if each.is_date or _has_several(each, baskets)
        if each.hint == "time" or not any(_owns(owner, each, baskets) for owner in owners)
    ]
    if not dates:  # plain numbers, or dates that the reader will say that it cannot read
        return [
            each
            for each in columns
            if names_a_date(each.name) and each.hint == "time" and not each.is_clock
        ][:1]
    date = min(dates, key=lambda each: baskets.agreement(each.days) < 0.9)
    clocks = [each for each in columns if each.hint in (None, "time") and each.is_clock]
    clocks.sort(key=lambda each: (each.hint is None, abs(each.index - date.index)))
    return [date] if not clocks or date.has_clock else [date, clocks[0]]


def _has_several(days: Profile, baskets: Groups) -> bool:
    """Whether each day has several whole baskets, unlike another number of the basket."""
    is_whole = not baskets.agreement(days.days) < 0.9
    return is_whole and 1.2 * (days.days.max() + 1) < len(baskets.sizes)


def has_unnamed_numbers(time: Sequence[Profile]) -> bool:
    """Whether the reader must be told that these numbers are dates."""
    return (
        len(time) == 1 and time[0].dates_of_numbers is not None and not names_a_date(time[0].name)
    )


def _owns(owner: Profile, column: Profile, baskets: Groups) -> bool:
    """Whether the owner's value settles the column even from one basket to another."""
    matches = owner.groups.matches(column.codes, owner.groups.differ(baskets.codes))
    return len(matches) >= 10 and column.chance < 0.2 and bool(matches.mean() > 0.95)


def named_customer(columns: Sequence[Profile], baskets: Groups) -> Profile | None:
    """A name is not enough: `Member` may be yes or no, and `Customer` new or returning."""
    named = [
        each
        for each in columns
        if each.hint == "customer"
        and not baskets.agreement(each.codes) < 0.7
        and not (_are_few(each) and len(baskets.sizes) >= 50)
        and not (each.n_known and are_flags(each.probe) and not names_a_code(each.name))
    ]
    return min(
        named, key=lambda each: (rank_of("customer", each.name), not each.is_code), default=None
    )


def _are_few(column: Profile) -> bool:
    """On a till, a `User` is one of the staff."""
    if "user" in words(column.name) and not column.is_code:
        return column.n_distinct <= 10
    return column.n_distinct <= 3 and column.is_words


def unnamed_customer(
    columns: Sequence[Profile], baskets: Groups, dates: Sequence[Profile]
) -> Profile | None:
    """Many codes, each of which stays the same in a basket and comes back in others."""
    found = [
        each
        for each in columns
        if may_be_customers(each)
        and (baskets.fix(each, 0.98) if baskets.n_pairs else each.numbers is None)
        and _comes_back(each, baskets, dates)
    ]
    return max(found, key=lambda each: (each.n_distinct, each.numbers is None), default=None)


def may_be_customers(column: Profile) -> bool:
    """Small numbers are more often hours, ages or tables."""
    if column.hint is not None or column.n_distinct < 10 or not column.is_code:
        return False
    return column.numbers is None or (
        column.is_whole and column.known.max() > 120 and column.known.min() >= 0
    )


def _comes_back(column: Profile, baskets: Groups, dates: Sequence[Profile]) -> bool:
    """On other days, unlike a week's number; and whatever a basket's size, unlike its total."""
    own = column.groups
    again = own.differ(baskets.codes)
    if again.sum() < max(5, 0.1 * len(baskets.sizes)):
        return False
    days = [Groups(each.days) for each in dates]
    if days and all(
        each.agreement(column.codes, each.differ(baskets.codes)) > 0.8 for each in days
    ):
        return False
    if column.numbers is None:
        return True
    sizes = np.bincount(baskets.codes + 1)[baskets.codes + 1]
    is_high = column.numbers > np.median(column.known)
    return bool(is_high.any() and sizes[is_high].mean() < 1.3 * sizes[~is_high].mean())


def named_place(columns: Sequence[Profile], baskets: Groups) -> Profile | None:
    """Only a name tells a store from a way to pay. A shelf's `Location` varies within a basket."""
    named = [
        each for each in columns if each.hint == "place" and not baskets.agreement(each.codes) < 0.9
    ]
    return min(named, key=lambda each: rank_of("place", each.name), default=None)


def status_columns(columns: Sequence[Profile]) -> list[Profile]:
    """The first lines may all be sound, so a status shows by its name or by its other words too."""
    return [
        each
        for each in columns
        if each.hint == "status"
        or (each.hint == "void" and (are_flags(each.probe) or each.is_date))
        or (
            each.hint is None
            and each.n_distinct <= 12
            and any(says_void(text) or _SETTLED.fullmatch(text) for text in each.probe)
        )
    ]


def column_of_views(columns: Sequence[Profile]) -> Profile | None:
    """A shop's web log gives the price of what was only looked at, too."""
    kinds = (each for each in columns if 1 < each.n_distinct <= 12)
    return next((each for each in kinds if any(map(_VIEW.fullmatch, each.probe))), None)


def currency_columns(columns: Sequence[Profile]) -> list[Profile]:
    return [
        each
        for each in columns
        if each.hint == "currency" or (each.probe and all(map(_CURRENCY.fullmatch, each.probe)))
    ]
