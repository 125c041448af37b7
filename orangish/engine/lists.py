"""The one sparse container under rows of data, itemsets and the sides of rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.list_passes import (
    copy_lists,
    count_items,
    normalize_lists,
    recode_lists,
    transpose_lists,
)
from orangish.engine.materialize import make_tuples

Items = NDArray[np.int32]
Counts = NDArray[np.int64]
Positions = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Label = TypeVar("Label")


def _as_offsets(values: Any) -> Counts:
    return np.ascontiguousarray(values, dtype=np.int64)


def _as_items(values: Any) -> Items:
    return np.ascontiguousarray(values, dtype=np.int32)


def offsets_of(sizes: Any) -> Counts:
    """Where each of some consecutive runs starts, and where the last ends."""
    offsets = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def batches(costs: NDArray[Any], most: float) -> list[Counts]:
    """All positions in consecutive runs, each of which costs about `most`, or has just one."""
    starts = np.flatnonzero(starts_run(offsets_of(costs)[:-1] // most))
    return np.split(np.arange(len(costs)), starts[1:])


def pooled(end: int, *choices: Positions) -> tuple[Positions, list[Items]]:
    """The numbers below `end` that some choice has, and each choice as positions among those."""
    is_used = np.zeros(end, np.bool_)
    for chosen in choices:
        is_used[chosen] = True
    place = np.cumsum(is_used, dtype=np.int32) - np.int32(1)
    return np.flatnonzero(is_used), [place[chosen] for chosen in choices]


def ranked(numbers: Positions) -> tuple[Positions, Positions]:
    """The different numbers in ascending order, and each number's position among those."""
    least = int(numbers.min(initial=0))
    if (end := int(numbers.max(initial=0)) - least + 1) > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    distinct, (positions,) = pooled(end, numbers - least if least else numbers)  # with no sorting
    return distinct + least, positions


def pair_keys(firsts: NDArray[Any], width: int, seconds: Any) -> Counts:
    """One number for each pair. NumPy 1 would keep 32 bits here, whatever the type of `width`."""
    keys: Counts = firsts.astype(np.int64, copy=False) * width + seconds
    return keys


def starts_run(values: NDArray[Any]) -> Mask:
    """Which values differ from the one before."""
    differs = np.ones(len(values), np.bool_)
    differs[1:] = values[1:] != values[:-1]
    return differs


@attrs.frozen(eq=False)
class ItemLists:
    """List `i` is `items[offsets[i]:offsets[i + 1]]`, and holds an item at most once.

    Itemsets and sides are ascending; rows of data may be in any order.
    """

    offsets: Counts = attrs.field(converter=_as_offsets)
    items: Items = attrs.field(converter=_as_items)

    @classmethod
    def of(cls, lists: Iterable[Sequence[int]]) -> ItemLists:
        lists = list(lists)
        offsets = offsets_of([len(items) for items in lists])
        return cls(offsets, np.fromiter(chain.from_iterable(lists), np.int32, offsets[-1]))

    @classmethod
    def joined(cls, parts: Sequence[ItemLists]) -> ItemLists:
        if not parts:
            return cls.of([])
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(offsets_of(sizes), np.concatenate([part.items for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: int) -> Items:
        return self.items[self.offsets[position] : self.offsets[position + 1]]

    @property
    def sizes(self) -> Counts:
        return np.diff(self.offsets)

    def owners(self) -> Counts:
        """For each place in `items`, the position of its list."""
        return np.repeat(np.arange(len(self), dtype=np.int64), self.sizes)

    def entries_of(self, positions: Positions) -> Counts:
        """The places in `items` of the lists at these positions, in that order."""
        starts = self.offsets[:-1][positions]
        sizes = self.offsets[1:][positions] - starts
        return np.repeat(starts - offsets_of(sizes)[:-1], sizes) + np.arange(sizes.sum())

    def take(self, positions: Positions) -> ItemLists:
        """The lists at these positions, in that order."""
        starts = self.offsets[:-1][positions]
        sizes = self.offsets[1:][positions] - starts
        offsets = offsets_of(sizes)
        return ItemLists(offsets, copy_lists(self.items, _as_offsets(starts), offsets))

    def item_counts(self, n_items: int = 0) -> Counts:
        """For each item, and for at least so many, the number of lists that hold it."""
        return count_items(self.items, n_items)

    def transposed(self, n_items: int) -> ItemLists:
        """For each item, the positions of the lists that hold it."""
        starts = offsets_of(self.item_counts(n_items))
        return ItemLists(starts, transpose_lists(self.offsets, self.items, starts, None, None)[0])

    def side_by_side(self, other: ItemLists) -> ItemLists:
        """Each list followed by the list at the same position of `other`."""
        turns = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        both = ItemLists.joined([self, other]).take(turns)
        return ItemLists(both.offsets[::2], both.items)

    def recoded(self, new_item: Positions) -> ItemLists:
        """The same lists with `new_item[item]` for each item, less those where it is negative.

        If two items can get the same new one, follow this with `normalized`.
        """
        return ItemLists(*recode_lists(self.offsets, self.items, _as_items(new_item)))

    def only(self, is_kept: Mask) -> ItemLists:
        """The same lists with only some of the items."""
        return (
            self if is_kept.all() else self.recoded(np.where(is_kept, np.arange(len(is_kept)), -1))
        )

    def normalized(self) -> ItemLists:
        """Each list in ascending order, without its repeated and negative items."""
        return ItemLists(*normalize_lists(self.offsets, self.items))

    def meets(self, other: ItemLists) -> Mask:
        """Which lists share an item with the list at the same position of `other`."""
        keys = np.concatenate([each.owners() << 32 | each.items for each in (self, other)])
        keys.sort(kind="stable")
        return np.bincount(keys[~starts_run(keys)] >> 32, minlength=len(self)) > 0

    def tuples(self, labels: Sequence[Label]) -> list[tuple[Label, ...]]:
        """Each list as a tuple of `labels[item]`."""
        return make_tuples(self.offsets, self.items, labels)
