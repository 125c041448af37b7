from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from orangish import OrangishError, Table
from orangish.classification import CBAClassifier, RuleListClassifier
from tests.classification.tables import customers

X, y = customers()
MODEL = RuleListClassifier().fit(X, y)

SAME_DATA = {
    "polars": pl.from_pandas(X),
    "arrow": pa.Table.from_pandas(X),
    "nullable": X.convert_dtypes(),
    "objects": X.astype(object),
    "categories": X.astype({"town": "category"}),
    "decimals": X.assign(age=X.age.map(Decimal)),
    "question marks": X.assign(
        income=X.income.map(str).where(X.income.notna(), "?"), town=X.town.fillna("?")
    ),
    "other index": X.set_axis(X.index[::-1]),
    "table": Table(X.assign(plan=y)),
}


@pytest.mark.parametrize("same", SAME_DATA.values(), ids=SAME_DATA)
def test_the_container_makes_no_difference(same):
    assert str(RuleListClassifier().fit(same, y)) == str(MODEL)
    assert np.array_equal(MODEL.predict_proba(same), MODEL.predict_proba(X))


@pytest.mark.parametrize("rows", [X.to_numpy(), X.to_numpy().tolist()], ids=["array", "lists"])
def test_columns_without_names(rows):
    model = RuleListClassifier().fit(rows, y)
    assert np.array_equal(model.predict_proba(rows), MODEL.predict_proba(X))
    assert "x3 = True" in str(model)


def test_a_row_alone_is_read_as_among_others():
    alone = [MODEL.predict_proba(X[row : row + 1])[0] for row in range(40)]
    assert np.array_equal(alone, MODEL.predict_proba(X[:40]))


def test_true_is_one():
    numbered = X.astype({"member": float})
    assert np.array_equal(MODEL.predict(numbered), MODEL.predict(X))
    assert np.array_equal(RuleListClassifier().fit(numbered, y).predict(X), MODEL.predict(X))


@pytest.mark.parametrize("codes", [pd.Categorical([7, 8, 9] * 5), ["7", "8", "9"] * 5])
def test_codes_are_not_amounts(codes):
    model = RuleListClassifier().fit(pd.DataFrame({"code": codes}), ["a", "b", "a"] * 5)
    assert "code = 8" in str(model)
    assert model.predict(pd.DataFrame({"code": [7, 8]})).tolist() == ["a", "b"]


def test_missing_and_unseen_values_match_no_rule(Model):
    model = Model().fit(X.dropna(), y[X.dropna().index])
    rows = pd.DataFrame([[None] * 4, ["?", np.nan, "Derry", "perhaps"]], columns=X.columns)
    assert list(map(len, model.explain(rows))) == [0, 0]
    assert model.predict(rows).tolist() == [model.default_class_] * 2


@pytest.mark.parametrize("labels", [[10, 9], [True, False], [2.0, -1.0], ["b", "?"]])
def test_classes_keep_their_type(Model, labels):
    model = Model().fit([[0.5], [1.5]] * 5, labels * 5)
    assert model.classes_.tolist() == sorted(labels)
    predicted = model.predict([[0.5], [1.5]])
    assert (predicted.tolist(), predicted.dtype) == (labels, np.array(labels).dtype)


@pytest.mark.parametrize("container", [list, pd.Series])
@pytest.mark.parametrize("labels", [["a", "b", None], ["a", "b", np.nan], [1, 2, np.nan]])
def test_a_missing_class_is_refused(container, labels):
    with pytest.raises(ValueError, match=r"y has no class .* in 1 row, first at position 2"):
        RuleListClassifier().fit([[1], [2], [3]], container(labels))


def test_a_tables_rows_of_unknown_class_are_left_out():
    table = Table(X.assign(plan=y.mask(y.index < 3)))
    model = RuleListClassifier().fit(table)
    assert str(model) == str(RuleListClassifier().fit(X[3:], y[3:]))
    assert model.rules_.notes == ["Left out 3 rows of unknown class."]
    assert model.score(table) == model.score(X[3:], y[3:])


def test_a_tables_own_bins_are_kept_and_match_raw_numbers():
    binned = Table(X.assign(plan=y)).discretize(bins=5)
    model = RuleListClassifier().fit(binned)
    assert model.rules_[0].left.domain["age"].cuts == binned.domain["age"].cuts
    assert np.array_equal(model.predict_proba(X), model.predict_proba(binned))


def test_a_feature_may_have_the_name_of_the_class():
    model = CBAClassifier().fit(pd.DataFrame({"class": ["a", "b"] * 3}), [1, 2] * 3)
    assert str(model.rules_[0]) == "class=a -> class_=1"


def weighted():
    table = Table("lenses")
    table.weights = range(len(table))
    return table


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RuleListClassifier().fit("lenses.tab"), r"Read 'lenses.tab' with Table"),
        (lambda: RuleListClassifier().fit(X), "requires y"),
        (lambda: RuleListClassifier().fit(X, y[1:]), "400 and 399"),
        (lambda: RuleListClassifier().fit(X[["age", "age"]], y), "2 columns named 'age'"),
        (lambda: RuleListClassifier().fit(Table("market-basket")), "needs a discrete class"),
        (lambda: RuleListClassifier().fit(Table(X, "income")), "the numeric 'income'"),
        (lambda: CBAClassifier().fit(weighted()), "row weights"),
        (lambda: MODEL.predict(Table("lenses")), "lacks columns .* 'income'"),
        (lambda: MODEL.predict(Table("lenses")[0]), "single row"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(OrangishError, match=message):
        call()


def test_a_frame_and_its_table_give_the_same_model(Model):
    rng = np.random.default_rng(0)
    rooms, store = rng.integers(1, 8, 200), rng.choice([1, 2, 10], 200)
    frame = pd.DataFrame({"id": range(200), "rooms": rooms, "store": store, "empty": None})
    frame["price"] = np.where((rooms > 3) | (store == 2), "high", "low")
    model = Model().fit(frame.drop(columns="price"), frame.price)
    assert str(model) == str(Model().fit(Table(frame)))
    assert "rooms <= 3" in str(model) or "rooms > 3" in str(model)


@pytest.mark.parametrize("kind", ["polars", "arrow"])
def test_other_frames_keep_their_names(kind):
    model = RuleListClassifier().fit(SAME_DATA[kind], y)
    assert list(model.feature_names_in_) == list(X)
    with pytest.raises(ValueError, match="same order"):
        model.predict(SAME_DATA[kind].select(list(X)[::-1]))


def test_only_the_columns_of_the_rules_are_read():
    frame = pd.DataFrame({"used": ["a", "b"] * 10, "other": 1})
    model = RuleListClassifier().fit(frame, [1, 2] * 10)
    unreadable = frame[:2].assign(other=[[], []])
    assert model.predict(unreadable).tolist() == [1, 2]
    rule = model.rules_[0]
    assert rule.applies_left({"used": rule.left["used"], "other": np.zeros(2)})


@pytest.mark.parametrize(
    "target", [X.age / 7, X.age, X.age.astype(str) + X.income.astype(str).fillna("")]
)
def test_a_measurement_is_no_class(Model, target):
    with pytest.raises(OrangishError, match="continuous"):
        Model().fit(X, target)
