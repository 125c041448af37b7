"""Offers as tables: each product's, for a shop's pages, and those for many baskets."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from orangish.common.codes import group
from orangish.data.catalogue import level_named
from orangish.engine.lists import ItemLists, Mask
from orangish.engine.running import Runner
from orangish.items.vocabulary import Vocabulary
from orangish.recommend.model import Model
from orangish.rules.recommendation import Recommendation

Columns = dict[str, list[Any]]


def offer_columns(
    vocabulary: Vocabulary,
    name: str,
    owners: Sequence[Hashable],
    lists: Sequence[Sequence[Recommendation]],
) -> Columns:
    """A line for each offer. The first column, with this name, says what it is for."""
    offers = [offer for each in lists for offer in each]
    counts = {
        count: [getattr(offer.rule, count, np.nan) for offer in offers]
        for count in ("n_applies_left", "n_applies_both")
    }
    columns: Columns = {
        name: [owner for owner, each in zip(owners, lists, strict=True) for _ in each],
        "rank": [rank for each in lists for rank in range(1, len(each) + 1)],
        "offer": [offer.item for offer in offers],
        "score": [offer.score for offer in offers],
        **counts,
        "reason": [offer.reason for offer in offers],
    }
    # Where several codes share a name, the first is given.
    codes = {label: code for code, label in sorted(vocabulary.label_of_code.items(), reverse=True)}
    for key in ("item", "offer") if codes else ():
        if key in columns:
            columns[f"{key}_code"] = [codes.get(label, "") for label in columns[key]]
    return columns


def product_columns(
    model: Model, n: int, is_blocked: Mask | None, across: Hashable, runner: Runner
) -> Columns:
    """The offers for each item alone, the best seller first."""
    n_items, counts = len(model.vocabulary), model.rules.n_with_feature
    is_blocked = np.zeros(n_items, bool) if is_blocked is None else is_blocked
    groups = np.full(n_items, -1, np.int32)  # an item in no group differs from all
    if across is not None:
        groups = level_named(model.vocabulary, across)[1].codes
    members = ItemLists(*group(groups + 1, groups.max() + 2))
    found = dict[int, list[Recommendation]]()
    for code in np.flatnonzero(members.sizes).tolist():
        items = members[code]
        blocked = is_blocked | ((groups == code - 1) & (groups >= 0))
        rows, nobody = ItemLists(np.arange(len(items) + 1), items), np.full_like(items, -1)
        found |= zip(items.tolist(), model.for_many(rows, n, blocked, nobody, runner), strict=True)
    order = np.argsort(counts[:n_items], kind="stable")[::-1].tolist()
    labels = [model.vocabulary.labels[item] for item in order]
    return offer_columns(model.vocabulary, "item", labels, [found[item] for item in order])
