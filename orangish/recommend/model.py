"""All that a recommender has learnt, and the offers that it makes in numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

import attrs
import numpy as np

from orangish.common.wording import counted
from orangish.engine.lists import ItemLists, Mask, batches
from orangish.engine.recommending.fitting import WeightedRules
from orangish.engine.recommending.history import RECENT_VISITS, Histories
from orangish.engine.recommending.offers import Offers
from orangish.engine.running import Runner
from orangish.items.vocabulary import Vocabulary
from orangish.recommend.as_rules import as_arrays
from orangish.recommend.trials import OFFERS_AT_ONCE, best_offers
from orangish.rules.arrays import RuleArrays
from orangish.rules.recommendation import Recommendation
from orangish.rules.rule import AssociationRule, mined_rule


class Repurchase(Recommendation):
    """An offer for which the customer's own history speaks most."""

    visits: tuple[int, int, int]  # with the item among the recent ones, with it, and in all

    @property
    def reason(self) -> str:
        n_recent, n_bought, n_visits = self.visits
        if n_visits == 1:
            return "bought on their only visit"
        if n_recent and n_visits > RECENT_VISITS:
            return f"bought on {n_recent} of their last {RECENT_VISITS} visits"
        return f"bought on {n_bought:,} of their {counted(n_visits, 'visit')}"


@attrs.frozen(eq=False, slots=False)
class Model:
    """`customers` has the text of each one's label, in the order of the `histories`."""

    rules: WeightedRules
    vocabulary: Vocabulary
    is_discontinued: Mask | None = None
    customers: Sequence[str] = ()
    histories: Histories | None = None

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    @cached_property
    def arrays(self) -> RuleArrays:
        return as_arrays(self.rules, self.vocabulary)

    @cached_property
    def offers(self) -> Offers:
        return self.rules.offers(self.histories)

    @cached_property
    def customer_by_text(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self.customers)}

    def for_one(
        self, items: list[int], n: int, is_blocked: Mask | None, customer: int
    ) -> list[Recommendation]:
        basket = np.array([0, len(items)], np.int64), np.array(items, np.int32)
        customers = None if customer < 0 else np.array([customer], np.int32)
        found = self.offers.best(*basket, n, is_blocked, customers)
        return self._offered(self._rule, customer, *(each[0].tolist() for each in found))

    def for_many(
        self, rows: ItemLists, n: int, is_blocked: Mask | None, customers: Any, runner: Runner
    ) -> list[list[Recommendation]]:
        rule_for, lists = cache(self._rule), []  # baskets share their rule objects
        for some in batches(np.full(len(rows), n + 1), OFFERS_AT_ONCE):
            found = best_offers(
                self.offers, rows.take(some), n, runner, is_blocked, customers[some]
            )
            lines = zip(customers[some].tolist(), *(each.tolist() for each in found), strict=True)
            lists += [self._offered(rule_for, *line) for line in lines]
        return lists

    def _offered(
        self,
        rule_for: Callable[[int, int], AssociationRule | None],
        customer: int,
        items: list[int],
        rules: list[int],
        entries: list[int],
        scores: list[float],
    ) -> list[Recommendation]:
        labels, own, offers = self.vocabulary.labels, self.histories, list[Recommendation]()
        for item, rule, entry, score in zip(items, rules, entries, scores, strict=True):
            if item < 0:
                break
            if own is None or entry < 0:
                offers.append(Recommendation(labels[item], score, rule_for(rule, item)))
                continue
            offers.append(offer := Repurchase(labels[item], score, None))
            n_visits = own.n_visits.item(customer)
            offer.visits = own.n_recent.item(entry), own.n_bought.item(entry), n_visits
        return offers

    @cached_property
    def _lefts(self) -> list[tuple[int, ...]]:
        return self.arrays.sides.tuples(range(len(self.vocabulary)))

    def _rule(self, position: int, item: int) -> AssociationRule | None:
        if position < 0:
            return None
        arrays, count = self.arrays, self.rules.n_with_feature.item
        feature = arrays.left.item(position)
        n_both, weight = arrays.n_applies_both.item(position), self.rules.weights.item(position)
        numbers = count(feature), count(item), n_both, self.rules.n_rows, weight
        return mined_rule(arrays, None, self._lefts[feature], (item,), *numbers)
