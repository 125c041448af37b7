"""The arrays under a table. Copies share them until one is written to."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import DONT_CARE, DONT_KNOW, Field
from orangish.data.domain import Domain
from orangish.engine.lists import ItemLists, Positions
from orangish.formats.parsed import Baskets, Column, Columns
from orangish.items.transactions import Basket, EntryColumn, RowColumn, Transactions
from orangish.items.variables import (
    FIRST_META_ID,
    Cell,
    Continuous,
    Descriptor,
    Discrete,
    String,
    Unknown,
)
from orangish.items.vocabulary import Vocabulary

_CODE_OF = {Unknown.DONT_KNOW: DONT_KNOW, Unknown.DONT_CARE: DONT_CARE}
_UNKNOWN_OF = {code: unknown for unknown, code in _CODE_OF.items()}


@attrs.define(eq=False)
class Store:
    """The rows' baskets and context, and their columns by position and meta attributes by id.

    In a table of columns the baskets are empty. A discrete column holds int32 positions in its
    values, negative where unknown; a continuous one float64, NaN where unknown; a string one
    objects.
    """

    domain: Domain
    _baskets: Transactions
    columns: dict[int, NDArray[Any]] = attrs.field(factory=dict)
    _unshared: set[int] = attrs.field(factory=set, init=False)
    # The baskets of edited rows. They enter the arrays when the items are next read.
    _edits: dict[int, Basket] = attrs.field(factory=dict, init=False)

    @property
    def baskets(self) -> Transactions:
        if self._edits:
            self._baskets, self._edits = self._baskets.with_edited_rows(self._edits), {}
        return self._baskets

    @property
    def transactions(self) -> Transactions:
        """The baskets with the named columns beside them, until a cell is next written to."""
        named = dict(enumerate(self.domain)) | self.domain.metas
        columns = [(variable, self.column(index)) for index, variable in named.items()]
        return attrs.evolve(self.baskets, columns=columns) if columns else self.baskets

    @property
    def row_columns(self) -> Mapping[RowColumn, Any]:
        """Those of `baskets`. They do not depend on the items, so edits can go on waiting."""
        return self._baskets.row_columns

    def set_row_column(self, name: RowColumn, values: NDArray[Any] | Field | None) -> None:
        self._baskets = self._baskets.with_row_column(name, values)

    @classmethod
    def of_parsed(cls, parsed: Baskets | Columns, is_onehot: bool = False) -> Store:
        columns = list(parsed.context.kept)
        if isinstance(parsed, Baskets):
            baskets = attrs.evolve(_transactions(parsed), is_onehot=is_onehot)
        else:
            columns[:0] = parsed.columns
            own = parsed.baskets
            baskets = Transactions.empty(parsed.n_rows) if own is None else _transactions(own)
        baskets = baskets.with_row_column("customer", parsed.context.customers)
        baskets = baskets.with_row_column("time", parsed.context.times)
        baskets = baskets.with_row_column("place", parsed.context.places)
        features, classes, metas = (
            [column for column in columns if column.role == role]
            for role in ("feature", "class", "meta")
        )
        below_items = -2 - len(baskets.vocabulary)
        by_id = {below_items - place: column for place, column in enumerate(metas)}
        domain = Domain._of(
            baskets.vocabulary,
            map(_descriptor, features),
            _descriptor(classes[0]) if classes else None,
            metas={id: _descriptor(column) for id, column in by_id.items()},
        )
        by_index = dict(enumerate(features + classes)) | by_id
        return cls(domain, baskets, {index: _array(each) for index, each in by_index.items()})

    @classmethod
    def of_cells(cls, domain: Domain, rows: Sequence[dict[int, Cell]]) -> Store:
        """From each row's cells by position or id."""
        ids = domain._items.ids
        held = [[id for id in row if id in ids] for row in rows]
        quantities = [row[id] for row, own in zip(rows, held, strict=True) for id in own]
        lists = ItemLists.of([ids.index(id) for id in own] for own in held)
        store = cls(
            domain, Transactions(lists, domain._items, {}, {"quantity": np.array(quantities)})
        )
        for position, row in enumerate(rows):
            for index, cell in row.items():
                if index not in ids:
                    store.set(position, index, cell)
        return store

    @property
    def n_rows(self) -> int:
        return len(self._baskets)

    def copy(self) -> Store:
        self._unshared.clear()
        return Store(self.domain.copy(), self.baskets, dict(self.columns))

    def take(self, rows: Positions) -> Store:
        """These rows, in this order."""
        columns = {index: column[rows] for index, column in self.columns.items()}
        return Store(self.domain.copy(), self.baskets.take(rows), columns)

    def with_baskets(self, baskets: Transactions) -> Store:
        """The same rows with other items. The ids of a file's meta attributes follow the items'."""
        shift = len(self.baskets.vocabulary) - len(baskets.vocabulary)

        def moved(by_id: dict[int, Any]) -> dict[int, Any]:
            return {id + shift * (id > FIRST_META_ID): each for id, each in by_id.items()}

        self._unshared.clear()
        domain = Domain._of(baskets.vocabulary, metas=moved(self.domain.metas))
        return Store(domain, baskets, moved(self.columns))

    def with_class(self, position: int) -> Store:
        """The same table with this column last, as its class."""
        order = [*(each for each in range(len(self.domain)) if each != position), position]
        *features, class_var = map(self.domain.__getitem__, order)
        twin = self.copy()
        twin.columns.update(enumerate(map(self.column, order)))
        twin.domain = Domain._of(self.domain._items, features, class_var, metas=self.domain.metas)
        return twin

    def column(self, index: int) -> NDArray[Any]:
        """A column, meta attribute or item's quantities, unknown in the rows that lack it."""
        if index in self.columns:
            return self.columns[index]
        variable = self.domain[index] if index >= 0 else self.domain.metas.get(index)
        if isinstance(variable, Discrete):
            return np.full(self.n_rows, DONT_KNOW, np.int32)
        if isinstance(variable, String):
            return np.full(self.n_rows, Unknown.DONT_KNOW, object)
        numbers = np.full(self.n_rows, math.nan)
        if index in self.domain.item_ids:
            lists = self.baskets.rows
            entries = np.flatnonzero(lists.items == self.baskets.vocabulary.ids.index(index))
            rows = np.searchsorted(lists.offsets, entries, side="right") - 1
            numbers[rows] = self.quantities[entries]
        return numbers

    @property
    def quantities(self) -> NDArray[np.float64]:
        ones = np.broadcast_to(1.0, len(self.baskets.rows.items))
        return self.baskets.entry_columns.get("quantity", ones)

    def get(self, row: int, index: int) -> Cell:
        column = self.columns[index]
        stored = column.item(row)
        if column.dtype.kind == "i":
            return self.domain[index].values[stored] if stored >= 0 else _UNKNOWN_OF[stored]
        return Unknown.DONT_KNOW if stored != stored else stored

    def _basket(self, row: int) -> Basket:
        return self._edits[row] if row in self._edits else self._baskets.basket_at(row)

    def metas_of(self, row: int) -> dict[int, Cell]:
        """A row's items and meta attributes. One without a name is left out where unknown."""
        ids = self._baskets.vocabulary.ids
        metas: dict[int, Cell] = {ids[item]: each[0] for item, each in self._basket(row).items()}
        for id in self.columns:
            if id < 0:
                cell = self.get(row, id)
                if id in self.domain.metas or not isinstance(cell, Unknown):
                    metas[id] = cell
        return metas

    def set(self, row: int | slice, index: int, cell: Cell) -> None:
        if index in self.domain.item_ids:
            assert isinstance(row, int)
            basket = self._edits[row] = self._basket(row)
            item = self._baskets.vocabulary.ids.index(index)
            if is_held(cell):  # an item keeps its money, and a new one brings none
                basket[item] = float(cell), basket.get(item, (1, 0))[1]
            else:
                basket.pop(item, None)
            return
        if index not in self._unshared:
            self.columns[index] = self.column(index).copy()
            self._unshared.add(index)
        column = self.columns[index]
        if isinstance(cell, Unknown) and column.dtype.kind != "O":
            column[row] = _CODE_OF[cell] if column.dtype.kind == "i" else math.nan
        elif column.dtype.kind == "i":
            column[row] = self.domain[index].positions[str(cell)]
        else:
            column[row] = cell


