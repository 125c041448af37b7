"""The rows that hold each of some sets, by intersecting the items' lists of rows."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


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


def intersect_rows(by_item, sets, const int32_t[::1] rarest, int64_t room, const double[::1] amounts):
    """Offsets and ascending rows for each set, and the sum of its items' amounts in those rows.

    `amounts`, which may be None, lies beside the rows in `by_item`. `rarest` has an item of each
    set, and `room` is the sum of their counts.
    """
    cdef const int64_t[::1] starts = by_item.offsets, set_starts = sets.offsets
    cdef const int32_t[::1] rows = by_item.items, items = sets.items
    cdef int64_t[::1] offsets = np.zeros(len(rarest) + 1, np.int64)
    cdef int32_t[::1] found = np.empty(room + 1, np.int32)
    cdef double[::1] totals = np.zeros(len(rarest))
    cdef int64_t[::1] places = np.empty(sets.sizes.max(initial=0) + 1, np.int64)
    cdef int64_t i, j, own, size, n = 0
    cdef const int32_t *members
    cdef bint has_amounts = amounts is not None
    with nogil:
        for i in range(rarest.shape[0]):
            members, size = &items[set_starts[i]], set_starts[i + 1] - set_starts[i]
            for j in range(size):
                places[j] = starts[members[j]]
            for own in range(starts[rarest[i]], starts[rarest[i] + 1]):
                for j in range(size):
                    places[j] = first_from(&rows[0], places[j], starts[members[j] + 1], rows[own])
                    if places[j] == starts[members[j] + 1] or rows[places[j]] != rows[own]:
                        break
                else:
                    found[n], n = rows[own], n + 1
                    for j in range(size if has_amounts else 0):
                        totals[i] += amounts[places[j]]
            offsets[i + 1] = n
    return offsets.base, found.base[:n], totals.base
