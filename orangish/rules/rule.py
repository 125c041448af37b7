"""One association rule as an object, and the passage between such objects and arrays."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, cast

import numpy as np

from orangish.common.fields import field_of
from orangish.common.orange_names import OrangeSpellings, modern_name
from orangish.data.domain import domain_of
from orangish.data.examples import Examples
from orangish.data.instance import Instance
from orangish.data.matching import Row, holds_all
from orangish.data.sides import Side
from orangish.data.table import Table
from orangish.engine.lists import ItemLists
from orangish.errors import InvalidAttribute, InvalidType
from orangish.items.vocabulary import Vocabulary
from orangish.rules.arrays import COUNTS, RuleArrays, one_if_equal
from orangish.rules.joining import common_vocabulary
from orangish.rules.kinds import RuleKind, kind_of
from orangish.rules.measures import MEASURES
from orangish.rules.names import StatisticName
from orangish.rules.rule_arguments import (
    USAGE,
    check_counts,
    checked_number,
    read_numbers,
    read_sides,
)
from orangish.rules.statistics import POINTS, STATISTICS, statistic_named
from orangish.rules.tested import SignificanceTest

_CHUNK = 2048


def _derived(name: str) -> float:
    measure = MEASURES[name]

    def value(rule: AssociationRule) -> Any:
        counts = rule.counts
        if not rule._read_only:
            if any(map(math.isnan, counts)):
                return dict(rule._stated).get(name, math.nan)
            # They are set one at a time, so only now must they agree.
            check_counts(counts, rule.kind)
        return measure.compute(*counts)

    return cast(float, property(value, doc=f"{measure.use} ``{measure.formula}``"))


def _statistic(name: StatisticName) -> float:
    return cast(
        float,
        property(
            lambda rule: value_of(rule, name),
            doc=STATISTICS[name].meaning.format(row="row") + " NaN if unknown.",
        ),
    )


class AssociationRule(OrangeSpellings):
    """A rule ``left -> right`` with four counts, from which every measure is derived.

    A rule that an inducer made is read-only. These make one whose counts can be set:

    - ``AssociationRule(left, right, n_applies_left, n_applies_right, n_applies_both, n_examples)``
    - ``AssociationRule(left, right, support, confidence)``, whose other measures are NaN until
      its counts are set
    - ``AssociationRule(rule)``, a copy

    A side is given as an `Instance`, a list of labels, or a dict such as ``{"sex": "male"}``.
    Counts that no data could give are refused. Rules are equal if their labels and counts are.

    Attributes
    ----------
    n_applies_left, n_applies_right, n_applies_both, n_examples : int or float
        The rows that hold the left side, the right side and both, and all rows. With weights
        these are floats: sums of weights.
    test : SignificanceTest or None
        The test that the rule passed.

    Examples
    --------
    >>> rule = AssociationRule(["gin"], ["tonic"], 10, 5, 4, 20)
    >>> rule, rule.confidence, rule.lift
    (gin -> tonic, 0.4, 1.6)
    >>> rule.applies_left(["gin", "lime"])
    True
    """

    n_applies_left: float
    n_applies_right: float
    n_applies_both: float
    n_examples: float
    test: SignificanceTest | None = None

    vocabulary: Vocabulary
    _left: tuple[int, ...]
    _right: tuple[int, ...]
    _examples: Examples | None = None
    _statistics: tuple[tuple[str, float], ...] = ()
    _stated: tuple[tuple[str, float], ...] = ()  # the support and confidence given for no counts
    _read_only = True

    def __init__(
        self, left: Row | AssociationRule, right: Row | None = None, *numbers: float, **named: float
    ) -> None:
        state = vars(self)  # written to directly, since `__setattr__` allows only counts
        if isinstance(left, AssociationRule):
            if right is not None or named:
                raise InvalidType(USAGE)
            state.update(vars(left), _read_only=False)
            return
        vocabulary, lefts, rights = read_sides(left, right)
        given = read_numbers(numbers, named)
        state.update({name: given.pop(name, math.nan) for name in COUNTS})
        state.update(vocabulary=vocabulary, _left=lefts, _right=rights)
        state.update(_stated=tuple(sorted(given.items())), _read_only=False)
        for name, side in (("left", left), ("right", right)):
            if isinstance(side, Instance) and (given or side.domain != domain_of(vocabulary)):
                state[name] = Instance(side)

    # An instance is as wide as its table, so it is made only when asked for.
    @cached_property
    def left(self) -> Instance:
        """The left side, in which unused columns are "don't care"."""
        return Side(self.vocabulary, self._left, right=False)

    @cached_property
    def right(self) -> Instance:
        """The right side, in which unused columns are "don't know"."""
        return Side(self.vocabulary, self._right, right=True)

    def __setattr__(self, name: str, value: Any) -> None:
        name = modern_name(name)
        if name not in COUNTS:
            raise InvalidAttribute(
                f"A rule's {name} cannot be set. Only its counts can, and the measures follow "
                f"from them: {', '.join(COUNTS)}."
            )
        if self._read_only:
            raise InvalidAttribute(
                "A rule that an inducer made is read-only. Change a copy: AssociationRule(rule)."
            )
        # Its statistics and its test came from the same data as the counts, so they no longer hold.
        vars(self).update({name: checked_number(name, value)}, _statistics=(), test=None)

    def __delattr__(self, name: str) -> None:
        raise InvalidAttribute(f"A rule's {name} cannot be deleted.")

    def __repr__(self) -> str:
        steps = [word for event in self.left_events or [()] for word in (*event, "->")]
        return " ".join(map(str, (*steps, *self.right_items)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, AssociationRule):
            return NotImplemented
        return self._numbers() == other._numbers() and self._labels() == other._labels()

    def __hash__(self) -> int:
        return hash(self._labels())

    def _labels(self) -> tuple[frozenset[Hashable], frozenset[Hashable]]:
        return frozenset(self.left_labels), frozenset(self.right_items)

    @property
    def kind(self) -> RuleKind:
        return kind_of(self.vocabulary)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle names no other item than the rule's."""
        if self._examples is not None:
            return vars(self)
        vocabulary, new_item = self.vocabulary.only(
            np.array(sorted(self._left + self._right), np.int32)
        )
        sides = {
            name: tuple(new_item[list(vars(self)[name])].tolist()) for name in ("_left", "_right")
        }
        own = {name: value for name, value in vars(self).items() if not isinstance(value, Side)}
        return own | sides | {"vocabulary": vocabulary}

    @property
    def counts(self) -> tuple[float, float, float, float]:
        return self.n_applies_left, self.n_applies_right, self.n_applies_both, self.n_examples

    def _numbers(self) -> list[Any]:
        return [self._stated if math.isnan(count) else count for count in self.counts]

    @property
    def left_labels(self) -> tuple[Hashable, ...]:
        # As the vocabulary has them: those of a sequential rule also say at which step.
        return tuple(map(self.vocabulary.labels.__getitem__, self._left))

    @property
    def left_items(self) -> tuple[Hashable, ...]:
        """The labels on the left."""
        return sum(self.left_events, ())

    @property
    def left_events(self) -> tuple[tuple[Hashable, ...], ...]:
        """The labels on the left of a sequential rule, event by event. Other rules have one."""
        return self.kind.events(self.left_labels)

    @property
    def right_items(self) -> tuple[Hashable, ...]:
        """The labels on the right."""
        return tuple(map(self.vocabulary.labels.__getitem__, self._right))

    @property
    def n_left(self) -> int:
        """The number of items on the left."""
        return len(self._left)

    @property
    def n_right(self) -> int:
        """The number of items on the right."""
        return len(self._right)

    @property
    def examples(self) -> Table | None:
        """The table as it was when it was mined; None without ``store_examples``."""
        return self._examples.table if self._examples else None

    @property
    def match_left(self) -> list[int] | None:
        """The rows of `examples` that hold the left side."""
        return self._examples.rows_with(self._left) if self._examples else None

    @property
    def match_both(self) -> list[int] | None:
        """The rows of `examples` that hold both sides."""
        return self._examples.rows_with(self._left + self._right) if self._examples else None

    def applies_left(self, row: Row) -> bool:
        """Whether an instance, a list of labels or values, or a dict holds the left side."""
        return self._holds(row, self._left)

    def applies_right(self, row: Row) -> bool:
        """Whether an instance, a list of labels or values, or a dict holds the right side."""
        return self._holds(row, self._right)

    def applies_both(self, row: Row) -> bool:
        """Whether an instance, a list of labels or values, or a dict holds both sides."""
        return self._holds(row, self._left + self._right)

    def _holds(self, row: Row, items: Sequence[int]) -> bool:
        self.kind.check_has_rows("Matching a row")
        return holds_all(self.vocabulary, row, items)

    @property
    def points(self) -> dict[str, float]:
        """For a scorecard's rule, what it adds to each class."""
        named = (each for each in self._statistics if each[0].startswith(POINTS))
        return {name.removeprefix(POINTS): value for name, value in named}

    support = _derived("support")
    confidence = _derived("confidence")
    coverage = _derived("coverage")
    strength = _derived("strength")
    lift = _derived("lift")
    leverage = _derived("leverage")
    conviction = _derived("conviction")
    certainty_factor = _derived("certainty_factor")
    added_value = _derived("added_value")
    jaccard = _derived("jaccard")
    cosine = _derived("cosine")
    kulczynski = _derived("kulczynski")
    max_confidence = _derived("max_confidence")
    all_confidence = _derived("all_confidence")
    imbalance = _derived("imbalance")
    odds_ratio = _derived("odds_ratio")
    relative_risk = _derived("relative_risk")
    yule_q = _derived("yule_q")
    yule_y = _derived("yule_y")
    phi = _derived("phi")
    kappa = _derived("kappa")
    gini = _derived("gini")
    j_measure = _derived("j_measure")
    laplace = _derived("laplace")
    zhang = _derived("zhang")
    chi_squared = _derived("chi_squared")
    fisher_p = _derived("fisher_p")

    expected = _statistic("expected")
    excess = _statistic("excess")
    adjusted_lift = _statistic("adjusted_lift")
    p_value = _statistic("p_value")
    adjusted_odds_ratio = _statistic("adjusted_odds_ratio")
    adjusted_relative_risk = _statistic("adjusted_relative_risk")
    n_customers = _statistic("n_customers")
    n_anonymous = _statistic("n_anonymous")
    n_visits = _statistic("n_visits")
    level_support = _statistic("level_support")
    level_confidence = _statistic("level_confidence")
    level_certainty_factor = _statistic("level_certainty_factor")
    n_recent = _statistic("n_recent")
    revenue = _statistic("revenue")
    excess_revenue = _statistic("excess_revenue")
    utility = _statistic("utility")
    baseline_confidence = _statistic("baseline_confidence")
    baseline_lift = _statistic("baseline_lift")
    shift = _statistic("shift")
    mean = _statistic("mean")
    mean_low = _statistic("mean_low")
    mean_high = _statistic("mean_high")
    baseline_mean = _statistic("baseline_mean")
    explained = _statistic("explained")
    wait = _statistic("wait")
    weight = _statistic("weight")


