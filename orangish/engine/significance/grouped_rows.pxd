cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t


@cython.final
cdef class GroupedRows:
    cdef readonly object log_factorials
    cdef readonly object item_counts
    cdef readonly object groups
    cdef int64_t n_rows
    # 1 if holding an item moves a row to the next group, 0 if rows are not grouped by size.
    cdef int64_t shift
    cdef readonly bint is_grouped
    cdef int64_t n_customers  # 0 if there is no vote
    cdef readonly object rows_by_size  # their old positions; the next three are in this order
    cdef readonly object rows
    cdef int32_t[::1] sizes
    cdef int32_t[::1] customers
    cdef int32_t[::1] customer_of_bit

    # A bitset has a run of words, a segment, for each size of row that occurs.
    cdef int64_t words
    cdef int64_t[::1] segment_starts
    cdef int32_t[::1] segment_of_word
    cdef int64_t[::1] segment_sizes
    cdef int64_t[::1] segment_of_size
    cdef uint64_t[::1] all_rows
    cdef readonly object row_bits  # in the order of `rows_by_size`
    # The segments of one level of `within` are consecutive. Without `within` there is one level.
    cdef readonly int64_t n_levels
    cdef int64_t[::1] level_starts
    cdef int64_t[::1] n_items_in_segment  # in each of its rows; 0 if size plays no part

    # Each item's bits. Common items also have them as a line of `bitsets`.
    cdef int64_t[::1] bit_starts
    cdef int32_t[::1] bits
    cdef int64_t[::1] line_of_item
    cdef uint64_t[:, ::1] bitsets

    cdef const uint64_t *bitset(self, int32_t item, uint64_t *spare) noexcept nogil
