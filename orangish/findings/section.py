"""`Section`: the findings of one kind, and how they are laid out as a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from html import escape
from itertools import groupby, pairwise
from typing import Any, overload

import attrs

from orangish.common.tables import NamedColumns, TextTable, table_html, table_text
from orangish.common.wording import counted, printable, rule_text
from orangish.engine.lists import offsets_of
from orangish.findings import sentences
from orangish.findings.finding import Finding
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.indexing import position_of
from orangish.rules.tested import rules_by_test

_FEWEST_VARIANTS, _LINES = 2, 8  # few findings leave room for more variants


@attrs.frozen(repr=False, slots=False, unsafe_hash=False)
class Section(Sequence[Finding]):
    """A sequence of `Finding`, best first.

    Attributes
    ----------
    rules : AssociationRules
        The rules of one finding after another's.
    reason : str or None
        Why there is no finding, if there is none.
    """

    rules: AssociationRules = attrs.Factory(AssociationRules)
    sizes: list[int] = attrs.Factory(list)  # the number of each finding's rules
    reason: str | None = None

    @classmethod
    def of_families(cls, rules: AssociationRules, families: list[list[int]]) -> Section:
        return cls(
            rules[[place for family in families for place in family]], list(map(len, families))
        )

    @property
    def notes(self) -> list[str]:
        """How the findings were tested, and where the section was cut."""
        return list(dict.fromkeys(self.rules.notes))

    @property
    def was_searched(self) -> bool:
        return bool(self.sizes or self.rules.tests.values)

    @property
    def title(self) -> str:
        return sentences.title(next(iter(rules_by_test(self.rules.tests)), None))

    @cached_property
    def _findings(self) -> list[Finding]:
        return [Finding(self.rules[a:b]) for a, b in pairwise(offsets_of(self.sizes))]

    def __len__(self) -> int:
        return len(self.sizes)

    @overload
    def __getitem__(self, key: int) -> Finding: ...
    @overload
    def __getitem__(self, key: slice) -> list[Finding]: ...
    def __getitem__(self, key: int | slice) -> Finding | list[Finding]:
        return self._findings[key if isinstance(key, slice) else position_of(key, len(self))]

    def __str__(self) -> str:
        texts = [
            "\n".join([*map(heading, headings), table_text(TextTable.of(columns), ["", *footer])])
            for headings, columns, footer in self._tables()
        ]
        return "\n\n".join(texts) or printable(self.reason or "")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        parts = (
            "".join(f"<h4>{escape(each)}</h4>" for each in headings)
            + table_html(TextTable.of(columns), footer)
            for headings, columns, footer in self._tables()
        )
        return "".join(parts) or table_html(TextTable.of({}), [self.reason or ""])

    def _tables(self) -> Iterator[tuple[list[str], NamedColumns, list[str]]]:
        """For each level: any heading, a line for each finding and its first variants, a footer."""
        for level, group in groupby(self, lambda finding: finding.level):
            findings, rules, texts = list(group), list[AssociationRule](), list[str]()
            n_shown = 1 + max(_FEWEST_VARIANTS, _LINES // len(findings) - 1)
            for finding in findings:
                variants = finding.variants()
                for place, (rule, is_mutual) in enumerate(variants[:n_shown]):
                    text = rule_text(
                        rule.left_events, rule.right_items, "<->" if is_mutual else "->"
                    )
                    rules.append(rule)
                    texts.append(f"  - {text}" if place else text)
                if len(variants) > n_shown:
                    texts[-1] += f"  (and {len(variants) - n_shown:,} more)"
            by = self.rules.usual_order
            footer = [f"{counted(len(findings), 'finding')}, by {by}."]
            if len(texts) > len(findings):
                footer[0] += (
                    " Those after a dash are variants, which share an item with the finding above."
                )
            if any(each.is_mutual for finding in findings for each in finding.variants()[:n_shown]):
                footer.append(
                    "<-> stands for two rules, one each way; the numbers are left to right."
                )
            columns = {**_figures(AssociationRules(rules), by), "rule": texts}
            yield [f"By {level}"] if level else [], columns, [*footer, "", findings[0].sentence]


def heading(text: str) -> str:
    return printable(f"== {text} ==")


def _figures(rules: AssociationRules, by: Any) -> dict[str, list[Any]]:
    columns = {"count": rules.measure("n_applies_both").tolist()}
    columns |= {name: rules.measure(name).tolist() for name in ("confidence", "adjusted_lift", by)}
    if "adjusted_odds_ratio" in rules.statistics and rules[0].vocabulary.columns:
        columns["adjusted_odds_ratio"] = rules.measure("adjusted_odds_ratio").tolist()
    for header, name in (
        ("customers", "n_customers"),
        ("anonymous", "n_anonymous"),
        ("revenue", "revenue"),
    ):
        if name in rules.statistics and rules.measure(name).any():
            columns[header] = list(map(round, rules.measure(name).tolist()))
    if "wait" in rules.statistics:
        columns["wait"] = list(map(sentences.wait_text, rules))
    return columns
