"""From a raw source to a table that is ready to mine: rows chosen, items named, numbers cut."""

from __future__ import annotations

import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from orangish.common import checks
from orangish.common.wording import counted, listed
from orangish.data.catalogue import ITEM_LEVEL, level_named
from orangish.data.catalogue_columns import catalogued
from orangish.data.column_text import as_field, cells_of, kind_of_text, numbers_in
from orangish.data.conditions import with_dates_and_gaps
from orangish.data.cuts import Numbers, frequency_cuts
from orangish.data.degrees import fuzzified
from orangish.data.loading import load
from orangish.data.selection import columns_among
from orangish.data.table import Table
from orangish.engine.running import ALL_CORES, Runner
from orangish.errors import InvalidType, InvalidValue, option
from orangish.formats.options import DataSource
from orangish.items.variables import Binned, Continuous, Discrete, Fuzzy
from orangish.items.vocabulary import Vocabulary

_CLASS_BINS = 3
_RANGE_BINS = 5
_MOST_GROUPS = 50  # a numeric column that groups the rows keeps so many values uncut


@attrs.frozen
class Prepared:
    """A table, and the options that it gives an inducer."""

    table: Table
    excluding: list[Hashable]
    has_class: bool
    outcome: Numbers | None = None  # the known numbers of a class whose mean is to be explained

    @property
    def options(self) -> dict[str, Any]:
        return {"excluding": self.excluding} | (
            {"classification_rules": True} if self.has_class else {}
        )

    def meant(self, labels: Iterable[Hashable] | None) -> list[Hashable] | None:
        return None if labels is None else labels_meant(labels, self.table.domain.item_labels)


