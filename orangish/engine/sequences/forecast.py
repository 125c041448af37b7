"""Telling early that a search will find too many patterns.

Reaching the limit can take hours where each pattern is in many long sequences. A random path down
the search tree gives an unbiased estimate of the tree's size (Knuth, "Estimating the efficiency of
backtrack programs", 1975). If the size is within the limit, a product of such estimates over the
limit reaches a million with a chance of at most one in a million (Ville's inequality).
"""

from __future__ import annotations

import threading
from collections.abc import Callable

import numpy as np

from orangish.engine.control import Control
from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.sequences.walker import Walker

_PROOF = 1e6
_HOPELESS = 1e-3  # evidence so low that no more paths are tried
_PATHS_PER_ESTIMATE = 16
_LEAST_WORK = 1 << 25  # about a tenth of a second
_WORK_PER_ITEM = 8 * _PATHS_PER_ESTIMATE  # so that the paths take a small part of the time
_NEVER = 1 << 60


class Forecast:
    """Walkers call `watch` after each `patience` steps of their work."""

    def __init__(
        self, new_walker: Callable[[], Walker], min_count: int, limit: int, n_items: int
    ) -> None:
        self._new_walker, self._min_count, self._limit = new_walker, min_count, limit
        self.patience = max(_LEAST_WORK, _WORK_PER_ITEM * n_items // 4)
        self._evidence = 1.0
        self._n_estimates = 0
        self._lock = threading.Lock()

    def watch(self, control: Control) -> int:
        """Raises `LimitExceeded` once that is beyond doubt. Returns the work to the next call."""
        with self._lock:
            if self._evidence < _HOPELESS:
                return _NEVER
            walker, random = self._new_walker(), np.random.default_rng(self._n_estimates)
            self._n_estimates += 1
            estimate = 0.0
            for _ in range(_PATHS_PER_ESTIMATE):
                estimate += self._size_by_one_path(walker, random, control) / _PATHS_PER_ESTIMATE
                # Most estimates are too low, so each is averaged with the limit itself.
                evidence = self._evidence * (0.7 + 0.3 * estimate / self._limit)
                if evidence >= _PROOF:
                    raise LimitExceeded
            self._evidence = evidence
            return self.patience

    def _size_by_one_path(
        self, walker: Walker, random: np.random.Generator, control: Control
    ) -> float:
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
