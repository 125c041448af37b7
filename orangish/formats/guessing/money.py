"""Which columns hold quantities and money.

An amount is the quantity times the price. The item fixes a price, and it fixes an amount once that
is divided by the quantity.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, permutations

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.formats.guessing.profile import Groups, Profile, numbers_lines
from orangish.formats.names import GROSS, NET, money_rank, names_a_code, rank_of

Roles = dict[str, Profile | None]

_MOST_COLUMNS = 12
_MOST_LINES = 2000  # for trying every product of two columns


@attrs.frozen
class Doubt:
    """Two readings fit. `roles` are those of the likelier."""

    finding: str
    roles: Roles


@attrs.frozen(eq=False, slots=False)
class Money:
    """The guess among the `columns` that have no role yet. `given` has the user's own."""

    columns: Sequence[Profile]
    given: Mapping[str, Profile | None]
    baskets: Groups
    items: Groups

    def roles(self) -> tuple[Roles, Doubt | None]:
        """If there is a doubt, the roles hold no money."""
        found: Roles = {"quantity": self.quantity, "price": None, "amount": None}
        if any(map(self.given.get, ("price", "amount"))):
            return found, None
        readings = [each for each in self._readings if each[0] not in self.given]
        if not readings:
            return found, None
        (role, column), *others = readings
        if rivals := [each for each in others if self._is_rival((role, column), each)]:
            role, column = max([(role, column), *rivals], key=self._total)
            names = " or ".join(repr(each.name) for _, each in (readings[0], *rivals))
            return found, Doubt(f"The money could be in {names}", {role: column})
        if role == "price" and (missed := self._missed_quantity(column)):
            finding = f"The price in {column.name!r} may be for each of {missed.name!r}"
            return found, Doubt(finding, {"quantity": missed, "price": column})
        return found | {role: column}, None

    @cached_property
    def _numeric(self) -> list[Profile]:
        found = [
            each
            for each in self.columns
            if each.hint in ("quantity", "price", "amount")
            or (each.hint is None and not names_a_code(each.name))
            if len(each.known)
        ]
        return sorted(found, key=lambda each: each.hint is None)[:_MOST_COLUMNS]

    @cached_property
    def _products(self) -> list[tuple[Profile, Profile, Profile]]:
        """The quantities, prices and amounts that multiply out, the likeliest first."""
        own = [each for each in self.given.values() if each and len(each.known)]
        counts = [
            each for each in self._numeric if each.hint == "quantity" or self._may_weigh(each)
        ]
        if "quantity" in self.given:
            counts = [each for each in own if each is self.given["quantity"]]
        money = [each for each in (*own, *self._numeric) if each.hint != "quantity"]
        found = [
            (count, price, amount)
            for count in counts
            for price, amount in permutations([each for each in money if each is not count], 2)
            if _multiply_out(count, price, amount)
        ]
        return sorted(found, key=lambda each: _rank_as_quantity(each[0]))

    @property
    def has_counts(self) -> bool:
        return any(each.hint == "quantity" or self._may_count(each) for each in self._numeric)

    @property
    def has_product(self) -> bool:
        """Of whole quantities, since many a table has an area beside a length and a width."""
        return any(count.is_whole for count, _, _ in self._products)

    @cached_property
    def quantity(self) -> Profile | None:
        if "quantity" in self.given:
            return self.given["quantity"]
        named = [each for each in self._numeric if each.hint == "quantity"]
        if plain := [each for each in named if rank_of("quantity", each.name) < 2]:
            return plain[0]
        if self._products:
            return self._products[0][0]
        if named := list(filter(self._is_of_line, named)):
            return min(named, key=lambda each: len(each.name))
        likely = [each for each in self._numeric if self._may_count(each) and _is_mostly_one(each)]
        return likely[0] if len(likely) == 1 else None

    def _is_of_line(self, column: Profile) -> bool:
        """Not the size of a pack, nor an order's total."""
        return not (self.items.fix(column) or self.baskets.fix(column))

    def _may_count(self, column: Profile) -> bool:
        return column.is_whole and bool(np.median(column.known) >= 1) and self._may_weigh(column)

    def _may_weigh(self, column: Profile) -> bool:
        """Goods that are sold by weight have quantities with fractions."""
        return bool(
            column.hint != "price"
            and (column.is_whole or column.hint is None)
            and 0 < np.median(column.known) <= 100
            and np.mean(column.known == 0) < 0.05
            and (column.known != 1).any()
            and self._is_of_line(column)
            and not numbers_lines(column, self.baskets)
        )

    def _missed_quantity(self, price: Profile) -> Profile | None:
        if self.quantity is not None:
            return None
        named = (each for each in self.columns if each.hint == "quantity" and each.n_known)
        others = (each for each in self._numeric if each is not price and each.recurs)
        found = chain(filter(self._is_of_line, named), filter(self._may_weigh, others))
        return next(found, None)

    @cached_property
    def _readings(self) -> list[tuple[str, Profile]]:
        """Each column that may be the money, with its role; the likeliest first."""
        found = [
            (role, each)
            for each in self._numeric
            if each is not self.quantity
            and each.hint != "quantity"
            and (role := self._role_of(each))
        ]
        return sorted(found, key=self._rank)

    def _rank(self, reading: tuple[str, Profile]) -> tuple[bool | int, ...]:
        """An amount has any discount in it, so it comes before a price."""
        role, column = reading
        is_product = any(column is amount for _, _, amount in self._products)
        is_named = column.hint is not None
        rank = money_rank(column.name)
        return not (is_named or is_product), rank != NET, role != "amount", rank, not is_product

    def _is_rival(self, best: tuple[str, Profile], other: tuple[str, Profile]) -> bool:
        totals = self._total(best), self._total(other)
        ranks = self._rank(best), self._rank(other)
        # An amount that is not the quantity times the price may be a profit or a tax.
        are_unconfirmed = ranks[0][0] and self.quantity is not None
        return bool(ranks[0] == ranks[1] or are_unconfirmed) and not np.isclose(*totals, rtol=1e-4)

    def _total(self, reading: tuple[str, Profile]) -> float:
        role, column = reading
        counts = _numbers(self.quantity) if role == "price" and self.quantity else 1
        return float(np.nansum(_numbers(column) * counts))

    def _role_of(self, column: Profile) -> str | None:
        """What the data shows; and only where it shows nothing, what the name says."""
        own = [each for each in self._products if each[0] is self.quantity]
        if any(column is amount for _, _, amount in own):
            return "amount"
        if any(column is price for _, price, _ in own):
            return "price"
        if self._is_of_order(column):
            return None
        shown = self._shown_by_item(column)
        if column.hint is not None:
            return shown or column.hint
        is_telling = self.items.n_pairs >= 10 and column.n_distinct > 2
        return (
            shown
            if is_telling and (column.is_measure or (shown == "amount" and self.quantity))
            else None
        )

    def _is_of_order(self, column: Profile) -> bool:
        """An order's total stands on each of its lines, or on one."""
        if column.hint == "price" and "total" not in column.name.casefold():
            return False
        matches = self.baskets.matches(column.codes)
        if not len(matches):
            return self.baskets.n_pairs > 0
        return column.n_distinct > 1 and bool(matches.mean() > 0.9)

    def _shown_by_item(self, column: Profile) -> str | None:
        if self.quantity is None or self.quantity.numbers is None:
            if _has_multiples(column, self.items):
                return "amount"
            return "price" if column.hint is None and self.items.fix(column, 0.6) else None
        differ = self.items.differ(self.quantity.codes)
        if not differ.any():
            return "price" if column.hint is None and self.items.fix(column, 0.6) else None
        with np.errstate(all="ignore"):
            each = np.abs(np.round(_numbers(column) / self.quantity.numbers, 2))
        whole, divided = (self.items.agreement(cells, differ) for cells in (column.codes, each))
        if divided > whole + 0.3:
            return "amount"
        return "price" if whole > divided + 0.3 else None

    def lacks_discount(self, role: str, column: Profile, discount: Profile) -> bool:
        """Whether the discount has yet to be taken off this money."""
        rank = money_rank(column.name)
        if role == "price" or column.hint == "price" or rank in (NET, GROSS):
            return rank != NET
        lines = np.nan_to_num(_numbers(discount)) != 0 if discount.numbers is not None else False
        return any(
            amount is column
            and np.any(lines)
            and _are_equal(count, price, amount, lines).mean() > 0.9
            for count, price, amount in self._products
        )


