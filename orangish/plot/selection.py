"""The arguments that say what to show, and the words that say what was left out."""

from collections.abc import Iterable

from orangish.common.wording import counted
from orangish.errors import InvalidType
from orangish.rules import AssociationRule, AssociationRules

Rules = Iterable[AssociationRule]


def as_rules(rules: Rules | AssociationRule) -> AssociationRules:
    if isinstance(rules, AssociationRules):
        return rules
    if isinstance(rules, AssociationRule):
        return AssociationRules([rules])
    if not isinstance(rules, Iterable) or isinstance(rules, str) or hasattr(rules, "columns"):
        raise InvalidType(
            f"rules must be what an inducer returns, or a list of AssociationRule, "
            f"not {type(rules).__name__}."
        )
    return AssociationRules(rules)


def extent(shown: int, total: int, by: str) -> str:
    """Such as "15 rules", or "The best 20 of 5,668 rules by lift"."""
    if shown == total:
        return counted(total, "rule")
    return f"The best {shown:,} of {total:,} rules by {by}"
