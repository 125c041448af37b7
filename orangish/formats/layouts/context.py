"""Customers, times, places and kept columns: what a plan asks for beside the items."""

from __future__ import annotations

from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import first_known
from orangish.common.fields import Codes, Field, spread
from orangish.common.wording import counted, listed
from orangish.errors import FormatError, InvalidValue, option
from orangish.formats.columns import MISSING_WORDS, coded_column, find_columns
from orangish.formats.dates import TIME_TYPE, AmbiguousDates, parse_dates
from orangish.formats.numbers import NO_NUMBER, is_number, parse_numbers
from orangish.formats.parsed import Column, Context
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet, as_text

_NEVER = np.iinfo(np.int64).max
_NOBODY = frozenset(["guest", "anonymous", "unknown", "none"])


class UnreadableColumn(FormatError):
    """A cell does not fit its column's `role`. A role that was only guessed is then given up."""

    role = ""

    @classmethod
    def of(cls, role: str, message: str) -> UnreadableColumn:
        error = cls(message)
        error.role = role
        return error


@attrs.frozen(eq=False)
class Grouping:
    """The row that each line belongs to, or EMPTY; and which of the rows are left in the end."""

    row_of_line: Codes
    n_rows: int
    is_left: NDArray[np.bool_] | slice


class ContextReader:
    """Reads the context of a sheet's rows or, with a `Grouping`, of the baskets of its lines."""

    def __init__(self, sheet: Sheet, plan: Plan) -> None:
        self.sheet, self.plan = sheet, plan
        self.customer, self.time, self.place, keep = (
            find_columns(sheet.names, getattr(plan, role), role, sheet.name)
            for role in ("customer", "time", "place", "keep")
        )
        self.keep = list(dict.fromkeys([*keep, *self.place]))
        if len(self.customer) > 1 or len(self.place) > 1 or len(self.time) > 2:
            raise InvalidValue(
                option("customer")
                + " and "
                + option("place")
                + " take one column each, and "
                + option("time")
                + " one, or a date and a time of day."
            )
        self.columns = [*self.customer, *self.time, *self.keep]
        self.notes: list[str] = []

    def read(self, grouping: Grouping | None = None) -> Context:
        self.sheet.prefetch(self.columns)
        customers = self._customers(grouping) if self.customer else None
        times = self._times(grouping) if self.time else None
        fields = {
            column: self._first_known(self.sheet.field(column), column, grouping).compact()
            for column in self.keep
        }
        kept = [_kept(str(self.sheet.names[column]), field) for column, field in fields.items()]
        return Context(customers, times, kept, fields[self.place[0]] if self.place else None)

    def _first_known(self, field: Field, column: int, grouping: Grouping | None) -> Field:
        if grouping is None:
            return field
        first, differs = first_known(
            grouping.row_of_line, grouping.n_rows, np.ascontiguousarray(field.codes)
        )
        if n_differing := int(differs[grouping.is_left].sum()):
            self.notes.append(
                f"Took the first {self.sheet.names[column]!r} of {counted(n_differing, 'basket')} "
                "whose lines differ in it."
            )
        return Field(first[grouping.is_left], field.values)

    def _customers(self, grouping: Grouping | None) -> Field:
        (column,) = self.customer
        field = self.sheet.field(column)
        nobody = [
            each
            for each in field.values
            if isinstance(each, str) and (each in MISSING_WORDS or each.casefold() in _NOBODY)
        ]
        if nobody:
            self.notes.append(
                f"Read {listed(nobody)} in {self.sheet.names[column]!r} as no customer."
            )
            field = field.mapped(lambda each: None if each in nobody else each)
        return self._first_known(field, column, grouping).compact()

    def _times(self, grouping: Grouping | None) -> NDArray[Any]:
        times = self._times_of_lines()
        if grouping is None:
            return times
        # As whole numbers, since NumPy is slow to gather dates. NaT is the least, and must lose.
        numbers = (
            times
            if times.dtype.kind == "f"
            else np.where(np.isnat(times), _NEVER, times.view(np.int64))
        )
        earliest = np.full(grouping.n_rows + 1, np.nan if times.dtype.kind == "f" else _NEVER)
        np.fmin.at(earliest, grouping.row_of_line, numbers)  # lines with no row go to the last
        earliest = earliest[:-1][grouping.is_left]
        return (
            earliest
            if times.dtype.kind == "f"
            else np.where(earliest == _NEVER, np.datetime64("NaT"), earliest.view(TIME_TYPE))
        )

    def _times_of_lines(self) -> NDArray[Any]:
        sheet, column = self.sheet, self.time[0]
        times = sheet.dates(column)
        if times is None and len(self.time) == 1 and (numbers := sheet.numbers(column)) is not None:
            return numbers.astype(np.float64)
        if times is None:
            times = self._parsed(column, "", may_be_numbers=len(self.time) == 1)
        if len(self.time) == 2:
            clocks = self._parsed(self.time[1], "1970-01-01 ", may_be_numbers=False)
            since_midnight = np.where(
                np.isnat(clocks), np.timedelta64(0), clocks - np.datetime64(0, "us")
            )
            return np.asarray(times.astype("datetime64[D]") + since_midnight, TIME_TYPE)
        return times

    def _parsed(self, column: int, prefix: str, may_be_numbers: bool) -> NDArray[Any]:
        name = self.sheet.names[column]
        field = self.sheet.field(column)
        if not (self.sheet.is_text and NO_NUMBER.isdisjoint(field.values)):
            field = field.mapped(lambda each: None if as_text(each) in NO_NUMBER else as_text(each))
        texts = [prefix + str(each) for each in field.values]
        if may_be_numbers and texts and all(map(is_number, texts)):
            return spread(parse_numbers(texts, self.sheet.decimal).values, field.codes, np.nan)
        try:
            times = parse_dates(texts, self.plan.dayfirst)
        except AmbiguousDates as error:
            raise UnreadableColumn.of(
                "time",
                f"In column {name!r} of {self.sheet.name}, {error.args[0]!r} could have the day or "
                "the month first, and no date in it decides. Say which with "
                + option("dayfirst", True)
                + " or "
                + option("dayfirst", False)
                + ".",
            ) from None
        if np.isnat(times).any():
            code = int(np.isnat(times).argmax())
            raise UnreadableColumn.of(
                "time",
                f"{self.sheet.place(field.first_row(code))}: {field.values[code]!r:.60} in column "
                f"{name!r} is no date or time that fits the others. "
                "Correct it, or write dates as 2024-12-31.",
            )
        return spread(times, field.codes, "NaT")


def _kept(name: str, field: Field) -> Column:
    if field.values and all(
        type(each) in (int, float) and abs(cast(float, each)) < 2**53 for each in field.values
    ):
        return Column(
            name,
            "continuous",
            "meta",
            spread(np.array(field.values, float), field.codes, np.nan),
        )
    field = field.mapped(as_text)
    return coded_column(name, "discrete", "meta", field, sorted(map(str, field.values)))
