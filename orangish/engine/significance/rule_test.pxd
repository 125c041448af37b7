cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.significance.grouped_rows cimport GroupedRows
from orangish.engine.significance.tail cimport Group, Strata, Tail
from orangish.engine.significance.vote cimport Vote


cdef inline int64_t count_single_parts(int64_t n_left) noexcept nogil:
    """The parts beside the whole left side: each item, unless it is the only one."""
    return 0 if n_left == 1 else n_left


@cython.final
cdef class RuleTest:
    cdef GroupedRows sample
    cdef Tail tail
    cdef Vote vote
    cdef bint is_negative, always_expects
    cdef int64_t n_left
    cdef int32_t right
    cdef const uint64_t **item_bitsets
    cdef uint64_t[:, ::1] spare
    cdef uint64_t[:, ::1] holding
    cdef uint64_t[:, ::1] counts  # of `holding`, as from `count_so_far`
    cdef int32_t[::1] part_words
    cdef int64_t n_part_words
    cdef int64_t[:, ::1] groups
    cdef double[::1] chances  # by segment: the right item's rate in the group of its rows

    # For `expected`. The effects of the levels are those on the item that was fitted last.
    cdef double[:, ::1] by_size, levels
    cdef double[::1] effects
    cdef int32_t fitted_right
    cdef uint64_t[::1] fitted_bitset, fitted_counts

    cdef void turn_to(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil
    cdef Strata load(self, const int32_t *left, int64_t n_left, int32_t right) noexcept nogil
    cdef double expected(self, const Strata *whole) noexcept nogil
    cdef void _fit_levels(self, int32_t item) noexcept nogil
    cdef bint passes(self, Strata whole, double log_critical) noexcept nogil
    cdef double greatest_log_p(self, double log_critical) noexcept nogil
    cdef bint _part_passes(self, Strata strata, int64_t part, double log_critical) noexcept nogil
    cdef double _at_least(
        self, Strata strata, int64_t part, double greatest, double log_critical) noexcept nogil
    cdef double _log_p_of_vote(self, int64_t part, double low_enough) noexcept nogil
    cdef Group _held(self, int64_t held, int64_t first, int64_t end) noexcept nogil
    cdef Strata _strata(self, int64_t part) noexcept nogil
    cdef Strata _strata_without_size(self, int64_t part) noexcept nogil
    cdef void _split_context(self, int64_t first, int64_t end) noexcept nogil
