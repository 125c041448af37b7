cimport cython
from libc.math cimport log
from libc.stdint cimport int64_t


# A group of rows, and how many of them hold the left part and the right item.
cdef struct Group:
    int64_t rows
    int64_t left
    int64_t right


# The groups of one test, and the rows that hold both in all of them together.
cdef struct Strata:
    Group *groups
    int64_t count
    int64_t both


# Logarithms between which a p-value lies.
cdef struct Bounds:
    double low
    double high


# The chances of `width` consecutive counts, from `start` on.
cdef struct Chances:
    double *values
    int64_t start
    int64_t width


# Of the rows with both sides in some groups. Those that cannot fail are `certain`, and in no other.
cdef struct Moments:
    double mean
    double variance
    int64_t trials
    int64_t certain


cdef Bounds bounds(const Strata *strata) noexcept nogil
cdef Bounds bounds_of(const Moments *moments, int64_t both) noexcept nogil


cdef inline int64_t fewest(const Group *group) noexcept nogil:
    return max(0, group.left + group.right - group.rows)


cdef inline int64_t most(const Group *group) noexcept nogil:
    return min(group.left, group.right)


cdef inline double log_chance(const double *f, const Group *group, int64_t both) noexcept nogil:
    """Of exactly so many rows with both sides. `f` has the log factorials."""
    cdef int64_t rows = group.rows, left = group.left, right = group.right
    return (
        (f[left] - f[both] - f[left - both])
        + (f[rows - left] - f[right - both] - f[rows - left - right + both])
        - (f[rows] - f[right] - f[rows - right]))


cdef inline void add_group(Moments *moments, const Group *group) noexcept nogil:
    cdef int64_t certain = fewest(group)
    cdef double rows = group.rows, expected
    moments.certain += certain
    if most(group) > certain:
        expected = group.left * group.right / rows
        moments.mean += expected - certain
        moments.variance += (
            expected * (rows - group.left) * (rows - group.right) / (rows * (rows - 1)))
        moments.trials += most(group) - certain


cdef inline double expected_both(const Strata *strata) noexcept nogil:
    cdef double expected = 0
    cdef int64_t g
    for g in range(strata.count):
        expected += <double> (strata.groups[g].left * strata.groups[g].right) / strata.groups[g].rows
    return expected


cdef inline double least_chi_squared(double evidence, int64_t n_left) noexcept nogil:
    """What `falls_short` takes, for tests of so many rows with the left part."""
    return evidence - 0.5 * log(1 + 12.0 * n_left)


cdef inline bint falls_short(
    double excess, double mean, double variance, double chi_squared
) noexcept nogil:
    """Whether `bounds` would rule a test out. It takes no logarithm, and errs toward False.

    `mean` is without the trials that cannot fail. The lower bound's exponent is a divergence,
    which is at most the chi-squared statistic.
    """
    excess = max(excess, 0)
    return (
        (chi_squared > 0)
        & (excess * excess <= chi_squared * variance)
        & (excess * (mean - variance) <= 0.99 * variance * mean))


@cython.final
cdef class Tail:
    cdef const double[::1] log_factorials
    cdef double[:, ::1] space

    cdef bint passes(self, const Strata *strata, double log_critical) noexcept nogil
    cdef double log_p(self, const Strata *strata) noexcept nogil
    cdef double _centring_tilt(self, const Strata *strata) noexcept nogil
    cdef double _tilted(self, const Group *group, double tilt, Chances *out) noexcept nogil
