"""The table: baskets, or rows of attribute values."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.orange_names import OrangeSpellings
from orangish.common.wording import listed
from orangish.data import discretization, display
from orangish.data.catalogue import at_levels, with_catalogue
from orangish.data.column_cells import ColumnCells
from orangish.data.context import labels_of, times_of
from orangish.data.degrees import fuzzified, store_of_degrees
from orangish.data.domain import Domain, Key
from orangish.data.encoding import transactions_of
from orangish.data.frames import as_frame
from orangish.data.instance import Instance, TableRow, descriptor_at
from orangish.data.loading import holds_instances, load, store_of_instances, with_instances_listed
from orangish.data.selection import matching_rows, row_values, rows_by_value
from orangish.data.sequences import Sequences, check_context, sequences_of_baskets
from orangish.data.store import Store
from orangish.data.value import cell_of
from orangish.errors import InvalidIndex, InvalidKey, InvalidType, InvalidValue, option, warn
from orangish.formats.options import (
    BasketOptions,
    DataSource,
    FileOptions,
    KeyedOptions,
    LineOptions,
    RowOptions,
)
from orangish.formats.plan import Layout, Plan
from orangish.formats.reading import read_sheet
from orangish.items.variables import Binned
from orangish.items.weights import Weights, checked_weights

if TYPE_CHECKING:
    import pandas


@within_memory
class Table(OrangeSpellings):
    """Data to mine: baskets of items, or rows with a value in each column.

    A table is a sequence of `Instance`. A slice, a mask or a list of positions gives a new table.
    `read` finds a source's layout; `from_baskets`, `from_long` and `from_onehot` each expect one.

    Parameters
    ----------
    source : path, data frame, or list of Instance
        Baskets from ``.basket`` or ``.dat``; an attribute-value table from ``.tab``, ``.csv``,
        ``.tsv``, ``.txt``, ``.arff``, ``.xlsx``, ``.parquet`` or a pandas, Polars or Arrow frame;
        or a bundled set: ``"lenses"``, ``"titanic"`` or ``"market-basket.basket"``.
    class_var : str, optional
        The class column. By default it is the one that the file marks, or else the last
        (but a ``.tab`` file that marks none has none).
    encoding, sep, sheet, skip, header, drop_lines, customer, time, place, keep, dayfirst, as_dates
        As for `read`.

    Attributes
    ----------
    notes : list of str
        What was dropped or assumed in reading the data.
    plan : Plan or None
        How it was read.

    Examples
    --------
    >>> lenses = Table("lenses")
    >>> len(lenses), lenses.domain.class_var.values
    (24, ['none', 'hard', 'soft'])
    >>> lenses[1]
    ['young', 'myope', 'no', 'normal', 'soft']
    """

    store: Store  # the arrays, for the rest of orangish
    notes: list[str]
    plan: Plan | None

    def __init__(
        self,
        source: DataSource,
        class_var: Hashable = None,
        **options: Unpack[RowOptions],
    ) -> None:
        source = with_instances_listed(source)
        if not (isinstance(source, Table) or holds_instances(source)):
            table = self._read(source, "table", {"class_var": class_var, **options})
        elif given := {
            name: value
            for name, value in {"class_var": class_var, **options}.items()
            if value is not None
        }:
            raise InvalidValue(
                option(*given.popitem()) + " cannot be applied to rows that have a domain. "
                "Give it when the file or frame is read."
            )
        else:
            table = (
                source.copy()
                if isinstance(source, Table)
                else self.from_store(store_of_instances(source))
            )
        vars(self).update(vars(table))

    @classmethod
    def from_store(cls, store: Store, notes: Iterable[str] = (), plan: Plan | None = None) -> Self:
        table = cls.__new__(cls)
        table.store, table.notes, table.plan = store, list(notes), plan
        return table

    def with_store(self, store: Store, notes: Iterable[str] = ()) -> Self:
        return self.from_store(store, [*self.notes, *notes], self.plan)

    @classmethod
    def _read(cls, source: DataSource, layout: Layout, options: Mapping[str, Any]) -> Self:
        return cls.from_store(*load(source, layout, options, guarded=True))

    @classmethod
    def from_baskets(
        cls,
        source: DataSource,
        weights: Iterable[float] | None = None,
        **options: Unpack[BasketOptions],
    ) -> Self:
        """Baskets from lists, or from a file or frame with one basket a row.

        Rows may be ragged or padded, or hold one list or one joined cell. `weights` has one for
        each basket, and the other options are those of `read`.

        Examples
        --------
        >>> Table.from_baskets([["tea", "jam"], ["tea"]])[0].basket()
        ['tea', 'jam']
        """
        source = with_instances_listed(source)
        if isinstance(source, Table) or holds_instances(source):
            raise InvalidType("These rows are already instances of a table. Use Table(rows).")
        table = cls._read(source, "baskets", options)
        table.weights = weights
        return table

    @classmethod
    def from_long(
        cls,
        source: DataSource,
        basket: Hashable | Sequence[Hashable],
        item: Hashable,
        quantity: Hashable = None,
        *,
        price: Hashable = None,
        amount: Hashable = None,
        **options: Unpack[LineOptions],
    ) -> Self:
        """Baskets from a file or frame with one line for each purchase.

        Baskets come in order of first appearance, and `keys` holds their keys. Lines with no key,
        no item, a quantity of zero or less or a void status are dropped, and `notes` says how many.
        A role that is not given is worked out from the data, and False says that there is none.

        Parameters
        ----------
        source, encoding, sep, sheet, skip, header, drop_lines
            As for `read`.
        basket : column or list of columns
            What identifies a basket. In a list, ``"day"`` is the date of `time`, and ``"file"`` is
            the part of the source, unless a column has that name.
        item, item_code : column
            With a code, its lines are one item, under their commonest name.
        quantity : column, optional
            False keeps returns.
        price, amount : column, optional
            The money for one of an item, or for the whole line.
        discount, discount_rate : column, optional
            The money that is taken off the line, or its share, such as 0.15 or 15.
        status : column or list of columns, optional
            What marks a line as void, cancelled, failed or refunded.
        customer, place : column, optional
            The place is kept as a column too.
        time : column, or a date's and a clock's, optional
            A basket's time is the earliest of its lines.
        keep : list of columns, optional
            These become meta attributes, with the first known value of each basket.
        dayfirst : bool, optional
            Whether the day comes before the month in 01/02/24, if no date in the column shows it.
        as_dates : bool, optional
            Whether numbers in `time` are dates: 20240314, Excel's days or Unix time. By default
            they are if the column is named for a date.
        """
        roles = {"basket": basket, "item": item, "quantity": quantity}
        return cls._read(source, "long", {**roles, "price": price, "amount": amount, **options})

    @classmethod
    def from_onehot(
        cls,
        source: DataSource,
        names: Sequence[Hashable] | None = None,
        **options: Unpack[KeyedOptions],
    ) -> Self:
        """Baskets from a column for each item, holding 0/1, true/false, yes/no or counts.

        The source may also be an ndarray or a SciPy sparse matrix, which is never made dense.
        `names` has the items' labels, one for each column. The other options are those of `read`.

        Examples
        --------
        >>> Table.from_onehot([[1, 0], [1, 1]], ["tea", "jam"])[1].basket()
        ['tea', 'jam']
        """
        return cls._read(source, "onehot", {"names": names, **options})

    @classmethod
    def from_degrees(cls, rows: Any) -> Self:
        """Baskets in which each item has a degree from 0 to 1.

        `rows` is a frame with a column for each item, or has a dict for each row. An empty cell is
        0. A set's degree in a row is the least of its items', and its count is the sum of those.

        Examples
        --------
        >>> Table.from_degrees([{"cold": 0.8, "dry": 1}, {"cold": 0.3}])[1]
        [], {"cold":0.300}
        """
        return cls.from_store(store_of_degrees(rows))

    @property
    def domain(self) -> Domain:
        """The columns, meta attributes and items."""
        return self.store.domain

    @property
    def keys(self) -> Sequence[Hashable] | None:
        """Each basket's key, where the source has them."""
        keys = self.store.row_columns.get("key")
        return None if keys is None else keys.cells

    @property
    def weights(self) -> Weights | None:
        """The row weights that inducers use by default, or None. Set them all at once."""
        weights = self.store.row_columns.get("weight")
        return None if weights is None else np.broadcast_to(weights, len(self))  # a read-only view

    @weights.setter
    def weights(self, weights: Iterable[float] | None) -> None:
        checked = None if weights is None else checked_weights(weights, len(self), "weights")
        self.store.set_row_column("weight", checked)

    @property
    def customers(self) -> list[Hashable] | None:
        """Each row's customer, with None where it is unknown. Set them all at once."""
        customers = self.store.row_columns.get("customer")
        return None if customers is None else list(customers.cells)

    @customers.setter
    def customers(self, labels: Iterable[Hashable] | None) -> None:
        checked = None if labels is None else labels_of(labels, len(self), "customers")
        self.store.set_row_column("customer", checked)

    @property
    def places(self) -> list[Hashable] | None:
        """Each row's store or country, with None where it is unknown. Set them all at once."""
        places = self.store.row_columns.get("place")
        return None if places is None else list(places.cells)

    @places.setter
    def places(self, labels: Iterable[Hashable] | None) -> None:
        checked = None if labels is None else labels_of(labels, len(self), "places")
        self.store.set_row_column("place", checked)

    @property
    def times(self) -> NDArray[Any] | None:
        """Each row's time, as ``datetime64`` or a number. Set them all at once."""
        times = self.store.row_columns.get("time")
        return None if times is None else np.broadcast_to(times, len(self))

    @times.setter
    def times(self, times: Iterable[Any] | None) -> None:
        checked = None if times is None else times_of(times, len(self))
        self.store.set_row_column("time", checked)

    def __len__(self) -> int:
        return self.store.n_rows

    def __iter__(self) -> Iterator[Instance]:
        return (TableRow(self.store, position) for position in range(len(self)))

    @overload
    def __getitem__(self, rows: int) -> Instance: ...
    @overload
    def __getitem__(self, rows: slice | Sequence[int] | NDArray[Any]) -> Table: ...
    def __getitem__(self, rows: Any) -> Instance | Table:
        if isinstance(rows, Integral) and not isinstance(rows, bool):
            if not -len(self) <= int(rows) < len(self):
                raise InvalidIndex(f"There is no row {rows}: the table has {len(self):,} rows.")
            return TableRow(self.store, int(rows) % len(self))
        try:
            positions = np.arange(len(self))[rows]
        except (IndexError, TypeError, ValueError) as error:
            if isinstance(rows, str):
                raise InvalidType(f"A table is indexed by row; try column({rows!r}).") from None
            raise InvalidIndex(f"These rows cannot be taken from the table: {error}.") from None
        if positions.ndim != 1:
            raise InvalidType("Give a row's position, a slice, a mask or a list of positions.")
        return self.with_store(self.store.take(positions))

    def __repr__(self) -> str:
        return f"<Table: {display.summary(self.store)}>"

    def _repr_html_(self) -> str:
        return display.as_html(self.store, self.notes)

    def copy(self) -> Table:
        """A table that later changes to this one do not reach. No cell is copied until then."""
        return self.with_store(self.store.copy())

    __copy__ = copy

    def column(self, key: Key) -> NDArray[Any]:
        """A copy of a column's cells.

        A discrete column gives positions in its `values`, negative where unknown. A continuous
        column gives numbers and an item its quantities, with NaN where there is none. The array
        can be compared with the names of values too, as in ``table.column("age") == "young"``.
        """
        index = self.domain.index(key)
        if index not in self.store.columns and index not in self.domain:
            raise InvalidKey(f"No item or meta attribute has the id {index}.")
        return ColumnCells.of(descriptor_at(self.domain, index), self.store.column(index).copy())

    def add_meta_attribute(self, id: Key, value: object = 1.0) -> None:
        """Give every row this value of a meta attribute, whose id comes from `new_meta_id`."""
        index = self.domain.index(id)
        self.domain.check_meta_id(index)
        self.store.set(slice(None), index, cell_of(descriptor_at(self.domain, index), value))

    def where(
        self,
        conditions: Mapping[Any, Any] | None = None,
        /,
        *,
        since: Any = None,
        before: Any = None,
        **values: Any,
    ) -> Table:
        """The rows that have these values, from the time `since` up to but not at `before`.

        A name is a column, ``customer`` or a period, as in `groups`. It takes a value or a list of
        them, and None is an unknown one. `conditions` is for names that cannot be keywords.

        Examples
        --------
        >>> len(Table("titanic").where(sex="female", status=["first", "second"]))
        251
        """
        if not isinstance(conditions, Mapping | None):
            raise InvalidType("where takes column=value, or a dict. For a mask, use table[mask].")
        rows, notes = matching_rows(
            self.store.transactions, {**(conditions or {}), **values}, since, before
        )
        for note in notes:
            warn(note)
        return self.with_store(self.store.take(np.flatnonzero(rows)), notes)

    def groups(self, by: Hashable) -> dict[Hashable, Table]:
        """A table for each value, in sorted order. Rows with no value are in none.

        `by` is a column, ``"customer"``, ``"place"`` or a period: ``"day"``, ``"week"``,
        ``"month"``, ``"quarter"`` or ``"year"``, whose values are like "2011-03-31", "2011-W13",
        "2011-03", "2011Q1" and "2011".

        Examples
        --------
        >>> {sex: len(part) for sex, part in Table("titanic").groups("sex").items()}
        {'female': 470, 'male': 1731}
        """
        parts = rows_by_value(row_values(self.store.transactions, by, "by"))
        return {value: self.with_store(self.store.take(rows)) for value, rows in parts.items()}

    def sequences(self) -> Sequences:
        """A sequence for each customer, in order of time. Baskets at the same time are merged.

        Rows with no customer or no time are left out, with a note.
        """

        check_context(self.store.row_columns)
        return sequences_of_baskets(transactions_of(self.store, "auto"), self.notes)

    def to_pandas(self) -> pandas.DataFrame:
        """A frame with a row for each row, under its key. Baskets are lists in ``items``.

        What else is known follows as ``customer``, ``time``, ``weight`` and ``amount``.
        """
        return as_frame(self.store)

    def with_items(
        self,
        catalogue: DataSource,
        key: Hashable,
        name: Hashable = None,
        levels: Iterable[Hashable] | Hashable = (),
        **options: Unpack[FileOptions],
    ) -> Table:
        """The baskets with their items named and grouped by a file or frame with a line for each.

        `key` is the column that holds the items as they are now, `name` their new labels, and
        `levels` their groups for `at_level`. Two items of one name stay apart, as ``name (key)``.
        An item that the catalogue lacks keeps its label and has no group. If a key has
        several lines, as in a file of sales, its commonest name and groups are taken.

        Examples
        --------
        >>> catalogue = {"sku": [1, 2], "name": ["Brie", "Feta"], "kind": ["Cheese", "Cheese"]}
        >>> table = Table.from_baskets([["1", "2"]]).with_items(catalogue, "sku", "name", ["kind"])
        >>> table[0].basket(), table.at_level("kind")[0].basket()
        (['Brie', 'Feta'], ['Cheese'])
        """
        sheet, columns = read_sheet(catalogue, key, options), checks.labels("levels", levels)
        return self.with_store(*with_catalogue(self.store, sheet, key, name, columns))

    def at_level(self, level: Iterable[str] | str) -> Table:
        """Baskets of the items' groups at a level of `with_items`. Quantities and money add up.

        A list such as ``["item", "category"]`` gives several levels at once, with groups labelled
        like ``category=Cheese``. No itemset or rule then holds an item with a group of its own.
        """
        return self.with_store(*at_levels(self.store, checks.labels("level", level)))

    def discretize(
        self,
        method: discretization.Method = "frequency",
        bins: int = 3,
        cuts: Mapping[str, Iterable[float]] | None = None,
        ranges: bool = False,
    ) -> Table:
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
        cuts : dict, optional
            Your own cut points for some columns, as in ``{"age": [18, 65]}``.
        ranges : bool
            Make the items either side of each cut, such as ``age > 18``, so that a rule can span
            bins. No itemset holds two conditions of which one implies the other, and no rule has
            a column on both sides.
        """
        learnt = discretization.learn_bins(self.store, method, bins, cuts, ranges)
        table = self._binned(learnt)
        if uncut := [variable.name for variable in learnt.values() if not variable.cuts]:
            table.notes.append(
                f"No cut was found in {listed(uncut)}. Such a column has the one bin "
                "'any', which says nothing; leave it out of rules with " + option("excluding") + "."
            )
        return table

    def fuzzify(self, peaks: Mapping[str, Any] | None = None, terms: int = 3) -> Table:
        """A new table in which each number belongs, by degrees, to terms such as ``heat=mild``.

        The cells keep their numbers. Rules on terms also match raw numbers in other data.

        Parameters
        ----------
        peaks : dict, optional
            For some columns, their terms and where each is wholly true, as in
            ``{"heat": {"cold": 18, "mild": 22, "hot": 26}}``; or only a list of such numbers.
        terms : int
            How many the other numeric columns get. Their peaks cut the numbers into equal parts,
            so three are at the quartiles. Where those tie, other numbers give the rest.
        """
        store = fuzzified(self.store, peaks, terms)
        alike = [each.name for each in store.domain if len(getattr(each, "peaks", ())) == 1]
        note = f"Only one term was found in {listed(alike)}, which says nothing; leave it out with "
        return self.with_store(store, [note + option("excluding") + "."] if alike else [])

    def discretize_like(self, learnt: Domain) -> Table:
        """A new table cut into the bins of a discretized table's domain, by column name."""
        if not isinstance(learnt, Domain):
            raise InvalidType(f"Give the domain of a discretized table, not {learnt!r}.")
        return self._binned(discretization.bins_like(self.domain, learnt))

    def _binned(self, bins: dict[int, Binned]) -> Table:
        return self.with_store(discretization.binned(self.store, bins))
