"""`high_utility_itemsets`: the sets of items on which the most money was spent."""

from __future__ import annotations

import numpy as np

from orangish.associate.options import Labels
from orangish.associate.refusals import lower_size, refusing_too_many
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.data.arguments import Rows, as_table
from orangish.data.encoding import transactions_of
from orangish.engine.itemsets.query import RESULT_LIMIT, FoundSets, count_threshold
from orangish.engine.itemsets.utility import UtilityQuery, high_utility
from orangish.engine.itemsets.utility_search import TooMuchWork
from orangish.engine.running import Runner
from orangish.errors import InvalidValue, TooManyResults, option
from orangish.items.charges import notes_on_charges
from orangish.rules.itemsets import Itemsets


@within_memory
def high_utility_itemsets(
    data: Rows,
    k: int = 100,
    min_utility: float | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    min_count: float = 1,
    *,
    excluding: Labels | None = None,
    result_limit: int = RESULT_LIMIT,
    threads: int | None = None,
    progress: bool | None = None,
) -> Itemsets:
    """The itemsets with the greatest `utility`, the best first. Ties go to the smaller set.

    A set's utility is the money of its items, summed over the baskets that hold them all. Without
    money it is their quantity. The search is exact, also where some amounts are negative.

    Parameters
    ----------
    data : Table or list of baskets
        A table's weights multiply its baskets' money and counts.
    k : int, default 100
        How many sets to return, unless there is a `min_utility`.
    min_utility : float, optional
        Return all the sets that reach this.
    min_size, max_size : int, optional
        The fewest and most items. Where baskets are long, the search needs a `max_size`.
    min_count : int, default 1
        Fewest baskets that hold the set. Raise it so that one huge order makes no result.
    excluding : collection of labels, optional
        Items, or groups of a catalogue, to ignore.
    result_limit : int, default 50,000,000
        More sets than this raise `TooManyResults`. So does a search of over a few seconds for each
        million lines. A higher limit allows a longer one, in proportion.
    threads, progress
        As for the inducers.

    Examples
    --------
    >>> from orangish import read
    >>> high_utility_itemsets(read("bakery"), k=1, min_size=2).labels()
    [('Sourdough loaf', 'Coffee')]
    """
    runner = Runner.checked(threads, progress)
    limit = checks.whole_number("result_limit", result_limit)
    k, min_size = checks.whole_number("k", k), checks.whole_number("min_size", min_size)
    min_utility = checks.optional(checks.number)("min_utility", min_utility)
    max_size = checks.optional(checks.whole_number)("max_size", max_size)
    min_count = checks.count("min_count", min_count)
    if max_size and min_size > max_size:
        raise InvalidValue(
            option("min_size", min_size) + " is above " + option("max_size", max_size) + "."
        )
    table = as_table(data, runner)
    if table.domain.variables or table.store.baskets.vocabulary.implied is not None:
        raise InvalidValue(
            "Utility is the money or quantity of the items in baskets, at one level. This "
            "table has " + ("columns." if table.domain.variables else "several levels.")
        )
    mined = whole = transactions_of(table.store, "presence")
    if labels := checks.labels("excluding", () if excluding is None else excluding):
        mined = mined.without(mined.vocabulary.resolve(labels, "excluding"))
    if (weights := mined.weights) is not None:
        mined, weights = mined.take(np.flatnonzero(weights)), weights[weights > 0]
    notes = list(table.notes)
    if (amounts := mined.entry_columns.get("money")) is None:
        amounts = mined.entry_columns.get("quantity", np.ones(len(mined.rows.items)))
        notes.append("The data has no money, so utility is the quantity of the items.")
    if weights is not None:
        amounts = amounts * mined.row_columns["weight"].repeat(mined.rows.sizes)
    least = count_threshold(0, min_count, whole.total, whole.scale.factor or 1)
    if weights is not None and min_count == 1:  # the default asks only that the set occurs
        least = 1
    query = UtilityQuery(k, min_utility, least, min_size, max_size, limit)

    def advice() -> str:
        bar = "lower " + option("k") if min_utility is None else "raise " + option("min_utility")
        return (
            "To narrow it, "
            + lower_size(max_size)
            + ", "
            + bar
            + ", or raise "
            + option("min_count")
            + "."
        )

    with refusing_too_many("itemsets", limit, advice):
        try:
            sets, counts, utilities = high_utility(
                mined.rows, np.nan_to_num(amounts), weights, query, runner
            )
        except TooMuchWork:
            raise TooManyResults(
                "The search would take too long, since long baskets hold very many sets. "
                + advice()
            ) from None
    best = sets.take(np.arange(min(len(sets), 100))).items.tolist()
    notes += notes_on_charges(mined.vocabulary.labels[item] for item in best)
    found = FoundSets(sets, counts)
    return Itemsets(
        found, mined.vocabulary, whole.total, notes, whole.scale, {"utility": utilities}
    )
