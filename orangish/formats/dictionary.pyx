"""Numbers texts by first appearance, without the GIL and without a Python object for each.

Each text is kept once, as a record of its code, its length and its bytes. A hash table points to
the records. With millions of texts both are far larger than the caches, so cells are taken in
batches: first all their slots are fetched, then all their records, and only then are they compared.
"""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport abs, calloc, free
from libc.string cimport memcpy

from orangish.common.hashing cimport long_text_key, scattered
from orangish.engine.memory cimport Buffer, out_of_memory, release, reserve
from orangish.engine.native cimport prefer_huge_pages, prefetch

import numpy as np

cdef enum:
    EMPTY = -1
    BATCH = 256
    SLOTS_IN_CACHE = 1 << 13  # a table of fewer needs no fetching ahead

cdef struct Slot:
    uint32_t hash  # its top bits say where the slot belongs
    uint32_t record  # in words of four bytes from the start of the records; 0 in a free slot

cdef struct Record:  # the text follows
    int32_t code
    int32_t length  # as in a span, so negative for a text in quotes

cdef struct Cell:
    const char *start
    int32_t length
    uint32_t hash


class BadText(Exception):
    """Holds the position of the cell that could not be cleaned. The cause says why."""


cdef inline uint64_t word_of(const char *text, Py_ssize_t size) noexcept nogil:
    """Up to 8 bytes as a number. Eight can be read, and the first is a word's lowest."""
    cdef uint64_t word
    memcpy(&word, text, 8)
    return word & (~(<uint64_t> 0) >> 8 * (8 - size))


