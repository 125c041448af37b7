"""One rule's measures, worked out from its two-by-two table and put into words."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import attrs

from orangish.common.wording import number_text
from orangish.data.arguments import as_table
from orangish.errors import InvalidType, InvalidValue
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.measures import MEASURES, measure_named
from orangish.rules.names import MeasureName
from orangish.rules.ranking import as_names
from orangish.rules.rule_arguments import check_counts
from orangish.teach.by_group import ROUNDING, by_group, cells_of, is_reversed, two_by_two
from orangish.teach.display import Block, Heading, Shown, TableFigure, braces

_CONFIDENT = 0.5


@attrs.frozen(repr=False)
class Explanation(Shown):
    """What `explain` returns. Print it, or make it the last line of a notebook's cell.

    Attributes
    ----------
    rule : AssociationRule
    groups : dict
        With `by`, the rule as counted in each group.
    """

    rule: AssociationRule
    measures: tuple[str, ...] = ()
    by: Hashable = None
    groups: dict[Hashable, AssociationRule] = attrs.field(factory=dict)

    @property
    def table(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The two-by-two table of counts, as ``((both, left only), (right only, neither))``."""
        return cells_of(self.rule.counts)

    @property
    def is_paradox(self) -> bool:
        """Whether the link in every group is the opposite of that in all of them together."""
        return is_reversed(self.groups)

    def _board(self) -> Iterator[Block]:
        yield from _explanation(self)
        if self.by is not None:
            yield from by_group(self.rule, self.by, self.groups)


def explain(
    rule: AssociationRule,
    measures: Iterable[MeasureName] | None = None,
    data: Any = None,
    by: Hashable = None,
) -> Explanation:
    """Work out a rule's measures from its two-by-two table, and say what each means.

    It points out a confident rule whose lift is below 1.

    Parameters
    ----------
    rule : AssociationRule
        A mined rule, or one made from its four counts.
    measures : list of str, optional
        Any of the measures. By default the eight main ones.
    data : Table or list of baskets, optional
        Count the rule on this data.
    by : str, optional
        A column or period of `data`. Adds the table for each group, and points out Simpson's
        paradox.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> explain(AssociationRule(["tea"], ["coffee"], 20, 80, 15, 100)).table
    ((15, 5), (65, 15))
    """
    if not isinstance(rule, AssociationRule):
        raise InvalidType(
            f"rule must be one AssociationRule, such as rules[0], not {type(rule).__name__}."
        )
    rule.kind.check_has_rows("explain")
    names = tuple(measure_named(name).name for name in as_names(measures or ()))
    groups = {}
    if data is not None:
        rules, table = AssociationRules([rule]), as_table(data)
        rule = rules.evaluate(table)[0]
        if by is not None:
            groups = {value: own[0] for value, own in rules.compare(table, by).groups.items()}
    elif by is not None:
        raise InvalidValue("by needs data, the table whose rows are grouped.")
    if any(map(math.isnan, rule.counts)):
        raise InvalidValue(
            f"The rule {rule} has no counts to work from. Make it with AssociationRule(left, "
            "right, n_applies_left, n_applies_right, n_applies_both, n_examples)."
        )
    check_counts(rule.counts, rule.kind)
    return Explanation(AssociationRule(rule), names, by, groups)


def _explanation(explanation: Explanation) -> Iterator[Block]:
    rule = explanation.rule
    left, right, both, n = rule.counts
    a, b = braces(rule.left_items), braces(rule.right_items)
    yield Heading(f"{a} -> {b}")
    yield two_by_two("", a, b, rule.counts)
    weighted = any(isinstance(count, float) for count in (left, right, both, n))
    yield (
        f"Of n = {number_text(n)} rows, l = {number_text(left)} hold the left side, "
        f"r = {number_text(right)} the right side, and b = {number_text(both)} both."
        + (" These are sums of weights or degrees." if weighted else "")
    )
    if not (left and right):
        yield f"No row holds {b if left else a}, so the data says nothing about a link."
        return
    meanings = _meanings(rule)
    meanings = {
        name: meanings.get(name) or f"{MEASURES[name].use} Its range is {MEASURES[name].range}."
        for name in explanation.measures or meanings
    }
    yield TableFigure(
        "",
        ["measure", "formula", "with the numbers", "value"],
        [(name, *working(name, rule), getattr(rule, name)) for name in meanings],
    )
    for name, meaning in meanings.items():
        yield f"{name.replace('_', ' ').capitalize()}: {meaning}"
    yield Heading("In short")
    yield _verdict(rule, a, b)
    if not weighted and rule.lift > 1:
        chance = f"= {rule.fisher_p:.2g}" if rule.fisher_p else "< 1e-300"
        yield (
            f"With no link at all, the sides would share this many rows or more with probability "
            f"p {chance} (Fisher's test). That holds for a rule chosen before seeing the data."
        )


