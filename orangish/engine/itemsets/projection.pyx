"""Projections: for an itemset, the rows that hold it and the counts of its extensions.

Most projections are never searched, so this module only finds a projection's columns. A search may
reorder or drop those, and then have `projection_rows` store the rows.
"""

from libc.stdint cimport INT64_MAX
from libc.string cimport memcpy, memset

from orangish.engine.itemsets.bitsets cimport drop_empty_words, merge_bitsets, reserve_bits
from orangish.engine.memory cimport release, reserve, sort_items
from orangish.engine.native cimport intersect_degrees, intersect_weighted, prefetch

cdef enum:
    # Merging costs as much as some thousands of intersections, so it waits until they are spent.
    INTERSECTIONS_BEFORE_MERGE = 8000
    FEWEST_WORDS_TO_MERGE = 32
    FEWEST_COLUMNS_TO_SHORTEN = 12
    OCCURRENCES_AHEAD = 12


cdef int open_workspace(Workspace *space, int64_t n_columns) except -1 nogil:
    space.tally = <int64_t *> reserve(&space.memory[<int> TALLY], n_columns * 8)
    space.column_bit = <uint64_t *> reserve(&space.memory[<int> COLUMN_BIT], n_columns * 8)
    space.new_column = <int32_t *> reserve(&space.memory[<int> NEW_COLUMN], n_columns * 4)
    space.frequent = <int32_t *> reserve(&space.memory[<int> FREQUENT], (n_columns + 1) * 4)
    memset(space.tally, 0, n_columns * 8)
    memset(space.column_bit, 0, n_columns * 8)
    memset(space.new_column, -1, n_columns * 4)
    return 0


cdef void close_workspace(Workspace *space) noexcept nogil:
    cdef int i
    for i in range(N_BUFFERS):
        release(&space.memory[i])


cdef void close_projection(Projection *node) noexcept nogil:
    cdef int i
    for i in range(N_BUFFERS):
        release(&node.memory[i])


cdef inline int clear(Projection *node, int64_t total, int64_t most_columns) except -1 nogil:
    node.total = total
    node.n_columns = node.n_earlier = node.n_perfect = 0
    node.n_words = 0
    node.columns = <Column *> reserve(&node.memory[<int> COLUMNS], most_columns * sizeof(Column))
    node.perfect = <int32_t *> reserve(&node.memory[<int> PERFECT], most_columns * 4)
    return 0


cdef inline void add_frequent(Projection *node, Column column) noexcept nogil:
    if column.count == node.total:
        node.perfect[node.n_perfect] = column.item
        node.n_perfect += 1
    else:
        node.columns[node.n_columns] = column
        node.n_columns += 1


cdef inline void add_to_tally(int64_t *tally, Rows rows, int64_t first, int64_t end) noexcept nogil:
    cdef int64_t row, cell, weight
    if not rows.weights:
        for cell in range(rows.offsets[first], rows.offsets[end]):
            tally[rows.cells[cell]] += 1
        return
    for row in range(first, end):
        weight = rows.weights[row]
        for cell in range(rows.offsets[row], rows.offsets[row + 1]):
            tally[rows.cells[cell]] += weight


cdef int count_table(
    Workspace *space, Projection *root, Rows table, const uint8_t[::1] allowed, Control control
) except -1 nogil:
    """The projection on the empty set."""
    cdef int64_t row = 0, total = table.n
    cdef int32_t item
    while row < table.n and not control.should_stop():
        add_to_tally(space.tally, table, row, min(row + ROWS_PER_POLL, table.n))
        row += ROWS_PER_POLL
    if table.weights:
        total = 0
        for row in range(table.n):
            total += table.weights[row]
    clear(root, total, allowed.shape[0])
    for item in range(allowed.shape[0]):
        if allowed[item] and space.tally[item] >= space.min_count:
            add_frequent(root, Column(item, item, space.tally[item], NULL))
    return 0


cdef int count_degrees(
    Workspace *space, Projection *root, const int32_t[:, ::1] lines, int64_t total,
    const uint8_t[::1] allowed,
) except -1 nogil:
    """The same from a line of degrees for each item. Those lines are its stored rows too."""
    cdef int64_t row, count
    cdef int32_t item
    clear(root, total, allowed.shape[0])
    root.n_words, root.shifts, root.merge_after = lines.shape[1] // 2, NULL, INT64_MAX
    for item in range(allowed.shape[0]):
        count = 0
        for row in range(lines.shape[1]):
            count += lines[item, row]
        if allowed[item] and count >= space.min_count:
            add_frequent(root, Column(item, item, count, <uint64_t *> &lines[item, 0]))
    return 0


cdef int count_branch(
    Workspace *space, Projection *parent, int32_t branch, uint16_t barred_groups, Projection *child
) except -1 nogil:
    """Project on a column, without the items of some groups.

    Where earlier columns are kept, returns 0 as soon as one of them proves perfect; else 1.
    """
    child.parent, child.depth, child.item = parent, parent.depth + 1, parent.columns[branch].item
    if parent.n_words:
        return count_bitsets(space, parent, branch, barred_groups, child)
    return count_lists(space, parent, branch, barred_groups, child)


