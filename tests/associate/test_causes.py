"""Links and order that a menu, the calendar or a store explains."""

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import SequentialRulesInducer, SignificantRulesInducer
from tests import shops


@pytest.mark.parametrize("cause", shops.CAUSES)
def test_a_shared_cause_is_no_finding(cause):
    table = shops.shop(0, cause)
    assert SignificantRulesInducer(table, allow_for=[])
    found = SignificantRulesInducer(table)
    assert not found
    assert "explain" in " ".join(found.notes)
    assert not SignificantRulesInducer(table, direction="negative")
    assert not SequentialRulesInducer().get_findings(table)


def test_a_menu_is_no_finding():
    assert not any(SignificantRulesInducer(shops.menu(seed)) for seed in range(10))


def linked(seed=0, cause="seasons", n_customers=400):
    """Half of the visits with item 50 gain item 60."""
    rng = np.random.default_rng(seed)
    about, bought = shops.visits(rng, cause, n_customers)
    bought[:, 60] |= bought[:, 50] & (rng.random(len(bought)) < 0.5)
    return about, bought


def pairs(rules):
    return {frozenset(rule.left_items + rule.right_items) for rule in rules}


def test_a_real_link_stays_and_is_tested_again_the_same_way():
    table = shops.table_of(*linked())
    rules = SignificantRulesInducer(table)
    assert pairs(rules) == {frozenset({50, 60})}
    assert rules[0].test.allowed_for == ("size", "customers", "week", "hour", "place")
    assert rules.p_values(table) == pytest.approx(rules.measure("p_value"), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("changes", "lost", "words"),
    [
        ({"time": pd.Timestamp("2024-05-06 12:00")}, "week", "all of one week"),
        ({"store": 1}, "place", "all of one place"),
        ({"store": lambda about: about.index}, "place", "too few rows each"),
        ({"time": lambda about: about.index}, "week", "plain numbers"),
        ({"time": lambda about: about.time.where(about.index % 3 == 0)}, "week", "have no date"),
    ],
)
def test_thin_context_gets_the_test_that_it_can_support(changes, lost, words):
    about, bought = linked(cause=None)
    rules = SignificantRulesInducer(shops.table_of(about.assign(**changes), bought, place="store"))
    assert pairs(rules) == {frozenset({50, 60})}
    assert lost not in rules[0].test.allowed_for
    assert words in " ".join(rules.notes)


def test_an_allowance_that_the_data_lacks_is_refused():
    with pytest.raises(og.OrangishError, match="needs each row's place"):
        SignificantRulesInducer(shops.menu(0), allow_for=["place"])


def test_a_stock_out_changes_the_confidence_but_not_the_link():
    about, bought = linked(cause=None, n_customers=1500)
    is_out = (about.store == 0) & (about.time.dt.month > 3)
    bought[is_out, 60] = False
    table = shops.table_of(about, bought)
    rules = SignificantRulesInducer(table, right_from=[60])
    comparison = rules.compare(table, "store")
    assert comparison.p_values[0] < 0.05 < comparison.link_p_values[0]


def test_a_tiny_group_is_never_the_highest():
    about, bought = linked(cause=None, n_customers=1500)
    about.loc[np.flatnonzero(bought[:, 50] & bought[:, 60])[0], "store"] = 99
    table = shops.table_of(about, bought)
    comparison = SignificantRulesInducer(table, right_from=[60]).compare(table, "store")
    assert comparison.groups[99][0].confidence == 1
    assert "in 99" not in repr(comparison)


def test_intervals_of_picked_rules_cover_with_few_households():
    """Each household has tastes of its own, and no item has to do with another."""
    covered = []
    for rng in map(np.random.default_rng, range(20)):
        who = np.repeat(np.arange(40), 50)
        bought = rng.random((len(who), 15)) < rng.beta(0.5, 2, (40, 15))[who]
        table = og.Table.from_baskets([np.flatnonzero(row).tolist() for row in bought])
        table.customers = who
        rules = og.AssociationRulesSparseInducer(table, support=0.01, confidence=0, max_size=2)
        low, _ = rules.top(10, by="lift").intervals(table, "lift")
        covered += (low[~np.isnan(low)] <= 1).tolist()
    assert len(covered) > 100
    assert np.mean(covered) >= 0.95


def test_rows_with_no_date_cannot_carry_a_seasons_link():
    about, bought = shops.visits(np.random.default_rng(0), "seasons", 1500)
    about["time"] = about.time.where(about.index % 3 > 0)
    assert not SignificantRulesInducer(shops.table_of(about, bought))


def test_data_that_lacks_what_the_test_allowed_for_is_named():
    about, bought = linked()
    rules = SignificantRulesInducer(shops.table_of(about, bought))
    plain = shops.table_of(about.assign(time=about.time.dt.normalize()), bought, place=False)
    assert "do not tell their hour or place" in " ".join(rules.evaluate(plain).notes)
    with pytest.warns(UserWarning, match="hour or place"):
        rules.p_values(plain)
