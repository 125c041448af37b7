"""The functions of mlxtend's `frequent_patterns`, with its arguments and columns."""

from orangish.frequent_patterns.apriori import apriori
from orangish.frequent_patterns.association_rules import association_rules
from orangish.frequent_patterns.encoder import TransactionEncoder
from orangish.frequent_patterns.fpgrowth import fpgrowth
from orangish.frequent_patterns.fpmax import fpmax
from orangish.frequent_patterns.hmine import hmine

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]
