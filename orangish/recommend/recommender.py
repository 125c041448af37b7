"""`Recommender`: what to add to a basket, learnt from other baskets and the customer's own."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from orangish.common import checks
from orangish.common.fields import Codes, Field, spread
from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.common.writing import FilePath, as_path
from orangish.data.arguments import Rows, as_table, rows_in
from orangish.data.context import labels_of
from orangish.data.encoding import transactions_of
from orangish.data.instance import Instance
from orangish.data.matching import Row, items_in_row
from orangish.data.table import Table
from orangish.engine.lists import ItemLists, Mask
from orangish.engine.recommending.history import Histories, Purchases
from orangish.engine.running import Runner
from orangish.errors import InvalidType, InvalidValue, option, warn
from orangish.extras import require
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import NO_ITEM, Vocabulary, cell_text
from orangish.recommend.discontinued import discontinued, notes_on_discontinued
from orangish.recommend.files import load_model, save_model
from orangish.recommend.model import Model
from orangish.recommend.settings import learn
from orangish.recommend.tables import Columns, product_columns
from orangish.recommend.trials import ranks_of_hits, with_one_hidden
from orangish.rules.recommendation import Labels, Recommendation, blocked_items

if TYPE_CHECKING:
    import pandas
_TELLING = 10  # so many customers are seldom all new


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
    own_favourites : float or None
        The same for what the customer bought most often, and then best sellers. None unless the
        recommender and the baskets both have customers.
    """

    hit_rate: float
    best_sellers: float
    n_baskets: int
    own_favourites: float | None = None


