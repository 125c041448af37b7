# What the tables that number labels, cells and integers have in common.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef inline uint64_t scattered(uint64_t key) noexcept nogil:
    """Fibonacci hashing: the high bits of the product depend on every bit of the key."""
    return key * 0x9E3779B97F4A7C15ULL


cdef inline size_t first_slot(uint64_t key, int bits) noexcept nogil:
    """Where the search for a key begins, in a table of 2 ** bits slots."""
    return scattered(key) >> (64 - bits)


cdef inline uint64_t long_text_key(const char *text, Py_ssize_t length) noexcept nogil:
    """A hash of more than 8 bytes. A shorter text fits in a key, and needs none."""
    cdef uint64_t key, word
    cdef Py_ssize_t start = 0
    memcpy(&key, text + length - 8, 8)
    while start + 8 < length:
        memcpy(&word, text + start, 8)
        key = scattered(key ^ key >> 29) ^ word
        start += 8
    return key


cdef inline object grown(array, Py_ssize_t used, Py_ssize_t size):
    """An array of `size` places that starts with the `used` values of a smaller one."""
    import numpy
    larger = numpy.empty(size, array.dtype)
    larger[:used] = array[:used]
    return larger
