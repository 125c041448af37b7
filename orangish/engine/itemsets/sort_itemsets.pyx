"""The order of itemsets as Python would sort their tuples, without making any.

A multikey quicksort: as many items as fit are packed into one word, and ties move on to the next.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.control cimport Control
from orangish.engine.native cimport prefetch

import time
from collections import deque

import numpy as np

cdef enum:
    LONGEST_INSERTION = 12
    LONGEST_UNSHARED = 1 << 13
    LISTS_AHEAD = 8


cdef struct Run:  # of positions whose lists agree before `item`
    int64_t first
    int64_t end
    int64_t item
    bint is_packed  # whether its keys start at that item


@cython.final
cdef class Sorter:
    """Threads call `work`, which takes a step for each list that it puts in its place."""

    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] items
    cdef int item_bits
    cdef int width
    cdef int64_t[::1] positions
    cdef uint64_t[::1] keys
    cdef object runs
    cdef Control control

    def __init__(self, lists):
        self.offsets, self.items = lists.offsets, lists.items
        self.item_bits = (int(lists.items.max(initial=0)) + 1).bit_length()
        self.width = 64 // self.item_bits
        self.positions = np.arange(len(lists), dtype=np.int64)
        self.keys = np.zeros(len(lists), np.uint64)
        self.runs = deque([Run(0, len(lists), 0, False)])

    @property
    def order(self):
        return self.positions.base

    def work(self, Control control):
        cdef Run run
        cdef Run parts[2]
        self.control = control
        while control.done < self.keys.shape[0] and not control.should_stop():
            try:
                run = self.runs.popleft()
            except IndexError:
                time.sleep(0.0002)  # not SimpleQueue.get, which can miss so short a timeout for good
                continue
            with nogil:
                if run.end - run.first <= LONGEST_UNSHARED:
                    self.sort(run)
                    control.step(run.end - run.first)
                    continue
                control.step(self.split(run, parts))
            self.runs.append(parts[0])
            self.runs.append(parts[1])

    cdef void pack(self, Run *run) noexcept nogil:
        """Items count from 1 in a key, so that a list's end sorts first."""
        cdef int64_t i, j, first
        cdef uint64_t key
        for i in range(run.first, run.end):
            if self.control.should_stop():
                break
            first = self.offsets[self.positions[min(i + LISTS_AHEAD, run.end - 1)]]
            prefetch(&self.items[0] + first + run.item)
            first, key = self.offsets[self.positions[i]] + run.item, 0
            for j in range(min(self.offsets[self.positions[i] + 1] - first, self.width)):
                key |= (<uint64_t> self.items[first + j] + 1) << (64 - self.item_bits * (j + 1))
            self.keys[i] = key
        run.is_packed = True

    cdef inline int64_t move_forward(self, Run run, uint64_t most) noexcept nogil:
        """Bring the keys up to `most` to the front, with no branch, and return where they end."""
        cdef uint64_t *keys = &self.keys[0]
        cdef int64_t *positions = &self.positions[0]
        cdef int64_t i, front = run.first
        cdef uint64_t key
        for i in range(run.first, run.end):
            key = keys[i]
            keys[i], positions[i], positions[front] = keys[front], positions[front], positions[i]
            keys[front] = key
            front += key <= most
        return front

    cdef int64_t split(self, Run run, Run *parts) noexcept nogil:
        """Split off the keys below a pivot or, if there are none, those equal to it.

        Returns how many lists have ended, and so need no more sorting.
        """
        if not run.is_packed:
            self.pack(&run)
        cdef uint64_t chance = <uint64_t> (run.first ^ run.end << 20) * 0x9E3779B97F4A7C15ULL
        cdef uint64_t pivot = self.keys[run.first + ((chance >> 32) * (run.end - run.first) >> 32)]
        cdef int64_t middle = self.move_forward(run, pivot - 1) if pivot else run.first
        parts[0] = parts[1] = run
        if middle == run.first:
            middle = self.move_forward(run, pivot)
            parts[0] = Run(run.first if pivot else middle, middle, run.item + self.width, False)
        parts[0].end = parts[1].first = middle
        return parts[0].first - run.first

    cdef void sort(self, Run run) noexcept nogil:
        cdef Run parts[2]
        cdef int larger
        while run.end - run.first > 1:
            if run.end - run.first <= LONGEST_INSERTION:
                self.insert_each(run)
                return
            self.split(run, parts)
            larger = parts[1].end - parts[1].first > parts[0].end - parts[0].first
            self.sort(parts[1 - larger])  # looping on the larger part keeps the recursion shallow
            run = parts[larger]

    cdef void insert_each(self, Run run) noexcept nogil:
        cdef int64_t i, j, position
        cdef uint64_t key
        if not run.is_packed:
            self.pack(&run)
        for i in range(run.first + 1, run.end):
            key, position, j = self.keys[i], self.positions[i], i
            while j > run.first and (
                key < self.keys[j - 1]
                or key == self.keys[j - 1]
                and self.precedes(position, self.positions[j - 1], run.item)
            ):
                self.keys[j], self.positions[j] = self.keys[j - 1], self.positions[j - 1]
                j -= 1
            self.keys[j], self.positions[j] = key, position

    cdef inline bint precedes(self, int64_t one, int64_t other, int64_t item) noexcept nogil:
        cdef int64_t i = self.offsets[one] + item, j = self.offsets[other] + item
        while i < self.offsets[one + 1] and j < self.offsets[other + 1]:
            if self.items[i] != self.items[j]:
                return self.items[i] < self.items[j]
            i, j = i + 1, j + 1
        return j < self.offsets[other + 1]