def is_held(quantity: Cell) -> TypeGuard[float]:
    """Whether an item that is given this quantity is in its basket."""
    return isinstance(quantity, float) and quantity > 0


def _transactions(parsed: Baskets) -> Transactions:
    rows = ItemLists(parsed.offsets, parsed.codes)
    amounts: dict[EntryColumn, Any] = {"quantity": parsed.quantities, "money": parsed.money}
    known = {name: each for name, each in amounts.items() if each is not None}
    keys = None if parsed.keys is None else Field(np.arange(len(rows), dtype=np.int32), parsed.keys)
    vocabulary = Vocabulary(parsed.labels, label_of_code=parsed.label_of_code)
    return Transactions(rows, vocabulary, {}, known).with_row_column("key", keys)


def _descriptor(column: Column) -> Descriptor:
    if column.kind == "discrete":
        return Discrete(column.name, column.values, is_ordinal=column.is_ordinal)
    if column.kind == "continuous":
        return Continuous(column.name, column.decimals)
    return String(column.name)


def _array(column: Column) -> NDArray[Any]:
    if column.kind == "string":  # the negative codes index from the end
        texts = np.array([*column.values, Unknown.DONT_CARE, Unknown.DONT_KNOW], object)
        return np.take(texts, column.cells)
    # A copy, since a frame's reader may hand over the user's own memory.
    return np.array(column.cells, np.int32 if column.kind == "discrete" else np.float64)
