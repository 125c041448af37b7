import math

import numpy as np
import pytest

from orangish.engine.rates import Rates

N_ROWS = 3000
ROWS = np.arange(N_ROWS, dtype=np.int32)


def sales(seed, spreads, n_levels=(12, 5, 30)):
    """Codes, which rows hold the item, and starting odds. Each factor has a spread of effects."""
    rng = np.random.default_rng(seed)
    codes = np.array([rng.integers(n, size=N_ROWS) for n in n_levels[: len(spreads)]], np.int32)
    odds = start = rng.uniform(0.1, 0.5, N_ROWS)
    for line, spread in zip(codes, spreads, strict=True):
        odds = odds * rng.lognormal(0, spread, line.max() + 1)[line]
    return codes, (rng.random(N_ROWS) < odds / (1 + odds)).astype(np.uint8), start


def by_level(line, held, odds):
    """Each level's observed count, expected count and variance."""
    chances = odds / (1 + odds)
    return [np.bincount(line, each) for each in (held, chances, chances * (1 - chances))]


def prior_of(line, held, odds):
    observed, expected, variance = by_level(line, held, odds)
    spread = ((observed - expected) ** 2 - variance).sum() / (expected**2).sum()
    return variance.sum() / expected.sum() / spread if spread > 0 else math.inf


def effects_in(codes, ratios):
    """Each factor's effects, up to a common multiple, given that their products are the ratios."""
    # A few hundred rows settle the effects, and are quicker than all.
    design = np.hstack([np.eye(line.max() + 1)[line] for line in codes])
    logs = np.linalg.lstsq(design[:300], np.log(ratios[:300]), rcond=None)[0]
    assert abs((design * logs).sum(axis=1) - np.log(ratios)).max() < 1e-9
    return np.split(np.exp(logs), np.cumsum(codes.max(axis=1) + 1)[:-1])


@pytest.mark.parametrize("spread", [0.3, 1.5])
@pytest.mark.parametrize("seed", range(3))
def test_one_factor_is_shrunk_by_the_prior_that_its_spread_gives(seed, spread):
    codes, held, start = sales(seed, [spread])
    odds = Rates(codes, False).fitted(ROWS, held, start, 50)
    observed, expected, _ = by_level(codes[0], held, odds)
    excess, prior = (observed - expected)[codes[0]], prior_of(codes[0], held, start)
    assert excess == pytest.approx(prior * (odds / start - 1), abs=1e-6)


@pytest.mark.parametrize("has_customers", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_crossed_factors_each_settle_where_their_prior_balances_them(seed, has_customers):
    codes, held, start = sales(seed, [0.6, 0.8, 0.5])
    odds = Rates(codes, has_customers).fitted(ROWS, held, start, 1500)
    multiples = []
    for factor, effects in enumerate(effects_in(codes, odds / start)):
        observed, expected, _ = by_level(codes[factor], held, odds)
        if has_customers and factor == 2:
            assert expected == pytest.approx(observed, abs=1e-6)
            continue
        # The excess is prior·(multiple·effect - 1), which is a straight line in the effects.
        slope, intercept = np.polyfit(effects, observed - expected, 1)
        assert observed - expected == pytest.approx(slope * effects + intercept, abs=1e-2)
        assert slope > 0 > intercept
        multiples.append(slope / -intercept)
        if factor == 0 and not has_customers:  # the others' priors come from a half-made fit
            assert -intercept == pytest.approx(prior_of(codes[0], held, start), rel=1e-2)
    assert has_customers or math.prod(multiples) == pytest.approx(1, rel=1e-2)


def test_noise_gets_no_effect_or_next_to_none():
    n_untouched = 0
    for seed in range(20):
        codes, held, start = sales(seed, [0])
        odds = Rates(codes, False).fitted(ROWS, held, start, 3)
        is_untouched = np.array_equal(odds, start)
        assert is_untouched == (prior_of(codes[0], held, start) == math.inf)
        assert np.log(odds / start).std() < 0.12
        n_untouched += is_untouched
    assert n_untouched >= 8


def test_customers_are_not_shrunk_even_where_they_differ_only_by_chance():
    codes, held, start = sales(0, [0], n_levels=[60])
    observed, before, _ = by_level(codes[0], held, start)
    _, after, _ = by_level(codes[0], held, Rates(codes, True).fitted(ROWS, held, start, 10))
    assert abs(observed - before).max() > 5
    assert after == pytest.approx(observed)


def test_customers_who_always_or_never_buy_keep_finite_odds():
    codes, held = np.array([[0, 0, 1, 1, 3, 3]], np.int32), np.array([1, 1, 0, 0, 1, 0], np.uint8)
    odds = Rates(codes, True).fitted(ROWS[:6], held, np.full(6, 0.3), 3)
    assert odds / (1 + odds) == pytest.approx([1, 1, 0, 0, 0.5, 0.5], abs=1e-6)


@pytest.mark.parametrize("has_customers", [False, True])
def test_a_fit_depends_on_neither_other_rows_nor_earlier_fits(has_customers):
    codes, held, start = sales(0, [0.6, 0.8, 0.5])
    used, some = Rates(codes, has_customers), ROWS[::-3].copy()
    used.fitted(ROWS, 1 - held, start, 2)
    fresh = Rates(codes[:, some].copy(), has_customers)
    assert used.fitted(some, held[some], start[some], 2) == pytest.approx(
        fresh.fitted(ROWS[: len(some)], held[some], start[some], 2)
    )
