"""A few lines whose points, added up, give the log odds of each class, or a number.

Lines are added one at a time by their Newton gain, as in gradient boosting, but all points are
fitted again after each, which needs far fewer lines. Then each line in turn is taken out, and the
best one for its place is put in.

Rows that meet the same lines have the same sum. So the points are fitted to those *cells* of rows,
which are far fewer.
"""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np

from orangish.engine.classification.candidates import Body, Candidates, Floats
from orangish.engine.classification.histograms import sums_by_bin
from orangish.engine.classification.losses import Fit
from orangish.engine.lists import Positions, ranked

Loss = Callable[[Floats, Floats, Floats], Fit]

_RIDGE = 0.4
_LEAST_GAIN = 3.0  # of a line, after paying for its conditions
_MOST_CORRELATION = 0.8  # of two lines' rows; beyond that they say nearly the same
_FINAL_STEPS = 25


@attrs.frozen(eq=False)
class Targets:
    """`values` has a line for each row, already times its weight. The first `n_real` are real."""

    values: Floats
    weights: Floats
    n_real: int

    def of_cells(self, cells: Positions, n_cells: int) -> tuple[Floats, Floats]:
        sums = [np.bincount(cells, each, n_cells) for each in (*self.values.T, self.weights)]
        return np.column_stack(sums[:-1]), np.asarray(sums[-1], float)


