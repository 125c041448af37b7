"""For each item, a ridge regression on the features that go with it most.

A feature is an item or a pair of items, and features are numbered from the commonest. All that the
regressions need is how often two features meet. Only the lower triangle of that sparse matrix is
held, so the long lines of common features are cut short.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from orangish.engine.memory cimport sort_items

import numpy as np

cdef int MOST_SWEEPS = 30
cdef int FEWEST_BUYERS = 3  # of a rule, so that no offer rests on one or two baskets or customers
cdef double SETTLED = 1e-4  # a sweep that moves no weight further is the last
cdef double NEGLIGIBLE = 1e-4  # a smaller weight is dropped


cdef float kth_greatest(float *values, int64_t n, int64_t k) noexcept nogil:
    """Counted from 0. It reorders the values."""
    cdef int64_t low = 0, high = n - 1, i, j
    cdef float pivot
    while low < high:
        pivot, i, j = values[(low + high) // 2], low, high
        while i <= j:
            while values[i] > pivot:
                i += 1
            while values[j] < pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        if k <= j:
            high = j
        elif k >= i:
            low = i
        else:
            break
    return values[k]


@cython.final
cdef class Cooccurrences:
    """One thread's room to count what meets a feature. `rows` list their features ascending.

    The rows of one buyer follow each other, and `buyers` numbers them from 1.
    """

    cdef const int64_t[::1] offsets, feature_starts
    cdef const int32_t[::1] features, rows_by_feature
    cdef const double[::1] row_weights
    cdef double[::1] weights  # by feature; zero between uses, as are the counts
    cdef const int32_t[::1] buyers
    cdef int32_t[::1] counts, n_buyers, last_buyers, met

    def __init__(self, rows, rows_by_feature, row_weights, buyers):
        self.buyers = buyers
        self.offsets, self.features, self.row_weights = rows.offsets, rows.items, row_weights
        self.feature_starts, self.rows_by_feature = rows_by_feature.offsets, rows_by_feature.items
        self.weights = np.zeros(len(rows_by_feature))
        self.counts, self.n_buyers, self.last_buyers, self.met = np.zeros((4, len(rows_by_feature) + 1), np.int32)

    cdef int64_t count(self, int32_t feature, int64_t end, bint weighed_only) noexcept nogil:
        """Add up the features below `end` in this one's rows, and return how many were `met`."""
        cdef int64_t i, entry, row, n_met = 0
        cdef int32_t other
        cdef double weight
        for i in range(self.feature_starts[feature], self.feature_starts[feature + 1]):
            row = self.rows_by_feature[i]
            weight = self.row_weights[row]
            if weighed_only and weight == 0:
                continue
            for entry in range(self.offsets[row], self.offsets[row + 1]):
                other = self.features[entry]
                if other >= end:
                    break
                self.met[n_met] = other
                n_met += self.counts[other] == 0
                self.counts[other] += 1
                self.weights[other] += weight
                if not weighed_only:
                    self.n_buyers[other] += self.last_buyers[other] != self.buyers[row]
                    self.last_buyers[other] = self.buyers[row]
        return n_met

    cdef void clear(self, int64_t n_met) noexcept nogil:
        cdef int64_t i
        for i in range(n_met):
            self.counts[self.met[i]] = self.n_buyers[self.met[i]] = self.last_buyers[self.met[i]] = 0
            self.weights[self.met[i]] = 0

    def lower_lines(self, int32_t first, int32_t end, int64_t room):
        """For these features: how many commoner ones each meets, which, and with what weight."""
        cdef int64_t[::1] sizes = np.empty(end - first, np.int64)
        cdef int32_t[::1] others = np.empty(room + 1, np.int32)
        cdef float[::1] weights = np.empty(room + 1, np.float32)
        cdef int64_t i, n_met, n = 0
        cdef int32_t feature, other
        with nogil:
            for feature in range(first, end):
                n_met = sizes[feature - first] = self.count(feature, feature, True)
                if 16 * n_met < feature:
                    sort_items(&self.met[0], n_met)
                else:  # walking all of them is quicker than sorting
                    i = 0
                    for other in range(feature):
                        self.met[i] = other
                        i += self.counts[other] > 0
                for i in range(n_met):
                    others[n + i], weights[n + i] = self.met[i], <float> self.weights[self.met[i]]
                n += n_met
                self.clear(n_met)
        return sizes.base, others.base[:n].copy(), weights.base[:n].copy()


