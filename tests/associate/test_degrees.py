"""Degrees, terms and the statistics by level, against brute force."""

import pickle
import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import AssociationRulesInducer as Dense
from orangish import AssociationRulesSparseInducer as Sparse
from orangish.items.degrees import suits_lines

HEAT = {"heat": {"cold": 18, "mild": 22, "hot": 26}}


def random_degrees(seed, n=30, items="abcdef"):
    rng = random.Random(seed)
    return [
        {
            item: rng.choice([1, 0, 0.5, round(rng.random(), 2)])
            for item in items
            if rng.random() < 0.7
        }
        for _ in range(n)
    ]


def degree(row, items):
    return min(row.get(item, 0) for item in items)


def counts_by_hand(rows, least, weights=None):
    labels = sorted({label for row in rows for label in row})
    sets = (each for size in range(1, 7) for each in combinations(labels, size))
    counts = {
        frozenset(each): np.average([degree(row, each) for row in rows], weights=weights)
        for each in sets
    }
    return {each: count for each, count in counts.items() if count >= least - 1e-12}


def supports(itemsets):
    return dict(zip(map(frozenset, itemsets.labels()), itemsets.supports, strict=True))


def weather(seed=0, n=60):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"heat": rng.normal(22, 5, n).round(1), "rain": rng.exponential(3, n)})
    frame["fan"] = np.where(frame.heat + rng.normal(0, 2, n) > 23, "on", "off")
    frame.loc[::7, "heat"] = np.nan
    return frame


@pytest.mark.parametrize("seed", range(8))
def test_a_count_is_the_sum_of_least_degrees(seed):
    rows = random_degrees(seed)
    table = og.Table.from_degrees(pd.DataFrame(rows) if seed % 2 else rows)
    table.weights = weights = np.random.default_rng(seed).random(30) if seed > 4 else None
    found = Sparse(support=0.1).get_itemsets(table)
    assert supports(found) == pytest.approx(counts_by_hand(rows, 0.1, weights))
    assert supports(found.evaluate(table)) == pytest.approx(supports(found))


@pytest.mark.parametrize("seed", range(12))
def test_lines_and_nested_rows_give_the_same(seed):
    rng = np.random.default_rng(seed)
    grid = rng.integers(0, 1001, (rng.choice([1, 15, 16, 700]), 16)) / 1000
    grid = [grid, (grid * 4).round() / 4, grid / 3][seed % 3] * (rng.random(grid.shape) < 0.8)
    grid[:, 3], grid[:, 5], grid[20:, 0] = 1, np.maximum(grid[:, 4], grid[:, 1]), 0
    table, weighted = (og.Table.from_degrees(pd.DataFrame(grid)) for _ in range(2))
    weighted.weights = np.ones(len(grid))  # rows with weights are always nested
    assert suits_lines(table.store.baskets)
    assert not suits_lines(weighted.store.baskets)
    options = [{}, {"containing": [2]}, {"min_size": 3, "excluding": [1]}, {"max_item_sets": 10**4}]
    inducer = Sparse(support=0.003, max_size=4, confidence=0.6, **options[seed % 4])
    for kind in ("frequent", "closed", "generators"):
        found = inducer.get_itemsets(table, kind=kind)
        assert supports(found) == supports(inducer.get_itemsets(weighted, kind=kind))
        expected = [grid[:, list(each)].min(axis=1).sum() for each in found.labels()]
        assert found.counts == pytest.approx(expected, abs=1e-6)
    assert inducer(table) == inducer(weighted)


def test_long_rows_and_many_rows_are_nested_alike():
    grid = np.random.default_rng(0).integers(0, 101, (9000, 130)) / 100
    grid[5:, 3:] = 0
    found = Sparse(min_count=1e-3, max_size=2).get_itemsets(
        og.Table.from_degrees(pd.DataFrame(grid))
    )
    expected = [grid[:, list(each)].min(axis=1).sum() for each in found.labels()[::50]]
    assert found.counts[::50] == pytest.approx(expected)


def test_thirds_meet_their_thresholds():
    frame = pd.DataFrame({"x": [1.0, 1, 1, 3.5], "y": list("aaab")})
    table = og.Table(frame).fuzzify({"x": {"low": 0, "high": 3}})
    for options in ({"confidence": 0.5}, {"confidence": 0, "thresholds": {"lift": 2 / 3}}):
        assert "x=high -> y=a" in map(str, Dense(table, min_count=1, **options))


def test_text_among_numbers_is_never_dropped_in_silence():
    raw, odd = og.Table(weather()), og.Table(weather(n=4).assign(heat=["18", "ERR", "30", "30"]))
    with pytest.raises(og.OrangishError, match="'heat' has cells that are no numbers: 'ERR'"):
        Dense(raw.fuzzify(), support=0.1).evaluate(odd)
    assert "count as unknown" in Dense(raw.discretize(), support=0.1).evaluate(odd).notes[-1]


