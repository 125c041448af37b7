"""What the classifiers share: classes, their probabilities and their weights."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from orangish.classification import inputs
from orangish.classification.accuracy import Accuracy, cross_validate
from orangish.classification.base import Fitted, RuleModel, Target
from orangish.classification.training import Probabilities
from orangish.classification.weights import repeats_and_factors
from orangish.data import Discrete, Table
from orangish.engine.lists import Counts, ItemLists
from orangish.errors import InvalidValue


class RuleClassifier(ClassifierMixin, RuleModel):  # type: ignore[misc]
    _takes_weights = False

    @abstractmethod
    def _probabilities(self, deciding: ItemLists) -> Probabilities: ...

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the bins and the rules.

        Parameters
        ----------
        X : data frame, array, Table or list of baskets
            Numbers, text, categories and dates, with missing values anywhere.
        y : array-like, optional
            Each row's class. By default a table's own, whose rows of unknown class are left out.
        """
        return self._fit(X, y, None)

    def _own_target(self, table: Table) -> tuple[Table, NDArray[Any]]:
        return inputs.own_classes(table)

    def _target(self, y: Any, weights: NDArray[np.float64], name: str) -> Target:
        labels = inputs.checked_classes(y, len(weights))[weights > 0]
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            found = f"one class, {self.classes_.tolist()[0]!r}" if len(classes) else "no class"
            raise InvalidValue(f"A classifier needs rows of at least 2 classes, but got {found}.")
        class_weight = getattr(self, "class_weight", None)
        repeats, factors = repeats_and_factors(
            weights[weights > 0], classes, self.classes_, class_weight
        )
        return Target(Discrete(name, self.classes_), repeats, classes, factors)

    def restore(self, fitted: Fitted) -> None:
        super().restore(fitted)
        self.default_class_ = self.classes_[self._probabilities(ItemLists.of([[]])).argmax()]

    @property
    def _verdicts(self) -> list[str]:
        return [
            f"{self._fitted.class_var.name} = {value}" for value in self._fitted.class_var.values
        ]

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Probabilities:
        """For each row, the probability of each of `classes_`. None is exactly 0 or 1."""
        parts = list(map(self._probabilities, self._decisions(X)))
        return np.vstack([np.empty((0, len(self.classes_))), *parts])

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of rows predicted rightly. Without `y`, a table's known classes are used."""
        if y is None and (table := inputs.given_table(X)) is not None:
            X, y = inputs.own_classes(table)
        return float(super().score(X, y, sample_weight))

    def cross_validate(self, table: Table) -> Accuracy:
        """The accuracy of copies of this model in five folds of a table with a class.

        A customer's rows stay together, or the model would be tested on people whom it has met.
        """
        return cross_validate(self, table)


class WeightedClassifier(RuleClassifier):
    """One that takes weights of rows and of classes."""

    class_weight: Any
    _takes_weights = True

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the bins and the rules.

        Parameters
        ----------
        X : data frame, array, Table or list of baskets
            Numbers, text, categories and dates, with missing values anywhere.
        y : array-like, optional
            Each row's class. By default a table's own, whose rows of unknown class are left out.
        sample_weight : array-like, optional
            By default a table's own. A whole weight counts as that many rows.
        """
        return self._fit(X, y, sample_weight)


def share_text(counts: Counts, label: int) -> str:
    return f"{counts[label]:,} of {counts.sum():,}" if counts.any() else "the commonest"
