"""ARMxtend's `association_rules`: from a frame of frequent itemsets to a frame of rules."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from orangish.associate.armxtend_itemsets import FrameItemsets
from orangish.common import checks
from orangish.engine.itemsets.query import RESULT_LIMIT
from orangish.engine.lists import Counts, Mask
from orangish.engine.rules.matching import ABSENT
from orangish.errors import InvalidValue, TooManyResults
from orangish.extras import require
from orangish.rules.measures import MEASURES, Floats

if TYPE_CHECKING:
    import pandas

Metric = Literal["support", "confidence", "lift", "leverage", "conviction", "certainty_factor"]

_METRICS = get_args(Metric)
_SIDE_SUPPORTS = ("antecedent support", "consequent support")
_CHUNK = 1 << 18  # candidate rules weighed at once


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
    if not isinstance(min_threshold, numbers.Real) or math.isnan(min_threshold):
        raise InvalidValue(f"min_threshold must be a number, such as 0.8, not {min_threshold!r}.")
    itemsets = FrameItemsets(df)
    threshold = float(min_threshold)
    if support_only:
        return pd.DataFrame(_with_support_only(itemsets, threshold))
    return pd.DataFrame(_with_all_metrics(itemsets, metric, threshold), copy=False)


def _with_all_metrics(itemsets: FrameItemsets, metric: str, threshold: float) -> dict[str, Any]:
    kept, n_rules = [np.empty((3, 0), np.int64)], 0
    for splits in _splits(itemsets):
        kept.append(splits[:, _meets(metric, threshold, itemsets.supports[splits], itemsets.error)])
        n_rules += kept[-1].shape[1]
        _check_size(n_rules)
    rules = np.concatenate(kept, axis=1)
    rules = rules[:, np.argsort(rules[2], kind="stable")]
    left, right, both = itemsets.supports[rules]
    return {
        "antecedents": itemsets.sets[rules[0]],
        "consequents": itemsets.sets[rules[1]],
        **dict(zip(_SIDE_SUPPORTS, (left, right), strict=True)),
        **{name: MEASURES[name].compute(left, right, both, 1.0) for name in _METRICS},
    }


def _with_support_only(itemsets: FrameItemsets, threshold: float) -> dict[str, Any]:
    sizes = itemsets.lists.sizes
    chosen = np.flatnonzero((sizes > 1) & (itemsets.supports >= threshold * (1 - itemsets.error)))
    n_splits = [2**size - 2 for size in sizes[chosen].tolist()]
    _check_size(sum(n_splits))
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


def _splits(itemsets: FrameItemsets) -> Iterator[Counts]:
    """Every candidate rule, in chunks: the frame's rows of its left, its right and its whole."""
    sizes = itemsets.lists.sizes
    for size in np.unique(sizes[sizes > 1]).tolist():
        wholes = np.flatnonzero(sizes == size)
        if 2**size - 1 > len(sizes):
            raise itemsets.missing_subset(wholes[0])
        lefts = _left_masks(size)
        step = max(1, _CHUNK >> size)
        for start in range(0, len(wholes), step):
            some = wholes[start : start + step]
            rows = itemsets.subset_rows(some, size)
            left, right = rows[:, lefts], rows[:, 2**size - 1 - lefts]
            incomplete = (left == ABSENT).any(axis=1)
            if incomplete.any():
                raise itemsets.missing_subset(some[incomplete][0])
            yield np.stack([left.ravel(), right.ravel(), np.repeat(some, len(lefts))])


def _left_masks(size: int) -> Counts:
    """The proper subsets as bit masks: the longest first, then in the order of their items."""
    bits = [1 << place for place in range(size)]
    subsets = (
        sum(some) for length in range(size - 1, 0, -1) for some in combinations(bits, length)
    )
    return np.fromiter(subsets, np.int64)


def _meets(metric: str, threshold: float, supports: NDArray[Any], error: float) -> Mask:
    # Every metric grows with the joint support, and subtraction magnifies its rounding error.
    left, right, both = supports
    generous = np.minimum(both * (1 + error), np.minimum(left, right))
    values: Floats = MEASURES[metric].compute(left, right, generous, 1.0)
    return values >= threshold * (1 - math.copysign(error, threshold))


def _check_size(n_rules: int) -> None:
    if n_rules > RESULT_LIMIT:
        raise TooManyResults(
            f"These itemsets give more than {RESULT_LIMIT:,} rules. Raise min_threshold, or mine "
            "with a higher support or a smaller max_size."
        )
