"""An item's chance of being in each row, given the row's week, hour, place and so on.

Crossing such factors would leave groups of one or two rows, in which nothing can be tested. So each
is a main effect: it multiplies the item's odds in all the rows of one level. The effects are fitted
one factor after another, as in raking (Deming and Stephan, 1940), and each is drawn toward 1 as far
as chance could explain it (empirical Bayes).

The rates come from the same rows that are then tested against them. That absorbs a little of any
real link, so it errs toward finding less. But an effect on a handful of rows is partly missed.
"""

cimport cython
from libc.string cimport memset

import numpy as np

from orangish.engine.lists import offsets_of

cdef double LEAST_STEP = 1e-3, GREATEST_STEP = 1e3, UNKNOWN = -1


cdef inline void add_row(
    Level *levels, const int32_t *codes, const int32_t *waiting, const double *steps, int32_t row,
    double *odds,
) noexcept nogil:
    cdef Level *level = levels + codes[row]
    cdef double own = odds[0]
    if waiting:
        own = odds[0] = own * steps[waiting[row]]
    cdef double chance = own / (1 + own)
    level.expected += chance
    level.variance += chance * (1 - chance)


@cython.final
cdef class Rates:
    """One thread's room to fit. `codes` has a line for each factor, with each row's level.

    With `has_customers`, the last factor is the customer. Its effects are not drawn toward 1.
    """

    def __init__(self, codes, bint has_customers):
        n_levels = codes.max(axis=1, initial=0) + 1
        self.codes, self.starts, self.has_customers = codes, offsets_of(n_levels), has_customers
        self.holding = np.empty(codes.shape[1], np.int32)
        self.effects = np.ones(n_levels.sum() + 1)
        self.priors = np.zeros(len(codes) + 1)
        self.steps = np.ones(n_levels.max(initial=1))
        self.levels = np.zeros((len(self.steps), 3))

    def fitted(self, const int32_t[::1] rows, const uint8_t[::1] held, odds, int rounds):
        """The odds that `fit` makes of these."""
        cdef double[::1] found = np.array(odds, float)
        self.fit(len(rows), &rows[0], &held[0], &found[0], rounds)
        return found.base

    cdef void fit(
        self, int64_t n, const int32_t *rows, const uint8_t *held, double *odds, int rounds
    ) noexcept nogil:
        """Multiply the `odds` of some rows by their levels' effects. `held` marks the item's rows."""
        cdef int64_t n_factors = self.codes.shape[0], factor, i, _
        self.effects[:] = 1
        self.priors[:] = UNKNOWN
        self.waiting, self.n_holding = NULL, 0
        for i in range(n):
            if held[i]:
                self.holding[self.n_holding] = rows[i]
                self.n_holding += 1
        if self.has_customers:  # tastes differ most, and would otherwise pass for other effects
            self.priors[n_factors - 1] = 0
            self._update(n_factors - 1, n, rows, odds)
        for _ in range(rounds):
            for factor in range(n_factors):
                if self.priors[factor] < INFINITY:
                    self._update(factor, n, rows, odds)
        if self.waiting:
            for i in range(n):
                odds[i] *= self.steps[self.waiting[rows[i]]]

    cdef void _update(
        self, int64_t factor, int64_t n, const int32_t *rows, double *odds
    ) noexcept nogil:
        cdef int64_t n_levels = self.starts[factor + 1] - self.starts[factor], i, part, quarter = n // 4
        cdef const int32_t *codes = &self.codes[factor, 0]
        cdef double *effects = &self.effects[self.starts[factor]]
        cdef Level *levels = <Level *> &self.levels[0, 0]
        cdef Level *level
        cdef const int32_t *waiting = self.waiting
        cdef const double *steps = &self.steps[0]
        cdef double prior = self.priors[factor], gap, slope
        memset(levels, 0, n_levels * sizeof(Level))
        self.waiting = NULL
        # Neighbouring rows share a level, and each sum would wait for the one before it. So four
        # distant rows take turns. One pass both finishes the last update and starts this one.
        for i in range(quarter):
            for part in range(4):
                add_row(levels, codes, waiting, steps, rows[part * quarter + i], odds + part * quarter + i)
        for i in range(4 * quarter, n):
            add_row(levels, codes, waiting, steps, rows[i], odds + i)
        for i in range(self.n_holding):
            levels[codes[self.holding[i]]].observed += 1
        if prior == UNKNOWN:  # later rounds see only what is left of the levels' differences
            prior = self.priors[factor] = prior_count(levels, n_levels)
            if prior == INFINITY:
                return
        for i in range(n_levels):
            # An effect f is right where observed - expected = prior·(f - 1). The step goes there at
            # once if the level's rows have equal chances, and there is no prior or the item is rare.
            level = levels + i
            gap = level.observed - level.expected - prior * (effects[i] - 1)
            slope = level.variance + prior * effects[i]
            if level.expected > 0:
                slope -= gap * (1 - level.variance / level.expected)
            if slope > 0:
                self.steps[i] = min(max(1 + gap / slope, LEAST_STEP), GREATEST_STEP)
            else:  # the item is in every row, or the level has none
                self.steps[i] = GREATEST_STEP if gap > 0 else 1
            effects[i] *= self.steps[i]
        self.waiting = codes
