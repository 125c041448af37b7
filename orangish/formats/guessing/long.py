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
from orangish.formats.guessing.items import code_of
from orangish.formats.guessing.keys import is_named_key
from orangish.formats.guessing.money import Doubt, Roles, discount_role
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
_OF_BASKETS = ("basket", "item", "item_code")
_NO_MONEY = dict.fromkeys(MONEY_OPTIONS[1:])
_SIGN = re.compile("[$€£¥]")


@attrs.define
class Guess:
    """Roles by the positions of columns. With a `question`, they are only the likeliest reading."""

    roles: dict[str, Any]
    notes: list[str] = attrs.field(factory=list)
    question: str | None = None

    def ask(self, question: str, roles: Mapping[str, Any]) -> None:
        """Only the basket, the item and the `roles` in doubt are worth suggesting."""
        own = {role: self.roles[role] for role in _OF_BASKETS if role in self.roles}
        self.question, self.roles = question, own | dict(roles)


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
        has_money = self._is_given("price", "amount")
        return {
            role: [column]
            for role, column in found.items()
            if role not in ("joiner", *self.given)
            and not (has_money and role in ("price", "amount"))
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
        own = {"basket": _at(*found.basket), "item": _at(found.item.name) if found.item else []}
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
        if found.item and "item" not in self.given:
            code = found.item.code or code_of(found.item.name, found.unclaimed, found.baskets)
            guess.roles |= {"item_code": _at(code)} if code else {}
        if (views := context.column_of_views(found.unclaimed)) and (doubt or money["price"]):
            guess.roles["price"], doubt = None, None
            guess.notes.append(
                f"Read no money, since {views.name!r} says that some lines are views."
            )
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
        if not found.baskets.n_pairs and "basket" not in self.given:
            return {"basket": _at(*found.time, found.place) if found.has_moments else []}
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
        """Look at all lines. The columns are fetched together, since the reader needs them too."""
        found, roles = self.purchases, guess.roles
        role = "price" if roles["price"] else "amount"
        money = found.columns[roles[role][0]] if roles[role] else None
        currencies = context.currency_columns(found.unclaimed) if money else []
        discounts = self._discounts_of(role, money) if money else []
        kept = find_columns(self.sheet.names, self.given.get("keep"), "keep", self.sheet.name)
        used = [each for columns in roles.values() if isinstance(columns, list) for each in columns]
        self.sheet.prefetch([*used, *kept, *_at(*currencies, *discounts)])
        if len(roles["basket"]) == 1 and roles["basket"] != roles["customer"]:
            self._join_restarts(guess)
        if guess.question is not None:
            return
        if money and self._has_one_currency(guess, money, currencies):
            doubt = self._take_discount(guess, {role: money}, discounts)
        if doubt:
            self._doubt_money(guess, doubt)

    def _discounts_of(self, role: str, money: Profile) -> list[Profile]:
        found = self.purchases
        if {"discount", "discount_rate"} & self._settled.keys():
            return []
        named = [each for each in found.unclaimed if each.hint == "discount"]
        return [each for each in named if found.money.lacks_discount(role, money, each)]

    def _take_discount(self, guess: Guess, money: Roles, columns: list[Profile]) -> Doubt | None:
        for column in columns:
            kind, is_sure = discount_role(column, self._values(column), self.purchases.baskets)
            if kind and not is_sure:
                finding = f"The discounts in {column.name!r} could be money or percentages"
                return Doubt(finding, {**money, kind: column})
            if kind:
                guess.roles[kind] = [column.index]
                break
        return None

    def _values(self, column: Profile) -> Profile:
        """Every value that the column has in the whole file, once."""
        values = self.sheet.field(column.index).values
        return Profile.of(column.index, column.name, field_of(map(as_text, values)), column.decimal)

    def _has_one_currency(self, guess: Guess, money: Profile, columns: list[Profile]) -> bool:
        found = [{str(each).upper() for each in self._values(own).field.values} for own in columns]
        if _SIGN.search("".join(money.probe)):
            found.append(set(_SIGN.findall("".join(map(str, self._values(money).field.values)))))
        mixed = next((sorted(each) for each in found if len(each) > 1), None)
        if mixed is None:
            return True
        finding = f"{money.name!r} is in several currencies: {listed(mixed)}."
        if self._is_given("price", "amount"):
            guess.notes.append(f"{finding} Sums of money mean something only within one.")
            return True
        guess.roles |= _NO_MONEY
        guess.notes.append(f"Read no money, since {finding} Convert them to one.")
        return False

    def _is_given(self, *roles: str) -> bool:
        return any(self.given.get(role, False) is not False for role in roles)

    def _doubt_money(self, guess: Guess, doubt: Doubt) -> None:
        """Whoever has named the baskets gets them, with no money that could be wrong."""
        if "basket" not in self.given and self.given.get("quantity") is not False:
            guess.ask(doubt.finding + ".", {role: _at(each) for role, each in doubt.roles.items()})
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

    def _receipts(self) -> Receipts:
        found = self.purchases
        assert found.item is not None
        # A place differs among the lines of one number if each place counts for itself.
        alone = Groups.of_one(len(self.sample.rows))
        place = found.place or context.named_place(found.unclaimed, alone)
        key, item = found.basket[0].index, found.item.name.index
        return Receipts(self.sheet, key, item, _at(*found.time), _at(found.customer), _at(place))

    def _join_restarts(self, guess: Guess) -> None:
        given = as_columns(self.given.get("basket"))
        if len(given) > 1 or (given and not self.sheet.is_text):
            return  # for a mere note, a frame's columns are not coded a second time
        name, restarts = self.purchases.basket[0].name, self._receipts().restarts()
        columns = [each.column for each in restarts if each.column is not None]
        names = [each if isinstance(each, str) else self._names[each] for each in columns]
        finding = f"The same {name!r} comes back with another {' or '.join(map(repr, names))}."
        is_sure = all(each.is_sure for each in restarts if each.column is not None)
        if len(columns) < len(restarts):
            guess.notes.append(
                f"Many values of {name!r} come back later in the file, and were read as the same "
                "baskets. If they are others, add a column that tells them apart."
            )
        if columns and given and is_sure:
            joint = option("basket", [name, *names])
            guess.notes.append(finding + " If those are other baskets, give " + joint + ".")
        if not columns or given:
            return
        guess.roles["basket"] += [each.column for each in restarts if each.is_likely]
        if is_sure:
            guess.notes.append(finding + " Read those as other baskets.")
        else:
            guess.ask(finding + " Those could be other baskets, or parts of one.", {})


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
