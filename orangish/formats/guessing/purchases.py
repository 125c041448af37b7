"""The roles of the columns of purchase lines, proposed from the structure of some of the lines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from orangish.formats.guessing import context
from orangish.formats.guessing.items import Item, best_item
from orangish.formats.guessing.keys import Key, best_key, is_named_key
from orangish.formats.guessing.money import Doubt, Money, Roles
from orangish.formats.guessing.profile import Groups, Profile, numbers_lines

_FEWEST_LINES = 20  # fewer show no structure that luck could not
_OF_MONEY = ("quantity", "price", "amount")


@attrs.frozen(eq=False, slots=False)
class Purchases:
    """The likeliest reading of some columns as purchase lines, and how well they bear it out.

    `given` has the positions of the columns in each role that is settled already.
    """

    columns: Sequence[Profile]
    given: Mapping[str, Sequence[int]] = attrs.field(factory=dict)

    def _given(self, role: str) -> list[Profile]:
        return [self.columns[index] for index in self.given.get(role, ())]

    def _free(self, *taken: Profile | None, but: Sequence[str] = ()) -> list[Profile]:
        """The columns with no role so far, `but` for those that were given these."""
        used = {index for role, own in self.given.items() if role not in but for index in own}
        return [each for each in self.columns if each.index not in used and each not in taken]

    @cached_property
    def _dates(self) -> list[Profile]:
        if self.given.get("time"):
            return self._given("time")[:1]
        return context.date_columns(self._free(but=["basket"]))

    @cached_property
    def key(self) -> Key | None:
        """The column that numbers baskets. If a customer's visits serve better, there is none."""
        if "basket" in self.given:
            return None
        key = best_key(self._free(), self._dates)
        if key is None or (is_named_key(key.column) and key.groups.n_pairs):
            return key
        if self._visitor is not None and self._timing:
            if is_named_key(key.column):  # it numbers the lines
                return None if self._visits(self._visitor).mean_size > 1.2 else key
            return key if key.is_borne_out and key.is_dated else None
        return key if key.is_borne_out or is_named_key(key.column) or not self._visitor else None

    @cached_property
    def _alone(self) -> Groups:
        return Groups.of_one(len(self.columns[0].codes))

    @cached_property
    def _visitor(self) -> Profile | None:
        if "customer" in self.given:
            return next(iter(self._given("customer")), None)
        return context.named_customer(self._free(but=["basket"]), self._alone)

    @cached_property
    def _timing(self) -> list[Profile]:
        if "time" in self.given:
            return self._given("time")
        return context.time_columns(self._free(but=["basket"]), self._alone, [])

    def _visits(self, customer: Profile) -> Groups:
        return _joint([customer, *self._timing])

    @cached_property
    def _is_customers(self) -> bool:
        """Whether a key with no name comes back on other days as customers do."""
        key = self.key
        return bool(key and key.date and not key.restarts and not is_named_key(key.column))

    @cached_property
    def basket(self) -> list[Profile]:
        """With no column of their own, baskets are a customer's lines at one time."""
        if "basket" in self.given:
            return self._given("basket")
        if self.key is not None:
            return [self.key.column, *self._timing] if self._is_customers else [self.key.column]
        return [self._visitor, *self._timing] if self._visitor else []

    @cached_property
    def baskets(self) -> Groups:
        if self.key is not None and not self._is_customers:
            return self.key.baskets
        if len(self.basket) == 1:
            return Key(self.basket[0], self.columns, self._dates).baskets
        return _joint(self.basket) if self.basket else self._alone

    @cached_property
    def item(self) -> Item | None:
        if "item" in self.given:
            return Item(self._given("item")[0], None, True, True) if self.given["item"] else None
        return best_item(self._free(*self.basket, *self._dates), self.baskets)

    @cached_property
    def _rest(self) -> list[Profile]:
        own = (self.item.name, self.item.code) if self.item else ()
        return self._free(*self.basket, *own)

    @cached_property
    def _context(self) -> list[Profile]:
        """The parts of a joint key may be the customer, the time and the place too."""
        parts = self.basket if len(self.basket) > 1 else []
        return [*self._rest, *parts, *(each for each in self.basket if each.hint and not parts)]

    @cached_property
    def customer(self) -> Profile | None:
        if "customer" in self.given:
            return self._visitor
        if named := context.named_customer(self._context, self.baskets):
            return named
        if self._starts_with_customers():
            return self.basket[0]
        others = [each for each in self._rest if each not in self._dates]
        return context.unnamed_customer(others, self.baskets, self._dates)

    def _starts_with_customers(self) -> bool:
        """Whether the key is a date, after codes that come back and do not count the baskets."""
        if not any(each in self._dates for each in self.basket[1:]):
            return False
        first = self.basket[0]
        return context.may_be_customers(first) and not Key(first, [], self._dates).restarts

    @cached_property
    def time(self) -> list[Profile]:
        if "time" in self.given:
            return self._given("time")
        owners = [each for each in (self.customer, self.item and self.item.name) if each]
        others = [each for each in self._context if each is not self.customer]
        return context.time_columns(others, self.baskets, owners)

    @cached_property
    def place(self) -> Profile | None:
        if "place" in self.given:
            return next(iter(self._given("place")), None)
        return context.named_place(self._context, self.baskets)

    @cached_property
    def unclaimed(self) -> list[Profile]:
        """The columns that may hold money, a status or nothing of use."""
        return [each for each in self._rest if each not in (self.customer, self.place, *self.time)]

    @cached_property
    def money(self) -> Money:
        given = {
            role: next(iter(self._given(role)), None) for role in _OF_MONEY if role in self.given
        }
        items = (self.item.code or self.item.name).groups if self.item else self._alone
        return Money(self.unclaimed, given, self.baskets, items)

    @cached_property
    def money_roles(self) -> tuple[Roles, Doubt | None]:
        return self.money.roles()

    @property
    def has_moments(self) -> bool:
        """Whether lines share a time of day, as those of one receipt do."""
        has_clock = len(self.time) > 1 or any(each.has_clock for each in self.time)
        return has_clock and _joint(self.time).mean_size > 1.2

    @property
    def has_named_key(self) -> bool:
        if "basket" in self.given:
            return bool(self.basket)
        return len(self.basket) > 1 if self.key is None else is_named_key(self.key.column)

    @cached_property
    def is_evident(self) -> bool:
        """Whether the names agree with the data or, with no names, the data alone is clear."""
        if self.item is None or not self.basket:
            return False
        if "basket" not in self.given and self._belies_names(self.item):
            return False
        if self.has_named_key and self.item.is_named:
            return True
        if len(self.baskets.codes) < _FEWEST_LINES:
            return False
        return (self.has_named_key or self._has_clear_key()) and (
            self.item.is_named or self._has_clear_item(self.item)
        )

    def _belies_names(self, item: Item) -> bool:
        """A key may number lines that share their moments, and a survey puts each item to all."""
        baskets = self.baskets
        if len(baskets.sizes) < _FEWEST_LINES:
            return False
        if not baskets.n_pairs:
            return self.has_moments
        n_items = item.name.n_distinct  # the sample may end in the middle of one
        return n_items > 3 and bool(np.mean(np.abs(baskets.sizes - n_items + 0.5) < 1) > 0.98)

    def _has_clear_key(self) -> bool:
        key = self.key
        if key is None or not key.is_borne_out or self.baskets.mean_size < 1.15:
            return False
        if self._is_customers and not context.may_be_customers(key.column):
            return False
        # Lines with times of their own may be events, whose order a basket would lose.
        if any(self.baskets.agreement(each.codes) < 0.5 for each in self.time):
            return False
        # With no date, a code with a name and a price of its own may be a product.
        has_name = any(each.is_words and each.groups.fix(key.column) for each in key.agreeing)
        return key.is_dated or self._is_customers or not has_name

    def _has_clear_item(self, item: Item) -> bool:
        """Repeated measurements come in groups too, but of one size, and with other numbers."""
        sizes = self.baskets.sizes
        is_varied = self.baskets.mean_size > 1.1 and np.bincount(sizes).max() < 0.9 * len(sizes)
        if not (item.is_clear and is_varied and item.name.n_distinct >= max(4, 1.5 * sizes.mean())):
            return "basket" in self.given and item.is_clear
        money = self.money_roles[0]
        unexplained = [
            each
            for each in self.unclaimed
            if each not in money.values()
            and self.baskets.agreement(each.codes) < 0.95
            and not item.name.groups.agreement(each.codes) > 0.9
            and not numbers_lines(each, self.baskets)
            and (each.recurs or not each.is_code)
        ]
        n_signs = bool(self.time) + bool(money["quantity"]) + self.has_named_key
        return self.money.has_product or len(unexplained) <= n_signs

    @cached_property
    def is_likely(self) -> bool:
        """Whether these are lines of sales or events, though their baskets may be unknown."""
        if self.item is None or not self.item.name.recurs:
            return self.is_evident
        is_sold = any(each.hint in _OF_MONEY for each in self.columns)
        if self.item.is_named and (is_sold or self.time or self.customer):
            return True
        if self.is_evident or self.item.name.numbers is not None or self.item.name.n_distinct < 4:
            return self.is_evident
        customer = self.customer
        has_visits = self.time and customer and (customer.hint or customer.numbers is None)
        is_priced = all(map(self.money_roles[0].get, ("quantity", "price")))
        is_counted = is_sold and self.time and self.money.has_counts
        return bool(self.money.has_product or is_priced or has_visits or is_counted)


def _joint(columns: Sequence[Profile]) -> Groups:
    groups = columns[0].groups
    for each in columns[1:]:
        groups = groups.by(each.codes)
    return groups
