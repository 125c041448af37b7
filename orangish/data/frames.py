"""A table as a pandas frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import numbered_repeats
from orangish.data.store import Store
from orangish.extras import require
from orangish.items.transactions import RowColumn
from orangish.items.variables import Binned, Descriptor, Discrete, Unknown

if TYPE_CHECKING:
    import pandas

_PLAIN: tuple[RowColumn, ...] = ("time", "weight")


def as_frame(store: Store) -> pandas.DataFrame:
    pd = require("pandas", "to_pandas")
    baskets, domain = store.baskets, store.domain
    columns = [
        (variable.name, _cells(pd, variable, store.column(index)))
        for index, variable in (dict(enumerate(domain)) | domain.metas).items()
    ]
    if len(baskets.vocabulary) or not domain.variables:
        lists = map(list, baskets.rows.tuples(baskets.vocabulary.labels))
        columns.insert(len(domain), ("items", np.fromiter(lists, object, len(baskets))))
    if "customer" in baskets.row_columns:
        columns.append(("customer", baskets.row_columns["customer"].cells))
    columns += [(name, baskets.row_columns[name]) for name in _PLAIN if name in baskets.row_columns]
    if "money" in baskets.entry_columns:
        paid = np.bincount(baskets.rows.owners(), baskets.entry_columns["money"], len(baskets))
        columns.append(("amount", paid))
    keys = baskets.row_columns.get("key")
    names = numbered_repeats([name for name, _ in columns])
    frame: pandas.DataFrame = pd.DataFrame(
        {name: cells for name, (_, cells) in zip(names, columns, strict=True)},
        None if keys is None else _index(pd, keys.cells),
    )
    return frame


def _index(pd: Any, keys: list[Any]) -> Any:
    """Whole numbers in an index with no name would be read back as mere positions."""
    index = pd.Index(keys)
    return index.rename("key") if index.dtype.kind == "i" else index


def _cells(pd: Any, variable: Descriptor, cells: NDArray[Any]) -> Any:
    if isinstance(variable, Discrete):
        is_ordered = isinstance(variable, Binned)
        return pd.Categorical.from_codes(np.maximum(cells, -1), variable.values, is_ordered)
    if cells.dtype.kind == "O":
        return [None if isinstance(cell, Unknown) else cell for cell in cells]
    return cells
