"""Depth-first search for the itemsets on which the most was spent, after EFIM (Zida et al., 2015).

A set's utility is the sum of its items' amounts in the rows that hold them all. It can rise or fall
when an item is added, so the search needs bounds. A node is a set X with its rows, each cut down to
the items after X's last. One pass over those gives the utility of X with each further item y, and:

- the *local* bound on all sets with X and y: everything that is left in their rows;
- where only r more items may be added, the utility of X with y, plus the r - 1 greatest sums that
  any item has in X's rows. That is far tighter where rows are long;
- once the items that fail those are gone, the *subtree* bound: only what comes after y in its rows.

Rows that have become equal are merged. Negative amounts count in utilities, and as 0 in bounds.
"""

cimport cython
from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock, PyThread_type_lock,
)
from libc.stdint cimport INT64_MIN, int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from orangish.common.hashing cimport first_slot
from orangish.engine.control cimport Control
from orangish.engine.memory cimport Buffer, release, reserve, sort_items
from orangish.engine.native cimport atomic_add, atomic_load, atomic_store

import numpy as np

from orangish.engine.itemsets.query import LimitExceeded

cdef enum:
    SIZES = 2048  # no set is so large
    MOST_ADDED = 8  # for more further items than this, the bound by size is no help
    # Work is counted in visits to a row's item. Other things cost so many of those.
    STEPS_A_NODE = 100
    STEPS_A_ROW = 6
    STEPS_A_RESULT_ITEM = 30
    STEPS_BETWEEN_REPORTS = 1 << 18


class TooMuchWork(Exception):
    """The search has used up its steps, or gone too deep."""


cdef struct Row:
    int64_t prefix  # the amounts of the node's own items
    int64_t weight
    int32_t start
    int32_t end


cdef struct Occurrence:  # of an item in a row
    int64_t prefix  # with that item
    int64_t rest  # the positive amounts after it
    int32_t row
    int32_t start  # of the items after it


cdef struct Tally:
    int64_t count
    int64_t utility
    int64_t gains  # the utility in the rows where it is positive
    int64_t own  # the item's own positive amounts
    int64_t bound


cdef struct Child:
    int64_t bound
    int32_t item
    int32_t start  # of its occurrences
    int32_t end


cdef struct Node:
    Buffer rows, items, amounts, occurrences, children
    int64_t n_children


cdef struct Greatest:  # the sum of the n greatest numbers so far
    int64_t n
    int64_t total
    int64_t values[MOST_ADDED + 1]  # ascending


cdef inline void offer(Greatest *greatest, int64_t value) noexcept nogil:
    cdef int64_t i = 0
    if value > greatest.values[0]:
        greatest.total += value - greatest.values[0]
        while i + 1 < greatest.n and greatest.values[i + 1] < value:
            greatest.values[i] = greatest.values[i + 1]
            i += 1
        greatest.values[i] = value


cdef inline int64_t merit(int64_t utility, int64_t size) noexcept nogil:
    """One number that orders sets by their utility, and then the smaller first."""
    return utility * SIZES - size


