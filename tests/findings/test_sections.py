"""Bundles, substitutes, changes and differences, in shops whose truth is known."""

import json
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish.findings import advice, substitutes, words
from tests import shops
from tests.shops import ANSWERS

NEW_SECTIONS = ("bundles", "substitutes", "changes", "differences")


@pytest.fixture(scope="module")
def lines():
    return shops.shop_with_answers(0, "seasons")


@pytest.fixture(scope="module")
def found(lines):
    return og.discover(lines, groups="store")


def sets(groups):
    return {frozenset(getattr(each, "items", each)) for each in groups}


def baskets(lines):
    return lines.groupby("order")["product"].agg(set)


def test_what_was_planted_is_found(found):
    assert sets(found.bundles) == sets(ANSWERS["bundles"])
    assert sets(found.substitutes) == sets(ANSWERS["substitutes"])
    changes = {frozenset(each.items): each.change for each in found.changes}
    assert changes == {frozenset(ANSWERS[kind][0]): kind for kind in ("new", "gone")}
    assert [(set(each.items), each.group, each.change) for each in found.differences] == [
        ({"beer", "nuts"}, 2, "new")
    ]


def test_the_figures_are_those_of_the_lines(found, lines):
    bundle, change, held = found.bundles[0], found.changes[0], baskets(lines)
    orders = held.index[held >= set(bundle.items)]
    own = lines[lines.order.isin(orders) & lines["product"].isin(bundle.items)]
    assert (bundle.count, bundle.revenue) == (len(orders), pytest.approx(own.price.sum()))
    assert (bundle.rule, len(bundle.rules), len(found.bundles.rules)) == (None, 0, 0)
    is_recent = lines.groupby("order").time.first() >= change.rule.test.since
    has_left, has_both = held >= {change.items[0]}, held >= set(change.items)
    assert change.confidence == has_both[has_left & is_recent].mean()
    assert change.baseline_confidence == has_both[has_left & ~is_recent].mean()
    first = found.together[0]
    price = lines.price[lines["product"] == first.items[-1]].median()
    assert first.excess_revenue == pytest.approx(first.excess * price)


