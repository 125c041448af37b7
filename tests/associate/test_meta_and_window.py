"""Meta-rules and sliding windows, against mining by hand."""

import gc
import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import AssociationRulesInducer as Dense
from orangish import AssociationRulesSparseInducer as Sparse


def baskets(rng, n, items="abcde"):
    return [rng.sample(items, rng.randint(1, 4)) for _ in range(n)]


def sides(rules):
    return {(frozenset(rule.left_items), frozenset(rule.right_items)) for rule in rules}


@pytest.mark.parametrize("measure", [None, "confidence"])
@pytest.mark.parametrize("seed", range(3))
def test_meta_rules_count_the_shops_that_have_both_rules(seed, measure):
    rng = random.Random(seed)
    shops = [baskets(rng, 12) for _ in range(6)]
    mined = {f"shop {n}": Sparse(each, support=0.2, confidence=0.7) for n, each in enumerate(shops)}
    rows = [
        {
            "({} => {})".format(
                *(", ".join(sorted(x)) for x in (rule.left_items, rule.right_items))
            ): (rule.confidence if measure else 1)
            for rule in rules
        }
        for rules in mined.values()
    ]
    table = og.meta_table(mined, measure)
    found = Sparse(min_count=0.5, max_size=2).get_itemsets(table)
    assert list(table.keys) == list(mined)
    assert {each[0] for each in found.labels()} == {label for row in rows for label in row}
    expected = [sum(min(row.get(x, 0) for x in each) for row in rows) for each in found.labels()]
    assert found.counts == pytest.approx(expected)


def test_a_measure_that_is_no_degree_is_refused():
    with pytest.raises(og.OrangishError, match=r"is 2 for .b => a. in 'x'"):
        og.meta_table({"x": Sparse([["a", "b"], ["c"]])}, "lift")


def test_terms_must_mean_the_same_in_every_table():
    frames = (pd.DataFrame({"x": np.arange(30) / n, "y": np.arange(30) / 7}) for n in (7, 9))
    with pytest.raises(og.OrangishError, match="terms of 'x' differ"):
        og.meta_table({n: Dense(og.Table(each).fuzzify()) for n, each in enumerate(frames)})


def test_armxtends_meta_rules():
    shops = [
        [["bread", "milk"]] * 6 + [["bread"]] * 2 + [["milk"]] * 2,
        [["bread", "milk"]] * 5 + [["bread"]] * 3 + [["milk"]] * 2,
        [["cola", "chips"]] * 7 + [["cola"]] * 3,
    ]
    measures = og.mine_primary_rule_measures(shops, min_supp=0.3, min_conf=0.5)
    assert measures[1] == pytest.approx({"milk=>bread": 5 / 7, "bread=>milk": 5 / 8})
    crisp = og.crisp_meta_association_rules([set(each) for each in measures], min_conf=0.9)
    assert crisp.support.tolist() == pytest.approx([2 / 3] * 2)
    fuzzy = og.fuzzy_meta_association_rules(measures, num_alpha=10, min_supp=0.3)
    assert fuzzy.support.tolist() == pytest.approx([(0.7 + 0.6) / 3] * 2)
    frame = og.build_fuzzy_meta_database(measures, [{"town": 1}, {}, {"town": 0.5}], normalize=True)
    assert frame[["cola=>chips", "town"]].values.tolist() == [[0, 1], [0, 0], [1, 0.5]]


@pytest.mark.parametrize("seed", range(4))
def test_a_window_is_its_batches_mined_together(seed):
    rng, inducer, batches, before = (
        random.Random(seed),
        Sparse(support=0.2, confidence=0.5),
        [],
        set(),
    )
    window = og.SlidingWindow(inducer, 1 + seed)
    for day in range(12):
        batches.append(baskets(rng, rng.choice([0, 3, 9]), "abcdefghijkl"[day // 2 :][:5]))
        rows = [row for batch in batches[-1 - seed :] for row in batch]
        expected = inducer(rows)
        assert window.add(batches[-1]) == expected
        assert window.get_itemsets().labels() == inducer.get_itemsets(rows).labels()
        assert sides(window.appeared) == sides(expected) - before
        assert sides(window.vanished) == before - sides(expected)
        before = sides(expected)


def test_a_window_keeps_customers_times_money_and_columns():
    months, inducer = (
        list(og.read("bakery").groups("quarter").values()),
        og.SignificantRulesInducer(),
    )
    window = og.SlidingWindow(inducer, 2)
    for month in months:
        rules = window.add(month)
    expected = inducer(og.read("bakery").where(since="2024-07-01"))
    assert rules.to_pandas().equals(expected.to_pandas())
    assert len(window.table.groups("Shop")) == 2


@pytest.mark.parametrize("kind", ["bins", "terms", "degrees"])
def test_a_window_of_tables(kind):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(60), "k": np.repeat(list("pqrspq"), 10)})

    def ready(rows):
        if kind == "degrees":
            return og.Table.from_degrees([{k: x, "z": 1 - x} for x, k in rows.to_numpy()])
        table, points = og.Table(rows), {"x": [0.3, 0.6]}
        return table.discretize(cuts=points) if kind == "bins" else table.fuzzify(points)

    inducer = (Sparse if kind == "degrees" else Dense)(support=0.05, confidence=0)
    window = og.SlidingWindow(inducer, 2)
    for start in range(0, 60, 20):
        rules = window.add(ready(frame[start : start + 20]))
    assert rules
    assert set(rules) == set(inducer(ready(frame[20:])))


def test_a_refused_batch_changes_nothing():
    window = og.SlidingWindow(Sparse(result_limit=20), 2)
    rules, weighted = window.add([["a", "b"]]), og.Table.from_baskets([["a"]], weights=[2])
    for batch, words in [
        (og.Table("lenses"), "has columns, but the window has baskets"),
        (weighted, "has weights"),
        (og.Table.from_degrees([{"a": 1}]), "has degrees"),
        ([list("abcdefgh")], "result_limit"),
        ({"May": og.Table("lenses")}, "several tables"),
        ("sales.csv", "Read it first"),
    ]:
        with pytest.raises(og.OrangishError, match=words):
            window.add(batch)
        assert (window.rules, window.appeared, len(window.table)) == (rules, rules, 1)


def test_batches_with_other_peaks_are_refused():
    window = og.SlidingWindow(Dense(), 3)
    window.add(og.Table(pd.DataFrame({"x": np.arange(30) / 7})).fuzzify())
    with pytest.raises(og.OrangishError, match=r"terms .* in 'x'"):
        window.add(og.Table(pd.DataFrame({"x": np.arange(30) / 9})).fuzzify())


def test_batches_that_have_left_take_no_memory():
    window, sizes = og.SlidingWindow(Sparse(support=0.01), 3), []
    tracemalloc.start()
    for day in range(300):
        window.add([[f"{day} {n} " * 20, f"{day}"] for n in range(20)])
        if day in (50, 299):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < sizes[0] + 50_000
