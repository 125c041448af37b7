"""Whether a rule's confidence is the same in every group of rows, and whether the link is.

Each group is tested against the others by Fisher's exact test. For repeat customers, the counts are
first divided by a design effect (Rao and Scott, 1981). Bonferroni's correction covers the groups,
and Holm's the rules.

Confidence also falls where the right side just sells less. So the link differs only if the lift
moves the same way too, by a binomial test.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from orangish.common.fields import Codes
from orangish.engine.fisher import upper_tails
from orangish.engine.lists import Positions
from orangish.engine.running import Runner
from orangish.items.transactions import Transactions
from orangish.rules.analysis.customers import RowFinder
from orangish.rules.analysis.design import joint_codes, repeat_customers
from orangish.rules.arrays import RuleArrays
from orangish.rules.measures import Floats

_CELLS_AT_ONCE = 1 << 20


def p_values_of_no_difference(
    compact: RuleArrays, rows: Transactions, groups: Codes, expected: Floats, runner: Runner
) -> Floats:
    """Two lines, for the confidences and for the links, with no correction over the rules.

    `groups` numbers the rows' groups from 0, and `expected` has a column for each.
    """
    customers = repeat_customers(rows)
    owners = np.zeros_like(groups) if customers is None else customers
    units = joint_codes([owners, groups])
    first_row = np.unique(units, return_index=True)[1]
    in_group, of_customer = _indicators(groups[first_row]), _indicators(owners[first_row])
    finder = RowFinder(rows, compact.used_items(), units)
    sides = compact.sides.take(compact.left), compact.itemsets()
    p_values = np.ones((2, len(compact)))

    def test(chunk: Positions) -> None:
        for some in np.array_split(chunk, 1 + len(chunk) * in_group.shape[1] // _CELLS_AT_ONCE):
            by_unit = [finder.matrix(sets.take(some)) for sets in sides]
            left, both = ((counts @ in_group).toarray() for counts in by_unit)
            effect = np.ones_like(left)
            if customers is not None:
                effect = _design_effects(by_unit[0], by_unit[1], in_group, of_customer)
            p_values[:, some] = _least_p_values(left, both, expected[some], effect)

    finder.in_chunks(test, sides, runner)
    return p_values


def _indicators(codes: Positions) -> Any:
    """A sparse matrix that adds up the columns with the same code."""
    from scipy.sparse import csr_array

    shape = len(codes), int(codes.max(initial=0)) + 1
    return csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), shape)


def _design_effects(left: Any, both: Any, in_group: Any, of_customer: Any) -> Floats:
    """For each rule and group, how many times customers raise the variance of its contrast.

    One estimate takes the customers as they are. The other takes the likeness of one customer's
    rows from all groups, since the few customers of a small group may happen to hide it.

    Let p be the confidence and s a group's share of the rows with the left side. A group's
    contrast is Σ (x - s)·(y - p) over those rows, where x marks the group and y the right side.
    With independent rows its variance is n·s·(1 - s)·p·(1 - p). The first estimate is the sum of
    the squares of each customer's part of the contrast. The second supposes a correlation r
    between a customer's rows, and lies r of the way from independent rows to rows all alike.
    """
    n_left = left.sum(axis=1)[:, None].clip(1)
    confidence, share = both.sum(axis=1)[:, None] / n_left, (left @ in_group).toarray() / n_left

    def squares(by_unit: Any) -> tuple[Floats, Floats]:
        """The sums of squares of customers' totals, and of their parts in each contrast."""
        totals = by_unit @ of_customer
        totals.sum_duplicates()  # sorts each row, without which a lookup would scan it
        # Each unit's customer is looked up, since a product would fill in all of their groups.
        entries = by_unit.tocoo()
        crossed = entries.copy()
        if entries.nnz:
            crossed.data = entries.data * totals[entries.row, of_customer.indices[entries.col]]
        whole = (totals * totals).sum(axis=1)[:, None]
        own, mixed = ((each @ in_group).toarray() for each in (by_unit * by_unit, crossed.tocsr()))
        return whole, own - 2 * share * mixed + share**2 * whole

    variance = confidence * (1 - confidence)
    of_residuals, observed = squares((both - left * confidence).tocsr())
    of_counts, if_all_alike = squares(left)
    if_independent = n_left * share * (1 - share)
    with np.errstate(all="ignore"):
        likeness = np.clip((of_residuals / variance - n_left) / (of_counts - n_left), 0, 1)
        pooled = 1 + likeness * (if_all_alike / if_independent - 1)
        effects: Floats = np.fmax(pooled, observed / (variance * if_independent))
    return np.fmax(effects, 1)


def _least_p_values(left: Floats, both: Floats, expected: Floats, effect: Floats) -> list[Floats]:
    from scipy.special import betainc

    # Where the right side is not sold at all, the rows say nothing about the rule.
    left = np.where(expected > 0, left, 0)
    other_left, other_both = (each.sum(axis=1, keepdims=True) - each for each in (left, both))
    counts = both, left - both, other_both, other_left - other_both
    a, b, c, d = (np.rint(count / effect).ravel() for count in counts)
    n = a + b + c + d
    confidence = np.array([upper_tails(a + b, a + c, a, n), upper_tails(a + b, b + d, b, n)])
    # With one lift for all, the rows with both sides fall in a group as its expected count does.
    with np.errstate(all="ignore"):
        share = (expected / expected.sum(axis=1, keepdims=True)).ravel()
        lift = np.array([betainc(a, c + 1, share), betainc(c, a + 1, 1 - share)])
    lift[np.array([a, c]) == 0] = 1
    n_groups = np.count_nonzero(left, axis=1)
    # Two groups make one test, with two tails.
    n_tests = 2 * np.where(n_groups == 2, 1, n_groups)
    tails = (
        np.nan_to_num(each, nan=1).min(axis=0)
        for each in (confidence, np.maximum(confidence, lift))
    )
    least = (each.reshape(left.shape).min(axis=1, initial=1) for each in tails)
    return [np.where(n_groups > 1, each * n_tests, 1).clip(max=1) for each in least]


def holm(p_values: Floats) -> Floats:
    order, corrected = np.argsort(p_values), np.empty_like(p_values)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)
