"""An FP-tree, built one transaction at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from orangish.common.memory import within_memory
from orangish.teach.algorithms.fptree import FPTree
from orangish.teach.display import Block, Heading, Shown, braces, label_text
from orangish.teach.render_steps import first_scan, first_steps
from orangish.teach.steps import Growth, Item, Itemset
from orangish.teach.tracing import fpgrowth
from orangish.teach.tree_figure import TreeFigure


@attrs.frozen(repr=False, eq=False)
class Insertion(Shown):
    """A step of building an FP-tree: one transaction goes in.

    Attributes
    ----------
    tid : int
        Its number, from 1.
    """

    tid: int
    _whole: Growth

    @property
    def path(self) -> Itemset:
        """The transaction's frequent items, the commonest first."""
        return self._whole.tree.path_of(self._whole.base[self.tid - 1][0])

    @property
    def tree(self) -> FPTree:
        """The tree of this transaction and those before it."""
        tree = FPTree(list(self._whole.tree.header))
        for items, count in self._whole.base[: self.tid]:
            tree.insert(items, count)
        return tree

    def _board(self) -> Iterator[Block]:
        tree = self.tree
        nodes = [tree.root]
        for item in self.path:
            nodes.append(nodes[-1].children[item])
        yield Heading(f"Transaction {self.tid}: {braces(self._whole.base[self.tid - 1][0])}")
        old, new = (
            ", ".join(label_text(node.item) for node in nodes[1:] if (node.count == 1) == is_new)
            for is_new in (False, True)
        )
        actions = [f"Follow {old} from the root, adding 1 to each count."] if old else []
        actions += [f"Start a new branch for {new}."] if new else []
        yield " ".join(actions) or "It has no frequent item, so the tree stays as it is."
        yield TreeFigure("", tree, nodes[1:])


@attrs.frozen(repr=False, eq=False)
class TreeTrace(Shown):
    """What `fptree` returns.

    Attributes
    ----------
    steps : list of Insertion
    """

    steps: list[Insertion]
    _whole: Growth

    def _board(self) -> Iterator[Block]:
        yield from first_scan(self._whole)
        yield from first_steps(self.steps)

    def _tree(self) -> TreeFigure:
        return TreeFigure("", self._whole.tree)


@within_memory
def fptree(
    data: Any, support: float = 0.3, *, min_count: float | None = None, ties: Iterable[Item] = ()
) -> TreeTrace:
    """Build the FP-tree, and show it after each transaction. The options are those of `fpgrowth`.

    Examples
    --------
    >>> [step.path for step in fptree([["gin", "tonic"], ["lime", "tonic"]], 0.5).steps]
    [('tonic', 'gin'), ('tonic', 'lime')]
    """
    whole = fpgrowth(data, support, min_count=min_count, ties=ties).steps[0]
    assert isinstance(whole, Growth)
    return TreeTrace([Insertion(tid, whole) for tid in range(1, len(whole.base) + 1)], whole)
