from libc.stdint cimport int32_t, int64_t, uint16_t

from orangish.engine.control cimport Control
from orangish.engine.itemsets.projection cimport Projection, Workspace
from orangish.engine.itemsets.quotas cimport Quotas, QuotaCounts

cdef enum:
    MAX_DEPTH = 2000  # keeps the recursion within any thread's stack


# One itemset on the path from the root to where a thread is.
cdef struct Frame:
    Projection node
    Frame *below
    int32_t first_branch  # the columns to search
    int32_t end_branch
    QuotaCounts held  # the path's items
    QuotaCounts with_perfect  # and the perfect items met on the way
    void *record  # for the kind of search to use


cdef class Search:
    cdef Frame root
    cdef Workspace space
    cdef Quotas quotas
    cdef const uint16_t[::1] groups
    cdef const int64_t[::1] implied_offsets
    cdef const int32_t[::1] implied_items
    cdef int64_t limit
    cdef int64_t n_found
    cdef int64_t next_branch
    cdef int64_t[:, ::1] shares

    cdef object worth_counting(self, allowed)
    cdef int open_root(self) except -1 nogil
    cdef int plan_root(self) except -1 nogil
    cdef int finish_root(self) except -1 nogil


cdef class Walker:
    cdef Search search
    cdef Control control
    cdef Workspace space
    cdef Quotas *quotas
    cdef Frame top
    cdef int64_t n_unreported
    cdef int64_t n_steps  # not reported either

    cdef int enter(self, Frame *parent, int32_t branch, Frame *child, bint records) except -1 nogil
    cdef int leave(self, Frame *frame) except -1 nogil
    cdef int descend(self, Frame *parent, int32_t branch, Frame *child) except -1 nogil
    cdef int share(self, int32_t branch, bint is_owner) except -1 nogil
    cdef void report_steps(self) noexcept nogil
    cdef int note_found(self, int64_t n) except -1 nogil


cdef int too_many() except -1 nogil
cdef int too_long() except -1 nogil
cdef Frame *frame_below(Frame *frame) except NULL nogil
