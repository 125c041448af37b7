"""`Finding`: one thing that was found, with the rules that say it."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

import attrs

from orangish.common.wording import printable
from orangish.findings import sentences
from orangish.rules import AssociationRule, AssociationRules


class Variant(NamedTuple):
    """A family's best rule over one set of items, and whether it has that rule reversed too."""

    rule: AssociationRule
    is_mutual: bool


@attrs.frozen(repr=False, unsafe_hash=False)
class Finding:
    """One thing that was found. It prints as its sentence.

    Its `figures` are attributes too, as in ``finding.excess``.

    Attributes
    ----------
    rules : AssociationRules
        Its family, best first: the lead rule, and those that share an item with it.
    """

    rules: AssociationRules

    @property
    def rule(self) -> AssociationRule:
        """The lead rule."""
        return self.rules[0]

    @property
    def items(self) -> tuple[Hashable, ...]:
        """The lead rule's left items, and then its right."""
        return self.rule.left_items + self.rule.right_items

    @property
    def level(self) -> str | None:
        """The level of the catalogue that its items are of, if there is a catalogue."""
        return self.rule.test.level if self.rule.test else None

    @property
    def sentence(self) -> str:
        """What it says, in words."""
        return sentences.sentence(self.rule)

    @property
    def figures(self) -> dict[str, float]:
        """The lead rule's ``count``, ``support``, ``confidence``, ``lift`` and statistics."""
        lead = self.rules[:1]
        known = lead.numbers(["support", "confidence", "lift", *lead.statistics])
        figures = {name: each.item() for name, each in known.items() if not math.isnan(each.item())}
        figures |= {
            name: int(figures[name])
            for name in figures
            if name.startswith("n_") and figures[name] % 1 == 0
        }
        return {"count": figures["n_applies_both"], **figures}

    def variants(self) -> list[Variant]:
        # Rules over the same items say much the same, so each set of items comes once.
        rules, first = list(self.rules), dict[Hashable, AssociationRule]()
        for rule in rules:
            first.setdefault(frozenset(rule.left_labels + rule.right_items), rule)
        sides = {(rule.left_labels, rule.right_items) for rule in rules}
        return [
            Variant(rule, (rule.right_items, rule.left_labels) in sides) for rule in first.values()
        ]

    def __repr__(self) -> str:
        return printable(self.sentence)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> float:
            if name != "rules" and not name.startswith("_") and name in self.figures:
                return self.figures[name]
            return object.__getattribute__(self, name)
