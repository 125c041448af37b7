"""The usual spellings of numbers and of times, for columns with millions of different ones.

`numbers` and `dates` know every spelling. These take the bulk of the work off them.
"""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memchr, memcmp, memcpy

from orangish.formats.files.plain_numbers cimport NOT_PLAIN, Reading, is_digit, plain_number

import numpy as np

cdef enum:
    LONGEST_TIME = 80


def plain_values(texts, str mark not None):
    """Each text as a number if it is as plain as -12.5, or else NaN; and the most decimals."""
    cdef double[::1] values = np.full(len(texts), NAN)
    cdef uint8_t decimal_mark = <uint8_t> ord(mark)
    cdef Py_ssize_t i = 0, length
    cdef int32_t decimals = 0
    cdef const char *start
    cdef Reading reading
    cdef str text
    for text in texts:
        if text.isascii():
            start = PyUnicode_AsUTF8AndSize(text, &length)
            reading = plain_number(<const uint8_t *> start, length, decimal_mark)
            if not reading.traits & NOT_PLAIN:
                values[i], decimals = reading.value, max(decimals, reading.decimals)
        i += 1
    return values.base, decimals


cdef inline int sixtieths(const char *at) noexcept:
    """The number after a colon, if it is from 00 to 59; else -1. The text ends in a NUL."""
    if at[0] != b":" or not b"0" <= at[1] <= b"5" or not is_digit(at[2]) or is_digit(at[3]):
        return -1
    return (at[1] - 48) * 10 + at[2] - 48


def on_the_hour(texts):
    """Times with their minutes and seconds set to zero, of which a year has only 8,760.

    Returns each text's code, the different results, and the microseconds that were taken off.
    A text with no such clock stays as it is.
    """
    cdef int32_t[::1] codes = np.empty(len(texts), np.int32)
    cdef int64_t[::1] elapsed = np.zeros(len(texts), np.int64)
    cdef char hour[LONGEST_TIME]
    cdef char previous[LONGEST_TIME]
    cdef Py_ssize_t i = -1, length, size, previous_size = -1
    cdef int64_t unit
    cdef const char *start
    cdef const char *colon
    cdef const char *rest
    cdef str text, key
    cdef dict code_of = {}
    for text in texts:
        i += 1
        start = PyUnicode_AsUTF8AndSize(text, &length)
        colon = <const char *> memchr(start, b":", length)
        if length > LONGEST_TIME or not colon or sixtieths(colon) < 0:
            key, previous_size = text, -1
        else:
            size, rest = colon - start + 3, colon + 3
            memcpy(hour, start, size)
            hour[size - 2] = hour[size - 1] = b"0"
            elapsed[i] = sixtieths(colon) * 60_000_000LL
            if sixtieths(rest) >= 0:
                elapsed[i] += sixtieths(rest) * 1_000_000LL
                memcpy(hour + size, b":00", 3)
                size, rest, unit = size + 3, rest + 3, 100_000
                if (rest[0] == b"." or rest[0] == b",") and is_digit(rest[1]):
                    rest += 1
                    while is_digit(rest[0]):
                        elapsed[i] += (rest[0] - 48) * unit
                        rest, unit = rest + 1, unit // 10
            memcpy(hour + size, rest, start + length - rest)
            size += start + length - rest
            if size == previous_size and memcmp(hour, previous, size) == 0:
                codes[i] = codes[i - 1]
                continue
            memcpy(previous, hour, size)
            key, previous_size = PyUnicode_DecodeUTF8(hour, size, NULL), size
        codes[i] = code_of.setdefault(key, len(code_of))
    return codes.base, list(code_of), elapsed.base.view("timedelta64[us]")
