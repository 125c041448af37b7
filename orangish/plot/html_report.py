"""`report`: any rules or findings as one interactive page."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.common.writing import FilePath, as_path
from orangish.errors import InvalidType, InvalidValue
from orangish.findings import Findings, Section
from orangish.findings.report import MOST_RULES, Contents, write_report
from orangish.plot.selection import Rules, as_rules
from orangish.rules import AssociationRules
from orangish.rules.analysis.families import families
from orangish.rules.names import Quantity
from orangish.rules.tested import rules_by_test

_MOST_FINDINGS = 100
_GROUPED = 2000  # the best so many untested rules are grouped into families


@within_memory
def report(
    rules: Rules | Findings,
    path: FilePath,
    *,
    by: Quantity | None = None,
    measures: Sequence[Quantity] | None = None,
    max_rules: int = MOST_RULES,
    title: str | None = None,
) -> None:
    """Write one HTML file that anyone with a browser can read and explore, offline.

    It opens with the findings in words, each family once, and then says how they were found. For
    `Findings` it also has a search for any product's links. The
    explorer below has search by item, filters, a table linked to a scatter plot, and a CSV
    download. The file holds labels, counts and notes, but no row of the data. If writing fails, an
    old file stays as it was.

    Parameters
    ----------
    rules : Findings, AssociationRules, list of AssociationRule, or a frame of rules
    path : path
    by : str, optional
        The measure that ranks and colours the rules. By default the explorer ranks as `top` does,
        and the opening shows the untested rules of greatest leverage.
    measures : list of str, optional
        The table's columns beside support, confidence and `by`. By default lift and the rules'
        statistics, and for rules that were not tested also leverage and conviction.
    max_rules : int
        Of more rules the explorer keeps only the best, and says so.
    title : str, optional
        The page's heading.
    """
    if not isinstance(title, str | None):
        raise InvalidType(f"title must be text, not {title!r}.")
    options = by, measures, checks.whole_number("max_rules", max_rules)
    if isinstance(rules, Findings):
        contents = rules.contents()
    else:
        rules = as_rules(rules)
        sections = _sections(rules, by)
        scope = (
            f"This page shows the first of {counted(len(rules), 'rule')}, grouped into findings."
        )
        is_cut = sum(len(each.records) for each in sections) < len(rules)
        contents = Contents("Association rules", scope * is_cut, sections, rules.notes, rules)
    write_report(attrs.evolve(contents, title=title or contents.title), as_path(path), *options)


def _sections(rules: AssociationRules, by: Quantity | None) -> list[Section]:
    """One for the rules of each test, in their order, and last one for the best of the untested."""
    if not rules:
        return [
            Section(reason=None if rules.notes else "No rule met the thresholds. Try lower ones.")
        ]
    sections, tests = [], np.array(rules.tests.cells)
    for test in sorted(rules_by_test(rules.tests), key=lambda test: test is None):
        own = rules[(tests == test) & (rules.measure("n_applies_left") > 0)][
            : None if test is None else 10 * _GROUPED
        ]
        if own and test is None:
            own = own.top(_GROUPED, [by or own[0].kind.strongest_by, "confidence"])
        try:
            grouped = families(own.arrays)
        except InvalidValue:  # rules from tables with different bins share no items
            grouped = [[place] for place in range(len(own))]
        sections.append(Section.of_families(own, grouped[:_MOST_FINDINGS]))
    return list(filter(None, sections))
