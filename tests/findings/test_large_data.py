"""The short cuts for large data give the same rules, or fewer with the same guarantee."""

import numpy as np
import pytest

import orangish as og
from orangish.engine.significance import finding
from orangish.sequences import order
from tests import shops


def planted(seed, n_customers=500):
    """Pairs and a triple of all strengths, and item 31 on the visit after item 30."""
    rng = np.random.default_rng(seed)
    about, bought = shops.visits(rng, None, n_customers)
    about = about.sort_values(["customer", "time"], ignore_index=True)
    for first in range(0, 24, 2):
        bought[:, first : first + 2] |= rng.random((len(bought), 1)) < 0.003 * (first + 2)
    bought[:, 24:27] = rng.random((len(bought), 3)) < 0.3
    bought[:, 26] |= bought[:, 24] & bought[:, 25]
    bought[:, 30] = rng.random(len(bought)) < 0.1
    bought[1:, 31] |= bought[:-1, 30]
    return shops.table_of(about, bought)


@pytest.fixture(scope="module")
def table():
    return planted(0)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 3},
        {"k": 12, "by": "leverage"},
        {"k": 8, "one_per_itemset": True},
        {"k": 5, "right_from": [26, 5], "stratify": False},
        {"k": 4, "containing": [24], "within": ["quarter"]},
        {"k": None, "min_count": 300},
    ],
)
@pytest.mark.parametrize("most_sets", [1, 10_000])
def test_a_bar_from_the_commonest_items_loses_no_rule(table, monkeypatch, options, most_sets):
    expected = og.SignificantRulesInducer(table, **options)
    monkeypatch.setattr(finding, "_ENTRIES_WORTH_A_BAR", 0)
    monkeypatch.setattr(finding, "_MOST_SETS", most_sets)
    assert og.SignificantRulesInducer(table, **options) == expected
    assert len(expected) > 1


def test_a_shortlist_finds_the_order_with_the_figures_of_all_customers(table, monkeypatch):
    expected = og.SequentialRulesInducer().get_findings(table)
    monkeypatch.setattr(order, "MOST_VISITS", 60_000)
    for options in ({}, {"containing": [30]}):
        found = og.SequentialRulesInducer(**options).get_findings(table)
        assert any("A sample of the customers chose" in note for note in found.notes)
        assert [str(found[0]), found[0].p_value] == ["30 -> 31", expected[0].p_value]
        assert found[0].test == expected[0].test


def test_a_shortlist_finds_no_order_where_there_is_none(monkeypatch):
    monkeypatch.setattr(order, "MOST_VISITS", 30_000)
    for seed, cause in enumerate(["seasons", "launches", "promotions", None]):
        assert not og.SequentialRulesInducer().get_findings(shops.shop(seed, cause, 300))
