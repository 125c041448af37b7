"""From a tree of patterns to rules, each from a pattern's earlier events to its last."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from orangish.data.sequences import TimeLimits
from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import Counts, ItemLists, Positions, pooled
from orangish.engine.sequences.timeline import events_of
from orangish.rules.arrays import RuleArrays
from orangish.rules.kinds.steps import Earlier, SequenceVocabulary


def sides_of(tree: PrefixTree) -> tuple[Positions, Positions]:
    """For each node, the node of its earlier events, or -1, and that of its last event alone.

    Both are in the tree, since a sequence that holds a pattern holds them within the same limits.
    """
    left, right = tree.parents.copy(), np.arange(len(tree), dtype=np.int32)
    joins_event = tree.items & 1 == 0
    width = int(tree.items.max(initial=0)) + 1
    roots = np.flatnonzero(tree.parents < 0)
    starts = np.flatnonzero(~joins_event)
    right[starts] = roots[np.searchsorted(tree.items[roots], tree.items[starts])]
    # Each round takes the patterns whose last event has one more item.
    waiting, is_done = np.flatnonzero(joins_event), ~joins_event
    while len(waiting):
        is_ready = is_done[tree.parents[waiting]]
        nodes, waiting = waiting[is_ready], waiting[~is_ready]
        parents = tree.parents[nodes]
        left[nodes], is_done[nodes] = left[parents], True
        keys = right[parents].astype(np.int64) * width + tree.items[nodes]
        is_alone = left[nodes] < 0
        order = np.argsort(keys[is_alone])
        right[nodes] = nodes[is_alone][order[np.searchsorted(keys[is_alone], keys, sorter=order)]]
    return left, right


def rule_arrays(
    tree: PrefixTree,
    nodes: tuple[Positions, Positions, Positions],
    labels: Sequence[Hashable],
    limits: TimeLimits,
    n_sequences: int,
) -> RuleArrays:
    """The rules with these nodes for their left sides, right sides and whole patterns.

    An item at each step becomes an item of its own. With m labels, item i at s steps before the
    right side gets the key i - s·m, so keys ascend in order of time. The keys that occur are then
    numbered from 0, and dividing one by m gives its step and its item again.
    """
    (lefts, [left]), (rights, [right]) = (pooled(len(tree), side) for side in nodes[:2])
    patterns = tree.take(np.concatenate([lefts, rights]))
    events, starts = events_of(patterns)
    ends = starts[1:] - (np.arange(len(patterns)) >= len(lefts))  # a right side is at step 0
    steps = np.repeat(ends, np.diff(starts)) - np.arange(len(events))
    keys = events.items - np.repeat(steps, events.sizes) * len(labels)
    lowest = int(keys.min(initial=0))
    used, [items] = pooled(len(labels) - lowest, keys - lowest)
    steps_back, own = np.divmod(used + lowest, max(len(labels), 1))
    named = (
        Earlier(labels[item], -step) if step else labels[item]
        for step, item in zip(steps_back.tolist(), own.tolist(), strict=True)
    )
    counts: list[Counts] = [tree.counts[each] for each in nodes]
    return RuleArrays(
        SequenceVocabulary.of_steps(named, limits),
        ItemLists(patterns.offsets, items),
        left,
        right + len(lefts),
        counts[0],
        counts[1],
        counts[2],
        n_sequences,
    )
