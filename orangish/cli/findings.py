"""Significant rules as `discover` prints them."""

from collections.abc import Hashable, Iterable

from orangish.cli import results
from orangish.common.wording import counted, rule_text
from orangish.rules.rule import AssociationRule
from orangish.rules.rules import AssociationRules


def show_findings(rules: AssociationRules, by: str, most: int | None, row_noun: str) -> None:
    """A line for each rule, or for the two directions of a pair; then the first in words."""
    entries: dict[Hashable, list[int]] = {}
    for position, rule in enumerate(rules):
        entries.setdefault(frozenset([rule.left_items, rule.right_items]), []).append(position)
    shown = list(entries.values())[: most or results.SHOWN_ROWS]
    firsts = rules[[positions[0] for positions in shown]]
    both_ways = [len(positions) == 2 for positions in shown]

    columns = results.rule_columns(firsts, ["confidence", "lift", "leverage"])
    columns["rule"] = [
        rule_text(rule.left_items, rule.right_items, "<->" if both else "->")
        for rule, both in zip(firsts, both_ways, strict=True)
    ]
    footer = [results.tally(len(shown), len(shown if most else entries), "finding", by, "-k")]
    if any(both_ways):
        footer.append("<-> stands for two rules, one each way; the confidence is left to right.")
    results.show(columns, *footer, "", *in_words(rules[0], row_noun))


def in_words(rule: AssociationRule, row_noun: str) -> list[str]:
    """How many rows a rule concerns, and how much likelier than usual its right side is there."""
    left, right = _and(rule.left_items), _and(rule.right_items)
    usual = rule.n_applies_right / rule.n_examples
    likelier = f"{rule.lift:.1f} times as likely as"
    if rule.lift < 1.5:
        likelier = f"{_percent(rule.lift - 1)} likelier than"
    return [
        f"Of the {counted(int(rule.n_applies_left), row_noun)} with {left}, "
        f"{rule.n_applies_both:,} ({_percent(rule.confidence)}) also have {right}.",
        f"That is {likelier} usual: {_percent(usual)} of all {row_noun}s have it.",
    ]


def _and(labels: Iterable[Hashable]) -> str:
    return " and ".join(repr(str(label)) for label in labels)


def _percent(share: float) -> str:
    """Rounded, but never to a false 0% or 100%."""
    if 0.99 < share < 1:
        return "over 99%"
    return f"{100 * share:.0f}%" if share >= 0.1 else f"{100 * share:.2g}%"
