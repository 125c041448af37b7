"""Hiding an item of each basket, and looking for it among the offers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Codes
from orangish.engine.lists import Counts, ItemLists, Items, Mask, batches
from orangish.engine.recommending.offers import Offers
from orangish.engine.running import Runner

OFFERS_AT_ONCE = 1 << 17
_BASKETS_PER_TASK = 1000


def with_one_hidden(rows: ItemLists) -> tuple[ItemLists, Items]:
    """The rows without one of their items each, which a fixed seed picks; and those items."""
    places = rows.offsets[:-1] + np.random.default_rng(0).integers(rows.sizes)
    given = ItemLists(rows.offsets - np.arange(len(rows) + 1), np.delete(rows.items, places))
    return given, rows.items[places]


def best_offers(
    offers: Offers,
    rows: ItemLists,
    n: int,
    runner: Runner,
    is_blocked: Mask | None = None,
    customers: Codes | None = None,
) -> list[NDArray[Any]]:
    """`Offers.best`, on threads."""

    def serve(start: int) -> tuple[NDArray[Any], ...]:
        end = start + _BASKETS_PER_TASK
        own = None if customers is None else customers[start:end]
        return offers.best(rows.offsets[start : end + 1], rows.items, n, is_blocked, own)

    starts = range(0, max(len(rows), 1), _BASKETS_PER_TASK)
    parts = runner.map(lambda: serve, starts, "Recommending")
    return list(map(np.concatenate, zip(*parts, strict=True)))


def ranks_of_hits(
    offers: Offers,
    given: ItemLists,
    hidden: Items,
    n: int,
    runner: Runner,
    is_blocked: Mask | None = None,
    customers: Codes | None = None,
) -> Counts:
    """From 0, for the baskets whose hidden item is among `n` offers."""
    ranks = []
    for some in batches(np.full(len(given), n), OFFERS_AT_ONCE):
        own = None if customers is None else customers[some]
        found = best_offers(offers, given.take(some), n, runner, is_blocked, own)[0]
        ranks.append(np.nonzero((found == hidden[some, None]) & (found >= 0))[1])
    return np.concatenate(ranks)
