"""The depth-first walk over projections that every kind of itemset shares, and its threads.

Threads first claim whole branches of the root. When those run out, an idle thread projects on a
branch that another is still searching, and the two share that branch's own branches.
"""

from libc.stdint cimport INT32_MAX, uint8_t
from libc.stdlib cimport calloc, free

from orangish.common.parts cimport MOST_PARTS
from orangish.engine.control cimport tasks_per_claim
from orangish.engine.itemsets.projection_rows cimport fill
from orangish.engine.memory cimport out_of_memory
from orangish.engine.native cimport atomic_add, atomic_load, atomic_store
from orangish.engine.itemsets.projection cimport (
    Rows, close_projection, close_workspace, count_degrees, count_table, open_workspace)
from orangish.engine.itemsets.quotas cimport MAX_GROUPS, add_item, full_groups

import numpy as np

from orangish.engine.itemsets.query import ItemsetTooLong, LimitExceeded

cdef enum:
    STEPS_PER_BRANCH = 1 << 16
    FINDS_BETWEEN_REPORTS = 1 << 10

# The columns of `Search.shares`, which has a row for each branch of the root.
cdef enum:
    N_PARTS  # -1 until its owner has counted them
    NEXT_PART


cdef int too_many() except -1 nogil:
    with gil:
        raise LimitExceeded


cdef int too_long() except -1 nogil:
    with gil:
        raise ItemsetTooLong(MAX_DEPTH)


cdef Frame *frame_below(Frame *frame) except NULL nogil:
    if not frame.below:
        if frame.node.depth >= MAX_DEPTH:
            too_long()
        frame.below = <Frame *> calloc(1, sizeof(Frame))
        if not frame.below:
            out_of_memory()
    return frame.below


cdef class Search:
    """What the threads of one search share: the root, the quotas and the count of results."""

    def __init__(self, query, bint keeps_earlier):
        cdef int group
        groups = np.zeros(len(query.allowed), np.uint16)
        quotas = query.quotas_with_size()
        assert len(quotas) <= MAX_GROUPS
        for group, quota in enumerate(quotas):
            groups |= quota.members.astype(np.uint16) << group
            self.quotas.least.of[group] = min(quota.least, INT32_MAX)
            most = INT32_MAX if quota.most is None else quota.most
            self.quotas.most.of[group] = min(most, INT32_MAX)
            self.quotas.has_least |= quota.least > 0
        self.groups = groups
        self.quotas.n_groups = len(quotas)
        self.quotas.groups = self.space.groups = &self.groups[0]
        if query.implied:
            self.implied_offsets, self.implied_items = query.implied.offsets, query.implied.items
            self.quotas.implied_offsets = &self.implied_offsets[0]
            self.quotas.implied_items = &self.implied_items[0]
        self.space.min_count = query.min_count
        self.space.keeps_earlier, self.space.only_closure = keeps_earlier, query.kind == "closed"
        self.limit = min(query.limit, INT32_MAX - 1)

    def __dealloc__(self):
        close_projection(&self.root.node)
        close_workspace(&self.space)

    def read(self, rows, const int64_t[::1] weights, allowed, int n_threads, Control control):
        """Make the root from the table's rows."""
        cdef const int64_t[::1] offsets = rows.offsets
        cdef const int32_t[::1] items = rows.items
        cdef const uint8_t[::1] is_allowed = self.worth_counting(allowed)
        cdef Rows table = Rows(len(rows), <int64_t *> &offsets[0], <int32_t *> &items[0], NULL)
        cdef Projection *root = &self.root.node
        self.space.n_threads = min(n_threads, <int> MOST_PARTS)
        if weights is not None:
            table.weights = <int64_t *> &weights[0]
        with nogil:
            open_workspace(&self.space, is_allowed.shape[0])
            count_table(&self.space, root, table, is_allowed, control)
            self.open_root()
            if self.root.end_branch:
                fill(&self.space, root, table, control)
            self.finish_root()
            close_workspace(&self.space)

    def read_degrees(self, const int32_t[:, ::1] lines, int64_t total, allowed):
        """Make the root from an even number of degrees for each item. The caller keeps them."""
        count_degrees(&self.space, &self.root.node, lines, total, self.worth_counting(allowed))
        self.open_root()

    cdef object worth_counting(self, allowed):
        if not self.space.keeps_earlier:  # then items that can never be taken need no counting
            allowed = allowed & (self.groups.base & full_groups(&self.quotas, &self.root.held) == 0)
        return allowed.view(np.uint8)

    cdef int open_root(self) except -1 nogil:
        cdef int32_t i
        for i in range(self.root.node.n_perfect):
            add_item(&self.quotas, &self.root.with_perfect, self.root.node.perfect[i], 1)
        self.root.end_branch = self.root.node.n_columns
        self.plan_root()
        with gil:
            self.shares = np.tile(np.array([-1, 0], np.int64), (self.root.end_branch, 1))
        return 0

    cdef int plan_root(self) except -1 nogil:
        """Reorder or drop the root's columns before its rows are stored."""
        return 0

    cdef int finish_root(self) except -1 nogil:
        return 0

    @property
    def n_branches(self):
        return self.root.end_branch

    @property
    def n_steps(self):
        return self.root.end_branch * <int64_t> STEPS_PER_BRANCH


