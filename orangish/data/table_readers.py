"""The ways to make a `Table` from a source of a known layout."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Self, Unpack

from orangish.data.loading import holds_instances, load, with_instances_listed
from orangish.data.store import Store
from orangish.errors import InvalidType
from orangish.formats.options import BasketOptions, KeyedOptions, RowOptions
from orangish.formats.parsed import Columns
from orangish.formats.plan import Layout, Plan
from orangish.items.weights import checked_weights


class TableReaders:
    """What a table is made of, and its `from_*` methods."""

    _store: Store
    notes: list[str]
    plan: Plan | None

    @classmethod
    def _of(cls, store: Store, notes: Iterable[str] = (), plan: Plan | None = None) -> Self:
        table = cls.__new__(cls)
        table._store, table.notes, table.plan = store, list(notes), plan
        return table

    def _with(self, store: Store, notes: Iterable[str] = ()) -> Self:
        """A table that was made from this one."""
        return self._of(store, [*self.notes, *notes], self.plan)

    @classmethod
    def _read(cls, source: Any, layout: Layout, options: Mapping[str, Any]) -> Self:
        return cls._of(*load(source, layout, options, guarded=True))

    @classmethod
    def from_columns(cls, columns: Columns) -> Self:
        """An attribute-value table from arrays, as `orangish.formats.parsed.Columns`.

        Examples
        --------
        >>> import numpy as np
        >>> from orangish import Table
        >>> from orangish.formats.parsed import Column
        >>> age = Column("age", "continuous", "feature", np.array([31, np.nan]))
        >>> buys = Column("buys", "discrete", "class", np.array([1, 0]), ["no", "yes"])
        >>> list(Table.from_columns(Columns(2, [age, buys])))
        [[31, 'yes'], [?, 'no']]
        """
        return cls._of(Store.of_parsed(columns), columns.notes)

    @classmethod
    def from_baskets(
        cls, source: Any, weights: Iterable[float] | None = None, **options: Unpack[BasketOptions]
    ) -> Self:
        """Baskets from lists, or from a file or frame with one basket a row.

        Rows may be ragged or padded, or hold one list or one joined cell. `weights` has one for
        each basket, and the other options are those of `read`.

        Examples
        --------
        >>> from orangish import Table
        >>> Table.from_baskets([["tea", "jam"], ["tea"]])[0].basket()
        ['tea', 'jam']
        """
        source = with_instances_listed(source)
        if isinstance(source, TableReaders) or holds_instances(source):
            raise InvalidType("These rows are already instances of a table. Use Table(rows).")
        table = cls._read(source, "baskets", options)
        checked = (
            None if weights is None else checked_weights(weights, table._store.n_rows, "weights")
        )
        table._store.baskets = table._store.baskets.with_row_column("weight", checked)
        return table

    @classmethod
    def from_long(
        cls,
        source: Any,
        basket: Hashable | Sequence[Hashable],
        item: Hashable,
        quantity: Hashable = None,
        *,
        price: Hashable = None,
        amount: Hashable = None,
        **options: Unpack[RowOptions],
    ) -> Self:
        """Baskets from a file or frame with one line for each purchase.

        Baskets come in order of first appearance, and `keys` holds their keys. Lines with no key,
        no item, or a quantity of zero or less are dropped, and `notes` says how many.

        Parameters
        ----------
        source, encoding, sep, sheet, skip, header, drop_lines
            As for `read`.
        basket : column or list of columns
            What identifies a basket.
        item : column
        quantity : column or False, optional
            By default one named ``quantity`` or ``qty``. False keeps returns.
        price, amount : column, optional
            The money for one of an item, or for the whole line.
        customer : column or False, optional
            By default one whose name says that it identifies a customer, client, household,
            member, user or patient.
        time : column, or a date's and a clock's, optional
            A basket's time is the earliest of its lines.
        keep : list of columns, optional
            These become meta attributes, with the first known value of each basket.
        dayfirst : bool, optional
            Whether 01/02/2024 is in February, if no date in the column shows it.
        """
        roles = {"basket": basket, "item": item, "quantity": quantity}
        return cls._read(source, "long", {**roles, "price": price, "amount": amount, **options})

    @classmethod
    def from_onehot(
        cls, source: Any, names: Sequence[Hashable] | None = None, **options: Unpack[KeyedOptions]
    ) -> Self:
        """Baskets from a column for each item, holding 0/1, true/false, yes/no or counts.

        The source may also be an ndarray or a SciPy sparse matrix, which is never made dense.
        `names` has the items' labels, one for each column. The other options are those of `read`.

        Examples
        --------
        >>> from orangish import Table
        >>> Table.from_onehot([[1, 0], [1, 1]], ["tea", "jam"])[1].basket()
        ['tea', 'jam']
        """
        return cls._read(source, "onehot", {"names": names, **options})
