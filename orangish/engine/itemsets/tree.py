"""Itemsets as a prefix tree: 16 bytes each, however long they are."""

from __future__ import annotations

import attrs
import numpy as np

from orangish.engine.lists import Counts, ItemLists, Items, Positions
from orangish.engine.materialize import path_lengths, paths_as_lists


@attrs.frozen(eq=False)
class PrefixTree:
    """Node `i` adds the greater item `items[i]` to node `parents[i]`; -1 is the empty set."""

    parents: Items
    items: Items
    counts: Counts

    def __len__(self) -> int:
        return len(self.items)

    def sizes(self) -> Items:
        return path_lengths(self.parents)

    def take(self, positions: Positions) -> ItemLists:
        nodes = np.ascontiguousarray(positions, dtype=np.int32)
        return ItemLists(*paths_as_lists(self.parents, self.items, nodes))
