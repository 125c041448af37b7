"""Stores a projection's rows: as lists while they are sparse, as bitsets once that is cheaper.

A row with fewer than two columns adds to no further count, so it is left out. Rows are short and
of unpredictable length, so loops run over many rows' cells at once and keep running totals.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from orangish.engine.itemsets.bitsets cimport MaskRow, bitsets_from_lists, bitsets_from_masks
from orangish.engine.memory cimport reserve, sort_items
from orangish.engine.itemsets.projection cimport (
    CELLS, COLUMN_STARTS, MASKS, OCCURRENCE_WEIGHTS, OCCURRENCES, OFFSETS, RUNNING, SPARE_CELLS,
    WEIGHTS, Occurrence)

cdef enum:
    ROWS_PER_BLOCK = 128


cdef int fill(Workspace *space, Projection *node, Rows source, Control control) except -1 nogil:
    """Give `node` the rows of `source`, whose cells are what its columns have as their source."""
    if node.n_columns <= 64:
        return bitsets_from_masks(space, node, store_masks(space, node, source, control))
    store_lists(space, node, source, control)
    if bitsets_pay(node):
        return bitsets_from_lists(node)
    return index_occurrences(node, space.keeps_earlier, control)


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
            n_rows += mask & (mask - 1) != 0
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
    return 0.5 * node.n_columns * node.n_columns * (6 + n_bits / 128.0) < as_lists


cdef int index_occurrences(Projection *node, bint whole_rows, Control control) except -1 nogil:
    """List each column's rows: whole, or else only the later columns, where there are any."""
    cdef Rows rows = node.rows
    cdef int64_t row, cell, first, end, place, n_cells = rows.offsets[rows.n]
    cdef int32_t i
    cdef int64_t *starts = <int64_t *> reserve(
        &node.memory[<int> COLUMN_STARTS], (node.n_columns + 2) * 8)
    memset(starts, 0, (node.n_columns + 2) * 8)
    for cell in range(n_cells):
        starts[rows.cells[cell] + 2] += 1
    for row in range(0 if whole_rows else rows.n):
        if node.depth == 0 and not control.should_stop():  # projecting keeps rows in order
            sort_items(rows.cells + rows.offsets[row], rows.offsets[row + 1] - rows.offsets[row])
        starts[rows.cells[rows.offsets[row + 1] - 1] + 2] -= 1
    for i in range(node.n_columns):
        starts[i + 2] += starts[i + 1]

    n_cells, node.column_starts = starts[node.n_columns + 1], starts
    node.occurrences = <Occurrence *> reserve(
        &node.memory[<int> OCCURRENCES], n_cells * sizeof(Occurrence))
    if rows.weights:
        node.occurrence_weights = <int64_t *> reserve(
            &node.memory[<int> OCCURRENCE_WEIGHTS], n_cells * 8)
    for row in range(rows.n):
        if control.should_stop():
            break
        end = rows.offsets[row + 1]
        for cell in range(rows.offsets[row], end - (not whole_rows)):
            place = starts[rows.cells[cell] + 1]
            starts[rows.cells[cell] + 1] += 1
            first = rows.offsets[row] if whole_rows else cell + 1
            node.occurrences[place] = Occurrence(rows.cells + first, <int32_t> (end - first))
            if rows.weights:
                node.occurrence_weights[place] = rows.weights[row]
    return 0
