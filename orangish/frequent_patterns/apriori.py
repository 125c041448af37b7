"""mlxtend's `apriori`, which its users also import from a module of that name."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from orangish.common.memory import within_memory
from orangish.frequent_patterns.itemsets import mined_frame
from orangish.frequent_patterns.messages import PROGRESS

if TYPE_CHECKING:
    from pandas import DataFrame


@within_memory
def apriori(
    df: DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> DataFrame:
    """The frequent itemsets of a one-hot frame, shortest first.

    Parameters
    ----------
    df : pandas.DataFrame
        A column for each item, dense or sparse, of True and False or of 1 and 0.
    min_support : float
        Least share of the rows, above 0.
    use_colnames : bool
        Name the items by their columns, rather than by position.
    max_len : int, optional
        Most items in an itemset.
    verbose : int
        Print mlxtend's line of progress for each size, as it does with `low_memory`.
    low_memory, n_jobs
        Accepted, and of no effect.

    Returns
    -------
    pandas.DataFrame
        ``support`` and ``itemsets``, which are frozensets.

    Examples
    --------
    >>> import pandas as pd
    >>> df = pd.DataFrame({"gin": [True, True], "tonic": [True, False]})
    >>> apriori(df, min_support=0.6, use_colnames=True).to_dict("list")
    {'support': [1.0], 'itemsets': [frozenset({'gin'})]}
    """
    found = mined_frame(df, "frequent", min_support, False, use_colnames, max_len)
    if verbose:  # mlxtend's figure counts each itemset's items, and one more for its support
        sizes = Counter(map(len, found["itemsets"])).items()
        print("".join(PROGRESS.format(n * (size + 1), size) for size, n in sizes if size > 1))
    return found
