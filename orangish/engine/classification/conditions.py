"""Conditions on columns of codes, and the rows that meet them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items, Positions, offsets_of
from orangish.engine.segments import lay_out_segments

Bits = NDArray[np.uint64]
Codes = NDArray[np.int32]  # by column and row; negative where a cell is unknown

ALWAYS = 0  # the condition that every row meets, with which short bodies are padded

_CELLS_AT_ONCE = 1 << 24


@attrs.frozen
class Condition:
    """The column's code is from `low` to `high`, and among the `members` if there are any."""

    column: int
    low: int
    high: int
    members: tuple[int, ...] = ()

    @classmethod
    def of(cls, column: int, codes: Iterable[int]) -> Condition:
        own = tuple(sorted(set(codes)))
        return cls(column, own[0], own[-1], () if len(own) > own[-1] - own[0] else own)

    @property
    def codes(self) -> Sequence[int]:
        return self.members or range(self.low, self.high + 1)


@attrs.frozen(eq=False)
class TrainingRows:
    """Rows as bitsets, sorted by class. Bodies number the conditions from 1, after `ALWAYS`."""

    bits: Bits  # by condition and word
    starts: Counts  # each class's first word, then the end
    class_sizes: Counts

    @classmethod
    def of(cls, codes: Codes, classes: Positions, conditions: Sequence[Condition]) -> TrainingRows:
        sizes = np.bincount(classes)
        starts, bits = lay_out_segments(sizes)
        places = np.empty(len(classes), np.int64)
        places[np.argsort(classes, kind="stable")] = bits
        return cls(_bitsets(codes, places, int(starts[-1]), conditions), starts, sizes)


def matches(codes: Codes, conditions: Sequence[Condition], bodies: Items) -> list[ItemLists]:
    """The bodies that hold each row, ascending, for one run of rows after another."""
    parts = []
    step = max(64, _CELLS_AT_ONCE // max(len(bodies), 1))
    for start in range(0, codes.shape[1], step):
        part = codes[:, start : start + step]
        n_rows = part.shape[1]
        bits = _bitsets(part, np.arange(n_rows), -(-n_rows // 64), conditions)
        held = np.bitwise_and.reduce(bits[bodies], axis=1).astype("<u8").view(np.uint8)
        rows, found = np.nonzero(np.unpackbits(held, axis=1, bitorder="little").view(bool).T)
        parts.append(ItemLists(offsets_of(np.bincount(rows, minlength=n_rows)), found))
    return parts


def _bitsets(codes: Codes, places: Counts, n_words: int, conditions: Sequence[Condition]) -> Bits:
    """A bitset for `ALWAYS` and for each condition, in which row `i` is bit `places[i]`."""
    bits = np.empty((len(conditions) + 1, n_words), np.uint64)
    placed = np.full(64 * n_words, -1, np.int32)

    def packed(own: Condition) -> Bits:
        meets = (
            np.isin(placed, own.members)
            if own.members
            else (own.low <= placed) & (placed <= own.high)
        )
        return np.packbits(meets, bitorder="little").view("<u8")

    placed[places] = 0
    bits[ALWAYS] = packed(Condition(0, 0, 0))
    column = None
    for number, condition in enumerate(conditions, 1):
        if condition.column != column:
            column = condition.column
            placed[places] = codes[column]
        bits[number] = packed(condition)
    return bits
