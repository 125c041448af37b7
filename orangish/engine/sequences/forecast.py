"""Telling early that a search will find too many patterns.

Reaching the limit can take hours where each pattern is in many long sequences. A random path down
the search tree gives an unbiased estimate of the tree's size (Knuth, "Estimating the efficiency of
backtrack programs", 1975). If the size is within the limit, a product of such estimates over the
limit reaches a million with a chance of at most one in a million (Ville's inequality).
"""

from __future__ import annotations

import threading

import numpy as np

from orangish.engine.control import Control
from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.sequences.walker import Walker

_PROOF = 1e6
_HOPELESS = 1e-3  # evidence so low that no more paths are tried
_PATHS_PER_ESTIMATE = 16
_LEAST_WORK = 1 << 25  # about a tenth of a second
_FAR_BELOW = 0.01  # of the limit
_WORK_BETWEEN_PATHS = 16  # times a path's own, while the estimates are far below the limit
_NEVER = 1 << 60


class Forecast:
    """Walkers first call `watch` after `patience` steps of their work."""

    patience = _LEAST_WORK

    def __init__(self, walker: Walker, min_count: int, limit: int) -> None:
        self._walker, self._min_count, self._limit = walker, min_count, limit
        self._random = np.random.default_rng(0)
        self._evidence = 1.0  # from the estimates that are complete
        self._sizes: list[float] = []  # by each path of the next estimate
        self._is_near_limit = False
        self._lock = threading.Lock()

    def watch(self, control: Control) -> int:
        """Follow one more path, and return the work to the next call.

        Raises `LimitExceeded` once that is beyond doubt.
        """
        least_wait = _LEAST_WORK // _PATHS_PER_ESTIMATE
        if self._evidence < _HOPELESS:
            return _NEVER
        if not self._lock.acquire(blocking=False):  # searching is better than waiting
            return least_wait
        try:
            before = self._walker.work
            self._add(self._size_by_one_path(control))
            spent = self._walker.work - before
            return max(least_wait, spent * (1 if self._is_near_limit else _WORK_BETWEEN_PATHS))
        finally:
            self._lock.release()

    def _add(self, size: float) -> None:
        self._is_near_limit |= size > _FAR_BELOW * self._limit
        self._sizes.append(size)
        estimate = sum(self._sizes) / _PATHS_PER_ESTIMATE
        # Most estimates are too low, so each is averaged with the limit itself.
        evidence = self._evidence * (0.7 + 0.3 * estimate / self._limit)
        if evidence >= _PROOF:
            raise LimitExceeded
        if len(self._sizes) == _PATHS_PER_ESTIMATE:
            self._evidence, self._sizes = evidence, []

    def _size_by_one_path(self, control: Control) -> float:
        walker, random = self._walker, self._random
        size, n_events, n_alike, total = 0, 0, 1.0, 0.0
        codes, counts = walker.children(0)
        while len(codes) and total < _PROOF**3 * self._limit and not control.stopped:
            total += n_alike * len(codes)
            # A child with more sequences to spare has far more below it, so it is chosen more
            # often.
            chances = (counts - self._min_count + 1.0) * (counts / counts.max()) ** 2
            chances /= chances.sum()
            child = int(random.choice(len(codes), p=chances))
            n_alike /= float(chances[child])
            size, n_events = size + 1, n_events + int(codes[child] & 1)
            codes, counts = walker.enter(size, child, n_events)
        return total
