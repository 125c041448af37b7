"""The two searches for order, each corrected for all the rules that it could have found."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import counted
from orangish.engine.lists import Counts, ItemLists, Items, Mask, Positions, pair_keys
from orangish.engine.running import Runner
from orangish.engine.sequences.followers import Pairs, greatest_z, significant_pairs
from orangish.engine.sequences.timeline import Timeline
from orangish.errors import option
from orangish.rules.analysis.order import (
    MOST_ITEMS,
    MOST_VISITS,
    in_window,
    sign_statistics,
    steps_of,
    testable_items,
    visits_of_buyers,
    window_statistics,
)
from orangish.rules.measures import Floats

LONGEST = 10  # items; the correction for longer patterns leaves nothing to find


@attrs.frozen(eq=False)
class SignSearch:
    """Bonferroni's correction over the patterns of those items that are common enough to pass.

    Which items those are does not depend on the order of events, so the guarantee still holds.
    """

    timeline: Timeline  # to be mined
    alpha: float
    min_count: int
    n_tests: int

    @classmethod
    def of(
        cls, timeline: Timeline, alpha: float, min_count: int, max_size: int, max_events: int | None
    ) -> SignSearch:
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
        self, patterns: ItemLists, counts: Counts, runner: Runner
    ) -> tuple[Positions, dict[str, Floats]]:
        """The positions of the patterns that pass, and their statistics."""
        statistics = sign_statistics(self.timeline, patterns, counts, runner)
        passed = np.flatnonzero(statistics["p_value"] * self.n_tests <= self.alpha)
        return passed, {name: values[passed] for name, values in statistics.items()}

    def notes(self, is_empty: bool) -> list[str]:
        if not is_empty:
            return []
        if not self.n_tests:
            return [
                f"No item is in {counted(self.min_count, 'sequence')}, the fewest that could pass."
            ]
        tested = counted(self.n_tests, "possible rule")
        return [
            f"Of {tested}, none that the options allow is commoner than its reverse by more "
            "than chance explains."
        ]


@attrs.frozen(eq=False)
class WindowSearch:
    """Every pair of common items is tested against the customers' own rates.

    A longer rule must consist of steps that pass, and also pass the sign test, with half of alpha.
    If that is too much work, a sample of the customers shows which later items are worth it. Those
    are tested on everyone, with the correction for all pairs, so the guarantee is the same.
    """

    timeline: Timeline  # to be mined: with only the items of the pairs that pass
    min_count: int
    n_tests: int
    _whole: Timeline
    _pairs: Pairs
    _longer: SignSearch | None
    _n_left_out: int
    _n_shortlisted: int | None

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        calendar: Items,
        alpha: float,
        max_size: int,
        max_events: int | None,
        on_right: Mask,
        wanted: Mask,
        runner: Runner,
    ) -> WindowSearch:
        """Only pairs with a `wanted` item are of interest, though others may be found too."""
        longer = (
            SignSearch.of(timeline, alpha / 2, 1, max_size, max_events) if max_size > 2 else None
        )
        items, n_left_out, z = testable_items(timeline, alpha / (2 if longer else 1))
        rights, work = (
            items if longer else items[on_right[items]],
            visits_of_buyers(timeline, items),
        )
        windows, n_shortlisted = in_window(timeline), None
        if work[rights].sum() > 3 * MOST_VISITS:
            rights = _shortlist(windows, calendar, items, rights, work[rights], wanted, runner)
            n_shortlisted = len(rights)
        pairs = significant_pairs(windows, calendar, items, rights, z, runner)
        is_used = np.bincount(np.append(pairs.lefts, pairs.rights), minlength=timeline.n_items) > 0
        return cls(
            attrs.evolve(timeline, events=timeline.events.only(is_used)),
            max(int(z * z), 1),
            len(items) * (len(items) - 1),
            timeline,
            pairs,
            longer,
            n_left_out,
            n_shortlisted,
        )

    def passing(
        self, patterns: ItemLists, counts: Counts, runner: Runner
    ) -> tuple[Positions, dict[str, Floats]]:
        owners, lefts, rights = steps_of(patterns)
        width = self._whole.n_items
        keys = pair_keys(self._pairs.lefts, width, self._pairs.rights)
        is_link = np.isin(pair_keys(lefts, width, rights), keys)
        passed = np.delete(np.arange(len(patterns)), owners[~is_link])
        if self._longer:
            long = passed[patterns.sizes[passed] > 2]
            failed = np.delete(
                long, self._longer.passing(patterns.take(long), counts[long], runner)[0]
            )
            passed = np.setdiff1d(passed, failed)

        order = np.argsort(keys)

        def measured(lefts: Items, rights: Items) -> Floats:
            places = np.searchsorted(keys, pair_keys(lefts, width, rights), sorter=order)
            return self._pairs.measures[order[places]]

        return passed, window_statistics(
            self._whole, measured, patterns.take(passed), counts[passed], runner
        )

    def notes(self, is_empty: bool) -> list[str]:
        notes = []
        if is_empty and not self.n_tests:
            notes.append("Too few customers come back for any order to show.")
        elif is_empty and len(self._pairs.lefts):
            notes.append(
                f"The order of {counted(len(self._pairs.lefts), 'pair')} is significant, but the "
                "options allow none."
            )
        elif is_empty:
            notes.append(
                "No item follows another more often than customers' own habits and chance explain."
            )
        if self._n_left_out:
            notes.append(
                f"The order was tested for the {MOST_ITEMS:,} items with the most repeat "
                f"customers, and not for {self._n_left_out:,} rarer ones."
            )
        if self._n_shortlisted is not None:
            notes.append(
                f"A sample of the customers chose the {self._n_shortlisted:,} items that are "
                "likeliest to follow others, and those were tested on all customers. To test other "
                "items, name them as " + option("right_from") + "."
            )
        return notes


def _shortlist(
    timeline: Timeline,
    calendar: Items,
    lefts: Items,
    rights: Items,
    work: NDArray[Any],
    wanted: Mask,
    runner: Runner,
) -> Items:
    """The right items that do best on a sample, as many as the budget allows. `work` is theirs."""
    n_sampled = math.ceil(len(timeline) * MOST_VISITS / 2 / work.sum())
    sampled = np.sort(np.random.default_rng(0).choice(len(timeline), n_sampled, replace=False))
    sample, events = timeline.take(sampled)
    z = greatest_z(sample, calendar.take(events, axis=1), lefts, rights, wanted, runner)
    order = np.argsort(-z, kind="stable")
    return rights[order[: max(1, int(np.searchsorted(work[order].cumsum(), MOST_VISITS)))]]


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
