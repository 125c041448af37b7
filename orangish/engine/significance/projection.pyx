"""The rows that hold part of a left side, with only the items that can still complete a rule.

An item is dropped when no longer rule with it could have enough rows, a high enough score, or
enough evidence.
"""

from libc.math cimport log
from libc.stdlib cimport free, qsort
from libc.string cimport memmove, memset

from orangish.engine.memory cimport resize
from orangish.engine.native cimport prefetch
from orangish.engine.significance.thresholds cimport are_apart, log_choose, may_be_left, may_be_right


cdef void release_side(SideItems *side) noexcept nogil:
    free(side.items)
    free(side.list_starts)
    free(side.row_lists)
    free(side.row_starts)
    free(side.entries)
    free(side.bitsets)


cdef void release(Projection *projection) noexcept nogil:
    free(projection.sizes)
    free(projection.customers)
    free(projection.rows_of_size)
    release_side(&projection.lefts)
    release_side(&projection.rights)


cdef int project(
    const Branch *branch, int64_t more_items, const Thresholds *thresholds, Counter *counter,
    Control control, Projection *child,
) except -1 nogil:
    """List the rows of each item that is left. Return whether `more_items` can still follow."""
    take_sizes(branch, child)
    weigh_rows(child, thresholds.shift, counter.row_evidence)

    narrow(branch, True, thresholds, counter, child)
    if child.rights.count == 0 or control.should_stop():
        return False
    narrow(branch, False, thresholds, counter, child)
    return child.lefts.count >= more_items and not control.should_stop()


cdef inline void fetch_ahead(const Branch *branch, const SideItems *side, int64_t i) noexcept nogil:
    """A branch's rows lie far apart, and on large data each would be a wait for the memory."""
    if i + 16 < branch.n_rows:
        prefetch(side.row_starts + branch.rows[i + 16])
        prefetch(side.entries + side.row_starts[branch.rows[i + 8]])
        prefetch(side.entries + side.row_starts[branch.rows[i + 8] + 1] - 1)


cdef int64_t tally(
    const Branch *branch, const SideItems *side, int64_t after, Counter *counter
) noexcept nogil:
    """Add up rows and their evidence for the items above `after`. Return how many were seen."""
    cdef Tally *tallies = counter.tallies
    cdef int32_t *seen = counter.seen
    cdef const int32_t *entries = side.entries
    cdef int64_t n_seen = 0, i, entry, first
    cdef int32_t item
    cdef double evidence
    for i in range(branch.n_rows):
        fetch_ahead(branch, side, i)
        evidence = counter.row_evidence[i]
        first = side.row_starts[branch.rows[i]]
        entry = side.row_starts[branch.rows[i] + 1]
        while entry > first and entries[entry - 1] > after:
            entry -= 1
            item = entries[entry]
            seen[n_seen] = item
            n_seen += tallies[item].count == 0
            tallies[item].count += 1
            tallies[item].evidence += evidence
    return n_seen


cdef int take_sizes(const Branch *branch, Projection *child) except -1 nogil:
    cdef int64_t n_sizes = branch.parent.sizes[branch.rows[branch.n_rows - 1]] + 1, i
    child.n_rows, child.words = branch.n_rows, 0
    resize(&child.sizes, branch.n_rows)
    resize(&child.rows_of_size, n_sizes)
    # There may be far more sizes than rows. Only a row's own and the one below are ever read.
    for i in range(branch.n_rows):
        child.sizes[i] = branch.parent.sizes[branch.rows[i]]
        child.rows_of_size[child.sizes[i]] = child.rows_of_size[child.sizes[i] - 1] = 0
    for i in range(branch.n_rows):
        child.rows_of_size[child.sizes[i]] += 1
    if branch.parent.customers:
        resize(&child.customers, branch.n_rows)
        for i in range(branch.n_rows):
            child.customers[i] = branch.parent.customers[branch.rows[i]]
    return 0


cdef void weigh_rows(const Projection *rows, int64_t shift, double *evidence) noexcept nogil:
    """Bound each row's share of `attainable_evidence`, by C(b + d, b) <= (1 + d) ** b."""
    cdef const int32_t *sizes = rows.sizes
    cdef int64_t i
    for i in range(rows.n_rows):
        if i and sizes[i] == sizes[i - 1]:
            evidence[i] = evidence[i - 1]
        else:
            evidence[i] = log(1 + rows.rows_of_size[sizes[i] - shift])


cdef double attainable_evidence(
    const Projection *rows, const int32_t *row_lists, int64_t n_listed, const Thresholds *thresholds
) noexcept nogil:
    """The most evidence for any test within these rows that has the item on either side.

    A group with b rows that hold both sides and d that hold neither has a tail of at least
    1 / C(b + d, b), as other rows only raise it, and the sum's tail is at least the product of
    the groups' tails. Both b and d can only fall as the left side grows.
    """
    if not thresholds.is_grouped:
        return log_choose(thresholds, rows.n_rows, n_listed)
    cdef double evidence = 0
    cdef int64_t first = 0, end, both = 0, neither
    cdef int32_t size = -1
    while first < n_listed:
        neither = -both if rows.sizes[row_lists[first]] == size + 1 else 0
        size = rows.sizes[row_lists[first]]
        neither += rows.rows_of_size[size - thresholds.shift]
        end = first
        while end < n_listed and rows.sizes[row_lists[end]] == size:
            end += 1
        both = end - first
        if not thresholds.shift:
            neither = rows.rows_of_size[size] - both
        evidence += log_choose(thresholds, both + neither, both)
        first = end
    return evidence


