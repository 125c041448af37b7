"""A few rules whose points, added up, give the log odds of each class.

Rules are added one at a time by their Newton gain, as in gradient boosting, but all points are
fitted again after each, which needs far fewer rules. Then each rule in turn is taken out, and the
best one for its place is put in.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.classification.conditions import Codes, Condition
from orangish.engine.classification.histograms import sums_by_bin
from orangish.engine.lists import Mask, offsets_of

Floats = NDArray[np.float64]
Body = tuple[int, ...]  # positions among the conditions, ascending

_BEAM = 5
_RIDGE = 0.4
# Gains are on the scale of chi-squared. A rule must gain so much, after paying for its conditions.
_LEAST_GAIN, _COST_OF_CONDITION = 3.0, 2.0
_SHORTLIST = 10
_FINAL_STEPS = 25


class Candidates:
    """The rows that meet each condition, and a beam search among their conjunctions."""

    def __init__(self, codes: Codes, conditions: Sequence[Condition], max_left: int) -> None:
        self._max_left = max_left
        column, low, high = np.array([attrs.astuple(each) for each in conditions]).T
        used, column = np.unique(column, return_inverse=True)
        self._codes = codes = np.ascontiguousarray(codes[used])
        self._conditions = np.column_stack([column, low, high]).tolist()
        # Each column has a bin for its unknown cells, and then one for each code.
        n_codes = codes.max(axis=1) + 1
        np.maximum.at(n_codes, column, high + 1)
        starts = offsets_of(n_codes + 1)
        self._bins = np.ascontiguousarray((codes + 1 + starts[:-1, None]).T, np.int32)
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

    def shortlist(self, gradient: Floats, hessian: Floats) -> list[Body]:
        """The bodies of each length with the greatest gain, if the other rules' points stay."""
        numbers, total = np.hstack([gradient, hessian]), hessian.sum(axis=0)
        beam: list[Body] = [()]
        found: list[Body] = []
        for _ in range(self._max_left):
            sums = np.array([self._sums(body, numbers) for body in beam])
            slope, curvature = np.split(sums, 2, axis=2)
            gains = (slope**2 / (curvature * (1 - curvature / total) + _RIDGE)).sum(axis=2)
            best: dict[float, Body] = {}  # an equal gain is nearly always the same rows again
            for place in np.argsort(-gains, axis=None, kind="stable")[: 8 * _SHORTLIST].tolist():
                parent, added = divmod(place, gains.shape[1])
                body = tuple(sorted({*beam[parent], added}))
                if len(body) > len(beam[parent]):
                    best.setdefault(round(gains[parent, added], 7), body)
            longer = list(best.values())
            if not beam[0]:  # a condition and its opposite have the same gain, and both may grow
                longer = [
                    (n,) for n in np.argsort(-gains[0], kind="stable")[: 2 * _SHORTLIST].tolist()
                ]
            found += longer[:_SHORTLIST]
            beam = longer[: _BEAM * (1 if beam[0] else 2)]
            if not beam:
                break
        return found

    def _sums(self, body: Body, numbers: Floats) -> Floats:
        """For each condition, the sums over the body's rows that meet it."""
        rows = np.flatnonzero(self.holds(body))
        running = sums_by_bin(self._bins, numbers, rows, self._n_bins).cumsum(axis=0)
        return np.asarray(running[self._last] - running[self._before])


class Scorecard:
    """Multinomial ridge regression on rules. `targets` has each row's weight for each class.

    Attributes
    ----------
    bodies : list
        The first is empty, and holds every row.
    points : array
        By body and class.
    """

    def __init__(self, candidates: Candidates, targets: Floats) -> None:
        self._candidates, self._targets = candidates, targets
        self._weights = targets.sum(axis=1, keepdims=True)
        self.bodies: list[Body] = [()]
        self.points = np.log(targets.sum(axis=0, keepdims=True))
        self._held = np.ones((len(targets), 1))
        # Of two classes, only the second needs points.
        self._free = slice(int(targets.shape[1] == 2), None)
        self._update()

    def fit(self, max_rules: int) -> None:
        while len(self.bodies) <= max_rules and self._add_best():
            pass
        for _ in range(len(self.bodies) - 1):
            oldest = self.bodies.pop(1)
            self.points, self._held = np.delete(self.points, 1, 0), np.delete(self._held, 1, 1)
            self._update()
            self._refit(2)
            self._add_best(oldest)
        while len(self.bodies) <= max_rules and self._add_best():
            pass
        self._refit(_FINAL_STEPS)

    def _add_best(self, *also: Body) -> bool:
        """Add the rule that gains most once all points may change, if that is worth its length."""
        bodies = [*also, *self._candidates.shortlist(self._gradient, self._hessian)]
        held = np.array([self._candidates.holds(body) for body in bodies], np.float32)
        slopes = held @ self._gradient.astype(np.float32)
        unsettled = self._slopes()
        gains = -_COST_OF_CONDITION * np.array([len(body) for body in bodies], float)
        for own, (curvature, gram) in enumerate(zip(self._hessian.T, self._grams(), strict=True)):
            shared = held @ (self._held * curvature[:, None]).astype(np.float32)
            explained = np.linalg.solve(gram, shared.T).T
            left = shared[:, 0] - (shared * explained).sum(axis=1)
            slope = slopes[:, own] - explained @ unsettled[:, own]
            gains += slope**2 / (left.clip(0) + _RIDGE)
        best = int(gains.argmax())
        if gains[best] < _LEAST_GAIN or bodies[best] in self.bodies:
            return False
        self.bodies.append(bodies[best])
        self._held = np.column_stack([self._held, held[best]])
        self.points = np.vstack([self.points, np.zeros(self.points.shape[1])])
        self._refit(2)
        return True

    def _ridges(self) -> Floats:
        return np.append(1e-6, np.full(len(self.bodies) - 1, _RIDGE))

    def _slopes(self) -> Floats:
        pull = self._ridges()[:, None] * self.points[:, self._free]
        return np.asarray(self._held.T @ self._gradient - pull)

    def _grams(self) -> list[Floats]:
        ridges = np.diag(self._ridges())
        return [(self._held.T * curvature) @ self._held + ridges for curvature in self._hessian.T]

    def _update(self) -> None:
        """Work out the loss and its derivatives for the present points."""
        sums = self.points.T @ self._held.T
        sums -= sums.max(axis=0)
        odds = np.exp(sums)
        totals = odds.sum(axis=0)
        chances = (odds[self._free] / totals).T
        penalty = self._ridges() @ (self.points[:, self._free] ** 2).sum(axis=1) / 2
        self._loss = self._weights[:, 0] @ np.log(totals) - np.vdot(self._targets.T, sums) + penalty
        self._gradient = np.ascontiguousarray(
            self._targets[:, self._free] - self._weights * chances
        )
        self._hessian = np.ascontiguousarray(self._weights * chances * (1 - chances))

    def _refit(self, n_steps: int) -> None:
        """Newton's steps for each class apart, shortened until the loss falls."""
        for _ in range(n_steps):
            start, loss = self.points.copy(), self._loss
            step = np.linalg.solve(np.array(self._grams()), self._slopes().T[:, :, None])[:, :, 0].T
            n_free = step.shape[1]
            step *= 1 if n_free == 1 else (n_free - 1) / n_free
            for length in 0.5 ** np.arange(12):
                self.points[:, self._free] = start[:, self._free] + length * step
                self._update()
                if self._loss <= loss:
                    break
            if loss - self._loss < 1e-3:
                return
