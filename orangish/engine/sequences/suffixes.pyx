"""Projections for single items with no limits on time, where the earliest match is best.

A pattern's projection is what follows that match in each sequence. Each level copies those suffixes
with only the items that are still frequent, so they shrink quickly.

Suffixes are stored backwards, as *cells*: twice an item's number in that level, plus one at its
last occurrence in the sequence. Counting those last occurrences counts sequences. Number 0 is no
item.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from orangish.engine.memory cimport release, reserve
from orangish.engine.native cimport prefetch
from orangish.engine.sequences.walker cimport Child, Level, Walker

import numpy as np

cdef enum:
    AHEAD = 12  # suffixes lie far apart, so they are prefetched into the cache


cdef struct Suffix:
    int32_t start
    int32_t end


@cython.final
cdef class SuffixWalker(Walker):
    cdef const int32_t[::1] items
    cdef const int64_t[::1] offsets  # of the sequences, in `items`
    cdef int32_t[::1] tallies, new_cells, cursors
    cdef int32_t n_items

    def __init__(self, timeline, query, Walker first=None):
        super().__init__(timeline, query, first)
        self.n_items = timeline.n_items
        if first is None:
            self.items = timeline.events.items
            self.offsets = timeline.events.offsets[timeline.starts]
        n_numbers = 1 + (self.n_items if first is None else first.levels.n_children)
        # The padding keeps two threads from writing to one line of the cache.
        self.tallies, self.new_cells, self.cursors = np.zeros((3, 2 * n_numbers + 64), np.int32)

    cdef int whole_sequences(self, Level *into, Child *everything) except -1 nogil:
        """A level above the frequent items, as if all items were its children."""
        cdef int32_t sequence, place, item, n = 0, n_sequences = <int32_t> self.offsets.shape[0] - 1
        cdef int32_t *cells = <int32_t *> reserve(&into.rows, self.items.shape[0] * sizeof(int32_t))
        cdef Suffix *suffixes = <Suffix *> reserve(&into.entries, n_sequences * sizeof(Suffix))
        cdef Child *children = <Child *> reserve(&into.children, self.n_items * sizeof(Child))
        cdef int32_t *seen_in = &self.cursors[0]
        for sequence in range(n_sequences):
            suffixes[sequence].start = n
            for place in range(self.offsets[sequence + 1] - 1, self.offsets[sequence] - 1, -1):
                item = self.items[place]
                cells[n] = 2 * item + 2 + (seen_in[item] != sequence + 1)
                seen_in[item] = sequence + 1
                n += 1
            suffixes[sequence].end = n
        for item in range(self.n_items):
            children[item].code = 2 * item + 1
        into.n_children, everything.start, everything.end = self.n_items, 0, n_sequences
        return 0

    cdef int extend(self, Level *level, Child *child, Level *into, bint may_start, bint is_last
                    ) except -1 nogil:
        cdef Child everything
        if not child:
            level, child = self.levels + 1, &everything  # that level is not yet in use
            self.whole_sequences(level, child)
        into.n_children = 0
        if not may_start:
            return 0
        cdef const Suffix *suffixes = <Suffix *> level.entries.data + child.start
        cdef const int32_t *cells = <int32_t *> level.rows.data
        cdef int32_t *tallies = &self.tallies[0]
        cdef int32_t *new_cells = &self.new_cells[0]
        cdef int32_t *cursors = &self.cursors[0]
        cdef Py_ssize_t i, place, n_suffixes = child.end - child.start
        cdef int32_t number, code, count, n_cells = 0, n_entries = 1  # entry 0 takes what is discarded

        memset(tallies, 0, 2 * (level.n_children + 1) * sizeof(int32_t))
        for i in range(n_suffixes):
            prefetch(cells + suffixes[min(i + AHEAD, n_suffixes - 1)].start)
            for place in range(suffixes[i].start, suffixes[i].end):
                tallies[cells[place]] += 1

        cdef Child *children = <Child *> reserve(&into.children, level.n_children * sizeof(Child))
        cursors[0] = 0
        for number in range(1, level.n_children + 1):
            count = tallies[2 * number + 1]
            if count < self.min_count:
                new_cells[2 * number] = new_cells[2 * number + 1] = 0
                continue
            code = (<Child *> level.children.data)[number - 1].code
            children[into.n_children] = Child(code, count, n_entries, n_entries + count)
            into.n_children += 1
            new_cells[2 * number] = 2 * into.n_children
            new_cells[2 * number + 1] = 2 * into.n_children + 1
            cursors[into.n_children] = n_entries - 1
            n_entries += count
            n_cells += count + tallies[2 * number]
        self.work += n_cells + 8 * n_suffixes
        if into.n_children and not is_last:
            copy_suffixes(
                suffixes, n_suffixes, cells, new_cells, cursors,
                <int32_t *> reserve(&into.rows, (n_cells + 1) * sizeof(int32_t)),
                <Suffix *> reserve(&into.entries, n_entries * sizeof(Suffix)),
            )
        if child == &everything:
            release(&level.rows)
        return 0


cdef void copy_suffixes(
    const Suffix *suffixes, Py_ssize_t n_suffixes, const int32_t *cells, const int32_t *new_cells,
    int32_t *cursors, int32_t *copies, Suffix *entries,
) noexcept nogil:
    """Copy the frequent items, and give each child what follows its first occurrence.

    An item's last occurrence opens its entry, and each earlier one overwrites that. The loop has no
    branches, since they could not be predicted.
    """
    cdef Py_ssize_t i, place
    cdef int32_t cell, entry, start, n = 0
    for i in range(n_suffixes):
        prefetch(cells + suffixes[min(i + AHEAD, n_suffixes - 1)].start)
        start = n
        for place in range(suffixes[i].start, suffixes[i].end):
            cell = copies[n] = new_cells[cells[place]]
            entry = cursors[cell >> 1] = cursors[cell >> 1] + (cell & 1)
            entries[entry] = Suffix(start, n)
            n += cell != 0
