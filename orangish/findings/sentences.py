"""Every sentence about a finding, for the terminal, the report and files alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import date

from orangish.common.wording import counted, days_text, number_text, percent, shown, times_text
from orangish.rules import AssociationRule
from orangish.rules.tested import Kind, SignificanceTest

Namer = Callable[[Hashable], str]  # writes a user's label; all other words are safe in HTML

SHARE = "Of the {lefts} with {left}, {some} {adverb} {have} {right}."
_HARDLY_ANY = 0.1  # rows; a ratio to fewer means little
_TITLES = {
    "together": "What goes together",
    "bundle": "What sells as a set",
    "substitutes": "What stands in for what",
    "window": "What follows what",
    "sign": "What follows what",
    "change": "What has changed",
    "difference": "What differs by {groups}",
    "subgroup": "Where {outcome} is unusual",
}
_CHANGES = {
    "change": {"new": "is new", "stronger": "has grown", "weaker": "has faded", "gone": "has gone"},
    "difference": {
        "new": "shows only there",
        "stronger": "is stronger there",
        "weaker": "is weaker there",
        "gone": "is missing there",
    },
}
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


def kind_of(rule: AssociationRule) -> Kind | None:
    return rule.test.kind if rule.test else None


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
    *first, last = list(map(name, labels)) or [""]
    return f"{', '.join(first)} and {last}" if len(first) > 1 else " and ".join([*first, last])


def sentence(rule: AssociationRule, name: Namer = quoted) -> str:
    """How many rows a rule concerns, and how that compares with the rows that its test used."""
    test, noun, items = rule.test, row_noun(rule), all_of(rule.left_items + rule.right_items, name)
    if test and test.kind == "bundle":
        spent = f", in which {amount(rule.revenue)} was spent on them" if rule.revenue > 0 else ""
        first = f"{items} are all in {amount(rule.n_applies_both, noun)}{spent}."
        return " ".join([first, *_customers(rule)])
    if test and test.kind == "substitutes" and math.isfinite(rule.expected):
        met = (
            f"together in only {amount(rule.n_visits, noun)}" if rule.n_visits else "never together"
        )
        return (
            f"The same customers buy {items}, but {met}. Their own habits would give "
            f"{amount(rule.expected, noun)}."
        )
    if test and test.kind == "subgroup" and math.isfinite(rule.mean):
        mean, low, high, usual = mean_texts(rule)
        return (
            f"In the {amount(rule.n_applies_left, noun)} with {all_of(rule.left_items, name)}, "
            f"the mean of {name(test.outcome)} is {mean} (95% interval: {low} to {high}). In all "
            f"{noun}s it is {usual}."
        )
    share = _share(rule, name)
    if test and test.change and math.isfinite(rule.baseline_confidence):
        scope, other = f"Since {date_text(test.since or '')}", "Before"
        if test.kind == "difference":
            scope, other = f"Where {name(test.groups)} is {name(test.group)}", "Elsewhere"
        return (
            f"{scope}, {share[0].lower()}{share[1:-1]}{_by_chance(test.change, True)}. "
            f"{other} it {'is' if test.groups else 'was'} "
            f"{percent(rule.baseline_confidence)}{_by_chance(test.change, False)}, so the "
            f"link {_CHANGES[test.kind][test.change]}."
        )
    return " ".join([share, *_comparison(rule, name)])


def mean_texts(rule: AssociationRule) -> list[str]:
    """A subgroup's mean, its interval, and the mean of all, to three digits of the spread."""
    odds = rule.n_applies_left / (rule.n_examples - rule.n_applies_left)
    spread = abs(rule.mean - rule.baseline_mean) * math.sqrt(odds / rule.explained)
    places = 2 - math.floor(math.log10(spread))
    means = rule.mean, rule.mean_low, rule.mean_high, rule.baseline_mean
    return [f"{each:,.{max(places, 0)}f}" for each in means]


def _by_chance(change: str, is_own: bool) -> str:
    """For the side on which there is no sign of a link."""
    return ", about what chance gives" if change == ("gone" if is_own else "new") else ""


def _share(rule: AssociationRule, name: Namer) -> str:
    noun, some = row_noun(rule), percent(rule.confidence)
    if has_counts(rule):
        only = "only " if rule.test and rule.test.direction == "negative" else ""
        some = f"{only}{amount(rule.n_applies_both)} ({some})" if rule.n_applies_both else "none"
    return SHARE.format(
        lefts=amount(rule.n_applies_left, noun) if has_counts(rule) else f"{noun}s",
        left=", then ".join(all_of(event, name) for event in rule.left_events) or "any items",
        some=some,
        adverb=rule.kind.adverb,
        have="has" if rule.n_applies_both == 1 and has_counts(rule) else "have",
        right=all_of(rule.right_items, name) + rule.kind.deadline(rule.vocabulary),
    )


def _customers(rule: AssociationRule) -> Iterator[str]:
    if rule.n_anonymous > 0 and not rule.n_customers:
        yield "None of those has a known customer."
    elif rule.n_anonymous > 0:
        yield (
            f"Those come from {amount(rule.n_customers, 'known customer')} and "
            f"{amount(rule.n_anonymous, row_noun(rule))} with no customer."
        )
    elif rule.n_customers > 0:
        yield f"Those come from {amount(rule.n_customers, 'customer')}."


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
    elif rule.expected < _HARDLY_ANY:
        yield "Chance would give hardly any."
    elif rule.n_applies_both and math.isfinite(rule.adjusted_lift):
        alike = [*(["size"] if test.size == "allowed for" else []), *map(name, test.within)]
        usual = f"all {rows} of that {' and '.join(alike)}" if alike else f"all {rows}"
        yield (
            f"That is {times_text(rule.adjusted_lift)} times as often as in {usual}: chance would "
            f"give {amount(rule.expected)}."
        )
    else:
        yield f"Chance would give {amount(rule.expected)}."
    yield from _customers(rule)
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
    usual = "chance would give"
    if rule.test and rule.test.change:
        excess, usual = rule.shift, f"at the rate {'elsewhere' if rule.test.groups else 'before'}"
    if has_counts(rule) and math.isfinite(excess):
        number, noun = amount(abs(excess)), "visit" if kind_of(rule) == "window" else noun
        yield (
            f"{number} {'more' if excess >= 0 else 'fewer'}",
            f"{noun}{'s' * (number != '1')} than {usual}",
        )
    if rule.revenue > 0 and getattr(rule.test, "direction", "") != "negative":
        yield amount(rule.revenue), f"spent on these items in those {noun}s"
    if rule.excess_revenue > 0:
        yield amount(rule.excess_revenue), "extra spent, at the usual price"


def briefly(rule: AssociationRule) -> str:
    """For a variant."""
    if math.isfinite(rule.mean):
        return (
            f"{amount(rule.n_applies_left, row_noun(rule))}, with a mean of {mean_texts(rule)[0]}"
        )
    if rule.test and rule.test.change:
        other = "elsewhere" if rule.test.groups else "before"
        return f"{percent(rule.confidence)}, against {percent(rule.baseline_confidence)} {other}"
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
    if test.kind == "together" and test.direction == "negative":
        return "What is seldom together"
    return _TITLES[test.kind].format(groups=test.groups, outcome=test.outcome)


def date_text(text: str) -> str:
    """Such as "7 September 2011" for a date as a test holds it. Other times stay as they are."""
    try:
        day = date.fromisoformat(text) if "-" in text else None
    except ValueError:
        day = None
    return text if day is None else f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
