"""Data too large for one machine: findings come from a sample, and are counted on all of it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, Protocol, TypeVar, cast

import attrs
import numpy as np

from orangish.data.table import Table
from orangish.engine.running import Runner
from orangish.rules.arrays import RuleArrays
from orangish.rules.kinds import kind_of
from orangish.rules.tested import SignificanceTest

Result = TypeVar("Result")

_SUMS = ("n_customers", "n_anonymous", "revenue")


class Parts(Protocol):
    """Purchase lines in parts of whole customers, as on Spark."""

    def sample(self, needed: Iterable[Hashable], runner: Runner) -> tuple[Table, bool]:
        """A table of one part, and whether that is all."""

    def map(self, work: Callable[[Table], Result], sample: Table) -> list[Result]:
        """What `work` gives for each part, read as the sample was."""


class InParts(Protocol):
    @property
    def parts(self) -> Parts: ...


def counted_on_all(found: RuleArrays, parts: Parts, sample: Table) -> RuleArrays:
    """The rules with the counts of all parts. They keep their test and its p-values."""
    if not len(found) or cast(SignificanceTest, found.each_test.values[0]).change:
        return found  # changes and differences count only some of the rows
    plain = found.with_only_used_items()
    counted = parts.map(partial(_counted, plain.recounted(*plain.counts)), sample)
    counts = np.sum([each.counts for each in counted], axis=0)
    whole = attrs.evolve(found.recounted(*counts[:3], int(counts[3, 0])), tests=found.tests)
    statistics: dict[str, Any] = dict(found.statistics)
    for name in statistics.keys() & _SUMS:
        statistics[name] = np.sum([each.measure(name) for each in counted], axis=0)
    if "expected" not in statistics:  # bundles
        return attrs.evolve(whole, statistics=statistics)
    if "n_visits" in statistics:  # each customer with the left side has so many visits on average
        growth = whole.n_applies_left / found.n_applies_left
        observed = statistics["n_visits"] = np.rint(statistics["n_visits"] * growth)
    else:  # the sample gives the right item's chance among the rows with the left side
        growth, observed = whole.n_applies_left / found.n_applies_left, whole.n_applies_both
    expected = statistics["expected"] * growth
    with np.errstate(all="ignore"):
        scaled = {"excess": observed - expected, "adjusted_lift": observed / expected}
        if "excess_revenue" in statistics:
            statistics["excess_revenue"] = (
                np.nan_to_num(statistics["excess_revenue"] / statistics["excess"])
                * scaled["excess"]
            )
    return attrs.evolve(whole, statistics=statistics | scaled | {"expected": expected})


def _counted(arrays: RuleArrays, part: Table) -> RuleArrays:
    return kind_of(arrays.vocabulary).evaluated(arrays, None, part, None, Runner(1, False))[0]
