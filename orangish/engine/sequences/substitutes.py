"""The pairs that pass the test in `substitution` both ways round, and that test for given pairs."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Items, pooled
from orangish.engine.running import Runner
from orangish.engine.sequences.followers import factors, size_bands
from orangish.engine.sequences.substitution import Substitution
from orangish.engine.sequences.timeline import Timeline

_DESCRIPTION = "Testing substitutes"
_PROBED_ITEMS, _PROBE_STEP = 500, 10  # every tenth of these is tried with the commoner ones


def dispersion_of(visits: Timeline, calendar: Items, runner: Runner) -> float:
    """How many times as much the votes vary as the model says, over the pairs of common items."""
    items = np.argsort(-visits.item_counts(), kind="stable")[:_PROBED_ITEMS].astype(np.int32)
    new_test = _tests(visits, calendar, items)

    def start() -> Callable[[int], NDArray[np.float64]]:
        test = new_test()
        return lambda key: test.measure(items[key], key, 1)[:, 2:].sum(axis=0)

    sums = runner.map(start, range(len(items))[::-_PROBE_STEP], _DESCRIPTION)
    squares, variances = np.sum([np.ones(2), *sums], axis=0)
    return max(float(squares / variances), 1)


def likely_substitutes(
    visits: Timeline,
    calendar: Items,
    items: Items,
    least_z: float,
    dispersion: float,
    runner: Runner,
) -> Items:
    """A line for each pair of these items that reaches `least_z` one way round."""
    new_test = _tests(visits, calendar, items)

    def start() -> Callable[[int], Items]:
        test = new_test()

        def screen(key: int) -> Items:
            others = items[:key][test.measure(items[key], key, dispersion)[:, 0] >= least_z]
            return np.column_stack([np.full_like(others, items[key]), others])

        return screen

    found = runner.map(start, range(1, len(items)), _DESCRIPTION)
    return np.concatenate([np.empty((0, 2), np.int32), *found])


def measure_substitutes(
    visits: Timeline, calendar: Items, pairs: Items, dispersion: float, runner: Runner
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each pair's lesser z, and the mean of the two counts of baskets that are lacking."""
    items, (keys,) = pooled(visits.n_items, pairs)
    new_test, found = _tests(visits, calendar, items.astype(np.int32)), np.zeros((*pairs.shape, 2))

    def start() -> Callable[[int], None]:
        test = new_test()

        def measure(key: int) -> None:
            lines, sides = np.nonzero(keys == key)
            measured = test.measure(items[key], len(items), dispersion)
            found[lines, sides] = measured[keys[lines, 1 - sides], :2]

        return measure

    runner.map(start, range(len(items)), _DESCRIPTION)
    return found[..., 0].min(axis=1), found[..., 1].mean(axis=1)


def _tests(visits: Timeline, calendar: Items, items: Items) -> Callable[[], Substitution]:
    key_of = np.full(visits.n_items, -1, np.int32)
    key_of[items] = np.arange(len(items))
    keys, codes = visits.events.recoded(key_of).normalized(), factors(visits, calendar)
    smaller = size_bands(visits.events.sizes - 1)
    return lambda: Substitution(visits, codes, keys, len(items), smaller)
