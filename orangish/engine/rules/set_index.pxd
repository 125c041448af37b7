cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

cdef enum:
    EMPTY_SET = -1
    NO_NODE = -2
    UNCOUNTED = -1


@cython.final
cdef class SetIndex:
    cdef int32_t[::1] parents
    cdef int32_t[::1] items
    cdef int64_t[::1] counts
    cdef int64_t n_nodes
    cdef int32_t[::1] slots  # a node, or NO_NODE
    cdef int shift

    cdef inline int32_t *slot_of(self, int32_t parent, int32_t item) noexcept nogil:
        cdef uint64_t key = (<uint64_t> (parent + 1) << 32 | <uint64_t> item) * 0x9E3779B97F4A7C15ULL
        cdef uint64_t slot = ((key ^ key >> 32) * 0x9E3779B97F4A7C15ULL) >> self.shift
        cdef int32_t node = self.slots[slot]
        while node != NO_NODE and (self.parents[node] != parent or self.items[node] != item):
            slot = (slot + 1) & (self.slots.shape[0] - 1)
            node = self.slots[slot]
        return &self.slots[slot]

    cdef inline int32_t extended(self, int32_t node, const int32_t *items, int n) noexcept nogil:
        """The node of a node's set with some greater items."""
        cdef int i
        for i in range(n):
            if node == NO_NODE:
                break
            node = self.slot_of(node, items[i])[0]
        return node

    cdef inline int64_t count_of(self, int32_t node) noexcept nogil:
        return UNCOUNTED if node == NO_NODE else self.counts[node]

    cdef int make_room(self, int64_t n_nodes) except -1
