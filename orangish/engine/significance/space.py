"""The rules that a search could return, their critical values, and how many it can afford."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import ItemLists, Items, Mask
from orangish.engine.significance.grouped_rows import GroupedRows
from orangish.engine.significance.groups import RowGroups

USUAL_MAX_LEFT = 3

# A p-value that equals its critical value passes, however the two were rounded.
_ROUNDING = 1e-10
_BUDGET = 4e9  # candidates, on rows that fit a few words; some ten seconds' work
_COST_OF_GROUPS = 12
_ROWS_PER_STEP = 150  # counting so many rows costs as much as all else about a candidate
_LEAST_COUNT = 4  # rarer sets are cut off, since they cannot give enough evidence
_STEPS_PER_HALVING = 4


@attrs.frozen(eq=False)
class SearchSpace:
    """All the rules that a search could return, among which `alpha` is shared out."""

    rows: ItemLists
    allowed_left: Mask
    allowed_right: Mask
    max_left: int
    alpha: float
    columns: Items  # by item; no rule has a column on both sides
    containing: Sequence[Mask] = ()  # a rule holds an item of each. This does not change the test
    occurring: Mask = attrs.field(init=False)

    @occurring.default
    def _occurring(self) -> Mask:
        return self.rows.item_counts(len(self.allowed_right)) > 0

    @property
    def n_items(self) -> int:
        return int(self.occurring.sum())

    @property
    def n_rights(self) -> int:
        return int((self.occurring & self.allowed_right).sum())

    def log_critical_values(self) -> list[float]:
        """For left sides of 1, 2, ... items, as far as any row is long enough."""
        if not self.n_rights:
            return []
        longest = min(self.max_left, int(self.rows.sizes.max()) - 1)
        return [self.log_critical_value(n_left) for n_left in range(1, longest + 1)]

    def grouped(self, groups: RowGroups) -> GroupedRows:
        longest = max(len(self.log_critical_values()), 1)
        return GroupedRows(self.rows, len(self.allowed_right), groups, longest)

    def log_critical_value(self, n_left: int) -> float:
        n_rules = self.max_left * self.n_rights * math.comb(self.n_items - 1, n_left)
        return math.log(self.alpha) - math.log(n_rules) + _ROUNDING


def affordable_max_left(rows: ItemLists, on_left: Mask, on_right: Mask, is_grouped: bool) -> int:
    """The usual length of left sides, or less if the data's shape puts that beyond the budget.

    The work is estimated from the sets that would be common if items were independent. So it does
    not depend on what the search will find, nor on the machine.
    """
    counts = rows.item_counts(len(on_left))
    if len(rows) <= _LEAST_COUNT:
        return USUAL_MAX_LEFT
    n_steps = 1 + int(_STEPS_PER_HALVING * math.log2(len(rows) / _LEAST_COUNT))

    def by_rarity(allowed: Mask) -> NDArray[np.float64]:
        halvings = np.log2(len(rows) / counts[allowed & (counts > 0)])
        steps = np.rint(_STEPS_PER_HALVING * halvings).astype(np.int64)
        return np.bincount(steps, minlength=n_steps)[:n_steps].astype(float)

    lefts, rights = by_rarity(on_left), by_rarity(on_right)
    rows_left = len(rows) / 2 ** (np.arange(n_steps) / _STEPS_PER_HALVING)
    sides = lefts
    for n_left in range(2, USUAL_MAX_LEFT + 1):
        sides = np.convolve(sides, lefts)[:n_steps] / n_left
        candidates = np.convolve(sides * (1 + rows_left / _ROWS_PER_STEP), rights)[:n_steps]
        if candidates.sum() * (_COST_OF_GROUPS if is_grouped else 1) > _BUDGET:
            return n_left - 1
    return USUAL_MAX_LEFT
