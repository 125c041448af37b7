"""Walks a prefix tree along the subsets of a query, skipping subtrees that cost too much."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from orangish.engine.control cimport Control
from orangish.engine.native cimport atomic_add

cdef enum:
    BATCH = 64  # queries that a thread claims at once
    SEARCH_COST = 8  # of one binary search, in children scanned


@cython.final
cdef class Matcher:
    """A tree with a cost at each node. Threads share out the queries through `claimed[0]`."""

    cdef:
        int64_t n_items
        const int64_t[::1] first_child
        const int32_t[::1] items
        const double[::1] costs
        double[::1] least_below  # the node itself included

    def __init__(self, n_items, first_child, items, costs):
        cdef int64_t node, child
        self.n_items = n_items
        self.first_child = first_child
        self.items = items
        self.costs = costs
        self.least_below = costs.copy()
        with nogil:
            for node in range(self.costs.shape[0] - 1, -1, -1):
                for child in range(self.first_child[node], self.first_child[node + 1]):
                    self.least_below[node] = min(self.least_below[node], self.least_below[child])

    def best(
        self, baskets, const int32_t[::1] root_items, const int64_t[::1] node_starts,
        const int64_t[::1] node_rules, const int32_t[::1] rights, int64_t[:, ::1] found,
        int64_t[::1] claimed, Control control,
    ):
        """A rule's number is its cost, and each node lists its rules in that order.

        `root_items` has the one right item of each root's rules, or -1 if they have several.
        """
        cdef Walk walk = Walk(self, baskets, claimed, control)
        cdef Shortlist shortlist = Shortlist(rights, self.n_items, found.shape[1])
        cdef int64_t root, node, entry, rule
        cdef double bound
        with nogil:
            while walk.next_query():
                shortlist.restart(&found[walk.query, 0])
                for root in range(root_items.shape[0]):
                    if root_items[root] >= 0 and walk.in_query[root_items[root]]:
                        continue
                    walk.push(root)
                    bound = shortlist.bound
                    while walk.height:
                        node = walk.pop()
                        if self.least_below[node] >= bound:
                            continue
                        for entry in range(node_starts[node], node_starts[node + 1]):
                            rule = node_rules[entry]
                            if rule >= bound:
                                break
                            if not walk.in_query[rights[rule]]:
                                shortlist.offer(rule)
                                bound = shortlist.bound if root_items[root] < 0 else rule
                        walk.push_children(node)


@cython.final
cdef class Walk:
    """One thread's place among the queries, and the nodes that it has yet to visit."""

    cdef:
        Matcher tree
        Control control
        const int64_t[::1] offsets
        const int32_t[::1] items
        int64_t[::1] claimed, stack
        uint8_t[::1] in_query
        int64_t query, batch_end, start, end, height

    def __init__(self, Matcher tree, queries, claimed, control):
        self.tree = tree
        self.control = control
        self.offsets = queries.offsets
        self.items = queries.items
        self.claimed = claimed
        self.stack = np.empty(tree.costs.shape[0], dtype=np.int64)
        self.in_query = np.zeros(tree.n_items, dtype=np.uint8)

    cdef bint next_query(self) noexcept nogil:
        self.mark(False)
        self.query += 1
        if self.query >= self.batch_end:
            self.query = atomic_add(&self.claimed[0], BATCH)
            self.batch_end = min(self.query + BATCH, self.offsets.shape[0] - 1)
            if self.query >= self.batch_end:
                return False
            self.control.step(self.batch_end - self.query)
        self.start, self.end = self.offsets[self.query], self.offsets[self.query + 1]
        self.height = 0
        self.mark(True)
        return not self.control.should_stop()

    cdef inline void mark(self, bint present) noexcept nogil:
        cdef int64_t entry
        for entry in range(self.start, self.end):
            self.in_query[self.items[entry]] = present

    cdef inline void push(self, int64_t node) noexcept nogil:
        self.stack[self.height] = node
        self.height += 1

    cdef inline int64_t pop(self) noexcept nogil:
        self.height -= 1
        return self.stack[self.height]

    cdef void push_children(self, int64_t node) noexcept nogil:
        """Stack the children whose item is in the query."""
        cdef int64_t first = self.tree.first_child[node], last = self.tree.first_child[node + 1]
        cdef const int32_t *items = &self.tree.items[0]
        cdef int64_t child, entry, span
        if last - first <= SEARCH_COST * (self.end - self.start):
            for child in range(first, last):
                if self.in_query[items[child]]:
                    self.push(child)
            return
        for entry in range(self.start, self.end):
            child, span = first, last - first
            while span > 1:
                if items[child + span // 2] <= self.items[entry]:
                    child += span // 2
                span -= span // 2
            if items[child] == self.items[entry]:
                self.push(child)


@cython.final
cdef class Shortlist:
    """The best rules so far, in order, at most one for an item. Only those below `bound` enter."""

    cdef:
        const int32_t[::1] rights
        int64_t[::1] place_of  # counted from 1; 0 for an item that is not listed
        int64_t *rules
        int64_t size, capacity
        double bound

    def __init__(self, rights, n_items, capacity):
        self.rights = rights
        self.place_of = np.zeros(n_items, dtype=np.int64)
        self.capacity = capacity

    cdef void restart(self, int64_t *rules) noexcept nogil:
        cdef int64_t i
        for i in range(self.size):
            self.place_of[self.rights[self.rules[i]]] = 0
        self.rules, self.size, self.bound = rules, 0, INFINITY

    cdef void offer(self, int64_t rule) noexcept nogil:
        cdef int64_t place = self.place_of[self.rights[rule]] - 1
        if place >= 0:
            if self.rules[place] < rule:
                return
        elif self.size < self.capacity:
            place = self.size
            self.size += 1
        else:
            place = self.size - 1
            self.place_of[self.rights[self.rules[place]]] = 0
        while place and self.rules[place - 1] > rule:
            self.put(self.rules[place - 1], place)
            place -= 1
        self.put(rule, place)
        if self.size == self.capacity:
            self.bound = self.rules[self.size - 1]

    cdef inline void put(self, int64_t rule, int64_t place) noexcept nogil:
        self.rules[place] = rule
        self.place_of[self.rights[rule]] = place + 1
