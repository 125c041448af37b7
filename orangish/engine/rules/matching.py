"""Which left sides lie within a given set: the question behind recommending."""

from __future__ import annotations

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists, Items, Positions, offsets_of
from orangish.engine.rules.matcher import Matcher
from orangish.engine.running import Runner

ABSENT = -1

_MOST_OWN_TREES, _FEWEST_RULES_FOR_OWN_TREE = 128, 2000


@attrs.frozen(eq=False)
class Trie:
    """Ascending lists as paths from a root. Nodes are numbered level by level, roots first."""

    n_items: int
    n_roots: int
    edges: Counts  # ascending; parent * n_items + item, for each node after the roots
    ends: Counts  # each list's node, which equal lists under one root share

    @classmethod
    def of(cls, lists: ItemLists, n_items: int, roots: Positions | None = None) -> Trie:
        nodes = np.zeros(len(lists), np.int64) if roots is None else roots.astype(np.int64)
        n_nodes = n_roots = int(nodes.max(initial=0)) + 1
        levels = [np.empty(0, np.int64)]
        sizes = lists.sizes
        growing = np.flatnonzero(sizes)
        while len(growing):
            items = lists.items[lists.offsets[growing] + len(levels) - 1]
            edges, chosen = np.unique(nodes[growing] * n_items + items, return_inverse=True)
            nodes[growing] = n_nodes + chosen
            n_nodes += len(edges)
            growing = growing[sizes[growing] > len(levels)]
            levels.append(edges)
        return cls(n_items, n_roots, np.concatenate(levels), nodes)

    def __len__(self) -> int:
        return self.n_roots + len(self.edges)

    def matcher(self, costs: NDArray[np.float64]) -> Matcher:
        """The tree as the kernels walk it, with a cost for each list. NaN costs never match."""
        parents, items = np.divmod(self.edges, self.n_items)
        first_child = self.n_roots + offsets_of(np.bincount(parents, minlength=len(self)))
        node_items = np.concatenate([np.zeros(self.n_roots, np.int32), items], dtype=np.int32)
        node_costs = np.full(len(self), np.inf)
        np.fmin.at(node_costs, self.ends, costs)
        return Matcher(self.n_items, first_child, node_items, node_costs)


class RuleIndex:
    """Rules, best first and each with one item on the right, ready to be matched to baskets.

    The items with the most rules have a tree each, and the others share the last. So none of an
    item's rules is looked at if the basket has it, and none that is worse than one already found.
    """

    def __init__(self, lefts: ItemLists, rights: Items, n_items: int) -> None:
        n_rules = np.bincount(rights, minlength=n_items)
        busiest = np.argsort(-n_rules, kind="stable")[:_MOST_OWN_TREES]
        busiest = busiest[n_rules[busiest] >= _FEWEST_RULES_FOR_OWN_TREE]
        root_of = np.full(n_items, len(busiest))
        root_of[busiest] = np.arange(len(busiest))
        tree = Trie.of(lefts, n_items, root_of[rights])
        self._root_items = np.append(busiest, ABSENT)[: tree.n_roots].astype(np.int32)
        self._matcher = tree.matcher(np.arange(len(lefts), dtype=float))
        self._node_starts = offsets_of(np.bincount(tree.ends, minlength=len(tree)))
        self._node_rules = np.argsort(tree.ends, kind="stable").astype(np.int64)
        self._rights = rights
        self.n_rights = int(np.count_nonzero(n_rules))

    def best(self, baskets: ItemLists, n: int, runner: Runner) -> Counts:
        """A row for each basket: the best rule of each of its `n` best new items, then ABSENT."""
        found = np.full((len(baskets), n), ABSENT, np.int64)
        claimed = np.zeros(1, np.int64)

        def work(control: Control) -> None:
            self._matcher.best(
                baskets,
                self._root_items,
                self._node_starts,
                self._node_rules,
                self._rights,
                found,
                claimed,
                control,
            )

        if n and len(baskets) == 1:
            work(Control())  # starting a thread would take longer than the answer
        elif n:
            runner.run(work, "Recommending", len(baskets))
        return found
