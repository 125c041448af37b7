"""The steps from a source's parts to a plan: the lines, the layout, and then the columns' roles."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from orangish.common.wording import listed
from orangish.errors import FormatError, option
from orangish.formats.columns import find_columns, loose
from orangish.formats.files.delimited import TextSheet
from orangish.formats.files.page import Page
from orangish.formats.guessing import questions, roles
from orangish.formats.guessing.heading import Heading
from orangish.formats.guessing.joined import mixing_columns
from orangish.formats.guessing.layout import evident_layout
from orangish.formats.guessing.long import LongPlanner
from orangish.formats.guessing.questions import Question
from orangish.formats.guessing.sample import Sample
from orangish.formats.layouts.table import PREFIX
from orangish.formats.numbers import is_number
from orangish.formats.parts import JoinedSheet
from orangish.formats.plan import MONEY_OPTIONS, NO_COLUMNS, ROLE_OPTIONS, Layout, as_columns
from orangish.formats.sheet import Sheet, as_text

_IMPLIED_BY: dict[Layout, Sequence[str]] = {
    "table": ["class_var"],
    "onehot": ["names"],
    "baskets": ["joiner", "weight"],
    "long": [*MONEY_OPTIONS, "item_code"],
}


@attrs.frozen(eq=False, slots=False)
class Planner:
    """Guesses what `given` leaves open about a page or sheet. `source` is how a call writes it."""

    content: Page | Sheet
    given: Mapping[str, Any]
    source: str
    lead: Planner | None = None  # of the part that shows the layout

    @cached_property
    def _heading(self) -> Heading:
        assert isinstance(self.content, Page)
        lead = self.lead._heading if self.lead and isinstance(self.lead.content, Page) else None
        return Heading(self.content, self.given, lead)

    def is_only_header(self, layout: Layout) -> bool:
        return isinstance(self.content, Page) and self._heading.is_only_header(layout)

    @cached_property
    def sample(self) -> Sample:
        return self._heading.sample if isinstance(self.content, Page) else Sample.of(self.content)

    def sheet(self, layout: Layout) -> tuple[Sheet, dict[str, Any]]:
        """The columns, and for a text the options that say which lines they come from."""
        return self._heading.sheet(layout) if isinstance(self.content, Page) else (self.content, {})

    @cached_property
    def _list_column(self) -> int | None:
        if isinstance(self.content, Page):
            return None
        first = self.sample.rows[0] if self.sample.rows else []
        candidates = [
            index
            for index in range(len(self.sample.names))
            if not is_number((first[index : index + 1] or [""])[0])
        ]
        found = [index for index in candidates if self.content.lists(index)]
        if len(found) > 1 and "item" not in self.given:
            raise FormatError(
                f"{self.content.name} has lists in the columns "
                f"{listed([self.content.names[i] for i in found])}. "
                "Name the one that holds the baskets as " + option("item") + "."
            )
        return found[0] if found else None

    @cached_property
    def evident_layout(self) -> Layout | None:
        sample = self.sample
        if isinstance(self.content, Page) and self.given.get("header") is False:
            sample = Sample(sample.rows[0], sample.rows[1:])
        return evident_layout(sample)

    def layout(self) -> Layout:
        """The layout that the options imply or the sample shows, or else a question."""
        for layout, names in _IMPLIED_BY.items():
            if any(self.given.get(name, False) is not False for name in names):
                return layout
        found = self.evident_layout
        if self._list_column is not None and (
            found != "long" or not self.sample.purchases.baskets.n_pairs
        ):
            return "baskets"
        if "item" in self.given or ("basket" in self.given and found != "onehot"):
            return "baskets" if self._has_rows_of_items() else "long"
        if not isinstance(self.content, Page) and roles.context_of_own_table(self.content):
            return "table"
        return found or self._layout_to_try()

    def _has_rows_of_items(self) -> bool:
        """Whether the column that the user calls `item` is the joined one, or there are several."""
        items = find_columns(self.sample.names, self.given.get("item"), "item", self.content.name)
        if self.evident_layout == "baskets":
            return len(items) != 1 or self.sample.joiner(items[0]) is not None
        return (
            "basket" not in self.given
            and self.evident_layout is None
            and items == mixing_columns(self.sample)[:1]
        )

    def _layout_to_try(self) -> Layout:
        """More lines than the sample has may yet prove to be purchases."""
        sample, options = self.sample, dict[str, Any]()
        if (mixing := mixing_columns(sample)) and not sample.names_are_data:
            options = {
                "layout": "baskets",
                "item": sample.names[mixing[0]],
                "joiner": sample.joiner(mixing[0]),
            }
        elif len(sample.names) > 1 and sample.fits and sample.rows:
            if (
                not isinstance(self.content, Page)
                or "header" in self.given
                or not sample.names_are_data
            ):
                return "long"
            sheet = Heading(self.content, {**self.given, "header": False}).sheet("long")[0]
            guess = LongPlanner(sheet, Sample.of(sheet), self.given).guess()
            options = _as_call(sheet, {role: guess.roles[role] for role in ("basket", "item")})
            options = options and options | {"header": False}
        raise self._question(questions.LAYOUT, options)

    def _question(self, finding: str, options: Mapping[str, Any]) -> Question:
        is_text = isinstance(self.content, Page)
        columns = questions.columns_of(self.sample, is_text)
        return Question(self.content.name, finding, columns, options and {**options, **self.given})

    def refuse_other_layouts(self, asked: Layout) -> None:
        """The guard of `Table` and `from_*`, which stops data that evidently has another layout."""
        refused = {
            "baskets": ("long", "onehot"),
            "onehot": ("long",),
            "table": ("baskets",),
            "long": (),
        }[asked]
        is_declared = "class_var" in self.given or (
            asked == "table" and any(PREFIX.match(name) for name in self.sample.names)
        )
        if not refused or is_declared or ({"item", "joiner"} & self.given.keys()):
            return
        found = self.evident_layout
        if found in refused and (found != "onehot" or len(self.sample.rows) > 1):
            raise questions.other_layout(self.content.name, self.source, found, asked, self.sample)

    def roles(
        self,
        layout: Layout,
        sheet: Sheet,
        needed: Sequence[Hashable],
        *,
        is_asked: bool,
        guarded: bool,
    ) -> tuple[dict[str, Any], list[str]]:
        """The columns in each role, and notes. `is_asked` says that the user gave the layout.

        A `guarded` reader guesses times and customers only among purchase lines.
        """
        given = {name: self.given[name] for name in ROLE_OPTIONS[layout] if name in self.given}
        wanted = set(map(loose, needed)) if layout != "table" else set()
        also = [name for name in sheet.names if loose(name) in wanted]
        sample, notes = self._sample_of(sheet), list[str]()
        if layout == "long":
            guess = LongPlanner(
                sheet, sample, given | {"keep": [*given.get("keep", ()), *also]}
            ).guess()
            if guess.question is not None:
                is_open = not (is_asked or given or self.evident_layout)
                finding = guess.question or (questions.LAYOUT if is_open else questions.COLUMNS)
                raise self._question(finding, _as_call(sheet, guess.roles))
            guessed, notes = guess.roles, guess.notes
        else:
            guessed = self._of_rows(layout, sheet, sample, given, with_context=not guarded)
        found = {role: _by_name(sheet.names, role, columns) for role, columns in guessed.items()}
        given["keep"] = list(dict.fromkeys([*given.get("keep", ()), *found.get("keep", ()), *also]))
        return found | given, notes

    def _sample_of(self, sheet: Sheet) -> Sample:
        is_same = sheet is self.content or (
            not isinstance(sheet, JoinedSheet)
            and list(map(as_text, sheet.names)) == self.sample.names
        )
        return self.sample if is_same else Sample.of(sheet)

    def _of_rows(
        self,
        layout: Layout,
        sheet: Sheet,
        sample: Sample,
        given: Mapping[str, Any],
        with_context: bool,
    ) -> dict[str, Any]:
        """The roles in the layouts where a line is a whole row."""
        taken = {
            role: find_columns(sheet.names, given[role], role, sheet.name)
            for role in given
            if role not in (*NO_COLUMNS, "class_var", "keep")
        }
        if layout == "table":
            return (
                roles.roles_in_table(sample, sheet, given.get("class_var")) if with_context else {}
            )
        if layout == "onehot":
            return roles.roles_in_onehot(sample, taken, sheet.keys() is not None, with_context)
        if isinstance(sheet, TextSheet) and not sheet.n_header:
            return roles.roles_without_header(Sample([""] * len(sample.names), sample.rows), taken)
        found = roles.roles_in_baskets(sample, taken, sheet.is_text, self._list_column)
        if with_context and found["item"]:
            found |= roles.roles_beside_baskets(
                sample, found | taken, self._list_column is not None
            )
        return found


def _as_call(sheet: Sheet, found: Mapping[str, Any]) -> dict[str, Any]:
    """The options that read purchase lines so, or none if the basket or the item is unknown."""
    if not (found["basket"] and found["item"]):
        return {}
    return {"layout": "long"} | {role: _by_name(sheet.names, role, found[role]) for role in found}


def _by_name(names: Sequence[Hashable], role: str, columns: Any) -> Any:
    """A guess as the user would give it: by name where that is unambiguous, and False for none."""
    if role in NO_COLUMNS:
        return columns or False

    def named(column: int | str) -> Hashable:
        if isinstance(column, str):
            return column
        return names[column] if names.count(names[column]) == 1 and names[column] != "" else column

    found = list(map(named, as_columns(columns)))
    if role == "keep" or len(found) > 1:
        return found
    return found[0] if found else False
