"""A recommender as ordinary rules with a weight each, which is also how it is saved.

Each item also has a rule with an empty left side, which holds its count and its base score.
"""

from __future__ import annotations

import numpy as np

from orangish.engine.lists import ItemLists, offsets_of
from orangish.engine.recommending.fitting import WeightedRules, members_of, partners_in
from orangish.items.vocabulary import Vocabulary
from orangish.rules.arrays import RuleArrays

WEIGHT = "weight"


def as_arrays(model: WeightedRules, vocabulary: Vocabulary) -> RuleArrays:
    """The weighted rules in the model's order, and after them those of the items."""
    n_items, n_rows = len(vocabulary), model.n_rows
    counts = np.append(model.n_with_feature, n_rows)
    members, items = members_of(model.partners), np.arange(n_items, dtype=np.int32)
    sizes = np.r_[np.ones(n_items), np.full(len(members) - n_items, 2), 0]
    sides = ItemLists(offsets_of(sizes.astype(np.int64)), np.r_[items, members[n_items:].ravel()])
    left = np.concatenate([model.targets.owners(), np.full(n_items, len(members))], dtype=np.int32)
    right = np.r_[model.targets.items, items]
    both = np.r_[model.n_both, counts[:n_items]]
    weights = {WEIGHT: np.r_[model.weights, model.popularity * counts[:n_items] / n_rows]}
    return RuleArrays(
        vocabulary, sides, left, right, counts[left], counts[right], both, n_rows, None, weights
    )


def rules_of(arrays: RuleArrays) -> WeightedRules:
    """Raises ValueError if `as_arrays` cannot have made these. The kernels trust the result."""
    n_items, lefts = len(arrays.vocabulary), arrays.sides.take(arrays.left)
    rights, n_weighted = arrays.sides.take(arrays.right), len(arrays) - n_items
    sizes, weights = lefts.sizes, arrays.statistics[WEIGHT][:n_weighted]
    is_shaped = n_weighted >= 0 and (rights.sizes == 1).all() and not sizes[n_weighted:].any()
    if not (is_shaped and np.isin(sizes[:n_weighted], (1, 2)).all() and np.isfinite(weights).all()):
        raise ValueError("its rules are not those of a recommender")
    firsts, lasts = (
        lefts.items[lefts.offsets[:n_weighted]],
        lefts.items[lefts.offsets[1 : n_weighted + 1] - 1],
    )
    features, is_pair = firsts.astype(np.int64), firsts != lasts
    keys, places = np.unique(features[is_pair] * n_items + lasts[is_pair], return_inverse=True)
    features[is_pair] = n_items + places
    if (np.diff(features * n_items + rights.items[:n_weighted]) <= 0).any():
        raise ValueError("its rules are out of order")
    counts = np.zeros(n_items + len(keys), np.int64)
    counts[features] = arrays.n_applies_left[:n_weighted]
    counts[rights.items[n_weighted:]] = arrays.n_applies_both[n_weighted:]
    targets = ItemLists(
        offsets_of(np.bincount(features, minlength=len(counts))), rights.items[:n_weighted]
    )
    partners = partners_in(np.column_stack(np.divmod(keys, max(n_items, 1))), n_items)
    n_both = arrays.n_applies_both[:n_weighted].astype(np.int32)
    popularity = arrays.statistics[WEIGHT][n_weighted:].sum() / max(counts[:n_items].sum(), 1)
    if not 0 <= popularity <= 1:
        raise ValueError("its base scores are out of range")
    n_rows = int(np.max(arrays.n_examples))
    return WeightedRules(
        partners,
        targets,
        weights.astype(np.float32),
        n_both,
        counts,
        n_rows,
        round(popularity * n_rows, 9),
    )