@cython.final
cdef class Regressions:
    """One thread's room to fit items, with at most `width` features for each.

    `lower` and `lower_weights` are the triangle, and `diagonal` has each feature's own weight with
    its penalty. `members` has a feature's two items, which for a single item are the same.
    """

    cdef Cooccurrences cooccurrences
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] lower
    cdef const float[::1] lower_weights
    cdef const double[::1] diagonal
    cdef const int32_t[:, ::1] members
    cdef int32_t[::1] chosen, place_of  # a chosen feature's place, from 1; else 0
    cdef float[::1] strengths, spare, gram, residuals, solution

    def __init__(self, cooccurrences, lower, lower_weights, diagonal, members, int64_t width):
        self.cooccurrences, self.starts, self.lower = cooccurrences, lower.offsets, lower.items
        self.lower_weights, self.diagonal, self.members = lower_weights, diagonal, members
        self.chosen, self.place_of = np.zeros((2, len(diagonal) + 1), np.int32)
        self.strengths, self.spare = np.empty((2, len(diagonal) + 1), np.float32)
        self.residuals, self.solution = np.empty((2, width + 1), np.float32)
        self.gram = np.empty(width * width + 1, np.float32)

    def fit(self, const int32_t[::1] targets, const int64_t[::1] widths):
        """For each target the number of its rules; and their features, weights and rows."""
        cdef int64_t room = np.sum(widths) + 1, i, j, k, n_met, n = 0
        cdef int64_t[::1] sizes = np.zeros(len(targets), np.int64)
        cdef int32_t[:, ::1] found = np.empty((2, room), np.int32)
        cdef float[::1] weights = np.empty(room, np.float32)
        with nogil:
            for i in range(targets.shape[0]):
                n_met = self.cooccurrences.count(targets[i], self.diagonal.shape[0], False)
                k = self._choose(self.members[targets[i], 0], n_met, widths[i])
                self._gather(k)
                self._solve(k)
                for j in range(k):
                    if fabs(self.solution[j]) >= NEGLIGIBLE:
                        found[0, n], weights[n] = self.chosen[j], self.solution[j]
                        found[1, n] = self.cooccurrences.counts[self.chosen[j]]
                        n, sizes[i] = n + 1, sizes[i] + 1
                self.cooccurrences.clear(n_met)
        return sizes.base, found.base[0, :n].copy(), weights.base[:n].copy(), found.base[1, :n].copy()

    cdef int64_t _choose(self, int32_t item, int64_t n_met, int64_t width) noexcept nogil:
        """The features that would each, alone, explain most of the item. They ascend."""
        cdef int64_t i, n = 0, k = 0
        cdef int32_t feature
        cdef double weight
        cdef float least = 0
        for i in range(n_met):
            feature = self.cooccurrences.met[i]
            weight = self.cooccurrences.weights[feature]
            if self.cooccurrences.n_buyers[feature] < FEWEST_BUYERS:
                continue
            if weight > 0 and item != self.members[feature, 0] and item != self.members[feature, 1]:
                self.chosen[n] = feature
                self.strengths[n] = self.spare[n] = <float> (weight / sqrt(self.diagonal[feature]))
                n += 1
        if n > width:
            least = kth_greatest(&self.spare[0], n, width - 1)
        cdef int64_t n_ties = width
        for i in range(n):
            n_ties -= self.strengths[i] > least
        for i in range(n):
            if self.strengths[i] > least or (self.strengths[i] == least and n_ties > 0):
                n_ties -= self.strengths[i] == least
                self.chosen[k], k = self.chosen[i], k + 1
        sort_items(&self.chosen[0], k)
        return k

    cdef void _gather(self, int64_t k) noexcept nogil:
        """Copy out how often the chosen features meet each other."""
        cdef float *gram = &self.gram[0]
        cdef float *line
        cdef const int32_t *lower = &self.lower[0]
        cdef int64_t i, j, start, end, span
        memset(gram, 0, k * k * sizeof(float))
        for i in range(k):
            start, end, line = self.starts[self.chosen[i]], self.starts[self.chosen[i] + 1], gram + i * k
            if end - start == self.chosen[i]:  # it meets every commoner feature
                for j in range(i):
                    line[j] = self.lower_weights[start + self.chosen[j]]
            elif end - start < 8 * i:
                for j in range(start, end):
                    if self.place_of[lower[j]]:
                        line[self.place_of[lower[j]] - 1] = self.lower_weights[j]
            else:
                for j in range(i):
                    span = min(end - start, self.chosen[j] + 1 - lower[start])
                    while span > 1:
                        start += (lower[start + span // 2] <= self.chosen[j]) * (span // 2)
                        span -= span // 2
                    if lower[start] == self.chosen[j]:
                        line[j] = self.lower_weights[start]
            for j in range(i):
                gram[j * k + i] = line[j]
            line[i] = <float> self.diagonal[self.chosen[i]]
            self.place_of[self.chosen[i]] = <int32_t> i + 1
        for i in range(k):
            self.place_of[self.chosen[i]] = 0

    cdef void _solve(self, int64_t k) noexcept nogil:
        """By Gauss and Seidel's sweeps, which the penalty makes converge in a few."""
        cdef float *residuals = &self.residuals[0]
        cdef const float *line
        cdef float step, longest
        cdef int64_t i, j, sweep
        for i in range(k):
            residuals[i], self.solution[i] = <float> self.cooccurrences.weights[self.chosen[i]], 0
        for sweep in range(MOST_SWEEPS):
            longest = 0
            for i in range(k):
                line = &self.gram[i * k]
                step = residuals[i] / line[i]
                self.solution[i] += step
                longest = max(longest, <float> fabs(step))
                for j in range(k):
                    residuals[j] -= step * line[j]
            if longest < SETTLED:
                break
