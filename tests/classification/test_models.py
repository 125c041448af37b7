import re
from collections import Counter
from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish.classification import (
    CBAClassifier,
    CMARClassifier,
    RuleEnsembleClassifier,
    RuleListClassifier,
)
from tests.classification.tables import customers

X, y = customers()
NEW, NEW_CLASSES = customers(150, seed=1)
LINE = re.compile(r"(?:else |otherwise )?(?:if (.*) then )?plan = (\w+)  \((.*)\)")


def holds(left, row):
    """Read a printed left side as a person would."""

    def meets(condition):
        match condition.split():
            case [name, "=", value]:
                return str(row[name]) == value
            case [name, "<=", high]:
                return row[name] <= float(high)
            case [name, ">", low]:
                return row[name] > float(low)
            case [low, "<", name, "<=", high]:
                return float(low) < row[name] <= float(high)
        raise AssertionError(condition)

    return left is None or all(map(meets, left.split(" and ")))


def printed(model):
    return [LINE.fullmatch(line).groups() for line in str(model).splitlines()]


@pytest.mark.parametrize("List", [CBAClassifier, RuleListClassifier])
@pytest.mark.parametrize("max_rules", [None, 3])
def test_the_printed_list_can_be_followed_by_hand(List, max_rules):
    model = List(max_rules=max_rules).fit(X, y)
    lines = printed(model)

    def first_lines(frame):
        rows = frame.to_dict("records")
        return [next(i for i, line in enumerate(lines) if holds(line[0], row)) for row in rows]

    places = first_lines(NEW)
    assert model.predict(NEW).tolist() == [lines[place][1] for place in places]
    assert model.explain(NEW) == [model.rules_[place : place + 1] for place in places]
    reached = np.array(first_lines(X))
    for place, (_, label, counts) in enumerate(lines):
        expected = f"{sum(y[reached == place] == label)} of {sum(reached == place)}"
        assert counts == expected.replace("0 of 0", "the commonest")


@pytest.mark.parametrize("max_rules", [None, 3])
def test_the_printed_votes_can_be_added_by_hand(max_rules):
    model = CMARClassifier(max_rules=max_rules).fit(X, y)
    *lines, (_, default, _) = printed(model)
    assert [f"weight {weight:.2f}" for weight in model.weights_] == [line[2] for line in lines]
    outcomes = zip(NEW.to_dict("records"), model.predict(NEW), model.explain(NEW), strict=True)
    for row, predicted, rules in outcomes:
        places = [place for place, line in enumerate(lines) if holds(line[0], row)]
        votes = Counter()
        for _, label, weight in (lines[place] for place in places):
            votes[label] += Decimal(weight.split()[1])
        assert predicted == max(sorted(votes), key=votes.get, default=default)
        assert list(rules) == [model.rules_[place] for place in places]


def test_the_rules_are_ordinary_association_rules(Model, tmp_path):
    model = Model().fit(X, y)
    model.rules_.save(tmp_path / "rules.parquet")
    loaded = og.AssociationRules.load(tmp_path / "rules.parquet")
    assert loaded.evaluate(og.Table(X.assign(plan=y))) == model.rules_
    for row, rules in zip(NEW[:20].to_dict("records"), model.explain(NEW[:20]), strict=True):
        assert all(rule.applies_left(row) for rule in rules)


def test_changing_the_rules_leaves_the_model(Model):
    model = Model().fit(X, y)
    before = str(model), model.explain(NEW)
    og.sort(model.rules_, ["lift"])
    del model.rules_[1:]
    assert (str(model), model.explain(NEW)) == before


def test_probabilities_are_smoothed_even_where_rules_never_err(Model):
    rows, labels = [[0.5], [1.5]] * 500, ["a", "b"] * 500
    probabilities = Model().fit(rows, labels).predict_proba([[0.5], [1.5]])
    assert ((probabilities > 0) & (probabilities < 1)).all()
    assert probabilities == pytest.approx(np.array([[1, 0], [0, 1]]), abs=0.02)


def test_a_noisy_concept_is_learnt(Model):
    assert Model().fit(X, y).score(NEW, NEW_CLASSES) > 0.85


def test_a_short_model_has_broad_rules(Own):
    model = Own(max_rules=5).fit(X, y)
    assert len(model.rules_) <= 5
    assert model.score(NEW, NEW_CLASSES) > 0.85


@pytest.mark.parametrize("Model", [CBAClassifier, CMARClassifier, RuleListClassifier])
def test_options_bound_the_rules(Model):
    rules = Model(support=0.1, confidence=0.9, max_left=2).fit(X, y).rules_
    assert len(rules)
    for rule in rules:
        assert rule.n_applies_both / rule.n_applies_right >= 0.1
        assert rule.confidence >= 0.9
        assert rule.n_left <= 2


