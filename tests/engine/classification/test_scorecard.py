import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from orangish.engine.classification.candidates import Candidates
from orangish.engine.classification.conditions import Condition
from orangish.engine.classification.histograms import sums_by_bin
from orangish.engine.classification.losses import softmax, squares
from orangish.engine.classification.scorecard import Scorecard, Targets

CONDITIONS = [
    Condition(column, *run) for column in range(4) for run in ((0, 0), (1, 2), (0, 1), (2, 2))
]


@pytest.mark.parametrize("width", [2, 5])
def test_sums_by_bin(width):
    rng = np.random.default_rng(0)
    bins, numbers = rng.integers(7, size=(50, 3), dtype=np.int32), rng.random((50, width))
    rows = np.flatnonzero(rng.random(50) < 0.5)
    expected = [sum(numbers[row] * list(bins[row]).count(own) for row in rows) for own in range(7)]
    assert sums_by_bin(bins, numbers, rows, 7) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_planted_rule_is_found_and_the_points_are_the_ridge_optimum(n_classes):
    rng = np.random.default_rng(0)
    codes = rng.integers(-1, 3, size=(4, 1500), dtype=np.int32)
    candidates = Candidates(codes, CONDITIONS, 2)
    labels = np.where(
        candidates.holds((1, 6)) & (rng.random(1500) < 0.8), 1, rng.integers(n_classes, size=1500)
    )
    targets = np.eye(n_classes)[labels]
    own = Targets(targets[:, n_classes == 2 :], np.ones(1500), 1500)
    card = Scorecard(candidates, own, softmax, 1)
    card.grow(3)
    card.revise(3)
    assert (1, 6) in card.bodies
    held = np.array([candidates.holds(body) for body in card.bodies]).T

    def loss(flat):
        points = np.pad(flat.reshape(card.points.shape), [(0, 0), (int(n_classes == 2), 0)])
        penalty = 0.4 * (points[1:] ** 2).sum() / 2
        return penalty - (targets * log_softmax(held @ points, axis=1)).sum()

    least = minimize(loss, np.zeros(card.points.size)).fun
    assert loss(card.points.ravel()) == pytest.approx(least, abs=0.02)


def test_the_points_for_a_number_are_those_of_ridge_regression():
    rng = np.random.default_rng(0)
    candidates = Candidates(rng.integers(-1, 3, size=(4, 1500), dtype=np.int32), CONDITIONS, 2)
    y = 7 + 3 * candidates.holds((1, 6)) - 2 * candidates.holds((12,)) + rng.normal(size=1500)
    card = Scorecard(candidates, Targets(y[:, None], np.ones(1500), 1500), squares, 1)
    card.grow(2)
    card.revise(2)
    assert card.bodies[0] == ()
    assert (1, 6) in card.bodies
    held = np.array([candidates.holds(body) for body in card.bodies], float).T
    expected = np.linalg.solve(held.T @ held + np.diag([0, 0.4, 0.4]), held.T @ y)
    assert card.points[:, 0] == pytest.approx(expected, abs=1e-4)


def test_an_unsettled_start_does_not_crowd_the_shortlist_with_conditions_that_nearly_all_meet():
    codes = np.array([np.arange(1000) > 2, np.arange(1000) % 2], np.int32)
    candidates = Candidates(codes, [Condition(0, 1, 1), Condition(1, 1, 1)], 1)
    numbers = np.column_stack([1 + 0.1 * codes[1], np.ones(1000)])
    assert candidates.shortlist(numbers, 0.4)[0] == (1,)
