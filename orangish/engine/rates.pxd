cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t


# The rows of one level of a factor, such as one week, and how often they hold an item.
cdef struct Level:
    double observed
    double expected
    double variance


cdef inline double prior_count(const Level *levels, int64_t n_levels) noexcept nogil:
    """The count to add above and below each level's ratio of observed to expected.

    If the true ratios have the variance s, then (observed - expected)² is on average the variance
    by chance plus s·expected². That gives s, and the best guess at a ratio is then
    (observed + a) / (expected + a), with a = variance / (expected·s). So where levels differ no
    more than by chance, a is infinite and every ratio is 1.
    """
    cdef double beyond_chance = 0, squares = 0, expected = 0, variance = 0
    cdef int64_t i
    for i in range(n_levels):
        beyond_chance += (levels[i].observed - levels[i].expected) ** 2 - levels[i].variance
        squares += levels[i].expected ** 2
        expected += levels[i].expected
        variance += levels[i].variance
    if beyond_chance <= 0 or variance <= 0:
        return INFINITY
    return variance / expected * squares / beyond_chance


@cython.final
cdef class Rates:
    cdef const int32_t[:, ::1] codes
    cdef int64_t[::1] starts  # of each factor's levels in `effects`
    cdef bint has_customers
    cdef double[::1] effects
    cdef double[::1] priors  # by factor
    cdef double[::1] steps  # by level of the factor that was updated last
    cdef const int32_t *waiting  # that factor's codes, until its steps have reached the odds
    cdef double[:, ::1] levels
    cdef int32_t[::1] holding  # the rows with the item
    cdef int64_t n_holding

    cdef void fit(
        self, int64_t n, const int32_t *rows, const uint8_t *held, double *odds, int rounds
    ) noexcept nogil
    cdef void _update(
        self, int64_t factor, int64_t n, const int32_t *rows, double *odds
    ) noexcept nogil
