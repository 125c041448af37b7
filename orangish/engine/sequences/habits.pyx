"""Tests against each customer's own taste for an item: what those of order and substitutes share.

`Rates` gives the item's chance at each visit of those who ever buy it. A test takes some of a
customer's visits, and the difference d between the item's count there and the sum of its chances.
That has a variance v, given the customer's total. Their vote is x = d / √(1 + v), so that a heavy
buyer counts about once. Of n votes, z is the least of

- Σ x / √Σ (v / (1 + v)), which trusts the model's variances;
- Student's t of the votes, which does not, as a normal deviate: √((n - 1.5)·ln(1 + t² / (n - 1)));
- the root of the number of votes above 0, since neither holds for a handful of customers.

Its normal tail is an approximation, which only simulation supports.
"""

import numpy as np

cdef int ROUNDS = 3


cdef class Habits:
    """One thread's room. `codes` are the visits' factors: their band of size first, and their
    customer last.
    """

    def __init__(self, timeline, codes):
        n_events, by_item = len(timeline.events), timeline.events_by_item
        self.rates = Rates(codes, True)
        self.starts, self.sizes, self.sequence_of = timeline.starts, timeline.events.sizes, timeline.sequence_of
        self.item_starts, self.item_events = by_item.offsets, by_item.items
        self.buyers, self.place_of = np.empty(len(timeline), np.int32), np.full(len(timeline), -1, np.int64)
        self.events, self.held = np.empty(n_events + 1, np.int32), np.empty(n_events + 1, np.uint8)
        self.odds = np.empty(n_events + 1)

    cdef void fit_odds(self, int32_t item) noexcept nogil:
        cdef int64_t n = 0, i, event, buyer, size = 1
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
