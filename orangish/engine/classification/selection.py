"""From ranked rules to the few that an ordered list keeps."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.classification.conditions import TrainingRows
from orangish.engine.classification.covering import count_reached, cover, needed
from orangish.engine.classification.search import ClassRules, least_counts
from orangish.engine.control import Control
from orangish.engine.lists import Counts

_BROADER_SUPPORTS = (0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64)


@attrs.frozen(eq=False)
class Selection:
    """A list's rules in order, with training rows counted by class, and the classes' weights."""

    rules: ClassRules
    reached: Counts  # for each rule, the rows that it holds and no earlier rule does
    left_over: Counts  # the rows that no rule holds
    weights: NDArray[np.float64]

    @classmethod
    def of(
        cls, rules: ClassRules, rows: TrainingRows, weights: NDArray[np.float64], control: Control
    ) -> Selection:
        reached = count_reached(rows.bits, rows.starts, rules.bodies, control)
        return cls(rules, reached, rows.class_sizes - reached.sum(axis=0), weights)

    @property
    def counts(self) -> Counts:
        """A line for each rule, and one for the rows that are left over."""
        return np.vstack([self.reached, self.left_over])

    def correct_by_length(self) -> NDArray[np.float64]:
        """The weight that a list of the first 0, 1, 2, ... rules and a default class gets right."""
        counts = self.counts * self.weights
        by_rules = counts[np.arange(len(self.rules)), self.rules.classes].cumsum()
        return np.asarray(np.r_[0, by_rules] + counts[::-1].cumsum(axis=0)[::-1].max(axis=1))

    def first(self, n: int) -> Selection:
        left_over = self.left_over + self.reached[n:].sum(axis=0)
        return Selection(self.rules[:n], self.reached[:n], left_over, self.weights)

    def at_fewest_errors(self) -> Selection:
        return self.first(int(self.correct_by_length().round(9).argmax()))


@attrs.frozen(eq=False, slots=False)
class Selector:
    """Keeps the best of the rules that were `found` for the training rows that they cover."""

    rows: TrainingRows
    found: ClassRules
    weights: NDArray[np.float64]  # by class
    control: Control
    z_squared: float = 0.5  # the greater, the more a rule's rank suffers for being long or narrow

    @cached_property
    def _ranked(self) -> ClassRules:
        return self.found.ranked(self.z_squared, self.rows.class_sizes, self.weights)

    def whole(self, support: float, max_rules: int | None) -> Selection:
        """Cover each row once. The top of a long list holds few rows, so a short one is broader."""
        whole = self._covering(self._ranked, support)
        if max_rules is None or len(whole.rules) <= max_rules:
            return whole
        lists = (self.pruned(each).first(max_rules) for each in supports_from(support)[::-1])
        return max(lists, key=lambda own: own.correct_by_length()[-1]).at_fewest_errors()

    def pruned(self, support: float) -> Selection:
        """The list without the rules whose rows the rest of it gets right as often."""
        selection = self._covering(self._ranked, support).at_fewest_errors()
        rules, default = selection.rules, int((selection.left_over * self.weights).argmax())
        bits, starts = self.rows.bits, self.rows.starts
        kept = needed(
            bits, starts, rules.bodies, rules.classes, default, self.weights, self.control
        )
        return self._covering(rules[kept], 0)  # other rows now reach the rules that stay

    def _covering(self, ranked: ClassRules, support: float) -> Selection:
        rows, least = self.rows, least_counts(self.rows.class_sizes, support)
        layers = cover(
            rows.bits,
            rows.starts,
            ranked.bodies,
            ranked.classes,
            least,
            1,
            self.weights,
            self.control,
        )
        return Selection.of(ranked[layers >= 0], rows, self.weights, self.control)


def supports_from(least: float) -> list[float]:
    return [least, *(each for each in _BROADER_SUPPORTS if each > least)]
