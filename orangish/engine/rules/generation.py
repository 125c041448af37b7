"""Rules from itemsets, in batches that threads share out."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from itertools import pairwise

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.itemsets.query import MOST_HELD, FoundSets, LimitExceeded
from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import Counts, ItemLists, Items, Mask, Positions, pooled
from orangish.engine.rules.set_index import SetIndex
from orangish.engine.rules.splitting import Splitter
from orangish.engine.running import Runner

_ITEMSETS_PER_BATCH = 1 << 12
_MOST_WEIGHED_PER_RESULT = 40
_BRIEF_NODES, _BRIEF_SIZE = 1 << 10, 8  # so few and short itemsets are split without a thread
_RULES_PER_SORT = 1 << 16
_WANTED_ITEMS_PER_ROUND = 1 << 25


@attrs.frozen(eq=False)
class RuleQuery:
    confidence: float
    on_left: Mask  # by item
    on_right: Mask
    limit: int
    max_left: int | None = None
    max_right: int | None = None
    keep: Callable[[Counts, Counts, Counts], Mask] | None = None  # of left, right and both counts
    # From itemsets' counts, the confidence below which `keep` would take none of their rules.
    floor: Callable[[Counts], NDArray[np.float64]] | None = None


class TooManyToWeigh(LimitExceeded):
    """So few rules pass `RuleQuery.keep` that the limit is far off, but so is the search's end."""


@attrs.frozen(eq=False)
class FoundRules:
    """For each rule, the nodes of all its items and of its sides, ordered by the first two."""

    tree: PrefixTree
    whole: Positions
    left: Positions
    right: Positions

    def take(self, positions: Positions | slice) -> FoundRules:
        nodes = self.whole[positions], self.left[positions], self.right[positions]
        return FoundRules(self.tree, *nodes)

    def shortest_first(self) -> Positions:
        """The order by number of items, itemset, length of the right side, and right side."""
        sizes = self.tree.sizes().astype(np.uint16)
        order = np.empty(len(self.whole), np.intp)
        # Whole itemsets at a time, since Ctrl-C has to wait for a sort to end.
        starts = np.unique(np.searchsorted(self.whole, self.whole[::_RULES_PER_SORT]))
        for start, end in pairwise([*starts, len(order)]):
            # An itemset's equally long right sides ascend as their left sides descend.
            keys = -np.arange(end - start), sizes[self.right[start:end]], self.whole[start:end]
            order[start:end] = start + np.lexsort(keys)
        return order[np.argsort(sizes[self.whole], kind="stable")]

    def pooled_sides(self) -> tuple[ItemLists, Items, Items]:
        """Each distinct side once, and the positions there of the left and the right sides."""
        used, (left, right) = pooled(len(self.tree), self.left, self.right)
        return self.tree.take(used), left, right


def generate_rules(
    itemsets: FoundSets, query: RuleQuery, count: Callable[[ItemLists], Counts], runner: Runner
) -> FoundRules:
    """The rules whose items are one of the itemsets.

    Constraints may have left sides out of the search. A batch that lacks some is split again
    once they are counted, by `count`.
    """
    return split_indexed(*indexed(itemsets), query, count, runner)


def split_indexed(
    index: SetIndex,
    wholes: Items,
    query: RuleQuery,
    count: Callable[[ItemLists], Counts],
    runner: Runner,
) -> FoundRules:
    """`generate_rules`, for some nodes of an index."""
    generation = _Generation(index, wholes, query)
    is_brief = len(index.tree) <= _BRIEF_NODES and index.tree.sizes().max(initial=0) <= _BRIEF_SIZE
    while generation.batches:
        n_threads = 0 if is_brief else len(generation.batches)
        found = runner.run(generation.work, "Making rules", generation.n_unsplit, n_threads)
        if wanted := [sides for own in found for sides in own]:
            nodes = np.unique(index.add(ItemLists.joined(wanted)))
            if len(index.tree) > 2 * max(query.limit, MOST_HELD):
                raise LimitExceeded
            index.tree.counts[nodes] = count(index.tree.take(nodes))
        generation.batches.extendleft(generation.postponed)
        generation.postponed.clear()
    in_order = [generation.rules.pop(start).T for start in sorted(generation.rules)]
    nodes = np.empty((3, generation.found.done), np.intp)
    return FoundRules(index.tree, *np.concatenate([nodes[:, :0], *in_order], axis=1, out=nodes))