cdef class Walker:
    """One thread's part of a search. A subclass says what entering an itemset means."""

    def __init__(self, Search search, Control control):
        self.search, self.control, self.quotas = search, control, &search.quotas
        self.space.min_count = search.space.min_count
        self.space.keeps_earlier = search.space.keeps_earlier
        self.space.only_closure = search.space.only_closure
        self.space.groups = search.space.groups
        open_workspace(&self.space, search.root.node.n_columns)

    def __dealloc__(self):
        cdef Frame *frame = self.top.below
        cdef Frame *above
        close_workspace(&self.space)
        close_projection(&self.top.node)
        while frame:
            close_projection(&frame.node)
            above, frame = frame, frame.below
            free(above)

    cdef int enter(
        self, Frame *parent, int32_t branch, Frame *child, bint records
    ) except -1 nogil:
        """Make `child` with its branches. Of the threads that share it, only one `records` it."""
        return 0

    cdef int leave(self, Frame *frame) except -1 nogil:
        """Called when all of an unshared frame's branches are searched."""
        return 0

    cdef int note_found(self, int64_t n) except -1 nogil:
        """Count results toward the limit, in batches, since all threads write to that counter."""
        self.n_unreported += n
        if self.n_unreported >= FINDS_BETWEEN_REPORTS:
            n, self.n_unreported = self.n_unreported, 0
            if atomic_add(&self.search.n_found, n) + n > self.search.limit:
                too_many()
        return 0

    cdef int descend(self, Frame *parent, int32_t branch, Frame *child) except -1 nogil:
        cdef int32_t part
        self.enter(parent, branch, child, True)
        for part in reversed(range(child.first_branch, child.end_branch)):
            if self.control.should_stop():
                break
            self.descend(child, part, frame_below(child))
        return self.leave(child)

    cdef int share(self, int32_t branch, bint is_owner) except -1 nogil:
        cdef int64_t *share = &self.search.shares[branch, 0]
        cdef Frame *top = &self.top
        self.enter(&self.search.root, branch, top, is_owner)
        cdef int64_t part, n_parts = top.end_branch - top.first_branch
        if is_owner:
            atomic_store(share + <int> N_PARTS, n_parts)
            self.n_steps += STEPS_PER_BRANCH % n_parts if n_parts else STEPS_PER_BRANCH
        while not self.control.should_stop():
            part = atomic_add(share + <int> NEXT_PART, 1)
            if part >= n_parts:
                break
            self.descend(top, top.first_branch + <int32_t> part, frame_below(top))
            self.n_steps += STEPS_PER_BRANCH // n_parts
            if self.n_steps >= self.search.root.end_branch * <int64_t> (STEPS_PER_BRANCH >> 10):
                self.report_steps()
        return 0

    cdef void report_steps(self) noexcept nogil:
        self.control.step(self.n_steps)
        self.n_steps = 0

    def walk(self):
        cdef int64_t run, first = 0, branch, n_branches = self.search.root.end_branch
        cdef int64_t *share
        with nogil:
            while first < n_branches:
                run = tasks_per_claim(n_branches - first)
                first = atomic_add(&self.search.next_branch, run)
                for branch in range(first, min(first + run, n_branches)):
                    if self.control.should_stop():
                        break
                    self.share(<int32_t> branch, True)
            for branch in range(n_branches):
                share = &self.search.shares[branch, 0]
                while atomic_load(share + <int> N_PARTS) < 0 and not self.control.should_stop():
                    pass
                if atomic_load(share + <int> NEXT_PART) < atomic_load(share + <int> N_PARTS):
                    self.share(<int32_t> branch, False)
            self.report_steps()
        return self

    def walk_backward(self):
        """Search alone, meeting each itemset after all of its subsets."""
        cdef int32_t branch
        with nogil:
            for branch in reversed(range(self.search.root.end_branch)):
                if self.control.should_stop():
                    break
                self.descend(&self.search.root, branch, &self.top)
                self.control.step(STEPS_PER_BRANCH)
        return self
