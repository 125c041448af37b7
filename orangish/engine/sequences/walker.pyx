"""The depth-first walk of PrefixSpan (Pei and others, 2001), shared among threads.

A subclass says how a pattern's projection is stored and extended. Threads claim the frequent items,
and then help with the children of those that are still open.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport calloc, free

from orangish.engine.control cimport Control
from orangish.engine.memory cimport release, reserve
from orangish.engine.native cimport atomic_add, atomic_load, atomic_store

import numpy as np

from orangish.engine.itemsets.query import ItemsetTooLong, LimitExceeded

cdef enum:
    LONGEST = 1000  # items in a pattern; each costs a level of memory and of the stack
    NODES_PER_REPORT = 1024
    CLOSED = 1 << 30  # added to a branch's claims once all of its children are taken


cdef class Walker:
    """The first walker of a search reads the data. The others are given that one."""

    def __init__(self, timeline, query, Walker first=None):
        self.levels = <Level *> calloc(LONGEST + 2, sizeof(Level))
        if not self.levels:
            raise MemoryError
        self.first, self.min_count, self.limit = first, query.min_count, min(query.limit, INT64_MAX)
        self.max_size = min(query.max_size or LONGEST + 1, LONGEST + 1)
        self.max_events = min(query.max_events or LONGEST + 1, LONGEST + 1)
        self.next_watch = INT64_MAX
        self.found = Control() if first is None else first.found
        if first is not None:
            self.claims = first.claims

    def __dealloc__(self):
        if self.levels:
            for size in range(LONGEST + 2):
                release(&self.levels[size].children)
                release(&self.levels[size].entries)
                release(&self.levels[size].rows)
        free(self.levels)
        release(&self.nodes)
        release(&self.keys)

    cdef int extend(self, Level *level, Child *child, Level *into, bint may_start, bint is_last
                    ) except -1 nogil:
        """Find a child's own children, in order of their codes. With no child, the frequent items.

        They start a new event only if `may_start`, and need no entries if they are the last level.
        """
        return 0

    cdef Level *level(self, int32_t size) noexcept nogil:
        return self.first.levels if size == 0 and self.first is not None else self.levels + size

    cdef int descend(self, int32_t size, int32_t child, int32_t n_events) except -1 nogil:
        """Fill the next level from a child, which has `size` items and `n_events` events."""
        cdef Level *level = self.level(size - 1)
        if size > LONGEST:
            with gil:
                raise ItemsetTooLong(LONGEST)
        self.levels[size].n_children = 0
        if size < self.max_size:
            self.extend(
                level, <Child *> level.children.data + child, self.levels + size,
                n_events < self.max_events, size + 1 == self.max_size,
            )
        return 0

    cdef int visit(self, int32_t size, int32_t child, int32_t n_events) except -1 nogil:
        """Record a child of a pattern with `n_events` events, and all that lies below it."""
        cdef Child own = (<Child *> self.level(size - 1).children.data)[child]
        cdef Node *nodes = <Node *> reserve(&self.nodes, (self.n_nodes + 1) * sizeof(Node))
        nodes[self.n_nodes] = Node(size, own.code, own.count)
        self.n_nodes += 1
        if self.n_nodes % NODES_PER_REPORT == 0:
            self.report(NODES_PER_REPORT)
        elif self.work > self.next_watch:
            self.report(0)
        n_events += own.code & 1
        self.descend(size, child, n_events)
        for child in range(self.levels[size].n_children):
            if self.control.should_stop():
                break
            self.visit(size + 1, child, n_events)
        return 0

    cdef int report(self, int64_t n_found) except -1 with gil:
        self.found.step(n_found)
        if self.found.done > self.limit:
            raise LimitExceeded
        if self.work > self.next_watch:
            self.next_watch = self.work + self.watch(self.control)
        return 0

    cdef int share(self, int32_t branch) except -1 nogil:
        """Visit those children of a frequent item that no other thread has claimed."""
        cdef int64_t child
        cdef int64_t *keys
        self.descend(1, branch, 1)
        while not self.control.should_stop():
            child = atomic_add(&self.claims[branch], 1)
            if child >= self.levels[1].n_children:
                atomic_store(&self.claims[branch], CLOSED)
                self.control.step(child == self.levels[1].n_children)
                break
            keys = <int64_t *> reserve(&self.keys, (self.n_keys + 1) * sizeof(int64_t))
            keys[self.n_keys] = (<int64_t> branch << 32) + child + 1
            self.n_keys += 1
            self.visit(2, <int32_t> child, 1)
        return 0

    def read(self):
        """Find the frequent items. Returns their codes and counts."""
        with nogil:
            self.extend(NULL, NULL, self.levels, True, self.max_size == 1)
        self.claims = np.zeros(self.levels.n_children + 1, np.int64)  # the last is for branches
        return self.children(0)

    def children(self, int32_t size):
        """The codes and counts of the children of the present pattern of this size."""
        cdef Level *level = self.level(size)
        if not level.n_children:
            return np.empty((2, 0), np.int32)
        return np.array(<int32_t[:level.n_children, :4]> <int32_t *> level.children.data).T[:2]

    def enter(self, int32_t size, int32_t child, int32_t n_events):
        """Make a child the present pattern of this size, and return its own children."""
        with nogil:
            self.descend(size, child, n_events)
        return self.children(size)

    def walk(self, const int64_t[::1] branches, Control control, watch, int64_t patience):
        """Search these frequent items in turn.

        After `patience` steps of work, `watch` is called, and returns the steps to its next call.
        """
        cdef int64_t place, n = branches.shape[0]
        self.control, self.watch, self.next_watch = control, watch, patience
        with nogil:
            while not control.should_stop():
                place = atomic_add(&self.claims[n], 1)
                if place >= n:
                    break
                self.share(<int32_t> branches[place])
            for place in range(n):
                if not control.should_stop() and atomic_load(&self.claims[branches[place]]) < CLOSED:
                    self.share(<int32_t> branches[place])

    def results(self):
        """The depth, code and count of each node; and a key that orders each subtree of depth 2."""
        nodes, keys = np.empty((0, 3), np.int32), np.empty(0, np.int64)
        if self.n_nodes:
            nodes = np.array(<int32_t[:self.n_nodes, :3]> <int32_t *> self.nodes.data)
            keys = np.array(<int64_t[:self.n_keys]> <int64_t *> self.keys.data)
        release(&self.nodes)
        self.n_nodes = 0
        return nodes, keys


def parents_of(const int32_t[:] depths):
    """Each node's parent, or -1, for nodes in depth-first order whose depths start at 1."""
    cdef int32_t[::1] parents = np.empty(depths.shape[0], np.int32)
    cdef int32_t[::1] path = np.full(LONGEST + 2, -1, np.int32)
    cdef int32_t node
    for node in range(depths.shape[0]):
        parents[node], path[depths[node]] = path[depths[node] - 1], node
    return parents.base
