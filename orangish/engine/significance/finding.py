"""Find the best significant rules, or test given rules, on threads."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.engine.control import Control
from orangish.engine.itemsets.mining import mine
from orangish.engine.itemsets.query import LimitExceeded, Query
from orangish.engine.lists import Counts, ItemLists, Items, Mask, batches
from orangish.engine.running import Runner
from orangish.engine.significance.best import SCORES, BestRules, RankedRules, Ranking, Score
from orangish.engine.significance.calendar import CalendarTest, by_bit
from orangish.engine.significance.grouped_rows import GroupedRows
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.rule_test import RuleTest
from orangish.engine.significance.search import Root, ThreadSearch
from orangish.engine.significance.space import SearchSpace

_STEPS_PER_START = 1000
_ENTRIES_WORTH_A_BAR = 100_000
_MOST_SETS = 100_000
_RULES_PER_TASK, _RULES_PER_FIT = 256, 2048
_WITH_ONE_GROUP: dict[Score, Score] = {"excess": "leverage", "adjusted_lift": "lift"}


def significant_rules(
    space: SearchSpace,
    sample: GroupedRows,
    min_count: int,
    ranking: Ranking,
    runner: Runner,
    *,
    any_will_do: bool = False,
) -> RankedRules:
    """Search one length of left side at a time: short rules are cheap, and raise the bar.

    A rule's excess is less than its count. So once there is a bar, only the items of frequent
    itemsets can be in a better rule, and on large data those are few.
    """
    critical_values = space.log_critical_values()
    # With one group the counts alone give the order, and so they bound it tightly.
    by = ranking.by if sample.is_grouped else _WITH_ONE_GROUP.get(ranking.by, ranking.by)
    prices = np.ones(len(space.allowed_right)) if ranking.prices is None else ranking.prices
    score_of_a_row = {"excess": 1, "leverage": len(sample.rows)}.get(by, math.inf)
    score_of_a_row *= prices.max(initial=0) or 1
    min_count = min(max(1, min_count), len(sample.rows) + 1)
    meets = np.zeros(len(space.allowed_right), np.uint64)
    for bit, members in enumerate(space.containing):
        meets[members] |= np.uint64(1 << bit)

    def search(rows: ItemLists, n_left: int, best: BestRules) -> bool:
        prepare = partial(
            Root,
            sample,
            rows.only(space.allowed_left),
            rows.only(space.allowed_right),
            n_left=n_left,
            log_critical=critical_values[n_left - 1],
            min_count=min_count,
            by=SCORES.index(by),
            least_score=best.least_score,
            prices=prices,
            columns=space.columns,
            meets=meets,
            required=(1 << len(space.containing)) - 1,
        )
        root = runner.run_alone(prepare, "Indexing the items")
        description = f"Left sides of length {n_left} of {len(critical_values)}"
        return _search(root, best, runner, description)

    best, rows, counts = BestRules(ranking, sample.item_counts), sample.rows, sample.item_counts
    is_large = len(rows.items) > _ENTRIES_WORTH_A_BAR and score_of_a_row < math.inf
    if is_large and ranking.k and critical_values:
        trial = BestRules(ranking, counts)
        search(rows.only(_commonest(counts)), 1, trial)
        best.least_score = trial.bar()
    for n_left, log_critical in enumerate(critical_values, 1):
        if is_large and (least := max(min_count, best.bar() / score_of_a_row)) > 1:
            rows = rows.only(counts >= least)
            if n_left > 1:
                rows = rows.only(
                    _in_frequent_sets(rows, len(counts), int(least), n_left + 1, runner)
                )
        reached = search(rows, n_left, best)
        # What cut off every left side of this length cuts off longer ones, if their test is harder.
        is_last = not reached and log_critical >= max(critical_values[n_left - 1 :])
        if is_last or (any_will_do and len(best)):
            break
    return best.result()


def _commonest(counts: Counts) -> Mask:
    """The items that make up a quarter of all entries, whose pairs are a sixteenth of the work."""
    ordered = np.sort(counts)[::-1]
    return np.asarray(counts >= ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 4)])


def _in_frequent_sets(rows: ItemLists, n_items: int, count: int, size: int, runner: Runner) -> Mask:
    """The items of the frequent sets of this size; or all, if those are too many to be of use."""
    query = Query(count, np.ones(n_items, bool), _MOST_SETS, min_size=size, max_size=size)
    try:
        return mine(rows, None, query, runner).sets().item_counts(n_items) > 0
    except LimitExceeded:
        return query.allowed


def _search(root: Root, best: BestRules, runner: Runner, description: str) -> bool:
    """Return whether any left side reached the root's length."""
    # In random order, the share of the starts that is done estimates the share of the work.
    starts = np.random.default_rng(0).permutation(root.n_starts).tolist()
    waiting = iter(starts)

    def work(control: Control) -> bool:
        search = ThreadSearch(root, control, best.keep)
        for start in waiting:
            if control.stopped:
                break
            search.explore(start, best.least_score, _STEPS_PER_START)
        return search.reached_full_length

    return any(runner.run(work, description, len(starts) * _STEPS_PER_START, len(starts)))


