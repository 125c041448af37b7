# Brief work in a few parts at once, on threads that never touch Python.

cdef extern from "pythread.h" nogil:
    ctypedef void *PyThread_type_lock
    enum: WAIT_LOCK
    PyThread_type_lock PyThread_allocate_lock()
    void PyThread_free_lock(PyThread_type_lock lock)
    int PyThread_acquire_lock(PyThread_type_lock lock, int mode)
    void PyThread_release_lock(PyThread_type_lock lock)
    unsigned long PyThread_start_new_thread(void (*function)(void *) noexcept nogil, void *argument)

cdef enum:
    MOST_PARTS = 8  # such work is bound by the memory, so more would not help

ctypedef void (*Work)(void *context, int part) noexcept nogil


cdef struct Helper:
    Work work
    void *context
    int part
    PyThread_type_lock ended


cdef inline void help_with(void *argument) noexcept nogil:
    cdef Helper *helper = <Helper *> argument
    helper.work(helper.context, helper.part)
    PyThread_release_lock(helper.ended)


cdef inline void in_parts(Work work, void *context, int n_parts) noexcept nogil:
    """Call `work` for each part, and wait. A part that gets no thread runs on the caller's.

    A caller that holds the GIL keeps it, so the parts may read Python objects.
    """
    cdef Helper helpers[MOST_PARTS]
    cdef int part
    for part in range(1, n_parts):
        helpers[part] = Helper(work, context, part, PyThread_allocate_lock())
        if helpers[part].ended:
            PyThread_acquire_lock(helpers[part].ended, WAIT_LOCK)
            with gil:
                if PyThread_start_new_thread(help_with, &helpers[part]) == <unsigned long> -1:
                    help_with(&helpers[part])
        else:
            work(context, part)
    work(context, 0)
    for part in range(1, n_parts):
        if helpers[part].ended:
            PyThread_acquire_lock(helpers[part].ended, WAIT_LOCK)
            PyThread_release_lock(helpers[part].ended)
            PyThread_free_lock(helpers[part].ended)
