"""What the executors compute: a group's itemsets, or the counts of given sets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from orangish.engine.counting import count_sets
from orangish.engine.itemsets.mining import mine
from orangish.engine.itemsets.query import FoundSets, LimitExceeded, Query, Quota
from orangish.engine.lists import ItemLists, Items, offsets_of
from orangish.spark import modules
from orangish.spark.groups import Groups, tails
from orangish.spark.rows import ITEMS_PER_PACKET, CountedLists, read_baskets
from orangish.spark.tasks import Batches, task_runner

FOUND, TOO_MANY = 0, 1  # the keys of packets of results
SETS_PER_SEARCH = 1 << 23


def mine_group(groups: Groups, query: Query, item_of_rank: Items, batches: Batches) -> Batches:
    """Packets of a group's itemsets. The query speaks of ranks, and the packets of items."""
    ranks, rows = groups.receive(batches)
    try:
        found = _mine_ranks(rows, query, ranks)
    except LimitExceeded:  # an answer and not a failure, which Spark would try again
        yield CountedLists.joined([]).packet(TOO_MANY)
        return
    for part in _in_parts(found, rows.lists.sizes.max()):
        yield CountedLists(part.lists.recoded(item_of_rank).normalized(), part.counts).packet(FOUND)


def stream_group(groups: Groups, min_count: int, max_size: int | None, batches: Batches) -> Batches:
    """A group's frequent itemsets under their labels, however many there are."""
    arrow, labels = modules.arrow(), groups.items.labels
    ranks, rows = groups.receive(batches)
    query = Query(min_count, np.ones(len(labels), np.bool_), SETS_PER_SEARCH, max_size=max_size)
    for part in all_itemsets(rows, query, ranks):
        offsets = part.lists.offsets.astype(np.int32)
        items = arrow.ListArray.from_arrays(offsets, labels.take(part.lists.items))
        yield arrow.RecordBatch.from_pydict({"items": items, "freq": part.counts})


def all_itemsets(rows: CountedLists, query: Query, ranks: range) -> Iterator[CountedLists]:
    """The itemsets whose least item is one of `ranks`, from searches that keep to the limit.

    A search that finds too many is split by the least item. A single one joins a prefix, and the
    search goes on among the rows that hold it.
    """
    pending: list[tuple[list[int], CountedLists, range]] = [([], rows, ranks)]
    while pending:
        prefix, rows, ranks = pending.pop()
        room = None if query.max_size is None else query.max_size - len(prefix)
        if len(ranks) == 1:
            prefix, rows = [*prefix, ranks.start], _after(rows, ranks.start)
            if (count := rows.counts.sum()) >= query.min_count:
                yield CountedLists(ItemLists.of([prefix]), np.array([count]))
                if room != 1 and len(rows.lists.items):
                    pending.append((prefix, rows, range(ranks.stop, len(query.allowed))))
            continue
        try:
            found = _mine_ranks(rows, attrs.evolve(query, max_size=room), ranks)
        except LimitExceeded:
            half = len(ranks) // 2
            pending += [(prefix, rows, ranks[half:]), (prefix, rows, ranks[:half])]
            continue
        for part in _in_parts(found, len(prefix) + rows.lists.sizes.max()):
            yield CountedLists(_prefixed(prefix, part.lists), part.counts)
        del found


def count_partition(labels: Any, sets: ItemLists, batches: Batches) -> Batches:
    """The positions and counts of those sets that occur in one partition."""
    counts = np.zeros(len(sets), np.int64)
    for rows in read_baskets(batches, labels):
        counts += count_sets(rows, None, sets, task_runner())
    held = np.flatnonzero(counts)
    yield modules.arrow().RecordBatch.from_pydict({"position": held, "count": counts[held]})


def _mine_ranks(rows: CountedLists, query: Query, ranks: range) -> FoundSets:
    """The query's itemsets whose least item is one of `ranks`."""
    rank = np.arange(len(query.allowed))
    quotas = query.quotas
    if ranks.stop < len(rank):
        quotas += (Quota(rank < ranks.stop, least=1),)
    if query.kind == "frequent":
        query = attrs.evolve(query, allowed=rank >= ranks.start)
    else:
        quotas += (Quota(rank < ranks.start, most=0),)
    return mine(rows.lists, rows.counts, attrs.evolve(query, quotas=quotas), task_runner())


def _in_parts(found: FoundSets, longest: int) -> Iterator[CountedLists]:
    step = ITEMS_PER_PACKET // max(longest, 1) + 1
    for start in range(0, len(found), step):
        part = found.take(np.arange(start, min(start + step, len(found))))
        yield CountedLists(part.sets(), part.counts)


def _after(rows: CountedLists, item: int) -> CountedLists:
    """What follows an item in the rows that hold it."""
    cells = np.flatnonzero(rows.lists.items == item)
    chosen_rows = np.searchsorted(rows.lists.offsets, cells, side="right") - 1
    return CountedLists(tails(rows.lists, chosen_rows, cells + 1), rows.counts[chosen_rows])


def _prefixed(prefix: list[int], sets: ItemLists) -> ItemLists:
    if not prefix:
        return sets
    starts = np.repeat(sets.offsets[:-1], len(prefix))
    items = np.insert(sets.items, starts, np.tile(prefix, len(sets)))
    return ItemLists(offsets_of(sets.sizes + len(prefix)), items)
