"""Which events come so long after each other."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

ctypedef fused Time:
    int64_t
    double


def first_later(const int64_t[::1] starts, const Time[::1] times, Time wait, bint is_inclusive):
    """For each event, the first later one of its sequence that is over `wait` away, or the end."""
    cdef int32_t[::1] found = np.empty(times.shape[0], np.int32)
    cdef int64_t sequence, event, later = 0
    with nogil:
        for sequence in range(1, starts.shape[0]):
            for event in range(starts[sequence - 1], starts[sequence]):
                later = max(later, event + 1)
                while later < starts[sequence] and (
                    times[later] - times[event] < wait
                    or (times[later] - times[event] == wait and not is_inclusive)
                ):
                    later += 1
                found[event] = <int32_t> later
    return found.base
