"""The rows that hold rules' items, by customer: for statistics, intervals and comparisons."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.common.fields import EMPTY
from orangish.engine.intersection import intersect_rows
from orangish.engine.list_passes import transpose_lists
from orangish.engine.lists import (
    Counts,
    ItemLists,
    Items,
    Positions,
    batches,
    offsets_of,
    starts_run,
)
from orangish.engine.rules.generation import distinct_sets
from orangish.engine.running import Runner
from orangish.items.transactions import Transactions

_ROWS_AT_ONCE = 1 << 20


def customer_codes(transactions: Transactions) -> Items | None:
    """Each row's customer, numbered from 0. A row with none is a customer of its own."""
    if "customer" not in transactions.row_columns:
        return None
    known = transactions.row_columns["customer"].compact()
    is_unknown = known.codes == EMPTY
    codes = np.where(is_unknown, len(known.values) + np.cumsum(is_unknown) - 1, known.codes)
    return np.asarray(codes, np.int32)


class RowFinder:
    """Finds the rows that hold sets of the `used` items, and gives each row's unit.

    A unit is a number for each row, such as its customer.
    """

    def __init__(self, transactions: Transactions, used: Items, units: Positions) -> None:
        rows, self._everything = transactions.rows, len(transactions.vocabulary)
        self._n_units = int(units.max(initial=0)) + 1
        order = group(units.astype(np.int32), self._n_units)[1].astype(np.int64)
        self._units = units[order]
        is_used = np.bincount(used, minlength=self._everything) > 0
        counts = rows.item_counts(self._everything) * is_used
        ranks, money = transpose_lists(
            rows.offsets,
            rows.items,
            offsets_of(counts),
            order,
            transactions.entry_columns.get("money"),
        )
        # One more item, which every row holds, stands in for an empty side.
        self._by_item = ItemLists(
            offsets_of(np.append(counts, len(rows))),
            np.append(ranks, np.arange(len(rows), dtype=np.int32)),
        )
        self._money = None if money is None else np.append(money, np.zeros(len(rows)))

    def in_chunks(
        self, work: Callable[[Positions], None], sides: Sequence[ItemLists], runner: Runner
    ) -> None:
        """Call `work` with so few of the sets' positions at a time that their rows stay small."""
        n_rows = sum(self._by_item.sizes[self._rarest(self._filled(sets))] for sets in sides)
        runner.map(lambda: work, batches(np.asarray(n_rows), _ROWS_AT_ONCE), "Following customers")

    def of(self, sets: ItemLists) -> tuple[ItemLists, Counts, NDArray[np.float64]]:
        """For each set its units, ascending, with the rows of each; and the money for its items."""
        sets = self._filled(sets)
        rarest = self._rarest(sets)
        room = int(self._by_item.sizes[rarest].sum())
        offsets, rows, money = intersect_rows(self._by_item, sets, rarest, room, self._money)
        units = self._units[rows]
        is_first = np.append(starts_run(units), True)
        is_first[offsets] = True
        firsts = np.flatnonzero(is_first)
        found = ItemLists(np.searchsorted(firsts, offsets), units[firsts[:-1]])
        return found, np.diff(firsts), money

    def matrix(self, sets: ItemLists) -> Any:
        """The same counts as a sparse matrix of sets by units."""
        from scipy.sparse import csr_array

        # Many rules share a side, and the shared sides are those with the most rows.
        distinct, which = distinct_sets(sets)
        units, counts, _ = self.of(distinct)
        shape = len(distinct), self._n_units
        return csr_array((counts.astype(float), units.items, units.offsets), shape)[which]

    def _filled(self, sets: ItemLists) -> ItemLists:
        is_empty = sets.sizes == 0
        stand_ins = ItemLists(offsets_of(is_empty), np.full(is_empty.sum(), self._everything))
        return sets.side_by_side(stand_ins) if is_empty.any() else sets

    def _rarest(self, sets: ItemLists) -> Items:
        keys = self._by_item.sizes[sets.items] << 32 | sets.items
        return (np.minimum.reduceat(keys, sets.offsets[:-1]) & 0xFFFFFFFF).astype(np.int32)


def customers_and_revenue(
    sets: ItemLists, transactions: Transactions, runner: Runner
) -> dict[str, NDArray[np.float64]]:
    """Those of `n_customers`, `n_anonymous` and `revenue` that the rows can give."""
    customers, has_money = customer_codes(transactions), "money" in transactions.entry_columns
    if customers is None and not has_money:
        return {}
    units = np.arange(len(transactions)) if customers is None else customers
    finder = RowFinder(transactions, sets.items, units)
    n_known = 0 if customers is None else len(transactions.row_columns["customer"].compact().values)
    n_units, n_anonymous, revenue = np.empty((3, len(sets)))

    def count(some: Positions) -> None:
        found, _, revenue[some] = finder.of(sets.take(some))
        n_units[some] = found.sizes
        n_anonymous[some] = np.diff(offsets_of(found.items >= n_known)[found.offsets])

    finder.in_chunks(count, [sets], runner)
    known = (
        {}
        if customers is None
        else {"n_customers": n_units - n_anonymous, "n_anonymous": n_anonymous}
    )
    return known | ({"revenue": revenue} if has_money else {})
