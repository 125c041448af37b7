"""mlxtend's `TransactionEncoder`."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.labels import sorted_labels
from orangish.common.memory import within_memory
from orangish.engine.lists import ItemLists, offsets_of
from orangish.errors import InvalidAttribute, InvalidKey, InvalidValue
from orangish.extras import require
from orangish.formats.python_lists import encode_lists
from orangish.frequent_patterns.messages import NOT_FITTED
from orangish.frequent_patterns.onehot import rows_of

Baskets = Iterable[Iterable[Hashable]]


class _NotFitted(InvalidAttribute, InvalidValue):
    """mlxtend raises an AttributeError here."""


def _encoded(X: Baskets) -> tuple[ItemLists, list[Hashable]]:
    """Elsewhere "" is no item. Here it is one, since scripts go on to drop its column by name."""
    if isinstance(X, Iterator):
        X = [list(each) if isinstance(each, Iterator) else each for each in X]
    offsets, codes, labels = encode_lists(X)
    rows = ItemLists(offsets, codes)
    has_empty = [
        isinstance(basket, Collection)
        and len(basket) > size
        and any(isinstance(x, str) and not x for x in basket)
        for basket, size in zip(X, rows.sizes.tolist(), strict=False)
    ]
    if not any(has_empty):
        return rows, list(labels)
    empties = ItemLists(offsets_of(has_empty), np.full(sum(has_empty), len(labels)))
    return rows.side_by_side(empties), [*labels, ""]


@within_memory
class TransactionEncoder:
    """Turns lists of items into a one-hot array. The inducers need no such step.

    Attributes
    ----------
    columns_ : list
        The items, sorted. None and NaN are no items.
    columns_mapping_ : dict
        Each item's position.

    Examples
    --------
    >>> encoder = TransactionEncoder()
    >>> encoder.fit_transform([["tonic", "gin"], ["gin"]]).tolist(), encoder.columns_
    ([[True, True], [True, False]], ['gin', 'tonic'])
    """

    columns_: list[Hashable]
    columns_mapping_: dict[Hashable, int]
    _as_frame = False

    def fit(self, X: Baskets, y: object = None) -> Self:
        """Learn the items."""
        self.columns_ = sorted_labels(_encoded(X)[1])
        self.columns_mapping_ = {label: place for place, label in enumerate(self.columns_)}
        return self

    def transform(self, X: Baskets, sparse: bool = False) -> Any:
        """A row of True and False for each basket; with `sparse`, as a SciPy CSR matrix."""
        if not hasattr(self, "columns_"):
            raise _NotFitted(NOT_FITTED + " Call fit first.")
        rows, labels = _encoded(X)
        if unseen := [label for label in labels if label not in self.columns_mapping_]:
            raise InvalidKey(f"The item {unseen[0]!r} was not in the data that fit saw.")
        rows = rows.recoded(np.array([self.columns_mapping_[each] for each in labels], np.int32))
        shape = len(rows), len(self.columns_)
        if sparse:
            from scipy.sparse import csr_matrix

            return csr_matrix(
                (np.ones(len(rows.items), bool), rows.items, rows.offsets), shape
            ).sorted_indices()
        cells = np.zeros(shape, bool)
        cells[rows.owners(), rows.items] = True
        if self._as_frame:
            return require("pandas", "set_output").DataFrame(
                cells, columns=self.columns_, copy=False
            )
        return cells

    def fit_transform(self, X: Baskets, sparse: bool = False) -> Any:
        """`fit`, then `transform`."""
        baskets = list(X)
        return self.fit(baskets).transform(baskets, sparse)

    def inverse_transform(self, array: Any) -> list[list[Hashable]]:
        """The lists of items again."""
        cells = np.asarray(array.toarray() if hasattr(array, "toarray") else array, bool)
        return list(map(list, rows_of(cells).tuples(self.columns_)))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """`columns_` as an array."""
        return np.fromiter(self.columns_, object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """It has none. With this, scikit-learn can clone it."""
        return {}

    def set_output(self, *, transform: Literal["default", "pandas"] | None = None) -> Self:
        """With ``"pandas"``, `transform` gives a frame."""
        if transform is not None:
            self._as_frame = checks.one_of("default", "pandas")("transform", transform) == "pandas"
        return self
