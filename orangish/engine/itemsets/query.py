"""What a search for itemsets is asked, and what it answers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import Counts, ItemLists, Mask, Positions
from orangish.engine.materialize import make_frozensets

Kind = Literal["frequent", "closed", "maximal", "generators"]

RESULT_LIMIT = 50_000_000  # the default for the most itemsets or rules in a result
# A search holds sets that only lead to results, so it may hold this many whatever its limit.
MOST_HELD = RESULT_LIMIT

_TUPLES_AT_ONCE = 1 << 12


class LimitExceeded(Exception):
    """A search found more than it was allowed to. Callers know what to advise."""


class ItemsetTooLong(Exception):
    """A search reached an itemset of more items than its argument, which is as deep as it goes."""


def least_count(threshold: float, divisor: float, total: int) -> int:
    """The least count from 1 up for which `count / divisor` meets the threshold.

    If not even `total` does, the answer is one more than that.
    """
    if not total or total / divisor < threshold:
        return total + 1
    # The product may be rounded either way, so the division has the last word.
    count = max(math.ceil(threshold * divisor), 1)
    while count > 1 and (count - 1) / divisor >= threshold:
        count -= 1
    while count / divisor < threshold:
        count += 1
    return count


def count_threshold(support: float, min_count: float | None, total: int, scale: float = 1) -> int:
    """The engine's least count for a user's `min_count` or, if there is none, `support`."""
    if min_count is None:
        return least_count(support, total, total)
    return least_count(min_count, scale, total)


@attrs.frozen(eq=False)
class Quota:
    """An itemset holds at least and at most this many of the member items."""

    members: Mask
    least: int = 0
    most: int | None = None


@attrs.frozen(eq=False)
class Query:
    """A kind is judged among the frequent sets of allowed items; the other fields then select."""

    min_count: int  # 1 or more
    allowed: Mask  # by item
    limit: int
    kind: Kind = "frequent"
    min_size: int = 0
    max_size: int | None = None
    quotas: tuple[Quota, ...] = ()
    implied: ItemLists | None = None  # by item, those that never join it in a set
    floor: int = 0  # a count that maximal sets must reach, without changing which are maximal

    def quotas_with_size(self) -> tuple[Quota, ...]:
        """The quotas as kernels take them: none, or first the one on size."""
        if self.min_size <= 1 and self.max_size is None and not self.quotas and not self.implied:
            return ()
        least = self.min_size if self.min_size > 1 else 0
        return (Quota(np.ones_like(self.allowed), least, self.max_size), *self.quotas)

    def with_count_at_least(self, count: int) -> Query:
        if self.kind == "maximal":
            return attrs.evolve(self, floor=count)
        return attrs.evolve(self, min_count=count)


@attrs.frozen(eq=False)
class FoundSets:
    """Itemsets with their counts. They are turned into lists of items only when asked for."""

    store: PrefixTree | ItemLists
    counts: Counts
    chosen: Positions | None = None  # which of the store's sets; None for all, in order

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def positions(self) -> Positions:
        return np.arange(len(self)) if self.chosen is None else self.chosen

    def sets(self) -> ItemLists:
        return self.store.take(self.positions)

    def sizes(self) -> Positions:
        sizes = self.store.sizes() if isinstance(self.store, PrefixTree) else self.store.sizes
        return sizes[self.positions]

    def tuples(self, labels: Sequence[Any]) -> Iterator[list[tuple[Any, ...]]]:
        """The sets as tuples of labels, some thousands at a time."""
        for start in range(0, len(self), _TUPLES_AT_ONCE):
            positions = np.arange(start, min(start + _TUPLES_AT_ONCE, len(self)))
            yield self.take(positions).sets().tuples(labels)

    def frozensets(self, labels: Sequence[Any]) -> NDArray[Any]:
        return np.concatenate([np.empty(0, object), *map(make_frozensets, self.tuples(labels))])

    def take(self, positions: Positions) -> FoundSets:
        chosen = positions if self.chosen is None else self.chosen[positions]
        return FoundSets(self.store, self.counts[positions], chosen)
