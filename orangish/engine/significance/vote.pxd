cimport cython
from libc.stdint cimport int32_t, int64_t


cdef struct Ballot:
    int32_t n_rows
    int32_t n_right
    double chance  # the sum of the rows' chances, and in the end their mean


@cython.final
cdef class Vote:
    cdef object memory
    cdef Ballot *ballots  # by customer; all zero between votes
    cdef int32_t[::1] voters
    cdef int64_t n_voters
    cdef bint is_sharp

    cdef void add_row(self, int32_t customer, bint holds_right, double chance) noexcept nogil
    cdef double log_p(self, double low_enough) noexcept nogil
    cdef double _chernoff(self, double total) noexcept nogil
