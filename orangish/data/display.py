"""How a table describes itself, in a sentence and in a notebook."""

from collections.abc import Sequence

import numpy as np

from orangish.common.tables import SHOWN_ROWS, TextTable, table_html
from orangish.common.wording import counted, items_text
from orangish.data.instance import TableRow
from orangish.data.store import Store
from orangish.items.variables import Fuzzy

_CELLS_SHOWN = 20


def summary(store: Store, *, with_class: bool = True) -> str:
    """The table's size, as in "24 rows, 5 columns, class 'lenses'"."""
    domain = store.domain
    if not domain.variables:
        parts = [counted(store.n_rows, "basket"), counted(len(domain.item_ids), "item")]
    else:
        parts = [counted(store.n_rows, "row"), counted(len(domain), "column")]
    if with_class and domain.class_var is not None:
        parts.append(f"class {domain.class_var.name!r}")
    if (customers := store.baskets.row_columns.get("customer")) is not None:
        parts.append(counted(len(customers.compact().values), "customer"))
    if store.baskets.has_degrees or any(isinstance(each, Fuzzy) for each in domain):
        parts.append("fuzzy")
    if "weight" in store.baskets.row_columns:
        parts.append("weighted")
    return ", ".join(parts)


def as_html(store: Store, notes: Sequence[str]) -> str:
    """The first rows, the table's size and its notes."""
    rows = [TableRow(store, position) for position in range(min(store.n_rows, SHOWN_ROWS))]
    if store.domain.variables:
        header = _first_and_last([variable.name for variable in store.domain])
        body = [_first_and_last(list(row)) for row in rows]
    else:
        header = ["items"]
        body = [[items_text(_first_and_last(row.basket()))] for row in rows]
    keys = store.baskets.row_columns.get("key")
    names = range(len(rows)) if keys is None else keys.take(np.arange(len(rows))).cells
    table = TextTable(
        ["", *header],
        [[str(name), *cells] for name, cells in zip(names, body, strict=True)],
        [False] + [not store.domain.variables] * len(header),
    )
    shown = f"; the first {len(rows)} are shown" if len(rows) < store.n_rows else ""
    return table_html(table, [f"{summary(store)}{shown}.", *notes])


def _first_and_last(cells: Sequence[object]) -> list[str]:
    if len(cells) > _CELLS_SHOWN:
        cells = [*cells[: _CELLS_SHOWN - 2], "…", cells[-1]]
    return [str(cell) for cell in cells]
