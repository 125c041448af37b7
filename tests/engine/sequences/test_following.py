import math
from itertools import combinations, product

import numpy as np
import pytest

from orangish.engine.lists import ItemLists, offsets_of
from orangish.engine.rates import Rates
from orangish.engine.running import Runner
from orangish.engine.sequences import followers
from orangish.engine.sequences.following import Following
from orangish.engine.sequences.substitutes import likely_substitutes, measure_substitutes
from orangish.engine.sequences.timeline import Timeline

ITEMS = np.arange(7, dtype=np.int32)
GAPS = [(None, None), (None, 4), (3, None), (2, 6)]


def history(seed, min_gap, max_gap, n_customers=50):
    """A timeline and its calendar. 1 tends to follow 0, 2 has a season, 5 is rare, 6 is unsold."""
    rng = np.random.default_rng(seed)
    lengths, events, times = rng.integers(1, 12, n_customers), [], []
    for length in lengths:
        tastes, had_first = rng.uniform(0, [0.5, 0.15, 0.2, 0.6, 0.9, 0.05, 0]), False
        for time in rng.integers(1, 5, length).cumsum():
            holds = rng.random(7) < tastes + np.array([0, had_first, time < 7, 0, 0, 0, 0]) * 0.7
            holds[4] |= not holds.any()
            events.append(ITEMS[holds])
            times.append(time)
            had_first = holds[0]
    times = np.array(times)
    timeline = Timeline(ItemLists.of(events), offsets_of(lengths), 7, times, min_gap, max_gap)
    return timeline, (times // 7)[None].astype(np.int32)


def buyers_of(timeline, codes, item):
    """For each buyer, their visits as (event, holds the item, residual, variance)."""
    events = np.arange(len(timeline.events), dtype=np.int32)
    held = np.array([item in timeline.events[event] for event in events])
    buyers = np.unique(timeline.sequence_of[held])
    if not len(buyers):
        return []
    events = events[np.isin(timeline.sequence_of, buyers)]
    held, sizes = held[events], timeline.events.sizes[events]
    start = sizes * (held.sum() / (1 + sizes.sum()))
    odds = Rates(codes, True).fitted(events, held.astype(np.uint8), start, 3)
    found = []
    for buyer in buyers:
        own = timeline.sequence_of[events] == buyer
        chances = odds[own] / (1 + odds[own])
        residuals, variances = held[own] - chances, chances * (1 - chances)
        residuals -= residuals.sum() * variances / (variances.sum() + 1e-9)
        found.append((events[own], held[own], residuals, variances))
    return found


def z_of(differences):
    """For each customer's (difference, variance), the least of the three deviates."""
    votes = np.array([d / math.sqrt(1 + v) for d, v in differences if v > 1e-6 or abs(d) > 1e-3])
    total = sum(d / math.sqrt(1 + v) for d, v in differences)
    by_model = total / math.sqrt(sum(v / (1 + v) for _, v in differences) + 1e-9)
    if by_model <= 0 or (n := len(votes)) < 2:
        return min(by_model, 0)
    t_squared = n * votes.mean() ** 2 / max(votes.var(ddof=1), 1e-12)
    by_student = math.sqrt((n - 1.5) * math.log(1 + t_squared / (n - 1)))
    return min(by_model, by_student, math.sqrt(sum(d > 1e-6 for d, _ in differences)))


def measured(timeline, buyers, left):
    """The two z, the visits after `left` that hold the buyers' item, and those expected."""
    own, order, n_visits, expected = [], [], 0, 0
    for events, held, residuals, variances in buyers:
        times = timeline.times[events]
        waits = times[:, None] - times[[left in timeline.events[event] for event in events]]
        after, before = (
            ((each >= (timeline.min_gap or 1)) & (each <= (timeline.max_gap or 99))).any(axis=1)
            for each in (waits, -waits)
        )
        n_visits += held[after].sum()
        expected += (held - residuals)[after].sum()
        for differences, weights in (own, 1 * after), (order, 1 * after - before):
            # Given the customer's total, only the weights' spread about their mean adds variance.
            centred = weights - weights @ variances / (variances.sum() + 1e-9)
            differences.append((weights @ residuals, centred**2 @ variances))
    return z_of(own), z_of(order), n_visits, expected


@pytest.mark.parametrize("gaps", GAPS)
@pytest.mark.parametrize("seed", range(2))
def test_pairs_are_measured_and_screened_as_defined(seed, gaps):
    timeline, calendar = history(seed, *gaps)
    codes, runs = followers.factors(timeline, calendar), followers._runs_after(timeline, ITEMS)
    test = Following(timeline, codes)  # one for all, so that a fit must clear up the last
    for right in ITEMS[::-1]:
        test.fit(right)
        buyers = buyers_of(timeline, codes, right)
        own, order, n_visits, expected = np.transpose(
            [measured(timeline, buyers, a) for a in ITEMS]
        )
        found = test.measure(ITEMS)
        assert found[:, 0] == pytest.approx(np.minimum(own, order), abs=1e-3)
        assert found[:, 1].tolist() == n_visits.tolist()
        assert found[:, 2] == pytest.approx(expected)
        assert test.screen(*runs, len(ITEMS)) == pytest.approx(own, abs=1e-3)


@pytest.mark.parametrize("gaps", GAPS)
@pytest.mark.parametrize("n_customers", [3, 20, 200])
def test_the_screen_drops_no_pair_that_would_pass(n_customers, gaps):
    timeline, calendar = history(n_customers, *gaps, n_customers)
    test = Following(timeline, followers.factors(timeline, calendar))
    lefts = ITEMS[[4, 0, 6, 2, 5]]  # an item's key is its place here, and not its number
    runs = followers._runs_after(timeline, lefts)
    for right in ITEMS:
        test.fit(right)
        z = test.measure(lefts)[:, 0]
        assert (test.screen(*runs, len(lefts)) >= z - 1e-6)[z > 0.01].all()


@pytest.mark.parametrize("gaps", GAPS)
@pytest.mark.parametrize("threads", [1, 3])
def test_the_search_finds_what_measuring_every_pair_does(threads, gaps):
    timeline, calendar = history(threads, *gaps, 150)
    pairs = np.array([(a, b) for a, b in product(ITEMS, ITEMS) if a != b], np.int32)
    z = followers.measure_pairs(timeline, calendar, *pairs.T.copy(), Runner(threads))[:, 0]
    assert (z > 0.1).sum() > 3
    # A pair that is exactly at the bar passes.
    for least_z, (lefts, rights) in product(
        [0.1, 1, z.max(), 99], [(ITEMS, ITEMS), (ITEMS[[0, 3, 5]], ITEMS[1:4])]
    ):
        found = followers.significant_pairs(
            timeline, calendar, lefts, rights, least_z, Runner(threads)
        )
        assert sorted(zip(*found[:2], strict=True)) == [
            (a, b) for a, b in pairs[z >= least_z] if a in lefts and b in rights
        ]


def test_a_planted_order_is_found_and_its_reverse_is_not():
    timeline, calendar = history(0, None, 4, 400)
    lefts, rights, _ = followers.significant_pairs(timeline, calendar, ITEMS, ITEMS, 4, Runner(1))
    assert (lefts.tolist(), rights.tolist()) == ([0], [1])


def substitution(timeline, codes, left, right):
    """The z and the lacking baskets, with B's chance at one size less taken from a second fit."""
    events = np.arange(len(timeline.events), dtype=np.int32)
    holds = {item: np.array([item in timeline.events[e] for e in events]) for item in (left, right)}
    events = events[np.isin(timeline.sequence_of, timeline.sequence_of[holds[right]])]
    if not len(events):
        return 0, 0
    x, sizes = holds[right][events], timeline.events.sizes[events]
    start = sizes * (x.sum() / (1 + sizes.sum()))
    odds = Rates(codes, True).fitted(events, x.astype(np.uint8), start, 3)
    # The effects multiply, so least squares on their logs gives back each band's.
    levels = [np.eye(own.max() + 1)[own[events]] for own in codes]
    of_band = np.linalg.lstsq(np.hstack(levels), np.log(odds / start), rcond=None)[0]
    step = of_band[followers.size_bands(sizes - 1)] - of_band[codes[0, events]]
    smaller = odds * (sizes - 1) / sizes * np.exp(step)
    usual, less, differences = odds / (1 + odds), smaller / (1 + smaller), []
    for buyer in np.unique(timeline.sequence_of[events]):
        own = timeline.sequence_of[events] == buyer
        if (has_left := own & holds[left][events]).any():
            chances = np.where(has_left, less, usual)
            variances = chances * (1 - chances)
            share = variances[has_left].sum() / (variances[own].sum() + 1e-9)
            expected = chances[has_left].sum() + share * (x - chances)[own].sum()
            differences.append(
                (expected - x[has_left].sum(), share * variances[own & ~has_left].sum())
            )
    return z_of(differences), sum(d for d, _ in differences)


@pytest.mark.parametrize("seed", range(2))
def test_substitutes_are_measured_and_screened_as_defined(seed):
    timeline, calendar = history(seed, None, None, 120)
    pairs, codes = np.array(list(combinations(ITEMS[:5], 2))), followers.factors(timeline, calendar)
    both_ways = np.array(
        [[substitution(timeline, codes, *each) for each in (pair, pair[::-1])] for pair in pairs]
    )
    z, lacking = measure_substitutes(timeline, calendar, pairs, 1, Runner())
    assert z == pytest.approx(both_ways[..., 0].min(axis=1), abs=1e-3)
    assert lacking == pytest.approx(both_ways[..., 1].mean(axis=1), abs=1e-3)
    bar = np.median(both_ways[:, 0, 0])
    screened = likely_substitutes(timeline, calendar, ITEMS[:5], bar, 1, Runner())
    assert sorted(screened[:, ::-1].tolist()) == pairs[both_ways[:, 0, 0] >= bar].tolist()
