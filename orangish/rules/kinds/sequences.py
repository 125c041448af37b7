"""Rules about what follows what: their counts in other sequences, their test, and matching."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from itertools import groupby
from typing import Any, cast

import attrs
import numpy as np

from orangish.common import checks
from orangish.common.wording import counted, days_text
from orangish.data.arguments import Data, as_sequences
from orangish.data.encoding import WeightId
from orangish.data.sequences import Sequences, TimeLimits
from orangish.data.table import Table
from orangish.engine.lists import (
    Counts,
    ItemLists,
    Mask,
    Positions,
    batches,
    offsets_of,
    starts_run,
)
from orangish.engine.running import Runner
from orangish.engine.sequences.followers import measure_pairs
from orangish.engine.sequences.matcher import PatternMatcher
from orangish.engine.sequences.matching import count_patterns, sequences_with
from orangish.engine.sequences.timeline import Timeline, events_of, patterns_of
from orangish.errors import InvalidType, InvalidValue
from orangish.items.vocabulary import Vocabulary
from orangish.rules.analysis.calendar import Calendar, allowances, check_known
from orangish.rules.analysis.order import (
    USUAL_WINDOW,
    in_window,
    sign_statistics,
    waits,
    window_statistics,
)
from orangish.rules.arrays import RuleArrays, used_sides
from orangish.rules.kinds.base import Labels, Matcher, RuleKind
from orangish.rules.kinds.baskets import table_for
from orangish.rules.kinds.steps import SequenceVocabulary, plain_label, steps_before
from orangish.rules.measures import Floats, are_ordered
from orangish.rules.names import Quantity
from orangish.rules.tested import SignificanceTest, with_fingerprints

_RULES_TIMES_HISTORIES = 1 << 24  # matched at once


class SequenceKind(RuleKind):
    adverb = "later"
    strongest_by: Quantity = "support"
    fits = staticmethod(are_ordered)

    def noun(self, vocabulary: Vocabulary) -> str:
        return "sequence"

    def deadline(self, vocabulary: Vocabulary) -> str:
        gap = cast(SequenceVocabulary, vocabulary).limits.max_gap
        return f" within {days_text(gap / timedelta(1))}" if isinstance(gap, timedelta) else ""

    def events(self, left: Labels) -> tuple[Labels, ...]:
        return tuple(tuple(map(plain_label, run)) for _, run in groupby(left, steps_before))

    def as_sets(self, left: Labels) -> object:
        return tuple(map(frozenset, self.events(left)))

    def check_has_rows(self, asker: str) -> None:
        raise InvalidType(
            f"{asker} is for rules about baskets or rows, and these are sequential. In "
            "Python, they have "
            "evaluate, p_values, recommend and families, and are saved whole as .parquet."
        )

    def vocabulary_for(self, labels: Sequence[Hashable], known: list[Vocabulary]) -> Vocabulary:
        limits, *others = {cast(SequenceVocabulary, each).limits for each in known}
        if others:
            raise InvalidValue(
                "Sequential rules can be applied or saved together only with others that have the "
                "same limits on time. Keep these lists apart, or export them to .csv."
            )
        return SequenceVocabulary.of_steps(dict.fromkeys(labels), limits)

    def evaluated(
        self,
        arrays: RuleArrays,
        test: SignificanceTest | None,
        data: Data,
        weight_id: WeightId,
        runner: Runner,
    ) -> tuple[RuleArrays, list[str]]:
        _refuse({} if weight_id is None else {"weight_id": weight_id})
        matching, notes = _matching(arrays, test, data)
        timeline, whole = matching.timeline, matching.patterns(arrays.itemsets())
        of_sides = count_patterns(timeline, matching.patterns(arrays.sides), runner)
        both = count_patterns(timeline, whole, runner)
        statistics = {}
        if test is not None:
            statistics = _tested(matching, whole, both, test, {}, runner)
            statistics["wait"] = waits(timeline, whole, runner)
        new = arrays.recounted(of_sides[arrays.left], of_sides[arrays.right], both, len(timeline))
        return attrs.evolve(new, statistics=statistics), notes

    def p_values(
        self,
        arrays: RuleArrays,
        test: SignificanceTest | None,
        data: Data,
        changes: Mapping[str, Any],
        runner: Runner,
    ) -> Floats:
        _refuse(
            {
                name: value
                for name, value in changes.items()
                if name != "allow_for" and value != "positive"
            }
        )
        matching, _ = _matching(arrays, test, data)
        patterns = matching.patterns(arrays.itemsets())
        return _tested(
            matching, patterns, np.zeros(len(patterns), np.int64), test, changes, runner
        )["p_value"]

    def may_recommend(self, arrays: RuleArrays) -> Mask:
        """Lift compares "later" with "ever", so a good rule often has one below 1."""
        return np.ones(len(arrays), np.bool_)

    def matcher(self, ranked: RuleArrays) -> Matcher:
        return NextItems(ranked)


def _tested(
    matching: Matching,
    patterns: ItemLists,
    counts: Counts,
    test: SignificanceTest | None,
    changes: Mapping[str, Any],
    runner: Runner,
) -> dict[str, Floats]:
    """By the rules' own test, or else that of `get_findings`, if the sequences have dates."""
    timeline, sequences = matching.timeline, matching.sequences
    allow_for = checks.optional(allowances)("allow_for", changes.get("allow_for"))
    check_known(sequences.events, allow_for)
    if not sequences.has_dates or (test and test.kind == "sign" and allow_for is None):
        return sign_statistics(timeline, patterns, counts, runner)
    if timeline.max_gap is None and (test is None or test.kind == "sign"):
        timeline = attrs.evolve(timeline, max_gap=np.timedelta64(USUAL_WINDOW))
    calendar = Calendar.of(
        sequences.events, test.allow_for if test and allow_for is None else allow_for
    )
    measure = partial(measure_pairs, in_window(timeline), calendar.codes, runner=runner)
    return window_statistics(timeline, measure, patterns, counts, runner)


