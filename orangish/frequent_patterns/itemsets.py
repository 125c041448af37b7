"""What mlxtend's four miners share. Their algorithms differ there, but their results do not."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from orangish.associate.refusals import refusing_too_many
from orangish.common import checks
from orangish.engine.interruptible_sort import stable_order
from orangish.engine.itemsets.mining import mine
from orangish.engine.itemsets.query import RESULT_LIMIT, Kind, Query, count_threshold
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.extras import require
from orangish.frequent_patterns.messages import BAD_SUPPORT
from orangish.frequent_patterns.onehot import OneHot, rows_of

if TYPE_CHECKING:
    from pandas import DataFrame


def mined_frame(
    df: DataFrame,
    kind: Kind,
    min_support: float,
    null_values: bool,
    use_colnames: bool,
    max_len: int | None,
) -> DataFrame:
    if not 0 < (share := checks.number("min_support", min_support)) <= 1:
        percent = f" For {share:g}%, give {share / 100:g}." if 1 < share <= 100 else ""
        raise InvalidValue(BAD_SUPPORT.format(min_support) + percent)
    max_size = checks.optional(checks.whole_number)("max_len", max_len or None)
    data = OneHot.of(df, checks.flag("null_values", null_values))
    rows, n_rows, allowed = data.rows, len(data.rows), np.ones(len(data.columns), np.bool_)
    if data.is_unknown is not None:
        # mlxtend's candidates: frequent if unknown cells were present, and of frequent items.
        singles = ItemLists(np.arange(len(allowed) + 1), np.arange(len(allowed)))
        allowed = _supports(data, singles) >= min_support
        rows = rows.side_by_side(rows_of(data.is_unknown))
    query = Query(
        count_threshold(min_support, None, n_rows), allowed, RESULT_LIMIT, kind, max_size=max_size
    )
    with refusing_too_many("itemsets", None, lambda: "Raise min_support, or set max_len."):
        found = mine(rows, None, query, Runner())
    found = found.take(stable_order([found.sizes().astype(np.uint16)]))
    supports = found.counts / n_rows
    if data.is_unknown is not None:
        supports = _supports(data, found.sets())
        found, supports = (
            found.take(kept := np.flatnonzero(supports >= min_support)),
            supports[kept],
        )
    sets = found.frozensets(data.columns if use_colnames else list(range(len(allowed))))
    pd = require("pandas", "orangish.frequent_patterns")
    return pd.DataFrame({"support": supports, "itemsets": sets}, copy=False)


def _supports(data: OneHot, sets: ItemLists) -> np.ndarray:
    return data.count(sets, sets) / np.maximum(data.n_known(sets), 1)
