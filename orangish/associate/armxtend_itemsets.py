"""A frame of frequent itemsets, checked and indexed for `association_rules`."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any, NoReturn

import numpy as np

from orangish.engine.interruptible_sort import stable_order
from orangish.engine.itemsets.query import RESULT_LIMIT, FoundSets, LimitExceeded
from orangish.engine.lists import Counts, ItemLists, Mask, pair_keys
from orangish.engine.rules.generation import RuleQuery, indexed, split_indexed
from orangish.engine.running import Runner
from orangish.errors import InvalidKey, InvalidType, InvalidValue, TooManyResults
from orangish.rules.bounds import least_confidence
from orangish.rules.measures import Floats
from orangish.rules.storage.frames import as_frozensets, ascending_lists, read_supports

_WHOLE = 2.0**62  # the engine takes counts, so a support becomes so many parts of this
_MOST_ITEMS = 64  # in an itemset whose subsets are all in the frame


class _MissingSubset(InvalidKey, InvalidValue):
    """mlxtend raises a KeyError here."""


class FrameItemsets:
    """The itemsets of a frame as frozensets, as ascending lists of items, and in an index."""

    def __init__(self, df: Any) -> None:
        _check_columns(df)
        self.sets = as_frozensets(df["itemsets"].to_numpy(), "itemsets")
        self.supports, self.error = read_supports(df["support"].to_numpy(), "support")
        self.lists, self.labels = ascending_lists(self.sets)
        least = self.supports.min(initial=1, where=self.supports > 0)
        self.error = max(self.error, 2 / _WHOLE / least)
        counts = np.rint(self.supports * _WHOLE).astype(np.int64)
        self._index, self._nodes = indexed(FoundSets(self.lists, counts))
        self._row_of = np.full(len(self._index.tree) + 1, -1)  # the last is for the empty set
        self._row_of[self._nodes] = np.arange(len(df))
        self._check_repeats()

    def rules(
        self,
        keep: Callable[[Floats, Floats, Floats], Mask],
        thresholds: Mapping[str, float],
        *,
        has_unknowns: bool = False,
    ) -> Counts:
        """The frame's rows of each rule's left, right and whole, longest left first.

        `keep` judges the supports of those three. It must imply the `thresholds` on measures, which
        only cut the search. With unknown cells, an itemset may have more support than its subset.
        """

        def kept(left: Counts, right: Counts, both: Counts) -> Mask:
            is_impossible = np.minimum(left, right) < both * (1 - self.error)  # reported below
            return keep(left / _WHOLE, right / _WHOLE, both / _WHOLE) | is_impossible

        def floor(counts: Counts) -> Floats:
            return least_confidence(thresholds, counts / _WHOLE, 100 * self.error)

        def refuse(_: ItemLists) -> NoReturn:
            raise self._missing_subset()

        sizes, anywhere = self.lists.sizes, np.ones(len(self.labels), np.bool_)
        if 2 ** int(sizes.max(initial=0)) - 1 > len(sizes):
            raise self._missing_subset()
        query = RuleQuery(0, anywhere, anywhere, RESULT_LIMIT, keep=kept, floor=floor)
        wholes = self._nodes[(sizes > 1) & (self._row_of[self._nodes] == np.arange(len(sizes)))]
        try:
            found = split_indexed(self._index, wholes, query, refuse, Runner())
        except LimitExceeded:
            raise too_many_rules() from None
        rows: Counts = self._row_of[np.stack([found.left, found.right, found.whole])]
        rows = rows[:, stable_order([pair_keys(rows[2], _MOST_ITEMS, -sizes[rows[0]])])]
        if not has_unknowns:
            self._check_subset_supports(rows)
        return rows

    def _missing_subset(self) -> _MissingSubset:
        present = set(self.sets)
        labels, missing = next(
            (labels, subset)
            for labels in map(self._labels_of, range(len(self.sets)))
            for n in range(1, len(labels))
            for subset in combinations(labels, n)
            if frozenset(subset) not in present
        )
        return _MissingSubset(
            f"df has the itemset {labels} but not its subset {list(missing)}, whose support the "
            "metrics need. Pass all frequent itemsets, not only closed, maximal or filtered "
            "ones, or use support_only=True."
        )

    def _labels_of(self, row: int) -> list[Any]:
        return [self.labels[item] for item in self.lists[row]]

    def _check_repeats(self) -> None:
        other = self.supports[self._row_of[self._nodes]]
        differs = abs(other - self.supports) > self.error * other
        if differs.any():
            row = int(differs.argmax())
            raise InvalidValue(
                f"df gives the itemset {self._labels_of(row)} two supports, {self.supports[row]} "
                f"and {other[row]}. Pass the itemsets of one run."
            )

    def _check_subset_supports(self, rules: Counts) -> None:
        is_rarer = self.supports[rules[:2]] < self.supports[rules[2]] * (1 - 2 * self.error)
        if is_rarer.any():
            side, rule = np.argwhere(is_rarer)[0]
            raise InvalidValue(
                f"df gives the itemset {self._labels_of(rules[2, rule])} a higher support than its "
                f"subset {self._labels_of(rules[side, rule])}. Pass the itemsets of one run."
            )


def too_many_rules() -> TooManyResults:
    return TooManyResults(
        f"These itemsets give more than {RESULT_LIMIT:,} rules to weigh. Raise min_threshold, or "
        "mine with a higher support or a smaller max_size."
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
