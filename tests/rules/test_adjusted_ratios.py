import math
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

import orangish as og


def patients(seed, n=4000):
    """The drug triples the odds of a stroke, but goes to the young, who seldom have one."""
    rng = np.random.default_rng(seed)
    age = rng.integers(3, size=n)
    drug, smoker = rng.random(n) < np.take([0.8, 0.5, 0.2], age), rng.random(n) < 0.3
    odds = np.take([0.04, 0.2, 1], age) * 3.0**drug * 4.0**smoker
    flags = {"drug": drug, "smoker": smoker, "stroke": rng.random(n) < odds / (1 + odds)}
    return pd.DataFrame(flags).assign(
        age=np.take(["young", "middle", "old"], age),
        ward=[f"ward {each}" for each in rng.integers(40, size=n)],
    )


def mined(frame, **options):
    table = og.Table.from_onehot(frame, keep=["age", "ward"])
    return table, og.SignificantRulesInducer(table, k=None, **options)


def tables_of(frame, rule, within):
    """For each group, the rows with both sides, the left alone, the right alone and neither."""
    left, right = (frame[list(side)].all(axis=1) for side in (rule.left_items, rule.right_items))
    cells = frame[within].assign(a=left & right, b=left & ~right, c=~left & right, d=~left & ~right)
    return cells.groupby(within).sum().to_numpy(float).T


def odds_ratio(a, b, c, d):
    """Mantel and Haenszel's ratio, and Robins, Breslow and Greenland's variance of its log."""
    n = a + b + c + d
    p, q, r, s = (a + d) / n, (b + c) / n, a * d / n, b * c / n
    return sum(r) / sum(s), (
        sum(p * r) / (2 * sum(r) ** 2)
        + sum(p * s + q * r) / (2 * sum(r) * sum(s))
        + sum(q * s) / (2 * sum(s) ** 2)
    )


def relative_risk(a, b, c, d):
    """Mantel and Haenszel's ratio, and Greenland and Robins's variance of its log."""
    n = a + b + c + d
    r, s = sum(a * (c + d) / n), sum(c * (a + b) / n)
    return r / s, sum((a + b) * (c + d) * (a + c) / n**2 - a * c / n) / (r * s)


@pytest.mark.parametrize("formula", [odds_ratio, relative_risk])
@pytest.mark.parametrize("within", [["age"], ["age", "ward"]])
def test_ratios_and_their_intervals_follow_the_formulas(within, formula):
    frame, name = patients(0), formula.__name__
    table, rules = mined(frame, within=within)
    assert {rule.n_left for rule in rules} == {1, 2}
    intervals = zip(*rules.intervals(table, name, 0.9), strict=True)
    for rule, interval in zip(rules, intervals, strict=True):
        ratio, variance = formula(*tables_of(frame, rule, within))
        factor = math.exp(NormalDist().inv_cdf(0.95) * math.sqrt(variance))
        assert getattr(rule, f"adjusted_{name}") == pytest.approx(ratio)
        assert interval == pytest.approx((ratio / factor, ratio * factor))


def test_a_risk_that_age_masks_is_found_within_age():
    frame, options = patients(1), {"left_from": ["drug"], "right_from": ["stroke"]}
    assert not len(mined(frame, **options)[1])
    table, rules = mined(frame, within="age", **options)
    assert [str(rule) for rule in rules] == ["drug -> stroke"]
    [low], [high] = rules.intervals(table, "odds_ratio")
    assert 2 < low < rules[0].adjusted_odds_ratio < high < 4
    [crude_low], [crude_high] = rules.intervals(table, "odds_ratio", within=[])
    assert crude_low < rules[0].odds_ratio < crude_high < 1.3


@pytest.mark.parametrize("n_wards", [4, 40, 800])
def test_groups_of_pure_noise_leave_the_adjusted_lift_about_as_it_was(n_wards):
    """In groups of five rows, the groups' own rates would explain a fifth of the link."""
    frame, options = patients(2), {"left_from": ["smoker"], "right_from": ["stroke"]}
    frame["ward"] = np.random.default_rng(3).integers(n_wards, size=len(frame)).astype(str)
    [plain], [grouped] = mined(frame, **options)[1], mined(frame, within="ward", **options)[1]
    assert plain.adjusted_lift > 1.4
    assert grouped.adjusted_lift == pytest.approx(plain.adjusted_lift, rel=0.02)


def test_an_unknown_exposure_is_not_taken_for_none():
    rng = np.random.default_rng(0)
    old, smokes = rng.random((2, 4000)) < 0.5
    ill = rng.random(4000) < np.where(old, 0.2, 0.1) * np.where(smokes, 3, 1)
    frame = pd.DataFrame({"old": old, "smokes": smokes, "ill": ill}).replace(
        {True: "y", False: "n"}
    )
    frame.loc[rng.random(4000) < 0.4, "smokes"] = None
    options = {"within": ["old"], "left_from": ["smokes=y"], "right_from": ["ill=y"]}
    with_gaps, without = (
        og.SignificantRulesInducer(og.Table(each), **options)[0] for each in (frame, frame.dropna())
    )
    assert with_gaps.adjusted_odds_ratio == pytest.approx(without.adjusted_odds_ratio)


def test_a_comparison_allows_for_the_rules_own_groups():
    """Smoking doubles the risk at both sites, but smokers are young at one and old at the other."""
    rng = np.random.default_rng(0)
    old, east = rng.random((2, 20_000)) < 0.5
    smokes = rng.random(20_000) < np.where(old == east, 0.6, 0.1)
    ill = rng.random(20_000) < np.where(old, 0.3, 0.04) * np.where(smokes, 2, 1)
    columns = {"old": old, "east": east, "smokes": smokes, "ill": ill}
    table = og.Table(pd.DataFrame(columns).replace({True: "y", False: "n"}))
    options = {"within": ["old"], "left_from": ["smokes=y"], "right_from": ["ill=y"]}
    comparison = og.SignificantRulesInducer(table, **options).compare(table, "east")
    assert all(1.2 < rules[0].adjusted_lift < 1.7 for rules in comparison.groups.values())
    assert comparison.link_p_values[0] > 0.05
