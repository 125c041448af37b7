"""The bitset form of a projection.

Equal rows are merged into one with a greater weight. So that counting stays a popcount, a row is
entered once for each binary digit of its weight, in a run of words (a plane) kept for that digit.
"""

from libc.stdint cimport INT64_MAX, uintptr_t
from libc.string cimport memset

from orangish.engine.memory cimport reserve
from orangish.engine.native cimport lowest_bit, transpose
from orangish.engine.itemsets.projection cimport BITS, MASKS, PLANES, SHIFTS, SLOTS, Rows

cdef enum:
    FEWEST_ROWS_TO_MERGE = 192  # fewer would only spread over more planes
    FEWEST_ROWS_TO_TRANSPOSE = 24  # for fewer, setting bits one by one is quicker


cdef uint64_t *reserve_bits(Projection *node, int64_t n_columns) except NULL nogil:
    """Room for some bitsets, starting on a cache line, as vector loads prefer."""
    cdef void *start = reserve(&node.memory[<int> BITS], n_columns * node.n_words * 8 + 64)
    return <uint64_t *> ((<uintptr_t> start + 63) & ~(<uintptr_t> 63))


cdef inline int64_t in_whole_vectors(int64_t n_words) noexcept nogil:
    return max(n_words, 1) if n_words <= 3 else (n_words + 7) & ~7


cdef inline void tally_planes(int64_t *plane_sizes, uint64_t weight) noexcept nogil:
    while weight:
        plane_sizes[lowest_bit(weight)] += 1
        weight &= weight - 1


cdef int lay_out_planes(Projection *node, int64_t *planes) except -1 nogil:
    """Turn the 64 planes' numbers of rows into their first rows, and give `node` empty bitsets."""
    cdef int64_t plane, word, size, used = 0
    cdef uint64_t *bits
    for plane in range(64):
        used += (planes[plane] + 63) >> 6
    node.n_words = in_whole_vectors(used)
    node.shifts = <uint64_t *> reserve(&node.memory[<int> SHIFTS], node.n_words * 8)
    memset(node.shifts, 0, node.n_words * 8)
    used = 0
    for plane in range(64):
        size, planes[plane] = (planes[plane] + 63) >> 6, used * 64
        for word in range(used, used + size):
            node.shifts[word] = plane
        used += size
    bits = reserve_bits(node, node.n_columns)
    memset(bits, 0, node.n_columns * node.n_words * 8)
    for word in range(node.n_columns):
        node.columns[word].bits = bits + word * node.n_words
    return 0


cdef int64_t merge_masks(
    Workspace *space, MaskRow *rows, int64_t n_rows, int n_ignored
) except -1 nogil:
    """Rows that differ only in their first few columns merge too, and keep those that all have.

    That is LCM's database reduction (Uno, Kiyomi and Arimura, 2004). It suits the earlier columns
    of closed sets: the rows of a later set all hold one just if the merged rows do.
    """
    cdef int bits = 8
    while (<int64_t> 1) << bits < 2 * n_rows:
        bits += 1
    cdef uint64_t key, slot, n_slots = (<uint64_t> 1) << bits
    cdef int64_t *slots = <int64_t *> reserve(&space.memory[<int> SLOTS], n_slots * 8)
    cdef int64_t i, n_merged = 0
    memset(slots, 0, n_slots * 8)
    for i in range(n_rows):
        key = rows[i].mask >> n_ignored
        slot = ((key ^ key >> 31) * 0x9E3779B97F4A7C15ULL) >> (64 - bits)
        while slots[slot] and rows[slots[slot] - 1].mask >> n_ignored != key:
            slot = (slot + 1) & (n_slots - 1)
        if slots[slot]:
            rows[slots[slot] - 1].weight += rows[i].weight
            rows[slots[slot] - 1].mask &= rows[i].mask
        else:
            rows[n_merged] = rows[i]
            n_merged += 1
            slots[slot] = n_merged
    return n_merged


