"""How a source is read: what the user said, completed by what a sample made evident."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Literal

import attrs

Layout = Literal["baskets", "long", "onehot", "table"]

LAYOUTS: dict[Layout, str] = {
    "baskets": "one basket a line",
    "long": "one purchase a line",
    "onehot": "a column for each item",
    "table": "attribute values",
}

FILE_OPTIONS = ("encoding", "sep", "sheet", "skip", "header", "drop_lines")
CONTEXT_OPTIONS = ("customer", "time", "place", "keep", "dayfirst", "as_dates")
MONEY_OPTIONS = ("quantity", "price", "amount", "discount", "discount_rate")
ROLE_OPTIONS: dict[Layout, tuple[str, ...]] = {
    "baskets": ("basket", "item", "joiner", "status", "weight", *CONTEXT_OPTIONS),
    "long": ("basket", "item", "item_code", *MONEY_OPTIONS, "status", *CONTEXT_OPTIONS),
    "onehot": ("basket", "names", *CONTEXT_OPTIONS),
    "table": ("class_var", *CONTEXT_OPTIONS),
}

NO_COLUMNS = ("joiner", "names", "dayfirst", "as_dates")  # of those, the ones that name none
# These may be part of a basket's key although they are no columns: a line's date, and its file.
DAY, FILE = "day", "file"


@attrs.frozen(kw_only=True, repr=False)
class Plan:
    """What was decided in reading a table. It prints as the call that reads it with no guess.

    The attributes are the arguments of `read`. A role that no column has is False, and an option
    that does not apply to the source is None.

    Attributes
    ----------
    layout : {"baskets", "long", "onehot", "table"}
    encoding, sep, sheet, skip, header, drop_lines
        How the file was turned into columns.
    basket, item, item_code, quantity, price, amount, discount, discount_rate, status
        The columns in each role.
    customer, time, place, weight, keep, class_var
        Likewise.
    joiner, names, dayfirst, as_dates
    """

    layout: Layout
    encoding: str | None = None
    sep: str | None = None
    sheet: str | int | None = None
    skip: int | None = None
    header: bool | int | None = None
    drop_lines: Sequence[int] = ()
    basket: Any = None
    item: Any = None
    item_code: Hashable = None
    joiner: str | bool | None = None
    quantity: Hashable = None
    price: Hashable = None
    amount: Hashable = None
    discount: Hashable = None
    discount_rate: Hashable = None
    status: Any = None
    weight: Hashable = None
    class_var: Hashable = None
    names: Sequence[Hashable] | None = None
    customer: Hashable = None
    time: Any = None
    place: Hashable = None
    keep: Sequence[Hashable] = ()
    dayfirst: bool | None = None
    as_dates: bool | None = None
    source: str = attrs.field(default="data", eq=False)  # as it is written in a call

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for `read`, as in ``og.read(other_file, **table.plan.options)``."""
        values = {
            name: getattr(self, name)
            for name in ("layout", *FILE_OPTIONS, *ROLE_OPTIONS[self.layout])
        }
        given = {name: value for name, value in values.items() if value is not None}
        unused = {name for name in ("drop_lines", "keep") if not len(given[name])}
        if not self.skip:
            unused.add("skip")
        return {name: value for name, value in given.items() if name not in unused}

    def __repr__(self) -> str:
        arguments = (f"{name}={value!r}" for name, value in self.options.items())
        return f"og.read({', '.join([self.source, *arguments])})"


def as_columns(role: Any) -> list[Any]:
    """The columns that an option names: none, one, or those in its list."""
    if role is None or role is False:
        return []
    return list(role) if isinstance(role, list | tuple) else [role]
