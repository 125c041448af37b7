"""Sequential rules on other sequences: their counts, the test of order, and what comes next."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.steps import plain_label
from orangish.common.wording import counted
from orangish.data.sequences import Sequences, as_sequences
from orangish.engine.lists import ItemLists, Positions, batches, offsets_of, starts_run
from orangish.engine.running import Runner
from orangish.engine.sequences.matcher import PatternMatcher
from orangish.engine.sequences.matching import count_patterns, holders, one_way_counts
from orangish.engine.sequences.timeline import Timeline, events_of, patterns_of
from orangish.errors import InvalidValue
from orangish.items.sequence_vocabulary import SequenceVocabulary, TimeLimits
from orangish.rules.analysis.recommendation import Recommendation
from orangish.rules.arrays import RuleArrays, used_sides
from orangish.rules.joining import used_items
from orangish.rules.names import Quantity
from orangish.rules.ranking import best_first
from orangish.rules.rule_list import RuleList

_RULES_TIMES_HISTORIES = 1 << 24  # matched at once


def is_sequential(arrays: RuleArrays) -> bool:
    return isinstance(arrays.vocabulary, SequenceVocabulary)


def sign_test(forward: NDArray[Any], backward: NDArray[Any]) -> NDArray[np.float64]:
    """The chance of at least `forward` heads in so many throws of a fair coin, with `backward`."""
    from scipy.special import bdtrc

    return np.where(forward > 0, bdtrc(forward - 1, forward + backward, 0.5), 1.0)


@attrs.frozen(eq=False)
class Matching:
    """Some rules' items among those of some sequences. One more item stands for any they lack."""

    timeline: Timeline
    new_item: Positions
    steps: Positions

    @classmethod
    def of(cls, vocabulary: Any, sequences: Sequences, limits: TimeLimits) -> Matching:
        timeline, lacking = sequences._timeline(limits), len(sequences._vocabulary)
        found = map(sequences._vocabulary.find, map(plain_label, vocabulary.labels))
        new_item = np.array([lacking if item is None else item for item in found], np.int32)
        return cls(attrs.evolve(timeline, n_items=lacking + 1), new_item, vocabulary.steps)

    def patterns(self, lists: ItemLists) -> ItemLists:
        """Sides, or whole rules, as patterns of the sequences' items."""
        starts_event = starts_run(lists.owners()) | starts_run(self.steps[lists.items])
        events, starts = events_of(
            ItemLists(lists.offsets, 2 * self.new_item[lists.items] + starts_event)
        )
        return patterns_of(events.normalized(), starts)


def _matching(compact: RuleArrays, data: Any) -> tuple[Matching, list[str]]:
    sequences, vocabulary = as_sequences(data), compact.vocabulary
    assert isinstance(vocabulary, SequenceVocabulary)
    matching = Matching.of(vocabulary, sequences, vocabulary.limits)
    used = used_items(compact)
    absent = used[matching.new_item[used] == len(sequences._vocabulary)]
    labels = list(dict.fromkeys(plain_label(vocabulary.labels[item]) for item in absent))
    if len(absent) and len(absent) == len(used):
        raise InvalidValue(
            f"None of the rules' items, such as {labels[0]!r}, occurs in the sequences. Read both "
            "in the same way, with labels of the same type."
        )
    if not labels:
        return matching, []
    return matching, [f"The data lacks {counted(len(labels), 'item')}, such as {labels[0]!r}."]


def evaluated_on_sequences(
    arrays: RuleArrays, data: Any, runner: Runner
) -> tuple[RuleArrays, list[str]]:
    arrays = arrays.compact()
    matching, notes = _matching(arrays, data)
    of_sides, both = (
        count_patterns(matching.timeline, matching.patterns(lists), runner)
        for lists in (arrays.sides, arrays.itemsets())
    )
    counts = of_sides[arrays.left], of_sides[arrays.right], both, len(matching.timeline)
    return RuleArrays(arrays.vocabulary, arrays.sides, arrays.left, arrays.right, *counts), notes


def order_p_values(arrays: RuleArrays, data: Any, runner: Runner) -> NDArray[np.float64]:
    matching, _ = _matching(arrays.compact(), data)
    return sign_test(
        *one_way_counts(matching.timeline, matching.patterns(arrays.itemsets()), runner)
    )


class NextItems:
    """The sequential rules with one item on the right, ranked by one measure."""

    def __init__(self, rules: RuleList, by: Quantity) -> None:
        usable = np.flatnonzero(rules.measure("n_right") == 1)
        scores = rules[usable].measure(by)
        order = best_first({by: scores})
        self._rules, self._scores = rules[usable[order]], scores[order]
        ranked = rules.arrays.take(usable[order])
        self._vocabulary: Any = ranked.vocabulary
        self._rights = ranked.sides.items[ranked.sides.offsets[ranked.right]]
        self._lefts, (left,) = used_sides(ranked.sides, ranked.left)
        self._rules_by_left = ItemLists(np.arange(len(left) + 1), left).transposed(
            len(self._lefts)
        )[0]

    def recommend(self, histories: Sequences, n: int) -> list[list[Recommendation]]:
        found = []
        costs = np.full(len(histories), len(self._lefts) + 1)
        for positions in batches(costs, _RULES_TIMES_HISTORIES):
            lefts = self._open_lefts(histories[positions])
            found += [self._best(lefts[place], n) for place in range(len(positions))]
        return found

    def _open_lefts(self, histories: Sequences) -> ItemLists:
        """For each history, the left sides that it holds, and whose next step could still come."""
        limits = self._vocabulary.limits
        if histories._times is None and not limits.counts_events:
            limits = TimeLimits()  # without times, nothing is known to break them
        matching = Matching.of(self._vocabulary, histories, limits)
        timeline = _with_present(matching.timeline)
        patterns = matching.patterns(self._lefts)
        then_now = ItemLists(
            np.arange(len(patterns) + 1), np.full(len(patterns), 2 * timeline.n_items - 1)
        )
        # The next step may be far off, so `min_gap` does not bind it.
        opens = np.minimum(timeline.opens, timeline.starts[1:][timeline.sequence_of] - 1)
        matcher = PatternMatcher(timeline, opens.astype(np.int32))
        return holders(matcher, patterns.side_by_side(then_now)).transposed(len(histories))[0]

    def _best(self, lefts: Positions, n: int) -> list[Recommendation]:
        rules = np.sort(self._rules_by_left.take(lefts).items)
        chosen = rules[np.sort(np.unique(self._rights[rules], return_index=True)[1])[:n]]
        items = map(self._vocabulary.labels.__getitem__, self._rights[chosen].tolist())
        return list(map(Recommendation, items, self._scores[chosen].tolist(), self._rules[chosen]))


def _with_present(timeline: Timeline) -> Timeline:
    """Each sequence with one more event, of a new item, at its last time or its next position."""
    ends, times = timeline.starts[1:], timeline.times
    events = ItemLists(
        offsets_of(np.insert(timeline.events.sizes, ends, 1)),
        np.insert(timeline.events.items, timeline.events.offsets[ends], timeline.n_items),
    )
    if times is not None:
        times = np.insert(times, ends, np.append(np.zeros(1, times.dtype), times)[ends])
    starts = timeline.starts + np.arange(len(timeline) + 1)
    return attrs.evolve(
        timeline, events=events, starts=starts, n_items=timeline.n_items + 1, times=times
    )