cdef int bitsets_from_masks(Workspace *space, Projection *node, int64_t n_rows) except -1 nogil:
    """Make the bitsets from the workspace's mask rows."""
    cdef MaskRow *rows = <MaskRow *> space.memory[<int> MASKS].data
    cdef int64_t planes[64]
    cdef int64_t i, position, word
    cdef uint64_t weight, mask
    cdef uint64_t *blocks
    if n_rows >= FEWEST_ROWS_TO_MERGE:
        n_rows = merge_masks(space, rows, n_rows, node.n_earlier if space.only_closure else 0)
    memset(planes, 0, sizeof(planes))
    for i in range(n_rows):
        tally_planes(planes, rows[i].weight)
    lay_out_planes(node, planes)
    node.merge_after = INT64_MAX

    if n_rows < FEWEST_ROWS_TO_TRANSPOSE:
        for i in range(n_rows):
            weight = rows[i].weight
            while weight:
                position = next_position(planes, &weight)
                mask = rows[i].mask
                while mask:
                    set_bit(node.columns[lowest_bit(mask)].bits, position)
                    mask &= mask - 1
        return 0

    blocks = <uint64_t *> reserve(&space.memory[<int> PLANES], node.n_words * 64 * 8)
    memset(blocks, 0, node.n_words * 64 * 8)
    for i in range(n_rows):
        weight = rows[i].weight
        while weight:
            blocks[next_position(planes, &weight)] = rows[i].mask
    for word in range((planes[63] + 63) >> 6):
        transpose(blocks + word * 64)
        for i in range(node.n_columns):
            node.columns[i].bits[word] = blocks[word * 64 + i]
    return 0


cdef inline int64_t next_position(int64_t *planes, uint64_t *weight) noexcept nogil:
    """Take the lowest digit off a weight, and a free position in that digit's plane."""
    cdef int plane = lowest_bit(weight[0])
    weight[0] &= weight[0] - 1
    planes[plane] += 1
    return planes[plane] - 1


cdef inline void set_bit(uint64_t *bits, int64_t position) noexcept nogil:
    bits[position >> 6] |= (<uint64_t> 1) << (position & 63)


cdef int bitsets_from_lists(Projection *node) except -1 nogil:
    cdef int64_t planes[64]
    cdef Rows rows = node.rows
    cdef int64_t row, cell, position
    cdef uint64_t weight
    memset(planes, 0, sizeof(planes))
    for row in range(rows.n):
        tally_planes(planes, rows.weights[row] if rows.weights else 1)
    lay_out_planes(node, planes)
    node.merge_after = INT64_MAX
    for row in range(rows.n):
        weight = rows.weights[row] if rows.weights else 1
        while weight:
            position = next_position(planes, &weight)
            for cell in range(rows.offsets[row], rows.offsets[row + 1]):
                set_bit(node.columns[rows.cells[cell]].bits, position)
    return 0


cdef int merge_bitsets(Workspace *space, Projection *node) except -1 nogil:
    """Shorten the bitsets of at most 64 columns: drop the rows that are gone, merge equal ones."""
    cdef MaskRow *rows = <MaskRow *> reserve(
        &space.memory[<int> MASKS], node.n_words * 64 * sizeof(MaskRow))
    cdef uint64_t block[64]
    cdef int64_t word, i, n_rows = 0
    for word in range(node.n_words):
        for i in range(64):
            block[i] = node.columns[i].bits[word] if i < node.n_columns else 0
        transpose(block)
        for i in range(64):
            rows[n_rows] = MaskRow(block[i], (<int64_t> 1) << node.shifts[word])
            n_rows += counts_further(node, block[i])
    return bitsets_from_masks(space, node, n_rows)


cdef int drop_empty_words(Workspace *space, Projection *node, const uint64_t *rows) except -1 nogil:
    """Shorten bitsets that were cut from the parent's, if most words have none of `rows`."""
    cdef int64_t *kept = <int64_t *> reserve(&space.memory[<int> PLANES], node.n_words * 8)
    cdef int64_t i, word, n_kept = 0
    cdef uint64_t *bits
    for word in range(node.n_words):
        kept[n_kept] = word
        n_kept += rows[word] != 0
    if 2 * in_whole_vectors(n_kept) > node.n_words:
        return 0
    node.n_words = in_whole_vectors(n_kept)
    cdef uint64_t *shifts = <uint64_t *> reserve(&node.memory[<int> SHIFTS], node.n_words * 8)
    if node.shifts:
        for word in range(node.n_words):
            shifts[word] = node.shifts[kept[word]] if word < n_kept else 0
        node.shifts = shifts
    for i in range(node.n_columns):
        bits = node.columns[i].bits
        for word in range(node.n_words):
            bits[word] = bits[kept[word]] if word < n_kept else 0
    return 0
