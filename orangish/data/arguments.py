"""What users may pass as data, and how each kind of it becomes a table or sequences."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from orangish.data.loading import holds_instances, load, with_instances_listed
from orangish.data.matching import Row, encoded, items_in_row
from orangish.data.sequences import Sequences
from orangish.data.store import Store
from orangish.data.table import Table
from orangish.engine.lists import ItemLists
from orangish.engine.running import ALL_CORES, Runner
from orangish.errors import InvalidType
from orangish.formats.parsed import Columns
from orangish.items.vocabulary import Vocabulary

Rows = Table | Iterable[Row] | Mapping[Any, Iterable[Hashable]]  # a dict's keys name its baskets
Histories = Sequences | Table | Iterable[Iterable[Iterable[Hashable]]]
Data = Rows | Histories


def as_table(data: Rows, runner: Runner = ALL_CORES) -> Table:
    """A table from what inducers take as data: a table, instances, or lists of items."""
    if isinstance(data, Table):
        return data
    if isinstance(data, Sequences):
        raise InvalidType("The data holds sequences. Mine it with SequentialRulesInducer.")
    if type(data).__module__.startswith("pyspark."):
        raise InvalidType(
            "A Spark DataFrame would be read onto the driver. Wrap it in "
            "orangish.spark.SparkTable, for AssociationRulesSparseInducer to mine on the cluster."
        )
    if isinstance(data, str | bytes | os.PathLike) or len(getattr(data, "shape", ())) == 2:
        what = repr(data) if isinstance(data, str | os.PathLike) else f"a {type(data).__name__}"
        raise InvalidType(
            f"data must be a Table or a list of baskets, not {what}. Read it first, with "
            "orangish.read(...), or by its layout with Table, Table.from_baskets, Table.from_long "
            "or Table.from_onehot."
        )
    data = with_instances_listed(data)
    parts = data.values() if isinstance(data, Mapping) else data
    if isinstance(data, Mapping | list | tuple) and isinstance(next(iter(parts), None), Table):
        raise InvalidType("The data holds several tables. Give one of them at a time.")
    if holds_instances(data):
        return Table(data)
    return Table.from_store(*load(data, "baskets", {}, guarded=True, runner=runner))


def as_sequences(data: Data) -> Sequences:
    """Sequences from what their inducer takes as data: those, a table, or lists of events."""
    if isinstance(data, Sequences):
        return data
    return data.sequences() if isinstance(data, Table) else Sequences(data)


def table_of_columns(columns: Columns) -> Table:
    return Table.from_store(Store.of_parsed(columns), columns.notes)


def rows_in(vocabulary: Vocabulary, data: Rows) -> ItemLists:
    """`items_in_row` for each row of a table or list of rows."""
    if vocabulary.columns and isinstance(data, list | tuple | Iterator):  # these may be mappings
        return ItemLists.of(sorted(items_in_row(vocabulary, row)) for row in data)
    return encoded(vocabulary, as_table(data).store).rows