def p_and_expected(
    sample: GroupedRows,
    lefts: ItemLists,
    rights: Items,
    runner: Runner,
    *,
    is_negative: bool = False,
    log_critical: float = 0,
    always_expects: bool = True,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The log of each rule's greatest p-value, and its expected count, as `RuleTest.measure`."""
    found = np.zeros((len(rights), 2))
    tasks = range(0, len(rights), _RULES_PER_TASK)
    waiting, order = iter(tasks), group(rights, len(sample.item_counts))[1]

    def work(control: Control) -> None:
        test = RuleTest(sample, int(lefts.sizes.max(initial=0)), is_negative, always_expects)
        for start in waiting:
            if control.stopped:
                break
            some = order[start : start + _RULES_PER_TASK]
            found[some] = test.measure(lefts.take(some), rights[some], control, log_critical)

    runner.run(work, "Testing rules", len(rights), len(tasks))
    return found[:, 0], found[:, 1]


def calendar_log_p(
    sample: GroupedRows,
    calendar: Items,
    lefts: ItemLists,
    rights: Items,
    runner: Runner,
    is_negative: bool,
) -> NDArray[np.float64]:
    """The log of each rule's greatest p-value in the vote against the calendar."""
    codes, found = by_bit(sample, calendar), np.empty(len(rights))
    by_right = ItemLists(*group(rights, len(sample.item_counts)))
    # A right item's rules stay together, so that its rates are fitted once, unless they are many.
    tasks = [
        by_right[right][start : start + _RULES_PER_FIT]
        for right in np.flatnonzero(by_right.sizes).tolist()
        for start in range(0, len(by_right[right]), _RULES_PER_FIT)
    ]

    def start() -> Callable[[Items], None]:
        test = CalendarTest(sample, codes, int(lefts.sizes.max(initial=0)), is_negative)

        def vote(some: Items) -> None:
            found[some] = test.log_p(lefts.take(some), rights[some])

        return vote

    runner.map(start, tasks, "Allowing for the calendar")
    return found


def expected_by_level(
    rows: ItemLists,
    groups: RowGroups,
    lefts: ItemLists,
    rights: Items,
    n_items: int,
    runner: Runner,
) -> NDArray[np.float64]:
    """A line for each rule, with its expected count in each level of the groups' `within`."""
    longest = int(lefts.sizes.max(initial=1))
    by_level, by_size = (
        GroupedRows(rows, n_items, each, longest) for each in (groups, RowGroups(groups.sizes))
    )
    (level_of_bit,) = by_bit(by_size, np.array([groups.within]))
    found, order = np.empty((len(rights), by_level.n_levels)), group(rights, n_items)[1]

    def start() -> Callable[[Counts], None]:
        test, rates = RuleTest(by_level, longest), RuleTest(by_size, longest)

        def expect(places: Counts) -> None:
            some = order[places]
            found[some] = test.expect_by_level(rates, lefts.take(some), rights[some], level_of_bit)

        return expect

    runner.map(start, batches(np.ones(len(rights)), _RULES_PER_FIT), "Allowing for size")
    return found
