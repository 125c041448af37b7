"""The table: baskets, or rows of attribute values."""

from __future__ import annotations

import itertools
import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from importlib import resources
from numbers import Integral
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from orangish import formats
from orangish.common.orange_names import OrangeSpellings
from orangish.common.wording import listed
from orangish.data import discretization, display
from orangish.data.column_cells import ColumnCells
from orangish.data.domain import Domain, Key
from orangish.data.instance import Instance, TableRow, descriptor_at
from orangish.data.store import Store
from orangish.data.value import cell_of
from orangish.errors import InvalidIndex, InvalidKey, InvalidType, InvalidValue, option
from orangish.formats.parsed import Baskets, Columns
from orangish.items.variables import Binned
from orangish.items.weights import Weights, checked_weights

BUNDLED = {
    "lenses": "lenses.tab",
    "titanic": "titanic.tab",
    "market-basket": "market-basket.basket",
}


def bundled_file(source: object) -> str | None:
    """The name of the bundled file that `source` stands for. A real file of that name wins."""
    if not isinstance(source, str | os.PathLike) or os.path.isfile(source):
        return None
    name = os.fspath(source)
    return name if name in BUNDLED.values() else BUNDLED.get(name)


class Table(OrangeSpellings):
    """Data to mine: baskets of items, or rows with a value in each column.

    A table is a sequence of `Instance`. A slice, a mask or a list of positions gives a new table.
    Baskets in other layouts are read by `from_baskets`, `from_long` and `from_onehot`.

    Parameters
    ----------
    source : path, data frame, or list of Instance
        Baskets from ``.basket`` or ``.dat``; an attribute-value table from ``.tab``, ``.csv``,
        ``.tsv``, ``.txt``, ``.arff``, ``.xlsx``, ``.parquet`` or a pandas, Polars or Arrow frame;
        or a bundled set: ``"lenses"``, ``"titanic"`` or ``"market-basket.basket"``.
    class_var : str, optional
        The class column. By default it is the one that the file marks, or else the last
        (but a ``.tab`` file that marks none has none).
    encoding, sep : str, optional
        A text file's encoding and separator, if they should not be worked out.

    Attributes
    ----------
    notes : list of str
        What was dropped or assumed in reading the data.

    Examples
    --------
    >>> lenses = Table("lenses")
    >>> len(lenses), lenses.domain.class_var.values
    (24, ['none', 'hard', 'soft'])
    >>> lenses[1]
    ['young', 'myope', 'no', 'normal', 'soft']
    """

    _store: Store
    notes: list[str]

    def __init__(
        self,
        source: Any,
        class_var: str | None = None,
        *,
        encoding: str | None = None,
        sep: str | None = None,
    ) -> None:
        source = _peeked_at(source)
        if isinstance(source, Table) or _holds_instances(source):
            if class_var is not None:
                raise InvalidValue(
                    f"class_var={class_var!r} cannot be applied to rows that have a domain. "
                    "Give it when the file or frame is read."
                )
            table = (
                source.copy()
                if isinstance(source, Table)
                else self._of(_store_of_instances(source))
            )
        elif name := bundled_file(source):
            with resources.as_file(resources.files("orangish.datasets") / name) as path:
                table = self._of_parsed(formats.read_table(path, class_var))
        else:
            parsed = formats.read_table(source, class_var, encoding=encoding, sep=sep)
            table = self._of_parsed(parsed)
        self._store, self.notes = table._store, table.notes

    @classmethod
    def _of(cls, store: Store, notes: Iterable[str] = ()) -> Table:
        table = cls.__new__(cls)
        table._store, table.notes = store, list(notes)
        return table

    @classmethod
    def _of_parsed(cls, parsed: Baskets | Columns) -> Table:
        if isinstance(parsed, Columns):
            return cls.from_columns(parsed)
        return cls._of(Store.of_baskets(parsed), parsed.notes)

    @classmethod
    def from_columns(cls, columns: Columns) -> Table:
        """An attribute-value table from arrays, as `orangish.formats.parsed.Columns`.

        Examples
        --------
        >>> from orangish.formats.parsed import Column
        >>> age = Column("age", "continuous", "feature", np.array([31, np.nan]))
        >>> buys = Column("buys", "discrete", "class", np.array([1, 0]), ["no", "yes"])
        >>> list(Table.from_columns(Columns(2, [age, buys])))
        [[31, 'yes'], [?, 'no']]
        """
        table = cls._of(Store.of_columns(columns), columns.notes)
        if table.domain.variables and table.domain.item_ids:
            table.notes.append(
                f"The {len(table.domain.item_ids):,} items of the basket column are not mined, "
                "since the table has ordinary columns. Mark those 'meta' to mine the baskets."
            )
        return table

    @classmethod
    def from_baskets(
        cls,
        source: Any,
        weights: Iterable[float] | None = None,
        *,
        encoding: str | None = None,
        sep: str | None = None,
    ) -> Table:
        """Baskets from lists, or from a file or frame with one basket a row.

        Parameters
        ----------
        source : iterable of iterables, path or data frame
            Rows may be ragged or padded, or hold one list or one joined cell.
        weights : iterable of float, optional
            One for each basket.
        encoding, sep : str, optional

        Examples
        --------
        >>> Table.from_baskets([["tea", "jam"], ["tea"]])[0].basket()
        ['tea', 'jam']
        """
        source = _peeked_at(source)
        if isinstance(source, Table) or _holds_instances(source):
            raise InvalidType("These rows are already instances of a table. Use Table(rows).")
        table = cls._of_parsed(formats.read_baskets(source, encoding=encoding, sep=sep))
        table.weights = weights
        return table

    @classmethod
    def from_long(
        cls,
        source: Any,
        basket: str | Sequence[str],
        item: str,
        quantity: str | bool | None = None,
        *,
        encoding: str | None = None,
        sep: str | None = None,
    ) -> Table:
        """Baskets from a file or frame with one line for each purchase.

        Baskets come in order of first appearance, and `keys` holds their keys. Lines with no key,
        no item, or a quantity of zero or less are dropped, and `notes` says how many.

        Parameters
        ----------
        source : path or data frame
        basket : str or list of str
            The column or columns that identify a basket.
        item : str
            The column that names the item.
        quantity : str or False, optional
            By default a column named ``quantity`` or ``qty``. False keeps returns.
        encoding, sep : str, optional
        """
        lines = formats.read_long(source, basket, item, quantity, encoding=encoding, sep=sep)
        return cls._of_parsed(lines)

    @classmethod
    def from_onehot(
        cls,
        source: Any,
        names: Sequence[Hashable] | None = None,
        *,
        encoding: str | None = None,
        sep: str | None = None,
    ) -> Table:
        """Baskets from a column for each item, holding 0/1, true/false, yes/no or counts.

        Parameters
        ----------
        source : path, data frame, ndarray or SciPy sparse matrix
            Sparse data is never made dense.
        names : sequence, optional
            The items' labels, one for each column.
        encoding, sep : str, optional

        Examples
        --------
        >>> Table.from_onehot(np.array([[1, 0], [1, 1]]), ["tea", "jam"])[1].basket()
        ['tea', 'jam']
        """
        return cls._of_parsed(formats.read_onehot(source, names, encoding=encoding, sep=sep))

    @property
    def domain(self) -> Domain:
        """The columns, meta attributes and items."""
        return self._store.domain

    @property
    def keys(self) -> Sequence[Hashable] | None:
        """Each basket's key, where the source has them."""
        keys = self._store.baskets.row_columns.get("key")
        return None if keys is None else keys.cells

    @property
    def weights(self) -> Weights | None:
        """The row weights that inducers use by default, or None. Set them all at once."""
        weights = self._store.baskets.row_columns.get("weight")
        return None if weights is None else np.broadcast_to(weights, len(self))  # a read-only view

    @weights.setter
    def weights(self, weights: Iterable[float] | None) -> None:
        checked = None if weights is None else checked_weights(weights, len(self), "weights")
        self._store.baskets = self._store.baskets.with_row_column("weight", checked)

    def __len__(self) -> int:
        return self._store.n_rows

    def __iter__(self) -> Iterator[Instance]:
        return (TableRow(self._store, position) for position in range(len(self)))

    @overload
    def __getitem__(self, rows: int) -> Instance: ...
    @overload
    def __getitem__(self, rows: slice | Sequence[int] | NDArray[Any]) -> Table: ...
    def __getitem__(self, rows: Any) -> Instance | Table:
        if isinstance(rows, Integral) and not isinstance(rows, bool):
            if not -len(self) <= int(rows) < len(self):
                raise InvalidIndex(f"There is no row {rows}: the table has {len(self):,} rows.")
            return TableRow(self._store, int(rows) % len(self))
        try:
            positions = np.arange(len(self))[rows]
        except (IndexError, TypeError, ValueError) as error:
            if isinstance(rows, str):
                raise InvalidType(f"A table is indexed by row; try column({rows!r}).") from None
            raise InvalidIndex(f"These rows cannot be taken from the table: {error}.") from None
        if positions.ndim != 1:
            raise InvalidType("Give a row's position, a slice, a mask or a list of positions.")
        return self._of(self._store.take(positions), self.notes)

    def __repr__(self) -> str:
        return f"<Table: {display.summary(self._store)}>"

    def _repr_html_(self) -> str:
        return display.as_html(self._store, self.notes)

    def copy(self) -> Table:
        """A table that later changes to this one do not reach. No cell is copied until then."""
        return self._of(self._store.copy(), self.notes)

    __copy__ = copy

    def column(self, key: Key) -> NDArray[Any]:
        """A copy of a column's cells.

        A discrete column gives positions in its `values`, negative where unknown. A continuous
        column gives numbers and an item its quantities, with NaN where there is none. The array
        can be compared with the names of values too, as in ``table.column("age") == "young"``.
        """
        index = self.domain.index(key)
        if index not in self._store.columns and index not in self.domain:
            raise InvalidKey(f"No item or meta attribute has the id {index}.")
        return ColumnCells.of(descriptor_at(self.domain, index), self._store.column(index).copy())

    def add_meta_attribute(self, id: Key, value: object = 1.0) -> None:
        """Give every row this value of a meta attribute, whose id comes from `new_meta_id`."""
        index = self.domain.index(id)
        self.domain.check_meta_id(index)
        self._store.set(slice(None), index, cell_of(descriptor_at(self.domain, index), value))

    def discretize(self, method: discretization.Method = "frequency", bins: int = 3) -> Table:
        """A new table with the numeric columns cut into bins.

        Equal numbers share a bin, and unknowns stay unknown. Rules on bins also match raw numbers
        in other data. Weights play no part.

        Parameters
        ----------
        method : {"frequency", "width", "entropy"}
            Bins with equal counts, bins of equal width, or the bins that best tell the classes
            apart (Fayyad and Irani's method, which also chooses how many).
        bins : int
            The most bins in a column; not used by ``"entropy"``.
        """
        learnt = discretization.learn_bins(self._store, method, bins)
        table = self._binned(learnt)
        if uncut := [variable.name for variable in learnt.values() if not variable.cuts]:
            table.notes.append(
                f"No cut was found in {listed(uncut)}. Such a column has the one bin "
                "'any', which says nothing; leave it out of rules with " + option("excluding") + "."
            )
        return table

    def discretize_like(self, learnt: Domain) -> Table:
        """A new table cut into the bins of a discretized table's domain, by column name."""
        if not isinstance(learnt, Domain):
            raise InvalidType(f"Give the domain of a discretized table, not {learnt!r}.")
        return self._binned(discretization.bins_like(self.domain, learnt))

    def _binned(self, bins: dict[int, Binned]) -> Table:
        return self._of(discretization.binned(self._store, bins), self.notes)


