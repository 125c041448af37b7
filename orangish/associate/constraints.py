"""An inducer's options, put in the engine's terms: masks over items, and quotas."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property

import attrs
import numpy as np

from orangish.engine.itemsets.query import Query, Quota
from orangish.engine.lists import Mask
from orangish.engine.rules.generation import RuleQuery
from orangish.errors import InvalidValue, option
from orangish.items.vocabulary import Vocabulary


@attrs.frozen(eq=False, slots=False)
class Constraints:
    """The options that name items, as masks. Each is resolved only when it is first needed."""

    vocabulary: Vocabulary
    left_from: Iterable[Hashable] | None
    right_from: Iterable[Hashable] | None
    excluding: Iterable[Hashable] | None
    class_on_right: bool

    @cached_property
    def allowed(self) -> Mask:
        if not self.excluding:
            return np.ones(len(self.vocabulary), np.bool_)
        return ~self._named(self.excluding, "excluding")

    @cached_property
    def on_left(self) -> Mask:
        on_left = self._allowed_among(self.left_from, "left_from")
        return on_left & ~self._is_class if self.class_on_right else on_left

    @cached_property
    def on_right(self) -> Mask:
        on_right = self._allowed_among(self.right_from, "right_from")
        return on_right & self._is_class if self.class_on_right else on_right

    @property
    def _is_class(self) -> Mask:
        return np.isin(np.arange(len(self.vocabulary)), self.vocabulary.class_items())

    def _allowed_among(self, labels: Iterable[Hashable] | None, name: str) -> Mask:
        return self.allowed if labels is None else self.allowed & self._named(labels, name)

    def _named(self, labels: Iterable[Hashable], name: str) -> Mask:
        mask = np.zeros(len(self.vocabulary), np.bool_)
        mask[self.vocabulary.resolve(labels, name)] = True
        return mask


def containing_masks(vocabulary: Vocabulary, labels: Iterable[Hashable]) -> list[Mask]:
    """For each label, the items of which one must be held. They do not overlap."""
    choices = {frozenset(vocabulary.resolve([label], "containing").tolist()) for label in labels}
    columns = [choice for choice in choices if len(choice) > 1]
    choices -= {column for column in columns if any(other < column for other in choices)}
    return [np.isin(np.arange(len(vocabulary)), list(choice)) for choice in choices]


def containing_quotas(vocabulary: Vocabulary, labels: Iterable[Hashable]) -> tuple[Quota, ...]:
    """One quota serves for all labels of which an itemset can hold just one item."""
    if not labels:
        return ()
    masks = containing_masks(vocabulary, labels)
    # Two ranges of one column could stand in for another label, so such a column needs its own.
    own = [mask for mask in masks if vocabulary.has_ranges and mask.sum() > 1]
    if len(own) > 1:
        raise InvalidValue("With ranges, " + option("containing") + " takes items, and one column.")
    shared = [mask for mask in masks if not any(mask is each for each in own)]
    together = [Quota(np.any(shared, axis=0), least=len(shared))] if shared else []
    return (*together, *(Quota(mask, least=1) for mask in own))


def narrowed_to_rules(query: Query, rules: RuleQuery) -> Query:
    """Ask only for the itemsets that can be split into sides as the rules must be."""
    if rules.on_left is rules.on_right and not (rules.max_left or rules.max_right):
        return query
    allowed = rules.on_left | rules.on_right
    quotas, size = list(query.quotas), 0
    for own, other, most in (
        (rules.on_left, rules.on_right, rules.max_left),
        (rules.on_right, rules.on_left, rules.max_right),
    ):
        if (own != allowed).any():
            quotas.append(Quota(own, least=1))
        if most is not None and (own & ~other).any():
            quotas.append(Quota(own & ~other, most=most))
        size += min(int(own.sum()), most or len(own))
    max_size = query.max_size
    if 0 < size < allowed.sum():
        max_size = min(size, max_size or size)
    return attrs.evolve(query, allowed=allowed, quotas=tuple(quotas), max_size=max_size)
