import numpy as np

from orangish import plot
from tests.plot.samples import EXTREME, Rule, titanic


def lightness(ax):
    return ax.collections[0].get_facecolors()[:, :3] @ (0.3, 0.59, 0.11)


def test_each_rule_is_a_point_and_the_best_is_darkest_and_last():
    ax = plot.scatter(titanic())
    ranked = titanic().top(len(titanic()))[::-1]
    assert ax.collections[0].get_offsets().tolist() == [[r.support, r.confidence] for r in ranked]
    assert (np.diff(lightness(ax)[ranked.measure("lift") > 1.01]) <= 0).all()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("support", "confidence")
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "linear")
    assert ax.get_title() == "169 rules\nEqual rules share a dot, so there are 138 dots"
    assert ax.child_axes[0].get_ylabel() == "lift (1 is no link)"


def test_only_the_best_are_drawn():
    ax = plot.scatter(titanic(), x="lift", max_rules=5)
    assert ax.get_title() == "The best 5 of 169 rules by lift"
    assert ax.collections[0].get_offsets()[:, 0].tolist() == sorted(titanic().measure("lift"))[-5:]


def test_infinity_has_its_own_tick_and_undefined_is_counted():
    ax = plot.scatter(EXTREME, y="conviction")
    assert ax.get_title() == "4 rules\nNot drawn: 1 rule whose conviction is undefined"
    assert ax.get_yticklabels()[-1].get_text() == "∞"
    assert ax.collections[0].get_offsets()[:, 1].tolist() == [1.6, 8, ax.get_yticks()[-1]]
    assert 8 < ax.get_yticks()[-1] < ax.get_ylim()[1]


def test_only_infinite_or_only_undefined_places():
    ax = plot.scatter(EXTREME[:1], x="conviction")
    assert [label.get_text() for label in ax.get_xticklabels()] == ["∞"]
    assert plot.scatter(EXTREME[3:]).get_title().startswith("Not drawn: 1 rule whose confidence")


def test_p_values_that_underflow_keep_the_scale_logarithmic():
    rules = [Rule(["a"], ["b"], 5000, 5000, both, 10_000) for both in (2510, 2700, 5000)]
    assert rules[-1].fisher_p == 0
    ax = plot.scatter(rules, y="fisher_p", by="fisher_p")
    ax.figure.draw_without_rendering()
    assert ax.get_yscale() == "log"
    assert (np.diff(lightness(ax)) < 0).all()
