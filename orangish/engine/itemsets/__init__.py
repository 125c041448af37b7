"""The search for frequent, closed and maximal itemsets and generators."""