def working(name: str, rule: AssociationRule) -> tuple[str, str]:
    """The measure's formula, in letters and in numbers."""
    formula, _, if_negative = MEASURES[name].formula.partition(" if positive, else ")
    if if_negative and getattr(rule, name) <= 0:
        formula = if_negative
    numbers = dict(zip("lrbn", map(number_text, rule.counts), strict=True))
    numbers |= {other: number_text(getattr(rule, other)) for other in MEASURES if other in formula}
    numbers = {name: f"({text})" if text[0] == "-" else text for name, text in numbers.items()}
    spaced = formula.replace("·", " \N{MULTIPLICATION SIGN} ")
    return formula, re.sub("[a-z_]+", lambda word: numbers.get(word[0], word[0]), spaced)


def _meanings(rule: AssociationRule) -> dict[str, str]:
    left, right, both, n = rule.counts
    usual = _percent(right / n)
    if both == left:
        conviction = "the rule never fails in this data, which counts as infinite conviction."
    else:
        conviction = (
            f"the rule fails in {_rows(left - both)}; if the sides were independent, it would "
            f"fail in about {number_text(left * (n - right) / n)}."
        )
    if rule.certainty_factor:
        goal = "100%" if rule.certainty_factor > 0 else "0%"
        certainty = (
            f"the left side moves the chance of the right side "
            f"{_percent(abs(rule.certainty_factor))} of the way from {usual} to {goal}."
        )
    else:
        certainty = f"the left side leaves the chance of the right side at {usual}."
    return {
        "support": f"{_percent(rule.support)} of all rows hold both sides.",
        "confidence": f"{_percent(rule.confidence)} of the rows with the left side hold the right.",
        "coverage": f"the rule applies to {_percent(rule.coverage)} of all rows.",
        "strength": f"the right side is {number_text(rule.strength)} times as common as the left.",
        "lift": (
            f"with the left side, the right side is {number_text(rule.lift)} times as likely as "
            f"in all rows, where its share is {usual}."
        ),
        "leverage": (
            f"the sides share {_rows(both)}; if they were independent, they would share about "
            f"{number_text(left * right / n)}. Leverage is the difference, as a share of all rows."
        ),
        "conviction": conviction,
        "certainty_factor": certainty,
    }


def _verdict(rule: AssociationRule, a: str, b: str) -> str:
    confidence, usual = rule.confidence, rule.n_applies_right / rule.n_examples
    rows = f"of the rows with {a} hold {b}"
    if math.isclose(rule.lift, 1, rel_tol=ROUNDING):
        return f"The sides are independent: {_percent(confidence)} {rows}, just as in all rows."
    shares = (
        f"{_percent(confidence, unlike=usual)} {rows}, "
        f"against {_percent(usual, unlike=confidence)} of all rows"
    )
    if rule.lift > 1:
        return f"The sides go together: {shares}."
    if confidence < _CONFIDENT:
        return f"The sides avoid each other: {shares}."
    return (
        f"This rule misleads. It is confident, but its lift is below 1: {shares}. "
        "With the left side, the right side is rarer than usual."
    )


def _rows(count: float) -> str:
    return f"{number_text(count)} row{'' if count == 1 else 's'}"


def _percent(share: float, unlike: float = 1) -> str:
    """Three digits, or as many more as tell the share from 100% and from another share."""
    others = {1, unlike} - {share}
    for digits in range(3, 16):
        text = f"{100 * share:.{digits}g}"
        if all(text != f"{100 * other:.{digits}g}" for other in others):
            break
    return f"{text}%"
