"""Materialises stored itemsets: a prefix tree's nodes as lists, and lists as Python tuples."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport Py_TYPE, PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.stdint cimport int32_t, int64_t

import numpy as np


cdef extern from "Python.h":
    bint PyType_IS_GC(PyTypeObject *kind)
    bint PyObject_GC_IsTracked(object value)
    void PyObject_GC_UnTrack(PyObject *value)

cdef enum:
    POLL_MASK = (1 << 16) - 1


def path_lengths(const int32_t[::1] parents):
    """Each node's number of items. A parent comes before its children."""
    cdef int32_t[::1] lengths = np.empty(parents.shape[0], np.int32)
    cdef int64_t node
    for node in range(parents.shape[0]):
        lengths[node] = 1 if parents[node] < 0 else lengths[parents[node]] + 1
    return lengths.base


def paths_as_lists(const int32_t[::1] parents, const int32_t[::1] items, const int32_t[::1] nodes):
    cdef int64_t i, end = 0
    cdef int32_t node
    cdef int64_t[::1] offsets = np.zeros(nodes.shape[0] + 1, np.int64)
    for i in range(nodes.shape[0]):
        if i & POLL_MASK == 0:
            PyErr_CheckSignals()
        node = nodes[i]
        while node >= 0:
            node, end = parents[node], end + 1
        offsets[i + 1] = end
    cdef int32_t[::1] listed = np.empty(end, np.int32)
    for i in range(nodes.shape[0]):
        if i & POLL_MASK == 0:
            PyErr_CheckSignals()
        node, end = nodes[i], offsets[i + 1]
        while node >= 0:
            end -= 1
            listed[end], node = items[node], parents[node]
    return offsets.base, listed.base


def make_tuples(const int64_t[::1] offsets, const int32_t[::1] items, labels):
    cdef list made = []
    cdef int64_t i, j
    cdef bint may_cycle
    for i in range(offsets.shape[0] - 1):
        if i & POLL_MASK == 0:
            PyErr_CheckSignals()
        labelled, may_cycle = PyTuple_New(offsets[i + 1] - offsets[i]), False
        for j in range(offsets[i], offsets[i + 1]):
            label = labels[items[j]]
            may_cycle |= PyType_IS_GC(Py_TYPE(label))
            Py_INCREF(label)
            PyTuple_SET_ITEM(labelled, j - offsets[i], label)
        if not may_cycle:  # the collector would walk each tuple only to find that out
            PyObject_GC_UnTrack(<PyObject *> labelled)
        made.append(labelled)
    return made


def make_frozensets(list tuples):
    """An array with a frozenset for each tuple of `make_tuples`."""
    cdef Py_ssize_t i
    cdef object[::1] made = np.empty(len(tuples), object)
    for i in range(len(tuples)):
        if i & POLL_MASK == 0:
            PyErr_CheckSignals()
        made[i] = labels = frozenset(tuples[i])
        if labels and not PyObject_GC_IsTracked(tuples[i]):
            PyObject_GC_UnTrack(<PyObject *> labels)
    return made.base
