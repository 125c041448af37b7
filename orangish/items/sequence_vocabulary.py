"""The items of sequential rules, and the limits on time that those rules were counted under."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from datetime import timedelta
from functools import cached_property

import attrs
import numpy as np

from orangish.common.steps import Earlier, plain_label
from orangish.engine.lists import Items, Positions
from orangish.items.vocabulary import Vocabulary

Wait = float | timedelta


@attrs.frozen
class TimeLimits:
    min_gap: Wait | None = None
    max_gap: Wait | None = None
    max_span: Wait | None = None
    counts_events: bool = False  # the data had no times, so the limits are numbers of events


@attrs.frozen(eq=False, slots=False)
class SequenceVocabulary(Vocabulary):
    """An item at each step of a rule is an item of its own, so that a side is still a set.

    The right side has plain labels, and the left has `Earlier` ones. Items ascend in order of time.
    """

    limits: TimeLimits = TimeLimits()

    @classmethod
    def of_steps(cls, labels: Iterable[Hashable], limits: TimeLimits) -> SequenceVocabulary:
        in_time = sorted(labels, key=lambda label: -_steps_before(label))
        return cls(in_time, is_ranked=True, limits=limits)

    @cached_property
    def steps(self) -> Items:
        """How many events before the right side each item comes."""
        return np.array(list(map(_steps_before, self.labels)), np.int32)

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


def _steps_before(label: Hashable) -> int:
    return label.steps if isinstance(label, Earlier) else 0
