from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t


# What rules are ranked by, in the order of `best.SCORES`.
cdef enum Score:
    LEVERAGE, LIFT, EXCESS, ADJUSTED_LIFT


# What a rule needs if it is to be kept. Its evidence is minus the log of its p-value.
cdef struct Thresholds:
    int64_t n_rows
    const int64_t *item_counts
    const int32_t *columns  # by item; no rule has a column on both sides
    int64_t min_count
    Score by
    double least_score
    const double *prices  # by right item, what its rules' scores are multiplied by
    double highest_price
    double least_evidence  # that of the critical value, less a margin for rounding
    int64_t shift  # as in GroupedRows
    bint is_grouped
    bint needs_lift  # without `within`, no rule with a lift of 1 or less can pass
    const double *log_factorials


cdef inline double best_score(
    const Thresholds *thresholds, int64_t left, int64_t right, int64_t both
) noexcept nogil:
    """The greatest score that a rule with these counts can have.

    The counts give lift, and leverage (here times the squared number of rows), and equal values
    come out equal. The other two depend on the groups, and `RuleTest` works them out.
    """
    if thresholds.by == LEVERAGE:
        return <double> (both * thresholds.n_rows - left * right)
    if thresholds.by == LIFT:
        return <double> (both * thresholds.n_rows) / <double> (left * right)
    return <double> both if thresholds.by == EXCESS else INFINITY


cdef inline bint is_wanted(
    const Thresholds *thresholds, int64_t left, int32_t item, int64_t both
) noexcept nogil:
    """Would a rule with these counts and this right item be kept, if it were significant?"""
    cdef int64_t right = thresholds.item_counts[item]
    return (
        both >= thresholds.min_count
        and (both * thresholds.n_rows > left * right or not thresholds.needs_lift)
        and best_score(thresholds, left, right, both) * thresholds.prices[item] >= thresholds.least_score)


cdef inline bint are_apart(const Thresholds *thresholds, int32_t left, int32_t right) noexcept nogil:
    return thresholds.columns[left] != thresholds.columns[right]


cdef inline bint may_be_left(const Thresholds *thresholds, int64_t count) noexcept nogil:
    """Can a rule be kept whose left side is in at most `count` rows?"""
    # Leverage is greatest when the two sides have the same rows, and those are half of all.
    cdef int64_t best = min(count, thresholds.n_rows // 2) if thresholds.by == LEVERAGE else count
    return count >= thresholds.min_count and (
        thresholds.by == LIFT
        or best_score(thresholds, best, best, best) * thresholds.highest_price >= thresholds.least_score)


cdef inline bint may_be_right(const Thresholds *thresholds, int32_t item, int64_t both) noexcept nogil:
    """Can a rule be kept that has this right item, and at most `both` rows?"""
    # At best, a longer left side keeps the rows with the item and loses all others.
    return is_wanted(thresholds, both, item, both)


cdef inline double log_choose(const Thresholds *thresholds, int64_t n, int64_t k) noexcept nogil:
    return thresholds.log_factorials[n] - thresholds.log_factorials[k] - thresholds.log_factorials[n - k]
