"""The exact search for the best significant rules.

`finding` runs it. `search` walks the left sides, on the shrinking copies of the data that
`projection` and `dense` make, and cuts off what cannot meet the `thresholds`. `rule_test` judges
one rule, with the p-values of `tail`. `best` keeps the k best.

Bounding the chance of even one false rule in the whole search follows Webb, "Discovering
Significant Patterns", Machine Learning 68 (2007).
"""
