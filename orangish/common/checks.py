"""Checks of arguments. Each takes an option's name and value, and returns the value to use."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from orangish.common.wording import suggestion
from orangish.errors import InvalidType, InvalidValue, option

Checked = TypeVar("Checked")
Choice = TypeVar("Choice", bound=str)
Check = Callable[[str, Any], Checked]


def optional(check: Check[Checked]) -> Check[Checked | None]:
    return lambda name, value: None if value is None else check(name, value)


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InvalidType(option(name) + f" must be a number, not {value!r}.")
    if value != value:
        raise InvalidValue(option(name) + " must be a number, not NaN.")
    try:
        return float(value)
    except OverflowError:
        return -math.inf if value < 0 else math.inf


def share(name: str, value: Any, advice: str = "") -> float:
    checked = number(name, value)
    if not 0 <= checked <= 1:
        percent = f" For {checked:g}%, give {checked / 100:g}." if 1 < checked <= 100 else ""
        raise InvalidValue(option(name) + f" must be from 0 to 1, not {value!r}.{percent}" + advice)
    return checked


def share_of_rows(name: str, value: Any) -> float:
    if number(name, value) <= 1:
        return share(name, value)
    return share(name, value, " For a number of rows, use " + option("min_count", value) + ".")


def count(name: str, value: Any) -> float:
    """A number of rows, which weights can make fractional."""
    checked = number(name, value)
    if not 0 <= checked < math.inf:
        raise InvalidValue(option(name) + f" must be a number of rows, 0 or more, not {value!r}.")
    return int(checked) if checked.is_integer() else checked


def whole_number(name: str, value: Any, least: int = 1, most: int | None = None) -> int:
    """A float such as 2.0 or 1e6 will do."""
    allowed = f"{least} or more" if most is None else f"from {least} to {most:,}"
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    is_whole = is_number and (isinstance(value, Integral) or float(value).is_integer())
    if not is_whole or value < least or (most is not None and value > most):
        error = InvalidValue if is_number else InvalidType
        raise error(option(name) + f" must be a whole number, {allowed}, not {value!r}.")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise InvalidType(option(name) + f" must be True or False, not {value!r}.")
    return bool(value)


def one_of(*choices: Choice) -> Check[Choice]:
    def check(name: str, value: Any) -> Choice:
        if not isinstance(value, str) or value not in choices:
            allowed, near = ", ".join(map(repr, choices)), suggestion(value, choices)
            raise InvalidValue(option(name) + f" must be one of {allowed}, not {value!r}.{near}")
        return choices[choices.index(value)]

    return check


def labels(name: str, value: Any) -> tuple[Hashable, ...]:
    """A collection of labels. A lone text or number stands for itself, never for its letters."""
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    checked = tuple(value) if several else (value,)
    try:
        hash(checked)
    except TypeError:
        raise InvalidType(
            option(name) + f" must be a flat list of labels, not {value!r}."
        ) from None
    return checked
