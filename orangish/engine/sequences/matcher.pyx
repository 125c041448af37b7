"""Where given patterns occur. Matches are kept as in `windows`, but for one pattern at a time."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from orangish.engine.memory cimport Buffer, release, reserve

import numpy as np


cdef struct Match:
    int32_t event
    int32_t previous  # the latest event that can match the step before
    int32_t deadline


@cython.final
cdef class PatternMatcher:
    """For one thread."""

    cdef const int32_t[::1] items, events_with, sequence_of, opens, closes, deadlines
    cdef const int64_t[::1] offsets, item_offsets
    cdef Buffer before, after, found

    def __init__(self, timeline, opens):
        self.items, self.offsets = timeline.events.items, timeline.events.offsets
        self.events_with = timeline.events_by_item.items
        self.item_offsets = timeline.events_by_item.offsets
        self.sequence_of, self.opens = timeline.sequence_of, opens
        self.closes, self.deadlines = timeline.closes, timeline.deadlines

    def __dealloc__(self):
        release(&self.before)
        release(&self.after)
        release(&self.found)

    def first_matches(self, patterns):
        """For each pattern and each sequence that holds it, the match that ends first.

        Returns the patterns' offsets, and rows of a sequence and the match's last two events.
        """
        cdef const int64_t[::1] starts = patterns.offsets
        cdef const int32_t[::1] codes = patterns.items
        cdef int64_t[::1] offsets = np.zeros(starts.shape[0], np.int64)
        cdef int64_t pattern, i, n_matches, n = 0
        cdef int32_t sequence, last
        cdef int32_t *rows = NULL
        cdef Match *matches
        with nogil:
            for pattern in range(starts.shape[0] - 1):
                n_matches = self.match(&codes[starts[pattern]], starts[pattern + 1] - starts[pattern])
                matches, last = <Match *> self.before.data, -1
                rows = <int32_t *> reserve(&self.found, 3 * (n + n_matches + 1) * sizeof(int32_t))
                for i in range(n_matches):
                    sequence = rows[3 * n] = self.sequence_of[matches[i].event]
                    rows[3 * n + 1], rows[3 * n + 2] = matches[i].previous, matches[i].event
                    n += sequence != last
                    last = sequence
                offsets[pattern + 1] = n
        return offsets.base, np.array(<int32_t[:n, :3]> rows) if n else np.empty((0, 3), np.int32)

    cdef int64_t match(self, const int32_t *codes, int64_t n_codes) except -1 nogil:
        """Leave a pattern's matches in `before`, and return their number."""
        cdef int64_t start = 0, end, n_matches = 0
        while start < n_codes and (n_matches or not start):
            end = start + 1
            while end < n_codes and not codes[end] & 1:
                end += 1
            n_matches = self.step(codes + start, end - start, n_matches)
            self.before, self.after = self.after, self.before
            start = end
        return n_matches

    cdef int64_t step(self, const int32_t *codes, int64_t n_codes, int64_t n_before) except -1 nogil:
        """Match one more event. With no matches before, it is the pattern's first."""
        cdef int32_t event, rarest = codes[0] >> 1
        cdef int64_t i, latest = 0, n = 0
        for i in range(1, n_codes):
            if self.n_events_with(codes[i] >> 1) < self.n_events_with(rarest):
                rarest = codes[i] >> 1
        cdef Match *before = <Match *> self.before.data
        cdef Match *after = <Match *> reserve(&self.after, self.n_events_with(rarest) * sizeof(Match))
        for i in range(self.item_offsets[rarest], self.item_offsets[rarest + 1]):
            event = self.events_with[i]
            if n_codes > 1 and not self.holds(event, codes, n_codes):
                continue
            if not n_before:
                after[n] = Match(event, event, self.deadlines[event])
                n += 1
                continue
            while latest + 1 < n_before and self.opens[before[latest + 1].event] <= event:
                latest += 1
            after[n] = Match(event, before[latest].event, before[latest].deadline)
            n += (self.opens[after[n].previous] <= event) & (
                event < min(self.closes[after[n].previous], after[n].deadline)
            )
        return n

    cdef inline int64_t n_events_with(self, int32_t item) noexcept nogil:
        return self.item_offsets[item + 1] - self.item_offsets[item]

    cdef inline bint holds(self, int32_t event, const int32_t *codes, int64_t n_codes) noexcept nogil:
        cdef int64_t place, n_held = 0
        for place in range(self.offsets[event], self.offsets[event + 1]):
            n_held += self.items[place] == codes[n_held] >> 1
            if n_held == n_codes:
                return True
        return False


def n_shared(one, other):
    """How many items each ascending list shares with the one at the same position of `other`."""
    cdef const int64_t[::1] starts = one.offsets, other_starts = other.offsets
    cdef const int32_t[::1] items = one.items, other_items = other.items
    cdef int64_t[::1] counts = np.zeros(len(one), np.int64)
    cdef int64_t row, i, j
    cdef int32_t a, b
    with nogil:
        for row in range(counts.shape[0]):
            i, j = starts[row], other_starts[row]
            while i < starts[row + 1] and j < other_starts[row + 1]:
                a, b = items[i], other_items[j]
                counts[row] += a == b
                i, j = i + (a <= b), j + (b <= a)
    return counts.base
