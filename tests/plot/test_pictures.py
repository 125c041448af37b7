"""What all pictures of rules have in common."""

import subprocess
import sys

import pytest
from matplotlib import pyplot

from orangish import plot
from orangish.errors import InvalidType, InvalidValue, MissingDependency
from tests.plot.samples import EXTREME, TRICKY, Rule, assert_legible, chain_of, texts_of, titanic

each_picture = pytest.mark.parametrize("draw", [plot.scatter, plot.matrix, plot.graph])


@each_picture
def test_no_rules(draw):
    assert draw([]).get_title() == "No rules to show"


@each_picture
def test_one_rule_in_given_axes(draw):
    _, ax = pyplot.subplots()
    assert draw(EXTREME[0], ax) is ax
    assert ax.get_title() == "1 rule"
    assert len(pyplot.get_fignums()) == 1
    assert [label.get_text() for label in ax.child_axes[0].get_yticklabels()] == ["5"]


@each_picture
def test_tight_layout_can_follow(draw):
    ax = draw(EXTREME[:1])
    pyplot.tight_layout()
    assert_legible(ax, [ax.title, ax.child_axes[0].yaxis.label])


def test_axes_placed_by_hand_stay_put():
    ax = pyplot.figure().add_axes((0.3, 0.3, 0.4, 0.4))
    assert plot.matrix(EXTREME, ax).get_position().bounds == pytest.approx((0.3, 0.3, 0.4, 0.4))


@each_picture
def test_colours_of_infinite_and_undefined_measures_are_explained(draw):
    ax = draw(EXTREME, by="conviction", **({"y": "coverage"} if draw is plot.scatter else {}))
    assert ax.get_title().split("\n") == [
        "4 rules",
        "Orange: conviction is infinite",
        "Grey: conviction is undefined",
    ]


@each_picture
def test_rules_without_counts(draw):
    ax = draw([Rule(["tea"], ["jam"], 0.2, 0.5)])
    assert ax.get_title() == "1 rule\nGrey: lift is undefined"
    assert not ax.child_axes


@pytest.mark.parametrize("draw", [plot.matrix, plot.graph])
def test_labels_stay_text(draw):
    ax = draw(chain_of([*TRICKY, "long " * 500]))
    assert_legible(ax, ax.texts)
    shown = {text.get_text() for text in texts_of(ax)}
    assert shown > set(TRICKY)
    assert max(map(len, shown)) < 50


@each_picture
@pytest.mark.parametrize(
    ("rules", "options", "error", "message"),
    [
        ("rules.csv", {}, InvalidType, "what an inducer returns"),
        (None, {}, InvalidType, "not NoneType"),
        ([("a", "b")], {}, InvalidType, "only AssociationRule"),
        (EXTREME, {"by": "lyft"}, InvalidValue, "Did you mean 'lift'"),
        (EXTREME, {"ax": "lift"}, InvalidType, "ax must be one Matplotlib Axes"),
    ],
)
def test_mistakes_leave_no_figure(draw, rules, options, error, message):
    with pytest.raises(error, match=message):
        draw(rules, **options)
    assert not pyplot.get_fignums()


@pytest.mark.parametrize(
    ("limit", "error"),
    [(0, InvalidValue), (101, InvalidValue), (2.5, InvalidValue), ("2", InvalidType)],
)
def test_limits_are_checked(limit, error):
    with pytest.raises(error, match="max_rules must be"):
        plot.graph(EXTREME, max_rules=limit)


def test_a_million_rules():
    rules = titanic() * 6000
    assert plot.scatter(rules, max_rules=900).get_title().startswith("The best 900 of 1,014,000")
    assert plot.graph(rules, max_rules=2).get_title().startswith("The best 2 of 1,014,000")


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(MissingDependency, match="extra 'plot'"):
        plot.scatter(EXTREME)


def test_importing_loads_no_extra():
    script = "import sys, orangish; print({'matplotlib', 'networkx', 'plotly'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
