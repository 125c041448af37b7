"""A scorecard: each rule that matches adds points to the classes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from orangish.classification import sql
from orangish.classification.card import Card
from orangish.classification.classifier import WeightedClassifier
from orangish.classification.training import Learnt, Probabilities, Training
from orangish.classification.whole_points import whole_points
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.tables import TextTable
from orangish.common.wording import percent
from orangish.engine.lists import ItemLists
from orangish.errors import InvalidAttribute, InvalidValue
from orangish.rules.statistics import POINTS

_MOST_LOG_ODDS = 30  # a greater lead would round a probability to 1
_TOTALS_A_LINE = 12


@within_memory
class RuleEnsembleClassifier(WeightedClassifier, Card):
    """A scorecard of a few short rules, which is about as accurate as a random forest.

    Each class starts with some points, and each rule that matches a row adds more. The class with
    the most points wins, and the softmax of the sums is the probability. ``print(model)`` shows
    all the points exactly, and `explain` gives a row's rules with their `points`.

    Parameters
    ----------
    max_rules : int or None, default 20
        The most rules. There are only as many as help on held-out rows.
    max_left : int, default 3
        The most conditions in a rule, up to 20.
    class_weight : dict or "balanced", optional
    monotonic_cst : dict or array-like, optional
        For two classes. By column, 1 if a greater value may only raise the second class's
        probability, and -1 if it may only lower it.
    whole_points : bool, default False
        For two classes. Each rule gets from -5 to 5 points, and `risks_` turns their total into the
        second class's probability.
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
    0.78
    """

    saved = ("_steps", "_decimals", "_unit", "_are_whole")

    def __init__(
        self,
        *,
        max_rules: int | None = 20,
        max_left: int = 3,
        class_weight: Any = None,
        monotonic_cst: Any = None,
        whole_points: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_left = max_left
        self.class_weight = class_weight
        self.monotonic_cst = monotonic_cst
        self.whole_points = whole_points
        self.random_state = random_state

    @property
    def points_(self) -> NDArray[np.float64]:
        """A row for each of `rules_`, with its points for each of `classes_`."""
        check_is_fitted(self)
        return self._in_points(self._steps[1:])

    @property
    def intercept_(self) -> NDArray[np.float64]:
        """The points that each class starts with."""
        check_is_fitted(self)
        return self._in_points(self._steps[0])

    @property
    def risks_(self) -> dict[int, float]:
        """With `whole_points`: for each total of the rules' points, the second class's chance."""
        check_is_fitted(self)
        if not self._are_whole:
            raise InvalidAttribute("Only a model with whole_points=True has risks_.")
        points = self.points_[:, 1].astype(int)
        totals = np.arange(points.clip(max=0).sum(), points.clip(0).sum() + 1)
        sums = self._in_points(self._steps[0] + np.outer(100 * totals, [0, 1]))
        return dict(zip(totals.tolist(), self._softmax(sums)[:, 1].tolist(), strict=True))

    def _learn(self, data: Training) -> Learnt:
        self._are_whole, n_classes = checks.flag("whole_points", self.whole_points), len(data.sizes)
        for name, is_set in (
            ("whole_points", self._are_whole),
            ("monotonic_cst", self._own_trends),
        ):
            if is_set and n_classes > 2:
                raise InvalidValue(f"{name} is for two classes, and there are {n_classes}.")
        lines, held = self._find(data)
        self._decimals, self._unit = 2, 1.0  # the log odds of a point
        if self._are_whole:
            own, self._unit = whole_points(lines.points[:, 1], held)
            points = np.outer(own, [0, 1])
        else:  # adding the same to every class changes nothing, so a line's middle class gets 0
            points = lines.points - np.sort(lines.points, axis=1)[:, [(n_classes - 1) // 2]]
        return self._keep(lines, held, np.rint(100 * points), points[1:].argmax(axis=1))

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        return self._softmax(self._sums(deciding))

    def _softmax(self, sums: Probabilities) -> Probabilities:
        odds = np.exp((self._unit * (sums - sums.max(axis=1, keepdims=True))).clip(-_MOST_LOG_ODDS))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _lines(self, lefts: list[str]) -> list[str]:
        fitted, names = self._fitted, self._targets
        counts = np.vstack([fitted.sizes, fitted.counts])
        header, labels = "favoured", self._steps.argmax(axis=1)
        if len(names) == 2:  # one class for all lines, so that their rates can be compared
            labels[:] = 1 if self._are_whole else fitted.sizes.argmin()
            header = f"% {names[labels[0]]}"
        shares = counts[np.arange(len(counts)), labels] / counts.sum(axis=1).clip(1)
        rates = header, [f"{share:.1%}" for share in shares]
        if self._are_whole:
            points = ["0", *(f"{each:+.0f}" for each in self.points_[:, 1])]
            closing = f"Add up the lines that apply. The chance of {self._verdicts[1]} is then:"
            return self._table([("points", points)], rates, lefts, [closing, *self._risk_lines()])
        columns = list(zip(names, map(self._points_text, self._steps.T), strict=True))
        closing = (
            f"Add up the lines that apply. The value of {fitted.class_var.name!r} with most "
            "points wins."
        )
        return self._table(columns, rates, lefts, [closing])

    def _risk_lines(self) -> list[str]:
        cells = [
            (str(total), percent(risk) if risk >= 0.001 else "under 0.1%")
            for total, risk in self.risks_.items()
        ]
        while len(cells) > 2 and cells[0][1] == cells[1][1]:
            cells[:2] = [(f"<= {cells[1][0]}", cells[1][1])]
        while len(cells) > 2 and cells[-1][1] == cells[-2][1]:
            cells[-2:] = [(f">= {cells[-2][0]}", cells[-2][1])]
        lines = []
        for start in range(0, len(cells), _TOTALS_A_LINE):
            totals, risks = zip(
                ("total", "chance"), *cells[start : start + _TOTALS_A_LINE], strict=True
            )
            lines += TextTable(totals, [risks], [True] + [False] * len(totals[1:])).lines()
        return lines

    def _sql(self, sides: list[str]) -> sql.Columns:
        leads = zip(sql.leads(self._steps, sides), self.classes_, strict=False)
        columns = {"prediction": sql.case(leads, self.classes_[-1])}
        if self._are_whole:
            total = sql.total(np.append(0, self.points_[:, 1]), sides)
            *risks, last = ((str(each), risk) for each, risk in self.risks_.items())
            chance = sql.case(risks, last[1], total)
            return columns | {"total points": total, f"probability of {self._targets[1]}": chance}
        return columns | {
            POINTS + name: f"{sql.total(steps, sides)} / 100.0"
            for name, steps in zip(self._targets, self._steps.T, strict=True)
        }
