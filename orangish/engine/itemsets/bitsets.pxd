from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.itemsets.projection cimport Projection, Workspace


cdef struct MaskRow:  # a row of a projection with at most 64 columns
    uint64_t mask
    int64_t weight


cdef uint64_t *reserve_bits(Projection *node, int64_t n_columns) except NULL nogil
cdef int bitsets_from_masks(Workspace *space, Projection *node, int64_t n_rows) except -1 nogil
cdef int bitsets_from_lists(Projection *node) except -1 nogil
cdef int merge_bitsets(Workspace *space, Projection *node) except -1 nogil
cdef int drop_empty_words(Workspace *space, Projection *node, const uint64_t *rows) except -1 nogil


cdef inline bint counts_further(const Projection *node, uint64_t mask) noexcept nogil:
    """A row matters below the node only if it has two columns, and one of them can be taken."""
    return (mask & (mask - 1) != 0) & (mask >> node.n_earlier != 0)
