"""Every sentence about a finding or its test, for the terminal, the report and files alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator

from orangish.common.wording import counted, days_text, number_text, percent, shown, times_text
from orangish.rules import AssociationRule
from orangish.rules.tested import SignificanceTest, in_words

Namer = Callable[[Hashable], str]  # writes a user's label; all other words are safe in HTML

SHARE = "Of the {lefts} with {left}, {some} {adverb} {have} {right}."
NO_CAUSE = "A link is not a cause. Things can go together for a reason that the data does not show."


def quoted(label: Hashable) -> str:
    return repr(shown(label))


def row_noun(rule: AssociationRule) -> str:
    """What a rule's counts count."""
    noun = rule.kind.noun(rule.vocabulary)
    return "customer" if noun == "sequence" and rule.test and rule.test.by_customer else noun


def has_counts(rule: AssociationRule) -> bool:
    """The rules of a frame may have only shares."""
    return rule.n_examples > 1


def amount(number: float, noun: str = "") -> str:
    """A count, which chance or weights can make fractional, with its noun."""
    text = f"{number:,.0f}" if abs(number) >= 10 or number == int(number) else f"{number:.1f}"
    return f"{text} {noun}{'' if text == '1' else 's'}" if noun else text


def all_of(labels: Iterable[Hashable], name: Namer) -> str:
    return " and ".join(map(name, labels))


def sentence(rule: AssociationRule, name: Namer = quoted) -> str:
    """How many rows a rule concerns, and how that compares with the rows that its test used."""
    noun, some = row_noun(rule), percent(rule.confidence)
    if has_counts(rule):
        only = "only " if rule.test and rule.test.direction == "negative" else ""
        some = f"{only}{amount(rule.n_applies_both)} ({some})" if rule.n_applies_both else "none"
    share = SHARE.format(
        lefts=amount(rule.n_applies_left, noun) if has_counts(rule) else f"{noun}s",
        left=", then ".join(all_of(event, name) for event in rule.left_events) or "any items",
        some=some,
        adverb=rule.kind.adverb,
        have="has" if rule.n_applies_both == 1 and has_counts(rule) else "have",
        right=all_of(rule.right_items, name) + rule.kind.deadline(rule.vocabulary),
    )
    return " ".join([share, *_comparison(rule, name)])


def _comparison(rule: AssociationRule, name: Namer) -> Iterator[str]:
    test, rows = rule.test, f"{row_noun(rule)}s"
    if test is None or math.isnan(rule.excess):
        if rule.kind.strongest_by == "leverage" and math.isfinite(rule.lift):
            yield f"That is {times_text(rule.lift)} times as often as in all {rows}."
    elif math.isfinite(rule.n_visits):
        rates = "their own habits and the calendar" if test.allow_for else "their own habits"
        yield (
            f"That is on {amount(rule.n_visits, 'visit')}, {times_text(rule.adjusted_lift)} "
            "times as "
            f"many as {rates} would give."
        )
    elif test.kind != "together":
        yield f"They come the other way round for {amount(n_reversed(rule), row_noun(rule))}."
    elif rule.n_applies_both and math.isfinite(rule.adjusted_lift):
        alike = [*(["size"] if test.size == "allowed for" else []), *map(name, test.within)]
        usual = f"all {rows} of that {' and '.join(alike)}" if alike else f"all {rows}"
        yield (
            f"That is {times_text(rule.adjusted_lift)} times as often as in {usual}: chance would "
            f"give {amount(rule.expected)}."
        )
    else:
        yield f"Chance would give {amount(rule.expected)}."
    if rule.n_anonymous > 0:
        yield (
            f"Those come from {amount(rule.n_customers, 'known customer')} and "
            f"{amount(rule.n_anonymous, row_noun(rule))} with no customer."
        )
    elif rule.n_customers > 0:
        yield f"Those come from {amount(rule.n_customers, 'customer')}."
    if math.isfinite(rule.adjusted_odds_ratio) and test and rule.vocabulary.columns:
        groups = all_of(test.within, name)
        yield f"The odds ratio, adjusted for {groups}, is {rule.adjusted_odds_ratio:,.2f}."
    if math.isfinite(rule.wait):
        yield f"The median wait is {wait_text(rule)}."


