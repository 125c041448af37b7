"""The test of one rule: each part of its left side against its right item, on bitsets."""

cimport cython
from libc.math cimport INFINITY
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from orangish.engine.control cimport Control
from orangish.engine.native cimport count_both, lowest_bit
from orangish.engine.rates cimport Level, prior_count
from orangish.engine.significance.tail cimport Group, bounds, expected_both

import numpy as np


# The exponential of anything less is 0 as a double.
cdef double LOG_UNDERFLOW = -746


@cython.final
cdef class RuleTest:
    """One thread's room to test rules with up to `max_left` items on the left.

    A negative test is the same test of the right item's absence.
    """

    def __init__(self, GroupedRows sample, int64_t max_left, bint is_negative=False):
        self.sample, self.is_negative = sample, is_negative
        self.tail = Tail(sample.log_factorials)
        self.vote = Vote(sample.n_customers)
        self.spare = np.empty((max_left + 1, sample.words), np.uint64)
        self.holding = np.empty((max_left + 1, sample.words), np.uint64)
        self.groups = np.empty((len(sample.segment_sizes), 3), np.int64)
        self.chances = np.empty(len(sample.segment_sizes))
        self.by_segment = np.empty((len(sample.segment_sizes), 3), np.int64)
        self.by_size = np.empty((np.max(sample.n_items_in_segment, initial=0) + 1, 4))
        self.levels = np.empty((sample.n_levels + 1, 3))
        self.expected_by_level = np.empty(sample.n_levels + 1)
        self.item_bitsets = <const uint64_t **> malloc((max_left + 1) * sizeof(uint64_t *))
        if not self.item_bitsets:
            raise MemoryError

    def __dealloc__(self):
        free(self.item_bitsets)

    def measure(self, lefts, const int32_t[::1] rights, Control control, double log_critical):
        """A line for each rule: the log of its greatest p-value, and its expected count.

        A rule that fails at `log_critical` may be given a p-value of 1, which is quicker.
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
                whole = self.load(&items[offsets[i]], offsets[i + 1] - offsets[i], rights[i])
                found[i, 1] = self.expected(&whole)
                if bounds(&whole).low <= log_critical:
                    found[i, 0] = self.greatest_log_p(whole)
                control.step(1)
        return found.base

    def expect_by_level(self, lefts, const int32_t[::1] rights):
        """For each rule, the parts of its expected count in two or more levels of `within`."""
        cdef const int64_t[::1] offsets = lefts.offsets
        cdef const int32_t[::1] items = lefts.items
        cdef double[:, ::1] found = np.zeros((len(rights), self.sample.n_levels))
        cdef Strata whole
        cdef int64_t i
        with nogil:
            for i in range(len(rights)):
                whole = self.load(&items[offsets[i]], offsets[i + 1] - offsets[i], rights[i])
                self.expected(&whole)
                memcpy(&found[i, 0], &self.expected_by_level[0], found.shape[1] * sizeof(double))
        return found.base

    cdef Strata load(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil:
        """Turn to a rule, and return the groups for its whole left side."""
        cdef int64_t i
        cdef uint64_t *spare = &self.spare[n_left, 0]
        self.n_left = n_left
        for i in range(n_left):
            self.item_bitsets[i] = self.sample.bitset(left[i], &self.spare[i, 0])
        self.item_bitsets[n_left] = self.sample.bitset(right, spare)
        if self.is_negative:
            for i in range(self.sample.words):
                spare[i] = self.sample.all_rows[i] & ~self.item_bitsets[n_left][i]
            self.item_bitsets[n_left] = spare
        return self._strata(n_left)

    cdef double expected(self, const Strata *whole) noexcept nogil:
        """The rows that would hold both sides of the rule that was just loaded, by chance.

        In a small group, the rule's own rows make up much of the right item's rate, so any fine
        `within` would seem to explain the link. So the rate is taken by size alone, and then
        multiplied by the effect of the row's level, as far as that is more than chance.
        """
        if self.sample.n_levels < 2:
            return expected_both(whole)
        cdef const uint64_t *right = self.item_bitsets[self.n_left]
        cdef const int64_t *sizes = &self.sample.n_items_in_segment[0]
        cdef const uint64_t *rows
        cdef Group *segments = <Group *> &self.by_segment[0, 0]
        cdef Level *levels = <Level *> &self.levels[0, 0]
        cdef int64_t level, segment, held, start, words, n_rows = 0, n_right, others
        cdef double rate, effect = 1, prior, total = 0
        # By size: the rows, and those with the right item; then the same by the other items' number.
        self.by_size[:, :] = 0
        for segment in range(self.by_segment.shape[0]):
            start = self.sample.segment_starts[segment]
            words = self.sample.segment_starts[segment + 1] - start
            segments[segment] = Group(0, 0, 0)
            for held in range(self.n_left + 1):
                rows = &self.holding[held, start]
                n_rows = count_both(rows, rows, words)
                if n_rows:
                    n_right = count_both(rows, right + start, words)
                    n_right = n_rows - n_right if self.is_negative else n_right
                    others = sizes[segment] - held * self.sample.shift
                    self.by_size[others, 2] += n_rows
                    self.by_size[others, 3] += n_right
                    segments[segment].rows += n_rows
                    segments[segment].right += n_right
            segments[segment].left = n_rows
            self.by_size[sizes[segment], 0] += segments[segment].rows
            self.by_size[sizes[segment], 1] += segments[segment].right
        for level in range(self.sample.n_levels):
            levels[level] = Level(0, 0, 0)
            for segment in range(self.sample.level_starts[level], self.sample.level_starts[level + 1]):
                rate = self.by_size[sizes[segment], 1] / self.by_size[sizes[segment], 0]
                levels[level].observed += segments[segment].right
                levels[level].expected += segments[segment].rows * rate
                levels[level].variance += segments[segment].rows * rate * (1 - rate)
        prior = prior_count(levels, self.sample.n_levels)
        for level in range(self.sample.n_levels):
            if prior < INFINITY:
                effect = (levels[level].observed + prior) / (levels[level].expected + prior)
            self.expected_by_level[level] = 0
            for segment in range(self.sample.level_starts[level], self.sample.level_starts[level + 1]):
                if segments[segment].left:
                    others = sizes[segment] - self.n_left * self.sample.shift
                    rate = min(effect * self.by_size[others, 3] / self.by_size[others, 2], 1)
                    rate = 1 - rate if self.is_negative else rate
                    self.expected_by_level[level] += segments[segment].left * rate
            total += self.expected_by_level[level]
        return total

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

    cdef double greatest_log_p(self, Strata whole) noexcept nogil:
        cdef double greatest = LOG_UNDERFLOW
        cdef int64_t part
        for part in range(-1, count_single_parts(self.n_left)):
            greatest = self._at_least(whole if part < 0 else self._strata(part), part, greatest)
            if self.sample.shift:
                greatest = self._at_least(self._strata_without_size(part), part, greatest)
        return greatest

    cdef double _at_least(self, Strata strata, int64_t part, double greatest) noexcept nogil:
        """The log of the greater of the part's two p-values, unless `greatest` is more."""
        greatest = max(greatest, self._log_p_of_vote(part, greatest))
        if bounds(&strata).high > greatest:
            greatest = max(greatest, self.tail.log_p(&strata))
        return greatest

    cdef double _log_p_of_vote(self, int64_t part, double low_enough) noexcept nogil:
        """For the part whose groups were made last; -1 is the whole left side."""
        if not self.sample.n_customers:
            return -INFINITY
        cdef const uint64_t *rows = &self.holding[self.n_left if part < 0 else 1, 0]
        cdef const uint64_t *right = self.item_bitsets[self.n_left]
        cdef int64_t segment, w, bit
        cdef uint64_t word
        for segment in range(self.chances.shape[0]):
            for w in range(self.sample.segment_starts[segment], self.sample.segment_starts[segment + 1]):
                word = rows[w]
                while word:
                    bit, word = lowest_bit(word), word & (word - 1)
                    self.vote.add_row(
                        self.sample.customer_of_bit[64 * w + bit], right[w] >> bit & 1,
                        self.chances[segment])
        return self.vote.log_p(low_enough)

    cdef Strata _strata(self, int64_t part) noexcept nogil:
        """The groups for one item of the left side or, with `part == n_left`, for all."""
        cdef int64_t first = part if part < self.n_left else 0
        cdef int64_t n_part = 1 if part < self.n_left else self.n_left
        self._split_context(first, first + n_part)

        cdef Strata strata = Strata(<Group *> &self.groups[0, 0], 0, 0)
        cdef const uint64_t *right = self.item_bitsets[self.n_left]
        cdef const uint64_t *rows
        cdef Group group
        cdef int64_t own, held, size, segment, start, words, n_rows, n_right
        for own in range(len(self.sample.segment_sizes)):
            # A group joins this segment's rows that hold the whole part with the smaller rows
            # that lack only items of the part.
            group = Group(0, 0, 0)
            for held in range(n_part, -1, -1):
                size = self.sample.segment_sizes[own] - (n_part - held) * self.sample.shift
                segment = self.sample.segment_of_size[size] if size >= 0 else -1
                if segment < 0:
                    continue
                start = self.sample.segment_starts[segment]
                words = self.sample.segment_starts[segment + 1] - start
                rows = &self.holding[held, start]
                n_rows = count_both(rows, rows, words)
                if held == n_part and n_rows == 0:
                    break
                n_right = count_both(rows, right + start, words)
                group.rows += n_rows
                group.right += n_right
                if held == n_part:
                    group.left = n_rows
                    strata.both += n_right
            self.chances[own] = <double> group.right / group.rows if group.right else 0
            if group.right:
                strata.groups[strata.count] = group
                strata.count += 1
        return strata

    cdef Strata _strata_without_size(self, int64_t part) noexcept nogil:
        """The groups by `within` alone, for the part whose groups were made last."""
        cdef Strata strata = Strata(<Group *> &self.groups[0, 0], 0, 0)
        cdef const uint64_t *right = self.item_bitsets[self.n_left]
        cdef const uint64_t *rows
        cdef Group group
        cdef int64_t level, segment, first, end, start, words, held, n_right = 0
        for level in range(self.sample.n_levels):
            first, end = self.sample.level_starts[level], self.sample.level_starts[level + 1]
            start = self.sample.segment_starts[first]
            words, group = self.sample.segment_starts[end] - start, Group(0, 0, 0)
            for held in range(1 + (self.n_left if part < 0 else 1)):  # the last hold the whole part
                rows = &self.holding[held, start]
                group.left, n_right = count_both(rows, rows, words), count_both(rows, right + start, words)
                group.rows += group.left
                group.right += n_right
            for segment in range(first, end):
                self.chances[segment] = <double> group.right / group.rows if group.right else 0
            if group.left and group.right:
                strata.groups[strata.count] = group
                strata.count += 1
                strata.both += n_right
        return strata

    cdef void _split_context(self, int64_t first, int64_t end) noexcept nogil:
        """Set `holding[h]` to the rows with h of the left items `first:end`, and all the others."""
        cdef int64_t words = self.sample.words, i, held, w
        cdef uint64_t *fewer = &self.holding[0, 0]
        cdef uint64_t *more
        cdef const uint64_t *item
        memcpy(fewer, &self.sample.all_rows[0], words * sizeof(uint64_t))
        for i in range(self.n_left):
            if not first <= i < end:
                item = self.item_bitsets[i]
                for w in range(words):
                    fewer[w] &= item[w]
        for i in range(first, end):
            item = self.item_bitsets[i]
            memset(&self.holding[i - first + 1, 0], 0, words * sizeof(uint64_t))
            for held in range(i - first, -1, -1):
                fewer, more = &self.holding[held, 0], &self.holding[held + 1, 0]
                for w in range(words):
                    more[w] |= fewer[w] & item[w]
                    fewer[w] &= ~item[w]
