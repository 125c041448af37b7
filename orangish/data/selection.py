"""Rows by the value of a column, by customer, or by time."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.common.fields import EMPTY, Field, field_of, spread, take
from orangish.common.wording import listed, suggestion
from orangish.data.domain import Domain
from orangish.engine.lists import ItemLists, Mask, Positions
from orangish.errors import InvalidValue, in_python, option
from orangish.formats.dates import AmbiguousDates, parse_dates
from orangish.formats.sheet import as_text
from orangish.items.column_vocabulary import position_named
from orangish.items.transactions import Transactions
from orangish.items.variables import Binned, Descriptor, Discrete, Unknown, as_number

PERIODS = ("day", "week", "month", "quarter", "year")

_UNITS = {"day": "D", "week": "D", "month": "M", "quarter": "M", "year": "Y"}


def column_named(rows: Transactions, name: Hashable) -> tuple[Descriptor, NDArray[Any]] | None:
    wanted = name.name if isinstance(name, Descriptor) else name
    place = position_named([variable.name for variable, _ in rows.columns], wanted)
    return None if place is None else rows.columns[place]


def columns_among(domain: Domain, names: Iterable[Hashable]) -> list[str]:
    """Those of the names that are ordinary columns, and so would be items."""
    own = [variable.name for variable in domain]
    found = (position_named(own, getattr(name, "name", name)) for name in names)
    return [own[position] for position in found if position is not None]


def row_values(rows: Transactions, by: Hashable, argument: str) -> Field:
    """Each row's value of a column, a period, "customer" or "place", in sorted order."""
    if column := column_named(rows, by):
        return _values_of_column(*column)
    word = by.casefold() if isinstance(by, str) else None
    if word in PERIODS:
        return _periods(_dates(rows, option(argument, by)), word)
    for role in ("customer", "place"):
        if word == role:
            if role not in rows.row_columns:
                raise _lacks(option(argument, by), role)
            return _sorted(rows.row_columns[role])
    names = [variable.name for variable, _ in rows.columns]
    known = f" Its columns are {listed(names, 20)}." if names else ""
    advice: str = " To keep a column of the source, name it in " + option("keep") + "."
    if rows.vocabulary.columns or not len(rows.vocabulary):
        advice = ""
    raise InvalidValue(
        option(argument, by)
        + f" is no column of the table, nor 'customer', 'place' or a period ({', '.join(PERIODS)})."
        + (suggestion(by, [*names, *PERIODS, "customer"]) or known + advice)
    )


def checked_groups(rows: Transactions, by: Hashable, argument: str) -> Field:
    """`row_values`, for a column that groups rows. A measurement does not."""
    field = row_values(rows, by, argument)
    if any(isinstance(value, float) for value in field.values):
        raise InvalidValue(
            option(argument, by) + " holds measurements, so hardly two rows would share a group. "
            "Cut it into bins first, with " + option("bins", text="discretize") + "."
        )
    return field


def _values_of_column(variable: Descriptor, cells: NDArray[Any]) -> Field:
    if isinstance(variable, Discrete):
        field = Field(np.maximum(cells, EMPTY), variable.values)
        return field if isinstance(variable, Binned) else _sorted(field)
    if cells.dtype.kind == "O":
        return _sorted(field_of(None if isinstance(cell, Unknown) else cell for cell in cells))
    numbers = np.unique(cells[~np.isnan(cells)])
    codes = np.where(np.isnan(cells), EMPTY, np.searchsorted(numbers, cells)).astype(np.int32)
    return Field(codes, [int(each) if each.is_integer() else each for each in numbers.tolist()])


def _sorted(field: Field) -> Field:
    """Texts that all spell numbers are in the numbers' order, so that store 9 precedes store 10."""
    numbers = np.array([as_number(value) for value in field.values])
    keys = np.array(list(map(str, field.values)), object) if np.isnan(numbers).any() else numbers
    order = np.argsort(keys, kind="stable").astype(np.int32)
    codes = spread(np.argsort(order).astype(np.int32), field.codes, EMPTY)
    return Field(codes, take(field.values, order))


