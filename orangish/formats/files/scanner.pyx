"""Finds the cells in a block of delimited text. It keeps no state, so threads can share it.

A cell is given as a span: where its text starts and how long it is, without the spaces and quotes
around it. A cell that has quotes or carriage returns inside keeps its outer quotes too, and its
length is negative. `Dictionary` then unquotes it, once for each different text.
"""

cimport cython
from libc.math cimport NAN
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from orangish.common.hashing cimport grown
from orangish.engine.native cimport lowest_bit
from orangish.formats.files.plain_numbers cimport NOT_PLAIN, Reading, plain_number

from unicodedata import normalize

import numpy as np

cdef extern from "Python.h":
    bint Py_UNICODE_ISSPACE(Py_UCS4 character) nogil

cdef enum:
    # What a byte is to the scanner, as bits.
    PADDING = 1
    SEPARATOR = 2  # or the first byte of one
    LINE_END = 4
    UNUSUAL_START = 8  # a cell that starts so may be padded, quoted or invisible
    # These are the bytes themselves.
    LINE_FEED = 10
    CARRIAGE_RETURN = 13
    QUOTE = 34

cdef enum Ending:
    NEXT_CELL
    NEXT_ROW
    STILL_OPEN  # the text ends inside quotes
    MISQUOTED

# Byte order marks, zero-width spaces, NUL and DOS's end-of-file mark are as invisible as spaces.
INVISIBLE = "\ufeff\u200b\x00\x1a"

cdef uint64_t EACH_BYTE = 0x0101010101010101

cdef struct Cursor:
    const uint8_t *at
    const uint8_t *end  # Python ends the text with a NUL, so the byte here may be read
    int32_t line

cdef struct Cell:
    const uint8_t *start
    Py_ssize_t length


cpdef str clean(str text):
    """Trimmed text in Unicode's composed form, with plain spaces for no-break ones."""
    text = text.strip().strip(INVISIBLE).strip()
    return normalize("NFC", text.replace("\u00a0", " ").replace("\u202f", " "))


def count_lines(bytes text not None):
    """How many lines end in the text, whether in LF, CRLF or CR."""
    cdef const uint8_t *at = text
    cdef Py_ssize_t start, i, size = len(text), total = 0
    cdef uint8_t count
    with nogil:
        # A count that fits in a byte lets the compiler take 16 bytes at a time.
        for start in range(0, size, 240):
            count = 0
            for i in range(start, min(start + 240, size)):
                count += (at[i] == LINE_FEED) | (at[i] == CARRIAGE_RETURN) & (at[i + 1] != LINE_FEED)
            total += count
    return total


cdef inline const uint8_t *past_plain_bytes(
    const uint8_t *at, const uint8_t *end, uint64_t marks
) noexcept nogil:
    """Skip, eight at a time, the bytes that are neither the one in `marks` nor a control code.

    The first byte is taken to be a word's lowest, as it is on x86 and ARM.
    """
    cdef uint64_t word, unlike, stops
    while at + 8 <= end:
        memcpy(&word, at, 8)
        unlike = word ^ marks
        # Subtracting sets the top bit of the first byte that is less than what is subtracted.
        stops = ((unlike - EACH_BYTE) & ~unlike | (word - 14 * EACH_BYTE) & ~word) & 128 * EACH_BYTE
        if stops:
            return at + (lowest_bit(stops) >> 3)
        at += 8
    return at


cdef inline const uint8_t *past_line_end(const uint8_t *at) noexcept nogil:
    return at + 1 + (at[0] == CARRIAGE_RETURN and at[1] == LINE_FEED)


