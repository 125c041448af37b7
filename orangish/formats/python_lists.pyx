"""Python lists of labels to integer codes. On large, easy inputs this is most of a search's time."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memmove

from orangish.common.labels cimport is_missing
from orangish.common.parts cimport MOST_PARTS, in_parts
from orangish.common.hashing cimport first_slot, grown, long_text_key
from orangish.engine.native cimport prefetch

from collections.abc import Mapping, Set
from numbers import Real
from operator import length_hint

import numpy as np

from orangish.common.cores import usable_cores
from orangish.common.labels import sorted_labels
from orangish.errors import InvalidType, InvalidValue


# These take bare pointers, because counting references would write to every label's memory.
cdef extern from "Python.h" nogil:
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
    AHEAD = 8  # baskets
    MOST_LABELS = 1 << 30
    FIRST_WAVE = 1 << 9  # labels
    LARGEST_WAVE = 1 << 17
    LABELS_PER_PART = 1 << 13

cdef struct Slot:
    uint64_t key  # an integer, a text of up to 8 bytes, or the hash of a longer one
    int32_t length  # 0 in a free slot
    int32_t code


cdef inline uint64_t text_key(const char *text, Py_ssize_t length) noexcept nogil:
    cdef uint64_t key
    if length > 8:
        return long_text_key(text, length)
    # These 8 bytes begin inside the string object's own header, and that part is shifted out.
    memcpy(&key, text + length - 8, 8)
    return key >> (64 - 8 * length) if PY_LITTLE_ENDIAN else key << (64 - 8 * length)


cdef inline Slot slot_for(PyObject *label) noexcept nogil:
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


cdef inline void prefetch_label(PyObject *label) noexcept nogil:
    prefetch(<char *> label + 8)  # its type
    prefetch(<char *> label + 48)  # its text


cdef inline bint same_text(PyObject *one, PyObject *other) noexcept nogil:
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

    cdef inline Slot *home(self, uint64_t key) noexcept nogil:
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

    cdef inline int32_t remembered(self, PyObject *label, Slot wanted) noexcept nogil:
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

    cdef void recall(self, PyObject *basket, PyObject *later, int32_t *codes) noexcept nogil:
        """Write the codes of the labels that the table has, and UNKNOWN for the others.

        Labels lie all over memory, so those of a later basket are prefetched into the cache.
        """
        cdef Slot slots[BATCH]
        cdef PyObject **labels = PySequence_Fast_ITEMS(basket)
        cdef PyObject **coming = PySequence_Fast_ITEMS(later)
        cdef Py_ssize_t i, n, done, size = PySequence_Fast_GET_SIZE(basket)
        cdef Py_ssize_t n_coming = PySequence_Fast_GET_SIZE(later)
        for i in range(size, min(n_coming, size + BATCH)):
            prefetch_label(coming[i])
        for done in range(0, size, 32):
            n = min(size - done, <Py_ssize_t> BATCH)
            for i in range(n):
                if done + i < n_coming:
                    prefetch_label(coming[done + i])
                slots[i] = slot_for(labels[done + i])
                prefetch(self.home(slots[i].key))
            for i in range(n):
                codes[done + i] = self.remembered(labels[done + i], slots[i])

    cdef int32_t code_of(self, PyObject *label) except -2:
        cdef Slot slot = slot_for(label)
        cdef int32_t code = self.remembered(label, slot)
        return self.learn(label, slot) if code == UNKNOWN else code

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


@cython.final
cdef class Encoder:
    """Reads baskets in waves. Threads recall the labels that earlier waves have had, and one pass
    then learns the new ones, in order, and drops repeats from the few baskets that may have any."""

    cdef Codebook book
    cdef bint as_given
    cdef list wave
    cdef int64_t[::1] offsets
    cdef int32_t[::1] codes
    cdef int64_t[:, ::1] last_basket  # by part and by code - UNKNOWN; marks of where it was seen
    cdef uint8_t[::1] is_settled  # by basket of the wave
    cdef Py_ssize_t n_rows, n_parts, most_parts, threads

    def __init__(self, Py_ssize_t expected_rows, bint as_given, Py_ssize_t threads):
        self.book, self.as_given, self.wave = Codebook(), as_given, []
        self.offsets = np.zeros(min(expected_rows, 1 << 24) + 2, np.int64)
        self.codes, self.is_settled = np.empty(FIRST_WAVE, np.int32), np.empty(FIRST_WAVE, np.uint8)
        self.n_parts, self.threads = 1, threads
        self.make_room_for_marks()

    cdef void recall_part(self, int part) noexcept nogil:
        cdef PyObject **baskets = PySequence_Fast_ITEMS(<PyObject *> self.wave)
        cdef Py_ssize_t i, place, n = PySequence_Fast_GET_SIZE(<PyObject *> self.wave)
        cdef const int64_t *offsets = &self.offsets[self.n_rows]
        cdef int64_t *seen_in = &self.last_basket[part, -UNKNOWN]
        cdef int32_t *codes = &self.codes[0]
        cdef int64_t mark
        cdef bint has_repeats
        for i in range(n * part // self.n_parts, n * (part + 1) // self.n_parts):
            prefetch(baskets[min(i + 12, n - 1)])
            prefetch(PySequence_Fast_ITEMS(baskets[min(i + 6, n - 1)]))
            prefetch(PySequence_Fast_ITEMS(baskets[min(i + 6, n - 1)]) + 8)
            self.book.recall(baskets[i], baskets[min(i + 2, n - 1)], codes + offsets[i])
            mark = seen_in[<int> UNKNOWN] = self.n_rows + i + 1  # so an unknown label is a repeat
            has_repeats = False
            for place in range(offsets[i], offsets[i + 1]):
                has_repeats |= seen_in[codes[place]] == mark
                seen_in[codes[place]] = mark
            self.is_settled[i] = not has_repeats

    cdef int make_room_for_marks(self) except -1:
        cdef Py_ssize_t n_labels = len(self.book.labels)
        if n_labels > MOST_LABELS:
            raise InvalidValue(f"The baskets hold over {MOST_LABELS:,} different items.")
        self.last_basket = np.zeros((self.n_parts, 2 * n_labels + 64), np.int64)
        return 0

    cdef int prepare(self, Py_ssize_t expected_rows) except -1:
        """Write the wave's offsets, and make room for it. Returns whether room had to be made.

        That can run Python code, which may change the baskets, so the caller then tries again.
        """
        cdef PyObject **baskets = PySequence_Fast_ITEMS(<PyObject *> self.wave)
        cdef Py_ssize_t i, n = len(self.wave), start = self.offsets[self.n_rows], end = start
        if self.n_rows + n >= self.offsets.shape[0]:
            self.offsets = grown(self.offsets.base, self.n_rows + 1, 2 * (self.n_rows + n))
            return True
        for i in range(n):
            end += PySequence_Fast_GET_SIZE(baskets[i])
            self.offsets[self.n_rows + i + 1] = end
        self.n_parts = max(min((end - start) // LABELS_PER_PART, self.most_parts), 1)
        if end > self.codes.shape[0]:  # extrapolating from the rows so far saves most copying
            growth = min(max(1.25 * expected_rows / (self.n_rows + n), 2.0), 64.0)
            self.codes = grown(self.codes.base, start, <Py_ssize_t> (end * growth))
        elif not self.most_parts and end - start >= 2 * LABELS_PER_PART:
            self.most_parts = min(self.threads or MOST_PARTS, usable_cores(), MOST_PARTS)
        elif self.n_parts > self.last_basket.shape[0]:
            self.make_room_for_marks()
        elif n > self.is_settled.shape[0]:
            self.is_settled = np.empty(2 * n, np.uint8)
        else:
            return False
        return True

    cdef int read_wave(self, Py_ssize_t expected_rows) except -1:
        cdef Py_ssize_t i, n = len(self.wave), start = self.offsets[self.n_rows], end
        cdef Py_ssize_t used = start
        while self.prepare(expected_rows):
            pass
        in_parts(recall_part, <void *> self, <int> self.n_parts)
        for i in range(n):
            if i + 3 * AHEAD < n:
                self.prefetch_unknown(i)
            self.n_rows += 1
            end = self.offsets[self.n_rows]
            if used != start:
                memmove(&self.codes[used], &self.codes[start], 4 * (end - start))
            used += end - start if self.is_settled[i] else self.settle(self.wave[i], used, end - start)
            start, self.offsets[self.n_rows] = end, used
        self.wave.clear()
        return 0

    cdef inline void prefetch_unknown(self, Py_ssize_t i) noexcept:
        """Another core has read later baskets. Fetch a list, then its pointers, then its labels."""
        cdef PyObject **baskets = PySequence_Fast_ITEMS(<PyObject *> self.wave) + i
        cdef PyObject *basket = baskets[<int> AHEAD]
        cdef const int64_t *offsets = &self.offsets[self.n_rows + AHEAD]
        cdef Py_ssize_t place
        if not self.is_settled[i + 3 * AHEAD]:
            prefetch(baskets[3 * AHEAD])
        if not self.is_settled[i + 2 * AHEAD]:
            for place in range(0, PySequence_Fast_GET_SIZE(baskets[2 * AHEAD]) + 7, 8):
                prefetch(PySequence_Fast_ITEMS(baskets[2 * AHEAD]) + place)
        if not self.is_settled[i + AHEAD]:
            for place in range(min(offsets[1] - offsets[0], PySequence_Fast_GET_SIZE(basket))):
                if self.codes[offsets[0] + place] == UNKNOWN:
                    prefetch_label(PySequence_Fast_ITEMS(basket)[place])

    cdef Py_ssize_t settle(self, basket, Py_ssize_t start, Py_ssize_t size) except -1:
        """Learn a basket's new labels, drop its missing and repeated ones, and return its size."""
        cdef int32_t *codes = &self.codes[start]
        cdef Py_ssize_t i, n_kept = 0
        for i in range(size):
            if codes[i] == UNKNOWN:  # learning runs Python code, which may change the basket
                codes[i] = NO_ITEM
                if i < PySequence_Fast_GET_SIZE(<PyObject *> basket):
                    codes[i] = self.book.code_of(PySequence_Fast_ITEMS(<PyObject *> basket)[i])
        if len(self.book.labels) - UNKNOWN >= self.last_basket.shape[1]:
            self.make_room_for_marks()
        if self.as_given:
            return size
        cdef int64_t *seen_in = &self.last_basket[0, -UNKNOWN]
        seen_in[<int> NO_ITEM] = -self.n_rows
        for i in range(size):
            codes[n_kept] = codes[i]
            n_kept += seen_in[codes[i]] != -self.n_rows
            seen_in[codes[i]] = -self.n_rows
        return n_kept


