"""Sums of some rows' numbers by each column's code, from which every condition's gain follows."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def sums_by_bin(
    const int32_t[:, ::1] bins, const double[:, ::1] numbers, const int64_t[::1] rows, int64_t n_bins
):
    """`bins` has each row's bin in each column. Gives a line of summed `numbers` for each bin."""
    cdef int64_t width = numbers.shape[1], i, column, j
    cdef double[:, ::1] sums = np.zeros((n_bins, width))
    cdef const int32_t *own
    cdef const double *added
    cdef double *line
    cdef double first, second
    with nogil:
        for i in range(rows.shape[0]):
            own, added = &bins[rows[i], 0], &numbers[rows[i], 0]
            if width == 2:  # two classes, for which the general loop takes twice as long
                first, second = added[0], added[1]
                for column in range(bins.shape[1]):
                    line = &sums[0, 0] + 2 * own[column]
                    line[0], line[1] = line[0] + first, line[1] + second
                continue
            for column in range(bins.shape[1]):
                line = &sums[own[column], 0]
                for j in range(width):
                    line[j] += added[j]
    return sums.base
