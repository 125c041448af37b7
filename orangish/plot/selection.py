"""The arguments that say what to show."""

from collections.abc import Iterable

from orangish.errors import InvalidType
from orangish.findings import Findings, Section
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.itemsets import Itemsets

Rules = Iterable[AssociationRule] | Section


def as_rules(rules: Rules | AssociationRule | Findings) -> AssociationRules:
    if isinstance(rules, AssociationRules):
        return rules
    if isinstance(rules, Findings | Section):
        return (rules.together if isinstance(rules, Findings) else rules).rules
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
