"""What the classifiers share: scikit-learn's interface around a search and a selection of rules."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import attrs
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from orangish.classification import inputs
from orangish.classification.accuracy import Accuracy, cross_validate
from orangish.classification.features import (
    Antecedents,
    codes_of,
    discrete_features,
)
from orangish.classification.weights import repeats_and_factors, row_weights
from orangish.common import checks
from orangish.common.wording import counted, listed, printable
from orangish.data import Discrete, Table
from orangish.data.cuts import Numbers
from orangish.engine.classification.conditions import Codes, Condition
from orangish.engine.lists import Counts, ItemLists, Items, Mask, Positions
from orangish.errors import InvalidValue
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.rules import AssociationRules

Probabilities = NDArray[np.float64]

_LONGEST_RULE = 20


@attrs.frozen(eq=False)
class Training:
    """The rows to learn from, repeated by their weights, and sorted by their cells."""

    features: Sequence[Discrete]
    codes: Codes
    classes: Positions
    weights: NDArray[np.float64]  # by class

    @property
    def sizes(self) -> Counts:
        return np.bincount(self.classes, minlength=len(self.weights))

    @property
    def prior(self) -> Probabilities:
        return np.asarray(self.sizes * self.weights / (self.sizes @ self.weights))

    def take(self, rows: Positions | Mask) -> Training:
        return attrs.evolve(self, codes=self.codes[:, rows], classes=self.classes[rows])


class Learnt(NamedTuple):
    """A model's rules: their bodies over some conditions, and their classes."""

    conditions: Sequence[Condition]
    bodies: Items
    classes: Counts


class RuleClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass cuts numbers, learns rules, and says how those that match a row decide it."""

    max_left: int
    max_rules: int | None

    @abstractmethod
    def _cuts(self, numbers: Numbers, classes: Positions) -> list[float]: ...

    @abstractmethod
    def _learn(self, data: Training) -> Learnt: ...

    def _deciding(self, matched: ItemLists) -> ItemLists:
        """Of the rules that match each row, those that have a say."""
        return matched

    @abstractmethod
    def _probabilities(self, deciding: ItemLists) -> Probabilities: ...

    @abstractmethod
    def _lines(self, lefts: list[str], verdicts: list[str]) -> list[str]:
        """The printed model, from each rule's conditions and the words for each class."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the bins and the rules.

        Parameters
        ----------
        X : data frame, array or Table
            Numbers, text and categories, with missing values anywhere.
        y : array-like, optional
            Each row's class. By default a table's own, whose rows of unknown class are left out.
        """
        return self._fit(X, y, None)

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Self:
        self._check_options()
        if self.__sklearn_is_fitted__():
            delattr(self, "rules_")  # a fit that fails must not leave parts of two models
        table, labels, class_name, notes = self._training_data(X, y, sample_weight)
        weights = np.ones(len(table)) if table.weights is None else table.weights
        counted_rows = np.flatnonzero(weights)
        self.classes_, classes = np.unique(labels[counted_rows], return_inverse=True)
        if len(self.classes_) < 2:
            found = f"one class, {self.classes_.tolist()[0]!r}" if len(classes) else "no class"
            raise InvalidValue(f"A classifier needs rows of at least 2 classes, but got {found}.")

        class_weight = getattr(self, "class_weight", None)
        repeats, factors = repeats_and_factors(
            weights[counted_rows], classes, self.classes_, class_weight
        )
        rows = np.arange(len(classes)).repeat(repeats)
        features = discrete_features(table, counted_rows[rows], classes[rows], self._cuts)
        codes = codes_of(table, ColumnVocabulary.of(features, "values"))[:, counted_rows]
        rows = rows[np.lexsort([*codes[:, rows], classes[rows]])]
        learnt = self._learn(Training(features, codes, classes, factors).take(rows))

        self._antecedents = sides = Antecedents.of(features, learnt.conditions, learnt.bodies)
        matched, n_classes = ItemLists.joined(sides.matches(codes[sides.columns])), len(factors)
        cells = matched.items * np.int64(n_classes) + classes[matched.owners()]
        counts = np.bincount(cells, minlength=len(learnt.classes) * n_classes).reshape(
            -1, n_classes
        )
        while class_name in {feature.name for feature in features}:
            class_name += "_"
        class_var = Discrete(class_name, self.classes_)
        self._arrays = sides.rule_arrays(learnt.classes, class_var, counts, np.bincount(classes))
        self.default_class_ = self.classes_[self._probabilities(ItemLists.of([[]])).argmax()]
        self.rules_ = self._as_rules(slice(None), notes)
        return self

    def _as_rules(
        self, positions: Positions | slice, notes: Sequence[str] = ()
    ) -> AssociationRules:
        return AssociationRules.from_arrays(self._arrays.take(positions), notes)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Probabilities:
        """For each row, the probability of each of `classes_`. None is exactly 0 or 1."""
        parts = list(map(self._probabilities, self._decisions(X)))
        return np.vstack([np.empty((0, len(self.classes_))), *parts])

    def explain(self, X: Any) -> list[AssociationRules]:
        """For each row, the rules that decided it. There are none where the default class did."""
        return [
            self._as_rules(deciding[row])
            for deciding in self._decisions(X)
            for row in range(len(deciding))
        ]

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

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        class_var = self._arrays.vocabulary.columns[-1]
        verdicts = [f"{class_var.name} = {value}" for value in class_var.values]
        return "\n".join(map(printable, self._lines(self._antecedents.texts(), verdicts)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rules_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _check_options(self) -> None:
        for name in {"support", "confidence"} & self.get_params().keys():
            checks.share(name, getattr(self, name))
        checks.optional(checks.whole_number)("max_rules", self.max_rules)
        checks.whole_number("max_left", self.max_left, most=_LONGEST_RULE)

    def _training_data(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[Table, NDArray[Any], str, list[str]]:
        """The features and the rows' weights, each row's class, the class's name, and notes."""
        name = getattr(y, "name", None)
        name = name if name and isinstance(name, str) else "class"
        table = inputs.given_table(X)
        has_own_class = table is not None and y is None
        if table is None:
            table = inputs.frame_table(self, X)
        elif table.domain.features:
            self.feature_names_in_ = np.array([each.name for each in table.domain.features], object)
            self.n_features_in_ = len(self.feature_names_in_)
        else:
            raise InvalidValue(
                "The table has no columns to classify by. For baskets, give a frame with a 0/1 "
                "column for each item."
            )
        if table.weights is not None and not hasattr(self, "class_weight"):
            raise InvalidValue(
                f"{type(self).__name__} does not use row weights. Set table.weights = None, or use "
                "RuleEnsembleClassifier."
            )
        table.weights = row_weights(sample_weight, table)
        if not has_own_class:
            return table, inputs.checked_classes(y, len(table)), name, []
        known, labels = inputs.own_classes(table)
        n_unknown = len(table) - len(known)
        notes = [f"Left out {counted(n_unknown, 'row')} of unknown class."] if n_unknown else []
        return (
            known,
            inputs.checked_classes(labels, len(known)),
            table.domain.variables[-1].name,
            notes,
        )

    def _decisions(self, X: Any) -> Iterator[ItemLists]:
        """The rules that decide each row, for one run of rows after another."""
        check_is_fitted(self)
        sides = self._antecedents
        table = inputs.given_table(X)
        if table is None:
            used = {column: sides.features[column] for column in sides.columns}
            table = inputs.fitted_columns(self, X, used)
        else:
            names = {each.name for each in (*table.domain, *table.domain.metas.values())}
            if missing := [
                each.name for each in sides.features if each.name not in names and each.values
            ]:
                raise InvalidValue(
                    f"The table lacks columns that were seen in fit: {listed(missing)}."
                )
        return map(self._deciding, sides.matches(codes_of(table, sides.vocabulary)))


class WeightedClassifier(RuleClassifier):
    """One that takes weights of rows and of classes."""

    class_weight: Any

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the bins and the rules.

        Parameters
        ----------
        X : data frame, array or Table
            Numbers, text and categories, with missing values anywhere.
        y : array-like, optional
            Each row's class. By default a table's own, whose rows of unknown class are left out.
        sample_weight : array-like, optional
            By default a table's own. A whole weight counts as that many rows.
        """
        return self._fit(X, y, sample_weight)


def share_text(counts: Counts, label: int) -> str:
    return f"{counts[label]:,} of {counts.sum():,}" if counts.any() else "the commonest"
