"""The record of one run of an algorithm."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import attrs

from orangish.common.wording import counted
from orangish.errors import InvalidType
from orangish.teach.display import Block, Heading, Shown, TableFigure, braces
from orangish.teach.render_steps import SHOWN_TRANSACTIONS, first_steps
from orangish.teach.steps import Growth, Item, Itemset, Step, Transaction


@attrs.frozen(repr=False, eq=False)
class Trace(Shown):
    """All that an algorithm did. Print it, or make it the last line of a notebook's cell.

    Attributes
    ----------
    algorithm : str
        Its name.
    transactions : list of frozenset
        The labels in each row. Displays number the rows from 1, as textbooks do.
    items : tuple
        Every label that occurs, in the algorithm's order.
    min_count : int
        The least count of a frequent itemset.
    steps : list of Step
        In the order in which they were taken.
    columns : dict
        In a table with ranges, each item's column.
    """

    algorithm: str
    transactions: list[Transaction]
    items: tuple[Item, ...]
    min_count: int
    steps: list[Step]
    columns: dict[Item, int] = attrs.field(factory=dict)
    _has_implied: bool = False

    @property
    def n_rows(self) -> int:
        """The number of transactions."""
        return len(self.transactions)

    @property
    def itemsets(self) -> dict[frozenset[Item], int]:
        """The count of each frequent itemset, by its frozenset of labels."""
        return _merged(step.frequent for step in self.steps)

    @property
    def counted(self) -> dict[frozenset[Item], int]:
        """The same for every itemset that was counted, frequent or not. The rest were pruned."""
        return _merged(step.counted for step in self.steps)

    def in_order(self, itemsets: Iterable[frozenset[Item]]) -> list[frozenset[Item]]:
        """The shortest first, and then in the order of `items`."""
        return sorted(itemsets, key=lambda each: (len(each), sorted(map(self.items.index, each))))

    def text(self, itemset: frozenset[Item]) -> str:
        """An itemset as the displays write it."""
        return braces(filter(itemset.__contains__, self.items))

    def _board(self) -> Iterator[Block]:
        return _trace(self)


def check_is_trace(trace: object) -> None:
    if not isinstance(trace, Trace):
        raise InvalidType(
            f"trace must be what teach.apriori, teach.eclat or teach.fpgrowth returns, not "
            f"{type(trace).__name__}."
        )


def _merged(parts: Iterable[dict[Itemset, int]]) -> dict[frozenset[Item], int]:
    return {frozenset(itemset): count for part in parts for itemset, count in part.items()}


def _trace(trace: Trace) -> Iterator[Block]:
    yield Heading(f"{trace.algorithm} on {counted(trace.n_rows, 'transaction')}")
    yield f"An itemset is frequent if its count is at least {trace.min_count:,}."
    if trace._has_implied:
        yield (
            "An item is never joined with its own group or a wider range, which would add nothing."
        )
    if 0 < trace.n_rows <= SHOWN_TRANSACTIONS and not isinstance(trace.steps[0], Growth):
        held = map(trace.text, trace.transactions)
        yield TableFigure("", ["tid", "items"], list(enumerate(held, 1)))
    if trace.items:
        yield from first_steps(trace.steps)
    yield from _result(trace)


def _result(trace: Trace) -> Iterator[Block]:
    found = trace.itemsets
    yield Heading("Result")
    yield f"{counted(len(found), 'frequent itemset')}, of {len(trace.counted):,} counted."
    if found:
        rows = [(trace.text(itemset), found[itemset]) for itemset in trace.in_order(found)]
        yield TableFigure("", ["itemset", "count"], rows)
