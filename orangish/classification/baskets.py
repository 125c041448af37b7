"""Baskets as a model's input. An item is a feature with one value: that a basket holds it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from orangish.classification.features import UNSEEN, Feature
from orangish.common.fields import Field
from orangish.data import Discrete, Table
from orangish.engine.classification.conditions import Codes
from orangish.engine.classification.search import chi_squared
from orangish.engine.lists import Positions

_MOST_ITEMS = 250


def item_features(table: Table, rows: Positions, classes: Positions) -> list[Feature]:
    """The items that are most correlated with a class, in the order of their names."""
    baskets, sizes = table.store.baskets, np.bincount(classes)
    labels = baskets.vocabulary.labels
    counts = np.column_stack(
        [
            baskets.rows.take(rows[classes == each]).item_counts(len(labels))
            for each in range(len(sizes))
        ]
    )
    strengths = chi_squared(counts, counts.sum(axis=1, keepdims=True), sizes, len(rows)).max(axis=1)
    sold = sorted(
        np.flatnonzero(counts.any(axis=1)).tolist(),
        key=lambda item: (-strengths[item], str(labels[item])),
    )
    chosen = sorted((labels[item] for item in sold[:_MOST_ITEMS]), key=str)
    return [Feature(label, "item", Discrete(str(label), ["held"])) for label in chosen]


def item_codes(features: Sequence[Feature], table: Table) -> Codes:
    baskets, names = table.store.baskets, Discrete("", [each.column for each in features])
    labels = Field(np.arange(len(baskets.vocabulary), dtype=np.int32), baskets.vocabulary.labels)
    held = baskets.rows.recoded(Feature("", "value", names).codes(labels))
    codes = np.full((len(features), len(table)), UNSEEN, np.int32)
    codes[held.items, held.owners()] = 0
    return codes
