"""High-utility itemsets against a count of every subset."""

import io
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish.engine.itemsets import utility


def table_of(baskets):
    """From SPMF's format, since a negative amount among purchase lines is a refund."""
    lines = (
        f"{' '.join(map(str, own))}:{sum(own.values()):.2f}:{' '.join(map(str, own.values()))}"
        for own in baskets
    )
    return og.read(io.StringIO("\n".join(lines)))


def every_set(baskets, weights=None):
    utilities, counts = Counter(), Counter()
    for basket, weight in zip(baskets, weights or [1] * len(baskets), strict=True):
        for size in range(1, len(basket) + 1 if weight else 0):
            for items in map(frozenset, combinations(basket, size)):
                utilities[items] += weight * sum(map(basket.get, items))
                counts[items] += weight
    return {items: (round(utilities[items], 6), counts[items]) for items in counts}


def as_dict(found):
    numbers = zip(found.measure("utility").round(6), found.counts, strict=True)
    return dict(zip(map(frozenset, found.labels()), numbers, strict=True))


@pytest.mark.parametrize("seed", range(60))
def test_the_sets_are_those_of_brute_force(seed):
    rng = random.Random(seed)
    amounts = rng.choice([range(1, 20), range(-8, 12), [0, 1], [0.1, 0.2, 2.55]])
    items = list(map(str, range(rng.choice([3, 9, 90]))))
    baskets = [
        {
            item: rng.choice(amounts)
            for item in rng.sample(items, rng.randint(1, min(len(items), 8)))
        }
        for _ in range(rng.choice([1, 5, 60]))
    ]
    baskets[0]["99"] = 5  # only a line of several items shows the format
    table, weights = table_of(baskets), None
    if seed % 4 == 0:
        table.weights = weights = [1, *rng.choices([0, 1, 3], k=len(baskets) - 1)]
    fewest, most, count = rng.choice([1, 1, 2, 3]), rng.choice([None, 3, 4]), rng.choice([1, 2])
    options = {"min_size": fewest, "max_size": most, "min_count": count}
    every = {
        items: own
        for items, own in every_set(baskets, weights).items()
        if fewest <= len(items) <= (most or 99) and own[1] >= count
    }
    bar = rng.choice([own[0] for own in every.values()] or [0])
    reaching = og.high_utility_itemsets(table, min_utility=bar, **options)
    assert as_dict(reaching) == {items: own for items, own in every.items() if own[0] >= bar}
    ranked = og.high_utility_itemsets(table, min_utility=-1e30, **options)
    keys = [(-own[0], len(items)) for items, own in as_dict(ranked).items()]
    assert keys == sorted((-own[0], len(items)) for items, own in every.items())
    for k, threads in ((1, 1), (7, 3), (40, None)):
        assert og.high_utility_itemsets(table, k, threads=threads, **options) == ranked[:k]


def test_utility_is_the_revenue_of_evaluate():
    sales = og.read("bakery")
    found = og.high_utility_itemsets(sales, 30, excluding="Coffee")
    assert found.measure("utility") == pytest.approx(found.evaluate(sales).measure("revenue"))
    assert not any("Coffee" in labels for labels in found.labels())


def test_without_money_it_is_the_quantity():
    lines = pd.DataFrame({"order": [1, 1, 2, 2], "item": list("abab"), "quantity": [2, 1, 1, 1]})
    found = og.high_utility_itemsets(og.read(lines), 2)
    assert as_dict(found) == {frozenset("ab"): (5, 2), frozenset("a"): (3, 2)}
    assert "no money" in found.notes[-1]


def test_free_items_do_not_make_the_ties_explode():
    found = og.high_utility_itemsets(table_of([dict.fromkeys(range(80), 0) | {99: 5}]), 3)
    assert list(map(len, found.labels())) == [1, 2, 2]


def test_a_search_that_explodes_is_refused(monkeypatch):
    monkeypatch.setattr(utility, "_STEPS", 1e6)
    baskets = [np.flatnonzero(row) for row in np.random.default_rng(0).random((50, 60)) < 0.9]
    with pytest.raises(og.TooManyResults, match="max_size"):
        og.high_utility_itemsets(baskets, min_utility=60)
    with pytest.raises(og.TooManyResults, match="result_limit=10"):
        og.high_utility_itemsets(baskets, min_utility=1, max_size=1, result_limit=10)
    assert len(og.high_utility_itemsets(baskets, max_size=2)) == 100


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ("titanic", {}, "has columns"),
        ("bakery", {"min_size": 3, "max_size": 2}, "is above"),
        ("bakery", {"min_utility": "much"}, "min_utility"),
        ("bakery", {"k": 0}, "k"),
    ],
)
def test_mistakes(data, options, words):
    with pytest.raises(og.OrangishError, match=words):
        og.high_utility_itemsets(og.read(data), **options)


@pytest.mark.parametrize("name", ["u.txt", "u.dat"])
@pytest.mark.parametrize(
    "text",
    [
        "1 3:9:4 5\n3:2.5:2.5\n",
        "3:2.5:2.5\r\n\r\n1 3 : 9 : 4 5 \r\n",
        "# made up\n@CONVERTED_FROM_TEXT\n@ITEM=7=tea\n1 3:9:4 5\n3:2.5:2.5",
    ],
)
def test_spmf_utility_files(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    for source, times in ((tmp_path / name, 1), ([tmp_path / name] * 2, 2)):
        assert as_dict(og.high_utility_itemsets(og.read(source), 2)) == {
            frozenset("13"): (9 * times, times),
            frozenset("3"): (7.5 * times, 2 * times),
        }


@pytest.mark.parametrize("line", ["1 2:3:3", "1:3:1 2", "1 2 3", "1:2", "1 2:3:1 x", "1:1:1:1"])
def test_a_damaged_line_of_utilities_is_named(tmp_path, line):
    (tmp_path / "u.txt").write_text(f"1 3:9:4 5\n{line}\n")
    with pytest.raises(og.OrangishError, match="line 2"):
        og.read(tmp_path / "u.txt")
