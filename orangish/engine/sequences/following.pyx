"""Whether B follows A more than each customer's own taste for B, and the calendar, would give.

A residual is 1 or 0, less B's chance at a visit. Take a weight u for each visit: 1 in the window
after a purchase of A, and else 0. A customer's difference is Σ u·residual, and `habits` has the vote.

A second z also takes u = -1 in the window before A, since a customer who is in a phase of buying
both has B on either side of A. The rule's z is the lesser.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from orangish.engine.sequences.habits cimport Habits, Votes, add_vote, z_of

import numpy as np

cdef double TINY = 1e-9


@cython.final
cdef class Following(Habits):
    cdef const int32_t[::1] opens, closes
    cdef double[:, ::1] totals  # of the residuals and of their variances, over all earlier visits

    def __init__(self, timeline, codes):
        super().__init__(timeline, codes)
        self.opens, self.closes = timeline.opens, timeline.closes
        self.totals = np.zeros((len(timeline.events) + 1, 2))

    def fit(self, int32_t item):
        """Turn to another B."""
        cdef int64_t i, buyer, first, end
        cdef double chance, shortfall, variance
        with nogil:
            self.fit_odds(item)
            for buyer in range(self.n_buyers):
                first = self.place_of[self.buyers[buyer]]
                end = first + self.starts[self.buyers[buyer] + 1] - self.starts[self.buyers[buyer]]
                shortfall, variance = 0, TINY
                for i in range(first, end):
                    chance = self.odds[i] = self.odds[i] / (1 + self.odds[i])
                    shortfall += self.held[i] - chance
                    variance += chance * (1 - chance)
                for i in range(first, end):  # what the fit has left of the total is shared out
                    chance = self.odds[i]
                    self.totals[i + 1, 0] = self.totals[i, 0] + self.held[i] - chance - (
                        chance * (1 - chance) * shortfall / variance)
                    self.totals[i + 1, 1] = self.totals[i, 1] + chance * (1 - chance)

    def screen(self, const int64_t[::1] run_starts, const int32_t[:, ::1] runs, int64_t n_keys):
        """The first z for many items at once.

        Each sequence has runs of the visits that follow an item, in order of the item's key. A run
        is that key, its first event and its end.
        """
        cdef double[:, ::1] sums = np.zeros((n_keys + 1, 5))
        cdef double[::1] found = np.empty(n_keys)
        cdef int64_t i, run, buyer, shift, last
        cdef double difference = 0, variance = 0, total
        with nogil:
            for i in range(self.n_buyers):
                buyer = self.buyers[i]
                shift, last = self.place_of[buyer] - self.starts[buyer], run_starts[buyer + 1] - 1
                total = self.totals[shift + self.starts[buyer + 1], 1] - self.totals[self.place_of[buyer], 1]
                total = 1 / (total + TINY)
                for run in range(run_starts[buyer], last + 1):
                    difference += self.totals[shift + runs[run, 2], 0] - self.totals[shift + runs[run, 1], 0]
                    variance += self.totals[shift + runs[run, 2], 1] - self.totals[shift + runs[run, 1], 1]
                    if run == last or runs[run + 1, 0] != runs[run, 0]:
                        add_vote(<Votes *> &sums[runs[run, 0], 0], difference, variance - variance * variance * total)
                        difference = variance = 0
            for i in range(n_keys):
                found[i] = z_of(<Votes *> &sums[i, 0])
        return found.base

    def measure(self, const int32_t[::1] lefts):
        """A line for each A: its z, the visits after it that hold B, and how many were expected."""
        cdef double[:, ::1] found = np.zeros((len(lefts), 3))
        cdef Votes own, order
        cdef int64_t i, entry, end, last
        with nogil:
            for i in range(len(lefts)):
                own = order = Votes(0, 0, 0, 0, 0)
                entry, last = self.item_starts[lefts[i]], self.item_starts[lefts[i] + 1]
                while entry < last:
                    end = entry + 1
                    while end < last and (
                        self.sequence_of[self.item_events[end]] == self.sequence_of[self.item_events[entry]]
                    ):
                        end += 1
                    self._add_customer(entry, end, &own, &order, &found[i, 1])
                    entry = end
                found[i, 0] = min(z_of(&own), z_of(&order))
        return found.base

    cdef void _add_customer(
        self, int64_t entry, int64_t end, Votes *own, Votes *order, double *counts
    ) noexcept nogil:
        """The entries are one customer's purchases of A."""
        cdef int64_t buyer = self.sequence_of[self.item_events[entry]], place = self.place_of[buyer]
        cdef int64_t first = self.starts[buyer], earlier = entry, later = entry, event, i
        cdef double residual, variance, total = TINY, u
        cdef double[2] differences = [0, 0], weighted = [0, 0], squared = [0, 0]
        cdef bint is_after, is_before
        if place < 0:
            return
        for event in range(first, self.starts[buyer + 1]):
            # The first purchase whose window has not closed, and the first that this visit precedes.
            while earlier < end and self.closes[self.item_events[earlier]] <= event:
                earlier += 1
            while later < end and self.item_events[later] < self.opens[event]:
                later += 1
            is_after = earlier < end and self.opens[self.item_events[earlier]] <= event
            is_before = later < end and self.item_events[later] < self.closes[event]
            i = place + event - first
            residual = self.totals[i + 1, 0] - self.totals[i, 0]
            variance = self.totals[i + 1, 1] - self.totals[i, 1]
            total += variance
            counts[0] += is_after * self.held[i]
            counts[1] += is_after * (self.held[i] - residual)
            for i in range(2):
                u = is_after - i * is_before
                differences[i] += u * residual
                weighted[i] += u * variance
                squared[i] += u * u * variance
        add_vote(own, differences[0], squared[0] - weighted[0] ** 2 / total)
        add_vote(order, differences[1], squared[1] - weighted[1] ** 2 / total)
