import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from orangish.engine.classification.conditions import Condition
from orangish.engine.classification.histograms import sums_by_bin
from orangish.engine.classification.scorecard import Candidates, Scorecard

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
    card = Scorecard(candidates, targets)
    card.fit(3)
    assert (1, 6) in card.bodies
    held = np.array([candidates.holds(body) for body in card.bodies]).T

    def loss(flat):
        points = flat.reshape(-1, n_classes) * ([0, 1] if n_classes == 2 else 1)
        penalty = 0.4 * (points[1:] ** 2).sum() / 2
        return penalty - (targets * log_softmax(held @ points, axis=1)).sum()

    assert loss(
        card.points.ravel() - card.points[:, :1].repeat(n_classes) * (n_classes == 2)
    ) == pytest.approx(minimize(loss, np.zeros(card.points.size)).fun, abs=0.02)
