"""Python lists of labels to integer codes. On large, easy inputs this is most of a search's time."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from orangish.common.labels cimport is_missing
from orangish.formats.hashing cimport first_slot, grown, long_text_key

from collections.abc import Mapping, Set
from numbers import Real
from operator import length_hint

import numpy as np

from orangish.common.labels import sorted_labels
from orangish.errors import InvalidType, InvalidValue


# These take bare pointers, because counting references would write to every label's memory.
cdef extern from "Python.h":
    """
    #ifdef __GNUC__
    #define og_prefetch __builtin_prefetch
    #else
    #define og_prefetch(address) ((void)0)
    #endif
    """
    void prefetch "og_prefetch"(const void *address)
    bint PyList_CheckExact(PyObject *value)
    bint PyLong_CheckExact(PyObject *value)
    long long PyLong_AsLongLongAndOverflow(PyObject *value, int *overflow)
    bint PyUnicode_CheckExact(PyObject *value)
    bint PyUnicode_IS_COMPACT_ASCII(PyObject *text)
    void *PyUnicode_DATA(PyObject *text)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject *text)
    PyObject **PySequence_Fast_ITEMS(PyObject *sequence)
    Py_ssize_t PySequence_Fast_GET_SIZE(PyObject *sequence)
    bint PY_LITTLE_ENDIAN

cdef enum:
    NO_ITEM = -1
    UNKNOWN = -3
    BATCH = 32
    INTEGER = -1  # in place of a text's length
    PROBES = 8
    MOST_LABELS = 1 << 30
    ITEMS_BETWEEN_SIGNALS = 1 << 18

cdef struct Slot:
    uint64_t key  # an integer, a text of up to 8 bytes, or the hash of a longer one
    int32_t length  # 0 in a free slot
    int32_t code


cdef inline uint64_t text_key(const char *text, Py_ssize_t length) noexcept:
    cdef uint64_t key
    if length > 8:
        return long_text_key(text, length)
    # These 8 bytes begin inside the string object's own header, and that part is shifted out.
    memcpy(&key, text + length - 8, 8)
    return key >> (64 - 8 * length) if PY_LITTLE_ENDIAN else key << (64 - 8 * length)


cdef inline Slot slot_for(PyObject *label) noexcept:
    """A label's key and length. The length is 0 if the table cannot hold it."""
    cdef Py_ssize_t length
    cdef uint64_t number
    cdef int overflow
    if PyUnicode_CheckExact(label) and PyUnicode_IS_COMPACT_ASCII(label):
        length = PyUnicode_GET_LENGTH(label)
        if 0 < length <= INT32_MAX:
            return Slot(text_key(<char *> PyUnicode_DATA(label), length), <int32_t> length, UNKNOWN)
    elif PyLong_CheckExact(label):
        number = PyLong_AsLongLongAndOverflow(label, &overflow)
        return Slot(number, 0 if overflow else INTEGER, UNKNOWN)
    return Slot(0, 0, UNKNOWN)


cdef inline bint same_text(PyObject *one, PyObject *other) noexcept:
    return memcmp(PyUnicode_DATA(one), PyUnicode_DATA(other), PyUnicode_GET_LENGTH(one)) == 0


@cython.final
cdef class Codebook:
    """Numbers labels by first appearance. A dict decides; a table in front of it remembers
    ASCII texts and integers, which spares hashing and comparing Python objects."""

    cdef list labels
    cdef dict code_by_label
    cdef Slot *slots
    cdef int bits
    cdef Py_ssize_t filled

    def __cinit__(self):
        self.labels = []
        self.code_by_label = {}
        self.resize(10)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef inline Slot *home(self, uint64_t key) noexcept:
        return self.slots + first_slot(key, self.bits)

    cdef int resize(self, int bits) except -1:
        cdef Slot *old = self.slots
        cdef Py_ssize_t i, n_old = ((<Py_ssize_t> 1) << self.bits) + PROBES if old else 0
        cdef Slot *fresh = <Slot *> PyMem_Calloc(((<size_t> 1) << bits) + PROBES, sizeof(Slot))
        if not fresh:
            raise MemoryError
        self.slots, self.bits, self.filled = fresh, bits, 0
        for i in range(n_old):
            if old[i].length:
                self.remember(old[i])
        PyMem_Free(old)
        return 0

    cdef void remember(self, Slot entry) noexcept:
        cdef Slot *slot = self.home(entry.key)
        cdef int probe
        for probe in range(PROBES):
            if not slot[probe].length:
                slot[probe] = entry
                self.filled += 1
                return

    cdef inline int32_t remembered(self, PyObject *label, Slot wanted) noexcept:
        cdef Slot *slot = self.home(wanted.key)
        cdef int probe
        for probe in range(PROBES):
            if not slot.length:
                break
            if slot.key == wanted.key and slot.length == wanted.length and (
                wanted.length <= 8
                or same_text(label, PySequence_Fast_ITEMS(<PyObject *> self.labels)[slot.code])
            ):
                return slot.code
            slot += 1
        return UNKNOWN

    cdef int32_t learn(self, PyObject *label, Slot slot) except -2:
        cdef object held = <object> label
        slot.code = self.look_up(label)
        if slot.length and type(self.labels[slot.code]) is type(held):
            if 3 * self.filled >> self.bits:
                self.resize(self.bits + 2)
            self.remember(slot)
        return slot.code

    cdef Py_ssize_t encode(
        self, PyObject *basket, PyObject *later, int32_t *codes, Py_ssize_t size
    ) except -1:
        """Write the codes of a basket's first labels, and return how many those are.

        Labels lie all over memory, so those of a later basket are prefetched into the cache.
        """
        cdef Slot slots[BATCH]
        cdef PyObject **labels
        cdef PyObject **coming
        cdef Py_ssize_t i, n, n_coming, done = 0
        while done < min(size, PySequence_Fast_GET_SIZE(basket)):
            n = min(min(size, PySequence_Fast_GET_SIZE(basket)) - done, <Py_ssize_t> BATCH)
            labels, coming = PySequence_Fast_ITEMS(basket) + done, PySequence_Fast_ITEMS(later)
            n_coming = PySequence_Fast_GET_SIZE(later)
            for i in range(n):
                if done + i < n_coming:
                    prefetch(<char *> coming[done + i] + 8)
                    prefetch(<char *> coming[done + i] + 48)
                slots[i] = slot_for(labels[i])
                prefetch(self.home(slots[i].key))
            for i in range(n):
                codes[done] = self.remembered(labels[i], slots[i])
                done += 1
                if codes[done - 1] == UNKNOWN:
                    codes[done - 1] = self.learn(labels[i], slots[i])
                    break  # Python code has run, and may have changed the basket
        return done

    cdef int32_t look_up(self, PyObject *label) except -2:
        cdef object held = <object> label  # its __hash__ may empty the list that lends it
        try:
            code = self.code_by_label.get(held)
        except TypeError as error:
            raise InvalidType(
                f"{held!r:.60} cannot be an item ({error}). Use text, numbers or tuples."
            ) from None
        if code is None:
            if is_missing(held):
                return NO_ITEM
            code = self.code_by_label[held] = len(self.labels)
            self.labels.append(held)
        return code


