"""Row weights: checked, and scaled to integers."""

from __future__ import annotations

import math
from collections.abc import Iterator, ValuesView
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts
from orangish.errors import InvalidType, InvalidValue

Weights = NDArray[np.float64]

_EXACT_BITS = 53  # float64 holds every integer below 2**53
_DECIMAL_BITS = 50  # below this, rounding a decimal times a power of ten gives its true digits
_MOST_DECIMALS = 22  # 10**22 is the greatest power of ten that float64 holds
_LEAST_TOTAL, _GREATEST_TOTAL = 1e-75, 1e75  # measures multiply up to four counts


def checked_weights(given: Any, n_rows: int, option: str) -> Weights:
    """One finite weight of zero or more for each row, in a new array."""
    try:
        if isinstance(given, Iterator | ValuesView):
            given = list(given)
        elif hasattr(given, "filled"):  # a masked array
            given = given.astype(np.float64).filled(math.nan)
        weights = np.array(given, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidType(f"{option} must hold one number for each row: {error}.") from None
    if weights.ndim != 1:
        what = repr(given) if weights.ndim == 0 else f"an array of shape {weights.shape}"
        raise InvalidType(
            f"{option} must hold one weight for each row, but is {what}. "
            "Options such as support are given by name."
        )
    if len(weights) != n_rows:
        raise InvalidValue(
            f"{option} has {len(weights):,} weights, but the data has {n_rows:,} rows. "
            "Give one for each row."
        )
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad):
        weight = "missing" if np.isnan(weights[bad[0]]) else weights[bad[0]]
        raise InvalidValue(
            f"{option}: the weight of row {bad[0]} is {weight}. "
            "Give every row a finite weight of zero or more."
        )
    return weights


@attrs.frozen
class Scale:
    """What the weights were multiplied by to make them whole; None if there are no weights.

    With rounded counts, a value that falls short of a threshold by the share `slack` meets it.
    """

    factor: float | None = None
    slack: float = attrs.field(default=0, repr=False)

    def unscaled(self, counts: Any) -> Any:
        """The engine's counts as users see them: numbers of rows, or sums of weights."""
        return counts if self.factor is None else counts / self.factor


def scaled(weights: Weights) -> tuple[Counts, Scale]:
    """Integers in proportion to the weights, with a sum below 2**53, and the factor applied.

    Whole numbers and short decimals are scaled exactly, so that three weights of 0.1 are 0.3 of
    ten. A positive weight never becomes zero.

    Examples
    --------
    >>> whole, scale = scaled(np.array([0.1, 0.7, 2.0]))
    >>> whole.tolist(), scale.factor
    ([1, 7, 20], 10.0)
    """
    if not len(weights):
        return np.zeros(0, np.int64), Scale(1.0)
    with np.errstate(over="ignore"):
        total = float(weights.sum())
    if not _LEAST_TOTAL <= total <= _GREATEST_TOTAL:
        remedy = "Rescale them." if total else "Give some row a positive weight."
        raise InvalidValue(
            f"The weights add up to {total:g}, but their sum must be from {_LEAST_TOTAL:g} "
            f"to {_GREATEST_TOTAL:g}. {remedy}"
        )
    if total < 2**_EXACT_BITS and np.array_equal(weights, np.rint(weights)):
        return weights.astype(np.int64), Scale(1.0)

    decimals = min(math.floor(math.log10(2**_DECIMAL_BITS / total)), _MOST_DECIMALS)
    if decimals > 0:
        power = 10**decimals
        digits = np.rint(weights * float(power)).astype(np.int64)
        if np.array_equal(digits / float(power), weights):
            common = math.gcd(int(np.gcd.reduce(digits)), power)
            return digits // common, Scale(float(power // common))

    scale = math.ldexp(1, _EXACT_BITS - 1 - math.frexp(total)[1])  # a bit to spare for rounding up
    return np.maximum(np.rint(weights * scale), weights > 0).astype(np.int64), Scale(scale)