@pytest.mark.parametrize("cause", ["launches", "ranges", "one store's promotions"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_shared_cause_or_a_repeated_order_is_no_finding(cause, share):
    rng = np.random.default_rng(1)
    table = shops.table_of(*shops.repeating(rng, *shops.visits(rng, cause, 700), share))
    some = og.discover(table, groups="store", only=NEW_SECTIONS)
    assert all(each.reason and not each for each in some.sections.values())
    assert len(some.sections) == 4


@pytest.mark.parametrize("size", [3, 6])
def test_two_meal_kits_are_no_substitutes(size):
    rng = np.random.default_rng(0)
    bought = rng.random((20_000, 60)) < 0.02
    bought[rng.random(20_000) < 0.06, :size] = bought[rng.random(20_000) < 0.06, -size:] = True
    about = pd.DataFrame({"customer": rng.integers(1500, size=20_000), "time": 0})
    assert not og.discover(shops.table_of(about, bought)).substitutes


def test_lines_with_no_money_do_not_lower_the_usual_price(lines, found):
    gappy = lines.assign(price=lines.price.where(lines.order % 3 == 0))
    assert og.discover(gappy).together[0].excess_revenue == found.together[0].excess_revenue


def test_a_link_whose_items_were_not_on_sale_together_has_not_changed():
    rng = np.random.default_rng(0)
    about, bought = shops.visits(rng, None, 2000)
    bought[:, :2] = rng.random((len(about), 2)) < 0.1
    shops.link(rng, bought, 0, 1, 0.3)
    bought[about.time < "2024-05-15", 0] = False
    bought[about.time.between("2024-05-15", "2024-09-28"), 1] = False
    changes = og.discover(shops.table_of(about, bought)).changes
    assert not changes
    assert "launched: '0'; unsold for a time: '1'" in " ".join(changes.notes)


@pytest.mark.parametrize("seed", range(3))
def test_bundles_are_the_greedy_choice_among_cliques(seed):
    rng = np.random.default_rng(seed)
    bought = rng.random((3000, 90)) < 0.02
    for _ in range(5):
        bought[np.ix_(rng.random(3000) < 0.03, rng.choice(14, 4, replace=False))] = True
    money = bought * rng.integers(1, 1000, bought.shape)
    order, item = np.nonzero(bought)
    frame = pd.DataFrame({"order": order, "item": item, "money": money[order, item]})
    table = og.Table.from_long(frame, "order", "item", amount="money")
    rules = og.SignificantRulesInducer(table, k=None, max_left=1)
    links = sets(rule.left_items + rule.right_items for rule in rules if rule.adjusted_lift >= 2)
    worths = {
        items: money[np.ix_(rows, items)].sum()
        for size in range(3, 8)
        for items in combinations(range(14), size)
        if sets(combinations(items, 2)) <= links
        and (rows := bought[:, items].all(axis=1)).sum() >= 5
    }
    chosen = []
    for items in sorted(worths, key=worths.get, reverse=True):
        if not set(items) & set().union(*chosen):
            chosen.append(set(items))
    assert [set(each.items) for each in og.discover(table).bundles] == chosen != []


def test_about_reaches_every_section(lines):
    best = og.discover(lines, k=1, groups="store")
    assert sets(best.about("spoons").bundles) == sets(ANSWERS["bundles"])
    assert sets(best.about("skimmed").substitutes) == sets(ANSWERS["substitutes"])
    assert [each.change for each in best.about("dill").changes] == ["new"]
    assert not any(getattr(best.about("gin"), name) for name in NEW_SECTIONS)


def test_every_section_is_saved_and_told(found, tmp_path):
    for suffix in ("parquet", "json", "csv", "html"):
        found.save(tmp_path / f"f.{suffix}")
    again = og.Findings.load(tmp_path / "f.parquet")
    assert (str(again), again.notes, again.sections) == (str(found), found.notes, found.sections)
    assert again.about("nuts").differences[0].group == 2
    assert json.loads((tmp_path / "f.json").read_bytes())["changes"]["findings"][0]["change"]
    frame = pd.read_csv(tmp_path / "f.csv").set_index("section")
    assert np.isnan(frame.confidence["bundles"])
    assert frame.group["differences"] == 2
    page = re.sub("</?bdi[^>]*>", "'", (tmp_path / "f.html").read_text("utf-8"))
    for finding in (each for section in found.sections.values() for each in section):
        assert finding.advice
        assert all(each in page for each in (finding.sentence, finding.advice, finding.caution))
    assert "from 1 January 2024 to 29 December 2024" in page
    gone = next(each for each in found.changes if each.change == "gone")
    assert f"<b>Caution:</b> {gone.sentence}" in page
    again.save(tmp_path / "f.html")


def test_the_test_of_substitutes_can_be_repeated_and_that_of_a_change_says_why_not(found):
    rules = found.substitutes.rules
    assert rules.p_values(found.table) == pytest.approx(rules.measure("p_value"))
    assert rules.evaluate(found.table) == rules
    with pytest.raises(og.OrangishError, match="use compare"):
        found.changes.rules.p_values(found.table)
    assert "not repeated" in " ".join(found.changes.rules.evaluate(found.table).notes)


def test_substitutes_in_large_data_come_from_a_sample(lines, monkeypatch):
    monkeypatch.setattr(substitutes, "MOST_VISITS", 100_000)
    section = og.discover(lines).substitutes
    assert sets(section) == sets(ANSWERS["substitutes"])
    assert "on a sample of" in " ".join(section.notes)


def test_recent_chooses_the_period(lines):
    early = lines[lines.time < "2024-09-29"]
    assert not og.discover(early, recent="2024-05-01").changes
    days = lines.assign(time=(lines.time - lines.time.min()).dt.days)
    assert len(og.discover(days, time="time", recent=272).changes) == 2


@pytest.mark.parametrize(
    ("source", "options", "name", "reason"),
    [
        ("titanic", {}, "bundles", "has columns"),
        ("titanic", {}, "substitutes", "has columns"),
        ("bakery", {"customer": False}, "substitutes", "no customer"),
        ("bakery", {"time": False}, "changes", "no time"),
        ("bakery", {}, "differences", "groups"),
        ("bakery", {"groups": "Shop", "where": {"Shop": "Market"}}, "differences", "two groups"),
        ("bakery", {"right_from": "Jam"}, "bundles", "no sides"),
        ("bakery", {"direction": "negative"}, "changes", "positive links"),
        ([["a"], ["b"]], {}, "bundles", "No 3 items"),
    ],
)
def test_a_section_that_the_data_cannot_support_says_why(source, options, name, reason):
    section = getattr(og.discover(source, **options), name)
    assert not section
    assert reason in section.reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recent": "2031-01-01"}, "from 2024-01-0"),
        ({"recent": "soon"}, "must be a date"),
        ({"recent": "2024-06-01", "time": False}, "needs each row's time"),
        ({"recent": "2024-06-01", "only": "together"}, "Add only='changes'"),
        ({"groups": "Shops"}, "no column"),
        ({"across": "kind"}, "catalogue"),
        ({"by": "excess_revenue", "price": False}, "needs prices"),
    ],
)
def test_mistakes_are_refused_at_once(options, message):
    with pytest.raises(og.OrangishError, match=message):
        og.discover("bakery", **options)


