"""What a user is told when a search with a support threshold finds too much."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from orangish.engine.itemsets.query import ItemsetTooLong, LimitExceeded
from orangish.errors import TooManyResults, option


@contextmanager
def refusing_too_many(results: str, limit: int, advice: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except LimitExceeded:
        cause = f"There are more {results} than " + option("result_limit", limit)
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


def lower_size(max_size: int | None) -> str:
    if max_size:
        return "lower " + option("max_size") + f" (now {max_size})"
    return "set " + option("max_size", 2) + " or 3"
