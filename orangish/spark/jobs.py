"""The Spark jobs behind a `SparkTable`. Mining brings only counts and itemsets to the driver."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import attrs
import numpy as np

from orangish.engine.itemsets.mining import in_order
from orangish.engine.itemsets.query import FoundSets, LimitExceeded, Query
from orangish.engine.lists import Counts, ItemLists, Items, batches, offsets_of
from orangish.errors import TooManyResults
from orangish.spark import executor, modules
from orangish.spark.frames import is_missing
from orangish.spark.groups import Groups, ItemCounts
from orangish.spark.rows import PACKET, CountedLists
from orangish.spark.tasks import collect_arrow, map_batches, own_errors

MOST_LABELS = 10_000_000
# What one transfer to or from the driver carries, far below Spark's default limits.
ITEMS_PER_TRANSFER = 1 << 22
_MOST_BYTES = 1 << 27  # of itemsets, in one transfer to the driver


@own_errors()
def measure(baskets: Any) -> tuple[int, int]:
    """The number of baskets, and of the partitions that hold any."""
    sql = modules.functions()
    partitions = baskets.select(sql.spark_partition_id().alias("id"))
    # Without a groupBy, each task writes one file for the shuffle in place of 200.
    [(n_baskets, n_partitions)] = partitions.agg(
        sql.count("*"), sql.size(sql.collect_set("id"))
    ).collect()
    return n_baskets, n_partitions


@own_errors()
def count_items(baskets: Any, min_count: int) -> ItemCounts:
    """The items in at least this many baskets, by descending label and so by ascending id."""
    sql, kind = modules.functions(), baskets.schema[0].dataType.elementType
    cells = baskets.select(
        sql.size("items").alias("size"), sql.explode(sql.array_distinct("items")).alias("label")
    )
    counted = cells.groupBy("label").agg(sql.count("*").alias("n"), sql.sum("size").alias("volume"))
    wanted = counted.where((sql.col("n") >= min_count) & ~is_missing(sql.col("label"), kind))
    table = collect_arrow(wanted.limit(MOST_LABELS + 1))
    if len(table) > MOST_LABELS:
        raise TooManyResults(
            f"Over {MOST_LABELS:,} different items occur in {min_count:,} or more baskets, too "
            "many for the driver. Remove the rare ones from the frame, or use frequent_itemsets "
            "with a support that they do not reach."
        )
    labels, counts, volumes = table.sort_by([("label", "descending")]).columns
    return ItemCounts(labels.combine_chunks(), counts.to_numpy(), volumes.to_numpy())


def frequent_itemsets(baskets: Any, n_partitions: int, min_count: int, max_size: int | None) -> Any:
    types = modules.sql().types
    schema = types.StructType(
        [
            types.StructField(
                "items", types.ArrayType(baskets.schema[0].dataType.elementType), False
            ),
            types.StructField("freq", types.LongType(), False),
        ]
    )
    items = count_items(baskets, min_count)
    if not len(items.counts):
        return baskets.sparkSession.createDataFrame([], schema)
    groups = Groups.plan(items.take(np.argsort(items.counts, kind="stable")), n_partitions)
    return groups.map(baskets, partial(executor.stream_group, groups, min_count, max_size), schema)


@own_errors()
def mine(baskets: Any, n_partitions: int, items: ItemCounts, query: Query) -> FoundSets:
    frequent = np.flatnonzero(query.allowed & (items.counts >= max(query.min_count, 1)))
    if not len(frequent):
        return FoundSets(ItemLists.of([]), np.zeros(0, np.int64))
    ranked = frequent[np.argsort(items.counts[frequent], kind="stable")].astype(np.int32)
    groups = Groups.plan(items.take(ranked), n_partitions, whole_baskets=query.kind != "frequent")
    work = partial(executor.mine_group, groups, _by_rank(query, ranked), ranked)
    with numbered(groups.map(baskets, work, PACKET)) as packets:
        found = _gather(packets, query.limit)
    return in_order(found.lists, found.counts)


def _by_rank(query: Query, ranked: Items) -> Query:
    quotas = tuple(attrs.evolve(quota, members=quota.members[ranked]) for quota in query.quotas)
    return attrs.evolve(query, allowed=query.allowed[ranked], quotas=quotas)


def _gather(packets: Any, limit: int) -> CountedLists:
    """The itemsets stay on the executors until they are known to be few enough."""
    sql = modules.functions()
    n_bytes = sql.length("sizes") + sql.length("items") + sql.length("counts")
    listed = packets.select("id", "key", "n_lists", "n_items", n_bytes).collect()
    if not listed:
        return CountedLists.joined([])
    ids, keys, lengths, volumes, loads = np.array(sorted(listed), np.int64).T
    n_sets, n_items = lengths.sum(), volumes.sum()
    if keys.max() == executor.TOO_MANY or n_sets > limit:
        raise LimitExceeded
    sizes, counts = np.empty(n_sets, np.int32), np.empty(n_sets, np.int64)
    items = np.empty(n_items, np.int32)
    sets_end = items_end = 0
    for packet in transfers(packets, ids.tolist(), loads.tolist()):
        part = CountedLists.of_packet(packet)
        sets_start, sets_end = sets_end, sets_end + packet.n_lists
        items_start, items_end = items_end, items_end + packet.n_items
        sizes[sets_start:sets_end], counts[sets_start:sets_end] = part.lists.sizes, part.counts
        items[items_start:items_end] = part.lists.items
    return CountedLists(ItemLists(offsets_of(sizes[:sets_end]), items), counts[:sets_end])


@contextmanager
def numbered(packets: Any) -> Iterator[Any]:
    """The packets with an ascending `id`, kept on the executors meanwhile."""
    packets = packets.withColumn("id", modules.functions().monotonically_increasing_id()).persist()
    try:
        yield packets
    finally:
        packets.unpersist()


def transfers(packets: Any, ids: Sequence[int], n_bytes: Sequence[int]) -> Iterator[Any]:
    """The packets, in several jobs, since all that one job returns counts against a limit."""
    for some in batches(np.array(n_bytes), _bytes_per_transfer(packets.sparkSession)):
        yield from packets.where(f"id between {ids[some[0]]} and {ids[some[-1]]}").collect()


def _bytes_per_transfer(session: Any) -> int:
    setting = session.conf.get("spark.driver.maxResultSize", "1g").strip().lower()
    number, unit = re.findall(r"(\d+)([kmgtp]?)", setting)[0]
    allowed = int(number) << 10 * " kmgtp".index(unit or " ")  # 0 stands for no limit
    return min(allowed // 4 or _MOST_BYTES, _MOST_BYTES)


@own_errors()
def count(baskets: Any, labels: Any, sets: ItemLists) -> Counts:
    """How many baskets hold each set, whose items are positions in `labels`."""
    counts = np.zeros(len(sets), np.int64)
    for positions in filter(len, batches(sets.sizes, ITEMS_PER_TRANSFER)):
        some = sets.take(positions)
        used, items = np.unique(some.items, return_inverse=True)
        work = partial(executor.count_partition, labels.take(used), ItemLists(some.offsets, items))
        by_partition = map_batches(baskets, work, "position long, count long")
        held, sums = collect_arrow(by_partition.groupBy("position").sum("count")).columns
        counts[positions[held.to_numpy()]] = sums.to_numpy()
    return counts
