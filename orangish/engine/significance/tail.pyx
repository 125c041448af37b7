"""The upper tail of a sum of hypergeometric variables: cheap bounds, and the exact value.

The bounds rest on one fact: a hypergeometric variable is a sum of independent yes-or-no trials
with unequal chances, and so is a sum of such variables.
"""

cimport cython
from libc.math cimport INFINITY, exp, fabs, lgamma, log, log1p, sqrt

import numpy as np

# Chances that are this small beside the greatest cannot show in a sum of doubles.
cdef double NEGLIGIBLE = 1e-17
# Bounds are widened by more than their rounding errors.
cdef double MARGIN = 1e-4
cdef double LONGEST_NEWTON_STEP = 4


def log_factorials(int64_t greatest):
    cdef double[::1] table = np.empty(greatest + 1)
    cdef int64_t i
    for i in range(greatest + 1):
        table[i] = lgamma(i + 1)
    return table.base


def log_tail(int64_t[:, ::1] groups, int64_t both):
    """The lower bound, the value and the upper bound, for lines of (rows, left, right)."""
    cdef Strata strata = Strata(<Group *> &groups[0, 0], len(groups), both)
    cdef Bounds known = bounds(&strata)
    cdef Tail tail = Tail(log_factorials(np.sum(groups, axis=0)[0]))
    return known.low, tail.log_p(&strata), known.high


cdef inline double binomial_rate(double successes, double trials, double mean) noexcept nogil:
    """Chernoff's exponent for so many successes of a binomial variable."""
    cdef double rate = successes * log(successes / mean)
    if successes < trials:
        rate += (trials - successes) * log1p((mean - successes) / (trials - mean))
    return rate


cdef Bounds bounds(const Strata *strata) noexcept nogil:
    cdef Moments moments = Moments(0, 0, 0, 0)
    cdef int64_t g
    for g in range(strata.count):
        add_group(&moments, &strata.groups[g])
    return bounds_of(&moments, strata.both)


cdef Bounds bounds_of(const Moments *moments, int64_t both) noexcept nogil:
    cdef double mean = moments.mean, variance = moments.variance
    cdef int64_t trials = moments.trials, seen = both - moments.certain
    if seen <= mean:  # the median is at least the mean, rounded down
        return Bounds(log(0.5) - MARGIN, 0)

    # Chernoff's bound for trials with equal chances, and Bennett's.
    cdef double excess = seen - mean
    cdef double high = -max(
        binomial_rate(seen, trials, mean),
        (variance + excess) * log1p(excess / variance) - excess)

    # By Jensen's inequality, the binomial variable with this mean and variance has the greater
    # Chernoff exponent. Tilted to have the mean `seen`, the sum has its mode there (Darroch) and a
    # variance below `seen`, and a mode's chance is at least 1 / sqrt(1 + 12 variance).
    cdef double equal_trials = mean / (1 + 1e-9 - variance / mean)
    cdef double low = -INFINITY
    if seen < equal_trials:
        low = -binomial_rate(seen, equal_trials, mean) - 0.5 * log(1 + 12.0 * seen)
    return Bounds(low - MARGIN, high + MARGIN)


cdef inline double next_ratio(const Group *group, int64_t both) noexcept nogil:
    """The chance of `both + 1` over that of `both`. It falls as `both` rises."""
    cdef int64_t neither = group.rows - group.left - group.right + both
    return <double> (group.left - both) * (group.right - both) / ((both + 1.0) * (neither + 1.0))


cdef int64_t tilted_mode(const Group *group, double odds) noexcept nogil:
    cdef int64_t low = fewest(group), high = most(group), middle
    while low < high:
        middle = (low + high) // 2
        if next_ratio(group, middle) * odds > 1:
            low = middle + 1
        else:
            high = middle
    return low


