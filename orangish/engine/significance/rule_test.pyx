"""The test of one rule: each part of its left side against its right item, on bitsets."""

cimport cython
from libc.math cimport INFINITY
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from orangish.engine.control cimport Control
from orangish.engine.native cimport count_both, lowest_bit
from orangish.engine.significance.tail cimport Group, bounds, expected_both

import numpy as np

from orangish.engine.lists import offsets_of
from orangish.engine.segments import lay_out_segments
from orangish.engine.significance.tail import log_factorials

# The exponential of anything less is 0 as a double.
cdef double LOG_UNDERFLOW = -746


cdef inline void set_bit(uint64_t *bitset, int64_t bit) noexcept nogil:
    bitset[bit >> 6] |= (<uint64_t> 1) << (bit & 63)


@cython.final
cdef class Sample:
    """Rows ordered by size and indexed by item. Threads share it, and only read.

    The kernels' "size" of a row is its place in `RowGroups.places`, which also tells its group.
    """

    def __init__(self, rows, int64_t n_items, groups, int64_t max_left):
        self.n_rows = len(rows)
        self.shift = groups.sizes is not None
        self.sizes = groups.places(len(rows), max_left)
        self.rows_by_size = np.argsort(self.sizes, kind="stable").astype(np.int32)
        self.log_factorials = log_factorials(self.n_rows)
        self.item_counts = np.bincount(rows.items, minlength=n_items).astype(np.int64)
        row_bits = self._lay_out_segments()
        self.is_grouped = self.shift or len(self.segment_sizes) > 1
        self._index_items(rows, row_bits)
        if groups.customers is not None:
            self.customers, self.n_customers = groups.customers, groups.customers.max() + 1
            self.customer_of_bit = np.zeros(64 * self.words, np.int32)
            self.customer_of_bit.base[row_bits] = groups.customers[self.rows_by_size.base]

    def _lay_out_segments(self):
        """Return the bit of each row, in the order of `rows_by_size`."""
        with_size = np.bincount(self.sizes, minlength=1)
        occurring = np.flatnonzero(with_size)
        starts, row_bits = lay_out_segments(with_size[occurring])
        self.words = starts[len(occurring)]
        self.segment_starts = starts
        self.segment_sizes = occurring.astype(np.int64)
        self.segment_of_size = np.where(with_size, offsets_of(with_size > 0)[1:] - 1, -1)
        return row_bits

    def _index_items(self, rows, const int64_t[::1] row_bits):
        # A bitset is kept only where it is no longer than the item's list of bits.
        common = self.item_counts >= self.words
        self.line_of_item = np.where(common, offsets_of(common)[1:] - 1, -1)
        self.bitsets = np.zeros((common.sum(), self.words), np.uint64)
        self.all_rows = np.zeros(self.words, np.uint64)
        self.bit_starts = offsets_of(np.where(common, 0, self.item_counts))
        self.bits = np.empty(self.bit_starts[len(common)], np.int64)

        cdef const int64_t[::1] offsets = rows.offsets
        cdef const int32_t[::1] items = rows.items
        cdef int64_t[::1] next_bit = self.bit_starts.copy()
        cdef int64_t i, entry, row, item
        with nogil:
            for i in range(self.n_rows):
                row = self.rows_by_size[i]
                set_bit(&self.all_rows[0], row_bits[i])
                for entry in range(offsets[row], offsets[row + 1]):
                    item = items[entry]
                    if self.line_of_item[item] >= 0:
                        set_bit(&self.bitsets[self.line_of_item[item], 0], row_bits[i])
                    else:
                        self.bits[next_bit[item]] = row_bits[i]
                        next_bit[item] += 1

    cdef const uint64_t *bitset(self, int32_t item, uint64_t *spare) noexcept nogil:
        """The rows that hold the item. A rare item's are written to `spare`."""
        cdef int64_t i
        if self.line_of_item[item] >= 0:
            return &self.bitsets[self.line_of_item[item], 0]
        memset(spare, 0, self.words * sizeof(uint64_t))
        for i in range(self.bit_starts[item], self.bit_starts[item + 1]):
            set_bit(spare, self.bits[i])
        return spare


cdef inline int64_t count_single_parts(int64_t n_left) noexcept nogil:
    """The parts beside the whole left side: each item, unless it is the only one."""
    return 0 if n_left == 1 else n_left


@cython.final
cdef class RuleTest:
    """One thread's room to test rules with up to `max_left` items on the left.

    A negative test is the same test of the right item's absence.
    """

    def __init__(self, Sample sample, int64_t max_left, bint is_negative=False):
        self.sample, self.is_negative = sample, is_negative
        self.tail = Tail(sample.log_factorials)
        self.vote = Vote(sample.n_customers)
        self.spare = np.empty((max_left + 1, sample.words), np.uint64)
        self.holding = np.empty((max_left + 1, sample.words), np.uint64)
        self.groups = np.empty((len(sample.segment_sizes), 3), np.int64)
        self.chances = np.empty(len(sample.segment_sizes))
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
                found[i, 1] = expected_both(&whole)
                if bounds(&whole).low <= log_critical:
                    found[i, 0] = self.greatest_log_p(whole)
                control.step(1)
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

    cdef bint passes(self, Strata whole, double log_critical) noexcept nogil:
        """Whether the rule that was just loaded passes for every part."""
        cdef int64_t part
        cdef Strata strata = whole
        for part in range(-1, count_single_parts(self.n_left)):
            if part >= 0:
                strata = self._strata(part)
            if (
                not self.tail.passes(&strata, log_critical)
                or self._log_p_of_vote(part, log_critical) > log_critical
            ):
                return False
        return True

    cdef double greatest_log_p(self, Strata whole) noexcept nogil:
        cdef double greatest = LOG_UNDERFLOW
        cdef int64_t part
        cdef Strata strata = whole
        for part in range(-1, count_single_parts(self.n_left)):
            if part >= 0:
                strata = self._strata(part)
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
