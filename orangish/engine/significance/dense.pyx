"""Projections as bitsets, for dense rows that form one group, where counts are all that matters."""

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset

from orangish.engine.memory cimport resize
from orangish.engine.native cimport intersect
from orangish.engine.significance.thresholds cimport are_apart, log_choose, may_be_left, may_be_right
from orangish.engine.significance.projection cimport SideItems

# Bitsets do not shrink with the rows that are left, so they serve only the last few items.
cdef int64_t MOST_ITEMS_ON_BITSETS = 2
# Costs, in the time that it takes to count the bits of one word.
cdef double COST_OF_TALLY = 3, COST_OF_CALL = 16


cdef inline int64_t words_for(int64_t n_rows) noexcept nogil:
    return (n_rows + 63) // 64


cdef inline double mean_count(const SideItems *side) noexcept nogil:
    return <double> side.list_starts[side.count] / side.count


cdef bint bitsets_pay(const Projection *rows, int64_t more_items) noexcept nogil:
    cdef double rows_of_pair = mean_count(&rows.lefts) * mean_count(&rows.rights) / rows.n_rows
    return (
        more_items <= MOST_ITEMS_ON_BITSETS
        and COST_OF_CALL + words_for(rows.n_rows) < COST_OF_TALLY * rows_of_pair)


cdef int make_dense(Projection *rows) except -1 nogil:
    rows.words = words_for(rows.n_rows)
    set_bits(&rows.lefts, rows.words)
    set_bits(&rows.rights, rows.words)
    return 0


cdef int set_bits(SideItems *side, int64_t words) except -1 nogil:
    cdef int64_t item, i, row
    resize(&side.bitsets, side.count * words)
    memset(side.bitsets, 0, side.count * words * sizeof(uint64_t))
    for item in range(side.count):
        for i in range(side.list_starts[item], side.list_starts[item + 1]):
            row = side.row_lists[i]
            side.bitsets[item * words + (row >> 6)] |= (<uint64_t> 1) << (row & 63)
    return 0


cdef int project_dense(
    const Branch *branch, int64_t more_items, const Thresholds *thresholds, Projection *child
) except -1 nogil:
    """As `project`, for a branch of a dense projection."""
    child.n_rows, child.words = branch.n_rows, branch.parent.words
    narrow(branch, True, thresholds, &child.rights)
    if child.rights.count == 0:
        return False
    narrow(branch, False, thresholds, &child.lefts)
    return child.lefts.count >= more_items


cdef int narrow(
    const Branch *branch, bint right, const Thresholds *thresholds, SideItems *side
) except -1 nogil:
    cdef const SideItems *source = &branch.parent.rights if right else &branch.parent.lefts
    cdef int64_t words = branch.parent.words, old, count
    cdef int32_t item
    resize(&side.items, source.count)
    resize(&side.list_starts, source.count + 1)
    resize(&side.bitsets, source.count * words)
    side.count = side.list_starts[0] = 0
    for old in range(0 if right else branch.position + 1, source.count):
        item = source.items[old]
        count = intersect(
            side.bitsets + side.count * words, branch.bitset, source.bitsets + old * words, words)
        if (
            (not right or are_apart(thresholds, branch.item, item))
            and (may_be_right(thresholds, item, count) if right else may_be_left(thresholds, count))
            # The attainable evidence, as for any projection.
            and log_choose(thresholds, branch.n_rows, count) >= thresholds.least_evidence
        ):
            side.items[side.count] = item
            side.list_starts[side.count + 1] = side.list_starts[side.count] + count
            side.count += 1
    return 0
