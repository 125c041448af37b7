"""The items of an attribute-value table: its columns, or its columns' values."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, TypeGuard

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import ShownAs, shown
from orangish.engine.lists import Counts, ItemLists, Items, offsets_of
from orangish.errors import InvalidValue, option
from orangish.items.presence import is_present
from orangish.items.variables import (
    MISSING,
    Binned,
    Cell,
    Descriptor,
    Discrete,
    Fuzzy,
    Grouped,
    as_number,
    numbers_of,
)
from orangish.items.vocabulary import NO_ITEM, Vocabulary, cell_label, cell_text

Scheme = Literal["presence", "values"]


@attrs.frozen(eq=False, slots=False, kw_only=True)
class ColumnVocabulary(Vocabulary):
    """Items from left to right, which is Orange's order.

    Attributes
    ----------
    has_class : bool
        Whether the last column is the class.
    metas : mapping of id to Descriptor
        The table's meta attributes, which are never items.
    starts : array
        Each column's first item, and then the number of items.
    """

    scheme: Scheme
    has_class: bool
    metas: Mapping[int, Descriptor]
    starts: Counts

    @classmethod
    def of(
        cls,
        columns: Iterable[Descriptor],
        scheme: Scheme,
        has_class: bool = False,
        metas: Mapping[int, Descriptor] | None = None,
    ) -> ColumnVocabulary:
        columns = tuple(columns)
        if scheme == "presence":
            labels, starts = [column.name for column in columns], np.arange(len(columns) + 1)
        else:
            labels = [_label(each, value) for each in columns for value in each.values]
            starts = offsets_of([len(column.values) for column in columns])
        return cls(
            labels=labels,
            implied=_wider_ranges(columns) if scheme == "values" else None,
            is_ranked=True,
            columns=columns,
            scheme=scheme,
            has_class=has_class,
            metas=dict(metas or {}),
            starts=starts,
        )

    @cached_property
    def ids(self) -> Sequence[Any]:
        """Each item's id in Orange: a column's position, or the pair (column, value)."""
        if self.scheme == "presence":
            return range(len(self))
        columns = enumerate(self.columns)
        return [(column, value) for column, each in columns for value in range(len(each.values))]

    @cached_property
    def column_of_item(self) -> Items:
        return np.arange(len(self.columns), dtype=np.int32).repeat(np.diff(self.starts))

    @cached_property
    def has_ranges(self) -> bool:
        return self.scheme == "values" and any(map(_has_ranges, self.columns))

    @cached_property
    def has_terms(self) -> bool:
        return self.scheme == "values" and any(isinstance(each, Fuzzy) for each in self.columns)

    @property
    def kept_apart(self) -> ItemLists | None:
        """Neighbouring terms share rows, but "cold and mild" says nothing new."""
        if not self.has_terms:
            return self.implied
        terms = ItemLists.of(
            [other for other in (item - 1, item + 1) if other in own and isinstance(column, Fuzzy)]
            for position, column in enumerate(self.columns)
            for own in [self._items_at(position)]
            for item in own
        )
        return terms if self.implied is None else terms.side_by_side(self.implied)

    @property
    def subjects(self) -> Items:
        """The ranges of one column are one thing."""
        columns, is_range = self.column_of_item, np.array(list(map(_has_ranges, self.columns)))
        subjects = np.where(is_range[columns], self.starts[columns], np.arange(len(self)))
        return subjects.astype(np.int32)

    def with_implied(self, rows: ItemLists) -> ItemLists:
        """In a column of ranges, a bin between two cuts only leads to the ranges that hold it."""
        rows, new_item = super().with_implied(rows), np.arange(len(self))
        if not self.has_ranges:
            return rows
        for start, column in zip(self.starts.tolist(), self.columns, strict=False):
            if _has_ranges(column):
                new_item[start + 1 : start + len(column.cuts)] = NO_ITEM
        return rows.recoded(new_item)

    @cached_property
    def _position_by_name(self) -> dict[Hashable, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    def _items_at(self, position: int) -> range:
        return range(*self.starts[position : position + 2])

    def only(self, items: Items) -> tuple[Vocabulary, Items]:
        """Every column stays, as a rule's side is a whole row, and so do the cuts of bins."""
        is_kept = np.isin(np.arange(len(self)), items)
        columns = []
        for position, column in enumerate(self.columns):
            own = self._items_at(position)
            if self.scheme == "presence" or isinstance(column, Binned | Grouped | Fuzzy):
                is_kept[own] = True
            if isinstance(column, Discrete) and not isinstance(column, Binned | Grouped):
                column = Discrete(
                    column.name, [self.cell_of(item) for item in own if is_kept[item]]
                )
            columns.append(column)
        new_item = np.where(is_kept, np.cumsum(is_kept) - 1, NO_ITEM).astype(np.int32)
        return self.of(columns, self.scheme, self.has_class), new_item

    def cell_of(self, item: int) -> Cell:
        """What the item's column holds in a row that has the item."""
        position = self.column_of_item[item]
        values = self.columns[position].values
        if self.scheme == "values":
            return str(values[item - self.starts[position]])
        return next(filter(is_present, values), 1.0)

    def _items_of_name(self, label: Hashable, name: str) -> Iterable[int]:
        named = [*self.columns, *self.metas.values()]
        position = position_named([each.name for each in named], label)
        if position is None:
            as_shown = [item for item, own in enumerate(self.labels) if shown(own) == label]
            return as_shown or super()._items_of_name(label, name)
        if position < len(self.columns):
            return self._items_at(position)
        if name != "excluding":
            raise InvalidValue(option(name) + f": {label!r} is a meta attribute, never an item.")
        return ()

    def class_items(self) -> range:
        return self._items_at(len(self.columns) - 1) if self.has_class else range(0)

    def knows_column(self, name: Hashable) -> bool:
        return name in self._position_by_name

    def item_of_label(self, label: Hashable) -> int:
        """A raw number in a label such as "age=31" falls into its bin."""
        item = super().item_of_label(label)
        if item == NO_ITEM and self.scheme == "values" and isinstance(label, str):
            name, _, text = label.rpartition("=")
            return self.item_of_cell(name, text)
        return item

    def _item_of_gap(self, name: Hashable) -> int:
        position = self._position_by_name.get(name)
        if position is None or not getattr(self.columns[position], "tells_missing", False):
            return NO_ITEM
        return self._items_at(position)[-1]

    def _item_of_known_cell(self, name: Hashable, cell: Any) -> int:
        position = self._position_by_name.get(name)
        if position is None:
            return NO_ITEM
        if self.scheme == "presence":
            return position if is_present(cell) else NO_ITEM
        by_cell = self._item_by_cell[position]
        number, column = as_number(cell), self.columns[position]
        if isinstance(column, Fuzzy) and not math.isnan(number) and cell not in column.positions:
            return int(self.starts[position] + math.ceil(column.places(number) - 0.5))
        if (item := by_cell.get(cell_text(cell))) is not None:
            return item
        if isinstance(column, Binned) and not math.isnan(number):
            return int(self.starts[position]) + column.bin_of(number)
        return NO_ITEM if isinstance(cell, str) else by_cell.get(number, NO_ITEM)  # "007" is not 7

    @cached_property
    def _item_by_cell(self) -> list[dict[str | float, int]]:
        """For each column, its items by value and by the number that a value spells."""
        return [
            {
                key: item
                for item, value in enumerate(column.values, start)
                for key in (value, as_number(value))
            }
            for start, column in zip(self.starts.tolist(), self.columns, strict=False)
        ]

    def items_of_column(self, variable: Descriptor, cells: NDArray[Any]) -> NDArray[Any]:
        position = self._position_by_name.get(variable.name)
        if position is None:
            return np.full(len(cells), NO_ITEM, np.int32)
        column = self.columns[position]
        if self.scheme == "values" and isinstance(column, Binned) and cells.dtype.kind == "f":
            bins = column.bins_of(cells)  # numbers seldom repeat, so they are binned all at once
            return np.where(bins >= 0, bins + self.starts[position], self._item_of_gap(column.name))
        if self.scheme == "values" and isinstance(column, Fuzzy) and cells.dtype.kind == "f":
            strongest = np.ceil(column.places(cells) - 0.5) + self.starts[position]
            return np.where(np.isnan(strongest), NO_ITEM, strongest).astype(np.int32)
        return super().items_of_column(variable, cells)

    def degrees_of_column(
        self, variable: Descriptor, cells: NDArray[Any]
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Lines of items, and of their degrees: two for numbers that have terms, and else one."""
        position = self._position_by_name.get(variable.name)
        column = None if position is None else self.columns[position]
        has_words = isinstance(variable, Discrete) and np.isnan(numbers_of(variable, cells)).all()
        if not isinstance(column, Fuzzy) or has_words:
            return self.items_of_column(variable, cells)[None], np.ones((1, len(cells)))
        places = column.places(numbers_of(variable, cells))
        lower = np.floor(places)
        degrees = np.array([1 + lower - places, places - lower])
        items = np.nan_to_num(lower).astype(np.int32) + np.array([[0], [1]], np.int32)
        return np.where(degrees > 0, items + int(self.starts[position]), NO_ITEM), degrees


def _has_ranges(column: Descriptor) -> TypeGuard[Binned]:
    return isinstance(column, Binned) and column.as_ranges


def _label(column: Descriptor, value: str) -> str:
    """Such as "age=young" or, for a range, "age <= 30"."""
    label = cell_label(column.name, value)
    if getattr(column, "tells_missing", False) and value == MISSING:
        return f"{column.name} {MISSING}"
    if isinstance(column, Grouped) and column.positions[value] >= len(column.plain):
        return f"{column.name} in {value}"
    if not isinstance(column, Binned) or not column.cuts:
        return label
    condition = value.replace("x", column.name)
    return condition if _has_ranges(column) else ShownAs(label, condition)


def position_named(names: Sequence[str], wanted: Hashable) -> int | None:
    """Where a name is, or else the only one that differs from it in case or outer spaces."""
    if not isinstance(wanted, str):
        return None
    if wanted in names:
        return names.index(wanted)
    folded = wanted.strip().casefold()
    alike = [position for position, name in enumerate(names) if name.casefold() == folded]
    return alike[0] if len(alike) == 1 else None


def _wider_ranges(columns: Sequence[Descriptor]) -> ItemLists | None:
    """For each value, the ranges or groups of its column that hold it. None if there are none."""
    if not any(getattr(each, "spans", None) or getattr(each, "groups", None) for each in columns):
        return None
    lists: list[list[int]] = []
    for column in columns:
        start, members = len(lists), list[set[int]]()
        if isinstance(column, Binned):
            members = [set(range(first, last + 1)) for first, last in column.runs]
        elif isinstance(column, Grouped):
            members = [*({place} for place in range(len(column.plain))), *map(set, column.groups)]
        wide = [(place, own) for place, own in enumerate(members) if len(own) > 1]
        lists += [
            [start + wider for wider, whole in wide if own <= whole and wider != place]
            for place, own in enumerate(members)
        ]
        lists += [[] for _ in column.values[len(members) :]]
    return ItemLists.of(lists)
