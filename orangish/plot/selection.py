"""The arguments that say what to show, and the words that say what was left out."""

from collections.abc import Iterable

from orangish.common.wording import counted
from orangish.errors import InvalidType
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.itemsets import Itemsets

Rules = Iterable[AssociationRule]


def as_rules(rules: Rules | AssociationRule) -> AssociationRules:
    if isinstance(rules, AssociationRules):
        return rules
    if isinstance(rules, AssociationRule):
        return AssociationRules([rules])
    if hasattr(rules, "columns"):  # without counts, the rows weigh 1 in all
        return AssociationRules.from_pandas(rules, 1.0)
    if isinstance(rules, Itemsets):
        raise InvalidType("These are itemsets. For their rules, call the inducer: inducer(data).")
    if not isinstance(rules, Iterable) or isinstance(rules, str):
        raise InvalidType(
            f"rules must be what an inducer returns, a list of AssociationRule or a frame, "
            f"not {type(rules).__name__}."
        )
    return AssociationRules(rules)


def extent(shown: int, total: int, by: str) -> str:
    """Such as "15 rules", or "The best 20 of 5,668 rules by lift"."""
    if shown == total:
        return counted(total, "rule")
    return f"The best {shown:,} of {total:,} rules by {by}"
