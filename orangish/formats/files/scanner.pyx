"""Delimited text to integer codes. Only the first sight of a cell's text makes a Python object."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.math cimport NAN
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from orangish.formats.files.plain_numbers cimport NOT_PLAIN, Reading, plain_number
from orangish.common.hashing cimport first_slot, grown, long_text_key

from unicodedata import normalize

import numpy as np

from orangish.errors import FormatError, option

cdef enum:
    EMPTY = -1
    BYTES_BETWEEN_SIGNALS = 1 << 18
    # What a byte is to the scanner, as bits.
    PADDING = 1
    SEPARATOR = 2
    LINE_END = 4
    # These two are the bytes themselves.
    QUOTE = 34
    CARRIAGE_RETURN = 13

# Byte order marks, zero-width spaces, NUL and DOS's end-of-file mark are as invisible as spaces.
INVISIBLE = "\ufeff\u200b\x00\x1a"

cdef uint64_t EACH_BYTE = 0x0101010101010101

cdef struct Span:
    const uint8_t *start
    Py_ssize_t length

cdef struct Slot:
    uint64_t key  # a text of up to 8 bytes, or the hash of a longer one
    const uint8_t *start
    int32_t length  # 0 in a free slot
    int32_t code


cpdef str clean(str text):
    """Trimmed text in Unicode's composed form, with plain spaces for no-break ones."""
    text = text.strip().strip(INVISIBLE).strip()
    return normalize("NFC", text.replace("\u00a0", " ").replace("\u202f", " "))


cdef inline uint64_t key_of(Span cell, const uint8_t *end) noexcept:
    cdef uint64_t key = 0
    if cell.length > 8:
        return long_text_key(<const char *> cell.start, cell.length)
    if cell.start + 8 <= end:  # a copy of fixed length is one instruction
        memcpy(&key, cell.start, 8)
    else:
        memcpy(&key, cell.start, cell.length)
    return key & (~(<uint64_t> 0) >> 8 * (8 - cell.length))


cdef inline bint is_plain(Span cell) noexcept:
    """Whether a cell starts with a visible ASCII character, so that trimming cannot empty it."""
    cdef uint8_t first = cell.start[cell.start[0] == QUOTE]
    return 32 < first < 127 and first != QUOTE


cdef inline const uint8_t *past_plain_bytes(
    const uint8_t *at, const uint8_t *end, uint64_t separators
) noexcept:
    """Skip, eight at a time, the bytes that are neither a separator nor a control code.

    The first byte is taken to be a word's lowest, as it is on x86 and ARM.
    """
    cdef uint64_t word, unlike, stops
    while at + 8 <= end:
        memcpy(&word, at, 8)
        unlike = word ^ separators
        # Subtracting sets the top bit of the first byte that is less than what is subtracted.
        stops = ((unlike - EACH_BYTE) & ~unlike | (word - 14 * EACH_BYTE) & ~word) & 128 * EACH_BYTE
        if stops:  # the product has the lowest such byte's position in its top byte
            return at + (((stops & -stops) >> 7) * 0x0001020304050607ULL >> 56)
        at += 8
    return at


cdef object doubled(array):
    return grown(array, len(array), 2 * len(array))


