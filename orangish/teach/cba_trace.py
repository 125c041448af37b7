"""The trace of CBA."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from orangish.associate import AssociationRulesInducer
from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.data import Binned, Continuous, Discrete, Table
from orangish.errors import InvalidValue, TooManyResults
from orangish.rules import AssociationRules
from orangish.teach.algorithms.cba import cover, cut, default_class, rank
from orangish.teach.display import Block, Heading, Mark, Shown, TableFigure, braces, label_text
from orangish.teach.render_steps import class_rule_text, row_numbers
from orangish.teach.steps import Covering, Item
from orangish.teach.tracing import MOST_CANDIDATES, read_transactions

_MAX_LEFT = 5  # as in CBAClassifier


@attrs.frozen(repr=False, eq=False)
class CBATrace(Shown):
    """What `cba` returns.

    Attributes
    ----------
    ranked : AssociationRules
        All class rules, best first.
    steps : list of Covering
        One for each of those, until no row is left.
    rules : AssociationRules
        The classifier's list, after the cut.
    default : label
        The class item for rows that none of those rules holds.
    """

    ranked: AssociationRules
    steps: list[Covering]
    rules: AssociationRules
    default: Item

    def _board(self) -> Iterator[Block]:
        return _cba_trace(self)


@within_memory
def cba(data: Table, support: float = 0.01, confidence: float = 0.5) -> CBATrace:
    """Build CBA's classifier line by line: rank the class rules, cover the rows, and cut the list.

    The result is that of `CBAClassifier`, as long as that needs no limit on its search.

    Parameters
    ----------
    data : Table
        With a discrete class, within the limits of `apriori`. Numbers are cut by entropy, and rows
        of unknown class are left out.
    support, confidence : float
        Of the class rules, of which there may be 2,000.

    Examples
    --------
    >>> trace = cba(Table("titanic"))
    >>> trace.rules[0], trace.default
    (status=second age=child -> survived=yes, 'survived=yes')
    """
    if not isinstance(data, Table) or not isinstance(data.domain.class_var, Discrete):
        raise InvalidValue("CBA needs a Table with a discrete class, such as Table('lenses').")
    data = data[np.asarray(data.column(data.domain.class_var.name)) >= 0]
    if any(isinstance(column, Continuous) for column in data.domain):
        data = data.discretize("entropy")
    transactions, _, _ = read_transactions(data, "values")
    ranked = rank(list(_class_rules(data, support, confidence)))
    column = data.domain[len(data.domain) - 1]
    sizes = Counter(item for row in transactions for item in row)
    classes: list[Any] = [f"{column.name}={value}" for value in sorted(column.values)]
    classes.sort(key=lambda item: -sizes[item])
    steps = list(cover(ranked, transactions, classes))
    default, n_errors = default_class(transactions, classes)
    kept = cut(steps, n_errors)
    chosen = AssociationRules(step.rule for step in kept)
    return CBATrace(AssociationRules(ranked), steps, chosen, kept[-1].default if kept else default)


def _class_rules(data: Table, support: float, confidence: float) -> AssociationRules:
    inducer = AssociationRulesInducer(
        support=support,
        confidence=confidence,
        classification_rules=True,
        max_left=_MAX_LEFT,
        excluding=[each.name for each in data.domain if isinstance(each, Binned) and not each.cuts],
        result_limit=10 * MOST_CANDIDATES,
    )
    try:
        if len(rules := inducer(data)) <= MOST_CANDIDATES:
            return rules
    except TooManyResults:
        pass
    raise TooManyResults(
        f"There are too many class rules to trace. Raise support (now {support:g}), or fit a "
        "CBAClassifier."
    )


def _cba_trace(trace: CBATrace) -> Iterator[Block]:
    yield Heading("1. Rank")
    yield (
        f"Sort the {counted(len(trace.ranked), 'class rule')} by confidence, then by support, then "
        "shortest first."
    )
    if trace.ranked:
        rows = [
            (n, class_rule_text(rule), rule.confidence, rule.n_applies_both)
            for n, rule in enumerate(trace.ranked, 1)
        ]
        yield TableFigure("", ["rank", "rule", "confidence", "count"], rows)
        yield Heading("2. Cover")
        yield (
            "Try each rule on the rows that are left. If it is right about one, keep it and take "
            "away all that it reaches. Then count the errors of the list so far, with the "
            "commonest class of the remaining rows as its default."
        )
        yield _covering_table(trace.steps)
    yield Heading("3. Cut")
    n_kept = sum(bool(step.right) for step in trace.steps)
    yield (
        f"Stop where the list first makes its fewest errors. That leaves {len(trace.rules):,} of "
        f"the {counted(n_kept, 'rule')} that were kept."
    )
    lines = [(braces(rule.left_items), label_text(rule.right_items[0])) for rule in trace.rules]
    yield TableFigure("", ["if", "then"], [*lines, ("otherwise", label_text(trace.default))])


def _covering_table(steps: list[Covering]) -> TableFigure:
    rows, marks = list[Any](), list[Mark]()
    for place, step in enumerate(steps, 1):
        after = (
            ("kept", label_text(step.default), step.n_errors)
            if step.right
            else ("skipped", "", None)
        )
        rows.append((place, row_numbers(step.reached), len(step.right), *after))
        marks.append("frequent" if step.right else "")
    return TableFigure(
        "", ["rank", "reaches", "right", "outcome", "default", "errors"], rows, marks
    )
