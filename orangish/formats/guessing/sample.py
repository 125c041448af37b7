"""The first rows of a source, and the plain questions that the rules ask about them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import zip_longest

import attrs

from orangish.common.fields import field_of
from orangish.common.flags import are_flags
from orangish.formats.guessing.profile import Profile, profiles
from orangish.formats.guessing.purchases import Purchases
from orangish.formats.names import stem_of
from orangish.formats.numbers import NO_NUMBER, is_number
from orangish.formats.sheet import Rows, Sheet, as_text

JOINERS = ",;|"
_MOST_COLUMNS_COMPARED = 50


@attrs.frozen(eq=False, slots=False)
class Sample:
    """A line of names and the rows below it. In a text file, that line may prove to be a row."""

    names: list[str]
    rows: Rows
    decimal: str | None = None
    _columns: dict[int, list[str]] = attrs.field(factory=dict, init=False)

    @classmethod
    def of(cls, sheet: Sheet) -> Sample:
        return cls(list(map(as_text, sheet.names)), sheet.sample(), sheet.decimal)

    @cached_property
    def profiles(self) -> list[Profile]:
        columns = list(zip_longest(self.names, *self.rows, fillvalue=""))[: len(self.names)]
        return profiles(self.names, [field_of(cells[1:]) for cells in columns], self.decimal)

    @cached_property
    def purchases(self) -> Purchases:
        """The likeliest reading of the rows as purchase lines."""
        return Purchases(self.profiles)

    def column(self, index: int) -> list[str]:
        """A column's cells, without the empty ones."""
        if index not in self._columns:
            self._columns[index] = [
                row[index] for row in self.rows if index < len(row) and row[index]
            ]
        return self._columns[index]

    def with_columns(self) -> list[tuple[str, list[str]]]:
        """The first names that are not empty, each with its column."""
        named = enumerate(self.names[:_MOST_COLUMNS_COMPARED])
        return [(name, self.column(index)) for index, name in named if name]

    def is_unique(self, index: int) -> bool:
        return 0 < len(set(self.column(index))) == len(self.rows)

    @cached_property
    def fits(self) -> bool:
        """Whether no row is longer than the line of names."""
        return all(len(row) <= len(self.names) for row in self.rows)

    @cached_property
    def is_ragged(self) -> bool:
        return len(set(map(len, self.rows))) > 1

    @cached_property
    def places(self) -> dict[str, set[int]]:
        """For each text, the columns in which it stands."""
        places = defaultdict(set)
        for row in self.rows:
            for index, cell in enumerate(row):
                if cell:
                    places[cell].add(index)
        return dict(places)

    @cached_property
    def seldom_repeats(self) -> bool:
        """Whether few rows hold a text twice. Baskets list an item once; answers repeat."""
        n_repeating = sum(len(set(row) - {""}) < sum(map(bool, row)) for row in self.rows)
        return n_repeating <= len(self.rows) / 3

    @cached_property
    def wanders(self) -> bool:
        """Whether texts turn up in several columns, as items do, unlike an attribute's values."""
        n_wandering = sum(len(self.places[cell]) > 1 for row in self.rows for cell in row if cell)
        return n_wandering > sum(map(len, self.rows)) / 4

    @cached_property
    def names_are_data(self) -> bool:
        """Whether the line of names is a row like the others."""
        pairs = self.with_columns()
        if are_numbered(self.names):
            return False
        # The first column is left out, since in a square matrix it repeats the header.
        later = set[str]().union(*(column for _, column in pairs[1:]))
        n_recurring = sum(name in column or name in later for name, column in pairs)
        # A line of whole numbers, such as years, may well be names.
        is_alike = all(_looks_like(*pair) for pair in pairs) and not "".join(self.names).isdigit()
        return 2 * n_recurring > len(pairs) or is_alike

    def joiner(self, index: int) -> str | None:
        """The character that joins items in the most cells of a column."""
        cells = self.column(index)
        marks = filter("".join(cells).__contains__, JOINERS)
        return max(marks, key=lambda mark: sum(mark in cell for cell in cells), default=None)


def _looks_like(cell: str, column: list[str]) -> bool:
    """Whether a cell is one of a column's values, or a number or code like them."""
    if is_number(cell):
        return cell in column or (are_numbers(column) and not are_flags(column))
    is_code = any(map(str.isdigit, cell))
    return cell in column or (
        is_code and 2 * sum(each[:3] == cell[:3] for each in column) > len(column)
    )


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether there is a number, and nothing else but words for a missing one."""
    known = [cell for cell in cells if cell not in NO_NUMBER]
    return bool(known) and all(map(is_number, known))


def are_numbered(names: Sequence[str]) -> bool:
    """Whether the names count up from 0 or 1, as in `V1, V2, V3` or `0, 1, 2`."""
    stem = stem_of(names[0]) if len(names) > 1 else None
    if stem is None or any(stem_of(name) != stem for name in names):
        return False
    numbers = [int(re.findall(r"\d+", name)[-1]) for name in names]
    return numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(names)))
