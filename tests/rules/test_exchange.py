"""Rules to and from other programs: PMML, and frames."""

from xml.etree import ElementTree

import pytest

import orangish as og
from orangish import frequent_patterns
from tests.rules.building import ages, binned_rules

Sparse, Rules = og.AssociationRulesSparseInducer, og.AssociationRules
BASKETS = [["a&b", '<"c">', "d\te"], ["a&b", "d\te"], ["a&b"], ["ж"], ["ж", "d\te"], [], ["a&b"]]
FOREIGN = """<PMML xmlns="http://www.dmg.org/PMML-4_1" version="4.1">
<AssociationModel functionName="associationRules" numberOfTransactions="7">
<Item id="x" value="17" mappedValue="gin"/><Item id="y" value="tonic"/>
<Itemset id="X"><ItemRef itemRef="x"/></Itemset><Itemset id="Y"><ItemRef itemRef="y"/></Itemset>
<AssociationRule antecedent="X" consequent="Y" support="0.286" confidence="0.667" lift="1.167"/>
</AssociationModel></PMML>"""


@pytest.mark.parametrize("baskets", [BASKETS, [[1, 2], [2]], [[]]])
def test_pmml_keeps_labels_and_counts(baskets, tmp_path):
    rules = Sparse(baskets, min_count=1)
    rules.save(tmp_path / "r.pmml")
    assert Rules.load(tmp_path / "r.pmml") == rules
    assert ElementTree.parse(tmp_path / "r.pmml").findall(".//{*}Output/{*}OutputField")


def test_pmml_of_weighted_rules_and_of_tables(tmp_path):
    rules = Sparse(BASKETS, [0.3, 1, 1, 1, 2, 1, 1], support=0.01)
    rules.save(tmp_path / "r.pmml")
    assert Rules.load(tmp_path / "r.pmml").measure("n_applies_left") == pytest.approx(
        rules.measure("n_applies_left")
    )
    rules = og.AssociationRulesInducer(titanic := og.Table("titanic"))
    rules.save(tmp_path / "r.pmml")
    assert Rules.load(tmp_path / "r.pmml").evaluate(titanic) == rules


def test_pmml_with_rounded_measures(tmp_path):
    (tmp_path / "r.pmml").write_text(FOREIGN)
    rules = Rules.load(tmp_path / "r.pmml")
    assert rules == [og.AssociationRule(["gin"], ["tonic"], 3, 4, 2, 7)]
    assert "rounded" in rules.notes[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<!DOCTYPE PMML [<!ENTITY a "b">]>' + FOREIGN, "DOCTYPE"),
        (FOREIGN[:-9], "cannot be read as PMML"),
        ("left,right", "cannot be read as PMML"),
        (FOREIGN.replace("AssociationModel", "TreeModel"), "holds TreeModel"),
        ("<html/>", "holds html"),
        ("<PMML/>", "no model"),
        (FOREIGN.replace('itemRef="x"', 'itemRef="z"'), "'z' is missing"),
        (FOREIGN.replace(' lift="1.167"', ""), "a lift or the supports"),
        (FOREIGN.replace("0.667", "7"), "no data gives"),
        (FOREIGN.replace('consequent="Y"', 'consequent="X"'), "both sides"),
    ],
)
def test_bad_pmml(text, words, tmp_path):
    (tmp_path / "r.pmml").write_text(text)
    with pytest.raises(og.OrangishError, match=words):
        Rules.load(tmp_path / "r.pmml")


@pytest.mark.parametrize(
    "rules",
    [
        Sparse([["a\0", "b"]]),
        Sparse([[1, "1"]]),
        Sparse(BASKETS, min_count=1) + Sparse(BASKETS[:2]),
        og.SequentialRulesInducer([[["a"], ["b"]]]),
    ],
)
def test_what_pmml_cannot_hold(rules, tmp_path):
    with pytest.raises(og.OrangishError, match="parquet"):
        rules.save(tmp_path / "r.pmml")
    assert not list(tmp_path.iterdir())


def test_frames_of_rules():
    inducer = Sparse(min_count=1)
    rules, itemsets = inducer(BASKETS), inducer.get_itemsets(BASKETS).to_pandas()
    assert Rules.from_pandas(rules.to_pandas()) == rules
    for make in (og.association_rules, frequent_patterns.association_rules):
        frame = make(itemsets, min_threshold=0)
        assert set(Rules.from_pandas(frame, 7)) == set(rules)
    assert og.plot.scatter(frame).axes
    for mistake, words in [
        (lambda: Rules.from_pandas(frame), "Give n_examples"),
        (lambda: Rules.from_pandas(frame, 8), "no whole number of 8 rows"),
        (
            lambda: Rules.from_pandas(og.association_rules(itemsets, "support", 0, True), 7),
            "support_only",
        ),
        (lambda: og.plot.graph(itemsets), "association_rules"),
        (lambda: og.plot.graph(inducer.get_itemsets(BASKETS)), "call the inducer"),
    ]:
        with pytest.raises(og.OrangishError, match=words):
            mistake()


def test_bins_and_groups_match_other_data_after_pmml(tmp_path):
    kinds = {"k": ["a", "b", "c"], "kind": ["x", "x", "y"]}
    levels = og.Table.from_baskets([["a", "c"]]).with_items(kinds, "k", levels=["kind"])
    grouped = og.AssociationRulesSparseInducer(levels.at_level(["item", "kind"]))
    for rules, data in ((binned_rules(), ages()), (grouped, [["a", "c"]])):
        rules.save(tmp_path / "r.pmml")
        assert og.AssociationRules.load(tmp_path / "r.pmml").evaluate(data) == rules
