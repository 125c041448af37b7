"""Counting rules on data other than that which they were mined from."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator

import attrs
import numpy as np

from orangish.common.wording import counted, listed
from orangish.data.domain import vocabulary_of
from orangish.data.table import Table
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.items.transactions import Transactions
from orangish.items.variables import Binned, Discrete, Fuzzy, as_number
from orangish.rules.analysis.customers import customers_and_revenue
from orangish.rules.arrays import RuleArrays
from orangish.rules.statistics import statistic_named
from orangish.rules.tested import SignificanceTest

_CHUNK = 1 << 20  # rules whose itemsets are held at once


def with_what_stays(old: RuleArrays, new: RuleArrays, test: SignificanceTest | None) -> RuleArrays:
    """The new counts, with what the rules keep: their test, and what a model learnt for them."""
    learnt = {
        name: values
        for name, values in old.statistics.items()
        if getattr(statistic_named(name), "is_of_model", False)
    }
    new = attrs.evolve(new, statistics={**new.statistics, **learnt})
    if test is None:
        return new
    p_values = old.measure("p_value"), new.measure("p_value")
    is_same = all(map(np.array_equal, old.counts, new.counts)) and np.allclose(*p_values, 1e-3, 0)
    return new.passing(test if is_same else attrs.evolve(test, caveat=test.caveat or "other rows"))


def measured_on(compact: RuleArrays, transactions: Transactions, runner: Runner) -> RuleArrays:
    """`counted_on`, with these rows' customers and revenue."""
    statistics = {}
    if "customer" in transactions.row_columns or "money" in transactions.entry_columns:
        statistics = customers_and_revenue(compact.itemsets(), transactions, runner)
    return attrs.evolve(counted_on(compact, transactions, runner), statistics=statistics)


def counted_on(compact: RuleArrays, transactions: Transactions, runner: Runner) -> RuleArrays:
    """The same rules with the counts of these rows, and nothing that came from other data."""
    of_sides = transactions.count(compact.sides, runner)
    both = np.empty(len(compact), np.int64)
    for start in range(0, len(compact), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        both[chunk] = transactions.count(compact.take(chunk).itemsets(), runner)
    counts = of_sides[compact.left], of_sides[compact.right], both, transactions.total
    return compact.recounted(*map(transactions.scale.unscaled, counts))


def check_items_occur(compact: RuleArrays, rows: ItemLists, table: Table) -> list[str]:
    """Refuse data that has none of the rules' items, and note if it lacks some."""
    used, notes = compact.used_items(), list(_notes_on_words(compact, table))
    absent = used[rows.item_counts(len(compact.vocabulary))[used] == 0]
    if not len(absent):
        return notes
    example = compact.vocabulary.labels[absent[-1]]
    if len(absent) == len(used):
        theirs = _some_label(table)
        found = "has no items" if theirs is None else f"has items like {theirs!r}"
        raise InvalidValue(
            f"None of the rules' items occurs in the data: the rules have items like {example!r}, "
            f"and the data {found}. Read both in the same way, with labels of the same type and "
            "with any catalogue."
        )
    return [
        f"The data lacks {len(absent):,} of the rules' {counted(len(used), 'item')}, "
        f"such as {example!r}.",
        *notes,
    ]


def _notes_on_words(compact: RuleArrays, table: Table) -> Iterator[str]:
    """On cells that should be numbers, for the rules' bins or terms, and are not."""
    theirs = {each.name: each for each in table.domain}
    for column in compact.vocabulary.columns:
        other = theirs.get(column.name)
        if not isinstance(column, Binned | Fuzzy) or type(other) is not Discrete:
            continue
        words = [x for x in other.values if x not in column.positions and math.isnan(as_number(x))]
        cause = f"{column.name!r} has cells that are no numbers: {listed(words)}."
        if words and isinstance(column, Fuzzy):
            raise InvalidValue(f"{cause} Correct them, or make them empty.")
        if words:
            yield f"{cause} They count as unknown."


def _some_label(table: Table) -> Hashable:
    for scheme in ("values", "presence"):
        if labels := vocabulary_of(table.domain, scheme).labels:
            return labels[-1]
    return None
