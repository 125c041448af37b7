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
from orangish.findings.later import later
from orangish.findings.report import write_report
from orangish.findings.search import Search, named_by
from orangish.findings.section import Section, heading
from orangish.findings.together import together
from orangish.rules.analysis.families import families
from orangish.rules.storage.export import write_csv

if TYPE_CHECKING:
    import pandas

SECTIONS: dict[str, Callable[[Search], Section]] = {"together": together, "later": later}


@within_memory
class Findings:
    """What `discover` found. It prints as ``orangish discover`` does.

    Each section is searched when it is first used.

    Attributes
    ----------
    title : str
        The report's heading.
    """

    def __init__(
        self,
        title: str,
        notes: list[str],
        names: Iterable[str],
        search: Search | None = None,
        sections: Mapping[str, Section] | None = None,
    ) -> None:
        self.title, self._notes, self._search = title, notes, search
        self._names, self._sections = (
            [name for name in SECTIONS if name in names],
            dict(sections or {}),
        )

    @property
    def together(self) -> Section:
        """Items that are in one basket or row more often than chance explains."""
        return self._section("together")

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
        """The findings on the items whose names hold these words, in any case and order.

        It searches again, so it finds what fell below the best `k`. Findings that were saved or
        pickled have no data, so only their own rules are looked through.
        """
        if not isinstance(text, str) or not text.strip():
            raise InvalidType(f"about takes words of an item's name, such as 'tea', not {text!r}.")
        title = f"{self.title} about {text}"
        if self._search is None:
            sections = {name: _saved_about(self._section(name), text) for name in self._names}
            note = "Only the saved findings were looked through, since they have no data."
            return Findings(title, [*self._notes, note], self._names, None, sections)
        if (search := self._search.about(text)).levels:
            return Findings(title, self._notes, self._names, search)
        labels = (shown(label) for level in self._search.levels for label in level.labels())
        nothing = Section(reason=f"No item has {text!r} in its name.{suggestion(text, labels)}")
        return Findings(title, self._notes, self._names, None, dict.fromkeys(self._names, nothing))

    def __str__(self) -> str:
        sections = list(self.sections.values())
        if len(sections) == 1:
            return str(sections[0])
        return "\n\n".join(f"{heading(each.title)}\n{each}" for each in sections)

    def __repr__(self) -> str:
        return "\n".join([str(self), "", *map(printable, self.notes)])

    def _repr_html_(self) -> str:
        parts = (
            f"<h3>{escape(each.title)}</h3>{each._repr_html_()}" for each in self.sections.values()
        )
        return "".join(parts) + table_html(TextTable.of({}), self.notes)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle, like a saved file, holds every section and no data."""
        return Findings, (self.title, self._notes, self._names, None, self._all_sections())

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
            write_report(list(self.sections.values()), self.notes, as_path(path), self.title)
        elif suffix == ".json":
            files.save_json(self.title, self._notes, self.sections, as_path(path))
        elif suffix == ".parquet":
            files.save_whole(self.title, self._notes, self._all_sections(), as_path(path))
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
        title, notes, sections = files.load_whole(as_path(path))
        return cls(title, notes, sections, None, sections)


def _saved_about(section: Section, text: str) -> Section:
    named = set(
        named_by(
            text, (label for rule in section.rules for label in rule.left_items + rule.right_items)
        )
    )
    rules = section.rules.filter(
        lambda rule: named.intersection(rule.left_items + rule.right_items)
    )
    if not rules:
        return Section(
            rules, [], section.reason or f"No saved finding has {text!r} in an item's name."
        )
    return Section.of_families(rules, families(rules.arrays, named))
