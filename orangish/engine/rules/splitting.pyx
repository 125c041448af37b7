"""Splits itemsets into the two sides of rules, in ascending order of the left side.

Moving an item to the right never raises the confidence, which prunes the splits. The count of a
side that the index lacks is not guessed: the side is noted as wanted, for the caller to count.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from orangish.engine.control cimport Control
from orangish.engine.memory cimport Buffer, release, reserve
from orangish.engine.itemsets.search cimport MAX_DEPTH, too_long, too_many
from orangish.engine.rules.set_index cimport EMPTY_SET, UNCOUNTED, SetIndex

import numpy as np

from orangish.engine.lists import ItemLists

cdef enum:
    REMEMBERED = 64
    RULES_PER_BATCH = 1 << 18
    WANTED_ITEMS_PER_BATCH = 1 << 22
    MOST_WANTED_ITEMS = 1 << 27  # only one itemset with many millions of splits gets here


cdef struct GrowingSide:
    int32_t items[MAX_DEPTH]
    const uint8_t *allowed  # by item
    int most


@cython.final
cdef class Splitter:
    """One thread's splitter. `split` works through a bounded batch of itemsets."""

    cdef SetIndex index
    cdef Control control
    cdef const uint8_t[::1] on_left
    cdef const uint8_t[::1] on_right
    cdef double confidence
    cdef int64_t limit

    cdef int32_t whole  # the itemset in hand
    cdef int32_t items[MAX_DEPTH]
    cdef int size
    cdef double count
    cdef int32_t prefixes[MAX_DEPTH]  # the node of its first i + 1 items
    cdef int32_t singles[MAX_DEPTH]  # the node of each item alone
    cdef int32_t lacking[REMEMBERED][REMEMBERED]  # [i][j] is prefix i without item j
    cdef GrowingSide left
    cdef GrowingSide right
    cdef int first_on_right

    cdef Buffer rules
    cdef int64_t n_rules
    cdef Buffer wanted_ends
    cdef Buffer wanted_items
    cdef int64_t n_wanted
    cdef int64_t n_wanted_items

    def __init__(self, SetIndex index, query, Control control):
        self.index, self.control = index, control
        self.on_left, self.on_right = query.on_left.view(np.uint8), query.on_right.view(np.uint8)
        self.left.allowed, self.right.allowed = &self.on_left[0], &self.on_right[0]
        self.left.most = min(query.max_left or MAX_DEPTH, MAX_DEPTH)
        self.right.most = min(query.max_right or MAX_DEPTH, MAX_DEPTH)
        self.limit = min(query.limit, INT32_MAX) + RULES_PER_BATCH

    def __dealloc__(self):
        release(&self.rules)
        release(&self.wanted_ends)
        release(&self.wanted_items)

    def split(self, const int32_t[::1] wholes, const double[::1] confidences):
        """Split itemsets, each at its own least confidence.

        Returns how many were split; their rules, as rows of (whole, left, right) nodes; and the
        wanted sides, without which those rules are incomplete.
        """
        cdef int64_t done = 0
        self.n_rules = self.n_wanted = self.n_wanted_items = self.size = 0
        with nogil:
            while done < wholes.shape[0] and not self.is_full() and not self.control.should_stop():
                self.confidence = confidences[done]
                if self.confidence <= 1:
                    self.take(wholes[done])
                    self.grow_left(0, EMPTY_SET, 0)
                done += 1
        cdef int32_t[:, ::1] rules = np.empty((self.n_rules, 3), np.int32)
        cdef int64_t[::1] offsets = np.zeros(self.n_wanted + 1, np.int64)
        cdef int32_t[::1] items = np.empty(self.n_wanted_items, np.int32)
        if self.n_rules:
            memcpy(&rules[0, 0], self.rules.data, 12 * self.n_rules)
        if self.n_wanted:
            memcpy(&offsets[1], self.wanted_ends.data, 8 * self.n_wanted)
            memcpy(&items[0], self.wanted_items.data, 4 * self.n_wanted_items)
        return done, rules.base, ItemLists(offsets.base, items.base)

    cdef inline bint is_full(self) noexcept nogil:
        return self.n_rules >= RULES_PER_BATCH or self.n_wanted_items >= WANTED_ITEMS_PER_BATCH

    cdef int take(self, int32_t whole) except -1 nogil:
        """Take up an itemset. It shares most of its prefixes with the last, and so the work."""
        cdef int32_t node = whole
        cdef int i, j, n_shared = 0, last_size = self.size
        self.whole, self.count, self.size = whole, <double> self.index.counts[whole], 0
        while node != EMPTY_SET:
            node, self.size = self.index.parents[node], self.size + 1
        if self.size > MAX_DEPTH:
            too_long()
        node = whole
        for i in reversed(range(self.size)):
            if i < last_size and self.prefixes[i] == node:
                n_shared = i + 1
                break
            self.prefixes[i], self.items[i] = node, self.index.items[node]
            self.singles[i] = self.index.extended(EMPTY_SET, self.items + i, 1)
            node = self.index.parents[node]
        for i in range(n_shared, min(self.size, <int> REMEMBERED)):
            for j in range(i):
                self.lacking[i][j] = self.index.extended(self.lacking[i - 1][j], self.items + i, 1)
            self.lacking[i][i] = self.prefixes[i - 1] if i else EMPTY_SET
        return 0

    cdef inline int32_t with_rest(self, int32_t left_node, int start, int n_right) noexcept nogil:
        """The left side that takes all items from `start` on, after the last that went right."""
        if n_right == 1 and self.size <= REMEMBERED:
            return self.lacking[self.size - 1][start - 1]
        return self.index.extended(left_node, self.items + start, self.size - start)

    cdef int grow_left(self, int start, int32_t left_node, int n_left) except -1 nogil:
        """The items before `start` are placed. Try each later one as the left side's next."""
        cdef int i, n_right = start - n_left
        cdef int32_t node
        cdef int64_t count
        if self.control.should_stop():
            return 0
        if not n_right:
            self.first_on_right = start
        if n_left and self.fits(&self.right, n_right, start):
            self.try_rule(left_node, n_left, self.size - n_left)
        if n_left == self.left.most:
            return 0
        for i in range(start, self.size):
            if i > start:
                if not self.right.allowed[self.items[i - 1]]:
                    break
                if not n_right:
                    self.first_on_right = start
                self.right.items[n_right], n_right = self.items[i - 1], n_right + 1
                if n_right == self.right.most:
                    if self.fits(&self.left, n_left, i):
                        self.try_rule(
                            self.with_rest(left_node, i, n_right), self.size - n_right, n_right)
                    break
                if self.confidence > 0:
                    count = self.index.count_of(self.with_rest(left_node, i, n_right))
                    if count == UNCOUNTED and self.fits(&self.left, n_left, i):
                        return self.want(&self.left, self.size - n_right)
                    if count != UNCOUNTED and self.count / count < self.confidence:
                        break
            if self.left.allowed[self.items[i]]:
                self.left.items[n_left] = self.items[i]
                node = self.prefixes[i]
                if n_right:
                    node = self.index.extended(left_node, self.items + i, 1)
                self.grow_left(i + 1, node, n_left + 1)
        return 0

    cdef inline bint fits(self, GrowingSide *side, int held, int start) noexcept nogil:
        """Put all items from `start` on after those that a side holds, if that makes a side."""
        cdef int i
        if not 0 < held + self.size - start <= side.most:
            return False
        for i in range(start, self.size):
            if not side.allowed[self.items[i]]:
                return False
            side.items[held + i - start] = self.items[i]
        return True

    cdef inline int try_rule(self, int32_t left_node, int n_left, int n_right) except -1 nogil:
        cdef int64_t count = self.index.count_of(left_node)
        cdef int32_t *rule
        if count == UNCOUNTED:
            self.want(&self.left, n_left)
        elif self.count / count < self.confidence:
            return 0
        cdef int32_t right_node = self.index.extended(
            self.singles[self.first_on_right], self.right.items + 1, n_right - 1)
        if self.index.count_of(right_node) == UNCOUNTED:
            return self.want(&self.right, n_right)
        if self.n_rules >= self.limit:
            too_many()
        if not self.n_wanted:
            rule = <int32_t *> reserve(&self.rules, 12 * self.n_rules + 12) + 3 * self.n_rules
            rule[0], rule[1], rule[2] = self.whole, left_node, right_node
            self.n_rules += 1
        return 0

    cdef int want(self, GrowingSide *side, int size) except -1 nogil:
        cdef int64_t start = self.n_wanted_items
        self.n_wanted_items += size
        if self.n_wanted_items > MOST_WANTED_ITEMS:
            too_many()
        reserve(&self.wanted_items, 4 * self.n_wanted_items)
        reserve(&self.wanted_ends, 8 * self.n_wanted + 8)
        memcpy(<int32_t *> self.wanted_items.data + start, side.items, 4 * size)
        (<int64_t *> self.wanted_ends.data)[self.n_wanted] = self.n_wanted_items
        self.n_wanted += 1
        return 0
