"""A rule remembers its test, wherever it goes."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish.classification import RuleEnsembleClassifier

SAVED = Path(__file__).parent / "saved"
SALES, TITANIC = og.read("bakery", keep=["Shop"]), og.Table("titanic")
Significant, Sparse = og.SignificantRulesInducer, og.AssociationRulesSparseInducer


def with_unknown_classes():
    frame = TITANIC.to_pandas()
    frame.loc[::3, "survived"] = None
    return og.Table(frame)


def guarantees(rules):
    return [note for note in rules.notes if "passes by luck" in note]


def test_the_record_survives_every_list_operation(tmp_path):
    tested, mined = Significant(SALES, alpha=0.01, within=["Shop"]), Sparse(SALES, support=0.09)
    test = tested[0].test
    assert (test.alpha, test.allowed_for) == (0.01, ("size", "customers", "Shop", "week", "place"))
    (mined + tested).save(tmp_path / "r.parquet")
    edited = mined.copy()
    edited.extend(list(tested))
    expected = [None] * len(mined) + [test] * len(tested)
    for rules in (
        mined + tested,
        edited,
        og.AssociationRules([*mined, *tested]),
        og.AssociationRules.load(tmp_path / "r.parquet"),
        pickle.loads(pickle.dumps(edited)),
        edited.evaluate(SALES),
    ):
        assert (
            [rule.test for rule in rules] == [rules[n].test for n in range(len(rules))] == expected
        )
        (guarantee,) = guarantees(rules)
        assert guarantee.startswith(f"For {len(tested)} of the {len(rules)} rules: ")
        assert not guarantees(rules[: len(mined)])
        assert guarantees(rules[len(mined) :]) == guarantees(tested)
    changed = og.AssociationRule(tested[0])
    changed.n_examples += 1
    assert changed.test is None


def test_notes_can_be_added_to():
    rules = Significant(SALES)
    rules.notes.append("Mine.")
    rules += Sparse(SALES, support=0.09)
    assert rules.notes[-1] == rules[:1].notes[-1] == "Mine."


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TITANIC, {"direction": "negative"}),
        (TITANIC, {"within": ["sex"], "by": "lift"}),
        (with_unknown_classes(), {"classification_rules": True, "excluding": ["age"]}),
        (SALES, {"excluding": ["Coffee", "Jam"], "within": ["quarter"]}),
        (SALES, {"stratify": False, "by": "adjusted_lift"}),
    ],
)
def test_the_design_and_the_order_are_repeated(data, options):
    rules = Significant(data, **options)
    mixed = rules + Significant(data, k=2)
    np.testing.assert_allclose(mixed.p_values(data), mixed.measure("p_value"))
    for name in ("excess", "p_value"):
        np.testing.assert_allclose(mixed.evaluate(data).measure(name), mixed.measure(name))
    by = rules[0].test.by
    np.testing.assert_allclose(rules[::-1].top(5).measure(by), rules[:5].measure(by))


def test_a_part_of_the_design_can_be_replaced():
    rules = Significant(TITANIC, direction="negative")
    assert (rules.p_values(TITANIC, direction="positive") > 0.5).all()


def test_other_rows_give_statistics_and_no_guarantee():
    rules, later = Significant(SALES, within=["Shop"]), SALES.where(since="2024-07-01")
    counted = rules.evaluate(later)
    assert counted[0].excess < rules[0].excess
    assert (counted[0].test.within, counted[0].test.is_guaranteed) == (("Shop",), False)
    assert not guarantees(counted)
    lacking = rules.evaluate(og.read("bakery", place=False))
    assert lacking == rules
    assert "not repeated" in lacking.notes[-1]


def test_the_report_claims_only_what_was_tested(tmp_path):
    tested, mined = Significant(SALES), Sparse(SALES, support=0.01, containing=["Baguette"])
    og.plot.report(mined + tested, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8").partition('id="method"')[0]
    claimed, _, untested = page.partition("not tested against luck")
    assert ("Luck does not explain" in claimed, "Baguette" in claimed) == (True, False)
    assert ("Luck does not explain" in untested, "Baguette" in untested) == (False, True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("significant", {"allowed_for": ("size", "customers"), "max_left": 3}),
        ("negative", {"direction": "negative", "within": ("age",)}),
        ("order", {"kind": "sign", "n_tests": 400}),
    ],
)
def test_rules_of_version_2_get_the_test_that_their_notes_tell_of(name, expected):
    pq = pytest.importorskip("pyarrow.parquet")
    rules, table = (
        og.AssociationRules.load(SAVED / f"{name}-2.parquet"),
        pq.read_table(SAVED / f"{name}-2.parquet"),
    )
    assert {name: getattr(rules[-1].test, name) for name in expected} == expected
    assert rules.notes == json.loads(table.schema.metadata[b"orangish.rules"])["notes"]
    assert list(rules.measure("excess")) == table["excess"].to_pylist()


def test_other_files_of_version_2():
    mixed = og.AssociationRules.load(SAVED / "mixed-2.parquet")
    assert [rule.test is None for rule in mixed] == [False, False, True, True]
    assert guarantees(mixed)[0].startswith("For 2 of the 4 rules")
    offers = og.Recommender.load(SAVED / "recommender-2.parquet").recommend(["gin"], 2)
    assert [(each.item, round(each.rule.weight, 3)) for each in offers] == [
        ("tonic", 0.305),
        ("lime", 0.101),
    ]
    assert og.AssociationRules.load(SAVED / "scorecard-2.parquet").points.tolist() == [
        [0, 3.73],
        [2.4, 0],
    ]


def test_a_scorecards_points_are_statistics(tmp_path):
    model = RuleEnsembleClassifier(max_rules=2).fit(TITANIC)
    assert model.rules_.evaluate(TITANIC[:900]).points.tolist() == model.points_.tolist()
    assert model.rules_[0].points == dict(zip(model.classes_, model.points_[0], strict=True))
    model.rules_.save(tmp_path / "r.csv")
    assert list(pd.read_csv(tmp_path / "r.csv")["points for yes"]) == list(model.points_[:, 1])


def test_ranking_by_an_unknown_statistic_is_refused():
    rules, itemsets = Sparse(SALES, support=0.05), Sparse(support=0.05).get_itemsets(SALES)
    for rank in (
        lambda: rules.top(1, "revenue"),
        lambda: og.sort(rules, ["revenue"]),
        lambda: rules.recommend(["Scone"], by="revenue"),
        lambda: itemsets.top(1, "revenue"),
    ):
        with pytest.raises(og.OrangishError, match=r"no revenue.*evaluate"):
            rank()
    best, pairs = rules.evaluate(SALES).top(1, "revenue")[0], itemsets.evaluate(SALES)
    pairs = pairs[[len(labels) == 2 for labels in pairs.labels()]].top(1, "revenue")
    assert pairs.to_pandas().revenue[0] == best.revenue
    assert set(pairs.labels()[0]) == {*best.left_items, *best.right_items}


def test_a_pickle_names_no_item_that_its_rules_do_not_use():
    rules = Significant(SALES, excluding=["Quiche"])
    for made in (
        rules,
        rules[0],
        rules[:1] + list(rules),
        og.SequentialRulesInducer().get_findings(SALES),
    ):
        assert b"Quiche" not in pickle.dumps(made)
        assert pickle.loads(pickle.dumps(made)) == made
    assert b"crew" not in pickle.dumps(
        Significant(TITANIC, containing=["sex=female"], max_left=1, right_from=["survived"])
    )


def test_another_test_on_the_same_rows_gives_no_guarantee():
    rules = Significant(og.read("bakery", customer=False))
    assert not guarantees(rules.evaluate(SALES))


def test_old_notes_on_several_tests_stay_with_their_rules():
    rules = og.AssociationRules.load(SAVED / "two-tests-2.parquet")
    assert len(guarantees(rules)) == 2
    assert not guarantees((rules + Sparse(SALES, support=0.09))[len(rules) :])


def test_a_column_can_be_excluded_from_offers():
    rules = Significant(TITANIC, classification_rules=True)
    assert rules.recommend({"sex": "female"})
    assert not rules.recommend({"sex": "female"}, excluding=["survived"])


@pytest.mark.parametrize("name", ["order", "significant", "negative", "mixed"])
def test_version_2_keeps_its_guarantee(name):
    """Its record is read from its notes, so a change in their wording could lose it."""
    rules = og.AssociationRules.load(Path(__file__).parent / "saved" / f"{name}-2.parquet")
    assert rules[0].test.is_guaranteed
