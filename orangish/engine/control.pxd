cimport cython
from libc.stdint cimport int64_t

from orangish.engine.native cimport atomic_add, atomic_load


@cython.final
cdef class Control:
    cdef int64_t _stopped
    cdef char _apart[64]  # or each step would take the flag's cache line from the other threads
    cdef int64_t _done

    cdef inline bint should_stop(self) noexcept nogil:
        return atomic_load(&self._stopped)

    cdef inline void step(self, int64_t amount) noexcept nogil:
        atomic_add(&self._done, amount)


cdef inline int64_t tasks_per_claim(int64_t n_left) noexcept nogil:
    """A counter that all threads write to costs as much as a small task, so many go in runs."""
    return min(n_left // 256 + 1, 32)
