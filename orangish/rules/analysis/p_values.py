"""The significance test for given rules, on any data."""

from __future__ import annotations

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.data.domain import domain_of, vocabulary_of
from orangish.data.matching import encoded
from orangish.data.table import Table, as_table, store_of
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.engine.significance.finding import p_and_expected
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.rule_test import Sample
from orangish.errors import InvalidValue, warn
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import NO_ITEM, Vocabulary
from orangish.rules.analysis.design import Design, columns_among, refuse_weights
from orangish.rules.analysis.evaluation import check_items_occur
from orangish.rules.arrays import RuleArrays

Direction = Literal["positive", "negative"]


def p_values(
    arrays: RuleArrays,
    data: Any,
    stratify: bool | None,
    within: Any,
    direction: Direction,
    runner: Runner,
) -> NDArray[np.float64]:
    """For each rule, the greatest p-value among the parts of its left side."""
    checks.optional(checks.flag)("stratify", stratify)
    checks.one_of(*get_args(Direction))("direction", direction)
    within = () if within is None else checks.labels("within", within)
    _check_single_rights(arrays)
    table = as_table(data)
    refuse_weights(table.weights)
    arrays, store = arrays.compact(), store_of(table)
    own = encoded(arrays.vocabulary, store)
    check_items_occur(arrays, own.rows, table)
    whole = _whole_rows(table, arrays.vocabulary)
    left_out = whole.vocabulary.resolve(columns_among(store, within), "within")
    whole = whole.without(left_out) if len(left_out) else whole
    design = Design.of(store, whole, len(left_out), stratify, within)
    if design.saw_class:
        warn(
            "The bins were cut by looking at the class of these rows, so the p-values of rules "
            "about the class are too small. Test on other rows."
        )
    return tested_statistics(arrays, own.rows, design.groups, direction, runner)["p_value"]


def tested_statistics(
    arrays: RuleArrays, rows: ItemLists, groups: RowGroups, direction: Direction, runner: Runner
) -> dict[str, NDArray[np.float64]]:
    """What the test gives for rules with one item on the right. Excess needs these rows' counts."""
    lefts, rights = arrays.sides.take(arrays.left), arrays.sides.take(arrays.right).items
    left, right, both, n = arrays.counts
    log_p = expected = excess = np.zeros(len(arrays))
    if len(rows) and len(arrays):
        used = np.bincount(arrays.sides.items, minlength=len(arrays.vocabulary)) > 0
        rows = rows.recoded(np.where(used, np.arange(len(used)), NO_ITEM))
        sample = Sample(rows, len(used), groups, int(lefts.sizes.max()))
        log_p, expected = p_and_expected(
            sample, lefts, rights, runner, is_negative=direction == "negative"
        )
        expected = left - expected if direction == "negative" else expected
        excess = both - expected
        if not sample.is_grouped:  # as one division, so that equal values come out equal
            expected, excess = left * right / n, (both * n - left * right) / n
    with np.errstate(all="ignore"):
        adjusted_lift = both / expected
    p_value = np.exp(log_p)
    return {
        "expected": expected,
        "excess": excess,
        "adjusted_lift": adjusted_lift,
        "p_value": p_value,
    }


def _check_single_rights(arrays: RuleArrays) -> None:
    n_right = arrays.measure("n_right")
    if len(others := np.flatnonzero(n_right != 1)):
        raise InvalidValue(
            f"p_values needs rules with one item on the right, but rule {others[0]} has "
            f"{n_right[others[0]]}. Mine with max_right=1, or select "
            "rules[rules.measure('n_right') == 1]."
        )


def _whole_rows(table: Table, vocabulary: Vocabulary) -> Transactions:
    """The rows in the table's own items, as those that the rules never met add to a row's size."""
    if not isinstance(vocabulary, ColumnVocabulary) or vocabulary.scheme == "presence":
        return encoded(vocabulary_of(table.domain, "presence"), store_of(table))
    binned = table.discretize_like(domain_of(vocabulary))
    return encoded(vocabulary_of(binned.domain, "values"), store_of(binned))
