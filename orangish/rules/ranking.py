"""The one order in which rules are ranked: the best first, NaN last, ties as they stand."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from orangish.common.orange_names import modern_name
from orangish.common.wording import suggestion
from orangish.engine.interruptible_sort import stable_order
from orangish.engine.lists import Positions
from orangish.errors import InvalidValue
from orangish.rules.arrays import COUNTS, SIZES
from orangish.rules.measures import MEASURES, measure_named
from orangish.rules.names import Quantity


def quantity_named(name: str) -> Quantity:
    """The usual spelling of a measure, a count or a side's size."""
    name = modern_name(name) if isinstance(name, str) else name
    if name in COUNTS or name in SIZES:
        return cast(Quantity, name)
    if str(name).startswith("n_"):
        raise InvalidValue(f"There is no count {name!r}.{suggestion(name, COUNTS + SIZES)}")
    return measure_named(name).name


def as_names(names: str | Iterable[str]) -> list[str]:
    """Several names, where one may be given bare."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def best_first(columns: Mapping[Any, NDArray[Any]], n: int | None = None) -> Positions:
    """The positions of the best `n` rules, or of all, by each named column in turn."""
    costs = [
        values if name in MEASURES and not MEASURES[name].greater_is_better else -values
        for name, values in columns.items()
    ]
    if n is None or n >= len(costs[0]):
        return stable_order(costs)
    candidates = np.flatnonzero(~(costs[0] > np.partition(costs[0], n)[n]))
    return candidates[stable_order([cost[candidates] for cost in costs])[:n]]
