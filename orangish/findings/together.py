"""The section `together`: families of significant rules."""

from functools import partial

from orangish.associate import SignificantRulesInducer
from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.rules import AssociationRules
from orangish.rules.analysis.families import families

# How many rules it takes to fill a page with families is not known beforehand. So many are tried
# for each finding, and then so many.
_RULES_PER_FINDING = (20, 160)
_ENOUGH_OF_A_TABLE = 400


def together(search: Search) -> Section:
    return search.section(partial(_deep_enough, search))


def _deep_enough(search: Search, level: Level) -> AssociationRules:
    inducer: SignificantRulesInducer = SignificantRulesInducer(**search.options_at(level))
    table = level.data.table
    for depth in _RULES_PER_FINDING:
        inducer.k = k = search.k * depth
        rules = inducer(table)
        # A table has few columns, so beyond some hundreds its rules are only more variants.
        if len(rules) < k or (table.domain.variables and k >= _ENOUGH_OF_A_TABLE):
            break
        if len(families(rules.arrays, level.asked_for)) >= search.k:
            break
    return rules
