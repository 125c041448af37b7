"""Finding the items of some rules in other data: in one row, or in every row of a table."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, cast

import attrs
import numpy as np

from orangish.common.flags import are_flags
from orangish.common.wording import counted, listed
from orangish.data.domain import Domain
from orangish.data.instance import Instance
from orangish.data.sides import Side
from orangish.data.store import Store
from orangish.data.value import Value
from orangish.engine.lists import ItemLists, offsets_of
from orangish.errors import InvalidType, InvalidValue
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.transactions import Transactions
from orangish.items.variables import Descriptor
from orangish.items.vocabulary import NO_ITEM, Vocabulary

Row = Instance | Iterable[Hashable] | Mapping[Any, Any]


def holds_all(vocabulary: Vocabulary, row: Row, items: Sequence[int]) -> bool:
    """Whether a row holds these items. Of a row with named cells, only their columns are read."""
    if isinstance(vocabulary, ColumnVocabulary) and items and not isinstance(row, Side):
        names = [
            vocabulary.columns[column].name for column in vocabulary.column_of_item[list(items)]
        ]
        if isinstance(row, Instance) and row.domain.variables:
            if all(name in row.domain and row.domain[name].name == name for name in names):
                row = {name: row[name] for name in names}
        elif (
            hasattr(row, "keys")
            and getattr(row, "ndim", 1) == 1
            and all(name in row for name in names)
        ):
            row = {name: cast(Any, row)[name] for name in names}
    return items_in_row(vocabulary, row).issuperset(items)


def items_in_row(vocabulary: Vocabulary, row: Row) -> set[int]:
    """The vocabulary's items that a row holds. Its other items are ignored.

    A row is an instance of any table, a collection of labels, a mapping or pandas row from column
    to value, or a list with a value for each of the rules' columns. Raw numbers fall into bins.
    """
    if isinstance(row, Side):
        row = row.labels
    if isinstance(row, Instance) and row.domain.variables:
        cells = row.meta_cells() | dict(enumerate(row.cells()))
        sources = _sources(vocabulary, row.domain).items()
        items = {vocabulary.item_of_cell(each.name, cells.get(index)) for index, each in sources}
    elif isinstance(row, Instance):
        items = set(map(vocabulary.item_of_label, row.basket()))
    else:
        items = _items_in_collection(vocabulary, row)
    items.discard(NO_ITEM)
    if vocabulary.implied is None:
        return items
    return items.union(*(vocabulary.implied[item].tolist() for item in items))


def _items_in_collection(vocabulary: Vocabulary, row: Any) -> set[int]:
    if isinstance(row, str | bytes) or not isinstance(row, Iterable):
        raise InvalidType(
            f"A basket is an instance or a collection of labels, not {row!r}. "
            f"For a single item, write [{row!r}]."
        )
    if hasattr(row, "store") or len(getattr(row, "shape", ())) > 1:
        raise _several_rows()
    if _is_record(vocabulary, row):
        return {vocabulary.item_of_cell(name, _plain(cell)) for name, cell in dict(row).items()}
    elements = list(row)
    kinds = set(map(type, elements))
    if any(issubclass(kind, Instance) for kind in kinds):
        raise _several_rows()
    if kinds == {Value}:
        return {vocabulary.item_of_cell(value.variable.name, value.cell) for value in elements}
    items = set(map(vocabulary.item_of_label, elements))
    if vocabulary.columns and items == {NO_ITEM} and not _are_labels(vocabulary, elements):
        return _items_in_values(vocabulary, elements, is_ordered=not isinstance(row, Set))
    return items


def _several_rows() -> InvalidType:
    return InvalidType("One row is needed here, but this holds several. Give one, such as data[0].")


def _plain(cell: Any) -> Any:
    return cell.cell if isinstance(cell, Value) else cell


def _is_record(vocabulary: Vocabulary, row: Any) -> bool:
    """Whether the row's keys name columns. A dict with nothing but None only lists labels."""
    if isinstance(row, Mapping) and not vocabulary.columns:
        return any(cell is not None for cell in row.values())
    return hasattr(row, "keys") and any(map(vocabulary.knows_column, row.keys()))


