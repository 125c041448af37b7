"""The rows that a model learns from, and the conditions that are worth trying on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.classification.features import Feature
from orangish.data import Binned
from orangish.engine.classification.conditions import Codes, Condition
from orangish.engine.classification.search import chi_squared
from orangish.engine.lists import Counts, Items, Mask, Positions

Probabilities = NDArray[np.float64]

_MOST_CONDITIONS = 1000


@attrs.frozen(eq=False)
class Training:
    """The rows are repeated by their weights, and sorted by their cells.

    Where the target is a number, the classes say on which side of its median each one is.
    """

    features: Sequence[Feature]
    codes: Codes
    classes: Positions
    weights: NDArray[np.float64]  # by class
    numbers: NDArray[np.float64] | None = None

    @property
    def sizes(self) -> Counts:
        return np.bincount(self.classes, minlength=len(self.weights))

    @property
    def prior(self) -> Probabilities:
        return np.asarray(self.sizes * self.weights / (self.sizes @ self.weights))

    @property
    def rarity(self) -> float:
        """How many rows tell as much as one does where two classes are equally common."""
        impurity = 1 - float(self.sizes @ self.sizes) / len(self.classes) ** 2
        return 1.0 if self.numbers is not None else float(np.clip(0.5 / max(impurity, 1e-9), 1, 20))

    def take(self, rows: Positions | Mask) -> Training:
        numbers = None if self.numbers is None else self.numbers[rows]
        return attrs.evolve(
            self, codes=self.codes[:, rows], classes=self.classes[rows], numbers=numbers
        )

    def folds(self, n_folds: int) -> Positions:
        """Each row's fold. A class's only row is never held out, and gets -1."""
        order = np.lexsort([np.random.default_rng(0).random(len(self.classes)), self.classes])
        folds = np.full(len(self.classes), -1)
        order = order[self.sizes[self.classes[order]] > 1]
        folds[order] = np.arange(len(order)) % n_folds
        return folds

    def useful_conditions(self, least: Counts) -> list[Condition]:
        """Each value, each side of each cut, and each gap, that holds `least` rows of some class.

        If those are too many, the ones most correlated with a class.
        """
        sizes, triples, strengths = self.sizes, [], []
        for column, feature in enumerate(self.features):
            n_codes = feature.n_codes
            cells = (self.codes[column].astype(np.int64) + 1) * len(sizes) + self.classes
            counts = np.bincount(cells, minlength=(n_codes + 2) * len(sizes)).reshape(
                -1, len(sizes)
            )
            low = high = np.arange(n_codes)
            if isinstance(feature.variable, Binned):
                low, high = (
                    np.r_[0 * low[1:], low[1:]],
                    np.r_[high[:-1], 0 * high[1:] + n_codes - 1],
                )
            low, high = np.append(low, n_codes), np.append(high, n_codes)
            below = counts.cumsum(axis=0)  # the first row counts the cells that meet no condition
            correct = below[high + 1] - below[low]
            covered = correct.sum(axis=1, keepdims=True)
            useful = (correct >= least.clip(1)).any(axis=1) & (covered[:, 0] < len(self.classes))
            triples.append(np.column_stack([np.full(len(low), column), low, high])[useful])
            strengths.append(
                chi_squared(correct[useful], covered[useful], sizes, len(self.classes))
            )
        if not triples:
            return []
        strongest = np.argsort(-np.vstack(strengths).max(axis=1), kind="stable")[:_MOST_CONDITIONS]
        return [Condition(*triple) for triple in np.vstack(triples)[np.sort(strongest)].tolist()]


class Learnt(NamedTuple):
    """A model's rules: their bodies over some conditions, and their classes."""

    conditions: Sequence[Condition]
    bodies: Items
    classes: Counts
