"""Association rules and frequent itemsets: exact, fast and easy on real files."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from orangish import associate, data
from orangish.associate import (
    AssociationRulesInducer,
    AssociationRulesSparseInducer,
    Itemsets,
    SignificantRulesInducer,
    SlidingWindow,
    association_rules,
    build_crisp_meta_database,
    build_fuzzy_meta_database,
    crisp_meta_association_rules,
    fuzzy_association_rules,
    fuzzy_fpgrowth,
    fuzzy_meta_association_rules,
    high_utility_itemsets,
    meta_table,
    mine_primary_rule_measures,
    print_rules,
    rule_key,
    sort,
)
from orangish.data import Domain, Instance, Table, Value, new_meta_id
from orangish.data.reading import read
from orangish.errors import OrangishError, OrangishWarning, OutOfMemory, TooManyResults
from orangish.findings import Finding, Findings, Section, discover
from orangish.formats.plan import Plan
from orangish.items import variables as feature
from orangish.recommend import HitRate, Recommender
from orangish.rules import AssociationRule, AssociationRules, Recommendation
from orangish.rules.comparison import Comparison
from orangish.rules.tested import SignificanceTest
from orangish.sequences import Patterns, Sequences, SequentialRulesInducer

__version__ = "0.1.0"

__all__ = [
    "AssociationRule",
    "AssociationRules",
    "AssociationRulesInducer",
    "AssociationRulesSparseInducer",
    "Comparison",
    "Domain",
    "Finding",
    "Findings",
    "HitRate",
    "Instance",
    "Itemsets",
    "OrangishError",
    "OrangishWarning",
    "OutOfMemory",
    "Patterns",
    "Plan",
    "Recommendation",
    "Recommender",
    "Section",
    "Sequences",
    "SequentialRulesInducer",
    "SignificanceTest",
    "SignificantRulesInducer",
    "SlidingWindow",
    "Table",
    "TooManyResults",
    "Value",
    "associate",
    "association_rules",
    "build_crisp_meta_database",
    "build_fuzzy_meta_database",
    "crisp_meta_association_rules",
    "data",
    "discover",
    "feature",
    "fuzzy_association_rules",
    "fuzzy_fpgrowth",
    "fuzzy_meta_association_rules",
    "high_utility_itemsets",
    "meta_table",
    "mine_primary_rule_measures",
    "new_meta_id",
    "print_rules",
    "read",
    "rule_key",
    "sort",
]


_LOADED_ON_USE = ("classification", "frequent_patterns", "plot", "spark", "teach")

if TYPE_CHECKING:
    from orangish import classification as classification
    from orangish import frequent_patterns as frequent_patterns
    from orangish import plot as plot
    from orangish import spark as spark
    from orangish import teach as teach
else:

    def __getattr__(name: str) -> ModuleType:
        """Import a subpackage on first use, so that `orangish.plot.scatter` just works."""
        if name in _LOADED_ON_USE:
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LOADED_ON_USE})
