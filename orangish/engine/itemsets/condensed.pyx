"""Closed and maximal itemsets, found without keeping a store of results to compare with.

An itemset takes in its perfect extensions at once. Its projection keeps the columns of earlier
branches, to be counted but never taken: if one of them is perfect, the closure belongs to that
earlier branch, and if one is frequent, the itemset is not maximal. So branches are independent.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from orangish.engine.control cimport Control
from orangish.engine.itemsets.projection_rows cimport fill
from orangish.engine.memory cimport Buffer, release, reserve, sort_items
from orangish.engine.native cimport atomic_add, intersect_weighted
from orangish.engine.itemsets.projection cimport (
    PIVOT, SORTED_ITEMS, Column, Projection, Workspace, count_branch)
from orangish.engine.itemsets.quotas cimport (
    Quotas, QuotaCounts, add_item, can_have_enough, has_enough, has_too_many)
from orangish.engine.itemsets.search cimport Frame, Search, Walker, too_many

import numpy as np

cdef enum:
    ITEMS_PER_CLAIM = 1 << 12
    MOST_INSERTED = 3


cdef int compare_columns(const void *a, const void *b) noexcept nogil:
    cdef const Column *one = <const Column *> a
    cdef const Column *other = <const Column *> b
    if one.count != other.count:
        return -1 if one.count < other.count else 1
    return one.source - other.source


cdef void put_rarest_first(Projection *node) noexcept nogil:
    cdef Column *columns = node.columns + node.n_earlier
    cdef Column moving
    cdef int32_t i, j, n = node.n_columns - node.n_earlier
    if n > 100:
        qsort(columns, n, sizeof(Column), compare_columns)
        return
    for i in range(1, n):  # the parent's order is nearly right, which suits insertion
        moving, j = columns[i], i
        while j and columns[j - 1].count > moving.count:
            columns[j], j = columns[j - 1], j - 1
        columns[j] = moving


cdef int64_t merge_with_items_of(const Projection *node, int32_t *items, int64_t n) noexcept nogil:
    """Add the node's itemset to some other items, all in ascending order. Returns their number."""
    cdef const int32_t *own = <int32_t *> node.memory[<int> SORTED_ITEMS].data
    memcpy(items + n, own, 4 * node.n_items)
    if n:
        sort_items(items, n + node.n_items)
    return n + node.n_items


cdef int list_items(Projection *node) except -1 nogil:
    """Keep the node's itemset in order. Inserting its few new items costs far less than sorting."""
    cdef int64_t i, j, n = node.parent.n_items if node.parent else 0
    cdef int32_t *items = <int32_t *> reserve(
        &node.memory[<int> SORTED_ITEMS], 4 * (n + node.n_perfect + 1))
    cdef int32_t item
    if node.parent:
        memcpy(items, node.parent.memory[<int> SORTED_ITEMS].data, 4 * n)
    node.n_items = <int32_t> n + node.n_perfect + (node.parent != NULL)
    for i in range(n, node.n_items):
        items[i] = item = node.perfect[i - n] if i - n < node.n_perfect else node.item
        j = i if node.n_perfect <= MOST_INSERTED else 0
        while j and items[j - 1] > item:
            items[j], items[j - 1], j = items[j - 1], item, j - 1
    if node.n_perfect > MOST_INSERTED:
        sort_items(items, node.n_items)
    return 0


cdef int64_t set_pivot_aside(Workspace *space, Frame *frame) except -1 nogil:
    """Gather, commonest first, columns that are frequent all together, and move them to the end.

    They need no branches, as any other maximal set has a column outside them. Returns the count
    of the itemset with all of them if that is maximal, else 0.
    """
    cdef Projection *node = &frame.node
    cdef int64_t n_words = node.n_words, both, count = node.columns[node.n_columns - 1].count
    cdef uint64_t *spare = <uint64_t *> reserve(&space.memory[<int> PIVOT], 2 * n_words * 8)
    cdef uint64_t *trial = spare
    cdef const uint64_t *rows = node.columns[node.n_columns - 1].bits
    cdef Column moving
    cdef int32_t i, j
    frame.end_branch = node.n_columns - 1
    for i in reversed(range(node.n_columns - 1)):
        both = intersect_weighted(trial, rows, node.columns[i].bits, node.shifts, n_words)
        if both < space.min_count:
            continue
        if i < node.n_earlier:
            return 0
        rows, count = trial, both
        trial = spare + n_words if trial == spare else spare
        frame.end_branch -= 1
        moving = node.columns[i]
        for j in range(i, frame.end_branch):
            node.columns[j] = node.columns[j + 1]
        node.columns[frame.end_branch] = moving
    return count


