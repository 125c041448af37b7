"""Rules, itemsets and their measures."""

from orangish.rules.recommendation import Recommendation
from orangish.rules.rule import AssociationRule
from orangish.rules.rules import AssociationRules

__all__ = ["AssociationRule", "AssociationRules", "Recommendation"]
