"""Stores a projection's rows: as lists while they are sparse, as bitsets once that is cheaper.

A row with fewer than two columns adds to no further count, so it is left out. Rows are short and
of unpredictable length, so loops run over many rows' cells at once and keep running totals.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from orangish.common.parts cimport MOST_PARTS, in_parts
from orangish.engine.itemsets.bitsets cimport (
    MaskRow, bitsets_from_lists, bitsets_from_masks, counts_further)
from orangish.engine.memory cimport reserve, sort_items
from orangish.engine.itemsets.projection cimport (
    CELLS, COLUMN_STARTS, MASKS, OCCURRENCE_WEIGHTS, OCCURRENCES, OFFSETS, RUNNING, SPARE_CELLS,
    WEIGHTS, Occurrence)

cdef enum:
    ROWS_PER_BLOCK = 128
    CELLS_PER_PART = 1 << 15


cdef int fill(Workspace *space, Projection *node, Rows source, Control control) except -1 nogil:
    """Give `node` the rows of `source`, whose cells are what its columns have as their source."""
    if node.n_columns <= 64:
        return bitsets_from_masks(space, node, store_masks(space, node, source, control))
    store_lists(space, node, source, control)
    if bitsets_pay(node):
        return bitsets_from_lists(node)
    return index_occurrences(space, node, control)


cdef int64_t store_masks(
    Workspace *space, Projection *node, Rows source, Control control
) except -1 nogil:
    cdef MaskRow *masks = <MaskRow *> reserve(&space.memory[<int> MASKS], source.n * sizeof(MaskRow))
    cdef uint64_t *column_bit = space.column_bit
    cdef uint64_t *running
    cdef uint64_t mask
    cdef int64_t i, row, first = 0, end, start, n_cells, n_rows = 0
    for i in range(node.n_columns):
        column_bit[node.columns[i].source] = (<uint64_t> 1) << i
    while first < source.n and not control.should_stop():
        end, start = min(first + ROWS_PER_BLOCK, source.n), source.offsets[first]
        n_cells = source.offsets[end] - start
        running = <uint64_t *> reserve(&space.memory[<int> RUNNING], (n_cells + 1) * 8)
        running[0] = mask = 0
        for i in range(n_cells):
            mask ^= column_bit[source.cells[start + i]]
            running[i + 1] = mask
        for row in range(first, end):
            mask = running[source.offsets[row + 1] - start] ^ running[source.offsets[row] - start]
            masks[n_rows] = MaskRow(mask, source.weights[row] if source.weights else 1)
            # A row with no weight must go, or merging would take columns from the others.
            n_rows += counts_further(node, mask) & (masks[n_rows].weight != 0)
        first = end
    for i in range(node.n_columns):
        column_bit[node.columns[i].source] = 0
    return n_rows


cdef int store_lists(
    Workspace *space, Projection *node, Rows source, Control control
) except -1 nogil:
    cdef Rows *rows = &node.rows
    cdef int32_t *new_column = space.new_column
    cdef int64_t first = 0, i
    rows[0] = Rows(
        0,
        <int64_t *> reserve(&node.memory[<int> OFFSETS], (source.n + 1) * 8),
        <int32_t *> reserve(&node.memory[<int> CELLS], (source.offsets[source.n] + SPARE_CELLS) * 4),
        NULL,
    )
    rows.offsets[0] = 0
    if source.weights:
        rows.weights = <int64_t *> reserve(&node.memory[<int> WEIGHTS], source.n * 8)
    for i in range(node.n_columns):
        new_column[node.columns[i].source] = <int32_t> i
    while first < source.n and not control.should_stop():
        store_block(space, rows, source, first, min(first + ROWS_PER_BLOCK, source.n))
        first += ROWS_PER_BLOCK
    for i in range(node.n_columns):
        new_column[node.columns[i].source] = -1
    return 0


cdef inline int store_block(
    Workspace *space, Rows *rows, Rows source, int64_t first, int64_t end
) except -1 nogil:
    cdef int64_t start = source.offsets[first], n_cells = source.offsets[end] - start
    cdef int64_t *running = <int64_t *> reserve(
        &space.memory[<int> RUNNING], (n_cells + 1) * 8 + (n_cells + SPARE_CELLS) * 4)
    cdef int32_t *kept = <int32_t *> (running + n_cells + 1)
    cdef const int32_t *new_column = space.new_column
    cdef int64_t i, row, size, copied, n_kept = 0, n_rows = rows.n, used = rows.offsets[rows.n]
    cdef int32_t column
    running[0] = 0
    for i in range(n_cells):
        column = kept[n_kept] = new_column[source.cells[start + i]]
        n_kept += column >= 0
        running[i + 1] = n_kept
    for row in range(first, end):
        i = running[source.offsets[row] - start]
        size, copied = running[source.offsets[row + 1] - start] - i, 0
        while True:
            memcpy(rows.cells + used + copied, kept + i + copied, SPARE_CELLS * 4)
            copied += SPARE_CELLS
            if copied >= size:
                break
        used += size * (size > 1)
        rows.offsets[n_rows + 1] = used
        if source.weights:
            rows.weights[n_rows] = source.weights[row]
        n_rows += size > 1
    rows.n = n_rows
    return 0


cdef bint bitsets_pay(Projection *node) noexcept nogil:
    """Compare rough costs, in nanoseconds, of counting all pairs of columns in each form."""
    cdef Rows rows = node.rows
    cdef double size, as_lists = 0
    cdef int64_t row, n_bits = 0
    cdef uint64_t weight
    for row in range(rows.n):
        size = rows.offsets[row + 1] - rows.offsets[row]
        as_lists += size * (size + 20)
        weight = rows.weights[row] if rows.weights else 1
        while weight:
            n_bits += 1
            weight &= weight - 1
    return node.n_columns * node.n_columns * (6 + n_bits / 128.0) < as_lists


cdef struct Part:  # some of a projection's rows, on their way into its index
    Rows rows
    int64_t *places  # by column: at first its number of occurrences, then where the next one goes


cdef struct Indexing:
    Projection *node
    bint whole_rows
    void *control
    Part parts[MOST_PARTS]


cdef void count_occurrences(void *context, int number) noexcept nogil:
    cdef Indexing *job = <Indexing *> context
    cdef Rows rows = job.parts[number].rows
    cdef int64_t *counts = job.parts[number].places
    cdef int64_t row, cell
    memset(counts, 0, job.node.n_columns * 8)
    for cell in range(rows.offsets[0], rows.offsets[rows.n]):
        counts[rows.cells[cell]] += 1
    for row in range(0 if job.whole_rows else rows.n):
        # Projecting keeps rows in order, so only the root's need sorting.
        if job.node.depth == 0 and not (<Control> job.control).should_stop():
            sort_items(rows.cells + rows.offsets[row], rows.offsets[row + 1] - rows.offsets[row])
        counts[rows.cells[rows.offsets[row + 1] - 1]] -= 1


cdef void write_occurrences(void *context, int number) noexcept nogil:
    cdef Indexing *job = <Indexing *> context
    cdef Rows rows = job.parts[number].rows
    cdef int64_t *places = job.parts[number].places
    cdef Occurrence *occurrences = job.node.occurrences
    cdef bint whole_rows = job.whole_rows
    cdef int64_t row, cell, first, end, place
    for row in range(rows.n):
        if (<Control> job.control).should_stop():
            break
        end = rows.offsets[row + 1]
        for cell in range(rows.offsets[row], end - (not whole_rows)):
            place = places[rows.cells[cell]]
            places[rows.cells[cell]] = place + 1
            first = rows.offsets[row] if whole_rows else cell + 1
            occurrences[place] = Occurrence(rows.cells + first, <int32_t> (end - first))
            if rows.weights:
                job.node.occurrence_weights[place] = rows.weights[row]


cdef int index_occurrences(Workspace *space, Projection *node, Control control) except -1 nogil:
    """List each column's rows: whole, or else only the later columns, where there are any."""
    cdef Indexing job
    cdef Rows rows = node.rows
    cdef int64_t column, count, first, end, n_cells = 0
    cdef int part, n_parts = max(min(space.n_threads, rows.offsets[rows.n] // CELLS_PER_PART), 1)
    cdef int64_t *starts = <int64_t *> reserve(
        &node.memory[<int> COLUMN_STARTS], (n_parts + 1) * (node.n_columns + 8) * 8)
    job.node, job.whole_rows, job.control = node, space.keeps_earlier, <void *> control
    for part in range(n_parts):
        first, end = rows.n * part // n_parts, rows.n * (part + 1) // n_parts
        job.parts[part].rows = Rows(end - first, rows.offsets + first, rows.cells, NULL)
        if rows.weights:
            job.parts[part].rows.weights = rows.weights + first
        job.parts[part].places = starts + (part + 1) * (node.n_columns + 8)
    in_parts(count_occurrences, &job, n_parts)
    for column in range(node.n_columns):
        starts[column] = n_cells
        for part in range(n_parts):
            count, job.parts[part].places[column] = job.parts[part].places[column], n_cells
            n_cells += count
    starts[node.n_columns], node.column_starts = n_cells, starts
    node.occurrences = <Occurrence *> reserve(
        &node.memory[<int> OCCURRENCES], n_cells * sizeof(Occurrence))
    if rows.weights:
        node.occurrence_weights = <int64_t *> reserve(
            &node.memory[<int> OCCURRENCE_WEIGHTS], n_cells * 8)
    in_parts(write_occurrences, &job, n_parts)
    return 0
