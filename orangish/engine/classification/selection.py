"""From the rules that a search found to the few that a model keeps."""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np

from orangish.engine.classification.conditions import TrainingRows
from orangish.engine.classification.covering import count_reached, cover, needed
from orangish.engine.classification.search import ClassRules, chi_squared, least_counts
from orangish.engine.control import Control
from orangish.engine.lists import Counts

# A list trusts one rule at a time, so it ranks by a lower bound on confidence than a vote does.
_LIST_Z_SQUARED = 0.5
_VOTE_Z_SQUARED = 0.25
_CRITICAL_CHI_SQUARED = 3.841  # the 5% level
_BROADER_SUPPORTS = [0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64]


@attrs.frozen(eq=False)
class Selection:
    """A model's rules in order, with training rows counted by class."""

    rules: ClassRules
    reached: Counts  # for each rule, the rows that it holds and no earlier rule does
    left_over: Counts  # the rows that no rule holds

    def correct_by_length(self) -> Counts:
        """The rows that a list of the first 0, 1, 2, ... rules and a default class gets right."""
        by_rules = self.reached[np.arange(len(self.rules)), self.rules.classes].cumsum()
        unreached = np.vstack([self.left_over, self.reached[::-1]]).cumsum(axis=0)[::-1]
        return np.asarray(np.r_[0, by_rules] + unreached.max(axis=1))

    def first(self, n: int) -> Selection:
        left_over = self.left_over + self.reached[n:].sum(axis=0)
        return Selection(self.rules[:n], self.reached[:n], left_over)

    def at_fewest_errors(self) -> Selection:
        return self.first(int(self.correct_by_length().argmax()))


@attrs.frozen(eq=False)
class Selector:
    """Keeps rules for the training rows that they cover."""

    rows: TrainingRows
    support: float
    max_rules: int | None
    control: Control

    def decision_list(self, found: ClassRules) -> Selection:
        """CBA's classifier: cover each row once, with the best rules first."""
        ranked = found.ranked(_LIST_Z_SQUARED, self.rows.class_sizes)
        whole = self._covering(ranked, self.support)
        if self.max_rules is None or len(whole.rules) <= self.max_rules:
            return whole
        return self._best_short(ranked, self.max_rules, self._pruned).at_fewest_errors()

    def voters(self, found: ClassRules, depth: int) -> Selection:
        """CMAR's classifier: cover each row `depth` times with correlated rules."""
        sizes = self.rows.class_sizes
        strength = chi_squared(found.correct, found.covered, sizes[found.classes], sizes.sum())
        has_say = (strength >= _CRITICAL_CHI_SQUARED) & (vote_weights(found, len(sizes)) > 0)
        ranked = found[has_say].ranked(_VOTE_Z_SQUARED, sizes)
        depth = min(depth, len(ranked) + 1)
        while True:
            whole = self._covering(ranked, self.support, depth)
            if self.max_rules is None or len(whole.rules) <= self.max_rules:
                return whole
            if depth == 1:
                return self._best_short(ranked, self.max_rules, lambda selection: selection)
            depth //= 2

    def _covering(self, ranked: ClassRules, support: float, depth: int = 1) -> Selection:
        bits, starts, sizes = self.rows.bits, self.rows.starts, self.rows.class_sizes
        least = least_counts(sizes, support)
        layers = cover(bits, starts, ranked.bodies, ranked.classes, least, depth, self.control)
        rules = ranked[layers >= 0]
        reached = count_reached(bits, starts, rules.bodies, self.control)
        return Selection(rules, reached, sizes - reached.sum(axis=0))

    def _best_short(
        self, ranked: ClassRules, length: int, shortened: Callable[[Selection], Selection]
    ) -> Selection:
        """The top of a long list holds few rows, so try lists of ever broader rules as well."""
        supports = [self.support, *(each for each in _BROADER_SUPPORTS if each > self.support)]
        lists = (shortened(self._covering(ranked, each)).first(length) for each in supports[::-1])
        return max(lists, key=lambda selection: selection.correct_by_length()[-1])

    def _pruned(self, selection: Selection) -> Selection:
        """The list without the rules whose rows the rest of it gets right as often."""
        selection = selection.at_fewest_errors()
        rules, default = selection.rules, int(selection.left_over.argmax())
        bits, starts = self.rows.bits, self.rows.starts
        kept = needed(bits, starts, rules.bodies, rules.classes, default, self.control)
        return self._covering(rules[kept], 0)  # other rows now reach the rules that stay


def vote_weights(rules: ClassRules, n_classes: int) -> Counts:
    """The smoothed log odds of a rule's class against any one other class.

    They are whole hundredths, so that printed weights add up to exactly the model's votes.
    """
    odds = (rules.correct + 1) / (rules.covered - rules.correct + 1) * (n_classes - 1)
    return np.asarray(np.rint(100 * np.log(odds)), np.int64)
