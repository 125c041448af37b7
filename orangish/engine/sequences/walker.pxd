from libc.stdint cimport int32_t, int64_t

from orangish.engine.control cimport Control
from orangish.engine.memory cimport Buffer


cdef struct Child:  # a frequent extension of a pattern
    int32_t code
    int32_t count
    int32_t start  # its entries, in the level's buffer
    int32_t end


cdef struct Level:  # the children of one pattern
    int32_t n_children
    Buffer children
    Buffer entries
    Buffer rows


cdef struct Node:  # a pattern that was found, after those that it extends
    int32_t depth
    int32_t code
    int32_t count


cdef class Walker:
    cdef Level *levels  # by the number of items of the pattern whose children they hold
    cdef Walker first  # owns the top level, which all share
    cdef int32_t min_count, max_size, max_events
    cdef readonly int64_t work
    cdef int64_t limit, next_watch
    cdef int64_t[::1] claims
    cdef Control control, found
    cdef object watch
    cdef Buffer nodes, keys
    cdef int64_t n_nodes, n_keys

    cdef int extend(self, Level *level, Child *child, Level *into, bint may_start, bint is_last
                    ) except -1 nogil
    cdef Level *level(self, int32_t size) noexcept nogil
    cdef int descend(self, int32_t size, int32_t child, int32_t n_events) except -1 nogil
    cdef int visit(self, int32_t size, int32_t child, int32_t n_events) except -1 nogil
    cdef int share(self, int32_t branch) except -1 nogil
    cdef int report(self, int64_t n_found) except -1 with gil