@pytest.mark.parametrize("as_frame", [False, True])
def test_degrees_that_were_not_read_as_such_are_refused(as_frame):
    rows = random_degrees(0)
    rows = [{item: degree for item, degree in row.items() if degree} for row in rows]
    table, inducer = og.Table.from_degrees(rows), Sparse(support=0.1)
    for found in (inducer(table), inducer.get_itemsets(table)):
        with pytest.raises(og.OrangishError, match="from_degrees"):
            found.evaluate(og.Table(pd.DataFrame(rows)) if as_frame else rows)
        assert len(found.evaluate([dict.fromkeys(row, 1) for row in rows])) == len(found)


def test_a_degree_that_rounds_to_one():
    table = og.Table.from_degrees([{"a": 1 + 2e-16, "b": -1e-17}])
    assert supports(Sparse().get_itemsets(table)) == {frozenset("a"): 1}
    with pytest.raises(og.OrangishError, match=r"1\.000000001 in row"):
        og.Table.from_degrees([{"a": 1 + 1e-9}])


def test_a_numeric_class_has_terms():
    frame = weather().assign(heat=lambda rows: rows.heat - 22)  # some are below zero
    peaks = {"heat": [-4, 0, 4], "rain": [1, 2, 4]}
    rules = Dense(og.Table(frame, "heat").fuzzify(peaks), support=0.05, classification_rules=True)
    known = og.Table(frame.dropna()).fuzzify(peaks)
    expected = Dense(known, support=0.05, right_from=["heat"], max_right=1)
    assert (
        {str(rule): rule.support for rule in rules} == {str(x): x.support for x in expected} != {}
    )


def test_a_threshold_is_met_exactly():
    table = og.Table.from_degrees([{"a": 0.1}] * 3 + [{}] * 7)
    assert Sparse(min_count=0.3).get_itemsets(table).counts.tolist() == [0.3]


@pytest.mark.parametrize("seed", range(4))
def test_terms_against_their_triangles(seed):
    frame = weather(seed)
    table = og.Table(frame).fuzzify(HEAT, terms=2 + seed)
    rows = [{f"fan={each}": 1} for each in frame.fan]
    for column in (table.domain["heat"], table.domain["rain"]):
        for row, number in zip(rows, frame[column.name], strict=True):
            for term, corner in zip(column.values, np.eye(len(column.peaks)), strict=True):
                row[f"{column.name}={term}"] = np.nan_to_num(
                    np.interp(number, column.peaks, corner)
                )
    expected = {
        each: share
        for each, share in counts_by_hand(rows, 0.02).items()
        if len({label[:3] for label in each}) == len(each)
    }
    assert supports(Dense(support=0.02).get_itemsets(table)) == pytest.approx(expected)
    rules = Dense(table, support=0.05, classification_rules=True, store_examples=True)
    for rule in rules:
        both = [degree(row, rule.left_items + rule.right_items) for row in rows]
        assert rule.n_applies_both == pytest.approx(sum(both))
        assert rule.match_both == np.flatnonzero(both).tolist()


def test_default_peaks():
    frame = pd.DataFrame({"x": np.arange(101) / 2, "rare": [0.0] * 96 + [1.5, 2.5, 3.5, 4.5, 99.5]})
    x, rare = og.Table(frame).fuzzify().domain
    assert (x.values, x.peaks) == (["low", "medium", "high"], (12.5, 25, 37.5))
    assert (rare.values, rare.peaks) == (["low", "medium", "high"], (0, 2.5, 4.5))


@pytest.mark.parametrize("suffix", [".parquet", ".pmml", None])
def test_rules_keep_their_peaks(tmp_path, suffix):
    raw = og.Table(weather())
    rules = Dense(raw.fuzzify(HEAT), support=0.1)
    if suffix:
        rules.save(tmp_path / f"r{suffix}")
    again = (
        og.AssociationRules.load(tmp_path / f"r{suffix}")
        if suffix
        else pickle.loads(pickle.dumps(rules))
    )
    assert again.evaluate(raw) == rules
    (hot,) = again.filter(lambda rule: str(rule) == "heat=hot -> fan=on")
    assert [hot.applies_left({"heat": each}) for each in (23.9, 24.1, "hot", None)] == [
        False,
        True,
        True,
        False,
    ]
    assert str(hot.left["heat"]) == "hot"
    assert again.recommend({"heat": 40}, 1, only=["fan"])[0].item == "fan=on"


