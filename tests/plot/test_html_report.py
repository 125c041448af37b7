import html
import json
import re
import sys

import pytest

import orangish as og
from orangish import plot
from orangish.errors import InvalidType, InvalidValue, MissingDependency, MissingFile
from tests.plot.samples import EXTREME, TRICKY, chain_of, titanic


def written(tmp_path, rules, **options):
    plot.report(rules, tmp_path / "rules.html", **options)
    page = (tmp_path / "rules.html").read_text("utf-8")
    return page, json.loads(re.search('application/json">(.*?)</script>', page)[1])


def test_it_says_when_it_holds_only_the_best(tmp_path):
    page, data = written(tmp_path, titanic(), by="support", max_rules=3)
    assert "The best 3 of 169 rules by support." in page
    assert [tuple(data["labels"][item] for item in side) for side in data["left"]] == [
        rule.left_items for rule in titanic().top(3, "support")
    ]
    assert "The best" not in written(tmp_path, titanic())[0].partition("<script")[0]


def test_no_text_becomes_markup(tmp_path):
    rules = og.AssociationRules(chain_of([*TRICKY, "<!--<script>", "$data"]))
    rules.notes.append("</script>")
    page, data = written(tmp_path, rules, title="</title></script>$style")
    assert data["labels"] == [*TRICKY, "<!--<script>", "$data"]
    assert (page.count("</script>"), page.count("<!--")) == (4, 0)
    assert "<title>&lt;/title&gt;&lt;/script&gt;$style</title>" in page


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"measures": ["lyft"]}, InvalidValue),
        ({"title": 3}, InvalidType),
        ({"title": "\ud800"}, InvalidValue),
    ],
)
def test_a_failure_leaves_the_old_file(tmp_path, options, error):
    (tmp_path / "rules.html").write_text("old")
    with pytest.raises(error):
        written(tmp_path, EXTREME, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_missing_folder_and_missing_extra(tmp_path, monkeypatch):
    with pytest.raises(MissingFile, match="no folder"):
        written(tmp_path / "absent", EXTREME)
    monkeypatch.setitem(sys.modules, "plotly.offline", None)
    with pytest.raises(MissingDependency, match="extra 'plot'"):
        written(tmp_path, EXTREME)


def words(tmp_path, rules):
    plot.report(rules, tmp_path / "rules.html")
    page = (tmp_path / "rules.html").read_text("utf-8").partition("</article>")[0]
    return html.unescape(re.sub("<[^>]*>", "", re.sub("</(dt|p|li|h.)>", " ", page)))


def test_a_finding_says_baskets_customers_strength_and_money(tmp_path):
    rules = og.SignificantRulesInducer(og.read("bakery"))
    first, text = rules[0], words(tmp_path, rules)
    assert (
        f"Of the {first.n_applies_left} baskets with Scone, {first.n_applies_both} (50%) also have "
        f"Clotted cream. That is {first.adjusted_lift:.1f} times as often as in all baskets of "
        f"that size: chance would give {first.expected:.0f}."
    ) in text
    assert f"come from {first.n_customers:.0f} customers" in text
    assert f"{first.revenue:,.0f} spent" in text
    assert text.count("Of the ") == len(rules.families())
    assert text.index("Scone → Jam") < text.index("one vote, so") < text.index("Cochran")


def test_luck_is_ruled_out_only_where_the_test_does_so(tmp_path):
    sales = og.read("bakery")
    assert "Luck does not explain" in words(
        tmp_path, og.SequentialRulesInducer().get_findings(sales)
    )
    assert "Some may be luck" in words(tmp_path, og.SignificantRulesInducer(sales, stratify=False))
    assert "not tested against luck" in words(tmp_path, titanic())
    frame = titanic().to_pandas(["support"]).iloc[:, :3]
    frame["antecedent support"] = titanic().measure("coverage")
    frame["consequent support"] = titanic().measure("n_applies_right") / 2201
    assert "Of the baskets with " in words(tmp_path, frame)


def test_an_empty_report_gives_the_reason(tmp_path):
    assert "too little data" in words(tmp_path, og.SignificantRulesInducer([["a", "b"], ["a"]]))
