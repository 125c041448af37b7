"""The weeks, hours and places that a test allows for, as factors of the model of rates."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, get_args

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.fields import EMPTY
from orangish.common.wording import counted
from orangish.engine.lists import Items, Mask, pair_keys, ranked
from orangish.errors import InvalidValue, option
from orangish.formats.dates import TIME_TYPE
from orangish.items.transactions import Transactions
from orangish.rules.tested import Allowance

_FEWEST_ROWS_A_PLACE = 5  # on average; with fewer, a place's rates are those of the tested rows
_MICROSECONDS_AN_HOUR = 3_600_000_000
_MONDAY = 4  # days after 1 January 1970


@attrs.frozen(eq=False)
class Calendar:
    codes: Items  # a line for each factor, with each row's level, or -1 for a row with no date
    allowed: tuple[Allowance, ...]
    notes: list[str]  # on what could not be allowed for

    @classmethod
    def of(cls, rows: Transactions, allow_for: Iterable[Allowance] | None) -> Calendar:
        """As much of `allow_for` as the rows can support. None stands for all."""
        wanted, notes = set(get_args(Allowance) if allow_for is None else allow_for), list[str]()
        factors: dict[Allowance, list[NDArray[Any]]] = {}
        if wanted - {"place"} and (times := _dates(rows, notes)) is not None:
            hours = _hours_since_1970(times, is_known := ~np.isnat(times))
            days = hours // 24
            weeks, hours = (days - _MONDAY) // 7, hours - 24 * days
            weekdays = days - _MONDAY - 7 * weeks
            # A weekend or a day's promotion is as much the calendar as a season is.
            if "week" in wanted:
                factors["week"] = _varying(is_known, weeks, weekdays, days)
                if not np.ptp(weeks[is_known]):
                    notes.append("The rows are all of one week, so they show no season.")
            if "hour" in wanted:
                factors["hour"] = _varying(is_known, hours)
        places = _places(rows, notes) if "place" in wanted else None
        if places is not None:
            factors["place"] = [places]
        allowed = tuple(name for name in factors if factors[name])
        codes = [each for name in allowed for each in factors[name]]
        if {"week", "hour"} <= {*allowed}:  # weekend brunch, and summer afternoons
            codes += _varying(is_known, weekdays * 24 + hours, weeks // 4 * 24 + hours)
        if places is not None:
            n_places = places.max() + 1
            if "week" in allowed:  # one store's promotion or stock-out, and its market day
                codes += _varying(
                    is_known, *(pair_keys(own, n_places, places) for own in (weeks, weekdays))
                )
            if "hour" in allowed:
                codes += _varying(is_known, pair_keys(hours, n_places, places))
        return cls(np.array(codes, np.int32).reshape(len(codes), len(rows)), allowed, notes)


def allowances(name: str, value: Any) -> tuple[Allowance, ...]:
    """The check of the option `allow_for`."""
    return tuple(
        checks.one_of(*get_args(Allowance))(name, each) for each in checks.labels(name, value)
    )


def check_known(rows: Transactions, allow_for: Iterable[Hashable] | None) -> None:
    """What the user names must be there."""
    for name in allow_for or ():
        if (role := "place" if name == "place" else "time") not in rows.row_columns:
            raise InvalidValue(
                option("allow_for", name) + f" needs each row's {role}, and the data has none. "
                "Name that column as " + option(role) + " when the data is read."
            )


def _dates(rows: Transactions, notes: list[str]) -> NDArray[Any] | None:
    times: NDArray[Any] | None = rows.row_columns.get("time")
    if times is not None and times.dtype.kind != "M":
        notes.append(
            "The times are plain numbers, so the calendar was not allowed for. It may "
            "explain some rules."
        )
        return None
    return (
        times if times is not None and _are_mostly_known(~np.isnat(times), "date", notes) else None
    )


def _places(rows: Transactions, notes: list[str]) -> NDArray[Any] | None:
    if "place" not in rows.row_columns:
        return None
    field = rows.row_columns["place"].compact()
    if not _are_mostly_known(field.codes != EMPTY, "place", notes):
        return None
    if len(field.values) == 1 and EMPTY not in field.codes:
        notes.append("The rows are all of one place, so there was none to allow for.")
    elif len(field.values) * _FEWEST_ROWS_A_PLACE > len(rows):
        notes.append(f"The {len(field.values):,} places have too few rows each to be allowed for.")
    else:
        return np.asarray(field.codes + 1)
    return None


def _are_mostly_known(is_known: Mask, what: str, notes: list[str]) -> bool:
    n_unknown = int(np.count_nonzero(~is_known))
    if 2 * n_unknown > len(is_known):
        notes.append(
            f"Most rows have no {what}, so {what}s were not allowed for. They may explain "
            "some rules."
        )
    elif n_unknown:
        rows = counted(n_unknown, "row")
        notes.append(
            f"The {rows} with no date played no part in the comparison with the calendar."
            if what == "date"
            else f"The {rows} with no place counted as a place of their own."
        )
    return 2 * n_unknown <= len(is_known) > 0


def _hours_since_1970(times: NDArray[Any], is_known: Mask) -> NDArray[Any]:
    """A row with no date gets another's, so that it widens no range."""
    ticks = np.where(is_known, times, times[is_known.argmax()]).astype(TIME_TYPE, copy=False)
    return (ticks.view(np.int64) // _MICROSECONDS_AN_HOUR).astype(np.int32)


def _varying(is_known: Mask, *factors: NDArray[Any]) -> list[NDArray[Any]]:
    """Those of the factors that have several values, numbered from 0, with -1 for unknown."""
    dated = slice(None) if is_known.all() else is_known
    found = []
    for each in factors:
        distinct, levels = ranked(each[dated] - each.min())
        if len(distinct) > 1:
            found.append(np.full(len(each), -1, np.int32))
            found[-1][dated] = levels
    return found
