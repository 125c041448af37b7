"""A prefix tree with a hash table over its edges, where rules look up their sides' counts."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX

import numpy as np

from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.itemsets.tree import PrefixTree

cdef enum:
    POLL_MASK = (1 << 16) - 1


@cython.final
cdef class SetIndex:
    def __init__(self, tree):
        self.parents, self.items, self.counts = tree.parents, tree.items, tree.counts
        self.n_nodes = len(tree)
        self.make_room(self.n_nodes)

    cdef int make_room(self, int64_t n_nodes) except -1:
        cdef int32_t node
        if n_nodes > INT32_MAX:
            raise LimitExceeded
        if n_nodes > self.n_nodes:
            self.parents = np.resize(self.parents.base, n_nodes)
            self.items = np.resize(self.items.base, n_nodes)
            self.counts = np.resize(self.counts.base, n_nodes)
        bits = int(2 * n_nodes + 8).bit_length()
        self.slots, self.shift = np.full(1 << bits, NO_NODE, np.int32), 64 - bits
        for node in range(self.n_nodes):
            if node & POLL_MASK == 0:
                PyErr_CheckSignals()
            self.slot_of(self.parents[node], self.items[node])[0] = node
        return 0

    @property
    def tree(self):
        n = self.n_nodes
        return PrefixTree(self.parents.base[:n], self.items.base[:n], self.counts.base[:n])

    def add(self, sets):
        """The node of each ascending set. Nodes that are new have no count yet."""
        cdef const int64_t[::1] offsets = sets.offsets
        cdef const int32_t[::1] items = sets.items
        cdef int32_t[::1] nodes = np.empty(len(sets), np.int32)
        cdef int32_t node
        cdef int32_t *slot
        cdef int64_t i, j
        for i in range(nodes.shape[0]):
            if i & POLL_MASK == 0:
                PyErr_CheckSignals()
            if self.n_nodes + offsets[i + 1] - offsets[i] > self.items.shape[0]:
                self.make_room(2 * self.n_nodes + offsets[i + 1] - offsets[i])
            node = EMPTY_SET
            for j in range(offsets[i], offsets[i + 1]):
                slot = self.slot_of(node, items[j])
                if slot[0] == NO_NODE:
                    slot[0] = <int32_t> self.n_nodes
                    self.parents[slot[0]], self.items[slot[0]] = node, items[j]
                    self.counts[slot[0]] = UNCOUNTED
                    self.n_nodes += 1
                node = slot[0]
            nodes[i] = node
        return nodes.base
