cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.significance.grouped_rows cimport GroupedRows
from orangish.engine.significance.tail cimport Strata, Tail
from orangish.engine.significance.vote cimport Vote


cdef inline int64_t count_single_parts(int64_t n_left) noexcept nogil:
    """The parts beside the whole left side: each item, unless it is the only one."""
    return 0 if n_left == 1 else n_left


@cython.final
cdef class RuleTest:
    cdef GroupedRows sample
    cdef Tail tail
    cdef Vote vote
    cdef bint is_negative
    cdef int64_t n_left
    cdef const uint64_t **item_bitsets
    cdef uint64_t[:, ::1] spare
    cdef uint64_t[:, ::1] holding
    cdef int64_t[:, ::1] groups
    cdef double[::1] chances  # by segment: the right item's rate in the group of its rows

    cdef int64_t[:, ::1] by_segment  # for `expected`, as are the next three
    cdef double[:, ::1] by_size
    cdef double[:, ::1] levels
    cdef double[::1] expected_by_level

    cdef Strata load(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil
    cdef double expected(self, const Strata *whole) noexcept nogil
    cdef bint passes(self, Strata whole, double log_critical) noexcept nogil
    cdef double greatest_log_p(self, Strata whole) noexcept nogil
    cdef bint _part_passes(self, Strata strata, int64_t part, double log_critical) noexcept nogil
    cdef double _at_least(self, Strata strata, int64_t part, double greatest) noexcept nogil
    cdef double _log_p_of_vote(self, int64_t part, double low_enough) noexcept nogil
    cdef Strata _strata(self, int64_t part) noexcept nogil
    cdef Strata _strata_without_size(self, int64_t part) noexcept nogil
    cdef void _split_context(self, int64_t first, int64_t end) noexcept nogil