@attrs.frozen(kw_only=True)
class Preparation:
    """The options of `discover` that concern the data. Every command has them too."""

    excluding: Sequence[Hashable] = ()
    bins: int | None = None
    where: Mapping[Any, Any] = attrs.field(factory=dict)
    since: Any = None
    before: Any = None
    catalogue: DataSource | None = None
    catalogue_key: Hashable = None
    catalogue_name: Hashable = None
    levels: Sequence[str] = ()
    reading: Mapping[str, Any] = attrs.field(factory=dict)  # for `read`
    runner: Runner = ALL_CORES

    @classmethod
    def of(cls, options: Mapping[str, Any], runner: Runner = ALL_CORES) -> Preparation:
        reading = {name: value for name, value in options.items() if value is not None}
        own = {name: reading.pop(name) for name in attrs.fields_dict(cls) if name in reading}
        own |= {name: checks.labels(name, own.get(name, ())) for name in ("excluding", "levels")}
        if not isinstance(own.get("where", {}), Mapping):
            raise InvalidType(option("where") + " must be a dict such as {'Country': 'France'}.")
        return cls(**own, reading=reading, runner=runner)

    @property
    def has_class(self) -> bool:
        return "class_var" in self.reading

    def table(self, source: Table | DataSource, needed: Iterable[Hashable] = ()) -> Table:
        """The chosen rows, with any catalogue. Columns that are `needed` are kept."""
        table = self._copy(source) if isinstance(source, Table) else self._read(source, needed)
        if self.has_class:
            _refuse_words_among_numbers(table)
        if self.where or self.since is not None or self.before is not None:
            chosen = table.where(self.where, since=self.since, before=self.before)
            if not len(chosen):
                asked = option("where") + ", " + option("since") + " and " + option("before")
                raise InvalidValue(
                    " ".join(chosen.notes[len(table.notes) :]) or "No row meets " + asked + "."
                )
            table = chosen.with_store(chosen.store, self.notes())
        if self.catalogue is not None:
            return catalogued(
                table, self.catalogue, self.catalogue_key, self.catalogue_name, self.levels
            )
        for name in ("catalogue_key", "catalogue_name", "levels"):
            if getattr(self, name) and not (
                name == "levels" and table.store.baskets.vocabulary.groups
            ):
                raise InvalidValue(option(name) + " needs " + option("catalogue") + ".")
        return table

    def notes(self) -> list[str]:
        """On which rows are used, if not all are."""
        values = {
            name: " or ".join(map(repr, checks.labels("where", each)))
            for name, each in self.where.items()
        }
        bounds = {"from": self.since, "before": self.before}
        parts = [f"whose {name} is {value}" for name, value in values.items()]
        parts += [f"{word} {bound}" for word, bound in bounds.items() if bound is not None]
        return [f"Used only the rows {', '.join(parts)}."] if parts else []

    def _read(self, source: DataSource, needed: Iterable[Hashable]) -> Table:
        options = dict(self.reading)
        layout = options.pop("layout", None if self.bins is None else "table")
        return Table.from_store(
            *load(source, layout, options, needed=[*self.where, *needed], runner=self.runner)
        )

    def _copy(self, table: Table) -> Table:
        for name in self.reading.keys() - {"class_var"}:
            raise InvalidValue(
                option(name) + " is for reading a source, and this is a Table already."
            )
        if not self.has_class:
            return table.copy()
        if (position := table.domain.index(self.reading["class_var"])) < 0:
            raise InvalidValue(
                option("class_var")
                + " must be a column. For an item, give "
                + option("right_from")
                + "."
            )
        return table.with_store(table.store.with_class(position))

    def at_each_level(
        self, table: Table, on_sides: Iterable[Hashable]
    ) -> dict[str | None, Prepared]:
        """The table at each level of its catalogue; by default those with the labels `on_sides`.

        An excluded item is in no group, and an excluded group's items are at no level.
        """
        vocabulary = table.store.baskets.vocabulary
        names = [level_named(vocabulary, level)[0] for level in self.levels]
        unwanted = members(vocabulary, self.excluding)
        rest = table.with_store(table.store.with_baskets(table.store.baskets.without(unwanted)))
        levels = {
            level: rest.at_level(level) for level in names or (ITEM_LEVEL, *vocabulary.groups)
        }
        texts = [] if names else [_plain(str(label)) for label in on_sides]
        fitting = [
            level
            for level, each in levels.items()
            if all(
                text in each.domain or each.store.baskets.vocabulary.members(text) for text in texts
            )
        ]
        labels = [vocabulary.labels[item] for item in unwanted]
        return {
            level: Prepared(levels[level], labels if level == ITEM_LEVEL else [], False)
            for level in fitting or list(levels)[:1]
        }

    def ready(
        self,
        table: Table,
        grouping: Iterable[Hashable] = (),
        *,
        for_test: bool = False,
        fuzzy: bool = False,
        cuts: Mapping[str, list[float]] = {},
    ) -> Prepared:
        """With numbers cut, and the columns that could only pad out rules excluded."""
        excluding = labels_meant(self.excluding, table.domain.item_labels)
        # A column that every row now has the same value in would join every itemset.
        fixed = [
            name for name, values in self.where.items() if len(checks.labels("where", values)) == 1
        ]
        excluding += columns_among(table.domain, fixed)
        left_out = columns_among(table.domain, excluding)
        numeric = [each.name for each in table.domain if type(each) is Continuous]
        if fuzzy:
            table = _in_terms(table, self.bins or _CLASS_BINS)
        elif names := [name for name in numeric if name not in left_out]:
            table = (
                self._in_ranges(table, names, grouping, cuts)
                if for_test
                else self._in_bins(table, names)
            )
        elif self.bins is not None:
            raise InvalidValue(
                option("bins") + " is for a table's numeric columns, and there are none."
            )
        elif numeric:
            table = table.discretize()
        uncut = [each.name for each in table.domain if isinstance(each, Binned) and not each.cuts]
        uncut += [each.name for each in table.domain if len(getattr(each, "peaks", ())) == 1]
        if uncut := [name for name in uncut if name not in left_out]:
            table.notes.append(f"Left out {listed(uncut)}, in which no cut was found.")
        return Prepared(table, [*excluding, *uncut], self.has_class)

    def ready_for_means(self, table: Table, grouping: Iterable[Hashable]) -> Prepared | None:
        """With the class in halves, unless it has no more values than it would have bins."""
        if not self.has_class or not isinstance(last := table.domain.class_var, Continuous):
            return None
        known = (numbers := table.column(last))[~np.isnan(numbers)]
        if len(np.unique(known)) <= _CLASS_BINS:
            return None
        if np.isinf(known).any():
            raise InvalidValue(f"{last.name!r} has infinite values, so it has no mean.")
        halves = {last.name: frequency_cuts(known, 2)}
        ready = self.ready(table, grouping, for_test=True, cuts=halves)
        untouched = columns_among(table.domain, [*grouping, *ready.excluding])
        table = with_dates_and_gaps(ready.table, self.bins or _RANGE_BINS, untouched)
        if n_unknown := len(numbers) - len(known):
            table.notes.append(f"Left out {counted(n_unknown, 'row')} with no {last.name!r}.")
        return attrs.evolve(ready, table=table, outcome=known)

    def _in_bins(self, table: Table, names: list[str]) -> Table:
        if self.bins is None and not self.has_class:
            raise InvalidValue(
                f"The numbers in {listed(names)} must be cut into bins. Give "
                + option("bins", 3)
                + " for bins of equal counts. For rules that predict one column, "
                + option("class_var")
                + " chooses the bins itself."
            )
        if self.bins is None and isinstance(table.domain.class_var, Discrete):
            how, cut = (
                "into the bins that best tell the classes apart (entropy)",
                table.discretize("entropy"),
            )
        else:
            bins = self.bins or _CLASS_BINS
            how, cut = (
                f"into up to {bins} bins of about equal counts",
                table.discretize("frequency", bins),
            )
        return table.with_store(cut.store, [f"Cut {listed(names)} {how}."])

    def _in_ranges(
        self,
        table: Table,
        names: list[str],
        grouping: Iterable[Hashable],
        given: Mapping[str, list[float]],
    ) -> Table:
        """The cuts never see the class, or a test of rules about it would not hold."""
        bins, cuts = _RANGE_BINS if self.bins is None else self.bins, {}
        for name in columns_among(table.domain, grouping):
            if name in names and len(values := np.unique(table.column(name))) <= _MOST_GROUPS:
                cuts[name] = values[np.isfinite(values)][:-1].tolist()
        if self.has_class and isinstance(last := table.domain.class_var, Continuous):
            cuts[last.name] = frequency_cuts(table.column(last), self.bins or _CLASS_BINS)
        cut = table.discretize("frequency", bins, {**cuts, **given}, ranges=True)
        names = [name for name in names if name not in given]
        note = f"Cut {listed(names)} at up to {bins - 1} places with about equal counts between."
        return table.with_store(cut.store, [note] if names else [])


