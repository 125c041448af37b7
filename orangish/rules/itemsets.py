"""`Itemsets`: what `get_itemsets` returns."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, TextIO, overload

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.tables import SHOWN_ROWS, NamedColumns, Previewed, size_line
from orangish.common.wording import items_text, shown
from orangish.common.writing import FilePath
from orangish.data.encoding import Examples
from orangish.engine.itemsets.query import FoundSets
from orangish.extras import require
from orangish.items.vocabulary import Vocabulary
from orangish.items.weights import Scale
from orangish.rules.indexing import position_of, positions_of
from orangish.rules.storage.export import export

if TYPE_CHECKING:
    import pandas

IdsAndRows = tuple[tuple[Any, ...], list[int] | None]


@attrs.frozen(eq=False, repr=False)
class Itemsets(Previewed, Sequence[IdsAndRows]):
    """A sequence of ``(ids, rows)``, as in Orange, stored as arrays.

    An id is a basket item's, a column's position, or ``(column, value)``. `rows` lists the rows
    that hold the itemset, or is None without ``store_examples``. An index may also be a slice, a
    mask or a list of positions.

    Attributes
    ----------
    notes : list of str
        What the inducer left out.

    Examples
    --------
    >>> from orangish import AssociationRulesSparseInducer
    >>> itemsets = AssociationRulesSparseInducer().get_itemsets([["gin", "tonic"], ["gin"]])
    >>> itemsets[1]
    ((-3, -2), None)
    >>> itemsets[itemsets.counts > 1].labels()
    [('gin',)]
    """

    _found: FoundSets
    _vocabulary: Vocabulary
    _total: int
    _scale: Scale
    _examples: Examples | None
    notes: list[str]

    @property
    def counts(self) -> NDArray[Any]:
        """For each itemset, the number of rows that hold it, or the sum of their weights."""
        counts: NDArray[Any] = self._found.counts.view()
        counts.flags.writeable = False
        return np.asarray(self._scale.unscaled(counts))

    @property
    def n_examples(self) -> float:
        """The number of rows, or the sum of their weights."""
        total: float = self._scale.unscaled(self._total)
        return total

    @property
    def supports(self) -> NDArray[np.float64]:
        """For each itemset, the share of rows that hold it."""
        return self._found.counts / self._total

    def labels(self) -> list[tuple[Hashable, ...]]:
        """Each itemset as a tuple of its items' labels."""
        return list(self._tuples(self._vocabulary.labels))

    def to_pandas(self) -> pandas.DataFrame:
        """A frame of ``support`` and ``itemsets`` (frozensets), as `association_rules` takes."""
        pd = require("pandas", "to_pandas")
        sets = self._found.frozensets(self._vocabulary.labels)
        return pd.DataFrame({"support": self.supports, "itemsets": sets}, copy=False)

    def save(self, path: FilePath | TextIO) -> None:
        """Export to ``.csv``, ``.xlsx`` or ``.parquet``, or as CSV to a text stream."""
        columns = {"items": self._texts(str), "support": self.supports, "count": self.counts}
        export(columns, path, "itemsets")

    def __len__(self) -> int:
        return len(self._found)

    @overload
    def __getitem__(self, key: int) -> IdsAndRows: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Itemsets: ...
    def __getitem__(self, key: Any) -> IdsAndRows | Itemsets:
        if not isinstance(key, Integral):
            return attrs.evolve(
                self, found=self._found.take(positions_of(key, len(self))), notes=list(self.notes)
            )
        items = self._found.take(np.array([position_of(key, len(self))])).sets()[0].tolist()
        ids = self._vocabulary.ids
        rows = None if self._examples is None else self._examples.rows_with(items)
        return tuple(ids[item] for item in items), rows

    def __iter__(self) -> Iterator[IdsAndRows]:
        ids = self._tuples(self._vocabulary.ids)
        if self._examples is None:
            return ((itemset, None) for itemset in ids)
        items = self._tuples(range(len(self._vocabulary)))
        return zip(ids, map(self._examples.rows_with, items), strict=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Itemsets | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def _tuples(self, names: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
        return chain.from_iterable(self._found.tuples(names))

    def _texts(self, name: Callable[[object], str] = shown) -> NDArray[Any]:
        texts = (items_text(labels, name) for labels in self._tuples(self._vocabulary.labels))
        return np.fromiter(texts, object, len(self))

    def _preview(self) -> tuple[NamedColumns, list[str]]:
        first = self[:SHOWN_ROWS]
        columns = {"support": first.supports, "count": first.counts, "items": first._texts()}
        lines = [size_line(len(self), "itemset"), *self.notes]
        return {name: column.tolist() for name, column in columns.items()}, lines
