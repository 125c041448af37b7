"""Which rules have a more general one that is as good.

Rules with the same right side are taken shortest first. Each is compared only with those that have
survived, since whatever beats a rule also beats all that the rule would. Few survive, so their
prefix tree stays in the cache.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from orangish.engine.control cimport Control
from orangish.engine.memory cimport Buffer, release, reserve
from orangish.engine.native cimport atomic_add, prefetch

cdef enum:
    FIRST_BITS = 4
    AHEAD = 8  # rules whose left sides are prefetched into the cache


cdef struct Node:
    int32_t parent
    int32_t item
    uint64_t children  # a bit for each child's item, modulo 64
    double merit  # of the rule that ends here
    double best_below


cdef struct Visit:
    int32_t node
    int32_t depth
    int64_t place  # of the next item to try


@cython.final
cdef class Survivors:
    """One thread's tree, with a hash table over its edges. Node 0 is the root."""

    cdef Buffer nodes, slots, stack
    cdef int32_t n_nodes
    cdef int bits

    def __dealloc__(self):
        release(&self.nodes)
        release(&self.slots)
        release(&self.stack)

    def sift(
        self, sides, const int64_t[::1] lefts, const int32_t[::1] order, const int64_t[::1] starts,
        const double[::1] merits, double slack, uint8_t[::1] is_beaten, int64_t[::1] claimed,
        Control control,
    ):
        """Group `g` is `order[starts[g]:starts[g + 1]]`. Threads share them through `claimed`."""
        cdef const int64_t[::1] offsets = sides.offsets
        cdef const int32_t[::1] items = sides.items
        cdef int64_t group, place, rule, start, size, last = order.shape[0] - 1
        with nogil:
            while True:
                group = atomic_add(&claimed[0], 1)
                if group >= starts.shape[0] - 1:
                    break
                self.clear()
                for place in range(starts[group], starts[group + 1]):
                    if control.should_stop():
                        break
                    prefetch(&lefts[order[min(place + 3 * AHEAD, last)]])
                    prefetch(&offsets[lefts[order[min(place + 2 * AHEAD, last)]]])
                    prefetch(&merits[order[min(place + AHEAD, last)]])
                    prefetch(&items[offsets[lefts[order[min(place + AHEAD, last)]]]])
                    rule = order[place]
                    start = offsets[lefts[rule]]
                    size = offsets[lefts[rule] + 1] - start
                    if self.has_subset(&items[start], size, merits[rule] * (1 - slack)):
                        is_beaten[rule] = True
                    elif merits[rule] == merits[rule]:  # NaN beats nothing
                        self.add(&items[start], size, merits[rule])
                control.step(starts[group + 1] - starts[group])

    cdef int clear(self) except -1 nogil:
        (<Node *> reserve(&self.nodes, sizeof(Node)))[0] = Node(0, 0, 0, -INFINITY, -INFINITY)
        self.n_nodes = 1
        return self.rehash(FIRST_BITS)

    cdef int rehash(self, int bits) except -1 nogil:
        cdef Node *nodes = <Node *> self.nodes.data
        cdef int32_t node
        self.bits = bits
        memset(reserve(&self.slots, sizeof(int32_t) << bits), 0, sizeof(int32_t) << bits)
        for node in range(1, self.n_nodes):
            self.slot(nodes[node].parent, nodes[node].item)[0] = node
        return 0

    cdef inline int32_t *slot(self, int32_t parent, int32_t item) noexcept nogil:
        """Where this child is listed, or would be."""
        cdef Node *nodes = <Node *> self.nodes.data
        cdef int32_t *slots = <int32_t *> self.slots.data
        cdef uint64_t key = <uint64_t> parent << 32 | <uint64_t> item
        cdef uint64_t place = key * 0x9E3779B97F4A7C15ULL >> (64 - self.bits)
        while slots[place] and (nodes[slots[place]].parent != parent or nodes[slots[place]].item != item):
            place = (place + 1) & ((<uint64_t> 1 << self.bits) - 1)
        return slots + place

    cdef int add(self, const int32_t *items, int64_t size, double merit) except -1 nogil:
        cdef Node *nodes = <Node *> reserve(&self.nodes, (self.n_nodes + size) * sizeof(Node))
        cdef int32_t *slot
        cdef int32_t node = 0
        cdef int64_t i
        while 3 * (self.n_nodes + size) >> self.bits:
            self.rehash(self.bits + 2)
        for i in range(size):
            nodes[node].best_below = max(nodes[node].best_below, merit)
            nodes[node].children |= <uint64_t> 1 << (items[i] & 63)
            slot = self.slot(node, items[i])
            if not slot[0]:
                slot[0], nodes[self.n_nodes] = self.n_nodes, Node(node, items[i], 0, -INFINITY, -INFINITY)
                self.n_nodes += 1
            node = slot[0]
        nodes[node].merit = max(nodes[node].merit, merit)
        return 0

    cdef int has_subset(self, const int32_t *items, int64_t size, double least) except -1 nogil:
        """Whether a proper subset of these ascending items has at least this merit."""
        cdef Node *nodes = <Node *> self.nodes.data
        cdef Visit *stack = <Visit *> reserve(&self.stack, (size + 1) * sizeof(Visit))
        cdef Visit here = Visit(0, 0, 0)
        cdef int32_t child, item
        if size and nodes[0].merit >= least:
            return True
        while True:
            if here.place == size or here.depth + 1 >= size:
                if not here.depth:
                    return False
                here = stack[here.depth - 1]
                continue
            item = items[here.place]
            here.place += 1
            child = self.slot(here.node, item)[0] if nodes[here.node].children >> (item & 63) & 1 else 0
            if child and nodes[child].merit >= least:
                return True
            if child and nodes[child].best_below >= least:
                stack[here.depth] = here
                here = Visit(child, here.depth + 1, here.place)