cdef class CondensedSearch(Search):
    cdef bint maximal_only
    cdef int64_t floor
    cdef int64_t root_pivot_count
    cdef int64_t room  # for items; when it runs out, sets are only counted
    cdef const uint8_t[::1] is_twin  # by item: whether an earlier one is in just the same rows

    def __init__(self, query, int64_t room, is_twin):
        super().__init__(query, keeps_earlier=True)
        self.maximal_only, self.floor = query.kind == "maximal", max(query.floor, query.min_count)
        self.room, self.is_twin = room, is_twin.view(np.uint8)

    cdef int plan_root(self) except -1 nogil:
        put_rarest_first(&self.root.node)
        return list_items(&self.root.node)

    cdef int finish_root(self) except -1 nogil:
        if self.maximal_only and self.root.node.n_words:
            self.root_pivot_count = set_pivot_aside(&self.space, &self.root)
        return 0

    @property
    def ran_out_of_room(self):
        return self.room < 0

    def walk(self, Control control):
        return CondensedWalker(self, control).walk()

    def collect(self, walkers):
        """Offsets, items and counts of what the walks and the root found, in no special order."""
        cdef CondensedWalker walker = CondensedWalker(self, Control())
        walker.record(&self.root, self.root_pivot_count)
        walkers = [walker, *walkers]
        cdef int64_t i, n_sets = 0, n_items = 0
        for walker in walkers:
            n_sets, n_items = n_sets + walker.n_sets, n_items + walker.n_items
        if n_sets > self.limit:
            too_many()
        cdef int64_t[::1] offsets = np.zeros(n_sets + 1, np.int64)
        cdef int32_t[::1] items = np.empty(n_items, np.int32)
        cdef int64_t[::1] counts = np.empty(n_sets, np.int64)
        n_sets = n_items = 0
        for walker in walkers:
            if walker.n_sets:
                memcpy(&items[n_items], walker.items.data, 4 * walker.n_items)
                memcpy(&counts[n_sets], walker.counts.data, 8 * walker.n_sets)
                release(&walker.items)
            for i in range(walker.n_sets):
                offsets[n_sets + i + 1] = n_items + (<int64_t *> walker.ends.data)[i]
            n_sets, n_items = n_sets + walker.n_sets, n_items + walker.n_items
        return offsets.base, items.base, counts.base


cdef class CondensedWalker(Walker):
    cdef Buffer ends
    cdef Buffer items
    cdef Buffer counts
    cdef int64_t n_sets
    cdef int64_t n_items
    cdef int64_t n_items_claimed
    cdef bint only_counts

    def __dealloc__(self):
        release(&self.ends)
        release(&self.items)
        release(&self.counts)

    cdef int enter(
        self, Frame *parent, int32_t branch, Frame *child, bint records
    ) except -1 nogil:
        cdef Projection *node = &child.node
        cdef int64_t pivot_count = 0
        child.first_branch = child.end_branch = 0
        if parent.node.columns[branch].count < (<CondensedSearch> self.search).floor:
            return 0
        if (<CondensedSearch> self.search).is_twin[parent.node.columns[branch].item]:
            return 0  # its closure belongs to the earlier item's branch
        if not count_branch(&self.space, &parent.node, branch, 0, node):
            return 0
        if self.quotas.n_groups and not self.can_meet_quotas(parent, child):
            return 0
        list_items(node)
        child.first_branch, child.end_branch = node.n_earlier, node.n_columns
        if node.n_earlier < node.n_columns:
            put_rarest_first(node)
            if not node.n_words:
                fill(&self.space, node, self.space.gathered, self.control)
            if (<CondensedSearch> self.search).maximal_only and node.n_words:
                pivot_count = set_pivot_aside(&self.space, child)
        return self.record(child, pivot_count) if records else 0

    cdef bint can_meet_quotas(self, Frame *parent, Frame *child) noexcept nogil:
        cdef Projection *node = &child.node
        cdef QuotaCounts *held = &child.with_perfect
        cdef int32_t i
        held[0] = parent.with_perfect
        add_item(self.quotas, held, node.item, 1)
        for i in range(node.n_perfect):
            add_item(self.quotas, held, node.perfect[i], 1)
        cdef QuotaCounts within_reach = held[0]
        for i in range(node.n_earlier, node.n_columns):
            add_item(self.quotas, &within_reach, node.columns[i].item, 1)
        return not has_too_many(self.quotas, held) and can_have_enough(
            self.quotas, held, &within_reach)

    cdef int record(self, Frame *frame, int64_t pivot_count) except -1 nogil:
        if pivot_count:
            return self.add_set(frame, frame.end_branch, pivot_count)
        if frame.node.n_columns and (<CondensedSearch> self.search).maximal_only:
            return 0
        return self.add_set(frame, frame.node.n_columns, frame.node.total)

    cdef int add_set(self, Frame *frame, int32_t first_column, int64_t count) except -1 nogil:
        """Add the frame's itemset with its columns from `first_column` on, if it meets the query."""
        cdef Projection *node = &frame.node
        cdef QuotaCounts tally = frame.with_perfect
        cdef int64_t size = 0
        cdef int32_t i
        cdef int32_t *items = <int32_t *> reserve(
            &self.items,
            4 * (self.n_items + self.search.root.node.n_columns + self.search.root.node.n_perfect),
        ) + self.n_items
        for i in range(first_column, node.n_columns):
            items[size], size = node.columns[i].item, size + 1
            add_item(self.quotas, &tally, node.columns[i].item, 1)
        if has_too_many(self.quotas, &tally) or not has_enough(self.quotas, &tally):
            return 0
        if self.only_counts:
            return self.note_found(count >= (<CondensedSearch> self.search).floor)
        size = merge_with_items_of(node, items, size)
        if not size or count < (<CondensedSearch> self.search).floor:
            return 0
        self.n_items += size
        (<int64_t *> reserve(&self.ends, 8 * self.n_sets + 8))[self.n_sets] = self.n_items
        (<int64_t *> reserve(&self.counts, 8 * self.n_sets + 8))[self.n_sets] = count
        self.n_sets += 1
        size = self.n_items - self.n_items_claimed
        if size >= ITEMS_PER_CLAIM and frame.node.parent:
            self.n_items_claimed = self.n_items
            self.only_counts = atomic_add(&(<CondensedSearch> self.search).room, -size) < size
        return self.note_found(1)
