"""Rows of items, with whatever else is known about the rows and about their entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, Literal, get_args

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import collect
from orangish.common.fields import Field
from orangish.engine.counting import count_sets
from orangish.engine.lists import Counts, ItemLists, Items, Positions
from orangish.engine.running import Runner
from orangish.items.variables import Descriptor
from orangish.items.vocabulary import NO_ITEM, Vocabulary
from orangish.items.weights import Scale, scaled

# Keys, customers and places are fields. "position" is a row's place in the table that it came from.
RowColumn = Literal["key", "weight", "customer", "time", "place", "position"]
EntryColumn = Literal["quantity", "money"]
Basket = dict[int, tuple[float, float]]  # a row's items, each with its quantity and money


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
    columns : sequence of (Descriptor, array)
        The table's own columns, kept ones too, by which rows can be grouped.
    is_onehot : bool
        Whether the items were read from a column each.
    has_degrees : bool
        Whether the quantities are degrees. `degrees.nested` makes such rows ready to count.
    """

    rows: ItemLists
    vocabulary: Vocabulary
    row_columns: Mapping[RowColumn, Any] = attrs.field(factory=dict)
    entry_columns: Mapping[EntryColumn, NDArray[np.float64]] = attrs.field(factory=dict)
    columns: Sequence[tuple[Descriptor, NDArray[Any]]] = ()
    is_onehot: bool = False
    has_degrees: bool = False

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
        return attrs.evolve(self, rows=rows, vocabulary=vocabulary, entry_columns={})

    def take(self, positions: Positions) -> Transactions:
        """These rows, in this order."""
        entries = self.rows.entries_of(positions) if self.entry_columns else None
        return Transactions(
            self.rows.take(positions),
            self.vocabulary,
            {name: column.take(positions) for name, column in self.row_columns.items()},
            {name: column[entries] for name, column in self.entry_columns.items()},
            [(variable, cells[positions]) for variable, cells in self.columns],
            self.is_onehot,
            self.has_degrees,
        )

    def basket_at(self, row: int) -> Basket:
        start, end = self.rows.offsets[row : row + 2].tolist()
        known = {name: each[start:end].tolist() for name, each in self.entry_columns.items()}
        quantities, money = known.get("quantity", repeat(1.0)), known.get("money", repeat(0.0))
        amounts = zip(quantities, money, strict=False)
        return dict(zip(self.rows.items[start:end].tolist(), amounts, strict=False))

    def with_edited_rows(self, edits: Mapping[int, Basket]) -> Transactions:
        """The same with other baskets in some rows."""
        order = np.arange(len(self))
        order[list(edits)] = len(self) + np.arange(len(edits))
        rows = ItemLists.joined([self.rows, ItemLists.of(map(list, edits.values()))])
        added = np.reshape([pair for basket in edits.values() for pair in basket.values()], (-1, 2))
        old = {"quantity": np.ones(len(self.rows.items)), **self.entry_columns}
        amounts = {
            name: np.append(old[name], new)[rows.entries_of(order)]
            for name, new in zip(get_args(EntryColumn), added.T, strict=True)
            if name in old
        }
        return attrs.evolve(self, rows=rows.take(order), entry_columns=amounts)

    def recoded(self, new_item: Positions, vocabulary: Vocabulary) -> Transactions:
        """The rows with `new_item[item]` for each item, and without those where it is negative.

        Items that become one are merged, and their amounts add up. If `new_item` has several
        columns, an item becomes one of each.
        """
        width = new_item.shape[1] if new_item.ndim > 1 else 1
        items = np.asarray(new_item, np.int32)[self.rows.items].ravel()
        own = [self.entry_columns.get(name) for name in get_args(EntryColumn)]
        own = [
            None if each is None else np.broadcast_to(each[:, None], (len(each), width)).ravel()
            for each in own
        ]
        offsets, codes, item_of_code, *sums = collect(
            self.rows.offsets * width, items, len(vocabulary), *own
        )
        named = zip(get_args(EntryColumn), sums, strict=True)
        amounts = {name: each for name, each in named if each is not None}
        rows = ItemLists(offsets, item_of_code[codes])
        return attrs.evolve(self, rows=rows, vocabulary=vocabulary, entry_columns=amounts)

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
        return self.rows.transposed(len(self.vocabulary))
