"""`Itemsets`: what `get_itemsets` returns."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.memory import within_memory
from orangish.common.wording import items_text, shown
from orangish.data.arguments import Rows, as_table
from orangish.data.degrees import refuse_unread_degrees
from orangish.data.examples import Examples
from orangish.data.matching import graded
from orangish.engine.itemsets.query import FoundSets
from orangish.engine.running import Runner
from orangish.extras import require
from orangish.items.degrees import nested
from orangish.rules.analysis.customers import customers_and_revenue
from orangish.rules.counted_sets import CountedSets

if TYPE_CHECKING:
    import pandas

IdsAndRows = tuple[tuple[Any, ...], list[int] | None]


@within_memory
@attrs.frozen(eq=False, repr=False, slots=False)
class Itemsets(CountedSets[IdsAndRows]):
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

    _examples: Examples | None = None

    noun = "itemset"

    def labels(self) -> list[tuple[Hashable, ...]]:
        """Each itemset as a tuple of its items' labels."""
        return list(self._tuples(self.vocabulary.labels))

    def to_pandas(self) -> pandas.DataFrame:
        """A frame of ``support`` and ``itemsets`` (frozensets), as `association_rules` takes."""
        pd = require("pandas", "to_pandas")
        sets = self.found.frozensets(self.vocabulary.labels)
        return pd.DataFrame(
            {"support": self.supports, "itemsets": sets, **self._statistics}, copy=False
        )

    def evaluate(self, data: Rows, *, threads: int | None = None) -> Itemsets:
        """The same itemsets counted on other data, with its `n_customers` and `revenue`."""
        runner, sets = Runner.checked(threads), self.found.sets()
        store = as_table(data).store
        if self.counts.dtype.kind == "f" and not self.vocabulary.columns:
            refuse_unread_degrees(data, store)
        rows = nested(graded(self.vocabulary, store), runner)
        found, statistics = (
            FoundSets(sets, rows.count(sets, runner)),
            customers_and_revenue(sets, rows, runner),
        )
        return Itemsets(found, self.vocabulary, rows.total, [], rows.scale, statistics)

    def exported(self, name: Callable[[object], str] = shown) -> dict[str, NDArray[Any]]:
        texts = (items_text(labels, name) for labels in self._tuples(self.vocabulary.labels))
        items = np.fromiter(texts, object, len(self))
        return {"items": items, "support": self.supports, "count": self.counts}

    def __iter__(self) -> Iterator[IdsAndRows]:
        ids = self._tuples(self.vocabulary.ids)
        if self._examples is None:
            return ((itemset, None) for itemset in ids)
        items = self._tuples(range(len(self.vocabulary)))
        return zip(ids, map(self._examples.rows_with, items), strict=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Itemsets | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def _tuples(self, names: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
        return chain.from_iterable(self.found.tuples(names))
