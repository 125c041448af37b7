"""Rows of degrees as weighted rows of plain items, so that every search can count them.

Take a row with a = 1, b = 0.7 and c = 0.2. It is the same as the row {a} with a weight of 0.3,
{a, b} with 0.5 and {a, b, c} with 0.2. The rows that hold a set then weigh as much as its least
degree.
"""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def nested_rows(rows, const int32_t[::1] degrees, int32_t whole):
    """Offsets, items, weights and each new row's old one. Degrees are parts of `whole`, above 0.

    Within a row, the degrees must fall. Its first new row may be empty, so that it weighs `whole`.
    """
    cdef const int64_t[::1] starts = rows.offsets
    cdef const int32_t[::1] items = rows.items
    cdef int64_t n_rows = len(rows), row, size, i, n = 0, n_items = 0
    with nogil:
        for row in range(n_rows):
            for size in range(starts[row + 1] - starts[row] + 1):
                if step(&degrees[starts[row]], size, starts[row + 1] - starts[row], whole):
                    n, n_items = n + 1, n_items + size
    cdef int64_t[::1] offsets = np.zeros(n + 1, np.int64), owners = np.empty(n, np.int64)
    cdef int32_t[::1] held = np.empty(n_items + 1, np.int32), weights = np.empty(n + 1, np.int32)
    n = 0
    with nogil:
        for row in range(n_rows):
            for size in range(starts[row + 1] - starts[row] + 1):
                weights[n] = step(&degrees[starts[row]], size, starts[row + 1] - starts[row], whole)
                if weights[n]:
                    for i in range(size):
                        held[offsets[n] + i] = items[starts[row] + i]
                    owners[n], offsets[n + 1], n = row, offsets[n] + size, n + 1
    return offsets.base, held.base[:n_items], weights.base[:n], owners.base


cdef inline int32_t step(const int32_t *degrees, int64_t size, int64_t end, int32_t whole) noexcept nogil:
    """How far the degree falls after the first `size` items."""
    return (degrees[size - 1] if size else whole) - (degrees[size] if size < end else 0)
