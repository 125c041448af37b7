"""Odds ratios and relative risks across groups of rows (Mantel and Haenszel, 1959).

In a group of n rows, a have both sides, b only the left, c only the right and d neither. Each ratio
is Σ R / Σ S over the groups: for the odds ratio R = a·d / n and S = b·c / n, and for the relative
risk R = a·(c + d) / n and S = c·(a + b) / n. The variances of their logs hold for many small groups
as well as for a few large ones (Robins, Breslow and Greenland, 1986; Greenland and Robins, 1985).
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from orangish.common.fields import EMPTY
from orangish.data.selection import row_values
from orangish.engine.lists import Counts, Mask, Positions
from orangish.engine.rules.generation import distinct_sets
from orangish.engine.running import Runner
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import NO_ITEM
from orangish.rules.analysis.customers import Cells, RowFinder
from orangish.rules.arrays import RuleArrays
from orangish.rules.measures import Floats

RATIOS = ("odds_ratio", "relative_risk")


def adjusted_ratios(
    compact: RuleArrays, rows: Transactions, groups: Counts, runner: Runner
) -> dict[str, tuple[Floats, Floats]]:
    """For each of `RATIOS`, the rules' values and the variances of their logs.

    An unknown value is not a "no", so each rule takes only the rows that know all of its columns.
    """
    sums = np.zeros((8, len(compact)))
    for some, known in _by_known_rows(compact, rows):
        sums[:, some] = _sums(compact.take(some), rows.take(known), groups[known], runner)
    r, s, pr, mixed, qs, risk_r, risk_s, risk_spread = sums
    with np.errstate(all="ignore"):
        return {
            "odds_ratio": (r / s, (pr / r**2 + mixed / (r * s) + qs / s**2) / 2),
            "relative_risk": (risk_r / risk_s, risk_spread / (risk_r * risk_s)),
        }


def _by_known_rows(
    compact: RuleArrays, rows: Transactions
) -> Iterator[tuple[Positions, Positions]]:
    """The rules that have the same columns with gaps, and the rows with no gap in those."""
    vocabulary, gaps = rows.vocabulary, list[Mask]()
    gap_of_column = np.full(len(vocabulary.columns), NO_ITEM)
    gap_of_item = np.full(len(vocabulary), NO_ITEM)
    if vocabulary.scheme == "values":
        for column in np.unique(vocabulary.column_of_item[compact.used_items()]).tolist():
            is_gap = row_values(rows, vocabulary.columns[column].name, "within").codes == EMPTY
            if is_gap.any():
                gap_of_column[column] = len(gaps)
                gaps.append(is_gap)
        gap_of_item = gap_of_column[vocabulary.column_of_item]
    kinds, kind_of_rule = distinct_sets(compact.itemsets().recoded(gap_of_item).normalized())
    for kind in range(len(kinds)):
        is_gap = np.any([np.zeros(len(rows), bool), *(gaps[i] for i in kinds[kind])], axis=0)
        yield np.flatnonzero(kind_of_rule == kind), np.flatnonzero(~is_gap)


def _sums(compact: RuleArrays, rows: Transactions, groups: Counts, runner: Runner) -> Floats:
    finder, sizes = RowFinder(rows, compact.used_items(), groups), np.bincount(groups)
    sums = np.zeros((8, len(compact)))

    def add_up(some: Positions, cells: Cells) -> None:
        # A group with no row of the left side adds nothing to any sum.
        left, right, a, n = cells.left, cells.right, cells.both, sizes[cells.units]
        b, c, d = left - a, right - a, n - left - right + a
        r, s, p = a * d / n, b * c / n, (a + d) / n
        of_odds = r, s, p * r, p * s + (1 - p) * r, (1 - p) * s
        of_risk = a * (c + d) / n, c * left / n, (left * (c + d) * right - a * c * n) / n**2
        sums[:, some] = [cells.sum(each) for each in (*of_odds, *of_risk)]

    finder.for_rules(add_up, compact, runner)
    return sums
