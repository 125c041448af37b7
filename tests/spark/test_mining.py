"""A cluster finds what one machine finds."""

import datetime
import decimal
import math
import re
import subprocess
import sys
from pathlib import Path

import pytest

import orangish as og
from orangish.spark import SparkTable, jobs
from tests import oracle

pytestmark = pytest.mark.spark

Inducer = og.AssociationRulesSparseInducer
BASKETS = [[f"i{item:02}" for item in row] for row in oracle.random_rows(3, 300, 12, 0.45)]


def from_arrow(spark, table):
    if spark.version >= "4":
        return spark.createDataFrame(table)
    from pyspark.sql.pandas.types import from_arrow_schema

    return spark.createDataFrame(table.to_pylist(), from_arrow_schema(table.schema))


def frame_of(spark, baskets, kind="string"):
    """Made in the JVM, since reading a Python list would start a Python task with every job."""
    import pyarrow as pa

    column = pa.table({"items": pa.array(baskets)})
    return from_arrow(spark, column).selectExpr(f"cast(items as array<{kind}>) as items")


def rule_set(rules):
    return {
        (frozenset(r.left_items), frozenset(r.right_items)): (
            (r.n_applies_left, r.n_applies_right, r.n_applies_both, r.n_examples)
        )
        for r in rules
    }


def counted(itemsets):
    found = dict(zip(map(frozenset, itemsets.labels()), itemsets.counts.tolist(), strict=True))
    assert len(found) == len(itemsets)
    return found


def collected(frame):
    rows = frame.collect()
    found = {frozenset(items): freq for items, freq in rows}
    assert len(found) == len(rows)
    return found


@pytest.fixture(scope="module")
def table(spark):
    return SparkTable(frame_of(spark, BASKETS).repartition(3).cache())


@pytest.fixture(scope="module")
def local():
    """The same baskets, with the same ids."""
    labels = sorted({item for basket in BASKETS for item in basket})
    return og.Table.from_baskets([labels, *BASKETS])[1:]


@pytest.mark.parametrize(
    "options",
    [
        {"confidence": 0.6},
        {"min_size": 3, "max_size": 4, "containing": ["i03"], "excluding": ["i05"]},
        {"left_from": ["i01", "i02", "i07"], "right_from": ["i07", "i09"], "max_left": 2},
        {"max_right": 1, "thresholds": {"lift": 1.1}},
    ],
    ids=lambda options: "-".join(options),
)
def test_rules_and_their_order(table, local, options, monkeypatch):
    monkeypatch.setattr(jobs, "ITEMS_PER_TRANSFER", 1000)
    monkeypatch.setattr(jobs, "_MOST_BYTES", 3000)
    rules = Inducer(table, support=0.05, **options)
    assert len(rules) > 3
    assert list(rules) == list(Inducer(local, support=0.05, **options))


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_kinds(table, local, kind):
    inducer = Inducer(support=0.05, max_size=5, excluding=["i00"])
    assert list(inducer.get_itemsets(table, kind=kind)) == list(
        inducer.get_itemsets(local, kind=kind)
    )
    assert counted(inducer.get_itemsets(table, kind=kind)) == counted(
        inducer.get_itemsets(BASKETS, kind=kind)
    )


def test_max_item_sets(table, local):
    inducer = Inducer(support=0.05, max_item_sets=20)
    with pytest.warns(og.OrangishWarning, match="20 most frequent"):
        there, here = (counted(inducer.get_itemsets(data)) for data in (table, local))
    assert there == here


def test_the_limit_covers_all_groups_together(table):
    n_itemsets = len(Inducer(support=0.05).get_itemsets(BASKETS))
    assert len(Inducer(support=0.05, result_limit=n_itemsets).get_itemsets(table)) == n_itemsets
    with pytest.raises(og.TooManyResults, match="max_size"):
        Inducer(support=0.05, result_limit=n_itemsets - 1).get_itemsets(table)


def test_a_trillion_itemsets_are_refused_or_streamed(spark):
    table = SparkTable(frame_of(spark, [list(range(40))] * 2, "int").coalesce(1))
    with pytest.raises(og.TooManyResults, match="result_limit=50,000,000"):
        Inducer(table)
    assert [row.freq for row in table.frequent_itemsets(1).take(3)] == [2, 2, 2]


def test_frequent_itemsets_are_mllibs(spark, table):
    from pyspark.ml.fpm import FPGrowth

    theirs = FPGrowth(minSupport=0.1, numPartitions=2).fit(frame_of(spark, BASKETS)).freqItemsets
    ours = table.frequent_itemsets(0.1)
    assert ours.dtypes == theirs.dtypes
    assert collected(ours) == collected(theirs)


def test_nothing_frequent(spark, table):
    empty = SparkTable(spark.createDataFrame([], "items array<int>"))
    assert len(Inducer(empty)) == len(Inducer(table, min_count=1000)) == 0
    assert len(Inducer(table, min_size=13)) == 0
    itemsets = empty.frequent_itemsets(0)
    assert (itemsets.dtypes, itemsets.count()) == ([("items", "array<int>"), ("freq", "bigint")], 0)


