"""Rules about the same items, grouped under the first of them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from typing import cast

import numpy as np

from orangish.rules.arrays import RuleArrays


def families(arrays: RuleArrays, asked_for: Collection[Hashable] = ()) -> list[list[int]]:
    """The positions of each family's rules.

    Every rule has one of the items that were `asked_for`, so those tie only rules with no other.
    """
    vocabulary, subjects = arrays.vocabulary, arrays.vocabulary.subjects.tolist()
    classes = set(vocabulary.class_items() if vocabulary.scheme == "values" else ())
    is_range = (np.bincount(subjects)[subjects] > 1).tolist() if vocabulary.has_ranges else None
    asked = {subjects[item] for item in map(vocabulary.find, asked_for) if item is not None}
    sides = (arrays.sides.take(each).tuples(subjects) for each in (arrays.left, arrays.right))
    found: list[list[int]] = []
    family_of: dict[Hashable, int] = {}  # for the items of each family's first rule
    for position, (left, right) in enumerate(zip(*sides, strict=True)):
        predicted = classes.intersection(right)
        items = (
            [*left, *(item for item in right if item not in predicted)]
            if predicted
            else left + right
        )
        keys: Sequence[Hashable] = (
            asked and [item for item in items if item not in asked]
        ) or items
        if predicted and is_range:  # low values may speak for one class, and high ones for another
            keys = [(key, *predicted) if is_range[cast(int, key)] else key for key in keys]
        family = min((family_of[key] for key in keys if key in family_of), default=len(found))
        if family == len(found):
            found.append([])
            family_of.update(dict.fromkeys(keys, family))
        found[family].append(position)
    return found
