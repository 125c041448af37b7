# Checked, reusable memory for code that runs without the GIL.

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.stdlib cimport free, qsort, realloc
from libc.string cimport memcpy

from orangish.engine.native cimport count_if_less, prefer_huge_pages


cdef struct Buffer:  # starts zeroed
    void *data
    size_t size


cdef inline int out_of_memory() except -1 with gil:
    raise MemoryError


cdef inline void *reallocated(void *data, size_t size) except NULL nogil:
    cdef void *moved = realloc(data, size)
    if not moved:
        out_of_memory()
    return moved


ctypedef fused Number:
    int32_t
    int64_t
    uint64_t


cdef inline int resize(Number **array, int64_t length) except -1 nogil:
    """Give an array that starts as NULL room for `length` numbers, and one to spare."""
    array[0] = <Number *> reallocated(array[0], (length + 1) * sizeof(Number))
    prefer_huge_pages(array[0], length * sizeof(Number))
    return 0


cdef inline void *reserve(Buffer *buffer, size_t size) except NULL nogil:
    """At least `size` bytes, which keep their contents but may move."""
    if size > buffer.size or not buffer.data:
        size = max(size, buffer.size + buffer.size // 2, <size_t> 1)
        buffer.data = reallocated(buffer.data, size)
        buffer.size = size
        prefer_huge_pages(buffer.data, size)
    return buffer.data


cdef inline void release(Buffer *buffer) noexcept nogil:
    free(buffer.data)
    buffer.data, buffer.size = NULL, 0


cdef inline int compare_items(const void *a, const void *b) noexcept nogil:
    return (<const int32_t *> a)[0] - (<const int32_t *> b)[0]


cdef inline void sort_items(int32_t *items, int64_t n) noexcept nogil:
    """Sort distinct items. Ranking a short list takes no branches, so it beats any quicksort."""
    cdef int32_t unsorted[64 + 8]
    cdef int32_t ordered[64 + 1]
    cdef int32_t ranks[8]
    cdef int64_t i, j, k
    if n > 64:
        qsort(items, n, sizeof(int32_t), compare_items)
        return
    memcpy(unsorted, items, n * sizeof(int32_t))
    for k in range(8):
        unsorted[n + k] = INT32_MAX  # these all get the spare rank n
    for i in range(0, n, 8):  # eight at a time, which compiles to vector instructions
        for k in range(8):
            ranks[k] = 0
        for j in range(n):
            count_if_less(ranks, unsorted[j], unsorted + i)
        for k in range(8):
            ordered[ranks[k]] = unsorted[i + k]
    memcpy(items, ordered, n * sizeof(int32_t))
