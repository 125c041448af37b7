/* What Cython cannot say: atomics, bit tricks, and code chosen for the processor at run time. */
#ifndef ORANGISH_NATIVE_H
#define ORANGISH_NATIVE_H

#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>

static inline int64_t og_add(int64_t *to, int64_t by) { return _InterlockedExchangeAdd64(to, by); }
static inline int64_t og_load(int64_t *from) { return _InterlockedOr64(from, 0); }
static inline void og_store(int64_t *to, int64_t value) { _InterlockedExchange64(to, value); }

static inline int og_popcount(uint64_t word) {
    word -= (word >> 1) & 0x5555555555555555;
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
    return (int)((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
}

static inline int og_lowest_bit(uint64_t word) {
    unsigned long position;
    _BitScanForward64(&position, word);
    return (int)position;
}

#define og_prefetch(address) ((void)0)
#else
#define og_add(to, by) __atomic_fetch_add(to, by, __ATOMIC_ACQ_REL)
#define og_load(from) __atomic_load_n(from, __ATOMIC_ACQUIRE)
#define og_store(to, value) __atomic_store_n(to, value, __ATOMIC_RELEASE)
#define og_popcount __builtin_popcountll
#define og_lowest_bit __builtin_ctzll
/* Without the empty statement, GCC drops any call of a function that does nothing but prefetch. */
#define og_prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
#endif

/* Touching fresh small pages costs as much as filling them. NumPy gives the same advice. */
#ifdef __linux__
#include <sys/mman.h>

static inline void og_prefer_huge_pages(void *start, size_t size) {
    size_t into_page = (uintptr_t)start % 4096;
    if (size >= 3 << 20) madvise((char *)start - into_page, size + into_page, MADV_HUGEPAGE);
}
#else
#define og_prefer_huge_pages(start, size) ((void)0)
#endif

/* Add one to each of 8 counts whose number in `others` is above `value`. */
static inline void og_count_if_less(int32_t *counts, int32_t value, const int32_t *others) {
#ifdef __GNUC__
    typedef int32_t Four __attribute__((vector_size(16), aligned(4), may_alias));
    ((Four *)counts)[0] -= value < ((const Four *)others)[0];
    ((Four *)counts)[1] -= value < ((const Four *)others)[1];
#else
    for (int i = 0; i < 8; i++) counts[i] += value < others[i];
#endif
}

/* OG_DISPATCH(type, name, (parameters), (arguments), body) compiles the body once for each
   instruction set, and defines `name` to call the best that this processor has.
   To test the other paths, compile with -DOG_NO_AVX512 or -DOG_PORTABLE. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(OG_PORTABLE)
#define OG_X86
#ifdef OG_NO_AVX512
#define OG_HAS_AVX512 0
#else
#define OG_HAS_AVX512 (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512vl"))
#endif
#define OG_DISPATCH(type, name, parameters, arguments, ...)                          \
    __attribute__((target("popcnt,avx512f,avx512vl,avx512vpopcntdq")))               \
    static inline type name##_avx512 parameters __VA_ARGS__                          \
    __attribute__((target("popcnt")))                                                \
    static inline type name##_popcnt parameters __VA_ARGS__                          \
    static inline type name##_plain parameters __VA_ARGS__                           \
    static inline type name parameters {                                             \
        if (OG_HAS_AVX512) return name##_avx512 arguments;                           \
        if (__builtin_cpu_supports("popcnt")) return name##_popcnt arguments;        \
        return name##_plain arguments;                                               \
    }
#else
#define OG_DISPATCH(type, name, parameters, arguments, ...) \
    static inline type name parameters __VA_ARGS__
#endif

OG_DISPATCH(int64_t, og_count_both, (const uint64_t *a, const uint64_t *b, int64_t words),
            (a, b, words), {
    int64_t count = 0;
    for (int64_t i = 0; i < words; i++) count += og_popcount(a[i] & b[i]);
    return count;
})

/* out[i] has the bits in the words before i: those of `a`, and in its upper half those of a & b. */
OG_DISPATCH(int, og_count_so_far,
            (uint64_t *__restrict out, const uint64_t *a, const uint64_t *b, int64_t words),
            (out, a, b, words), {
    out[0] = 0;
    for (int64_t i = 0; i < words; i++)
        out[i + 1] = (uint64_t)og_popcount(a[i]) | (uint64_t)og_popcount(a[i] & b[i]) << 32;
    uint64_t sum = 0;
    for (int64_t i = 1; i <= words; i++) out[i] = sum += out[i];
    return 0;
})

/* Move the bits of `fewer` that `item` has to `more`. */
OG_DISPATCH(int, og_split_by,
            (uint64_t *__restrict fewer, uint64_t *__restrict more, const uint64_t *item,
             int64_t words),
            (fewer, more, item, words), {
    for (int64_t i = 0; i < words; i++) {
        more[i] |= fewer[i] & item[i];
        fewer[i] &= ~item[i];
    }
    return 0;
})

/* `og_count_both` for `a` and each of `n` bitsets, whose word i is in line i of `lines`. */
OG_DISPATCH(int, og_count_with_each,
            (int32_t *__restrict out, const uint64_t *a, const uint64_t *lines, int64_t words,
             int64_t n),
            (out, a, lines, words, n), {
    for (int64_t set = 0; set < n; set++) out[set] = 0;
    for (int64_t i = 0; i < words; i++, lines += n)
        if (a[i])
            for (int64_t set = 0; set < n; set++) out[set] += og_popcount(a[i] & lines[set]);
    return 0;
})

OG_DISPATCH(int64_t, og_intersect,
            (uint64_t *__restrict out, const uint64_t *a, const uint64_t *b, int64_t words),
            (out, a, b, words), {
    int64_t count = 0;
    for (int64_t i = 0; i < words; i++) count += og_popcount(out[i] = a[i] & b[i]);
    return count;
})

/* Each row of word i weighs 1 << shifts[i]. */
OG_DISPATCH(int64_t, og_intersect_weighted_words,
            (uint64_t *__restrict out, const uint64_t *a, const uint64_t *b,
             const uint64_t *shifts, int64_t words),
            (out, a, b, shifts, words), {
    uint64_t count = 0;
    for (int64_t i = 0; i < words; i++)
        count += (uint64_t)og_popcount(out[i] = a[i] & b[i]) << shifts[i];
    return (int64_t)count;
})

/* The fuzzy intersection: the lesser of each two degrees. Returns their sum. */
OG_DISPATCH(int64_t, og_intersect_degrees,
            (int32_t *__restrict out, const int32_t *a, const int32_t *b, int64_t n),
            (out, a, b, n), {
    uint64_t sum = 0;
    for (int64_t i = 0; i < n; i++) sum += (uint32_t)(out[i] = a[i] < b[i] ? a[i] : b[i]);
    return (int64_t)sum;
})

#ifdef OG_X86
#include <immintrin.h>

/* AVX2 has no popcount, so each half byte's is looked up. Words come in fours. */
__attribute__((target("avx2")))
static inline int64_t og_intersect_weighted_avx2(
    uint64_t *out, const uint64_t *a, const uint64_t *b, const uint64_t *shifts, int64_t words
) {
    const __m256i table = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i half = _mm256_set1_epi8(15), zero = _mm256_setzero_si256();
    __m256i sums = zero;
    for (int64_t i = 0; i < words; i += 4) {
        __m256i both = _mm256_loadu_si256((const __m256i *)(a + i))
                     & _mm256_loadu_si256((const __m256i *)(b + i));
        __m256i bytes = _mm256_add_epi8(_mm256_shuffle_epi8(table, both & half),
                                        _mm256_shuffle_epi8(table, _mm256_srli_epi16(both, 4) & half));
        _mm256_storeu_si256((__m256i *)(out + i), both);
        sums += _mm256_sllv_epi64(_mm256_sad_epu8(bytes, zero),
                                  _mm256_loadu_si256((const __m256i *)(shifts + i)));
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}
#endif

static inline int64_t og_intersect_weighted(
    uint64_t *out, const uint64_t *a, const uint64_t *b, const uint64_t *shifts, int64_t words
) {
#ifdef OG_X86
    if (!OG_HAS_AVX512 && words % 4 == 0 && __builtin_cpu_supports("avx2"))
        return og_intersect_weighted_avx2(out, a, b, shifts, words);
#endif
    return og_intersect_weighted_words(out, a, b, shifts, words);
}

/* Mirror 64 by 64 bits in their diagonal, by swapping ever smaller off-diagonal squares. */
#define OG_SWAP_SQUARES(width, mask)                                       \
    for (int square = 0; square < 64; square += 2 * width)                 \
        for (int i = square; i < square + width; i++) {                    \
            uint64_t change = ((words[i] >> width) ^ words[i + width]) & mask; \
            words[i] ^= change << width;                                   \
            words[i + width] ^= change;                                    \
        }

OG_DISPATCH(int, og_transpose, (uint64_t *words), (words), {
    OG_SWAP_SQUARES(32, 0x00000000ffffffff)
    OG_SWAP_SQUARES(16, 0x0000ffff0000ffff)
    OG_SWAP_SQUARES(8, 0x00ff00ff00ff00ff)
    OG_SWAP_SQUARES(4, 0x0f0f0f0f0f0f0f0f)
    OG_SWAP_SQUARES(2, 0x3333333333333333)
    OG_SWAP_SQUARES(1, 0x5555555555555555)
    return 0;
})

#endif
