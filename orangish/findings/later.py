"""The section `later`: what customers buy on a later visit."""

from functools import partial

from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.rules import AssociationRules
from orangish.sequences import SequentialRulesInducer

_SHARED = (
    "allow_for",
    "excluding",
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
    return search.section(partial(_rules, search))


def _rules(search: Search, level: Level) -> AssociationRules:
    options = search.options_at(level)
    inducer: SequentialRulesInducer = SequentialRulesInducer(
        **{name: options[name] for name in _SHARED}
    )
    return inducer.get_findings(level.data.table, options["alpha"], options["by"])
