"""The inducers and rule utilities, as in `Orange.associate`."""

from orangish.associate.armxtend import association_rules
from orangish.associate.inducers import AssociationRulesInducer, AssociationRulesSparseInducer
from orangish.associate.significant import SignificantRulesInducer
from orangish.associate.sort_and_print import print_rules, sort
from orangish.associate.utility import high_utility_itemsets
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.itemsets import Itemsets

__all__ = [
    "AssociationRule",
    "AssociationRules",
    "AssociationRulesInducer",
    "AssociationRulesSparseInducer",
    "Itemsets",
    "SignificantRulesInducer",
    "association_rules",
    "high_utility_itemsets",
    "print_rules",
    "sort",
]
