"""What a shop could try on the strength of a finding, and what it should beware of."""

from __future__ import annotations

import math
from collections.abc import Iterator

from orangish.data.catalogue import ITEM_LEVEL
from orangish.findings.sentences import Namer, all_of, amount, quoted, wait_text
from orangish.items.charges import is_charge
from orangish.rules import AssociationRule

_FEW_CUSTOMERS = 30
_MOSTLY = 0.5


def advice(rule: AssociationRule, name: Namer = quoted) -> str:
    """Nothing, unless the rule is about a shop's products."""
    test, items = rule.test, rule.left_items + rule.right_items
    if test is None or rule.vocabulary.scheme == "values" or any(map(is_charge, items)):
        return ""
    left, right = all_of(rule.left_items, name), all_of(rule.right_items, name)
    if test.kind == "bundle":
        return "Offer them as a set, or show them side by side."
    if test.kind == "substitutes" and test.level not in (None, ITEM_LEVEL):
        return "Do not promote both at once."
    if test.kind == "substitutes":
        return "Where space is short, stock one of the two. Do not promote both at once."
    if test.kind in ("window", "sign"):
        when = (
            f"within {wait_text(rule)}"
            if test.wait_unit == "day" and math.isfinite(rule.wait)
            else "soon"
        )
        return f"Remind those who bought {left} of {right} {when}."
    if test.change:
        where = "there" if test.kind == "difference" else "now"
        if test.direction == "positive":
            return (
                f"Find out what brings them together {where}, such as a display or an offer, and "
                "do more of it."
            )
        return (
            f"Check what keeps them apart {where}: a moved shelf, a price, or an offer that is "
            "missing."
        )
    if test.direction == "negative":
        return "Do not bundle them. Those who pick one are unlikely to want the other."
    return f"Place them together, or offer {right} to those who pick {left}."


def caution(rule: AssociationRule) -> str:
    return " ".join(_cautions(rule))


def _cautions(rule: AssociationRule) -> Iterator[str]:
    test, items = rule.test, rule.left_items + rule.right_items
    if rule.vocabulary.scheme == "values":
        return
    if any(map(is_charge, items)):
        yield (
            "One of these looks like a charge or a bag, so this may only tell how orders are "
            "packed or billed."
        )
    if test is None:
        return
    if test.kind == "substitutes":
        if test.level in (None, ITEM_LEVEL):
            yield (
                "Some customers may want just the one that you drop, so try it in one store first."
            )
    elif test.direction == "negative":
        if not test.change:
            yield "They may simply be bought by different people."
    elif rule.n_anonymous > _MOSTLY * rule.n_applies_both:
        yield "Most of these baskets have no known customer, so a few buyers may be behind them."
    elif rule.n_customers + rule.n_anonymous < _FEW_CUSTOMERS:
        yield f"This rests on only {amount(rule.n_customers + rule.n_anonymous, 'customer')}."
    elif test.kind == "bundle":
        yield "Those who buy the whole set already would get any discount too."
    elif test.kind == "together" and rule.confidence > _MOSTLY:
        yield "Most of these buyers take it already, so a discount would mainly give money away."
