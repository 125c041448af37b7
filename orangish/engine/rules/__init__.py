"""Rules from itemsets, and the rules whose left side lies within a given set."""