def test_a_tables_groups_are_no_items():
    rng = np.random.default_rng(0)
    site, smokes = rng.choice(["north", "south"], 2000), rng.random(2000) < 0.3
    coughs = rng.random(2000) < np.where(smokes & (site == "south"), 0.8, 0.2)
    frame = pd.DataFrame({"site": site, "smokes": smokes, "coughs": coughs}).replace(
        {True: "yes", False: "no"}
    )
    first = og.discover(og.Table(frame), groups="site").differences[0]
    assert (first.group, first.advice) == ("south", "")
    assert not any(label.startswith("site") for label in first.items)


@pytest.fixture(scope="module")
def catalogue(lines):
    names = lines["product"].unique()
    aisles = {"gin": "bar", "tonic": "bar", "beer": "bar", "ham": "deli", "salmon": "deli"}
    usual = ["odd" if name.endswith(tuple("13579")) else "rest" for name in names]
    return pd.DataFrame({"product": names, "aisle": list(map(aisles.get, names, usual))})


def test_across_gives_the_links_between_groups(lines, catalogue):
    aisle = catalogue.set_index("product").aisle
    table = og.read(lines).with_items(catalogue, "product", levels=["aisle"])
    crossing = og.SignificantRulesInducer(table, k=None).filter(
        lambda rule: aisle[rule.right_items[0]] not in set(aisle[list(rule.left_items)])
    )
    assert og.SignificantRulesInducer(table, k=None, across="aisle") == crossing
    some = og.discover(lines, catalogue=catalogue, across="Aisle")
    assert sets(some.together) == sets(rule.left_items + rule.right_items for rule in crossing)
    assert (len(some.bundles), len(some.substitutes), len(some.changes)) == (0, 0, 2)


def test_sides_and_exclusions_take_groups(lines, catalogue):
    table = og.read(lines).with_items(catalogue, "product", levels=["aisle"])
    for kind, options in (
        (og.SignificantRulesInducer, {}),
        (og.AssociationRulesSparseInducer, {"min_count": 50}),
    ):
        for name in ("left_from", "right_from", "excluding"):
            by_group, by_items = (
                kind(table, **options, **{name: each}) for each in ("deli", ["ham", "salmon"])
            )
            assert by_group == by_items != []
    some = og.discover(table, left_from="deli", levels=["item"])
    assert {each.items[0] for each in some.changes} == {"ham", "salmon"}
    assert "Only links from 'deli'" in some.scope
    assert some.later.reason.startswith("No item follows")


@pytest.mark.parametrize("options", [{}, {"stratify": False}, {"direction": "negative"}])
def test_the_ranking_by_money_is_exact(lines, options):
    table = og.read(lines)
    every = og.SignificantRulesInducer(table, k=None, **options)
    best = og.SignificantRulesInducer(table, k=5, by="excess_revenue", **options)
    assert best == every.top(5, "excess_revenue") != []


def test_a_lead_keeps_its_direction_as_months_are_added(lines):
    ways = {}
    for month in range(4, 13):
        for finding in og.discover(lines, before=f"2024-{month:02}-28", only="together").together:
            if finding.variants()[0].is_mutual and finding.items[0] not in ANSWERS["bundles"][0]:
                ways.setdefault(frozenset(finding.items), set()).add(finding.items)
    assert len(ways) > 5
    assert all(len(own) == 1 for own in ways.values())


def test_a_charge_among_the_findings_gets_a_note_and_a_caution():
    some = og.discover([["Postage", "vase"]] * 30 + [["lunch bag", "flask"]] * 30)
    assert "give excluding=['Postage']" in " ".join(some.notes)
    assert sorted(bool(each.advice) for each in some.together) == [False, True]
    assert all(map(advice.is_charge, ["bags", "Carrier bag 10p", "Delivery", "Service fee"]))
    assert not any(map(advice.is_charge, ["Coffee", "JUMBO BAG RED", "Toy delivery van", 7]))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("lights rabbit", ["RABBIT NIGHT LIGHT"]),
        ("berry", ["Berries"]),
        ("knives", ["Cake knife"]),
        ("boxes", ["Box"]),
    ],
)
def test_words_may_be_singular_or_plural(text, named):
    assert (
        words.named_by(text, ["RABBIT NIGHT LIGHT", "Berries", "Cake knife", "Box", "Boxer"])
        == named
    )
