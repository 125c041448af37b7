"""The most frequent itemsets, without listing the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import attrs
import numpy as np

from orangish.engine.itemsets.mining import in_order
from orangish.engine.itemsets.query import FoundSets, LimitExceeded, Query, Quota
from orangish.engine.lists import ItemLists

Miner = Callable[[Query], FoundSets]

_SPARE_RESULTS = 100_000  # a trial may find this many more than are kept, which saves trials


def most_frequent(mine: Miner, query: Query, n: int, total: int) -> tuple[FoundSets, bool]:
    """The `n` best itemsets of the query, in their usual order, and whether there were more.

    The best are the most frequent, then the shortest, then the first.
    """
    if n > query.limit:
        return mine(query), False
    found, complete = _enough(mine, query, n, total)
    if len(found) <= n:
        return found, not complete
    least = np.partition(found.counts, -n)[-n]
    above, tied = np.flatnonzero(found.counts > least), np.flatnonzero(found.counts == least)
    shortest_first = tied[np.argsort(found.take(tied).sizes(), kind="stable")]
    return found.take(np.sort(np.concatenate([above, shortest_first[: n - len(above)]]))), True


def _enough(mine: Miner, query: Query, n: int, total: int) -> tuple[FoundSets, bool]:
    """Itemsets that include the `n` best, and whether they are all.

    Each trial stops as soon as it has found too many, and the next raises the threshold.
    """
    trial = attrs.evolve(query, limit=min(2 * n, query.limit) + _SPARE_RESULTS)
    too_low, too_high = query.min_count, total + 1
    try:
        return mine(trial), True
    except LimitExceeded:
        pass
    above = None
    while too_high - too_low > 1:
        count = min(max(int((too_low * too_high) ** 0.5), too_low + 1), too_high - 1)
        try:
            above = mine(trial.with_count_at_least(count))
        except LimitExceeded:
            too_low = count
            continue
        if len(above) >= n:
            return above, False
        too_high = count
    return _with_first_ties(mine, trial.with_count_at_least(too_low), n, above), False


def _with_first_ties(mine: Miner, query: Query, n: int, above: FoundSets | None) -> FoundSets:
    """Too many itemsets tie at the threshold, so admit them a size at a time."""
    parts = [above] if above else []
    n_wanted = n - (len(above) if above else 0)
    threshold, size = max(query.min_count, query.floor), max(query.min_size, 1)
    while n_wanted > 0:
        for found in _in_portions(mine, attrs.evolve(query, min_size=size, max_size=size)):
            parts.append(found.take(np.flatnonzero(found.counts == threshold)))
            if (n_wanted := n_wanted - len(parts[-1])) <= 0:
                break
        size += 1
    sets = ItemLists.joined([part.sets() for part in parts])
    return in_order(sets, np.concatenate([part.counts for part in parts]))


def _in_portions(mine: Miner, query: Query) -> Iterator[FoundSets]:
    """The query's itemsets, which are all of one size, in order and in portions within its limit.

    A portion is the itemsets that begin with a prefix, and go on with an item from a range. If it
    is too large the range is halved, and a range of one item joins the prefix.
    """
    items = np.arange(len(query.allowed))
    pending: list[tuple[list[int], range]] = [([], range(len(items)))]
    while pending:
        prefix, following = pending.pop()
        in_prefix, is_next = (
            np.isin(items, prefix),
            (items >= following.start) & (items < following.stop),
        )
        is_passed = (items < following.start) & ~in_prefix
        quotas = (*query.quotas, Quota(in_prefix, least=len(prefix)), Quota(is_next, least=1))
        try:
            yield mine(attrs.evolve(query, quotas=(*quotas, Quota(is_passed, most=0))))
        except LimitExceeded:
            if half := len(following) // 2:
                pending += [(prefix, following[half:]), (prefix, following[:half])]
            elif following:
                pending.append(([*prefix, following.start], range(following.stop, len(items))))
