"""`Section`: the findings of one kind."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from html import escape
from itertools import pairwise
from typing import overload

import attrs

from orangish.common.tables import TextTable, table_html, table_text
from orangish.common.wording import printable
from orangish.engine.lists import offsets_of
from orangish.findings import sentences
from orangish.findings.finding import Finding
from orangish.findings.section_table import tables
from orangish.items.charges import notes_on_charges
from orangish.rules import AssociationRules
from orangish.rules.indexing import position_of
from orangish.rules.tested import rules_by_test


@attrs.frozen(repr=False, slots=False, unsafe_hash=False)
class Section(Sequence[Finding]):
    """A sequence of `Finding`, best first.

    Attributes
    ----------
    reason : str or None
        Why there is no finding, if there is none.
    """

    # A finding that is a set of items, and no rule, is stored as one with nothing on the left.
    records: AssociationRules = attrs.Factory(AssociationRules)
    sizes: list[int] = attrs.Factory(list)  # the number of each finding's rules
    reason: str | None = None

    @classmethod
    def of_families(cls, rules: AssociationRules, families: list[list[int]]) -> Section:
        return cls(
            rules[[place for family in families for place in family]], list(map(len, families))
        )

    @property
    def rules(self) -> AssociationRules:
        """The rules of one finding after another's. Bundles have none."""
        return self.records[:0] if self and self[0].rule is None else self.records

    @property
    def notes(self) -> list[str]:
        """How the findings were tested, and where the section was cut."""
        labels = (label for finding in self for label in finding.items)
        tests = [test for test in rules_by_test(self.records.tests) if test]
        notes = [note for test in tests for note in test.notes()]
        if any(test.level for test in tests):
            notes.append(
                "The levels of the catalogue each had an equal share of the chance of luck."
            )
        return list(dict.fromkeys([*notes, *self.records.remarks, *notes_on_charges(labels)]))

    @property
    def was_searched(self) -> bool:
        return bool(self.sizes or self.records.tests.values)

    @property
    def title(self) -> str:
        return sentences.title(next(iter(rules_by_test(self.records.tests)), None))

    @cached_property
    def _findings(self) -> list[Finding]:
        return [Finding(self.records[a:b]) for a, b in pairwise(offsets_of(self.sizes))]

    def __len__(self) -> int:
        return len(self.sizes)

    @overload
    def __getitem__(self, key: int) -> Finding: ...
    @overload
    def __getitem__(self, key: slice) -> list[Finding]: ...
    def __getitem__(self, key: int | slice) -> Finding | list[Finding]:
        return self._findings[key if isinstance(key, slice) else position_of(key, len(self))]

    def text(self, is_brief: bool = False) -> str:
        # A brief table leaves out the variants.
        texts = [
            "\n".join([*map(heading, headings), table_text(TextTable.of(columns), ["", *footer])])
            for headings, columns, footer in tables(self, self.records.usual_order, is_brief)
        ]
        return "\n\n".join(texts) or printable(self.reason or "")

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        parts = (
            "".join(f"<h4>{escape(each)}</h4>" for each in headings)
            + table_html(TextTable.of(columns), footer)
            for headings, columns, footer in tables(self, self.records.usual_order, False)
        )
        return "".join(parts) or table_html(TextTable.of({}), [self.reason or ""])


def heading(text: str) -> str:
    return printable(f"== {text} ==")
