"""The table of items, and which item a label or a cell stands for."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Field
from orangish.common.labels import is_missing
from orangish.common.wording import suggestion
from orangish.engine.lists import ItemLists, Items, Positions
from orangish.errors import InvalidType, InvalidValue, option
from orangish.items.presence import is_present, present_rows
from orangish.items.variables import Descriptor, Discrete, Unknown, by_value, exact_text

NO_ITEM = -1

_MOST_SCANS = 5


@attrs.frozen
class AnyOf:
    """Stands for several labels in an option, as a column's name stands for its values."""

    labels: tuple[Hashable, ...]


@attrs.frozen(eq=False, slots=False)
class Vocabulary:
    """The items of baskets. An item is a position in `labels`.

    A table numbers its items as it first meets them, so a new item changes no other's number.
    Orange lists the newest item first, and results use the renumbered `in_orange_order`.

    Attributes
    ----------
    labels : sequence
    groups : mapping
        For each level of a catalogue, the group of each item.
    implied : ItemLists or None
        For each item, the others that every row with it holds by definition, such as its group or
        a wider range. An item and one that it implies never meet in a result.
    is_ranked : bool
        Whether the items are numbered in Orange's order.
    columns : tuple of Descriptor
        The table's columns, if the items come from those. See `ColumnVocabulary`.
    scheme : {"baskets", "presence", "values"}
        Whether an item is a basket's, a column that a row holds or lacks, or a column's value.
    label_of_code : mapping
        Where products have names and codes, the name for each code's text.
    """

    labels: Sequence[Hashable] = ()
    groups: Mapping[str, Field] = attrs.field(factory=dict)
    implied: ItemLists | None = None
    is_ranked: bool = False
    columns: tuple[Descriptor, ...] = ()
    scheme: Literal["baskets", "presence", "values"] = "baskets"
    label_of_code: Mapping[str, Hashable] = attrs.field(factory=dict)

    @classmethod
    def of_labels(cls, labels: Iterable[Hashable]) -> Vocabulary:
        """Items for results, with these labels in Orange's order."""
        return cls(list(labels), is_ranked=True)

    def __len__(self) -> int:
        return len(self.labels)

    def __getstate__(self) -> dict[str, Any]:
        """The fields, without the lookup tables that were made from them."""
        return {field.name: getattr(self, field.name) for field in attrs.fields(type(self))}

    @property
    def ids(self) -> Sequence[Any]:
        """Each item's id in Orange. Those of baskets go down from -2 as items are added."""
        descending = range(-2, -2 - len(self), -1)
        return descending[::-1] if self.is_ranked else descending

    @property
    def in_orange_order(self) -> Vocabulary:
        """The same items, numbered by ascending id."""
        return self if self.is_ranked else self._reversed

    @cached_property
    def _reversed(self) -> Vocabulary:
        backwards = np.arange(len(self))[::-1]
        return self._taken(backwards, self.labels[::-1], backwards)

    def only(self, items: Items) -> tuple[Vocabulary, Items]:
        """A ranked vocabulary of just these items, in this order, and each item's number in it.

        The items that imply them stay too, so that a group still matches its members.
        """
        if self.implied is not None:
            members = self.implied.owners()[np.isin(self.implied.items, items)]
            items = np.union1d(items, members).astype(np.int32)
        new_item = np.full(len(self), NO_ITEM, np.int32)
        new_item[items] = np.arange(len(items))
        labels = [self.labels[item] for item in items.tolist()]
        return self._taken(items, labels, new_item), new_item

    def _taken(
        self, items: Positions, labels: Sequence[Hashable], new_item: Positions
    ) -> Vocabulary:
        groups = {level: field.take(items).compact() for level, field in self.groups.items()}
        implied = None if self.implied is None else self.implied.take(items).recoded(new_item)
        kept = set(labels if self.label_of_code else ())
        codes = {code: label for code, label in self.label_of_code.items() if label in kept}
        return Vocabulary(labels, groups, implied, is_ranked=True, label_of_code=codes)

    @cached_property
    def _item_by_label(self) -> dict[Hashable, int]:
        return dict(zip(self.labels, range(len(self)), strict=True))

    @cached_property
    def item_by_text(self) -> dict[str, int]:
        """The items by how their labels print. The label "1" wins over the label 1."""
        texts = {label: item for item, label in enumerate(self.labels) if isinstance(label, str)}
        return {str(label): item for item, label in enumerate(self.labels)} | texts

    def find(self, label: Hashable) -> int | None:
        """The item with this label, if there is one."""
        try:
            return self._item_by_label.get(label)
        except TypeError:
            raise InvalidType(
                f"{label!r} cannot be an item, since it is not hashable. "
                "Give one flat collection of labels, such as ['tea', 'jam']."
            ) from None

    def find_by_code(self, code: Hashable) -> int | None:
        """The item of the product with this code, if there is one."""
        label = self.label_of_code.get(cell_text(code)) if self.label_of_code else None
        return None if label is None else self.find(label)

    def items_for(self, other: Vocabulary) -> Items:
        """Each of the other's items among these, or NO_ITEM. A renamed product is found by code."""
        items = np.fromiter(map(self.item_of_label, other.labels), np.int32, len(other))
        for code in other.label_of_code.keys() & self.label_of_code.keys():
            theirs, own = other.find_by_code(code), self.find_by_code(code)
            if theirs is not None and own is not None and items[theirs] == NO_ITEM:
                items[theirs] = own
        return items

    @cached_property
    def items_by_loose_text(self) -> dict[str, set[int]]:
        """The items by their labels and codes, whatever the case, spaces and leading zeros."""
        coded = ((code, self.find_by_code(code)) for code in self.label_of_code)
        found: dict[str, set[int]] = {}
        for label, item in chain(coded, zip(self.labels, range(len(self)), strict=True)):
            if item is not None:
                found.setdefault(loose_text(label), set()).add(item)
        return found

    def resolve(self, labels: Iterable[Hashable], name: str) -> Items:
        """The items that the option `name` lists, ascending. A column or group stands for many."""
        items: set[int] = set()
        for place, label in enumerate(labels):
            if isinstance(label, AnyOf):
                items.update(self.resolve(label.labels, name).tolist())
                continue
            # A few labels are found sooner by a scan than by indexing a million others.
            item = self._scan_for(label) if place < _MOST_SCANS else self.find(label)
            items.update(self._items_of_name(label, name) if item is None else [item])
        return np.array(sorted(items), np.int32)

    def _scan_for(self, label: Hashable) -> int | None:
        if not isinstance(label, str) or "_item_by_label" in vars(self) or self.columns:
            return self.find(label)
        return self.labels.index(label) if label in self.labels else None

    def members(self, group: Hashable) -> list[int]:
        """The items of the groups that print as this one, at any level of the catalogue."""
        is_member = np.zeros(len(self), bool)
        for field in self.groups.values():
            codes = [code for code, value in enumerate(field.values) if str(value) == str(group)]
            is_member |= np.isin(field.codes, codes)
        return list(np.flatnonzero(is_member).tolist())

    def _items_of_name(self, label: Hashable, name: str) -> Iterable[int]:
        if (item := self.find_by_code(label)) is not None:
            return [item]
        if members := self.members(label):
            return members
        groups = chain.from_iterable(field.values for field in self.groups.values())
        near = suggestion(label, [*self.labels, *groups, *(column.name for column in self.columns)])
        example = f" Its items look like {self.labels[-1]!r}." if len(self) else ""
        raise InvalidValue(option(name) + f": the data has no item {label!r}.{near or example}")

    @cached_property
    def column_of_item(self) -> Items:
        """A basket's item is a column of its own."""
        return np.arange(len(self), dtype=np.int32)

    @property
    def subjects(self) -> Items:
        """The same number for items that a reader takes for one thing."""
        return self.column_of_item

    @cached_property
    def has_ranges(self) -> bool:
        """Whether a row can hold several items of one column."""
        return False

    def class_items(self) -> range:
        """The items of the class column; none if there is no class."""
        return range(0)

    def knows_column(self, name: Hashable) -> bool:
        """Whether a cell under this name can be an item."""
        return isinstance(name, str) and (name in self._item_by_label or name in self._prefixes)

    @cached_property
    def _prefixes(self) -> set[str]:
        return {label.partition("=")[0] for label in self.labels if isinstance(label, str)}

    def item_of_label(self, label: Hashable) -> int:
        if (item := self.find(label)) is None and self.label_of_code:
            item = self.find_by_code(label)
        return NO_ITEM if item is None else item

    def item_of_cell(self, name: Hashable, cell: Any) -> int:
        """The item that one cell stands for: its column if present, or else "name=value"."""
        if isinstance(cell, Unknown) or is_missing(cell):
            return self._item_of_gap(name)
        return self._item_of_known_cell(name, cell)

    def _item_of_gap(self, name: Hashable) -> int:
        return NO_ITEM

    def _item_of_known_cell(self, name: Hashable, cell: Any) -> int:
        if name in self._item_by_label:
            return self._item_by_label[name] if is_present(cell) else NO_ITEM
        return self._item_by_label.get(cell_label(name, cell), NO_ITEM)

    def items_of_column(self, variable: Descriptor, cells: NDArray[Any]) -> NDArray[Any]:
        """`item_of_cell` for a column of any table, worked out once for each distinct cell."""
        name, values = variable.name, list[object](variable.values)
        if name in self._item_by_label:
            return np.where(present_rows(variable, cells), self._item_by_label[name], NO_ITEM)
        if cells.dtype.kind == "O":
            values, cells = cells.tolist(), np.arange(len(cells))
        elif not isinstance(variable, Discrete):
            numbers, cells = np.unique(cells, return_inverse=True)
            values = numbers.tolist()
        items = np.array([self.item_of_cell(name, value) for value in values], np.int32)
        return by_value(items, cells, self._item_of_gap(name))

    @property
    def has_terms(self) -> bool:
        """Whether some items are the terms of a `Fuzzy` column."""
        return False

    @property
    def kept_apart(self) -> ItemLists | None:
        """For each item, those that never meet it in a result."""
        return self.implied

    def with_implied(self, rows: ItemLists) -> ItemLists:
        """The rows with all the items that theirs imply."""
        if self.implied is None:
            return rows
        singles = ItemLists(np.arange(len(self) + 1), np.arange(len(self)))
        widened = singles.side_by_side(self.implied).take(rows.items)
        return ItemLists(widened.offsets[rows.offsets], widened.items).normalized()


def cell_text(cell: object) -> str:
    return exact_text(cell) if isinstance(cell, float) else str(cell)


def loose_text(label: object) -> str:
    return cell_text(label).strip().casefold().lstrip("0")


def cell_label(name: Hashable, cell: object) -> str:
    """The label of a column's value, as in "age=young"."""
    return f"{name}={cell_text(cell)}"
