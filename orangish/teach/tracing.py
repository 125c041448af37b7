"""Run a textbook algorithm on a user's data, once it is known to be small enough to follow."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, Literal

import attrs
import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import suggestion
from orangish.data.arguments import as_table
from orangish.data.encoding import transactions_of
from orangish.engine.itemsets.mining import mine
from orangish.engine.itemsets.query import LimitExceeded, Query, count_threshold
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue, TooManyResults
from orangish.items.vocabulary import Vocabulary
from orangish.teach.algorithms.apriori import apriori as run_apriori
from orangish.teach.algorithms.eclat import eclat as run_eclat
from orangish.teach.algorithms.fpgrowth import fpgrowth as run_fpgrowth
from orangish.teach.steps import Item, Pairs, Step, Transaction
from orangish.teach.trace import Trace

MOST_ROWS = 10_000
MOST_ITEMS = 200
MOST_CANDIDATES = 2_000

_INDUCERS = "AssociationRulesSparseInducer (baskets) or AssociationRulesInducer (tables)"

Algorithm = Callable[[list[Transaction], list[Item], int, Pairs], Iterable[Step]]


@within_memory
def apriori(data: Any, support: float = 0.3, *, min_count: float | None = None) -> Trace:
    """Run Apriori, and show the candidates that it joins, prunes and counts at each level.

    Parameters
    ----------
    data : Table or iterable of baskets
        At most 10,000 rows and 200 different items, without weights. The items of an
        attribute-value table are ``column=value``; a table that is all 0/1 or true/false is read
        as baskets.
    support : float, default 0.3
        Least share of the rows that hold a frequent itemset.
    min_count : float, optional
        The same as a count. Replaces `support`.

    Returns
    -------
    Trace
        Its steps are `Level` objects.

    Raises
    ------
    TooManyResults
        If the threshold is so low that there would be more than 2,000 candidates.

    Examples
    --------
    >>> from orangish import Table
    >>> trace = apriori(Table("market-basket.basket"), min_count=3)
    >>> [len(level.counted) for level in trace.steps]
    [6, 6, 1]
    >>> trace.itemsets[frozenset({"Beer", "Diapers"})]
    3
    """
    return _traced("Apriori", run_apriori, data, support, min_count)


@within_memory
def eclat(data: Any, support: float = 0.3, *, min_count: float | None = None) -> Trace:
    """Run Eclat, and show the lists of rows that it intersects.

    Parameters
    ----------
    data, support, min_count
        As for `apriori`, with the same limits.

    Returns
    -------
    Trace
        Its steps are `EquivalenceClass` objects.

    Examples
    --------
    >>> trace = eclat([["gin", "tonic"], ["tonic"], ["gin", "tonic"]], min_count=2)
    >>> trace.steps[1].tid_lists
    {('gin', 'tonic'): {1, 3}}
    """
    return _traced("Eclat", run_eclat, data, support, min_count)


@within_memory
def fpgrowth(
    data: Any, support: float = 0.3, *, min_count: float | None = None, ties: Iterable[Item] = ()
) -> Trace:
    """Run FP-growth, and show the FP-tree with its conditional pattern bases and trees.

    Parameters
    ----------
    data, support, min_count
        As for `apriori`, with the same limits.
    ties : list of labels, optional
        Among equally frequent items these come first, in this order; the rest are alphabetical.
        Books break ties in different ways, and the tree's shape depends on it.

    Returns
    -------
    Trace
        Its steps are `Growth` objects.

    Examples
    --------
    >>> trace = fpgrowth([["gin", "tonic"], ["tonic", "lime"], ["gin", "tonic"], ["lime"]], 0.5)
    >>> trace.items
    ('tonic', 'gin', 'lime')
    >>> [(step.suffix, step.base) for step in trace.steps[1:3]]
    [(('lime',), [(('tonic',), 1)]), (('gin',), [(('tonic',), 2)])]
    """
    first = checks.labels("ties", ties)
    trace = _traced("FP-growth", run_fpgrowth, data, support, min_count, first)
    counts = trace.steps[0].counted
    return attrs.evolve(trace, items=tuple(sorted(trace.items, key=lambda item: -counts[(item,)])))


def _traced(
    name: str,
    algorithm: Algorithm,
    data: Any,
    support: float,
    min_count: float | None,
    first: tuple[Item, ...] = (),
) -> Trace:
    support = checks.share_of_rows("support", support)
    min_count = checks.optional(checks.count)("min_count", min_count)
    transactions, items, vocabulary = read_transactions(data)
    labels, implied = vocabulary.labels, vocabulary.implied or ItemLists.of([])
    pairs = zip(implied.owners().tolist(), implied.items.tolist(), strict=True)
    apart = {frozenset([labels[item], labels[wider]]) for item, wider in pairs}
    items = _put_first(first, items)
    least = count_threshold(support, min_count, len(transactions))
    if _has_too_many_candidates(transactions, items, least, apart):
        now = f"support (now {support:g})" if min_count is None else f"min_count (now {min_count})"
        raise TooManyResults(
            f"This search is too large to trace: it has more than {MOST_CANDIDATES:,} candidate "
            f"itemsets. Raise {now}, or mine the data with {_INDUCERS}."
        )
    steps = list(algorithm(transactions, items, least, apart))
    columns = zip(
        labels, vocabulary.column_of_item.tolist() if vocabulary.has_ranges else (), strict=False
    )
    return Trace(name, transactions, tuple(items), least, steps, dict(columns), bool(apart))


def read_transactions(
    data: Any, scheme: Literal["auto", "values"] = "auto"
) -> tuple[list[Transaction], list[Item], Vocabulary]:
    """The labels in each row, and all that occur, in alphabetical order."""
    mined = transactions_of(as_table(data).store, scheme)
    if mined.weights is not None:
        raise InvalidValue(
            "The data has weights, but the textbook algorithms count each row once. "
            f"Trace it without them, or mine it with {_INDUCERS}."
        )
    occurring = np.unique(mined.rows.items)
    for size, most, noun in (
        (len(mined.rows), MOST_ROWS, "rows"),
        (len(occurring), MOST_ITEMS, "different items"),
    ):
        if size > most:
            raise InvalidValue(
                f"The data is too large to trace: it has {size:,} {noun}, and the limit is "
                f"{most:,}. Trace a few of its rows, such as data[:10], or mine it with "
                f"{_INDUCERS}."
            )
    labels = mined.vocabulary.labels
    items = sorted((labels[item] for item in occurring.tolist()), key=alphabetical)
    return [frozenset(row) for row in mined.rows.tuples(labels)], items, mined.vocabulary


def alphabetical(label: Item) -> tuple[Any, ...]:
    """A key for labels of any mix of types, by which 2 precedes 10, and I2 precedes I10."""
    if isinstance(label, Real):
        return 0, label
    return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(label).casefold()), repr(label)


def _put_first(first: tuple[Item, ...], items: list[Item]) -> list[Item]:
    for label in first:
        if label not in items:
            raise InvalidValue(f"ties: the data has no item {label!r}.{suggestion(label, items)}")
    return sorted(items, key=lambda item: first.index(item) if item in first else len(first))


def _has_too_many_candidates(
    transactions: list[Transaction], items: list[Item], min_count: int, apart: Pairs
) -> bool:
    """Ask the engine how many itemsets Apriori would join, so as to refuse before any slow work."""
    position = {item: number for number, item in enumerate(items)}
    rows = ItemLists.of([position[item] for item in transaction] for transaction in transactions)
    implied = ItemLists.of(
        [position[other] for other in items if frozenset([item, other]) in apart] for item in items
    )
    query = Query(
        min_count, np.ones(len(items), bool), MOST_CANDIDATES, implied=implied if apart else None
    )
    try:
        frequent = mine(rows, None, query, Runner()).sets().tuples(range(len(items)))
    except LimitExceeded:
        return True
    classes = Counter(tuple(sorted(itemset)[:-1]) for itemset in frequent)
    return len(items) + sum(math.comb(size, 2) for size in classes.values()) > MOST_CANDIDATES
