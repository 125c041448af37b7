"""The part of the report that is read rather than explored: findings, measures and method."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from html import escape

import attrs

from orangish.associate.significance_notes import GUARANTEE, ONE_VOTE, SIZE_ALLOWED_FOR
from orangish.common.wording import counted, number_text, percent, shown, times_text
from orangish.errors import InvalidValue
from orangish.items.sequence_vocabulary import SequenceVocabulary
from orangish.plot.labels import short_names
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.measures import MEASURES
from orangish.rules.names import Quantity

LONGEST_LABEL = 80

_OPEN_FINDINGS, _MOST_FINDINGS, _SHOWN_VARIANTS = 10, 100, 3
_UNTESTED_RULES = 2000  # the best so many are grouped into families

# {0} is the word for a row.
_MEANINGS = {
    "n_applies_both": "The number of {0}s that fit the whole rule.",
    "n_applies_left": "The number of {0}s with the “if” items.",
    "n_applies_right": "The number of {0}s with the “then” items.",
    "n_examples": "The number of all {0}s.",
    "n_left": "The number of “if” items.",
    "n_right": "The number of “then” items.",
    "support": "The share of all {0}s that fit the whole rule. 0.02 is 2%.",
    "confidence": "Of the {0}s with the “if” items, the share that have the “then” items too.",
    "lift": "How many times as often the “then” items come with the “if” items as in all {0}s. "
    "1 is no link.",
    "adjusted_lift": "How many times as often the rule holds as chance would give in comparable "
    "{0}s. 1 is no link.",
    "leverage": "The share of all {0}s that fit the rule beyond those that chance would give.",
    "conviction": "How many times as often the rule would fail if there were no link. 1 is no "
    "link.",
    "expected": "The number of {0}s that would fit the rule by chance.",
    "excess": "The number of {0}s that fit the rule, less those that chance would give.",
    "p_value": "How easily luck alone would give such a link. Smaller is surer: 1e-9 is one in a "
    "billion.",
    "n_customers": "The number of different customers whose {0}s fit the rule.",
    "revenue": "The money spent on the rule's items in the {0}s that fit it.",
    "wait": "The typical time before the last step: in days, if the data has dates.",
}


@attrs.frozen(eq=False, slots=False)
class Summary:
    """Writes HTML, in which every label and note is escaped."""

    rules: AssociationRules
    by: Quantity | None  # ranks rules that were not tested

    @cached_property
    def is_tested(self) -> bool:
        return "excess" in self.rules.statistics

    @cached_property
    def is_sequential(self) -> bool:
        return bool(self.rules) and isinstance(self.rules[0]._vocabulary, SequenceVocabulary)

    @cached_property
    def noun(self) -> str:
        if self.is_sequential:
            return "sequence"
        return "row" if self.rules and self.rules[0]._vocabulary.columns else "basket"

    def _notes_say(self, words: str) -> bool:
        return any(words in note for note in self.rules.notes)

    def meaning(self, name: str) -> str:
        return _MEANINGS[name].format(self.noun) if name in _MEANINGS else MEASURES[name].use

    @cached_property
    def _families(self) -> list[AssociationRules]:
        """Tested rules keep their order. The others go by how far they beat chance."""
        if self.is_tested:
            ranked = self.rules[: 10 * _UNTESTED_RULES]
        else:
            usual: Quantity = "support" if self.is_sequential else "leverage"
            ranked = self.rules.top(_UNTESTED_RULES, [self.by or usual, "confidence"])
        ranked = ranked[ranked.measure("n_applies_left") > 0]
        try:
            return ranked.families()
        except InvalidValue:  # rules from tables with different bins share no items
            return [ranked[[place]] for place in range(min(len(ranked), _MOST_FINDINGS))]

    @cached_property
    def _names(self) -> dict[Hashable, str]:
        families = self._families[:_MOST_FINDINGS]
        rules = (rule for family in families for rule in _distinct(family)[: 1 + _SHOWN_VARIANTS])
        return short_names(
            (item for rule in rules for item in rule.left_items + rule.right_items), LONGEST_LABEL
        )

    def findings(self) -> str:
        if not self.rules:
            reason = (
                "" if self.rules.notes else "<p>No rule met the thresholds. Try lower ones.</p>"
            )
            return f"<h2>Nothing was found</h2>{reason}{self._notes()}"
        if not self._families:
            return ""
        cards = list(map(self._finding, self._families[:_MOST_FINDINGS]))
        text = f"{self._opening()}<ol>{''.join(cards[:_OPEN_FINDINGS])}</ol>"
        if more := cards[_OPEN_FINDINGS:]:
            text += (
                f"<details><summary>{len(more)} more</summary>"
                f'<ol start="{_OPEN_FINDINGS + 1}">{"".join(more)}</ol></details>'
            )
        return text

    def _opening(self) -> str:
        first = self._families[0][0]
        among = (
            f" in {self._number(first.n_examples)} {self.noun}s" if self._has_counts(first) else ""
        )
        if self.is_tested:
            claim = "Each is a link that luck does not explain."
            if not self._notes_say(GUARANTEE):
                claim = "<strong>Some may be luck:</strong> see the notes below."
            return (
                f"<h2>The strongest findings{among}</h2><p>{claim} Rules about the same items "
                "count as one finding.</p>"
            )
        order = (
            f"by {escape(self.by)}" if self.by else "and those that most exceed chance come first"
        )
        return (
            f"<h2>The strongest rules{among}</h2><p>Rules about the same items are shown "
            f"together, {order}. <strong>They were not tested against luck</strong>, so some may "
            "not hold.</p>"
        )

    def _finding(self, family: AssociationRules) -> str:
        rule, *variants = _distinct(family)
        figures = "".join(
            f"<div><dt>{n}</dt><dd>{words}</dd></div>" for n, words in self._figures(rule)
        )
        text = f"<h3>{self._rule(rule)}</h3><p>{self._sentence(rule)}</p><dl>{figures}</dl>"
        lines = [
            f"{self._rule(each)}: {self._briefly(each)}" for each in variants[:_SHOWN_VARIANTS]
        ]
        if len(variants) > _SHOWN_VARIANTS:
            lines.append("and others")
        if lines:
            text += f"<h4>Variants</h4><ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"
        return f"<li>{text}</li>"

    def _sentence(self, rule: AssociationRule) -> str:
        left = ", then ".join(map(self._items, rule.left_events)) or "any items"
        verb, right = (
            "later have" if self.is_sequential else "also have",
            self._items(rule.right_items),
        )
        if not self._has_counts(rule):
            return f"Of the {self.noun}s with {left}, {percent(rule.confidence)} {verb} {right}."
        text = (
            f"Of the {self._number(rule.n_applies_left)} {self.noun}s with {left}, "
            f"{'only ' * (self._strength(rule) < 1 and not self.is_sequential)}"
            f"{self._number(rule.n_applies_both)} ({percent(rule.confidence)}) {verb} {right}."
        )
        if rule.n_customers > 0:
            text += f" Those come from {counted(int(rule.n_customers), 'customer')}."
        return text

    def _figures(self, rule: AssociationRule) -> Iterator[tuple[str, str]]:
        """Each number with the words that complete it."""
        if self.is_sequential:
            if self.is_tested:
                yield (
                    self._number(rule.n_applies_both - 2 * rule.excess),
                    "have them the other way round",
                )
                yield number_text(round(rule.wait, 1)), "is the typical wait (in days, for dates)"
            return
        alike = f"all {self.noun}s"
        if not math.isclose(self._strength(rule), rule.lift):
            has_size = any(self._notes_say(SIZE_ALLOWED_FOR + end) for end in ".,")
            alike = f"all {self.noun}s of that size" if has_size else f"all comparable {self.noun}s"
        if math.isfinite(self._strength(rule)):
            yield f"{times_text(self._strength(rule))} times", f"as often as in {alike}"
        excess = rule.excess if self.is_tested else rule.leverage * rule.n_examples
        if self._has_counts(rule) and math.isfinite(excess):
            which = "more" if excess >= 0 else "fewer"
            yield f"{self._number(abs(excess))} {which}", f"{self.noun}s than chance would give"
        if rule.revenue > 0:
            yield self._number(rule.revenue), f"spent on these items in those {self.noun}s"

    def _briefly(self, rule: AssociationRule) -> str:
        count = (
            f"{self._number(rule.n_applies_both)} {self.noun}s" if self._has_counts(rule) else ""
        )
        strength = (
            "" if self.is_sequential else f"{times_text(self._strength(rule))} times as often"
        )
        return ", ".join(filter(None, [count, strength]))

    def method(self) -> str:
        if not self.rules:
            return ""
        paragraphs = "".join(f"<p>{each}</p>" for each in self._method())
        return f"<h2>How this was worked out</h2>{paragraphs}" + self._notes("<h3>Notes</h3>")

    def _method(self) -> Iterator[str]:
        noun = self.noun
        if not self.is_tested:
            yield (
                "These are all the rules that met the chosen thresholds. Among many rules some "
                f"look strong by luck, or only because big {noun}s hold more of everything."
            )
        elif not self._notes_say(GUARANTEE):
            yield "The rules were compared with chance, but that test carries no guarantee."
        elif self.is_sequential:
            yield (
                "Each pair of steps was compared with the same steps the other way round. A rule "
                "was kept only if its order is so much commoner that luck is very unlikely to be "
                "why."
            )
        else:
            yield (
                "Every possible rule was compared with what chance would give. A rule was kept "
                "only if each of its items makes a difference that luck is very unlikely to "
                "produce, even among so many rules."
            )
            if self._notes_say(SIZE_ALLOWED_FOR):
                yield (
                    f"Big {noun}s hold more of everything, so each {noun} was compared only with "
                    "others of its size."
                )
            if self._notes_say(ONE_VOTE):
                yield "Each customer had one vote, so the habits of a few regulars make no finding."
        yield "A link is not a cause. Things can go together because of a season or a promotion."

    def _notes(self, heading: str = "") -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.rules.notes)
        return f'{heading}<ul id="notes">{notes}</ul>' if notes else ""

    def _rule(self, rule: AssociationRule) -> str:
        return " → ".join(map(self._items, (*rule.left_events, rule.right_items)))

    def _items(self, labels: Iterable[Hashable]) -> str:
        """Each label is isolated, so that right-to-left text does not reorder its neighbours."""
        return " and ".join(
            f'<bdi title="{escape(shown(label))}">{escape(self._names[label])}</bdi>'
            for label in labels
        )

    def _strength(self, rule: AssociationRule) -> float:
        return rule.lift if math.isnan(rule.adjusted_lift) else rule.adjusted_lift

    @staticmethod
    def _has_counts(rule: AssociationRule) -> bool:
        """A frame's rules have only shares."""
        return rule.n_examples > 1

    @staticmethod
    def _number(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 10 or value == int(value) else f"{value:.1f}"


def _distinct(family: Sequence[AssociationRule]) -> list[AssociationRule]:
    """A family's first rule over each set of items, since the others say much the same."""
    first: dict[Hashable, AssociationRule] = {}
    for rule in family:
        first.setdefault(frozenset(rule._left_labels + rule.right_items), rule)
    return list(first.values())
