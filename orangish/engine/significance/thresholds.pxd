from libc.stdint cimport int32_t, int64_t


# What a rule needs if it is to be kept. Its evidence is minus the log of its p-value.
cdef struct Thresholds:
    int64_t n_rows
    const int64_t *item_counts
    int64_t min_count
    bint by_lift
    double least_score
    double least_evidence  # that of the critical value, less a margin for rounding
    int64_t shift  # as in Sample
    const double *log_factorials


cdef inline double score(
    const Thresholds *thresholds, int64_t left, int64_t right, int64_t both
) noexcept nogil:
    """Lift, or leverage times the squared number of rows. Equal values come out equal."""
    if thresholds.by_lift:
        return <double> (both * thresholds.n_rows) / <double> (left * right)
    return <double> (both * thresholds.n_rows - left * right)


cdef inline bint is_wanted(
    const Thresholds *thresholds, int64_t left, int32_t item, int64_t both
) noexcept nogil:
    """Would a rule with these counts and this right item be kept, if it were significant?"""
    cdef int64_t right = thresholds.item_counts[item]
    return (
        both >= thresholds.min_count
        and both * thresholds.n_rows > left * right
        and score(thresholds, left, right, both) >= thresholds.least_score)


cdef inline bint may_be_left(const Thresholds *thresholds, int64_t count) noexcept nogil:
    """Can a rule be kept whose left side is in at most `count` rows?"""
    # Leverage is greatest when the two sides have the same rows, and those are half of all.
    cdef int64_t best = min(count, thresholds.n_rows // 2)
    return count >= thresholds.min_count and (
        thresholds.by_lift or score(thresholds, best, best, best) >= thresholds.least_score)


cdef inline bint may_be_right(const Thresholds *thresholds, int32_t item, int64_t both) noexcept nogil:
    """Can a rule be kept that has this right item, and at most `both` rows?"""
    # At best, a longer left side keeps the rows with the item and loses all others.
    return is_wanted(thresholds, both, item, both)


cdef inline double log_choose(const Thresholds *thresholds, int64_t n, int64_t k) noexcept nogil:
    return thresholds.log_factorials[n] - thresholds.log_factorials[k] - thresholds.log_factorials[n - k]
