"""The rows that hold the sides of rules, counted by unit, such as by customer.

A set's rows are those of its rarest item, sifted by each other item in turn. Most items have a
bitset for that. The rest are looked up in their own lists of rows.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from orangish.engine.native cimport popcount

import numpy as np

from orangish.engine.segments import lines_of_bitsets


cdef inline int64_t first_from(
    const int32_t *rows, int64_t low, int64_t end, int32_t wanted
) noexcept nogil:
    """The first place from `low` on with a row of at least `wanted`. Near places are found soonest."""
    cdef int64_t step = 1, high = low, middle
    while high < end and rows[high] < wanted:
        low, high, step = high + 1, high + step, 2 * step
    high = min(high, end)
    while low < high:
        middle = (low + high) >> 1
        if rows[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@cython.final
cdef class RowIndex:
    """Threads share it. `units` has each row's unit, and ascends.

    `by_item` has each item's rows, and `amounts`, which may be None, lies beside those.
    """

    cdef const int64_t[::1] starts, line_of_item
    cdef const int32_t[::1] rows, units
    cdef const double[::1] amounts
    cdef uint64_t[:, ::1] bitsets
    cdef int32_t[:, ::1] rows_before  # each word of a bitset, which leads to a row's amount
    cdef bint has_amounts

    def __init__(self, by_item, const int32_t[::1] units, const double[::1] amounts):
        cdef int64_t words = units.shape[0] // 64 + 1, item, line, i, row, n
        self.starts, self.rows, self.units = by_item.offsets, by_item.items, units
        self.amounts, self.has_amounts = amounts, amounts is not None
        self.line_of_item = lines = lines_of_bitsets(by_item.sizes, words)
        self.bitsets = np.zeros((lines.max(initial=-1) + 1, words), np.uint64)
        self.rows_before = np.empty((self.bitsets.shape[0], words * self.has_amounts), np.int32)
        with nogil:
            for item in range(self.line_of_item.shape[0]):
                line, n = self.line_of_item[item], 0
                if line < 0:
                    continue
                for i in range(self.starts[item], self.starts[item + 1]):
                    row = self.rows[i]
                    self.bitsets[line, row >> 6] |= (<uint64_t> 1) << (row & 63)
                for i in range(self.rows_before.shape[1]):
                    self.rows_before[line, i] = <int32_t> n
                    n += popcount(self.bitsets[line, i])

    cdef inline int64_t count_of(self, int32_t item) noexcept nogil:
        return self.starts[item + 1] - self.starts[item]

    cdef int64_t find(self, const int32_t *items, int64_t size, int32_t *found) noexcept nogil:
        """Write the rows that hold all the items, and return their number."""
        cdef int64_t i, j, n = self.units.shape[0], kept, rarest = 0, place, end
        cdef const uint64_t *bitset
        if not size:
            for i in range(n):
                found[i] = <int32_t> i
            return n
        for j in range(1, size):
            if self.count_of(items[j]) < self.count_of(items[rarest]):
                rarest = j
        n = self.count_of(items[rarest])
        if n:
            memcpy(found, &self.rows[self.starts[items[rarest]]], n * sizeof(int32_t))
        for j in range(size):
            if j == rarest:
                continue
            kept = 0
            if self.line_of_item[items[j]] >= 0:
                bitset = &self.bitsets[self.line_of_item[items[j]], 0]
                for i in range(n):
                    found[kept] = found[i]
                    kept += bitset[found[i] >> 6] >> (found[i] & 63) & 1
            else:
                place, end = self.starts[items[j]], self.starts[items[j] + 1]
                for i in range(n):
                    place = first_from(&self.rows[0], place, end, found[i])
                    found[kept] = found[i]
                    kept += place < end and self.rows[place] == found[i]
            n = kept
        return n

    cdef void add_amounts(
        self, int32_t item, const int32_t *rows, const int32_t *cells, int64_t n, double *sums
    ) noexcept nogil:
        """Add the item's amount in each of these rows, which hold it, to the sum of their cell."""
        cdef int64_t i, line = self.line_of_item[item], place = self.starts[item]
        cdef uint64_t below
        for i in range(n):
            if line < 0:
                place = first_from(&self.rows[0], place, self.starts[item + 1], rows[i])
            else:
                below = self.bitsets[line, rows[i] >> 6] & ((<uint64_t> 1) << (rows[i] & 63)) - 1
                place = self.starts[item] + self.rows_before[line, rows[i] >> 6] + popcount(below)
            sums[cells[i]] += self.amounts[place]

    def cells(self, lefts, rights, int64_t room):
        """A cell for each rule and each unit that has its left side. `room` is enough for all.

        Returns the rules' offsets, the cells' units, and four lines: a cell's rows with the left
        side, with the right and with both, and the amounts of the rule's items in the last.
        It is quickest if rules with the same right side stand together.
        """
        cdef const int64_t[::1] left_starts = lefts.offsets, right_starts = rights.offsets
        cdef const int32_t[::1] left_items = np.append(lefts.items, np.int32(0))
        cdef const int32_t[::1] right_items = np.append(rights.items, np.int32(0))
        cdef int64_t n_rows = self.units.shape[0], n_rules = left_starts.shape[0] - 1
        cdef int64_t[::1] offsets = np.zeros(n_rules + 1, np.int64)
        cdef int32_t[::1] cell_units = np.empty(room + 1, np.int32)
        cdef double[:, ::1] found = np.empty((4, room + 1))
        cdef int32_t[:, ::1] space = np.empty((4, n_rows + 1), np.int32)
        cdef int32_t *with_left = &space[0, 0]
        cdef int32_t *with_right = &space[1, 0]
        cdef int32_t *cell_of = &space[2, 0]
        cdef int32_t *ends = &space[3, 0]
        cdef uint8_t[::1] holds_right = np.zeros(n_rows + 1, np.uint8)
        cdef int32_t[::1] right_of_unit = np.zeros(self.units[n_rows - 1] + 1 if n_rows else 1, np.int32)
        cdef const int32_t *right = NULL
        cdef int64_t rule, i, n, n_right = 0, size = -1, first, n_cells, n_both, start
        cdef int32_t row, unit, previous
        with nogil:
            for rule in range(n_rules):
                start = right_starts[rule]
                if right_starts[rule + 1] - start != size or memcmp(right, &right_items[start], 4 * size):
                    for i in range(n_right):
                        holds_right[with_right[i]] = right_of_unit[self.units[with_right[i]]] = 0
                    right, size = &right_items[start], right_starts[rule + 1] - start
                    n_right = self.find(right, size, with_right) if size else 0
                    for i in range(n_right):
                        holds_right[with_right[i]] = 1
                        right_of_unit[self.units[with_right[i]]] += 1
                start = left_starts[rule]
                n = self.find(&left_items[start], left_starts[rule + 1] - start, with_left)
                # Where a unit ends cannot be foreseen, so this takes no branch on it.
                first, n_cells, n_both, previous = offsets[rule], 0, 0, -1
                for i in range(n):
                    row = with_left[i]
                    unit = self.units[row]
                    n_cells += unit != previous
                    cell_units[first + n_cells - 1] = previous = unit
                    with_left[n_both], cell_of[n_both] = row, <int32_t> n_cells - 1
                    n_both += holds_right[row] | (size == 0)
                    ends[n_cells], found[2, first + n_cells - 1] = <int32_t> i + 1, n_both
                ends[0] = 0
                for i in range(n_cells - 1, -1, -1):
                    found[0, first + i] = ends[i + 1] - ends[i]
                    found[1, first + i] = right_of_unit[cell_units[first + i]]
                    found[2, first + i] -= found[2, first + i - 1] if i else 0
                    found[3, first + i] = 0
                if self.has_amounts:
                    for i in range(start, left_starts[rule + 1]):
                        self.add_amounts(left_items[i], with_left, cell_of, n_both, &found[3, first])
                    for i in range(size):
                        self.add_amounts(right[i], with_left, cell_of, n_both, &found[3, first])
                offsets[rule + 1] = first + n_cells
        n = offsets[n_rules]
        return offsets.base, cell_units.base[:n], found.base[:, :n]
