"""The times of a sheet's lines, as naive dates on the local clock or as plain numbers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Codes, Field, Lookup
from orangish.engine.lists import starts_run
from orangish.errors import option
from orangish.formats.columns import UnreadableColumn
from orangish.formats.dates import (
    CLOCK,
    TIME_TYPE,
    AmbiguousDates,
    dates_of_numbers,
    parse_with_offsets,
)
from orangish.formats.names import names_a_date
from orangish.formats.numbers import NO_NUMBER, is_number, parse_numbers
from orangish.formats.packed import among
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet, as_text

Times = NDArray[Any]
TimesOf = Callable[[slice], Times]  # gives the times of some lines

_TICK = np.timedelta64(1, "us")


def times_of_lines(
    sheet: Sheet, columns: Sequence[int], plan: Plan
) -> tuple[TimesOf, Lookup | None]:
    """From one column, or a date and a clock. Also the offsets from UTC, if any are stated."""
    if (dates := sheet.dates(columns[0])) is not None:
        stated = sheet.utc_offsets(columns[0])
        times, offsets = Lookup(dates), None if stated is None else Lookup(stated)
    elif (numbers := sheet.number_lookup(columns[0])) is not None:
        times, offsets = numbers.mapped(lambda each: _of_numbers(sheet, columns, each, plan)), None
    else:
        times, offsets = _of_texts(sheet, columns, plan)
    if len(columns) == 1:
        return times.__getitem__, offsets
    field = _texts(sheet, columns[1])
    texts = [f"1970-01-01 {each}" for each in field.values]
    clocks, offsets = _parsed(sheet, columns[1], field, texts, None)
    days = times.mapped(lambda each: each.astype("datetime64[D]").astype(TIME_TYPE))
    elapsed = clocks.mapped(
        lambda each: np.where(
            np.isnat(each), np.timedelta64(0, "us"), each - np.datetime64(0, "us")
        )
    )
    return lambda lines: days[lines] + elapsed[lines], offsets


def _of_texts(sheet: Sheet, columns: Sequence[int], plan: Plan) -> tuple[Lookup, Lookup | None]:
    field = _texts(sheet, columns[0])
    texts = cast(Sequence[str], field.values)
    if texts and is_number(texts[0]):
        numbers = parse_numbers(texts, sheet.decimal).values
        if all(is_number(texts[each]) for each in np.flatnonzero(~np.isfinite(numbers)).tolist()):
            known = Lookup.of(numbers, field.codes, np.nan)
            return known.mapped(lambda each: _of_numbers(sheet, columns, each, plan)), None
    return _parsed(sheet, columns[0], field, texts, plan.dayfirst)


def _texts(sheet: Sheet, column: int) -> Field:
    field = sheet.field(column)
    if sheet.is_text and not among(field.values, NO_NUMBER):
        return field
    return field.mapped(lambda each: None if as_text(each) in NO_NUMBER else as_text(each))


def _of_numbers(sheet: Sheet, columns: Sequence[int], numbers: Times, plan: Plan) -> Times:
    name = sheet.names[columns[0]]
    must_be_dates = plan.as_dates or len(columns) == 2
    may_be_dates = must_be_dates or (plan.as_dates is None and names_a_date(name))
    dates = dates_of_numbers(numbers) if may_be_dates else None
    if dates is None and must_be_dates:
        raise UnreadableColumn.of(
            "time",
            f"The numbers in column {name!r} of {sheet.name} are not all dates such as 20240314, "
            "Excel's days or Unix time. Correct them, or write dates as 2024-12-31.",
        )
    return numbers if dates is None else dates


def _parsed(
    sheet: Sheet, column: int, field: Field, texts: Sequence[str], dayfirst: bool | None
) -> tuple[Lookup, Lookup | None]:
    name = sheet.names[column]
    try:
        times, offsets = parse_with_offsets(texts, dayfirst)
    except AmbiguousDates as error:
        raise UnreadableColumn.of(
            "time",
            f"In column {name!r} of {sheet.name}, {error.args[0]!r} could have the day before or "
            "after the month, and no date in it decides. Say which with "
            + option("dayfirst", True)
            + " or "
            + option("dayfirst", False)
            + ".",
        ) from None
    if np.isnat(times).any():
        code = int(np.isnat(times).argmax())
        raise UnreadableColumn.of(
            "time",
            f"{sheet.place(field.first_row(code))}: {field.values[code]!r:.60} in column "
            f"{name!r} is no date or time that fits the others. "
            "Correct it, or write dates as 2024-12-31.",
        )
    return (
        Lookup.of(times, field.codes, "NaT"),
        None if offsets is None else Lookup.of(offsets, field.codes, 0),
    )


def days_of(times: Field) -> Field:
    """Each cell's date without its time of day. It need not be known whether days come first."""
    texts = times.mapped(as_text)
    if texts.values and all(is_number(str(each)) for each in texts.values):
        dates = dates_of_numbers(parse_numbers(list(map(str, texts.values))).values)
        if dates is not None:
            days = np.datetime_as_string(dates, "D").tolist()
            return Field(texts.codes, days).mapped(str)
    return texts.mapped(_without_clock)


def _without_clock(text: Hashable) -> str:
    return CLOCK.sub("", str(text))


def in_true_order(times: Times, offsets: Times, customers: Field | None) -> Times:
    """Local times, of which any that would overtake an earlier one is put just after it.

    When the clocks go back, 02:10 comes after 02:50. Order matters only within a customer's rows,
    so those of customers in other zones keep their own clocks. No time leaves its day.
    """
    rows = np.flatnonzero(~np.isnat(times))
    extent = np.ptp(offsets[rows]) if len(rows) else np.timedelta64(0, "m")
    owners: Codes = np.zeros(len(times), np.int32) if customers is None else customers.codes
    if extent > np.timedelta64(1, "h"):  # several zones
        rows = rows[owners[rows] != EMPTY] if customers is not None else rows[:0]
    if not extent or not len(rows):
        return times
    instants = times - offsets
    rows = rows[np.lexsort([instants[rows], owners[rows]])]
    # With a tick taken off for each step in time, a running maximum makes the times rise strictly.
    ticks = np.cumsum(starts_run(instants[rows]), dtype=np.int64) * _TICK - _TICK
    distinct, ranks = np.unique(times[rows] - ticks, return_inverse=True)
    floors = owners[rows].astype(np.int64) * len(distinct)  # each customer starts afresh
    rising = distinct[np.maximum.accumulate(ranks + floors) - floors] + ticks
    midnights = times[rows].astype("datetime64[D]") + np.timedelta64(1, "D")
    ordered = times.copy()
    ordered[rows] = np.minimum(rising, midnights - _TICK)
    return ordered
