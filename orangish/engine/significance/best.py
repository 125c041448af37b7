"""The k best of the rules that threads hand in, whatever order they come in."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from typing import Any, Literal, get_args

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.interruptible_sort import stable_order
from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.lists import Counts, ItemLists, Items, Positions, offsets_of

Order = Literal["sparse", "dense", "classification"]
Score = Literal["leverage", "lift", "excess", "adjusted_lift"]
SCORES: tuple[Score, ...] = get_args(Score)

_NO_ITEM = -1  # pads short left sides, so that they sort first, as short tuples do


@attrs.frozen(eq=False)
class Ranking:
    """Which rules are wanted. `order` is the one of Orange's orders that breaks the last ties."""

    k: int | None
    by: Score
    order: Order
    one_per_itemset: bool
    limit: int
    prices: NDArray[np.float64] | None = None  # by right item, a factor of 0 or more for the excess


@attrs.frozen(eq=False)
class RankedRules:
    """Rules with one item on the right, best first."""

    lefts: ItemLists
    rights: Items
    n_left: Counts
    n_right: Counts
    n_both: Counts

    def take(self, positions: Positions) -> RankedRules:
        counts = self.n_left[positions], self.n_right[positions], self.n_both[positions]
        return RankedRules(self.lefts.take(positions), self.rights[positions], *counts)


class BestRules:
    """Holds rules as lines: the left items, the right item, the rows with the left and both."""

    def __init__(self, ranking: Ranking, item_counts: Counts) -> None:
        self.least_score = -math.inf
        self._ranking = ranking
        self._item_counts = item_counts
        self._lock = threading.Lock()
        self._batches = [np.empty((0, 4), np.int32)]
        self._scores = [np.empty(0)]
        self._held = 0
        self._next_cut = min(ranking.k or ranking.limit + 1, ranking.limit + 1)

    def keep(self, lines: Items, scores: NDArray[np.float64]) -> float:
        """Take more rules, and return the score that further ones need to be among the best."""
        lines[:, :-3].sort(axis=1)
        with self._lock:
            self._batches.append(lines)
            self._scores.append(scores)
            self._held += len(lines)
            if self._held >= self._next_cut:
                self._cut()
            return self.least_score

    def __len__(self) -> int:
        return self._held

    def bar(self) -> float:
        """The score that further rules need, given all those so far."""
        if self._ranking.k is not None and self._held >= self._ranking.k:
            self._cut()
        return self.least_score

    def result(self) -> RankedRules:
        lines = self._cut()
        present = lines[:, :-3] != _NO_ITEM
        lefts = ItemLists(offsets_of(present.sum(axis=1)), lines[:, :-3][present])
        return RankedRules(lefts, lines[:, -3].copy(), *self._counts(lines))

    def _cut(self) -> Items:
        ranking = self._ranking
        if not ranking.one_per_itemset:
            self._check_limit(self._held)  # before the sort, which would take long
        lines, scores = self._take_all(), np.concatenate(self._scores)
        order = _sorted_by(self._keys_from_last(lines, scores), len(lines))
        if ranking.one_per_itemset:
            order = order[_first_of_each(_itemsets(lines[order]))]
            self._check_limit(len(order))
        lines, scores = lines[order[: ranking.k]], scores[order[: ranking.k]]
        if len(lines) == ranking.k:
            self.least_score = max(self.least_score, float(scores[-1]))
        self._batches, self._scores, self._held = [lines], [scores], len(lines)
        # Waiting for a share of new rules keeps all the sorting in proportion to their number.
        self._next_cut = max(self._next_cut, len(lines) + len(lines) // 4)
        return lines

    def _check_limit(self, found: int) -> None:
        k, limit = self._ranking.k, self._ranking.limit
        if found > limit and (k is None or k > limit):
            raise LimitExceeded

    def _take_all(self) -> Items:
        batches, self._batches, self._held = self._batches, [], 0
        width = max(batch.shape[1] for batch in batches)
        lines = np.full((sum(map(len, batches)), width), _NO_ITEM, np.int32)
        start = 0
        for batch in batches:
            part = lines[start : start + len(batch)]
            part[:, : batch.shape[1] - 3], part[:, -3:] = batch[:, :-3], batch[:, -3:]
            start += len(batch)
        return lines

    def _counts(self, lines: Items) -> tuple[Counts, Counts, Counts]:
        n_right = self._item_counts[lines[:, -3]]
        return lines[:, -2].astype(np.int64), n_right, lines[:, -1].astype(np.int64)

    def _keys_from_last(self, lines: Items, scores: NDArray[np.float64]) -> Iterator[NDArray[Any]]:
        yield from reversed(_orange_keys(lines, self._ranking.order))
        yield -lines[:, -1]
        yield -lines[:, -1] / lines[:, -2]
        yield -scores


def _itemsets(lines: Items) -> Items:
    """Both sides together, ascending and then padded."""
    return np.sort(lines[:, :-2].view(np.uint32), axis=1).view(np.int32)


def _orange_keys(lines: Items, order: Order) -> list[NDArray[Any]]:
    right = lines[:, -3]
    n_left = (lines[:, :-3] != _NO_ITEM).sum(axis=1)
    if order == "classification":
        in_a_row = lines[:, :-2].copy()
        in_a_row[:, -1] = _NO_ITEM
        in_a_row[np.arange(len(lines)), n_left] = right
        return list(in_a_row.T)
    if order == "dense":
        return [n_left, *_itemsets(lines).T, right]
    return [*_itemsets(lines).T, -right]  # the lesser left side leaves out the greater item


def _sorted_by(keys_from_last: Iterator[NDArray[Any]], length: int) -> NDArray[np.intp]:
    """`np.lexsort` a key at a time, so that only one is in memory."""
    order = np.arange(length)
    for key in keys_from_last:
        order = order[stable_order([key[order]])]
    return order


def _first_of_each(itemsets: Items) -> NDArray[np.intp]:
    order = _sorted_by(iter(itemsets.T), len(itemsets))
    is_first = np.ones(len(order), bool)
    is_first[1:] = (itemsets[order[1:]] != itemsets[order[:-1]]).any(axis=1)
    return np.sort(order[is_first])
