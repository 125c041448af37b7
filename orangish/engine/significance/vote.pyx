"""One vote for each customer: a p-value that holds however alike one customer's rows are.

A vote is the share of a customer's rows that hold the right item, so it lies between 0 and 1. Its
mean by chance is known. Of all such variables a coin's toss has the greatest moment generating
function, which bounds the tail of the sum (Hoeffding, 1963).

That bound is some ten times the coins' true tail. A sharp vote gives that tail instead, by the
saddlepoint approximation (Bahadur and Rao, 1960). It is no strict bound, and rests on simulation.
"""

cimport cython
from libc.math cimport M_PI, log, log1p, sqrt
from libc.stdint cimport uint8_t

import numpy as np

cdef double ROUNDING = 1e-9
cdef int MOST_STEPS = 200


@cython.final
cdef class Vote:
    """One thread's room to count votes."""

    def __init__(self, int64_t n_customers, bint is_sharp=False):
        self.is_sharp = is_sharp
        cdef uint8_t[::1] memory = np.zeros((n_customers + 1) * sizeof(Ballot), np.uint8)
        self.memory, self.ballots = memory, <Ballot *> &memory[0]
        self.voters = np.empty(n_customers + 1, np.int32)

    cdef void add_row(self, int32_t customer, bint holds_right, double chance) noexcept nogil:
        cdef Ballot *ballot = self.ballots + customer
        self.voters[self.n_voters] = customer
        self.n_voters += ballot.n_rows == 0
        ballot.n_rows += 1
        ballot.n_right += holds_right
        ballot.chance += chance

    cdef double log_p(self, double low_enough) noexcept nogil:
        """End the vote. A result that is `low_enough` may be higher than the true one."""
        cdef double total = 0, mean = 0, n = self.n_voters, result = 0
        cdef Ballot *ballot
        cdef int64_t i
        for i in range(self.n_voters):
            ballot = self.ballots + self.voters[i]
            ballot.chance /= ballot.n_rows
            total += <double> ballot.n_right / ballot.n_rows
            mean += ballot.chance
        if total > mean + ROUNDING:
            # The bound for equal chances is quick, and never the lower of the two.
            result = -total * log(total / mean)
            if total < n:
                result -= (n - total) * log((n - total) / (n - mean))
            if result > low_enough:
                result = min(result, self._chernoff(total))
        for i in range(self.n_voters):
            self.ballots[self.voters[i]] = Ballot(0, 0, 0)
        self.n_voters = 0
        return result

    cdef double _chernoff(self, double total) noexcept nogil:
        """The bound for coins with the voters' own chances, at the odds that make it least."""
        cdef double odds = 1, chance, shortfall, slope = 0, scale, result = 0
        cdef int64_t i, step
        # The tilted mean is concave in the odds, so Newton's steps rise to the root. Any odds give
        # a true bound, which matters where all votes are 1 and the root is at infinity.
        for step in range(MOST_STEPS):
            shortfall, slope = total, 0
            for i in range(self.n_voters):
                chance = self.ballots[self.voters[i]].chance
                scale = 1 / (1 - chance + chance * odds)
                shortfall -= chance * odds * scale
                slope += chance * (1 - chance) * scale * scale
            if shortfall < ROUNDING or slope == 0:
                break
            odds += shortfall / slope
        for i in range(self.n_voters):
            result += log1p(self.ballots[self.voters[i]].chance * (odds - 1))
        if self.is_sharp:  # the tilted variance is the slope times the odds
            result -= log(max(1, (1 - 1 / odds) * sqrt(2 * M_PI * slope * odds)))
        return result - total * log(odds)
