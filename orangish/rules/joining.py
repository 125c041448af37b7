"""One vocabulary and one set of arrays for rules that came from different places."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import ItemLists, Items, offsets_of
from orangish.errors import InvalidValue
from orangish.items.sequence_vocabulary import SequenceVocabulary
from orangish.items.variables import Binned
from orangish.items.vocabulary import Vocabulary
from orangish.rules.arrays import RuleArrays, one_if_equal


def common_vocabulary(candidates: Iterable[Vocabulary], labels: Sequence[Hashable]) -> Vocabulary:
    """The first candidate that has all the labels, or else a vocabulary of just the labels."""
    candidates = list(dict.fromkeys(candidates))
    limits = {getattr(each, "limits", None) for each in candidates if len(each)}
    if len(limits) > 1:
        raise InvalidValue(
            "Sequential rules can be applied or saved together only with others that have the same "
            "limits on time. Keep these lists apart, or export them to .csv."
        )
    if limits and (shared := limits.pop()):
        return SequenceVocabulary.of_steps(dict.fromkeys(labels), shared)
    for vocabulary in candidates:
        if all(vocabulary.find(label) is not None for label in labels):
            return vocabulary
    if any(isinstance(column, Binned) for each in candidates for column in each.columns):
        raise InvalidValue(
            "These rules come from tables with different columns or bins, so they cannot be "
            "applied or saved as one. Keep each table's rules apart, or export them to .csv."
        )
    return Vocabulary.of_labels(dict.fromkeys(labels))


def joined(parts: Sequence[RuleArrays]) -> RuleArrays:
    """The rules of one or more parts, in order. Stored examples stay if all parts share them."""
    if len(parts) == 1:
        return parts[0]
    parts = [part.compact() for part in parts]
    vocabulary = parts[0].vocabulary
    if any(part.vocabulary is not vocabulary for part in parts):
        labels = [part.vocabulary.labels[item] for part in parts for item in used_items(part)]
        vocabulary = common_vocabulary((part.vocabulary for part in parts), labels)
    pools = [_translated(part, vocabulary) for part in parts]
    placed = list(zip(parts, offsets_of([len(pool) for pool in pools]), strict=False))
    left, right, both, n = map(np.concatenate, zip(*(part.counts for part in parts), strict=True))
    examples = parts[0].examples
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
        _joined_statistics(parts),
    )


def _joined_statistics(parts: Sequence[RuleArrays]) -> dict[str, NDArray[np.float64]]:
    names = dict.fromkeys(name for part in parts for name in part.statistics)
    return {
        name: np.concatenate(
            [part.statistics.get(name, np.full(len(part), np.nan)) for part in parts]
        )
        for name in names
    }


def used_items(compact: RuleArrays) -> Items:
    """The items that occur in some rule, ascending."""
    return np.flatnonzero(np.bincount(compact.sides.items)).astype(np.int32)


def _translated(part: RuleArrays, vocabulary: Vocabulary) -> ItemLists:
    if part.vocabulary is vocabulary:
        return part.sides
    used = used_items(part)
    new_item = np.empty(len(part.vocabulary), np.int32)
    new_item[used] = np.array([vocabulary.find(part.vocabulary.labels[item]) for item in used])
    return part.sides.recoded(new_item).normalized()
