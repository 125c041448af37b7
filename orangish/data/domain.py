"""The columns, meta attributes and basket items of a table."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

from orangish.common.orange_names import OrangeSpellings
from orangish.common.wording import suggestion
from orangish.errors import InvalidIndex, InvalidKey, InvalidType, InvalidValue
from orangish.items.column_vocabulary import ColumnVocabulary, Scheme, position_named
from orangish.items.variables import Continuous, Descriptor
from orangish.items.vocabulary import Vocabulary

Key = int | str | Descriptor

_QUANTITY_DECIMALS = 3


class Domain(OrangeSpellings):
    """The descriptors of a table.

    ``domain[key]`` takes a column's position, the negative id of a meta attribute or basket item,
    or a name. So ``domain[-1]`` is not the last column. Length and iteration cover `variables`.

    Parameters
    ----------
    features : iterable of Descriptor
    class_var : Descriptor, optional
    metas : mapping of id to Descriptor, optional
    item_labels : sequence, optional
        The labels of basket items by ascending id. The last has the id -2.

    Attributes
    ----------
    features : list of Descriptor
        The columns other than the class.
    class_var : Descriptor or None
    variables : list of Descriptor
        The features, then the class.
    """

    def __init__(
        self,
        features: Iterable[Descriptor] = (),
        class_var: Descriptor | None = None,
        *,
        metas: Mapping[int, Descriptor] | None = None,
        item_labels: Sequence[Hashable] = (),
    ) -> None:
        self.features = list(features)
        self.class_var = class_var
        self.variables = self.features + ([] if class_var is None else [class_var])
        for variable in self.variables:
            if not isinstance(variable, Descriptor):
                raise InvalidType(
                    f"A domain is made of descriptors such as Discrete, but got {variable!r}."
                )
        self.metas = dict(metas or {})
        self._items = Vocabulary(item_labels, is_ranked=True)

    @classmethod
    def _of(
        cls, items: Vocabulary, *columns: Any, metas: Mapping[int, Descriptor] | None = None
    ) -> Domain:
        """A domain that shares the vocabulary of its basket items."""
        domain = cls(*columns, metas=metas)
        domain._items = items
        return domain

    @property
    def item_labels(self) -> Sequence[Hashable]:
        """The labels of the basket items, by ascending id."""
        return self._items.in_orange_order.labels

    @property
    def item_ids(self) -> range:
        """The ids of the basket items, ascending."""
        return range(-1 - len(self._items), -1)

    def __len__(self) -> int:
        return len(self.variables)

    def __iter__(self) -> Iterator[Descriptor]:
        return iter(self.variables)

    def __contains__(self, key: Key) -> bool:
        try:
            self[key]
        except LookupError:
            return False
        return True

    def __getitem__(self, key: Key) -> Descriptor:
        index = self.index(key)
        if index >= 0:
            return self.variables[index]
        if index in self.item_ids:
            return Continuous(str(self.label_of(index)), _QUANTITY_DECIMALS)
        if index not in self.metas:
            raise InvalidKey(
                f"No item or named meta attribute has the id {index}. "
                "Negative numbers are ids; the class is domain.class_var."
            )
        return self.metas[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Domain):
            return NotImplemented
        return self is other or (
            (self.features, self.class_var, self.metas)
            == (other.features, other.class_var, other.metas)
            and list(self.item_labels) == list(other.item_labels)
        )

    def __repr__(self) -> str:
        columns = f"[{', '.join(variable.name for variable in self)}]"
        metas = ", ".join(f"{id}:{meta.name}" for id, meta in self.get_metas().items())
        return f"{columns}, {{{metas}}}" if metas else columns

    def index(self, key: Key) -> int:
        """The position of a column, or the id of a meta attribute or item."""
        if isinstance(key, Descriptor):
            key = key.name
        if isinstance(key, str):
            return self._index_of_name(key)
        if not isinstance(key, Integral):
            raise InvalidType(f"Give a column's position, a negative id or a name, not {key!r}.")
        if key >= len(self):
            raise InvalidIndex(f"There is no column {key}: the domain has {len(self)} columns.")
        return int(key)

    def label_of(self, id: int) -> Hashable:
        """The label of the basket item with this id, as the user gave it."""
        return self._items.labels[self._items.ids.index(int(id))]

    def _labels_among(self, ids: Iterable[int]) -> list[Hashable]:
        """The labels of those ids that are basket items."""
        labels, own = self._items.labels, self._items.ids
        return [labels[own.index(id)] for id in ids if id in own]

    def get_metas(self) -> dict[int, Descriptor]:
        """The basket items and the named meta attributes, by id."""
        return {id: self[id] for id in reversed(self.item_ids)} | self.metas

    def meta_id(self, name: str | Descriptor) -> int:
        """The id of the meta attribute or basket item with this name."""
        index = self.index(name)
        if index >= 0:
            raise InvalidKey(
                f"{self[index].name!r} is an ordinary column, not a meta attribute. "
                "domain.index gives its position."
            )
        return index

    def add_meta(self, id: int, descriptor: Descriptor) -> None:
        """Name the meta attribute with this id, which comes from `new_meta_id`."""
        self.check_meta_id(id)
        self.metas[id] = descriptor

    def check_meta_id(self, id: int) -> None:
        """Refuse an id that a meta attribute cannot have."""
        if not isinstance(id, Integral) or id >= 0 or id in self.item_ids:
            raise InvalidValue(
                f"{id!r} cannot be a meta attribute's id, which is negative and no item's. "
                "Get one from new_meta_id()."
            )

    def copy(self) -> Domain:
        """An equal domain that `add_meta` on this one does not reach."""
        twin = object.__new__(Domain)
        vars(twin).update(vars(self), metas=dict(self.metas))
        return twin

    __copy__ = copy

    @cached_property
    def _position_by_name(self) -> dict[str, int]:
        return {variable.name: position for position, variable in enumerate(self)}

    def _index_of_name(self, name: str) -> int:
        if name in self._position_by_name:
            return self._position_by_name[name]
        if name in self._items.item_by_text:
            return int(self._items.ids[self._items.item_by_text[name]])
        names = [each.name for each in (*self, *self.metas.values())]
        position = position_named(names, name)
        if position is None:
            raise InvalidKey(
                f"There is no column, meta attribute or item named {name!r}."
                + suggestion(name, [*self._items.item_by_text, *names])
            )
        return [*range(len(self)), *self.metas][position]


def vocabulary_of(domain: Domain, scheme: Scheme) -> Vocabulary:
    """The items of a domain's columns or, if it has none, of its baskets. They are ranked."""
    if not domain.variables:
        return domain._items.in_orange_order
    return ColumnVocabulary.of(domain, scheme, domain.class_var is not None, domain.metas)


def domain_of(vocabulary: Vocabulary) -> Domain:
    """The domain whose items these are."""
    if not isinstance(vocabulary, ColumnVocabulary):
        return Domain._of(vocabulary)
    features = list(vocabulary.columns)
    class_var = features.pop() if vocabulary.has_class else None
    return Domain(features, class_var, metas=vocabulary.metas)
