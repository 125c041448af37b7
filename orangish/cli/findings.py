"""Significant rules as `discover` prints them: each family once, with its variants beneath."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, cast

from orangish.associate.significant import SignificantRulesInducer
from orangish.cli import results
from orangish.common.wording import counted, percent, rule_text, times_text
from orangish.common.wording import shown as shown_label
from orangish.data.table import Table
from orangish.rules.analysis.design import Design
from orangish.rules.rule import AssociationRule
from orangish.rules.rules import AssociationRules

_RULES_PER_FAMILY = 20  # a first guess at how deep the search must go to fill the page
_DEEPER = 8
_FEWEST_VARIANTS = 2


def deep_enough(
    inducer: SignificantRulesInducer, table: Table, n_families: int
) -> tuple[AssociationRules, Design]:
    """Rules for so many families, if the data has them within a second and deeper search."""
    for k in (n_families * _RULES_PER_FAMILY, n_families * _RULES_PER_FAMILY * _DEEPER):
        inducer.k = min(k, inducer.result_limit)
        rules, design = inducer._findings(table)
        # A table has few columns, so more of its rules would only be more variants.
        if len(rules) < k or table.domain.variables or len(rules.families()) >= n_families:
            break
    return rules, design


def show_findings(rules: AssociationRules, by: str, most: int, closing: Sequence[str]) -> None:
    """A line for each family's first rule, and for its first variants."""
    families = rules.families()
    n_variants = max(_FEWEST_VARIANTS, most // len(families))
    shown, texts = AssociationRules(), []
    for family in families[:most]:
        entries: dict[Hashable, list[int]] = {}
        for position, rule in enumerate(family):
            entries.setdefault(frozenset([rule.left_items, rule.right_items]), []).append(position)
        for place, (position, *reverse) in enumerate(list(entries.values())[: 1 + n_variants]):
            rule = family[position]
            text = rule_text(rule.left_items, rule.right_items, "<->" if reverse else "->")
            shown.append(rule)
            texts.append(f"  - {text}" if place else text)
        if (n_more := len(entries) - 1 - n_variants) > 0:
            texts[-1] += f"  (and {n_more:,} more)"

    measures: list[Any] = ["confidence", "adjusted_lift", by]
    columns = results.rule_columns(shown, measures)
    for header, name in (("customers", "n_customers"), ("revenue", "revenue")):
        if name in rules.statistics:
            columns[header] = [round(value) for value in shown.measure(cast(Any, name)).tolist()]
    columns["rule"] = list(texts)
    footer = [f"{counted(min(most, len(families)), 'finding')}, by {by}."]
    if len(texts) > min(most, len(families)):
        footer[0] += " Those after a dash are variants, which share an item with the finding above."
    if len(families) > most:
        footer[0] += " -k shows more."
    if any("<->" in text for text in texts):
        footer.append("<-> stands for two rules, one each way; the numbers are left to right.")
    results.show(columns, *footer, "", *closing)


def in_words(rule: AssociationRule, design: Design, row_noun: str) -> list[str]:
    """How many rows a rule concerns, and how that compares with the rows that its test used."""
    left, right = _and(rule.left_items), _and(rule.right_items)
    alike = ["size"] * (design.size == "allowed for") + list(map(str, design.within))
    usual = f"in all {row_noun}s of that {' and '.join(alike)}" if alike else "usual"
    times = times_text(rule.adjusted_lift)
    return [
        f"Of the {counted(int(rule.n_applies_left), row_noun)} with {left}, "
        f"{rule.n_applies_both:,} ({percent(rule.confidence)}) also have {right}.",
        f"That is {times} times as often as {usual}: chance would give {rule.expected:,.0f}.",
    ]


def _and(labels: Iterable[Hashable]) -> str:
    return " and ".join(repr(shown_label(label)) for label in labels)
