"""The itemsets of the greatest utility: the rows are laid out here, and searched on threads."""

from __future__ import annotations

import math
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.itemsets.query import RESULT_LIMIT, LimitExceeded
from orangish.engine.itemsets.utility_search import Goal, UtilitySearch
from orangish.engine.list_passes import transpose_lists
from orangish.engine.lists import Counts, ItemLists, Items, offsets_of, starts_run
from orangish.engine.running import Runner

Amounts = NDArray[np.float64]

# Amounts become whole numbers with a sum below this, so the order of adding them does not matter.
_GREATEST_TOTAL = 2**46
_MOST_DECIMALS = 22
# A search may take so many steps, which is a few seconds, and so many more for each entry.
_STEPS, _STEPS_AN_ENTRY = 5e9, 500


@attrs.frozen(eq=False)
class UtilityQuery:
    """All sets that reach `min_utility`, or else the best `k`."""

    k: int
    min_utility: float | None = None
    min_count: int = 1
    min_size: int = 1
    max_size: int | None = None
    limit: int = RESULT_LIMIT
    links: tuple[Items, Items] | None = None  # the only pairs that may be in a set


class UtilitySets(NamedTuple):
    """The best first. Ties go to the smaller set, and then to the lesser items."""

    sets: ItemLists
    counts: Counts
    utilities: Amounts


def high_utility(
    rows: ItemLists, amounts: Amounts, weights: Counts | None, query: UtilityQuery, runner: Runner
) -> UtilitySets:
    """`amounts` lie beside `rows.items`. Weights, all above 0, are only for the counts.

    It raises `TooMuchWork` or `LimitExceeded`.
    """
    total = float(np.abs(amounts).sum())
    scale = 10.0 ** min(math.floor(math.log10(_GREATEST_TOTAL / (total or 1))), _MOST_DECIMALS)
    amounts, least = np.rint(amounts * scale), None
    if query.min_utility is not None:  # as exact as the amounts are
        least = math.ceil(round(min(max(query.min_utility * scale, -(2.0**48)), 2.0**48), 1))
    item_at, rows, amounts = _by_rising_bound(rows, amounts, least)
    k = 0 if least is not None else min(query.k, query.limit + 1)
    steps = (_STEPS + _STEPS_AN_ENTRY * len(amounts)) * max(query.limit / RESULT_LIMIT, 1)
    fewest, most = (min(size or 2**31, 2**31) for size in (query.min_size, query.max_size))
    linked = _linked(query.links, item_at) if query.links else None
    goal = Goal(
        least,
        k,
        query.min_count,
        fewest,
        most,
        linked,
        int(min(steps, 2**62)),
        min(query.limit, 2**62),
    )
    root = UtilitySearch(goal, Control(), len(item_at))
    weights = np.ones(len(rows), np.int64) if weights is None else weights
    n_children = root.make_root(rows.offsets, rows.items, amounts.astype(np.int64), weights)

    def work(control: Control) -> tuple[Items, Counts]:
        search = UtilitySearch(goal, control, len(item_at))
        search.explore(root)
        return search.found()

    found = [root.found(), *runner.run(work, "Searching itemsets", n_children, n_children)]
    items, numbers = map(np.concatenate, zip(*found, strict=True))
    if min(len(numbers), k or len(numbers)) > query.limit:
        raise LimitExceeded
    sets = ItemLists(offsets_of(numbers[:, 0]), item_at[items]).normalized()
    order = _best_first(sets, numbers[:, 2])[: k or None]
    return UtilitySets(sets.take(order), numbers[order, 1], numbers[order, 2] / scale)


def _by_rising_bound(
    rows: ItemLists, amounts: Amounts, least: int | None
) -> tuple[Items, ItemLists, Amounts]:
    """The items in order of the money in their rows, and the rows as ascending ranks of those."""
    sizes, counts = rows.sizes, rows.item_counts()
    of_rows = np.diff(np.append(0, np.maximum(amounts, 0).cumsum())[rows.offsets])
    bounds = np.bincount(rows.items, of_rows.repeat(sizes), len(counts))
    order = np.argsort(bounds, kind="stable").astype(np.int32)
    rank_of = np.argsort(order).astype(np.int32)
    counts = counts[order] * (bounds[order] >= (-np.inf if least is None else least))
    starts = offsets_of(counts)
    in_rows, by_item = transpose_lists(rows.offsets, rank_of[rows.items], starts, None, amounts)
    offsets = offsets_of(ItemLists(starts, in_rows).item_counts(len(rows)))
    ranks, by_row = transpose_lists(starts, in_rows, offsets, None, by_item)
    assert by_row is not None
    return order, ItemLists(offsets, ranks), by_row


def _linked(links: tuple[Items, Items], item_at: Items) -> NDArray[np.uint8]:
    linked = np.zeros((len(item_at), len(item_at)), np.uint8)
    one, other = np.argsort(item_at)[np.array(links)]
    linked[one, other] = linked[other, one] = 1
    return linked


def _best_first(sets: ItemLists, utilities: Counts) -> Counts:
    sizes = sets.sizes
    merits = utilities * (sizes.max(initial=0) + 1) - sizes
    order = np.argsort(-merits)
    is_first = starts_run(merits[order])
    # Threads find sets in any order, so ties are broken by one item after another.
    for place in range(int(sizes.max(initial=0))):
        tied = np.flatnonzero(~(is_first & np.append(is_first[1:], True)))
        if not len(tied):
            break
        items = sets.items[sets.offsets[order[tied]] + place]
        again = np.argsort(np.cumsum(is_first[tied], dtype=np.int64) << 32 | items)
        order[tied] = order[tied[again]]
        is_first[tied] |= starts_run(items[again])
    return np.asarray(order, np.int64)
