"""The section `substitutes`: items that the same customers buy, but seldom at once."""

from __future__ import annotations

import math
from functools import partial

import attrs
import numpy as np

from orangish.common.wording import counted
from orangish.engine.lists import Items
from orangish.findings.pairs import are_wanted, oriented
from orangish.findings.search import Level, Search, each_alone
from orangish.findings.section import Section
from orangish.rules import AssociationRules
from orangish.rules.analysis.customers import median_money
from orangish.rules.analysis.evaluation import measured_on
from orangish.rules.analysis.order import MOST_ITEMS, MOST_VISITS, testable_items, visits_of_buyers
from orangish.rules.analysis.substitutes import Visits
from orangish.rules.arrays import as_rules
from orangish.rules.measures import Floats
from orangish.rules.tested import SignificanceTest


def substitutes(search: Search) -> Section:
    if search.table.domain.variables:
        return Section(reason="Substitutes are found among baskets, and this table has columns.")
    if "customer" not in search.table.store.row_columns:
        return Section(reason="The data has no customer, so no habits that would show substitutes.")
    if search.options["within"]:
        return Section(reason="Substitutes are tested within each customer, and no other groups.")
    return search.section(partial(substitute_rules, search), each_alone)


def substitute_rules(search: Search, level: Level) -> AssociationRules:
    """All that pass, the greatest shortfall first."""
    setting, inducer = search.setting_at(level), search.inducer_at(level)
    pairs, statistics, test, notes = level.once("substitutes", partial(_tested, search, level))
    wanted = np.flatnonzero(are_wanted(setting, level, pairs))
    pairs = oriented(setting, pairs[wanted])
    arrays = measured_on(as_rules(setting.kept.vocabulary, pairs), setting.kept, inducer.runner())
    own = {name: values[wanted] for name, values in statistics.items()}
    if "money" in setting.kept.entry_columns:
        own["excess_revenue"] = own["excess"] * median_money(setting.kept, pairs[:, 1])[pairs[:, 1]]
    arrays = attrs.evolve(arrays, statistics={**arrays.statistics, **own}).passing(test)
    reason = "No two items stand in for each other more than habits and chance explain."
    if not test.n_tests:
        reason = "Too few customers come back for substitutes to show."
    rules = AssociationRules.from_arrays(
        arrays, [*([] if len(arrays) else [reason]), *notes, *setting.notes]
    )
    return rules.top(len(rules), [test.by, "p_value"])


def _tested(
    search: Search, level: Level
) -> tuple[Items, dict[str, Floats], SignificanceTest, list[str]]:
    setting, inducer = search.setting_at(level), search.inducer_at(level)
    visits, notes = Visits.of(setting.kept, setting.design.calendar.codes), []
    # A pair must pass both ways round, so it counts as one test and not as two.
    items, n_left_out, z = testable_items(visits.timeline, min(2 * inducer.alpha, 0.99))
    if n_left_out:
        notes.append(
            f"Substitutes were tested among the {MOST_ITEMS:,} items with the most repeat "
            f"customers, and not for {n_left_out:,} rarer ones."
        )
    share = 1.5 * MOST_VISITS / max(visits_of_buyers(visits.timeline, items).sum(), 1)
    if share < 1:
        n_all = len(visits.timeline)
        sample = np.random.default_rng(0).choice(n_all, math.ceil(share * n_all), replace=False)
        visits = visits.take(np.sort(sample))
        notes.append(
            f"Substitutes were tested on a sample of {len(sample):,} of the "
            f"{counted(n_all, 'repeat customer')}, whose visits their figures count."
        )
    test = attrs.evolve(
        inducer.test(setting),
        kind="substitutes",
        direction="negative",
        by={"lift": "adjusted_lift", "leverage": "excess"}.get(inducer.by, inducer.by),  # type: ignore[arg-type]
        size="allowed for",
        n_tests=len(items) * (len(items) - 1) // 2,
    )
    return *visits.substitutes(items, z, inducer.alpha, inducer.runner()), test, notes
