from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.control cimport Control
from orangish.engine.significance.thresholds cimport Thresholds


# The items that are still of use on one side of a rule. They are numbered afresh, from 0.
cdef struct SideItems:
    int64_t count
    int32_t *items
    # Each item's list of rows, the rows with the fewest items first.
    int64_t *list_starts
    int32_t *row_lists
    # Each row's items, ascending.
    int64_t *row_starts
    int32_t *entries
    # In a dense projection, each item's rows are a bitset, and `list_starts` only counts them.
    uint64_t *bitsets


# The rows that hold some items, smallest first. They too are numbered afresh.
cdef struct Projection:
    int64_t n_rows
    int64_t words  # of a bitset; 0 unless dense
    int32_t *sizes
    int32_t *rows_of_size
    SideItems lefts
    SideItems rights
    int32_t *customers  # by row; NULL if there is no vote


# The rows of a projection that hold `item`, which is `position` among its lefts.
cdef struct Branch:
    const Projection *parent
    const int32_t *rows
    const uint64_t *bitset  # in place of `rows`, if the parent is dense
    int64_t n_rows
    int32_t item
    int64_t position


cdef struct Tally:
    int64_t count
    double evidence


# One thread's scratch space. Tallies are zero between uses.
cdef struct Counter:
    double *row_evidence
    Tally *tallies
    int32_t *seen
    int64_t *ranked
    double *customer_evidence  # zero between uses


cdef inline Branch branch_of(const Projection *parent, int64_t position) noexcept nogil:
    cdef const int64_t *starts = parent.lefts.list_starts + position
    cdef Branch branch = Branch(
        parent, NULL, NULL, starts[1] - starts[0], parent.lefts.items[position], position)
    if parent.words:
        branch.bitset = parent.lefts.bitsets + position * parent.words
    else:
        branch.rows = parent.lefts.row_lists + starts[0]
    return branch


cdef int64_t tally(
    const Branch *branch, const SideItems *side, int64_t after, Counter *counter) noexcept nogil
cdef int project(
    const Branch *branch, int64_t more_items, const Thresholds *thresholds, Counter *counter,
    Control control, Projection *child) except -1 nogil
cdef int list_by_row(SideItems *side, int64_t n_rows) except -1 nogil
cdef void release(Projection *projection) noexcept nogil
