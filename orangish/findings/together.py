"""The section `together`: families of significant rules."""

from functools import partial

import numpy as np

from orangish.findings.direction import are_in_order
from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.rules import AssociationRules
from orangish.rules.analysis.families import families

# How many rules it takes to fill a page with families is not known beforehand. So many are tried
# for each finding, and then so many.
_RULES_PER_FINDING = (20, 160)
_ENOUGH_OF_A_TABLE = 400


def together(search: Search) -> Section:
    if search.levels[0].data.outcome is not None:
        from orangish.findings.subgroups import unusual_means  # SciPy is slow to import

        return unusual_means(search)
    return search.section(partial(_deep_enough, search), partial(_with_steady_leads, search))


def _deep_enough(search: Search, level: Level) -> AssociationRules:
    inducer, table = search.inducer_at(level), level.data.table
    for depth in _RULES_PER_FINDING:
        inducer.k = k = search.k * depth
        rules = inducer.rules_in(search.setting_at(level))
        # A table has few columns, so beyond some hundreds its rules are only more variants.
        if len(rules) < k or (table.domain.variables and k >= _ENOUGH_OF_A_TABLE):
            break
        if len(families(rules.arrays, level.asked_for)) >= search.k:
            break
    return rules


def _with_steady_leads(search: Search, rules: AssociationRules, level: Level) -> list[list[int]]:
    """The families. Where a pair leads and passes both ways round, `direction` chooses the way."""
    arrays = rules.arrays
    grouped, items = (
        families(arrays, level.asked_for),
        arrays.itemsets().tuples(range(len(arrays.vocabulary))),
    )
    reversible = [
        (family, place)
        for family in grouped[: search.k]
        for place in family[1:]
        if len(items[place]) == 2 and items[place] == items[family[0]][::-1]
    ]
    pairs = np.array([items[place] for _, place in reversible], np.int32).reshape(-1, 2)
    rows = search.setting_at(level).kept
    is_asked = level.asked_items(rows.vocabulary)[pairs]  # a product that was asked about is first
    turns = np.where(is_asked.all(axis=1), are_in_order(rows, *pairs.T), is_asked[:, 0])
    for (family, place), turn in zip(reversible, turns, strict=True):
        if turn:
            family.insert(0, family.pop(family.index(place)))
    return sorted(grouped[: search.k]) + grouped[search.k :]
