"""Pictures of rules and of searches, and an interactive report. They need the extra ``plot``."""

from orangish.plot.fuzzy_terms import terms
from orangish.plot.html_report import report
from orangish.plot.itemset_lattice import lattice
from orangish.plot.rule_graph import graph
from orangish.plot.rule_intervals import intervals
from orangish.plot.rule_matrix import matrix
from orangish.plot.rule_scatter import scatter

__all__ = ["graph", "intervals", "lattice", "matrix", "report", "scatter", "terms"]
