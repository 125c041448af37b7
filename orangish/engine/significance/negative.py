"""Pairs of items that meet less often than chance allows, or never.

Such pairs cannot be found by walking the rows. They are listed from the items' counts instead: only
two common items can show that they avoid each other.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items, batches, pair_keys
from orangish.engine.running import Runner
from orangish.engine.significance.avoidance import Avoidance
from orangish.engine.significance.best import BestRules, RankedRules, Ranking
from orangish.engine.significance.finding import p_and_expected
from orangish.engine.significance.grouped_rows import GroupedRows
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.space import SearchSpace
from orangish.engine.significance.tail import log_factorials

_PAIRS_AT_ONCE, _PAIRS_A_TASK = 1 << 23, 1 << 17


def avoiding_pairs(
    space: SearchSpace, sample: GroupedRows, min_count: int, ranking: Ranking, runner: Runner
) -> RankedRules:
    """The significant rules, the greatest shortfall or least lift first."""
    rows = space.rows
    best, counts = BestRules(ranking, sample.item_counts), sample.item_counts
    if not space.n_rights or space.n_items < 2:
        return best.result()
    log_critical = space.log_critical_value(1)
    for left, right, both in _candidates(space, sample.groups, log_critical, runner):
        shortfall = counts[left] * counts[right] - both * len(rows)
        is_wanted = ((shortfall > 0) | (sample.n_levels > 1)) & (both >= min_count)
        is_wanted &= space.columns[left] != space.columns[right]
        for members in space.containing:
            is_wanted &= members[left] | members[right]
        left, right = left[is_wanted], right[is_wanted]
        both, shortfall = both[is_wanted], shortfall[is_wanted]
        lefts = ItemLists(np.arange(len(left) + 1), left)
        log_p, without = p_and_expected(
            sample,
            lefts,
            right,
            runner,
            is_negative=True,
            log_critical=log_critical,
            always_expects=False,
        )
        passes, expected = log_p <= log_critical, counts[left] - without
        if ranking.by in ("leverage", "lift") or not sample.is_grouped:
            expected = counts[left] * counts[right] / len(rows)
        else:
            shortfall = expected - both
        scores = shortfall[passes].astype(float)
        if ranking.prices is not None:
            scores *= ranking.prices[right[passes]]
        if ranking.by in ("lift", "adjusted_lift"):
            scores = -both[passes] / expected[passes]
        lines = np.column_stack([left, right, counts[left], both])[passes]
        best.keep(lines.astype(np.int32), scores)
    return best.result()


def _candidates(
    space: SearchSpace, groups: RowGroups, log_critical: float, runner: Runner
) -> Iterator[tuple[Items, Items, Counts]]:
    """The pairs that could pass, with their rows together, a few at a time."""
    n_items = len(space.allowed_right)
    of_left, of_right = _reach(space.rows, n_items, groups)
    of_right = np.where(space.allowed_right & space.occurring, of_right, -1)
    item_at = np.argsort(-of_right, kind="stable").astype(np.int32)
    place_of = np.argsort(item_at).astype(np.int32)
    items = np.flatnonzero(space.allowed_left & (of_left > 0))
    ends = np.searchsorted(-of_right[item_at], 0.999 * log_critical / of_left[items], "right")
    lefts, ends = place_of[items[ends > 0]], ends[ends > 0]
    levels = np.zeros(len(space.rows), np.int64) if groups.within is None else groups.within
    sieve = Avoidance(
        space.rows.recoded(place_of), levels, n_items, log_factorials(len(space.rows))
    )

    def sift(some: Counts) -> Counts:
        return sieve.partners(lefts[some], ends[some], log_critical)

    for many in batches(ends, _PAIRS_AT_ONCE):
        tasks = [many[some] for some in batches(ends[many], _PAIRS_A_TASK)]
        left, right, both = np.concatenate(runner.map(lambda: sift, tasks, "Sifting pairs")).T
        yield item_at[left], item_at[right], both


def _reach(rows: ItemLists, n_items: int, groups: RowGroups) -> list[NDArray[np.float64]]:
    """A number for each item on the left and on the right. Their product bounds the evidence.

    The p-value is at least the chance that the two meet as seldom as they can in every group. Minus
    its log is convex in the group's rows with the right item, so it is at most their number times
    the slope of a chord. The sum over the groups is then split by the Cauchy-Schwarz inequality.

    A group g of n rows has l with the left item and r with the right. They never meet with the
    chance C(n - l, r) / C(n, r), and minus its log is at most s·r, where s is the chord's slope up
    to the greatest r of any item. Then Σ s·r ≤ √(Σ s²·n) · √(Σ r²/n), the left's number times the
    right's.
    """
    places, shift = groups.places(len(rows), 1).astype(np.int64), int(groups.sizes is not None)
    with_place = np.bincount(places)
    width = len(with_place)
    keys, held = np.unique(
        pair_keys(rows.items, width, places.repeat(rows.sizes)), return_counts=True
    )
    item, place = np.divmod(keys, width)
    commonest = np.zeros(width, np.int64)
    np.maximum.at(commonest, place, held)

    # An item's rows join those one place lower that lack it, and any item there may be the right.
    below = np.zeros_like(held)
    below[1:] = np.where(keys[1:] == keys[:-1] + 1, held[:-1], 0)
    others = with_place[place - shift] - (below if shift else held)
    most_right = np.minimum(commonest[place - shift] + shift * commonest[place], others)
    f = log_factorials(len(rows))
    at_most = f[others + held] - f[others] - f[others + held - most_right] + f[others - most_right]
    slope = at_most / np.maximum(most_right, 1)

    def norm(squares: NDArray[Any]) -> NDArray[np.float64]:
        return np.sqrt(np.bincount(item, squares, n_items))

    # A row with the right item falls in the group of its own place or of the one below.
    of_left = norm(slope**2 * with_place[place - shift]) + shift * norm(
        slope**2 * with_place[place]
    )
    return [of_left, norm(held**2 / with_place[place])]
