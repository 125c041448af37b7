"""A scorecard for a number: the prediction is the sum of the points."""

from __future__ import annotations

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from orangish.classification import inputs, sql
from orangish.classification.accuracy import Explained, cross_validate_numbers
from orangish.classification.base import Target
from orangish.classification.card import Card
from orangish.classification.training import Learnt, Training
from orangish.classification.weights import repeats_and_factors
from orangish.common.memory import within_memory
from orangish.data import Binned, Table
from orangish.engine.lists import ItemLists

_DIGITS = 3  # of the target's standard deviation, that points are rounded to


@within_memory
class RuleEnsembleRegressor(RegressorMixin, Card):  # type: ignore[misc]
    """A scorecard of a few short rules for a number. The prediction is the sum of their points.

    ``print(model)`` shows all the points exactly, and `explain` gives a row's rules.

    Parameters
    ----------
    max_rules : int or None, default 20
        The most rules. There are only as many as help on held-out rows.
    max_left : int, default 3
        The most conditions in a rule, up to 20.
    monotonic_cst : dict or array-like, optional
        By column, 1 if a greater value may only raise the prediction, and -1 if only lower it.
    random_state : int, RandomState or None, default 0
        Seeds the made-up rows that steady the fit.

    Attributes
    ----------
    rules_ : AssociationRules
        The weightiest first. A rule that adds points has "above the median" on its right, and
        another has the opposite. Changing it does not change the model.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> model = RuleEnsembleRegressor().fit([["flat"], ["house"]] * 100, [100, 250] * 100)
    >>> model.predict([["house"]]).round(-1).tolist()
    [250.0]
    """

    saved = ("_steps", "_decimals", "_means")

    def __init__(
        self,
        *,
        max_rules: int | None = 20,
        max_left: int = 3,
        monotonic_cst: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_left = max_left
        self.monotonic_cst = monotonic_cst
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the bins and the rules.

        Parameters
        ----------
        X : data frame, array, Table or list of baskets
            Numbers, text, categories and dates, with missing values anywhere.
        y : array-like, optional
            Each row's number. By default a table's class, whose unknown rows are left out.
        sample_weight : array-like, optional
            By default a table's own. A whole weight counts as that many rows.
        """
        return self._fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """For each row, the sum of the points."""
        return np.concatenate(
            [np.empty(0), *(self._sums(each)[:, 0] for each in self._decisions(X))]
        )

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of the variance that is explained, R². Without `y`, a table's class is used."""
        if y is None and (table := inputs.given_table(X)) is not None:
            X, y = inputs.own_numbers(table)
        return float(super().score(X, y, sample_weight))

    def cross_validate(self, table: Table) -> Explained:
        """The R² of copies of this model in five folds of a table, each customer in one."""
        return cross_validate_numbers(self, table)

    @property
    def points_(self) -> NDArray[np.float64]:
        """The points of each of `rules_`."""
        check_is_fitted(self)
        return self._in_points(self._steps[1:, 0])

    @property
    def intercept_(self) -> float:
        """The points that every row starts with."""
        check_is_fitted(self)
        return float(self._in_points(self._steps[0, 0]))

    def _own_target(self, table: Table) -> tuple[Table, NDArray[Any]]:
        return inputs.own_numbers(table)

    def _target(self, y: Any, weights: NDArray[np.float64], name: str) -> Target:
        numbers, weights = (
            inputs.checked_numbers(y, len(weights))[weights > 0],
            weights[weights > 0],
        )
        repeats, _ = repeats_and_factors(weights, np.zeros(len(weights), int), np.zeros(1), None)
        ordered = np.sort(numbers.repeat(repeats))
        below_top = ordered[: max(np.searchsorted(ordered, ordered[-1]), 1)]
        median = Binned(name, [below_top[min((len(ordered) - 1) // 2, len(below_top) - 1)]])
        return Target(median, repeats, median.bins_of(numbers), np.ones(2), numbers)

    def _learn(self, data: Training) -> Learnt:
        assert data.numbers is not None
        lines, held = self._find(data)
        size = float(np.abs(data.numbers).max())
        spread = max(float(data.numbers.std()), 1e-12 * size) or 1
        self._decimals = _DIGITS - 1 - math.floor(math.log10(spread))
        steps = np.rint(lines.points * 10.0**self._decimals)
        return self._keep(lines, held, steps, (steps[1:, 0] > 0).astype(np.int64))

    def _note_matches(self, matched: ItemLists, data: Training) -> None:
        assert data.numbers is not None
        n_rules = len(self._steps) - 1
        sums = np.bincount(matched.items, data.numbers[matched.owners()], n_rules)
        self._means = np.append(data.numbers.mean(), sums / matched.item_counts(n_rules).clip(1))

    def _lines(self, lefts: list[str]) -> list[str]:
        means = [f"{each:,.{max(int(self._decimals), 0)}f}" for each in self._means]
        closing = f"Add up the lines that apply. That is the predicted {self._targets[0]!r}."
        return self._table(
            [("points", self._points_text(self._steps[:, 0]))], ("mean", means), lefts, [closing]
        )

    def _sql(self, sides: list[str]) -> sql.Columns:
        return {"prediction": f"{sql.total(self._steps[:, 0], sides)} / 1e{int(self._decimals)}"}