cdef bint may_win_vote(
    const Projection *rows, const int32_t *row_lists, int64_t n_listed,
    const Thresholds *thresholds, double *by_customer,
) noexcept nogil:
    """As `attainable_evidence`, for the customers' vote.

    A customer gives at most minus the log of the right item's least rate in their rows with both
    sides, and that rate is at least one in the rows of the group.
    """
    cdef double evidence = 0, own = 0
    cdef int64_t i = 0, n_seen
    cdef int32_t size = -1, customer
    while i < n_listed and evidence < thresholds.least_evidence:
        if rows.sizes[row_lists[i]] != size:
            size = rows.sizes[row_lists[i]]
            own = log(rows.rows_of_size[size] + thresholds.shift * rows.rows_of_size[size - 1])
        customer = rows.customers[row_lists[i]]
        evidence += max(own - by_customer[customer], 0)
        by_customer[customer] = max(own, by_customer[customer])
        i += 1
    n_seen = i
    for i in range(n_seen):
        by_customer[rows.customers[row_lists[i]]] = 0
    return evidence >= thresholds.least_evidence


cdef int ascending(const void *one, const void *other) noexcept nogil:
    cdef int64_t a = (<const int64_t *> one)[0], b = (<const int64_t *> other)[0]
    return (a > b) - (a < b)


cdef int narrow(
    const Branch *branch, bint right, const Thresholds *thresholds, Counter *counter, Projection *child
) except -1 nogil:
    """Choose the child's items for one side, and list the rows of each."""
    cdef const SideItems *source = &branch.parent.rights if right else &branch.parent.lefts
    cdef SideItems *side = &child.rights if right else &child.lefts
    cdef int64_t after = -1 if right else branch.position  # so each left side comes up once
    cdef int64_t i, count, n_chosen = 0, n_entries = 0
    cdef int32_t old, item
    for i in range(tally(branch, source, after, counter)):
        old = counter.seen[i]
        item, count = source.items[old], counter.tallies[old].count
        if (
            counter.tallies[old].evidence >= thresholds.least_evidence
            and (not right or branch.item < 0 or are_apart(thresholds, branch.item, item))
            and (may_be_right(thresholds, item, count) if right else may_be_left(thresholds, count))
        ):
            counter.ranked[n_chosen] = count << 32 | old
            n_chosen += 1
            n_entries += count
        counter.tallies[old] = Tally(0, 0)
    side.count = n_chosen
    if n_chosen == 0:
        return 0

    if not right:  # rare items first: their projections are small, and rule out the most
        qsort(counter.ranked, n_chosen, sizeof(int64_t), ascending)
    resize(&side.items, n_chosen)
    resize(&side.list_starts, n_chosen + 1)
    resize(&side.row_lists, n_entries)
    list_by_item(branch, source, after, counter, side)
    drop_hopeless(child, side, thresholds, counter)
    return 0


cdef void list_by_item(
    const Branch *branch, const SideItems *source, int64_t after, Counter *counter, SideItems *side
) noexcept nogil:
    # Meanwhile a chosen item's tally is 1 more than where its next row goes.
    cdef Tally *tallies = counter.tallies
    cdef int64_t i, entry, first
    cdef int32_t old
    side.list_starts[0] = 0
    for i in range(side.count):
        old = <int32_t> counter.ranked[i]
        side.items[i] = source.items[old]
        side.list_starts[i + 1] = side.list_starts[i] + (counter.ranked[i] >> 32)
        tallies[old].count = side.list_starts[i] + 1
    for i in range(branch.n_rows):
        fetch_ahead(branch, source, i)
        first = source.row_starts[branch.rows[i]]
        entry = source.row_starts[branch.rows[i] + 1]
        while entry > first and source.entries[entry - 1] > after:
            entry -= 1
            old = source.entries[entry]
            if tallies[old].count:
                side.row_lists[tallies[old].count - 1] = <int32_t> i
                tallies[old].count += 1
    for i in range(side.count):
        tallies[<int32_t> counter.ranked[i]].count = 0


cdef void drop_hopeless(
    const Projection *rows, SideItems *side, const Thresholds *thresholds, Counter *counter
) noexcept nogil:
    cdef int64_t i, kept = 0, first = 0, length, start
    cdef const int32_t *own
    for i in range(side.count):
        length = side.list_starts[i + 1] - first
        own = side.row_lists + first
        if attainable_evidence(rows, own, length, thresholds) >= thresholds.least_evidence and (
            not rows.customers
            or may_win_vote(rows, own, length, thresholds, counter.customer_evidence)
        ):
            start = side.list_starts[kept]
            memmove(side.row_lists + start, side.row_lists + first, length * sizeof(int32_t))
            side.items[kept] = side.items[i]
            kept += 1
            side.list_starts[kept] = start + length
        first += length
    side.count = kept


cdef int list_by_row(SideItems *side, int64_t n_rows) except -1 nogil:
    cdef int64_t n_entries = side.list_starts[side.count], item, i
    resize(&side.row_starts, n_rows + 2)
    resize(&side.entries, n_entries)
    cdef int64_t *starts = side.row_starts
    memset(starts, 0, (n_rows + 2) * sizeof(int64_t))
    for i in range(n_entries):
        starts[side.row_lists[i] + 2] += 1
    for i in range(n_rows):
        starts[i + 2] += starts[i + 1]
    # Filling a row moves `starts[row + 1]` from the row's start to its end.
    for item in range(side.count):
        for i in range(side.list_starts[item], side.list_starts[item + 1]):
            side.entries[starts[side.row_lists[i] + 1]] = <int32_t> item
            starts[side.row_lists[i] + 1] += 1
    return 0
