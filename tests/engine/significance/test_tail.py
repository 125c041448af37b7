import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangish.engine.fisher import upper_tails
from orangish.engine.significance.tail import log_tail
from tests.engine.significance import oracle


@st.composite
def strata(draw):
    groups, both = [], 0
    for rows in draw(st.lists(st.integers(1, 60), min_size=1, max_size=6)):
        left, right = draw(st.integers(0, rows)), draw(st.integers(0, rows))
        groups.append((rows, left, right))
        both += draw(st.integers(max(0, left + right - rows), min(left, right)))
    return groups, both


def check(groups, both):
    low, value, high = log_tail(np.array(groups, np.int64), both)
    expected = oracle.log(oracle.tail(groups, both))
    assert value == pytest.approx(expected, abs=1e-9)
    assert low <= expected <= high
    return low, value, high


@settings(max_examples=300)
@given(strata())
def test_value_and_bounds(case):
    check(*case)


@pytest.mark.parametrize(
    "groups",
    [
        [(40, 20, 20), (31, 9, 25), (7, 7, 3), (1, 1, 1)],
        [(2, 1, 1)] * 30,
        [(5000, 1, 1)] * 12 + [(2, 1, 1)],
        [(3000, 2999, 2), (4000, 3, 3), (900, 450, 4)],
    ],
)
def test_every_count(groups):
    least = sum(max(0, left + right - rows) for rows, left, right in groups)
    for both in range(least, sum(min(left, right) for _, left, right in groups) + 1):
        check(groups, both)


@pytest.mark.parametrize("both", [780, 799, 800])
def test_values_that_underflow(both):
    _, value, _ = check([(2500, 500, 500), (1500, 300, 300)], both)
    assert math.exp(value) == 0


def test_bounds_are_close_enough_to_settle_most_tests():
    low, value, high = check([(2000, 100, 150), (1000, 120, 200), (300, 90, 100)], 105)
    assert value < -15
    assert value - 4 < low < high < value + 7


def test_one_group_agrees_with_the_measure_fisher_p():
    rng = np.random.default_rng(0)
    for n in rng.integers(2, 5000, 200).tolist():
        left, right = rng.integers(1, n, 2).tolist()
        both = int(rng.integers(max(0, left + right - n), min(left, right) + 1))
        _, log_p, _ = log_tail(np.array([[n, left, right]], np.int64), both)
        (p,) = upper_tails(*np.array([[left], [right], [both], [n]], float))
        assert math.exp(log_p) == pytest.approx(p, rel=1e-8, abs=1e-300)
