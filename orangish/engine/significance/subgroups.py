"""The sets of up to three items whose rows have an unusual mean.

A set must differ from all other rows, and each of its items must make a difference among the rows
that hold the others. Matrix products give every set's count, sum and sum of squares, from which
Welch's test follows. That keeps out subgroups that only vary more than the rest. The exact bound of
`means` is then worked out for the best of those that are left.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import attrs
import numpy as np
from scipy.special import ndtri

from orangish.engine.lists import ItemLists, Items, Mask, Positions, starts_run
from orangish.engine.significance.means import Floats, in_levels, log_p_of_sums

MOST_ITEMS, FEWEST_ROWS = 3, 10

_MOST_IN_PAIRS, _MOST_IN_TRIPLES = 1500, 250  # items
_MOST_PRODUCTS = 1e11  # multiplications, for each size of set
_BLOCK, _CHUNK = 8192, 128  # rows that are multiplied at once, and sets that are tested at once
_ROWS_PER_LEVEL = 100  # fewer are not worth a product of their own
_MOST_SETS_AN_ITEM = 30  # leaves room for other items than the strongest


@attrs.frozen
class SubgroupQuery:
    allowed: Mask
    asked: Mask  # a set holds one of these
    k: int
    max_size: int
    min_count: int
    alpha: float
    gaps: Mapping[int, int] = attrs.field(factory=dict)  # the item for its column being missing


class Subgroups(NamedTuple):
    sets: list[tuple[int, ...]]
    are_high: list[bool]
    log_p: list[float]
    n_combined: list[int]  # how many items were tried alone, in pairs and in triples


class RowsByItem:
    """For asking again and again which rows hold a few common items."""

    def __init__(self, rows: ItemLists, n_items: int) -> None:
        self.positions, self._n_rows = rows.transposed(n_items), len(rows)
        self._masks: dict[int, Mask] = {}

    def mask(self, items: tuple[int, ...]) -> Mask:
        held = np.ones(self._n_rows, np.bool_)
        for item in items:
            if item not in self._masks:
                self._masks[item] = np.zeros(len(held), np.bool_)
                self._masks[item][self.positions[item]] = True
            held &= self._masks[item]
        return held


def subgroups(rows: ItemLists, outcome: Floats, query: SubgroupQuery) -> Subgroups:
    """About the best `k`, by the variance that they explain."""
    order = np.argsort(outcome, kind="stable")
    rows, (starts, of_levels) = rows.take(order), in_levels(outcome[order])
    search = _Search(rows, of_levels.repeat(np.diff(starts, append=len(rows))), query)
    sets, gains = (np.concatenate(each) for each in zip(*search.candidates(), strict=True))
    waiting = np.argsort(-np.abs(gains), kind="stable")
    waiting = waiting[np.append(query.asked, False)[sets[waiting]].any(axis=1)]

    @cache
    def by_level(items: tuple[int, ...]) -> Floats:
        return np.add.reduceat(search.by_item.mask(items).view(np.uint8), starts, dtype=np.int32)

    def without(items: tuple[int, ...], item: int) -> Floats:
        """If gaps have a high mean, every range has a low one. So only known cells are compared."""
        others = tuple(each for each in items if each != item)
        gap = query.gaps.get(item, item)
        return by_level(others) - (0 if gap == item else by_level((*others, gap)))

    found, uses = Subgroups([], [], [], search.n_combined), np.zeros(len(query.asked) + 1)
    is_limited = np.append(~query.asked | query.asked.all(), False)
    for _ in range(1 + 8 * query.k // _CHUNK):
        if not len(waiting) or len(found.sets) >= query.k:
            break
        chunk, waiting = waiting[:_CHUNK], waiting[_CHUNK:]
        own = [tuple(sorted(each[each >= 0].tolist())) for each in sets[chunk]]
        tests = [
            (place, by_level(each), wider)
            for place, each in enumerate(own)
            for wider in (by_level(()), *(without(each, item) for item in each))
        ]
        places, parts, wholes = map(np.array, zip(*tests, strict=True))
        signed, log_p = np.sign(gains[chunk])[places, None] * of_levels, np.full(len(own), -np.inf)
        np.maximum.at(log_p, places, log_p_of_sums(parts, wholes, signed) + math.log(2))
        for each, gain, own_log_p in zip(own, gains[chunk], log_p, strict=True):
            if own_log_p <= math.log(search.level(len(each))):
                found.sets.append(each)
                found.are_high.append(gain > 0)
                found.log_p.append(own_log_p)
                uses[list(each)] += 1
        waiting = waiting[((uses * is_limited)[sets[waiting]] < _MOST_SETS_AN_ITEM).all(axis=1)]
    return found


class _Search:
    """*Moments* have the count, the sum and the sum of squares on their first axis."""

    def __init__(self, rows: ItemLists, scores: Floats, query: SubgroupQuery) -> None:
        self._rows, self._query = rows, query
        self._powers = scores ** np.arange(3)[:, None]
        self._of_all = self._powers.sum(axis=1)[:, None]
        starts = np.flatnonzero(starts_run(scores))
        by_level = np.split(rows.items, rows.offsets[starts[1:]])
        tallies = [np.bincount(each, minlength=len(query.allowed)) for each in by_level]
        self._of_items = self._powers[:, starts] @ np.array(tallies)
        counts = self._of_items[0]
        usable = np.flatnonzero(query.allowed & (counts >= query.min_count) & (counts < len(rows)))
        # If not all can be combined, those that say most alone are. The test counts all.
        self._items = usable[np.argsort(-np.abs(self._gains(self._of_items[:, usable])))]
        each = _MOST_PRODUCTS / max(len(rows), 1)
        limits = (
            len(usable),
            min(_MOST_IN_PAIRS, each**0.5),
            min(_MOST_IN_TRIPLES, (8 * each) ** (1 / 3)),
        )
        self.n_combined = [int(min(limit, len(usable))) for limit in limits[: query.max_size]]
        self.by_item = RowsByItem(rows, len(query.allowed))

    def level(self, size: int) -> float:
        """The p-value that a set must reach. Each size has an equal share of alpha."""
        return self._query.alpha / self._query.max_size / max(math.comb(len(self._items), size), 1)

    def candidates(self) -> Iterator[tuple[Items, Floats]]:
        """The sets that pass Welch's tests, padded with -1, and their signed gains."""
        yield self._passing([self._items], self._of_items[:, self._items], [])
        if self._query.max_size < 2 or len(self._items) < 2:
            return
        items = self._items[: self.n_combined[1]]
        held = np.ascontiguousarray(
            np.array([self.by_item.mask((each,)) for each in items.tolist()]).T
        )
        alone, pairs = self._of_items[:, items], _pair_moments(held, self._powers[1])
        a, b = np.nonzero(np.triu(pairs[0] >= self._query.min_count, 1))
        yield self._passing([items[a], items[b]], pairs[:, a, b], [alone[:, a], alone[:, b]])
        # Each triple is found in the rows of its rarest item.
        by_count = np.argsort(alone[0, : sum(self.n_combined[2:])], kind="stable")
        held = held[:, by_count]
        for place, first in enumerate(by_count[:-2]):
            rows, others = self.by_item.positions[items[first]], by_count[place + 1 :]
            triples = _pair_moments(held[rows, place + 1 :], self._powers[1, rows])
            a, b = np.nonzero(np.triu(triples[0] >= self._query.min_count, 1))
            own, a, b = triples[:, a, b], others[a], others[b]
            is_left = np.abs(_welch(own, pairs[:, a, b])) >= -ndtri(self.level(3) / 2)
            own, a, b = own[:, is_left], a[is_left], b[is_left]
            wider = [pairs[:, a, b], pairs[:, first, a], pairs[:, first, b]]
            yield self._passing([np.full(len(a), items[first]), items[a], items[b]], own, wider)

    def _passing(
        self, columns: list[Positions], own: Floats, wider: list[Floats]
    ) -> tuple[Items, Floats]:
        gains, least = self._gains(own), -ndtri(self.level(len(columns)) / 2)
        z = np.min([np.sign(gains) * _welch(own, each) for each in (self._of_all, *wider)], axis=0)
        sets = np.full((len(gains), MOST_ITEMS), -1, np.int32)
        sets[:, : len(columns)] = np.transpose(columns)
        return sets[z >= least], gains[z >= least]

    def _gains(self, moments: Floats) -> Floats:
        """The root of the explained sum of squares, with the sign of the difference."""
        n, total = moments[0], len(self._rows)
        return np.asarray(moments[1] / np.sqrt((n * (1 - n / total)).clip(1)))