def _in_terms(table: Table, terms: int) -> Table:
    store = fuzzified(table.store, None, terms)
    peaks = (
        f"{each.name!r} is "
        f"{', '.join(f'{x} at {y:g}' for x, y in zip(each.values, each.peaks, strict=True))}"
        for each in store.domain
        if isinstance(each, Fuzzy) and len(each.peaks) > 1
    )
    return table.with_store(store, [f"As fuzzy terms, {'; '.join(peaks)}."])


def _refuse_words_among_numbers(table: Table) -> None:
    """Each amount would be a class of its own, and nothing would be found."""
    last = table.domain.class_var
    if isinstance(last, Discrete) and len(last.values) > _MOST_GROUPS:
        cells = as_field(cells_of(table, last.name))
        if (
            not isinstance(last, Binned)
            and (words := numbers_in(cells)[1])
            and kind_of_text(cells, last.name) == "number"
        ):
            raise InvalidValue(
                f"The class {last.name!r} holds numbers, but also {listed(words)}. Make those "
                "cells empty, and their rows will be left out."
            )


def members(vocabulary: Vocabulary, labels: Iterable[Hashable]) -> list[int]:
    """The items that these labels name. Where no item has the name, it may be a group's."""
    return list(vocabulary.resolve(labels_meant(labels, vocabulary.labels), "excluding").tolist())


def labels_meant(given: Iterable[Hashable], labels: Iterable[Hashable]) -> list[Hashable]:
    """The labels that print as the given ones do, such as 7 for "7". Others are passed through."""
    given = [_plain(each) if isinstance(each, str) else each for each in given]
    by_text: dict[Hashable, list[Hashable]] = {}
    for label in labels if given else ():
        by_text.setdefault(_plain(str(label)), []).append(label)
    return [label for each in given for label in by_text.get(str(each), [each])]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()
