"""The functions of mlxtend's `frequent_patterns`, with its arguments and columns."""

from orangish.frequent_patterns.encoder import TransactionEncoder
from orangish.frequent_patterns.itemsets import apriori, fpgrowth, fpmax, hmine
from orangish.frequent_patterns.rules import association_rules

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]
