"""The pairs "A, then B" that pass the test in `following`, and that test for given pairs."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.engine.lists import Counts, ItemLists, Items, Mask, starts_run
from orangish.engine.running import Runner
from orangish.engine.sequences.following import Following
from orangish.engine.sequences.timeline import Timeline

# An item's odds start in proportion to a visit's size, and each of these bands may depart from
# that.
_SIZE_BANDS = (2, 3, 5, 9, 17, 33, 65)
_ROUNDING = 1e-6
_TRIED_IN_FULL = 3

Verdict = TypeVar("Verdict")


class Pairs(NamedTuple):
    """Pairs "A, then B", with a line for each as from `Following.measure`."""

    lefts: Items
    rights: Items
    measures: NDArray[np.float64]


def significant_pairs(
    timeline: Timeline, calendar: Items, lefts: Items, rights: Items, least_z: float, runner: Runner
) -> Pairs:
    """Of all pairs of these items, those that reach `least_z`."""

    def passing(test: Following, right: int, z: NDArray[np.float64]) -> Pairs:
        some = lefts[z >= least_z - _ROUNDING]
        measures = test.measure(some)
        passes = measures[:, 0] >= least_z
        return Pairs(some[passes], np.full(passes.sum(), right, np.int32), measures[passes])

    found = _screened(timeline, calendar, lefts, rights, passing, runner)
    return Pairs(
        *map(
            np.concatenate, zip(Pairs(lefts[:0], rights[:0], np.empty((0, 3))), *found, strict=True)
        )
    )


def greatest_z(
    timeline: Timeline, calendar: Items, lefts: Items, rights: Items, wanted: Mask, runner: Runner
) -> NDArray[np.float64]:
    """For each right item, the z of its most promising pair. One of the two must be `wanted`."""

    def greatest(test: Following, right: int, z: NDArray[np.float64]) -> float:
        z = z if wanted[right] else np.where(wanted[lefts], z, -np.inf)
        best = np.argsort(-z)[:_TRIED_IN_FULL]
        return float(np.minimum(z[best], test.measure(lefts[best])[:, 0]).max())

    return np.array(_screened(timeline, calendar, lefts, rights, greatest, runner))


def _screened(
    timeline: Timeline,
    calendar: Items,
    lefts: Items,
    rights: Items,
    judge: Callable[[Following, int, NDArray[np.float64]], Verdict],
    runner: Runner,
) -> list[Verdict]:
    """What `judge` makes of each right item's fit, and of its first z for every left item."""
    if not len(rights):
        return []
    codes, runs = factors(timeline, calendar), _runs_after(timeline, lefts)

    def start() -> Callable[[int], Verdict]:
        test = Following(timeline, codes)

        def screen(right: int) -> Verdict:
            test.fit(right)
            z = np.where(lefts == right, -np.inf, test.screen(*runs, len(lefts)))
            return judge(test, right, z)

        return screen

    return runner.map(start, rights.tolist(), "Testing the order")


def measure_pairs(
    timeline: Timeline, calendar: Items, lefts: Items, rights: Items, runner: Runner
) -> NDArray[np.float64]:
    """A line for each pair, as from `Following.measure`."""
    if not len(lefts):
        return np.empty((0, 3))
    codes, found = factors(timeline, calendar), np.empty((len(lefts), 3))
    by_right = ItemLists(*group(rights, timeline.n_items))

    def start() -> Callable[[int], None]:
        test = Following(timeline, codes)

        def measure(right: int) -> None:
            test.fit(right)
            found[by_right[right]] = test.measure(lefts[by_right[right]])

        return measure

    runner.map(start, np.flatnonzero(by_right.sizes).tolist(), "Testing the order")
    return found


def factors(timeline: Timeline, calendar: Items) -> Items:
    """As `Habits` takes them. Visits with no date are a level of their own."""
    bands = size_bands(timeline.events.sizes)
    return np.vstack(
        [bands, calendar + (calendar.min(initial=0) < 0), timeline.sequence_of], dtype=np.int32
    )


def size_bands(sizes: Counts) -> Items:
    return np.searchsorted(_SIZE_BANDS, sizes, "right").astype(np.int32)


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
