"""The exact search for the best significant rules.

`finding` runs it over a `space` of rules, with the rows in `groups`. `search` walks the left sides,
on the shrinking copies of the data that `projection` and `dense` make, and cuts off what cannot
meet the `thresholds` or pass the `sieve`. `rule_test` judges one rule, with the p-values of `tail`
and of the customers' `vote`. `best` keeps the k best, and `filtering` those that pass the vote
against the `calendar` too. `negative` finds items that avoid each other.

Bounding the chance of even one false rule in the whole search follows Webb, "Discovering
Significant Patterns", Machine Learning 68 (2007).
"""
