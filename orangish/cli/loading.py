"""From the files and their options to a table that is ready to mine."""

from __future__ import annotations

import sys
import unicodedata
import warnings
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from orangish.cli.catalogue import catalogued
from orangish.cli.messages import Mistake, say
from orangish.common.wording import counted, listed
from orangish.data import Binned, Continuous, Discrete, Table
from orangish.data.catalogue import ITEM_LEVEL
from orangish.data.cuts import frequency_cuts
from orangish.data.display import summary
from orangish.data.loading import load
from orangish.data.table import store_of
from orangish.errors import OrangishWarning, option
from orangish.formats.options import ReadOptions
from orangish.formats.plan import LAYOUTS, as_columns
from orangish.rules.analysis.design import columns_among

_READING = ("layout", *ReadOptions.__annotations__)
_ROLES_SHOWN = ("basket", "item", "customer", "time", "price", "amount")
_CLASS_BINS = 3
_RANGE_BINS = 5
_MOST_GROUPS = 50


@attrs.frozen
class Data:
    """A table, and the options that it gives an inducer."""

    table: Table
    excluding: list[Hashable]
    has_class: bool

    @property
    def has_columns(self) -> bool:
        return bool(self.table.domain.variables)

    @property
    def row_noun(self) -> str:
        return "row" if self.has_columns else "basket"

    @property
    def options(self) -> dict[str, Any]:
        return {"excluding": self.excluding} | (
            {"classification_rules": True} if self.has_class else {}
        )


