"""The vote against the calendar: a rule must beat its right item's rate in its own rows' weeks.

Each row starts from the chance that `RuleTest` gives its group. That is multiplied, as odds, by the
effects that `Rates` finds for the row's week, hour and place. Then the customers vote again.

Main effects leave a part of the calendar's work unexplained, since a promotion also makes baskets
bigger. With enough rows even that part would pass. So each chance is moved further than the model
moves it, by a margin. A link that has nothing to do with the calendar loses nothing by that.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from orangish.engine.native cimport lowest_bit
from orangish.engine.rates cimport Rates
from orangish.engine.significance.grouped_rows cimport GroupedRows
from orangish.engine.significance.rule_test cimport RuleTest, count_single_parts
from orangish.engine.significance.vote cimport Vote

import numpy as np

cdef double ALMOST_CERTAIN = 1 - 1e-9
cdef double MARGIN = 0.2  # twice what shops of 400,000 baskets with no link needed


def by_bit(GroupedRows sample, codes):
    """The factors' codes at the rows' places in a bitset."""
    placed = np.zeros((len(codes), 64 * sample.words), np.int32)
    order = sample.rows_by_size.astype(np.intp)
    for line, own in zip(placed, codes):
        line[sample.row_bits] = own.take(order)
    return placed


@cython.final
cdef class CalendarTest:
    """One thread's room. Without customers, each row has a vote.

    A row with a negative code has no date. It cannot speak against the calendar, so it has no vote.
    """

    cdef GroupedRows sample
    cdef RuleTest test
    cdef Rates rates
    cdef Vote vote
    cdef int32_t[::1] bits  # of the rows, in order
    cdef uint8_t[::1] held
    cdef const uint64_t[::1] dated
    cdef double[::1] odds
    cdef double[::1] effects  # by bit

    def __init__(self, GroupedRows sample, codes_by_bit, int64_t max_left, bint is_negative):
        self.sample, self.test = sample, RuleTest(sample, max_left, is_negative)
        is_dated = codes_by_bit.min(axis=0) >= 0
        self.dated = np.packbits(is_dated, bitorder="little").view(np.uint64)
        self.rates = Rates(codes_by_bit if is_dated.all() else codes_by_bit.clip(0), False)
        self.vote = Vote(sample.n_customers or 64 * sample.words, is_sharp=True)
        self.bits = sample.row_bits.astype(np.int32)
        self.held, self.odds = np.empty(sample.n_rows, np.uint8), np.empty(sample.n_rows)
        self.effects = np.empty(64 * sample.words)

    def log_p(self, lefts, const int32_t[::1] rights):
        """The log of each rule's greatest p-value. Give rules with one right item in a row."""
        cdef const int64_t[::1] offsets = lefts.offsets
        cdef const int32_t[::1] items = lefts.items
        cdef double[::1] found = np.empty(len(rights))
        cdef int64_t i, part
        with nogil:
            for i in range(len(rights)):
                if i == 0 or rights[i] != rights[i - 1]:
                    self._fit(rights[i])
                self.test.turn_to(&items[offsets[i]], offsets[i + 1] - offsets[i], rights[i])
                found[i] = -INFINITY
                for part in range(count_single_parts(self.test.n_left)):
                    if found[i] < 0:
                        self.test._strata(part)
                        found[i] = max(found[i], self._vote(1, self._mean_effect(), found[i]))
                if found[i] < 0:
                    self.test._strata(self.test.n_left)
                    found[i] = max(found[i], self._vote(self.test.n_left, 1, found[i]))
        return found.base

    cdef void _fit(self, int32_t item) noexcept nogil:
        cdef const uint64_t *bitset = self.sample.bitset(item, &self.test.spare[0, 0])
        cdef int64_t segment, i, first, end = 0, n_held
        cdef double rate
        for segment in range(self.sample.segment_sizes.shape[0]):
            first, n_held = end, 0
            while end < self.sample.n_rows and self.bits[end] < 64 * self.sample.segment_starts[segment + 1]:
                self.held[end] = bitset[self.bits[end] >> 6] >> (self.bits[end] & 63) & 1
                n_held += self.held[end]
                end += 1
            rate = min(<double> n_held / (end - first), ALMOST_CERTAIN)
            for i in range(first, end):
                self.effects[self.bits[i]] = self.odds[i] = max(rate / (1 - rate), 1 - ALMOST_CERTAIN)
        self.rates.fit(self.sample.n_rows, &self.bits[0], &self.held[0], &self.odds[0], 1)
        for i in range(self.sample.n_rows):
            self.effects[self.bits[i]] = self.odds[i] / self.effects[self.bits[i]]

    cdef double _mean_effect(self) noexcept nogil:
        """Among the rows with the rest of the left side, whose own rates have that much already."""
        cdef double total = 0
        cdef int64_t w, n = 0
        cdef uint64_t word
        for w in range(self.sample.words):
            word = self.test.holding[0, w] | self.test.holding[1, w]
            while word:
                total, n = total + self.effects[64 * w + lowest_bit(word)], n + 1
                word &= word - 1
        return total / n if n else 1

    cdef double _vote(self, int64_t n_held, double mean_effect, double low_enough) noexcept nogil:
        """Among the rows that hold so many items of the part whose groups were made last."""
        cdef const uint64_t *right = self.test.item_bitsets[self.test.n_left]
        cdef int64_t k, w, bit
        cdef uint64_t word
        cdef double usual, tilted, effect, chance
        for k in range(self.test.n_part_words):
            w = self.test.part_words[k]
            usual = self.test.chances[self.sample.segment_of_word[w]]
            word = self.test.holding[n_held, w] & self.dated[w]
            while word:
                bit, word = lowest_bit(word), word & (word - 1)
                effect = self.effects[64 * w + bit] / mean_effect
                # A negative test is about the item's absence, whose odds are the inverse.
                tilted = usual / effect if self.test.is_negative else usual * effect
                chance = tilted / (tilted + 1 - usual)
                self.vote.add_row(
                    self.sample.customer_of_bit[64 * w + bit] if self.sample.n_customers else 64 * w + bit,
                    right[w] >> bit & 1, min(max(chance + MARGIN * (chance - usual), chance / 2), (1 + chance) / 2))
        return self.vote.log_p(low_enough)
