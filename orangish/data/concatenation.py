"""Several tables of one layout as one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Field, joined_fields
from orangish.common.wording import listed
from orangish.data.domain import Domain
from orangish.data.store import Store
from orangish.engine.lists import ItemLists
from orangish.items.transactions import Transactions
from orangish.items.variables import Descriptor, Discrete
from orangish.items.vocabulary import Vocabulary


def layout_of(store: Store) -> list[str]:
    """In words, what tables must agree in to be joined."""
    baskets, domain = store.baskets, store.domain
    kind = "degrees" if baskets.has_degrees else "columns" if domain.variables else "baskets"
    context: list[str] = [name for name in sorted(baskets.row_columns) if name != "key"]
    if "time" in context and baskets.row_columns["time"].dtype.kind == "M":
        context.append("date")
    return [
        kind,
        *([f"the columns {listed([each.name for each in domain], 1000)}"] if len(domain) else []),
        *(f"the class {each.name!r}" for each in domain.variables[len(domain.features) :]),
        *(f"{_kind(each)} in {each.name!r}" for each in (*domain, *domain.metas.values())),
        *(f"{name}s" for name in context),
        *(["money"] if "money" in baskets.entry_columns else []),
        *(f"the level {level!r}" for level in baskets.vocabulary.groups),
        *([] if baskets.vocabulary.implied is None else ["several levels at once"]),
    ]


def _kind(variable: Descriptor) -> str:
    if hasattr(variable, "peaks"):
        return f"the terms {dict(zip(variable.values, variable.peaks, strict=True))}"
    if type(variable) is Discrete or not variable.values:
        return {"Discrete": "values", "Continuous": "numbers"}.get(type(variable).__name__, "text")
    return f"the bins {variable.values}"


def joined_stores(stores: Sequence[Store]) -> Store:
    """They have one layout. Items and values are matched by label, in order of first appearance."""
    first, baskets = stores[0].domain, _joined_baskets([store.baskets for store in stores])
    variables, columns = {}, {}
    ids = range(-2 - len(baskets.vocabulary), -2 - len(baskets.vocabulary) - len(first.metas), -1)
    for index, each in zip(
        [*range(len(first)), *ids], [*first, *first.metas.values()], strict=True
    ):
        parts = [(store.domain[each], store.column(store.domain.index(each))) for store in stores]
        variables[index], columns[index] = _joined_column(parts)
    metas, own = {id: variables.pop(id) for id in ids}, list(variables.values())
    class_var = None if first.class_var is None else own.pop()
    return Store(Domain._of(baskets.vocabulary, own, class_var, metas=metas), baskets, columns)


def _joined_column(parts: list[tuple[Descriptor, NDArray[Any]]]) -> tuple[Descriptor, NDArray[Any]]:
    variable = parts[0][0]
    if type(variable) is not Discrete:
        return variable, np.concatenate([cells for _, cells in parts])
    field = joined_fields([Field(np.maximum(cells, -1), own.values) for own, cells in parts])
    return attrs.evolve(variable, values=field.values), field.codes


def _joined_baskets(parts: list[Transactions]) -> Transactions:
    first, lists = parts[0], [part.rows for part in parts]
    vocabulary = first.vocabulary
    if any(part.vocabulary is not vocabulary for part in parts):
        vocabulary, new_items = _joined_vocabulary([part.vocabulary for part in parts])
        lists = [
            ItemLists(rows.offsets, new[rows.items])
            for rows, new in zip(lists, new_items, strict=True)
        ]
    context: Any = {
        name: (joined_fields if isinstance(cells, Field) else np.concatenate)(
            [part.row_columns[name] for part in parts]
        )
        for name, cells in first.row_columns.items()
        if name != "key"
    }
    amounts = {
        name: np.concatenate(
            [part.entry_columns.get(name, np.ones(len(part.rows.items))) for part in parts]
        )
        for name in {name for part in parts for name in part.entry_columns}
    }
    rows = ItemLists.joined(lists)
    return Transactions(rows, vocabulary, context, amounts, (), first.is_onehot, first.has_degrees)


def _joined_vocabulary(parts: list[Vocabulary]) -> tuple[Vocabulary, list[NDArray[np.int32]]]:
    """With each part's items in it. An item's groups are those of the first part that has it."""
    labels = joined_fields(
        [Field(np.arange(len(each), dtype=np.int32), each.labels) for each in parts]
    )
    new_items = np.split(labels.codes, np.cumsum(list(map(len, parts)))[:-1])
    firsts, implied = np.empty(len(labels.values), np.int64), None
    firsts[labels.codes[::-1]] = np.arange(len(labels))[::-1]
    groups = {
        level: joined_fields([each.groups[level] for each in parts]).take(firsts).compact()
        for level in parts[0].groups
    }
    codes = {code: label for each in parts for code, label in each.label_of_code.items()}
    if parts[0].implied is not None:
        owns = zip(parts, new_items, strict=True)
        lists = [each.implied.recoded(new) for each, new in owns if each.implied is not None]
        implied = ItemLists.joined(lists).take(firsts)
    return Vocabulary(labels.values, groups, implied, label_of_code=codes), new_items
