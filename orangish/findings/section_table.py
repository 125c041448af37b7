"""Findings as a table, for a terminal or a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from orangish.common.tables import NamedColumns
from orangish.common.wording import counted, items_text, rule_text, shown
from orangish.findings import sentences
from orangish.findings.finding import Finding, Variant
from orangish.rules import AssociationRules

_HEADERS: dict[str | None, str] = {
    "bundle": "items",
    "substitutes": "items",
    "subgroup": "subgroup",
}
_FEWEST_VARIANTS, _LINES = 2, 8  # few findings leave room for more variants


def tables(
    findings: Sequence[Finding], by: str, is_brief: bool
) -> Iterator[tuple[list[str], NamedColumns, list[str]]]:
    """For each level: any heading, a line for each finding and its first variants, and a footer."""
    for level, group in groupby(findings, lambda finding: finding.level):
        own, lines, texts = list(group), list[Variant](), list[str]()
        n_shown = 1 if is_brief else 1 + max(_FEWEST_VARIANTS, _LINES // len(own) - 1)
        for finding in own:
            variants = finding.variants()
            lines += variants[:n_shown]
            texts += [
                f"  - {text}" if place else text
                for place, text in enumerate(map(_text, variants[:n_shown]))
            ]
            if len(variants) > n_shown:
                texts[-1] += f"  (and {len(variants) - n_shown:,} more)"
        footer = [
            f"{counted(len(own), 'finding')}, by {'count' if by == 'n_applies_both' else by}."
        ]
        if len(texts) > len(own):
            footer[0] += (
                " Those after a dash are variants, which share an item with the finding above."
            )
        if any(each.is_mutual for each in lines):
            footer.append("<-> stands for two rules, one each way; the numbers are left to right.")
        rules = AssociationRules(each.rule for each in lines)
        header = _HEADERS.get(sentences.kind_of(rules[0]), "rule")
        columns = {**_figures(rules, by), header: texts}
        yield [f"By {level}"] if level else [], columns, [*footer, "", own[0].sentence]


def _text(variant: Variant) -> str:
    rule, kind = variant.rule, sentences.kind_of(variant.rule)
    if kind in ("bundle", "subgroup"):
        return items_text(rule.left_items or rule.right_items)
    arrow = "or" if kind == "substitutes" else "<->" if variant.is_mutual else "->"
    return rule_text(rule.left_events, rule.right_items, arrow)


def _figures(rules: AssociationRules, by: Any) -> dict[str, list[Any]]:
    def whole(name: Any) -> list[int]:
        return list(map(round, rules.measure(name).tolist()))

    kind, tests = sentences.kind_of(rules[0]), [rule.test for rule in rules if rule.test]
    columns: dict[str, list[Any]] = {"count": rules.measure("n_applies_both").tolist()}
    if kind == "subgroup":
        means, lows, highs, _ = zip(*map(sentences.mean_texts, rules), strict=True)
        return {
            "count": whole("n_applies_left"),
            "mean": list(means),
            "95% interval": list(map("{} to {}".format, lows, highs)),
            "explained": rules.measure("explained").tolist(),
        }
    if kind == "substitutes":
        return {
            "together": whole("n_visits"),
            "expected": whole("expected"),
            "adjusted_lift": rules.measure("adjusted_lift").tolist(),
        }
    if kind in ("change", "difference"):
        group = {"group": [shown(test.group) for test in tests]} if kind == "difference" else {}
        others = {
            "confidence": "confidence",
            "elsewhere" if group else "before": "baseline_confidence",
        }
        shares = {header: rules.measure(name).tolist() for header, name in others.items()}  # type: ignore[arg-type]
        return (
            group
            | {"change": [test.change for test in tests]}
            | columns
            | shares
            | {"shift": whole("shift")}
        )
    if kind != "bundle":
        columns |= {
            name: rules.measure(name).tolist() for name in ("confidence", "adjusted_lift", by)
        }
    if "adjusted_odds_ratio" in rules.statistics and rules[0].vocabulary.columns:
        columns["adjusted_odds_ratio"] = rules.measure("adjusted_odds_ratio").tolist()
    for header, name in (
        ("customers", "n_customers"),
        ("anonymous", "n_anonymous"),
        ("revenue", "revenue"),
    ):
        if name in rules.statistics and rules.measure(name).any():
            columns[header] = whole(name)
    if "wait" in rules.statistics:
        columns["wait"] = list(map(sentences.wait_text, rules))
    return columns
