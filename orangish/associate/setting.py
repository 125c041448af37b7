"""A table made ready for tests of significance, so that several searches can share the work."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np

from orangish.associate.constraints import Constraints
from orangish.common.fields import EMPTY
from orangish.common.wording import counted
from orangish.data.catalogue import level_named
from orangish.data.table import Table
from orangish.engine.lists import Items, Mask
from orangish.errors import InvalidValue, option
from orangish.items.transactions import Transactions
from orangish.rules.analysis.design import Design


@attrs.frozen(eq=False, slots=False)
class Setting:
    table: Table
    mined: Transactions
    kept: Transactions  # without the items that are excluded
    constraints: Constraints
    design: Design
    across: str | None

    @cached_property
    def columns(self) -> Items:
        """By item, a number that no rule has on both sides."""
        vocabulary = self.kept.vocabulary
        if self.across is None:
            return vocabulary.column_of_item
        return np.ascontiguousarray(level_named(vocabulary, self.across)[1].codes, np.int32)

    @cached_property
    def sides(self) -> tuple[Mask, Mask]:
        """The items that are allowed on the left, and on the right."""
        is_placed = self.columns != EMPTY
        return self.constraints.on_left & is_placed, self.constraints.on_right & is_placed

    def allows(self, lefts: Items, rights: Items) -> Mask:
        """Which of these pairs may be rules."""
        are_apart = self.columns[lefts] != self.columns[rights]
        return np.asarray(self.sides[0][lefts] & self.sides[1][rights] & are_apart)

    @property
    def notes(self) -> list[str]:
        if self.across is None:
            return []
        n_unplaced = int(np.count_nonzero((self.columns == EMPTY) & self.constraints.allowed))
        unplaced = (
            f", so none with the {counted(n_unplaced, 'item')} in no group" if n_unplaced else ""
        )
        return [f"Searched only for links between different groups of {self.across!r}{unplaced}."]


def check_has_money(rows: Transactions) -> None:
    if "money" not in rows.entry_columns:
        raise InvalidValue(
            "Ranking by money needs prices or amounts, and the data has none. Name that column as "
            + option("price")
            + " or "
            + option("amount")
            + " when the data is read."
        )
