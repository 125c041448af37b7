"""The test of one rule: each part of its left side against its right item, on bitsets."""

cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdint cimport uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from orangish.engine.control cimport Control
from orangish.engine.native cimport count_so_far, lowest_bit, split_by
from orangish.engine.rates cimport Level, prior_count
from orangish.engine.significance.tail cimport Bounds, bounds, expected_both

import numpy as np


# The exponential of anything less is 0 as a double.
cdef double LOG_UNDERFLOW = -746


cdef inline Group between(const uint64_t *counts, int64_t first, int64_t end) noexcept nogil:
    """What `count_so_far` has for some words: their rows, and those with the right item."""
    cdef uint64_t both = counts[end] - counts[first]
    return Group(<uint32_t> both, 0, both >> 32)


@cython.final
cdef class RuleTest:
    """One thread's room to test rules with up to `max_left` items on the left.

    A negative test is the same test of the right item's absence.
    """

    def __init__(self, GroupedRows sample, int64_t max_left, bint is_negative=False,
                 bint always_expects=True):
        self.sample, self.is_negative, self.always_expects = sample, is_negative, always_expects
        self.tail = Tail(sample.log_factorials)
        self.vote = Vote(sample.n_customers)
        self.spare = np.empty((max_left + 1, sample.words), np.uint64)
        self.holding = np.empty((max_left + 1, sample.words), np.uint64)
        self.counts = np.empty((max_left + 1, sample.words + 1), np.uint64)
        self.part_words = np.empty(sample.words + 1, np.int32)
        self.groups = np.empty((len(sample.segment_sizes), 3), np.int64)
        self.chances = np.empty(len(sample.segment_sizes))
        self.by_size = np.empty((np.max(sample.n_items_in_segment, initial=0) + 1, 2))
        self.levels = np.empty((sample.n_levels + 1, 3))
        self.effects, self.fitted_right = np.ones(sample.n_levels + 1), -1
        self.fitted_bitset, self.fitted_counts = np.empty((2, sample.words + 1), np.uint64)
        self.item_bitsets = <const uint64_t **> malloc((max_left + 1) * sizeof(uint64_t *))
        if not self.item_bitsets:
            raise MemoryError

    def __dealloc__(self):
        free(self.item_bitsets)

    def measure(self, lefts, const int32_t[::1] rights, Control control, double log_critical):
        """A line for each rule: the log of its greatest p-value, and its expected count.

        A rule that fails at `log_critical` may be given a p-value of 1, which is quicker. Unless the
        test `always_expects`, such a rule's expected count is NaN.
        """
        cdef const int64_t[::1] offsets = lefts.offsets
        cdef const int32_t[::1] items = lefts.items
        cdef double[:, ::1] found = np.zeros((len(rights), 2))
        cdef Strata whole
        cdef int64_t i
        with nogil:
            for i in range(len(rights)):
                if control.should_stop():
                    break
                self.turn_to(&items[offsets[i]], offsets[i + 1] - offsets[i], rights[i])
                found[i, 0], found[i, 1] = self.greatest_log_p(log_critical), NAN
                if found[i, 0] < 0 or self.always_expects:
                    whole = self._strata(self.n_left)
                    found[i, 1] = self.expected(&whole)
                control.step(1)
        return found.base

    def expect_by_level(self, RuleTest by_size, lefts, const int32_t[::1] rights,
                        const int32_t[::1] level_of_bit):
        """For each rule, the parts of its expected count in two or more levels of `within`.

        `by_size` tests the same rows without `within`. Its bitsets are far shorter, since they have
        fewer segments to pad, so it gives the rates. `level_of_bit` is for those bitsets.
        """
        cdef const int64_t[::1] offsets = lefts.offsets
        cdef const int32_t[::1] items = lefts.items
        cdef double[:, ::1] found = np.zeros((len(rights), self.sample.n_levels))
        cdef int64_t i, k, w, level
        cdef uint64_t word
        cdef double rate
        with nogil:
            for i in range(len(rights)):
                self._fit_levels(rights[i])
                by_size.load(&items[offsets[i]], offsets[i + 1] - offsets[i], rights[i])
                for k in range(by_size.n_part_words):
                    w = by_size.part_words[k]
                    word = by_size.holding[by_size.n_left, w]
                    rate = by_size.chances[by_size.sample.segment_of_word[w]]
                    while word:
                        level, word = level_of_bit[64 * w + lowest_bit(word)], word & (word - 1)
                        found[i, level] += min(self.effects[level] * rate, 1)
        return found.base

    cdef void turn_to(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil:
        cdef int64_t i
        cdef uint64_t *spare = &self.spare[n_left, 0]
        self.n_left, self.right = n_left, right
        for i in range(n_left):
            self.item_bitsets[i] = self.sample.bitset(left[i], &self.spare[i, 0])
        self.item_bitsets[n_left] = self.sample.bitset(right, spare)
        if self.is_negative:
            for i in range(self.sample.words):
                spare[i] = self.sample.all_rows[i] & ~self.item_bitsets[n_left][i]
            self.item_bitsets[n_left] = spare

    cdef Strata load(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil:
        """Turn to a rule, and return the groups for its whole left side."""
        self.turn_to(left, n_left, right)
        return self._strata(n_left)

    cdef double expected(self, const Strata *whole) noexcept nogil:
        """The rows that would hold both sides of the rule that was just loaded, by chance.

        In a small group, the rule's own rows make up much of the right item's rate, so any fine
        `within` would seem to explain the link. So the rate is taken by size alone, and then
        multiplied by the effect of the row's level, as far as that is more than chance.
        """
        if self.sample.n_levels < 2:
            return expected_both(whole)
        cdef const int64_t *sizes = &self.sample.n_items_in_segment[0]
        cdef int64_t level, segment, held, others
        cdef double rate, total = 0
        cdef Group own
        self._fit_levels(self.right)
        self.by_size[:, :] = 0  # by the number of other items: the rows, and those with the right
        for segment in range(self.chances.shape[0]):
            for held in range(self.n_left + 1):
                own = self._held(held, segment, segment + 1)
                if own.rows:
                    others = sizes[segment] - held * self.sample.shift
                    self.by_size[others, 0] += own.rows
                    self.by_size[others, 1] += own.rows - own.right if self.is_negative else own.right
        for level in range(self.sample.n_levels):
            for segment in range(self.sample.level_starts[level], self.sample.level_starts[level + 1]):
                own = self._held(self.n_left, segment, segment + 1)
                if own.rows:
                    others = sizes[segment] - self.n_left * self.sample.shift
                    rate = min(self.effects[level] * self.by_size[others, 1] / self.by_size[others, 0], 1)
                    total += own.rows * (1 - rate if self.is_negative else rate)
        return total

    cdef void _fit_levels(self, int32_t item) noexcept nogil:
        """How many times commoner the item is in each level than the sizes of its rows explain."""
        if item == self.fitted_right:
            return
        cdef const uint64_t *bitset = self.sample.bitset(item, &self.fitted_bitset[0])
        cdef const int64_t *sizes = &self.sample.n_items_in_segment[0]
        cdef const int64_t *starts = &self.sample.segment_starts[0]
        cdef uint64_t *counts = &self.fitted_counts[0]
        cdef Level *levels = <Level *> &self.levels[0, 0]
        cdef int64_t level, segment
        cdef double rate, prior
        cdef Group own
        count_so_far(counts, &self.sample.all_rows[0], bitset, self.sample.words)
        self.by_size[:, :] = 0
        for segment in range(self.chances.shape[0]):
            own = between(counts, starts[segment], starts[segment + 1])
            self.by_size[sizes[segment], 0] += own.rows
            self.by_size[sizes[segment], 1] += own.right
        for level in range(self.sample.n_levels):
            levels[level] = Level(0, 0, 0)
            for segment in range(self.sample.level_starts[level], self.sample.level_starts[level + 1]):
                own = between(counts, starts[segment], starts[segment + 1])
                rate = self.by_size[sizes[segment], 1] / self.by_size[sizes[segment], 0]
                levels[level].observed += own.right
                levels[level].expected += own.rows * rate
                levels[level].variance += own.rows * rate * (1 - rate)
        prior, self.fitted_right = prior_count(levels, self.sample.n_levels), item
        for level in range(self.sample.n_levels):
            self.effects[level] = 1 if prior == INFINITY else (
                (levels[level].observed + prior) / (levels[level].expected + prior))

    cdef bint passes(self, Strata whole, double log_critical) noexcept nogil:
        """Whether the rule that was just loaded passes for every part, with and without size.

        Size alone can mislead. If every order has one main dish, then among orders with equally
        many other items, those with a given main have one more extra.
        """
        cdef int64_t part
        for part in range(-1, count_single_parts(self.n_left)):
            if not self._part_passes(whole if part < 0 else self._strata(part), part, log_critical):
                return False
            if self.sample.shift and not self._part_passes(
                self._strata_without_size(part), part, log_critical
            ):
                return False
        return True

    cdef bint _part_passes(self, Strata strata, int64_t part, double log_critical) noexcept nogil:
        return (
            self.tail.passes(&strata, log_critical)
            and self._log_p_of_vote(part, log_critical) <= log_critical)

    cdef double greatest_log_p(self, double log_critical) noexcept nogil:
        """The single items go first. They are the quickest to test, and most long rules fail there."""
        cdef double greatest = LOG_UNDERFLOW
        cdef int64_t part
        for part in range(count_single_parts(self.n_left) - 1, -2, -1):
            greatest = self._at_least(
                self._strata(self.n_left if part < 0 else part), part, greatest, log_critical)
            if self.sample.shift and greatest < 0:
                greatest = self._at_least(self._strata_without_size(part), part, greatest, log_critical)
            if greatest >= 0:
                break
        return greatest

    cdef double _at_least(
        self, Strata strata, int64_t part, double greatest, double log_critical
    ) noexcept nogil:
        """The log of the greater of the part's two p-values, unless `greatest` is more."""
        cdef Bounds known = bounds(&strata)
        if known.low > log_critical:
            return 0
        greatest = max(greatest, self._log_p_of_vote(part, greatest))
        if greatest >= 0 or greatest > log_critical:
            return 0
        return max(greatest, self.tail.log_p(&strata)) if known.high > greatest else greatest

    cdef double _log_p_of_vote(self, int64_t part, double low_enough) noexcept nogil:
        """For the part whose groups were made last; -1 is the whole left side."""
        if not self.sample.n_customers:
            return -INFINITY
        cdef const uint64_t *rows = &self.holding[self.n_left if part < 0 else 1, 0]
        cdef const uint64_t *right = self.item_bitsets[self.n_left]
        cdef int64_t k, w, bit
        cdef uint64_t word
        for k in range(self.n_part_words):
            w = self.part_words[k]
            word = rows[w]
            while word:
                bit, word = lowest_bit(word), word & (word - 1)
                self.vote.add_row(
                    self.sample.customer_of_bit[64 * w + bit], right[w] >> bit & 1,
                    self.chances[self.sample.segment_of_word[w]])
        return self.vote.log_p(low_enough)

    cdef Group _held(self, int64_t held, int64_t first, int64_t end) noexcept nogil:
        """The rows of `holding[held]` in some segments, and those of them with the right item."""
        return between(
            &self.counts[held, 0], self.sample.segment_starts[first], self.sample.segment_starts[end])

    cdef Strata _strata(self, int64_t part) noexcept nogil:
        """The groups for one item of the left side or, with `part == n_left`, for all."""
        cdef int64_t first = part if part < self.n_left else 0
        cdef int64_t n_part = 1 if part < self.n_left else self.n_left
        self._split_context(first, first + n_part)

        cdef Strata strata = Strata(<Group *> &self.groups[0, 0], 0, 0)
        cdef Group group, smaller
        cdef int64_t k, own = -1, held, size, segment
        for k in range(self.n_part_words):
            if self.sample.segment_of_word[self.part_words[k]] == own:
                continue
            # A group joins this segment's rows that hold the whole part with the smaller rows
            # that lack only items of the part.
            own = self.sample.segment_of_word[self.part_words[k]]
            group = self._held(n_part, own, own + 1)
            group.left = group.rows
            strata.both += group.right
            for held in range(n_part):
                size = self.sample.segment_sizes[own] - (n_part - held) * self.sample.shift
                segment = self.sample.segment_of_size[size] if size >= 0 else -1
                if segment >= 0:
                    smaller = self._held(held, segment, segment + 1)
                    group.rows += smaller.rows
                    group.right += smaller.right
            self.chances[own] = <double> group.right / group.rows
            strata.groups[strata.count] = group
            strata.count += group.right > 0
        return strata

    cdef Strata _strata_without_size(self, int64_t part) noexcept nogil:
        """The groups by `within` alone, for the part whose groups were made last."""
        cdef Strata strata = Strata(<Group *> &self.groups[0, 0], 0, 0)
        cdef Group group, own = Group(0, 0, 0)
        cdef int64_t level, segment, first, end, held
        cdef double chance
        for level in range(self.sample.n_levels):
            first, end = self.sample.level_starts[level], self.sample.level_starts[level + 1]
            group = Group(0, 0, 0)
            for held in range(1 + (self.n_left if part < 0 else 1)):  # the last hold the whole part
                own = self._held(held, first, end)
                group = Group(group.rows + own.rows, own.rows, group.right + own.right)
            if group.left:
                chance = <double> group.right / group.rows
                for segment in range(first, end):
                    self.chances[segment] = chance
                strata.groups[strata.count] = group
                strata.count += group.right > 0
                strata.both += own.right
        return strata

    cdef void _split_context(self, int64_t first, int64_t end) noexcept nogil:
        """Set `holding[h]` to the rows with h of the left items `first:end`, and all the others.

        Also count them, and list the words in which some row has all of those items.
        """
        cdef int64_t words = self.sample.words, i, held, w, n = 0
        cdef uint64_t *rows = &self.holding[0, 0]
        cdef const uint64_t *item
        memcpy(rows, &self.sample.all_rows[0], words * sizeof(uint64_t))
        for i in range(self.n_left):
            if not first <= i < end:
                item = self.item_bitsets[i]
                for w in range(words):
                    rows[w] &= item[w]
        for i in range(first, end):
            memset(&self.holding[i - first + 1, 0], 0, words * sizeof(uint64_t))
            for held in range(i - first, -1, -1):
                split_by(&self.holding[held, 0], &self.holding[held + 1, 0], self.item_bitsets[i], words)
        for held in range(end - first + 1):
            count_so_far(&self.counts[held, 0], &self.holding[held, 0], self.item_bitsets[self.n_left], words)
        rows = &self.holding[end - first, 0]
        cdef int32_t *listed = &self.part_words[0]
        for w in range(words):
            listed[n] = <int32_t> w
            n += rows[w] != 0
        self.n_part_words = n