cdef bint is_invisible(const uint8_t *at, const uint8_t *end) noexcept nogil:
    """Whether `clean` would leave nothing of this UTF-8. No space takes over three bytes."""
    cdef unsigned int point
    while at < end:
        if at[0] < 0x80:
            point, at = at[0], at + 1
        elif at[0] == 0xC2 and at + 2 <= end:
            point, at = at[1], at + 2
        elif at[0] >> 4 == 14 and at + 3 <= end:
            point, at = (at[0] & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63, at + 3
        else:
            return False
        if not (Py_UNICODE_ISSPACE(point) or point in (0xFEFF, 0x200B, 0, 0x1A)):
            return False
    return True


@cython.final
cdef class Scanner:
    """Splits UTF-8 at `sep`. A space stands for any run of spaces and tabs.

    With `wanted`, each row has the cells of those columns alone, in that order.
    Below `header_line`, a line that is the same as `header` is no row.
    """

    cdef bytes sep, header
    cdef const uint8_t *sep_bytes
    cdef const uint8_t *header_bytes
    cdef Py_ssize_t sep_length, header_length, n_wanted
    cdef int32_t header_line
    cdef int32_t[::1] place_of  # each column's place in a row of the result, or -1
    cdef bint quoted
    cdef uint8_t kinds[256]
    cdef uint64_t separators  # the separator's first byte, in each byte

    def __cinit__(self, str sep not None, bint quoted, wanted=None, bytes header not None=b"",
                  int32_t header_line=0):
        cdef Py_ssize_t byte, column
        self.sep, self.quoted = sep.encode(), quoted
        self.sep_bytes, self.sep_length = self.sep, len(self.sep)
        self.header, self.header_line = header, header_line if header else INT32_MAX
        self.header_bytes, self.header_length = self.header, len(header)
        self.n_wanted = -1 if wanted is None else len(wanted)
        self.place_of = np.full(max(wanted or [0]) + 1, -1, np.int32)
        for place, column in enumerate(wanted or ()):
            self.place_of[column] = place
        self.separators = EACH_BYTE * self.sep_bytes[0]
        for byte in (*range(33), QUOTE, *range(128, 256)):
            self.kinds[byte] = UNUSUAL_START
        for byte in b" \t\v\f\0\x1a":
            self.kinds[byte] |= PADDING
        self.kinds[LINE_FEED] = self.kinds[CARRIAGE_RETURN] = LINE_END
        self.kinds[self.sep_bytes[0]] |= SEPARATOR
        if sep == " ":
            self.kinds[ord("\t")] |= SEPARATOR

    cdef inline bint ends_cell(self, const uint8_t *at, const uint8_t *end) noexcept nogil:
        cdef uint8_t kind = self.kinds[at[0]]
        if kind & SEPARATOR:
            return self.sep_length == 1 or (
                at + self.sep_length <= end and memcmp(at, self.sep_bytes, self.sep_length) == 0)
        return kind & LINE_END or at == end

    cdef inline const uint8_t *end_of_cell(
        self, const uint8_t *at, const uint8_t *end
    ) noexcept nogil:
        at = past_plain_bytes(at, end, self.separators)
        while not self.ends_cell(at, end):
            at = past_plain_bytes(at + 1, end, self.separators)
        return at

    cdef inline Cell trimmed(self, const uint8_t *start, const uint8_t *stop) noexcept nogil:
        while stop > start and self.kinds[(stop - 1)[0]] & PADDING:
            stop -= 1
        return Cell(start, stop - start)

    cdef inline Ending move_past(self, Cursor *cursor, const uint8_t *stop) noexcept nogil:
        if stop == cursor.end:
            cursor.at = stop
            return NEXT_ROW
        if self.kinds[stop[0]] & SEPARATOR:
            cursor.at = stop + self.sep_length
            return NEXT_CELL
        cursor.at = past_line_end(stop)
        cursor.line += 1
        return NEXT_ROW

    cdef Ending unusual_cell(self, Cursor *cursor, Cell *cell) noexcept nogil:
        """Find the next cell, whatever it starts with, and move past it."""
        cdef const uint8_t *start = cursor.at
        cdef const uint8_t *end = cursor.end
        cdef const uint8_t *at
        cdef const uint8_t *stop
        cdef bint are_runs = self.sep_length == 1 and self.sep_bytes[0] == b" "
        cdef bint has_escapes = False
        cdef int32_t n_breaks = 0
        while self.kinds[start[0]] & PADDING and start < end and (
            are_runs or not self.ends_cell(start, end)
        ):
            start += 1
        at = start
        if self.quoted and start[0] == QUOTE:
            at = past_plain_bytes(at + 1, end, EACH_BYTE * QUOTE)
            while at < end and (at[0] != QUOTE or at[1] == QUOTE):
                n_breaks += at[0] == LINE_FEED or (at[0] == CARRIAGE_RETURN and at[1] != LINE_FEED)
                has_escapes |= at[0] == QUOTE or at[0] == CARRIAGE_RETURN
                at = past_plain_bytes(at + 1 + (at[0] == QUOTE), end, EACH_BYTE * QUOTE)
            if at == end:
                return STILL_OPEN
            at += 1
            # Text after the closing quote shows that a stray quote has swallowed whole lines.
            if n_breaks and not (self.kinds[at[0]] & PADDING or self.ends_cell(at, end)):
                return MISQUOTED
            cursor.line += n_breaks
        stop = self.end_of_cell(at, end)
        cell[0] = self.trimmed(start, stop)
        if at > start and start[cell.length - 1] == QUOTE:
            if is_invisible(start + 1, start + cell.length - 1):
                cell.length = 0
            elif has_escapes or start + cell.length != at or start[1] <= 32 or (at - 2)[0] <= 32:
                cell.length = -cell.length
            else:
                cell[0] = Cell(start + 1, cell.length - 2)
        elif is_invisible(start, start + cell.length):
            cell.length = 0
        return self.move_past(cursor, stop)

    cdef inline bint repeats_header(self, Cursor *cursor) noexcept nogil:
        cdef const uint8_t *at = cursor.at
        if at[0] == 0xEF and at[1] == 0xBB and at[2] == 0xBF:  # each file's byte order mark
            at += 3
        return (
            at + self.header_length <= cursor.end
            and at[0] == self.header_bytes[0]
            and memcmp(at, self.header_bytes, self.header_length) == 0
            and (at + self.header_length == cursor.end
                 or self.kinds[at[self.header_length]] & LINE_END)
        )

    cdef inline void skip_line(self, Cursor *cursor) noexcept nogil:
        while cursor.at < cursor.end and not self.kinds[cursor.at[0]] & LINE_END:
            cursor.at += 1
        if cursor.at < cursor.end:
            cursor.at = past_line_end(cursor.at)
        cursor.line += 1

    def split(self, bytes text not None, int32_t line, const int32_t[::1] dropped,
              Py_ssize_t max_rows):
        """The first rows of a text of under 2 GiB, which starts on `line`.

        Rows without text are skipped. So are the lines in `dropped`, which ascend, whatever they
        hold. Returns the rows' offsets, spans, widths and lines; the number of skipped rows that
        had separators; the lines that repeat the header; and None, unless a quote did not close.
        Then that is the start and the line of its row, its own line, and whether it still may.
        """
        cdef const uint8_t *first = text
        cdef Cursor cursor = Cursor(first, first + len(text), line)
        cdef Cursor row_start = cursor, copy
        cdef Py_ssize_t n_wanted = self.n_wanted, n_columns = self.place_of.shape[0]
        cdef int64_t[::1] offsets = np.zeros(max_rows + 1, np.int64)
        cdef int32_t[::1] widths = np.empty(max_rows, np.int32)
        cdef int32_t[::1] lines = np.empty(max_rows, np.int32)
        cdef Py_ssize_t room = min(len(text) // 3, max_rows * (64 if n_wanted < 0 else n_wanted))
        cdef int32_t[::1] spans = np.empty(2 * (room + n_wanted + 2), np.int32)
        cdef Py_ssize_t row = 0, used = 0, n_passed = 0, n_textless = 0, column, width, place
        cdef const uint8_t *stop
        cdef Ending ending = NEXT_ROW
        cdef Cell cell, other
        repeats = []
        with nogil:
            while row < max_rows and cursor.at < cursor.end:
                while n_passed < dropped.shape[0] and dropped[n_passed] < cursor.line:
                    n_passed += 1
                if n_passed < dropped.shape[0] and dropped[n_passed] == cursor.line:
                    self.skip_line(&cursor)
                    continue
                if cursor.line > self.header_line and self.repeats_header(&cursor):
                    with gil:
                        repeats.append(cursor.line)
                    self.skip_line(&cursor)
                    continue
                if n_wanted > 0:
                    if 2 * (used + n_wanted) > spans.shape[0]:
                        with gil:
                            spans = doubled(spans.base)
                    memset(&spans[2 * used], 0, 2 * n_wanted * sizeof(int32_t))
                    used += n_wanted
                row_start, column, width, ending = cursor, 0, 0, NEXT_CELL
                while ending == NEXT_CELL:
                    if self.kinds[cursor.at[0]] & UNUSUAL_START:
                        # The call gets copies, so that the cursor and the cell stay in registers.
                        copy = cursor
                        ending = self.unusual_cell(&copy, &other)
                        cursor, cell = copy, other
                        if ending > NEXT_ROW:
                            break
                    else:
                        stop = self.end_of_cell(cursor.at, cursor.end)
                        cell = self.trimmed(cursor.at, stop)
                        ending = self.move_past(&cursor, stop)
                    if n_wanted < 0:
                        if 2 * used == spans.shape[0]:
                            with gil:
                                spans = doubled(spans.base)
                        place, used = used, used + 1
                    elif column < n_columns and self.place_of[column] >= 0:
                        place = used - n_wanted + self.place_of[column]
                    else:
                        place = -1
                    if place >= 0:
                        spans[2 * place] = <int32_t> (cell.start - first)
                        spans[2 * place + 1] = <int32_t> cell.length
                    column += 1
                    if cell.length:
                        width = column
                if ending > NEXT_ROW:
                    break
                if width:
                    widths[row], lines[row] = <int32_t> width, row_start.line
                    row += 1
                    offsets[row] = used
                else:
                    n_textless += column > 1
                    used = offsets[row]
        rows = (
            offsets.base[: row + 1], spans.base[: 2 * offsets[row]].reshape(-1, 2),
            widths.base[:row], lines.base[:row],
        )
        unclosed = None
        if ending > NEXT_ROW:
            unclosed = row_start.at - first, row_start.line, cursor.line, ending == STILL_OPEN
        return rows, n_textless, repeats, unclosed


cdef object doubled(array):
    return grown(array, len(array), 2 * len(array))


def read_numbers(bytes text not None, const int32_t[:, ::1] spans, str mark not None,
                 double[:, ::1] numbers, int32_t[::1] decimals, uint8_t[::1] traits):
    """Read cells as plain numbers into `numbers`, with NaN for empty ones.

    For each column, the most decimals and the traits of `plain_numbers` are brought up to date.
    """
    cdef const uint8_t *first = text
    cdef uint8_t decimal_mark = <uint8_t> ord(mark)
    cdef Py_ssize_t row, column, cell = 0
    cdef Reading reading
    for row in range(numbers.shape[0]):
        for column in range(numbers.shape[1]):
            numbers[row, column] = NAN
            if spans[cell, 1] < 0:
                traits[column] |= NOT_PLAIN
            elif spans[cell, 1] and not traits[column] & NOT_PLAIN:
                reading = plain_number(first + spans[cell, 0], spans[cell, 1], decimal_mark)
                numbers[row, column] = reading.value
                decimals[column] = max(decimals[column], reading.decimals)
                traits[column] |= reading.traits
            cell += 1
