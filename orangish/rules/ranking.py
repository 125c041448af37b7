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
from orangish.rules.arrays import COUNTS, SIZES, STATISTICS
from orangish.rules.measures import MEASURES, measure_named
from orangish.rules.names import Quantity


def quantity_named(name: str) -> Quantity:
    """The usual spelling of a measure, a count, a side's size or a statistic."""
    name = modern_name(name) if isinstance(name, str) else name
    if name in (*COUNTS, *SIZES, *STATISTICS):
        return cast(Quantity, name)
    if str(name).startswith("n_"):
        raise InvalidValue(
            f"There is no count {name!r}.{suggestion(name, [*COUNTS, *SIZES, 'n_customers'])}"
        )
    if not (name in list(MEASURES) or suggestion(name, MEASURES)) and (
        near := suggestion(name, STATISTICS)
    ):
        raise InvalidValue(f"There is no measure {name!r}.{near}")
    return measure_named(name).name


def is_p_value(name: str) -> bool:
    """These are the quantities of which the smallest is best."""
    return name == "p_value" or (name in MEASURES and not MEASURES[name].greater_is_better)


def as_names(names: str | Iterable[str]) -> list[str]:
    """Several names, where one may be given bare."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def best_first(columns: Mapping[Any, NDArray[Any]], n: int | None = None) -> Positions:
    """The positions of the best `n` rules, or of all, by each named column in turn."""
    costs = [values if is_p_value(name) else -values for name, values in columns.items()]
    if n is None or n >= len(costs[0]):
        return stable_order(costs)
    candidates = np.flatnonzero(~(costs[0] > np.partition(costs[0], n)[n]))
    return candidates[stable_order([cost[candidates] for cost in costs])[:n]]
