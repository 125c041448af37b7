"""What all the models share: scikit-learn's interface around rules that were learnt."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from orangish.classification import inputs, sql
from orangish.classification.antecedents import Antecedents
from orangish.classification.baskets import item_codes, item_features
from orangish.classification.features import UNSEEN, Feature, features_of
from orangish.classification.storage import save_model
from orangish.classification.training import Learnt, Training
from orangish.classification.weights import row_weights
from orangish.common import checks
from orangish.common.wording import counted, listed, printable
from orangish.common.writing import FilePath, as_path
from orangish.data import Discrete, Table
from orangish.data.column_text import cells_of
from orangish.data.cuts import Numbers
from orangish.engine.classification.conditions import Codes
from orangish.engine.lists import Counts, ItemLists, Positions, pair_keys
from orangish.errors import InvalidValue
from orangish.rules import AssociationRules
from orangish.rules.arrays import RuleArrays

_LONGEST_RULE = 20


@attrs.frozen(eq=False, slots=False)
class Fitted:
    """A model's rules. `counts` has each one's training rows by class, and `sizes` all of them."""

    antecedents: Antecedents
    columns: Sequence[str] | None  # all that it was given, or None for baskets
    class_var: Discrete
    labels: Counts  # each rule's class
    counts: Counts
    sizes: Counts
    notes: Sequence[str]

    @cached_property
    def arrays(self) -> RuleArrays:
        return self.antecedents.rule_arrays(
            self.columns, self.labels, self.class_var, self.counts, self.sizes
        )


@attrs.frozen(eq=False)
class Target:
    """For the rows that have a weight: how often each counts, its class, and any number."""

    class_var: Discrete
    repeats: Counts
    classes: Positions
    factors: NDArray[np.float64]  # by class
    numbers: Numbers | None = None

    @property
    def levels(self) -> Positions:
        """The classes by which numbers are cut."""
        if self.numbers is None:
            return self.classes
        return np.searchsorted(
            np.quantile(self.numbers.repeat(self.repeats), [0.1, 0.5, 0.9]), self.numbers
        )


class RuleModel(BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass reads the target, cuts numbers, learns rules, and says how they decide a row."""

    max_left: int
    max_rules: int | None
    _fitted: Fitted
    saved: ClassVar[Sequence[str]]  # the arrays that a subclass learns beside its rules
    _tells_missing: ClassVar[bool] = True
    _takes_weights: ClassVar[bool] = True

    @abstractmethod
    def _own_target(self, table: Table) -> tuple[Table, NDArray[Any]]:
        """The rows of a table whose target is known, and that."""

    @abstractmethod
    def _target(self, y: Any, weights: NDArray[np.float64], name: str) -> Target: ...

    @abstractmethod
    def _cuts(self, numbers: Numbers, classes: Positions) -> list[float]: ...

    @abstractmethod
    def _learn(self, data: Training) -> Learnt: ...

    @abstractmethod
    def _lines(self, lefts: list[str]) -> list[str]:
        """The printed model, from the words of each rule's conditions."""

    @abstractmethod
    def _sql(self, sides: list[str]) -> sql.Columns: ...

    def _deciding(self, matched: ItemLists) -> ItemLists:
        """Of the rules that match each row, those that have a say."""
        return matched

    def _trends(self, columns: Sequence[str] | None) -> Mapping[Hashable, int]:
        return {}

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Self:
        self._check_options()
        learnt_before = {"rules_", "_fitted", "feature_names_in_", "n_features_in_"}
        for name in learnt_before & vars(self).keys():
            delattr(self, name)  # a fit that fails must not leave parts of two models
        table, y, name, notes = self._training_data(X, y, sample_weight)
        weights = np.ones(len(table)) if table.weights is None else table.weights
        columns = [each.name for each in table.domain.features] or None
        while name in (columns or ()):
            name += "_"
        target, counted_rows = self._target(y, weights, name), np.flatnonzero(weights)
        rows = np.arange(len(counted_rows)).repeat(target.repeats)
        features, codes = self._features(table, columns, counted_rows[rows], target.levels[rows])
        if unused := [
            each for each in columns or () if each not in {own.column for own in features}
        ]:
            notes.append(f"Left out {listed(unused, 10)}, as empty, an id or free text.")
        every = Training(
            features, codes[:, counted_rows], target.classes, target.factors, target.numbers
        )
        keys = [*every.codes, every.classes if every.numbers is None else every.numbers]
        learnt = self._learn(every.take(rows[np.lexsort([each[rows] for each in keys])]))

        sides, used = Antecedents.of(features, learnt.conditions, learnt.bodies)
        matched, n_classes = ItemLists.joined(sides.matches(every.codes[used])), len(target.factors)
        cells = pair_keys(matched.items, n_classes, every.classes[matched.owners()])
        counts = np.bincount(cells, minlength=len(learnt.classes) * n_classes).reshape(
            -1, n_classes
        )
        self._note_matches(matched, every)
        self.restore(
            Fitted(sides, columns, target.class_var, learnt.classes, counts, every.sizes, notes)
        )
        return self

    def _note_matches(self, matched: ItemLists, data: Training) -> None:
        """Learn what is left to learn from the rules that match each training row."""

    def restore(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self.rules_ = self._as_rules(slice(None), fitted.notes)

    def _features(
        self, table: Table, columns: Sequence[str] | None, rows: Positions, classes: Positions
    ) -> tuple[list[Feature], Codes]:
        """Those that these rows suggest, and the codes of all the table's rows."""
        trends = self._trends(columns)
        if columns is None:
            features = item_features(table, rows, classes)
            return features, item_codes(features, table)
        features, codes = [], []
        for variable in table.domain.features:
            cells, is_trend = cells_of(table, variable.name), variable.name in trends
            for feature in features_of(
                variable, cells, rows, lambda own: self._cuts(own, classes), is_trend
            ):
                own = attrs.evolve(feature, tells_missing=True).codes(cells)
                is_missing = own == feature.n_codes
                tells = (
                    self._tells_missing
                    and feature.kind not in ("month", "weekday")
                    and is_missing[rows].any()
                )
                features.append(attrs.evolve(feature, tells_missing=bool(tells)))
                codes.append(own if tells else np.where(is_missing, UNSEEN, own))
        if others := [
            name
            for name in trends
            if [each.kind for each in features if each.column == name] != ["number"]
        ]:
            raise InvalidValue(
                f"monotonic_cst names the column {others[0]!r}, which is not numeric."
            )
        return features, np.array(codes, np.int32).reshape(len(codes), len(table))

    def _as_rules(
        self, positions: Positions | slice, notes: Sequence[str] = ()
    ) -> AssociationRules:
        return AssociationRules.from_arrays(self._fitted.arrays.take(positions), notes)

    @property
    def needed_columns_(self) -> list[Hashable] | None:
        """The columns that the rules use, or None for a model of baskets."""
        check_is_fitted(self)
        used = dict.fromkeys(each.column for each in self._fitted.antecedents.features)
        return None if self._fitted.columns is None else list(used)

    def explain(self, X: Any) -> list[AssociationRules]:
        """For each row, the rules that decided it. There are none where the default did."""
        return [self._as_rules(own[row]) for own in self._decisions(X) for row in range(len(own))]

    def apply(self, X: Any) -> csr_matrix:
        """A sparse matrix of rows by `rules_`, with 1 where a row meets a rule's conditions."""
        matched = ItemLists.joined(self._matches(X))
        parts = np.ones(len(matched.items)), matched.items, matched.offsets
        return csr_matrix(parts, shape=(len(matched), len(self._fitted.labels)))

    def save(self, path: FilePath) -> None:
        """Write the whole model as ``.json``, which `load` reads without running any code."""
        check_is_fitted(self)
        save_model(self, as_path(path))

    def to_sql(self, table: str | Sequence[str]) -> str:
        """A ``SELECT`` that adds ``prediction``, and points or probabilities, to a table's columns.

        `table` is a name, or its parts, such as ``["sales", "people"]``.
        """
        check_is_fitted(self)
        return sql.select(table, self._sql(sql.sides_of(self._fitted.antecedents)))

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        return "\n".join(map(printable, self._lines(self._fitted.antecedents.texts())))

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
    ) -> tuple[Table, Any, str, list[str]]:
        """The features and the rows' weights, the target, its name, and notes."""
        name = getattr(y, "name", None)
        if not (name and isinstance(name, str)):
            name = "class" if hasattr(self, "predict_proba") else "y"
        table = inputs.given_table(X)
        has_own_target = table is not None and y is None
        if table is None:
            table = inputs.frame_table(self, X)
        elif (table := inputs.with_usable_metas(table)).domain.features:
            self.feature_names_in_ = np.array([each.name for each in table.domain.features], object)
            self.n_features_in_ = len(self.feature_names_in_)
        elif not len(table.store.baskets.vocabulary):
            raise InvalidValue("The table has no columns or items to predict from.")
        if table.weights is not None and not self._takes_weights:
            raise InvalidValue(
                f"{type(self).__name__} does not use row weights. Set table.weights = None, or use "
                "RuleEnsembleClassifier."
            )
        table.weights = row_weights(sample_weight, table)
        if not has_own_target:
            return table, y, name, []
        known, y = self._own_target(table)
        n_unknown = len(table) - len(known)
        notes = [f"Left out {counted(n_unknown, 'row')} of unknown class."] if n_unknown else []
        return known, y, table.domain.variables[-1].name, notes

    def _matches(self, X: Any) -> list[ItemLists]:
        """The rules that match each row, for one run of rows after another."""
        check_is_fitted(self)
        sides, columns = self._fitted.antecedents, self._fitted.columns
        if columns is None:
            return sides.matches(item_codes(sides.features, inputs.as_baskets(X)))
        return sides.matches(inputs.codes_in(self, X, columns, sides.features))

    def _decisions(self, X: Any) -> Iterator[ItemLists]:
        return map(self._deciding, self._matches(X))
