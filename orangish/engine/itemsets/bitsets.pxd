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
