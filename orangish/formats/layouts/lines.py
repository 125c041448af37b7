"""Lines of an export that are not simply one purchase each."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import lower_to_least
from orangish.common.fields import EMPTY, Codes, Field, Lookup, spread, stretches

_FEWEST_KEYS = 10  # fewer could all be single by chance
_MOST_FOOTERS = 10  # labels, such as a total and the ways to pay


def filled_down(keys: Field) -> Field:
    """Some systems write an order's number on its first line alone. Then no number repeats."""
    n_lines, n_keys = len(keys), len(keys.values)
    if not _FEWEST_KEYS <= n_keys < 0.9 * n_lines or keys.codes[0] == EMPTY:
        return keys
    is_known = keys.codes != EMPTY
    if np.count_nonzero(is_known) > n_keys:
        return keys
    return Field(keys.codes[is_known][np.cumsum(is_known) - 1], keys.values)


def footer_labels(items: Field, baskets: Codes, quantities: Lookup) -> list[int]:
    """The codes of the few labels that never have a quantity, if nearly every receipt has one."""
    is_blank = quantities.where(np.isnan)
    if not is_blank.any():
        return []
    is_footer = np.bincount(items.codes[~is_blank] + 1, minlength=len(items.values) + 1)[1:] == 0
    lines = spread(is_footer, items.codes, False)
    others = ~lines & (items.codes != EMPTY)
    is_clear = (
        is_footer.sum() <= min(_MOST_FOOTERS, len(is_footer) / 2)
        and is_blank[others].sum() <= 0.05 * others.sum()
        and len(np.unique(baskets[lines])) >= max(2, 0.9 * (baskets.max() + 1))
    )
    return np.flatnonzero(is_footer).tolist() if is_clear else []


def paid_back(items: Field, money: Lookup) -> NDArray[np.bool_]:
    """The lines that give back about what their item sells for. A coupon gives back less."""
    is_negative = money.where(lambda each: each < 0)
    if not is_negative.any():
        return is_negative
    cheapest = np.full(len(items.values) + 1, np.inf)
    prices = money.mapped(lambda each: np.where(each > 0, each, np.inf))
    for lines in stretches(len(money)):
        lower_to_least(cheapest, np.ascontiguousarray(items.codes[lines]), prices[lines])
    negative = np.flatnonzero(is_negative)
    is_negative[negative] = -money[negative] >= 0.9 * cheapest[items.codes[negative]]
    return is_negative