cdef inline int count_bitsets(
    Workspace *space, Projection *parent, int32_t branch, uint16_t barred_groups, Projection *child
) except -1 nogil:
    if space.intersections > parent.merge_after:
        merge_bitsets(space, parent)
    cdef int32_t source, first = 0 if space.keeps_earlier else branch + 1
    cdef int64_t count, n_words = parent.n_words
    cdef const uint64_t *own = parent.columns[branch].bits
    cdef Column *column
    clear(child, parent.columns[branch].count, parent.n_columns - first)
    child.n_words, child.shifts = n_words, parent.shifts
    cdef uint64_t *bits = reserve_bits(child, parent.n_columns - first)
    space.intersections += parent.n_columns - first
    for source in range(first, parent.n_columns):
        column = parent.columns + source
        if source == branch:
            child.n_earlier = child.n_columns
        elif not (barred_groups and space.groups[column.item] & barred_groups):
            if child.shifts:
                count = intersect_weighted(bits, own, column.bits, child.shifts, n_words)
            else:
                count = intersect_degrees(
                    <int32_t *> bits, <int32_t *> own, <int32_t *> column.bits, 2 * n_words)
            if count >= space.min_count:
                if count == child.total and source < branch:
                    return 0
                add_frequent(child, Column(column.item, source, count, bits))
                bits += n_words
    if child.n_columns >= FEWEST_COLUMNS_TO_SHORTEN and n_words > 8:
        drop_empty_words(space, child, own)
    child.merge_after = INT64_MAX
    if child.shifts and child.n_columns <= 64 and child.n_words >= FEWEST_WORDS_TO_MERGE:
        child.merge_after = space.intersections + INTERSECTIONS_BEFORE_MERGE
    return 1


cdef int gather(Workspace *space, Projection *parent, int32_t branch) except -1 nogil:
    """Copy a column's scattered occurrences together, so that later passes run straight through."""
    cdef int64_t first = parent.column_starts[branch]
    cdef int64_t i, copied, end = 0, n = parent.column_starts[branch + 1] - first
    cdef const Occurrence *occurrences = parent.occurrences + first
    cdef int64_t *offsets = <int64_t *> reserve(&space.memory[<int> OFFSETS], (n + 1) * 8)
    offsets[0] = 0
    for i in range(n):
        end += occurrences[i].size
        offsets[i + 1] = end
    cdef int32_t *cells = <int32_t *> reserve(&space.memory[<int> CELLS], (end + SPARE_CELLS) * 4)
    for i in range(n):
        prefetch(occurrences[min(i + OCCURRENCES_AHEAD, n - 1)].cells)
        prefetch(occurrences[min(i + OCCURRENCES_AHEAD, n - 1)].cells + SPARE_CELLS - 1)
        copied = 0
        while copied < occurrences[i].size:
            memcpy(cells + offsets[i] + copied, occurrences[i].cells + copied, SPARE_CELLS * 4)
            copied += SPARE_CELLS
    space.gathered = Rows(n, offsets, cells, NULL)
    if parent.rows.weights:
        space.gathered.weights = parent.occurrence_weights + first
    return 0


cdef inline int32_t find_frequent(Workspace *space, int32_t first, int32_t end) noexcept nogil:
    """Tally the gathered cells, whose columns lie in a range. Lists the frequent ones, ascending."""
    cdef Rows rows = space.gathered
    cdef int64_t *tally = space.tally
    cdef int32_t *frequent = space.frequent
    cdef int64_t i, count, min_count = space.min_count, n_cells = rows.offsets[rows.n]
    cdef int32_t column, n = 0
    if 2 * (end - first) < n_cells:
        add_to_tally(tally, rows, 0, rows.n)
    else:  # most columns are not met, so each is listed as it becomes frequent
        n = tally_and_list(tally, rows, min_count, frequent)
        if n <= 64 or 100 * <int64_t> n < end - first:
            sort_items(frequent, n)
            return n
        n = 0
    for column in range(first, end):
        frequent[n] = column
        n += tally[column] >= min_count
    return n


cdef inline int32_t tally_and_list(
    int64_t *tally, Rows rows, int64_t min_count, int32_t *frequent
) noexcept nogil:
    cdef int64_t row, cell, count
    cdef int32_t n = 0
    if not rows.weights:
        for cell in range(rows.offsets[rows.n]):
            count = tally[rows.cells[cell]] = tally[rows.cells[cell]] + 1
            if count == min_count:
                frequent[n], n = rows.cells[cell], n + 1
        return n
    for row in range(rows.n):
        for cell in range(rows.offsets[row], rows.offsets[row + 1]):
            count = tally[rows.cells[cell]]
            tally[rows.cells[cell]] = count + rows.weights[row]
            if count < min_count <= count + rows.weights[row]:
                frequent[n], n = rows.cells[cell], n + 1
    return n


cdef inline void clear_tally(Workspace *space, int32_t first, int32_t end) noexcept nogil:
    cdef int64_t *tally = space.tally
    cdef const int32_t *cells = space.gathered.cells
    cdef int64_t cell, n_cells = space.gathered.offsets[space.gathered.n]
    if end - first < 4 * n_cells:
        memset(tally + first, 0, (end - first) * 8)
        return
    for cell in range(n_cells):
        tally[cells[cell]] = 0


cdef int count_lists(
    Workspace *space, Projection *parent, int32_t branch, uint16_t barred_groups, Projection *child
) except -1 nogil:
    cdef int32_t i, source, n_frequent, first = 0 if space.keeps_earlier else branch
    cdef int64_t count
    cdef bint is_new = True
    gather(space, parent, branch)
    n_frequent = find_frequent(space, first, parent.n_columns)
    clear(child, parent.columns[branch].count, n_frequent)
    for i in range(n_frequent):
        source = space.frequent[i]
        count = space.tally[source]
        if source == branch:
            continue
        if not (barred_groups and space.groups[parent.columns[source].item] & barred_groups):
            add_frequent(child, Column(parent.columns[source].item, source, count, NULL))
        if source < branch:
            child.n_earlier = child.n_columns
            is_new &= count < child.total
    clear_tally(space, first, parent.n_columns)
    return is_new
