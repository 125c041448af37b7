"""Confidence intervals for measures, which allow for repeat customers.

Each is the usual interval for independent rows, widened by a design effect: how many times greater
the variance is when it is estimated from whole customers (Kish, 1965; Korn and Graubard, 1998).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args

import numpy as np

from orangish.common import checks
from orangish.data.matching import encoded, refuse_degrees
from orangish.data.table import Table
from orangish.engine.lists import Items, Positions
from orangish.engine.running import Runner
from orangish.errors import InvalidValue, option, warn
from orangish.items.transactions import Transactions
from orangish.rules.analysis.adjusted_ratios import RATIOS, adjusted_ratios
from orangish.rules.analysis.customers import Cells, RowFinder
from orangish.rules.analysis.design import refuse_weights, repeat_customers, saw_class
from orangish.rules.analysis.evaluation import check_items_occur, counted_on
from orangish.rules.analysis.p_values import design_on, whole_rows
from orangish.rules.arrays import RuleArrays, used_sides
from orangish.rules.measures import Floats
from orangish.rules.tested import SignificanceTest

IntervalMeasure = Literal["support", "confidence", "lift", "relative_risk", "odds_ratio"]

_FEWEST_CUSTOMERS = 5  # effective ones; with fewer, their variance cannot be estimated
_SHARES = ("support", "confidence")

# Each measure is a product of powers of sums of the cells: both, left only, right only and neither.
_FACTORS: dict[str, list[tuple[int, tuple[int, int, int, int]]]] = {
    "support": [(1, (1, 0, 0, 0)), (-1, (1, 1, 1, 1))],
    "confidence": [(1, (1, 0, 0, 0)), (-1, (1, 1, 0, 0))],
    "lift": [(1, (1, 0, 0, 0)), (1, (1, 1, 1, 1)), (-1, (1, 1, 0, 0)), (-1, (1, 0, 1, 0))],
    "relative_risk": [(1, (1, 0, 0, 0)), (1, (0, 0, 1, 1)), (-1, (1, 1, 0, 0)), (-1, (0, 0, 1, 0))],
    "odds_ratio": [(1, (1, 0, 0, 0)), (1, (0, 0, 0, 1)), (-1, (0, 1, 0, 0)), (-1, (0, 0, 1, 0))],
}
_CELLS_OF_COUNTS = np.array([[0, 0, 1, 0], [1, 0, -1, 0], [0, 1, -1, 0], [-1, -1, 1, 1]], float)


def intervals(
    arrays: RuleArrays,
    test: SignificanceTest | None,
    table: Table,
    measure: IntervalMeasure,
    level: float,
    within: Any,
    picked: bool | None,
    runner: Runner,
) -> tuple[Floats, Floats]:
    from scipy.special import ndtri, stdtrit

    checks.one_of(*get_args(IntervalMeasure))("measure", measure)
    if not 0 < checks.number("level", level) < 1:
        raise InvalidValue(option("level", level) + " must lie between 0 and 1, as 0.95 does.")
    if within and measure not in RATIOS:
        raise InvalidValue(option("within") + " adjusts only an odds_ratio or a relative_risk.")
    groups = None
    if measure in RATIOS and (within := getattr(test, "within", ()) if within is None else within):
        rows, design, _ = design_on(arrays, test, table, {"within": within, "allow_for": ()})
        groups = design.named_groups
    else:
        refuse_weights(table.weights)
        refuse_degrees(arrays.vocabulary, table.store)
        rows = encoded(arrays.vocabulary, table.store)
        check_items_occur(arrays, rows.rows, table)
    counted = counted_on(arrays, rows, runner)
    cells = np.column_stack(counted.counts).astype(float) @ _CELLS_OF_COUNTS.T
    # Half a row in each cell keeps a ratio finite where one is empty (Haldane, 1956).
    padded = cells + 0.5 * (cells == 0).any(axis=1, keepdims=True)
    effect, tail = np.ones(len(arrays)), np.full(len(arrays), (1 - level) / 2)
    customers = repeat_customers(rows)
    if checks.optional(checks.flag)("picked", picked) is None:
        is_found_here = all(map(np.array_equal, arrays.counts, counted.counts))
        is_found_here &= getattr(test, "caveat", None) != "other rows"
        picked = is_found_here and customers is not None
    if picked:
        tail /= _n_candidates(arrays, table)
    with np.errstate(all="ignore"):
        quantile = -ndtri(tail)
        if customers is not None:

            def widen(some: Positions, products: Floats) -> None:
                with np.errstate(all="ignore"):
                    effect[some], n_customers = _design_effect(measure, cells[some], products)
                quantile[some] = -stdtrit(n_customers - 1, tail[some])

            _with_products_by_customer(widen, arrays, rows, customers, runner)
        value = counted.measure(measure)
        if measure in _SHARES:
            low, high = _wilson(value, cells @ _FACTORS[measure][1][1] / effect, quantile)
        else:
            log_value, gradient = _log_and_gradient(measure, padded)
            variance = (gradient**2 * padded).sum(axis=1)
            if groups is not None:
                value, variance = adjusted_ratios(arrays, rows, groups, runner)[measure]
                log_value = np.log(value)
            margin = quantile * np.sqrt(effect * variance)
            low = np.minimum(np.exp(log_value - margin), value)
            high = np.maximum(np.exp(log_value + margin), value)
    if saw_class(rows):
        warn(
            "The bins were cut by looking at the class of these rows, so no interval holds on them."
        )
        low[:] = high[:] = np.nan
    return low, high


def _n_candidates(arrays: RuleArrays, table: Table) -> Floats:
    """How many rules of each one's shape the table's items make.

    Intervals that all hold at once hold for whichever rules were picked (Bonferroni).
    """
    from scipy.special import comb

    n_items = np.count_nonzero(whole_rows(table, arrays.vocabulary).rows.item_counts())
    n_left, n_right = (arrays.measure(name).astype(int) for name in ("n_left", "n_right"))
    lefts, rights = np.ogrid[: n_left.max(initial=0) + 1, : n_right.max(initial=0) + 1]
    by_shape = np.asarray(comb(n_items, lefts) * comb(n_items - lefts, rights)).clip(1, 1e100)
    return np.asarray(by_shape[n_left, n_right])


def _wilson(share: Floats, n: Floats, quantile: Floats) -> tuple[Floats, Floats]:
    weight = quantile**2 / n
    centre, margin = share + weight / 2, np.sqrt(weight * (share * (1 - share) + weight / 4))
    low, high = (centre - margin) / (1 + weight), (centre + margin) / (1 + weight)
    return np.clip(low, 0, share), np.clip(high, share, 1)


def _log_and_gradient(measure: str, cells: Floats) -> tuple[Floats, Floats]:
    """The measure's logarithm, and how it changes with each cell."""
    powers, sums = (np.array(each) for each in zip(*_FACTORS[measure], strict=True))
    totals = cells @ sums.T
    return np.log(totals) @ powers, (powers / totals) @ sums


