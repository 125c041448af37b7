"""The part of the report that is read rather than explored. Every label and note is escaped."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from html import escape

from orangish.common.short_names import short_names
from orangish.common.wording import counted, shown
from orangish.findings import method, sentences
from orangish.findings.advice import advice, caution
from orangish.findings.finding import Finding
from orangish.findings.section import Section
from orangish.rules import AssociationRule
from orangish.rules.measures import MEASURES
from orangish.rules.statistics import statistic_named
from orangish.rules.tested import rules_by_test

LONGEST_LABEL = 80
_SHOWN_VARIANTS = 3

_INTRODUCTIONS = {
    "together": "{things} that are in one {row} more often than chance would give, among {rows}.",
    "apart": "{things} that are in one {row} less often than chance would give, among {rows}.",
    "bundle": "Sets of three or more items, every two of which go together.",
    "substitutes": "Items that the same customers buy, but one at a time.",
    "later": "What comes later for those who had something before, among {rows}.",
    "change": "Pairs that go together more, or less, since {since} than before.",
    "difference": "Pairs that go together more, or less, for one {groups} than for the others.",
    "subgroup": "Conditions that go with a high or a low mean of {outcome}, among {rows}.",
}
_BADGES = {
    "untested": "Not tested",
    "together": "Bought together",
    "apart": "Seldom together",
    "bundle": "Bundle",
    "substitutes": "Substitutes",
    "later": "Comes later",
}
_CHANGE_BADGES = {  # over time, and between groups
    "new": ("New link", "Only in {}"),
    "stronger": ("Stronger link", "Stronger in {}"),
    "weaker": ("Weaker link", "Weaker in {}"),
    "gone": ("Lost link", "Missing in {}"),
}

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


def opening_html(scope: str, sections: Sequence[Section]) -> str:
    """What the page is about, and a link to each section."""
    links = "".join(
        f'<li><a href="#section-{place}">{escape(each.title)}</a>: '
        f"{counted(len(each), 'finding') if each else 'nothing'}</li>"
        for place, each in enumerate(sections)
    )
    text = scope and f"<p>{escape(scope)}</p>"
    return text + (f'<nav aria-label="Sections"><ul>{links}</ul></nav>' if sections[1:] else "")


def section_html(section: Section, place: int, changed: Sequence[AssociationRule]) -> str:
    """`changed` has the rules of changes and differences, which other findings must mention."""
    opening = f'<h2 id="section-{place}">'
    if not section:
        nothing = f"{escape(section.title)}: nothing" if section.was_searched else "Nothing"
        return f"{opening}{nothing} was found</h2><p>{escape(section.reason or '')}</p>"
    first = section.records[0]
    claim, warning = method.claim(rules_by_test(section.records.tests))
    return (
        f"{opening}{escape(section.title)}</h2><p>{escape(_introduction(first))} "
        f"{claim or f'<strong>{warning}</strong>'}</p><ol>{''.join(_cards(section, changed))}</ol>"
    )


def _introduction(rule: AssociationRule) -> str:
    test, noun = rule.test, sentences.row_noun(rule)
    rows = sentences.amount(rule.n_examples, noun) if sentences.has_counts(rule) else f"{noun}s"
    if test is None:
        return f"The strongest rules in {rows}. Rules about the same items count as one finding."
    return _INTRODUCTIONS[_kind(rule)].format(
        rows=rows,
        row=noun,
        things="Values" if rule.vocabulary.scheme == "values" else "Items",
        since=sentences.date_text(test.since or ""),
        groups=test.groups,
        outcome=test.outcome,
    )


def _kind(rule: AssociationRule) -> str:
    kind = sentences.kind_of(rule) or "untested"
    if kind == "together" and rule.test and rule.test.direction == "negative":
        return "apart"
    return "later" if kind in ("window", "sign") else kind


def _cards(findings: Sequence[Finding], changed: Sequence[AssociationRule]) -> Iterator[str]:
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

    for finding, (rule, *variants) in zip(findings, shown_rules, strict=True):
        level = f", by {name(finding.level)}" if finding.level else ""
        figures = "".join(
            f"<div><dt>{n}</dt><dd>{words}</dd></div>" for n, words in sentences.key_figures(rule)
        )
        text = (
            f'<p class="kind">{_badge(rule, name)}{level}</p><h3>{_headline(rule, name)}</h3>'
            f"<p>{sentences.sentence(rule, name)}</p><dl>{figures}</dl>"
        )
        for word, words in (
            ("Try", advice(rule, name)),
            ("Caution", " ".join([*_mentions(rule, changed, name), caution(rule)]).strip()),
        ):
            text += words and f'<p class="{word.lower()}"><b>{word}:</b> {words}</p>'
        lines = [
            f"{_headline(each, name)}: {sentences.briefly(each)}"
            for each in variants[:_SHOWN_VARIANTS]
        ]
        if len(variants) > _SHOWN_VARIANTS:
            lines.append(f"and {len(variants) - _SHOWN_VARIANTS:,} more")
        if lines:
            text += f"<h4>Related</h4><ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"
        yield f"<li>{text}</li>"


def _mentions(
    rule: AssociationRule, changed: Sequence[AssociationRule], name: sentences.Namer
) -> Iterator[str]:
    """A link that has gone, or that only one store has, should not be acted on as it stands."""
    items = {*rule.left_items, *rule.right_items}
    for other in changed if sentences.kind_of(rule) in ("together", "bundle") else ():
        if items >= {*other.left_items, *other.right_items}:
            yield sentences.sentence(other, name)


def _badge(rule: AssociationRule, name: sentences.Namer) -> str:
    if rule.test and rule.test.change:
        badge = _CHANGE_BADGES[rule.test.change][rule.test.kind == "difference"]
        return badge.format(f"{name(rule.test.groups)} {name(rule.test.group)}")
    if _kind(rule) == "subgroup":
        return "High mean" if rule.mean > rule.baseline_mean else "Low mean"
    if _kind(rule) == "together" and rule.vocabulary.scheme == "values":
        return "Found together"
    return _BADGES[_kind(rule)]


def _headline(rule: AssociationRule, name: sentences.Namer) -> str:
    sides = [sentences.all_of(side, name) for side in (*rule.left_events, rule.right_items)]
    if _kind(rule) == "subgroup":
        return sides[0]
    if rule.kind.adverb == "later":
        return ", then ".join(sides)
    return {"substitutes": " or ", "apart": " seldom with "}.get(_kind(rule), " → ").join(sides)


def method_html(sections: Sequence[Section], notes: Sequence[str]) -> str:
    paragraphs = dict.fromkeys(
        paragraph
        for section in filter(None, sections)
        for test in rules_by_test(section.records.tests)
        for paragraph in method.paragraphs(
            test, sentences.row_noun(section.records[0]), lambda label: escape(shown(label))
        )
    )
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    if text:
        text = f"<h2>How this was worked out</h2>{text}<p>{method.NO_CAUSE}</p>"
    listed = "".join(f"<li>{escape(note)}</li>" for note in notes)
    return text + (f'<h3>Notes</h3><ul id="notes">{listed}</ul>' if notes else "")