def _pair_moments(held: Mask, scores: Floats) -> Floats:
    """The scores ascend. Where many rows share one, their counts give all three moments."""
    moments = np.zeros((3, held.shape[1], held.shape[1]))
    starts = np.flatnonzero(starts_run(scores))
    if len(held) > len(starts) * (held.shape[1] + _ROWS_PER_LEVEL):
        for start, end in pairwise([*np.union1d(starts, range(0, len(held), _BLOCK)), len(held)]):
            block = held[start:end].astype(np.float32)
            moments += scores[start] ** np.arange(3)[:, None, None] * (block.T @ block)
        return moments
    for start in range(0, len(held), _BLOCK):
        block = held[start : start + _BLOCK].astype(np.float32)
        weighted = block * scores[start : start + _BLOCK, None].astype(np.float32)
        moments += [block.T @ block, block.T @ weighted, weighted.T @ weighted]
    return moments


def _welch(own: Floats, whole: Floats) -> Floats:
    """The z of some rows against the rest of `whole`. It is 0 where that rest is too small."""
    rest = whole - own
    sizes = np.array([own[0], rest[0]]).clip(2)
    means = np.array([own[1], rest[1]]) / sizes
    variances = (np.array([own[2], rest[2]]) / sizes - means**2).clip(1e-6) / (sizes - 1)
    z = (means[0] - means[1]) / np.sqrt(variances.sum(axis=0))
    return np.where(rest[0] >= FEWEST_ROWS, z, 0)
