# Numbers such as -12.5 or 3e-4, read from bytes without making a Python object.

from cpython.conversion cimport PyOS_string_to_double
from libc.stdint cimport int32_t, uint8_t, uint64_t

# What a column's cells have been, as bits.
cdef enum:
    NOT_PLAIN = 1  # some cell is no plain number, or starts with a zero as codes do
    NOT_DIGIT = 2  # some cell is more than one digit
    LONGEST_NUMBER = 40


cdef struct Reading:
    double value
    int32_t decimals
    uint8_t traits


cdef inline bint is_digit(uint8_t byte) noexcept:
    return 48 <= byte <= 57


cdef inline Reading plain_number(const uint8_t *text, Py_ssize_t length, uint8_t mark) except *:
    """`mark` is the decimal mark."""
    cdef Reading failure = Reading(0, 0, NOT_PLAIN)
    cdef char spelt[LONGEST_NUMBER + 1]
    cdef uint64_t digits = 0
    cdef double scale = 1
    cdef int32_t n_digits = 0, decimals = 0, exponent = 0
    cdef Py_ssize_t i = text[0] == b"-", start
    cdef bint in_fraction = False
    if length > LONGEST_NUMBER or (i + 1 < length and text[i] == b"0" and is_digit(text[i + 1])):
        return failure
    while i < length and (is_digit(text[i]) or (text[i] == mark and not in_fraction)):
        if text[i] == mark:
            in_fraction = True
        else:
            digits, n_digits = digits * 10 + (text[i] - 48), n_digits + 1
            if in_fraction:
                decimals, scale = decimals + 1, scale * 10
        i += 1
    if not n_digits:
        return failure
    if i == length and n_digits <= 15:  # both numbers are exact, so the division rounds rightly
        return Reading(
            (-1 if text[0] == b"-" else 1) * (digits / scale), decimals, NOT_DIGIT if length > 1 else 0)
    if i < length:
        start = i + 1 + (i + 1 < length and (text[i + 1] == b"-" or text[i + 1] == b"+"))
        if text[i] | 32 != b"e" or not 0 < length - start <= 3:
            return failure
        for i in range(start, length):
            if not is_digit(text[i]):
                return failure
            exponent = exponent * 10 + (text[i] - 48)
        decimals += exponent if text[start - 1] == b"-" else -exponent
    for i in range(length):
        spelt[i] = <char> (46 if text[i] == mark else text[i])
    spelt[length] = 0
    return Reading(PyOS_string_to_double(spelt, NULL, NULL), decimals, NOT_DIGIT)
