"""The sides of rules, as Orange's instances."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from orangish.data.domain import domain_of
from orangish.data.instance import Instance
from orangish.errors import InvalidType
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.variables import Cell, Unknown
from orangish.items.vocabulary import Vocabulary, cell_label


class Side(Instance):
    """An instance that knows its `vocabulary` and `items`, and cannot change.

    As in Orange, the other columns are "don't care" on the left and "don't know" on the right.
    """

    def __init__(self, vocabulary: Vocabulary, items: Iterable[int], *, right: bool) -> None:
        self.domain = domain_of(vocabulary)
        self.vocabulary = vocabulary
        self.items = tuple(sorted(map(int, items)))
        self._cells = [Unknown.DONT_KNOW if right else Unknown.DONT_CARE] * len(self.domain)
        self._metas = {}
        for item in self.items:
            if isinstance(vocabulary, ColumnVocabulary):
                self._cells[vocabulary.column_of_item[item]] = vocabulary.cell_of(item)
            else:
                self._metas[vocabulary.ids[item]] = 1.0

    @property
    def labels(self) -> tuple[Hashable, ...]:
        return tuple(self.vocabulary.labels[item] for item in self.items)

    def _set(self, index: int, cell: Cell) -> None:
        raise InvalidType("A rule's side cannot be changed. Instance(side) is a copy that can.")


def side_labels(side: Instance) -> tuple[Hashable, ...]:
    """The labels of an instance's known cells or basket items, in Orange's order."""
    if isinstance(side, Side):
        return side.labels
    domain = side.domain
    if not domain.variables:
        ids = sorted(id for id in side.meta_cells() if id in domain.item_ids)
        return tuple(map(domain.label_of, ids))
    cells = zip(domain, side.cells(), strict=True)
    return tuple(
        cell_label(each.name, cell) for each, cell in cells if not isinstance(cell, Unknown)
    )
