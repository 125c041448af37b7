"""Intervals, comparisons and families. Levels are checked by simulation."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, fisher_exact

import orangish as og
from orangish.rules.analysis import customers

RULE = og.AssociationRules([og.AssociationRule(["a"], ["b"], 1, 1, 1, 1)])
TRUTH = {"support": 0.2, "confidence": 0.4, "lift": 1, "relative_risk": 1, "odds_ratio": 1}


def habitual(rng, n_customers, n_groups=2, per_customer=True):
    """Customers differ widely in visits and in taste for a and b, which have no link."""
    owners = np.repeat(np.arange(n_customers), rng.geometric(0.15, n_customers))
    tastes = np.column_stack([rng.beta(0.5, 0.5, n_customers), rng.beta(0.4, 0.6, n_customers)])
    table = og.Table.from_onehot(rng.random((len(owners), 2)) < tastes[owners], ["a", "b"])
    sizes = np.arange(1, n_groups + 1) ** 2
    years = rng.choice(n_groups, len(owners), p=sizes / sizes.sum())
    table.customers = owners
    table.times = (years[owners] if per_customer else years).astype("datetime64[Y]")
    return table


@pytest.mark.parametrize("n_customers", [40, 300])
def test_intervals_cover(n_customers):
    tables = [habitual(np.random.default_rng(seed), n_customers) for seed in range(150)]
    for measure, truth in TRUTH.items():
        low, high = np.array([RULE.intervals(table, measure) for table in tables])[:, :, 0].T
        assert 0.92 <= np.mean(~((truth < low) | (high < truth))) < 1, measure
        assert np.isnan(low).mean() < 0.2


def test_intervals_of_independent_rows_are_the_textbooks():
    rows = [["a", "b"]] * 30 + [["a"]] * 20 + [["b"]] * 10 + [[]] * 40
    wilson = binomtest(30, 50).proportion_ci(0.9, "wilson")
    assert np.ravel(RULE.intervals(rows, level=0.9)) == pytest.approx(wilson)
    woolf = 6 * np.exp(np.array([-1, 1]) * 1.959964 * np.sqrt(1 / 30 + 1 / 20 + 1 / 10 + 1 / 40))
    assert np.ravel(RULE.intervals(rows, "odds_ratio")) == pytest.approx(woolf)
    low, high = RULE.intervals(rows[30:], "lift")
    assert low == 0 < high < 3


def test_no_interval_rests_on_one_customer():
    table = og.Table.from_baskets([["a", "b"], ["a"]] * 500)
    table.customers = [0] * 950 + list(range(1, 51))
    assert np.isnan(RULE.intervals(table)).all()


@pytest.mark.parametrize("per_customer", [True, False])
@pytest.mark.parametrize(("n_customers", "n_groups"), [(40, 2), (200, 6)])
def test_comparisons_hold_their_level(n_customers, n_groups, per_customer):
    rngs = map(np.random.default_rng, range(150))
    tables = (habitual(rng, n_customers, n_groups, per_customer) for rng in rngs)
    assert np.mean([RULE.compare(table, "year").p_values[0] <= 0.05 for table in tables]) <= 0.06


def test_a_difference_is_found_among_repeat_customers():
    rng = np.random.default_rng(0)
    owners, years = rng.integers(300, size=3000), rng.integers(2, size=3000)
    chances = rng.random(300)[owners] * 0.8 + 0.15 * years
    table = og.Table.from_baskets([["a", "b"][: 1 + has] for has in rng.random(3000) < chances])
    table.customers, table.times = owners, years.astype("datetime64[Y]")
    assert RULE.compare(table, "year").p_values[0] < 1e-6


def test_two_groups_of_independent_rows_get_fishers_test_and_holms_correction():
    titanic = og.Table("titanic")
    rules = og.AssociationRulesInducer(
        titanic, support=0.05, max_size=2, left_from="status", right_from="survived"
    )
    comparison = rules.compare(titanic, "sex")
    plain = []
    for pair in zip(*comparison.groups.values(), strict=True):
        cells = [[rule.n_applies_both, rule.n_applies_left - rule.n_applies_both] for rule in pair]
        plain.append(2 * min(fisher_exact(cells, side).pvalue for side in ("less", "greater")))
    ranks = np.argsort(np.argsort(plain))
    assert comparison.p_values == pytest.approx(plain * (len(plain) - ranks), rel=1e-9, abs=0)
    assert list(comparison.to_pandas())[2:] == ["sex=female", "sex=male", "p_value", "link_p_value"]
    assert "for 4 of 4 rules" in repr(comparison)


def test_many_groups_show_their_extremes_as_text():
    frame = pd.DataFrame(
        {"shop": [f"<{n % 9}>" for n in range(270)], "a": 1, "b": np.arange(270) % 18 > 0}
    )
    comparison = RULE.compare(og.Table.from_onehot(frame, keep="shop"), "shop")
    assert "0.500 (15; 1.00x) in <0>" in repr(comparison)
    assert "&lt;0&gt;" in comparison._repr_html_()


@pytest.mark.parametrize("seed", range(5))
def test_customers_and_revenue_against_a_loop(seed, monkeypatch):
    monkeypatch.setattr(customers, "_ROWS_AT_ONCE", 50)
    rng = random.Random(seed)
    owners = rng.choices([*range(9), None], k=60)
    baskets = [{item: rng.randint(1, 9) for item in rng.sample(range(7), 3)} for _ in owners]
    lines = [(i, *pair, owners[i]) for i, basket in enumerate(baskets) for pair in basket.items()]
    table = og.read(pd.DataFrame(lines, columns=["basket", "item", "price", "customer"]))
    for rule in og.AssociationRulesSparseInducer(table, min_count=1).evaluate(table):
        items = {*rule.left_items, *rule.right_items}
        held = [i for i, basket in enumerate(baskets) if items <= basket.keys()]
        assert rule.revenue == sum(baskets[i][item] for i in held for item in items)
        assert rule.n_customers == len({owners[i] for i in held} - {None})
        assert rule.n_anonymous == sum(owners[i] is None for i in held)


def test_families():
    pairs = ["ab", "cd", "bc", "ce", "ef", "fa"]
    rules = og.AssociationRules(og.AssociationRule([a], [b], 1, 1, 1, 2) for a, b in pairs)
    assert list(map(str, rules.families())) == [
        "<a -> b, b -> c, f -> a>",
        "<c -> d, c -> e>",
        "<e -> f>",
    ]
    classes = og.SignificantRulesInducer(og.Table("titanic"), classification_rules=True, max_left=1)
    assert len(classes.families()) == len(classes)


def test_chunks_on_threads_change_no_interval_or_comparison(monkeypatch):
    sales = og.read("bakery", keep=["Shop"])
    rules = og.AssociationRulesSparseInducer(sales, min_count=15, confidence=0.2)

    def figures(threads):
        differences = rules.compare(sales, "Shop", threads=threads).p_values
        return [*rules.intervals(sales, "lift", threads=threads), differences]

    at_once = figures(1)
    monkeypatch.setattr(customers, "_ROWS_AT_ONCE", 5000)
    np.testing.assert_array_equal(figures(3), at_once)
