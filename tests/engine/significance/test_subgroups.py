from itertools import combinations

import numpy as np
import pytest
from scipy.stats import hypergeom, norm, ttest_ind

from orangish.engine.lists import ItemLists
from orangish.engine.significance.means import in_levels, log_p_of_sums, mean_interval
from orangish.engine.significance.subgroups import SubgroupQuery, subgroups


@pytest.mark.parametrize("seed", range(20))
def test_the_bound_holds_against_every_part(seed):
    rng = np.random.default_rng(seed)
    scores, levels, n = (
        rng.lognormal(0, 1.5, 5) * (-1) ** seed,
        rng.integers(5, size=13),
        1 + seed % 9,
    )
    parts = np.array([np.bincount(each, minlength=5) for each in combinations(levels, n)])
    sums, whole = parts @ scores, np.tile(np.bincount(levels, minlength=5), (len(parts), 1))
    exact = (sums[None] >= sums[:, None] - 1e-9).mean(axis=1)
    assert (
        log_p_of_sums(parts, whole, np.tile(scores, (len(parts), 1))) >= np.log(exact) - 1e-9
    ).all()


@pytest.mark.parametrize("n_high", [25, 60, 100])
def test_the_bound_is_close_far_out_in_the_tail(n_high):
    own, whole = np.array([[100 - n_high, n_high]]), np.array([[9500, 500]])
    gap = log_p_of_sums(own, whole, np.array([[-0.2, 4]])) - hypergeom.logsf(
        n_high - 1, 10_000, 500, 100
    )
    assert -1e-6 < gap < 3


def test_levels_keep_equal_numbers_together_and_common_ones_apart():
    starts, scores = in_levels(np.r_[np.zeros(990), np.arange(1, 11)])
    assert starts.tolist() == [0, 990]
    assert scores[0] < 0 < scores[1]


def test_the_interval_covers_the_mean_of_skewed_and_repeated_numbers():
    rng, units = np.random.default_rng(0), np.arange(100).repeat(3)
    ends = np.array([mean_interval(rng.lognormal(size=100)[units], units) for _ in range(1000)])
    assert 0.92 < np.mean((ends[:, 0] < np.exp(0.5)) & (np.exp(0.5) < ends[:, 1])) < 0.97


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_what_trying_every_set_finds(seed):
    rng = np.random.default_rng(seed)
    held = rng.random((1500, 7)) < rng.uniform(0.3, 0.7, 7)
    outcome = np.sort(rng.lognormal(size=1500))
    held = held[
        np.argsort(3 * held[:, :3].all(axis=1) - held[:, 4] * held[:, 5] + rng.normal(size=1500))
    ]
    starts, scores = in_levels(outcome)
    levels = np.searchsorted(starts, np.arange(1500), "right") - 1

    def passes(items):
        own, level = (
            held[:, items].all(axis=1),
            0.05 / 3 / len(list(combinations(range(7), len(items)))),
        )
        sign = np.sign(scores[levels[own]].mean())
        for wider in {(), *combinations(items, len(items) - 1)}:
            whole = held[:, wider].all(axis=1)
            z = ttest_ind(
                scores[levels[own]], scores[levels[whole & ~own]], equal_var=False
            ).statistic
            counts = (
                np.bincount(levels[each], minlength=len(scores))[None] for each in (own, whole)
            )
            if sign * z < norm.isf(level / 2) or log_p_of_sums(
                *counts, sign * scores[None]
            ) > np.log(level / 2):
                return False
        return True

    expected = {each for size in (1, 2, 3) for each in combinations(range(7), size) if passes(each)}
    query = SubgroupQuery(np.ones(7, bool), np.ones(7, bool), 100, 3, 10, 0.05)
    assert set(subgroups(ItemLists.of(map(np.flatnonzero, held)), outcome, query).sets) == expected
    assert (0, 1, 2) in expected
