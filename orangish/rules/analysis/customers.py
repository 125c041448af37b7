"""The rows that hold rules' items, by customer: for statistics, intervals and comparisons."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.common.fields import EMPTY
from orangish.engine.intersection import RowIndex
from orangish.engine.list_passes import transpose_lists
from orangish.engine.lists import (
    Counts,
    ItemLists,
    Items,
    Positions,
    batches,
    offsets_of,
)
from orangish.engine.running import Runner
from orangish.items.transactions import Transactions
from orangish.rules.arrays import RuleArrays
from orangish.rules.measures import Floats

_ROWS_AT_ONCE = 1 << 20


def customer_codes(transactions: Transactions) -> Items | None:
    """Each row's customer, numbered from 0. A row with none is a customer of its own."""
    if "customer" not in transactions.row_columns:
        return None
    known = transactions.row_columns["customer"].compact()
    is_unknown = known.codes == EMPTY
    codes = np.where(is_unknown, len(known.values) + np.cumsum(is_unknown) - 1, known.codes)
    return np.asarray(codes, np.int32)


@attrs.frozen(eq=False, slots=False)
class Cells:
    """Some rules' rows by unit: a cell for each rule and each unit that has its left side."""

    offsets: Counts
    units: Items  # ascending within a rule
    left: Floats  # the unit's rows with the left side
    right: Floats
    both: Floats
    money: Floats  # for the rule's items, in the rows with both sides

    @cached_property
    def owners(self) -> Counts:
        return ItemLists(self.offsets, ()).owners()

    def sum(self, values: NDArray[Any]) -> Floats:
        """For each rule, the sum of its cells' values."""
        sums, has_cells = np.zeros(len(self.offsets) - 1), np.diff(self.offsets) > 0
        if len(values):
            sums[has_cells] = np.add.reduceat(values, self.offsets[:-1][has_cells], dtype=float)
        return sums


class RowFinder:
    """Finds the rows that hold sets of the `used` items, and counts them by unit.

    A unit is a number for each row, such as its customer.
    """

    def __init__(
        self, transactions: Transactions, used: Items, units: Positions, with_money: bool = False
    ) -> None:
        rows, n_items = transactions.rows, len(transactions.vocabulary)
        units = units.astype(np.int32)
        order = group(units, int(units.max(initial=0)) + 1)[1].astype(np.int64)
        is_used = np.zeros(n_items, bool)
        is_used[used] = True
        self._counts, self._n_rows = rows.item_counts(n_items) * is_used, len(rows)
        starts = offsets_of(self._counts)
        money = transactions.entry_columns.get("money") if with_money else None
        money = None if money is None else np.ascontiguousarray(money)
        ranks, money = transpose_lists(rows.offsets, rows.items, starts, order, money)
        self._index = RowIndex(ItemLists(starts, ranks), units[order], money)

    def for_rules(
        self,
        work: Callable[[Positions, Cells], None],
        compact: RuleArrays,
        runner: Runner,
        most_rules: int = _ROWS_AT_ONCE,
    ) -> None:
        """Call `work` with so few of the rules' positions at a time that their cells stay small."""
        order = group(compact.right.astype(np.int32), len(compact.sides))[1]
        n_rows = self._most_rows(compact.sides)[compact.left[order]]

        def find(places: Positions) -> None:
            some = order[places]
            lefts, rights = (
                compact.sides.take(side[some]) for side in (compact.left, compact.right)
            )
            work(some, self._cells(lefts, rights, n_rows[places]))

        tasks = batches(n_rows + _ROWS_AT_ONCE // most_rules, _ROWS_AT_ONCE)
        runner.map(lambda: find, tasks, "Following customers")

    def for_sets(
        self, work: Callable[[Positions, Cells], None], sets: ItemLists, runner: Runner
    ) -> None:
        """The same for sets, each as the left side of a rule with no right."""
        n_rows = self._most_rows(sets)

        def find(some: Positions) -> None:
            nothing = ItemLists(np.zeros(len(some) + 1), ())
            work(some, self._cells(sets.take(some), nothing, n_rows[some]))

        runner.map(lambda: find, batches(n_rows, _ROWS_AT_ONCE), "Following customers")

    def _cells(self, lefts: ItemLists, rights: ItemLists, n_rows: Counts) -> Cells:
        offsets, units, counts = self._index.cells(lefts, rights, int(n_rows.sum()))
        return Cells(offsets, units, *counts)

    def _most_rows(self, sets: ItemLists) -> Counts:
        """The count of each set's rarest item."""
        most, is_filled = np.full(len(sets), self._n_rows), sets.sizes > 0
        if len(sets.items):
            most[is_filled] = np.minimum.reduceat(
                self._counts[sets.items], sets.offsets[:-1][is_filled]
            )
        return most


def customers_and_revenue(
    sets: ItemLists, transactions: Transactions, runner: Runner
) -> dict[str, Floats]:
    """Those of `n_customers`, `n_anonymous` and `revenue` that the rows can give."""
    customers = customer_codes(transactions)
    if customers is None and "money" not in transactions.entry_columns:
        return {}
    units = np.arange(len(transactions)) if customers is None else customers
    finder, n_known = (
        RowFinder(transactions, sets.items, units, with_money=True),
        n_customers(transactions),
    )
    found = np.empty((3, len(sets)))

    def count(some: Positions, cells: Cells) -> None:
        is_known = cells.units < n_known
        found[:, some] = [cells.sum(each) for each in (is_known, ~is_known, cells.money)]

    finder.for_sets(count, sets, runner)
    return as_statistics(transactions, *found)


def n_customers(transactions: Transactions) -> int:
    """The known ones, who have the lowest of `customer_codes`."""
    known = transactions.row_columns.get("customer")
    return 0 if known is None else len(known.compact().values)


def as_statistics(
    transactions: Transactions, n_known: Floats, n_anonymous: Floats, revenue: Floats
) -> dict[str, Floats]:
    """Those that mean anything for these rows."""
    found = {"revenue": revenue} if "money" in transactions.entry_columns else {}
    if "customer" not in transactions.row_columns:
        return found
    return {"n_customers": n_known, "n_anonymous": n_anonymous} | found


def median_money(transactions: Transactions, items: Positions) -> Floats:
    """By item, and for these only, the median of its money in the rows that paid for it."""
    rows, n_items = transactions.rows, len(transactions.vocabulary)
    counts = rows.item_counts(n_items) * (np.bincount(items, minlength=n_items) > 0)
    starts, money = offsets_of(counts), np.ascontiguousarray(transactions.entry_columns["money"])
    by_item = cast(Floats, transpose_lists(rows.offsets, rows.items, starts, None, money)[1])
    for start, end in zip(
        starts[:-1][counts > 1].tolist(), starts[1:][counts > 1].tolist(), strict=True
    ):
        by_item[start:end].sort()
    n_paid = np.diff(offsets_of(by_item > 0)[starts])  # those come last
    medians, own = np.zeros(n_items), np.flatnonzero(n_paid)
    first, last = starts[own + 1] - n_paid[own], starts[own + 1] - 1
    medians[own] = (by_item[(first + last) // 2] + by_item[(first + last + 1) // 2]) / 2
    return medians
