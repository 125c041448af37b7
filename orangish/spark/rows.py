"""Lists of items on the executors: out of Arrow batches, merged, and packed for a shuffle."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Positions, batches, offsets_of
from orangish.spark import modules
from orangish.spark.tasks import Batches

# Spark moves a few large binary cells far faster than a row for each list.
PACKET = "key int, n_lists long, n_items long, sizes binary, items binary, counts binary"

ITEMS_PER_CHUNK = 1 << 22
ITEMS_PER_PACKET = 1 << 18


@attrs.frozen(eq=False)
class CountedLists:
    """Rows with how often each occurs, or itemsets with their counts."""

    lists: ItemLists
    counts: Counts

    @classmethod
    def joined(cls, parts: Sequence[CountedLists]) -> CountedLists:
        counts = np.concatenate([np.zeros(0, np.int64), *(part.counts for part in parts)])
        return cls(ItemLists.joined([part.lists for part in parts]), counts)

    def take(self, positions: Positions) -> CountedLists:
        return CountedLists(self.lists.take(positions), self.counts[positions])

    def merged(self) -> CountedLists:
        """Each distinct list once, with the sum of its counts."""
        arrow, lists = modules.arrow(), self.lists
        buffers = [None, *map(arrow.py_buffer, (lists.offsets * lists.items.itemsize, lists.items))]
        as_bytes = arrow.Array.from_buffers(arrow.large_binary(), len(lists), buffers)
        encoded = as_bytes.dictionary_encode()
        codes, n_distinct = encoded.indices.to_numpy(), len(encoded.dictionary)
        example, counts = np.empty(n_distinct, np.int64), np.zeros(n_distinct, np.int64)
        example[codes] = np.arange(len(lists))
        np.add.at(counts, codes, self.counts)
        return CountedLists(lists.take(example), counts)

    def packets(self, key: int) -> Batches:
        for positions in filter(len, batches(self.lists.sizes, ITEMS_PER_PACKET)):
            yield self.take(positions).packet(key)

    def packet(self, key: int) -> Any:
        arrow, lists = modules.arrow(), self.lists
        cells = {
            "key": arrow.array([key], arrow.int32()),
            "n_lists": [len(lists)],
            "n_items": [len(lists.items)],
            "sizes": [_packed(lists.sizes)],
            "items": [_packed(lists.items)],
            "counts": [_packed(self.counts)],
        }
        return arrow.RecordBatch.from_pydict(cells)

    @classmethod
    def of_packet(cls, packet: Any) -> CountedLists:
        """From a mapping or a Spark row."""
        sizes, items, counts = (_unpacked(packet[name]) for name in ("sizes", "items", "counts"))
        return cls(ItemLists(offsets_of(sizes), items), counts.astype(np.int64))


def _packed(values: NDArray[Any]) -> bytes:
    """The narrowest unsigned integers that hold the values, after one byte for their width."""
    width = np.min_scalar_type(values.max(initial=0)).itemsize
    return bytes([width]) + values.astype(f"<u{width}").tobytes()


def _unpacked(cell: bytes) -> NDArray[Any]:
    return np.frombuffer(cell, f"<u{cell[0]}", offset=1)


def read_baskets(batches: Batches, labels: Any) -> Iterator[ItemLists]:
    """Bounded chunks of the baskets, as ascending positions in `labels`, without other items."""
    pending, size = [], 0
    for batch in batches:
        pending.append(batch.column(0))
        size += batch.num_rows + len(pending[-1].values)
        if size >= ITEMS_PER_CHUNK:
            yield _encoded(pending, labels)
            pending, size = [], 0
    if pending:
        yield _encoded(pending, labels)


def _encoded(arrays: list[Any], labels: Any) -> ItemLists:
    compute, baskets = modules.compute(), modules.arrow().chunked_array(arrays)
    sizes = compute.list_value_length(baskets).fill_null(0).to_numpy()
    items = compute.index_in(compute.list_flatten(baskets), labels).fill_null(-1).to_numpy()
    return ItemLists(offsets_of(sizes), items).normalized()


def merged_as_they_come(parts: Iterable[CountedLists]) -> CountedLists:
    """Merging whenever the lists have doubled keeps memory in proportion to the distinct ones."""
    held: list[CountedLists] = []
    size, room = 0, ITEMS_PER_CHUNK
    for part in parts:
        held.append(part)
        size += len(part.lists.items)
        if size > room:
            held = [CountedLists.joined(held)]
            held = [held[0].merged()]
            size = len(held[0].lists.items)
            room = max(room, 2 * size)
    held = [CountedLists.joined(held)]
    return held[0].merged()
