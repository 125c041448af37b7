"""Purchase lines to baskets, a stretch at a time, so that nothing but the result is large."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import collect
from orangish.common.fields import EMPTY, STRETCH, Codes, Field, take
from orangish.engine.running import Runner
from orangish.formats.parsed import Baskets

Amounts = Callable[[NDArray[np.intp]], tuple[Any, Any]]  # some lines' quantities and money, or None


class _Stretch(NamedTuple):
    """Some baskets, as `collect` gives them."""

    rows: slice
    offsets: NDArray[np.int64]
    codes: Codes
    old_codes: Codes
    amounts: list[Any]


def baskets_of_lines(
    offsets: NDArray[np.int64], order: Codes, items: Field, amounts_of: Amounts, runner: Runner
) -> Baskets:
    """Basket `i` has the lines `order[offsets[i]:offsets[i + 1]]`. `order` is overwritten."""
    size = max(STRETCH, len(items.values))  # `collect` clears a table of the items each time
    cuts = sorted(
        {*np.searchsorted(offsets, range(0, len(order), size)).tolist(), len(offsets) - 1}
    )
    ends = np.zeros_like(offsets)
    sums = [None if each is None else np.empty(len(order)) for each in amounts_of(np.arange(0))]
    new_by_old, olds = np.full(len(items.values), EMPTY, np.int32), [np.empty(0, np.int32)]
    n_labels = 0

    def merge(rows: slice) -> _Stretch:
        own = offsets[rows.start : rows.stop + 1]
        lines = order[own[0] : own[-1]].astype(np.intp)
        merged = collect(own - own[0], items.codes[lines], len(items.values), *amounts_of(lines))
        return _Stretch(rows, *merged[:3], list(merged[3:]))

    def add_items(part: _Stretch) -> _Stretch:
        nonlocal n_labels
        olds.append(unseen := part.old_codes[new_by_old[part.old_codes] == EMPTY])
        new_by_old[unseen] = np.arange(n_labels, n_labels := n_labels + len(unseen))
        start = ends[part.rows.start]
        ends[part.rows.start : part.rows.stop + 1] = start + part.offsets
        # The entries never overtake the lines, so they can take their place.
        order[start : start + len(part.codes)] = new_by_old[part.old_codes].take(part.codes)
        return part

    def add_amounts(which: int, part: _Stretch) -> _Stretch:
        if (column := sums[which]) is not None:
            column[ends[part.rows.start] : ends[part.rows.stop]] = part.amounts[which]
        return part

    tasks = ((slice(start, stop), stop - start) for start, stop in pairwise(cuts))
    adders = [partial(add_amounts, which) for which in range(len(sums))]
    runner.in_order(tasks, merge, [add_items, *adders], "Grouping lines", len(offsets) - 1)
    quantities, money = (None if each is None else each[: ends[-1]] for each in sums)
    if quantities is not None and quantities.min(initial=1) == 1 == quantities.max(initial=1):
        quantities = None
    labels = take(items.values, np.concatenate(olds))
    return Baskets(ends, order[: ends[-1]], labels, quantities, money=money)
