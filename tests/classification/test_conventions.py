import pickle

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from orangish import OrangishError, Table, classification
from orangish.classification import CMARClassifier
from tests.classification.tables import customers

X, y = customers()


@parametrize_with_checks(
    [getattr(classification, name)() for name in classification.__all__ if name != "load"]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_changed_columns_are_refused_in_scikit_learns_words(Model):
    check_dataframe_column_names_consistency(Model.__name__, Model())
    with pytest.raises(ValueError, match="yet now missing:\n- town"):
        Model().fit(X, y).predict(X.drop(columns="town"))


def test_grid_search_over_a_pipeline(Model):
    dropping = make_column_transformer(("drop", ["town"]), remainder="passthrough")
    pipeline = make_pipeline(dropping.set_output(transform="pandas"), Model())
    option = f"{Model.__name__.lower()}__max_rules"
    search = GridSearchCV(pipeline, {option: [1, 40]}, cv=2).fit(X, y)
    assert search.best_params_ == {option: 40}


def test_cross_validation_of_a_table(Model):
    table = Table(X.assign(plan=y))
    assert list(cross_val_score(Model(), table, y, cv=2)) == list(
        cross_val_score(Model(), X, y, cv=2)
    )


def test_a_pickled_model_is_the_same(Model):
    model = Model().fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert (str(copy), copy.rules_) == (str(model), model.rules_)
    assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))


def test_an_unfitted_model(Model):
    assert str(Model(max_rules=3)) == f"{Model.__name__}(max_rules=3)"
    with pytest.raises(NotFittedError):
        Model().explain(X)


def test_a_failed_fit_leaves_no_model(Model):
    model = Model().fit(X, y)
    with pytest.raises(ValueError, match="at least 2 classes, but got one class, 'a'"):
        model.fit(X, ["a"] * len(X))
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("support", 5),
        ("confidence", "high"),
        ("max_left", 0),
        ("max_left", 21),
        ("max_rules", 0),
        ("max_rules", 2.5),
        ("coverage", 0),
    ],
)
def test_bad_options_are_named_at_fit(name, value):
    model = CMARClassifier(**{name: value})
    with pytest.raises(OrangishError, match=f"{name} must be"):
        model.fit(X, y)


def test_calibration(Model):
    calibrated = CalibratedClassifierCV(Model(), cv=2).fit(X, y)
    assert calibrated.score(X, y) > 0.85
