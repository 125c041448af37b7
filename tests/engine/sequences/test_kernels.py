from fractions import Fraction
from math import comb
from statistics import median

import numpy as np
import pytest

import orangish as og
from orangish.data.sequences import TimeLimits
from orangish.engine.control import Control
from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.engine.sequences.forecast import Forecast
from orangish.engine.sequences.matching import median_waits
from orangish.engine.sequences.mining import PatternQuery
from orangish.engine.sequences.suffixes import SuffixWalker
from tests.engine.sequences.oracle import LIMITS, keeps, matches, random_sequences


def pattern_of(rule):
    return tuple(map(frozenset, (*rule.left_events, rule.right_items)))


def counts_of(rule):
    return rule.n_applies_left, rule.n_applies_right, rule.n_applies_both, rule.n_examples


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize("widest", [1, 3])
@pytest.mark.parametrize("seed", range(4))
def test_patterns(seed, widest, limits):
    sequences, times = random_sequences(seed, widest)
    held, data = matches(sequences, times, **limits), og.Sequences(sequences, times)
    for count, size, length, out in [(1, 4, 9, ""), (2, 99, 99, ""), (2, 3, 2, "a"), (3, 1, 1, "")]:
        inducer = og.SequentialRulesInducer(
            min_count=count, max_size=size, max_events=length, excluding=list(out), **limits
        )
        found = inducer.get_patterns(data)
        assert len(set(found)) == len(found)
        assert {tuple(map(frozenset, p)): n for p, n in zip(found, found.counts, strict=True)} == {
            pattern: len(holders)
            for pattern, holders in held.items()
            if len(holders) >= count
            and len(pattern) <= length
            and sum(map(len, pattern)) <= size
            and not any(out in event for event in pattern)
        }
        for inducer.threads in (1, 5):
            assert inducer.get_patterns(data).labels() == found.labels()


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize("seed", range(4))
def test_rules_on_their_own_and_on_other_data(seed, limits):
    own, other = random_sequences(seed, 3), random_sequences(seed + 9, 3)
    rules = og.SequentialRulesInducer(og.Sequences(*own), min_count=2, confidence=0.4, **limits)
    held = matches(*own, **limits)
    assert {pattern_of(rule): counts_of(rule) for rule in rules} == {
        p: (len(held[p[:-1]]), len(held[p[-1:]]), len(holders), 10)
        for p, holders in held.items()
        if len(p) > 1 and len(holders) >= max(2, 0.4 * len(held[p[:-1]]))
    }
    held, data = matches(*other, **limits), og.Sequences(*other)
    for rule, p_value in zip(rules.evaluate(data), rules.p_values(data), strict=True):
        p = pattern_of(rule)
        left, right, whole, reverse = (set(held.get(q, ())) for q in (p[:-1], p[-1:], p, p[::-1]))
        assert counts_of(rule) == (len(left), len(right), len(whole), 10)
        n, wins = len(whole ^ reverse), len(whole - reverse)
        tail = Fraction(sum(comb(n, k) for k in range(wins, n + 1)), 2**n)
        assert p_value == pytest.approx(float(tail))


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize("seed", range(3))
def test_what_comes_next(seed, limits):
    rules = og.SequentialRulesInducer(og.Sequences(*random_sequences(seed)), min_count=1, **limits)
    histories, times = random_sequences(seed + 9)
    held, upper = matches(histories, times, **limits), limits | {"min_gap": 0}
    ranked = [rule for rule in rules.top(len(rules), "confidence") if rule.n_right == 1]
    for number, found in enumerate(rules.recommend_many(og.Sequences(histories, times), 3)):
        best = {}
        for rule in ranked:
            own = held.get(pattern_of(rule)[:-1], {}).get(number, [])
            if any(keeps([*match, times[number][-1]], **upper) for match in own):
                best.setdefault(rule.right_items[0], (*rule.right_items, rule.confidence, rule))
        assert found == list(best.values())[:3]


@pytest.mark.parametrize("limits", LIMITS)
def test_waits_are_those_of_the_first_match(limits):
    sequences, times = random_sequences(1, 3)
    data = og.Sequences(sequences, times)
    a, b = map(data.events.vocabulary.find, "ab")
    held = matches(sequences, times, **limits)[frozenset("a"), frozenset("b")]
    waits = [min((end, end - start) for start, end in own)[1] for own in held.values()]
    timeline, pattern = data.timeline(TimeLimits(**limits)), ItemLists.of([[2 * a + 1, 2 * b + 1]])
    assert median_waits(timeline, pattern, timeline.times, Runner()).tolist() == [median(waits)]


def test_the_forecast_is_unbiased_and_refuses_only_what_is_too_much():
    data = og.Sequences.from_items(np.random.default_rng(0).integers(5, size=(30, 12)).tolist())
    n_patterns = len(og.SequentialRulesInducer(min_count=4).get_patterns(data))
    walker = SuffixWalker(data.timeline(TimeLimits()), PatternQuery(4, n_patterns))
    walker.read()
    enough, too_few = (Forecast(walker, 4, n) for n in (n_patterns, n_patterns // 50))
    sizes = [enough._size_by_one_path(Control()) for _ in range(3000)]
    assert np.mean(sizes) == pytest.approx(n_patterns, rel=0.1)

    def watch(forecast):
        for _ in range(500):
            forecast.watch(Control())

    watch(enough)
    with pytest.raises(LimitExceeded):
        watch(too_few)


@pytest.mark.parametrize("limits", [{}, {"max_gap": 30}])
def test_too_many_patterns_are_refused_with_advice_that_works(limits):
    data = og.Sequences.from_items(np.random.default_rng(0).integers(9, size=(400, 300)).tolist())
    with pytest.raises(og.TooManyResults, match="set max_size=2"):
        og.SequentialRulesInducer(data, **limits)
    assert len(og.SequentialRulesInducer(data, max_size=2, result_limit=90, **limits)) == 81
    with pytest.raises(og.TooManyResults, match="lower max_size"):
        og.SequentialRulesInducer(data, max_size=2, result_limit=89, **limits)
    with pytest.raises(og.TooManyResults, match="over 1,000 items"):
        og.SequentialRulesInducer(og.Sequences.from_items([[1] * 1500]), **limits)