def test_partitions_sorted_by_basket_size_and_empty(spark):
    baskets = [*BASKETS, [f"i{item:02}" for item in range(30)]]  # 2**30 subsets, if mined alone
    frame = frame_of(spark, baskets).selectExpr("items", "least(size(items) div 4, 4) as part")
    frame = frame.repartition(6, "part")
    inducer = Inducer(min_count=20, confidence=0.7)
    assert rule_set(inducer(SparkTable(frame))) == rule_set(inducer(baskets))


def test_tasks_that_fail_once_are_retried(spark, table, tmp_path, monkeypatch):
    """Each stage that runs orangish loses a task after that has given some of its output."""
    frame_class = type(spark.range(1))
    map_in_arrow = frame_class.mapInArrow

    def failing_once(frame, task, schema):
        def flaky(batches):
            from pyspark import TaskContext

            context = TaskContext.get()
            for batch in task(batches):
                yield batch
                if context.partitionId() == 1 and not context.attemptNumber():
                    (tmp_path / str(context.stageId())).touch()
                    raise OSError("the disk is gone")

        return map_in_arrow(frame, flaky, schema)

    monkeypatch.setattr(frame_class, "mapInArrow", failing_once)
    inducer = Inducer(support=0.05, min_size=3)
    assert rule_set(inducer(table)) == rule_set(inducer(BASKETS))
    assert len(list(tmp_path.iterdir())) == 3  # sending, mining and counting sides


@pytest.mark.parametrize(
    ("kind", "a", "b", "missing"),
    [
        ("string collate utf8_lcase", "é", "É", ""),
        ("double", 0.0, 1.5, math.nan),
        ("decimal(5, 2)", decimal.Decimal("1.50"), decimal.Decimal("-2.25"), None),
        ("date", datetime.date(2020, 1, 1), datetime.date(1999, 1, 1), None),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_missing_and_repeated_items(spark, kind, a, b, missing):
    if "collate" in kind and spark.version < "4":
        pytest.skip("Spark 3.5 has no collations")
    again = -0.0 if kind == "double" else a
    baskets = [[a, b, again], None, [], [None, again, missing], [missing, b, b, None], [b, a]]
    table, inducer = SparkTable(frame_of(spark, baskets, kind).coalesce(1)), Inducer(min_count=1)
    expected = {frozenset([a]): 3, frozenset([b]): 3, frozenset([a, b]): 2}
    assert counted(inducer.get_itemsets(baskets)) == expected
    assert collected(table.frequent_itemsets(min_count=1)) == expected
    assert table.total == 6
    assert table.vocabulary.labels == sorted([a, b], reverse=True)


def test_large_arrow_types(spark, table):
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", True)
    try:
        expected = counted(Inducer(support=0.2).get_itemsets(BASKETS))
        assert collected(table.frequent_itemsets(0.2)) == expected
    finally:
        spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")


def test_from_long(spark):
    import pyarrow as pa

    lines = [
        ("ann", 1, "tea", "1"),
        ("ann", 1, "tea", "2"),
        ("ann", 1, "jam", None),
        ("ann", 2, "tea", " 1 "),
        ("ann", 2, "jam", "-1"),
        ("bob", 1, "jam", "0"),
        ("bob", 2, "", "1"),
        ("bob", None, "jam", "1"),
        ("", 3, "jam", "1"),
    ]
    names = ["who", "Day ", "item.name", "QTY"]
    here = pa.table(dict(zip(names, zip(*lines, strict=True), strict=True)))
    frame, arguments = from_arrow(spark, here), (["who", "day"], "item.name")
    table, expected = SparkTable.from_long(frame, *arguments), og.Table.from_long(here, *arguments)
    assert rule_set(Inducer(table)) == rule_set(Inducer(expected)) != {}
    assert table.notes == expected.notes[:3]
    assert SparkTable.from_long(frame, *arguments, quantity=False).total == 3


def test_spark_connect(spark, connect_port):
    if spark.version < "4":
        pytest.skip("PySpark 3.5 comes with no Connect server")
    script = f"""
import orangish as og
from orangish.spark import SparkTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.remote("sc://127.0.0.1:{connect_port}").getOrCreate()
lines = spark.sql("select id div 3 as bill, id % 4 as item from range(0, 12, 1, 2)")
table = SparkTable.from_long(lines, "bill", "item")
rules = og.AssociationRulesSparseInducer(table, support=0.25, min_size=3)
print(len(rules), {{r.n_applies_left for r in rules}}, table.frequent_itemsets(0.5).count())
wide = spark.sql("select sequence(1, 20) as items")  # a result well over maxResultSize
print(len(og.AssociationRulesSparseInducer().get_itemsets(SparkTable(wide))))
spark.stop()
"""
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=150
    )
    assert run.stdout == f"24 {{2, 3}} 10\n{2**20 - 1}\n", run.stderr


def test_the_manual(spark, capsys):
    """Each `python` block runs, and prints the `text` block that follows it."""
    page = (Path(__file__).parents[2] / "docs" / "spark.md").read_text("utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", page, re.S | re.M)
    assert blocks
    names = {}
    for code, output in blocks:
        exec(code, names)
        assert capsys.readouterr().out.split() == output.split()
