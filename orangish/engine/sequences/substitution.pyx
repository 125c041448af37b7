"""Whether B is in a customer's baskets with A less often than their own taste for B would give.

A basket with A has one place fewer for B, so there B's chance is that of a basket one smaller. The
customer's total of B is kept: what that takes from the baskets with A, or the fit has left over, is
shared between those and their others in proportion to the variances. `habits` has the vote.

Customers who repeat their orders vary more than the model says. A shortfall is mostly the lack of
a few large votes against, so the votes themselves cannot show that. The model's variances are
therefore multiplied by a `dispersion`, which is measured on many pairs at once.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from orangish.engine.sequences.habits cimport Habits, Votes, add_vote, z_of

import numpy as np

cdef double TINY = 1e-9


cdef struct Sums:  # over one customer's baskets with some A
    double shortfall  # B's chance at one size less, minus its count
    double variance
    double usual_shortfall  # the same two at the baskets' own size
    double usual_variance


@cython.final
cdef class Substitution(Habits):
    """`keys` has each visit's tested items, as ascending numbers below `n_keys`."""

    cdef const int64_t[::1] key_starts
    cdef const int32_t[::1] keys, smaller_bands
    cdef double[:, ::1] sums
    cdef int32_t[::1] seen

    def __init__(self, timeline, codes, keys, int64_t n_keys, smaller_bands):
        super().__init__(timeline, codes)
        self.key_starts, self.keys = keys.offsets, keys.items
        self.smaller_bands = np.minimum(smaller_bands, codes[0].max(initial=0), dtype=np.int32)
        self.sums, self.seen = np.zeros((n_keys + 1, 4)), np.empty(n_keys + 1, np.int32)

    def measure(self, int32_t item, int32_t n_keys, double dispersion):
        """With this B, a line for each A of the first keys.

        It has z, how many baskets are lacking, and the sums of the votes' squares and variances.
        """
        cdef double[:, ::1] votes = np.zeros((n_keys + 1, 5)), found = np.zeros((n_keys, 4))
        cdef Sums *sums = <Sums *> &self.sums[0, 0]
        cdef Sums *own
        cdef Sums total
        cdef Votes *of_key
        cdef int64_t i, k
        cdef int32_t key
        cdef double others, share, lacking
        with nogil:
            self.fit_odds(item)
            for i in range(self.n_buyers):
                for k in range(self._add_up(self.buyers[i], n_keys, &total)):
                    key = self.seen[k]
                    own = sums + key
                    others = max(total.usual_variance - own.usual_variance, 0)
                    share = own.variance / (own.variance + others + TINY)
                    lacking = own.shortfall + share * (
                        own.usual_shortfall - total.usual_shortfall - own.shortfall)
                    add_vote(<Votes *> &votes[key, 0], lacking, share * others)
                    found[key, 1] += lacking
                    own[0] = Sums(0, 0, 0, 0)
            for k in range(n_keys):
                of_key = <Votes *> &votes[k, 0]
                found[k, 2], found[k, 3] = of_key.squares, of_key.variances
                of_key.variances *= dispersion
                found[k, 0] = z_of(of_key)
        return found.base

    cdef int64_t _add_up(self, int64_t buyer, int32_t n_keys, Sums *total) noexcept nogil:
        """Fill in the sums of one customer's keys, and return how many those are."""
        cdef Sums *sums = <Sums *> &self.sums[0, 0]
        cdef Sums *own
        cdef Sums visit
        cdef const int32_t *keys = &self.keys[0]
        cdef const double *of_band = &self.rates.effects[0]
        cdef int32_t *seen = &self.seen[0]
        cdef int64_t shift = self.place_of[buyer] - self.starts[buyer], n_seen = 0, event, k, end
        cdef double odds, chance, less
        total[0] = Sums(0, 0, 0, 0)
        for event in range(self.starts[buyer], self.starts[buyer + 1]):
            odds = self.odds[shift + event]
            chance = odds / (1 + odds)
            total.usual_shortfall += chance - self.held[shift + event]
            total.usual_variance += chance * (1 - chance)
            k, end = self.key_starts[event], self.key_starts[event + 1]
            if k == end or keys[k] >= n_keys:
                continue
            less = odds * (self.sizes[event] - 1) * of_band[self.smaller_bands[event]]
            less /= less + self.sizes[event] * of_band[self.rates.codes[0, event]]
            visit = Sums(
                less - self.held[shift + event], less * (1 - less),
                chance - self.held[shift + event], max(chance * (1 - chance), 1e-300))
            while k < end and keys[k] < n_keys:
                own, seen[n_seen] = sums + keys[k], keys[k]
                n_seen += own.usual_variance == 0
                own.shortfall += visit.shortfall
                own.variance += visit.variance
                own.usual_shortfall += visit.usual_shortfall
                own.usual_variance += visit.usual_variance
                k += 1
        return n_seen
