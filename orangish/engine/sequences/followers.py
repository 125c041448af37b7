"""The pairs "A, then B" that pass the test in `following`, and that test for given pairs."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.engine.lists import Counts, ItemLists, Items, starts_run
from orangish.engine.running import Runner
from orangish.engine.sequences.following import Following
from orangish.engine.sequences.timeline import Timeline

# An item's odds start in proportion to a visit's size, and each of these bands may depart from
# that.
_SIZE_BANDS = (2, 3, 5, 9, 17, 33, 65)
_ROUNDING = 1e-6


def significant_pairs(
    timeline: Timeline, calendar: Items, lefts: Items, rights: Items, least_z: float, runner: Runner
) -> tuple[Items, Items]:
    """Of all pairs of these items, the left and the right items of those that reach `least_z`."""
    codes, runs = _factors(timeline, calendar), _runs_after(timeline, lefts)

    def start() -> Callable[[int], Items]:
        test = Following(timeline, codes)

        def passing(right: int) -> Items:
            test.fit(right)
            some = lefts[(test.screen(*runs, len(lefts)) >= least_z - _ROUNDING) & (lefts != right)]
            return np.asarray(some[test.measure(some)[:, 0] >= least_z])

        return passing

    found = ItemLists.of(runner.map(start, rights.tolist(), "Testing the order"))  # type: ignore[arg-type]
    return found.items, rights[found.owners()]


def measure_pairs(
    timeline: Timeline, calendar: Items, lefts: Items, rights: Items, runner: Runner
) -> NDArray[np.float64]:
    """A line for each pair, as from `Following.measure`."""
    codes, found = _factors(timeline, calendar), np.empty((len(lefts), 3))
    by_right = ItemLists(*group(rights, timeline.n_items))

    def start() -> Callable[[int], None]:
        test = Following(timeline, codes)

        def measure(right: int) -> None:
            test.fit(right)
            found[by_right[right]] = test.measure(lefts[by_right[right]])

        return measure

    runner.map(start, np.flatnonzero(by_right.sizes).tolist(), "Testing the order")
    return found


def _factors(timeline: Timeline, calendar: Items) -> Items:
    bands = np.searchsorted(_SIZE_BANDS, timeline.events.sizes, "right")
    return np.vstack([bands, calendar, timeline.sequence_of], dtype=np.int32)


def _runs_after(timeline: Timeline, items: Items) -> tuple[Counts, Items]:
    """The windows after each item, merged where they overlap, as `Following.screen` takes them."""
    purchases = timeline.events_by_item.take(items)
    keys, events = purchases.owners().astype(np.int32), purchases.items
    is_open = timeline.opens[events] < timeline.closes[events]
    keys, events = keys[is_open], events[is_open]
    opens, closes = timeline.opens[events], timeline.closes[events]
    is_first = starts_run(keys)
    is_first[1:] |= (
        opens[1:] > closes[:-1]
    )  # always so in a new sequence, whose first event follows none
    runs = np.column_stack([keys[is_first], opens[is_first], closes[np.roll(is_first, -1)]])
    starts, order = group(timeline.sequence_of[events[is_first]], len(timeline))
    return starts, runs[order]
