"""`Findings`: what `discover` returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any, TextIO

from orangish.common.memory import within_memory
from orangish.common.tables import TextTable, table_html
from orangish.common.wording import printable, shown, suggestion
from orangish.common.writing import FilePath, as_path, is_stream
from orangish.data.table import Table
from orangish.errors import InvalidType, InvalidValue
from orangish.extras import require
from orangish.findings import files
from orangish.findings.bundles import bundles
from orangish.findings.changes import changes
from orangish.findings.differences import differences
from orangish.findings.later import later
from orangish.findings.products import products_of
from orangish.findings.report import Contents, write_report
from orangish.findings.search import Search
from orangish.findings.section import Section, heading
from orangish.findings.sentences import kind_of
from orangish.findings.substitutes import substitutes
from orangish.findings.together import together
from orangish.findings.words import named_by
from orangish.rules import AssociationRules
from orangish.rules.analysis.families import families
from orangish.rules.storage.export import write_csv

if TYPE_CHECKING:
    import pandas

SECTIONS: dict[str, Callable[[Search], Section]] = {
    "together": together,
    "bundles": bundles,
    "substitutes": substitutes,
    "later": later,
    "changes": changes,
    "differences": differences,
}
_MOST_WITH_VARIANTS = 30  # findings; more would not fit on two screens


@within_memory
class Findings:
    """What `discover` found. It prints as ``orangish discover`` does.

    Each section is searched when it is first used.

    Attributes
    ----------
    title : str
        The report's heading.
    scope : str
        A sentence on the data: its size and its period.
    """

    def __init__(
        self,
        title: str,
        scope: str,
        notes: list[str],
        names: Iterable[str],
        search: Search | None = None,
        sections: Mapping[str, Section] | None = None,
    ) -> None:
        self.title, self.scope, self._notes, self._search = title, scope, notes, search
        self._names, self._sections = (
            [name for name in SECTIONS if name in names],
            dict(sections or {}),
        )

    @property
    def together(self) -> Section:
        """Items that are in one row more often than chance explains, or a number's subgroups."""
        return self._section("together")

    @property
    def bundles(self) -> Section:
        """Sets of 3 to 8 items in which every pair is linked, by the money spent on them."""
        return self._section("bundles")

    @property
    def substitutes(self) -> Section:
        """Pairs that the same customers buy, but seldom at once. It needs customers."""
        return self._section("substitutes")

    @property
    def changes(self) -> Section:
        """Links that are new, stronger, weaker or gone in the recent period. It needs times."""
        return self._section("changes")

    @property
    def differences(self) -> Section:
        """The same between one group and the rest. It needs `groups`."""
        return self._section("differences")

    @property
    def later(self) -> Section:
        """Items that customers buy after others. It needs customers and times."""
        return self._section("later")

    def _section(self, name: str) -> Section:
        if name not in self._names:
            return Section(reason="It was not asked for.")
        if name not in self._sections:
            assert self._search is not None
            self._sections[name] = SECTIONS[name](self._search)
        return self._sections[name]

    def _all_sections(self) -> dict[str, Section]:
        return {name: self._section(name) for name in self._names}

    @property
    def sections(self) -> dict[str, Section]:
        """By name, the sections that the data allows; or else the first, with its reason."""
        asked = self._all_sections()
        searched = {name: section for name, section in asked.items() if section.was_searched}
        return searched or dict(list(asked.items())[:1])

    @property
    def notes(self) -> list[str]:
        """What was dropped or assumed in reading the data, and then the sections' notes."""
        own = (note for section in self.sections.values() for note in section.notes)
        return list(dict.fromkeys([*self._notes, *own]))

    @property
    def table(self) -> Table | None:
        """The data as it was read. Findings that were saved or pickled have none."""
        return None if self._search is None else self._search.table

    def about(self, text: str) -> Findings:
        """The findings on the items whose names hold these words, in any case, order and number.

        It searches again, so it finds what fell below the best `k`. Findings that were saved or
        pickled have no data, so only their own rules are looked through.
        """
        if not isinstance(text, str) or not text.strip():
            raise InvalidType(f"about takes words of an item's name, such as 'tea', not {text!r}.")
        title = f"{self.title} about {text}"
        if self._search is None:
            sections = {name: _saved_about(self._section(name), text) for name in self._names}
            note = "Only the saved findings were looked through, since they have no data."
            return Findings(title, self.scope, [*self._notes, note], self._names, None, sections)
        if (search := self._search.about(text)).levels:
            return Findings(title, self.scope, self._notes, self._names, search)
        labels = (shown(label) for level in self._search.levels for label in level.labels())
        nothing = Section(reason=f"No item has {text!r} in its name.{suggestion(text, labels)}")
        return Findings(
            title, self.scope, self._notes, self._names, None, dict.fromkeys(self._names, nothing)
        )

    def __str__(self) -> str:
        sections = list(self.sections.values())
        if len(sections) == 1:
            return str(sections[0])
        is_brief = sum(map(len, sections)) > _MOST_WITH_VARIANTS
        return "\n\n".join(f"{heading(each.title)}\n{each.text(is_brief)}" for each in sections)

    def __repr__(self) -> str:
        return "\n".join([str(self), "", *map(printable, self.notes)])

    def _repr_html_(self) -> str:
        parts = (
            f"<h3>{escape(each.title)}</h3>{each._repr_html_()}" for each in self.sections.values()
        )
        return "".join(parts) + table_html(TextTable.of({}), self.notes)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle, like a saved file, holds every section and no data."""
        return Findings, (
            self.title,
            self.scope,
            self._notes,
            self._names,
            None,
            self._all_sections(),
        )

    def to_pandas(self) -> pandas.DataFrame:
        """A frame with a row for each finding, and the columns of an export."""
        columns = files.export_columns(self.sections)
        is_lead = columns["sentence"] != ""
        frame: pandas.DataFrame = require("pandas", "to_pandas").DataFrame(
            {name: values[is_lead] for name, values in columns.items()}
        )
        return frame

    def save(self, path: FilePath | TextIO) -> None:
        """Write the findings to a file. If that fails, an old file stays as it was.

        ``.parquet`` loads again whole, though without the data. ``.html`` is the report. ``.csv``,
        or a text stream, has a line for each rule, and ``.xlsx`` a sheet of those for each
        section. ``.json`` has each finding's sentence and figures, and ``.pmml`` the rules of
        `together`, at its first level.
        """
        suffix = ".csv" if is_stream(path) else as_path(path).suffix.lower()
        if suffix == ".csv":
            write_csv(files.export_columns(self.sections), path)
        elif suffix == ".xlsx":
            files.save_workbook(self.sections, self.notes, as_path(path))
        elif suffix in (".html", ".htm"):
            write_report(self.contents(), as_path(path))
        elif suffix == ".json":
            files.save_json(self._described(), self.sections, as_path(path))
        elif suffix == ".parquet":
            files.save_whole(self._described(), self._all_sections(), as_path(path))
        elif suffix == ".pmml":
            if "together" not in self._names:
                raise InvalidValue("PMML holds only the section together, which was not asked for.")
            self.together.rules[self.together.rules.arrays.at_first_level()].save(path)
        else:
            kinds = ".html, .xlsx, .csv, .json, .parquet or .pmml"
            raise InvalidValue(f"Cannot write {path}: its name must end in {kinds}.")

    @classmethod
    def load(cls, path: FilePath) -> Findings:
        """Read what `save` wrote as ``.parquet``. That runs no code from the file."""
        own, sections = files.load_whole(as_path(path))
        return cls(own["title"], own.get("scope", ""), own["notes"], sections, None, sections)

    def _described(self) -> dict[str, Any]:
        return {"title": self.title, "scope": self.scope, "notes": self._notes}

    def contents(self) -> Contents:
        # What the report shows. With the data at hand, that includes every product's links.
        sections = self.sections
        products = products_of(self._search, sections)
        explored = next(
            filter(
                None, [products.links.get("together"), *(each.rules for each in sections.values())]
            ),
            AssociationRules(),
        )
        return Contents(
            self.title, self.scope, list(sections.values()), self.notes, explored, products
        )


def _saved_about(section: Section, text: str) -> Section:
    labels = (label for rule in section.records for label in rule.left_items + rule.right_items)
    named = set(named_by(text, labels))
    rules = section.records.filter(lambda rule: named & {*rule.left_items, *rule.right_items})
    if not rules:
        return Section(
            rules, [], section.reason or f"No saved finding has {text!r} in an item's name."
        )
    if kind_of(rules[0]) not in ("together", "subgroup", "window", "sign"):
        return Section(rules, [1] * len(rules))
    return Section.of_families(rules, families(rules.arrays, named))
