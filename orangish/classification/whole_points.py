"""Small whole points, and the log odds that one stands for, as close as can be to given points."""

from __future__ import annotations

import numpy as np

from orangish.engine.classification.candidates import Floats
from orangish.engine.lists import ItemLists

MOST_POINTS = 5
_UNITS = np.geomspace(1 / 15, 1 / 2, 40)  # as shares of the greatest line's log odds


def whole_points(odds: Floats, held: ItemLists) -> tuple[Floats, float]:
    """From the log odds of the start and of each line: their points, and the log odds of a point.

    Only the start is no whole number. Rounding each line alone would do worse, since lines overlap
    and can make up for each other. No line changes its sign.
    """
    rows = np.zeros((len(held), len(odds) - 1))
    rows[held.owners(), held.items] = 1
    if not rows.size:
        return odds, 1.0
    wanted = odds[1:]
    weights = 1 / np.cosh((odds[0] + rows @ wanted).clip(-30, 30) / 2) ** 2
    means = weights @ rows / weights.sum()
    gram = ((rows - means).T * weights) @ (rows - means)  # the loss is about a quadratic in this
    low, high = np.where(wanted < 0, -MOST_POINTS, 0), np.where(wanted > 0, MOST_POINTS, 0)

    def nearest(unit: float) -> tuple[float, float, Floats]:
        points = np.rint(wanted / unit).clip(low, high)
        while True:
            slopes = gram @ (points - wanted / unit)
            moves = (points - np.sign(slopes)).clip(low, high) - points
            gains = -2 * moves * slopes - moves**2 * gram.diagonal()
            if gains.max() < 1e-9:
                errors = unit * points - wanted
                return float(errors @ gram @ errors), unit, points
            points[gains.argmax()] += moves[gains.argmax()]

    _, unit, points = min(
        map(nearest, (np.abs(wanted).max() * _UNITS).tolist()), key=lambda own: own[0]
    )
    return np.append((odds[0] + means @ wanted) / unit - means @ points, points), unit