def _periods(times: NDArray[Any], period: str) -> Field:
    is_known = ~np.isnat(times)
    starts, places = np.unique(
        times[is_known].astype(f"datetime64[{_UNITS[period]}]"), return_inverse=True
    )
    codes = np.full(len(times), EMPTY, np.int32)
    codes[is_known] = places
    names = list(map(str, starts))
    if period == "week":
        # A week belongs to the year of its Thursday. Python's dates end at 9999, and NumPy's don't.
        thursdays = starts + (3 - (starts.astype(np.int64) + 3) % 7) * np.timedelta64(1, "D")
        years = thursdays.astype("datetime64[Y]")
        weeks = (thursdays - years).astype(np.int64) // 7 + 1
        names = [f"{year}-W{week:02}" for year, week in zip(years, weeks, strict=True)]
    elif period == "quarter":
        months = starts.astype("datetime64[M]")
        names = [
            f"{each.astype('datetime64[Y]')}Q{each.astype(int) % 12 // 3 + 1}" for each in months
        ]
    merged = field_of(names)
    return Field(spread(merged.codes, codes, EMPTY), merged.values)


def _dates(rows: Transactions, asker: str) -> NDArray[Any]:
    times = times_in(rows, asker)
    if times.dtype.kind != "M":
        raise InvalidValue(asker + " needs dates, but the table's times are plain numbers.")
    return times


def times_in(rows: Transactions, asker: str) -> NDArray[Any]:
    """The rows' times, or an error that says what needs them."""
    if "time" not in rows.row_columns:
        raise _lacks(asker, "time")
    times: NDArray[Any] = rows.row_columns["time"]
    return times


def _lacks(asker: str, role: str) -> InvalidValue:
    return InvalidValue(
        asker
        + f" needs each row's {role}, and the table has none. Name that column as "
        + option(role)
        + " when the data is read"
        + in_python(f", or set table.{role}s")
        + "."
    )


def matching_rows(
    rows: Transactions, conditions: Mapping[Any, Any], since: Any, before: Any
) -> tuple[Mask, list[str]]:
    """The rows that meet every condition, and a note on each value that no row can have."""
    matches, notes = np.ones(len(rows), np.bool_), []
    for name, wanted in conditions.items():
        field, codes = row_values(rows, name, "where"), []
        code_of = {as_text(value): code for code, value in enumerate(field.values)} | {"": EMPTY}
        code_of_value = {value: code for code, value in enumerate(field.values)}
        is_list = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        for value in wanted if is_list else [wanted]:
            # The text "1" stands for the number 1, or the converse, only if no row has it itself.
            exact = code_of_value.get(value) if isinstance(value, Hashable) else None
            if (code := code_of.get(as_text(value)) if exact is None else exact) is not None:
                codes.append(code)
            else:
                near = suggestion(value, field.values[:10_000])
                notes.append(f"No row has {value!r:.60} as its {name!r}.{near}")
        matches &= np.isin(field.codes, codes)
    for name, bound, compare in (("since", since, np.greater_equal), ("before", before, np.less)):
        if bound is not None:
            times = times_in(rows, option(name))
            matches &= compare(times, moment(name, bound, times))
    return matches, notes


def moment(name: str, value: Any, times: NDArray[Any]) -> Any:
    """A bound on the time, of the same kind as `times`."""
    if times.dtype.kind == "M":
        text = as_text(value)
        with suppress(AmbiguousDates):
            found = parse_dates([f"{text}-01" if re.fullmatch(r"\d{4}", text) else text])[0]
            if not np.isnat(found):
                return found
    elif not math.isnan(number := as_number(value)):
        return number
    kind = (
        "a date such as '2024-12-31'" if times.dtype.kind == "M" else "a number, as the times are"
    )
    raise InvalidValue(option(name, value) + f" must be {kind}.")


def rows_by_value(field: Field) -> dict[Hashable, Positions]:
    """The rows that have each value, for the values that occur."""
    lists = ItemLists(*group(field.codes + 1, len(field.values) + 1))
    return {value: lists[code] for code, value in enumerate(field.values, 1) if len(lists[code])}
