"""Customers, times, places and kept columns: what a plan asks for beside the items."""

from __future__ import annotations

from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import first_known, lower_to_least
from orangish.common.fields import Codes, Field, spread, stretches
from orangish.common.wording import counted, listed
from orangish.errors import InvalidValue, option
from orangish.formats.columns import MISSING_WORDS, coded_column, find_columns
from orangish.formats.dates import TIME_TYPE
from orangish.formats.layouts.times import TimesOf, in_true_order, times_of_lines
from orangish.formats.parsed import Column, Context
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet, as_text

_NEVER = np.iinfo(np.int64).max
NOBODY = frozenset(["guest", "anonymous", "unknown", "none"])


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
        times = self._times(grouping, customers) if self.time else None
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
        field = self.sheet.labels(column)
        nobody = [
            each
            for each in field.values
            if isinstance(each, str) and (each in MISSING_WORDS or each.casefold() in NOBODY)
        ]
        if nobody:
            self.notes.append(
                f"Read {listed(nobody)} in {self.sheet.names[column]!r} as no customer."
            )
            field = field.mapped(lambda each: None if each in nobody else each)
        return self._first_known(field, column, grouping).compact()

    def _times(self, grouping: Grouping | None, customers: Field | None) -> NDArray[Any]:
        times, offsets = times_of_lines(self.sheet, self.time, self.plan)
        earliest = _earliest(times, grouping)
        if offsets is None:
            return earliest
        instants = _earliest(lambda lines: times(lines) - offsets[lines], grouping)
        return in_true_order(earliest, earliest - instants, customers)


def _earliest(times: TimesOf, grouping: Grouping | None) -> NDArray[Any]:
    if grouping is None:
        return times(slice(None)).copy()  # it may be a frame's own memory
    are_dates = times(slice(0)).dtype.kind == "M"
    never = _NEVER if are_dates else np.inf
    earliest = np.full(grouping.n_rows, never)
    for lines in stretches(len(grouping.row_of_line)):
        own = times(lines)
        # As a whole number NaT is the least, and it must lose.
        numbers = np.where(np.isnat(own), never, own.view(np.int64)) if are_dates else own
        lower_to_least(earliest, grouping.row_of_line[lines], np.ascontiguousarray(numbers))
    earliest = earliest[grouping.is_left]
    is_unknown = earliest == never
    earliest = earliest.view(TIME_TYPE) if are_dates else earliest
    earliest[is_unknown] = "NaT" if are_dates else np.nan
    return earliest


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