cdef object as_sequence(basket, Py_ssize_t row):
    if isinstance(basket, (str, bytes)):
        raise InvalidType(
            f"Basket {row} is the text {basket!r:.60}, not a collection of items. "
            "Give each basket as a list, as in [['milk', 'tea'], ['tea']]."
        )
    if isinstance(basket, Mapping):
        if not all(v is None or (isinstance(v, Real) and v > 0) for v in basket.values()):
            raise InvalidType(
                f"Basket {row} is a mapping whose values are not all quantities above zero. "
                "List only the items that are present, or make a data frame of the records."
            )
        return list(basket)
    if isinstance(basket, Set):
        return sorted_labels([label for label in basket if not is_missing(label)])
    if isinstance(basket, np.ndarray) and basket.ndim == 1 and basket.dtype.kind not in "mM":
        return basket.tolist()
    try:
        items = iter(basket)
    except TypeError:
        if is_missing(basket):
            return ()
        raise InvalidType(
            f"Basket {row} is {basket!r:.60}, not a collection of items. "
            "Give each basket as a list, as in [[1, 2], [2]]."
        ) from None
    return list(items)


cdef inline object later_basket(baskets, Py_ssize_t row):
    """The basket two rows ahead, whose labels `encode` prefetches.

    Reaching a label takes three loads: the list, its array and the label. So the list 12 rows
    ahead and the array 6 rows ahead are prefetched here.
    """
    if type(baskets) is not list or row + 12 >= len(<list> baskets):
        return ()
    cdef PyObject **later = PySequence_Fast_ITEMS(<PyObject *> baskets) + row
    prefetch(later[12])
    if not (PyList_CheckExact(later[6]) and PyList_CheckExact(later[2])):
        return ()
    prefetch(PySequence_Fast_ITEMS(later[6]))
    prefetch(PySequence_Fast_ITEMS(later[6]) + 8)
    return <object> later[2]


def encode_lists(baskets, bint as_given=False):
    """Offsets, codes and labels of an iterable of baskets, as `Baskets` holds them.

    With `as_given`, repeated labels stay, and missing ones have the code -1.
    """
    try:
        rows = iter(baskets)
    except TypeError:
        raise InvalidType(
            f"Baskets must be an iterable of collections of items, not {type(baskets).__name__}."
        ) from None
    cdef Codebook book = Codebook()
    cdef Py_ssize_t expected_rows = length_hint(baskets), row = 0, used = 0, next_signal = 0
    cdef Py_ssize_t position, size, room = 1 << 16
    cdef int32_t code
    cdef int64_t[::1] offsets = np.zeros(min(expected_rows, 1 << 24) + 2, np.int64)
    cdef int32_t[::1] codes = np.empty(room, np.int32)
    cdef int64_t[::1] last_row = np.full(1 << 10, -1, np.int64)  # by code + 1

    for basket in rows:
        if type(basket) is not list and type(basket) is not tuple:
            basket = as_sequence(basket, row)
        size = PySequence_Fast_GET_SIZE(<PyObject *> basket)
        if used + size > room:
            # Extrapolating from the rows so far saves most of the copying.
            room = used + size
            room = <Py_ssize_t> (room * min(max(1.25 * expected_rows / (row + 1), 2.0), 128.0))
            codes = grown(codes.base, used, room)
        later = later_basket(baskets, row)
        size = book.encode(<PyObject *> basket, <PyObject *> later, &codes[used], size)
        if len(book.labels) >= last_row.shape[0]:
            if len(book.labels) > MOST_LABELS:
                raise InvalidValue(f"The baskets hold over {MOST_LABELS:,} different items.")
            last_row = np.concatenate([last_row, np.full(len(book.labels) + 1, -1, np.int64)])
        if as_given:
            used += size
        else:
            for position in range(used, used + size):
                code = codes[used] = codes[position]
                used += (code != NO_ITEM) & (last_row[code + 1] != row)
                last_row[code + 1] = row
        row += 1
        if row == offsets.shape[0]:
            offsets = grown(offsets.base, row, 2 * row)
        offsets[row] = used
        if used + row >= next_signal:
            PyErr_CheckSignals()
            next_signal = used + row + ITEMS_BETWEEN_SIGNALS
    return offsets.base[: row + 1], codes.base[:used], book.labels
