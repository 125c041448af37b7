import csv
import io
import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import orangish as og
from tests.formats.views import sheets

KINDS = {
    "item": ["Scone", "Clotted cream", "Jam", "Soup", "Seeded roll", "Coffee", "Croissant"],
    "kind": ["Baked", "Spread", "Spread", "Hot", "Bread", "Hot", "Baked"],
}


@pytest.fixture(scope="module")
def found():
    return og.discover("bakery")


def flowers():
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=300)
    columns = {"petal": kind * 3 + rng.normal(size=300), "noise": rng.normal(size=300)}
    return pd.DataFrame({"kind": np.array(["low", "tall"])[kind], **columns})


def test_the_findings_are_the_families_of_the_significant_rules(found):
    families = og.SignificantRulesInducer(og.read("bakery")).families()
    assert [sorted(map(str, finding.rules)) for finding in found.together] == [
        sorted(map(str, each)) for each in families
    ]
    first = found.together[0]
    assert (first.items, first.count, first.n_customers) == (("Clotted cream", "Scone"), 195, 138)
    assert first.sentence in str(found)
    assert found.later[0].items == ("Starter kit", "Rye flour")
    assert len(og.discover("bakery", k=2).together) == 2


def test_a_section_is_searched_only_when_it_is_used_and_on_the_data_as_it_was(monkeypatch):
    sales = og.read("bakery")
    monkeypatch.setattr(og.SequentialRulesInducer, "get_findings", None)
    lazy = og.discover(sales)
    sales.customers = None
    assert lazy.together[0].rule.test.by_customer


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("bakery", {"customer": False}, "no customer"),
        ("bakery", {"only": "together"}, "not asked for"),
        ("bakery", {"within": ["Shop"]}, "within groups"),
        ("titanic", {}, "has columns"),
    ],
)
def test_an_empty_section_has_its_reason(source, options, words):
    some = og.discover(source, **options)
    assert not some.later
    assert words in some.later.reason
    assert some.together.reason is None
    assert "later" not in some.sections


def test_numbers_become_ranges_and_a_tables_class_can_be_chosen():
    from_frame, from_table = (
        og.discover(each, class_var="kind") for each in (flowers(), og.Table(flowers()))
    )
    assert str(from_frame) == str(from_table)
    assert {rule.right_items[0] for rule in from_frame.together.rules} == {"kind=low", "kind=tall"}
    assert all(
        label.startswith("petal") for rule in from_frame.together.rules for label in rule.left_items
    )
    # Ranges of one column are one story for each class.
    assert len(from_frame.together) == 2 < len(from_frame.together.rules)


def test_levels_share_alpha_and_k_and_stay_apart_in_exports():
    some = og.discover("bakery", catalogue=pd.DataFrame(KINDS), k=3, only="together")
    assert [finding.level for finding in some.together] == ["item", "item", "kind"]
    assert {rule.test.alpha for rule in some.together.rules} == {0.025}
    assert list(some.to_pandas().level) == ["item", "item", "kind"]
    rules = some.together.rules
    assert rules.evaluate(some.table) == rules
    np.testing.assert_allclose(rules.p_values(some.table), rules.measure("p_value"))
    named = og.discover("bakery", catalogue=pd.DataFrame(KINDS), right_from=["Spread"])
    assert {finding.level for finding in named.together} == {"item", "kind"}
    assert {rule.right_items[0] for rule in named.together.rules} == {
        "Spread",
        "Jam",
        "Clotted cream",
    }


def test_about_searches_again():
    best = og.discover("bakery", k=1)
    assert best.about("CAKE birthday").together[0].items == ("Birthday cake", "Candles")
    assert best.about("rye").later[0].items == ("Starter kit", "Rye flour")
    partners = og.discover("bakery").about("scone").together
    assert [finding.items for finding in partners] == [("Scone", "Clotted cream"), ("Scone", "Jam")]
    assert "Did you mean 'Scone'" in best.about("skone").together.reason


@pytest.mark.parametrize(
    ("text", "named"), [("tea", ["Teapot", "Thé tea"]), ("THE", ["Thé tea"]), ("eak", ["Steak"])]
)
def test_words_find_names(text, named):
    assert og.findings.words.named_by(text, ["Steak", "Teapot", "Thé tea", 7]) == named


@pytest.mark.parametrize(
    "options",
    [{}, {"catalogue": KINDS}, {"direction": "negative"}, {"min_count": 999}, {"only": "later"}],
)
def test_findings_load_whole_without_their_data(options, tmp_path):
    some = og.discover("bakery", **options)
    some.save(tmp_path / "f.parquet")
    for again in og.Findings.load(tmp_path / "f.parquet"), pickle.loads(pickle.dumps(some)):
        assert (str(again), again.notes, again.table) == (str(some), some.notes, None)
        assert (again.sections, again.scope) == (some.sections, some.scope)
        assert [rule.test for rule in again.later.rules] == [rule.test for rule in some.later.rules]
    assert b"Quiche" not in pickle.dumps(some) or options


