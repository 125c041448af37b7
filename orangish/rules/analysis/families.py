"""Rules about the same items, grouped under the first of them."""

from __future__ import annotations

import numpy as np

from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.sequence_vocabulary import SequenceVocabulary
from orangish.items.vocabulary import NO_ITEM
from orangish.rules.arrays import RuleArrays


def families(arrays: RuleArrays) -> list[list[int]]:
    """The positions of each family's rules. Ranges of one column count as the same item."""
    vocabulary = arrays.vocabulary
    subjects = np.arange(len(vocabulary))
    if isinstance(vocabulary, SequenceVocabulary):
        subjects = vocabulary.column_of_item.astype(int)
    if isinstance(vocabulary, ColumnVocabulary) and vocabulary.has_ranges:
        columns = vocabulary.column_of_item
        is_range = np.array([getattr(each, "as_ranges", False) for each in vocabulary.columns])
        subjects = np.where(is_range[columns], vocabulary.starts[columns], subjects)
    on_right = subjects.copy()
    if getattr(vocabulary, "scheme", None) == "values":
        on_right[list(vocabulary.class_items())] = NO_ITEM
    lefts, rights = arrays.sides.take(arrays.left), arrays.sides.take(arrays.right)
    itemsets = lefts.recoded(subjects).side_by_side(rights.recoded(on_right))
    found: list[list[int]] = []
    family_of: dict[int, int] = {}  # for the items of each family's first rule
    for position, items in enumerate(itemsets.tuples(range(len(vocabulary)))):
        family = min((family_of[item] for item in items if item in family_of), default=len(found))
        if family == len(found):
            found.append([])
            family_of.update(dict.fromkeys(items, family))
        found[family].append(position)
    return found
