"""Recommending items for baskets, from an index of the rules' left sides."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from orangish.engine.lists import ItemLists, Positions, offsets_of
from orangish.engine.rules.matching import ABSENT, RuleIndex
from orangish.engine.running import Runner
from orangish.rules.names import Quantity
from orangish.rules.ranking import best_first
from orangish.rules.rule import AssociationRule
from orangish.rules.rule_list import RuleList

_CHUNK = 1 << 22  # baskets times recommendations, asked of the index at once


class Recommendation(NamedTuple):
    """An item to offer, with the rule that speaks best for it.

    Attributes
    ----------
    item : hashable
        The item's label.
    score : float
        The rule's value of the measure that ranked it or, from a `Recommender`, the sum of the
        weights of all its rules.
    rule : AssociationRule or None
        None for a best seller with which a `Recommender` fills its list.
    """

    item: Hashable
    score: float
    rule: AssociationRule | None


class RuleRecommender:
    """The rules with one item on the right and a lift above 1, ranked by one measure."""

    def __init__(self, rules: RuleList, by: Quantity) -> None:
        arrays = rules.arrays
        helpful = arrays.measure("lift") > 1 + arrays.rounding
        usable = np.flatnonzero(helpful & (arrays.measure("n_right") == 1))
        scores = rules[usable].measure(by)
        order = best_first({by: scores})
        self._rules, self._scores = rules[usable[order]], scores[order]
        ranked = arrays.take(usable[order])
        self.vocabulary = arrays.vocabulary
        self._rights = ranked.sides.items[ranked.sides.offsets[ranked.right]]
        self._index = RuleIndex(ranked.sides.take(ranked.left), self._rights, len(self.vocabulary))

    def recommend(self, baskets: ItemLists, n: int, runner: Runner) -> list[list[Recommendation]]:
        n = min(n, self._index.n_rights)
        step = _CHUNK // max(n, 1) + 1
        lists = []
        for start in range(0, len(baskets), step):
            some = baskets.take(np.arange(start, min(start + step, len(baskets))))
            best = self._index.best(some, n, runner)
            found = best != ABSENT
            chosen, places = np.unique(best[found], return_inverse=True)
            made = self._recommendations(chosen)
            flat = list(map(made.__getitem__, places.tolist()))
            lists += [flat[a:b] for a, b in pairwise(offsets_of(found.sum(axis=1)).tolist())]
        return lists

    def _recommendations(self, chosen: Positions) -> list[Recommendation]:
        items = map(self.vocabulary.labels.__getitem__, self._rights[chosen].tolist())
        return list(map(Recommendation, items, self._scores[chosen].tolist(), self._rules[chosen]))
