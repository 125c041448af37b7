"""The significance test for given rules, on any data."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.data.domain import domain_of, vocabulary_of
from orangish.data.matching import encoded
from orangish.data.table import Table, as_table, store_of
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.engine.significance.finding import greatest_p_values, sizes_vary
from orangish.errors import InvalidValue
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.vocabulary import Vocabulary
from orangish.rules.analysis.evaluation import check_items_occur
from orangish.rules.arrays import RuleArrays


def p_values(arrays: RuleArrays, data: Any, stratify: bool, runner: Runner) -> NDArray[np.float64]:
    """For each rule, the greatest p-value among the parts of its left side."""
    checks.flag("stratify", stratify)
    _check_single_rights(arrays)
    table = as_table(data)
    refuse_weights(table.weights)
    arrays = arrays.compact()
    rows = encoded(arrays.vocabulary, store_of(table)).rows
    check_items_occur(arrays, rows, table)
    whole_rows = _whole_rows(table, arrays.vocabulary)
    return greatest_p_values(
        rows,
        len(arrays.vocabulary),
        whole_rows.sizes if stratify and sizes_vary(whole_rows) else None,
        arrays.sides.take(arrays.left),
        arrays.sides.take(arrays.right).items,
        runner,
    )


def refuse_weights(weights: object) -> None:
    if weights is not None:
        raise InvalidValue(
            "A test of significance takes no weights, since they would count as evidence. Leave "
            "them out or, if a weight is the number of times that a row was seen, repeat the row."
        )


def _check_single_rights(arrays: RuleArrays) -> None:
    n_right = arrays.measure("n_right")
    if len(others := np.flatnonzero(n_right != 1)):
        raise InvalidValue(
            f"p_values needs rules with one item on the right, but rule {others[0]} has "
            f"{n_right[others[0]]}. Mine with max_right=1, or select "
            "rules[rules.measure('n_right') == 1]."
        )


def _whole_rows(table: Table, vocabulary: Vocabulary) -> ItemLists:
    """The rows in the table's own items, as those that the rules never met add to a row's size."""
    if not isinstance(vocabulary, ColumnVocabulary) or vocabulary.scheme == "presence":
        return encoded(vocabulary_of(table.domain, "presence"), store_of(table)).rows
    binned = table.discretize_like(domain_of(vocabulary))
    return encoded(vocabulary_of(binned.domain, "values"), store_of(binned)).rows
