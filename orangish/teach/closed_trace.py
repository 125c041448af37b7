"""Which of a trace's frequent itemsets are closed, and which are maximal."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.teach.display import Block, Heading, Shown, TableFigure
from orangish.teach.steps import Item
from orangish.teach.trace import Trace, check_is_trace

Counts = dict[frozenset[Item], int]


@attrs.frozen(repr=False, eq=False)
class ClosedTrace(Shown):
    """What `closed` returns.

    Attributes
    ----------
    trace : Trace
    """

    trace: Trace

    @property
    def supersets(self) -> dict[frozenset[Item], frozenset[Item] | None]:
        """For each frequent itemset, its commonest frequent superset with one more item, if any."""
        counts, items = self.trace.itemsets, self.trace.items
        return {
            itemset: max(
                (
                    more
                    for item in items
                    if (more := itemset | {item}) != itemset and more in counts
                ),
                key=counts.__getitem__,
                default=None,
            )
            for itemset in self.trace.in_order(counts)
        }

    @property
    def closed(self) -> Counts:
        """The count of each frequent itemset that has no superset with the same count."""
        counts = self.trace.itemsets
        return {
            itemset: counts[itemset]
            for itemset, more in self.supersets.items()
            if more is None or counts[more] < counts[itemset]
        }

    @property
    def maximal(self) -> Counts:
        """The count of each frequent itemset that has no frequent superset."""
        counts = self.trace.itemsets
        return {itemset: counts[itemset] for itemset, more in self.supersets.items() if not more}

    def _board(self) -> Iterator[Block]:
        counts, text, closed = self.trace.itemsets, self.trace.text, self.closed
        yield Heading("Closed and maximal itemsets")
        yield (
            "For each frequent itemset, find the commonest frequent one that has one more item. If "
            "there is none, the itemset is maximal. If that is rarer, the itemset is closed."
        )
        rows = [
            (text(itemset), counts[itemset], "none", None, "closed and maximal")
            if more is None
            else (
                *(text(itemset), counts[itemset], text(more), counts[more]),
                "closed" if itemset in closed else "neither",
            )
            for itemset, more in self.supersets.items()
        ]
        yield TableFigure("", ["itemset", "count", "superset", "its count", "so it is"], rows)
        yield (
            f"Of {counted(len(counts), 'frequent itemset')}, closed: {len(closed):,}, and maximal: "
            f"{len(self.maximal):,}."
        )


@within_memory
def closed(trace: Trace) -> ClosedTrace:
    """Show which itemsets of a trace are closed and which maximal, and why.

    Examples
    --------
    >>> from orangish import teach
    >>> closed(teach.apriori([["gin", "tonic"], ["tonic"]])).closed[frozenset({"tonic"})]
    2
    """
    check_is_trace(trace)
    return ClosedTrace(trace)
