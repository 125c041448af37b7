"""The part of the report that is read rather than explored. Every label and note is escaped."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from html import escape

from orangish.common.short_names import short_names
from orangish.common.wording import shown
from orangish.findings import sentences
from orangish.findings.finding import Finding
from orangish.findings.section import Section
from orangish.rules import AssociationRule
from orangish.rules.measures import MEASURES
from orangish.rules.statistics import statistic_named
from orangish.rules.tested import rules_by_test

LONGEST_LABEL = 80
_OPEN_FINDINGS, _SHOWN_VARIANTS = 10, 3

# {row} is the word for a row.
_MEANINGS = {
    "n_applies_both": "The number of {row}s that fit the whole rule.",
    "n_applies_left": "The number of {row}s with the “if” items.",
    "n_applies_right": "The number of {row}s with the “then” items.",
    "n_examples": "The number of all {row}s.",
    "n_left": "The number of “if” items.",
    "n_right": "The number of “then” items.",
    "support": "The share of all {row}s that fit the whole rule. 0.02 is 2%.",
    "confidence": "Of the {row}s with the “if” items, the share that have the “then” items too.",
    "lift": "How many times as often the “then” items come with the “if” items as in all {row}s. "
    "1 is no link.",
    "leverage": "The share of all {row}s that fit the rule beyond those that chance would give.",
    "conviction": "How many times as often the rule would fail if there were no link. 1 is no "
    "link.",
}


def meaning(name: str, noun: str) -> str:
    statistic = statistic_named(name)
    text = statistic.meaning if statistic else _MEANINGS.get(name) or MEASURES[name].use
    return text.format(row=noun)


def section_html(section: Section) -> str:
    if not section:
        nothing = f"{section.title}: nothing" if section.was_searched else "Nothing"
        return f"<h2>{nothing} was found</h2><p>{escape(section.reason or '')}</p>"
    first, cards = section[0].rule, _cards(section)
    among = (
        f" in {sentences.amount(first.n_examples, sentences.row_noun(first))}"
        if sentences.has_counts(first)
        else ""
    )
    claim, warning = sentences.claim(rules_by_test(section.rules.tests))
    text = (
        f"<h2>{section.title}{among}</h2><p>{claim or f'<strong>{warning}</strong>'} Rules about "
        f"the same items count as one finding.</p><ol>{''.join(cards[:_OPEN_FINDINGS])}</ol>"
    )
    if more := cards[_OPEN_FINDINGS:]:
        text += (
            f"<details><summary>{len(more)} more</summary>"
            f'<ol start="{_OPEN_FINDINGS + 1}">{"".join(more)}</ol></details>'
        )
    return text


def _cards(findings: Sequence[Finding]) -> list[str]:
    shown_rules = [[each.rule for each in finding.variants()] for finding in findings]
    labels = (
        label
        for rules in shown_rules
        for rule in rules[: 1 + _SHOWN_VARIANTS]
        for label in rule.left_items + rule.right_items
    )
    names = short_names(labels, LONGEST_LABEL)

    def name(label: Hashable) -> str:
        """Each label is isolated, so that right-to-left text does not reorder its neighbours."""
        return f'<bdi title="{escape(shown(label))}">{escape(names.get(label, shown(label)))}</bdi>'

    def arrows(rule: AssociationRule) -> str:
        return " → ".join(
            sentences.all_of(side, name) for side in (*rule.left_events, rule.right_items)
        )

    cards = []
    for finding, (rule, *variants) in zip(findings, shown_rules, strict=True):
        figures = "".join(
            f"<div><dt>{n}</dt><dd>{words}</dd></div>" for n, words in sentences.key_figures(rule)
        )
        level = f" (by {name(finding.level)})" if finding.level else ""
        text = f"<h3>{arrows(rule)}{level}</h3><p>{sentences.sentence(rule, name)}</p>"
        text += f"<dl>{figures}</dl>"
        lines = [
            f"{arrows(each)}: {sentences.briefly(each)}" for each in variants[:_SHOWN_VARIANTS]
        ]
        if len(variants) > _SHOWN_VARIANTS:
            lines.append("and others")
        if lines:
            text += f"<h4>Variants</h4><ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"
        cards.append(f"<li>{text}</li>")
    return cards


def method_html(sections: Sequence[Section], notes: Sequence[str]) -> str:
    paragraphs = dict.fromkeys(
        paragraph
        for section in filter(None, sections)
        for test in rules_by_test(section.rules.tests)
        for paragraph in sentences.method(
            test, sentences.row_noun(section[0].rule), lambda label: escape(shown(label))
        )
    )
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    if text:
        text = f"<h2>How this was worked out</h2>{text}<p>{sentences.NO_CAUSE}</p>"
    listed = "".join(f"<li>{escape(note)}</li>" for note in notes)
    return text + (f'<h3>Notes</h3><ul id="notes">{listed}</ul>' if notes else "")
