"""`Finding`: one thing that was found, with the rules that say it."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

import attrs

from orangish.common.wording import printable
from orangish.findings import sentences
from orangish.findings.advice import advice, caution
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.names import Quantity
from orangish.rules.tested import Change


class Variant(NamedTuple):
    """A family's best rule over one set of items, and whether it has that rule reversed too."""

    rule: AssociationRule
    is_mutual: bool


@attrs.frozen(repr=False, unsafe_hash=False)
class Finding:
    """One thing that was found. It prints as its sentence.

    Its `figures` are attributes too, as in ``finding.excess``.
    """

    records: AssociationRules  # as in `Section`

    @property
    def rule(self) -> AssociationRule | None:
        """The lead rule. A bundle has none."""
        return None if sentences.kind_of(self.records[0]) == "bundle" else self.records[0]

    @property
    def rules(self) -> AssociationRules:
        """Its family: the lead rule, and those that share an item with it, best first."""
        return self.records[:0] if self.rule is None else self.records

    @property
    def items(self) -> tuple[Hashable, ...]:
        """A bundle's items, a subgroup's conditions, or the lead rule's left and right items."""
        lead = self.records[0]
        return lead.left_items + (() if sentences.kind_of(lead) == "subgroup" else lead.right_items)

    @property
    def level(self) -> str | None:
        """The level of the catalogue that its items are of, if there is a catalogue."""
        return getattr(self.records[0].test, "level", None)

    @property
    def change(self) -> Change | None:
        """``"new"``, ``"stronger"``, ``"weaker"`` or ``"gone"``, for a change or a difference."""
        return getattr(self.records[0].test, "change", None)

    @property
    def group(self) -> str | int | None:
        """The group that a difference is about."""
        return getattr(self.records[0].test, "group", None)

    @property
    def sentence(self) -> str:
        """What it says, in words."""
        return sentences.sentence(self.records[0])

    @property
    def advice(self) -> str:
        """What a shop could try. It is empty for a table's rows."""
        return advice(self.records[0])

    @property
    def caution(self) -> str:
        """What to beware of, if anything."""
        return caution(self.records[0])

    @property
    def figures(self) -> dict[str, float]:
        """Its ``count`` and ``support``, a rule's ``confidence`` and ``lift``, and statistics."""
        lead = self.records[:1]
        of_rule: list[Quantity] = [] if self.rule is None else ["confidence", "lift"]
        known = lead.numbers(["support", *of_rule, *lead.statistics])
        if self.rule is None:
            del known["n_applies_left"], known["n_applies_right"]
        figures = {name: each.item() for name, each in known.items() if not math.isnan(each.item())}
        figures |= {
            name: int(figures[name])
            for name in figures
            if name.startswith("n_") and figures[name] % 1 == 0
        }
        return {
            "count": figures["n_applies_left" if "mean" in figures else "n_applies_both"],
            **figures,
        }

    def variants(self) -> list[Variant]:
        # Rules over the same items say much the same, so each set of items comes once.
        rules, first = list(self.records), dict[Hashable, AssociationRule]()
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
            if name != "records" and not name.startswith("_") and name in self.figures:
                return self.figures[name]
            return object.__getattribute__(self, name)
