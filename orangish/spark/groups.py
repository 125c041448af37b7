"""Item groups: how one search is split into independent parts, as in parallel FP-growth (PFP).

Frequent items are ranked from the rarest, and a group is a run of ranks. An itemset belongs to the
group of its rarest item. So a group needs only the baskets that hold one of its items, and of those
only the items from its first rank on. It gets all of them, however the baskets were partitioned.
"""

from __future__ import annotations

import math
from itertools import chain
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Positions, offsets_of, starts_run
from orangish.errors import InvalidValue
from orangish.spark.rows import PACKET, CountedLists, merged_as_they_come, read_baskets
from orangish.spark.tasks import Batches, Work, map_batches

ITEMS_PER_GROUP = 1 << 24


@attrs.frozen(eq=False)
class ItemCounts:
    """Some items, with what one pass over the baskets tells of each."""

    labels: Any  # a pyarrow.Array
    counts: Counts
    volumes: Counts  # the summed sizes of the baskets that hold it

    def take(self, positions: Positions) -> ItemCounts:
        return ItemCounts(
            self.labels.take(positions), self.counts[positions], self.volumes[positions]
        )


@attrs.frozen(eq=False)
class Groups:
    items: ItemCounts  # by rank
    bounds: Counts  # each group's first rank, and then the number of items
    whole_baskets: bool  # to judge if a set is closed or maximal, rarer items are needed too

    @classmethod
    def plan(cls, items: ItemCounts, at_least: int, *, whole_baskets: bool = False) -> Groups:
        """Groups that expect equal loads, none over `ITEMS_PER_GROUP` unless one item's is."""
        loads = items.volumes.astype(np.float64)
        if not whole_baskets:
            loads *= np.cumsum(items.counts[::-1])[::-1] / items.counts.sum()
        n_groups = min(max(at_least, math.ceil(loads.sum() / ITEMS_PER_GROUP)), 1 << 30)
        middles = (np.cumsum(loads) - loads / 2) / loads.sum()
        firsts = np.flatnonzero(starts_run(np.floor(middles * n_groups)))
        return cls(items, np.append(firsts, len(loads)), whole_baskets)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def map(self, baskets: Any, work: Work, schema: Any) -> Any:
        """Run `work` once for each group, on batches that `receive` reads."""
        packets = map_batches(baskets, self.send, PACKET)
        return map_batches(packets.repartition(len(self), "key"), work, schema)

    def send(self, batches: Batches) -> Batches:
        """Packets of what each group needs from one partition, keyed to the group's own."""
        group_of = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))
        keys = partition_keys(len(self)).tolist()
        for rows in read_baskets(batches, self.items.labels):
            row_of = np.repeat(np.arange(len(rows), dtype=np.int32), rows.sizes)
            groups = group_of[rows.items]
            entries = np.flatnonzero(starts_run(groups) | starts_run(row_of))
            entries = entries[np.argsort(groups[entries], kind="stable")]
            ends = offsets_of(np.bincount(groups[entries], minlength=len(self)))
            for group in np.flatnonzero(np.diff(ends)).tolist():
                cells = entries[ends[group] : ends[group + 1]]
                chosen_rows = row_of[cells]
                sent = (
                    rows.take(chosen_rows)
                    if self.whole_baskets
                    else tails(rows, chosen_rows, cells)
                )
                yield from (
                    CountedLists(sent, np.ones(len(sent), np.int64)).merged().packets(keys[group])
                )

    def receive(self, batches: Batches) -> tuple[range, CountedLists]:
        """The ranks of this task's group, and its distinct rows."""
        packets = (packet for batch in batches for packet in batch.to_pylist())
        first = next(packets, None)
        if first is None:
            raise _changed()
        group = partition_keys(len(self)).tolist().index(first["key"])
        ranks = range(*self.bounds[group : group + 2])

        def unpacked(packet: Any) -> CountedLists:
            if packet["key"] != first["key"]:
                raise InvalidValue("This Spark does not partition by Murmur3, as Apache's does.")
            return CountedLists.of_packet(packet)

        rows = merged_as_they_come(map(unpacked, chain([first], packets)))
        counts = np.zeros(len(self.items.counts), np.int64)
        np.add.at(counts, rows.lists.items, np.repeat(rows.counts, rows.lists.sizes))
        if (counts[ranks] != self.items.counts[ranks]).any():
            raise _changed()
        return ranks, rows


def partition_keys(n: int) -> Counts:
    """For each of `n` partitions, a key that `repartition` sends there.

    Spark takes the Murmur3 hash of the key, with the seed 42, modulo `n`. The keys 0, 1, 2 and so
    on would leave a third of the partitions empty.
    """
    hashes: NDArray[Any] = np.arange(n * (n.bit_length() + 30), dtype=np.uint32) * 0xCC9E2D51
    hashes = (hashes << 15 | hashes >> 17) * 0x1B873593 ^ 42
    hashes = ((hashes << 13 | hashes >> 19) * 5 + 0xE6546B64) ^ 4
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        hashes = (hashes ^ hashes >> shift) * factor
    return np.unique(hashes.view(np.int32) % n, return_index=True)[1]


def tails(rows: ItemLists, chosen_rows: Positions, cells: Positions) -> ItemLists:
    """Some rows, ascending, each from a given position in `rows.items` to its end."""
    cuts = np.column_stack([cells, rows.offsets[chosen_rows + 1]]).ravel()
    return ItemLists(cuts, rows.items).take(np.arange(0, len(cuts), 2))


def _changed() -> InvalidValue:
    return InvalidValue(
        "The baskets have changed since this SparkTable counted their items. Make a new "
        "SparkTable, from a saved or checkpointed frame if the source changes as it is read."
    )