def test_saved_findings_serve_as_rules_and_can_be_looked_through(found, tmp_path):
    found.save(tmp_path / "f.parquet")
    assert og.AssociationRules.load(tmp_path / "f.parquet") == found.together.rules
    soup = og.Findings.load(tmp_path / "f.parquet").about("soup")
    assert [finding.items for finding in soup.together] == [found.together[1].items]
    assert "Only the saved findings" in " ".join(soup.notes)
    found.together.rules.save(tmp_path / "r.parquet")
    with pytest.raises(og.OrangishError, match="not findings"):
        og.Findings.load(tmp_path / "r.parquet")


def test_every_layout_has_the_same_sentences(found, tmp_path):
    sentences = [each.sentence for each in (*found.together, *found.bundles, *found.later)]
    for suffix in ("csv", "json", "xlsx", "html"):
        found.save(tmp_path / f"f.{suffix}")
    assert list(found.to_pandas().sentence) == sentences
    assert list(pd.read_csv(tmp_path / "f.csv").sentence.dropna()) == sentences
    book = sheets(tmp_path / "f.xlsx")
    assert list(book) == [*found.sections, "notes"]
    assert list(book["later"].sentence.dropna()) == sentences[-1:]
    assert (
        json.loads((tmp_path / "f.json").read_bytes())["later"]["findings"][0]["sentence"]
        == sentences[-1]
    )
    page = re.sub("</?bdi[^>]*>", "'", (tmp_path / "f.html").read_text("utf-8"))
    assert all(sentence in page for sentence in sentences)


def test_labels_stay_text(tmp_path):
    some = og.discover([["=1+1", "<b>\x1b"]] * 30 + [["c", "d"]] * 30)
    some.save(out := io.StringIO())
    assert not any(
        cell.startswith("=") for row in csv.reader(out.getvalue().splitlines()) for cell in row
    )
    some.save(tmp_path / "f.html")
    assert "<b>\x1b" not in some._repr_html_() + (tmp_path / "f.html").read_text("utf-8")
    assert "\x1b" not in repr(some)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kk": 1}, "no option 'kk'"),
        ({"k": 0}, "k must"),
        ({"only": "latter"}, "'later'"),
        ({"only": []}, "at least one"),
        ({"alpha": 0}, "alpha must"),
        ({"within": "Shops"}, "no column"),
        ({"excluding": "Skone"}, "'Scone'"),
        ({"right_from": "Skone"}, "'Scone'"),
        ({"levels": "kind"}, "needs catalogue"),
        ({"where": "Shop"}, "dict"),
        ({"since": "2031-01-01"}, "No row"),
    ],
)
def test_mistakes_are_refused_at_once(options, words):
    with pytest.raises(og.OrangishError, match=words):
        og.discover("bakery", **options)


def test_a_table_is_not_read_again():
    with pytest.raises(og.OrangishError, match="Table already"):
        og.discover(og.read("bakery"), customer=False)


def test_an_exclusion_holds_at_every_level():
    def found_without(label):
        some = og.discover("bakery", catalogue=KINDS, excluding=[label], only="together")
        rules = some.together.rules
        assert rules.evaluate(some.table) == rules
        assert [part[0].n_examples for part in rules.compare(some.table, "Shop").groups.values()]
        return {tuple(sorted(finding.items)): finding for finding in some.together}

    assert (
        found_without("Jam")[("Baked", "Spread")].count
        < found_without("Quiche")[("Baked", "Spread")].count
    )
    assert not {"Spread", "Jam", "Clotted cream"} & set().union(*found_without("Spread"))


def test_a_group_with_an_items_name_changes_no_offer(tmp_path):
    kinds = KINDS | {"kind": ["Scone", "Spread", "Spread", "Hot", "Bread", "Hot", "Scone"]}
    some, plain = (og.discover("bakery", catalogue=each) for each in (kinds, None))
    some.save(tmp_path / "f.pmml")
    for rules in (some.together.rules, og.AssociationRules.load(tmp_path / "f.pmml")):
        assert rules.recommend(["Scone"]) == plain.together.rules.recommend(["Scone"])
    with pytest.raises(og.OrangishError, match="one level"):
        some.together.rules.save(tmp_path / "f.pmml")
    with pytest.raises(og.OrangishError, match="not asked for"):
        og.discover("bakery", only="later").save(tmp_path / "f.pmml")


def test_the_notes_say_which_rows_were_used():
    some = og.discover("bakery", where={"Shop": "Market"}, since="2024-07-01", excluding="Jam")
    assert "Used only the rows whose Shop is 'Market', from 2024-07-01." in some.notes
    assert "excluded by name: 1" in " ".join(some.notes)
    assert "No item has" in some.about("jam").together.reason
