"""A user's script, for mypy to check. Strict mode fails if an ignored error does not occur."""

from typing import assert_type

import orangish as og


def script(baskets: list[list[str]]) -> None:
    inducer = og.AssociationRulesSparseInducer(support=0.5)
    assert_type(inducer.get_itemsets(baskets), og.Itemsets)
    assert_type(inducer(baskets)[0].lift, float)
    rules = assert_type(og.SignificantRulesInducer(baskets, k=3), og.AssociationRules)
    assert_type(og.teach.apriori(baskets), og.teach.Trace)
    og.AssociationRulesInducer(suport=0.5)  # type: ignore[call-overload]
    inducer.suport = 0.5  # type: ignore[attr-defined]
    rules.top(3, by="lfit")  # type: ignore[arg-type]
    og.plot.graph(rules, by="lfit")  # type: ignore[arg-type]
