"""Frequent itemsets and generators, as a tree in which perfect extensions are not multiplied out.

Items are searched in the order in which results are listed, so nothing is sorted afterwards.
"""

from libc.stdint cimport INT32_MAX, uint8_t

from orangish.engine.control cimport Control
from orangish.engine.itemsets.projection_rows cimport fill
from orangish.engine.memory cimport Buffer, release, reserve
from orangish.engine.itemsets.projection cimport Projection, count_branch
from orangish.engine.itemsets.quotas cimport (
    Quotas, QuotaCounts, add_item, can_have_enough, full_groups, has_enough, never_join)
from orangish.engine.itemsets.search cimport Frame, Walker, too_many

import numpy as np

from orangish.engine.itemsets.query import MOST_HELD

cdef enum:
    LONGEST_LOOK_AHEAD = 512  # past that, counting a branch is cheaper than ruling it out first
    FIRST_CHUNK = 1 << 10
    LARGEST_CHUNK = 1 << 20


cdef inline void write_children(Entry *entry, Entry *children, Projection *node) noexcept nogil:
    cdef int32_t i
    entry.children, entry.n_children = children, node.n_perfect + node.n_columns
    for i in range(node.n_perfect):
        children[i] = Entry(node.perfect[i], 0, node.total, NULL)
    for i in range(node.n_columns):
        children[node.n_perfect + i] = Entry(node.columns[i].item, 0, node.columns[i].count, NULL)


cdef inline Entry *entry_of(Frame *parent, int32_t branch) noexcept nogil:
    return (<Entry *> parent.record).children + parent.node.n_perfect + branch


cdef inline void choose_branches(const Quotas *quotas, Frame *frame) noexcept nogil:
    """The last column has no later one to take, and no column has if it fills the size quota."""
    frame.end_branch = max(frame.node.n_columns - 1, 0)
    if quotas.n_groups and frame.held.of[0] + 1 >= quotas.most.of[0]:
        frame.end_branch = 0


cdef bint is_hopeless(
    const Quotas *quotas, Frame *frame, Projection *node, int32_t first
) noexcept nogil:
    """Whether the columns of `node` from `first` on cannot make up what the frame lacks."""
    cdef QuotaCounts within_reach = frame.with_perfect
    cdef int32_t i = first
    while i < node.n_columns and not has_enough(quotas, &within_reach):
        add_item(quotas, &within_reach, node.columns[i].item, 1)
        i += 1
    return not can_have_enough(quotas, &frame.held, &within_reach)


cdef void drop_relatives(const Quotas *quotas, Projection *node) noexcept nogil:
    """Remove the extensions that imply the node's own item, or that it implies."""
    cdef int32_t i, n_columns = 0, n_perfect = 0
    for i in range(node.n_columns):
        node.columns[n_columns] = node.columns[i]
        n_columns += not never_join(quotas, node.item, node.columns[i].item)
    for i in range(node.n_perfect):
        node.perfect[n_perfect] = node.perfect[i]
        n_perfect += not never_join(quotas, node.item, node.perfect[i])
    node.n_columns, node.n_perfect = n_columns, n_perfect


cdef class FrequentSearch(Search):
    def __init__(self, query):
        super().__init__(query, keeps_earlier=False)
        self.generators_only = query.kind == "generators"
        self.chunks = []

    cdef Entry *new_chunk(self, int64_t n_entries) except NULL nogil:
        cdef uint8_t[::1] chunk
        with gil:
            self.n_entries += n_entries
            if self.n_entries > 1.25 * max(self.limit, MOST_HELD):
                too_many()
            chunk = np.empty(n_entries * sizeof(Entry) + 1, np.uint8)  # NumPy asks for huge pages
            self.chunks.append(chunk)
            return <Entry *> &chunk[0]

    cdef int plan_root(self) except -1 nogil:
        cdef Projection *root = &self.root.node
        if self.generators_only:
            root.n_perfect = 0
        self.empty_set.count = root.total
        write_children(&self.empty_set, self.new_chunk(root.n_perfect + root.n_columns), root)
        self.root.record = &self.empty_set
        choose_branches(&self.quotas, &self.root)
        return 0

    def walk(self, Control control):
        if self.generators_only:
            GeneratorWalker(self, control).walk_backward()
        else:
            FrequentWalker(self, control).walk()


