"""The quantities and the money of purchase lines."""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Codes, Field, Lookup
from orangish.common.wording import counted, listed
from orangish.errors import InvalidValue, option
from orangish.formats.columns import UnreadableColumn, find_columns
from orangish.formats.layouts.lines import footer_labels, paid_back
from orangish.formats.numbers import NO_NUMBER, parse_numbers
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet

_ROLES = ("quantity", "price", "amount", "discount", "discount_rate")

Numbers = NDArray[np.float64]


class MoneyReader:
    """Reads the columns of numbers that a plan names."""

    def __init__(self, sheet: Sheet, plan: Plan) -> None:
        found = {
            role: find_columns(sheet.names, getattr(plan, role), role, sheet.name)
            for role in _ROLES
        }
        if len(found["price"] + found["amount"]) > 1 or max(map(len, found.values())) > 1:
            raise InvalidValue(
                "Give one column as "
                + option("quantity")
                + ", one as either "
                + option("price")
                + " or "
                + option("amount")
                + ", and one as "
                + option("discount")
                + "."
            )
        self.sheet = sheet
        self.columns = {role: columns[0] for role, columns in found.items() if columns}
        self.role = next((role for role in ("price", "amount") if role in self.columns), None)
        self.notes: list[str] = []
        self._numbers: dict[str, Lookup] = {}

    def read(self) -> None:
        """Get the numbers of all lines, with NaN where there is none."""
        roles = [role for role in self.columns if self.role or role == "quantity"]
        self._numbers = {
            role: numbers_in(self.sheet, self.columns[role], role).narrowed() for role in roles
        }
        for role in self._numbers.keys() & {"discount", "discount_rate"}:
            # Some tills write it with a minus.
            self._numbers[role] = self._numbers[role].mapped(np.nan_to_num).mapped(np.abs)
        if (rates := self._numbers.get("discount_rate")) is not None:
            written = self.sheet.field(self.columns["discount_rate"]).values
            if any("%" in str(each) for each in written) or rates.values.max(initial=0) > 1:
                self._numbers["discount_rate"] = rates.mapped(lambda each: each / 100)

    def reasons_to_drop(self, items: Field, baskets: Codes) -> dict[str, NDArray[np.bool_]]:
        """The words for a note, each with the lines that are no purchases for that reason."""
        reasons = {}
        if (quantities := self._numbers.get("quantity")) is not None:
            name = self.sheet.names[self.columns["quantity"]]
            reasons[f"whose {name!r} is zero or less"] = quantities.where(lambda each: each <= 0)
            if footers := footer_labels(items, baskets, quantities):
                labels = listed([items.values[each] for each in footers])
                is_footer = np.isin(items.codes, footers)
                reasons[f"of totals or payments, with no {name!r}: {labels}"] = is_footer
        # Beside a quantity, a negative price is an adjustment of the books.
        if self.role == "amount" or (self.role and quantities is None):
            reasons["whose money was paid back"] = paid_back(items, self._numbers[self.role])
        return reasons

    def fill_gaps(self, kept: NDArray[np.bool_] | slice) -> None:
        for role, value, sentence in (
            ("quantity", 1, "Kept {} with no quantity."),
            (self.role, 0, f"Counted no money for {{}} with no {self.role}."),
        ):
            if role in self._numbers and (is_blank := self._numbers[role].where(np.isnan)).any():
                self._numbers[role] = self._numbers[role].mapped(partial(np.nan_to_num, nan=value))
                if n_lines := int(np.count_nonzero(is_blank[kept])):
                    self.notes.append(sentence.format(counted(n_lines, "line")))

    def of_lines(self, lines: NDArray[np.intp]) -> tuple[Numbers | None, Numbers | None]:
        """The quantities of these lines, and what was paid for each."""
        own = {role: numbers[lines] for role, numbers in self._numbers.items()}
        if self.role is None:
            return own.get("quantity"), None
        paid = own[self.role]
        if self.role == "price" and "quantity" in own:
            paid = paid * own["quantity"]
        if "discount_rate" in own:
            paid = paid * (1 - own["discount_rate"])
        return own.get("quantity"), paid - own["discount"] if "discount" in own else paid


def numbers_in(sheet: Sheet, column: int, role: str) -> Lookup:
    """A column of finite numbers, with NaN for empty cells."""
    numbers = sheet.number_lookup(column)
    if numbers is not None and not np.isinf(numbers.values).any():
        return numbers
    field = sheet.field(column)
    texts = [str(value).strip() for value in field.values]
    parsed = parse_numbers(texts, sheet.decimal)
    problems = {
        code: "is not a number"
        for code in np.flatnonzero(~np.isfinite(parsed.values)).tolist()
        if texts[code] not in NO_NUMBER
    }
    if parsed.doubtful and role != "quantity":
        problems[texts.index(parsed.doubtful)] = "has a comma that could mark decimals or thousands"
    if problems:
        code = min(problems)
        raise UnreadableColumn.of(
            role,
            f"{sheet.place(field.first_row(code))}: the {role} {texts[code]!r:.60} in column "
            f"{sheet.names[column]!r} {problems[code]}. Correct it, or give "
            + option(role, False)
            + ".",
        )
    return Lookup.of(parsed.values, field.codes, np.nan)