def n_reversed(rule: AssociationRule) -> float:
    """The sign test's excess is half the difference between a pattern's count and its reverse's."""
    return rule.n_applies_both - 2 * rule.excess


def wait_text(rule: AssociationRule) -> str:
    unit = rule.test and rule.test.wait_unit
    if unit != "day":
        return counted(round(rule.wait), unit) if unit else number_text(rule.wait)
    return days_text(rule.wait)


def key_figures(rule: AssociationRule) -> Iterator[tuple[str, str]]:
    """The numbers that the sentence leaves out, each with the words that complete it."""
    noun, excess = row_noun(rule), rule.excess
    if rule.test is None and rule.kind.strongest_by == "leverage":
        excess = rule.leverage * rule.n_examples
    if has_counts(rule) and math.isfinite(excess):
        yield (
            f"{amount(abs(excess))} {'more' if excess >= 0 else 'fewer'}",
            f"{'visit' if math.isfinite(rule.n_visits) else noun}s than chance would give",
        )
    if rule.revenue > 0:
        yield amount(rule.revenue), f"spent on these items in those {noun}s"


def briefly(rule: AssociationRule) -> str:
    """For a variant."""
    parts = [amount(rule.n_applies_both, row_noun(rule))] if has_counts(rule) else []
    times = rule.adjusted_lift
    if rule.test is None and rule.kind.strongest_by == "leverage":
        times = rule.lift
    return ", ".join(
        [*parts, *([f"{times_text(times)} times as often"] if math.isfinite(times) else [])]
    )


def title(test: SignificanceTest | None) -> str:
    if test is None:
        return "The strongest rules"
    if test.kind != "together":
        return "What follows what"
    return "What goes together" if test.direction == "positive" else "What is seldom together"


def claim(tests: Iterable[SignificanceTest | None]) -> tuple[str, str]:
    """What may be said of rules with these tests, and then any warning."""
    tests = list(tests)
    if None in tests:
        return "", "They were not tested against luck, so some may not hold."
    if all(test and test.is_guaranteed for test in tests):
        return "Each is a link that luck does not explain.", ""
    return "", "Some may be luck: see the notes below."


def method(test: SignificanceTest | None, noun: str, name: Namer) -> Iterator[str]:
    """The test, for a reader who knows no statistics."""
    if test is None:
        yield (
            "Among rules that were not tested, some look strong by luck, or only because big "
            f"{noun}s hold more of everything."
        )
    elif not test.is_guaranteed:
        yield "The rules were compared with chance, but that test carries no guarantee."
    elif test.kind == "window":
        yield (
            "The visits soon after an item was bought were compared with the same customer's other "
            "visits, and with those just before. So people who simply like both items make "
            "no finding."
        )
    elif test.kind == "sign":
        yield (
            "Each pair of steps was compared with the same steps the other way round. A rule was "
            "kept only if its order is so much commoner that luck is very unlikely to be why."
        )
    else:
        yield (
            "Every possible rule was compared with what chance would give. A rule was kept only if "
            "each of its items makes a difference that luck is very unlikely to produce, even "
            "among so many rules."
        )
        if test.size == "allowed for":
            yield (
                f"Big {noun}s hold more of everything, so each {noun} was compared only with "
                "others of its size."
            )
        if test.within:
            groups = all_of(test.within, name)
            yield f"Each {noun} was compared only with others of the same {groups}."
        if test.by_customer:
            yield "Each customer had one vote, so the habits of a few regulars make no finding."
    if test and test.is_guaranteed and test.allow_for:
        yield (
            f"A rule also had to beat the sales of the same {in_words(test.allow_for)}, so things "
            "that only sell at the same time or place make no finding."
        )
