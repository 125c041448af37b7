"""One cell of a table."""

from __future__ import annotations

import math
from numbers import Integral, Real

from orangish.common.orange_names import OrangeSpellings
from orangish.common.wording import suggestion
from orangish.errors import InvalidValue
from orangish.items.variables import (
    Binned,
    Cell,
    Continuous,
    Descriptor,
    Discrete,
    Unknown,
    as_number,
    exact_text,
)


def cell_of(variable: Descriptor, given: object) -> Cell:
    """What a column stores for a value that a user gives."""
    if isinstance(given, Value):
        given = given.cell
    if isinstance(given, Unknown):
        return given
    if given is None or (isinstance(given, Real) and given != given):
        return Unknown.DONT_KNOW
    if isinstance(given, str):
        if given in variable.positions:
            return given
        if given in ("?", "~"):
            return Unknown(given)
    if isinstance(variable, Continuous | Binned) and not math.isnan(number := as_number(given)):
        return variable.values[variable.bin_of(number)] if isinstance(variable, Binned) else number
    if isinstance(variable, Continuous):
        raise InvalidValue(f"{variable.name!r} holds numbers, and {given!r} is not one.")
    if not isinstance(variable, Discrete):
        return str(given)
    if isinstance(given, Integral) and 0 <= int(given) < len(variable.values):
        return variable.values[int(given)]
    raise InvalidValue(
        f"{given!r} is neither a value of {variable.name!r} nor the position of one."
        + (suggestion(given, variable.values) or f" Its values begin {variable.values[:5]}.")
    )


class Value(OrangeSpellings):
    """A cell together with its column's descriptor.

    Discrete values are ordered as their column lists them. An unknown one is neither less nor
    greater than any other.

    Parameters
    ----------
    variable : Descriptor
    value : str, number or None
        For a discrete column, one of its values or the position of one.
        None and ``"?"`` mean "don't know", and ``"~"`` means "don't care".

    Examples
    --------
    >>> value = Value(Discrete("lenses", ["none", "hard", "soft"]), "soft")
    >>> str(value), int(value), value == "soft", value.is_special()
    ('soft', 2, True, False)
    """

    __slots__ = ("cell", "variable")

    def __init__(self, variable: Descriptor, value: object = None) -> None:
        self.variable = variable
        self.cell: Cell = cell_of(variable, value)

    @property
    def value(self) -> str | float:
        """The text or number; ``"?"`` or ``"~"`` if it is unknown."""
        return self.cell.value if isinstance(self.cell, Unknown) else self.cell

    def is_special(self) -> bool:
        """Whether the value is unknown, of either kind."""
        return isinstance(self.cell, Unknown)

    def is_DK(self) -> bool:
        """Whether the value is "don't know"."""
        return self.cell is Unknown.DONT_KNOW

    def is_DC(self) -> bool:
        """Whether the value is "don't care"."""
        return self.cell is Unknown.DONT_CARE

    def __str__(self) -> str:
        value = self.value
        if isinstance(value, str):
            return value
        if isinstance(self.variable, Continuous) and self.variable.decimals is not None:
            return f"{value:.{self.variable.decimals}f}"
        return exact_text(value)

    def __format__(self, spec: str) -> str:
        """As a number if the column is continuous and `spec` asks for one, and else as text."""
        numeric = isinstance(self.variable, Continuous) and spec.endswith(tuple("eEfFgG%"))
        return format(float(self) if numeric else str(self), spec)

    def __repr__(self) -> str:
        return f"<Value {self.variable.name!r}={str(self)!r}>"

    def __float__(self) -> float:
        if isinstance(self.cell, str) and isinstance(self.variable, Discrete):
            return float(self.variable.positions[self.cell])
        return as_number(self.cell)

    def __int__(self) -> int:
        number = float(self)
        if not math.isfinite(number):
            raise InvalidValue(
                f"{self.variable.name!r} is {str(self)!r} here, which has no whole number. "
                "Test it with is_special() first."
            )
        return int(number)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Value):
            return self.cell == other.cell
        if isinstance(other, str):
            return other == self.value or as_number(other) == self.cell
        return float(self) == other if isinstance(other, Real) else NotImplemented

    def __lt__(self, other: object) -> bool:
        return float(self) < float(Value(self.variable, other))

    def __le__(self, other: object) -> bool:
        return float(self) <= float(Value(self.variable, other))

    def __gt__(self, other: object) -> bool:
        return float(self) > float(Value(self.variable, other))

    def __ge__(self, other: object) -> bool:
        return float(self) >= float(Value(self.variable, other))

    def __hash__(self) -> int:
        return hash(self.value)