cdef void recall_part(void *encoder, int part) noexcept nogil:
    (<Encoder> encoder).recall_part(part)


def encode_lists(baskets, bint as_given=False, threads=None):
    """Offsets, codes and labels of an iterable of baskets, as `Baskets` holds them.

    With `as_given`, repeated labels stay, missing ones have the code -1, and sets are not sorted.
    """
    try:
        rows = iter(baskets)
    except TypeError:
        raise InvalidType(
            f"Baskets must be an iterable of collections of items, not {type(baskets).__name__}."
        ) from None
    cdef Py_ssize_t expected_rows = length_hint(baskets), row = 0, n_labels = 0, most = FIRST_WAVE
    cdef Encoder encoder = Encoder(expected_rows, as_given, min(threads or 0, MOST_PARTS))
    cdef bint is_list = type(baskets) is list
    for basket in rows:
        if is_list and row + 16 < len(<list> baskets):
            prefetch(PySequence_Fast_ITEMS(<PyObject *> baskets)[row + 16])
        # A generator may hand over the same list again with other labels, so that is copied.
        if type(basket) is not tuple and not (is_list and type(basket) is list):
            is_plain = type(basket) is list or (as_given and type(basket) is frozenset)
            basket = list(basket) if is_plain else as_sequence(basket, row)
        encoder.wave.append(basket)
        row += 1
        n_labels += 1 + PySequence_Fast_GET_SIZE(<PyObject *> basket)
        if n_labels >= most:
            encoder.read_wave(expected_rows)
            n_labels, most = 0, min(2 * most, <Py_ssize_t> LARGEST_WAVE)
            PyErr_CheckSignals()
    encoder.read_wave(expected_rows)
    return encoder.offsets.base[: row + 1], encoder.codes.base[: encoder.offsets[row]], encoder.book.labels
