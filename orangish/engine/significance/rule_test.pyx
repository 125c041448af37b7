"""The test of one rule: each part of its left side against its right item, on bitsets."""

cimport cython
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from orangish.engine.control cimport Control
from orangish.engine.native cimport count_both
from orangish.engine.significance.tail cimport Group, bounds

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

    `sizes` gives the number of items in each row, or is None for a test with one group.
    """

    def __init__(self, rows, int64_t n_items, sizes):
        self.n_rows = len(rows)
        self.shift = sizes is not None
        self.sizes = sizes.astype(np.int32) if self.shift else np.zeros(len(rows), np.int32)
        self.rows_by_size = np.argsort(self.sizes, kind="stable").astype(np.int32)
        self.log_factorials = log_factorials(self.n_rows)
        self.item_counts = np.bincount(rows.items, minlength=n_items).astype(np.int64)
        self._index_items(rows, self._lay_out_segments())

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


cdef inline int64_t count_parts(int64_t n_left) noexcept nogil:
    """Each item is a part, and so is the whole, unless it is that one item."""
    return 1 if n_left == 1 else n_left + 1


@cython.final
cdef class RuleTest:
    """One thread's room to test rules with up to `max_left` items on the left."""

    def __init__(self, Sample sample, int64_t max_left):
        self.sample = sample
        self.tail = Tail(sample.log_factorials)
        self.spare = np.empty((max_left + 1, sample.words), np.uint64)
        self.holding = np.empty((max_left + 1, sample.words), np.uint64)
        self.groups = np.empty((len(sample.segment_sizes), 3), np.int64)
        self.item_bitsets = <const uint64_t **> malloc((max_left + 1) * sizeof(uint64_t *))
        if not self.item_bitsets:
            raise MemoryError

    def __dealloc__(self):
        free(self.item_bitsets)

    def log_p_values(self, lefts, const int32_t[::1] rights, Control control):
        """The log of each rule's greatest p-value."""
        cdef const int64_t[::1] offsets = lefts.offsets
        cdef const int32_t[::1] items = lefts.items
        cdef double[::1] found = np.zeros(len(rights))
        cdef int64_t i
        with nogil:
            for i in range(len(rights)):
                if control.should_stop():
                    break
                found[i] = self.greatest_log_p(
                    &items[offsets[i]], offsets[i + 1] - offsets[i], rights[i])
                control.step(1)
        return found.base

    cdef bint passes(
        self, const int32_t *left, int64_t n_left, int32_t right, double log_critical
    ) noexcept nogil:
        cdef Strata strata
        cdef int64_t part
        self._load(left, n_left, right)
        for part in range(count_parts(n_left)):
            strata = self._strata(part)
            if not self.tail.passes(&strata, log_critical):
                return False
        return True

    cdef double greatest_log_p(
        self, const int32_t *left, int64_t n_left, int32_t right
    ) noexcept nogil:
        cdef double greatest = LOG_UNDERFLOW
        cdef Strata strata
        cdef int64_t part
        self._load(left, n_left, right)
        for part in range(count_parts(n_left)):
            strata = self._strata(part)
            if bounds(&strata).high > greatest:
                greatest = max(greatest, self.tail.log_p(&strata))
        return greatest

    cdef void _load(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil:
        cdef int64_t i
        self.n_left = n_left
        for i in range(n_left):
            self.item_bitsets[i] = self.sample.bitset(left[i], &self.spare[i, 0])
        self.item_bitsets[n_left] = self.sample.bitset(right, &self.spare[n_left, 0])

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