def _numbers(column: Profile) -> NDArray[np.float64]:
    """A column that the user gave may hold none, which the reader will say."""
    return np.full(len(column.codes), np.nan) if column.numbers is None else column.numbers


def _rank_as_quantity(column: Profile) -> tuple[bool, bool, float]:
    return column.hint != "quantity", not column.is_whole, float(np.median(column.known))


def _are_equal(count: Profile, price: Profile, amount: Profile, lines: object) -> NDArray[np.bool_]:
    counts, prices, amounts = (_numbers(each)[lines] for each in (count, price, amount))  # type: ignore[call-overload]
    return np.asarray(
        np.abs(np.abs(counts * prices) - np.abs(amounts)) <= 0.0051 * (1 + np.abs(counts))
    )


def _multiply_out(count: Profile, price: Profile, amount: Profile) -> bool:
    """Only lines of several pieces can tell. Discounts may spoil many of them."""
    counts, prices = (np.abs(_numbers(each)[:_MOST_LINES]) for each in (count, price))
    lines = np.flatnonzero((counts != 1) & (counts > 0) & (prices != 1) & (prices > 0.05))
    n_equal = np.count_nonzero(_are_equal(count, price, amount, lines))
    return bool(n_equal >= max(0.3 * len(lines), 1 if price.hint and amount.hint else 3))


