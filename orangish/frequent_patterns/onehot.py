"""A one-hot frame as rows of column positions. As in mlxtend, cells are 0, 1 or unknown."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.engine.counting import count_sets
from orangish.engine.lists import Counts, ItemLists, Mask, offsets_of
from orangish.engine.running import Runner
from orangish.errors import InvalidType, InvalidValue
from orangish.extras import require
from orangish.frequent_patterns.messages import HAS_NAN, NOT_BINARY


@attrs.frozen(eq=False, slots=False)
class OneHot:
    columns: list[Hashable]
    rows: ItemLists
    is_unknown: Mask | None = None  # by row and column; only with `null_values`

    @classmethod
    def of(cls, df: Any, null_values: bool) -> OneHot:
        pd = require("pandas", "orangish.frequent_patterns")
        if not isinstance(df, pd.DataFrame):
            raise InvalidType(
                "df must be a pandas DataFrame with a column for each item, not "
                f"{type(df).__name__}. TransactionEncoder makes its cells from lists of items."
            )
        columns, kinds = df.columns.tolist(), set(df.dtypes)
        is_sparse = all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds)
        if columns and is_sparse and not null_values:
            arrays = [column.array for _, column in df.items()]
            cells = _checked(np.concatenate([each.sp_values for each in arrays]), null_values)
            rows = np.concatenate([each.sp_index.indices for each in arrays])
            items = np.repeat(np.arange(len(columns)), [each.sp_index.npoints for each in arrays])
            return cls(columns, _by_row(rows[cells != 0], items[cells != 0], len(df)))
        cells = _checked(df.to_numpy(), null_values)
        if null_values and cells.dtype.kind == "f":
            return cls(columns, rows_of(cells == 1), np.isnan(cells))
        return cls(columns, rows_of(cells.astype(bool, copy=False)))

    def count(self, held: ItemLists, known: ItemLists) -> Counts:
        """For each pair of lists, the rows that hold all of one and know all of the other."""
        sets = held.side_by_side(self._as_known(known))
        return count_sets(self._held_and_known, None, sets, Runner())

    @cached_property
    def _held_and_known(self) -> ItemLists:
        assert self.is_unknown is not None
        return self.rows.side_by_side(self._as_known(rows_of(~self.is_unknown)))

    def _as_known(self, lists: ItemLists) -> ItemLists:
        """Knowing a column is an item of its own, numbered after all the columns."""
        return ItemLists(lists.offsets, lists.items + len(self.columns))

    def n_known(self, sets: ItemLists) -> Counts:
        return self.count(ItemLists(np.zeros(len(sets) + 1), ()), sets)


def rows_of(cells: Mask) -> ItemLists:
    """A frame's cells lie column by column or row by row, and are read in that order."""
    n_rows, n_columns = cells.shape
    if cells.flags.f_contiguous and cells.size:
        items, rows = np.divmod(np.flatnonzero(cells.T), n_rows)
        return _by_row(rows, items, n_rows)
    rows, items = np.divmod(np.flatnonzero(cells), max(n_columns, 1))
    return ItemLists(offsets_of(np.bincount(rows, minlength=n_rows)), items)


def _by_row(rows: NDArray[Any], items: NDArray[Any], n_rows: int) -> ItemLists:
    offsets, order = group(rows.astype(np.int32), n_rows)
    return ItemLists(offsets, items.astype(np.int32)[order])


def _checked(cells: NDArray[Any], null_values: bool) -> NDArray[Any]:
    if cells.dtype.kind == "b":
        return cells
    is_unknown = require("pandas", "orangish.frequent_patterns").isna(cells)
    if is_unknown.any() and not null_values:
        raise InvalidValue(
            HAS_NAN + " Make them False with df.fillna(False), or pass null_values=True to "
            "fpgrowth or fpmax."
        )
    if cells.dtype.kind == "O":
        cells = np.where(is_unknown, np.nan, cells)
    if (is_other := (cells != 0) & (cells != 1) & ~is_unknown).any():
        raise InvalidValue(
            NOT_BINARY.format(cells[is_other].item(0)) + " For quantities, pass df > 0."
        )
    return cells.astype(float) if cells.dtype.kind == "O" else cells
