"""Counting rules on data other than that which they were mined from."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import attrs
import numpy as np

from orangish.common.wording import counted
from orangish.data.domain import vocabulary_of
from orangish.data.encoding import weighted
from orangish.data.matching import encoded
from orangish.data.table import Table, as_table, store_of
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.items.transactions import Transactions
from orangish.rules.analysis.holders import customers_and_revenue
from orangish.rules.arrays import RuleArrays
from orangish.rules.joining import used_items

_CHUNK = 1 << 20  # rules whose itemsets are held at once


def evaluated(
    arrays: RuleArrays, data: Any, weight_id: Any, runner: Runner
) -> tuple[RuleArrays, list[str]]:
    """The same rules with the data's counts, and notes on items that the data lacks."""
    table, arrays = as_table(data), arrays.compact()
    transactions = weighted(encoded(arrays.vocabulary, store_of(table)), store_of(table), weight_id)
    notes = check_items_occur(arrays, transactions.rows, table)
    return measured_on(arrays, transactions, runner), notes


def measured_on(compact: RuleArrays, transactions: Transactions, runner: Runner) -> RuleArrays:
    """`counted_on`, with these rows' customers and revenue."""
    statistics = customers_and_revenue(compact, transactions, runner)
    return attrs.evolve(counted_on(compact, transactions, runner), statistics=statistics)


def counted_on(compact: RuleArrays, transactions: Transactions, runner: Runner) -> RuleArrays:
    """The same rules with the counts of these rows, and nothing that came from other data."""
    of_sides = transactions.count(compact.sides, runner)
    both = np.empty(len(compact), np.int64)
    for start in range(0, len(compact), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        both[chunk] = transactions.count(compact.take(chunk).itemsets(), runner)
    counts = of_sides[compact.left], of_sides[compact.right], both, transactions.total
    sides = compact.sides, compact.left, compact.right
    return RuleArrays(compact.vocabulary, *sides, *map(transactions.scale.unscaled, counts))


def check_items_occur(compact: RuleArrays, rows: ItemLists, table: Table) -> list[str]:
    """Refuse data that has none of the rules' items, and note if it lacks some."""
    used = used_items(compact)
    absent = used[np.bincount(rows.items, minlength=len(compact.vocabulary))[used] == 0]
    if not len(absent):
        return []
    example = compact.vocabulary.labels[absent[-1]]
    if len(absent) == len(used):
        theirs = _some_label(table)
        found = "has no items" if theirs is None else f"has items like {theirs!r}"
        raise InvalidValue(
            f"None of the rules' items occurs in the data: the rules have items like {example!r}, "
            f"and the data {found}. Read both in the same way, with labels of the same type."
        )
    return [
        f"The data lacks {len(absent):,} of the rules' {counted(len(used), 'item')}, "
        f"such as {example!r}."
    ]


def _some_label(table: Table) -> Hashable:
    for scheme in ("values", "presence"):
        if labels := vocabulary_of(table.domain, scheme).labels:
            return labels[-1]
    return None
