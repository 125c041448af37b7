"""The conjunctions of conditions that would gain most as a scorecard's next line."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from orangish.engine.classification.conditions import Codes, Condition
from orangish.engine.classification.histograms import sums_by_bin
from orangish.engine.lists import Mask, offsets_of

Floats = NDArray[np.float64]
Body = tuple[int, ...]  # positions among the conditions, ascending

_BEAM, _SHORTLIST = 5, 10
_PRICE = 2.0  # of a condition, on the scale of gains, which is that of chi-squared


class Candidates:
    """The rows that meet each condition, and a beam search among their conjunctions.

    By condition and target, `signs` has 1 if lines with it may only add points, -1 for the
    opposite, and else 0. `surcharges` add to the conditions' prices.
    """

    def __init__(
        self,
        codes: Codes,
        conditions: Sequence[Condition],
        max_left: int,
        signs: Floats | None = None,
        surcharges: Floats | None = None,
    ) -> None:
        self._max_left = max_left
        self._prices = _PRICE + (np.zeros(len(conditions)) if surcharges is None else surcharges)
        self._signs = np.zeros((len(conditions), 1)) if signs is None else signs
        column, low, high = np.array([(each.column, each.low, each.high) for each in conditions]).T
        used, column = np.unique(column, return_inverse=True)
        self._codes = codes = np.ascontiguousarray(codes[used])
        self._conditions = np.column_stack([column, low, high]).tolist()
        # Each column has a bin for its unknown cells, and then one for each code.
        n_codes = codes.max(axis=1) + 1
        np.maximum.at(n_codes, column, high + 1)
        starts = offsets_of(n_codes + 1)
        self._bins = np.ascontiguousarray((codes + 1 + starts[:-1, None].astype(np.int32)).T)
        self._n_bins = int(starts[-1])
        self._before, self._last = starts[column] + low, starts[column] + high + 1
        self._holds: dict[int, Mask] = {}

    def holds(self, body: Body) -> Mask:
        held = np.ones(self._codes.shape[1], np.bool_)
        for number in body:
            if number not in self._holds:
                column, low, high = self._conditions[number]
                self._holds[number] = (low <= self._codes[column]) & (self._codes[column] <= high)
            held &= self._holds[number]
        return held

    def price(self, body: Body) -> float:
        return float(self._prices[list(body)].sum())

    def sign(self, body: Body) -> Floats:
        """Those which the body's points must have, or 0. No body's conditions disagree."""
        return np.asarray(np.sign(self._signs[list(body)].sum(axis=0)))

    def shortlist(self, numbers: Floats, ridge: float) -> list[Body]:
        """The bodies of each length with the greatest gain, if the other lines' points stay.

        `numbers` has each row's gradients, and then as many second derivatives.
        """
        beam: list[Body] = [()]
        found: list[Body] = []
        for _ in range(self._max_left):
            longer = self.extensions(beam, numbers, ridge)
            found += longer[:_SHORTLIST]
            if not (beam := longer[: _BEAM * (1 if beam[0] else 2)]):
                break
        return found

    def extensions(self, beam: Sequence[Body], numbers: Floats, ridge: float) -> list[Body]:
        """These bodies with one more condition, the best first."""
        slope, curvature = np.split(
            np.array([self._sums(each, numbers) for each in beam]), 2, axis=2
        )
        # The starting points can change too, so only what sets a body apart from all rows counts.
        of_all, total = np.split(np.ones(len(numbers)) @ numbers, 2)
        shares = curvature / (total + 1e-9)
        slope -= shares * of_all
        gains = (slope**2 / (curvature * (1 - shares) + ridge)).sum(axis=2)
        if self._signs.any():
            own = np.array([[self.sign(body)] for body in beam])
            gains[((own * self._signs < 0) | ((own + self._signs) * slope < 0)).any(axis=2)] = -1
        best: dict[object, Body] = {}
        for place in np.argsort(-gains, axis=None, kind="stable")[: 8 * _SHORTLIST].tolist():
            parent, added = divmod(place, gains.shape[1])
            body, gain = tuple(sorted({*beam[parent], added})), gains[parent, added]
            if len(body) > len(beam[parent]) and gain >= 0:
                # An equal gain is nearly always the same rows again. But a single condition and its
                # opposite have one gain too, and both may grow.
                best.setdefault(round(gain, 7) if beam[parent] else body, body)
        return list(best.values())

    def _sums(self, body: Body, numbers: Floats) -> Floats:
        """For each condition, the sums over the body's rows that meet it."""
        rows = np.flatnonzero(self.holds(body))
        running = sums_by_bin(self._bins, numbers, rows, self._n_bins).cumsum(axis=0)
        return np.asarray(running[self._last] - running[self._before])
