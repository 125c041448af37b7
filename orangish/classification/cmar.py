"""CMAR, from Li, Han and Pei, "Accurate and Efficient Classification Based on Multiple
Class-Association Rules" (2001).
"""

from __future__ import annotations

import attrs
import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from orangish.classification import sql
from orangish.classification.class_rules import covering, default_chances, ranked_class_rules
from orangish.classification.classifier import RuleClassifier, share_text
from orangish.classification.training import Learnt, Probabilities, Training
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.data.cuts import Numbers, entropy_cuts
from orangish.engine.classification.conditions import TrainingRows
from orangish.engine.classification.search import chi_squared
from orangish.engine.lists import ItemLists, Positions
from orangish.engine.running import Runner
from orangish.rules.analysis.redundancy import redundant
from orangish.rules.statistics import POINTS

_CRITICAL_CHI_SQUARED = 3.841  # the 5% level
_SMOOTHING = 0.02  # this share of the probability is spread over all classes


@within_memory
class CMARClassifier(RuleClassifier):
    """Li, Han and Pei's classifier: all the class association rules that match a row vote on it.

    The rules are CBA's. One is dropped if a more general rule ranks higher, if a chi-squared test
    does not show it to favour its class, or if its training rows are covered often enough already.
    The class with the greatest sum of weights wins. `RuleEnsembleClassifier` is far shorter.

    Parameters
    ----------
    support : float, default 0.01
        The least share of all rows that hold a rule's two sides.
    confidence : float, default 0.5
    max_left : int, default 5
        The most conditions in a rule, up to 20. On wide data it may be fewer: the search stops at
        the last length that needs at most 300,000 itemsets.
    max_rules : int, optional
        Keep only so many of the first rules.
    coverage : int, default 4
        Once this many rules cover a training row, it no longer counts when further rules are
        chosen.

    Attributes
    ----------
    rules_ : AssociationRules
        In order, with counts over all training rows. Changing it does not change the model.
    default_class_ : object
        The class of a row that matches no rule.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from orangish import Table
    >>> titanic = Table("titanic")
    >>> round(CMARClassifier().fit(titanic).score(titanic), 2)
    0.78
    """

    saved = ("_hundredths", "_left_over", "_default")
    _tells_missing = False

    def __init__(
        self,
        *,
        support: float = 0.01,
        confidence: float = 0.5,
        max_left: int = 5,
        max_rules: int | None = None,
        coverage: int = 4,
    ) -> None:
        self.support = support
        self.confidence = confidence
        self.max_left = max_left
        self.max_rules = max_rules
        self.coverage = coverage

    def _check_options(self) -> None:
        super()._check_options()
        checks.whole_number("coverage", self.coverage)

    def _cuts(self, numbers: Numbers, classes: Positions) -> list[float]:
        return entropy_cuts(numbers, classes)

    def _learn(self, data: Training) -> Learnt:
        conditions, ranked, arrays = ranked_class_rules(
            data, self.support, self.confidence, self.max_left
        )
        # A more general rule outranks this one if it is as confident, whichever class it is for.
        any_class = attrs.evolve(arrays, right=arrays.right[:1].repeat(len(arrays)))
        is_special = redundant(any_class, arrays.measure("confidence"), Runner(progress=False))
        favours = (arrays.measure("lift") > 1) & (
            arrays.measure("chi_squared") >= _CRITICAL_CHI_SQUARED
        )
        rows = TrainingRows.of(data.codes, data.classes, conditions)
        whole = covering(ranked[favours & ~is_special], rows, min(self.coverage, len(ranked) + 1))
        chosen = whole.first(self.max_rules or len(whole.rules))

        rules, sizes, n_rows = chosen.rules, data.sizes[chosen.rules.classes], len(data.classes)
        found = chi_squared(rules.correct, rules.covered, sizes, n_rows)
        greatest = chi_squared(np.minimum(rules.covered, sizes), rules.covered, sizes, n_rows)
        # In whole hundredths, so that the printed weights add up to exactly the votes.
        self._hundredths = np.rint(100 * found**2 / greatest).clip(1)
        self._left_over = chosen.left_over
        self._default = default_chances(chosen.left_over, data)
        return Learnt(conditions, rules.bodies, rules.classes)

    @property
    def weights_(self) -> NDArray[np.float64]:
        """Each rule's vote: its chi-squared, times the share that is of the greatest possible."""
        check_is_fitted(self)
        return np.asarray(self._hundredths / 100)

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        votes = np.zeros((len(deciding), len(self.classes_)))
        voters = deciding.items
        np.add.at(votes, (deciding.owners(), self._fitted.labels[voters]), self._hundredths[voters])
        shares = votes / votes.sum(axis=1, keepdims=True).clip(1)
        chances = (1 - _SMOOTHING) * shares + _SMOOTHING / len(self.classes_)
        return np.where(deciding.sizes[:, None] > 0, chances, self._default)

    def _lines(self, lefts: list[str]) -> list[str]:
        rules, verdicts = (
            zip(lefts, self._fitted.labels, self.weights_, strict=True),
            self._verdicts,
        )
        lines = [
            f"if {left} then {verdicts[label]}  (weight {weight:.2f})"
            for left, label, weight in rules
        ]
        label = int(self._default.argmax())
        start = "otherwise" if lefts else "always"
        return [*lines, f"{start} {verdicts[label]}  ({share_text(self._left_over, label)})"]

    def _sql(self, sides: list[str]) -> sql.Columns:
        labels, values = self._fitted.labels, self._fitted.class_var.values
        steps = np.zeros((len(labels) + 1, len(values)))
        steps[1 + np.arange(len(labels)), labels] = self._hundredths
        tests = [
            (f"{sql.total(steps.sum(axis=1), sides)} = 0", self.default_class_),
            *zip(sql.leads(steps, sides), self.classes_, strict=False),
        ]
        return {"prediction": sql.case(tests, self.classes_[-1])} | {
            POINTS + value: f"{sql.total(own, sides)} / 100.0"
            for value, own in zip(values, steps.T, strict=True)
        }
