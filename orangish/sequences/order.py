"""The test of order, corrected for all patterns that a search could have found."""

from __future__ import annotations

import math
from collections import Counter

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.associate.significance_notes import GUARANTEE
from orangish.common.wording import counted
from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import Positions
from orangish.engine.running import Runner
from orangish.engine.sequences.matching import median_waits, one_way_counts
from orangish.engine.sequences.timeline import Timeline
from orangish.errors import InvalidValue, option
from orangish.rules.analysis.sequential import sign_test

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
        p_values = sign_test(forward, backward)
        passed = np.flatnonzero(p_values * self.n_tests <= self.alpha)
        counts, excess = tree.counts[nodes[passed]], (forward - backward)[passed] / 2
        times = self.timeline.times
        if times is None:
            times = np.arange(len(self.timeline.events), dtype=float)
        elif times.dtype.kind == "M":
            times = (times - times[:1]) / np.timedelta64(1, "D")
        return passed, {
            "expected": counts - excess,
            "excess": excess,
            "adjusted_lift": counts / (counts - excess),
            "p_value": p_values[passed],
            "wait": median_waits(self.timeline, patterns.take(passed), times, runner),
        }

    def notes(self, n_found: int) -> list[str]:
        if not self.n_tests:
            return [
                f"No item is in {counted(self.min_count, 'sequence')}, the fewest that could pass."
            ]
        tested = f"{counted(self.n_tests, 'possible rule')}"
        if not n_found:
            return [f"Of {tested}, none is commoner than its reverse by more than chance explains."]
        return [
            f"Tested the order of {tested}. If sequences are independent, {GUARANTEE} by luck is "
            f"at most {self.alpha:g}. Seasons and new products also put events in order."
        ]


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