cdef class FrequentWalker(Walker):
    cdef Entry *chunk
    cdef int64_t chunk_size
    cdef int64_t n_used

    cdef int enter(
        self, Frame *parent, int32_t branch, Frame *child, bint records
    ) except -1 nogil:
        cdef Quotas *quotas = self.quotas
        cdef Projection *node = &child.node
        cdef int32_t i
        child.record, child.end_branch = entry_of(parent, branch), 0
        self.take_item(parent, branch, child)
        if self.looks_hopeless(parent, branch, child):
            return 0
        count_branch(&self.space, &parent.node, branch, full_groups(quotas, &child.held), node)
        if quotas.implied_offsets:
            drop_relatives(quotas, node)
        if quotas.n_groups:
            for i in range(node.n_perfect):
                add_item(quotas, &child.with_perfect, node.perfect[i], 1)
            if quotas.has_least and is_hopeless(quotas, child, node, 0):
                return 0
        return self.open(child, records)

    cdef inline void take_item(self, Frame *parent, int32_t branch, Frame *child) noexcept nogil:
        if self.quotas.n_groups:
            child.held, child.with_perfect = parent.held, parent.with_perfect
            add_item(self.quotas, &child.held, parent.node.columns[branch].item, 1)
            add_item(self.quotas, &child.with_perfect, parent.node.columns[branch].item, 1)

    cdef inline bint looks_hopeless(self, Frame *parent, int32_t branch, Frame *child) noexcept nogil:
        return (
            self.quotas.has_least
            and parent.node.n_columns - branch < LONGEST_LOOK_AHEAD
            and is_hopeless(self.quotas, child, &parent.node, branch + 1)
        )

    cdef inline int open(self, Frame *child, bint records) except -1 nogil:
        """Record the counted child's extensions, and make it ready to be searched."""
        cdef int64_t n = child.node.n_perfect + child.node.n_columns
        if n and records:
            if self.n_used + n > self.chunk_size:
                self.chunk_size = max(n, min(2 * self.chunk_size + FIRST_CHUNK, LARGEST_CHUNK))
                self.chunk = (<FrequentSearch> self.search).new_chunk(self.chunk_size)
                self.n_used = 0
            write_children(<Entry *> child.record, self.chunk + self.n_used, &child.node)
            self.n_used += n
            self.note_found(self.surely_found(child) if self.quotas.has_least else n)
        choose_branches(self.quotas, child)
        if child.end_branch and not child.node.n_words:
            fill(&self.space, &child.node, self.space.gathered, self.control)
        return 0

    cdef int64_t surely_found(self, Frame *frame) noexcept nogil:
        """How many results are the frame's itemset with one extension, or with perfect items."""
        cdef Entry *entry = <Entry *> frame.record
        cdef QuotaCounts tally
        cdef int64_t i, n = 0
        for i in range(entry.n_children):
            tally = frame.held
            add_item(self.quotas, &tally, entry.children[i].item, 1)
            n += has_enough(self.quotas, &tally)
        cdef int64_t n_lacking = self.quotas.least.of[0] - frame.held.of[0], n_ways = 1
        cdef int64_t n_perfect = frame.with_perfect.of[0] - frame.held.of[0]
        if self.quotas.n_groups > 1 or self.quotas.implied_offsets or not 2 <= n_lacking <= n_perfect:
            return n
        for i in range(min(n_lacking, n_perfect - n_lacking)):
            n_ways = min(n_ways * (n_perfect - i) // (i + 1), <int64_t> INT32_MAX)
        return n + n_ways

    cdef int leave(self, Frame *frame) except -1 nogil:
        """Give back the entries below an itemset that led to no result."""
        cdef Entry *entry = <Entry *> frame.record
        cdef QuotaCounts tally
        cdef int32_t i
        if not self.quotas.has_least or not entry.n_children:
            return 0
        for i in range(entry.n_children):
            tally = frame.with_perfect
            add_item(self.quotas, &tally, entry.children[i].item, i >= frame.node.n_perfect)
            if entry.children[i].n_children or has_enough(self.quotas, &tally):
                return 0
        entry.n_children = 0
        if self.chunk <= entry.children < self.chunk + self.chunk_size:
            self.n_used = entry.children - self.chunk
        return 0


cdef inline int mark_unsearched(Entry *entry) noexcept nogil:
    entry.children = entry
    return 0


cdef inline bint is_searched(Entry *entry) noexcept nogil:
    return entry != NULL and entry.children != entry


cdef inline Entry *child_with(Entry *entry, int32_t item) noexcept nogil:
    cdef int32_t middle, low = 0, high = entry.n_children
    while low < high:
        middle = (low + high) >> 1
        if entry.children[middle].item < item:
            low = middle + 1
        else:
            high = middle
    if low < entry.n_children and entry.children[low].item == item:
        return entry.children + low
    return NULL


cdef class GeneratorWalker(FrequentWalker):
    """A set is a generator if each subset with one item less is one, and has a greater count.

    Those subsets are looked up among the generators found, so the walk takes one thread. Below an
    itemset that can never meet a quota's least there is nothing to look up. Then a set gets the
    benefit of the doubt, and the caller must check it.
    """

    cdef Buffer subsets  # for each depth d, the d entries that lack one of the path's items

    def __dealloc__(self):
        release(&self.subsets)

    cdef int enter(
        self, Frame *parent, int32_t branch, Frame *child, bint records
    ) except -1 nogil:
        cdef Projection *node = &child.node
        cdef int32_t i, j, n_kept = 0
        cdef Entry *subset
        child.record, child.end_branch = entry_of(parent, branch), 0
        self.take_item(parent, branch, child)
        if self.looks_hopeless(parent, branch, child):
            return mark_unsearched(<Entry *> child.record)
        count_branch(&self.space, &parent.node, branch, full_groups(self.quotas, &child.held), node)

        cdef int64_t depth = node.depth, start = depth * (depth - 1) // 2
        cdef Entry **subsets = <Entry **> reserve(&self.subsets, (start + depth) * 8) + start
        for j in range(depth - 1):
            subset = subsets[j - (depth - 1)]
            subsets[j] = child_with(subset, node.item) if is_searched(subset) else NULL
        subsets[depth - 1] = <Entry *> parent.record

        for i in range(node.n_columns):
            for j in reversed(range(depth)):
                if is_searched(subsets[j]):
                    subset = child_with(subsets[j], node.columns[i].item)
                    if not subset or subset.count == node.columns[i].count:
                        break
            else:
                node.columns[n_kept] = node.columns[i]
                n_kept += 1
        node.n_columns, node.n_perfect = n_kept, 0
        if self.quotas.has_least and is_hopeless(self.quotas, child, node, 0):
            return mark_unsearched(<Entry *> child.record)
        return self.open(child, records)

    cdef int leave(self, Frame *frame) except -1 nogil:
        return 0
