"""What a user is told when a search with a support threshold finds too much."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from orangish.engine.itemsets.query import RESULT_LIMIT, ItemsetTooLong, LimitExceeded
from orangish.engine.rules.generation import TooManyToWeigh
from orangish.errors import TooManyResults, option


@contextmanager
def refusing_too_many(results: str, limit: int | None, advice: Callable[[], str]) -> Iterator[None]:
    """`limit` is the user's `result_limit`, or None where there is no such option."""

    def most() -> str:
        return f"the limit of {RESULT_LIMIT:,}" if limit is None else option("result_limit", limit)

    try:
        yield
    except TooManyToWeigh:
        cause = "Far more rules than " + most() + " would have to be weighed against "
        raise TooManyResults(cause + option("thresholds") + ". " + advice()) from None
    except LimitExceeded:
        cause = f"There are more {results} than " + most()
        raise TooManyResults(cause + ". " + advice()) from None
    except MemoryError:
        raise TooManyResults(f"There are more {results} than fit in memory. " + advice()) from None
    except ItemsetTooLong as error:
        depth = f"The search reached {results} of over {error.args[0]:,} items, its limit. "
        raise TooManyResults(depth + advice()) from None


def raise_threshold(support: float, min_count: float | None) -> str:
    if min_count is None:
        return "Raise " + option("support") + f" (now {support:g})"
    return (
        "Raise "
        + option("min_count")
        + f" (now {min_count:,}), which replaces "
        + option("support")
    )


def lower_size(max_size: int | None, min_size: int | None = None) -> str:
    if min_size and (min_size == max_size or (min_size > 2 and not max_size)):
        return "keep only the commonest with " + option("max_item_sets")
    if max_size:
        return "lower " + option("max_size") + f" (now {max_size})"
    return "set " + option("max_size", 2) + " or 3"
