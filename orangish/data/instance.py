"""One row of data, or one side of a rule."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from orangish.common.orange_names import OrangeSpellings
from orangish.data.domain import Domain, Key
from orangish.data.store import Store, is_held
from orangish.data.value import Value, cell_of
from orangish.errors import InvalidKey, InvalidType, InvalidValue
from orangish.items.variables import Cell, Continuous, Descriptor, Unknown

_UNNAMED_DECIMALS = 2


def descriptor_at(domain: Domain, index: int) -> Descriptor:
    """The descriptor at a position or id. A meta attribute with no name holds numbers."""
    named = index >= 0 or index in domain.item_ids or index in domain.metas
    return domain[index] if named else Continuous(str(index), _UNNAMED_DECIMALS)


class Instance(OrangeSpellings):
    """A row: a value for each column, and perhaps meta attributes and basket items.

    ``instance[key]`` gives or sets a `Value`, with the keys that `Domain` takes. Length and
    iteration cover the columns only. An instance taken from a table is a view of its row.

    Parameters
    ----------
    domain : Domain or Instance
        An instance is copied.
    values : iterable, optional
        One for each column; by default all are unknown.

    Examples
    --------
    >>> from orangish import Table
    >>> Table("lenses")[0]
    ['young', 'myope', 'no', 'reduced', 'none']
    >>> Table("market-basket.basket")[0]
    [], {"Bread":1.000, "Milk":1.000}
    """

    domain: Domain

    def __init__(self, domain: Domain | Instance, values: Iterable[object] | None = None) -> None:
        self._metas: dict[int, Cell] = {}
        if isinstance(domain, Instance):
            self._metas = domain.meta_cells()
            values = domain.cells() if values is None else values
            domain = domain.domain
        if not isinstance(domain, Domain):
            raise InvalidType(f"An instance needs a Domain first, such as data.domain: {domain!r}")
        values = [None] * len(domain) if values is None else list(values)
        if len(values) != len(domain):
            raise InvalidValue(
                f"The domain has {len(domain)} columns, but {len(values)} values were given. "
                "Give '?' for an unknown one."
            )
        self.domain = domain
        self._cells = list(map(cell_of, domain, values))

    def cells(self) -> list[Cell]:
        """The plain text or number in each column."""
        return list(self._cells)

    def meta_cells(self) -> dict[int, Cell]:
        """The plain quantity of each basket item, and value of each meta attribute, by id."""
        return dict(self._metas)

    def _get(self, position: int) -> Cell:
        return self._cells[position]

    def _set(self, index: int, cell: Cell) -> None:
        if index >= 0:
            self._cells[index] = cell
        elif (index in self.domain.item_ids and not is_held(cell)) or (
            isinstance(cell, Unknown) and index not in self.domain.metas
        ):
            self._metas.pop(index, None)
        else:
            self._metas[index] = cell

    def __copy__(self) -> Instance:
        return Instance(self)

    def __len__(self) -> int:
        return len(self.domain)

    def __bool__(self) -> bool:
        return True  # a basket has no columns, so its length is 0

    def __iter__(self) -> Iterator[Value]:
        return map(Value, self.domain, self.cells())

    def __contains__(self, wanted: object) -> bool:
        return wanted in self.basket() or wanted in list(self)

    def __getitem__(self, key: Key) -> Value:
        index = self.domain.index(key)
        variable = descriptor_at(self.domain, index)
        if index >= 0:
            return Value(variable, self._get(index))
        metas = self.meta_cells()
        if index not in metas and index not in self.domain:
            raise InvalidKey(
                f"This instance has no meta attribute with the id {index}. "
                "Negative numbers are ids; the class is get_class()."
            )
        return Value(variable, metas.get(index))

    def __setitem__(self, key: Key, value: object) -> None:
        index = self.domain.index(key)
        self._set(index, cell_of(descriptor_at(self.domain, index), value))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Instance):
            return NotImplemented
        return self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> Hashable:
        return tuple(self.domain), tuple(self.cells()), frozenset(self.basket())

    def __repr__(self) -> str:
        columns = f"[{', '.join(map(_shown, self))}]"
        metas = ", ".join(
            (f'"{value.variable.name}":' if id in self.domain else f"{id}:") + _shown(value)
            for id, value in self.get_metas().items()
        )
        return f"{columns}, {{{metas}}}" if metas else columns

    def basket(self) -> list[Hashable]:
        """The labels of the basket items in this row."""
        return self.domain._labels_among(self.meta_cells())

    def get_class(self) -> Value:
        """The value of the class."""
        if self.domain.class_var is None:
            raise InvalidValue("The data has no class. Choose one with Table(source, class_var).")
        return self[len(self) - 1]

    def get_metas(self, key_type: type = int) -> dict[Any, Value]:
        """The row's basket items and meta attributes: by id, or by name if `key_type` is `str`."""
        values = {
            id: Value(descriptor_at(self.domain, id), cell)
            for id, cell in self.meta_cells().items()
        }
        if key_type is str:
            return {value.variable.name: value for value in values.values()}
        return values

    def has_meta(self, key: Key) -> bool:
        """Whether the row has this basket item or meta attribute."""
        try:
            return self.domain.index(key) in self.meta_cells()
        except LookupError:
            return False


def _shown(value: Value) -> str:
    return str(value) if isinstance(value.variable, Continuous) else f"'{value}'"


class TableRow(Instance):
    """An instance that reads and writes a row of a table."""

    def __init__(self, store: Store, position: int) -> None:
        self.domain = store.domain
        self.store = store
        self.position = position

    def __reduce__(self) -> tuple[Any, ...]:
        """A deep copy or a pickle holds this row alone, and not its table."""
        return object.__new__, (Instance,), vars(Instance(self))

    def cells(self) -> list[Cell]:
        return [self._get(position) for position in range(len(self.domain))]

    def meta_cells(self) -> dict[int, Cell]:
        return self.store.metas_of(self.position)

    def _get(self, position: int) -> Cell:
        return self.store.get(self.position, position)

    def _set(self, index: int, cell: Cell) -> None:
        self.store.set(self.position, index, cell)
