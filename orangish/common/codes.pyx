"""Single passes over integer codes, in which -1 stands for an empty cell."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from orangish.common.hashing cimport first_slot

import numpy as np

ctypedef fused integer:
    int32_t
    int64_t


ctypedef fused number:
    int64_t
    double


def renumber(const int32_t[::1] codes, Py_ssize_t n_values):
    """Codes numbered anew by first appearance, and the old code of each new one."""
    cdef int32_t[::1] new_by_old = np.zeros(n_values, np.int32)  # one too high; 0 if unseen
    cdef int32_t[::1] old_by_new = np.empty(min(n_values, codes.shape[0]), np.int32)
    cdef int32_t[::1] result = np.empty(codes.shape[0], np.int32)
    cdef int32_t code, n_seen = 0
    cdef Py_ssize_t i
    with nogil:
        for i in range(codes.shape[0]):
            code = codes[i]
            if code >= 0 and not new_by_old[code]:
                old_by_new[n_seen] = code
                n_seen += 1
                new_by_old[code] = n_seen
            result[i] = new_by_old[code] - 1 if code >= 0 else -1
    return result.base, old_by_new.base[:n_seen]


def collect(
    const int64_t[::1] offsets,
    const int32_t[::1] codes,
    Py_ssize_t n_values,
    const double[::1] quantities=None,
    const double[::1] money=None,
):
    """Rows without their empty and repeated cells, numbered anew by first appearance.

    Returns offsets, codes, the old code of each new one, and the sums of `quantities` and `money`.
    """
    cdef bint adds_quantities = quantities is not None, adds_money = money is not None
    cdef int32_t[::1] new_by_old = np.zeros(n_values, np.int32)  # one too high; 0 if unseen
    cdef int64_t[::1] end_by_old = np.zeros(n_values, np.int64)  # just past its latest place
    cdef int32_t[::1] old_by_new = np.empty(n_values, np.int32)
    cdef int64_t[::1] new_offsets = np.zeros(offsets.shape[0], np.int64)
    cdef int32_t[::1] result = np.empty(codes.shape[0], np.int32)
    cdef double[::1] all_quantities = np.zeros(codes.shape[0] if adds_quantities else 0)
    cdef double[::1] all_money = np.zeros(codes.shape[0] if adds_money else 0)
    cdef int64_t row, i, start, place, used = 0
    cdef int32_t code, n_seen = 0
    with nogil:
        for row in range(offsets.shape[0] - 1):
            start = used
            for i in range(offsets[row], offsets[row + 1]):
                code = codes[i]
                if code < 0:
                    continue
                if not new_by_old[code]:
                    old_by_new[n_seen] = code
                    n_seen += 1
                    new_by_old[code] = n_seen
                place = end_by_old[code] - 1
                if place < start:
                    place, used = used, used + 1
                    result[place] = new_by_old[code] - 1
                    end_by_old[code] = used
                if adds_quantities:
                    all_quantities[place] += quantities[i]
                if adds_money:
                    all_money[place] += money[i]
            new_offsets[row + 1] = used
    return (
        new_offsets.base,
        result.base[:used],
        old_by_new.base[:n_seen],
        all_quantities.base[:used] if adds_quantities else None,
        all_money.base[:used] if adds_money else None,
    )


def group(const int32_t[::1] rows, Py_ssize_t n_rows, const uint8_t[::1] kept=None):
    """Offsets of the rows, and the positions in `rows` that are `kept`, sorted stably by row."""
    cdef int64_t[::1] offsets = np.zeros(n_rows + 2, np.int64)
    cdef int32_t[::1] order = np.empty(rows.shape[0], np.int32)
    cdef bint are_all = kept is None
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            if are_all or kept[i]:
                offsets[rows[i] + 2] += 1
        for i in range(2, n_rows + 2):
            offsets[i] += offsets[i - 1]
        for i in range(rows.shape[0]):
            if are_all or kept[i]:
                order[offsets[rows[i] + 1]] = <int32_t> i
                offsets[rows[i] + 1] += 1
    return offsets.base[: n_rows + 1], order.base[: offsets[n_rows]]


@cython.final
cdef class IntegerCodes:
    """Numbers integers by first appearance, over any number of calls."""

    cdef int32_t[::1] slots  # a code plus one; 0 in a free slot
    cdef int64_t[::1] seen
    cdef int32_t n_seen
    cdef int bits

    def __cinit__(self):
        self.seen = np.empty(0, np.int64)
        self.resize(12)

    @property
    def values(self):
        """The integers so far, by code."""
        return self.seen.base[: self.n_seen]

    cdef inline size_t place_of(self, int64_t value) noexcept nogil:
        cdef size_t place = first_slot(<uint64_t> value, self.bits)
        while self.slots[place] and self.seen[self.slots[place] - 1] != value:
            place = (place + 1) & (((<size_t> 1) << self.bits) - 1)
        return place

    cdef int resize(self, int bits) except -1:
        cdef int32_t code
        seen = np.empty((<size_t> 1) << (bits - 1), np.int64)
        seen[: self.n_seen] = self.values
        self.slots = np.zeros((<size_t> 1) << bits, np.int32)
        self.seen, self.bits = seen, bits
        with nogil:
            for code in range(self.n_seen):
                self.slots[self.place_of(self.seen[code])] = code + 1
        return 0

    def encode(self, const integer[::1] values):
        cdef int32_t[::1] codes = np.empty(values.shape[0], np.int32)
        cdef Py_ssize_t i
        cdef size_t place
        with nogil:
            for i in range(values.shape[0]):
                if i and values[i] == values[i - 1]:
                    codes[i] = codes[i - 1]
                    continue
                place = self.place_of(values[i])
                if not self.slots[place]:
                    self.seen[self.n_seen] = values[i]
                    self.n_seen += 1
                    self.slots[place] = self.n_seen
                codes[i] = self.slots[place] - 1
                if self.n_seen == self.seen.shape[0]:
                    with gil:
                        self.resize(self.bits + (2 if self.bits < 20 else 1))
        return codes.base


def first_known(const int32_t[::1] rows, Py_ssize_t n_rows, const int32_t[::1] codes):
    """For each row, the first code among its lines; and which rows have another one too."""
    cdef int32_t[::1] first = np.full(n_rows, -1, np.int32)
    cdef uint8_t[::1] differs = np.zeros(n_rows, np.uint8)
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            if rows[i] >= 0 and codes[i] >= 0:
                if first[rows[i]] < 0:
                    first[rows[i]] = codes[i]
                elif first[rows[i]] != codes[i]:
                    differs[rows[i]] = 1
    return first.base, differs.base.view(bool)


def lower_to_least(number[::1] least, const int32_t[::1] rows, const number[::1] values):
    """Lower each row's entry of `least` to its lines' values. A NaN among them is passed over."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            if rows[i] >= 0 and values[i] < least[rows[i]]:
                least[rows[i]] = values[i]
