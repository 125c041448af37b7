"""The plan for purchase lines: roles are proposed from the first lines, and confirmed on all."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs

from orangish.common.fields import field_of
from orangish.common.wording import listed
from orangish.errors import Message, option
from orangish.formats.columns import find_columns
from orangish.formats.guessing import context
from orangish.formats.guessing.keys import is_named_key
from orangish.formats.guessing.money import Doubt, discount_role
from orangish.formats.guessing.profile import Groups, Profile, profiles
from orangish.formats.guessing.purchases import Purchases
from orangish.formats.guessing.restarts import Receipts
from orangish.formats.guessing.sample import Sample
from orangish.formats.layouts.long import key_columns
from orangish.formats.names import known_export
from orangish.formats.plan import MONEY_OPTIONS, as_columns
from orangish.formats.sheet import Sheet, as_text, sample_size

# If the sample leaves a doubt, so many lines are tried; more only if a basket's lines lie apart.
_MORE_LINES = (10_000, 1_000_000)
_COLUMN_ROLES = ("item", "item_code", *MONEY_OPTIONS, "status", "customer", "time", "place")
_NO_MONEY = dict.fromkeys(MONEY_OPTIONS[1:])
_SIGN = re.compile("[$€£¥]")


@attrs.define
class Guess:
    """Roles by the positions of columns. With a `question`, they are only the likeliest reading."""

    roles: dict[str, Any]
    notes: list[str] = attrs.field(factory=list)
    question: str | None = None


@attrs.frozen(eq=False, slots=False)
class LongPlanner:
    sheet: Sheet
    sample: Sample
    given: Mapping[str, Any]

    @cached_property
    def _names(self) -> list[str]:
        return self.sample.names

    @cached_property
    def _exported(self) -> dict[str, list[int]]:
        """The roles that a shop's export is known to have, where the user has left them open."""
        found = known_export(self._names)
        has_money = any(self.given.get(role, False) is not False for role in ("price", "amount"))
        return {
            role: [column]
            for role, column in found.items()
            if role not in ("joiner", *self.given) and not (has_money and role in _NO_MONEY)
        }

    @cached_property
    def _settled(self) -> dict[str, list[int]]:
        sheet = self.sheet
        found = {
            role: find_columns(sheet.names, self.given[role], role, sheet.name)
            for role in _COLUMN_ROLES
            if role in self.given
        }
        if "basket" in self.given:
            key = key_columns(sheet, self.given["basket"], has_time=True)
            found["basket"] = [each for each in key if isinstance(each, int)]
        return self._exported | found

    @cached_property
    def purchases(self) -> Purchases:
        sample = self.sample
        found = Purchases(sample.profiles, self._settled) if self._settled else sample.purchases
        is_all = len(sample.rows) < 0.9 * sample_size(len(self._names))
        for more in _MORE_LINES:
            if is_all or _is_settled(found, is_sample=more == _MORE_LINES[0]):
                break
            fields = self.sheet.head(more)
            found = Purchases(profiles(self._names, fields, self.sheet.decimal), self._settled)
            is_all = len(fields[0]) < more
        return found

    def guess(self) -> Guess:
        found = self.purchases
        own = {"basket": _at(*found.basket), "item": _at(found.item and found.item.name)}
        if self.given.get("basket") == []:
            return Guess(own)  # the reader says what is wrong with that
        if not found.is_evident:
            return Guess(own | self._likeliest_baskets(), question="")
        money, doubt = found.money_roles
        guess = Guess(own | _NO_MONEY | {role: _at(each) for role, each in money.items()})
        guess.roles |= {
            "customer": _at(found.customer),
            "time": _at(*found.time),
            "place": _at(found.place),
            "status": _at(*context.status_columns(found.unclaimed)),
        }
        if found.item and found.item.code:
            guess.roles["item_code"] = _at(found.item.code)
        if "time" not in self.given and context.has_unnamed_numbers(found.time):
            guess.roles["as_dates"] = True
        guess.roles |= self._settled
        guess.notes += self._notes_on_unnamed(guess.roles)
        self._confirm(guess, doubt)
        return guess

    def _likeliest_baskets(self) -> dict[str, Any]:
        """A column is worth suggesting only if it groups lines, or its customers come back."""
        found, key = self.purchases, self.purchases.key
        if len(found.basket) > 1 and "basket" not in self.given:
            is_sorted = key is not None and key.column.groups.are_neighbours.mean() > 0.9
            if found.customer is found.basket[0] or is_sorted:
                return {"customer": _at(found.basket[0])}
        if not found.baskets.n_pairs:
            return {"basket": []}
        return {"basket": _at(key.column, key.date)} if key and key.restarts else {}

    def _notes_on_unnamed(self, roles: Mapping[str, Any]) -> list[str]:
        taken = [
            f"{column.name!r} as the {role}"
            for role in ("basket", "item", "quantity", "price", "amount", "customer", "time")
            for column in [self.purchases.columns[each] for each in (roles[role] or ())[:1]]
            if role not in self._settled and column.hint is None and not is_named_key(column)
        ]
        return [f"Went by the values in reading {', '.join(taken)}."] if taken else []

    def _confirm(self, guess: Guess, doubt: Doubt | None) -> None:
        """Look at all lines. Their columns are fetched together, since the reader needs them too."""
        found, roles = self.purchases, guess.roles
        currencies = context.currency_columns(found.unclaimed)
        discounts = [each for each in found.unclaimed if each.hint == "discount"]
        kept = find_columns(self.sheet.names, self.given.get("keep"), "keep", self.sheet.name)
        used = [each for columns in roles.values() if isinstance(columns, list) for each in columns]
        self.sheet.prefetch([*used, *kept, *_at(*currencies, *discounts)])
        if money := roles["price"] or roles["amount"]:
            doubt = self._take_discount(guess, discounts)
            self._refuse_currencies(guess, money[0], currencies)
        if doubt:
            self._doubt_money(guess, doubt)
        if len(roles["basket"]) == 1 and roles["basket"] != roles["customer"]:
            self._join_restarts(guess)

    def _take_discount(self, guess: Guess, columns: list[Profile]) -> Doubt | None:
        if {"discount", "discount_rate"} & self._settled.keys():
            return None
        found, role = self.purchases, "price" if guess.roles["price"] else "amount"
        money = found.columns[guess.roles[role][0]]
        for column in columns:
            if not found.money.lacks_discount(role, money, column):
                continue
            kind, is_sure = discount_role(column, self._values(column), found.baskets)
            if kind and not is_sure:
                finding = f"The discounts in {column.name!r} could be money or percentages"
                return Doubt(finding, {role: money, kind: column})
            if kind:
                guess.roles[kind] = [column.index]
                break
        return None

    def _values(self, column: Profile) -> Profile:
        """Every value that the column has in the whole file, once."""
        values = self.sheet.field(column.index).values
        return Profile.of(column.index, column.name, field_of(map(as_text, values)), column.decimal)

    def _refuse_currencies(self, guess: Guess, money: int, columns: list[Profile]) -> None:
        found = [
            {str(each).upper() for each in self._values(column).field.values} for column in columns
        ]
        if _SIGN.search("".join(self.purchases.columns[money].probe)):
            found.append(set(_SIGN.findall("".join(map(str, self.sheet.field(money).values)))))
        if mixed := next((sorted(each) for each in found if len(each) > 1), None):
            finding = f"{self._names[money]!r} is in several currencies: {listed(mixed)}."
            if self._is_given("price", "amount"):
                guess.notes.append(f"{finding} Sums of money mean something only within one.")
            else:
                guess.roles |= _NO_MONEY
                guess.notes.append(f"Read no money, since {finding} Convert them to one.")

    def _is_given(self, *roles: str) -> bool:
        return any(self.given.get(role, False) is not False for role in roles)

    def _doubt_money(self, guess: Guess, doubt: Doubt) -> None:
        """Whoever has named the baskets gets them, with no money that could be wrong."""
        if "basket" not in self.given:
            guess.question = doubt.finding + "."
            guess.roles = {
                role: guess.roles[role]
                for role in ("basket", "item", "item_code")
                if role in guess.roles
            } | {role: _at(each) for role, each in doubt.roles.items()}
            return
        remedy = Message()
        for place, (role, column) in enumerate(doubt.roles.items()):
            remedy += (" and " if place else "") + option(role, column and column.name)
        if self._is_given("price", "amount"):
            guess.notes.append(
                f"Took off no discount. {doubt.finding}; to count them, give " + remedy + "."
            )
        else:
            guess.roles |= _NO_MONEY
            guess.notes.append(f"Read no money. {doubt.finding}; if so, give " + remedy + ".")

    def _join_restarts(self, guess: Guess) -> None:
        found = self.purchases
        if "basket" in self.given and not (
            self.sheet.is_text and len(as_columns(self.given["basket"])) == 1
        ):
            return  # for a mere note, a frame's columns are not coded a second time
        assert found.item is not None
        key, customer = found.basket[0], found.customer
        place = found.place or context.named_place(found.unclaimed, Groups.of_one(len(key.codes)))
        restarts = Receipts(
            self.sheet,
            key.index,
            found.item.name.index,
            _at(*found.time),
            customer and customer.index,
            place and place.index,
        ).restarts()
        if not restarts:
            return
        names = [
            each.column if isinstance(each.column, str) else self._names[each.column]
            for each in restarts
        ]
        finding = f"The same {key.name!r} comes back with another {' or '.join(map(repr, names))}."
        if "basket" in self.given:
            joint = option("basket", [key.name, *names])
            guess.notes += [finding + " If those are other baskets, give " + joint + "."] * all(
                each.is_sure for each in restarts
            )
            return
        guess.roles["basket"] += [
            each.column for each in restarts if each.is_sure or each.is_likely
        ]
        if all(each.is_sure for each in restarts):
            guess.notes.append(finding + " Read those as other baskets.")
        else:
            guess.question = finding + " Those could be other baskets, or parts of one."
            guess.roles = {
                role: guess.roles[role]
                for role in ("basket", "item", "item_code")
                if role in guess.roles
            }


def _is_settled(found: Purchases, is_sample: bool) -> bool:
    """Whether more lines could not change the basket and the item."""
    key = found.key
    if found.is_evident and found.has_named_key and found.item and found.item.is_named:
        n_named = sum(map(is_named_key, found.columns))
        return key is None or key.is_borne_out or (n_named == 1 and key.groups.n_pairs > 0)
    return not is_sample and (
        key is None or (key.is_borne_out and key.stands_together and found.is_evident)
    )


def _at(*columns: Profile | None) -> list[Any]:
    return [each.index for each in columns if each]
