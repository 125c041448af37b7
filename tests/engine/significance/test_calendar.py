import math
from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import orangish as og
from orangish.engine.lists import ItemLists
from orangish.engine.rates import Rates
from orangish.engine.significance.calendar import CalendarTest, by_bit
from orangish.engine.significance.grouped_rows import GroupedRows
from orangish.engine.significance.groups import RowGroups
from tests import shops
from tests.engine.significance import oracle


def log_p(rows, codes, rules, stratify=False, within=None, customers=None, negative=False):
    lists = ItemLists.of(map(sorted, rows))
    groups = RowGroups(
        lists.sizes if stratify else None,
        within and np.array(within),
        customers and np.array(customers, np.int32),
    )
    sample = GroupedRows(lists, 8, groups, 3)
    lefts, rights = zip(*rules, strict=True)
    test = CalendarTest(sample, by_bit(sample, codes), 3, negative)
    return test.log_p(ItemLists.of(map(sorted, lefts)), np.array(rights, np.int32))


def effects_on(rows, codes, right, stratify, within):
    """For each row, what the calendar multiplies the right item's odds by."""
    odds = np.empty(len(rows))
    for group in oracle.groups_of(rows, frozenset(), frozenset(), right, stratify, within):
        n, _, n_right = oracle.margins(group)
        rate = min(n_right / n, 1 - 1e-9)
        odds[[row[0] for row in group]] = max(rate / (1 - rate), 1e-9)
    held = np.array([right in row for row in rows], np.uint8)
    return Rates(codes, False).fitted(np.arange(len(rows), dtype=np.int32), held, odds, 1) / odds


def sharp_vote(ballots):
    """The log of the saddlepoint tail for (share, chance) pairs, by bisection for the tilt."""
    shares, chances = np.reshape(ballots, (-1, 2)).T
    if shares.sum() <= chances.sum() + 1e-9:
        return 0
    low, high = 0, 40
    for _ in range(45):
        tilt = (low + high) / 2
        scales = 1 - chances + chances * math.exp(tilt)
        tilted = chances * math.exp(tilt) / scales
        low, high = (tilt, high) if tilted.sum() < shares.sum() else (low, tilt)
    sharpening = (1 - math.exp(-tilt)) * math.sqrt(2 * math.pi * tilted @ (1 - tilted))
    return np.log(scales).sum() - tilt * shares.sum() - math.log(max(1, sharpening))


