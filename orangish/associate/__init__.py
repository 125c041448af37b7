"""The inducers and rule utilities, as in `Orange.associate`."""

from orangish.associate.armxtend import association_rules
from orangish.associate.armxtend_fuzzy import (
    build_crisp_meta_database,
    build_fuzzy_meta_database,
    crisp_meta_association_rules,
    fuzzy_association_rules,
    fuzzy_fpgrowth,
    fuzzy_meta_association_rules,
    mine_primary_rule_measures,
    rule_key,
)
from orangish.associate.inducers import AssociationRulesInducer, AssociationRulesSparseInducer
from orangish.associate.meta_rules import meta_table
from orangish.associate.significant import SignificantRulesInducer
from orangish.associate.sort_and_print import print_rules, sort
from orangish.associate.utility import high_utility_itemsets
from orangish.associate.window import SlidingWindow
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.itemsets import Itemsets

__all__ = [
    "AssociationRule",
    "AssociationRules",
    "AssociationRulesInducer",
    "AssociationRulesSparseInducer",
    "Itemsets",
    "SignificantRulesInducer",
    "SlidingWindow",
    "association_rules",
    "build_crisp_meta_database",
    "build_fuzzy_meta_database",
    "crisp_meta_association_rules",
    "fuzzy_association_rules",
    "fuzzy_fpgrowth",
    "fuzzy_meta_association_rules",
    "high_utility_itemsets",
    "meta_table",
    "mine_primary_rule_measures",
    "print_rules",
    "rule_key",
    "sort",
]