def test_columns_that_tell_only_together(Model):
    rows = list(product("ab", "ab", "xyz")) * 10
    labels = [first == second for first, second, _ in rows]
    assert Model().fit(rows, labels).score(rows, labels) == 1


def test_a_rare_class_gets_its_rule(Own):
    rows = np.random.default_rng(0).integers(4, size=(3000, 3)).astype(str)
    rows[:6, 0] = "odd"
    labels = np.arange(3000) < 6
    model = Own().fit(rows, labels)
    assert np.array_equal(model.predict(rows), labels)
    assert not model.default_class_


def test_of_very_many_columns_the_telling_one_is_kept(Model):
    rows = np.random.default_rng(0).normal(size=(60, 400))
    model = Model(max_left=2).fit(rows, rows[:, 399] > 0)
    assert "x399=" in str(model.rules_[0])


def test_with_nothing_to_go_by_the_commonest_class_is_predicted(Model):
    rows = [[None, "same", 2.5, f"id{number}"] for number in range(9)]
    model = Model().fit(rows, ["a", "b", "b"] * 3)
    assert (len(model.rules_), model.default_class_) == (0, "b")
    assert model.predict_proba(rows[:1]) == pytest.approx(np.array([[1 / 3, 2 / 3]]), abs=0.01)


def test_a_line_break_in_a_value_stays_on_its_line():
    model = CBAClassifier().fit(pd.DataFrame({"note": ["a\nb", "c"] * 3}), [1, 2] * 3)
    assert str(model).splitlines()[0] == r"if note = a\nb then class = 1  (3 of 3)"


def test_the_printed_points_can_be_added_by_hand():
    model = RuleEnsembleClassifier().fit(X, y)
    header, *lines, _ = str(model).splitlines()
    assert header.split() == [*model.classes_, "rows", "favoured", "if"]
    start, *rules = (line.split(maxsplit=5) for line in lines)
    outcomes = zip(
        NEW.to_dict("records"), model.predict_proba(NEW), model.explain(NEW), strict=True
    )
    for row, probabilities, explained in outcomes:
        points = np.array(
            [line[:3] for line in [start, *(r for r in rules if holds(r[5], row))]], float
        )
        odds = np.exp(points.sum(axis=0))
        assert probabilities == pytest.approx(odds / odds.sum())
        assert np.array_equal(explained.points, points[1:])
    for *points, n_rows, share, conditions in rules:
        held = y[[holds(conditions, row) for row in X.to_dict("records")]]
        favoured = model.classes_[np.array(points, float).argmax()]
        assert (int(n_rows), share) == (len(held), f"{(held == favoured).mean():.1%}")
    assert "points for gold" in repr(model.rules_)


def test_little_is_learnt_from_noise(Own):
    rng = np.random.default_rng(1)
    model = Own().fit(rng.normal(size=(400, 30)), rng.integers(2, size=400))
    assert len(model.rules_) < 8
    assert model.predict_proba(rng.normal(size=(400, 30))).max(axis=1).mean() < 0.6


def test_weights_favour_a_class_that_never_leads(Own):
    rng = np.random.default_rng(0)
    rows = rng.random((2000, 2))
    is_rare = rng.random(2000) < np.where(rows[:, 0] > 0.75, 0.25, 0.01)
    assert Own().fit(rows, is_rare).predict(rows).mean() < 0.03
    balanced = Own(class_weight="balanced").fit(rows, is_rare)
    assert (balanced.predict(rows) == (rows[:, 0] > 0.75)).mean() > 0.9
    weights = np.where(is_rare, 1 / is_rare.sum(), 1 / (~is_rare).sum())
    assert np.array_equal(Own().fit(rows, is_rare, weights).predict(rows), balanced.predict(rows))
    uneven = Own().fit(rows, is_rare, weights * rng.uniform(0.5, 1.5, 2000))
    assert (uneven.predict(rows) == (rows[:, 0] > 0.75)).mean() > 0.7


def test_a_class_with_one_row(Model):
    model = Model().fit(X, y.mask(y.index == 0, "alone"))
    assert "alone" in model.classes_
    assert model.score(NEW, NEW_CLASSES) > 0.8


def test_an_unpruned_list_is_longer_and_fits_its_own_rows_no_worse():
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(300, 5)).astype(str)
    y = (X[:, 0] == "1") ^ (rng.random(300) < 0.2)
    whole, pruned = (RuleListClassifier(prune=each).fit(X, y) for each in (False, True))
    assert len(whole.rules_) > len(pruned.rules_)
    assert whole.score(X, y) >= pruned.score(X, y)