def indexed(itemsets: FoundSets) -> tuple[SetIndex, Items]:
    """An index of the itemsets, and the node of each."""
    if isinstance(itemsets.store, PrefixTree):
        return SetIndex(itemsets.store), itemsets.positions.astype(np.int32)
    index = _empty_index()
    wholes = index.add(itemsets.sets())
    has_node = wholes >= 0  # all but the empty set
    index.tree.counts[wholes[has_node]] = itemsets.counts[has_node]
    return index, wholes


def distinct_numbers(sets: ItemLists) -> Items:
    """A small number for each ascending set, which is the same only for equal sets."""
    return _empty_index().add(sets) + 1


def distinct_sets(sets: ItemLists) -> tuple[ItemLists, Positions]:
    """Each different ascending set once, and every set's position among those."""
    _, firsts, places = np.unique(distinct_numbers(sets), return_index=True, return_inverse=True)
    return sets.take(firsts), places


def _empty_index() -> SetIndex:
    return SetIndex(PrefixTree(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int64)))


class _Generation:
    """The batches still to split and the rules of those that are done, shared by the threads."""

    def __init__(self, index: SetIndex, wholes: Items, query: RuleQuery) -> None:
        self.index, self.wholes, self.query = index, wholes, query
        self.batches = deque(
            (start, min(start + _ITEMSETS_PER_BATCH, len(wholes)))
            for start in range(0, len(wholes), _ITEMSETS_PER_BATCH)
        )
        self.postponed: list[tuple[int, int]] = []
        self.rules: dict[int, Items] = {}
        self.found, self.weighed, self.split = Control(), Control(), Control()  # atomic counters

    @property
    def n_unsplit(self) -> int:
        return sum(end - start for start, end in self.batches)

    def work(self, control: Control) -> list[ItemLists]:
        """Split batches until none is left, or enough sides are wanted to stop and count them."""
        splitter = Splitter(self.index, self.query, control)
        wanted: list[ItemLists] = []
        n_wanted_items = 0
        while not control.stopped and n_wanted_items < _WANTED_ITEMS_PER_ROUND:
            try:
                start, end = self.batches.popleft()
            except IndexError:
                break
            n_split, rules, sides = splitter.split(
                wholes := self.wholes[start:end], self._confidences(wholes)
            )
            if start + n_split < end:
                self.batches.appendleft((start + n_split, end))
            if len(sides):
                wanted.append(sides)
                n_wanted_items += len(sides.items)
                self.postponed.append((start, start + n_split))
            else:
                self._accept(start, n_split, rules)
            control.advance(n_split)
        return wanted

    def _confidences(self, wholes: Items) -> NDArray[np.float64]:
        if self.query.floor is None:
            return np.full(len(wholes), float(self.query.confidence))
        return np.maximum(self.query.floor(self.index.tree.counts[wholes]), self.query.confidence)

    def _accept(self, start: int, n_split: int, rules: Items) -> None:
        if self.query.keep is not None:
            self.weighed.advance(len(rules))
            self.split.advance(n_split)
            # Judged once a search without `keep` would have been refused.
            most = max(self.query.limit, MOST_HELD)
            to_come = self.weighed.done * len(self.wholes) / max(self.split.done, 1)
            if self.weighed.done > most and to_come > _MOST_WEIGHED_PER_RESULT * most:
                raise TooManyToWeigh
            both, left, right = self.index.tree.counts[rules].T
            rules = rules[self.query.keep(left, right, both)]
        self.rules[start] = rules
        self.found.advance(len(rules))
        if self.found.done > self.query.limit:
            raise LimitExceeded
