"""Frequent sequential patterns, as a prefix tree of codes in ascending order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

from orangish.engine.control import Control
from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import Counts, ItemLists, Items
from orangish.engine.running import Runner
from orangish.engine.sequences.forecast import Forecast
from orangish.engine.sequences.suffixes import SuffixWalker
from orangish.engine.sequences.timeline import Timeline
from orangish.engine.sequences.walker import Walker, parents_of
from orangish.engine.sequences.windows import WindowWalker

MOST_ITEMS = 2**30 - 1  # in all events together; each can be two entries, with 32-bit positions

_BRIEF_ITEMS = 1 << 20


@attrs.frozen
class PatternQuery:
    min_count: int  # 1 or more
    limit: int
    max_size: int | None = None
    max_events: int | None = None


def mine_patterns(timeline: Timeline, query: PatternQuery, runner: Runner) -> PrefixTree:
    """Raises `LimitExceeded` if there are too many, or `ItemsetTooLong`."""
    kind = SuffixWalker if timeline.is_plain else WindowWalker
    first, n_items = kind(timeline, query), len(timeline.events.items)
    (codes, counts), *_ = runner.run(
        lambda _: first.read(), "Counting items", 1, int(n_items > _BRIEF_ITEMS)
    )
    new_walker: Callable[[], Walker] = partial(kind, timeline, query, first)
    forecast = Forecast(new_walker(), query.min_count, query.limit)
    commonest_first = np.argsort(-counts, kind="stable").astype(np.int64)

    def work(control: Control) -> tuple[Items, Counts]:
        walker = new_walker()
        walker.walk(commonest_first, control, forecast.watch, forecast.patience)
        return walker.results()

    parts = runner.run(work, "Finding patterns", len(codes), len(codes) ** 2)
    parts.append(
        (
            np.column_stack([np.ones_like(codes), codes, counts]),
            np.arange(len(codes), dtype=np.int64) << 32,
        )
    )
    if sum(len(nodes) for nodes, _ in parts) > query.limit:
        raise LimitExceeded
    nodes, keys = (np.concatenate(each) for each in zip(*parts, strict=True))
    del parts
    subtrees = ItemLists(3 * np.append(np.flatnonzero(nodes[:, 0] <= 2), len(nodes)), nodes.ravel())
    nodes = subtrees.take(np.argsort(keys, kind="stable")).items.reshape(-1, 3)
    del subtrees
    return PrefixTree(parents_of(nodes[:, 0]), nodes[:, 1].copy(), nodes[:, 2].astype(np.int64))
