import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangish.engine.itemsets import mining
from orangish.engine.itemsets import most_frequent as top
from orangish.engine.itemsets.mining import mine
from orangish.engine.itemsets.query import ItemsetTooLong, LimitExceeded, Query, Quota
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from tests.oracle import count_all, frequent_by_levels, of_kind, random_rows

KINDS = ["frequent", "closed", "maximal", "generators"]


def as_pairs(found, n_items):
    return list(zip(found.sets().tuples(range(n_items)), found.counts.tolist(), strict=True))


def mined(rows, n_items, min_count, weights=None, threads=2, limit=10**7, allowed=None, **fields):
    allowed = np.ones(n_items, bool) if allowed is None else allowed
    weights = None if weights is None else np.array(weights, np.int64)
    query = Query(min_count, allowed, limit, **fields)
    return as_pairs(mine(ItemLists.of(rows), weights, query, Runner(threads)), n_items)


def expected(kind, frequent, total):
    return list(of_kind(kind, frequent, total).items())


@pytest.mark.parametrize("n_rows", [0, 1, 23, 24, 63, 64, 65, 127, 128, 129, 191, 192, 193, 513])
@pytest.mark.parametrize("greatest_weight", [None, 3, 2**42])
def test_every_kind_around_word_boundaries(n_rows, greatest_weight):
    rng, rows = random.Random(n_rows), random_rows(n_rows, n_rows, 8)
    rows[::9] = [[] for _ in rows[::9]] if n_rows % 2 else rows[::9]
    weights = [rng.randint(0, greatest_weight) for _ in rows] if greatest_weight else None
    total = sum(weights) if weights else n_rows
    counts = count_all(rows, weights)
    for min_count in (1, total // 5 + 1):
        frequent = {s: count for s, count in counts.items() if count >= min_count}
        for kind in KINDS:
            assert mined(rows, 8, min_count, weights, kind=kind) == expected(kind, frequent, total)


@pytest.mark.parametrize(
    ("n_rows", "n_items", "density", "min_count"),
    [
        pytest.param(600, 400, 0.012, 2, id="lists, then masks"),
        pytest.param(1500, 250, 0.02, 3, id="lists within lists"),
        pytest.param(120, 90, 0.12, 5, id="bitsets of over 64 columns"),
        pytest.param(300, 65, 0.1, 6, id="65 columns"),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_wide_data(n_rows, n_items, density, min_count, weighted):
    rows = random_rows(n_items, n_rows, n_items, density)
    weights = [number % 3 for number in range(n_rows)] if weighted else None
    frequent = frequent_by_levels(rows, min_count, weights)
    total = sum(weights) if weights else n_rows
    for kind in KINDS:
        found = mined(rows, n_items, min_count, weights, kind=kind)
        assert found == expected(kind, frequent, total)


def test_rows_that_are_merged_in_mid_search():
    dense = np.random.default_rng(0).random((9000, 17)) < 0.72
    dense[:, 0] = dense[:, 5:8].all(axis=1) | dense[:, 8:12].all(axis=1)
    # Summing over supersets, one bit at a time, gives the count of every mask.
    counts = np.bincount(dense @ (1 << np.arange(17)), minlength=1 << 17).reshape([2] * 17)
    for axis in range(17):
        counts = np.flip(np.flip(counts, axis).cumsum(axis), axis)
    frequent = {
        tuple(item for item in range(17) if mask >> item & 1): count
        for mask, count in enumerate(counts.ravel().tolist())
        if mask and count >= 480
    }
    rows, frequent = [np.flatnonzero(row) for row in dense], dict(sorted(frequent.items()))
    for kind in KINDS:
        assert mined(rows, 17, 480, kind=kind) == expected(kind, frequent, len(rows))


@pytest.mark.parametrize("seed", range(6))
def test_items_that_follow_from_others_outlast_the_merging_of_rows(seed):
    rng = np.random.default_rng(seed)
    dense = rng.random((2500, 9)) < 0.7
    for item in range(4):
        dense[:, item] = rng.random(len(dense)) < 0.1
        dense[dense[:, rng.choice(range(4, 9), 3, replace=False)].all(axis=1), item] = True
    dense[:50] = rng.random((50, 9)) < 0.7  # exceptions, which weigh nothing in some runs
    weights = [None, [0] * 50 + [1] * 2450, [0] * 49 + rng.integers(1, 9, 2451).tolist()][seed % 3]
    # Many rare items keep the root in lists, so that rows are first merged below it.
    rows = [[*np.flatnonzero(row).tolist(), 9 + at % 400] for at, row in enumerate(dense)]
    frequent = frequent_by_levels(rows, 6, weights)
    for kind in ("closed", "maximal"):
        found = mined(rows, 409, 6, weights, kind=kind)
        assert found == expected(kind, frequent, sum(weights) if weights else len(rows))


@pytest.mark.parametrize("kind", KINDS)
def test_threads_that_claim_runs_of_branches(kind):
    rows = [random.Random(seed).sample(range(1500), 5) for seed in range(3000)]
    frequent = {each: count for each, count in count_all(rows).items() if count >= 2}
    assert mined(rows, 1500, 2, threads=5, kind=kind) == expected(kind, frequent, len(rows))


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_a_result_too_large_for_the_first_search(monkeypatch, kind):
    rows = random_rows(5, 400, 24, 0.55)
    whole = mined(rows, 24, 30, kind=kind)
    monkeypatch.setattr(mining, "_ROOM_FOR_ITEMS", 0)
    assert mined(rows, 24, 30, kind=kind, limit=len(whole)) == whole
    with pytest.raises(LimitExceeded):
        mined(rows, 24, 30, kind=kind, limit=len(whole) - 1)


def test_a_rare_item_cuts_the_search_for_generators():
    rows = [[item for item in range(1, 60) if item != row] for row in range(60)] + [[0, 1], [0]]
    quota = Quota(np.arange(60) == 0, least=1)
    assert mined(rows, 60, 1, kind="generators", quotas=(quota,)) == [((0,), 2), ((0, 1), 1)]


def test_groups_of_like_rows_leave_most_words_empty():
    groups = [random_rows(group, 160, 14, 0.3) for group in range(12)]
    rows = [[group, *(item + 12 for item in row)] for group in range(12) for row in groups[group]]
    rows = [[*row, 26 + number % 50] for number, row in enumerate(rows)]
    frequent = frequent_by_levels(rows, 14)
    for kind in KINDS:
        assert mined(rows, 76, 14, kind=kind) == expected(kind, frequent, len(rows))


MASKS = st.lists(st.booleans(), min_size=7, max_size=7).map(np.array)
QUOTAS = st.builds(Quota, MASKS, st.integers(0, 2), st.none() | st.integers(0, 3))


@settings(max_examples=400)
@given(
    st.integers(0, 10**6),
    st.sampled_from(KINDS),
    st.integers(1, 6),
    st.sets(st.integers(0, 6), max_size=2),
    st.integers(0, 5),
    st.none() | st.integers(1, 5),
    st.lists(QUOTAS, max_size=2).map(tuple),
)
def test_constraints_select(seed, kind, min_count, excluded, min_size, max_size, quotas):
    rows = random_rows(seed, seed % 25, 7)
    counts = count_all([set(row) - excluded for row in rows])
    frequent = {s: count for s, count in counts.items() if count >= min_count}

    def most(quota):
        return 7 if quota.most is None else quota.most

    wanted = [
        (s, count)
        for s, count in expected(kind, frequent, len(rows))
        if min_size <= len(s) <= (max_size or 7)
        and all(q.least <= q.members[list(s)].sum() <= most(q) for q in quotas)
    ]
    fields = {"kind": kind, "min_size": min_size, "max_size": max_size, "quotas": quotas}
    allowed = ~np.isin(np.arange(7), list(excluded))
    assert mined(rows, 7, min_count, allowed=allowed, limit=len(wanted), **fields) == wanted
    if wanted:
        with pytest.raises(LimitExceeded):
            mined(rows, 7, min_count, allowed=allowed, limit=len(wanted) - 1, **fields)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_change_nothing(kind):
    rows = random_rows(5, 400, 24, 0.55)
    alone = mined(rows, 24, 30, threads=1, kind=kind)
    assert len(alone) > 1000
    assert mined(rows, 24, 30, threads=7, kind=kind) == alone


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from(KINDS), st.integers(1, 30), st.integers(0, 3))
def test_most_frequent(seed, kind, n, min_size):
    rows = random_rows(seed, 2 + seed % 12, 7)
    every = expected(kind, count_all(rows), len(rows))
    every = [pair for pair in every if len(pair[0]) >= min_size]
    best = sorted(sorted(every, key=lambda pair: (-pair[1], len(pair[0])))[:n])
    query = Query(1, np.ones(7, bool), 1000, kind, min_size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(top, "_SPARE_RESULTS", 0)
        found, was_cut = top.most_frequent(
            lambda query: mine(ItemLists.of(rows), None, query, Runner(1)), query, n, len(rows)
        )
    assert (as_pairs(found, 7), was_cut) == (best, len(every) > n)


@given(st.sets(st.frozensets(st.sampled_from([*range(30), 5000]), min_size=1), max_size=30))
def test_lexicographic_order(sets):
    lists = [sorted({*range(30, 30 + 15 * (len(s) % 3)), *(i + 60 for i in s)}) for s in sets]
    found = mining.in_order(ItemLists.of(lists), np.arange(len(lists)))
    assert [lists[i] for i in found.counts] == sorted(lists)


def test_threads_share_a_long_sort_with_repeats():
    chosen = np.random.default_rng(0).random((40_000, 30)) < np.repeat([0.97, 0.1], 15)
    lists = [tuple(np.flatnonzero(row).tolist()) for row in chosen] + [()] * 9000
    found = mining.in_order(ItemLists.of(lists), np.arange(len(lists)), Runner(3))
    assert found.sets().tuples(range(30)) == sorted(lists)


def test_very_long_itemsets_do_not_overflow_the_stack():
    rows = [range(50_000)] * 2
    assert mined(rows, 50_000, 2, kind="closed") == [(tuple(range(50_000)), 2)]
    with pytest.raises(LimitExceeded):
        mined(rows, 50_000, 2)
    with pytest.raises(ItemsetTooLong):
        mined(rows, 50_000, 2, min_size=49_999)
