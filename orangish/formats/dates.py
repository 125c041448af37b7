"""Dates and times as people write them. The whole column decides how they are read."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import field_of, spread
from orangish.formats.spellings import on_the_hour

TIME_TYPE = "datetime64[us]"

CLOCK = re.compile(
    r"(?:^|[T ,]+)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([AaPp])\.? ?[Mm]\.?)?"
    r"(?: ?(?:Z|[A-Z]{3,4})?([-+]\d\d(?::?\d\d)?)?)?$"
)
_OFFSET = re.compile(r":\d\d(?:[.,]\d+)? ?[A-Z ]*([-+])(\d\d):?(\d\d)?$")
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_CLEAR = ("%Y %m %d", "%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_FIRST: tuple[str, ...] = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST: tuple[str, ...] = ("%m %d %Y", "%m %d %y")
_YEAR_FIRST = ("%y %m %d",)
_TWO_DIGITS_EACH = re.compile(r"\d\d([-/.])\d\d\1\d\d")
_WEEKDAY = re.compile(r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ")

# What a number counts from, and in what unit: Excel's days, and Unix time in three precisions.
_EPOCHS = (("1899-12-30", 86_400e6), ("1970-01-01", 1e6), ("1970-01-01", 1e3), ("1970-01-01", 1.0))
_EARLIEST, _LATEST = np.datetime64("1980-01-01", "us"), np.datetime64("2060-01-01", "us")


class AmbiguousDates(Exception):
    """The texts fit several orders of day, month and year. The argument is one that differs."""


def parse_dates(texts: Sequence[str], dayfirst: bool | None = None) -> NDArray[Any]:
    """Each text as a datetime64 on its own clock, with NaT where it is no date.

    Examples
    --------
    >>> parse_dates(["1/2/2024 3:05 PM", "13/2/2024", "soon"]).astype("datetime64[m]").tolist()[0]
    datetime.datetime(2024, 2, 1, 15, 5)
    """
    return parse_with_offsets(texts, dayfirst)[0]


def parse_with_offsets(
    texts: Sequence[str], dayfirst: bool | None
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """`parse_dates`, and how far each time's clock is ahead of UTC, if that is stated."""
    codes, hours, elapsed = on_the_hour(texts)
    offsets = _utc_offsets(hours)
    return _parsed(hours, dayfirst)[codes] + elapsed, None if offsets is None else offsets[codes]


def _parsed(texts: Sequence[str], dayfirst: bool | None) -> NDArray[Any]:
    if all(map(_PLAIN_ISO.fullmatch, texts)):
        try:
            return np.array(texts, TIME_TYPE)
        except ValueError:  # such as the 30th of February, which is found below
            pass
    days, clocks = [], np.zeros(len(texts), "timedelta64[us]")
    for place, text in enumerate(texts):
        clock = CLOCK.search(text)
        days.append(text[: clock.start()] if clock else text)
        if clock:
            clocks[place] = _since_midnight(*clock.groups("")[:4])
    distinct = field_of(days)
    dates = _days([str(day) for day in distinct.values], dayfirst)
    return np.asarray(spread(dates, distinct.codes, "NaT") + clocks)


def _utc_offsets(texts: Sequence[str]) -> NDArray[Any] | None:
    """None if the first and last state no offset."""
    if not any(map(_OFFSET.search, [*texts[:1], *texts[-1:]])):
        return None
    minutes = [
        int(match[1] + "1") * (60 * int(match[2]) + int(match[3] or 0)) if match else 0
        for match in map(_OFFSET.search, texts)
    ]
    return np.array(minutes, "timedelta64[m]")


def dates_of_numbers(numbers: NDArray[Any]) -> NDArray[Any] | None:
    """Numbers such as 20240314, Excel's days or Unix time as dates; None unless all can be.

    Examples
    --------
    >>> [str(dates_of_numbers(np.array([n]))[0])[:10] for n in (20240314, 45365, 1710374400)]
    ['2024-03-14', '2024-03-14', '2024-03-14']
    """
    is_known = ~np.isnan(numbers)
    known = numbers[is_known].astype(np.float64)
    found = _counted_dates(known) if len(known) else None
    if found is None:
        return None
    dates = np.full(len(numbers), np.datetime64("NaT", "us"), TIME_TYPE)
    dates[is_known] = found
    return dates


