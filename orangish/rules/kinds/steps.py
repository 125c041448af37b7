"""The items of sequential rules, whose labels also say at which step they occur."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import attrs
import numpy as np

from orangish.data.sequences import TimeLimits
from orangish.engine.lists import Items, Positions
from orangish.items.vocabulary import Vocabulary


@attrs.frozen
class Earlier:
    """An item that comes so many events before a rule's right side."""

    label: Hashable
    steps: int

    def __str__(self) -> str:
        return f"{self.label}" if self.steps == 1 else f"{self.label} ({self.steps} steps before)"


def plain_label(label: Hashable) -> Hashable:
    return label.label if isinstance(label, Earlier) else label


@attrs.frozen(eq=False, slots=False)
class SequenceVocabulary(Vocabulary):
    """An item at each step of a rule is an item of its own, so that a side is still a set.

    The right side has plain labels, and the left has `Earlier` ones. Items ascend in order of time.
    """

    limits: TimeLimits = attrs.Factory(TimeLimits)

    @classmethod
    def of_steps(cls, labels: Iterable[Hashable], limits: TimeLimits) -> SequenceVocabulary:
        in_time = sorted(labels, key=lambda label: -steps_before(label))
        return cls(in_time, is_ranked=True, limits=limits)

    @cached_property
    def steps(self) -> Items:
        """How many events before the right side each item comes."""
        return np.array(list(map(steps_before, self.labels)), np.int32)

    @cached_property
    def column_of_item(self) -> Items:
        """The same number for an item at every step."""
        first: dict[Hashable, int] = {}
        labels = enumerate(map(plain_label, self.labels))
        return np.array([first.setdefault(label, item) for item, label in labels], np.int32)

    def _taken(
        self, items: Positions, labels: Sequence[Hashable], new_item: Positions
    ) -> Vocabulary:
        return self.of_steps(labels, self.limits)


def steps_before(label: Hashable) -> int:
    return label.steps if isinstance(label, Earlier) else 0
