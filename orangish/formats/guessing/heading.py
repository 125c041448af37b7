"""Which lines of a text name its columns, and which are left out."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from typing import Any, cast

import attrs

from orangish.common.flags import are_flags
from orangish.common.wording import counted, listed
from orangish.formats.columns import is_position, loose
from orangish.formats.files.delimited import TextSheet
from orangish.formats.files.page import Omissions, Page
from orangish.formats.guessing import questions, roles
from orangish.formats.guessing.lines import (
    has_two_header_lines,
    header_row,
    omissions_below,
    unlike_its_rows,
)
from orangish.formats.guessing.sample import Sample
from orangish.formats.layouts.table import PREFIX
from orangish.formats.names import hint_of
from orangish.formats.plan import DAY, FILE, Layout, as_columns

_NUMBERED_NAME = re.compile(r"column\d+")
_NAMING = ("basket", "item", "class_var", "customer", "time", "price", "amount", "quantity")


@attrs.frozen(eq=False, slots=False)
class Heading:
    """Guesses what `given` leaves open about the lines of a page.

    `lead` is the heading of another part of the source. A page that starts with the same lines
    takes its guesses, which is quicker, and right however few rows the page has.
    """

    page: Page
    given: Mapping[str, Any]
    lead: Heading | None = None

    @cached_property
    def _model(self) -> Heading | None:
        lead = self.lead
        if lead is None or lead is self:
            return None
        n_rows = lead._row + lead._n_lines
        own, its = (
            (page.rows[lead._row : n_rows], page.lines[:n_rows]) for page in (self.page, lead.page)
        )
        return lead if own == its else None

    def is_only_header(self, layout: Layout) -> bool:
        model = self._model
        has_no_more = model and len(self.page.rows) == model._row + model._n_lines
        return bool(model and has_no_more and model._has_header(layout))

    def _named(self, *options: str) -> list[Any]:
        """The columns that the user has given, by name or position."""
        named = chain.from_iterable(as_columns(self.given.get(name)) for name in options)
        return [each for each in named if each not in (DAY, FILE)]

    @cached_property
    def _row(self) -> int:
        if self._model:
            return self._model._row
        return 0 if "header" in self.given else header_row(self.page, self._named("basket", "item"))

    @cached_property
    def sample(self) -> Sample:
        """The names and first rows, as they are if the text has a header."""
        return Sample.of(self._sheet_with(self._lines(self.given.get("header", True))))

    def sheet(self, layout: Layout) -> tuple[TextSheet, dict[str, Any]]:
        """The columns, and the options that say which lines they come from."""
        lines = self._lines(self._has_header(layout))
        notes, is_guessed = [], "header" not in self.given
        may_have_title = layout == "baskets" and not lines["header"] and "skip" not in self.given
        if is_guessed and may_have_title and (n_titles := roles.titles_above_baskets(self.page)):
            lines["skip"] = self.page.lines[n_titles] - 1
            title = listed(self.page.rows[0])
            notes.append(f"Skipped {counted(n_titles, 'title line')} above the baskets: {title}.")
        sheet = self._sheet_with(lines)
        if self._row and lines["header"]:
            notes.append(
                f"Skipped {counted(self._row, 'title line')} above the header on line "
                f"{sheet.header_line}."
            )
        if lines["header"] and is_guessed:
            if layout == "baskets":
                notes.append(f"Read line {sheet.header_line} as a header: {listed(sheet.names)}.")
            notes += self._omissions[1]
        sheet.own_notes += notes
        return sheet, lines

    def _sheet_with(self, lines: Mapping[str, Any]) -> TextSheet:
        is_guessed = lines["header"] and "header" not in self.given
        dropped = [*range(1, min(lines["skip"], self.page.lines[-1]) + 1), *lines["drop_lines"]]
        omissions = self._omissions[0] if is_guessed else Omissions()
        own = attrs.evolve(omissions, lines=dropped, n_header_rows=int(lines["header"]))
        return TextSheet(self.page, own)

    def _lines(self, header: bool | int) -> dict[str, Any]:
        skip, dropped = self.given.get("skip", 0), list(self.given.get("drop_lines", ()))
        if header and "header" not in self.given:
            header = 2 if self._n_lines == 2 else True
            dropped = sorted({*dropped, *self._omissions[0].lines})
            if self._row:
                skip = self.page.lines[self._row] - 1
        return {"skip": skip, "header": header, "drop_lines": dropped}

    @cached_property
    def _n_lines(self) -> int:
        if self._model:
            return self._model._n_lines
        names, *rows = self.page.rows[self._row :]
        return 2 if has_two_header_lines(Sample(names, rows)) else 1

    @cached_property
    def _omissions(self) -> tuple[Omissions, list[str]]:
        return omissions_below(self.page, self._row, self._n_lines)

    def _has_header(self, layout: Layout) -> bool | int:
        if "header" in self.given:
            return cast(int, self.given["header"])
        if self._model and self._model._has_header(layout):
            return True
        sample = self.sample
        texts = [each for each in self._named(*_NAMING) if isinstance(each, str)]
        if texts and set(map(loose, sample.names)) >= set(map(loose, texts)):
            return True
        if texts and all(map(_NUMBERED_NAME.fullmatch, texts)):
            return False
        if layout == "baskets":
            are_titles = set(chain(*self.page.rows[: self._row])).isdisjoint(sample.places)
            return are_titles and roles.is_header_of_baskets(sample, self.page)
        if layout == "onehot" and _are_flags_for_names(sample) and "names" in self.given:
            return False
        if doubt := self._doubt(layout, has_names=bool(texts)):
            raise questions.ask_for_header(
                self.page.name, self.page.lines[self._row], sample, doubt
            )
        return True

    def _doubt(self, layout: Layout, has_names: bool) -> str | None:
        sample = self.sample
        if layout == "onehot":
            return "seems to have no header" if _are_flags_for_names(sample) else None
        if has_names:
            return None
        if sample.names_are_data and any(name for name in sample.names if not PREFIX.match(name)):
            return "seems to have no header"
        # A position must never cost a line, so here a header has to show itself.
        has_position = any(map(is_position, self._named(*_NAMING)))
        if has_position and not (unlike_its_rows(sample) or any(map(hint_of, sample.names))):
            return "may or may not have a header"
        return None


def _are_flags_for_names(sample: Sample) -> bool:
    has_repeats = len(set(map(loose, sample.names))) < len(sample.names)
    return are_flags(sample.names) and (sample.names_are_data or has_repeats)