def _counted_dates(numbers: NDArray[np.float64]) -> NDArray[Any] | None:
    least, most = numbers.min(), numbers.max()
    if least >= 1900_01_01 and most < 2100_01_01:
        distinct, places = np.unique(numbers, return_inverse=True)
        texts = [
            f"{each // 10000:.0f}-{each // 100 % 100:02.0f}-{each % 100:02g}" for each in distinct
        ]
        try:
            return np.array(texts, TIME_TYPE)[places]
        except ValueError:
            return None
    for epoch, unit in _EPOCHS:
        start = np.datetime64(epoch, "us")
        low, high = ((each - start).astype(np.int64) / unit for each in (_EARLIEST, _LATEST))
        if low <= least and most < high:
            # A fraction of a day is not exact, so it is rounded to the millisecond.
            elapsed = np.round(numbers * unit, -3 if unit > 1 else 0)
            return np.asarray(start + elapsed.astype("timedelta64[us]"))
    return None


def _since_midnight(hours: str, minutes: str, seconds: str, half: str) -> Any:
    hour, second = int(hours), float(seconds.replace(",", ".") or 0)
    if hour > (12 if half else 24) or int(minutes) > 59 or second >= 61:
        return np.timedelta64("NaT", "us")
    if half:
        hour = hour % 12 + (12 if half in "Pp" else 0)
    return np.timedelta64(round(((hour * 60 + int(minutes)) * 60 + second) * 1e6), "us")


def _days(texts: list[str], dayfirst: bool | None) -> NDArray[Any]:
    """In the order of day, month and year that reads the most texts."""
    orders: list[tuple[str, ...]] = {
        None: [_DAY_FIRST, _MONTH_FIRST],
        True: [_DAY_FIRST],
        False: [_MONTH_FIRST],
    }[dayfirst]
    if not dayfirst and texts and all(map(_TWO_DIGITS_EACH.fullmatch, texts)):
        orders.append(_YEAR_FIRST)
    readings = {
        order: np.array([_day(text, (*order, *_CLEAR)) for text in texts], TIME_TYPE)
        for order in orders
    }
    fewest = min(np.isnat(days).sum() for days in readings.values())
    readings = {order: days for order, days in readings.items() if np.isnat(days).sum() == fewest}
    if _YEAR_FIRST in readings and len(readings) > 1 and not fewest:
        readings = _with_likely_years(readings, may_ask=dayfirst is None and "-" in texts[0])
    first, *others = readings.values()
    for other in others:
        if (differ := (first != other) & ~np.isnat(first) & ~np.isnat(other)).any():
            raise AmbiguousDates(texts[differ.argmax()])
    return first


def _with_likely_years(readings: dict[Any, NDArray[Any]], may_ask: bool) -> dict[Any, NDArray[Any]]:
    """Days that are read as years scatter the dates over decades, so the shorter span is right.

    Where the spans are alike, only dashes leave a doubt: `13/02/24` seldom starts with its year.
    """
    own = {_YEAR_FIRST: readings[_YEAR_FIRST]}
    others = {order: days for order, days in readings.items() if order != _YEAR_FIRST}
    span, other_span = np.ptp(own[_YEAR_FIRST]), min(np.ptp(days) for days in others.values())
    if 2 * span < other_span:
        return own
    return readings if may_ask and 2 * other_span >= span else others


def _day(text: str, formats: Sequence[str]) -> datetime | None:
    spaced = re.sub(r"[-/., 年月日]+", " ", _WEEKDAY.sub("", text)).strip()
    for each in formats:
        try:
            return datetime.strptime(spaced, each)
        except ValueError:
            continue
    return None
