"""Significant rules with customers, groups, ranges and a negative direction."""

import random

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import SignificantRulesInducer
from tests.associate.test_significant import listed
from tests.engine.significance import oracle


def shop(seed):
    """A table, its rows, and each row's shop and customer."""
    rng, rows = random.Random(seed), [row for row in oracle.linked_rows(seed) if row]
    within = rng.choices(["east", "west", None], k=len(rows))
    customers = rng.choices(range(len(rows)), k=len(rows))
    lines = [
        (i, item, customers[i], within[i], 1 + item) for i, row in enumerate(rows) for item in row
    ]
    frame = pd.DataFrame(lines, columns=["basket", "item", "customer", "shop", "price"])
    return og.read(frame, keep="shop", place=False), rows, within, customers


@pytest.mark.parametrize("direction", ["positive", "negative"])
@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_rules_and_statistics_against_brute_force(seed, stratify, direction):
    table, rows, within, customers = shop(seed)
    negative, grouped = direction == "negative", seed % 3 > 0
    design = {"within": within if grouped else None, "customers": customers, "negative": negative}
    if seed % 2:
        table.customers = design["customers"] = None
    found = oracle.significant(rows, stratify, 1, 1 if negative else 2, min_count=0, **design)
    options = {"stratify": stratify, "within": ["shop"] * grouped, "direction": direction}
    rules = SignificantRulesInducer(table, k=None, alpha=1, max_left=2, **options)
    assert {rule[:2]: rule[2] for rule in listed(rules)} == {key: n[:4] for key, n in found.items()}
    strengths = np.abs(rules.measure("excess"))
    assert (np.diff(strengths) <= 1e-12).all()
    assert list(rules[:2]) == list(
        SignificantRulesInducer(table, k=2, alpha=1, max_left=2, **options)
    )
    for rule, (left, right, _) in zip(rules, listed(rules), strict=True):
        p_values = oracle.p_values(
            rows, left, right, stratify and oracle.sizes_vary(rows), **design
        )
        assert rule.p_value == pytest.approx(max(p_values), rel=1e-6, abs=0)
        assert rule.expected == pytest.approx(found[left, right][4])
        holding = [i for i, row in enumerate(rows) if left | {right} <= row]
        assert rule.revenue == len(holding) * sum(1 + item for item in left | {right})
        assert rule.n_customers == len({customers[i] for i in holding}) or seed % 2
    if rules:
        assert rules.p_values(table, **options) == pytest.approx(
            rules.measure("p_value"), rel=1e-9, abs=0
        )


@pytest.mark.parametrize("seed", range(6))
def test_containing_selects_without_changing_the_test(seed):
    rows = oracle.linked_rows(seed)
    every = SignificantRulesInducer(rows, k=None, alpha=1)
    for wanted in ({0}, {1, 2}, {3, 4, 5}):
        kept = every.filter(
            lambda rule, wanted=wanted: wanted <= {*rule.left_items, *rule.right_items}
        )
        assert SignificantRulesInducer(rows, k=3, alpha=1, containing=wanted) == kept[:3]


def habits(rng, heavy=0):
    """Each customer keeps buying a few items of their own choice."""
    baskets, customers = [], []
    for customer in range(80):
        own = rng.sample(range(30), 4)
        for _ in range(heavy if heavy and not customer else rng.randint(1, 25)):
            baskets.append([item for item in own if rng.random() < 0.8])
            customers.append(customer)
    table = og.Table.from_baskets(baskets)
    table.customers = customers
    return table


@pytest.mark.parametrize("heavy", [0, 20_000])
def test_habits_are_no_findings(heavy):
    results = [SignificantRulesInducer(habits(random.Random(seed), heavy)) for seed in range(10)]
    assert not any(results)
    assert "too few customers" in results[0].notes[-2]
    assert any("over a tenth" in note for note in results[0].notes) == bool(heavy)


def test_one_busy_customer_does_not_set_the_usual_rates():
    rng = random.Random(0)
    others = [[item for item in "cdefg" if rng.random() < 0.4] for _ in range(600)]
    table = og.Table.from_baskets([["a", "b"]] * 20_000 + others)
    table.customers = [0] * 20_000 + list(range(1, 601))
    assert not SignificantRulesInducer(table, stratify=False)


