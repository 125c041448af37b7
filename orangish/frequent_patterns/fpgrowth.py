"""mlxtend's `fpgrowth`, which its users also import from a module of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orangish.common.memory import within_memory
from orangish.frequent_patterns.itemsets import mined_frame

if TYPE_CHECKING:
    from pandas import DataFrame


@within_memory
def fpgrowth(
    df: DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> DataFrame:
    """As `apriori`. With `null_values`, support is among the rows that know all the items."""
    return mined_frame(df, "frequent", min_support, null_values, use_colnames, max_len)
