"""The items that a basket's rules give the most weight, and the weightiest rule for each.

Feature i is item i, and after the items come the pairs. `partners` lists for each item the second
items of the pairs that it starts, in the order of those features.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free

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


cdef struct Shortlist:  # one basket's best items so far, and the room to find them
    int64_t *items
    float *scores
    int64_t n_found
    int64_t n
    float *totals  # by item; zero between baskets
    uint8_t *is_held  # likewise
    const float *bases


@cython.final
cdef class Offers:
    """`targets` lists for each feature the right items of its rules, ascending, beside `weights`.

    An item's score starts from its base, and the bases fall in the order of `best_sellers`.
    """

    cdef Pairs pairs
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] targets, best_sellers
    cdef const float[::1] weights, bases

    def __init__(self, Pairs pairs, targets, weights, bases, best_sellers):
        self.pairs, self.weights, self.bases, self.best_sellers = pairs, weights, bases, best_sellers
        self.starts, self.targets = targets.offsets, targets.items

    def best(self, const int64_t[::1] offsets, const int32_t[::1] items, int64_t n):
        """For each basket: `n` items (-1 where none is left), their rules (or -1) and scores."""
        cdef int64_t row, n_rows = offsets.shape[0] - 1, n_items = self.pairs.n_items
        found = np.empty((2, n_rows, n), np.int64)
        cdef int64_t[:, :, ::1] out = found
        cdef float[:, ::1] scores = np.zeros((n_rows, n), np.float32)
        cdef int32_t *features = <int32_t *> calloc(4 * self.pairs.n_features + 5 * n_items + 16, 1)
        if not features:
            raise MemoryError
        cdef Shortlist best
        best.n, best.bases = n, &self.bases[0]
        best.totals = <float *> (features + self.pairs.n_features + 1)
        best.is_held = <uint8_t *> (best.totals + n_items + 1)
        with nogil:
            for row in range(n_rows if n else 0):
                best.items, best.scores, best.n_found = &out[0, row, 0], &scores[row, 0], 0
                self._serve(
                    &items[offsets[row]], offsets[row + 1] - offsets[row], features, &best,
                    &out[1, row, 0],
                )
        free(features)
        return found[0], found[1], scores.base

    cdef void _serve(
        self, const int32_t *basket, int64_t size, int32_t *features, Shortlist *best, int64_t *rules
    ) noexcept nogil:
        cdef int64_t i, n_features = self.pairs.list_features(basket, size, best.is_held, features)
        self._rank(features, n_features, best)
        for i in range(best.n):
            rules[i] = NO_RULE
            if i < best.n_found:
                rules[i] = self._weightiest_rule(features, n_features, best.items[i])
                best.is_held[best.items[i]] = True
            else:
                best.items[i] = NO_RULE
        i = 0
        while best.n_found < best.n and i < self.best_sellers.shape[0]:
            if not best.is_held[self.best_sellers[i]]:
                best.items[best.n_found] = self.best_sellers[i]
                best.n_found += 1
            i += 1
        for i in range(best.n_found):
            best.is_held[best.items[i]] = False
        for i in range(size):
            best.is_held[basket[i]] = False

    cdef void _rank(self, const int32_t *features, int64_t n_features, Shortlist *best) noexcept nogil:
        """Find the best new items with a positive score."""
        cdef const int32_t *targets = &self.targets[0]
        cdef const float *weights = &self.weights[0]
        cdef float *totals = best.totals
        cdef int64_t i, rule, item, n_rules = 0, n_unmentioned = 0
        for i in range(n_features):
            n_rules += self.starts[features[i] + 1] - self.starts[features[i]]
            for rule in range(self.starts[features[i]], self.starts[features[i] + 1]):
                totals[targets[rule]] += weights[rule]
        for i in range(self.best_sellers.shape[0]):  # those that no rule mentions have their base
            item = self.best_sellers[i]
            if n_unmentioned == best.n:
                break
            if totals[item] == 0 and not best.is_held[item]:
                place_among(best, item, best.bases[item])
                n_unmentioned += 1
        if n_rules > self.pairs.n_items:
            for item in range(self.pairs.n_items):
                take_total(best, item)
            return
        for i in range(n_features):
            for rule in range(self.starts[features[i]], self.starts[features[i] + 1]):
                take_total(best, targets[rule])

    cdef int64_t _weightiest_rule(
        self, const int32_t *features, int64_t n_features, int64_t item
    ) noexcept nogil:
        """Among those with a positive weight."""
        cdef int64_t i, rule, span, best = NO_RULE
        cdef float most = 0
        for i in range(n_features):
            rule = self.starts[features[i]]
            span = self.starts[features[i] + 1] - rule
            while span > 1:
                rule += (self.targets[rule + span // 2] <= item) * (span // 2)
                span -= span // 2
            if span and self.targets[rule] == item and self.weights[rule] > most:
                best, most = rule, self.weights[rule]
        return best


cdef inline void take_total(Shortlist *best, int64_t item) noexcept nogil:
    cdef float total = best.totals[item]
    cdef float score = total + best.bases[item]
    best.totals[item] = 0
    if score >= best.scores[best.n - 1] and total != 0 and not best.is_held[item]:
        place_among(best, item, score)


cdef inline void place_among(Shortlist *best, int64_t item, float score) noexcept nogil:
    """The later item wins a tie."""
    cdef int64_t place = best.n_found
    if not score > 0:
        return
    while place and (
        score > best.scores[place - 1]
        or (score == best.scores[place - 1] and item > best.items[place - 1])
    ):
        if place < best.n:
            best.items[place], best.scores[place] = best.items[place - 1], best.scores[place - 1]
        place -= 1
    if place < best.n:
        best.items[place], best.scores[place] = item, score
    best.n_found = min(best.n_found + 1, best.n)
