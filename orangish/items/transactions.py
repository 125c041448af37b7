"""Rows of items, with whatever else is known about the rows and about their entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Any, Literal, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.counting import count_sets
from orangish.engine.lists import Counts, ItemLists, Items, Positions
from orangish.engine.running import Runner
from orangish.formats.cells import Field
from orangish.formats.codes import collect
from orangish.items.vocabulary import NO_ITEM, Vocabulary
from orangish.items.weights import Scale, scaled

# Keys and customers are fields. "position" is a row's place in the table that it came from.
RowColumn = Literal["key", "weight", "customer", "time", "position"]
EntryColumn = Literal["quantity", "money"]


@attrs.frozen(eq=False, slots=False)
class Transactions:
    """What every inducer mines. Nothing in it is ever changed in place.

    Attributes
    ----------
    rows : ItemLists
    vocabulary : Vocabulary
    row_columns : mapping
        Arrays or fields with a value for each row.
    entry_columns : mapping
        Amounts for each item of each row, beside `rows.items`. Without "quantity", all are 1.
    """

    rows: ItemLists
    vocabulary: Vocabulary
    row_columns: Mapping[RowColumn, Any] = attrs.field(factory=dict)
    entry_columns: Mapping[EntryColumn, NDArray[np.float64]] = attrs.field(factory=dict)

    @classmethod
    def empty(cls, n_rows: int) -> Transactions:
        return cls(ItemLists(np.zeros(n_rows + 1, np.int64), ()), Vocabulary())

    def __len__(self) -> int:
        return len(self.rows)

    def with_row_column(self, name: RowColumn, values: NDArray[Any] | Field | None) -> Transactions:
        """The same with this column, or without it if `values` is None."""
        if values is None and name not in self.row_columns:
            return self
        columns = {**self.row_columns, name: values}
        kept = {name: values for name, values in columns.items() if values is not None}
        return attrs.evolve(self, row_columns=kept)

    def with_rows(self, rows: ItemLists, vocabulary: Vocabulary) -> Transactions:
        """Other items for the same rows."""
        return Transactions(rows, vocabulary, self.row_columns)

    def take(self, positions: Positions) -> Transactions:
        """These rows, in this order."""
        entries = self.rows.entries_of(positions) if self.entry_columns else None
        return Transactions(
            self.rows.take(positions),
            self.vocabulary,
            {name: column.take(positions) for name, column in self.row_columns.items()},
            {name: column[entries] for name, column in self.entry_columns.items()},
        )

    def amounts_in(self, row: int, name: EntryColumn) -> dict[int, float]:
        """A row's items, each with its amount, or with 1 if there is no such column."""
        start, end = self.rows.offsets[row : row + 2].tolist()
        items, amounts = self.rows.items[start:end].tolist(), self.entry_columns.get(name)
        if amounts is None:
            return dict.fromkeys(items, 1.0)
        return dict(zip(items, amounts[start:end].tolist(), strict=True))

    def with_edited_rows(self, edits: Mapping[int, Mapping[int, float]]) -> Transactions:
        """The same with other items and quantities in some rows. A new item brings no money."""
        order = np.arange(len(self))
        order[list(edits)] = len(self) + np.arange(len(edits))
        rows = ItemLists.joined([self.rows, ItemLists.of(map(list, edits.values()))])
        added: dict[EntryColumn, list[float]] = {
            "quantity": [amount for basket in edits.values() for amount in basket.values()]
        }
        if "money" in self.entry_columns:
            spent = {row: self.amounts_in(row, "money") for row in edits}
            added["money"] = [spent[row].get(item, 0) for row in edits for item in edits[row]]
        entries, ones = rows.entries_of(order), np.ones(len(self.rows.items))
        amounts = {
            name: np.append(self.entry_columns.get(name, ones), new)[entries]
            for name, new in added.items()
        }
        return attrs.evolve(self, rows=rows.take(order), entry_columns=amounts)

    def recoded(self, new_item: Positions, vocabulary: Vocabulary) -> Transactions:
        """The rows with `new_item[item]` for each item, and without those where it is negative.

        Items that become one are merged, and their amounts add up. If `new_item` has several
        columns, an item becomes one of each.
        """
        width = new_item.shape[1] if new_item.ndim > 1 else 1
        items = np.asarray(new_item, np.int32)[self.rows.items].ravel()
        merge = partial(collect, self.rows.offsets * width, items, len(vocabulary))
        offsets, codes, item_of_code, _ = merge()
        amounts = {
            name: cast(Any, merge(each.repeat(width))[3])
            for name, each in self.entry_columns.items()
        }
        rows = ItemLists(offsets, item_of_code[codes])
        return Transactions(rows, vocabulary, self.row_columns, amounts)

    def without(self, items: Iterable[int] | Items) -> Transactions:
        """The rows without these items, which stay in the vocabulary."""
        new_item = np.arange(len(self.vocabulary))
        new_item[list(items)] = NO_ITEM
        return self.recoded(new_item, self.vocabulary)

    def in_orange_order(self) -> Transactions:
        """The same, with the items numbered as results need them."""
        if self.vocabulary.is_ranked:
            return self
        rows = ItemLists(self.rows.offsets, np.int32(len(self.vocabulary) - 1) - self.rows.items)
        return attrs.evolve(self, rows=rows, vocabulary=self.vocabulary.in_orange_order)

    @cached_property
    def _scaled_weights(self) -> tuple[Counts | None, Scale]:
        weights = self.row_columns.get("weight")
        return (None, Scale()) if weights is None else scaled(weights)

    @property
    def weights(self) -> Counts | None:
        """The rows' weights as the whole numbers that the engine adds up, or None."""
        return self._scaled_weights[0]

    @property
    def scale(self) -> Scale:
        return self._scaled_weights[1]

    @property
    def total(self) -> int:
        """The number of rows, or the sum of `weights`."""
        return len(self) if self.weights is None else int(self.weights.sum())

    def count(self, sets: ItemLists, runner: Runner) -> Counts:
        """For each set, the number or weight of the rows that hold it."""
        return count_sets(self.rows, self.weights, sets, runner)

    def rows_with(self, items: Iterable[int] | Items) -> Positions:
        """The positions of the rows that hold all of these items, ascending."""
        lists = sorted((self._rows_by_item[int(item)] for item in items), key=len)
        rows = lists[0] if lists else np.arange(len(self))
        for other in lists[1:]:
            rows = rows[other.take(np.searchsorted(other, rows), mode="clip") == rows]
        return rows

    @cached_property
    def _rows_by_item(self) -> ItemLists:
        return self.rows.transposed(len(self.vocabulary))[0]