def test_an_empty_result_names_the_allowance():
    rng = random.Random(1)
    baskets = [rng.sample(range(30), rng.choice([2, 3, 14, 15])) for _ in range(1500)]
    assert "stratify=False" in SignificantRulesInducer(baskets).notes[-1]
    table = og.Table("titanic")
    table.customers = range(len(table))
    assert "2,201 groups" in str(SignificantRulesInducer(table, within="customer").notes)


def test_a_cohort_is_no_shop():
    cells = [(1, 1)] * 400 + [(1, 0)] * 600 + [(0, 1)] * 20 + [(0, 0)] * 980
    cohort = pd.DataFrame(cells).join(
        pd.DataFrame(np.eye(6, dtype=int)[np.arange(2000) % 6]).add_prefix("x")
    )
    for table in (og.Table(cohort), og.Table.from_onehot(cohort)):
        rules = SignificantRulesInducer(table)
        assert str(rules[0]) in ("0 -> 1", "1 -> 0")
        assert "Fisher" in rules.notes[0]
    assert "Mantel" in SignificantRulesInducer([row.basket() for row in table]).notes[0]


def test_a_guarantee_only_where_it_holds():
    frame = pd.DataFrame({"age": range(100), "ill": ["no"] * 50 + ["yes"] * 50})
    peeked = og.Table(frame).discretize("entropy")
    assert "at most" not in " ".join(SignificantRulesInducer(peeked).notes)
    fresh = og.Table(frame).discretize_like(peeked.domain)
    assert "at most 0.05" in " ".join(SignificantRulesInducer(fresh).notes)
    with pytest.warns(og.OrangishWarning, match="looking at the class"):
        assert np.isnan(SignificantRulesInducer(peeked).intervals(peeked)).all()
    with pytest.raises(og.OrangishError, match="measurements"):
        SignificantRulesInducer(og.Table(frame.assign(age=frame.age / 3)), within="age")


def test_values_of_one_column_are_no_negative_finding():
    rules = SignificantRulesInducer(og.Table("titanic"), direction="negative", k=None)
    assert "sex=female -> survived=no" in map(str, rules)
    assert "sex=female -> sex=male" not in map(str, rules)


def test_wide_data_gets_shorter_left_sides(monkeypatch):
    monkeypatch.setattr("orangish.engine.significance.space._BUDGET", 3e5)
    table = og.Table(pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (300, 20))))
    assert "max_left=3" in " ".join(SignificantRulesInducer(table).notes)
    assert "up to 3 items" in SignificantRulesInducer(table, max_left=3).notes[1]


def test_ranges(tmp_path):
    frame = pd.DataFrame(
        {"age": range(100), "ill": ["yes" if 20 < n <= 60 else "no" for n in range(100)]}
    )
    table = og.Table(frame).discretize(cuts={"age": [60, 20, 40]}, ranges=True)
    sets = og.AssociationRulesInducer(min_count=1, excluding="ill").get_itemsets(table).labels()
    between = {frozenset([f"age > {a}", f"age <= {b}"]) for a, b in ((20, 40), (20, 60), (40, 60))}
    singles = {frozenset([f"age {sign} {cut}"]) for sign in ("<=", ">") for cut in (20, 40, 60)}
    assert set(map(frozenset, sets)) == singles | between
    for rules in (og.AssociationRulesInducer(table, min_count=1), SignificantRulesInducer(table)):
        assert all(
            ("age" in str(rule.left_items)) != ("age" in str(rule.right_items)) for rule in rules
        )
    rules.save(tmp_path / "r.parquet")
    best = og.AssociationRules.load(tmp_path / "r.parquet")[0]
    assert (str(best), best.excess) == ("age <= 60 age > 20 -> ill=yes", 24)
    assert [best.applies_left({"age": age}) for age in (20, 20.5, 60, 61)] == [
        False,
        True,
        True,
        False,
    ]


def test_statistics_work_as_measures_do(tmp_path):
    rules = SignificantRulesInducer(shop(4)[0], alpha=1)
    assert rules.top(1, "p_value")[0].p_value == rules.measure("p_value").min()
    assert list(rules.to_pandas().revenue) == [rule.revenue for rule in rules]
    rules.save(tmp_path / "r.csv")
    assert {"excess", "n_customers"} <= set(pd.read_csv(tmp_path / "r.csv"))
    counted = rules.evaluate(shop(4)[0])
    assert counted[0].revenue == rules[0].revenue
    assert counted[0].excess == rules[0].excess
