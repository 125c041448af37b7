"""The best rules that also beat the calendar.

That vote needs a fit for each right item, which is too dear for all that a search meets. It only
removes rules, so the search gives more than are wanted, and those are voted on from the best down.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import ItemLists, Items, Mask, Positions
from orangish.engine.rules.generation import distinct_numbers
from orangish.engine.significance.best import RankedRules, Ranking

_SPARE, _DEEPER = 1.2, 8  # how many times more rules are asked for at first, and if those run out


class Filtered(NamedTuple):
    rules: RankedRules
    log_p: NDArray[np.float64]  # of their votes against the calendar
    n_explained: int  # sets of items that would have been among them, and have no rule left


def beating_calendar(
    search: Callable[[Ranking], RankedRules],
    vote: Callable[[ItemLists, Items], NDArray[np.float64]],
    log_criticals: list[float],
    ranking: Ranking,
) -> Filtered:
    k, log_p = ranking.k, np.empty(0)
    depth = k and int(k * _SPARE * (2 if ranking.one_per_itemset else 1)) + 10
    while True:
        # The best rule over some items may fall while another stays, so all of them are needed.
        limit = max(ranking.limit, depth) if k and depth and k <= ranking.limit else ranking.limit
        found = search(attrs.evolve(ranking, k=depth, one_per_itemset=False, limit=limit))
        n_found = len(found.rights)
        rights = ItemLists(np.arange(n_found + 1), found.rights)
        itemsets = distinct_numbers(found.lefts.side_by_side(rights).normalized())
        criticals = np.array([0, *log_criticals])[found.lefts.sizes]
        while True:  # a deeper search starts with the same rules, whose votes stand
            kept = _kept(log_p <= criticals[: len(log_p)], itemsets, ranking)
            if len(kept) == k or len(log_p) == n_found:
                break
            n_more = n_found if k is None else max(k - len(kept), len(log_p) // 4)
            some = np.arange(len(log_p), min(len(log_p) + n_more, n_found))
            log_p = np.append(log_p, vote(found.lefts.take(some), found.rights[some]))
        if len(kept) == k or depth is None or n_found < depth:
            passed_over = itemsets[: kept[-1] if len(kept) == k else n_found]
            return Filtered(
                found.take(kept), log_p[kept], len(np.setdiff1d(passed_over, itemsets[kept]))
            )
        depth *= _DEEPER


def _kept(passes: Mask, itemsets: Positions, ranking: Ranking) -> Positions:
    kept = np.flatnonzero(passes)
    if ranking.one_per_itemset:
        kept = kept[np.sort(np.unique(itemsets[kept], return_index=True)[1])]
    return kept[: ranking.k]
