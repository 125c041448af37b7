"""Offers, what may be offered, and recommending from an index of the rules' left sides."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np

from orangish.common import checks
from orangish.common.wording import events_text, number_text
from orangish.engine.lists import ItemLists, Mask
from orangish.errors import InvalidValue, option
from orangish.items.vocabulary import Vocabulary, loose_text
from orangish.rules.kinds import BASKETS, kind_of
from orangish.rules.names import Quantity
from orangish.rules.rule import AssociationRule
from orangish.rules.rule_list import RuleList

Labels = Iterable[Hashable]

BEST_SELLER = "a best seller"


class Recommendation(NamedTuple):
    """An item to offer, with the rule that speaks best for it.

    Attributes
    ----------
    item : hashable
        The item's label.
    score : float
        The rule's value of the measure that ranked it or, from a `Recommender`, the sum of all
        that speaks for it.
    rule : AssociationRule or None
        None where a `Recommender` offers a best seller, or one of the customer's own items.
    """

    item: Hashable
    score: float
    rule: AssociationRule | None

    @property
    def reason(self) -> str:
        """What speaks most for the offer, in words."""
        if (rule := self.rule) is None or (rule.kind is BASKETS and rule.lift <= 1):
            return BEST_SELLER
        kind = kind_of(rule.vocabulary)
        return (
            f"{number_text(rule.n_applies_both)} of the {number_text(rule.n_applies_left)} "
            f"{kind.noun(rule.vocabulary)}s with {events_text(rule.left_events)} {kind.adverb} "
            f"have it (lift {rule.lift:.1f})"
        )


def blocked_items(
    vocabulary: Vocabulary, excluding: Labels, only: Labels | None, unsold: Mask | None = None
) -> Mask | None:
    """The items that must not be offered, if any. One that `only` lists is not `unsold`."""
    is_blocked = unsold
    if only is not None:
        wanted = checks.labels("only", only)
        is_listed, is_member, _ = _named(vocabulary, wanted)
        if not (is_listed | is_member).any():
            example = f" They look like {vocabulary.labels[-1]!r}." if len(vocabulary) else ""
            first = f" It starts with {wanted[0]!r}." if wanted else ""
            raise InvalidValue(option("only") + f" has none of the known items.{example}{first}")
        is_blocked = ~is_listed & (~is_member if unsold is None else ~is_member | unsold)
    if unwanted := checks.labels("excluding", excluding):
        is_listed, is_member, unknown = _named(vocabulary, unwanted)
        is_blocked = is_listed | is_member | (False if is_blocked is None else is_blocked)
        for label in unknown:  # or the item that was meant would be offered after all
            alike = vocabulary.items_by_loose_text.get(loose_text(label), ())
            for meant in sorted(item for item in alike if not is_blocked[item]):
                raise InvalidValue(
                    option("excluding")
                    + f": there is no item {label!r}. Did you mean {vocabulary.labels[meant]!r}?"
                )
    return is_blocked


def _named(vocabulary: Vocabulary, labels: Labels) -> tuple[Mask, Mask, list[Hashable]]:
    """The items that are listed, those of the groups and columns that are, and other labels."""
    (is_listed, is_member), unknown = np.zeros((2, len(vocabulary)), bool), []
    for label in labels:
        if (item := vocabulary.find(label)) is None:
            item = vocabulary.find_by_code(label)
        if item is None:
            unknown.append(label)
        else:
            is_listed[item] = True
    if unknown:
        names = {str(each) for level in vocabulary.groups.values() for each in level.values}
        names |= {column.name for column in vocabulary.columns}
        is_member[vocabulary.resolve([x for x in unknown if str(x) in names], "items")] = True
        unknown = [label for label in unknown if str(label) not in names]
    return is_listed, is_member, unknown


class RuleRecommender:
    """The rules that can recommend an item, ranked by one measure."""

    def __init__(self, rules: RuleList, by: Quantity) -> None:
        arrays, kind = rules.arrays, kind_of(rules.arrays.vocabulary)
        usable = np.flatnonzero(kind.may_recommend(arrays) & (arrays.measure("n_right") == 1))
        ranked = usable[rules[usable].best_first([by])]
        self._rules, self._scores = rules[ranked], rules[ranked].measure(by)
        self._vocabulary, self._rights = arrays.vocabulary, arrays.sides.take(arrays.right[ranked])
        self._is_offered = self._rights.item_counts(len(arrays.vocabulary)) > 0
        self.matcher = kind.matcher(arrays.take(ranked))

    def offers(
        self, best: Callable[[int], ItemLists], n: int, excluding: Labels, only: Labels | None
    ) -> list[list[Recommendation]]:
        """`best` asks the matcher for so many rules."""
        n = checks.whole_number("n", n, 0)
        is_blocked = blocked_items(self._vocabulary, excluding, only)
        found = best(n if is_blocked is None else n + int((is_blocked & self._is_offered).sum()))
        chosen, places = np.unique(found.items, return_inverse=True)
        lists = ItemLists(found.offsets, places)
        if is_blocked is not None:
            lists = lists.only(~is_blocked[self._rights.items[chosen]])
        scored = zip(self._scores[chosen].tolist(), self._rules[chosen], strict=True)
        made = [Recommendation(rule.right_items[0], score, rule) for score, rule in scored]
        return [list(offers[:n]) for offers in lists.tuples(made)]
