"""The significance test for given rules, on any data."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.fields import EMPTY
from orangish.data.domain import domain_of, vocabulary_of
from orangish.data.matching import encoded
from orangish.data.selection import columns_among, row_values
from orangish.data.table import Table
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.engine.significance.finding import p_and_expected
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.rule_test import Sample
from orangish.errors import InvalidValue, warn
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import NO_ITEM, Vocabulary
from orangish.rules.analysis.design import Design, refuse_weights
from orangish.rules.analysis.evaluation import check_items_occur, counted_on
from orangish.rules.arrays import RuleArrays
from orangish.rules.tested import Direction, SignificanceTest, fingerprint


def retested(
    compact: RuleArrays,
    test: SignificanceTest | None,
    table: Table,
    changes: Mapping[str, Any],
    runner: Runner,
    *,
    only_p: bool = False,
) -> dict[str, NDArray[np.float64]]:
    """The statistics of `test`, or of the inducer's default one, with the user's `changes`."""
    options: dict[str, Any] = {"stratify": None, "within": (), "direction": "positive"}
    if test is not None:
        options.update(stratify=test.size == "allowed for", within=test.within)
        options.update(direction=test.direction)
    options.update(changes)
    stratify = checks.optional(checks.flag)("stratify", options["stratify"])
    direction = checks.one_of(*get_args(Direction))("direction", options["direction"])
    within = checks.labels("within", options["within"])
    _check_single_rights(compact)
    refuse_weights(table.weights)
    own, whole = encoded(compact.vocabulary, table.store), _whole_rows(table, compact.vocabulary)
    check_items_occur(compact, own.rows, table)
    left_out: list[Hashable] = [*columns_among(table.domain, within)]
    if test is not None and test.excluded:
        named = [*whole.vocabulary.labels, *(each.name for each in whole.vocabulary.columns)]
        left_out += [label for label in named if fingerprint(label) in test.excluded]
    if test is not None and test.known_class:
        classes = row_values(whole, compact.vocabulary.columns[-1].name, "class_var")
        own, whole = (each.take(np.flatnonzero(classes.codes != EMPTY)) for each in (own, whole))
    items = whole.vocabulary.resolve(left_out, "within")
    design = Design.of(whole.without(items) if len(items) else whole, len(items), stratify, within)
    if design.saw_class and only_p:
        warn(
            "The bins were cut by looking at the class of these rows, so the p-values of rules "
            "about the class are too small. Test on other rows."
        )
    arrays = compact if only_p else counted_on(compact, own, runner)
    return tested_statistics(arrays, own.rows, design.groups, direction, runner)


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
    if vocabulary.scheme != "values":
        return encoded(vocabulary_of(table.domain, "presence"), table.store)
    binned = table.discretize_like(domain_of(vocabulary))
    return encoded(vocabulary_of(binned.domain, "values"), binned.store)
