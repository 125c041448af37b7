"""The steps from a source's parts to a plan: the lines, the layout, and then the columns' roles."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, cast

import attrs

from orangish.common.flags import are_flags
from orangish.common.wording import counted, listed
from orangish.errors import FormatError, option
from orangish.formats.columns import find_columns, is_position, loose
from orangish.formats.files.delimited import Page, TextSheet
from orangish.formats.guessing import questions, roles
from orangish.formats.guessing.layout import evident_layout
from orangish.formats.guessing.lines import (
    has_two_header_lines,
    header_row,
    lines_to_drop,
    unlike_its_rows,
)
from orangish.formats.guessing.sample import Sample
from orangish.formats.layouts.table import PREFIX
from orangish.formats.names import column_for, known_export, role_of, words
from orangish.formats.numbers import is_number
from orangish.formats.plan import ROLE_OPTIONS, Layout, as_columns
from orangish.formats.sheet import Sheet, as_text

_NUMBERED_NAME = re.compile(r"column\d+")


@attrs.frozen(eq=False, slots=False)
class Planner:
    """Guesses what `given` leaves open about a page or sheet. `source` is how a call writes it."""

    content: Page | Sheet
    given: Mapping[str, Any]
    source: str

    @cached_property
    def _named(self) -> list[Any]:
        """The columns that the user has given, by name or position."""
        options = ("basket", "item", "class_var", "customer", "time", "price", "amount", "quantity")
        return [each for name in options for each in as_columns(self.given.get(name))]

    @cached_property
    def _header_row(self) -> int:
        if not isinstance(self.content, Page) or "header" in self.given:
            return 0
        return header_row(
            self.content,
            [each for name in ("basket", "item") for each in as_columns(self.given.get(name))],
        )

    @cached_property
    def sample(self) -> Sample:
        """The names and first rows, as they are if the text has a header."""
        sheet = self.content
        if isinstance(sheet, Page):
            sheet = self._sheet_with(self._lines(self.given.get("header", True)))
        return Sample(list(map(as_text, sheet.names)), sheet.sample())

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

    def evident_layout(self) -> Layout | None:
        sample = self.sample
        if isinstance(self.content, Page) and self.given.get("header") is False:
            sample = Sample(sample.rows[0], sample.rows[1:])
        return evident_layout(sample)

    def layout(self) -> Layout:
        """The layout that the options imply or the sample shows, or else a question."""
        for layout, names in (
            ("table", ["class_var"]),
            ("onehot", ["names"]),
            ("baskets", ["joiner"]),
            ("long", ["quantity", "price", "amount"]),
        ):
            if any(self.given.get(name, False) is not False for name in names):
                return cast(Layout, layout)
        found = self.evident_layout()
        if found != "long" and self._list_column is not None:
            return "baskets"
        if "item" in self.given or ("basket" in self.given and found != "onehot"):
            return "baskets" if found == "baskets" and self._has_rows_of_items() else "long"
        if found is None:
            raise questions.ask_for_layout(*self._asking)
        return found

    def _has_rows_of_items(self) -> bool:
        """Whether the column that the user calls `item` is the joined one, or there are several."""
        items = find_columns(self.sample.names, self.given.get("item"), "item", self.content.name)
        return len(items) != 1 or self.sample.joiner(items[0]) is not None

    @property
    def _asking(self) -> tuple[str, str, Sample, Mapping[str, Any], bool]:
        return (
            self.content.name,
            self.source,
            self.sample,
            self.given,
            isinstance(self.content, Page),
        )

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
        found = self.evident_layout()
        if found in refused and (found != "onehot" or len(self.sample.rows) > 1):
            raise questions.other_layout(self.content.name, self.source, found, asked, self.sample)

    def sheet(self, layout: Layout) -> tuple[Sheet, dict[str, Any]]:
        """The columns, and for a text the options that say which lines they come from."""
        if not isinstance(self.content, Page):
            return self.content, {}
        lines = self._lines(self._has_header(layout))
        sheet = self._sheet_with(lines)
        if self._header_row and lines["header"]:
            sheet.notes.append(
                f"Skipped {counted(self._header_row, 'title line')} above the header on line "
                f"{sheet.header_line}."
            )
        if layout == "baskets" and lines["header"] and "header" not in self.given:
            sheet.notes.append(f"Read line {sheet.header_line} as a header: {listed(sheet.names)}.")
        if lines["header"] and "header" not in self.given:
            sheet.notes += dict.fromkeys(self._dropped.values())
        return sheet, lines

    def _sheet_with(self, lines: Mapping[str, Any]) -> TextSheet:
        assert isinstance(self.content, Page)
        return TextSheet(self.content, lines["skip"], lines["header"], lines["drop_lines"])

    def _lines(self, header: bool | int) -> dict[str, Any]:
        assert isinstance(self.content, Page)
        skip, dropped = self.given.get("skip", 0), list(self.given.get("drop_lines", ()))
        if header and "header" not in self.given:
            header = 2 if self._n_header_lines == 2 else True
            dropped = sorted({*dropped, *self._dropped})
            if self._header_row:
                skip = self.content.lines[self._header_row] - 1
        return {"skip": skip, "header": header, "drop_lines": dropped}

    @cached_property
    def _n_header_lines(self) -> int:
        assert isinstance(self.content, Page)
        names, *rows = self.content.rows[self._header_row :]
        return 2 if has_two_header_lines(Sample(names, rows)) else 1

    @cached_property
    def _dropped(self) -> dict[int, str]:
        assert isinstance(self.content, Page)
        return lines_to_drop(self.content, self._header_row, self._n_header_lines)

    def _has_header(self, layout: Layout) -> bool | int:
        assert isinstance(self.content, Page)
        if "header" in self.given:
            return cast(int, self.given["header"])
        sample, known = self.sample, set(map(loose, self.sample.names))
        texts = [each for each in self._named if isinstance(each, str)]
        if texts and known >= set(map(loose, texts)):
            return True
        if texts and all(map(_NUMBERED_NAME.fullmatch, texts)):
            return False
        if layout == "baskets":
            are_titles = set(chain(*self.content.rows[: self._header_row])).isdisjoint(
                sample.places
            )
            return are_titles and roles.is_header_of_baskets(sample, self.content)
        ask = partial(
            questions.ask_for_header,
            self.content.name,
            self.content.lines[self._header_row],
            sample,
        )
        if layout == "onehot" and not (
            are_flags(sample.names) and (sample.names_are_data or len(known) < len(sample.names))
        ):
            return True
        if layout == "onehot" and "names" in self.given:
            return False
        if layout == "onehot" or (
            sample.names_are_data
            and not texts
            and any(name for name in sample.names if not PREFIX.match(name))
        ):
            raise ask("seems to have no header")
        # A position must never cost a line, so here a header has to show itself.
        if (
            any(map(is_position, self._named))
            and not texts
            and not (unlike_its_rows(sample) or any(map(role_of, sample.names)))
        ):
            raise ask("may or may not have a header")
        return True

    def roles(
        self, layout: Layout, sheet: Sheet, needed: Sequence[Hashable], with_context: bool
    ) -> dict[str, Any]:
        """The columns in each role. Without `with_context`, no time or customer is guessed."""
        names = list(map(as_text, sheet.names))
        given = {name: self.given[name] for name in ROLE_OPTIONS[layout] if name in self.given}
        taken = {
            column
            for name in given.keys()
            - {"joiner", "names", "dayfirst", "keep", "customer", "time", "place"}
            for column in find_columns(sheet.names, given[name], name, sheet.name)
        }
        guessed = self._own_roles(layout, sheet, names, taken)
        if with_context and (layout != "baskets" or guessed["item"]):
            guessed |= self._context(layout, names, guessed)
        found = {role: _by_name(sheet.names, role, columns) for role, columns in guessed.items()}
        wanted = set(map(loose, needed)) if layout != "table" else set()
        also = [name for name in sheet.names if loose(name) in wanted]
        given["keep"] = list(dict.fromkeys([*given.get("keep", ()), *found.get("keep", ()), *also]))
        if layout == "long" and (
            (found | given)["basket"] is False or (found | given)["item"] is False
        ):
            raise questions.ask_for_columns(*self._asking)
        return found | given

    def _own_roles(
        self, layout: Layout, sheet: Sheet, names: list[str], taken: set[int]
    ) -> dict[str, Any]:
        if layout == "table":
            return {}
        if layout == "long":
            free = ["" if index in taken else name for index, name in enumerate(names)]
            export = known_export(names)
            return {
                "basket": None
                if "basket" in self.given
                else export.get("basket", roles.basket_key(Sample(free, sheet.sample()))),
                "item": export.get("item", column_for("item", free)),
                "quantity": export.get("quantity", column_for("quantity", free)),
            }
        sample = Sample(names, sheet.sample())
        if layout == "onehot":
            return roles.roles_in_onehot(sample, sheet.keys() is not None)
        if isinstance(sheet, TextSheet) and not sheet.n_header:
            sample = Sample([""] * len(names), sample.rows)
            joined = roles.joined_column(sample)
            if joined is None:
                return {"basket": None, "item": None, "joiner": None}
            return {
                "basket": 0 if joined else None,
                "item": [joined],
                "joiner": sample.joiner(joined),
            }
        found = roles.roles_in_baskets(sample, sheet.is_text, self._list_column)
        if "item" in self.given:
            items = find_columns(sheet.names, self.given["item"], "item", sheet.name)
            is_joined = len(items) == 1 and (
                found["item"] == items
                or roles.joined_column(Sample([""], [[cell] for cell in sample.column(items[0])]))
                is not None
            )
            found |= {
                "item": items,
                "joiner": sample.joiner(items[0])
                if is_joined and items[0] != self._list_column
                else None,
            }
        return found

    def _context(self, layout: Layout, names: list[str], own: Mapping[str, Any]) -> dict[str, Any]:
        customer = column_for("customer", names)
        if layout != "long" and customer is not None:
            # Among attributes, `member` may be yes or no, and `patient_id` may number the rows.
            is_an_id = known_export(names) or (
                len(words(names[customer])) > 1 and not self.sample.is_unique(customer)
            )
            customer = (
                customer if is_an_id and names[customer] != self.given.get("class_var") else None
            )
        found: dict[str, Any] = {"customer": customer}
        if layout in ("long", "baskets"):
            found["time"], found["place"] = roles.time_columns(names), column_for("place", names)
        if layout == "long" and not {"price", "amount"} & self.given.keys():
            found |= self._money(names, own)
        return found

    def _money(self, names: list[str], own: Mapping[str, Any]) -> dict[str, Any]:
        price, amount = column_for("price", names), column_for("amount", names)
        columns = price, own["item"], own["quantity"]
        may_be_total = amount is None and None not in columns and not known_export(names)
        if may_be_total and roles.is_line_total(self.sample, *cast(Any, columns)):
            amount = price
        return {"price": price if amount is None else None, "amount": amount}


def _by_name(names: Sequence[Hashable], role: str, columns: Any) -> Any:
    """A guess as the user would give it: by name where that is unambiguous, and False for none."""
    if role == "joiner":
        return columns or False

    def named(column: int) -> Hashable:
        return names[column] if names.count(names[column]) == 1 and names[column] != "" else column

    if not isinstance(columns, list):
        return False if columns is None else named(columns)
    if role == "keep" or len(columns) > 1:
        return list(map(named, columns))
    return named(columns[0]) if columns else False