def test_rules_with_other_peaks_are_not_applied_as_one():
    one, other = (Dense(og.Table(weather(seed)).fuzzify(), support=0.2) for seed in (0, 1))
    with pytest.raises(og.OrangishError, match="terms"):
        (one + other).evaluate(og.Table(weather()))


def by_levels(rows, left, right, levels):
    found = []
    for level in np.arange(1, levels + 1) / levels - 1e-12:
        n, r, b = (
            sum(degree(row, each) >= level for row in rows) for each in (left, right, left + right)
        )
        gain, usual = (b / n if n else 0) - r / len(rows), r / len(rows)
        certainty = 0 if abs(gain) < 1e-12 else gain / (1 - usual if gain > 0 else usual)
        found.append([b / len(rows), b / n if n else 1, certainty])
    return np.mean(found, axis=0)


@pytest.mark.parametrize(("seed", "levels"), [(0, 10), (1, 3), (2, 1), (3, 7)])
def test_statistics_by_level_and_armxtends_calls(seed, levels):
    rows = random_degrees(seed, 8, ["a", "b-c", "d", "e"])
    table, names = og.Table.from_degrees(rows), ["support", "confidence", "certainty_factor"]
    expected = {}
    for rule in Sparse(table, min_count=1e-6).evaluate(table, levels=levels):
        own = by_levels(rows, rule.left_items, rule.right_items, levels)
        assert [getattr(rule, f"level_{name}") for name in names] == pytest.approx(own)
        if own[0] >= 0.1 - 1e-9 and own[1] >= 0.6 - 1e-9:
            expected[frozenset(rule.left_items), frozenset(rule.right_items)] = pytest.approx(own)
    itemsets = og.fuzzy_fpgrowth([list(row.items()) for row in rows], 0.1, levels)
    frame = og.fuzzy_association_rules(itemsets, levels, min_threshold=0.6)
    assert {tuple(row[:2]): row[2:].tolist() for row in frame.to_numpy()} == expected
    for key, own in itemsets.items():
        assert own[0] == np.mean([degree(row, key.labels) == 1 for row in rows])


def test_ranking_by_a_level_statistic_computes_it():
    table = og.Table.from_degrees(random_degrees(0))
    best = Sparse(table, support=0.1).top(3, "level_confidence", table)
    assert (
        best[0].level_confidence
        == best.evaluate(table, levels=10).measure("level_confidence").max()
    )


@pytest.mark.parametrize("kind", ["degrees", "terms"])
@pytest.mark.parametrize(
    "call",
    [
        lambda table, _: og.SignificantRulesInducer(table),
        lambda table, _: str(og.discover(table)),
        lambda table, _: og.teach.apriori(table),
        lambda table, rules: rules.p_values(table),
        lambda table, rules: rules.intervals(table),
        lambda table, rules: rules.compare(table, "customer"),
    ],
)
def test_tests_refuse_degrees(kind, call):
    table = og.Table.from_degrees(random_degrees(0, 60))
    table = table if kind == "degrees" else og.Table(weather()).fuzzify()
    table.customers = [0, 1] * 30
    rules = (Sparse if kind == "degrees" else Dense)(table, support=0.1, max_right=1)
    with pytest.raises(og.OrangishError, match="degrees"):
        call(table, rules)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: og.Table.from_degrees([{"a": 1}, {"b": 1.2}]), "'b' has the degree 1.2 in row 1"),
        (lambda: og.Table.from_degrees(pd.DataFrame({"a": [-0.1]})), "'a' has the degree -0.1"),
        (lambda: og.Table.from_degrees(pd.DataFrame({"id": ["x"]})), "'id' has the degree 'x'"),
        (lambda: og.Table.from_degrees("degrees.csv"), "list of dicts"),
        (lambda: og.Table(weather()).fuzzify({"heat": {"a": 2, "b": 2}}), "peaks of 'heat'"),
        (lambda: og.Table(weather()).fuzzify({"heat": [3, 1]}), "peaks of 'heat'"),
        (lambda: og.Table(weather()).fuzzify({"fan": [1, 2]}), "'fan' is not a column of numbers"),
        (lambda: og.Table("lenses").fuzzify(), "there are none"),
        (lambda: Sparse(og.Table(weather()).fuzzify()), "AssociationRulesInducer"),
        (lambda: Dense().get_itemsets(og.Table(weather()).fuzzify(), kind="closed"), "crisp"),
        (lambda: og.Recommender(og.Table.from_degrees([{"a": 1}])), "degrees"),
        (lambda: og.fuzzy_association_rules({"a": np.ones(5)}, 10), "num_alpha=10"),
    ],
)
def test_mistakes(call, words):
    with pytest.raises(og.OrangishError, match=words):
        call()
