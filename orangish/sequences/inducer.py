"""`SequentialRulesInducer`."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Self, TypedDict, Unpack, overload

import attrs
import numpy as np

from orangish.associate.base import NO_DATA, Inducer
from orangish.associate.constraints import Constraints, containing_masks
from orangish.associate.options import Labels, Option, optional
from orangish.associate.refusals import lower_size, raise_threshold, refusing_too_many
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.data.arguments import Histories, as_sequences
from orangish.data.sequences import Sequences, TimeLimits, Wait
from orangish.engine.itemsets.query import FoundSets, count_threshold
from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import ItemLists, Mask, Positions
from orangish.engine.sequences.mining import PatternQuery, mine_patterns
from orangish.engine.sequences.timeline import Timeline
from orangish.engine.significance.best import SCORES, Score
from orangish.errors import InvalidType, InvalidValue, option
from orangish.rules.analysis.calendar import Calendar, allowances, check_known
from orangish.rules.analysis.order import USUAL_WINDOW, waits
from orangish.rules.arrays import RuleArrays
from orangish.rules.ranking import best_first
from orangish.rules.rules import AssociationRules
from orangish.rules.tested import Allowance, SignificanceTest, fingerprints
from orangish.sequences.order import LONGEST, SignSearch, WindowSearch
from orangish.sequences.patterns import Patterns
from orangish.sequences.splitting import rule_arrays, sides_of

USUAL_SUPPORT = 0.3


class SequentialOptions(TypedDict, total=False):
    support: float | None
    min_count: float | None
    confidence: float
    max_size: int | None
    max_events: int | None
    min_gap: Wait | None
    max_gap: Wait | None
    max_span: Wait | None
    allow_for: Iterable[Allowance] | None
    left_from: Labels | None
    right_from: Labels | None
    containing: Labels | None
    excluding: Labels | None
    result_limit: int
    threads: int | None
    progress: bool | None


def _wait(name: str, value: Any) -> Wait:
    if isinstance(value, np.timedelta64):
        value = value.astype("timedelta64[us]").item()
    if isinstance(value, timedelta):
        value = timedelta(value.days, value.seconds, value.microseconds)  # and not pandas' own
    elif isinstance(value, str):
        raise InvalidType(option(name) + f" must be a number or a timedelta, not {value!r}.")
    else:
        value = checks.number(name, value)
    if value < value * 0:
        raise InvalidValue(option(name) + f" must be 0 or more, not {value}.")
    return value  # type: ignore[no-any-return]


@within_memory
class SequentialRulesInducer(Inducer, keywords=SequentialOptions):
    """Patterns of events that many sequences hold, and rules from their earlier events to the last.

    A sequence holds a pattern if each of the pattern's events is part of one of its own, at rising
    times. Any one match that keeps the limits on time is enough. The inducer is called as
    `AssociationRulesSparseInducer` is, in either of two ways.

    Parameters
    ----------
    data : Sequences, optional
        Or a table with customers and times, or what `Sequences` takes.
    support : float, optional
        Least share of the sequences that hold a pattern. By default 0.3, but see `get_findings`.
    min_count : int, optional
        Least number of them, in place of `support`.
    confidence : float, default 0
        Least share of the sequences with the earlier events that hold the whole pattern.
    max_size, max_events : int, optional
        Most items, and most events, in a pattern.
    min_gap, max_gap : number or timedelta, optional
        Least and greatest time from one matched event to the next, inclusive. Dates need a
        ``timedelta``. Where the data has no times, ``max_gap=1`` means the very next event.
    max_span : number or timedelta, optional
        Greatest time from the first matched event to the last.
    allow_for : list of {"week", "hour", "place"}, optional
        For `get_findings`, as for `SignificantRulesInducer`.
    left_from, right_from, containing : collection of labels, optional
        The items allowed in a rule's earlier events and in its last, and those that it must hold.
    excluding, result_limit, threads, progress : optional
        As for `AssociationRulesSparseInducer`.

    Examples
    --------
    >>> data = Sequences.from_items([["printer", "paper", "ink"], ["printer", "ink"], ["paper"]])
    >>> (rule,) = SequentialRulesInducer(data, min_count=2)
    >>> rule, rule.left_events, rule.confidence
    (printer -> ink, (('printer',),), 1.0)
    """

    support = optional(checks.share_of_rows)
    confidence = Option(0.0, checks.share)
    max_size = optional(checks.whole_number)
    max_events = optional(checks.whole_number)
    min_gap = optional(_wait)
    max_gap = optional(_wait)
    max_span = optional(_wait)
    allow_for = optional(allowances)

    @overload
    def __new__(cls, **options: Unpack[SequentialOptions]) -> Self: ...
    @overload
    def __new__(  # type: ignore[misc]
        cls, data: Histories, weight_id: None = None, **options: Unpack[SequentialOptions]
    ) -> AssociationRules: ...
    def __new__(cls, data: Any = NO_DATA, weight_id: Any = None, **options: Any) -> Any:
        return cls.inducer_or_rules(data, weight_id, options)

    def __call__(self, data: Histories, weight_id: None = None) -> AssociationRules:
        """Find a rule for each frequent pattern of two or more events.

        Its four counts are of the sequences with the earlier events, with the last event anywhere,
        with the whole pattern, and in all.
        """
        if weight_id is not None:
            raise InvalidValue("Sequences have no weights. Leave out weight_id.")
        sequences = as_sequences(data)
        tree = self._mine(self._timeline(sequences), self._min_count(sequences), self.max_size)
        arrays = self._arrays(tree, self._rule_nodes(tree, sequences), sequences)
        return AssociationRules.from_arrays(arrays, sequences.notes)

    def get_patterns(self, data: Histories) -> Patterns:
        """Find the frequent patterns, each after those that it extends."""
        sequences = as_sequences(data)
        tree = self._mine(self._timeline(sequences), self._min_count(sequences), self.max_size)
        found = FoundSets(tree, tree.counts)
        if self.containing:
            found = found.take(np.flatnonzero(self._contain(found.sets(), sequences)))
        return Patterns(found, sequences.events.vocabulary, len(sequences), list(sequences.notes))

    def get_findings(
        self, data: Histories, alpha: float = 0.05, by: Score = "excess"
    ) -> AssociationRules:
        """Find the rules whose order chance does not explain, the best `by` a measure first.

        Where the sequences have dates, the later item must beat, within `max_gap` of the earlier,
        both its rate in those weeks and places and the customer's own taste for it. `max_gap` is
        then 30 days unless it is set. Without dates, a pattern must be commoner than its reverse.

        If order played no part in the data, the chance of any finding would be at most `alpha`.
        Unless they are set, `max_size` is 2, and `support` is as low as could pass the test. The
        rules have the statistics of their test, and `wait`, the median time of the last step.
        """
        sequences, max_size, runner = as_sequences(data), self.max_size or 2, self.runner()
        by = checks.one_of(*SCORES)("by", by)
        if not 0 < checks.share("alpha", alpha) < 1:
            raise InvalidValue(option("alpha") + f" must lie between 0 and 1, not {alpha:g}.")
        if max_size > LONGEST:
            raise InvalidValue(
                "The test of order takes a " + option("max_size") + f" up to {LONGEST}."
            )
        if sequences.has_dates and self.max_gap is None:
            least_gap = self.min_gap if isinstance(self.min_gap, timedelta) else timedelta()
            windowed = copy.copy(self).set_params(max_gap=least_gap + USUAL_WINDOW)
            return windowed.get_findings(sequences, alpha, by)
        check_known(sequences.events, self.allow_for)
        timeline = self._timeline(sequences)
        # The sign test allows for nothing. Asking for weeks then only gets the note that says why.
        calendar = Calendar.of(
            sequences.events, self.allow_for if sequences.has_dates else ["week"]
        )
        has_threshold = self.min_count is not None or self.support is not None
        least, vocabulary = (
            self._min_count(sequences) if has_threshold else 1,
            sequences.events.vocabulary,
        )
        search: SignSearch | WindowSearch
        if sequences.has_dates:
            on_right = Constraints(vocabulary, None, self.right_from, None, False).on_right
            wanted = np.any(
                containing_masks(vocabulary, self.containing or ()) or [np.ones_like(on_right)],
                axis=0,
            )
            search = WindowSearch.of(
                timeline, calendar.codes, alpha, max_size, self.max_events, on_right, wanted, runner
            )
        else:
            search = SignSearch.of(timeline, alpha, least, max_size, self.max_events)
        tree = self._mine(search.timeline, max(least, search.min_count), max_size)
        nodes = self._rule_nodes(tree, sequences)
        passed, statistics = search.passing(tree.take(nodes[2]), tree.counts[nodes[2]], runner)
        left, right, whole = (each[passed] for each in nodes)
        statistics["wait"] = waits(timeline, tree.take(whole), runner)
        arrays = attrs.evolve(
            self._arrays(tree, (left, right, whole), sequences), statistics=statistics
        )
        test = SignificanceTest(
            kind="window" if sequences.has_dates else "sign",
            alpha=alpha,
            by=by,
            allow_for=calendar.allowed,
            by_customer=sequences.keys is not None,
            n_tests=search.n_tests,
            excluded=fingerprints(vocabulary, self.excluding or ()),
            wait_unit="event" if timeline.times is None else "day" if sequences.has_dates else None,
        )
        ranked = arrays.take(best_first({name: arrays.measure(name) for name in (by, "p_value")}))
        notes = [*search.notes(is_empty=not len(ranked)), *calendar.notes, *sequences.notes]
        return AssociationRules.from_arrays(ranked.passing(test), notes)

    def _limits(self, sequences: Sequences) -> TimeLimits:
        waits = [None if wait == math.inf else wait for wait in (self.max_gap, self.max_span)]
        is_limited = any(wait is not None for wait in (self.min_gap, *waits))
        return TimeLimits(
            self.min_gap, waits[0], waits[1], is_limited and sequences.event_times is None
        )

    def _timeline(self, sequences: Sequences) -> Timeline:
        excluded = sequences.events.vocabulary.resolve(self.excluding or (), "excluding")
        timeline = sequences.timeline(self._limits(sequences), excluded)
        for name in ("max_gap", "max_span"):
            most = getattr(timeline, name)
            if timeline.min_gap is not None and most is not None and timeline.min_gap > most:
                raise InvalidValue(
                    option("min_gap") + " is above " + option(name) + ". Change one."
                )
        return timeline

    @property
    def _support(self) -> float:
        return USUAL_SUPPORT if self.support is None else self.support

    def _min_count(self, sequences: Sequences) -> int:
        return count_threshold(self._support, self.min_count, len(sequences))

    def _mine(self, timeline: Timeline, min_count: int, max_size: int | None) -> PrefixTree:
        def advice() -> str:
            return (
                raise_threshold(self._support, self.min_count)
                + ", or "
                + lower_size(max_size)
                + "."
            )

        query = PatternQuery(min_count, self.result_limit, max_size, self.max_events)
        with refusing_too_many("patterns", self.result_limit, advice):
            return mine_patterns(timeline, query, self.runner())

    def _rule_nodes(
        self, tree: PrefixTree, sequences: Sequences
    ) -> tuple[Positions, Positions, Positions]:
        left, right = sides_of(tree)
        whole = np.flatnonzero((left >= 0) & (tree.counts / tree.counts[left] >= self.confidence))
        for name, side in (("left_from", left), ("right_from", right)):
            if (labels := getattr(self, name)) is not None:
                patterns = tree.take(side[whole])
                allowed = sequences.events.vocabulary.resolve(labels, name)
                whole = whole[_n_among(patterns, allowed) == patterns.sizes]
        if self.containing:
            whole = whole[self._contain(tree.take(whole), sequences)]
        return left[whole], right[whole], whole

    def _contain(self, patterns: ItemLists, sequences: Sequences) -> Mask:
        vocabulary = sequences.events.vocabulary
        choices = (vocabulary.resolve([label], "containing") for label in self.containing or ())
        return np.asarray(np.all([_n_among(patterns, items) for items in choices], axis=0))

    def _arrays(
        self, tree: PrefixTree, nodes: tuple[Positions, Positions, Positions], sequences: Sequences
    ) -> RuleArrays:
        labels = sequences.events.vocabulary.labels
        return rule_arrays(tree, nodes, labels, self._limits(sequences), len(sequences))


def _n_among(patterns: ItemLists, items: Positions) -> Positions:
    """How many of each pattern's items are among these."""
    return np.bincount(
        patterns.owners()[np.isin(patterns.items >> 1, items)], minlength=len(patterns)
    )
