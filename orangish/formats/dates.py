"""Dates and times as people write them. The whole column decides how they are read."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import field_of, spread

TIME_TYPE = "datetime64[us]"

# A zone is dropped: a shop's days and months are those of its own clock.
_CLOCK = re.compile(
    r"(?:^|[T ,]+)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AaPp][Mm])?"
    r"(?: ?(?:Z|[A-Z]{3,4}|[-+]\d\d(?::?\d\d)?))?$"
)
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_CLEAR = ("%Y %m %d", "%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_BY_DAYFIRST = {True: ("%d %m %Y", "%d %m %y"), False: ("%m %d %Y", "%m %d %y")}


class AmbiguousDates(Exception):
    """The texts fit both day-first and month-first order. The argument is one that differs."""


def parse_dates(texts: Sequence[str], dayfirst: bool | None = None) -> NDArray[Any]:
    """Each text as a datetime64, with NaT where it is no date.

    Examples
    --------
    >>> parse_dates(["1/2/2024 3:05 PM", "13/2/2024", "soon"]).astype("datetime64[m]").tolist()[0]
    datetime.datetime(2024, 2, 1, 15, 5)
    """
    if all(map(_PLAIN_ISO.fullmatch, texts)):
        try:
            return np.array(texts, TIME_TYPE)
        except ValueError:  # such as the 30th of February, which is found below
            pass
    days, clocks = [], np.zeros(len(texts), "timedelta64[us]")
    for place, text in enumerate(texts):
        clock = _CLOCK.search(text)
        days.append(text[: clock.start()] if clock else text)
        if clock:
            clocks[place] = _since_midnight(*clock.groups(""))
    distinct = field_of(days)
    dates = _days([str(day) for day in distinct.values], dayfirst)
    return np.asarray(spread(dates, distinct.codes, "NaT") + clocks)


def _since_midnight(hours: str, minutes: str, seconds: str, half: str) -> Any:
    hour, second = int(hours), float(seconds.replace(",", ".") or 0)
    if hour > (12 if half else 24) or int(minutes) > 59 or second >= 61:
        return np.timedelta64("NaT")
    if half:
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    return round(((hour * 60 + int(minutes)) * 60 + second) * 1e6)


def _days(texts: list[str], dayfirst: bool | None) -> NDArray[Any]:
    def in_order(first_is_day: bool) -> NDArray[Any]:
        formats = (*_BY_DAYFIRST[first_is_day], *_CLEAR)
        return np.array([_day(text, formats) for text in texts], TIME_TYPE)

    if dayfirst is not None:
        return in_order(dayfirst)
    day_first, month_first = in_order(True), in_order(False)
    lead = np.isnat(month_first).sum() - np.isnat(day_first).sum()
    differ = (day_first != month_first) & ~np.isnat(day_first) & ~np.isnat(month_first)
    if not lead and differ.any():
        raise AmbiguousDates(texts[differ.argmax()])
    return day_first if lead >= 0 else month_first


def _day(text: str, formats: Sequence[str]) -> datetime | None:
    spaced = re.sub(r"[-/., ]+", " ", text).strip()
    for each in formats:
        try:
            return datetime.strptime(spaced, each)
        except ValueError:
            continue
    return None
