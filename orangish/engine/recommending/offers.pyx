"""The items that a basket's rules and its customer's history score highest, each with its reason.

Feature i is item i, and after the items come the pairs. `partners` lists for each item the second
items of the pairs that it starts, in the order of those features.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free

import numpy as np

cdef enum:
    NOTHING = -1
    OWN = 2  # marks the customer's own items among those that are held, once they have a score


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
    const uint8_t *is_blocked
    const float *bases  # an item's score starts from this, times the scale
    float scale
    const int32_t *best_sellers  # the bases fall in this order
    int64_t n_best_sellers


@cython.final
cdef class Offers:
    """`targets` lists for each feature the right items of its rules, ascending, beside `weights`.

    An item's score starts from its base, and the bases fall in the order of `best_sellers`. For a
    customer of the `Histories`, it starts from `head_start` times its rate, and their own terms.
    """

    cdef Pairs pairs
    cdef const int64_t[::1] starts, own_starts
    cdef const int32_t[::1] targets, best_sellers, own_items, by_rate
    cdef const float[::1] weights, bases, chances, appetites, rates
    cdef float head_start, influence, loyalty
    cdef bint has_histories

    def __init__(self, Pairs pairs, targets, weights, bases, best_sellers, histories, head_start):
        self.pairs, self.weights, self.bases, self.best_sellers = pairs, weights, bases, best_sellers
        self.starts, self.targets, self.head_start = targets.offsets, targets.items, head_start
        self.has_histories = histories is not None
        if self.has_histories:
            self.own_starts, self.own_items = histories.items.offsets, histories.items.items
            self.chances, self.appetites = histories.chances, histories.appetites
            self.influence, self.loyalty = histories.influence, histories.loyalty
            self.rates, sold = histories.rates, np.sort(best_sellers)
            self.by_rate = sold[np.argsort(histories.rates[sold], kind="stable")[::-1]]

    def best(
        self, const int64_t[::1] offsets, const int32_t[::1] items, int64_t n, is_blocked=None,
        const int32_t[::1] customers=None,
    ):
        """For each basket: `n` items (-1 where none is left), their reasons, and their scores.

        A reason is a rule, or an entry of the histories. The other is -1, or both are.
        """
        cdef int64_t row, n_rows = offsets.shape[0] - 1, n_items = self.pairs.n_items
        found = np.full((3, n_rows, n), NOTHING, np.int64)
        cdef int64_t[:, :, ::1] out = found
        cdef float[:, ::1] scores = np.zeros((n_rows, n), np.float32)
        cdef const uint8_t[::1] blocked = None if is_blocked is None else is_blocked.view(np.uint8)
        cdef bint is_personal = self.has_histories and customers is not None
        cdef int32_t *features = <int32_t *> calloc(4 * self.pairs.n_features + 5 * n_items + 16, 1)
        if not features:
            raise MemoryError
        cdef Shortlist best
        best.n, best.n_best_sellers = n, self.best_sellers.shape[0]
        best.totals = <float *> (features + self.pairs.n_features + 1)
        best.is_held = <uint8_t *> (best.totals + n_items + 1)
        best.is_blocked = best.is_held
        if blocked is not None:
            best.is_blocked = &blocked[0]
        with nogil:
            for row in range(n_rows if n else 0):
                best.items, best.scores, best.n_found = &out[0, row, 0], &scores[row, 0], 0
                self._serve(
                    &items[offsets[row]], offsets[row + 1] - offsets[row],
                    customers[row] if is_personal else NOTHING, features, &best,
                    &out[1, row, 0], &out[2, row, 0],
                )
        free(features)
        return found[0], found[1], found[2], scores.base

    cdef void _serve(
        self, const int32_t *basket, int64_t size, int32_t customer, int32_t *features,
        Shortlist *best, int64_t *rules, int64_t *entries,
    ) noexcept nogil:
        cdef int64_t i, n_features = self.pairs.list_features(basket, size, best.is_held, features)
        cdef int64_t rule, entry, item, first = 0, end = 0
        cdef float influence = self.influence if size else 1  # with no basket, scores are chances
        cdef float head_start = self.head_start if size else 0, gain
        best.bases, best.scale, best.best_sellers = &self.bases[0], 1, &self.best_sellers[0]
        if customer >= 0:
            first, end = self.own_starts[customer], self.own_starts[customer + 1]
            best.bases, best.best_sellers = &self.rates[0], &self.by_rate[0]
            best.scale = head_start + influence * self.appetites[customer]
        cdef int64_t n_rules = self._add_up(features, n_features, best.totals)
        for entry in range(first, end):
            item = self.own_items[entry]
            if is_free(best, item):
                best.is_held[item] = OWN
                place_among(best, item, self.loyalty * best.totals[item]
                            + influence * self.chances[entry] + head_start * self.rates[item])
        self._rank(features, n_features, n_rules, best)
        for entry in range(first, end):
            best.is_held[self.own_items[entry]] &= ~OWN
        for i in range(best.n_found):
            item = best.items[i]
            best.is_held[item] = True
            rule = rules[i] = self._weightiest_rule(features, n_features, item)
            entry = find(&self.own_items[0], first, end, item) if end else NOTHING
            if entry >= 0:
                gain = influence * (self.chances[entry] - self.appetites[customer] * self.rates[item])
                if gain > (self.loyalty * self.weights[rule] if rule >= 0 else 0):
                    rules[i], entries[i] = NOTHING, entry
        i = 0
        while best.n_found < best.n and i < best.n_best_sellers:
            if is_free(best, best.best_sellers[i]):
                best.items[best.n_found] = best.best_sellers[i]
                best.n_found += 1
            i += 1
        for i in range(best.n_found):
            best.is_held[best.items[i]] = False
        for i in range(size):
            best.is_held[basket[i]] = False

    cdef int64_t _add_up(self, const int32_t *features, int64_t n_features, float *totals) noexcept nogil:
        """Add the weights of the features' rules to their items, and return how many they are."""
        cdef const int32_t *targets = &self.targets[0]
        cdef const float *weights = &self.weights[0]
        cdef int64_t i, rule, n_rules = 0
        for i in range(n_features):
            n_rules += self.starts[features[i] + 1] - self.starts[features[i]]
            for rule in range(self.starts[features[i]], self.starts[features[i] + 1]):
                totals[targets[rule]] += weights[rule]
        return n_rules

    cdef void _rank(
        self, const int32_t *features, int64_t n_features, int64_t n_rules, Shortlist *best
    ) noexcept nogil:
        """Find the best free items with a positive score, and clear the totals."""
        cdef int64_t i, rule, item, n_unmentioned = 0
        for i in range(best.n_best_sellers):  # those that no rule mentions have their base
            item = best.best_sellers[i]
            if n_unmentioned == best.n:
                break
            if best.totals[item] == 0 and is_free(best, item):
                place_among(best, item, best.scale * best.bases[item])
                n_unmentioned += 1
        if n_rules > self.pairs.n_items:
            for item in range(self.pairs.n_items):
                take_total(best, item)
            return
        for i in range(n_features):
            for rule in range(self.starts[features[i]], self.starts[features[i] + 1]):
                take_total(best, self.targets[rule])

    cdef int64_t _weightiest_rule(
        self, const int32_t *features, int64_t n_features, int64_t item
    ) noexcept nogil:
        """Among those with a positive weight."""
        cdef int64_t i, rule, best = NOTHING
        cdef float most = 0
        for i in range(n_features):
            rule = find(&self.targets[0], self.starts[features[i]], self.starts[features[i] + 1], item)
            if rule >= 0 and self.weights[rule] > most:
                best, most = rule, self.weights[rule]
        return best


cdef inline int64_t find(const int32_t *items, int64_t first, int64_t end, int64_t item) noexcept nogil:
    """The item's place in a stretch that ascends."""
    cdef int64_t span = end - first
    while span > 1:
        first += (items[first + span // 2] <= item) * (span // 2)
        span -= span // 2
    return first if span and items[first] == item else NOTHING


cdef inline bint is_free(const Shortlist *best, int64_t item) noexcept nogil:
    return not (best.is_held[item] | best.is_blocked[item])


cdef inline void take_total(Shortlist *best, int64_t item) noexcept nogil:
    cdef float total = best.totals[item]
    cdef float score = total + best.scale * best.bases[item]
    best.totals[item] = 0
    if score >= best.scores[best.n - 1] and total != 0 and is_free(best, item):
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
