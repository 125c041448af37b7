from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from orangish.engine.control cimport Control
from orangish.engine.memory cimport Buffer

cdef enum:
    N_BUFFERS = 12
    SPARE_CELLS = 16  # cells are copied this many at a time, so arrays of them end with that slack
    ROWS_PER_POLL = 1 << 14


cdef struct Column:
    int32_t item
    int32_t source  # its column in the parent
    int64_t count
    uint64_t *bits  # in the bitset form


# Row i is cells[offsets[i]:offsets[i + 1]].
cdef struct Rows:
    int64_t n
    int64_t *offsets
    int32_t *cells
    int64_t *weights  # NULL if all are 1


# A row that holds a column, as the cells that the column's branch has to count.
cdef packed struct Occurrence:
    int32_t *cells
    int32_t size


# The rows that hold an itemset, cut down to the items that can still extend it.
cdef struct Projection:
    Projection *parent
    int32_t depth
    int32_t item  # the one that the parent was projected on
    int64_t total  # the itemset's count

    Column *columns  # items in enough of the rows, but not in all
    int32_t n_columns
    int32_t n_earlier  # columns that came before the branch's own, when those are kept
    int32_t *perfect  # items in all of the rows
    int32_t n_perfect
    int32_t n_items  # of the whole itemset, where a search lists them in SORTED_ITEMS

    # The bitset form, if there are words. Each row of word i weighs 1 << shifts[i].
    # Without shifts, a word holds the degrees of two rows in place of bits.
    int64_t n_words
    uint64_t *shifts
    int64_t merge_after  # the workspace's `intersections` at which merging equal rows pays

    # The list form: rows of columns, and each column's occurrences.
    Rows rows
    int64_t *column_starts
    Occurrence *occurrences
    int64_t *occurrence_weights

    Buffer memory[N_BUFFERS]


# One thread's scratch memory and settings.
cdef struct Workspace:
    int64_t min_count
    bint keeps_earlier  # a child has the columns before its own too, not only those after
    bint only_closure  # and of those, all that matters is whether they become perfect
    const uint16_t *groups  # by item
    int n_threads  # that may help to store rows; 0 but for the root
    int64_t intersections
    Rows gathered  # the occurrences of the branch last counted, side by side

    int64_t *tally  # by column; all zero between calls
    uint64_t *column_bit  # likewise
    int32_t *new_column  # by column; all -1 between calls
    int32_t *frequent
    Buffer memory[N_BUFFERS]


# Where arrays live in `Projection.memory` and `Workspace.memory`. Both have rows.
cdef enum:
    OFFSETS, CELLS, WEIGHTS
    COLUMNS, PERFECT, BITS, SHIFTS, COLUMN_STARTS, OCCURRENCES, OCCURRENCE_WEIGHTS, SORTED_ITEMS

cdef enum:
    TALLY = WEIGHTS + 1
    COLUMN_BIT, NEW_COLUMN, FREQUENT, MASKS, PLANES, SLOTS, PIVOT, RUNNING


cdef int open_workspace(Workspace *space, int64_t n_columns) except -1 nogil
cdef void close_workspace(Workspace *space) noexcept nogil
cdef void close_projection(Projection *node) noexcept nogil

cdef int count_table(
    Workspace *space, Projection *root, Rows table, const uint8_t[::1] allowed, Control control
) except -1 nogil
cdef int count_degrees(
    Workspace *space, Projection *root, const int32_t[:, ::1] lines, int64_t total,
    const uint8_t[::1] allowed,
) except -1 nogil
cdef int count_branch(
    Workspace *space, Projection *parent, int32_t branch, uint16_t barred_groups, Projection *child
) except -1 nogil
