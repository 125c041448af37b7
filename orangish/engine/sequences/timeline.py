"""Sequences of events, with the limits on time turned into windows of positions.

All sequences' events are numbered in one run. A pattern is a list of *codes*: twice an item, plus
one if it starts a new event.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import collect
from orangish.engine.lists import Counts, ItemLists, Items, Positions, offsets_of
from orangish.engine.sequences.waiting import first_later


@attrs.frozen(eq=False, slots=False)
class Timeline:
    """Sequence `s` has the events from `starts[s]` up to `starts[s + 1]`, whose items ascend.

    Times rise within a sequence. The limits are inclusive, and can be compared with differences of
    times. Kernels see only the windows, so they need no notion of time.
    """

    events: ItemLists
    starts: Counts
    n_items: int
    times: NDArray[Any] | None = None  # None stands for 0, 1, 2 and so on
    min_gap: Any = None
    max_gap: Any = None
    max_span: Any = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def is_plain(self) -> bool:
        """Whether there are no limits, and no event has two items."""
        has_limits = any(each is not None for each in (self.min_gap, self.max_gap, self.max_span))
        return not has_limits and self.events.sizes.max(initial=0) <= 1

    @cached_property
    def sequence_of(self) -> Items:
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    @cached_property
    def opens(self) -> Items:
        """For each event, the first that may be matched after it."""
        if self.min_gap is None:
            return np.arange(1, len(self.events) + 1, dtype=np.int32)
        return self._first_later(self.min_gap, is_inclusive=True)

    @cached_property
    def closes(self) -> Items:
        """For each event, the first that comes too late to be matched after it."""
        return self._first_later(self.max_gap)

    @cached_property
    def deadlines(self) -> Items:
        """For each event, the first that comes too late for a match that starts there."""
        return self._first_later(self.max_span)

    @cached_property
    def events_by_item(self) -> ItemLists:
        return self.events.transposed(self.n_items)

    @cached_property
    def items_by_sequence(self) -> ItemLists:
        """The different items of each sequence, in no order."""
        offsets, codes, items, *_ = collect(
            self.events.offsets[self.starts], self.events.items, self.n_items
        )
        return ItemLists(offsets, items[codes])

    def item_counts(self) -> Counts:
        """For each item, the number of sequences that hold it."""
        return self.items_by_sequence.item_counts(self.n_items)

    def take(self, sequences: Positions) -> tuple[Timeline, Counts]:
        """These sequences, and the old positions of their events."""
        events = ItemLists(self.starts, ()).entries_of(sequences)
        starts = offsets_of(np.diff(self.starts)[sequences])
        times = None if self.times is None else self.times[events]
        return attrs.evolve(
            self, events=self.events.take(events), starts=starts, times=times
        ), events

    def _first_later(self, wait: Any, is_inclusive: bool = False) -> Items:
        """For each event, the first of its sequence that is more than `wait` later, or the end."""
        if wait is None:
            return self.starts[1:].astype(np.int32)[self.sequence_of]
        times = np.arange(len(self.events)) if self.times is None else self.times
        if times.dtype.kind == "f" and (times % 1).any():
            # Decimals are rounded, so that 0.8 - 0.6 would otherwise exceed 0.2.
            wait = wait + 4 * np.spacing(abs(times).max()) * (-1 if is_inclusive else 1)
        if times.dtype.kind == "M":
            ticks = np.ascontiguousarray(times, "datetime64[us]").view(np.int64)
            return first_later(
                self.starts, ticks, int(np.timedelta64(wait, "us").view(np.int64)), is_inclusive
            )
        return first_later(self.starts, times.astype(np.float64), float(wait), is_inclusive)


def events_of(patterns: ItemLists) -> tuple[ItemLists, Counts]:
    """The patterns' events as lists of items, and where each pattern's events start."""
    firsts = np.append(np.flatnonzero(patterns.items & 1), len(patterns.items))
    return ItemLists(firsts, patterns.items >> 1), np.searchsorted(firsts, patterns.offsets)


def patterns_of(events: ItemLists, starts: Counts) -> ItemLists:
    """The converse of `events_of`."""
    codes = events.items * 2
    codes[events.offsets[:-1]] += 1
    return ItemLists(events.offsets[starts], codes)


def reversed_patterns(patterns: ItemLists) -> ItemLists:
    """Each pattern with its events in the opposite order."""
    events, starts = events_of(patterns)
    mirrors = np.repeat(starts[:-1] + starts[1:] - 1, np.diff(starts))
    return patterns_of(events.take(mirrors - np.arange(len(events))), starts)
