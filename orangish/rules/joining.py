"""One vocabulary and one set of arrays for rules that came from different places."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from orangish.common.fields import joined_fields
from orangish.engine.lists import ItemLists, offsets_of
from orangish.errors import InvalidValue
from orangish.items.vocabulary import Vocabulary
from orangish.rules.arrays import RuleArrays, one_if_equal
from orangish.rules.kinds import BASKETS, kind_of


def common_vocabulary(candidates: Iterable[Vocabulary], labels: Sequence[Hashable]) -> Vocabulary:
    """A vocabulary that has all the labels, for rules that had these."""
    candidates = [each for each in dict.fromkeys(candidates) if len(each)]
    kind, *others = set(map(kind_of, candidates)) or [BASKETS]
    if others:
        raise InvalidValue(
            "Sequential rules and those about baskets cannot be applied or saved as one. Keep "
            "these lists apart, or export them to .csv."
        )
    return kind.vocabulary_for(labels, candidates)


def joined(parts: Sequence[RuleArrays]) -> RuleArrays:
    """The rules of one or more parts, in order. Stored examples stay if all parts share them."""
    if len(parts) == 1:
        return parts[0]
    parts = [part.compact() for part in parts]
    vocabulary = parts[0].vocabulary
    if any(part.vocabulary is not vocabulary for part in parts):
        labels = [part.vocabulary.labels[item] for part in parts for item in part.used_items()]
        vocabulary = common_vocabulary((part.vocabulary for part in parts), labels)
    pools = [_translated(part, vocabulary) for part in parts]
    placed = list(zip(parts, offsets_of([len(pool) for pool in pools]), strict=False))
    left, right, both, n = map(np.concatenate, zip(*(part.counts for part in parts), strict=True))
    examples, is_tested = parts[0].examples, any(part.tests is not None for part in parts)
    statistics = dict.fromkeys(name for part in parts for name in part.statistics)
    return RuleArrays(
        vocabulary,
        ItemLists.joined(pools),
        np.concatenate([part.left.astype(np.int64) + start for part, start in placed]),
        np.concatenate([part.right.astype(np.int64) + start for part, start in placed]),
        left,
        right,
        both,
        one_if_equal(n),
        examples if all(part.examples is examples for part in parts) else None,
        {name: np.concatenate([part.measure(name) for part in parts]) for name in statistics},
        joined_fields([part.each_test for part in parts]) if is_tested else None,
    )


def _translated(part: RuleArrays, vocabulary: Vocabulary) -> ItemLists:
    if part.vocabulary is vocabulary:
        return part.sides
    used = part.used_items()
    new_item = np.empty(len(part.vocabulary), np.int32)
    new_item[used] = np.array([vocabulary.find(part.vocabulary.labels[item]) for item in used])
    return part.sides.recoded(new_item).normalized()