class Scorecard:
    """Ridge regression on lines, each of which holds, and leaves, `least_rows` real rows.

    Attributes
    ----------
    bodies : list
        The first is empty, and holds every row.
    points : array
        By body and target.
    """

    def __init__(
        self, candidates: Candidates, targets: Targets, loss: Loss, least_rows: float
    ) -> None:
        self._candidates, self._targets, self._loss = candidates, targets, loss
        is_real = (np.arange(len(targets.weights)) < targets.n_real) & (targets.weights > 0)
        self._sizes = np.column_stack([targets.weights, is_real])
        self._least_rows = least_rows
        self.bodies: list[Body] = [()]
        self.points = np.zeros((1, targets.values.shape[1]))
        self._regroup(np.zeros(len(targets.weights), np.int32), np.ones((1, 1)))
        self.refit()

    def add_best(self, *also: Body) -> bool:
        """Add the line that gains most once all points may change, if that is worth its length.

        `also` are tried too, and so are they with any one condition changed.
        """
        targets, cells = self._targets, self._cells
        numbers = np.hstack([-self._fit.means, self._fit.curvatures]).take(cells, axis=0)
        numbers *= targets.weights[:, None]
        numbers[:, : self.points.shape[1]] += targets.values
        bodies = [*also, *self._candidates.shortlist(numbers, _RIDGE)]
        if shorter := [(*each[:n], *each[n + 1 :]) for each in also for n in range(len(each))]:
            bodies += [
                *filter(None, shorter),
                *self._candidates.extensions(shorter, numbers, _RIDGE)[:8],
            ]
        bodies = [body for body in dict.fromkeys(bodies) if body not in self.bodies]
        if not bodies or (gains := self._gains(bodies, numbers)).max() < _LEAST_GAIN:
            return False
        best = bodies[gains.argmax()]
        kinds, finer = ranked(2 * cells + self._candidates.holds(best))
        self.bodies = [*self.bodies, best]
        self.points = np.vstack([self.points, np.zeros(self.points.shape[1])])
        self._regroup(finer, np.column_stack([self._held[kinds // 2], kinds % 2]))
        self.refit(2)
        return True

    def grow(self, n_lines: int) -> None:
        while len(self.bodies) <= n_lines and self.add_best():
            pass

    def revise(self, n_lines: int) -> None:
        """Put the best line in the place of each, and fill any room that this leaves."""
        self.refit()
        for body in self.bodies[1:]:
            before, cost = dict(vars(self)), self._cost()
            self.add_best(self._drop(self.bodies.index(body)))
            self.refit(2)
            if self._cost() > cost:  # a gain is only an estimate, and far out it can mislead
                vars(self).update(before)
        self.grow(n_lines)
        self.refit()
        while wrong := [
            line
            for line, body in enumerate(self.bodies)
            if (self._candidates.sign(body) * self.points[line] < 0).any()
        ]:
            self._drop(wrong[-1])
            self.refit()

    def loss_on(self, others: Targets) -> float:
        """For other targets of the same rows, such as those that were held out."""
        return self._loss(
            self._held @ self.points, *others.of_cells(self._cells, len(self._held))
        ).loss

    def is_right_about(self, others: Targets) -> bool:
        """Whether each of these rows gets most points for its own class."""
        sums, (totals, weights) = (
            self._held @ self.points,
            others.of_cells(self._cells, len(self._held)),
        )
        if sums.shape[1] == 1:
            sums, totals = (
                np.hstack([-sums, sums]),
                np.column_stack([weights - totals[:, 0], totals]),
            )
        return bool(np.allclose(totals[np.arange(len(sums)), sums.argmax(axis=1)], weights))

    def refit(self, n_steps: int = _FINAL_STEPS) -> None:
        """Newton's steps for each target apart, shortened until the loss falls."""
        for _ in range(n_steps):
            start, loss, n_free = self.points, self._penalized, self.points.shape[1]
            step = np.linalg.solve(self._grams(), self._slopes().T[:, :, None])[:, :, 0].T
            step *= 1 if n_free == 1 else (n_free - 1) / n_free
            for length in 0.5 ** np.arange(12):
                self.points = start + length * step
                self._update()
                if self._penalized <= loss:
                    break
            if loss - self._penalized < 1e-3:
                return

    def _cost(self) -> float:
        """On the scale of gains."""
        prices = (_LEAST_GAIN + self._candidates.price(body) for body in self.bodies)
        return 2 * float(self._penalized) + sum(prices)

    def _gains(self, bodies: list[Body], numbers: Floats) -> Floats:
        n_free, bins = self.points.shape[1], self._cells[:, None]
        held = [self._candidates.holds(body) for body in bodies]
        sizes = np.array(
            [sums_by_bin(bins, self._sizes, np.flatnonzero(each), len(self._held)) for each in held]
        )
        slopes = np.array(held, np.float32) @ numbers[:, :n_free].astype(np.float32)
        gains = -np.array(list(map(self._candidates.price, bodies)))
        weights, unsettled = np.ascontiguousarray(sizes[:, :, 0]), self._slopes()
        signs = np.broadcast_to(list(map(self._candidates.sign, bodies)), slopes.shape)
        for own, gram in enumerate(self._grams()):
            shared = (weights * self._fit.curvatures[:, own]) @ self._held
            explained = np.linalg.solve(gram, shared.T).T
            left = shared[:, 0] - (shared * explained).sum(axis=1)
            slope = slopes[:, own] - explained @ unsettled[:, own]
            gains += slope**2 / (left.clip(0) + _RIDGE)
            gains[signs[:, own] * slope < 0] = -np.inf
        return np.where(self._are_news(sizes[:, :, 1] @ self._held), gains, -np.inf)

    def _are_news(self, shared: Floats) -> Floats:
        """Which bodies hold enough real rows, and others than any line does.

        `shared` has each one's number of real rows in common with each line.
        """
        of_lines = self._counts @ self._held
        total, own = of_lines[0], shared[:, :1]
        covariances = total * shared - own * of_lines
        most = _MOST_CORRELATION**2 * own * (total - own) * of_lines * (total - of_lines)
        are_large = np.minimum(own, total - own)[:, 0] >= self._least_rows
        return np.asarray(are_large & (covariances[:, 1:] ** 2 <= most[:, 1:]).all(axis=1))

    def _drop(self, line: int) -> Body:
        held = np.delete(self._held, line, 1)
        keys = np.packbits(held.astype(bool), axis=1)
        _, firsts, merged = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), True, True)
        self.points, body = np.delete(self.points, line, 0), self.bodies[line]
        self.bodies = [each for each in self.bodies if each != body]
        self._regroup(merged[self._cells], held[firsts])
        self.refit(2)
        return body

    def _regroup(self, cells: Positions, held: Floats) -> None:
        """`held` has a line for each cell, with 1 for each body that holds it."""
        self._cells, self._held = cells.astype(np.int32), np.ascontiguousarray(held, float)
        self._values, self._weights = self._targets.of_cells(cells, len(held))
        self._counts = np.bincount(cells, self._sizes[:, 1], len(held))
        self._ridges = np.append(1e-6, np.full(len(self.bodies) - 1, _RIDGE))
        self._update()

    def _update(self) -> None:
        self._fit = self._loss(self._held @ self.points, self._values, self._weights)
        self._penalized = self._fit.loss + self._ridges @ (self.points**2).sum(axis=1) / 2

    def _slopes(self) -> Floats:
        gradients = self._values - self._weights[:, None] * self._fit.means
        return np.asarray(self._held.T @ gradients - self._ridges[:, None] * self.points)

    def _grams(self) -> Floats:
        curvatures = self._fit.curvatures.T * self._weights
        return np.array(
            [(self._held.T * each) @ self._held + np.diag(self._ridges) for each in curvatures]
        )
