# Constraints on itemsets, as the fewest and the most items that each group of items may give.

from libc.stdint cimport int32_t, int64_t, uint16_t

cdef enum:
    MAX_GROUPS = 10


cdef struct QuotaCounts:
    int32_t of[MAX_GROUPS]


cdef struct Quotas:
    int n_groups
    bint has_least
    const uint16_t *groups  # by item, a bit for each group that it is in
    QuotaCounts least
    QuotaCounts most
    const int64_t *implied_offsets  # `Query.implied`, or NULL
    const int32_t *implied_items


cdef inline bint implies(const Quotas *quotas, int32_t item, int32_t other) noexcept nogil:
    cdef int64_t i
    for i in range(quotas.implied_offsets[item], quotas.implied_offsets[item + 1]):
        if quotas.implied_items[i] == other:
            return True
    return False


cdef inline bint never_join(const Quotas *quotas, int32_t item, int32_t other) noexcept nogil:
    return implies(quotas, item, other) or implies(quotas, other, item)


cdef inline void add_item(
    const Quotas *quotas, QuotaCounts *tally, int32_t item, int32_t times
) noexcept nogil:
    cdef int group
    for group in range(quotas.n_groups):
        tally.of[group] += times * (quotas.groups[item] >> group & 1)


cdef inline uint16_t full_groups(const Quotas *quotas, const QuotaCounts *tally) noexcept nogil:
    cdef int group
    cdef uint16_t full = 0
    for group in range(quotas.n_groups):
        full |= (tally.of[group] >= quotas.most.of[group]) << group
    return full


cdef inline bint has_too_many(const Quotas *quotas, const QuotaCounts *tally) noexcept nogil:
    cdef int group
    for group in range(quotas.n_groups):
        if tally.of[group] > quotas.most.of[group]:
            return True
    return False


cdef inline bint has_enough(const Quotas *quotas, const QuotaCounts *tally) noexcept nogil:
    cdef int group
    for group in range(quotas.n_groups):
        if tally.of[group] < quotas.least.of[group]:
            return False
    return True


cdef inline bint can_have_enough(
    const Quotas *quotas, const QuotaCounts *held, const QuotaCounts *within_reach
) noexcept nogil:
    """Whether an itemset can grow to meet every quota. Group 0 holds all items."""
    cdef int group
    cdef int32_t room = quotas.most.of[0] - held.of[0]
    for group in range(quotas.n_groups):
        if quotas.least.of[group] - held.of[group] > room:
            return False
    return has_enough(quotas, within_reach)
