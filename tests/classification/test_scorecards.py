"""What makes a scorecard one that can be defended: its lines, its conditions and its options."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import orangish as og
from orangish.classification import (
    RuleEnsembleClassifier,
    RuleEnsembleRegressor,
    RuleListClassifier,
)
from tests.classification.tables import customers, loans

X, y = loans()
NEW, NEW_Y = loans(seed=1)


@pytest.fixture(scope="module")
def card():
    return RuleEnsembleClassifier().fit(X, y)


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_no_lines(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(2000, 10))
    assert not RuleEnsembleClassifier().fit(noise, rng.random(2000) < 0.05).rules_
    assert not RuleEnsembleRegressor().fit(noise, rng.normal(size=2000)).rules_


def test_lines_hold_enough_rows_and_no_two_say_the_same(card):
    held = card.apply(X).toarray()
    assert held.sum(axis=0).tolist() == card.rules_.measure("n_applies_left").tolist()
    assert held.sum(axis=0).min() >= 8
    assert np.abs(np.corrcoef(held.T) - np.eye(held.shape[1])).max() < 0.85
    sums = card.intercept_ + held @ card.points_
    assert card.predict_proba(X)[:, 1] == pytest.approx(1 / (1 + np.exp(sums[:, 0] - sums[:, 1])))


def test_gaps_groups_and_dates_are_conditions(card):
    for words in ("income is missing", "region in {", "weekday of day"):
        assert words in str(card)
    assert roc_auc_score(NEW_Y, card.predict_proba(NEW)[:, 1]) > 0.8


def test_rules_match_raw_rows_and_keep_their_points_when_saved(card, tmp_path):
    card.rules_.save(tmp_path / "rules.parquet")
    card.rules_.save(tmp_path / "rules.csv")
    loaded, exported = (
        og.AssociationRules.load(tmp_path / "rules.parquet"),
        pd.read_csv(tmp_path / "rules.csv"),
    )
    assert repr(loaded) == repr(card.rules_)
    assert loaded.measure("start for ok")[0] == exported["start for ok"][0] == card.intercept_[1]
    assert exported["points for bad"].tolist() == card.points_[:, 0].tolist()
    undated = RuleEnsembleClassifier().fit(X.drop(columns="day"), y)
    recounted = undated.rules_.evaluate(
        og.Table(NEW.drop(columns="day").assign(outcome=NEW_Y), "outcome")
    )
    counts = undated.apply(NEW.drop(columns="day")).toarray().sum(axis=0)
    assert recounted.measure("n_applies_left").tolist() == counts.tolist()


def test_other_spellings_are_the_same_values(card):
    other = NEW.assign(
        region=" " + NEW.region.str.upper(),
        income=[f"{each:,}" if each == each else "" for each in NEW.income],
        day=NEW.day.dt.strftime("%Y-%m-%d"),
    )
    assert np.array_equal(card.predict_proba(other), card.predict_proba(NEW))
    codes = RuleListClassifier().fit([["01"], ["02"]] * 20, ["a", "b"] * 20)
    assert codes.predict([[2], ["1"], [1.0]]).tolist() == ["b", "a", "a"]


@pytest.mark.parametrize("column", ["income", "day"])
def test_other_text_is_refused_by_its_column(card, column):
    with pytest.raises(ValueError, match=f"'{column}'.*'soon'"):
        card.predict(NEW.assign(**{column: "soon"}))


def test_a_word_in_the_gaps_leaves_a_column_numeric(card):
    filled = X.assign(income=X.income.astype(object).fillna("not asked"))
    assert str(RuleEnsembleClassifier().fit(filled, y)) == str(card)


@pytest.mark.parametrize("trend", [1, -1])
def test_a_monotone_column_moves_predictions_one_way(trend):
    rows, plans = customers(800)
    is_gold = plans == "gold"  # in middle age only
    classifier = RuleEnsembleClassifier(monotonic_cst={"age": trend}).fit(rows, is_gold)
    regressor = RuleEnsembleRegressor(monotonic_cst=[trend, 0, 0, 0]).fit(rows, 10 * is_gold)
    for predict in (lambda own: classifier.predict_proba(own)[:, 1], regressor.predict):
        steps = trend * np.diff([predict(rows.assign(age=age)) for age in range(15, 85, 5)], axis=0)
        assert steps.min() >= 0 < steps.max()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"monotonic_cst": {"incom": 1}}, "'incom', which is no column. Did you mean 'income'"),
        ({"monotonic_cst": {"region": 1}}, "'region', which is not numeric"),
        ({"monotonic_cst": {"income": 2}}, "1, -1 or 0"),
        ({"monotonic_cst": [1]}, "for each column"),
    ],
)
def test_bad_constraints_are_named(options, words):
    with pytest.raises(ValueError, match=words):
        RuleEnsembleClassifier(**options).fit(X, y)


def test_whole_points_and_their_table_give_the_risk(card):
    model = RuleEnsembleClassifier(whole_points=True).fit(X, y)
    points = model.points_[:, 1]
    assert set(points) <= set(range(-5, 6)) - {0}
    risks = [model.risks_[total] for total in (model.apply(NEW) @ points).astype(int)]
    assert risks == pytest.approx(model.predict_proba(NEW)[:, 1])
    assert roc_auc_score(NEW_Y, risks) > roc_auc_score(NEW_Y, card.predict_proba(NEW)[:, 1]) - 0.01
    with pytest.raises(ValueError, match="whole_points is for two classes"):
        model.fit(*customers())


def test_baskets_of_equal_length_are_baskets(Own):
    rng = np.random.default_rng(0)
    baskets = [rng.choice(list("abcdefgh"), 3, replace=False).tolist() for _ in range(600)]
    labels = [{"a", "b"} <= set(each) for each in baskets]
    model = Own().fit(baskets, labels)
    assert model.predict([["b", "z", "a"], ["a"], []]).tolist() == [True, False, False]
    assert model.score(og.Table.from_baskets(baskets), labels) == 1


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_regressor_adds_up_its_points_at_any_scale(unit):
    def cost(rows, seed):
        noise = np.random.default_rng(seed).normal(size=len(rows))
        return unit * (100 + 8 * rows.income.isna() + 5 * (rows.day.dt.day_of_week > 4) + noise)

    model = RuleEnsembleRegressor().fit(X, cost(X, 0))
    assert model.score(NEW, cost(NEW, 1)) > 0.88
    assert model.predict(NEW) == pytest.approx(model.intercept_ + model.apply(NEW) @ model.points_)


def test_a_list_ranks_a_class_that_it_never_predicts():
    rng = np.random.default_rng(0)
    rate = rng.uniform(5, 25, size=(2, 4000, 1))
    labels = np.where(rng.random((2, 4000)) < (rate[:, :, 0] / 60) ** 2, "bad", "good")
    model = RuleListClassifier().fit(rate[0], labels[0])
    assert roc_auc_score(labels[1] == "bad", model.predict_proba(rate[1])[:, 0]) > 0.63
    assert "; bad " in str(model)


@pytest.mark.parametrize("words", [("Yes", "No"), ("t", "f"), ("Y", "N"), (1, 0)])
def test_true_and_false_have_other_words(words):
    model = RuleListClassifier().fit(pd.DataFrame({"smokes": [True, False] * 20}), ["a", "b"] * 20)
    assert model.predict(pd.DataFrame({"smokes": words})).tolist() == ["a", "b"]
    with pytest.warns(UserWarning, match="No value of 'smokes'"):
        model.predict(pd.DataFrame({"smokes": ["ja", "nein"] * 10}))


@pytest.mark.parametrize(
    ("unit", "wrong", "right"),
    [(0.01, "70.5%", "0.705"), (1000, "70.500", "70,500"), (1, None, "70.5%"), (1, None, "70.500")],
)
def test_numbers_on_another_scale_are_refused(unit, wrong, right):
    rows = pd.DataFrame({"x": np.arange(1, 100.5, 0.5) * unit})
    model = RuleEnsembleClassifier().fit(rows, rows.x.between(60 * unit, 80 * unit))
    assert model.predict(pd.DataFrame({"x": [right]})).tolist() == [True]
    if wrong:
        with pytest.raises(ValueError, match=f"'x' has '{wrong}', but the model learnt from"):
            model.predict(pd.DataFrame({"x": [wrong]}))


def test_a_card_that_is_always_right_gets_no_more_lines():
    X = pd.DataFrame(np.random.default_rng(1).normal(size=(900, 2)), columns=["u", "v"])
    X.loc[::4, "u"] = np.nan
    assert len(RuleEnsembleClassifier().fit(X, X.u.isna()).rules_) == 1
