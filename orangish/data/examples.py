"""The rows that rules and itemsets keep for Orange's `store_examples`."""

from collections.abc import Iterable

import attrs
import numpy as np

from orangish.data.table import Table
from orangish.items.transactions import Transactions


@attrs.frozen(eq=False)
class Examples:
    """A table as it was when it was mined."""

    table: Table  # a copy
    transactions: Transactions

    def rows_with(self, items: Iterable[int]) -> list[int]:
        """The table's rows that hold all of these items, ascending."""
        rows = self.transactions.rows_with(items)
        positions = self.transactions.row_columns.get("position")
        found: list[int] = (rows if positions is None else np.unique(positions[rows])).tolist()
        return found
