"""Which items are no longer sold."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import listed, shown
from orangish.engine.lists import ItemLists, Mask
from orangish.errors import option

_GRACE = np.timedelta64(21, "D")  # a best seller that is out of stock for less will be back
_GRACE_IN_TRADING_DAYS, _GRACE_AS_A_SHARE = 15, 0.05
_LEAST_MISSED = 5  # sales; an item that sells as ever has such a gap less than once in 100


def discontinued(rows: ItemLists, times: NDArray[Any], n_items: int) -> Mask:
    """The items that have not sold for long, by their own rates. `rows` are in order of time.

    Time is measured in baskets, so a shop's holidays and a mistyped year change nothing.
    """
    known = times[~np.isnan(times)]
    if not len(known):
        return np.zeros(n_items, bool)
    grace = _grace(known)
    sold = rows.transposed(n_items)
    is_sold = sold.sizes > 0
    firsts, lasts = (
        sold.items[sold.offsets[:-1][is_sold]],
        sold.items[sold.offsets[1:][is_sold] - 1],
    )
    idle = len(rows) - 1 - lasts
    missed = idle * (sold.sizes[is_sold] / (lasts - firsts + grace))
    is_sold[is_sold] = (idle < grace) | (missed < _LEAST_MISSED)
    return ~is_sold


def _grace(times: NDArray[Any]) -> int:
    """How many of the last baskets an item may be missing from, however well it sold."""
    start = times[int((1 - _GRACE_AS_A_SHARE) * len(times))]
    if times.dtype.kind == "M":
        days = np.unique(times.astype("datetime64[D]"))[-_GRACE_IN_TRADING_DAYS:]
        end = times[int(0.999 * (len(times) - 1))]
        start = min(max(start, days[0]), end - _GRACE)
    return int(np.count_nonzero(times >= start))


def notes_on_discontinued(labels: Sequence[Hashable]) -> list[str]:
    if not labels:
        return []
    return [
        f"Not offered, since they seem to be no longer sold: {listed(list(map(shown, labels)))}. "
        "To decide that yourself, list what is in stock as " + option("only") + "."
    ]