def value_of(rule: AssociationRule, name: str) -> float:
    """A measure, count or statistic, also one that has no property."""
    if statistic_named(name):
        return dict(rule._statistics).get(name, math.nan)
    return cast(float, getattr(rule, name))


def is_read_only(rule: AssociationRule) -> bool:
    return rule._read_only


def rule_at(arrays: RuleArrays, position: int) -> AssociationRule:
    total, tests = arrays.n_examples, arrays.tests
    return mined_rule(
        arrays,
        None if tests is None else tests.take(np.array([position])).cells[0],
        tuple(arrays.sides[arrays.left.item(position)].tolist()),
        tuple(arrays.sides[arrays.right.item(position)].tolist()),
        arrays.n_applies_left.item(position),
        arrays.n_applies_right.item(position),
        arrays.n_applies_both.item(position),
        np.asarray(total).item(position if isinstance(total, np.ndarray) else 0),
        *(values.item(position) for values in arrays.statistics.values()),
    )


def rules_of(arrays: RuleArrays) -> Iterator[AssociationRule]:
    for start in range(0, len(arrays), _CHUNK):
        some = arrays.take(slice(start, start + _CHUNK))
        sides = (_item_tuples(some.sides.take(chosen)) for chosen in (some.left, some.right))
        counts = (count.tolist() for count in (*some.counts, *some.statistics.values()))
        yield from map(mined_rule, [arrays] * len(some), some.each_test.cells, *sides, *counts)


