"""Counts given sets: grouped by their rarest item, on bitsets over just that item's rows.

Within a group the sets are split by their next item, depth first, so a shared prefix is
intersected once. Every other item of a group is at least as common as its first, so the group's
bitsets together have no more bits than the data has entries.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from orangish.engine.control cimport Control
from orangish.engine.native cimport atomic_add, count_both, intersect, lowest_bit

from orangish.engine.lists import offsets_of

cdef enum:
    END = -1  # of a chain of sets


cdef struct Branch:
    int64_t chain  # the sets that share the path to here
    int32_t depth
    int32_t item


@cython.final
cdef class SetCounter:
    """What the threads share. Items are renumbered, rarest first."""

    cdef:
        int64_t n_items, next_group, longest, largest_group
        const int64_t[::1] weights, set_offsets
        int64_t[::1] counts, row_starts, column_starts, column_rows, groups, following
        int32_t[::1] set_items, row_items

    def __init__(self, rows, weights, sets, counts):
        n_known = max(rows.items.max(), sets.items.max()) + 1
        frequency = rows.item_counts(n_known)
        is_used = np.zeros(n_known, dtype=bool)
        is_used[sets.items] = True
        used = np.flatnonzero(is_used)
        used = used[np.argsort(frequency[used], kind="stable")]
        rank = np.full(n_known, -1, dtype=np.int32)
        rank[used] = np.arange(len(used))

        self.n_items = len(used)
        self.weights = None if weights is None else np.ascontiguousarray(weights)
        self.counts = counts
        self.longest = sets.sizes.max()
        self.set_offsets = sets.offsets
        self.set_items = rank[sets.items]
        self.column_starts = offsets_of(frequency[used])
        self.index_rows(rows.offsets, rows.items, rank)
        self.group_sets()

    cdef index_rows(
        self, const int64_t[::1] offsets, const int32_t[::1] items, const int32_t[::1] rank
    ):
        """List each item's rows, and each row's items with the commonest first."""
        cdef int64_t n_rows = offsets.shape[0] - 1, row, entry, item, kept = 0
        cdef int64_t[::1] filled = np.array(self.column_starts)
        self.column_rows = np.empty(self.column_starts[self.n_items], dtype=np.int64)
        self.row_items = np.empty(self.column_starts[self.n_items], dtype=np.int32)
        self.row_starts = np.empty(n_rows, dtype=np.int64)
        with nogil:
            for row in range(n_rows):
                for entry in range(offsets[row], offsets[row + 1]):
                    item = rank[items[entry]]
                    if item >= 0:
                        self.column_rows[filled[item]] = row
                        filled[item] += 1
                        kept += 1
                self.row_starts[row] = kept  # its end, until the row is filled backwards
            for item in range(self.n_items):
                for entry in range(self.column_starts[item], self.column_starts[item + 1]):
                    row = self.column_rows[entry]
                    self.row_starts[row] -= 1
                    self.row_items[self.row_starts[row]] = <int32_t>item

    cdef group_sets(self):
        """Sort each set, and chain it to the others that start with the same item."""
        cdef int64_t n_sets = self.set_offsets.shape[0] - 1, position, start, size
        cdef int64_t[::1] sizes = np.zeros(self.n_items, dtype=np.int64)
        cdef int32_t first
        self.groups = np.full(self.n_items, END, dtype=np.int64)
        self.following = np.empty(n_sets, dtype=np.int64)
        with nogil:
            for position in range(n_sets):
                start = self.set_offsets[position]
                size = self.set_offsets[position + 1] - start
                if size:
                    sort_small(&self.set_items[start], size)
                    first = self.set_items[start]
                    self.following[position] = self.groups[first]
                    self.groups[first] = position
                    sizes[first] += 1
        self.largest_group = np.max(sizes)

    def work(self, Control control):
        cdef GroupCounter counter = GroupCounter(self)
        cdef int64_t first
        with nogil:
            while not control.should_stop():
                first = atomic_add(&self.next_group, 1)
                if first >= self.n_items:
                    break
                if self.groups[first] != END:
                    counter.count(<int32_t>first, control)


@cython.final
cdef class GroupCounter:
    """One thread's memory, and its work on one group after another."""

    cdef:
        SetCounter shared
        int64_t n_words, n_planes, n_slots
        int32_t[::1] slot_of, slot_items  # slot 0 takes the items that the group lacks
        int64_t[::1] chain_of
        uint64_t[::1] columns, path, planes
        Branch[::1] stack
        const int64_t *rows

    def __init__(self, SetCounter shared):
        most_words = np.diff(shared.column_starts).max() // 64 + 1
        all_words = shared.column_starts[shared.n_items] // 64 + shared.n_items + 1
        self.shared = shared
        self.slot_of = np.zeros(shared.n_items, dtype=np.int32)
        self.slot_items = np.empty(shared.n_items, dtype=np.int32)
        self.chain_of = np.full(shared.n_items, END, dtype=np.int64)
        self.columns = np.empty(all_words, dtype=np.uint64)
        self.path = np.empty(min(all_words, shared.longest * most_words), dtype=np.uint64)
        self.planes = np.empty(64 * most_words if shared.weights is not None else 0, np.uint64)
        self.stack = np.empty(shared.largest_group, dtype="i8, i4, i4")

    cdef void count(self, int32_t first, Control control) noexcept nogil:
        cdef int64_t start = self.shared.column_starts[first]
        cdef int64_t n_rows = self.shared.column_starts[first + 1] - start
        cdef int64_t n_sets = self.assign_slots(first), slot
        if n_rows:
            self.rows = &self.shared.column_rows[start]
            self.n_words = (n_rows + 63) // 64
            if self.n_slots:
                self.fill_columns(first, n_rows)
            if self.shared.weights is not None:
                self.fill_planes(n_rows)
            self.descend(first, n_rows, control)
        for slot in range(self.n_slots):
            self.slot_of[self.slot_items[slot]] = 0
        control.step(n_sets)

    cdef int64_t assign_slots(self, int32_t first) noexcept nogil:
        """Give a bitset to each further item of the group. Returns the number of its sets."""
        cdef const int64_t *offsets = &self.shared.set_offsets[0]
        cdef int64_t position = self.shared.groups[first], n_sets = 0, entry
        cdef int32_t item
        self.n_slots = 0
        while position != END:
            for entry in range(offsets[position] + 1, offsets[position + 1]):
                item = self.shared.set_items[entry]
                if not self.slot_of[item]:
                    self.slot_items[self.n_slots] = item
                    self.n_slots += 1
                    self.slot_of[item] = <int32_t>self.n_slots
            position = self.shared.following[position]
            n_sets += 1
        return n_sets

    cdef void fill_columns(self, int32_t first, int64_t n_rows) noexcept nogil:
        cdef int64_t n_words = self.n_words, i
        cdef const int32_t *slot_of = &self.slot_of[0]
        cdef const int32_t *item
        cdef uint64_t *words
        cdef uint64_t bit
        memset(&self.columns[0], 0, (self.n_slots + 1) * n_words * sizeof(uint64_t))
        for i in range(n_rows):
            words, bit = &self.columns[i >> 6], <uint64_t>1 << (i & 63)
            item = &self.shared.row_items[self.shared.row_starts[self.rows[i]]]
            while item[0] != first:
                words[slot_of[item[0]] * n_words] |= bit
                item += 1

    cdef void fill_planes(self, int64_t n_rows) noexcept nogil:
        """Plane p marks the rows whose weight has bit p."""
        cdef uint64_t weight, any_weight = 0
        cdef int64_t i
        for i in range(n_rows):
            any_weight |= self.shared.weights[self.rows[i]]
        self.n_planes = 0
        while any_weight >> self.n_planes:
            self.n_planes += 1
        memset(&self.planes[0], 0, self.n_planes * self.n_words * sizeof(uint64_t))
        for i in range(n_rows):
            weight = self.shared.weights[self.rows[i]]
            while weight:
                self.planes[lowest_bit(weight) * self.n_words + (i >> 6)] |= <uint64_t>1 << (i & 63)
                weight &= weight - 1

    cdef void descend(self, int32_t first, int64_t n_rows, Control control) noexcept nogil:
        cdef int64_t n_words = self.n_words, height = 1, count = n_rows
        cdef uint64_t *here = &self.path[0]
        cdef Branch branch
        memset(here, 0xFF, n_words * sizeof(uint64_t))
        here[n_words - 1] >>= 64 * n_words - n_rows
        self.stack[0] = Branch(self.shared.groups[first], 0, first)
        while height and not control.should_stop():
            height -= 1
            branch = self.stack[height]
            if branch.depth:
                here = &self.path[branch.depth * n_words]
                count = intersect(
                    here, here - n_words, &self.columns[self.slot_of[branch.item] * n_words], n_words
                )
            if count:
                height = self.split(branch, here, count, height)

    cdef int64_t split(
        self, Branch branch, const uint64_t *here, int64_t n_rows, int64_t height
    ) noexcept nogil:
        """Record the sets that end at this branch, and stack the rest by their next item."""
        cdef const int64_t *offsets = &self.shared.set_offsets[0]
        cdef int64_t *following = &self.shared.following[0]
        cdef int64_t position = branch.chain, bottom = height, count = -1, later, entry, i
        cdef int32_t item
        while position != END:
            later = following[position]
            entry = offsets[position] + branch.depth + 1
            if entry == offsets[position + 1]:
                if count < 0:
                    count = n_rows if self.shared.weights is None else self.weigh(here, n_rows)
                self.shared.counts[position] = count
            else:
                item = self.shared.set_items[entry]
                if self.chain_of[item] == END:
                    self.stack[height] = Branch(END, branch.depth + 1, item)
                    height += 1
                following[position] = self.chain_of[item]
                self.chain_of[item] = position
            position = later
        for i in range(bottom, height):
            item = self.stack[i].item
            self.stack[i].chain = self.chain_of[item]
            self.chain_of[item] = END
        return height

    cdef int64_t weigh(self, const uint64_t *here, int64_t n_rows) noexcept nogil:
        """Sum the weights plane by plane, or row by row where few rows are left."""
        cdef int64_t total = 0, i
        cdef uint64_t word
        if 4 * n_rows > self.n_planes * self.n_words:
            for i in range(self.n_planes):
                total += count_both(here, &self.planes[i * self.n_words], self.n_words) << i
            return total
        for i in range(self.n_words):
            word = here[i]
            while word:
                total += self.shared.weights[self.rows[64 * i + lowest_bit(word)]]
                word &= word - 1
        return total


cdef inline void sort_small(int32_t *items, int64_t size) noexcept nogil:
    cdef int64_t i, j
    cdef int32_t item
    for i in range(1, size):
        item, j = items[i], i
        while j and items[j - 1] > item:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item
