"""Sequences from Python lists."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np

from orangish.errors import InvalidType
from orangish.formats.parsed import Events
from orangish.formats.python_lists import encode_lists

_OF_EVENTS = "[[['tea', 'jam'], ['bread']], [['tea']]]"
_OF_ITEMS = "[['tea', 'bread'], ['tea']]"


def events_of_lists(source: Any) -> Events:
    """Each sequence is a list of events, and each event a collection of labels."""
    sequences = [each if isinstance(each, list | tuple) else list(each) for each in ordered(source)]
    events = list(chain.from_iterable(sequences))
    if (event := _first_of_kind(events, _is_bare)) is not None:
        raise InvalidType(
            f"An event is a collection of labels, not {event[0]!r:.60}. Write sequences as in "
            f"{_OF_EVENTS} or, if each event is one label, use Sequences.from_items."
        )
    return Events(np.cumsum([0, *map(len, sequences)]), *encode_lists(events))


def events_of_items(source: Any) -> Events:
    """Each sequence is a list of labels."""
    starts, codes, labels = encode_lists(ordered(source, _OF_ITEMS), as_given=True)
    return Events(starts, np.arange(len(codes) + 1), codes, labels)


def ordered(source: Any, example: str = _OF_EVENTS) -> list[Any]:
    """The members of a collection, each of which must be a collection that has an order."""
    if not isinstance(source, Iterable) or hasattr(source, "columns"):
        raise InvalidType(
            f"Sequences are lists, as in {example}, not {type(source).__name__}. For lines of "
            "purchases, use orangish.read(...).sequences()."
        )
    members = list(source.values() if isinstance(source, Mapping) else source)
    wrong = _first_of_kind(members, lambda kind: _is_bare(kind) or issubclass(kind, Set | Mapping))
    if wrong is not None:
        raise InvalidType(
            f"A sequence is a list in order of time, not {wrong[0]!r:.60}. Write {example}."
        )
    return members


def _is_bare(kind: type) -> bool:
    return issubclass(kind, str | bytes) or not issubclass(kind, Iterable)


def _first_of_kind(values: list[Any], is_wanted: Any) -> tuple[Any] | None:
    kinds = set(filter(is_wanted, set(map(type, values))))
    return next((value,) for value in values if type(value) in kinds) if kinds else None
