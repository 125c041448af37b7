"""What the sequences say about given patterns: counts, the test of order, and waits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items, batches
from orangish.engine.running import Runner
from orangish.engine.sequences.matcher import PatternMatcher, n_shared
from orangish.engine.sequences.timeline import Timeline, reversed_patterns

_EVENTS_PER_BATCH = 1 << 20


def sequences_with(matcher: PatternMatcher, patterns: ItemLists) -> ItemLists:
    """For each pattern, the sequences that hold it."""
    offsets, matches = matcher.first_matches(patterns)
    return ItemLists(offsets, matches[:, 0])


def count_patterns(timeline: Timeline, patterns: ItemLists, runner: Runner) -> Counts:
    def count(matcher: PatternMatcher, some: ItemLists) -> Counts:
        return sequences_with(matcher, some).sizes

    return _in_batches(count, timeline, patterns, runner, "Counting patterns")


def one_way_counts(
    timeline: Timeline, patterns: ItemLists, runner: Runner
) -> tuple[Counts, Counts]:
    """The sequences that hold each pattern but not its reverse, and the converse."""

    def count(matcher: PatternMatcher, some: ItemLists) -> Counts:
        forward, backward = (
            sequences_with(matcher, some),
            sequences_with(matcher, reversed_patterns(some)),
        )
        return (
            np.column_stack([forward.sizes, backward.sizes]) - n_shared(forward, backward)[:, None]
        )

    forward, backward = _in_batches(count, timeline, patterns, runner, "Testing the order").T
    return forward, backward


def median_waits(
    timeline: Timeline, patterns: ItemLists, times: NDArray[np.float64], runner: Runner
) -> NDArray[np.float64]:
    """Over a pattern's first match in each sequence, the median time of its last step."""

    def medians(matcher: PatternMatcher, some: ItemLists) -> NDArray[np.float64]:
        offsets, matches = matcher.first_matches(some)
        waits = times[matches[:, 2]] - times[matches[:, 1]]
        return np.array([np.median(waits[a:b]) if b > a else np.nan for a, b in pairwise(offsets)])

    return _in_batches(medians, timeline, patterns, runner, "Measuring waits")


def _in_batches(
    function: Callable[[PatternMatcher, ItemLists], NDArray[Any]],
    timeline: Timeline,
    patterns: ItemLists,
    runner: Runner,
    description: str,
) -> NDArray[Any]:
    opens: Items = timeline.opens
    n_events = timeline.events_by_item.sizes[patterns.items >> 1]
    costs = np.bincount(patterns.owners(), n_events + 1, len(patterns))

    def start() -> Callable[[Counts], NDArray[Any]]:
        of_some = partial(function, PatternMatcher(timeline, opens))
        return lambda positions: of_some(patterns.take(positions))

    return np.concatenate(runner.map(start, batches(costs, _EVENTS_PER_BATCH), description))