def _is_mostly_one(column: Profile) -> bool:
    values, counts = np.unique(column.known, return_counts=True)
    ones, others = counts[values == 1].sum(), counts[values != 1].max()
    return bool(ones >= max(10, 0.2 * len(column.known), 1.2 * others))


def _has_multiples(column: Profile, items: Groups) -> bool:
    """With no quantity, an item's amounts are still whole multiples of its least."""
    least = np.full(items.codes.max(initial=0) + 2, np.nan)
    numbers = np.where(_numbers(column) > 0, _numbers(column), np.nan)
    np.fmin.at(least, items.codes, numbers)
    ratios = numbers / least[items.codes]
    ratios = ratios[ratios > 1]
    return len(ratios) >= 5 and bool(np.mean(np.abs(ratios - np.rint(ratios)) < 0.01) > 0.8)


def discount_role(column: Profile, values: Profile, baskets: Groups) -> tuple[str | None, bool]:
    """Whether a discount is money or a share, and whether that is sure.

    `values` are those of the whole file. Money off a whole order is no line's, and has no role.
    """
    sizes = np.abs(values.known[values.known != 0])
    text = " ".join([column.name, *values.probe]).casefold()
    if not len(sizes):
        return None, True
    if re.search(r"%|percent|pct|rate", text):
        return "discount_rate", True
    is_money = re.search(r"amount|value|total|[$€£¥]", text)
    if not is_money and sizes.max() < 1:
        return "discount_rate", True
    are_percents = (
        sizes.max() <= 100 and (sizes == np.rint(sizes)).all() and (values.known >= 0).all()
    )
    is_of_order = _is_once_an_order(column, baskets)
    if are_percents and not is_money and not (is_of_order and (sizes % 5).any()):
        return "discount" if (sizes % 5).any() else "discount_rate", False
    return None if is_of_order else "discount", True


def _is_once_an_order(discount: Profile, baskets: Groups) -> bool:
    """Whether it is repeated on all of an order's lines, or only ever stands on the first."""
    if discount.numbers is None:
        return False
    earlier, later = (np.nan_to_num(discount.numbers)[lines] != 0 for lines in baskets.pairs)
    if earlier.sum() >= 10 and not later.any():
        return True
    return bool(earlier.any()) and not baskets.agreement(discount.codes, earlier) < 0.9
