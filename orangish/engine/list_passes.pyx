"""The passes over `ItemLists` for which NumPy would need several arrays as long as all the items."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from orangish.engine.memory cimport sort_items
from orangish.engine.native cimport prefetch

import numpy as np

cdef enum:
    AHEAD = 8  # lists that are taken out of order are fetched so many before their turn


def count_items(const int32_t[::1] items, Py_ssize_t n_items):
    cdef int64_t[::1] counts = np.zeros(max(n_items, np.max(items, initial=-1) + 1), np.int64)
    cdef int64_t i
    with nogil:
        for i in range(items.shape[0]):
            counts[items[i]] += 1
    return counts.base


def copy_lists(const int32_t[::1] items, const int64_t[::1] starts, const int64_t[::1] offsets):
    """The runs of `items` that begin at `starts`, laid end to end at `offsets`."""
    cdef int32_t[::1] copied = np.empty(offsets[starts.shape[0]], np.int32)
    cdef int64_t i, n = starts.shape[0]
    with nogil:
        for i in range(n):
            prefetch(&items[starts[min(i + AHEAD, n - 1)]])
            if offsets[i + 1] > offsets[i]:
                memcpy(&copied[offsets[i]], &items[starts[i]], 4 * (offsets[i + 1] - offsets[i]))
    return copied.base


def recode_lists(const int64_t[::1] offsets, const int32_t[::1] items, const int32_t[::1] new_item):
    """The lists with `new_item[item]` for each item, less those where that is negative."""
    cdef int64_t[::1] ends = np.zeros(offsets.shape[0], np.int64)
    cdef int32_t[::1] kept = np.empty(items.shape[0] + 1, np.int32)
    cdef int64_t row, i, n = 0
    with nogil:
        for row in range(1, offsets.shape[0]):
            for i in range(offsets[row - 1], offsets[row]):
                kept[n] = new_item[items[i]]
                n += kept[n] >= 0
            ends[row] = n
    return ends.base, kept.base[:n]


def normalize_lists(const int64_t[::1] offsets, const int32_t[::1] items):
    """Each list in ascending order, without its repeated and negative items."""
    cdef int64_t[::1] ends = np.zeros(offsets.shape[0], np.int64)
    cdef int32_t[::1] kept = np.empty(items.shape[0] + 1, np.int32)
    cdef int32_t[::1] latest_row = np.zeros(np.max(items, initial=0) + 1, np.int32)  # from 1
    cdef int64_t row, i, n = 0
    cdef bint ascend
    with nogil:
        for row in range(1, offsets.shape[0]):
            ascend = True
            for i in range(offsets[row - 1], offsets[row]):
                if items[i] >= 0 and latest_row[items[i]] != row:
                    ascend &= n == ends[row - 1] or kept[n - 1] < items[i]
                    latest_row[items[i]], kept[n] = <int32_t> row, items[i]
                    n += 1
            if not ascend:
                sort_items(&kept[ends[row - 1]], n - ends[row - 1])
            ends[row] = n
    return ends.base, kept.base[:n]


def transpose_lists(
    const int64_t[::1] offsets, const int32_t[::1] items, const int64_t[::1] starts,
    const int64_t[::1] order, const double[::1] amounts,
):
    """For each item the ranks of the lists that hold it, and its `amounts` in those.

    `starts` has the offsets of the result, and an item with no room there is left out. A list's rank
    is its position, unless they are taken in some `order`. That and `amounts` may be None.
    """
    cdef int64_t[::1] places = np.where(np.diff(starts), starts[: starts.shape[0] - 1], -1)
    cdef int32_t[::1] ranks = np.empty(starts[starts.shape[0] - 1], np.int32)
    cdef bint has_amounts = amounts is not None, has_order = order is not None
    cdef double[::1] own_amounts = np.empty(ranks.shape[0] if has_amounts else 0)
    cdef int64_t rank, row, i, place, n = offsets.shape[0] - 1
    with nogil:
        for rank in range(n):
            row = rank
            if has_order:
                row = order[rank]
                prefetch(&offsets[order[min(rank + 2 * AHEAD, n - 1)]])
                prefetch(&items[offsets[order[min(rank + AHEAD, n - 1)]]])
            for i in range(offsets[row], offsets[row + 1]):
                place = places[items[i]]
                if place >= 0:
                    ranks[place], places[items[i]] = <int32_t> rank, place + 1
                    if has_amounts:
                        own_amounts[place] = amounts[i]
    return ranks.base, own_amounts.base if has_amounts else None
