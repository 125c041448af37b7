from libc.stdint cimport int64_t

from orangish.engine.significance.thresholds cimport Thresholds
from orangish.engine.significance.projection cimport Branch, Projection


cdef bint bitsets_pay(const Projection *rows, int64_t more_items) noexcept nogil
cdef int make_dense(Projection *rows) except -1 nogil
cdef int project_dense(
    const Branch *branch, int64_t more_items, const Thresholds *thresholds, Projection *child
) except -1 nogil
