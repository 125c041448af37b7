"""Pairs that the same customers buy, but in one basket less often than their own habits give."""

from __future__ import annotations

import attrs
import numpy as np

from orangish.common.codes import group
from orangish.engine.counting import count_sets
from orangish.engine.lists import ItemLists, Items, Positions, offsets_of
from orangish.engine.running import Runner
from orangish.engine.sequences.substitutes import (
    dispersion_of,
    likely_substitutes,
    measure_substitutes,
)
from orangish.engine.sequences.timeline import Timeline
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import Vocabulary
from orangish.rules.analysis.customers import Cells, RowFinder
from orangish.rules.analysis.order import as_statistics, normal_tail
from orangish.rules.arrays import as_rules
from orangish.rules.measures import Floats

_GREATEST_LIFT = 0.5  # items that still meet more often than this do not stand in for each other


@attrs.frozen(eq=False)
class Visits:
    """The baskets of the known customers who come back, one customer after another."""

    timeline: Timeline
    calendar: Items

    @classmethod
    def of(cls, rows: Transactions, calendar: Items) -> Visits:
        customers = rows.row_columns["customer"]
        by_customer = ItemLists(*group(customers.codes + 1, len(customers.values) + 1))
        own = by_customer.take(1 + np.flatnonzero(by_customer.sizes[1:] > 1))
        timeline = Timeline(rows.rows.take(own.items), own.offsets, len(rows.vocabulary))
        return cls(timeline, calendar.take(own.items, axis=1))

    def take(self, customers: Positions) -> Visits:
        timeline, events = self.timeline.take(customers)
        return Visits(timeline, self.calendar.take(events, axis=1))

    def substitutes(
        self, items: Items, least_z: float, alpha: float, runner: Runner
    ) -> tuple[Items, dict[str, Floats]]:
        """A line for each pair of these items that passes, and their statistics."""
        dispersion = dispersion_of(self.timeline, self.calendar, runner)
        pairs = likely_substitutes(self.timeline, self.calendar, items, least_z, dispersion, runner)
        statistics = self.statistics(pairs, runner, dispersion)
        passes = statistics["p_value"] <= normal_tail(np.array([least_z]))
        passes &= statistics["adjusted_lift"] <= _GREATEST_LIFT
        # The items of a meal kit make their own baskets bigger, where other items then seem scarce.
        z, lifts = self._without_size(pairs[passes], dispersion, runner)
        passes[passes] = (normal_tail(z) * len(z) <= alpha) & (lifts <= _GREATEST_LIFT)
        return pairs[passes], {name: values[passes] for name, values in statistics.items()}

    def _without_size(self, pairs: Items, dispersion: float, runner: Runner) -> Floats:
        """Each pair's z and lift, had a customer's purchases been dealt out at random."""
        n_baskets, found = np.diff(self.timeline.starts), np.zeros((2, len(pairs)))
        rows = Transactions(self.timeline.events, Vocabulary(range(self.timeline.n_items)))
        rules = as_rules(rows.vocabulary, pairs)

        def vote(some: Positions, cells: Cells) -> None:
            n = n_baskets[cells.units]
            expected = cells.left * cells.right / n
            variances = expected * (n - cells.left) * (n - cells.right) / (n * (n - 1))
            votes = cells.sum((expected - cells.both) / np.sqrt(1 + variances))
            found[1, some] = cells.sum(cells.both) / cells.sum(expected).clip(1e-9)
            found[0, some] = votes / np.sqrt(
                dispersion * cells.sum(variances / (1 + variances)) + 1e-9
            )

        RowFinder(rows, rules.used_items(), self.timeline.sequence_of).for_rules(
            vote, rules, runner
        )
        return found

    def statistics(
        self, pairs: Items, runner: Runner, dispersion: float | None = None
    ) -> dict[str, Floats]:
        dispersion = dispersion or dispersion_of(self.timeline, self.calendar, runner)
        z, lacking = measure_substitutes(self.timeline, self.calendar, pairs, dispersion, runner)
        sets = ItemLists(offsets_of(np.full(len(pairs), 2)), np.sort(pairs).ravel())
        n_visits = count_sets(self.timeline.events, None, sets, runner).astype(float)
        return as_statistics(n_visits, n_visits + lacking, normal_tail(z)) | {"n_visits": n_visits}
