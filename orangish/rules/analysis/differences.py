"""Whether a rule's confidence is the same in every group of rows, and whether the link is.

Each group is tested against the others by Fisher's exact test. For repeat customers, the counts are
first divided by a design effect (Rao and Scott, 1981). Bonferroni's correction covers the groups,
and Holm's the rules.

Confidence also falls where the right side just sells less. So the link differs only if the lift
moves the same way too, by a binomial test.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Codes
from orangish.engine.fisher import upper_tails
from orangish.engine.lists import ItemLists, Positions, batches, starts_run
from orangish.engine.running import Runner
from orangish.engine.significance.finding import expected_by_level
from orangish.engine.significance.groups import RowGroups
from orangish.items.transactions import Transactions
from orangish.rules.analysis.customers import Cells, RowFinder, customer_codes, n_customers
from orangish.rules.analysis.design import joint_codes, repeat_customers
from orangish.rules.arrays import RuleArrays
from orangish.rules.measures import Floats

_CELLS_AT_ONCE = 1 << 16
_MANY_CUSTOMERS = 30  # of equal weight


class InGroups(NamedTuple):
    """Rules in groups of rows. Each array has a line for each rule, and a column for each group."""

    n_left: Floats
    n_both: Floats
    n_customers: Floats
    n_anonymous: Floats
    revenue: Floats
    effects: Floats  # how many times repeat customers raise the variance of the group's contrast


def in_groups(compact: RuleArrays, rows: Transactions, groups: Codes, runner: Runner) -> InGroups:
    """`groups` numbers the rows' groups from 0."""
    customers, n_groups = customer_codes(rows), int(groups.max(initial=0)) + 1
    are_repeated, n_known = repeat_customers(rows) is not None, n_customers(rows)
    owners = np.zeros_like(groups) if customers is None else customers
    units = joint_codes([owners, groups])
    group_of, customer_of = np.empty((2, units.max(initial=0) + 1), np.int64)
    group_of[units], customer_of[units] = groups, owners
    found = InGroups(*np.ones((len(InGroups._fields), len(compact), n_groups)))

    def count(some: Positions, cells: Cells) -> None:
        keys, own_customers = (
            cells.owners * n_groups + group_of[cells.units],
            customer_of[cells.units],
        )

        def by_group(values: NDArray[Any]) -> NDArray[Any]:
            return np.bincount(keys, values, len(some) * n_groups).reshape(-1, n_groups)

        left, both = found.n_left[some], found.n_both[some] = (
            by_group(cells.left),
            by_group(cells.both),
        )
        found.revenue[some] = by_group(cells.money)
        if customers is not None:
            found.n_customers[some] = known = by_group((cells.both > 0) & (own_customers < n_known))
            found.n_anonymous[some] = by_group(cells.both > 0) - known
        if are_repeated:
            found.effects[some] = _design_effects(cells, own_customers, keys, left, both, by_group)

    finder = RowFinder(rows, compact.used_items(), units, with_money=True)
    finder.for_rules(count, compact, runner, max(_CELLS_AT_ONCE // n_groups, 1))
    return found


def _design_effects(
    cells: Cells,
    customers: Positions,
    keys: Positions,
    left: Floats,
    both: Floats,
    by_group: Callable[[Floats], Floats],
) -> Floats:
    """For each rule and group, how many times customers raise the variance of its contrast.

    One estimate takes the customers as they are. The other takes the likeness of one customer's
    rows from all groups, since the few customers of a small group may happen to hide it.

    Let p be the confidence and s a group's share of the rows with the left side. A group's
    contrast is Σ (x - s)·(y - p) over those rows, where x marks the group and y the right side.
    With independent rows its variance is n·s·(1 - s)·p·(1 - p). The first estimate is the sum of
    the squares of each customer's part of the contrast. The second supposes a correlation r
    between a customer's rows, and lies r of the way from independent rows to rows all alike.

    A real difference between groups would pass for a likeness of their customers. So a group with
    many customers has its own confidence in the place of p.
    """
    n_left = left.sum(axis=1, keepdims=True).clip(1)
    confidence, share = both.sum(axis=1, keepdims=True) / n_left, left / n_left
    run_of_cell = np.cumsum(starts_run(customers) | starts_run(cells.owners))  # one for a customer

    def squares(values: Floats) -> tuple[Floats, Floats]:
        """The sums of squares of customers' totals, and of their parts in each contrast."""
        mixed = by_group(values * np.bincount(run_of_cell, values)[run_of_cell])
        whole = mixed.sum(axis=1, keepdims=True)
        return whole, by_group(values * values) - 2 * share * mixed + share**2 * whole

    is_large = left * left > _MANY_CUSTOMERS * by_group(cells.left * cells.left)
    confidence = np.where(is_large, both / left.clip(1), confidence)
    variances = left * confidence * (1 - confidence)
    variance = variances.sum(axis=1, keepdims=True)
    of_residuals, observed = squares(cells.both - cells.left * confidence.ravel()[keys])
    of_counts, if_all_alike = squares(cells.left)
    if_independent = n_left * share * (1 - share)
    with np.errstate(all="ignore"):
        likeness = np.clip((of_residuals / variance - 1) * n_left / (of_counts - n_left), 0, 1)
        pooled = 1 + likeness * (if_all_alike / if_independent - 1)
        effects: Floats = np.fmax(
            pooled, observed / (variances * (1 - 2 * share) + share**2 * variance)
        )
    return np.fmax(effects, 1)


def expected_in_groups(
    compact: RuleArrays,
    rows: ItemLists,
    groups: Codes,
    alike: RowGroups,
    unadjusted: Floats,
    runner: Runner,
) -> Floats:
    """Each rule's expected count in each group, among rows of the same size and `alike.within`."""
    single, strata = np.flatnonzero(compact.measure("n_right") == 1), alike.within
    if (alike.sizes is None and strata is None) or not len(single):
        return unadjusted
    levels, n_items = (
        joint_codes([groups] if strata is None else [groups, strata]),
        len(compact.vocabulary),
    )
    lefts, rights = (compact.sides.take(side[single]) for side in (compact.left, compact.right))
    lists, by_size = (
        rows.only(compact.sides.item_counts(n_items) > 0),
        RowGroups(alike.sizes, levels),
    )
    by_level = expected_by_level(lists, by_size, lefts, rights.items, n_items, runner)
    if strata is not None:  # the levels are in the order of their groups
        firsts = np.flatnonzero(starts_run(groups[np.unique(levels, return_index=True)[1]]))
        by_level = np.add.reduceat(by_level, firsts, axis=1)
    expected = unadjusted.copy()
    expected[single] = np.where(expected[single] > 0, by_level, 0)
    return expected


def p_values_of_no_difference(found: InGroups, expected: Floats, runner: Runner) -> Floats:
    """Two lines, for the confidences and for the links, with no correction over the rules."""
    p_values = np.ones((2, len(expected)))

    def test(some: Positions) -> None:
        counts = found.n_left[some], found.n_both[some], expected[some], found.effects[some]
        p_values[:, some] = np.min(p_values_by_group(*counts), axis=2, initial=1)

    tasks = batches(np.full(len(expected), expected.shape[1]), _CELLS_AT_ONCE)
    runner.map(lambda: test, tasks, "Comparing the groups")
    return p_values


def p_values_by_group(
    left: Floats, both: Floats, expected: Floats, effect: Floats
) -> tuple[Floats, Floats]:
    """Of the confidence and of the link, each group against the rest, corrected for the groups."""
    from scipy.special import betainc

    # Where the right side is not sold at all, the rows say nothing about the rule.
    left = np.where(expected > 0, left, 0)
    other_left, other_both = (each.sum(axis=1, keepdims=True) - each for each in (left, both))
    counts = both, left - both, other_both, other_left - other_both
    a, b, c, d = (np.rint(count / effect) for count in counts)
    n_groups = np.count_nonzero(left, axis=1, keepdims=True)
    # Two groups make one test, with two tails. The tail against the difference is at least a half.
    n_tests, is_higher = 2 * np.where(n_groups == 2, 1, n_groups), a * d > b * c
    confidence = np.where(n_groups > 1, nearer_tails(a, b, c, d) * n_tests, 1).clip(max=1)

    # With one lift for all, the rows with both sides fall in a group as its expected count does.
    link, cells = confidence.copy(), np.nonzero(confidence < 1)
    share = expected[cells] / expected.sum(axis=1)[cells[0]]
    own, other = (np.where(is_higher, *pair)[cells] for pair in ((a, c), (c, a)))
    lift = betainc(own, other + 1, np.where(is_higher[cells], share, 1 - share))
    link[cells] = np.maximum(link[cells], np.where(own > 0, lift, 1) * n_tests[cells[0], 0])
    return np.nan_to_num(confidence, nan=1), np.nan_to_num(link, nan=1)


def nearer_tails(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """Fisher's test of the shares a / (a + b) and c / (c + d), on the side on which they differ."""
    is_higher = a * d > b * c
    table = a + b, np.where(is_higher, a + c, b + d), np.where(is_higher, a, b), a + b + c + d
    return np.nan_to_num(upper_tails(*map(np.ravel, table)).reshape(a.shape), nan=1)


def holm(p_values: Floats) -> Floats:
    order, corrected = np.argsort(p_values), np.empty_like(p_values)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)
