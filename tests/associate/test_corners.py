"""Searches that once took far more time or memory than their results."""

import random
from itertools import combinations, islice

import numpy as np
import pytest

import orangish as og
from orangish.engine.itemsets import mining, most_frequent
from orangish.engine.rules import generation
from orangish.rules.bounds import _LEAST_CONFIDENCE

Sparse = og.AssociationRulesSparseInducer


def random_baskets(seed, n=25):
    rng = random.Random(seed)
    return [[item for item in range(7) if rng.random() < 0.3 + item / 12] for _ in range(n)]


@pytest.mark.parametrize("name", _LEAST_CONFIDENCE)
def test_a_bound_on_confidence_drops_no_rule(name):
    baskets = random_baskets(0)
    rules = Sparse(baskets, min_count=1)
    values = rules.measure(name)
    for threshold in np.unique(values[np.isfinite(values)])[::7]:
        found = Sparse(baskets, min_count=1, thresholds={name: threshold})
        assert np.array_equal(found.measure(name), values[values >= threshold])


def test_weighing_too_many_rules_is_refused(monkeypatch):
    monkeypatch.setattr(generation, "MOST_HELD", 1)
    monkeypatch.setattr(generation, "_ITEMSETS_PER_BATCH", 16)
    with pytest.raises(og.TooManyResults, match="weighed against thresholds"):
        Sparse([range(12), []], thresholds={"phi": 2}, result_limit=5000)


def test_the_first_of_countless_ties():
    with pytest.warns(og.OrangishWarning):
        found = Sparse(support=0, max_item_sets=10, min_size=6).get_itemsets([range(200)] * 2)
    assert found.labels() == list(islice(combinations(range(199, -1, -1), 6), 10))


@pytest.mark.filterwarnings("ignore:max_item_sets")
@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize("seed", range(4))
def test_ties_in_small_portions(seed, kind, monkeypatch):
    baskets = [*map(list, combinations(range(7), 4)), *random_baskets(seed, 2)]
    inducer = Sparse(min_count=1, max_item_sets=3, min_size=4)
    expected = inducer.get_itemsets(baskets, kind=kind)
    monkeypatch.setattr(most_frequent, "_SPARE_RESULTS", 0)
    assert inducer.get_itemsets(baskets, kind=kind) == expected


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("options", [{}, {"excluding": [0, 1, 2]}, {"max_size": 40}])
@pytest.mark.parametrize("seed", range(4))
def test_items_in_the_same_rows(seed, options, kind, monkeypatch):
    baskets = [range(3), *(random.Random(seed + row).sample(range(200), 110) for row in range(5))]
    inducer = Sparse(min_count=1 + seed % 2, **options)
    expected = inducer.get_itemsets(baskets, kind=kind)
    monkeypatch.setattr(mining, "_LONG_ROW", 1)
    assert inducer.get_itemsets(baskets, kind=kind) == expected


@pytest.mark.parametrize("weights", [None, np.arange(30_000) % 3])
def test_large_lists_are_read_and_indexed_in_parts(weights):
    draws = np.random.default_rng(0).zipf(1.3, size=(30_000, 14)) % 3000
    labels = [None, "é", 2.5, *range(1000), *(f"product {number}" for number in range(1997))]
    baskets = [[labels[item] for item in row] for row in draws.tolist()]
    table = og.Table.from_baskets(baskets)
    distinct = [
        [label for label in dict.fromkeys(basket) if label is not None] for basket in baskets
    ]
    assert [row.basket() for row in table] == distinct
    for kind in ("frequent", "closed"):
        one, many = (
            Sparse(min_count=150, threads=n).get_itemsets(table, weights, kind) for n in (1, 3)
        )
        assert (one.labels(), one.counts.tolist()) == (many.labels(), many.counts.tolist())


def test_a_generator_may_reuse_its_list():
    def baskets():
        basket = []
        for item in range(3):
            basket[:] = [item]
            yield basket

    assert [row.basket() for row in og.Table.from_baskets(baskets())] == [[0], [1], [2]]


def test_edits_of_baskets_reach_mining_but_no_copy():
    table = og.read("bakery")[3:6]
    before, money = table.copy(), table.to_pandas()["amount"].tolist()
    first = table[1].basket()[0]
    table[1]["Candles"], table[1][first], table[2]["Candles"] = 2, None, 1
    assert table[1].basket() == [*before[1].basket()[1:], "Candles"]
    assert table.column("Candles")[1:].tolist() == [2, 1]
    assert table.to_pandas()["amount"].tolist()[::2] == money[::2]
    assert ("Candles",) in Sparse(min_count=2).get_itemsets(table).labels()
    assert "Candles" not in before[1]
