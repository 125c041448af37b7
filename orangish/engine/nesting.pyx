"""Rows of degrees as weighted rows of plain items, so that every search can count them.

Take a row with a = 1, b = 0.7 and c = 0.2. It is the same as the row {a} with a weight of 0.3,
{a, b} with 0.5 and {a, b, c} with 0.2. The rows that hold a set then weigh as much as its least
degree.
"""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

import numpy as np

cdef int64_t ROWS_PER_TASK = 4096


def nested_rows(rows, const int32_t[::1] given, int32_t whole, runner):
    """Offsets, items, weights and each new row's old one. The degrees are parts of `whole`.

    A row's first new row may be empty, so that together they weigh `whole`.
    """
    cdef const int64_t[::1] starts = rows.offsets
    cdef int32_t[::1] items = np.append(rows.items, np.int32(0)), degrees = np.append(given, np.int32(0))
    cdef int64_t[:, ::1] firsts = np.zeros((2, len(rows) + 1), np.int64)  # of its new rows and items
    cdef int64_t[::1] offsets, owners
    cdef int32_t[::1] held, weights

    def count(int64_t first):
        cdef int64_t row, size, n
        with nogil:
            for row in range(first, min(first + ROWS_PER_TASK, starts.shape[0] - 1)):
                n = starts[row + 1] - starts[row]
                sort_falling(&degrees[starts[row]], &items[starts[row]], n)
                for size in range(n + 1):
                    if step(&degrees[starts[row]], size, n, whole):
                        firsts[0, row + 1] += 1
                        firsts[1, row + 1] += size

    def write(int64_t first):
        cdef int64_t row, size, n, new, end
        cdef int32_t weight
        with nogil:
            for row in range(first, min(first + ROWS_PER_TASK, starts.shape[0] - 1)):
                n, new, end = starts[row + 1] - starts[row], firsts[0, row], firsts[1, row]
                for size in range(n + 1):
                    weight = step(&degrees[starts[row]], size, n, whole)
                    if weight:
                        memcpy(&held[end], &items[starts[row]], size * sizeof(int32_t))
                        end += size
                        weights[new], owners[new], offsets[new + 1] = weight, row, end
                        new += 1

    tasks = range(0, len(rows), ROWS_PER_TASK)
    runner.map(lambda: count, tasks, "Sorting degrees")
    n_new, n_items = np.cumsum(firsts.base, axis=1, out=firsts.base)[:, len(rows)]
    offsets, owners = np.zeros(n_new + 1, np.int64), np.empty(n_new, np.int64)
    held, weights = np.empty(n_items, np.int32), np.empty(n_new, np.int32)
    runner.map(lambda: write, tasks, "Nesting rows")
    return offsets.base, held.base, weights.base, owners.base


cdef void sort_falling(int32_t *degrees, int32_t *items, int64_t n) noexcept nogil:
    """Shell's sort, since most rows are short and a few are very long."""
    cdef int64_t gap = n // 40 + 1, i, place
    cdef int32_t degree, item
    while gap:
        for i in range(gap, n):
            degree, item, place = degrees[i], items[i], i
            while place >= gap and degrees[place - gap] < degree:
                degrees[place], items[place] = degrees[place - gap], items[place - gap]
                place -= gap
            degrees[place], items[place] = degree, item
        gap = (gap + 1) // 3


cdef inline int32_t step(const int32_t *degrees, int64_t size, int64_t end, int32_t whole) noexcept nogil:
    """How far the degree falls after the first `size` items."""
    return (degrees[size - 1] if size else whole) - (degrees[size] if size < end else 0)
