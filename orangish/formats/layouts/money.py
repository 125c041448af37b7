"""The quantities and the money of purchase lines."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import spread
from orangish.common.wording import counted
from orangish.errors import InvalidValue, option
from orangish.formats.columns import UnreadableColumn, find_columns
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

    @cached_property
    def stated(self) -> Numbers | None:
        """The price or the amount of all lines, as it is written."""
        return self._numbers(self.role) if self.role else None

    def quantities(self) -> Numbers | None:
        """Those of all lines, with NaN where there is none."""
        return self._numbers("quantity") if "quantity" in self.columns else None

    def of_lines(
        self, quantities: Numbers | None, kept: Any
    ) -> tuple[Numbers | None, Numbers | None]:
        """The quantities of the `kept` lines, and what was paid for each."""
        if quantities is not None:
            quantities = self._filled(quantities[kept], 1, "Kept {} with no quantity.")
        if self.stated is None:
            return quantities, None
        sentence = f"Counted no money for {{}} with no {self.role}."
        paid = self._filled(self.stated[kept], 0, sentence)
        if self.role == "price" and quantities is not None:
            paid = paid * quantities
        if "discount_rate" in self.columns:
            paid = paid * (1 - self._rates()[kept])
        if "discount" in self.columns:  # some tills write it with a minus
            paid = paid - np.abs(np.nan_to_num(self._numbers("discount")[kept]))
        return quantities, paid

    def _rates(self) -> Numbers:
        rates, column = (
            np.abs(np.nan_to_num(self._numbers("discount_rate"))),
            self.columns["discount_rate"],
        )
        has_sign = any("%" in str(each) for each in self.sheet.field(column).values)
        return rates / 100 if has_sign or rates.max(initial=0) > 1 else rates

    def _filled(self, numbers: Numbers, value: float, sentence: str) -> Numbers:
        is_blank = np.isnan(numbers)
        if not is_blank.any():
            return numbers
        self.notes.append(sentence.format(counted(int(is_blank.sum()), "line")))
        return np.where(is_blank, value, numbers)

    def _numbers(self, role: str) -> Numbers:
        return numbers_in(self.sheet, self.columns[role], role)


def numbers_in(sheet: Sheet, column: int, role: str) -> Numbers:
    """A column of finite numbers, with NaN for empty cells."""
    numbers = sheet.numbers(column)
    if numbers is not None and not np.isinf(numbers).any():
        return numbers.astype(np.float64)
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
    return spread(parsed.values, field.codes, np.nan)
