"""Class association rules, found a condition at a time within a budget."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.classification.conditions import ALWAYS, Condition, TrainingRows
from orangish.engine.classification.covering import count_extensions, cover
from orangish.engine.control import Control
from orangish.engine.itemsets.query import least_count
from orangish.engine.lists import Counts, Items, Mask, Positions

# The budget: for each length of rule, the classes share this many bodies with a condition added.
_MOST_TRIALS = 1_000_000
_LEAST_WIDTH = 4  # bodies that a class may extend, whatever that costs

_BEAM_DEPTH = 5  # how many bodies are extended for each row
_BEAM_Z_SQUARED = 2.0


@attrs.frozen(eq=False)
class ClassRules:
    """Rule `i` says that the rows in `bodies[i]` are of class `classes[i]`."""

    bodies: Items  # a row of conditions for each rule, padded with ALWAYS
    classes: Counts
    correct: Counts  # rows in the body that are of the class
    covered: Counts  # all rows in the body

    @classmethod
    def joined(cls, parts: Sequence[ClassRules]) -> ClassRules:
        columns = zip(*(attrs.astuple(part, recurse=False) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, chosen: Positions | Mask | slice) -> ClassRules:
        return ClassRules(*(array[chosen] for array in attrs.astuple(self, recurse=False)))

    def confidence_bound(self, z_squared: float) -> NDArray[np.float64]:
        """Wilson's lower bound on the confidence, where each condition adds this much to z².

        Long rules are picked from more candidates, so more of their confidence is luck.
        """
        z2 = z_squared * np.count_nonzero(self.bodies, axis=1)
        variance = self.correct * (1 - self.correct / self.covered)
        margin = np.sqrt(z2 * (variance + z2 / 4))
        return np.asarray((self.correct + z2 / 2 - margin) / (self.covered + z2))

    def ranked(self, z_squared: float, class_sizes: Counts, weights: Any = 1) -> ClassRules:
        """Best first, by the odds of `confidence_bound` over the root of the class's own odds.

        By confidence alone, broad rules of a common class would take the rows of a rare one.
        """
        bound = self.confidence_bound(z_squared)
        class_odds = class_sizes / (class_sizes.sum() - class_sizes)
        scores = bound / (1 - bound) / np.sqrt(class_odds / weights)[self.classes]
        return self[np.argsort(-scores, kind="stable")]


def chi_squared(correct: Any, covered: Any, class_size: Any, total: int) -> NDArray[np.float64]:
    """The statistic of body against class; 0 where either holds no row or all of them."""
    covered, class_size = np.asarray(covered, float), np.asarray(class_size, float)
    margins = covered * (total - covered) * class_size * (total - class_size)
    return np.asarray(
        total * (correct * total - covered * class_size) ** 2 / np.maximum(margins, 1)
    )


def least_counts(class_sizes: Counts, support: float) -> Counts:
    """For each class, the fewest of its rows that meet `support`; two, unless it has only one."""
    least = [least_count(support, size, size) for size in class_sizes.tolist()]
    return np.asarray(np.maximum(least, np.minimum(class_sizes, 2)), np.int64)


@attrs.frozen(eq=False, slots=False)
class RuleSearch:
    """Tries every condition, then pairs, then extends only the best few bodies for each row."""

    rows: TrainingRows
    conditions: Sequence[Condition]
    support: float  # as a share of the rule's class
    confidence: float
    max_size: int
    control: Control

    def run(self) -> ClassRules:
        """The rules found that reach the confidence, and beat their class's share of the rows."""
        sizes = self.rows.class_sizes
        parts = []
        for label, least in enumerate(least_counts(sizes, self.support).tolist()):
            for found in self._levels(label, least):
                confidence = found.correct / found.covered
                is_lifted = confidence > sizes[label] / sizes.sum()
                parts.append(found[is_lifted & (confidence >= self.confidence)])
        rules = ClassRules.joined(parts)
        return rules[np.sort(_distinct(np.column_stack([rules.bodies, rules.classes])))]

    def _levels(self, label: int, least: int) -> Iterator[ClassRules]:
        sizes = self.rows.class_sizes
        n_conditions = len(self.rows.bits)
        width = max(_MOST_TRIALS // n_conditions // len(sizes), _LEAST_WIDTH)
        empty = np.full((1, min(self.max_size, n_conditions)), ALWAYS, np.int32)
        beam = ClassRules(
            empty, np.array([label], np.int64), sizes[[label]], sizes.sum(keepdims=True)
        )
        for size in range(1, empty.size + 1):
            # A condition that says nothing alone may say much in a pair.
            found = self._extended(beam, label, least, must_improve=size > 1)
            yield found
            if size == empty.size or not len(found):
                return
            beam = found[found.correct < found.covered].ranked(_BEAM_Z_SQUARED, sizes)
            beam = beam[:width] if size == 1 else self._spread(beam, label, width)

    def _extended(self, beam: ClassRules, label: int, least: int, must_improve: bool) -> ClassRules:
        first, end = self.rows.starts[label : label + 2]
        correct, covered = count_extensions(
            self.rows.bits, first, end, beam.bodies, least, self.control
        )
        wanted = (correct > 0) & (covered < beam.covered[:, None])
        if must_improve:
            wanted &= correct * beam.covered[:, None] > beam.correct[:, None] * covered
        parents, added = np.nonzero(wanted)
        bodies = beam.bodies[parents]
        bodies[self._implies[added[:, None], bodies]] = ALWAYS  # x > 5 takes the place of x > 3
        bodies[:, 0] = added  # bodies ascend, so the padding is first
        bodies.sort(axis=1)
        found = ClassRules(
            bodies, np.full(len(bodies), label, np.int64), correct[wanted], covered[wanted]
        )
        return found[np.sort(_distinct(bodies))]

    def _spread(self, ranked: ClassRules, label: int, width: int) -> ClassRules:
        """The best few for each row of the class. If those are too many, fewer for each row."""
        first, end = self.rows.starts[label : label + 2]
        own_rows = np.ascontiguousarray(self.rows.bits[:, first:end])
        starts, least = np.array([0, end - first], np.int64), np.ones(1, np.int64)
        classes = np.zeros_like(ranked.classes)
        layers = cover(
            own_rows, starts, ranked.bodies, classes, least, _BEAM_DEPTH, None, self.control
        )
        kept = np.flatnonzero(layers >= 0)
        return ranked[kept[np.argsort(layers[kept], kind="stable")[:width]]]

    @cached_property
    def _implies(self) -> Mask:
        """Whether the rows that meet one condition are sure to meet another."""
        triples = [(-1, 0, 0), *((each.column, each.low, each.high) for each in self.conditions)]
        column, low, high = np.array(triples).T[:, :, None]
        return np.asarray((column == column.T) & (low >= low.T) & (high <= high.T))


def _distinct(rows: NDArray[Any]) -> Positions:
    """The first of each set of equal rows. A clash of 64-bit hashes would only lose a rule."""
    factors = np.random.default_rng(0).integers(2**64, size=rows.shape[1], dtype=np.uint64)
    return np.unique(rows.astype(np.uint64) @ factors, return_index=True)[1]
