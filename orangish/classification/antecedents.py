"""The left sides of a model's rules: which rows they hold, their words, and them as rules."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from orangish.classification.features import Feature
from orangish.data import Binned, Discrete
from orangish.engine.classification.conditions import ALWAYS, Codes, Condition, matches
from orangish.engine.lists import Counts, ItemLists, Items, offsets_of
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.variables import MISSING, Grouped, exact_text
from orangish.items.vocabulary import Vocabulary, cell_label
from orangish.rules.arrays import RuleArrays

_MOST_VALUES_SHOWN = 50


@attrs.frozen(eq=False, slots=False)
class Antecedents:
    """Each has at most one condition on a feature. Every feature is in some condition."""

    features: Sequence[Feature]
    conditions: Sequence[Condition]  # ascending by feature
    bodies: Items

    @classmethod
    def of(
        cls, features: Sequence[Feature], conditions: Sequence[Condition], bodies: Items
    ) -> tuple[Antecedents, list[int]]:
        """With a lower and an upper limit joined into a range; and which features are in use."""
        sides = [_joined([conditions[n - 1] for n in body if n]) for body in bodies.tolist()]
        used = sorted({condition for side in sides for condition in side}, key=attrs.astuple)
        numbers = {condition: number for number, condition in enumerate(used, 1)}
        joined = np.full_like(bodies, ALWAYS)
        for body, side in zip(joined, sides, strict=True):
            body[: len(side)] = sorted(numbers[condition] for condition in side)
        columns = sorted({condition.column for condition in used})
        own = [attrs.evolve(each, column=columns.index(each.column)) for each in used]
        return cls([features[column] for column in columns], own, joined), columns

    @cached_property
    def sides(self) -> list[list[Condition]]:
        return [[self.conditions[n - 1] for n in body if n] for body in self.bodies.tolist()]

    def matches(self, codes: Codes) -> list[ItemLists]:
        """The sides that hold each row, a run of rows at a time."""
        return matches(codes, self.conditions, self.bodies)

    def texts(self) -> list[str]:
        """Each side as in "sex = male and 20 < age <= 30"."""
        return [
            " and ".join(_text(self.features[each.column], each) for each in side)
            for side in self.sides
        ]

    def rule_arrays(
        self,
        columns: Sequence[str] | None,
        labels: Counts,
        class_var: Discrete,
        counts: Counts,
        sizes: Counts,
    ) -> RuleArrays:
        """The rules for these classes. `counts` has each side's rows by class, and `sizes` all.

        `columns` are those that the model was given, or None for baskets.
        """
        if columns is None:
            rights = [cell_label(class_var.name, value) for value in class_var.values]
            vocabulary = Vocabulary.of_labels([*(each.column for each in self.features), *rights])
            items = [condition.column for condition in self.conditions]
        else:
            vocabulary, items = self._as_items(columns, class_var)
        lefts = [sorted(items[n - 1] for n in body if n) for body in self.bodies.tolist()]
        classes = range(len(vocabulary) - len(class_var.values), len(vocabulary))
        return RuleArrays(
            vocabulary,
            ItemLists.of(lefts + [[item] for item in classes]),
            left=np.arange(len(labels)),
            right=len(labels) + labels,
            n_applies_left=counts.sum(axis=1),
            n_applies_right=sizes[labels],
            n_applies_both=counts[np.arange(len(labels)), labels],
            n_examples=int(sizes.sum()),
        )

    def _as_items(
        self, columns: Sequence[str], class_var: Discrete
    ) -> tuple[Vocabulary, list[int]]:
        variables, values = {name: Discrete(name) for name in columns}, []
        for place, feature in enumerate(self.features):
            own = [each for each in self.conditions if each.column == place]
            variables[feature.variable.name], positions = _with_values_for(feature, own)
            values += [(feature.variable.name, position) for position in positions]
        starts = offsets_of([len(each.values) for each in variables.values()]).tolist()
        start_of = dict(zip(variables, starts, strict=False))
        vocabulary = ColumnVocabulary.of([*variables.values(), class_var], "values", has_class=True)
        return vocabulary, [start_of[name] + position for name, position in values]


def _with_values_for(
    feature: Feature, conditions: Sequence[Condition]
) -> tuple[Discrete, list[int]]:
    """The feature's variable with a value for each of its conditions, and their positions."""
    variable, gap = feature.variable, (feature.n_codes,)
    wanted = [tuple(each.codes) for each in conditions]
    groups = [codes for codes in wanted if len(codes) > 1]
    if isinstance(variable, Binned):
        spans = [(codes[0], codes[-1]) for codes in groups]
        variable = Binned(variable.name, variable.cuts, spans, tells_missing=gap in wanted)
    elif groups or gap in wanted:
        variable = Grouped(variable.name, variable.values, groups, tells_missing=gap in wanted)
    positions = {codes: feature.n_codes + place for place, codes in enumerate(groups)}
    positions[gap] = len(variable.values) - 1
    return variable, [positions.get(codes, codes[0]) for codes in wanted]


def _joined(conditions: Sequence[Condition]) -> list[Condition]:
    by_column: dict[int, set[int]] = {}
    for each in conditions:
        own = set(each.codes)
        by_column[each.column] = by_column.get(each.column, own) & own or own
    return [Condition.of(column, codes) for column, codes in by_column.items()]


def is_gap(feature: Feature, condition: Condition) -> bool:
    return condition.low == feature.n_codes


def limits(feature: Feature, condition: Condition) -> tuple[str | None, str | None]:
    """What a binned feature must be above, and at most. None is no limit."""
    assert isinstance(feature.variable, Binned)
    texts = [
        f"{cut // 1e4:04.0f}-{cut // 100 % 100:02.0f}-{cut % 100:02.0f}"
        if feature.kind == "date"
        else exact_text(cut)
        for cut in feature.variable.cuts
    ]
    bounds = [None, *texts, None]
    return bounds[condition.low], bounds[condition.high + 1]


def _text(feature: Feature, condition: Condition) -> str:
    name = feature.variable.name
    if feature.kind == "item":
        return name
    if is_gap(feature, condition):
        return f"{name} {MISSING}"
    if isinstance(feature.variable, Binned):
        above, most = limits(feature, condition)
        return (
            f"{name} > {above}"
            if most is None
            else f"{above} < " * bool(above) + f"{name} <= {most}"
        )
    values = [feature.variable.values[code] for code in condition.codes]
    if len(values) > _MOST_VALUES_SHOWN:
        values[_MOST_VALUES_SHOWN // 2 :] = [f"and {len(values) - _MOST_VALUES_SHOWN // 2:,} more"]
    return f"{name} in {{{', '.join(values)}}}" if values[1:] else f"{name} = {values[0]}"