@cython.final
cdef class Goal:
    """What the threads share: which sets are wanted, and how much work is left for them.

    With a `k`, the bar rises to the k-th best merit so far. `linked` may be None, or else says
    which items can be in a set together.
    """

    cdef int64_t min_count, min_size, max_size, k, bar, n_best, steps_left, results_left, n_taken
    cdef int64_t[::1] best  # a heap, with the least on top
    cdef const uint8_t[:, ::1] linked
    cdef bint has_links
    cdef PyThread_type_lock lock

    def __init__(self, min_utility, k, min_count, min_size, max_size, linked, steps, limit):
        self.bar = INT64_MIN if min_utility is None else merit(min_utility, SIZES - 1)
        self.k, self.best = k, np.empty(k + 1, np.int64)
        self.min_count, self.min_size, self.max_size = min_count, min_size, max_size
        self.linked, self.has_links, self.steps_left = linked, linked is not None, steps
        self.results_left = limit
        self.lock = PyThread_allocate_lock()
        if not self.lock:
            raise MemoryError

    def __dealloc__(self):
        if self.lock:
            PyThread_free_lock(self.lock)

    cdef void raise_bar(self, int64_t value) noexcept nogil:
        cdef int64_t place, other
        PyThread_acquire_lock(self.lock, WAIT_LOCK)
        if self.n_best < self.k:
            place, self.n_best = self.n_best, self.n_best + 1
            while place and self.best[(place - 1) // 2] > value:
                self.best[place], place = self.best[(place - 1) // 2], (place - 1) // 2
            self.best[place] = value
        elif value > self.best[0]:
            place, other = 0, 1
            while other < self.k:
                other += other + 1 < self.k and self.best[other + 1] < self.best[other]
                if self.best[other] >= value:
                    break
                self.best[place], place, other = self.best[other], other, 2 * other + 1
            self.best[place] = value
        if self.n_best == self.k:
            atomic_store(&self.bar, self.best[0])
        PyThread_release_lock(self.lock)


@cython.final
cdef class UtilitySearch:
    """One thread's search. One of them makes the root, and then any can explore its children."""

    cdef Goal goal
    cdef Control control
    cdef Node *nodes  # by depth
    cdef Tally *tallies  # by item, and all zero between uses
    cdef int32_t[::1] seen, place_of, chosen
    cdef Buffer slots, keys, found_items, found_numbers
    cdef int64_t n_found, n_found_items, n_reported, steps

    def __init__(self, Goal goal, Control control, int64_t n_items):
        self.goal, self.control = goal, control
        self.seen, self.chosen = np.empty(n_items + 1, np.int32), np.empty(SIZES, np.int32)
        self.place_of = np.full(n_items + 1, -1, np.int32)
        self.nodes = <Node *> calloc(SIZES, sizeof(Node))
        self.tallies = <Tally *> calloc(n_items + 1, sizeof(Tally))
        if not self.nodes or not self.tallies:
            raise MemoryError

    def __dealloc__(self):
        for depth in range(SIZES if self.nodes else 0):
            release(&self.nodes[depth].rows)
            release(&self.nodes[depth].items)
            release(&self.nodes[depth].amounts)
            release(&self.nodes[depth].occurrences)
            release(&self.nodes[depth].children)
        release(&self.slots)
        release(&self.keys)
        release(&self.found_items)
        release(&self.found_numbers)
        free(self.nodes)
        free(self.tallies)

    def make_root(
        self, const int64_t[::1] offsets, const int32_t[::1] items, const int64_t[::1] amounts,
        const int64_t[::1] weights,
    ):
        """Judge the single items, and return how many children the root has. Rows must ascend."""
        cdef int64_t n = len(weights), row, i
        cdef uint8_t[::1] row_room = np.empty((n + 1) * sizeof(Row), np.uint8)
        cdef uint8_t[::1] occurrence_room = np.zeros((n + 1) * sizeof(Occurrence), np.uint8)
        cdef Row *rows = <Row *> &row_room[0]
        cdef Occurrence *occurrences = <Occurrence *> &occurrence_room[0]
        cdef Node whole
        whole.rows.data, whole.items.data, whole.amounts.data = rows, <void *> &items[0], <void *> &amounts[0]
        with nogil:
            for row in range(n):
                rows[row] = Row(0, weights[row], <int32_t> offsets[row], <int32_t> offsets[row + 1])
                occurrences[row].row, occurrences[row].start = <int32_t> row, rows[row].start
                for i in range(offsets[row], offsets[row + 1]):
                    occurrences[row].rest += max(amounts[i], 0)
            self._open(&whole, occurrences, n, 0)
        return self.nodes[0].n_children

    def explore(self, UtilitySearch root):
        """Search below the root's children until none is left."""
        cdef int64_t n = root.nodes[0].n_children, child
        with nogil:
            while (child := atomic_add(&self.goal.n_taken, 1)) < n:
                # With a fixed bar, the largest subtrees go first, so that the threads end together.
                self._descend(&root.nodes[0], child if self.goal.k else n - 1 - child, 0)
                self.control.step(1)

    def found(self):
        """The items of this thread's sets, and a line of size, count and utility each."""
        items, numbers = np.empty(self.n_found_items, np.int32), np.empty((self.n_found, 3), np.int64)
        cdef int32_t[::1] item_view = items
        cdef int64_t[:, ::1] number_view = numbers
        if self.n_found:
            memcpy(&item_view[0], self.found_items.data, self.n_found_items * sizeof(int32_t))
            memcpy(&number_view[0, 0], self.found_numbers.data, 3 * self.n_found * sizeof(int64_t))
        return items, numbers

    cdef int _descend(self, const Node *parent, int64_t position, int64_t depth) except -1 nogil:
        cdef const Child *child = <Child *> parent.children.data + position
        cdef int64_t i
        if merit(child.bound, depth + 2) < atomic_load(&self.goal.bar) or self.control.should_stop():
            return 0
        if self.steps > STEPS_BETWEEN_REPORTS:
            if atomic_add(&self.goal.steps_left, -self.steps) < 0:
                raise TooMuchWork
            if not self.goal.k and atomic_add(&self.goal.results_left, self.n_reported - self.n_found) < 0:
                raise LimitExceeded
            self.steps, self.n_reported = 0, self.n_found
        if depth + 2 == SIZES:
            raise TooMuchWork
        self.chosen[depth] = child.item
        self._open(
            parent, <Occurrence *> parent.occurrences.data + child.start, child.end - child.start, depth + 1)
        for i in range(self.nodes[depth + 1].n_children):
            self._descend(&self.nodes[depth + 1], i, depth + 1)
        return 0

    cdef int _open(
        self, const Node *parent, const Occurrence *occurrences, int64_t n, int64_t size
    ) except -1 nogil:
        """Judge the chosen `size` items with each further one, and make their node."""
        cdef int64_t n_seen = self._tally(parent, occurrences, n), n_kept = 0, i, bar
        cdef int64_t n_added = self.goal.max_size - size - 1
        cdef int32_t *seen = &self.seen[0]
        cdef int32_t item
        cdef Tally *tally
        cdef Greatest greatest
        cdef const uint8_t *linked = NULL
        if size and self.goal.has_links:
            linked = &self.goal.linked[self.chosen[size - 1], 0]
        memset(&greatest, 0, sizeof(Greatest))
        greatest.n = n_added
        self.nodes[size].n_children = 0
        for i in range(n_seen):
            item = seen[i]
            tally = self.tallies + item
            if tally.count < self.goal.min_count or (linked and not linked[item]):
                memset(tally, 0, sizeof(Tally))
                continue
            if size + 1 >= self.goal.min_size and merit(tally.utility, size + 1) >= atomic_load(&self.goal.bar):
                self._record(item, size)
            if 0 < n_added <= MOST_ADDED:
                offer(&greatest, tally.own)
            seen[n_kept] = item
            n_kept += 1
        n_seen, n_kept, bar = n_kept, 0, atomic_load(&self.goal.bar)
        for i in range(n_seen):
            tally = self.tallies + seen[i]
            if n_added <= MOST_ADDED:
                tally.bound = min(tally.bound, tally.gains + greatest.total)
            if n_added and merit(tally.bound, size + 2) >= bar:
                seen[n_kept] = seen[i]
                n_kept += 1
            else:
                memset(tally, 0, sizeof(Tally))
        if n_kept >= max(2, self.goal.min_size - size):
            sort_items(seen, n_kept)
            for i in range(n_kept):
                self.place_of[seen[i]] = <int32_t> i
            self._list_children(
                &self.nodes[size], self._project(parent, occurrences, n, n_kept, &self.nodes[size]), n_kept, size)
        for i in range(n_kept):
            memset(self.tallies + seen[i], 0, sizeof(Tally))
            self.place_of[seen[i]] = -1
        return 0

    cdef int64_t _tally(self, const Node *parent, const Occurrence *occurrences, int64_t n) noexcept nogil:
        cdef const Row *rows = <Row *> parent.rows.data
        cdef const int32_t *items = <int32_t *> parent.items.data
        cdef const int64_t *amounts = <int64_t *> parent.amounts.data
        cdef Tally *tallies = self.tallies
        cdef Tally *tally
        cdef int32_t *seen = &self.seen[0]
        cdef int64_t n_seen = 0, steps = STEPS_A_NODE + STEPS_A_ROW * n, k, i, prefix, bound, weight, end, amount
        for k in range(n):
            prefix, weight, end = occurrences[k].prefix, rows[occurrences[k].row].weight, rows[occurrences[k].row].end
            bound = max(prefix + occurrences[k].rest, 0)
            steps += end - occurrences[k].start
            for i in range(occurrences[k].start, end):
                tally, amount = tallies + items[i], amounts[i]
                seen[n_seen] = items[i]
                n_seen += tally.count == 0
                tally.count += weight
                tally.utility += prefix + amount
                tally.gains += max(prefix + amount, 0)
                tally.own += max(amount, 0)
                tally.bound += bound
        self.steps += steps + 2 * n_seen
        return n_seen

    cdef int64_t _project(
        self, const Node *parent, const Occurrence *occurrences, int64_t n, int64_t n_kept, Node *node
    ) except -1 nogil:
        """Copy the rows that have two or more of the kept items, and return their number."""
        cdef const Row *old_rows = <Row *> parent.rows.data
        cdef const int32_t *old_items = <int32_t *> parent.items.data
        cdef const int64_t *old_amounts = <int64_t *> parent.amounts.data
        cdef const int32_t *place_of = &self.place_of[0]
        cdef int64_t room = 1, n_rows = 0, start = 0, end, k, i, slot
        cdef const Row *old
        cdef Row *equal
        for k in range(n):
            room += old_rows[occurrences[k].row].end - occurrences[k].start
        self.steps += room + STEPS_A_ROW * n
        cdef Row *rows = <Row *> reserve(&node.rows, n * sizeof(Row))
        cdef int32_t *items = <int32_t *> reserve(&node.items, room * sizeof(int32_t))
        cdef int64_t *amounts = <int64_t *> reserve(&node.amounts, room * sizeof(int64_t))
        # Equal rows are common only among few items, and then a bit for each tells them exactly.
        cdef bint merges = n_kept <= 64 and n > 2
        cdef int bits = 2
        while merges and 1 << bits < 2 * n and bits <= n_kept:
            bits += 1
        cdef int32_t *slots = <int32_t *> reserve(&self.slots, sizeof(int32_t) << bits)
        cdef uint64_t *keys = <uint64_t *> reserve(&self.keys, n * sizeof(uint64_t))
        cdef uint64_t key
        memset(slots, 0, sizeof(int32_t) << bits)
        for k in range(n):
            old, end, key = old_rows + occurrences[k].row, start, 0
            for i in range(occurrences[k].start, old.end):
                items[end], amounts[end] = old_items[i], old_amounts[i]
                key |= <uint64_t> (place_of[old_items[i]] >= 0) << (place_of[old_items[i]] & 63)
                end += place_of[old_items[i]] >= 0
            if end - start < 2:
                continue
            if merges:
                slot = first_slot(key, bits)
                while slots[slot] and keys[slots[slot] - 1] != key:
                    slot = (slot + 1) & ((1 << bits) - 1)
                if slots[slot]:
                    equal = rows + slots[slot] - 1
                    equal.prefix += occurrences[k].prefix
                    equal.weight += old.weight
                    for i in range(end - start):
                        amounts[equal.start + i] += amounts[start + i]
                    continue
                slots[slot], keys[n_rows] = <int32_t> n_rows + 1, key
            rows[n_rows] = Row(occurrences[k].prefix, old.weight, <int32_t> start, <int32_t> end)
            n_rows, start = n_rows + 1, end
        return n_rows

    cdef int _list_children(self, Node *node, int64_t n_rows, int64_t n_kept, int64_t size) except -1 nogil:
        """The kept items whose subtrees are worth a search, the last first, with their occurrences."""
        cdef const Row *rows = <Row *> node.rows.data
        cdef const int32_t *items = <int32_t *> node.items.data
        cdef const int64_t *amounts = <int64_t *> node.amounts.data
        cdef Child *children = <Child *> reserve(&node.children, n_kept * sizeof(Child))
        cdef Tally *tallies = self.tallies
        cdef Tally *tally
        cdef int64_t n_added = self.goal.max_size - size - 1, n_occurrences = 0, row, i, rest
        cdef int64_t bar = atomic_load(&self.goal.bar)
        cdef Greatest greatest
        memset(&greatest, 0, sizeof(Greatest))
        greatest.n = n_added
        for i in range(n_kept):  # from here on, a count is of occurrences
            tallies[self.seen[i]].count = tallies[self.seen[i]].bound = 0
        for row in range(n_rows):
            rest = max(amounts[rows[row].end - 1], 0)
            for i in range(rows[row].end - 2, rows[row].start - 1, -1):
                tally = tallies + items[i]
                tally.count += 1
                tally.bound += max(rows[row].prefix + amounts[i] + rest, 0)
                rest += max(amounts[i], 0)
        # The last items have the most spent around them and the least below them, so they raise the
        # bar soonest.
        for i in range(n_kept - 1, -1, -1):
            tally = tallies + self.seen[i]
            if n_added <= MOST_ADDED:
                tally.bound = min(tally.bound, tally.gains + greatest.total)
                offer(&greatest, tally.own)
            if tally.count and merit(tally.bound, size + 2) >= bar:
                children[node.n_children] = Child(
                    tally.bound, self.seen[i], <int32_t> n_occurrences, <int32_t> (n_occurrences + tally.count))
                node.n_children += 1
                tally.count, n_occurrences = n_occurrences, n_occurrences + tally.count
            else:
                tally.count = -1
        cdef Occurrence *occurrences = <Occurrence *> reserve(&node.occurrences, n_occurrences * sizeof(Occurrence))
        for row in range(n_rows if n_occurrences else 0):
            rest = max(amounts[rows[row].end - 1], 0)
            for i in range(rows[row].end - 2, rows[row].start - 1, -1):
                tally = tallies + items[i]
                if tally.count >= 0:
                    occurrences[tally.count] = Occurrence(
                        rows[row].prefix + amounts[i], rest, <int32_t> row, <int32_t> i + 1)
                    tally.count += 1
                rest += max(amounts[i], 0)
        self.steps += 2 * rows[n_rows - 1].end if n_rows else 0
        return 0

    cdef int _record(self, int32_t item, int64_t size) except -1 nogil:
        cdef int32_t *items = <int32_t *> reserve(
            &self.found_items, (self.n_found_items + size + 1) * sizeof(int32_t)) + self.n_found_items
        cdef int64_t *numbers = <int64_t *> reserve(
            &self.found_numbers, 3 * (self.n_found + 1) * sizeof(int64_t)) + 3 * self.n_found
        memcpy(items, &self.chosen[0], size * sizeof(int32_t))
        items[size] = item
        numbers[0], numbers[1], numbers[2] = size + 1, self.tallies[item].count, self.tallies[item].utility
        self.n_found, self.n_found_items = self.n_found + 1, self.n_found_items + size + 1
        self.steps += STEPS_A_RESULT_ITEM * (size + 4)
        if self.goal.k:
            self.goal.raise_bar(merit(self.tallies[item].utility, size + 1))
        return 0