def arrays_of(rules: Sequence[AssociationRule]) -> RuleArrays:
    """These rules as arrays over one vocabulary. Stored examples stay if all rules share them."""
    for rule in rules:
        if not rule._read_only and not any(map(math.isnan, rule.counts)):
            check_counts(rule.counts, rule.kind)
    vocabularies = list(dict.fromkeys(rule.vocabulary for rule in rules))
    sides: list[Any]
    if len(vocabularies) == 1:
        vocabulary = vocabularies[0]
        sides = [side for rule in rules for side in (rule._left, rule._right)]
    else:
        labelled = [side for rule in rules for side in (rule.left_labels, rule.right_items)]
        vocabulary = common_vocabulary(vocabularies, [label for side in labelled for label in side])
        sides = [map(vocabulary.find, side) for side in labelled]
    counts = np.array([rule.counts for rule in rules] or np.empty((0, 4), np.int64))
    left, right, both, n = counts.T.copy()
    examples = {rule._examples for rule in rules}
    known = [dict(rule._statistics) for rule in rules]
    names = dict.fromkeys(chain.from_iterable(known))
    lefts = np.arange(0, len(sides), 2)
    return RuleArrays(
        vocabulary,
        ItemLists.of(map(sorted, sides)),
        lefts,
        lefts + 1,
        left,
        right,
        both,
        one_if_equal(n),
        examples.pop() if len(examples) == 1 else None,
        {name: np.array([each.get(name, math.nan) for each in known]) for name in names},
        field_of(rule.test for rule in rules) if any(rule.test for rule in rules) else None,
    )


def _item_tuples(sides: ItemLists) -> list[tuple[int, ...]]:
    items = tuple(sides.items.tolist())
    return [items[start:end] for start, end in pairwise(sides.offsets.tolist())]


def mined_rule(
    arrays: RuleArrays,
    test: Any,
    left: tuple[int, ...],
    right: tuple[int, ...],
    n_left: float,
    n_right: float,
    n_both: float,
    n_examples: float,
    *statistics: float,
) -> AssociationRule:
    rule = object.__new__(AssociationRule)
    state = rule.__dict__
    state["vocabulary"], state["_examples"] = arrays.vocabulary, arrays.examples
    state["_left"], state["_right"] = left, right
    state["n_applies_left"], state["n_applies_right"] = n_left, n_right
    state["n_applies_both"], state["n_examples"] = n_both, n_examples
    if test:
        state["test"] = test
    if statistics:
        state["_statistics"] = tuple(zip(arrays.statistics, statistics, strict=True))
    return rule