def as_table(data: Any) -> Table:
    """A table from what inducers take as data: a table, instances, or lists of items."""
    if isinstance(data, Table):
        return data
    if type(data).__module__.startswith("pyspark."):
        raise InvalidType(
            "A Spark DataFrame would be read onto the driver. Wrap it in "
            "orangish.spark.SparkTable, for AssociationRulesSparseInducer to mine on the cluster."
        )
    if isinstance(data, str | bytes | os.PathLike) or len(getattr(data, "shape", ())) == 2:
        what = repr(data) if isinstance(data, str | os.PathLike) else f"a {type(data).__name__}"
        raise InvalidType(
            f"data must be a Table or a list of baskets, not {what}. Say what its layout is with "
            "Table(...), Table.from_baskets(...), Table.from_long(...) or Table.from_onehot(...)."
        )
    data = _peeked_at(data)
    return Table(data) if _holds_instances(data) else Table.from_baskets(data)


def _holds_instances(source: object) -> bool:
    return isinstance(source, list | tuple) and bool(source) and isinstance(source[0], Instance)


def _peeked_at(source: Any) -> Any:
    """The source, with an iterator of instances turned into a list.

    Only its first element tells an iterator of instances from one of baskets.
    """
    if not isinstance(source, Iterator) or hasattr(source, "__arrow_c_stream__"):
        return source
    head = list(itertools.islice(source, 1))
    return [*head, *source] if _holds_instances(head) else itertools.chain(head, source)


def _store_of_instances(instances: Sequence[Any]) -> Store:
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


def store_of(table: Table) -> Store:
    """The arrays under a table, for the rest of orangish. They are no part of its interface."""
    return table._store
