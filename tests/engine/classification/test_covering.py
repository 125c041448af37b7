"""The kernels, the search and the selection, against sets of row numbers."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binomtest, chi2_contingency, norm

from orangish.engine.classification import conditions as conditions_module
from orangish.engine.classification import search
from orangish.engine.classification.conditions import Condition, TrainingRows, matches
from orangish.engine.classification.covering import count_extensions, count_reached, cover, needed
from orangish.engine.classification.search import ClassRules, RuleSearch, chi_squared, least_counts
from orangish.engine.classification.selection import Selector
from orangish.engine.control import Control

RANGES = [(0, 0), (0, 1), (1, 2), (2, 2)]
CONDITIONS = [Condition(column, low, high) for column in range(4) for low, high in RANGES]


class Case:
    """Rows whose classes end on, before and after the ends of words, and some random rules."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.sizes = rng.choice([1, 20, 63, 64, 65, 150], 3)
        self.classes = rng.permutation(np.arange(3).repeat(self.sizes))
        self.codes = rng.integers(-1, 3, (4, len(self.classes)), dtype=np.int32)
        self.codes[0] = np.where(rng.random(len(self.classes)) < 0.6, self.classes, self.codes[0])
        self.rows = TrainingRows.of(self.codes, self.classes, CONDITIONS)
        self.bodies = rng.integers(len(CONDITIONS) + 1, size=(40, 2), dtype=np.int32)
        self.labels = rng.integers(3, size=40)
        self.rules = list(zip(map(self.held, self.bodies), self.labels, strict=True))

    def held(self, body):
        rows = set(range(len(self.classes)))
        for each in (CONDITIONS[number - 1] for number in body if number):
            rows = {row for row in rows if each.low <= self.codes[each.column, row] <= each.high}
        return rows

    def of_class(self, rows, label):
        return {row for row in rows if self.classes[row] == label}

    def found(self, max_size=3):
        return RuleSearch(self.rows, CONDITIONS, 0.05, 0.5, max_size, Control()).run()


@pytest.fixture(params=range(8))
def case(request):
    return Case(request.param)


def test_extensions_are_counted(case):
    first, end = case.rows.starts[1:3]
    right, covered = count_extensions(case.rows.bits, first, end, case.bodies[:8], 3, Control())
    for place, added in np.ndindex(right.shape):
        rows = case.held([*case.bodies[place], added])
        n_right = len(case.of_class(rows, 1))
        expected = (n_right, len(rows)) if n_right >= 3 else (0, 0)
        assert (right[place, added], covered[place, added]) == expected


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("weights", [None, np.ones(3), np.array([1, 0.5, 3])])
def test_cover(case, depth, weights):
    least, times, expected = np.array([1, 2, 4]), Counter(), []
    for rows, label in case.rules:
        still_open = {row for row in rows if times[row] < depth}
        right = case.of_class(still_open, label)
        is_kept = len(right) >= least[label] and (
            weights is None
            or all(
                len(case.of_class(still_open, other)) * weights[other] < len(right) * weights[label]
                for other in {0, 1, 2} - {label}
            )
        )
        expected.append(min(times[row] for row in right) if is_kept else -1)
        times.update(still_open if is_kept else ())
    bits, starts = case.rows.bits, case.rows.starts
    assert (
        list(
            cover(
                bits,
                starts,
                case.bodies,
                case.labels,
                least.astype(np.int64),
                depth,
                weights,
                Control(),
            )
        )
        == expected
    )


def test_rows_reach_the_first_body_that_holds_them(case):
    expected = np.zeros((len(case.rules), 3), int)
    for row, label in enumerate(case.classes):
        holding = [place for place, (rows, _) in enumerate(case.rules) if row in rows]
        expected[holding[:1], label] += 1
    reached = count_reached(case.rows.bits, case.rows.starts, case.bodies, Control())
    assert reached.tolist() == expected.tolist()