def _design_effect(measure: str, cells: Floats, products: Floats) -> tuple[Floats, Floats]:
    """The effect, from 1 up, and how many customers of equal weight it rests on; NaN if too few.

    Let g be the gradient of the measure's log in the four cells, c the cells' counts, and cᵢ the
    counts in customer i's rows. The log's variance is Σ g²·c if rows are independent, and
    Σᵢ (g·cᵢ)² if only customers are. The effect is the second over the first. Customers with nᵢ
    rows each count as (Σ nᵢ)² / Σ nᵢ² equal ones (Kish).
    """
    gradient = _log_and_gradient(measure, cells)[1]
    by_customer = np.einsum("ri,rij,rj->r", gradient, products, gradient)
    effect = by_customer / (gradient**2 * cells).sum(axis=1)

    def of_rows(within: Sequence[int]) -> tuple[Floats, Floats]:
        """These rows' number, and the mean number of them that a row's customer has."""
        total = cells @ within
        return total, np.einsum("i,rij,j->r", within, products, within) / total

    n_rows, at_worst = of_rows((1, 1, 1, 1) if measure == "support" else (1, 1, 0, 0))
    # Where a cell is empty, nothing shows how alike a customer's rows are, so assume the worst.
    effect = np.where(np.isfinite(effect), effect, at_worst).clip(1)
    n_customers = n_rows / at_worst
    is_known = (n_customers >= _FEWEST_CUSTOMERS) | (at_worst == 1)
    # The variance comes mostly from the customers who have both sides, so they set its precision.
    n_with_both = np.nan_to_num(np.divide(*of_rows((1, 0, 0, 0))), nan=np.inf)
    n_customers = np.minimum(n_customers, n_with_both).clip(_FEWEST_CUSTOMERS)
    return np.where(is_known, effect, np.nan), np.where(at_worst == 1, 1e9, n_customers)


def _with_products_by_customer(
    work: Callable[[Positions, Floats], None],
    compact: RuleArrays,
    rows: Transactions,
    customers: Items,
    runner: Runner,
) -> None:
    """Call `work` with some rules at a time, and for each two of their four cells, a sum.

    That is the sum over customers of the product of their counts in those cells.
    """
    finder, n_rows = RowFinder(rows, compact.used_items(), customers), np.bincount(customers) * 1.0
    # The products with neither the left side nor both need customers who lack the left side too.
    rights, (place_of_right,) = used_sides(compact.sides, compact.right)
    of_rights = np.empty((2, len(rights)))

    def multiply_rights(some: Positions, cells: Cells) -> None:
        of_rights[:, some] = [
            cells.sum(cells.left * each) for each in (cells.left, n_rows[cells.units])
        ]

    def multiply(some: Positions, cells: Cells) -> None:
        counts = cells.left, cells.right, cells.both, n_rows[cells.units]
        products = np.full((len(some), 4, 4), of_all)
        products[:, 1, 1], products[:, 1, 3] = of_rights[:, place_of_right[some]]
        for i, j in ((0, 0), (0, 1), (0, 2), (0, 3), (1, 2), (2, 2), (2, 3)):
            products[:, j, i] = products[:, i, j] = cells.sum(counts[i] * counts[j])
        products[:, 3, 1] = products[:, 1, 3]
        work(some, _CELLS_OF_COUNTS @ products @ _CELLS_OF_COUNTS.T)

    of_all = (n_rows * n_rows).sum()
    finder.for_sets(multiply_rights, rights, runner)
    finder.for_rules(multiply, compact, runner)
