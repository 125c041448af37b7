"""When a cell says that its column is in the row, and which columns can be read that way."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.flags import ABSENT_WORDS, PRESENT_WORDS, TRUTH_WORDS, are_zero_or_one
from orangish.engine.lists import Mask
from orangish.items.variables import Descriptor, Discrete, as_number, by_value, numbers_of


def is_present(cell: str | float) -> bool:
    """Whether a known cell is anything but zero, negative or a word for "no"."""
    return not (as_number(cell) <= 0 or str(cell).casefold() in ABSENT_WORDS)


def present_rows(variable: Descriptor, cells: NDArray[Any]) -> Mask:
    """`is_present` for a whole column; false where it is unknown."""
    if isinstance(variable, Discrete):
        return by_value(np.array([*map(is_present, variable.values)], bool), cells, False)
    if cells.dtype.kind == "O":
        return np.array([isinstance(cell, str) and is_present(cell) for cell in cells], bool)
    return cells > 0


def merges_values(variable: Descriptor, cells: NDArray[Any]) -> bool:
    """Whether reading a column as present or absent would make one item of different values.

    Words such as "low" and "high" are different values. Numbers are quantities of one item if
    the column also says that it is absent: by a zero, or by being empty in half of the rows.
    """
    is_held = present_rows(variable, cells)
    held = cells[is_held]
    if not (held != held[:1]).any():
        return False
    if cells.dtype.kind != "f":
        is_discrete = isinstance(variable, Discrete)
        texts = [variable.values[code] for code in np.unique(held)] if is_discrete else set(held)
        words = {text for text in texts if math.isnan(as_number(text))}
        if words:
            return len({"" if word.casefold() in PRESENT_WORDS else word for word in words}) > 1
    return 2 * len(held) > len(cells) and not (numbers_of(variable, cells) <= 0).any()


def is_binary(variable: Descriptor, cells: NDArray[Any]) -> bool:
    """Whether every known cell is 0, 1, true or false.

    Yes and no do not count: in a survey or a vote, "no" is an answer that rules should name.
    """
    if isinstance(variable, Discrete):
        return all(
            as_number(value) in (0, 1) or value.casefold() in TRUTH_WORDS
            for value in variable.values
        )
    return cells.dtype.kind == "f" and are_zero_or_one(cells)
