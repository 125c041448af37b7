"""Sources with no columns to plan: lists of items, arrays and sparse matrices."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from orangish.errors import FormatError, InvalidValue
from orangish.formats.layouts.onehot import baskets_of_matrix
from orangish.formats.mentions import AS_BASKETS, AS_ONEHOT
from orangish.formats.parsed import Baskets
from orangish.formats.python_lists import encode_lists


def baskets_of_lists(source: Any, threads: int | None, *, guarded: bool) -> Baskets:
    if isinstance(source, Mapping):
        offsets, codes, labels = encode_lists(source.values(), threads=threads)
        return Baskets(offsets, codes, labels, keys=list(source))
    if hasattr(source, "tocsr") or (guarded and is_matrix_of_flags(source)):
        raise FormatError(
            "The matrix has a column for each item, and its 0 and 1 would be mined as items. "
            "Read it with " + AS_ONEHOT + "."
        )
    return Baskets(*encode_lists(source, threads=threads))


def is_matrix_of_flags(source: Any) -> bool:
    is_grid = isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "biuf"
    return hasattr(source, "tocsr") or bool(
        is_grid and source.shape[1] > 1 and source.size and np.isin(source, (0, 1)).all()
    )


def baskets_of_flags(source: Any, names: Sequence[Hashable] | None) -> Baskets:
    """Without `names`, the labels are 0, 1, 2 and so on."""
    try:
        matrix = source if hasattr(source, "tocsr") else np.asanyarray(source)
    except ValueError:
        raise InvalidValue(
            "One-hot rows must all have the same length. For lists of items, use "
            + AS_BASKETS
            + "."
        ) from None
    return baskets_of_matrix(matrix, names)
