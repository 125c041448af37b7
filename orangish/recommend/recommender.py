"""`Recommender`: what to add to a basket, learnt from other baskets."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.common.writing import FilePath, as_path
from orangish.data.arguments import Rows, as_table, rows_in
from orangish.data.encoding import transactions_of
from orangish.data.instance import Instance
from orangish.data.matching import Row, items_in_row
from orangish.engine.lists import ItemLists, batches
from orangish.engine.recommending.fitting import WeightedRules
from orangish.engine.running import Runner
from orangish.errors import FormatError, InvalidValue
from orangish.items.vocabulary import Vocabulary
from orangish.recommend.as_rules import WEIGHT, as_arrays, model_of
from orangish.recommend.settings import learn
from orangish.recommend.trials import best_offers, with_one_hidden
from orangish.rules.recommendation import Recommendation, without
from orangish.rules.rule import AssociationRule, mined_rule
from orangish.rules.storage.parquet import load_parquet, save_parquet

_OFFERS_AT_ONCE = 1 << 17


class HitRate(NamedTuple):
    """How often an item that was hidden in a basket is among the offers.

    Attributes
    ----------
    hit_rate : float
        The share of baskets for which the recommender found it.
    best_sellers : float
        The same for offering the best sellers that are not in the basket.
    n_baskets : int
        Those with two items or more.
    """

    hit_rate: float
    best_sellers: float
    n_baskets: int


@within_memory
class Recommender:
    """Recommends items for a basket, each with the rule that speaks most for it.

    It learns a weight for each rule with one or two items on the left, so that rules which say the
    same share their credit. An item's score is the sum of the weights of the basket's rules for it.
    There is nothing to tune: it tries its settings on the last of the baskets.

    Parameters
    ----------
    data : Table or list of baskets
        Give them oldest first, or with times, so that recent ones can count for more.
    excluding : collection of labels, optional
        Items to leave out of the baskets.
    threads, progress : optional
        As for the inducers.

    Attributes
    ----------
    notes : list of str
        The settings that were chosen, and the notes on reading.

    Examples
    --------
    >>> baskets = [["gin", "tonic"]] * 30 + [["bread", "jam"]] * 50
    >>> [(each.item, each.rule) for each in Recommender(baskets).recommend(["gin"], n=2)]
    [('tonic', gin -> tonic), ('bread', None)]
    """

    notes: list[str]

    def __init__(
        self,
        data: Rows,
        *,
        excluding: Iterable[Hashable] = (),
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        runner = Runner.checked(threads, progress)
        table = as_table(data, runner)
        unwanted = checks.labels("excluding", excluding)
        baskets = transactions_of(table.store, "presence", excluding=unwanted)
        if unwanted:
            left_out = baskets.vocabulary.resolve(unwanted, "excluding")
            vocabulary, new_item = baskets.vocabulary.only(
                np.setdiff1d(np.arange(len(baskets.vocabulary)), left_out)
            )
            baskets = baskets.without(left_out).recoded(new_item, vocabulary)
        if baskets.vocabulary.implied is not None:
            raise InvalidValue("A recommender learns one level at a time. Give at_level one level.")
        if not len(baskets.rows.items):
            raise InvalidValue(
                "A recommender needs baskets with items to learn from, but got none."
            )
        weights = np.ones(len(table)) if table.weights is None else table.weights
        rows, times = baskets.rows, table.times
        if times is not None:  # an unknown time counts as the oldest
            order = np.roll(np.argsort(times, kind="stable"), np.count_nonzero(times != times))
            rows, weights = rows.take(order), weights[order]
        model, settings = learn(rows, len(baskets.vocabulary), weights, runner)
        self.__setstate__(
            (model, baskets.vocabulary, len(rows), [str(settings), *table.notes], runner)
        )

    def __getstate__(self) -> tuple[Any, ...]:
        return self._model, self.vocabulary, self._n_rows, self.notes, self._runner

    def __setstate__(self, state: tuple[WeightedRules, Vocabulary, int, list[str], Runner]) -> None:
        self._model, self.vocabulary, self._n_rows, self.notes, self._runner = state
        self._arrays = as_arrays(self._model, self.vocabulary, self._n_rows)
        self._offers, self._counts = self._model.offers(), self._model.n_with_feature.tolist()
        self._lefts = self._arrays.sides.tuples(range(len(self.vocabulary)))

    def __repr__(self) -> str:
        sizes = counted(len(self._model.weights), "rule"), counted(len(self.vocabulary), "item")
        return f"<Recommender: {' on '.join(sizes)}, from {counted(self._n_rows, 'basket')}>"

    def recommend(
        self, basket: Row, n: int = 5, *, excluding: Iterable[Hashable] = ()
    ) -> list[Recommendation]:
        """The `n` best items that are not in the basket, best first.

        Each has the rule that adds most to its score, with its true counts. A best seller that
        no rule speaks for has None. Labels that were never seen are ignored. The items in
        `excluding` are not offered.
        """
        n, n_asked, unwanted = self._room(n, excluding)
        basket = list(basket) if isinstance(basket, Iterator) else basket
        items = sorted(items_in_row(self.vocabulary, basket))
        if not items:
            self._check_types(basket)
        found = self._offers.best(np.array([0, len(items)]), np.array(items, np.int32), n_asked)
        offers = self._offered(self._rule, *(each[0].tolist() for each in found))
        return without(offers, unwanted)[:n]

    def _room(self, n: int, excluding: Iterable[Hashable]) -> tuple[int, int, set[Hashable]]:
        """How many offers are wanted, how many to ask for, and which of those to drop."""
        n, unwanted = checks.whole_number("n", n, 0), set(checks.labels("excluding", excluding))
        return n, min(n + len(unwanted), len(self.vocabulary)), unwanted

    def _offered(
        self,
        rule_for: Callable[[int, int], AssociationRule | None],
        items: list[int],
        rules: list[int],
        scores: list[float],
    ) -> list[Recommendation]:
        labels = self.vocabulary.labels
        return [
            Recommendation(labels[item], score, rule_for(rule, item))
            for item, rule, score in zip(items, rules, scores, strict=True)
            if item >= 0
        ]

    def _rule(self, position: int, item: int) -> AssociationRule | None:
        if position < 0:
            return None
        arrays, counts = self._arrays, self._counts
        feature = arrays.left.item(position)
        n_both, weight = arrays.n_applies_both.item(position), self._model.weights.item(position)
        numbers = counts[feature], counts[item], n_both, self._n_rows, weight
        return mined_rule(arrays, None, self._lefts[feature], (item,), *numbers)

    def recommend_many(
        self, baskets: Rows, n: int = 5, *, excluding: Iterable[Hashable] = ()
    ) -> list[list[Recommendation]]:
        """What `recommend` gives for each row of a table or list of baskets, but much faster."""
        n, n_asked, unwanted = self._room(n, excluding)
        rows, lists = self._known_rows(baskets), list[list[Recommendation]]()
        offered = partial(self._offered, cache(self._rule))  # baskets share their rule objects
        for some in batches(np.full(len(rows), n_asked + 1), _OFFERS_AT_ONCE):
            found = best_offers(self._offers, rows.take(some), n_asked, self._runner)
            lists += map(offered, *(each.tolist() for each in found))
        return [without(offers, unwanted)[:n] for offers in lists] if unwanted else lists

    def score(self, data: Rows, n: int = 10) -> HitRate:
        """Hide one item of each basket, under a fixed seed, and look for it among `n` offers.

        Give baskets that it did not learn from. An item that it has never seen counts as a miss.
        """
        n = min(checks.whole_number("n", n), len(self.vocabulary))
        baskets = transactions_of(as_table(data).store, "presence")
        rows = baskets.rows.take(np.flatnonzero(baskets.rows.sizes > 1))
        if not len(rows):
            raise InvalidValue("To hide an item, a basket needs two or more, but none has.")
        known = np.fromiter(map(self.vocabulary.item_of_label, baskets.vocabulary.labels), np.int32)
        if (known < 0).all():
            self._check_types(baskets.vocabulary.labels)
        given, hidden = with_one_hidden(rows)
        given, hidden = given.recoded(known).normalized(), known[hidden]
        no_rules = ItemLists(np.zeros_like(self._model.targets.offsets), ())
        hits = np.zeros(2)
        for place, offers in enumerate(
            [self._offers, attrs.evolve(self._model, targets=no_rules).offers()]
        ):
            for some in batches(np.full(len(given), n), _OFFERS_AT_ONCE):
                found = best_offers(offers, given.take(some), n, self._runner)[0]
                hits[place] += np.count_nonzero((found == hidden[some, None]) & (found >= 0))
        return HitRate(float(hits[0]) / len(given), float(hits[1]) / len(given), len(given))

    def save(self, path: FilePath) -> None:
        """Write a ``.parquet`` file of the weighted rules. If that fails, an old file stays."""
        if as_path(path).suffix.lower() != ".parquet":
            raise InvalidValue(
                f"A recommender is saved as .parquet, not as {as_path(path).name!r}."
            )
        save_parquet([(self._arrays, self.notes)], as_path(path), {})

    @classmethod
    def load(cls, path: FilePath) -> Recommender:
        """Read what `save` wrote. That runs no code from the file, and a damaged one is refused."""
        arrays, notes = load_parquet(as_path(path)).lists[0]
        if WEIGHT not in arrays.statistics:
            raise FormatError(
                f"{path} holds rules with no weights. Read it with AssociationRules.load."
            )
        try:
            model = model_of(arrays)
        except ValueError as error:
            raise FormatError(f"{path} is damaged ({error}). Save the recommender again.") from None
        recommender = cls.__new__(cls)
        n_rows = int(np.max(arrays.n_examples))
        recommender.__setstate__((model, arrays.vocabulary, n_rows, notes, Runner()))
        return recommender

    def _known_rows(self, baskets: Rows) -> ItemLists:
        """The baskets' known items, ascending, so that sums round as in `recommend`."""
        table = as_table(baskets)
        rows = rows_in(self.vocabulary, table)
        if not len(rows.items):
            self._check_types(table.domain.item_labels)
        return rows.normalized()

    def _check_types(self, basket: Any) -> None:
        """Unknown labels are new items, unless they are numbers for text, or text for numbers."""
        labels = basket.basket() if isinstance(basket, Instance) else list(basket)
        if labels and not {isinstance(label, str) for label in labels} & self._are_texts:
            raise InvalidValue(
                f"The recommender has items like {self.vocabulary.labels[-1]!r}, but got "
                f"{labels[0]!r}. Give labels of the same type."
            )

    @cached_property
    def _are_texts(self) -> set[bool]:
        return {isinstance(label, str) for label in self.vocabulary.labels}
