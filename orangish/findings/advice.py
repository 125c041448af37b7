"""What a shop could try on the strength of a finding, and what it should beware of."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterable, Iterator

from orangish.common.wording import listed, shown
from orangish.errors import option
from orangish.findings.sentences import Namer, all_of, amount, quoted, wait_text
from orangish.rules import AssociationRule

_CHARGE = re.compile(
    r"\b(postage|shipping|carriage|freight|surcharge|fees?|gratuity|bottle deposit|pfand|porto"
    r"|versand(kosten)?|frais de port|(delivery|service|bag) charge|(carrier|checkout) bags?)\b"
    r"|^(\w+ )?(delivery|deposit)$|^((plastic|paper|shopping|reusable) )?bags?$|^tips?$",
    re.IGNORECASE,
)
_FEW_CUSTOMERS = 30
_MOSTLY = 0.5


def is_charge(label: Hashable) -> bool:
    """Whether its name says that it is postage, a fee or a bag to carry things in."""
    return bool(_CHARGE.search(shown(label).strip()))


def notes_on_charges(labels: Iterable[Hashable]) -> list[str]:
    if not (charges := list(filter(is_charge, dict.fromkeys(labels)))):
        return []
    be, them = ("look", "them") if charges[1:] else ("looks", "it")
    return [
        f"{listed(charges)} {be} like a charge or a bag, and no product. To leave {them} out, give "
        + option("excluding", charges)
        + "."
    ]


def advice(rule: AssociationRule, name: Namer = quoted) -> str:
    """Nothing, unless the rule is about a shop's products."""
    test, items = rule.test, rule.left_items + rule.right_items
    if test is None or rule.vocabulary.scheme == "values" or any(map(is_charge, items)):
        return ""
    left, right = all_of(rule.left_items, name), all_of(rule.right_items, name)
    if test.kind == "bundle":
        return "Offer them as a set, or show them side by side."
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
        return "Do not bundle them, or offer one to those who pick the other."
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
        yield "Some customers may want just the one that you drop, so try it in one store first."
    elif test.direction == "negative":
        if not test.change:
            yield "They may simply be bought by different people."
    elif rule.n_anonymous > _MOSTLY * rule.n_applies_both:
        yield "Most of these baskets have no known customer, so a few buyers may be behind them."
    elif rule.n_customers + rule.n_anonymous < _FEW_CUSTOMERS:
        yield f"This rests on only {amount(rule.n_customers + rule.n_anonymous, 'customer')}."
    elif test.kind == "together" and rule.confidence > _MOSTLY:
        yield "Most already take both, so a discount on the pair would mainly give money away."