cdef inline bint are_same(const char *one, const char *other, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t start = 0
    if size <= 8:
        return word_of(one, size) == word_of(other, size)
    if word_of(one + size - 8, 8) != word_of(other + size - 8, 8):
        return False
    while start + 8 < size and word_of(one + start, 8) == word_of(other + start, 8):
        start += 8
    return start + 8 >= size


cdef inline uint32_t hash_of(const char *text, Py_ssize_t size) noexcept nogil:
    cdef uint64_t key = scattered(word_of(text, size) if size <= 8 else long_text_key(text, size))
    return scattered(key ^ key >> 32) >> 32


cdef inline bint is_plain(Cell cell) noexcept nogil:
    """Whether it is ASCII without NUL and without quotes around it, and so is clean already."""
    cdef Py_ssize_t i
    cdef uint8_t faults = cell.length < 0
    for i in range(cell.length):
        faults |= <signed char> cell.start[i] <= 0
    return not faults


cdef inline Py_ssize_t changes(
    const char *text, Py_ssize_t tail, const char *last_bytes, const int32_t *span, Py_ssize_t step,
    Py_ssize_t n_cells, Cell *cells, int32_t *places,
) noexcept nogil:
    """List the cells that differ from the one before, and give each its place in that list.

    The lines of a basket share its key, customer and time, so most need no looking up. Places
    count from 1, and an empty cell's is 0. A cell that starts after `tail` is read in `last_bytes`.
    """
    cdef const char *start
    cdef const char *previous = text
    cdef uint64_t word, previous_word = 0
    cdef int32_t length, previous_length = 0
    cdef Py_ssize_t i, size, n_listed = 0
    cdef bint differs
    for i in range(n_cells):
        length, size = span[1], abs(span[1])
        start = text + span[0] if span[0] < tail else last_bytes + (span[0] - tail)
        span += step
        if not size:
            places[i] = 0
            continue
        # Whether a cell differs cannot be foreseen, so short ones are compared without a branch.
        word = word_of(start, size) if size <= 8 else word_of(start + size - 8, 8)
        differs = (word != previous_word) | (length != previous_length)
        if size > 16 and not differs:
            differs = not are_same(start, previous, size - 8)
        elif 8 < size <= 16:
            differs |= word_of(start, 8) != word_of(previous, 8)
        cells[n_listed].start, cells[n_listed].length = start, length
        n_listed += differs
        places[i] = <int32_t> n_listed
        previous, previous_word, previous_length = start, word, length
    return n_listed


@cython.final
cdef class Dictionary:
    """One thread at a time may use it.

    `clean` is called with each new text that is not plain ASCII, and whether it is still in quotes.
    Texts that it makes equal share a code.
    """

    cdef readonly int32_t size
    cdef object clean
    cdef Slot *slots
    cdef int bits
    cdef int64_t n_records, n_words
    cdef Buffer records
    cdef Buffer record_of_code

    def __cinit__(self, clean=None):
        self.clean, self.n_words = clean, 1
        reserve(&self.records, 64)
        self.resize(6)

    def __dealloc__(self):
        free(self.slots)
        release(&self.records)
        release(&self.record_of_code)

    def close(self):
        """Free the hash table. The texts can still be read, but no more can be encoded."""
        free(self.slots)
        self.slots = NULL

    cdef int resize(self, int bits) except -1 nogil:
        cdef size_t i, place, size = (<size_t> 1) << bits
        cdef Slot *fresh = <Slot *> calloc(size, sizeof(Slot))
        if not fresh:
            out_of_memory()
        prefer_huge_pages(fresh, size * sizeof(Slot))
        for i in range((<size_t> 1) << self.bits if self.slots else 0):
            if self.slots[i].record:
                place = self.slots[i].hash >> (32 - bits)
                while fresh[place].record:
                    place = (place + 1) & (size - 1)
                fresh[place] = self.slots[i]
        free(self.slots)
        self.slots, self.bits = fresh, bits
        return 0

    cdef inline Record *record_at(self, uint32_t word) noexcept nogil:
        return <Record *> (<uint32_t *> self.records.data + word)

    cdef inline Slot *slot_of(self, Cell cell) noexcept nogil:
        """The slot that has this text, or else the free one where it belongs."""
        cdef size_t place = cell.hash >> (32 - self.bits)
        cdef Record *record
        while self.slots[place].record:
            if self.slots[place].hash == cell.hash:
                record = self.record_at(self.slots[place].record)
                if record.length == cell.length and are_same(
                    <char *> (record + 1), cell.start, abs(cell.length)
                ):
                    break
            place = (place + 1) & (((<size_t> 1) << self.bits) - 1)
        return self.slots + place

    cdef int32_t add(self, Slot *slot, Cell cell, int32_t code) except -2 nogil:
        """Keep a text under the code of an earlier one, or under the next."""
        cdef int64_t word = self.n_words, n_words = word + 2 + (abs(cell.length) + 3) // 4
        if n_words > UINT32_MAX:
            out_of_memory()
        reserve(&self.records, 4 * n_words + 8)  # so that a whole word can be read at any text
        if code == self.size:
            (<uint32_t *> reserve(&self.record_of_code, 4 * (code + <size_t> 1)))[code] = word
            self.size += 1
        self.record_at(word)[0] = Record(code, cell.length)
        memcpy(self.record_at(word) + 1, cell.start, abs(cell.length))
        slot[0] = Slot(cell.hash, word)
        self.n_words, self.n_records = n_words, self.n_records + 1
        # A small table is kept emptier, since a collision costs a wrongly predicted branch.
        if (8 if self.bits < 16 else 2) * self.n_records >> self.bits:
            self.resize(self.bits + (2 if self.bits < 20 else 1))
        return code

    cdef int32_t add_unclean(self, Cell cell, Py_ssize_t position) except -2 with gil:
        cdef bytes own = cell.start[: abs(cell.length)], text
        try:
            text = self.clean(own.decode(), cell.length < 0).encode()
        except ValueError as error:
            raise BadText(position) from error
        cdef int32_t code = self.size if text else EMPTY
        cdef Cell cleaned
        cdef Slot *slot
        if text and (text != own or cell.length < 0):
            cleaned.length, text = len(text), text + bytes(8)
            cleaned.start = text
            cleaned.hash = hash_of(cleaned.start, cleaned.length)
            slot = self.slot_of(cleaned)
            code = self.record_at(slot.record).code if slot.record else self.add(slot, cleaned, code)
        return self.add(self.slot_of(cell), cell, code)

    def encode(self, const uint8_t[::1] text, const int32_t[:, :] spans, int32_t[::1] codes):
        """Write the code of each span of the text into `codes`, with -1 for an empty one."""
        if not self.slots:
            raise ValueError("The dictionary is closed.")
        cdef const char *first = <const char *> &text[0] if text.shape[0] else NULL
        cdef Py_ssize_t number, batch, i, k, n_cells, n_new, n = spans.shape[0]
        cdef Py_ssize_t step = spans.strides[0] // sizeof(int32_t)
        cdef Cell cells[BATCH]
        cdef int32_t found[BATCH + 1]
        cdef char last_bytes[16]
        cdef Py_ssize_t tail = max(text.shape[0] - 8, 0)
        cdef bint cleans = self.clean is not None
        cdef Slot *slot
        with nogil:
            if first:  # a word must not be read past the end, so the last cells come from a copy
                memcpy(last_bytes, first + tail, text.shape[0] - tail)
            found[0] = EMPTY
            for number in range((n + BATCH - 1) // BATCH):
                batch = number * BATCH
                n_cells = min(<Py_ssize_t> BATCH, n - batch)
                n_new = changes(first, tail, last_bytes, &spans[batch, 0], step, n_cells, cells,
                                &codes[batch])
                for k in range(n_new):
                    cells[k].hash = hash_of(cells[k].start, abs(cells[k].length))
                    prefetch(self.slots + (cells[k].hash >> (32 - self.bits)))
                for k in range(n_new if self.n_records > SLOTS_IN_CACHE else 0):
                    slot = self.slots + (cells[k].hash >> (32 - self.bits))
                    prefetch(self.record_at(slot.record))
                    prefetch(<char *> self.record_at(slot.record) + 7 + min(abs(cells[k].length), 120))
                for k in range(n_new):
                    slot = self.slot_of(cells[k])
                    if slot.record:
                        found[k + 1] = self.record_at(slot.record).code
                    elif not cleans or is_plain(cells[k]):
                        found[k + 1] = self.add(slot, cells[k], self.size)
                    else:
                        i = batch
                        while codes[i] != k + 1:
                            i += 1
                        found[k + 1] = self.add_unclean(cells[k], i)
                for i in range(batch, batch + n_cells):
                    codes[i] = found[codes[i]]

    cdef inline Record *record_of(self, int32_t code) noexcept nogil:
        return self.record_at((<uint32_t *> self.record_of_code.data)[code])

    def texts(self, const int32_t[:] codes):
        cdef Record *record
        cdef Py_ssize_t i
        texts = []
        for i in range(codes.shape[0]):
            record = self.record_of(codes[i])
            texts.append(PyUnicode_DecodeUTF8(<char *> (record + 1), record.length, NULL))
        return texts

    def endings(self, const int32_t[:] codes):
        """The last two bytes of each of these texts, as a number."""
        cdef uint16_t[::1] endings = np.empty(codes.shape[0], np.uint16)
        cdef const uint8_t *last
        cdef Record *record
        cdef Py_ssize_t i
        with nogil:
            for i in range(codes.shape[0]):
                record = self.record_of(codes[i])
                last = <uint8_t *> (record + 1) + record.length - 1
                endings[i] = last[0] | ((last - 1)[0] << 8 if record.length > 1 else 0)
        return endings.base