cdef Chances convolved(Chances long, Chances short, double *out) noexcept nogil:
    cdef int64_t i, j, first = 0, end = long.width + short.width - 1
    cdef double factor, greatest = 0
    for i in range(end):
        out[i] = 0
    for j in range(short.width):
        factor = short.values[j]
        for i in range(long.width):
            out[i + j] += factor * long.values[i]
    for i in range(end):
        greatest = max(greatest, out[i])
    while out[first] < greatest * NEGLIGIBLE:
        first += 1
    while out[end - 1] < greatest * NEGLIGIBLE:
        end -= 1
    return Chances(out + first, long.start + short.start + first, end - first)


@cython.final
cdef class Tail:
    """One thread's room to convolve, for as many rows as `log_factorials` covers."""

    def __init__(self, log_factorials):
        self.log_factorials = log_factorials
        self.space = np.empty((3, len(log_factorials)))

    cdef bint passes(self, const Strata *strata, double log_critical) noexcept nogil:
        cdef Bounds known = bounds(strata)
        if known.low > log_critical or known.high <= log_critical:
            return known.high <= log_critical
        return self.log_p(strata) <= log_critical

    cdef double log_p(self, const Strata *strata) noexcept nogil:
        """The log of the chance of at least `strata.both`.

        Each count's chance is tilted by exp(tilt * count), which brings the observed count to the
        middle of the distribution. There nothing underflows, and both ends can be cut off.
        """
        cdef int64_t g, i, least = 0, greatest = 0
        cdef double log_scale = 0
        for g in range(strata.count):
            least += fewest(&strata.groups[g])
            greatest += most(&strata.groups[g])
        if strata.both <= least:
            return 0
        if strata.both == greatest:  # no finite tilt reaches it
            for g in range(strata.count):
                log_scale += log_chance(&self.log_factorials[0], &strata.groups[g], most(&strata.groups[g]))
            return log_scale

        cdef double tilt = self._centring_tilt(strata), one = 1, tail = 0
        cdef Chances total = Chances(&one, 0, 1), term
        for g in range(strata.count):
            log_scale += self._tilted(&strata.groups[g], tilt, &term)
            total = convolved(total, term, &self.space[1 + g % 2, 0])
        for i in range(max(0, strata.both - total.start), total.width):
            tail += total.values[i] * exp(-tilt * (total.start + i - strata.both))
        return min(0, log(tail) + log_scale - tilt * strata.both)

    cdef double _centring_tilt(self, const Strata *strata) noexcept nogil:
        """A tilt that puts the mean near `strata.both`; 0 if it is already above."""
        cdef double tilt = 0, below = 0, above = INFINITY
        cdef double shortfall, variance, first, second
        cdef Chances term
        cdef int64_t g, i
        while True:
            shortfall, variance = strata.both, 0
            for g in range(strata.count):
                self._tilted(&strata.groups[g], tilt, &term)
                first = second = 0
                for i in range(term.width):
                    first += i * term.values[i]
                    second += i * i * term.values[i]
                shortfall -= term.start + first
                variance += max(0, second - first * first)
            if fabs(shortfall) <= 0.5 + sqrt(variance) or (tilt == 0 and shortfall < 0):
                return tilt
            if shortfall > 0:
                below = tilt
            else:
                above = tilt
            tilt += min(shortfall / variance, LONGEST_NEWTON_STEP)
            if not below < tilt < above:
                tilt = (below + above) / 2

    cdef double _tilted(self, const Group *group, double tilt, Chances *out) noexcept nogil:
        """Write the group's tilted chances, and return the log of what they were divided by."""
        cdef double odds = exp(tilt), total = 1
        cdef int64_t mode = tilted_mode(group, odds), first = mode, last = mode, i
        cdef double *chance = &self.space[0, 0]
        chance[mode] = 1
        while first > fewest(group) and chance[first] > NEGLIGIBLE:
            first -= 1
            chance[first] = chance[first + 1] / (next_ratio(group, first) * odds)
            total += chance[first]
        while last < most(group) and chance[last] > NEGLIGIBLE:
            last += 1
            chance[last] = chance[last - 1] * (next_ratio(group, last - 1) * odds)
            total += chance[last]
        for i in range(first, last + 1):
            chance[i] /= total
        out[0] = Chances(chance + first, first, last - first + 1)
        return log_chance(&self.log_factorials[0], group, mode) + tilt * mode + log(total)
