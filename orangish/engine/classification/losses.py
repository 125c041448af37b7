"""What a scorecard's points are fitted to. Each works on groups of rows with equal sums."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from orangish.engine.classification.candidates import Floats


class Fit(NamedTuple):
    """For one row of each group: its expected target, and the loss's second derivative."""

    means: Floats
    curvatures: Floats
    loss: float  # of all the rows


def softmax(sums: Floats, targets: Floats, weights: Floats) -> Fit:
    """The log loss. The targets are the weights of the classes, less the first if there are two."""
    if sums.shape[1] == 1:
        chances, normalizers = (1 + np.tanh(sums / 2)) / 2, np.logaddexp(0, sums[:, 0])
    else:
        greatest = sums.max(axis=1)
        odds = np.exp(sums - greatest[:, None])
        totals = odds.sum(axis=1)
        chances, normalizers = odds / totals[:, None], greatest + np.log(totals)
    loss = weights @ normalizers - np.vdot(targets, sums)
    return Fit(chances, chances * (1 - chances), float(loss))


def squares(sums: Floats, targets: Floats, weights: Floats) -> Fit:
    """Half the squared error, less a constant. The targets are the numbers times their weights."""
    loss = weights @ sums[:, 0] ** 2 / 2 - np.vdot(targets, sums)
    return Fit(sums, np.ones_like(sums), float(loss))
