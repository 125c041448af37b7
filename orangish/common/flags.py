"""The cells that say whether an item is in a row."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

TRUTH_WORDS = frozenset(["true", "t", "false", "f"])
PRESENT_WORDS = frozenset(["true", "t", "yes", "y", "x", "\u2713", "\u2714"])
ABSENT_WORDS = frozenset(["false", "f", "no", "n"])
FLAGS = PRESENT_WORDS | ABSENT_WORDS | {"0", "1", "0.0", "1.0", "0,0", "1,0"}


def are_flags(cells: Iterable[str]) -> bool:
    return all(not cell or cell.casefold() in FLAGS or _is_zero_or_one(cell) for cell in cells)


def _is_zero_or_one(cell: str) -> bool:
    """In another notation, such as NumPy's `1.000e+00`. A code such as `01` is not."""
    try:
        return float(cell) in (0, 1) and not (len(cell) > 1 and cell.isdigit())
    except ValueError:
        return False


def are_zero_or_one(numbers: NDArray[Any]) -> bool:
    """Whether that is true of all that are not NaN."""
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())
