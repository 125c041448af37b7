cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.significance.tail cimport Strata, Tail


@cython.final
cdef class Sample:
    cdef readonly object log_factorials
    cdef readonly object item_counts
    cdef int64_t n_rows
    # 1 if holding an item moves a row to the next group, 0 if there is only one group.
    cdef int64_t shift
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
    cdef int64_t n_left
    cdef const uint64_t **item_bitsets
    cdef uint64_t[:, ::1] spare
    cdef uint64_t[:, ::1] holding
    cdef int64_t[:, ::1] groups

    cdef bint passes(
        self, const int32_t *left, int64_t n_left, int32_t right, double log_critical
    ) noexcept nogil
    cdef double greatest_log_p(
        self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil
    cdef void _load(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil
    cdef Strata _strata(self, int64_t part) noexcept nogil
    cdef void _split_context(self, int64_t first, int64_t end) noexcept nogil
