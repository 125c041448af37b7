from libc.stdint cimport int32_t, int64_t

from orangish.engine.itemsets.search cimport Search


# An itemset. Its children are its perfect extensions, which have its count and no children of
# their own, and then its other extensions; each of the two runs is ascending.
cdef struct Entry:
    int32_t item
    int32_t n_children
    int64_t count
    Entry *children


cdef class FrequentSearch(Search):
    cdef Entry empty_set
    cdef bint generators_only
    cdef list chunks
    cdef int64_t n_entries

    cdef Entry *new_chunk(self, int64_t n_entries) except NULL nogil
