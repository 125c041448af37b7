"""Hiding an item of each basket, and asking for offers for many baskets."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import ItemLists, Items
from orangish.engine.recommending.offers import Offers
from orangish.engine.running import Runner

_BASKETS_PER_TASK = 1000


def with_one_hidden(rows: ItemLists) -> tuple[ItemLists, Items]:
    """The rows without one of their items each, which a fixed seed picks; and those items."""
    places = rows.offsets[:-1] + np.random.default_rng(0).integers(rows.sizes)
    given = ItemLists(rows.offsets - np.arange(len(rows) + 1), np.delete(rows.items, places))
    return given, rows.items[places]


def best_offers(offers: Offers, rows: ItemLists, n: int, runner: Runner) -> list[NDArray[Any]]:
    """`Offers.best`, on threads."""
    starts = range(0, max(len(rows), 1), _BASKETS_PER_TASK)
    tasks = [rows.offsets[start : start + _BASKETS_PER_TASK + 1] for start in starts]
    parts = runner.map(lambda: lambda own: offers.best(own, rows.items, n), tasks, "Recommending")
    return list(map(np.concatenate, zip(*parts, strict=True)))
