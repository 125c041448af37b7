"""Whether B follows A more than each customer's own taste for B, and the calendar, would give.

`Rates` gives B's chance at each visit of those who ever buy it. A residual is 1 or 0, less that
chance. Take a weight u for each visit: 1 in the window after a purchase of A, and else 0. A
customer's difference is d = Σ u·residual, with the variance v that it has given their total of B.
Their vote is x = d / √(1 + v), so that a heavy buyer counts about once. Of n votes, z is the least of

- Σ x / √Σ (v / (1 + v)), which trusts the model's variances;
- Student's t of the votes, which does not, as a normal deviate: √((n - 1.5)·ln(1 + t² / (n - 1)));
- the root of the number of votes above 0, since neither holds for a handful of customers.

A second z also takes u = -1 in the window before A, since a customer who is in a phase of buying
both has B on either side of A. The rule's z is the lesser. Its normal tail is an approximation,
which only simulation supports.
"""

cimport cython
from libc.math cimport log1p, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t

from orangish.engine.rates cimport Rates

import numpy as np

cdef int ROUNDS = 3
cdef double TINY = 1e-9, NEGLIGIBLE = 1e-6


cdef struct Sums:
    double differences
    double squares
    double variances
    double n_votes
    double n_for


cdef inline void add_vote(Sums *sums, double difference, double variance) noexcept nogil:
    cdef double weight = 1 / (1 + max(variance, 0))
    sums.differences += difference * sqrt(weight)
    sums.squares += difference * difference * weight
    sums.variances += 1 - weight
    sums.n_votes += variance > NEGLIGIBLE or difference * difference > NEGLIGIBLE
    sums.n_for += difference > NEGLIGIBLE


cdef inline double z_of(const Sums *sums) noexcept nogil:
    cdef double by_model = sums.differences / sqrt(sums.variances + TINY), explained
    if by_model <= 0 or sums.n_votes < 2:
        return min(by_model, 0)
    explained = min(sums.differences**2 / (sums.n_votes * sums.squares), 1 - TINY)
    return min(by_model, sqrt(min(-(sums.n_votes - 1.5) * log1p(-explained), sums.n_for)))


@cython.final
cdef class Following:
    """One thread's room. `codes` are the events' factors, and the last is their sequence."""

    cdef Rates rates
    cdef const int64_t[::1] starts, item_starts, sizes
    cdef const int32_t[::1] item_events, sequence_of, opens, closes
    # The buyers of the fitted item, and where each one's visits start in the arrays below, or -1.
    cdef int32_t[::1] buyers
    cdef int64_t n_buyers
    cdef int64_t[::1] place_of
    cdef int32_t[::1] events
    cdef uint8_t[::1] held
    cdef double[::1] odds
    cdef double[:, ::1] totals  # of the residuals and of their variances, over all earlier visits

    def __init__(self, timeline, codes):
        n_events, by_item = len(timeline.events), timeline.events_by_item
        self.rates = Rates(codes, True)
        self.starts, self.sizes = timeline.starts, timeline.events.sizes
        self.item_starts, self.item_events = by_item.offsets, by_item.items
        self.sequence_of, self.opens, self.closes = timeline.sequence_of, timeline.opens, timeline.closes
        self.buyers, self.place_of = np.empty(len(timeline), np.int32), np.full(len(timeline), -1, np.int64)
        self.events, self.held = np.empty(n_events + 1, np.int32), np.empty(n_events + 1, np.uint8)
        self.odds, self.totals = np.empty(n_events + 1), np.zeros((n_events + 1, 2))

    def fit(self, int32_t item):
        """Turn to another B."""
        cdef int64_t n = 0, i, event, buyer, first, end, size = 1
        cdef double chance, shortfall, variance
        with nogil:
            for i in range(self.n_buyers):
                self.place_of[self.buyers[i]] = -1
            self.n_buyers = 0
            for i in range(self.item_starts[item], self.item_starts[item + 1]):
                buyer = self.sequence_of[self.item_events[i]]
                if self.place_of[buyer] < 0:
                    self.buyers[self.n_buyers], self.place_of[buyer] = buyer, n
                    self.n_buyers += 1
                    for event in range(self.starts[buyer], self.starts[buyer + 1]):
                        self.events[n], self.held[n], self.odds[n] = event, 0, self.sizes[event]
                        size += self.sizes[event]
                        n += 1
                self.held[self.place_of[buyer] + self.item_events[i] - self.starts[buyer]] = 1
            for i in range(n):
                self.odds[i] *= <double> (self.item_starts[item + 1] - self.item_starts[item]) / size
            self.rates.fit(n, &self.events[0], &self.held[0], &self.odds[0], ROUNDS)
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
                        add_vote(<Sums *> &sums[runs[run, 0], 0], difference, variance - variance * variance * total)
                        difference = variance = 0
            for i in range(n_keys):
                found[i] = z_of(<Sums *> &sums[i, 0])
        return found.base

    def measure(self, const int32_t[::1] lefts):
        """A line for each A: its z, the visits after it that hold B, and how many were expected."""
        cdef double[:, ::1] found = np.zeros((len(lefts), 3))
        cdef Sums own, order
        cdef int64_t i, entry, end, last
        with nogil:
            for i in range(len(lefts)):
                own = order = Sums(0, 0, 0, 0, 0)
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
        self, int64_t entry, int64_t end, Sums *own, Sums *order, double *counts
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