@cython.final
cdef class Scanner:
    """Reads a str, or UTF-8, of under 2 GiB. A space as `sep` stands for any run of spaces and tabs.

    Rows without text are skipped; `n_textless` counts those among them that had separators.
    So are the lines whose numbers are in `dropped`, whatever they hold.
    """

    cdef readonly list values
    cdef readonly Py_ssize_t n_textless
    cdef bytes text
    cdef str name
    cdef dict code_by_value
    cdef const uint8_t *position
    cdef const uint8_t *end
    cdef int32_t line
    cdef int32_t[::1] dropped  # ascending, and then a number that no line has
    cdef Py_ssize_t n_passed  # of those
    cdef bint quoted
    cdef uint8_t kinds[256]
    cdef uint64_t separators  # in each byte
    cdef Slot *slots
    cdef int bits
    cdef Py_ssize_t filled

    def __cinit__(self, text not None, str name not None, str sep not None, bint quoted,
                  dropped=()):
        self.dropped = np.append(np.unique(np.array(dropped, np.int32)), np.int32(INT32_MAX))
        self.text = text.encode() if isinstance(text, str) else text
        self.name, self.quoted, self.line = name, quoted, 1
        self.position = self.text
        self.end = self.position + len(self.text)
        self.separators = EACH_BYTE * <uint8_t> ord(sep)
        self.values, self.code_by_value = [], {}
        for byte in b" \t\v\f\0\x1a":
            self.kinds[byte] = PADDING
        if sep == " ":
            self.kinds[ord(" ")] = self.kinds[ord("\t")] = PADDING | SEPARATOR
        else:
            self.kinds[<uint8_t> ord(sep)] = SEPARATOR
        self.kinds[ord("\n")] = self.kinds[CARRIAGE_RETURN] = LINE_END
        self.resize(10)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef int resize(self, int bits) except -1:
        cdef Slot *old = self.slots
        cdef size_t i, place, size = (<size_t> 1) << bits
        cdef Slot *fresh = <Slot *> PyMem_Calloc(size, sizeof(Slot))
        if not fresh:
            raise MemoryError
        for i in range((<size_t> 1) << self.bits if old else 0):
            if old[i].length:
                place = first_slot(old[i].key, bits)
                while fresh[place].length:
                    place = (place + 1) & (size - 1)
                fresh[place] = old[i]
        self.slots, self.bits = fresh, bits
        PyMem_Free(old)
        return 0

    cdef inline int32_t code_of(self, Span cell) except -2:
        cdef uint64_t key = key_of(cell, self.end)
        cdef size_t place = first_slot(key, self.bits)
        cdef Slot *slot = self.slots + place
        while slot.length:
            if slot.key == key and slot.length == cell.length and (
                cell.length <= 8 or memcmp(slot.start, cell.start, cell.length) == 0
            ):
                return slot.code
            place = (place + 1) & (((<size_t> 1) << self.bits) - 1)
            slot = self.slots + place
        cdef int32_t code = self.learn(cell)
        slot[0] = Slot(key, cell.start, <int32_t> cell.length, code)
        self.filled += 1
        if 2 * self.filled >> self.bits:
            self.resize(self.bits + 1)
        return code

    cdef int32_t learn(self, Span cell) except -2:
        cdef str value = PyUnicode_DecodeUTF8(<const char *> cell.start, cell.length, NULL)
        if self.quoted and cell.start[0] == QUOTE == cell.start[cell.length - 1]:
            value = value[1 : len(value) - 1].replace('""', '"')
            value = clean(value.replace("\r\n", "\n").replace("\r", "\n"))
        elif len(value) != cell.length:
            value = clean(value)
        if not value:
            return EMPTY
        if "\0" in value:
            raise FormatError(
                f"{self.name}, line {self.line}: {value!r:.40} holds NUL bytes, so this is not "
                "plain text. If it is UTF-16, give " + option("encoding", "utf-16-le")
                + " or 'utf-16-be'."
            )
        code = self.code_by_value.setdefault(value, len(self.values))
        if code == len(self.values):
            self.values.append(value)
        return code

    cdef const uint8_t *after_quotes(self, const uint8_t *start) except NULL:
        """Where the quoted text that opens at `start` has closed."""
        cdef const uint8_t *at = start + 1
        cdef int32_t n_breaks = 0
        while at < self.end and (at[0] != QUOTE or at[1] == QUOTE):
            n_breaks += at[0] == b"\n" or (at[0] == CARRIAGE_RETURN and at[1] != b"\n")
            at += 1 + (at[0] == QUOTE)
        if at < self.end:
            at += 1
            if not n_breaks or self.kinds[at[0]]:
                self.line += n_breaks
                return at
        raise FormatError(
            f'{self.name}, line {self.line}: a cell opens with " but does not close with one. '
            'Put the whole cell in quotes, and write each " inside it as "".'
        )

    cdef inline int next_cell(self, Span *cell) except -1:
        """Find the next trimmed cell and move past it. Returns whether its row goes on."""
        # Python ends the text with a NUL, so the byte at `end` may be read.
        cdef const uint8_t *at = self.position
        cdef const uint8_t *last
        cdef const uint8_t *end = self.end
        cdef const uint8_t *kinds = self.kinds
        while kinds[at[0]] & PADDING and at < end:
            at += 1
        cell.start = at
        if at[0] == QUOTE and self.quoted:
            at = self.after_quotes(at)
        at = past_plain_bytes(at, end, self.separators)
        while not kinds[at[0]] & (SEPARATOR | LINE_END) and at < end:
            at += 1
        last = at
        while last > cell.start and kinds[(last - 1)[0]] & PADDING:
            last -= 1
        cell.length = last - cell.start
        if at == end:
            self.position = end
            return False
        if kinds[at[0]] & SEPARATOR:
            self.position = at + 1
            return True
        self.position = at + 1 + (at[0] == CARRIAGE_RETURN and at[1] == b"\n")
        self.line += 1
        return False

    cdef inline bint has_next_row(self) noexcept:
        """Move past the lines that are dropped."""
        while self.dropped[self.n_passed] <= self.line and self.position < self.end:
            if self.dropped[self.n_passed] == self.line:
                while self.position < self.end and not self.kinds[self.position[0]] & LINE_END:
                    self.position += 1
                if self.position < self.end:
                    self.position += 1 + (
                        self.position[0] == CARRIAGE_RETURN and self.position[1] == b"\n")
                self.line += 1
            self.n_passed += 1
        return self.position < self.end

    def read_numbers(self, const int32_t[::1] lines, const int32_t[::1] slot_of, str mark not None):
        """Some columns of the rows on these lines as plain numbers, with NaN for empty cells.

        `slot_of` gives each column's place in the result, or -1. Returns the numbers by row and
        place, and for each place the most decimals and the traits of `plain_numbers`.
        """
        cdef Py_ssize_t n_slots = np.max(slot_of, initial=-1) + 1, row = 0, column, slot
        cdef double[:, ::1] numbers = np.full((lines.shape[0], n_slots), NAN)
        cdef int32_t[::1] decimals = np.zeros(n_slots, np.int32)
        cdef uint8_t[::1] traits = np.zeros(n_slots, np.uint8)
        cdef uint8_t decimal_mark = <uint8_t> ord(mark)
        cdef bint goes_on, is_wanted
        cdef Reading reading
        cdef Span cell
        while row < lines.shape[0] and self.has_next_row():
            PyErr_CheckSignals()
            column, goes_on, is_wanted = 0, True, self.line == lines[row]
            while goes_on:
                goes_on = self.next_cell(&cell)
                slot = slot_of[column] if is_wanted and column < slot_of.shape[0] else -1
                column += 1
                if slot >= 0 and cell.length and not traits[slot] & NOT_PLAIN:
                    reading = plain_number(cell.start, cell.length, decimal_mark)
                    numbers[row, slot] = reading.value
                    decimals[slot] = max(decimals[slot], reading.decimals)
                    traits[slot] |= reading.traits
            row += is_wanted
        return numbers.base, decimals.base, traits.base

    def read(self, Py_ssize_t max_rows, const uint8_t[::1] wanted=None):
        """Offsets, codes, widths and line numbers of the next rows.

        A row's width reaches to its last cell with text. With `wanted`, a flag for each column,
        the other columns' cells are left out.
        """
        cdef int64_t[::1] offsets = np.zeros(1 << 10, np.int64)
        cdef int32_t[::1] codes = np.empty(1 << 14, np.int32)
        cdef int32_t[::1] widths = np.empty(1 << 10, np.int32)
        cdef int32_t[::1] lines = np.empty(1 << 10, np.int32)
        cdef Py_ssize_t row = 0, used = 0, column, width
        cdef Py_ssize_t n_flags = -1 if wanted is None else wanted.shape[0]
        cdef const uint8_t *last_signal = self.position
        cdef bint goes_on
        cdef int32_t code
        cdef Span cell

        while row < max_rows and self.has_next_row():
            lines[row] = self.line
            column, width, goes_on = 0, 0, True
            while goes_on:
                goes_on = self.next_cell(&cell)
                column += 1
                if n_flags < 0 or (column <= n_flags and wanted[column - 1]):
                    if used == codes.shape[0]:
                        codes = doubled(codes.base)
                    code = codes[used] = self.code_of(cell) if cell.length else EMPTY
                    used += 1
                    if code != EMPTY:
                        width = column
                elif cell.length and (is_plain(cell) or self.code_of(cell) != EMPTY):
                    width = column
                if self.position - last_signal > BYTES_BETWEEN_SIGNALS:
                    PyErr_CheckSignals()
                    last_signal = self.position
            if not width:
                self.n_textless += column > 1
                used = offsets[row]
                continue
            widths[row] = <int32_t> width
            row += 1
            if row == offsets.shape[0]:
                offsets = doubled(offsets.base)
                widths, lines = doubled(widths.base), doubled(lines.base)
            offsets[row] = used
        return offsets.base[: row + 1], codes.base[:used], widths.base[:row], lines.base[:row]
