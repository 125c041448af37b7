"""`Sequences`: what each customer did, in order of time."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import chain
from typing import Any, overload

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Field, take
from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.data.context import times_of
from orangish.engine.lists import Counts, ItemLists, Positions, offsets_of, starts_run
from orangish.engine.sequences.mining import MOST_ITEMS
from orangish.engine.sequences.timeline import Timeline
from orangish.errors import InvalidIndex, InvalidType, InvalidValue, in_python, option
from orangish.formats.files.sequences import read_sequences
from orangish.formats.files.text import File
from orangish.formats.layouts.event_lists import events_of_items, events_of_lists, ordered
from orangish.formats.options import DataSource
from orangish.formats.parsed import Events
from orangish.items.transactions import RowColumn, Transactions
from orangish.items.vocabulary import Vocabulary

Event = tuple[Hashable, ...]
Times = Iterable[Iterable[Any]] | None


Wait = float | timedelta


@attrs.frozen
class TimeLimits:
    min_gap: Wait | None = None
    max_gap: Wait | None = None
    max_span: Wait | None = None
    counts_events: bool = False  # the data had no times, so the limits are numbers of events


@within_memory
class Sequences(Sequence[list[Event]]):
    """Sequences of events, where an event is a set of items, for `SequentialRulesInducer`.

    `Table.sequences` makes them from purchases. An index gives a sequence as a list of tuples; a
    slice, a mask or a list of positions gives new `Sequences`.

    Parameters
    ----------
    source : list or path
        Sequences, each a list of collections of labels; or a file, as for `from_items`.
    times : list of lists, optional
        A number or a date for each event, rising within a sequence. By default 0, 1, 2 and so on.

    Attributes
    ----------
    keys : list or None
        Each sequence's customer, or its key if `source` is a dict.
    notes : list of str
        What was dropped or assumed.

    Examples
    --------
    >>> visits = Sequences([[["printer", "paper"], ["ink"]], [["paper"]]], times=[[1, 40], [7]])
    >>> visits
    <Sequences: 2 sequences, 3 events, 3 items>
    >>> visits[0]
    [('printer', 'paper'), ('ink',)]
    """

    keys: list[Hashable] | None
    notes: list[str]
    events: Transactions  # of all sequences, in one run, each with its ascending items
    starts: Counts  # each sequence's first event, and then the number of events

    def __init__(self, source: DataSource, times: Times = None) -> None:
        parsed = (
            read_sequences(File(source))
            if isinstance(source, str | os.PathLike)
            else events_of_lists(source)
        )
        self._hold(*_events(parsed, times), _keys_of(source), parsed.notes)

    @classmethod
    def from_items(
        cls,
        source: DataSource,
        times: Times = None,
        *,
        sep: str | None = None,
        encoding: str | None = None,
        skip: int = 0,
    ) -> Sequences:
        """Sequences in which each event is one label: lists, or a text file with a sequence a line.

        A file's labels are separated by tabs, semicolons, commas or else spaces. A file in SPMF's
        format, where -1 ends an event and -2 a sequence, is read with its events, names and times.
        `sep`, `encoding` and `skip` are as for `read`.
        """
        if isinstance(source, str | os.PathLike):
            parsed = read_sequences(File(source, encoding, sep, skip))
        else:
            parsed = events_of_items(source)
        return cls.from_events(*_events(parsed, times), _keys_of(source), parsed.notes)

    @classmethod
    def from_events(
        cls, events: Transactions, starts: Counts, keys: list[Hashable] | None, notes: Iterable[str]
    ) -> Sequences:
        sequences = cls.__new__(cls)
        sequences._hold(events, starts, keys, notes)
        return sequences

    def _hold(
        self,
        events: Transactions,
        starts: Counts,
        keys: list[Hashable] | None,
        notes: Iterable[str],
    ) -> None:
        lists = events.rows
        if len(lists.items) + len(lists) >= MOST_ITEMS:
            raise InvalidValue(f"The sequences have over {MOST_ITEMS:,} events and items.")
        if lists.sizes.max(initial=0) > 1 or lists.items.min(initial=0) < 0:
            lists = lists.normalized()
        self.events = events.with_rows(lists, attrs.evolve(events.vocabulary, is_ranked=True))
        self.starts, self.keys, self.notes = starts, keys, list(notes)

    @property
    def event_times(self) -> NDArray[Any] | None:
        return self.events.row_columns.get("time")

    @property
    def times(self) -> list[NDArray[Any]] | None:
        """For each sequence, the times of its events; None if none were given."""
        return (
            None
            if self.event_times is None
            else np.split(self.event_times.copy(), self.starts[1:])[:-1]
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, key: int) -> list[Event]: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Sequences: ...
    def __getitem__(self, key: Any) -> list[Event] | Sequences:
        try:
            is_one = isinstance(key, int | np.integer)
            positions = np.array([range(len(self))[key]]) if is_one else np.arange(len(self))[key]
        except IndexError:
            raise InvalidIndex(f"{key!r:.60} picks none of {len(self):,} sequences.") from None
        chosen = ItemLists(self.starts, ()).entries_of(positions)
        if is_one:
            return self.events.rows.take(chosen).tuples(self.events.vocabulary.labels)
        starts = offsets_of(np.diff(self.starts)[positions])
        keys = None if self.keys is None else [self.keys[place] for place in positions]
        return self.from_events(self.events.take(chosen), starts, keys, self.notes)

    def __repr__(self) -> str:
        return f"<Sequences: {self.sizes_text()}>"

    def sizes_text(self) -> str:
        sizes = {
            "sequence": len(self),
            "event": len(self.events.rows),
            "item": len(self.events.vocabulary),
        }
        return ", ".join(counted(n, noun) for noun, n in sizes.items())

    def timeline(self, limits: TimeLimits, excluded: Positions | None = None) -> Timeline:
        events, n_items = self.events.rows, len(self.events.vocabulary)
        if excluded is not None and len(excluded):
            kept = np.arange(n_items)
            kept[excluded] = EMPTY
            events = events.recoded(kept)
        waits = (
            self._in_own_units(name, getattr(limits, name))
            for name in ("min_gap", "max_gap", "max_span")
        )
        return Timeline(events, self.starts, n_items, self.event_times, *waits)

    @property
    def has_dates(self) -> bool:
        return self.event_times is not None and self.event_times.dtype.kind == "M"

    def _in_own_units(self, name: str, wait: Wait | None) -> Any:
        if wait is None:
            return None
        if isinstance(wait, timedelta) and not self.has_dates:
            unit = "events" if self.event_times is None else "the times' own unit"
            raise InvalidValue(
                option(name) + f" is a length of time, but the sequences have no dates. Give a "
                f"plain number, of {unit}."
            )
        if not isinstance(wait, timedelta):
            if self.has_dates:
                raise InvalidValue(
                    "The sequences have dates, so "
                    + option(name)
                    + " needs a unit, as in "
                    + option(name, f"{wait:g}d", text=f"{name}=timedelta(days={wait:g})")
                    + "."
                )
            return wait
        return np.timedelta64(min(wait, timedelta(days=10**7)), "us")  # any longer would overflow


def sequences_of_baskets(baskets: Transactions, notes: Sequence[str]) -> Sequences:
    """A sequence for each customer, in which baskets at the same time are one event."""
    customers: Field = baskets.row_columns["customer"]
    times: NDArray[Any] = baskets.row_columns["time"]
    if baskets.vocabulary.implied is not None:
        raise InvalidValue(
            "Sequences take one level of a catalogue at a time, and bins but no ranges."
        )
    rows = np.flatnonzero((customers.codes != EMPTY) & np.isfinite(times))
    notes = list(notes)
    if n_lacking := len(baskets) - len(rows):
        notes.append(f"Left out {counted(n_lacking, 'row')} with no customer or no time.")
    if baskets.weights is not None:
        notes.append("The rows' weights play no part: each customer counts once.")
    rows = rows[np.lexsort([times[rows], customers.codes[rows]])]
    owners, times = customers.codes[rows], times[rows]
    firsts = np.flatnonzero(starts_run(owners) | starts_run(times))
    starts = np.flatnonzero(starts_run(owners[firsts]))
    lists = baskets.rows.take(rows)
    merged = ItemLists(lists.offsets[np.append(firsts, len(rows))], lists.items)
    # An event has the columns of its first basket.
    events = baskets.with_rows(Transactions.empty(len(baskets)).rows, baskets.vocabulary).take(
        rows[firsts]
    )
    return Sequences.from_events(
        events.with_rows(merged, baskets.vocabulary).with_row_column("weight", None),
        np.append(starts, len(firsts)),
        take(customers.values, owners[firsts[starts]]),
        notes,
    )


def check_context(row_columns: Mapping[RowColumn, Any]) -> None:
    lacking = [name for name in ("customer", "time") if name not in row_columns]
    if lacking:
        options = option(lacking[0]) + (" and " + option(lacking[1]) if lacking[1:] else "")
        raise InvalidValue(
            f"Sequences need each row's customer and time, but the data has no "
            f"{' and no '.join(lacking)}. Name the column with "
            + options
            + in_python(f" when you read it, or set table.{lacking[0]}s")
            + "."
        )


def _events(parsed: Events, times: Times) -> tuple[Transactions, Counts]:
    starts = np.asarray(parsed.starts, np.int64)
    flat = parsed.times if times is None else _flat_times(times, starts)
    if flat is not None:
        _check_rising(flat, starts)
    events = Transactions(ItemLists(parsed.offsets, parsed.codes), Vocabulary(parsed.labels))
    return events.with_row_column("time", flat), starts


def _keys_of(source: Any) -> list[Hashable] | None:
    return list(source) if isinstance(source, Mapping) else None


def _flat_times(times: Any, starts: Counts) -> NDArray[Any]:
    try:
        lists = [list(each) for each in ordered(times)]
    except InvalidType:
        raise InvalidType("times needs a list for each sequence, as in [[1, 5], [2]].") from None
    sizes = np.diff(starts).tolist()
    if len(lists) != len(sizes):
        raise InvalidValue(
            f"times has {counted(len(lists), 'list')} for {counted(len(sizes), 'sequence')}."
        )
    for place, (own, size) in enumerate(zip(lists, sizes, strict=True)):
        if len(own) != size:
            raise InvalidValue(
                f"Sequence {place} has {counted(size, 'event')} but {counted(len(own), 'time')}."
            )
    return times_of(list(chain.from_iterable(lists)), starts[-1]) if starts[-1] else np.empty(0)


def _check_rising(times: NDArray[Any], starts: Counts) -> None:
    is_wrong = np.append(False, ~(times[1:] > times[:-1]))[: len(times)]
    is_wrong[starts[starts < len(times)]] = False
    if (is_wrong := is_wrong | ~np.isfinite(times)).any():
        event = int(is_wrong.argmax())
        place = int(np.searchsorted(starts, event, side="right")) - 1
        raise InvalidValue(
            f"Times must be known and rise, but event {event - starts[place]} of sequence {place} "
            f"is at {times[event]}. Sort the events, and make those at the same time one event."
        )
