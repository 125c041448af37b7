import os
import subprocess
import sys

import pytest

import orangish as og
from orangish import errors
from orangish.spark import SparkTable, jobs, tasks

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def frame(spark):
    columns = "array(1, 2) as items, 7 as bill, 'tea' as name, array(array(1)) as nested"
    return spark.sql(f"select {columns}, date'2020-01-01' as day")


@pytest.fixture(scope="module")
def table(frame):
    return SparkTable(frame)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda df: SparkTable([["tea"]]), TypeError, "not a list.*Table.from_baskets"),
        (lambda df: SparkTable(df, "itmes"), ValueError, "'itmes'.*Did you mean 'items'"),
        (lambda df: SparkTable(df, df["items"]), TypeError, "a column's name"),
        (lambda df: SparkTable(df, "name"), TypeError, "type is string.*from_long"),
        (lambda df: SparkTable(df, "nested"), TypeError, "array<int>, which cannot be items"),
        (lambda df: SparkTable(df.select("items", "items")), ValueError, "could mean any"),
        (lambda df: SparkTable.from_long(df, "bill", "items"), TypeError, "holds arrays"),
        (lambda df: SparkTable.from_long(df, "bill", "bill"), ValueError, "two columns"),
        (lambda df: SparkTable.from_long(df, [], "name"), ValueError, "names no column"),
        (lambda df: SparkTable.from_long(df, "till", "name"), ValueError, "basket='till'"),
        (lambda df: SparkTable.from_long(df, "bill", "name", "day"), TypeError, "hold numbers"),
        (lambda df: SparkTable.from_long(df, "bill", "day", "name").total, ValueError, "'tea' in"),
        (lambda df: SparkTable(df).frequent_itemsets(10), ValueError, "give 0.1.*min_count=10"),
        (lambda df: SparkTable(df).frequent_itemsets(max_size=0), ValueError, "max_size"),
    ],
)
def test_wrong_arguments(frame, call, error, words):
    with pytest.raises(error, match=words) as caught:
        call(frame)
    assert isinstance(caught.value, og.OrangishError)


def test_a_stream_is_refused(spark):
    with pytest.raises(errors.InvalidValue, match="stream"):
        SparkTable.from_long(spark.readStream.format("rate").load(), "timestamp", "value")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda t: og.AssociationRulesSparseInducer(t, store_examples=True), "store_examples"),
        (lambda t: og.AssociationRulesSparseInducer(t, [1]), "no weights"),
        (lambda t: og.AssociationRulesSparseInducer(t, excluding=["1"]), "no item '1'"),
        (lambda t: og.AssociationRulesSparseInducer().get_itemsets(t, kind="generators"), "closed"),
        (og.AssociationRulesInducer, "Use AssociationRulesSparseInducer"),
        (og.SignificantRulesInducer, "stay on the cluster"),
        (lambda t: og.AssociationRulesSparseInducer([[1, 2]]).evaluate(t), "stay on the cluster"),
    ],
)
def test_what_a_cluster_cannot_do(table, call, words):
    with pytest.raises(og.OrangishError, match=words):
        call(table)


def test_too_many_labels_for_the_driver(frame, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_LABELS", 1)
    with pytest.raises(og.TooManyResults, match="different items"):
        SparkTable(frame).frequent_itemsets()


def test_a_source_that_changes(spark):
    spark.sql("create table log using parquet as select array(1, 2) as items")
    table = SparkTable(spark.table("log"))
    assert (table.total, len(table.vocabulary)) == (1, 2)
    spark.sql("insert into log select array(1)")
    with pytest.raises(errors.InvalidValue, match="have changed"):
        og.AssociationRulesSparseInducer(table)


@pytest.mark.parametrize("module", ["orangish", "pyarrow"])
def test_executors_that_lack_a_package(spark, frame, module, tmp_path, monkeypatch):
    tasks._checked.clear()
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules[{module!r}] = None")
    python = tmp_path / "python"
    python.write_text(
        f'#!/bin/sh\nPYTHONPATH="{tmp_path}:$PYTHONPATH" exec "{sys.executable}" "$@"'
    )
    python.chmod(0o755)
    monkeypatch.setattr(spark.sparkContext, "pythonExec", str(python))
    with pytest.raises(errors.MissingDependency, match=f"(?i){module}.*on every executor"):
        SparkTable(frame).frequent_itemsets()


def test_executors_with_another_version(frame, monkeypatch):
    monkeypatch.setattr(og, "__version__", "0.0.0")
    with pytest.raises(errors.MissingDependency, match=r"has orangish .*, not 0\.0\.0"):
        og.AssociationRulesSparseInducer(SparkTable(frame))


def test_missing_java(tmp_path):
    script = "from orangish.spark import local_session; local_session()"
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert "MissingDependency: Spark could not start Java. Install Java 17" in run.stderr
