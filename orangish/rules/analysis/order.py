"""The tests of order for given patterns: against the customers' own rates, and the sign test."""

from __future__ import annotations

import math
from collections.abc import Callable
from datetime import timedelta
from statistics import NormalDist
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items, pair_keys
from orangish.engine.running import Runner
from orangish.engine.sequences.matching import median_waits, one_way_counts
from orangish.engine.sequences.timeline import Timeline, events_of
from orangish.rules.measures import Floats

USUAL_WINDOW = timedelta(days=30)
MOST_ITEMS = 2000  # whose pairs are tested, since the work grows as the square of a customer's
# Each item needs a fit to all the visits of its buyers. So many take a few seconds.
MOST_VISITS = 5e7


def sign_test(forward: Counts, backward: Counts) -> Floats:
    """The chance of at least `forward` heads in so many throws of a fair coin, with `backward`."""
    from scipy.special import betainc

    return np.where(forward > 0, betainc(forward.clip(1), backward + 1, 0.5), 1.0)


def normal_tail(z: Floats) -> Floats:
    return np.array([math.erfc(each / math.sqrt(2)) / 2 for each in z.tolist()])


def testable_items(timeline: Timeline, alpha: float) -> tuple[Items, int, float]:
    """The items whose pairs are tested against customers' habits, those with most buyers first.

    Also how many rarer ones the budget leaves out, and the z that each ordered pair needs.
    """
    # Only customers who come back have habits.
    repeating = np.flatnonzero(np.diff(timeline.starts) > 1)
    n_buyers = timeline.items_by_sequence.take(repeating).item_counts(timeline.n_items)
    least = 1
    while True:  # a z needs at least z² customers
        n_items = min(n_enough := int((n_buyers >= least).sum()), MOST_ITEMS)
        z = -NormalDist().inv_cdf(alpha / max(n_items * (n_items - 1), 2))
        if least >= z * z:
            items = np.argsort(-n_buyers, kind="stable")[:n_items].astype(np.int32)
            return items, n_enough - n_items, z
        least += 1


def visits_of_buyers(timeline: Timeline, items: Items) -> Floats:
    """By item, and for these only, the work of fitting its rates."""
    bought = timeline.items_by_sequence.only(np.bincount(items, minlength=timeline.n_items) > 0)
    n_visits = np.diff(timeline.starts).repeat(bought.sizes)
    return np.asarray(np.bincount(bought.items, n_visits, timeline.n_items), float)


def sign_statistics(
    timeline: Timeline, patterns: ItemLists, counts: Counts, runner: Runner
) -> dict[str, Floats]:
    """If order played no part, a pattern and its reverse would each expect their mean count."""
    forward, backward = one_way_counts(timeline, patterns, runner)
    return as_statistics(counts, counts - (forward - backward) / 2.0, sign_test(forward, backward))


def window_statistics(
    timeline: Timeline,
    measure: Callable[[Items, Items], Floats],
    patterns: ItemLists,
    counts: Counts,
    runner: Runner,
) -> dict[str, Floats]:
    """A longer pattern has the sign test's statistics, but no lower p-value than its steps'.

    `measure` gives what `measure_pairs` does for left and right items.
    """
    owners, lefts, rights = steps_of(patterns)
    keys, places = np.unique(pair_keys(lefts, timeline.n_items, rights), return_inverse=True)
    a, b = np.array(np.divmod(keys, timeline.n_items), np.int32)
    z, n_visits, expected = measure(a, b)[places].T
    first = np.searchsorted(owners, np.arange(len(patterns)))
    p_values = normal_tail(z)
    p_values = np.maximum.reduceat(np.where(lefts == rights, 1, p_values), first) if len(z) else z
    found = as_statistics(n_visits[first], expected[first], p_values) | {
        "n_visits": n_visits[first]
    }
    if len(longer := np.flatnonzero(patterns.sizes > 2)):
        signs = sign_statistics(timeline, patterns.take(longer), counts[longer], runner)
        signs["p_value"] = np.maximum(signs["p_value"], p_values[longer])
        for name, values in found.items():
            values[longer] = signs.get(name, np.nan)
    return found


def in_window(timeline: Timeline) -> Timeline:
    """For pairs, whose one step is their whole span."""
    limits = [each for each in (timeline.max_gap, timeline.max_span) if each is not None]
    return (
        timeline
        if timeline.max_span is None
        else attrs.evolve(timeline, max_gap=min(limits), max_span=None)
    )


def steps_of(patterns: ItemLists) -> tuple[Counts, Items, Items]:
    """Each item of an event with each of the next event's: their pattern, and the two items."""
    events, starts = events_of(patterns)
    pattern_of = np.repeat(np.arange(len(patterns)), np.diff(starts))[events.owners()]
    leads = np.flatnonzero(events.owners() + 1 < starts[pattern_of + 1])
    following = events.take(events.owners()[leads] + 1)
    leads = leads[following.owners()]
    return pattern_of[leads], events.items[leads], following.items


def as_statistics(
    observed: NDArray[Any], expected: NDArray[Any], p_values: Floats
) -> dict[str, Floats]:
    with np.errstate(all="ignore"):
        lift = observed / expected
    return {
        "expected": expected,
        "excess": observed - expected,
        "adjusted_lift": lift,
        "p_value": p_values,
    }


def waits(timeline: Timeline, patterns: ItemLists, runner: Runner) -> Floats:
    """The median time of each pattern's last step: in days, the times' own unit, or events."""
    times = timeline.times
    if times is None:
        times = np.arange(len(timeline.events), dtype=float)
    elif times.dtype.kind == "M":
        times = (times - times[:1]) / np.timedelta64(1, "D")
    return median_waits(timeline, patterns, times, runner)
