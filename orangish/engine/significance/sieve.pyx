"""Rules out most right items of a left side at once, from the mean and variance of its last test.

On dense rows with nothing to find, nearly all of a search's time goes here.
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from orangish.engine.memory cimport release, reserve
from orangish.engine.native cimport count_with_each
from orangish.engine.significance.projection cimport SideItems
from orangish.engine.significance.tail cimport falls_short, least_chi_squared

import numpy as np

cdef int64_t MOST_GRID_CELLS = 1 << 22
cdef double LEAST_GRID_DENSITY = 0.08
cdef double SINGLE_ROUNDING = 1e-6


cdef bint grid_pays(const Projection *rows) noexcept nogil:
    cdef int64_t n_cells = rows.n_rows * rows.rights.count
    cdef int64_t n_entries = rows.rights.list_starts[rows.rights.count]
    return n_cells <= MOST_GRID_CELLS and n_entries >= LEAST_GRID_DENSITY * n_cells


cdef inline int64_t first_row_of(const Projection *rows, int64_t row, int32_t size) noexcept nogil:
    """The first row from `row` on that has at least this size."""
    while row < rows.n_rows and rows.sizes[row] < size:
        row += rows.rows_of_size[rows.sizes[row]]
    return row


@cython.final
cdef class Sieve:
    """One thread's room. Each way of sifting returns the number of `survivors`."""

    def __init__(self, int64_t n_items):
        self.survivors, self.both = np.empty((2, n_items + 1), np.int32)
        self.scratch = np.empty((2, n_items + 1), np.int32)
        self.margins = np.empty((2, n_items + 1), np.float32)
        self.moments = np.empty((3, n_items + 1))

    def __dealloc__(self):
        release(&self.grid)

    cdef int lay_out_bitsets(self, const Projection *rows) except -1 nogil:
        """Line w of the grid has word w of each right item."""
        cdef const SideItems *rights = &rows.rights
        cdef uint64_t *grid = <uint64_t *> reserve(&self.grid, rows.words * rights.count * 8)
        cdef int64_t i, w, count
        for i in range(rights.count):
            for w in range(rows.words):
                grid[w * rights.count + i] = rights.bitsets[i * rows.words + w]
            count = rights.list_starts[i + 1] - rights.list_starts[i]
            self.margins[0, i] = count
            self.margins[1, i] = <float> sqrt(count * (rows.n_rows - count))
        return 0

    cdef int64_t sift_bitsets(
        self, const Branch *branch, const Thresholds *thresholds
    ) noexcept nogil:
        """For the dense projection that was laid out, whose rows are one group."""
        cdef const SideItems *rights = &branch.parent.rights
        cdef double rows = branch.parent.n_rows, left = branch.n_rows, right, expected
        cdef double share = left / rows, spread = share * (1 - share) / max(rows - 1, 1)
        cdef double chi_squared = least_chi_squared(thresholds.least_evidence, branch.n_rows)
        cdef int32_t *both = &self.both[0]
        cdef int32_t *survivors = &self.survivors[0]
        cdef int32_t *stands_out = &self.scratch[0, 0]
        cdef const float *counts = &self.margins[0, 0]
        cdef const float *roots = &self.margins[1, 0]
        cdef int64_t i, place, n = 0, n_kept = 0, width = rights.count
        count_with_each(both, branch.bitset, <uint64_t *> self.grid.data, branch.parent.words, width)

        # A rough `falls_short` in single precision, which the compiler does several at a time.
        cdef float rate = <float> (share * (1 - SINGLE_ROUNDING)), slope = <float> (0.98 * spread)
        cdef float reach = <float> (0.99 * sqrt(chi_squared * spread)) if chi_squared > 0 else -INFINITY
        for i in range(width):
            stands_out[i] = not both[i] <= rate * counts[i] + roots[i] * min(reach, slope * roots[i])
        for i in range(width):
            survivors[n], n = <int32_t> i, n + stands_out[i]

        for place in range(n):
            i = survivors[place]
            right = rights.list_starts[i + 1] - rights.list_starts[i]
            expected = share * right
            if not falls_short(
                both[i] - expected, expected - max(left + right - rows, 0),
                spread * right * (rows - right), chi_squared,
            ):
                survivors[n_kept], n_kept = <int32_t> i, n_kept + 1
        return n_kept

    cdef int lay_out_grid(self, const Projection *rows) except -1 nogil:
        """Line r of the grid counts each right item in the rows before r."""
        cdef const SideItems *rights = &rows.rights
        cdef int64_t width = rights.count, row, i
        cdef int32_t *line = <int32_t *> reserve(&self.grid, (rows.n_rows + 1) * width * 4)
        memset(line, 0, width * 4)
        for row in range(rows.n_rows):
            line = <int32_t *> memcpy(line + width, line, width * 4)
            for i in range(rights.row_starts[row], rights.row_starts[row + 1]):
                line[rights.entries[i]] += 1
        return 0

    cdef int64_t sift_grid(
        self, const Branch *branch, const Strata *strata, const Thresholds *thresholds
    ) noexcept nogil:
        """For the projection whose grid was laid out. `strata` has a group for each size of row."""
        cdef const Projection *parent = branch.parent
        cdef const int32_t *grid = <int32_t *> self.grid.data
        cdef int64_t width = parent.rights.count, g, i, j, n = 0, taken = 0, first = 0, end
        cdef int32_t *both = &self.both[0]
        cdef int32_t *own = &self.scratch[0, 0]
        cdef int32_t *right = &self.scratch[1, 0]
        cdef double *expected = &self.moments[0, 0]
        cdef double *certain = &self.moments[1, 0]
        cdef double *variance = &self.moments[2, 0]
        cdef const int32_t *line
        cdef double rows, left, share, spread
        cdef int32_t size, last_size = -1
        memset(both, 0, width * 4)
        for i in range(3):
            memset(&self.moments[i, 0], 0, width * 8)
        for g in range(strata.count):
            size = parent.sizes[branch.rows[taken]]
            first = first_row_of(parent, first, size - <int32_t> thresholds.shift)
            end = first + parent.rows_of_size[size - thresholds.shift]
            for j in range(width):
                right[j] = grid[end * width + j] - grid[first * width + j]
            if thresholds.shift and size == last_size + 1:  # those went to the group before
                for j in range(width):
                    right[j] -= own[j]
            memset(own, 0, width * 4)
            for i in range(taken, taken + strata.groups[g].left):
                line = grid + branch.rows[i] * width
                for j in range(width):
                    own[j] += line[width + j] - line[j]
            taken, last_size = taken + strata.groups[g].left, size
            for j in range(width):
                both[j] += own[j]
                right[j] += own[j] if thresholds.shift else 0
            rows, left = strata.groups[g].rows, strata.groups[g].left
            share = left / rows
            spread = share * (1 - share) / max(rows - 1, 1)
            for j in range(width):
                expected[j] += share * right[j]
                certain[j] += max(right[j] - (rows - left), 0)
                variance[j] += spread * right[j] * (rows - right[j])
        cdef double chi_squared = least_chi_squared(thresholds.least_evidence, branch.n_rows)
        for j in range(width):
            if not falls_short(both[j] - expected[j], expected[j] - certain[j], variance[j], chi_squared):
                self.survivors[n], n = <int32_t> j, n + 1
        return n
