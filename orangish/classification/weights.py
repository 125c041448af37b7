"""Weights of rows and of classes, as the learners take them.

The learners count rows on bitsets, so a row's weight is the number of times that it is repeated. A
class's weight is a factor, which changes decisions but is no evidence.
"""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.wording import listed
from orangish.data.table import Table
from orangish.engine.lists import Counts, Positions
from orangish.errors import InvalidValue
from orangish.items.weights import checked_weights

_MOST_REPEATED_ROWS = 200_000


def row_weights(sample_weight: Any, table: Table) -> NDArray[np.float64]:
    """Those that are given, else the table's, else ones."""
    given = table.weights if sample_weight is None else sample_weight
    if given is None or isinstance(given, Real):
        return np.full(
            len(table), 1.0 if given is None else float(checks.count("sample_weight", given))
        )
    if np.ndim(np.asarray(given)) != 1:
        raise InvalidValue("sample_weight must be a flat list, with one weight for each row.")
    weights = np.asarray(given, np.float64)
    if len(weights) and not weights.any():
        raise InvalidValue("Every sample_weight is zero. Give some rows a weight above zero.")
    return checked_weights(weights, len(table), "sample_weight")


def repeats_and_factors(
    weights: NDArray[np.float64], classes: Positions, labels: NDArray[Any], class_weight: Any
) -> tuple[Counts, NDArray[np.float64]]:
    """How often each row counts, and each class's factor. A row's mean factor is 1."""
    totals = np.bincount(classes, weights)
    if np.allclose(weights, (totals / np.bincount(classes))[classes], rtol=1e-9, atol=0):
        repeats = np.ones(len(weights), np.int64)  # these are the weights of classes
    else:
        repeats = _repeats(weights, classes)
    sizes = np.bincount(classes, repeats)
    factors = totals / sizes * _class_factors(class_weight, labels, totals)
    return repeats, (factors * sizes.sum() / (factors @ sizes)).round(12).clip(1e-9)


def _repeats(weights: NDArray[np.float64], classes: Positions) -> Counts:
    """Whole weights as they are, if their sum is small enough. Others are scaled and rounded."""
    most = max(_MOST_REPEATED_ROWS, 4 * len(weights))
    are_whole = (weights == np.rint(weights)).all()
    if are_whole and weights.sum() <= most:
        return weights.astype(np.int64)
    scaled = weights * ((most if are_whole else len(weights)) / weights.sum())
    repeats = np.empty(len(weights), np.int64)
    for label in range(classes.max() + 1):
        # Rounding the running sum carries each row's remainder on, and leaves every class a row.
        own = classes == label
        repeats[own] = np.diff(np.ceil(scaled[own].cumsum().round(9).clip(1e-9)), prepend=0)
    return repeats


def _class_factors(class_weight: Any, labels: NDArray[Any], totals: NDArray[Any]) -> NDArray[Any]:
    if class_weight is None:
        return np.ones(len(labels))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return np.asarray(1 / totals)
    if not isinstance(class_weight, Mapping):
        raise InvalidValue(f"class_weight must be 'balanced' or a dict, not {class_weight!r:.60}.")
    known = labels.tolist()
    if (unknown := [each for each in class_weight if each not in known]) and class_weight.keys() < {
        *unknown,
        *known,
    }:
        raise InvalidValue(
            f"class_weight has {listed(unknown)}, but the classes are {listed(known)}."
        )
    factors = [checks.count(f"class_weight[{each!r}]", class_weight.get(each, 1)) for each in known]
    if not any(factors):
        raise InvalidValue("class_weight is zero for every class.")
    return np.array(factors, float)
