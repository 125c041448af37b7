"""The store of a new table: from a source, from bundled data or from instances."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from typing import Any

import attrs
import numpy as np

from orangish.data.instance import Instance, TableRow
from orangish.data.store import Store
from orangish.errors import InvalidValue
from orangish.formats.plan import Layout, Plan
from orangish.formats.reading import read_source
from orangish.formats.sources import peeked_at
from orangish.items.weights import checked_weights

BUNDLED = {
    "lenses": "lenses.tab",
    "titanic": "titanic.tab",
    "bakery": "bakery.csv.gz",
    "market-basket": "market-basket.basket",
}


def bundled_file(source: object) -> str | None:
    """The name of the bundled file that `source` stands for. A real file of that name wins."""
    if not isinstance(source, str | os.PathLike) or os.path.isfile(source):
        return None
    name = os.fspath(source)
    return name if name in BUNDLED.values() else BUNDLED.get(name)


def load(
    source: Any, layout: Layout | None, options: Mapping[str, Any], **how: Any
) -> tuple[Store, list[str], Plan]:
    """A table's store, notes and plan. This is `read_source`, for the bundled data too."""
    if name := bundled_file(source):
        with resources.as_file(resources.files("orangish.datasets") / name) as path:
            parsed, plan = read_source(path, layout, options, **how)
        plan = attrs.evolve(plan, source=repr(name))
    else:
        parsed, plan = read_source(source, layout, options, **how)
    store, notes = Store.of_parsed(parsed, plan.layout == "onehot"), list(parsed.notes)
    if (weights := parsed.context.weights) is not None:
        store.set_row_column("weight", checked_weights(weights, store.n_rows, "weight"))
    if store.domain.variables and store.domain.item_ids:
        notes.append(
            f"The {len(store.domain.item_ids):,} items of the basket column are not mined, "
            "since the table has ordinary columns. Mark those 'meta' to mine the baskets."
        )
    return store, notes, plan


def holds_instances(source: object) -> bool:
    return isinstance(source, list | tuple) and bool(source) and isinstance(source[0], Instance)


def with_instances_listed(source: Any) -> Any:
    """The source, with an iterator of instances turned into a list."""
    source, first = peeked_at(source)
    return list(source) if isinstance(first, Instance) and isinstance(source, Iterator) else source


def store_of_instances(instances: Sequence[Any]) -> Store:
    """The instances, which share a domain, as the rows of one store."""
    first = instances[0]
    if all(isinstance(row, TableRow) and row.store is first.store for row in instances):
        store: Store = first.store
        return store.take(np.array([row.position for row in instances]))
    for position, row in enumerate(instances):
        if not isinstance(row, Instance) or row.domain != first.domain:
            raise InvalidValue(
                f"Row {position}, {row!r}, is not an instance of the first row's domain. "
                "Take all of the rows from one table."
            )
    cells = [dict(enumerate(row.cells())) | row.meta_cells() for row in instances]
    return Store.of_cells(first.domain.copy(), cells)
