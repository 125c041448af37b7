"""What the algorithms record at each step. `render_steps` says how a step is shown."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator

import attrs

from orangish.rules import AssociationRule
from orangish.teach import render_steps
from orangish.teach.algorithms.fptree import FPTree, PatternBase
from orangish.teach.display import Block, Shown

Item = Hashable
Itemset = tuple[Item, ...]
Transaction = frozenset[Item]
Pattern = tuple[Itemset, ...]
TidList = set[int]
Pairs = Container[frozenset[Item]]


@attrs.frozen(kw_only=True, repr=False, eq=False)
class Step(Shown):
    """One step of a trace. It prints, and shows in a notebook, on its own.

    Attributes
    ----------
    counted : dict
        The count of each itemset that this step counted. In a step, itemsets are tuples of labels.
    frequent : dict
        The same for those that are frequent.
    """

    counted: dict[Itemset, int]
    frequent: dict[Itemset, int]


@attrs.frozen(kw_only=True, repr=False, eq=False)
class Level(Step):
    """A step of Apriori: the itemsets of one size.

    Attributes
    ----------
    k : int
        Their size.
    joined : dict
        For each itemset that the join step made, the two that it was made from.
    pruned : dict
        For each of those that the prune step removed, a subset that is not frequent.
    """

    k: int
    joined: dict[Itemset, tuple[Itemset, Itemset]]
    pruned: dict[Itemset, Itemset]

    def _board(self) -> Iterator[Block]:
        return render_steps.apriori_level(self)


@attrs.frozen(kw_only=True, repr=False, eq=False)
class EquivalenceClass(Step):
    """A step of Eclat: the itemsets that add one item to a prefix.

    Attributes
    ----------
    prefix : tuple
        Empty in the first step, which lists the single items.
    parents : dict
        The tid-lists that were there to intersect: those of the prefix and its siblings.
    tid_lists : dict
        For each itemset counted, the set of transactions that hold it, numbered from 1.
    """

    prefix: Itemset
    parents: dict[Itemset, TidList]
    tid_lists: dict[Itemset, TidList]

    @classmethod
    def of(
        cls,
        prefix: Itemset,
        parents: dict[Itemset, TidList],
        tid_lists: dict[Itemset, TidList],
        atoms: dict[Itemset, TidList],
    ) -> EquivalenceClass:
        counted = {itemset: len(tids) for itemset, tids in tid_lists.items()}
        frequent = {itemset: counted[itemset] for itemset in atoms}
        return cls(
            prefix=prefix, parents=parents, tid_lists=tid_lists, counted=counted, frequent=frequent
        )

    def _board(self) -> Iterator[Block]:
        return render_steps.equivalence_class(self)


@attrs.frozen(kw_only=True, repr=False, eq=False)
class Growth(Step):
    """A step of FP-growth: one tree, and the patterns that are read from it.

    Attributes
    ----------
    suffix : tuple
        What the tree is conditional on. Empty in the first step, whose tree holds all the data.
    base : list of (tuple, int)
        The conditional pattern base: prefix paths with their counts.
    tree : FPTree
        It has a ``root``, and a ``header`` that lists each item's nodes. A node has an ``item``, a
        ``count``, a ``parent`` and ``children``.
    """

    suffix: Itemset
    base: PatternBase
    tree: FPTree

    def _board(self) -> Iterator[Block]:
        return render_steps.growth(self)


@attrs.frozen(kw_only=True, repr=False, eq=False)
class Splitting(Shown):
    """A step of rule generation: the rules of one itemset, each named by its right side.

    Attributes
    ----------
    itemset : tuple
    count : int
    left_counts : dict
        For each right side that was tried, the count of the left side. The others were pruned.
    confident : list
        The right sides whose rules are confident enough.
    circular : list
        Those of them that are dropped all the same, since a column is on both sides.
    """

    itemset: Itemset
    count: int
    left_counts: dict[Itemset, int]
    confident: list[Itemset]
    circular: list[Itemset] = attrs.field(factory=list)

    def _board(self) -> Iterator[Block]:
        return render_steps.splitting(self)


@attrs.frozen(kw_only=True, repr=False, eq=False)
class Covering(Shown):
    """A step of CBA: one rule is tried on the rows that no kept rule holds.

    Attributes
    ----------
    rule : AssociationRule
    reached, right : list of int
        Those of the rows that hold its left side, and its class too. It is kept if any is right.
    default : label
        The commonest class of the rows that then remain.
    n_errors : int
        Of the rules kept so far with that default, on all rows.
    """

    rule: AssociationRule
    reached: list[int]
    right: list[int]
    default: Item
    n_errors: int

    def _board(self) -> Iterator[Block]:
        return render_steps.covering(self)


@attrs.frozen(kw_only=True, repr=False, eq=False)
class Projection(Shown):
    """A step of PrefixSpan: a pattern's projected database, and the patterns that extend it.

    Attributes
    ----------
    prefix : tuple of tuples
    suffixes : dict
        For each sequence that holds the prefix, numbered from 1: the rest of the event in which
        its earliest match ends, and the later events.
    counted, frequent : dict
        The count of each pattern with one more item, and of those that are frequent.
    """

    prefix: Pattern
    suffixes: dict[int, tuple[Itemset, list[Itemset]]]
    counted: dict[Pattern, int]
    frequent: dict[Pattern, int]

    def _board(self) -> Iterator[Block]:
        return render_steps.projection(self)
