"""The one order in which rules are ranked: the best first, NaN last, ties as they stand."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from orangish.common.orange_names import modern_name
from orangish.common.wording import suggestion
from orangish.engine.interruptible_sort import stable_order
from orangish.engine.lists import Positions
from orangish.errors import InvalidValue
from orangish.rules.arrays import COUNTS, SIZES
from orangish.rules.measures import MEASURES
from orangish.rules.names import Quantity
from orangish.rules.statistics import STATISTICS, statistic_named


def quantity_named(name: str) -> Quantity:
    """The usual spelling of a measure, a count, a side's size or a statistic."""
    name = modern_name(name) if isinstance(name, str) else name
    known = [*MEASURES, *COUNTS, *SIZES, *STATISTICS]
    if name not in known and not statistic_named(name):
        hint = (
            isinstance(name, str) and suggestion(name, known)
        ) or f" They are {', '.join(known)}."
        raise InvalidValue(f"There is no measure {name!r}.{hint}")
    return cast(Quantity, name)


def check_known(name: str, known: Container[str], noun: str) -> None:
    """Refuse to rank by a statistic that would be NaN throughout."""
    if (statistic := statistic_named(name)) and name not in known:
        raise InvalidValue(
            f"These {noun}s have no {name}, so they cannot be ranked by it. It comes from "
            f"{statistic.source}."
        )


def is_p_value(name: str) -> bool:
    """These are the quantities of which the smallest is best."""
    declared = MEASURES.get(name) or statistic_named(name)
    return declared is not None and not declared.greater_is_better


def neutral_value(name: str) -> float | None:
    """What a quantity is where there is no link, if that is fixed."""
    declared = MEASURES.get(name) or statistic_named(name)
    return declared.neutral if declared else None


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