def _are_labels(vocabulary: Vocabulary, elements: list[Any]) -> bool:
    """Whether these are labels that the rules do not happen to know, rather than cells."""
    texts = [each for each in elements if isinstance(each, str)]
    if isinstance(vocabulary, ColumnVocabulary) and vocabulary.scheme == "presence":
        return not are_flags(text for text in texts if text not in ("?", "~"))
    has_column = (vocabulary.knows_column(text.partition("=")[0]) for text in texts if "=" in text)
    return any(has_column) or sum("=" in text for text in texts) == len(elements)


def _items_in_values(vocabulary: Vocabulary, cells: list[Any], is_ordered: bool) -> set[int]:
    columns = vocabulary.columns
    n_features = len(columns) - bool(vocabulary.class_items())
    if not is_ordered or len(cells) not in (n_features, len(columns)):
        raise InvalidValue(
            f"{listed(cells)} is neither a row with a value for each of the rules' "
            f"{counted(len(columns), 'column')} nor a list of labels. Name the columns, as in "
            f"{{{columns[0].name!r}: ...}}."
        )
    named = zip(columns, cells, strict=False)
    return {vocabulary.item_of_cell(column.name, cell) for column, cell in named}


def encoded(vocabulary: Vocabulary, store: Store) -> Transactions:
    """A table's rows in this vocabulary, with their context. A number has its strongest term."""
    baskets = store.transactions
    if store.domain.variables:
        sources = _sources(vocabulary, store.domain)
        grid = np.empty((store.n_rows, len(sources)), np.int32)
        for place, (index, variable) in enumerate(sources.items()):
            grid[:, place] = vocabulary.items_of_column(variable, store.column(index))
        is_held = grid >= 0
        rows = ItemLists(offsets_of(is_held.sum(axis=1)), grid[is_held])
        return baskets.with_rows(vocabulary.with_implied(rows), vocabulary)
    if vocabulary is baskets.vocabulary.in_orange_order:
        return baskets.in_orange_order()
    baskets = baskets.recoded(vocabulary.items_for(baskets.vocabulary), vocabulary)
    if vocabulary.implied is None:
        return baskets
    return baskets.with_rows(vocabulary.with_implied(baskets.rows), vocabulary)


def graded(vocabulary: Vocabulary, store: Store) -> Transactions:
    """The same, but a number has the terms on both sides of it, each with its degree."""
    if not (vocabulary.has_terms and store.domain.variables):
        return encoded(vocabulary, store)
    assert isinstance(vocabulary, ColumnVocabulary)
    sources = _sources(vocabulary, store.domain).items()
    parts = [vocabulary.degrees_of_column(each, store.column(index)) for index, each in sources]
    grid, degrees = (np.concatenate(each).T for each in zip(*parts, strict=True))
    is_held = grid >= 0
    rows = ItemLists(offsets_of(is_held.sum(axis=1)), grid[is_held])
    amounts: Any = {"quantity": degrees[is_held]}
    return attrs.evolve(
        store.transactions,
        rows=rows,
        vocabulary=vocabulary,
        entry_columns=amounts,
        has_degrees=True,
    )


def refuse_degrees(vocabulary: Vocabulary, store: Store) -> None:
    if vocabulary.has_terms or store.baskets.has_degrees:
        raise InvalidValue(
            "This needs rows that either hold an item or lack it, and these have degrees, which "
            "are no evidence for a test. Only the two inducers with a support, and evaluate, take "
            "degrees. For numbers, discretize gives bins."
        )


def _sources(vocabulary: Vocabulary, domain: Domain) -> dict[int, Descriptor]:
    """Where items may be. What was a column in one file can be a meta attribute in the next."""
    names = {variable.name for variable in domain} if domain.metas else ()
    return dict(enumerate(domain)) | {
        id: meta
        for id, meta in domain.metas.items()
        if vocabulary.columns and vocabulary.knows_column(meta.name) and meta.name not in names
    }
