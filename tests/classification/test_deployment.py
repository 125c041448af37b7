"""A model gives the same answers from its file, as SQL, and on the command line."""

import io
import json
import sqlite3
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from orangish import classification
from orangish.cli import main
from orangish.errors import FormatError
from tests.classification.tables import customers, loans

SAVED = Path(__file__).parent / "saved"
KINDS = [name for name in classification.__all__ if name != "load"]


def awkward(frame):
    """Names and values that would end a quotation."""
    changed = frame.replace({"r3": "it's; --", "Ayr": "A'yr"})
    return changed.rename(columns={"income": 'the "income"'})


@cache
def fitted(kind, table=loans, **options):
    X, y = table()
    target = 10.0 * (y == y[0]) if kind.endswith("Regressor") else y
    return getattr(classification, kind)(**options).fit(awkward(X), target), awkward(
        table(seed=1)[0]
    )


def answers(model, X):
    return getattr(model, "predict_proba", model.predict)(X).tolist(), model.predict(X).tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_is_whole(kind, tmp_path):
    model, X = fitted(kind)
    model.save(tmp_path / "m.json")
    loaded = classification.load(tmp_path / "m.json")
    assert answers(loaded, X) == answers(model, X)
    for view in (str, repr, lambda own: repr(own.rules_), lambda own: own.to_sql("t")):
        assert view(loaded) == view(model)


@pytest.mark.parametrize("kind", [*KINDS, "whole", "baskets"])
def test_models_of_version_1_still_load(kind):
    expected = json.loads((SAVED / "answers.json").read_text())[kind]
    X = [["a", "b"], ["c"], []] if kind == "baskets" else awkward(loans(20, seed=1)[0])
    numbers, predictions = answers(classification.load(SAVED / f"{kind}-1.json"), X)
    assert np.allclose(numbers, expected[0], rtol=1e-12)
    assert predictions == expected[1]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text[:200], "is no saved model, or is damaged"),
        (lambda text: text.replace('"steps": [[', '"steps": [[1'), "is damaged"),
        (lambda text: text.replace('"decimals": 2', '"decimals": 1'), "fails its checksum"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2.*upgrade"),
        (lambda text: "[1]", "holds no model"),
    ],
)
def test_a_bad_file_is_refused_by_name(change, words, tmp_path):
    (tmp_path / "m.json").write_text(change((SAVED / "whole-1.json").read_text()))
    with pytest.raises(FormatError, match=f"m.json.*{words}"):
        classification.load(tmp_path / "m.json")


def in_sqlite(query, X):
    X.to_sql("new rows", database := sqlite3.connect(":memory:"), index=False)
    result = pd.read_sql(query, database)
    database.close()
    return result


def in_duckdb(query, X):
    with duckdb.connect() as database:
        return database.register("new rows", X).sql(query).df()


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
@pytest.mark.parametrize("table", [loans, customers])
@pytest.mark.parametrize("kind", KINDS)
def test_sql_predicts_the_same(kind, table, run):
    model, X = fitted(kind, table)
    assert run(model.to_sql("new rows"), X).prediction.tolist() == model.predict(X).tolist()


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
@pytest.mark.parametrize("kind", KINDS)
def test_sql_is_not_misled_by_columns_with_the_names_of_its_own(kind, run):
    model, X = fitted(kind, max_left=1)
    own = run(model.to_sql("new rows"), X).columns[len(X.columns) + 1 :]
    scored = X.assign(**dict.fromkeys([*own, "points", "line"], 1))
    assert run(model.to_sql("new rows"), scored).prediction.tolist() == model.predict(X).tolist()


def test_single_precision_is_read_as_it_is_written():
    X = pd.DataFrame({"carat": np.random.default_rng(0).integers(1, 60, 1000) / 10})
    single, price = X.astype("float32"), X.carat**2
    model = classification.RuleEnsembleRegressor().fit(single, price)
    assert str(model) == str(classification.RuleEnsembleRegressor().fit(X, price))
    assert (
        in_duckdb(model.to_sql("new rows"), single).prediction.tolist()
        == model.predict(single).tolist()
    )


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
def test_sql_gives_the_probabilities_or_their_points(run):
    for model, X in (
        fitted("RuleEnsembleClassifier", whole_points=True),
        fitted("RuleListClassifier"),
    ):
        chances = run(model.to_sql("new rows"), X)["probability of ok"].to_numpy(float)
        assert chances == pytest.approx(model.predict_proba(X)[:, 1])
    model, X = fitted("RuleEnsembleClassifier")
    points = run(model.to_sql("new rows"), X)[["points for bad", "points for ok"]].to_numpy(float)
    assert points == pytest.approx(model.intercept_ + model.apply(X) @ model.points_)


@pytest.mark.parametrize("target", ["outcome", "cost"])
def test_the_command_line_saves_a_model_and_applies_it(target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = loans(500)
    X.assign(**{target: y if target == "outcome" else 9.5 * (y == "ok") + X.index / 1000}).to_csv(
        "old.csv", index=False
    )
    new = X.assign(
        id=[f"{each:04}" for each in X.index],
        balance=-X.index,
        code=["1.1", "1.10"] * 250,
        prediction="mine",
    )
    new.iloc[:, ::-1].to_csv("new.csv", index=False, sep=";", decimal=",")
    line = f"classify old.csv --class {target} --max-rules 4 --increasing income -o m.json"
    assert CliRunner().invoke(main, line).exit_code == 0
    printed = CliRunner().invoke(main, "predict m.json new.csv").stdout
    result, model = (
        pd.read_csv(io.StringIO(printed), dtype={"id": str, "code": str}),
        classification.load("m.json"),
    )
    assert model.monotonic_cst == {"income": 1}
    assert result["new prediction"].tolist() == model.predict(X).tolist()
    for name in ("id", "code", "balance", "prediction"):
        assert result[name].tolist() == new[name].tolist()
    new.drop(columns="income").to_csv("new.csv", index=False)
    assert "needs: 'income'" in CliRunner().invoke(main, "predict m.json new.csv").stderr
