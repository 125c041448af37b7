"""Projections for events of several items, and for limits on time.

Under `max_gap` the earliest match may lead nowhere while a later one does. So a pattern's
projection has every place where a match can end, with the deadline of the one that starts latest.
Both rise together, so an event can follow some match only if it can follow the latest whose window
has opened.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from orangish.engine.memory cimport reserve, sort_items
from orangish.engine.sequences.walker cimport Child, Level, Walker

import numpy as np


cdef struct Match:
    int32_t place  # of the pattern's last item, among all events' items
    int32_t deadline  # an event


cdef struct Tally:  # for one code
    int32_t n_matches
    int32_t n_sequences
    int32_t last_sequence  # plus one
    int32_t cursor  # where its next match goes; 0 if it is not frequent


@cython.final
cdef class WindowWalker(Walker):
    cdef const int32_t[::1] items, event_of, sequence_of, opens, closes, deadlines
    cdef const int64_t[::1] offsets
    cdef int32_t[:, ::1] tallies
    cdef int32_t[::1] touched  # the codes whose tallies are not zero
    cdef int32_t n_touched

    def __init__(self, timeline, query, WindowWalker first=None):
        super().__init__(timeline, query, first)
        self.items, self.offsets = timeline.events.items, timeline.events.offsets
        self.event_of = first.event_of if first else timeline.events.owners().astype(np.int32)
        self.sequence_of, self.opens = timeline.sequence_of, timeline.opens
        self.closes, self.deadlines = timeline.closes, timeline.deadlines
        self.tallies = np.zeros((2 * timeline.n_items + 1, 4), np.int32)
        self.touched = np.empty(2 * timeline.n_items + 1, np.int32)

    cdef int extend(self, Level *level, Child *child, Level *into, bint may_start, bint is_last
                    ) except -1 nogil:
        cdef Tally *tallies = <Tally *> &self.tallies[0, 0]
        cdef int32_t i, code
        cdef int64_t n_entries = 1  # entry 0 takes what is discarded
        self.n_touched = into.n_children = 0
        self.scan(level, child, may_start, NULL)
        for i in range(self.n_touched):  # the frequent codes move to the front
            code = self.touched[i]
            if tallies[code].n_sequences >= self.min_count:
                self.touched[i], self.touched[into.n_children] = self.touched[into.n_children], code
                into.n_children += 1
        sort_items(&self.touched[0], into.n_children)
        cdef Child *children = <Child *> reserve(&into.children, into.n_children * sizeof(Child))
        for i in range(into.n_children):
            code = self.touched[i]
            tallies[code].cursor = <int32_t> n_entries
            n_entries += tallies[code].n_matches
            children[i] = Child(
                code, tallies[code].n_sequences, tallies[code].cursor, <int32_t> n_entries
            )
        if into.n_children and not is_last:
            reserve(&into.entries, n_entries * sizeof(Match))
            self.scan(level, child, may_start, <Match *> into.entries.data)
        for i in range(self.n_touched):
            tallies[self.touched[i]] = Tally(0, 0, 0, 0)
        return 0

    cdef void scan(self, Level *level, Child *child, bint may_start, Match *found) noexcept nogil:
        """Go through all items that can extend a child: to tally them, or to fill in `found`."""
        cdef int32_t i, event, end, deadline, sequence
        if not child:
            for event in range(self.sequence_of.shape[0]):
                self.take(
                    self.offsets[event], self.offsets[event + 1], 1,
                    self.sequence_of[event], self.deadlines[event], found,
                )
            return
        cdef const Match *matches = <Match *> level.entries.data
        for i in range(child.start, child.end):
            event, deadline = self.event_of[matches[i].place], matches[i].deadline
            sequence = self.sequence_of[event]
            self.take(matches[i].place + 1, self.offsets[event + 1], 0, sequence, deadline, found)
            if may_start:
                end = min(self.closes[event], deadline)
                if i + 1 < child.end:
                    end = min(end, self.opens[self.event_of[matches[i + 1].place]])
                self.take(
                    self.offsets[self.opens[event]], self.offsets[end], 1, sequence, deadline, found
                )

    cdef inline void take(
        self, int64_t start, int64_t end, int32_t is_new_event, int32_t sequence, int32_t deadline,
        Match *found,
    ) noexcept nogil:
        cdef Tally *tallies = <Tally *> &self.tallies[0, 0] + is_new_event
        cdef Tally *tally
        cdef const int32_t *items = &self.items[0]
        cdef int32_t *touched = &self.touched[0]
        cdef int32_t n_touched = self.n_touched
        cdef int64_t place
        self.work += 4 + max(end - start, 0)
        if found:
            for place in range(start, end):
                tally = tallies + 2 * items[place]
                found[tally.cursor] = Match(<int32_t> place, deadline)
                tally.cursor += tally.cursor != 0
            return
        for place in range(start, end):
            tally = tallies + 2 * items[place]
            touched[n_touched] = 2 * items[place] + is_new_event
            n_touched += tally.n_matches == 0
            tally.n_matches += 1
            tally.n_sequences += tally.last_sequence != sequence + 1
            tally.last_sequence = sequence + 1
        self.n_touched = n_touched