def test_a_rule_is_needed_if_the_list_is_worse_without_it(case):
    def n_right(rules):
        verdicts = (next((c for rows, c in rules if row in rows), 2) for row in case.held([]))
        return sum(verdict == label for verdict, label in zip(verdicts, case.classes, strict=True))

    rest, expected = [], []
    for place in reversed(range(12)):
        expected.insert(
            0, n_right(case.rules[: place + 1] + rest) > n_right(case.rules[:place] + rest)
        )
        rest = [case.rules[place]] * int(expected[0]) + rest
    bits, starts = case.rows.bits, case.rows.starts
    assert (
        list(needed(bits, starts, case.bodies[:12], case.labels[:12], 2, np.ones(3), Control()))
        == expected
    )


def test_matches_over_several_runs_of_rows(case, monkeypatch):
    monkeypatch.setattr(conditions_module, "_CELLS_AT_ONCE", 1)
    parts = matches(case.codes, CONDITIONS, case.bodies)
    assert [list(row) for part in parts for row in part.tuples(range(40))] == [
        [place for place, (rows, _) in enumerate(case.rules) if row in rows]
        for row in range(len(case.classes))
    ]


def test_rules_found_are_distinct_rightly_counted_and_meet_the_thresholds(case):
    found = case.found()
    assert len({(*body, c) for body, c in zip(found.bodies, found.classes, strict=True)}) == len(
        found
    )
    for place in range(0, len(found), 5):
        rows, label = case.held(found.bodies[place]), found.classes[place]
        right = len(case.of_class(rows, label))
        assert (found.correct[place], found.covered[place]) == (right, len(rows))
        assert right / case.sizes[label] >= 0.05
        assert 0.5 <= right / len(rows) > case.sizes[label] / case.sizes.sum()


def test_every_pair_that_improves_on_its_parts_is_found(case):
    def confidence(body, label):
        return len(case.of_class(case.held(body), label)) / len(case.held(body))

    found = case.found(max_size=2)
    listed = {(*body, c) for body, c in zip(found.bodies, found.classes, strict=True)}
    for label, least in enumerate(least_counts(case.sizes, 0.05)):
        for pair in combinations(range(1, len(CONDITIONS) + 1), 2):
            if len(case.of_class(case.held(pair), label)) >= least:
                parts = [confidence(part, label) for part in ([], pair[:1], pair[1:])]
                assert (*pair, label) in listed or confidence(pair, label) <= max(0.5, *parts)


def test_the_budget_bounds_the_bodies_extended(monkeypatch):
    widths = []

    def counting(bits, first, end, bodies, least, control):
        widths.append(len(bodies))
        return count_extensions(bits, first, end, bodies, least, control)

    monkeypatch.setattr(search, "count_extensions", counting)
    monkeypatch.setattr(search, "_MOST_TRIALS", 5 * 3 * (len(CONDITIONS) + 1))
    assert len(Case(1).found())
    assert max(widths) == 5


@pytest.mark.parametrize("max_rules", [None, 1, 3, 6])
def test_each_rules_class_leads_among_the_rows_that_reach_it(case, max_rules):
    chosen = Selector(case.rows, case.found(), np.ones(3), Control()).whole(0.01, max_rules)
    assert len(chosen.rules) <= (max_rules or np.inf)
    assert (chosen.reached.sum(axis=0) + chosen.left_over).tolist() == case.sizes.tolist()
    for label, counts in zip(chosen.rules.classes, chosen.reached, strict=True):
        assert counts[label] > np.delete(counts, label).max()
    by_rules = sum(counts.max() for counts in chosen.reached)
    assert chosen.correct_by_length()[[0, -1]].tolist() == [
        case.sizes.max(),
        by_rules + chosen.left_over.max(),
    ]


def test_a_stopped_search_finds_nothing():
    control = Control()
    control.stop()
    assert not len(RuleSearch(Case(1).rows, CONDITIONS, 0.05, 0.5, 3, control).run())


def test_statistics_agree_with_scipy():
    table = chi2_contingency([[8, 2], [22, 68]], correction=False)
    assert chi_squared(8, 10, 30, 100) == pytest.approx(table.statistic)
    rule = ClassRules(np.array([[0, 1, 2]]), np.array([0]), np.array([8]), np.array([10]))
    interval = binomtest(8, 10).proportion_ci(2 * norm.cdf(2) - 1, method="wilson")
    assert rule.confidence_bound(2) == pytest.approx([interval.low])


def test_support_is_met_by_one_division():
    assert least_counts(np.array([100, 101, 5, 1]), 0.07).tolist() == [7, 8, 2, 1]
