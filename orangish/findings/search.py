"""What `discover` was asked, and the steps that all of its sections share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from orangish.associate import SignificantRulesInducer
from orangish.associate.setting import Setting
from orangish.common.fields import Field
from orangish.data.encoding import transactions_of
from orangish.data.preparation import Prepared
from orangish.data.table import Table
from orangish.engine.lists import Mask
from orangish.errors import option
from orangish.findings.sampled import Parts, counted_on_all
from orangish.findings.section import Section
from orangish.findings.words import named_by
from orangish.items.vocabulary import AnyOf, Vocabulary
from orangish.rules import AssociationRules
from orangish.rules.analysis.families import families
from orangish.rules.joining import joined
from orangish.rules.tested import SignificanceTest

Made = TypeVar("Made")


@attrs.frozen
class Level:
    """The data at one level of a catalogue, or all of it if there is none."""

    name: str | None
    data: Prepared
    excluded: Sequence[str] = ()  # as a test knows the items that are in none of the level's groups
    asked_for: tuple[Hashable, ...] = ()  # every rule must have one of these, if there are any
    _made: dict[Hashable, Any] = attrs.field(factory=dict)  # `about` shares it

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        return cast(Made, self._made[key])

    def asked_items(self, vocabulary: Vocabulary) -> Mask:
        """Those that were asked for, or else all."""
        is_asked = np.full(len(vocabulary), not self.asked_for)
        is_asked[vocabulary.resolve(self.asked_for, "about")] = True
        return is_asked

    def vocabulary(self) -> Vocabulary:
        store, excluding = self.data.table.store, self.data.excluding
        mined = partial(transactions_of, store, "auto", known_class=self.data.has_class)
        return self.once("vocabulary", lambda: mined(excluding=excluding).vocabulary)

    def labels(self) -> Sequence[Hashable]:
        vocabulary = self.vocabulary()
        kept = np.delete(
            np.arange(len(vocabulary)), vocabulary.resolve(self.data.excluding, "excluding")
        )
        return self.asked_for or [vocabulary.labels[item] for item in kept.tolist()]


def in_families(rules: AssociationRules, level: Level) -> list[list[int]]:
    return families(rules.arrays, level.asked_for)


@attrs.frozen
class Search:
    table: Table  # as it was read
    levels: list[Level]
    k: int
    options: Mapping[str, Any]  # those of `SignificantRulesInducer`, with one level's alpha
    parts: Parts | None = None  # of all the data, if the table is a sample
    recent: Any = None
    groups: Hashable = None

    def options_at(self, level: Level) -> dict[str, Any]:
        return {
            **self.options,
            **level.data.options,
            "left_from": level.data.meant(self.options["left_from"]),
            "right_from": level.data.meant(self.options["right_from"]),
            "containing": [AnyOf(level.asked_for)] if level.asked_for else None,
        }

    def inducer_at(self, level: Level, **changes: Any) -> SignificantRulesInducer:
        inducer: SignificantRulesInducer = SignificantRulesInducer(
            **self.options_at(level) | changes
        )
        return inducer

    def setting_at(self, level: Level) -> Setting:
        return level.once("setting", lambda: self.inducer_at(level).setting(level.data.table))

    def about(self, text: str) -> Search:
        """The same for rules with an item whose name has these words. The tests do not change."""
        levels = (
            attrs.evolve(level, asked_for=tuple(named_by(text, level.labels())))
            for level in self.levels
        )
        return attrs.evolve(self, levels=[level for level in levels if level.asked_for])

    def section(
        self,
        rules_at: Callable[[Level], AssociationRules],
        grouping: Callable[[AssociationRules, Level], list[list[int]]] = in_families,
    ) -> Section:
        """The best `k` findings. The levels take turns at them, and are then listed one by one."""
        found = [rules_at(level) for level in self.levels]
        grouped = list(map(grouping, found, self.levels))
        turns = sorted(
            (rank, place) for place, own in enumerate(grouped) for rank in range(len(own))
        )
        shares = np.bincount([place for _, place in turns[: self.k]], minlength=len(found))
        parts, sizes, notes, reasons = [], [], [], dict[str, list[str]]()
        for level, rules, own, share in zip(self.levels, found, grouped, shares, strict=True):
            best = Section.of_families(rules, own[:share])
            tests = [
                attrs.evolve(test, level=level.name, excluded=level.excluded or test.excluded)
                for test in cast(list[SignificanceTest], rules.tests.values)
            ]
            arrays = attrs.evolve(best.records.arrays, tests=Field(best.records.tests.codes, tests))
            parts.append(counted_on_all(arrays, self.parts, self.table) if self.parts else arrays)
            sizes += best.sizes
            remarks = [note for note in rules.remarks if note not in level.data.table.notes]
            if not rules:
                reasons.setdefault(remarks.pop(0), []).append(str(level.name))
            notes += remarks
        if len(turns) > self.k:
            notes.append(
                f"There are more findings than {self.k:,}. For those, raise " + option("k") + "."
            )
        said = [
            reason if len(names) == len(found) else f"By {', '.join(names)}: " + reason
            for reason, names in reasons.items()
        ]
        notes = list(dict.fromkeys([*said, *notes] if sizes else notes))
        return Section(
            AssociationRules.from_arrays(joined(parts), notes),
            sizes,
            None if sizes else " ".join(said),
        )


def each_alone(rules: AssociationRules, level: Level) -> list[list[int]]:
    return [[place] for place in range(len(rules))]