def _refuse(options: Mapping[str, Any]) -> None:
    for name in options:
        raise InvalidValue(f"{name} does not apply to sequential rules. Leave it out.")


@attrs.frozen(eq=False)
class Matching:
    """Some rules' items among those of some sequences. One more item stands for any they lack."""

    sequences: Sequences
    timeline: Timeline
    new_item: Positions
    steps: Positions

    @classmethod
    def of(
        cls, vocabulary: SequenceVocabulary, sequences: Sequences, excluded: Sequence[str] = ()
    ) -> Matching:
        limits, own = vocabulary.limits, sequences.events.vocabulary
        if limits.counts_events:
            events = sequences.events.with_row_column("time", None)
            sequences = Sequences.from_events(events, sequences.starts, None, ())
        elif sequences.event_times is None and limits != TimeLimits():
            if np.diff(sequences.starts).max(initial=0) > 1:
                raise InvalidValue(
                    "These rules have limits on time, such as max_gap, and the events have no "
                    "times to check them by. Give Sequences(histories, times), or only the latest "
                    "event."
                )
            limits = TimeLimits()  # a single event breaks none
        found = map(own.find, map(plain_label, vocabulary.labels))
        new_item = np.array([len(own) if item is None else item for item in found], np.int32)
        timeline = sequences.timeline(limits, with_fingerprints(own, excluded))
        timeline = attrs.evolve(timeline, n_items=len(own) + 1)
        return cls(sequences, timeline, new_item, vocabulary.steps)

    def patterns(self, lists: ItemLists) -> ItemLists:
        """Sides, or whole rules, as patterns of the sequences' items."""
        starts_event = starts_run(lists.owners()) | starts_run(self.steps[lists.items])
        events, starts = events_of(
            ItemLists(lists.offsets, 2 * self.new_item[lists.items] + starts_event)
        )
        return patterns_of(events.normalized(), starts)


def _matching(
    compact: RuleArrays, test: SignificanceTest | None, data: Data
) -> tuple[Matching, list[str]]:
    sequences = as_sequences(table_for(test, data) if isinstance(data, Table) else data)
    vocabulary = cast(SequenceVocabulary, compact.vocabulary)
    matching = Matching.of(vocabulary, sequences, test.excluded if test else ())
    used = compact.used_items()
    absent = used[matching.new_item[used] == len(sequences.events.vocabulary)]
    labels = list(dict.fromkeys(plain_label(vocabulary.labels[item]) for item in absent))
    if len(absent) and len(absent) == len(used):
        raise InvalidValue(
            f"None of the rules' items, such as {labels[0]!r}, occurs in the sequences. Read both "
            "in the same way, with labels of the same type."
        )
    if not labels:
        return matching, []
    return matching, [f"The data lacks {counted(len(labels), 'item')}, such as {labels[0]!r}."]


class NextItems:
    """Finds the rules whose next step could still follow a history."""

    def __init__(self, ranked: RuleArrays) -> None:
        self._vocabulary = cast(SequenceVocabulary, ranked.vocabulary)
        self._rights = ranked.sides.items[ranked.sides.offsets[ranked.right]]
        self._lefts, (left,) = used_sides(ranked.sides, ranked.left)
        self._rules_by_left = ItemLists(np.arange(len(left) + 1), left).transposed(len(self._lefts))

    def for_one(self, basket: Any, n: int) -> ItemLists:
        if isinstance(basket, Sequences) and len(basket) != 1:
            raise InvalidValue("recommend takes one history. For several, use recommend_many.")
        return self.for_many(basket if isinstance(basket, Sequences) else [basket], n, Runner())

    def for_many(self, data: Data, n: int, runner: Runner) -> ItemLists:
        histories, found = as_sequences(data), []
        costs = np.full(len(histories), len(self._lefts) + 1)
        for positions in batches(costs, _RULES_TIMES_HISTORIES):
            lefts = self._open_lefts(histories[positions])
            found += [self._best(lefts[place], n) for place in range(len(positions))]
        return ItemLists.of(found)

    def _open_lefts(self, histories: Sequences) -> ItemLists:
        """For each history, the left sides that it holds, and whose next step could still come."""
        matching = Matching.of(self._vocabulary, histories)
        timeline = _with_present(matching.timeline)
        patterns = matching.patterns(self._lefts)
        then_now = ItemLists(
            np.arange(len(patterns) + 1), np.full(len(patterns), 2 * timeline.n_items - 1)
        )
        # The next step may be far off, so `min_gap` does not bind it.
        opens = np.minimum(timeline.opens, timeline.starts[1:][timeline.sequence_of] - 1)
        matcher = PatternMatcher(timeline, opens.astype(np.int32))
        return sequences_with(matcher, patterns.side_by_side(then_now)).transposed(len(histories))

    def _best(self, lefts: Positions, n: int) -> list[int]:
        rules = np.sort(self._rules_by_left.take(lefts).items)
        return list(rules[np.sort(np.unique(self._rights[rules], return_index=True)[1])[:n]])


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
