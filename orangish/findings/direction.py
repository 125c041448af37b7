"""Which item of a pair goes on the left, decided so that later sales do not turn it round.

A link and its reverse have nearly the same excess, so the better of the two is a toss-up. The rarer
item makes the better left side, since its rule has the higher confidence. Between items of about
equal sales, it is the one that was rarer when the pair had first been bought a few times.
"""

from __future__ import annotations

import numpy as np

from orangish.engine.list_passes import transpose_lists
from orangish.engine.lists import ItemLists, Items, Mask, offsets_of
from orangish.items.transactions import Transactions

_CLEARLY_RARER = 2  # times
_FIRST_MEETINGS = 10


def are_in_order(rows: Transactions, lefts: Items, rights: Items) -> Mask:
    """Which of these pairs have the right item on the left."""
    counts = rows.rows.item_counts(len(rows.vocabulary))
    in_order = counts[lefts] < counts[rights]
    fewer, more = np.sort([counts[lefts], counts[rights]], axis=0)
    if not len(close := np.flatnonzero(more < _CLEARLY_RARER * fewer)):
        return in_order
    starts = offsets_of(counts * np.isin(np.arange(len(counts)), [lefts[close], rights[close]]))
    times = rows.row_columns.get("time")
    by_time = None if times is None else np.argsort(times, kind="stable").astype(np.int64)
    ranks = transpose_lists(rows.rows.offsets, rows.rows.items, starts, by_time, None)[0]
    rows_of, labels = ItemLists(starts, ranks), rows.vocabulary.labels
    for pair in close.tolist():
        items = lefts[pair], rights[pair]
        meetings = np.intersect1d(*(rows_of[item] for item in items), True)[:_FIRST_MEETINGS]  # type: ignore[call-overload]
        end = meetings[-1] if len(meetings) else len(rows)
        left, right = ((np.searchsorted(rows_of[item], end), str(labels[item])) for item in items)
        in_order[pair] = left < right
    return in_order