@within_memory
class Recommender:
    """Recommends items for a basket or a customer, each with the reason that speaks most for it.

    It learns a weight for each rule with one or two items on the left, so that rules which say the
    same share their credit. An item's score is the sum of the weights of the basket's rules for it,
    and of a term for the customer's own history. There is nothing to tune: it tries its settings on
    the last of the baskets.

    Parameters
    ----------
    data : Table or list of baskets
        Give them oldest first, or with times, so that recent ones can count for more. With times,
        items that are no longer sold are not offered.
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
        excluding: Labels = (),
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self._runner = Runner.checked(threads, progress)
        table = as_table(data, self._runner)
        baskets = _baskets(table, checks.labels("excluding", excluding))
        n_items, times = len(baskets.vocabulary), table.times
        nobody = Field(np.full(len(baskets), -1, np.int32), [])
        customers = baskets.row_columns.get("customer", nobody).compact().mapped(cell_text)
        purchases = Purchases(baskets.rows, customers.codes, len(customers.values), n_items)
        weights = np.ones(len(table)) if table.weights is None else table.weights
        is_discontinued = None
        if times is not None:  # an unknown time counts as the oldest
            order = np.roll(np.argsort(times, kind="stable"), np.count_nonzero(times != times))
            purchases, weights = purchases.take(order), weights[order]
            is_discontinued = discontinued(purchases.rows, times[order], n_items)
        rules, histories, settings = learn(purchases, weights, self._runner)
        texts = list(map(str, customers.values))
        self._model = Model(rules, baskets.vocabulary, is_discontinued, texts, histories)
        self.notes = [str(settings), *_notes(self._model), *table.notes]

    @property
    def vocabulary(self) -> Vocabulary:
        return self._model.vocabulary

    @property
    def discontinued(self) -> list[Hashable]:
        """The items that have not sold for long, by their own rates. Best sellers are first."""
        return _discontinued(self._model)

    @property
    def knows_customers(self) -> bool:
        """Whether it takes a `customer`."""
        return bool(self._model.customers)

    def knows(self, customer: Hashable) -> bool:
        """Whether it has learnt from baskets of this customer."""
        return cell_text(customer) in self._model.customer_by_text

    def __repr__(self) -> str:
        rules, customers = self._model.rules, self._model.customers
        sizes = counted(len(rules.weights), "rule"), counted(len(self.vocabulary), "item")
        of_whom = f" and {counted(len(customers), 'customer')}" if customers else ""
        return (
            f"<Recommender: {' on '.join(sizes)}, from {counted(rules.n_rows, 'basket')}{of_whom}>"
        )

    def recommend(
        self,
        basket: Row,
        n: int = 5,
        customer: Hashable = None,
        excluding: Labels = (),
        only: Labels | None = None,
    ) -> list[Recommendation]:
        """The `n` best items that are not in the basket, best first, each with its `reason`.

        Parameters
        ----------
        basket : Instance or collection of labels
            Labels that were never seen are ignored. An empty one asks for the customer's next.
        n : int
        customer : label, optional
            Their own history counts too, and what they bought before may be offered again. One who
            was never seen gets the ordinary offers.
        excluding : collection of labels
            Items, their codes or a catalogue's groups, which are not offered.
        only : collection of labels, optional
            Those that may be offered, even if they seem `discontinued`.
        """
        n, is_blocked = self._choice(n, excluding, only)
        basket = list(basket) if isinstance(basket, Iterator) else basket
        items = sorted(items_in_row(self.vocabulary, basket))
        if not items:
            self._check_types(basket)
        return self._model.for_one(items, n, is_blocked, self._number_of(customer))

    def recommend_many(
        self,
        baskets: Rows,
        n: int = 5,
        customers: Iterable[Hashable] | None = None,
        excluding: Labels = (),
        only: Labels | None = None,
    ) -> list[list[Recommendation]]:
        """What `recommend` gives for each row of a table or list of baskets, but much faster.

        `customers` has one for each basket, or None, as ``table.customers`` does.
        """
        n, is_blocked = self._choice(n, excluding, only)
        table = as_table(baskets)
        rows = rows_in(self.vocabulary, table).normalized()  # so that sums round as in `recommend`
        if not len(rows.items):
            self._check_types(table.domain.item_labels)
        numbers = np.full(len(rows), -1, np.int32)
        if customers is not None:
            numbers = self._numbers_of(labels_of(customers, len(rows), "customers"))
        return self._model.for_many(rows, n, is_blocked, numbers, self._runner)

    def table(
        self,
        n: int = 10,
        only: Labels | None = None,
        excluding: Labels = (),
        across: Hashable = None,
    ) -> pandas.DataFrame:
        """Each product's `n` offers, for a shop's pages.

        The frame has ``item``, ``rank``, ``offer``, ``score``, the rule's ``n_applies_left`` and
        ``n_applies_both``, and the ``reason``. A best seller that fills a list has no counts. With
        `across`, an offer is in another group of that level of the catalogue than its item.
        """
        frame = require("pandas", "A table of offers").DataFrame
        return frame(self.table_columns(n, only, excluding, across))

    def table_columns(
        self, n: int, only: Labels | None, excluding: Labels, across: Hashable
    ) -> Columns:
        return product_columns(self._model, *self._choice(n, excluding, only), across, self._runner)

    def score(self, data: Rows, n: int = 10) -> HitRate:
        """Hide one item of each basket, under a fixed seed, and look for it among `n` offers.

        Give baskets that it did not learn from. Their customers count, if it knows customers. An
        item that it has never seen counts as a miss.
        """
        model, n = self._model, min(checks.whole_number("n", n), len(self.vocabulary))
        baskets = transactions_of(as_table(data).store, "presence")
        baskets = baskets.take(np.flatnonzero(baskets.rows.sizes > 1))
        if not len(baskets):
            raise InvalidValue("To hide an item, a basket needs two or more, but none has.")
        known = self.vocabulary.items_for(baskets.vocabulary)
        if (known < 0).all():
            self._check_types(baskets.vocabulary.labels)
        given, hidden = with_one_hidden(baskets.rows)
        given, hidden = given.recoded(known).normalized(), known[hidden]
        customers = None
        if model.histories and "customer" in baskets.row_columns:
            customers = self._numbers_of(baskets.row_columns["customer"].compact())

        def hit_rate(offers: Any) -> float:
            hits = ranks_of_hits(
                offers, given, hidden, n, self._runner, model.is_discontinued, customers
            )
            return len(hits) / len(given)

        no_targets = ItemLists(np.zeros_like(model.rules.targets.offsets), ())
        no_rules, favourites = attrs.evolve(model.rules, targets=no_targets, popularity=0), None
        if model.histories and customers is not None:
            favourites = hit_rate(no_rules.offers(_favourites(model, model.histories)))
        return HitRate(hit_rate(model.offers), hit_rate(no_rules.offers()), len(given), favourites)

    def save(self, path: FilePath, with_customers: bool = False) -> None:
        """Write a ``.parquet`` file of the weighted rules. If that fails, an old file stays.

        Customers' labels and histories are saved only `with_customers`. So are the notes on
        reading, which may quote the data.
        """
        if not checks.flag("with_customers", with_customers):
            model = attrs.evolve(self._model, customers=(), histories=None)
            save_model(model, self.notes[:1] + _notes(model), as_path(path))
            return
        self._check_knows_customers("with_customers")
        save_model(self._model, self.notes, as_path(path))

    @classmethod
    def load(cls, path: FilePath) -> Recommender:
        """Read what `save` wrote. That runs no code from the file, and a damaged one is refused."""
        recommender = cls.__new__(cls)
        recommender._model, recommender.notes = load_model(as_path(path))
        recommender._runner = Runner()
        return recommender

    def _choice(self, n: int, excluding: Labels, only: Labels | None) -> tuple[int, Mask | None]:
        """How many offers to make, and the items that they must not be."""
        n = checks.whole_number("n", n, 0)
        is_blocked = blocked_items(self.vocabulary, excluding, only, self._model.is_discontinued)
        return min(n, len(self.vocabulary)), is_blocked

    def _number_of(self, customer: Hashable) -> int:
        if customer is None:
            return -1
        self._check_knows_customers("customer")
        if not isinstance(customer, Hashable):
            raise InvalidType(f"A customer is one label, not {customer!r:.60}.")
        return self._model.customer_by_text.get(cell_text(customer), -1)

    def _numbers_of(self, customers: Field) -> Codes:
        numbers = np.fromiter(map(self._number_of, customers.values), np.int32)
        if len(numbers) >= _TELLING and (numbers < 0).all():
            warn(
                f"None of these {len(numbers):,} customers is known, so all get the ordinary "
                f"offers. Are labels such as {customers.values[0]!r} written as in the sales?"
            )
        return spread(numbers, customers.codes, -1)

    def _check_knows_customers(self, name: str) -> None:
        if not self.knows_customers:
            raise InvalidValue(
                "This recommender knows no customers. Leave out "
                + option(name)
                + ", or let it learn from baskets that have them, and save it "
                + option("with_customers", True)
                + "."
            )

    def _check_types(self, basket: Any) -> None:
        """Unknown labels are new items, unless they are numbers for text, or text for numbers."""
        labels = basket.basket() if isinstance(basket, Instance) else list(basket)
        if (
            labels
            and not self.vocabulary.label_of_code
            and not {isinstance(label, str) for label in labels} & self._are_texts
        ):
            raise InvalidValue(
                f"The recommender has items like {self.vocabulary.labels[-1]!r}, but got "
                f"{labels[0]!r}. Give labels of the same type."
            )

    @cached_property
    def _are_texts(self) -> set[bool]:
        return {isinstance(label, str) for label in self.vocabulary.labels}


def _baskets(table: Table, unwanted: tuple[Hashable, ...]) -> Transactions:
    baskets = transactions_of(table.store, "presence", excluding=unwanted)
    if baskets.vocabulary.implied is not None:
        raise InvalidValue("A recommender learns one level at a time. Give at_level one level.")
    # In the order of their first sales, a saved list of the items would show the baskets.
    texts, left_out = (
        list(map(str, baskets.vocabulary.labels)),
        baskets.vocabulary.resolve(unwanted, "excluding"),
    )
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__, reverse=True), np.int32)
    if baskets.vocabulary.columns:
        order.sort()
    vocabulary, new_item = baskets.vocabulary.only(order[~np.isin(order, left_out)])
    new_item[left_out] = NO_ITEM
    baskets = attrs.evolve(baskets, entry_columns={}).recoded(new_item, vocabulary)
    if not len(baskets.rows.items):
        raise InvalidValue("A recommender needs baskets with items to learn from, but got none.")
    return baskets


def _favourites(model: Model, own: Histories) -> Histories:
    """Histories that rank a customer's items by their counts, and then all items by sales."""
    counts = model.rules.n_with_feature[: len(model.vocabulary)]
    rates = (counts / (counts.max() + 1)).astype(np.float32)
    chances = own.n_bought.astype(np.float32) + rates[own.items.items]
    ones = np.ones_like(own.appetites)
    return attrs.evolve(own, chances=chances, rates=rates, appetites=ones, influence=1)


def _discontinued(model: Model) -> list[Hashable]:
    items = np.flatnonzero([] if model.is_discontinued is None else model.is_discontinued)
    items = items[np.argsort(-model.rules.n_with_feature[items], kind="stable")]
    return [model.vocabulary.labels[item] for item in items.tolist()]


def _notes(model: Model) -> list[str]:
    notes = []
    if own := model.histories:
        notes.append(
            f"A customer's history has an influence of {own.influence:g}, and their loyalty to "
            f"what they bought before is {own.loyalty:g}."
        )
    elif model.customers:
        notes.append("No customer came back, so all get the ordinary offers.")
    return notes + notes_on_discontinued(_discontinued(model))
