"""ARMxtend's `association_rules`: from a frame of frequent itemsets to a frame of rules."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal, get_args

import attrs
import numpy as np

from orangish.associate.armxtend_itemsets import FrameItemsets, too_many_rules
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.engine.itemsets.query import RESULT_LIMIT
from orangish.engine.lists import Mask
from orangish.errors import InvalidValue
from orangish.extras import require
from orangish.rules.measures import MEASURES, Floats

if TYPE_CHECKING:
    import pandas

Metric = Literal["support", "confidence", "lift", "leverage", "conviction", "certainty_factor"]

OfSupports = Callable[[Floats, Floats, Floats], Floats]  # the left, right and joint ones

_METRICS = get_args(Metric)
_SIDE_SUPPORTS = ("antecedent support", "consequent support")


@within_memory
def association_rules(
    df: pandas.DataFrame,
    metric: Metric = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
) -> pandas.DataFrame:
    """Make rules from frequent itemsets that are already mined, as ARMxtend does.

    Parameters
    ----------
    df : pandas.DataFrame
        The columns ``support`` and ``itemsets``, as from `Itemsets.to_pandas` or from
        mlxtend's ``apriori`` and ``fpgrowth``.
    metric : str
        ``"support"``, ``"confidence"``, ``"lift"``, ``"leverage"``, ``"conviction"`` or
        ``"certainty_factor"``.
    min_threshold : float
        The least value of `metric`. A value within rounding error of it meets it.
    support_only : bool
        Apply the threshold to support and leave the other numbers NaN, so that `df` need not
        hold the subsets of its itemsets.

    Returns
    -------
    pandas.DataFrame
        ``antecedents`` and ``consequents`` (frozensets), their supports, and the six metrics.
        Rows follow the itemsets of `df`, longest antecedent first.

    Examples
    --------
    >>> import pandas as pd
    >>> df = pd.DataFrame({"support": [0.5, 0.8, 0.3], "itemsets": [{"a"}, {"b"}, {"a", "b"}]})
    >>> association_rules(df, min_threshold=0.5)["confidence"].tolist()
    [0.6]
    """
    pd = require("pandas", "association_rules")
    checks.one_of(*_METRICS)("metric", metric)
    threshold, itemsets = checked_threshold(min_threshold), FrameItemsets(df)
    if support_only:
        return pd.DataFrame(with_support_only(itemsets, threshold))
    return pd.DataFrame(_with_all_metrics(itemsets, metric, threshold), copy=False)


def _with_all_metrics(itemsets: FrameItemsets, metric: str, threshold: float) -> dict[str, Any]:
    keep = partial(meets, of_supports(metric), threshold, itemsets.error)
    rules = itemsets.rules(keep, {metric: threshold})
    left, right, both = itemsets.supports[rules]
    return {
        "antecedents": itemsets.sets[rules[0]],
        "consequents": itemsets.sets[rules[1]],
        **dict(zip(_SIDE_SUPPORTS, (left, right), strict=True)),
        **{name: MEASURES[name].compute(left, right, both, 1.0) for name in _METRICS},
    }


def with_support_only(itemsets: FrameItemsets, threshold: float) -> dict[str, Any]:
    sizes = itemsets.lists.sizes
    chosen = np.flatnonzero((sizes > 1) & (itemsets.supports >= threshold * (1 - itemsets.error)))
    n_splits = [2**size - 2 for size in sizes[chosen].tolist()]
    if sum(n_splits) > RESULT_LIMIT:
        raise too_many_rules()
    lefts: list[frozenset[Any]] = []
    for labels in itemsets.lists.take(chosen).tuples(itemsets.labels):
        for size in range(len(labels) - 1, 0, -1):
            lefts += map(frozenset, combinations(labels, size))
    wholes = np.repeat(chosen, n_splits)
    antecedents = np.fromiter(lefts, object, len(lefts))
    return {
        "antecedents": antecedents,
        "consequents": itemsets.sets[wholes] - antecedents,
        **{name: np.full(len(lefts), np.nan) for name in (*_SIDE_SUPPORTS, *_METRICS)},
        "support": itemsets.supports[wholes],
    }


def of_supports(name: str) -> OfSupports:
    # Supports that were rounded, or that skip unknown cells, need not make a two-by-two table.
    measure = attrs.evolve(MEASURES[name], needs_table=False)
    return lambda left, right, both: measure.compute(left, right, both, 1.0)


def meets(
    measure: OfSupports,
    threshold: float,
    error: float,
    left: Floats,
    right: Floats,
    both: Floats,
) -> Mask:
    """Which rules meet a threshold, if their supports may be off by a relative `error`."""
    # Every metric grows with the joint support, and subtraction magnifies its rounding error.
    generous = np.minimum(both * (1 + error), np.minimum(left, right))
    return measure(left, right, generous) >= threshold * (1 - math.copysign(error, threshold))


def checked_threshold(min_threshold: Any) -> float:
    if not isinstance(min_threshold, numbers.Real) or math.isnan(min_threshold):
        raise InvalidValue(f"min_threshold must be a number, such as 0.8, not {min_threshold!r}.")
    return float(min_threshold)
