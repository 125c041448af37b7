"""What the classifiers share: scikit-learn's interface around a search and a selection of rules."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from orangish.classification import inputs
from orangish.classification.features import (
    Antecedents,
    codes_of,
    discrete_features,
    useful_conditions,
)
from orangish.common import checks
from orangish.common.wording import counted, listed, printable
from orangish.data import Discrete, Table
from orangish.engine.classification.conditions import TrainingRows, matches
from orangish.engine.classification.search import ClassRules, RuleSearch, least_counts
from orangish.engine.classification.selection import Selection, Selector
from orangish.engine.control import Control
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.rules import AssociationRules

Classifier = TypeVar("Classifier", bound="RuleClassifier")
Probabilities = NDArray[np.float64]

_LONGEST_RULE = 20


class RuleClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass selects the rules, and says how those that match a row decide it."""

    support: float
    confidence: float
    max_left: int
    max_rules: int | None

    @abstractmethod
    def _select(self, selector: Selector, found: ClassRules) -> Selection: ...

    @abstractmethod
    def _deciding(self, matched: ItemLists) -> ItemLists:
        """Of the rules that match each row, those that have a say."""

    @abstractmethod
    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        """For rows that some rule decides."""

    @abstractmethod
    def _lines(self, rules: list[str], default: str) -> list[str]:
        """The printed model, from the "if ... then ..." of each rule and the default class."""

    def fit(self: Classifier, X: Any, y: Any = None) -> Classifier:
        """Learn the bins and the rules.

        Parameters
        ----------
        X : data frame, array or Table
            Numbers, text and categories, with missing values anywhere.
        y : array-like, optional
            Each row's class. By default a table's own, whose rows of unknown class are left out.
        """
        self._check_options()
        if self.__sklearn_is_fitted__():
            delattr(self, "rules_")  # a fit that fails must not leave parts of two models
        table, labels, class_name, notes = self._training_data(X, y)
        self.classes_, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            found = f"one class, {self.classes_.tolist()[0]!r}" if len(sizes) else "no class"
            raise InvalidValue(f"A classifier needs rows of at least 2 classes, but got {found}.")

        features = discrete_features(table, classes)
        self._vocabulary = ColumnVocabulary.of(features, "values")
        codes = codes_of(table, self._vocabulary)
        conditions = useful_conditions(features, codes, classes, least_counts(sizes, self.support))
        rows = TrainingRows.of(codes, classes, conditions)

        def learn(control: Control) -> Selection:
            limits = float(self.support), float(self.confidence), int(self.max_left)
            found = RuleSearch(rows, conditions, *limits, control).run()
            max_rules = None if self.max_rules is None else int(self.max_rules)
            return self._select(Selector(rows, float(self.support), max_rules, control), found)

        self._selection = Runner(progress=False).run_alone(learn, "Fitting")
        rules = self._selection.rules
        self._antecedents = Antecedents.of(features, conditions, rules.bodies)
        self._class_sizes = sizes
        self.default_class_ = self.classes_[self._default_probabilities().argmax()]
        while class_name in {feature.name for feature in features}:
            class_name += "_"
        self._arrays = self._antecedents.rule_arrays(
            rules, Discrete(class_name, self.classes_), sizes
        )
        self.rules_ = AssociationRules.from_arrays(self._arrays, notes)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Probabilities:
        """For each row, the probability of each of `classes_`. None is exactly 0 or 1."""
        parts = []
        for deciding in self._decisions(X):
            part = np.tile(self._default_probabilities(), (len(deciding), 1))
            decided = np.flatnonzero(deciding.sizes)
            part[decided] = self._probabilities(deciding.take(decided))
            parts.append(part)
        return np.vstack([np.empty((0, len(self.classes_))), *parts])

    def explain(self, X: Any) -> list[AssociationRules]:
        """For each row, the rules that decided it. There are none where the default class did."""
        return [
            AssociationRules.from_arrays(self._arrays.take(deciding[row]))
            for deciding in self._decisions(X)
            for row in range(len(deciding))
        ]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of rows predicted rightly. Without `y`, a table's known classes are used."""
        if y is None and (table := inputs.given_table(X)) is not None:
            X, y = inputs.own_classes(table)
        return float(super().score(X, y, sample_weight))

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        class_var = self._arrays.vocabulary.columns[-1]
        verdicts = [f"{class_var.name} = {value}" for value in class_var.values]
        sides = zip(self._antecedents.texts(), self._selection.rules.classes, strict=True)
        rules = [f"if {left} then {verdicts[label]}" for left, label in sides]
        default = self._default_probabilities().argmax()
        left_over = self._selection.left_over
        counts = f"{left_over[default]:,} of {left_over.sum():,}"
        default_line = f"{verdicts[default]}  ({counts if left_over.any() else 'the commonest'})"
        return "\n".join(map(printable, self._lines(rules, default_line)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rules_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _check_options(self) -> None:
        checks.share("support", self.support)
        checks.share("confidence", self.confidence)
        checks.optional(checks.whole_number)("max_rules", self.max_rules)
        checks.whole_number("max_left", self.max_left, most=_LONGEST_RULE)

    def _training_data(self, X: Any, y: Any) -> tuple[Table, NDArray[Any], str, list[str]]:
        """The features, each row's class, the name of the class, and notes."""
        name = getattr(y, "name", None)
        name = name if name and isinstance(name, str) else "class"
        table = inputs.given_table(X)
        if table is None:
            table = inputs.frame_table(self, X)
            return table, inputs.checked_classes(y, len(table)), name, []
        if not table.domain.features:
            raise InvalidValue(
                "The table has no columns to classify by. For baskets, give a frame with a 0/1 "
                "column for each item."
            )
        if table.weights is not None:
            raise InvalidValue("Classifiers do not use row weights. Set table.weights = None.")
        self.feature_names_in_ = np.array([each.name for each in table.domain.features], object)
        self.n_features_in_ = len(self.feature_names_in_)
        if y is not None:
            return table, inputs.checked_classes(y, len(table)), name, []
        known, labels = inputs.own_classes(table)
        n_unknown = len(table) - len(known)
        notes = [f"Left out {counted(n_unknown, 'row')} of unknown class."] if n_unknown else []
        return known, labels, table.domain.variables[-1].name, notes

    def _decisions(self, X: Any) -> Iterator[ItemLists]:
        """The rules that decide each row, for one run of rows after another."""
        check_is_fitted(self)
        sides = self._antecedents
        table = inputs.given_table(X)
        if table is None:
            table = inputs.frame_table(self, X, sides.features)
        names = {each.name for each in (*table.domain, *table.domain.metas.values())}
        if missing := [each.name for each in sides.features if each.name not in names]:
            raise InvalidValue(f"The table lacks columns that were seen in fit: {listed(missing)}.")
        codes = codes_of(table, self._vocabulary)
        return map(self._deciding, matches(codes, sides.conditions, sides.bodies))

    def _default_probabilities(self) -> Probabilities:
        """The classes of the training rows that no rule holds, and of one average row."""
        counts = self._selection.left_over + self._class_sizes / self._class_sizes.sum()
        return np.asarray(counts / counts.sum())
