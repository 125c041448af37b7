"""The items that a basket's rules give the most weight, and the weightiest rule for each.

Feature i is item i, and after the items come the pairs. `partners` lists for each item the second
items of the pairs that it starts, in the order of those features.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

cdef enum:
    NO_RULE = -1


@cython.final
cdef class Pairs:
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] seconds
    cdef int64_t n_items, n_features

    def __init__(self, partners):
        self.starts, self.seconds = partners.offsets, partners.items
        self.n_items, self.n_features = len(partners), len(partners) + len(partners.items)

    cdef int64_t list_features(
        self, const int32_t *items, int64_t size, uint8_t *is_held, int32_t *out
    ) noexcept nogil:
        """Write a basket's features, and return their number. Its items are left marked."""
        cdef int64_t i, pair, n = size
        for i in range(size):
            out[i], is_held[items[i]] = items[i], True
        for i in range(size):
            for pair in range(self.starts[items[i]], self.starts[items[i] + 1]):
                out[n] = <int32_t> (self.n_items + pair)
                n += is_held[self.seconds[pair]]
        return n

    def count_or_write(self, rows, int32_t[::1] out=None):
        """How many features each row has. They are written one after another to `out`, if given."""
        cdef const int64_t[::1] offsets = rows.offsets
        cdef const int32_t[::1] items = rows.items
        cdef int64_t[::1] sizes = np.empty(len(rows), np.int64)
        cdef uint8_t[::1] is_held = np.zeros(self.n_items + 1, np.uint8)
        cdef int32_t[::1] own = np.empty(self.n_features + 1, np.int32)
        cdef int64_t row, i, size, n = 0
        cdef bint writes = out is not None
        with nogil:
            for row in range(sizes.shape[0]):
                size = offsets[row + 1] - offsets[row]
                sizes[row] = self.list_features(&items[offsets[row]], size, &is_held[0], &own[0])
                for i in range(size):
                    is_held[own[i]] = False
                for i in range(sizes[row] if writes else 0):
                    out[n + i] = own[i]
                n += sizes[row]
        return sizes.base


@cython.final
cdef class Offers:
    """`targets` lists for each feature the right items of its rules, ascending, beside `weights`."""

    cdef Pairs pairs
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] targets, best_sellers
    cdef const float[::1] weights

    def __init__(self, Pairs pairs, targets, weights, best_sellers):
        self.pairs, self.weights, self.best_sellers = pairs, weights, best_sellers
        self.starts, self.targets = targets.offsets, targets.items

    def best(self, const int64_t[::1] offsets, const int32_t[::1] items, int64_t n):
        """For each basket, `n` items (-1 where none is left), their rules (or -1) and their scores."""
        found = np.full((2, offsets.shape[0] - 1, n), NO_RULE, np.int64)
        cdef int64_t[:, :, ::1] out = found
        cdef float[:, ::1] scores = np.zeros((offsets.shape[0] - 1, n), np.float32)
        cdef float[::1] totals = np.zeros(self.pairs.n_items + 1, np.float32)
        cdef uint8_t[::1] is_held = np.zeros(self.pairs.n_items + 1, np.uint8)
        cdef int32_t[::1] features = np.empty(self.pairs.n_features + 1, np.int32)
        cdef int64_t row, i, size, n_features, n_found
        cdef int64_t *chosen
        with nogil:
            for row in range(scores.shape[0] if n else 0):
                size, chosen = offsets[row + 1] - offsets[row], &out[0, row, 0]
                n_features = self.pairs.list_features(&items[offsets[row]], size, &is_held[0], &features[0])
                n_found = self._rank(&features[0], n_features, &totals[0], &is_held[0], chosen, &scores[row, 0], n)
                for i in range(n_found):
                    out[1, row, i] = self._weightiest_rule(&features[0], n_features, chosen[i])
                    is_held[chosen[i]] = True
                i = 0
                while n_found < n and i < self.best_sellers.shape[0]:
                    if not is_held[self.best_sellers[i]]:
                        chosen[n_found], n_found = self.best_sellers[i], n_found + 1
                    i += 1
                for i in range(n_found):
                    is_held[chosen[i]] = False
                for i in range(size):
                    is_held[features[i]] = False
        return found[0], found[1], scores.base

    cdef int64_t _rank(
        self, const int32_t *features, int64_t n_features, float *totals, const uint8_t *is_held,
        int64_t *chosen, float *scores, int64_t n,
    ) noexcept nogil:
        """Write the best `n` new items with a positive score. `totals` are zero before and after."""
        cdef const int32_t *targets = &self.targets[0]
        cdef const float *weights = &self.weights[0]
        cdef int64_t i, rule, item, n_rules = 0, n_found = 0
        for i in range(n_features):
            n_rules += self.starts[features[i] + 1] - self.starts[features[i]]
            for rule in range(self.starts[features[i]], self.starts[features[i] + 1]):
                totals[targets[rule]] += weights[rule]
        if n_rules > self.pairs.n_items:
            for item in range(self.pairs.n_items):
                n_found = offer(item, totals, is_held, chosen, scores, n_found, n)
            return n_found
        for i in range(n_features):
            for rule in range(self.starts[features[i]], self.starts[features[i] + 1]):
                n_found = offer(targets[rule], totals, is_held, chosen, scores, n_found, n)
        return n_found

    cdef int64_t _weightiest_rule(self, const int32_t *features, int64_t n_features, int64_t item) noexcept nogil:
        cdef int64_t i, rule, span, best = NO_RULE
        for i in range(n_features):
            rule = self.starts[features[i]]
            span = self.starts[features[i] + 1] - rule
            while span > 1:
                rule += (self.targets[rule + span // 2] <= item) * (span // 2)
                span -= span // 2
            if span and self.targets[rule] == item and (
                best == NO_RULE or self.weights[rule] > self.weights[best]
            ):
                best = rule
        return best


cdef inline int64_t offer(
    int64_t item, float *totals, const uint8_t *is_held, int64_t *chosen, float *scores,
    int64_t n_found, int64_t n,
) noexcept nogil:
    """Take an item's total, and put it in its place among the best. The later item wins a tie."""
    cdef float total = totals[item]
    cdef int64_t place = n_found
    totals[item] = 0
    if total < scores[n - 1] or not total > 0 or is_held[item]:
        return n_found
    while place and (total > scores[place - 1] or (total == scores[place - 1] and item > chosen[place - 1])):
        if place < n:
            chosen[place], scores[place] = chosen[place - 1], scores[place - 1]
        place -= 1
    if place < n:
        chosen[place], scores[place] = item, total
    return min(n_found + 1, n)
