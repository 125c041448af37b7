cimport cython
from libc.stdint cimport int32_t, int64_t

from orangish.engine.memory cimport Buffer
from orangish.engine.significance.projection cimport Branch, Projection
from orangish.engine.significance.tail cimport Strata
from orangish.engine.significance.thresholds cimport Thresholds


cdef bint grid_pays(const Projection *rows) noexcept nogil


@cython.final
cdef class Sieve:
    cdef int32_t[::1] survivors  # positions among the projection's rights
    cdef int32_t[::1] both  # by that position
    cdef int32_t[:, ::1] scratch
    cdef double[:, ::1] moments
    cdef float[:, ::1] margins
    cdef Buffer grid

    cdef int lay_out_bitsets(self, const Projection *rows) except -1 nogil
    cdef int64_t sift_bitsets(self, const Branch *branch, const Thresholds *thresholds) noexcept nogil
    cdef int lay_out_grid(self, const Projection *rows) except -1 nogil
    cdef int64_t sift_grid(
        self, const Branch *branch, const Strata *strata, const Thresholds *thresholds
    ) noexcept nogil
