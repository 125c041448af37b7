"""The conditions that rules may put on a table's columns, and rules in the table's own terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.data import Binned, Continuous, Discrete, Table
from orangish.data.cuts import Numbers, entropy_cuts, frequency_cuts
from orangish.engine.classification.conditions import ALWAYS, Codes, Condition, matches
from orangish.engine.classification.search import chi_squared
from orangish.engine.lists import Counts, ItemLists, Items, Positions, offsets_of
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.variables import Descriptor, exact_text, numbers_of
from orangish.rules.arrays import RuleArrays

_MOST_CONDITIONS = 1000
_FEWEST_ROWS_FOR_IDS = 5

Cutter = Callable[[Numbers, Positions], list[float]]


def discrete_features(
    table: Table, rows: Positions, classes: Positions, cuts: Cutter
) -> list[Discrete]:
    """The features, with numbers cut into bins by these rows. Free text and ids have no values."""
    features: list[Discrete] = []
    store = table.store
    for position, variable in enumerate(table.domain.features):
        cells, name = store.column(position), variable.name
        if isinstance(variable, Binned):
            features.append(Binned(name, variable.cuts))
        elif isinstance(variable, Continuous) or _holds_amounts(variable):
            features.append(Binned(name, cuts(numbers_of(variable, cells)[rows], classes)))
        elif isinstance(variable, Discrete) and not _identifies(cells):
            features.append(variable)
        else:
            features.append(Discrete(name))
    return features


def _holds_amounts(variable: Descriptor) -> bool:
    return isinstance(variable, Discrete) and variable.is_ordinal and len(variable.values) > 2


def _identifies(cells: NDArray[Any]) -> bool:
    return len(np.unique(cells)) == len(cells) >= _FEWEST_ROWS_FOR_IDS


def quantile_cuts(n_bins: int, numbers: Numbers, classes: Positions) -> list[float]:
    """The entropy cuts, and quantiles for a column that tells only together with others."""
    cuts = [*frequency_cuts(numbers, n_bins), *entropy_cuts(numbers, classes)]
    by_rows_below = {np.count_nonzero(numbers <= cut): cut for cut in cuts}
    return sorted(by_rows_below.values())


def codes_of(table: Table, vocabulary: ColumnVocabulary) -> Codes:
    """Each cell's position among its feature's values; negative if unknown or unseen."""
    store, domain = table.store, table.domain
    codes = np.full((len(vocabulary.columns), len(table)), -1, np.int32)
    for place, feature in enumerate(vocabulary.columns):
        if feature.values:
            index = domain.index(feature.name)
            items = vocabulary.items_of_column(domain[index], store.column(index))
            codes[place] = np.where(items < 0, -1, items - vocabulary.starts[place])
    return codes


def useful_conditions(
    features: Sequence[Discrete], codes: Codes, classes: Positions, least: Counts
) -> list[Condition]:
    """Each value, and each side of each cut, that holds `least` rows of some class.

    If those are too many, the ones most correlated with a class.
    """
    sizes = np.bincount(classes)
    triples, strengths = [], []
    for column, feature in enumerate(features):
        n_values = len(feature.cuts) + 1 if isinstance(feature, Binned) else len(feature.values)
        cells = (codes[column].astype(np.int64) + 1) * len(sizes) + classes
        counts = np.bincount(cells, minlength=(n_values + 1) * len(sizes)).reshape(-1, len(sizes))
        low = high = np.arange(n_values)
        if isinstance(feature, Binned):
            low, high = np.r_[0 * low[1:], low[1:]], np.r_[high[:-1], 0 * high[1:] + n_values - 1]
        below = counts.cumsum(axis=0)  # the first row counts the unknown cells
        correct = below[high + 1] - below[low]
        covered = correct.sum(axis=1, keepdims=True)
        useful = (correct >= least).any(axis=1) & (covered[:, 0] < len(classes))
        triples.append(np.column_stack([np.full(len(low), column), low, high])[useful])
        strengths.append(chi_squared(correct[useful], covered[useful], sizes, len(classes)))
    if not triples:
        return []
    strongest = np.argsort(-np.vstack(strengths).max(axis=1), kind="stable")[:_MOST_CONDITIONS]
    return [Condition(*triple) for triple in np.vstack(triples)[np.sort(strongest)].tolist()]


@attrs.frozen(eq=False, slots=False)
class Antecedents:
    """The left sides of a model's rules, each with at most one condition on a column."""

    features: Sequence[Discrete]
    conditions: Sequence[Condition]  # ascending by column
    bodies: Items

    @classmethod
    def of(
        cls, features: Sequence[Discrete], conditions: Sequence[Condition], bodies: Items
    ) -> Antecedents:
        """Join a lower and an upper limit into a range, and keep only the conditions in use."""
        sides = [_joined([conditions[n - 1] for n in body if n]) for body in bodies.tolist()]
        used = sorted({condition for side in sides for condition in side}, key=attrs.astuple)
        numbers = {condition: number for number, condition in enumerate(used, 1)}
        joined = np.full_like(bodies, ALWAYS)
        for body, side in zip(joined, sides, strict=True):
            body[: len(side)] = sorted(numbers[condition] for condition in side)
        return cls(features, used, joined)

    @cached_property
    def columns(self) -> list[int]:
        """The features that the rules use, ascending."""
        return sorted({condition.column for condition in self.conditions})

    @cached_property
    def vocabulary(self) -> ColumnVocabulary:
        """The values of those features alone."""
        return ColumnVocabulary.of([self.features[column] for column in self.columns], "values")

    def matches(self, codes: Codes) -> list[ItemLists]:
        """The sides that hold each row, a run of rows at a time. `codes` has only `columns`."""
        own = [
            attrs.evolve(each, column=self.columns.index(each.column)) for each in self.conditions
        ]
        return matches(codes, own, self.bodies)

    def texts(self) -> list[str]:
        """Each side as in "sex = male and 20 < age <= 30"."""
        texts = [_text(self.features[each.column], each) for each in self.conditions]
        return [" and ".join(texts[n - 1] for n in body if n) for body in self.bodies.tolist()]

    def rule_arrays(
        self, labels: Counts, class_var: Discrete, counts: Counts, sizes: Counts
    ) -> RuleArrays:
        """The rules for these classes. `counts` has each side's rows by class, and `sizes` all."""
        features, values = list(self.features), []
        for condition in self.conditions:
            feature, run = features[condition.column], (condition.low, condition.high)
            if isinstance(feature, Binned) and run not in feature.runs:
                feature = attrs.evolve(feature, spans=[*feature.spans, run])
                features[condition.column] = feature
            values.append(feature.runs.index(run) if isinstance(feature, Binned) else run[0])
        starts = offsets_of([len(feature.values) for feature in features]).tolist()
        items = [starts[c.column] + value for c, value in zip(self.conditions, values, strict=True)]
        lefts = [[items[n - 1] for n in body if n] for body in self.bodies.tolist()]
        rights = [[starts[-1] + label] for label in range(len(sizes))]
        return RuleArrays(
            ColumnVocabulary.of([*features, class_var], "values", has_class=True),
            ItemLists.of(lefts + rights),
            left=np.arange(len(labels)),
            right=len(labels) + labels,
            n_applies_left=counts.sum(axis=1),
            n_applies_right=sizes[labels],
            n_applies_both=counts[np.arange(len(labels)), labels],
            n_examples=int(sizes.sum()),
        )


def _joined(conditions: Sequence[Condition]) -> list[Condition]:
    by_column: dict[int, Condition] = {}
    for new in conditions:
        old = by_column.get(new.column, new)
        by_column[new.column] = Condition(
            new.column, max(old.low, new.low), min(old.high, new.high)
        )
    return list(by_column.values())


def _text(feature: Discrete, condition: Condition) -> str:
    if not isinstance(feature, Binned):
        return f"{feature.name} = {feature.values[condition.low]}"
    cuts = list(map(exact_text, feature.cuts))
    if condition.high == len(cuts):
        return f"{feature.name} > {cuts[condition.low - 1]}"
    lower = f"{cuts[condition.low - 1]} < " if condition.low else ""
    return f"{lower}{feature.name} <= {cuts[condition.high]}"
