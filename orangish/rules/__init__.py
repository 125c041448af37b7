"""Rules, itemsets and their measures."""

from orangish.rules.analysis.recommendation import Recommendation
from orangish.rules.rule import AssociationRule
from orangish.rules.rules import AssociationRules

__all__ = ["AssociationRule", "AssociationRules", "Recommendation"]
