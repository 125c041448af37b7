"""Links that differ between one group of rows and the others: what changes and differences share.

The test is that of `compare`, for a pair both ways round. Where one item just sells more or less,
only one of the two confidences moves. The link must also be significant where it is stronger.

The correction counts all pairs of items. Counting only the links that were found in some group
would not do, since a link is likelier to be found where it happens to be at its strongest.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.associate.setting import Setting
from orangish.common.codes import group
from orangish.common.fields import Codes, field_of
from orangish.common.wording import counted
from orangish.engine.counting import count_sets
from orangish.engine.itemsets.mining import mine
from orangish.engine.itemsets.query import LimitExceeded, Query
from orangish.engine.lists import Counts, ItemLists, Items, Mask, Positions
from orangish.engine.running import Runner
from orangish.engine.significance.groups import RowGroups
from orangish.findings.pairs import are_wanted, oriented
from orangish.findings.search import Level, Search
from orangish.items.transactions import Transactions
from orangish.rules import AssociationRules
from orangish.rules.analysis.customers import as_statistics
from orangish.rules.analysis.design import Design, joint_codes
from orangish.rules.analysis.differences import (
    expected_in_groups,
    in_groups,
    nearer_tails,
    p_values_by_group,
)
from orangish.rules.analysis.families import families
from orangish.rules.analysis.p_values import log_p_values
from orangish.rules.arrays import RuleArrays, as_rules
from orangish.rules.measures import Floats
from orangish.rules.tested import Change, SignificanceTest

_FEWEST_ROWS, _LEAST_SHARE = 12, 5e-5  # of a pair that is compared
_MOST_PAIRS, _MOST_PAIRS_TIMES_GROUPS = 1_000_000, 20_000_000
_MOST_ROWS_FOLLOWED = 50_000_000  # those of each item of each pair that is tested
_RULES_PER_FINDING = 20
STRETCHES = 50
_OTHER_BOTH = "the count in the other groups"
_NO_SIGN = 0.01  # a count whose Poisson tail is above this gives no sign of a link


@attrs.frozen(eq=False, slots=False)
class Contrast:
    """`codes` has each row's group, from 0, or -1 for a row that plays no part.

    `tested` has, for each group that is set against the others, what its rules' tests say of it.
    """

    setting: Setting
    codes: Codes
    tested: Mapping[int, Mapping[str, Any]]
    nothing: str  # the reason, if no link differs

    def rules(self, search: Search, level: Level) -> AssociationRules:
        """Those that pass, counted in their groups, the greatest shift first."""
        inducer, kept = search.inducer_at(level), self.setting.kept
        runner, known = inducer.runner(), np.flatnonzero(self.codes >= 0)
        rows = kept if len(known) == len(kept) else kept.take(known)
        tally = _Tally.of(rows, self.codes[known])
        least = max(_FEWEST_ROWS, math.ceil(max(_LEAST_SHARE * len(rows), inducer.min_count or 0)))
        n_tests = math.comb(int(np.count_nonzero(tally.counts.sum(axis=1) >= least)), 2)
        critical = inducer.alpha / max(n_tests, 1)
        pairs, totals, count = _common_pairs(tally, least, runner)
        are_own = are_wanted(self.setting, level, pairs)
        promising = _promising(tally, pairs[are_own], totals[are_own], critical, runner)
        work = tally.counts.sum(axis=1)[promising].sum(axis=1).cumsum()
        pairs = promising[work <= _MOST_ROWS_FOLLOWED]
        usual = self.setting.design.alike(known)
        pairs = self._differing(tally, pairs, usual, critical, search.k, runner)
        alike = list(_alike(rows, usual)) if len(pairs) else [usual]
        arrays, codes = self._passing(tally, oriented(self.setting, pairs), alike, critical, runner)
        test = attrs.evolve(inducer.test(self.setting), by="shift", n_tests=n_tests)
        notes = [] if len(arrays) else [self.nothing]
        if count > least:
            notes.append(f"Pairs in fewer than {counted(count, 'row')} were not compared.")
        if work.max(initial=0) > _MOST_ROWS_FOLLOWED:
            notes.append("So many pairs may differ that only those that moved most were tested.")
        return AssociationRules.from_arrays(
            self._with_tests(arrays, codes, test), notes + self.setting.notes
        )

    def _differing(
        self, tally: _Tally, pairs: Items, alike: RowGroups, critical: float, k: int, runner: Runner
    ) -> Items:
        """The pairs that differ most in some group, as many as could be needed."""
        arrays, p_values = tally.compared(pairs, [alike], runner)
        shifts = np.abs(arrays.measure("shift")).reshape(p_values.shape)
        shifts = np.where(p_values <= critical, shifts, 0)[:, list(self.tested)].max(axis=1)
        best = np.argsort(-shifts, kind="stable")[
            : min(k * _RULES_PER_FINDING, np.count_nonzero(shifts))
        ]
        return np.asarray(pairs[best])

    def _passing(
        self, tally: _Tally, pairs: Items, alike: list[RowGroups], critical: float, runner: Runner
    ) -> tuple[RuleArrays, Positions]:
        """A rule for each pair and each group in which it stands out, and those groups."""
        arrays, p_values = tally.compared(pairs, alike, runner)
        signs, n_groups = (
            np.sign(arrays.measure("shift")).reshape(p_values.shape),
            len(tally.rows_of),
        )
        p_values[:, np.delete(np.arange(n_groups), list(self.tested))] = 1
        # If one group has a link, the others lack it. Of two, the one that has it is told.
        clearest = np.where((signs > 0) | (n_groups > 2), p_values, p_values + 0.5).argmin(axis=1)
        passes = (p_values <= critical) & (signs == signs[np.arange(len(pairs)), clearest][:, None])
        cells = np.flatnonzero(passes)
        arrays, groups, p_values = arrays.take(cells), cells % n_groups, p_values.ravel()[cells]
        # With many groups, the others are nearly all the rows.
        sides = np.where(signs.ravel()[cells] > 0, groups, 1 - groups if n_groups == 2 else -1)
        for side in np.unique(sides).tolist():
            own = np.flatnonzero(sides == side)
            rows = tally.rows if side < 0 else tally.rows.take(tally.rows_of[side])
            of_link = self._link_p_values(arrays.take(own).compact(), rows, runner)
            p_values[own] = np.maximum(p_values[own], of_link * (n_groups + (n_groups > 2)))
        arrays = attrs.evolve(arrays, statistics={**arrays.statistics, "p_value": p_values})
        order = np.argsort(-np.abs(arrays.measure("shift")), kind="stable")
        order = order[p_values[order] <= critical]
        return arrays.take(order), groups[order]

    def _link_p_values(self, compact: RuleArrays, rows: Transactions, runner: Runner) -> Floats:
        whole = self.setting.design
        stratify = whole.size == "allowed for"
        design = Design.of(rows, 0, stratify, whole.within, whole.calendar.allowed)
        return np.exp(log_p_values(compact, rows, design, "positive", runner))

    def _with_tests(
        self, arrays: RuleArrays, groups: Positions, test: SignificanceTest
    ) -> RuleArrays:
        changes = _changes(arrays)
        statistics = {name: own for name, own in arrays.statistics.items() if name != _OTHER_BOTH}
        arrays = attrs.evolve(arrays, statistics=statistics)
        if not len(arrays):
            return arrays.passing(attrs.evolve(test, **next(iter(self.tested.values()))))
        tests = (
            attrs.evolve(
                test,
                change=change,
                direction="positive" if change in ("new", "stronger") else "negative",
                **self.tested[code],
            )
            for change, code in zip(changes, groups.tolist(), strict=True)
        )
        return attrs.evolve(arrays, tests=field_of(tests))


def _alike(rows: Transactions, usual: RowGroups) -> Iterator[RowGroups]:
    """The ways in which rows are compared for the lift, which must move in all of them.

    Two items that were never on sale at the same time or place have no link only for that reason.
    """
    yield usual
    keys = [rows.row_columns["place"].codes] if "place" in rows.row_columns else []
    if "time" in rows.row_columns:
        keys.append(stretches_of(rows.row_columns["time"]))
    for key in keys:
        yield RowGroups(
            usual.sizes, joint_codes([key] if usual.within is None else [key, usual.within])
        )


def stretches_of(times: NDArray[Any]) -> Codes:
    """Each row's stretch of time, of which all have about equally many rows; or -1."""
    known = np.sort(times[:: len(times) // 100_000 + 1])
    known = known[~np.isnan(known)]
    ends = known[np.arange(1, STRETCHES) * len(known) // STRETCHES] if len(known) else known
    return np.where(np.isnan(times), -1, np.searchsorted(np.unique(ends), times, "right")).astype(
        np.int32
    )


def _changes(arrays: RuleArrays) -> list[Change]:
    from scipy.special import gammainc

    is_up, other = arrays.measure("shift") > 0, arrays.statistics[_OTHER_BOTH]
    count = np.where(is_up, other, arrays.n_applies_both)
    lift = np.where(is_up, arrays.measure("baseline_lift"), arrays.measure("adjusted_lift"))
    with np.errstate(all="ignore"):
        is_absent = (count == 0) | (gammainc(count, count / lift) > _NO_SIGN)
    words: tuple[Change, ...] = ("weaker", "gone", "stronger", "new")
    return [words[each] for each in (2 * is_up + is_absent).tolist()]


@attrs.frozen(eq=False)
class _Tally:
    rows: Transactions
    codes: Codes
    rows_of: ItemLists  # by group
    counts: Counts  # a line for each item, and a column for each group

    @classmethod
    def of(cls, rows: Transactions, codes: Codes) -> _Tally:
        rows_of, n_items = ItemLists(*group(codes, int(codes.max()) + 1)), len(rows.vocabulary)
        counts = [
            rows.rows.take(rows_of[code]).item_counts(n_items) for code in range(len(rows_of))
        ]
        return cls(rows, codes, rows_of, np.column_stack(counts))

    def compared(
        self, pairs: Items, alike: list[RowGroups], runner: Runner
    ) -> tuple[RuleArrays, Floats]:
        """Each pair's rule in one group after another, and a line of its p-values in those.

        A p-value is the greatest over the ways to compare rows. The figures are the first way's.
        """
        n, n_groups = len(pairs), len(self.rows_of)
        both_ways = np.vstack([pairs, pairs[:, ::-1]])
        compact = as_rules(self.rows.vocabulary, both_ways)
        found, n_right = (
            in_groups(compact, self.rows, self.codes, runner),
            self.counts[both_ways[:, 1]],
        )
        left, both = (each.reshape(2 * n, n_groups) for each in (found.n_left, found.n_both))
        unadjusted = left * n_right / self.rows_of.sizes
        effects, p_values = found.effects.reshape(left.shape), np.zeros(left.shape)
        for way in reversed(alike):
            expected = expected_in_groups(
                compact, self.rows.rows, self.codes, way, unadjusted, runner
            )
            p_values = np.maximum(p_values, p_values_by_group(left, both, expected, effects)[1])
        other_left, other_both, other_expected = (
            each.sum(axis=1, keepdims=True) - each for each in (left, both, expected)
        )
        with np.errstate(all="ignore"):
            statistics = {
                "expected": expected,
                "excess": both - expected,
                "adjusted_lift": both / expected,
                "baseline_confidence": other_both / other_left,
                "baseline_lift": other_both / other_expected,
                "shift": np.nan_to_num(both - left * other_both / other_left),
                _OTHER_BOTH: other_both,
            } | as_statistics(self.rows, found.n_customers, found.n_anonymous, found.revenue)
        agree = statistics["shift"][:n] * statistics["shift"][n:] > 0
        counts = (each[:n].ravel().astype(np.int64) for each in (left, n_right, both))
        arrays = attrs.evolve(
            compact.take(np.repeat(np.arange(n), n_groups)).recounted(
                *counts, np.tile(self.rows_of.sizes, n)
            ),
            statistics={name: each[:n].ravel() for name, each in statistics.items()},
        )
        return arrays, np.where(agree, np.maximum(p_values[:n], p_values[n:]), 1)


def _common_pairs(tally: _Tally, count: int, runner: Runner) -> tuple[Items, Counts, int]:
    """The pairs and their counts, and the least count, which rises until they fit the budget."""
    limit = min(_MOST_PAIRS, _MOST_PAIRS_TIMES_GROUPS // len(tally.rows_of))
    while True:
        query = Query(count, np.ones(len(tally.counts), bool), limit, min_size=2, max_size=2)
        try:
            found = mine(tally.rows.rows, None, query, runner)
            return found.sets().items.reshape(-1, 2), found.counts, count
        except LimitExceeded:
            count *= 2


def _promising(
    tally: _Tally, pairs: Items, totals: Counts, critical: float, runner: Runner
) -> Items:
    """The pairs that would differ in some group if every row had a customer of its own.

    Those whose counts moved most come first.
    """
    sets = ItemLists(np.arange(len(pairs) + 1) * 2, pairs.ravel())
    of_items, sizes = tally.counts.sum(axis=1), tally.rows_of.sizes
    moved = np.zeros(len(pairs))
    for code in [int(sizes.argmin())] if len(sizes) == 2 else range(len(sizes)):
        both = count_sets(tally.rows.rows.take(tally.rows_of[code]), None, sets, runner)
        some = np.arange(len(pairs))
        for test in (_may_differ, _differ):
            for side in pairs.T:
                a, c, items = both[some], totals[some] - both[some], side[some]
                left = tally.counts[items, code]
                table = a, left - a, c, of_items[items] - left - c
                some = some[test([each.astype(float) for each in table], critical)]
        for items in pairs[some].T:
            left = tally.counts[items, code]
            usual = (totals[some] - both[some]) / (of_items[items] - left).clip(1)
            moved[some] = np.maximum(moved[some], np.abs(both[some] - left * usual))
    return np.asarray(pairs[np.argsort(-moved, kind="stable")[: np.count_nonzero(moved)]])


def _may_differ(table: list[Floats], critical: float) -> Mask:
    """Fisher's evidence is below Pearson's statistic, which is far quicker to work out."""
    a, b, c, d = table
    margins = (a + b) * (c + d) * (a + c) * (b + d)
    return np.asarray((a * d - b * c) ** 2 * (a + b + c + d) > -0.7 * math.log(critical) * margins)


def _differ(table: list[Floats], critical: float) -> Mask:
    return np.asarray(nearer_tails(*table) <= critical)


def families_by_test(rules: AssociationRules, level: Level) -> list[list[int]]:
    """Rules are one finding only if they tell of the same change, in the same group."""
    arrays, found = rules.arrays, list[list[int]]()
    keys = field_of((test.group, test.direction) for test in arrays.each_test.cells)  # type: ignore[attr-defined]
    for code in range(len(keys.values)):
        own = np.flatnonzero(keys.codes == code)
        found += [own[family].tolist() for family in families(arrays.take(own), level.asked_for)]
    return sorted(found)
