"""What the pictures mark: no link, shared dots, intervals, closed sets and bins."""

import numpy as np
import pytest
from matplotlib.colors import to_hex

import orangish as og
from orangish import plot, teach
from orangish.common.palette import BELOW, SHADES
from orangish.plot.scales import ColourScale
from tests.plot.samples import Rule, assert_legible, texts_of


def test_colours_turn_at_no_link():
    colours = ColourScale("lift", np.array([0.5, 0.999, 1.005, 4])).colours()
    assert (to_hex(colours[0]), to_hex(colours[3])) == (BELOW[0], SHADES[-1])
    assert colours[1, 0] > colours[1, 1]  # pink
    assert colours[2, 0] < colours[2, 1]  # green


def test_a_dot_says_how_many_rules_it_stands_for():
    ax = plot.scatter(
        [Rule(["a"], ["b"], 10, 20, 5, 100)] * 3 + [Rule(["a"], ["b"], 10, 20, 6, 100)]
    )
    assert [text.get_text() for text in ax.texts] == ["3"]


@pytest.mark.parametrize("measure", ["confidence", "support", "lift", "odds_ratio"])
def test_intervals(measure):
    sales = og.read("bakery")
    rules = og.SignificantRulesInducer(sales)
    ax = plot.intervals(rules, sales, measure, max_rules=5)
    ends = np.array(ax.collections[0].get_segments())[:, :, 0].T
    assert np.array_equal(ends, rules[:5].intervals(sales, measure))
    assert np.array_equal(ax.lines[0].get_xdata(), rules[:5].measure(measure))
    assert_legible(ax, ax.get_yticklabels())


def test_the_lattice_marks_what_the_engine_calls_closed_and_maximal():
    data = og.Table("market-basket.basket")
    ax = plot.lattice(
        teach.apriori(data, 0.4),
        mark=["closed", "maximal"],
        items=["Beer", "Cola", "Diapers", "Milk"],
    )
    names = [frozenset(text.get_text().split("\n")[:-1]) for text in ax.texts]
    boxes = dict(zip(names, ax.patches, strict=True))
    for kind, is_marked in {
        "closed": lambda box: to_hex(box.get_facecolor()) == "#0b62a4",
        "maximal": lambda box: box.get_linewidth() > 2,
    }.items():
        found = og.AssociationRulesSparseInducer(support=0.4).get_itemsets(data, kind=kind).labels()
        marked = {name for name, box in boxes.items() if is_marked(box)} - {frozenset("∅")}
        assert marked == set(map(frozenset, found)) & boxes.keys()


def test_bins_are_shown_as_conditions_and_saved_as_labels(tmp_path):
    (tmp_path / "d.csv").write_text("insu,ill\n" + "50.5,yes\n" * 4 + "200,no\n")
    table = og.Table(tmp_path / "d.csv").discretize(cuts={"insu": [0, 125]})
    rules = og.AssociationRulesInducer(table, left_from=["0 < insu <= 125"])
    assert rules[0].left_items == ("insu=0 < x <= 125",)
    rules.save(tmp_path / "r.parquet")
    assert "0 < insu <= 125 -> ill=yes" in repr(og.AssociationRules.load(tmp_path / "r.parquet"))
    assert "0 < insu <= 125" in [text.get_text() for text in texts_of(plot.graph(rules))]
    rules.save(tmp_path / "r.csv")
    assert "insu=0 < x <= 125" in (tmp_path / "r.csv").read_text("utf-8")
