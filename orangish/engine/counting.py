"""How many rows hold each of some given sets of items."""

import numpy as np

from orangish.engine.lists import Counts, ItemLists
from orangish.engine.running import Runner
from orangish.engine.set_counter import SetCounter


def count_sets(rows: ItemLists, weights: Counts | None, sets: ItemLists, runner: Runner) -> Counts:
    """The rows, or the sum of their weights, that hold each set.

    Sets may repeat, be empty, and hold items that no row has. Memory is linear in the input.
    """
    counts = np.zeros(len(sets), dtype=np.int64)
    counts[sets.sizes == 0] = len(rows) if weights is None else weights.sum()
    if len(sets.items) and len(rows.items):
        counter = SetCounter(rows, weights, sets, counts)
        runner.run(counter.work, "Counting", len(sets))
    return counts
