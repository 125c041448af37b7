"""Whether some rows' mean differs from the rest's, for outcomes of any shape.

The normal approximation fails far out in the tail of a skewed outcome, which is where a search
among a million subgroups needs it. So the outcome is rounded to a few levels, and the chance that
as many random rows reach a subgroup's sum is bounded exactly, by Chernoff's method.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, ndtri

from orangish.engine.lists import Positions

Floats = NDArray[np.float64]

_N_LEVELS, _NEWTON_STEPS = 32, 30
# No value of a sum of independent coins is likelier than this over its standard deviation
# (Baillon, Cominetti and Vaisman, 2016).
_PEAK = 0.4689


def in_levels(ordered: Floats) -> tuple[Positions, Floats]:
    """Where each level starts among ascending numbers, and its median, standardised."""
    marks = ordered[np.arange(_N_LEVELS, dtype=np.int64) * len(ordered) // _N_LEVELS]
    starts = np.union1d(*(np.searchsorted(ordered, marks, side) for side in ("left", "right")))
    starts = starts[starts < len(ordered)]
    sizes = np.diff(starts, append=len(ordered))
    scores = ordered[starts + sizes // 2] / (np.abs(ordered[[0, -1]]).max() or 1)
    scores -= np.average(scores, weights=sizes)
    return starts, scores / (np.average(scores**2, weights=sizes) ** 0.5 or 1)


def log_p_of_sums(own: Floats, whole: Floats, scores: Floats) -> Floats:
    """A bound on the chance that a random part of `whole`, as large as `own`, sums to as much.

    Each has a line for each test, and a column for each level; the first two hold counts of rows.
    Let each row join the part by a coin whose log odds are `tilt` times its score plus `shift`. Any
    such coins give a true bound, and Newton's method finds those that give the least.
    """
    n, total, reached = own.sum(axis=1), whole.sum(axis=1), (own * scores).sum(axis=1)
    log_parts = gammaln(total + 1) - gammaln(n + 1) - gammaln(total - n + 1)
    tilt, shift, least = np.zeros(len(n)), np.log(n / (total - n).clip(1)), np.zeros(len(n))
    for _ in range(_NEWTON_STEPS):
        log_odds = tilt[:, None] * scores + shift[:, None]
        log_totals = np.log1p(np.exp(-np.abs(log_odds))) + log_odds.clip(0)
        chances = np.exp(log_odds - log_totals)
        variances = whole * chances * (1 - chances) + 1e-12
        variance = variances.sum(axis=1)
        bound = (whole * log_totals).sum(axis=1) - tilt * reached - shift * n
        least = np.minimum(least, bound - log_parts + np.log(_PEAK / variance**0.5).clip(max=0))
        middle, missing = (variances * scores).sum(axis=1) / variance, own - whole * chances
        centred = scores - middle[:, None]
        by_tilt = (missing * centred).sum(axis=1) / ((variances * centred**2).sum(axis=1) + 1e-9)
        by_shift = missing.sum(axis=1) / variance - by_tilt * middle
        # A full step overshoots where it would change many rows' odds by much.
        moved = (variances * (by_tilt[:, None] * scores + by_shift[:, None]) ** 2).sum(axis=1)
        if moved.max() < 0.01:  # twice what the log of a bound could still gain
            break
        length = 1 / np.sqrt(moved / variance).clip(1)
        tilt, shift = (tilt + length * by_tilt).clip(0), shift + length * by_shift
    return least


def mean_interval(numbers: Floats, units: Positions | None) -> tuple[float, float]:
    """At 95%, corrected for skew by Hall's transformation (1992). Rows of a unit may be alike."""
    mean = numbers.mean()
    errors = numbers - mean
    if units is not None:
        errors = np.bincount(units, errors)[np.bincount(units) > 0]
    if not (spread := np.sqrt((squares := errors * errors).sum())):
        return mean, mean
    skew, z = (squares * errors).sum() / spread**3, ndtri([0.975, 0.025])
    if abs(skew) > 1e-6:
        z = 3 * (np.cbrt(1 + skew * (z - skew / 6)) - 1) / skew
    low, high = mean - z * spread / len(numbers) * np.sqrt(len(errors) / max(len(errors) - 1, 1))
    return low, high
