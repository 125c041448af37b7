"""The trace of PrefixSpan."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.data.arguments import as_sequences
from orangish.engine.itemsets.query import count_threshold
from orangish.errors import InvalidValue, TooManyResults
from orangish.sequences import SequentialRulesInducer
from orangish.teach.algorithms.prefixspan import prefixspan as run_prefixspan
from orangish.teach.display import Block, Heading, Shown, TableFigure
from orangish.teach.render_steps import first_steps, pattern_text
from orangish.teach.steps import Item, Projection
from orangish.teach.tracing import MOST_CANDIDATES, alphabetical

MOST_EVENT_ITEMS = 2_000
_LONGEST_PATTERN = 100


@attrs.frozen(repr=False, eq=False)
class SequenceTrace(Shown):
    """What `prefixspan` returns.

    Attributes
    ----------
    min_count : int
    steps : list of Projection
        The first is for the empty prefix.
    """

    min_count: int
    steps: list[Projection]

    @property
    def patterns(self) -> dict[tuple[frozenset[Item], ...], int]:
        """The count of each frequent pattern, by the tuple of its events as frozensets."""
        found = (entry for step in self.steps for entry in step.frequent.items())
        return {tuple(map(frozenset, pattern)): count for pattern, count in found}

    def _board(self) -> Iterator[Block]:
        return _sequence_trace(self)


@within_memory
def prefixspan(
    sequences: Any, support: float = 0.3, *, min_count: int | None = None
) -> SequenceTrace:
    """Run PrefixSpan, and show each pattern's projected database.

    Parameters
    ----------
    sequences : Sequences, or a list of lists of events
        With at most 2,000 items in all their events, and at most 2,000 frequent patterns.
    support, min_count
        As for `SequentialRulesInducer`.

    Examples
    --------
    >>> trace = prefixspan([[["a"], ["b"]], [["a", "c"], ["b"]]], min_count=2)
    >>> trace.steps[1].frequent
    {(('a',), ('b',)): 2}
    """
    data = as_sequences(sequences)
    if (size := max(len(data.events.rows.items), len(data.events), len(data))) > MOST_EVENT_ITEMS:
        raise InvalidValue(
            f"The sequences are too large to trace: they have {size:,} items or events, and the "
            f"limit is {MOST_EVENT_ITEMS:,}. Trace a few, such as sequences[:5]."
        )
    inducer = SequentialRulesInducer(
        support=support, min_count=min_count, result_limit=MOST_CANDIDATES
    )
    try:
        is_small = all(
            sum(map(len, each)) <= _LONGEST_PATTERN for each in inducer.get_patterns(data)
        )
    except TooManyResults:
        is_small = False
    if not is_small:
        raise TooManyResults(
            "This search is too large to trace. Raise the support, or use SequentialRulesInducer."
        )
    items, least = (
        sorted(data.events.vocabulary.labels, key=alphabetical),
        count_threshold(support, min_count, len(data)),
    )
    in_order = [[tuple(sorted(event, key=alphabetical)) for event in events] for events in data]
    return SequenceTrace(least, list(run_prefixspan(in_order, items, least)))


def _sequence_trace(trace: SequenceTrace) -> Iterator[Block]:
    yield Heading(f"PrefixSpan on {counted(len(trace.steps[0].suffixes), 'sequence')}")
    yield (
        f"A pattern is frequent if its count is at least {trace.min_count:,}. Items in round "
        "brackets are one event, and _ stands for the prefix's own last event."
    )
    yield from first_steps(trace.steps)
    yield Heading("Result")
    rows = [(pattern_text(step.prefix), len(step.suffixes)) for step in trace.steps[1:]]
    yield f"{counted(len(rows), 'frequent pattern')}."
    if rows:
        yield TableFigure("", ["pattern", "count"], rows)