def part_log_p(rows, effects, left, part, right, stratify, within, customers, negative):
    if part != left:  # the rates of the rows with the rest of the left side have their mean effect
        effects = effects / np.mean(
            [e for e, row in zip(effects, rows, strict=True) if left - part <= row] or [1]
        )
    owned = defaultdict(list)
    for group in oracle.groups_of(rows, left, part, right, stratify, within):
        n, _, n_right = oracle.margins(group)
        usual = (n - n_right if negative else n_right) / n
        for position, holds_part, holds_right in group:
            if holds_part:
                weight = usual * effects[position] ** (-1 if negative else 1)
                chance = weight / (weight + 1 - usual)
                # The margin goes a fifth further, but at most half of the way to 0 or 1.
                moved = sorted([chance / 2, usual + 1.2 * (chance - usual), (1 + chance) / 2])[1]
                voter = customers[position] if customers else position
                owned[voter].append((holds_right != negative, moved))
    return sharp_vote(
        [[sum(c) / len(own) for c in zip(*own, strict=True)] for own in owned.values()]
    )


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_the_vote_against_the_calendar_is_as_defined(seed, negative):
    rng, rows = np.random.default_rng(seed), oracle.linked_rows(seed)
    codes = rng.integers([[5], [3]], size=(2, len(rows))).astype(np.int32)
    # Two items share a season, and one of them also sells at some hour.
    rows = [row | {0, 1} if week == 0 else row for row, week in zip(rows, codes[0], strict=True)]
    rows = [row - {1} if hour == 0 else row for row, hour in zip(rows, codes[1], strict=True)]
    # Whatever the calendar does, 4 goes with 2 and avoids 3, so some votes are won either way.
    for i in np.flatnonzero(rng.random(len(rows)) < 0.5):
        rows[i] = (rows[i] - {2, 3, 4}) | [{2, 4}, {3}][i % 2]
    stratify = bool(seed & 1)
    within = rng.integers(2, size=len(rows)).tolist() if seed & 2 else None
    customers = rng.integers(len(rows) // 2, size=len(rows)).tolist() if seed & 4 else None
    design, rules, wanted = (stratify, within, customers, negative), [], []
    for right in 0, 1, 4:
        effects = effects_on(rows, codes, right, stratify, within)
        others = [item for item in range(8) if item != right]
        for left in [*combinations(others, 1), *combinations(others[:4], 2), others[:3]]:
            left = frozenset(left)
            parts = {left, *(frozenset([item]) for item in left)}
            rules.append((left, right))
            wanted.append(max(part_log_p(rows, effects, left, p, right, *design) for p in parts))
    assert min(wanted) < -0.5
    assert log_p(rows, codes, rules, *design) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("rates", [[0.02], [0.5], [0.01, 0.1, 0.6], [0.3, 0.9]])
@pytest.mark.parametrize("n_left", [12, 60, 300])
def test_a_sharp_vote_is_near_the_exact_tail_and_hardly_below_it(n_left, rates):
    """Under a calendar with one level, each row is a coin with the rate of its group."""
    rng = np.random.default_rng(n_left)
    within = np.arange(2000) % len(rates)
    for boost in 0.3, 0.6, 0.9:
        held = rng.random(2000) < np.take(rates, within)
        held[: int(boost * n_left)] = True
        rows = [{0} if i < n_left else set() for i in range(2000)]
        rows = [row | {1} if holds else row for row, holds in zip(rows, held, strict=True)]
        counts = [1]
        for level in within[:n_left]:
            chance = held[within == level].mean()
            counts = np.convolve(counts, [1 - chance, chance])
        exact = math.log(counts[held[:n_left].sum() :].sum())
        flat = np.zeros((1, 2000), np.int32)
        [found] = log_p(rows, flat, [({0}, 1)], within=within.tolist())
        assert exact - 0.05 < found < exact + math.log(1.5 if exact < -5 else 3)


@cache
def shop_with_links(customer):
    """Each season and the morning have their own items, whose rules outrank the real links."""
    rng = np.random.default_rng(0)
    about, bought = shops.visits(rng, None, 400)
    bought, times = bought[:, :60], about["time"].dt
    for first, is_on in enumerate([times.month < 3, times.month > 10, times.hour < 10]):
        on_sale = is_on.to_numpy()[:, None] & (rng.random((len(about), 4)) < 0.6)
        bought[:, 4 * first : 4 * first + 4] |= on_sale
    for first in range(20, 32, 2):
        bought[:, first + 1] |= bought[:, first] & (rng.random(len(about)) < 0.6)
    return shops.table_of(about, bought, customer=customer)


def listed(rules):
    return [(str(rule), rule.p_value) for rule in rules]


@pytest.mark.parametrize("one_per_itemset", [False, True])
@pytest.mark.parametrize("customer", [None, "customer"])
def test_the_best_few_are_the_first_of_all_that_beat_the_calendar(customer, one_per_itemset):
    table, options = shop_with_links(customer), {"one_per_itemset": one_per_itemset, "max_left": 2}
    every = og.SignificantRulesInducer(table, k=None, **options)
    unadjusted = og.SignificantRulesInducer(table, k=None, allow_for=(), **options)
    # None of the best stays, so the first search for one rule must be made again and deeper.
    assert not set(map(str, unadjusted[:12])) & set(map(str, every))
    assert len(every) >= 6
    for k in 1, 4, len(every), len(every) + 1:
        assert listed(og.SignificantRulesInducer(table, k=k, **options)) == listed(every)[:k]
