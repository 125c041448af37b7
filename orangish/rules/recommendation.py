"""Recommending items for baskets, from an index of the rules' left sides."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Set
from typing import NamedTuple

import numpy as np

from orangish.common import checks
from orangish.engine.lists import ItemLists
from orangish.rules.kinds import kind_of
from orangish.rules.names import Quantity
from orangish.rules.rule import AssociationRule
from orangish.rules.rule_list import RuleList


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
    """The rules that can recommend an item, ranked by one measure."""

    def __init__(self, rules: RuleList, by: Quantity) -> None:
        arrays, kind = rules.arrays, kind_of(rules.arrays.vocabulary)
        usable = np.flatnonzero(kind.may_recommend(arrays) & (arrays.measure("n_right") == 1))
        ranked = usable[rules[usable].best_first([by])]
        self._rules, self._scores = rules[ranked], rules[ranked].measure(by)
        self._vocabulary = arrays.vocabulary
        self.matcher = kind.matcher(arrays.take(ranked))

    def offers(
        self, best: Callable[[int], ItemLists], n: int, excluding: Iterable[Hashable]
    ) -> list[list[Recommendation]]:
        """`best` asks the matcher for so many rules."""
        n, unwanted = checks.whole_number("n", n, 0), set(checks.labels("excluding", excluding))
        for column in self._vocabulary.columns:  # a column's name stands for its values
            if column.name in unwanted:
                unwanted.update(
                    map(
                        self._vocabulary.labels.__getitem__,
                        self._vocabulary.resolve([column.name], "excluding"),
                    )
                )
        found = best(n + len(unwanted))
        chosen, places = np.unique(found.items, return_inverse=True)
        scored = zip(self._scores[chosen].tolist(), self._rules[chosen], strict=True)
        made = [Recommendation(rule.right_items[0], score, rule) for score, rule in scored]
        lists = ItemLists(found.offsets, places).tuples(made)
        return [without(offers, unwanted)[:n] for offers in lists]


def without(offers: Iterable[Recommendation], unwanted: Set[Hashable]) -> list[Recommendation]:
    return [each for each in offers if each.item not in unwanted] if unwanted else list(offers)
