cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.significance.tail cimport Strata, Tail
from orangish.engine.significance.vote cimport Vote


@cython.final
cdef class Sample:
    cdef readonly object log_factorials
    cdef readonly object item_counts
    cdef int64_t n_rows
    # 1 if holding an item moves a row to the next group, 0 if rows are not grouped by size.
    cdef int64_t shift
    cdef readonly bint is_grouped
    cdef int64_t n_customers  # 0 if there is no vote
    cdef int32_t[::1] customers
    cdef int32_t[::1] customer_of_bit
    cdef int32_t[::1] sizes
    cdef int32_t[::1] rows_by_size

    # A bitset has a run of words, a segment, for each size of row that occurs.
    cdef int64_t words
    cdef int64_t[::1] segment_starts
    cdef int64_t[::1] segment_sizes
    cdef int64_t[::1] segment_of_size
    cdef uint64_t[::1] all_rows

    # Each item's bits. Common items also have them as a line of `bitsets`.
    cdef int64_t[::1] bit_starts
    cdef int64_t[::1] bits
    cdef int64_t[::1] line_of_item
    cdef uint64_t[:, ::1] bitsets

    cdef const uint64_t *bitset(self, int32_t item, uint64_t *spare) noexcept nogil


@cython.final
cdef class RuleTest:
    cdef Sample sample
    cdef Tail tail
    cdef Vote vote
    cdef bint is_negative
    cdef int64_t n_left
    cdef const uint64_t **item_bitsets
    cdef uint64_t[:, ::1] spare
    cdef uint64_t[:, ::1] holding
    cdef int64_t[:, ::1] groups
    cdef double[::1] chances  # by segment: the right item's rate in the group of its rows

    cdef Strata load(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil
    cdef bint passes(self, Strata whole, double log_critical) noexcept nogil
    cdef double greatest_log_p(self, Strata whole) noexcept nogil
    cdef double _log_p_of_vote(self, int64_t part, double low_enough) noexcept nogil
    cdef Strata _strata(self, int64_t part) noexcept nogil
    cdef void _split_context(self, int64_t first, int64_t end) noexcept nogil
