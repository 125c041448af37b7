"""Itemsets of every kind, in ascending order of their item tuples."""

from __future__ import annotations

import sys
from functools import partial

import attrs
import numpy as np

from orangish.engine.counting import count_sets
from orangish.engine.itemsets.condensed import CondensedSearch
from orangish.engine.itemsets.expansion import Expansion
from orangish.engine.itemsets.frequent import FrequentSearch
from orangish.engine.itemsets.query import MOST_HELD, FoundSets, LimitExceeded, Query
from orangish.engine.itemsets.search import Search
from orangish.engine.itemsets.sort_itemsets import Sorter
from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import Counts, ItemLists, Items, Mask, offsets_of
from orangish.engine.running import Runner

_SEARCHING = "Finding itemsets"
_ROOM_FOR_ITEMS = 1 << 27  # half a gigabyte
_LONG_ROW = 2000
_SETS_PER_THREAD = 1 << 13
_BRIEF_CELLS, _BRIEF_BRANCHES = 1 << 18, 10
_SETS_CHECKED_AT_ONCE = 1 << 16


def mine(rows: ItemLists, weights: Counts | None, query: Query, runner: Runner) -> FoundSets:
    """The itemsets that `query` asks for. Raises `LimitExceeded` if there are too many."""
    if query.kind in ("closed", "maximal"):
        condense = _mine_condensed_without_implied if query.implied else _mine_condensed
        return condense(rows, weights, query, runner)
    if query.kind == "generators" and any(quota.least for quota in query.quotas_with_size()):
        return _mine_and_check_generators(rows, weights, query, runner)
    return _mine_tree(rows, weights, query, runner)


def mine_degrees(lines: Items, total: int, query: Query, runner: Runner) -> FoundSets:
    """The frequent sets, by the sums of their least degrees. Each item has a line of those."""
    search = FrequentSearch(query)
    search.read_degrees(lines, total, query.allowed)
    return _walk_tree(search, search.n_branches**2, runner)


def in_order(sets: ItemLists, counts: Counts, runner: Runner | None = None) -> FoundSets:
    """Sort ascending sets."""
    sorter = Sorter(sets)
    (runner or Runner(threads=1)).run(
        sorter.work, "Sorting itemsets", len(sets), len(sets) // _SETS_PER_THREAD
    )
    return FoundSets(sets, counts[sorter.order], sorter.order)


def _read(
    search: Search, rows: ItemLists, weights: Counts | None, query: Query, runner: Runner
) -> None:
    is_long = len(rows.items) > _BRIEF_CELLS
    read = partial(search.read, rows, weights, query.allowed, runner.n_threads if is_long else 1)
    runner.run(read, "Counting items", 1, max_threads=int(is_long))


def _is_brief(search: Search, rows: ItemLists) -> bool:
    """Whether even all subsets of the frequent items would be searched in a moment."""
    return search.n_branches <= _BRIEF_BRANCHES and len(rows.items) <= _BRIEF_CELLS


def _mine_tree(rows: ItemLists, weights: Counts | None, query: Query, runner: Runner) -> FoundSets:
    search = FrequentSearch(query)
    _read(search, rows, weights, query, runner)
    max_threads = 1 if query.kind == "generators" else search.n_branches**2
    return _walk_tree(search, 0 if _is_brief(search, rows) else max_threads, runner)


def _walk_tree(search: FrequentSearch, max_threads: int, runner: Runner) -> FoundSets:
    runner.run(search.walk, _SEARCHING, search.n_steps, max_threads)
    expansion = Expansion(search)
    runner.run(expansion.walk, "Counting itemsets", expansion.n_tasks, expansion.max_threads)
    expansion.allocate()
    runner.run(expansion.walk, "Listing itemsets", expansion.n_tasks, expansion.max_threads)
    parents, items, counts, results = expansion.nodes()
    tree = PrefixTree(parents, items, counts)
    return FoundSets(tree, counts if results is None else counts[results], results)


