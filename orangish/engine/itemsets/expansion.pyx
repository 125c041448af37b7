"""Multiplies out a search's perfect extensions, into a prefix tree that lists itemsets in order.

The sets are walked twice: to count them, which refuses a result before any memory is spent on it,
and to write them. Threads share out the sets by their first item.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from orangish.engine.control cimport Control, tasks_per_claim
from orangish.engine.itemsets.frequent cimport Entry, FrequentSearch
from orangish.engine.memory cimport Buffer, release, reserve
from orangish.engine.native cimport atomic_add
from orangish.engine.itemsets.quotas cimport (
    Quotas, QuotaCounts, add_item, can_have_enough, has_enough, has_too_many, never_join)
from orangish.engine.itemsets.search cimport MAX_DEPTH, too_long, too_many

import numpy as np

from orangish.engine.lists import offsets_of

cdef enum:
    NODES_PER_THREAD = 1 << 14


# The items that can still follow an itemset.
cdef struct Choices:
    Entry *extensions
    Entry *extensions_end
    int64_t perfect  # a run in the expander's stack
    int64_t perfect_end


cdef inline bint any_left(const Choices *choices) noexcept nogil:
    return choices.extensions < choices.extensions_end or choices.perfect < choices.perfect_end


cdef int64_t n_sets(Entry *entry, Entry *end, int64_t count, int64_t n_perfect) noexcept nogil:
    """A set and all below it, without quotas: each perfect item doubles them. Saturates."""
    cdef int64_t n = 1
    while entry < end:
        if entry.count == count:
            n_perfect += 1
        elif entry.n_children:
            n += n_sets(entry.children, entry.children + entry.n_children, entry.count, 0)
        else:
            n += 1
        entry += 1
    return min(min(n, INT32_MAX) << min(n_perfect, 31), INT32_MAX)


@cython.final
cdef class Expansion:
    cdef FrequentSearch search
    cdef readonly int64_t n_tasks
    cdef int64_t next_task
    cdef int64_t n_results
    cdef int64_t[::1] sizes  # by task
    cdef int64_t[::1] starts
    cdef bint writes
    cdef int32_t[::1] parents
    cdef int32_t[::1] items
    cdef int64_t[::1] counts
    cdef uint8_t[::1] is_result

    def __init__(self, FrequentSearch search):
        self.search, self.n_tasks = search, search.empty_set.n_children
        self.sizes = np.zeros(self.n_tasks, np.int64)

    @property
    def max_threads(self):
        """For the next walk: none if it is sure to be brief."""
        if self.search.quotas.n_groups:
            return self.n_tasks
        work = self.starts[self.n_tasks] if self.writes else self.search.n_entries
        return min(self.n_tasks, work // NODES_PER_THREAD)

    def walk(self, Control control):
        Expander(self, control).walk()

    def allocate(self):
        """Between the two walks."""
        self.starts = offsets_of(self.sizes.base)
        size = self.starts[self.n_tasks]
        if size >= INT32_MAX:
            too_many()
        self.parents, self.items = np.empty(size, np.int32), np.empty(size, np.int32)
        self.counts = np.empty(size, np.int64)
        self.is_result = np.empty(size if self.search.quotas.has_least else 0, np.uint8)
        self.next_task, self.writes = 0, True

    def nodes(self):
        """Parents, items and counts, and which nodes are results if not all are."""
        results = np.flatnonzero(self.is_result) if self.search.quotas.has_least else None
        return self.parents.base, self.items.base, self.counts.base, results


@cython.final
cdef class Expander:
    """One thread's walk."""

    cdef Expansion out
    cdef Control control
    cdef Quotas *quotas
    cdef Buffer stack
    cdef int32_t path[MAX_DEPTH + 1]
    cdef int64_t next_node
    cdef int64_t n_results

    def __init__(self, Expansion out, Control control):
        self.out, self.control, self.quotas = out, control, &out.search.quotas

    def __dealloc__(self):
        release(&self.stack)

    def walk(self):
        cdef Entry *empty_set = &self.out.search.empty_set
        cdef Choices choices = Choices(NULL, NULL, 0, 0)
        cdef QuotaCounts nothing
        cdef int64_t first, end, task, run, reached = 0
        memset(&nothing, 0, sizeof(QuotaCounts))
        with nogil:
            self.step_into(empty_set, &choices)
            while not self.control.should_stop():
                run = tasks_per_claim(self.out.n_tasks - reached)
                first = atomic_add(&self.out.next_task, run)
                end = min(first + run, self.out.n_tasks)
                if first >= end:
                    break
                while reached < first:
                    if self.perfect_is_next(&choices):
                        choices.perfect += 1
                    else:
                        choices.extensions += 1
                    reached += 1
                self.n_results, reached = 0, end
                for task in range(first, end):
                    self.next_node = self.out.starts[task] if self.out.writes else 0
                    self.take_next(-1, empty_set.count, &choices, &nothing, 0)
                    if not self.out.writes:
                        self.out.sizes[task] = self.next_node
                if not self.out.writes:
                    self.n_results += atomic_add(&self.out.n_results, self.n_results)
                    self.check_limit()
                self.control.step(end - first)

    cdef inline int check_limit(self) except -1 nogil:
        if self.n_results > self.out.search.limit or self.next_node >= INT32_MAX - MAX_DEPTH:
            too_many()
        return 0

    cdef inline int step_into(self, Entry *entry, Choices *choices) except -1 nogil:
        """Take an entry's extensions, and merge its perfect items with those that it inherits."""
        cdef Entry *own = entry.children
        cdef Entry *end = own + entry.n_children
        choices.extensions, choices.extensions_end = own, end
        if own == end or own.count != entry.count:
            return 0
        cdef int64_t inherited = choices.perfect, start = choices.perfect_end, top = start
        cdef int32_t *stack = <int32_t *> reserve(
            &self.stack, (2 * start - inherited + entry.n_children) * sizeof(int32_t))
        while own < end and own.count == entry.count:
            while inherited < start and stack[inherited] < own.item:
                stack[top], top, inherited = stack[inherited], top + 1, inherited + 1
            stack[top], top, own = own.item, top + 1, own + 1
        while inherited < start:
            stack[top], top, inherited = stack[inherited], top + 1, inherited + 1
        choices[0] = Choices(own, end, start, top)
        return 0

    cdef inline bint perfect_is_next(self, const Choices *choices) noexcept nogil:
        return choices.perfect < choices.perfect_end and (
            choices.extensions == choices.extensions_end
            or (<int32_t *> self.stack.data)[choices.perfect] < choices.extensions.item
        )

    cdef inline bint meets_a_relative(self, int32_t item, int depth) noexcept nogil:
        """The search has kept its own path free of implied items, but not the perfect ones."""
        cdef int above
        if self.quotas.implied_offsets:
            self.path[depth] = item
            for above in range(depth):
                if never_join(self.quotas, item, self.path[above]):
                    return True
        return False

    cdef inline int32_t take_next(
        self, int64_t parent, int64_t count, Choices *choices, const QuotaCounts *held, int depth
    ) except -1 nogil:
        """Walk the sets that go on with the least of the choices, and return that item."""
        cdef Quotas *quotas = self.quotas
        cdef Choices rest
        cdef QuotaCounts tally
        cdef int32_t item
        cdef int64_t perfect = choices.perfect
        cdef bint is_result = True, has_room = True
        if self.perfect_is_next(choices):
            item = (<int32_t *> self.stack.data)[choices.perfect]
            choices.perfect += 1
            rest.extensions, rest.perfect = choices.extensions, perfect + 1
            rest.extensions_end, rest.perfect_end = choices.extensions_end, choices.perfect_end
        else:
            item, count = choices.extensions.item, choices.extensions.count
            rest.perfect, rest.perfect_end = perfect, choices.perfect_end
            self.step_into(choices.extensions, &rest)
            choices.extensions += 1

        if quotas.n_groups:
            tally = held[0]
            add_item(quotas, &tally, item, 1)
            if has_too_many(quotas, &tally) or self.meets_a_relative(item, depth):
                return item
            is_result, has_room = has_enough(quotas, &tally), tally.of[0] < quotas.most.of[0]
        elif not self.out.writes:
            self.next_node = n_sets(
                rest.extensions, rest.extensions_end, count, rest.perfect_end - rest.perfect)
            self.n_results += self.next_node
            return item

        cdef int64_t node = self.next_node
        self.next_node += 1
        if has_room and any_left(&rest):
            self.expand(node, count, &rest, &tally, depth + 1)
        if not is_result and self.next_node == node + 1:
            self.next_node = node  # it is on the way to no result
        elif self.out.writes:
            self.out.parents[node], self.out.items[node] = <int32_t> parent, item
            self.out.counts[node] = count
            if quotas.has_least:
                self.out.is_result[node] = is_result
        else:
            self.n_results += is_result
            self.check_limit()
        return item

    cdef int repeat_without(self, int64_t perfect, int64_t parent) noexcept nogil:
        """The sets that follow a perfect item's are those below it again, less that item."""
        cdef int64_t i, first = perfect + 1, n = self.next_node - first
        cdef int32_t own = <int32_t> perfect
        cdef int32_t *parents = &self.out.parents[0] + first
        for i in range(n):
            parents[n + i] = <int32_t> parent if parents[i] == own else parents[i] + <int32_t> n
        memcpy(&self.out.items[0] + first + n, &self.out.items[0] + first, 4 * n)
        memcpy(&self.out.counts[0] + first + n, &self.out.counts[0] + first, 8 * n)
        self.next_node += n
        return 0

    cdef int expand(
        self, int64_t parent, int64_t count, Choices *choices, const QuotaCounts *held, int depth
    ) except -1 nogil:
        cdef Quotas *quotas = self.quotas
        cdef QuotaCounts within_reach
        cdef int64_t i
        if depth >= MAX_DEPTH:
            too_long()
        if self.control.should_stop():
            return 0
        if not quotas.has_least:
            while any_left(choices):
                i = self.next_node
                if not quotas.n_groups and self.perfect_is_next(choices):
                    self.take_next(parent, count, choices, held, depth)
                    return self.repeat_without(i, parent)
                self.take_next(parent, count, choices, held, depth)
            return 0
        within_reach = held[0]
        for i in range(choices.extensions_end - choices.extensions):
            add_item(quotas, &within_reach, choices.extensions[i].item, 1)
        for i in range(choices.perfect, choices.perfect_end):
            add_item(quotas, &within_reach, (<int32_t *> self.stack.data)[i], 1)
        while any_left(choices) and can_have_enough(quotas, held, &within_reach):
            add_item(quotas, &within_reach, self.take_next(parent, count, choices, held, depth), -1)
        return 0
