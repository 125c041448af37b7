"""The section `together` for a numeric outcome: conditions that go with an unusual mean.

A subgroup is kept as a rule with a half of the outcome on its right, the upper one if its mean is
high. So it has four counts like any other, and its mean is a statistic.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial

import attrs
import numpy as np

from orangish.common.wording import counted
from orangish.engine.lists import ItemLists, Positions, ranked
from orangish.engine.significance.means import Floats, mean_interval
from orangish.engine.significance.subgroups import (
    FEWEST_ROWS,
    MOST_ITEMS,
    RowsByItem,
    SubgroupQuery,
    subgroups,
)
from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import Vocabulary
from orangish.rules import AssociationRules
from orangish.rules.analysis.evaluation import measured_on
from orangish.rules.arrays import RuleArrays
from orangish.rules.tested import SignificanceTest

_RULES_PER_FINDING = 20


def unusual_means(search: Search) -> Section:
    return search.section(partial(_subgroups, search))


def _subgroups(search: Search, level: Level) -> AssociationRules:
    setting, inducer = search.setting_at(level), search.inducer_at(level)
    rows, outcome = setting.kept, level.data.outcome
    assert outcome is not None
    # A customer's rows are alike, so only one of them is evidence.
    units, shuffled = _units(rows), np.random.default_rng(0).permutation(len(rows))
    tested = np.sort(shuffled[np.unique(units[shuffled], return_index=True)[1]])
    least = math.ceil(inducer.min_count or 0)
    query = SubgroupQuery(
        setting.constraints.on_left,
        level.asked_items(rows.vocabulary),
        _RULES_PER_FINDING * search.k,
        min(inducer.max_left or MOST_ITEMS, MOST_ITEMS),
        max(FEWEST_ROWS, least if len(tested) == len(rows) else 0),
        inducer.alpha,
        _gaps(rows.vocabulary),
    )
    found = subgroups(rows.rows.take(tested), outcome[tested], query)
    by_item = RowsByItem(rows.rows, len(rows.vocabulary))
    members = (np.flatnonzero(by_item.mask(each)) for each in found.sets)
    statistics = _statistics(outcome, units if len(tested) < len(rows) else None, members)
    statistics["p_value"] = np.exp(found.log_p)
    halves = rows.vocabulary.class_items()
    sides = ItemLists.of([halves[:1], halves[-1:], *found.sets])
    lefts, rights = np.arange(2, len(sides)), np.array(found.are_high, np.int64)
    arrays = RuleArrays(rows.vocabulary, sides, lefts, rights, lefts, lefts, lefts, 0)
    arrays = measured_on(arrays, rows, inducer.runner())
    # The test saw rounded outcomes, and a few extreme ones can pull the mean the other way.
    agrees = (statistics["mean"] > statistics["baseline_mean"]) == found.are_high
    kept = np.flatnonzero(agrees & (arrays.n_applies_left >= least))
    test = SignificanceTest(
        kind="subgroup",
        alpha=inducer.alpha,
        by="explained",
        by_customer=len(tested) < len(rows),
        outcome=rows.vocabulary.columns[-1].name,
        max_left=query.max_size,
        n_tests=found.n_combined[0],
    )
    notes = [
        f"Only the {n:,} conditions that say most alone were tried in {name}."
        for n, name in zip(found.n_combined[1:], ("pairs", "threes"), strict=False)
        if n < found.n_combined[0]
    ]
    if not len(kept):
        among = counted(len(tested), "customer" if test.by_customer else "row")
        notes.insert(0, f"Among {among}, no subgroup's mean {test.outcome!r} is beyond chance.")
    arrays = attrs.evolve(arrays, statistics=statistics).take(kept).passing(test)
    return AssociationRules.from_arrays(arrays, notes).top(len(kept), test.by)


def _gaps(vocabulary: Vocabulary) -> dict[int, int]:
    gaps = [vocabulary.item_of_cell(each.name, None) for each in vocabulary.columns]
    columns = enumerate(vocabulary.column_of_item.tolist())
    return {item: gaps[column] for item, column in columns if gaps[column] >= 0}


def _units(rows: Transactions) -> Positions:
    """A number for each row, which it shares only with its customer's other rows."""
    own, customers = np.arange(len(rows)), rows.row_columns.get("customer")
    return (
        own
        if customers is None
        else ranked(np.where(customers.codes < 0, own, len(own) + customers.codes))[1]
    )


def _statistics(
    outcome: Floats, units: Positions | None, subgroups: Iterable[Positions]
) -> dict[str, Floats]:
    def figures(members: Positions) -> tuple[float, ...]:
        own = outcome.take(members)
        return len(own), own.mean(), *mean_interval(own, None if units is None else units[members])

    n, means, lows, highs = np.reshape(list(map(figures, subgroups)), (-1, 4)).T
    return {
        "mean": means,
        "mean_low": lows,
        "mean_high": highs,
        "baseline_mean": np.full(len(n), outcome.mean()),
        "explained": (means - outcome.mean()) ** 2 / outcome.var() * n / (len(outcome) - n),
    }
