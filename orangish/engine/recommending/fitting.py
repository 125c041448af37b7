"""From baskets to weighted rules with one or two items on the left."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.engine.interruptible_sort import stable_order
from orangish.engine.lists import Counts, ItemLists, Items, batches, offsets_of, starts_run
from orangish.engine.recommending.history import Histories
from orangish.engine.recommending.offers import Offers, Pairs
from orangish.engine.recommending.regression import Cooccurrences, Regressions
from orangish.engine.running import Runner

Floats = NDArray[np.float64]

_PAIR_PENALTY = 3  # times that of an item
_MOST_COOCCURRENCES = 1e9  # beyond which the largest rows are not learnt from
_ALWAYS_LEARNT, _NEVER_LEARNT = 100, 3000  # features in a row, whatever that budget says
_WORK_PER_TASK = 1 << 21
_FEWEST_FEATURES = 60  # for an item with few rows. Common items get one for each of theirs


@attrs.frozen(eq=False)
class WeightedRules:
    """Rules by their feature, as `Offers` takes them. Counts are over all rows."""

    partners: ItemLists
    targets: ItemLists
    weights: NDArray[np.float32]
    n_both: Items
    n_with_feature: Counts
    n_rows: int
    popularity: float = 0  # an item's score starts from this times its share of the rows

    @property
    def bases(self) -> NDArray[np.float32]:
        shares = self.n_with_feature[: len(self.partners)] / self.n_rows
        return (self.popularity * shares).astype(np.float32)

    def offers(self, histories: Histories | None = None) -> Offers:
        counts = self.n_with_feature[: len(self.partners)]
        # Later items win ties, since in Orange's order those were met first.
        best_sellers = np.argsort(counts, kind="stable")[::-1][: np.count_nonzero(counts)]
        return Offers(
            Pairs(self.partners),
            self.targets,
            self.weights,
            self.bases,
            best_sellers.astype(np.int32),
            histories,
            self.popularity,
        )


def members_of(partners: ItemLists) -> Items:
    """The two items of each feature, which for a single item are the same."""
    items = np.arange(len(partners))
    return np.column_stack([np.r_[items, partners.owners()], np.r_[items, partners.items]]).astype(
        np.int32
    )


def partners_in(pairs: NDArray[Any], n_items: int) -> ItemLists:
    """`pairs` has a row of two ascending items for each, and is sorted."""
    return ItemLists(offsets_of(np.bincount(pairs[:, 0], minlength=n_items)), pairs[:, 1])


class Problem:
    """The regressions of some weighted rows, which can be solved for several penalties."""

    def __init__(
        self,
        rows: ItemLists,
        row_weights: Floats,
        partners: ItemLists,
        runner: Runner,
        customers: Items | None = None,
    ) -> None:
        """A row with no customer, -1, has a buyer of its own."""
        self._buyers = np.arange(1, len(rows) + 1, dtype=np.int32)
        if customers is not None and customers.max() >= 0:
            order = group(customers + 1, customers.max() + 2)[1]
            rows, row_weights, customers = rows.take(order), row_weights[order], customers[order]
            self._buyers = np.cumsum(starts_run(customers) | (customers < 0), dtype=np.int32)
        self._partners, self._runner, pairs = partners, runner, Pairs(partners)
        offsets = offsets_of(pairs.count_or_write(rows))
        features = np.empty(offsets[-1], np.int32)
        pairs.count_or_write(rows, features)
        self._counts = np.bincount(features, minlength=len(partners) + len(partners.items))
        self._by_rank = np.argsort(-self._counts, kind="stable")
        self._rows = ItemLists(offsets, np.argsort(self._by_rank)[features]).normalized()
        self._rows_by_feature = self._rows.transposed(len(self._counts))
        sizes = self._rows.sizes
        self._row_weights = np.where(sizes <= _largest_affordable(sizes), row_weights, 0.0)
        self._own_weights = self._sums(self._row_weights)
        self._costs = self._sums(sizes).astype(np.int64)
        self.lower, self.lower_weights = self._lower_triangle()

    def _sums(self, by_row: NDArray[Any]) -> Floats:
        return np.bincount(
            self._rows.items, by_row.repeat(self._rows.sizes), len(self._counts)
        ).astype(float)

    def _cooccurrences(self) -> Cooccurrences:
        return Cooccurrences(self._rows, self._rows_by_feature, self._row_weights, self._buyers)

    def _lower_triangle(self) -> tuple[ItemLists, NDArray[np.float32]]:
        costs = self._sums(self._rows.sizes * (self._row_weights > 0)).astype(np.int64)
        rooms = np.minimum(costs, np.arange(len(costs)))

        def start() -> Callable[[Counts], tuple[NDArray[Any], ...]]:
            cooccurrences = self._cooccurrences()
            return lambda run: cooccurrences.lower_lines(run[0], run[-1] + 1, rooms[run].sum())

        parts = self._runner.map(start, batches(costs, _WORK_PER_TASK), "Counting pairs")
        sizes, others, weights = map(np.concatenate, zip(*parts, strict=True))
        return ItemLists(offsets_of(sizes), others), weights

    def commonest_pairs(self, n: int, least_weight: float) -> NDArray[Any]:
        """Of a problem with no pairs among its features, as `partners_in` takes them."""
        common = np.flatnonzero(self.lower_weights >= least_weight)
        common = common[np.argsort(-self.lower_weights[common], kind="stable")[:n]]
        owners = np.searchsorted(self.lower.offsets, common, side="right") - 1
        pairs = np.sort(self._by_rank[np.column_stack([owners, self.lower.items[common]])], axis=1)
        return np.asarray(pairs[np.lexsort(pairs.T[::-1])])

    def solve(self, penalty: float, dropout: float, most_features: int) -> WeightedRules:
        """`dropout` is the share of a feature's own weight that joins its penalty (Steck, 2020)."""
        members = members_of(self._partners)[self._by_rank]
        is_pair = members[:, 0] != members[:, 1]
        own = self._own_weights
        diagonal = own + (penalty + dropout * own) * np.where(is_pair, _PAIR_PENALTY, 1)
        targets = np.flatnonzero(~is_pair & (own > 0)).astype(np.int32)
        widths = self._rows_by_feature.sizes[targets].clip(_FEWEST_FEATURES).clip(max=most_features)
        widths = np.minimum(widths, self._costs[targets])

        def start() -> Callable[[Counts], tuple[NDArray[Any], ...]]:
            lower = self.lower, self.lower_weights
            regressions = Regressions(
                self._cooccurrences(), *lower, diagonal, members, most_features
            )
            return lambda run: regressions.fit(targets[run], widths[run])

        tasks = batches(self._costs[targets] + 4 * widths**2, 4 * _WORK_PER_TASK)
        parts = self._runner.map(start, tasks, "Weighing rules")
        sizes, lefts, weights, n_both = map(np.concatenate, zip(*parts, strict=True))
        lefts, rights = self._by_rank[lefts], members[targets, 0].repeat(sizes)
        order = stable_order([lefts * len(self._partners) + rights])
        by_feature = ItemLists(offsets_of(np.bincount(lefts, minlength=len(own))), rights[order])
        return WeightedRules(
            self._partners, by_feature, weights[order], n_both[order], self._counts, len(self._rows)
        )


def _largest_affordable(sizes: Counts) -> int:
    """The work and memory grow with the square of a row's size, and its evidence does not."""
    ordered = np.sort(sizes).astype(float)
    n_affordable = np.count_nonzero(np.cumsum(ordered**2) <= _MOST_COOCCURRENCES)
    return int(min(max(ordered[:n_affordable].max(initial=0), _ALWAYS_LEARNT), _NEVER_LEARNT))
