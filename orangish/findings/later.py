"""The section `later`: what customers buy on a later visit."""

from functools import partial
from typing import cast

import attrs
import numpy as np

from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.rules import AssociationRules
from orangish.rules.analysis.customers import median_money
from orangish.rules.tested import SignificanceTest
from orangish.sequences import SequentialRulesInducer

_SHARED = (
    "allow_for",
    "excluding",
    "left_from",
    "right_from",
    "containing",
    "min_count",
    "result_limit",
    "threads",
    "progress",
)


def later(search: Search) -> Section:
    if search.table.domain.variables:
        return Section(
            reason="The order of visits is tested for baskets, and this table has columns."
        )
    if lacking := [
        name for name in ("customer", "time") if name not in search.table.store.row_columns
    ]:
        return Section(reason=f"The data has no {' and no '.join(lacking)}, so no order of visits.")
    if search.options["within"] or search.options["direction"] == "negative":
        return Section(
            reason="The order of visits is tested only for positive links, and not within groups."
        )
    return search.section(partial(later_rules, search))


def later_rules(search: Search, level: Level) -> AssociationRules:
    """All that pass, the best first."""
    return level.once(("later", level.asked_for), partial(_found, search, level))


def _found(search: Search, level: Level) -> AssociationRules:
    options, setting = search.options_at(level), search.setting_at(level)
    inducer: SequentialRulesInducer = SequentialRulesInducer(
        **{name: options[name] for name in _SHARED}
    )
    by, rows = options["by"], setting.kept
    rules = inducer.get_findings(level.data.table, options["alpha"], by.removesuffix("_revenue"))
    if not rules:
        return rules
    pairs = [list(map(rows.vocabulary.find, rule.left_items + rule.right_items)) for rule in rules]
    lefts, rights = np.array(pairs, np.int32).T
    arrays, test = (
        rules.arrays,
        attrs.evolve(cast(SignificanceTest, rules[0].test), by=by, across=setting.across),
    )
    if "money" in rows.entry_columns:
        money = arrays.measure("excess") * median_money(rows, rights)[rights]
        arrays = attrs.evolve(arrays, statistics={**arrays.statistics, "excess_revenue": money})
    arrays = arrays.take(np.flatnonzero(setting.allows(lefts, rights))).passing(test)
    reasons = (
        [] if len(arrays) else ["No item follows one of another group more than chance explains."]
    )
    return AssociationRules.from_arrays(arrays, reasons + rules.remarks + setting.notes).top(
        len(arrays), by
    )
