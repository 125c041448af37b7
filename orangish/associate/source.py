"""The little that an inducer asks of its data, so that the rows may live anywhere."""

from __future__ import annotations

from functools import cached_property
from typing import Protocol, TypeGuard

import attrs

from orangish.data.examples import Examples
from orangish.data.table import Table
from orangish.engine.itemsets.mining import mine, mine_degrees
from orangish.engine.itemsets.query import FoundSets, Query
from orangish.engine.lists import Counts, ItemLists, Items
from orangish.engine.running import Runner
from orangish.items.degrees import SLACK, as_lines, nested, suits_lines
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import Vocabulary
from orangish.items.weights import Scale


class Source(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def total(self) -> int:
        """The count of the empty set."""

    @property
    def scale(self) -> Scale: ...

    @property
    def notes(self) -> list[str]:
        """Those on reading the data, which its results carry on."""

    def mine(self, query: Query, runner: Runner) -> FoundSets:
        """The query's itemsets in ascending order, or `LimitExceeded`."""

    def count(self, sets: ItemLists, runner: Runner) -> Counts: ...

    def examples(self) -> Examples:
        """The rows as they are now, for `store_examples`."""


def is_source(data: object) -> TypeGuard[Source]:
    """Asks the class, since `isinstance` would read properties that may start a cluster's jobs."""
    return all(hasattr(type(data), name) for name in ("vocabulary", "mine", "count"))


@attrs.frozen
class TableSource:
    """Rows in this process's memory."""

    transactions: Transactions
    notes: list[str]
    table: Table | None  # only for `examples`, so that a table made from lists can be freed

    @property
    def vocabulary(self) -> Vocabulary:
        return self.transactions.vocabulary

    @property
    def total(self) -> int:
        return self.transactions.total

    @property
    def scale(self) -> Scale:
        return self.transactions.scale

    def mine(self, query: Query, runner: Runner) -> FoundSets:
        return mine(self.transactions.rows, self.transactions.weights, query, runner)

    def count(self, sets: ItemLists, runner: Runner) -> Counts:
        return self.transactions.count(sets, runner)

    def examples(self) -> Examples:
        assert self.table is not None
        return Examples(self.table.copy(), self.transactions)


@attrs.frozen(slots=False)
class DegreeSource:
    """Rows of degrees. Their frequent sets are found in lines where those suit them.

    All else is counted in nested rows, which come to the same scale, and are made only if needed.
    """

    graded: Transactions
    notes: list[str]
    table: Table | None
    runner: Runner

    @cached_property
    def _lines(self) -> tuple[Items, int] | None:
        return as_lines(self.graded) if suits_lines(self.graded) else None

    @cached_property
    def _crisp(self) -> TableSource:
        return TableSource(nested(self.graded, self.runner), self.notes, self.table)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.graded.vocabulary

    @property
    def total(self) -> int:
        return self._lines[1] * len(self.graded) if self._lines else self._crisp.total

    @property
    def scale(self) -> Scale:
        return Scale(float(self._lines[1]) if self._lines else self._crisp.scale.factor, SLACK)

    def mine(self, query: Query, runner: Runner) -> FoundSets:
        if self._lines and query.kind == "frequent":
            return mine_degrees(self._lines[0], self.total, query, runner)
        return self._crisp.mine(query, runner)

    def count(self, sets: ItemLists, runner: Runner) -> Counts:
        return self._crisp.count(sets, runner)

    def examples(self) -> Examples:
        return self._crisp.examples()
