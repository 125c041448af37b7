"""A scorecard: each rule that matches adds points to the classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted, check_random_state
from threadpoolctl import threadpool_limits

from orangish.classification.base import Learnt, Probabilities, Training, WeightedClassifier
from orangish.classification.features import quantile_cuts, useful_conditions
from orangish.classification.teacher import made_up_rows
from orangish.common.memory import within_memory
from orangish.common.tables import TextTable, table_text
from orangish.data.cuts import Numbers
from orangish.engine.classification.conditions import ALWAYS
from orangish.engine.classification.scorecard import Candidates, Scorecard
from orangish.engine.classification.search import least_counts
from orangish.engine.lists import ItemLists, Positions
from orangish.rules.rules import AssociationRules
from orangish.rules.statistics import POINTS

_QUANTILES = 10
_MOST_POINTS = 30  # a greater lead would round a probability to 1


@within_memory
class RuleEnsembleClassifier(WeightedClassifier):
    """A scorecard of a few short rules, which is about as accurate as a random forest.

    Each class starts with some points, and each rule that matches a row adds more. The class with
    the most points wins, and the softmax of the sums is the probability. ``print(model)`` shows
    all the points exactly, and `explain` gives a row's rules with their `points`.

    Parameters
    ----------
    max_rules : int or None, default 20
        The most rules. There are fewer if no further rule would gain enough.
    max_left : int, default 3
        The most conditions in a rule, up to 20.
    class_weight : dict or "balanced", optional
    random_state : int, RandomState or None, default 0
        Seeds the made-up rows that steady the fit.

    Attributes
    ----------
    rules_ : AssociationRules
        The weightiest first, each with the class that it favours most on the right, and counts
        over all training rows. Changing it does not change the model.
    default_class_ : object
        The class of a row that matches no rule.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from orangish import Table
    >>> titanic = Table("titanic")
    >>> round(RuleEnsembleClassifier().fit(titanic).score(titanic), 2)
    0.79
    """

    def __init__(
        self,
        *,
        max_rules: int | None = 20,
        max_left: int = 3,
        class_weight: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_left = max_left
        self.class_weight = class_weight
        self.random_state = random_state

    def _cuts(self, numbers: Numbers, classes: Positions) -> list[float]:
        return quantile_cuts(_QUANTILES, numbers, classes)

    def _learn(self, data: Training) -> Learnt:
        least = least_counts(data.sizes, 0)
        conditions = useful_conditions(data.features, data.codes, data.classes, least)
        self._hundredths = np.rint(100 * np.log(data.prior / data.prior.min()))[None]
        if not conditions:
            return Learnt([], np.empty((0, 1), np.int32), np.empty(0, np.int64))
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        with threadpool_limits(1):  # the matrices are small, and sums must not depend on the cores
            codes, soft = made_up_rows(data, rng)
            targets = np.vstack([np.eye(len(data.sizes))[data.classes], soft]) * data.weights
            candidates = Candidates(np.hstack([data.codes, codes]), conditions, self.max_left)
            card = Scorecard(candidates, targets)
            card.fit(self.max_rules or len(data.classes))

        # Adding the same to every class changes nothing, so the middle class of a rule gets 0.
        middle = np.sort(card.points, axis=1)[:, [(len(data.sizes) - 1) // 2]]
        hundredths = np.rint(100 * (card.points - middle))
        shares = np.array(
            [candidates.holds(body)[: len(data.classes)].mean() for body in card.bodies]
        )
        effects = np.ptp(hundredths, axis=1) * np.sqrt(shares * (1 - shares))
        order = [
            n for n in np.argsort(-effects, kind="stable").tolist() if n and hundredths[n].any()
        ]
        self._hundredths = hundredths[[0, *order]] + 0.0
        bodies = np.full((len(order), self.max_left), ALWAYS, np.int32)
        for body, number in zip(bodies, order, strict=True):
            body[: len(card.bodies[number])] = np.add(card.bodies[number], 1)
        return Learnt(conditions, bodies, self._hundredths[1:].argmax(axis=1))

    @property
    def points_(self) -> NDArray[np.float64]:
        """A row for each of `rules_`, with its points for each of `classes_`."""
        check_is_fitted(self)
        return np.asarray(self._hundredths[1:] / 100)

    @property
    def intercept_(self) -> NDArray[np.float64]:
        """The points that each class starts with."""
        check_is_fitted(self)
        return np.asarray(self._hundredths[0] / 100)

    def _as_rules(
        self, positions: Positions | slice, notes: Sequence[str] = ()
    ) -> AssociationRules:
        by_class = zip(self.classes_, self._hundredths[1:].T / 100, strict=True)
        points = {f"{POINTS}{label}": each for label, each in by_class}
        return AssociationRules.from_arrays(
            attrs.evolve(self._arrays, statistics=points).take(positions), notes
        )

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        held = np.zeros((len(deciding), len(self._hundredths)))
        held[:, 0] = held[deciding.owners(), deciding.items + 1] = 1
        sums = held @ self._hundredths
        odds = np.exp(((sums - sums.max(axis=1, keepdims=True)) / 100).clip(-_MOST_POINTS))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _lines(self, lefts: list[str], verdicts: list[str]) -> list[str]:
        rows = [
            [*(f"{each / 100:+.2f}" if each else "0" for each in points), left]
            for points, left in zip(self._hundredths, ["(to start with)", *lefts], strict=True)
        ]
        class_var = self._arrays.vocabulary.columns[-1]
        table = TextTable([*class_var.values, "if"], rows, [False] * len(verdicts) + [True])
        closing = (
            f"Add up the lines that apply. The value of {class_var.name!r} with most points wins."
        )
        return table_text(table, [closing]).split("\n")
