"""The test of order, corrected for all patterns that a search could have found."""

from __future__ import annotations

import math
from collections import Counter

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import counted
from orangish.data.sequences import Sequences
from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import Positions
from orangish.engine.running import Runner
from orangish.engine.sequences.matching import one_way_counts
from orangish.engine.sequences.timeline import Timeline
from orangish.errors import InvalidValue, option
from orangish.rules.analysis.order import sign_statistics, sign_test, waits
from orangish.rules.names import Quantity
from orangish.rules.tested import SignificanceTest

_LONGEST = 10  # items; the correction for longer patterns leaves nothing to find


@attrs.frozen(eq=False)
class OrderTest:
    """Bonferroni's correction over the patterns of those items that are common enough to pass.

    Which items those are does not depend on the order of events, so the guarantee still holds.
    """

    timeline: Timeline
    alpha: float
    min_count: int
    n_tests: int

    @classmethod
    def of(
        cls, timeline: Timeline, alpha: float, min_count: int, max_size: int, max_events: int | None
    ) -> OrderTest:
        if not 0 < alpha < 1:
            raise InvalidValue(option("alpha") + f" must lie between 0 and 1, not {alpha:g}.")
        if max_size > _LONGEST:
            raise InvalidValue(
                "The test of order takes a " + option("max_size") + f" up to {_LONGEST}."
            )
        counts = timeline.item_counts()
        while True:
            n_tests = _n_patterns(
                int((counts >= min_count).sum()), max_size, max_events or max_size
            )
            # A pattern in n sequences has a p-value of at least 2 ** -n.
            if min_count >= math.log2(max(n_tests, 1) / alpha):
                return cls(timeline, alpha, min_count, n_tests)
            min_count += 1

    def passing(
        self, tree: PrefixTree, nodes: Positions, runner: Runner
    ) -> tuple[Positions, dict[str, NDArray[np.float64]]]:
        """The positions of the nodes that pass, and their statistics."""
        patterns = tree.take(nodes)
        forward, backward = one_way_counts(self.timeline, patterns, runner)
        passed = np.flatnonzero(sign_test(forward, backward) * self.n_tests <= self.alpha)
        statistics = sign_statistics(tree.counts[nodes[passed]], forward[passed], backward[passed])
        return passed, statistics | {"wait": waits(self.timeline, patterns.take(passed), runner)}

    def record(self, sequences: Sequences, by: Quantity) -> SignificanceTest:
        return SignificanceTest(
            kind="sign",
            alpha=self.alpha,
            by=by,
            by_customer=sequences.keys is not None,
            n_tests=self.n_tests,
            wait_unit="event"
            if sequences.event_times is None
            else "day"
            if sequences.has_dates
            else None,
        )

    def why_empty(self) -> str:
        if not self.n_tests:
            return (
                f"No item is in {counted(self.min_count, 'sequence')}, the fewest that could pass."
            )
        tested = counted(self.n_tests, "possible rule")
        return f"Of {tested}, none is commoner than its reverse by more than chance explains."


def _n_patterns(n_items: int, max_size: int, max_events: int) -> int:
    """How many patterns of two or more events there can be."""
    by_size, total = Counter({0: 1}), 0
    for n_events in range(1, min(max_events, max_size) + 1):
        longer: Counter[int] = Counter()
        for size, n_patterns in by_size.items():
            for added in range(1, max_size - size + 1):
                longer[size + added] += n_patterns * math.comb(n_items, added)
        by_size = longer
        total += longer.total() if n_events > 1 else 0
    return total
