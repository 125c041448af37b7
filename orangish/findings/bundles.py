"""The section `bundles`: sets in which every pair is a significant link, by the money spent.

The best set is taken, its items are set aside, and so on. The vote against the calendar needs a fit
for each right item, so it is held only for the items of the sets that are about to be taken. If it
removes one of their links, the choice is made again.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

from orangish.associate.setting import Setting
from orangish.engine.itemsets.utility import UtilityQuery, UtilitySets, high_utility
from orangish.engine.itemsets.utility_search import TooMuchWork
from orangish.engine.lists import ItemLists, Items, Mask
from orangish.engine.running import Runner
from orangish.engine.significance.best import Ranking
from orangish.engine.significance.finding import calendar_log_p, p_and_expected, significant_rules
from orangish.errors import option
from orangish.findings.search import Level, Search, each_alone
from orangish.findings.section import Section
from orangish.items.transactions import Transactions
from orangish.rules import AssociationRules
from orangish.rules.analysis.evaluation import measured_on
from orangish.rules.arrays import RuleArrays

FEWEST_ITEMS, MOST_ITEMS = 3, 8
_FEWEST_ROWS = 5  # so that one large order makes no bundle
_LEAST_LIFT = 2  # weaker links chain the best sellers of big baskets together
_FEWEST_LINKS, _MOST_LINKS = 500, 4000  # rules; a pair is usually two
_MOST_LINKS_TIMES_ROWS = 1_500_000_000
_SETS_AT_ONCE = 2000


def bundles(search: Search) -> Section:
    options = search.options
    if search.levels[0].vocabulary().scheme == "values":
        return Section(reason="Bundles are found among baskets, and this table has columns.")
    if options["direction"] == "negative":
        return Section(reason="Bundles are made of positive links.")
    for name in ("left_from", "right_from"):
        if options[name] is not None:
            return Section(reason="A bundle has no sides for " + option(name) + " to choose.")
    return search.section(partial(_bundles, search), each_alone)


def _bundles(search: Search, level: Level) -> AssociationRules:
    """Each as a rule with nothing on the left."""
    setting, inducer = search.setting_at(level), search.inducer_at(level, max_left=1)
    space, runner, rows = inducer.space(setting), inducer.runner(), setting.kept
    sample, calendar = space.grouped(setting.design.groups), setting.design.calendar.codes
    least, asked = (
        max(_FEWEST_ROWS, int(np.ceil(inducer.min_count or 0))),
        level.asked_items(rows.vocabulary),
    )
    n_links = min(max(_MOST_LINKS_TIMES_ROWS // max(len(rows), 1), _FEWEST_LINKS), _MOST_LINKS)
    ranking = Ranking(n_links, "excess", "sparse", False, inducer.result_limit + n_links)
    found = significant_rules(space, sample, least, ranking, runner)
    if level.asked_for:  # the links among its partners are needed too
        near = np.isin(np.arange(len(asked)), [found.lefts.items, found.rights])
        around = attrs.evolve(space, allowed_left=near, containing=())
        found = significant_rules(
            around, sample, least, attrs.evolve(ranking, k=10 * n_links), runner
        )
    links, notes = np.column_stack([found.lefts.items, found.rights]), list(setting.notes)
    if len(links) == n_links:
        notes.append(f"Bundles were made of the {n_links:,} links with the greatest excess.")
    expected = p_and_expected(sample, found.lefts, found.rights, runner, log_critical=-np.inf)[1]
    links = links[found.n_both >= _LEAST_LIFT * expected]
    is_voted = np.full(len(asked), not len(calendar))
    while True:
        try:
            chosen = ItemLists.of(_disjoint_sets(rows, links, asked, least, search.k + 1, runner))
        except TooMuchWork:
            chosen = ItemLists.of([])
            notes.insert(0, "So many items are linked that the search for bundles was given up.")
        if not len(new := chosen.items[~is_voted[chosen.items]]):
            break
        is_voted[new], some = True, np.flatnonzero(np.isin(links[:, 1], new))
        lefts = ItemLists(np.arange(len(some) + 1), links[some, 0])
        log_p = calendar_log_p(sample, calendar, lefts, links[some, 1].copy(), runner, False)
        links = np.delete(links, some[log_p > space.log_critical_value(1)], axis=0)
    of_groups = f" of different groups of {setting.across!r}" if setting.across else ""
    if not len(chosen) and not any("given up" in note for note in notes):
        notes.insert(
            0,
            f"No {FEWEST_ITEMS} items{of_groups} that are bought together are all strongly linked.",
        )
    arrays = _as_records(chosen, setting, runner)
    by = "revenue" if "revenue" in arrays.statistics else "n_applies_both"
    test = attrs.evolve(inducer.test(setting), kind="bundle", by=by)  # type: ignore[arg-type]
    return AssociationRules.from_arrays(arrays.passing(test), notes).top(len(chosen), test.by)


def _disjoint_sets(
    rows: Transactions, links: Items, asked: Mask, min_count: int, k: int, runner: Runner
) -> Iterator[list[int]]:
    """Without money, a set is worth its number of items in each row that holds it."""
    is_free, depth = np.ones(len(asked), bool), _SETS_AT_ONCE
    while k and len(links := _in_triangles(links[is_free[links].all(axis=1)])):
        best = _best_sets(
            rows, links, asked & is_free, UtilityQuery(depth, None, min_count), runner
        )
        n_before = k
        for items in best.sets.tuples(range(len(asked))):
            if k and is_free[list(items)].all() and asked[list(items)].any():
                is_free[list(items)], k = False, k - 1
                yield list(items)
        if len(best.sets) < depth or not (asked & is_free).any():
            return
        depth *= 1 if k < n_before else 8


def _in_triangles(links: Items) -> Items:
    """Only those can be in a bundle."""
    items, places = np.unique(links.ravel(), return_inverse=True)
    one, other = places[::2], places[1::2]
    linked = np.zeros((len(items), len(items)), bool)
    linked[one, other] = linked[other, one] = True
    bits = np.packbits(linked, axis=1)
    return np.asarray(links[(bits[one] & bits[other]).any(axis=1)])


def _best_sets(
    rows: Transactions, links: Items, asked: Mask, query: UtilityQuery, runner: Runner
) -> UtilitySets:
    items, lists = np.unique(links).astype(np.int32), rows.rows
    new_item = np.full(len(asked), -1, np.int32)
    new_item[items] = np.arange(len(items))
    is_kept = (new_item >= 0)[lists.items]
    kept, money = lists.recoded(new_item), rows.entry_columns.get("money")
    amounts = np.ones(len(kept.items)) if money is None else np.nan_to_num(money[is_kept])
    own = np.flatnonzero((kept.sizes >= FEWEST_ITEMS) & (kept.only(asked[items]).sizes > 0))
    pairs = new_item[links[:, 0]], new_item[links[:, 1]]
    query = attrs.evolve(query, min_size=FEWEST_ITEMS, max_size=MOST_ITEMS, links=pairs)
    best = high_utility(kept.take(own), amounts[kept.entries_of(own)], None, query, runner)
    return best._replace(sets=best.sets.recoded(items))


def _as_records(sets: ItemLists, setting: Setting, runner: Runner) -> RuleArrays:
    sides, nothing = ItemLists.joined([ItemLists.of([[]]), sets]), np.zeros(len(sets), np.int64)
    places = nothing, np.arange(1, len(sides))
    arrays = RuleArrays(setting.kept.vocabulary, sides, *places, nothing, nothing, nothing, 0)
    return measured_on(arrays, setting.kept, runner)
