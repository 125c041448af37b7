"""mlxtend's `TransactionEncoder`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.labels import sorted_labels
from orangish.common.memory import within_memory
from orangish.engine.lists import ItemLists
from orangish.errors import InvalidKey, InvalidValue
from orangish.extras import require
from orangish.formats.python_lists import encode_lists
from orangish.frequent_patterns.onehot import rows_of

Baskets = Iterable[Iterable[Hashable]]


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
        self.columns_ = sorted_labels(encode_lists(X)[2])
        self.columns_mapping_ = {label: place for place, label in enumerate(self.columns_)}
        return self

    def transform(self, X: Baskets, sparse: bool = False) -> Any:
        """A row of True and False for each basket; with `sparse`, as a SciPy CSR matrix."""
        if not hasattr(self, "columns_"):
            raise InvalidValue("Call fit first.")
        offsets, codes, labels = encode_lists(X)
        if unseen := [label for label in labels if label not in self.columns_mapping_]:
            raise InvalidKey(f"The item {unseen[0]!r} was not in the data that fit saw.")
        rows = ItemLists(
            offsets, np.array([self.columns_mapping_[each] for each in labels], np.int32)[codes]
        )
        shape = len(rows), len(self.columns_)
        if sparse:
            from scipy.sparse import csr_matrix

            return csr_matrix(
                (np.ones(len(codes), bool), rows.items, offsets), shape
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

    def set_output(self, *, transform: Literal["default", "pandas"] | None = None) -> Self:
        """With ``"pandas"``, `transform` gives a frame."""
        if transform is not None:
            self._as_frame = checks.one_of("default", "pandas")("transform", transform) == "pandas"
        return self
