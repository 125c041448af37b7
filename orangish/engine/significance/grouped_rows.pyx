"""The rows as bitsets, laid out so that each group of a test is a run of whole words."""

cimport cython
from libc.string cimport memset

import numpy as np

from orangish.common.codes import group
from orangish.engine.lists import offsets_of, starts_run
from orangish.engine.segments import lay_out_segments, lines_of_bitsets
from orangish.engine.significance.tail import log_factorials


cdef inline void set_bit(uint64_t *bitset, int64_t bit) noexcept nogil:
    bitset[bit >> 6] |= (<uint64_t> 1) << (bit & 63)


@cython.final
cdef class GroupedRows:
    """Rows ordered by size and indexed by item. Threads share it, and only read.

    The kernels' "size" of a row is its place in `RowGroups.places`, which also tells its group.
    """

    def __init__(self, rows, int64_t n_items, groups, int64_t max_left):
        self.n_rows, self.groups = len(rows), groups
        self.shift = groups.sizes is not None
        places = groups.places(len(rows), max_left)
        self.rows_by_size = group(places, places.max(initial=0) + 1)[1]
        self.sizes, self.rows = places[self.rows_by_size], rows.take(self.rows_by_size)
        self.log_factorials = log_factorials(self.n_rows)
        self.item_counts = rows.item_counts(n_items)
        self.row_bits = row_bits = self._lay_out_segments()
        self._find_levels(groups)
        self.is_grouped = self.shift or len(self.segment_sizes) > 1
        self._index_items(self.rows, row_bits)
        if groups.customers is not None:
            self.customers = groups.customers[self.rows_by_size]
            self.n_customers = groups.customers.max() + 1
            self.customer_of_bit = np.zeros(64 * self.words, np.int32)
            self.customer_of_bit.base[row_bits] = self.customers

    def _lay_out_segments(self):
        """Return the bit of each row, in the order of `rows_by_size`."""
        with_size = np.bincount(self.sizes, minlength=1)
        occurring = np.flatnonzero(with_size)
        starts, row_bits = lay_out_segments(with_size[occurring])
        self.words = starts[len(occurring)]
        self.segment_starts = starts
        self.segment_of_word = np.arange(len(occurring), dtype=np.int32).repeat(np.diff(starts))
        self.segment_sizes = occurring.astype(np.int64)
        self.segment_of_size = np.where(with_size, offsets_of(with_size > 0)[1:] - 1, -1)
        return row_bits

    def _find_levels(self, groups):
        firsts = self.rows_by_size[starts_run(self.sizes.base)]
        sizes, levels = (
            np.zeros(len(firsts), np.int64) if each is None else each[firsts]
            for each in (groups.sizes, groups.within)
        )
        self.n_items_in_segment = sizes.astype(np.int64)
        self.level_starts = np.append(np.flatnonzero(starts_run(levels)), len(firsts)).astype(np.int64)
        self.n_levels = len(self.level_starts) - 1

    def _index_items(self, rows, const int64_t[::1] row_bits):
        self.line_of_item = lines_of_bitsets(self.item_counts, self.words)
        common = self.line_of_item.base >= 0
        self.bitsets = np.zeros((common.sum(), self.words), np.uint64)
        self.all_rows = np.zeros(self.words, np.uint64)
        self.bit_starts = offsets_of(np.where(common, 0, self.item_counts))
        self.bits = np.empty(self.bit_starts[len(common)], np.int32)

        cdef const int64_t[::1] offsets = rows.offsets
        cdef const int32_t[::1] items = rows.items
        cdef int64_t[::1] next_bit = self.bit_starts.copy()
        cdef int64_t i, entry, item
        with nogil:
            for i in range(self.n_rows):
                set_bit(&self.all_rows[0], row_bits[i])
                for entry in range(offsets[i], offsets[i + 1]):
                    item = items[entry]
                    if self.line_of_item[item] >= 0:
                        set_bit(&self.bitsets[self.line_of_item[item], 0], row_bits[i])
                    else:
                        self.bits[next_bit[item]] = <int32_t> row_bits[i]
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
