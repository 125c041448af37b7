"""A frame of frequent itemsets, checked and indexed for `association_rules`."""

from __future__ import annotations

import reprlib
from itertools import chain, combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.labels import label_order
from orangish.engine.lists import Counts, ItemLists, offsets_of
from orangish.engine.rules.matching import ABSENT, Trie
from orangish.errors import InvalidType, InvalidValue

_FLOAT64_ERROR = 1e-13  # enough for supports that were saved with 15 digits


class FrameItemsets:
    """The itemsets of a frame as frozensets, as ascending lists of items, and in a prefix tree."""

    def __init__(self, df: Any) -> None:
        _check_columns(df)
        self.sets = np.fromiter(map(_as_frozenset, df["itemsets"].to_numpy()), object, len(df))
        self.supports, self.error = _read_supports(df["support"].to_numpy())
        self.labels = sorted(frozenset().union(*self.sets), key=label_order)
        self.lists = _ascending_lists(self.sets, self.labels)
        self._tree = Trie.of(self.lists, len(self.labels))
        self._row_of = np.full(len(self._tree) + 1, ABSENT)  # the last is for ABSENT itself
        self._row_of[self._tree.ends] = np.arange(len(df))
        self._check_repeats()

    def subset_rows(self, wholes: Counts, size: int) -> Counts:
        """For itemsets of one size, the frame's row of the subset with each bit mask, or ABSENT."""
        items = self.lists.take(wholes).items.reshape(-1, size)
        nodes = np.zeros((len(wholes), 1), np.int64)
        for place in range(size):
            nodes = np.hstack([nodes, self._tree.children(nodes, items[:, place, None])])
        rows = self._row_of[nodes]
        self._check_subset_supports(wholes, rows)
        return rows

    def missing_subset(self, whole: int) -> InvalidValue:
        present = set(self.sets)
        labels = self._labels_of(whole)
        subsets = chain.from_iterable(combinations(labels, n) for n in range(1, len(labels)))
        missing = next(subset for subset in subsets if frozenset(subset) not in present)
        return InvalidValue(
            f"df has the itemset {labels} but not its subset {list(missing)}, whose support the "
            "metrics need. Pass all frequent itemsets, not only closed, maximal or filtered "
            "ones, or use support_only=True."
        )

    def _labels_of(self, row: int) -> list[Any]:
        return [self.labels[item] for item in self.lists[row]]

    def _check_repeats(self) -> None:
        other = self.supports[self._row_of[self._tree.ends]]
        differs = abs(other - self.supports) > self.error * other
        if differs.any():
            row = int(differs.argmax())
            raise InvalidValue(
                f"df gives the itemset {self._labels_of(row)} two supports, {self.supports[row]} "
                f"and {other[row]}. Pass the itemsets of one run."
            )

    def _check_subset_supports(self, wholes: Counts, rows: Counts) -> None:
        least = self.supports[wholes, None] * (1 - self.error)
        is_rarer = (rows != ABSENT) & (self.supports[rows] < least)
        if is_rarer.any():
            whole, mask = np.argwhere(is_rarer)[0]
            raise InvalidValue(
                f"df gives the itemset {self._labels_of(wholes[whole])} a higher support than its "
                f"subset {self._labels_of(rows[whole, mask])}. Pass the itemsets of one run."
            )


def _check_columns(df: Any) -> None:
    if not hasattr(df, "columns"):
        raise InvalidType(
            "df must be a data frame with the columns 'support' and 'itemsets', not "
            f"{type(df).__name__}. Itemsets.to_pandas() makes one."
        )
    if any(list(df.columns).count(name) != 1 for name in ("support", "itemsets")):
        raise InvalidValue(
            "df needs one column 'support' and one column 'itemsets', but has "
            f"{reprlib.repr(list(df.columns))}. get_itemsets(data).to_pandas() gives them."
        )


def _as_frozenset(itemset: Any) -> frozenset[Any]:
    if isinstance(itemset, str | bytes):
        raise InvalidValue(
            f"df['itemsets'] holds the text {itemset!r} in place of a set of items, as happens "
            "when a frame is read back from CSV. Turn each into a frozenset first."
        )
    try:
        return frozenset(itemset)
    except TypeError:
        raise InvalidValue(
            f"df['itemsets'] must hold sets of items, not {reprlib.repr(itemset)}."
        ) from None


def _read_supports(column: NDArray[Any]) -> tuple[NDArray[np.float64], float]:
    """The supports, and how far rounding may have moved them, relative to their size."""
    try:
        supports = column.astype(float)
    except (TypeError, ValueError) as error:
        raise InvalidValue(f"df['support'] must hold numbers: {error}.") from None
    wrong = supports[~((supports >= 0) & (supports <= 1 + _FLOAT64_ERROR))]
    if len(wrong):
        raise InvalidValue(
            f"df['support'] must hold shares of the rows, from 0 to 1, not {wrong[0]}. "
            "Divide counts by the number of rows."
        )
    precision = float(np.finfo(column.dtype).eps) if column.dtype.kind == "f" else 0
    return supports, max(_FLOAT64_ERROR, 2 * precision)


def _ascending_lists(sets: NDArray[Any], labels: list[Any]) -> ItemLists:
    item_of = {label: item for item, label in enumerate(labels)}
    sizes = np.fromiter(map(len, sets), np.int64, len(sets))
    items = np.fromiter(map(item_of.__getitem__, chain.from_iterable(sets)), np.int64)
    return ItemLists(offsets_of(sizes), items).normalized()