def _mine_and_check_generators(
    rows: ItemLists, weights: Counts | None, query: Query, runner: Runner
) -> FoundSets:
    """The search skips subsets that fall short of a quota, so those are counted here."""
    found = _mine_tree(
        rows, weights, attrs.evolve(query, limit=max(query.limit, MOST_HELD)), runner
    )
    is_generator = np.ones(len(found), np.bool_)
    for start in range(0, len(found), _SETS_CHECKED_AT_ONCE):
        positions = np.arange(start, min(start + _SETS_CHECKED_AT_ONCE, len(found)))
        sets = found.take(positions).sets()
        owners = np.repeat(positions, sets.sizes)
        counts = count_sets(rows, weights, _less_each_item(sets), runner)
        is_generator[owners[counts == found.counts[owners]]] = False
    if is_generator.sum() > query.limit:
        raise LimitExceeded
    return found.take(np.flatnonzero(is_generator))


def _less_each_item(sets: ItemLists) -> ItemLists:
    """For each item of each set, the set without it."""
    copies = sets.take(np.repeat(np.arange(len(sets)), sets.sizes))
    kept = copies.items != np.repeat(sets.items, copies.sizes)
    return ItemLists(offsets_of(copies.sizes - 1), copies.items[kept])


def _mine_condensed(
    rows: ItemLists, weights: Counts | None, query: Query, runner: Runner
) -> FoundSets:
    """A very large result is stored by a second search, once the first has shown it is allowed."""
    is_twin = _twins(rows, query)
    for room in (_ROOM_FOR_ITEMS, sys.maxsize):
        search = CondensedSearch(query, room, is_twin)
        _read(search, rows, weights, query, runner)
        max_threads = 0 if _is_brief(search, rows) else search.n_branches**2
        walkers = runner.run(search.walk, _SEARCHING, search.n_steps, max_threads)
        if not search.ran_out_of_room:
            break
    offsets, items, counts = search.collect(walkers)
    return in_order(ItemLists(offsets, items), counts, runner)


def _twins(rows: ItemLists, query: Query) -> Mask:
    """Which items are in just the same rows as an earlier one, if the rows are very long.

    Finding that out in the search costs each such item a pass over its rows.
    """
    is_twin = np.zeros(len(query.allowed), np.bool_)
    if len(rows.items) >= _LONG_ROW and rows.sizes.max() >= _LONG_ROW:
        rows_by_item, seen = rows.transposed(len(is_twin)), set()
        for item in np.flatnonzero(query.allowed).tolist():
            is_twin[item] = (own := rows_by_item[item].tobytes()) in seen
            seen.add(own)
    return is_twin


def _mine_condensed_without_implied(
    rows: ItemLists, weights: Counts | None, query: Query, runner: Runner
) -> FoundSets:
    """A closed set holds all that its items imply. It is listed, and judged, without those."""
    assert query.implied is not None
    quotas = attrs.evolve(query, implied=None).quotas_with_size()
    limit = max(query.limit, MOST_HELD) if quotas else query.limit
    whole = Query(query.min_count, query.allowed, limit, query.kind, floor=query.floor)
    found = _mine_condensed(rows, weights, whole, runner)
    sets = found.sets()
    owners, implied = sets.owners(), query.implied.take(sets.items)
    is_kept = ~np.isin(owners << 32 | sets.items, owners[implied.owners()] << 32 | implied.items)
    sets = ItemLists(offsets_of(is_kept)[sets.offsets], sets.items[is_kept])
    meets = np.ones(len(sets), np.bool_)
    for quota in quotas:
        held = np.diff(offsets_of(quota.members[sets.items])[sets.offsets])
        meets &= (held >= quota.least) & (held <= (held if quota.most is None else quota.most))
    if meets.sum() > query.limit:
        raise LimitExceeded
    return in_order(sets.take(np.flatnonzero(meets)), found.counts[meets], runner)
