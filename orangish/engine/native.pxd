from libc.stdint cimport int32_t, int64_t, uint64_t


cdef extern from "native.h" nogil:
    # Atomic. `atomic_add` returns the value before the addition.
    int64_t atomic_add "og_add"(int64_t *to, int64_t by)
    int64_t atomic_load "og_load"(int64_t *source)
    void atomic_store "og_store"(int64_t *to, int64_t value)

    void prefer_huge_pages "og_prefer_huge_pages"(void *start, size_t size)

    void count_if_less "og_count_if_less"(int32_t *counts, int32_t value, const int32_t *others)

    int popcount "og_popcount"(uint64_t word)
    int lowest_bit "og_lowest_bit"(uint64_t word)
    void prefetch "og_prefetch"(const void *address)

    # The number of bits in a & b.
    int64_t count_both "og_count_both"(const uint64_t *a, const uint64_t *b, int64_t words)
    int count_so_far "og_count_so_far"(
        uint64_t *out, const uint64_t *a, const uint64_t *b, int64_t words)
    int split_by "og_split_by"(uint64_t *fewer, uint64_t *more, const uint64_t *item, int64_t words)
    int count_with_each "og_count_with_each"(
        int32_t *out, const uint64_t *a, const uint64_t *lines, int64_t words, int64_t n)
    int64_t intersect "og_intersect"(
        uint64_t *out, const uint64_t *a, const uint64_t *b, int64_t words)
    int64_t intersect_weighted "og_intersect_weighted"(
        uint64_t *out, const uint64_t *a, const uint64_t *b, const uint64_t *shifts, int64_t words)
    int64_t intersect_degrees "og_intersect_degrees"(
        int32_t *out, const int32_t *a, const int32_t *b, int64_t n)

    int transpose "og_transpose"(uint64_t *words)  # 64 of them
