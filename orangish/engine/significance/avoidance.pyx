"""Rules out most pairs of items that might avoid each other, for all partners of an item at once.

A negative rule must also pass with the rows grouped by `within` alone. That test needs only each
item's count in each level, and a level that lacks either item adds nothing to it.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from orangish.engine.significance.tail cimport Group, Moments, add_group, bounds_of, log_chance, most

import numpy as np

from orangish.common.codes import group
from orangish.engine.lists import offsets_of

cdef double MARGIN = 1e-3  # more than the rounding error in a sum of log factorials


@cython.final
cdef class Avoidance:
    """Threads share it. The items of `rows` are numbered from the likeliest partner down."""

    cdef const int64_t[::1] row_starts, item_starts, level_sizes
    cdef const double[::1] log_factorials
    cdef const int32_t[::1] row_items, item_rows
    # A cell is an item in a level that has it. They are in order of level, and then of item.
    cdef const int64_t[::1] level_starts, cell_counts, cell_starts
    cdef const int32_t[::1] cell_items, cell_levels, cells_of_item

    def __init__(self, rows, levels, int64_t n_items, log_factorials):
        self.log_factorials = log_factorials
        by_item = rows.transposed(n_items)
        self.row_starts, self.row_items = rows.offsets, rows.items
        self.item_starts, self.item_rows = by_item.offsets, by_item.items
        self.level_sizes = np.bincount(levels)
        keys = levels.astype(np.int64).repeat(rows.sizes) * n_items + rows.items
        keys, self.cell_counts = np.unique(keys, return_counts=True)
        cell_levels, cell_items = np.array(np.divmod(keys, n_items), np.int32)
        self.cell_levels, self.cell_items = cell_levels, cell_items
        self.level_starts = offsets_of(np.bincount(cell_levels, minlength=len(self.level_sizes)))
        self.cell_starts, self.cells_of_item = group(cell_items, n_items)

    def partners(self, const int32_t[::1] lefts, const int64_t[::1] ends, double log_critical):
        """A line of the two items and their rows together, for each pair that may pass.

        A left item's partners are the items below its entry in `ends`.
        """
        cdef int64_t n_items = self.item_starts.shape[0] - 1, i, j, k, cell, level, size, n, left
        cdef uint8_t[::1] memory = np.zeros(n_items * sizeof(Moments), np.uint8)
        cdef Moments *moments = <Moments *> &memory[0]
        cdef int64_t[::1] together = np.zeros(n_items, np.int64)
        cdef int64_t[::1] with_left = np.zeros(n_items, np.int64)  # in the levels that have both
        cdef double[::1] extreme = np.zeros(n_items)  # the log of the chance of the fewest meetings
        cdef int32_t[::1] met = np.empty(n_items + 1, np.int32)
        cdef int32_t item
        cdef Group absence
        found = []
        with nogil:
            for i in range(lefts.shape[0]):
                n = 0
                for j in range(self.cell_starts[lefts[i]], self.cell_starts[lefts[i] + 1]):
                    level = self.cell_levels[self.cells_of_item[j]]
                    size, left = self.level_sizes[level], self.cell_counts[self.cells_of_item[j]]
                    for cell in range(self.level_starts[level], self.level_starts[level + 1]):
                        item = self.cell_items[cell]
                        if item >= ends[i]:
                            break
                        met[n] = item
                        n += with_left[item] == 0
                        with_left[item] += left
                        absence = Group(size, left, size - self.cell_counts[cell])
                        add_group(moments + item, &absence)
                        extreme[item] += log_chance(&self.log_factorials[0], &absence, most(&absence))
                for j in range(self.item_starts[lefts[i]], self.item_starts[lefts[i] + 1]):
                    for k in range(self.row_starts[self.item_rows[j]], self.row_starts[self.item_rows[j] + 1]):
                        together[self.row_items[k]] += self.row_items[k] < ends[i]
                for j in range(n):
                    item = met[j]
                    if extreme[item] <= log_critical + MARGIN and (
                        bounds_of(moments + item, with_left[item] - together[item]).low <= log_critical
                    ):
                        with gil:
                            found.append((lefts[i], item, together[item]))
                    moments[item] = Moments(0, 0, 0, 0)
                    with_left[item], together[item], extreme[item] = 0, 0, 0
        return np.array(found, np.int64).reshape(-1, 3)