@attrs.frozen
class Input:
    """What the command line says about the data."""

    files: tuple[str, ...]
    excluding: tuple[str, ...]
    bins: int | None
    where: tuple[str, ...]
    since: str | None
    before: str | None
    catalogue: str | None
    catalogue_key: str | None
    catalogue_name: str | None
    level: tuple[str, ...]
    reading: dict[str, Any]  # for `read`

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> Input:
        """Take the options about the data out of a command's arguments."""
        own = {name: given.pop(name) for name in attrs.fields_dict(cls) if name != "reading"}
        reading = {name: given.pop(name) for name in _READING if name in given}
        for name, value in reading.items():
            if isinstance(value, tuple):
                reading[name] = list(value) if len(value) > 1 else value[0] if value else None
        for name in ("quantity", "customer", "time"):
            if given.pop(f"no_{name}"):
                if reading[name] is not None:
                    raise Mistake(f"Give --{name} or --no-{name}, not both.")
                reading[name] = False
        if reading["sep"] in ("\\t", "tab"):
            reading["sep"] = "\t"
        return cls(**own, reading={name: v for name, v in reading.items() if v is not None})

    @property
    def name(self) -> str:
        if len(self.files) > 1:
            return f"{self.files[0]} and {counted(len(self.files) - 1, 'other file')}"
        return "standard input" if self.files == ("-",) else self.files[0]

    def load(self, needed: Sequence[str] = (), *, in_ranges: bool = False) -> Data:
        """Read the files, and say how they were read. Columns that are `needed` are kept."""
        table = self._table(needed)
        table = table.at_level(self.level) if self.level else table
        self._say_how(table)
        return self._ready(table, needed, in_ranges)

    def load_baskets(self) -> Table:
        """The baskets, without any excluded items."""
        data = self.load()
        if not data.excluding or data.has_columns:
            return data.table
        store = store_of(data.table)
        left_out = store.baskets.vocabulary.resolve(data.excluding, "excluding")
        return data.table._with(store.with_baskets(store.baskets.without(left_out)))

    def load_unbinned(self) -> Table:
        """The table with its numbers, unless --bins is given, and excluded columns as meta."""
        kept = [*as_columns(self.reading.get("keep")), *self.excluding]
        table = attrs.evolve(self, reading=self.reading | {"keep": kept})._table(())
        self._say_how(table)
        return table if self.bins is None else table.discretize(bins=self.bins)

    def load_each_level(self, needed: Sequence[str], naming: Sequence[str]) -> dict[str, Data]:
        """For a test: numbers in ranges, and one level of any catalogue at a time.

        Without --level, those are all the levels that have the items which options are `naming`.
        """
        table = self._table(needed)
        self._say_how(table)
        groups = store_of(table).baskets.vocabulary.groups
        if not groups:
            return {ITEM_LEVEL: self._ready(table, needed, in_ranges=True)}
        levels = {level: table.at_level(level) for level in self.level or (ITEM_LEVEL, *groups)}
        named = [_plain(text) for text in (*naming, *self.excluding)]
        if named and not self.level:
            fitting = {
                level: each
                for level, each in levels.items()
                if all(text in each.domain for text in named)
            }
            levels = fitting or {ITEM_LEVEL: table}
        say(*(note for each in levels.values() for note in each.notes[len(table.notes) :]))
        return {level: self._ready(each, needed, in_ranges=True) for level, each in levels.items()}

    def _table(self, needed: Sequence[str]) -> Table:
        conditions = self._conditions()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OrangishWarning)  # each of these is a note too
            table = self._selected(self._read([*conditions, *needed]), conditions)
            return self._with_catalogue(table)

    def _say_how(self, table: Table) -> None:
        size = summary(store_of(table), with_class="class_var" in self.reading)
        say(f"Read {self.name} as " + self._decided(table) + f": {size}.", *table.notes)

    def _ready(self, table: Table, needed: Sequence[str], in_ranges: bool) -> Data:
        excluding = labels_meant(self.excluding, table.domain.item_labels)
        # A column that every row now has the same value in would join every itemset.
        fixed = [name for name, values in self._conditions().items() if len(values) == 1]
        excluding += columns_among(store_of(table), fixed)
        table = self._binned(table, excluding, needed, in_ranges)
        uncut = [each.name for each in table.domain if isinstance(each, Binned) and not each.cuts]
        if uncut := [name for name in uncut if name not in excluding]:
            say(f"Left out {listed(uncut)}, in which no cut was found.")
        return Data(table, [*excluding, *uncut], "class_var" in self.reading)

    def _read(self, needed: Sequence[str]) -> Table:
        if "-" in self.files and len(self.files) > 1:
            raise Mistake("Standard input (-) cannot be read together with files.")
        source: Any = list(map(Path, self.files)) if len(self.files) > 1 else self.files[0]
        options = dict(self.reading)
        layout: Any = options.pop("layout", None)
        if self.bins is not None and layout not in (None, "table"):
            raise Mistake(f"--bins is for --layout table, so it cannot go with --layout {layout}.")
        layout = "table" if self.bins is not None else layout
        return Table._of(
            *load(sys.stdin.buffer if source == "-" else source, layout, options, needed=needed)
        )

    def _decided(self, table: Table) -> str:
        """The layout, and the options that were guessed."""
        assert table.plan is not None
        layout = table.plan.layout
        text = f"{LAYOUTS[layout]} (" + option("layout", layout)
        for name in _ROLES_SHOWN if layout == "long" else ("customer", "time"):
            if name not in self.reading and as_columns(guess := getattr(table.plan, name)):
                text += " " + option(name, guess)
        return text + ")"

    def _conditions(self) -> dict[str, list[str]]:
        conditions: dict[str, list[str]] = {}
        for text in self.where:
            name, equals, value = text.partition("=")
            if not equals:
                raise Mistake(f"--where {text}: write COLUMN=VALUE, such as Country=France.")
            conditions.setdefault(_plain(name), []).append(_plain(value))
        return conditions

    def _selected(self, table: Table, conditions: dict[str, list[str]]) -> Table:
        if not conditions and self.since is None and self.before is None:
            return table
        chosen = table.where(conditions, since=self.since, before=self.before)
        if not len(chosen):
            reasons = chosen.notes[len(table.notes) :]
            raise Mistake(" ".join(reasons) or "No row meets --where, --since and --before.")
        return chosen

    def _with_catalogue(self, table: Table) -> Table:
        if self.catalogue is None:
            if self.level or self.catalogue_key or self.catalogue_name:
                raise Mistake("--level, --catalogue-key and --catalogue-name need --catalogue.")
            return table
        return catalogued(
            table, self.catalogue, self.catalogue_key, self.catalogue_name, self.level
        )

    def _binned(
        self, table: Table, excluding: list[Hashable], grouping: Sequence[str], in_ranges: bool
    ) -> Table:
        domain = table.domain
        excluded = {domain[name] for name in map(str, excluding) if name in domain}
        numeric = [each for each in domain if isinstance(each, Continuous)]
        names = [each.name for each in numeric if each not in excluded]
        if not names:
            return table.discretize() if numeric else table
        if in_ranges:
            return self._in_ranges(table, names, grouping)
        if self.bins is None and "class_var" not in self.reading:
            raise Mistake(
                f"The numbers in {listed(names)} must be cut into bins. Give --bins 3 for "
                "bins of equal counts. For rules that predict one column, --class COLUMN chooses "
                "the bins itself."
            )
        if self.bins is None and isinstance(domain.class_var, Discrete):
            say(f"Cut {listed(names)} into the bins that best tell the classes apart (entropy).")
            return table.discretize("entropy")
        bins = self.bins or _CLASS_BINS
        say(f"Cut {listed(names)} into up to {bins} bins of about equal counts.")
        return table.discretize("frequency", bins)

    def _in_ranges(self, table: Table, names: list[str], grouping: Sequence[str]) -> Table:
        """The cuts never see the class, or a test of rules about it would not hold."""
        bins = self.bins or _RANGE_BINS
        say(f"Cut {listed(names)} at up to {bins - 1} places with about equal counts between.")
        # A numeric class gets few bins, and whole numbers that group the rows keep their values.
        cuts = {}
        for name in columns_among(store_of(table), grouping):
            if name in names and len(values := np.unique(table.column(name))) <= _MOST_GROUPS:
                cuts[name] = values[np.isfinite(values)][:-1].tolist()
        last = table.domain.class_var
        if "class_var" in self.reading and isinstance(last, Continuous):
            cuts[last.name] = frequency_cuts(table.column(last), self.bins or _CLASS_BINS)
        return table.discretize("frequency", bins, cuts, ranges=True)


def labels_meant(texts: Iterable[str], labels: Iterable[Hashable]) -> list[Hashable]:
    """The labels that print as these texts, such as 7 for "7". Other texts are passed through."""
    texts = list(texts)
    if not texts:
        return []
    by_text: dict[str, list[Hashable]] = {}
    for label in labels:
        by_text.setdefault(_plain(str(label)), []).append(label)
    return [label for text in texts for label in by_text.get(_plain(text), [_plain(text)])]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()
