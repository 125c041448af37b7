import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish import AssociationRulesSparseInducer, OrangishError, Table
from orangish.data.arguments import as_table
from orangish.data.encoding import transactions_of
from orangish.data.examples import Examples
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from tests.data.tables import labelled, table_of

BASKETS = st.lists(st.sets(st.sampled_from("abcde")), max_size=20)


def mined(data, scheme, *weights, **options):
    return transactions_of(as_table(data).store, scheme, *weights, **options)


def rows_of(data, scheme, **options):
    rows = mined(data, scheme, **options)
    return labelled(rows.rows, rows.vocabulary)


@given(BASKETS, st.sets(st.sampled_from("abcde")))
def test_baskets(baskets, wanted):
    rows = mined(baskets, "presence", range(1, len(baskets) + 1))
    labels = rows.vocabulary.labels
    assert labelled(rows.rows, rows.vocabulary) == baskets
    assert rows.count(ItemLists.of([i] for i in range(len(labels))), Runner()).tolist() == [
        sum(weight for weight, basket in enumerate(baskets, 1) if label in basket)
        for label in labels
    ]
    wanted &= set(labels)
    assert rows.rows_with(map(labels.index, wanted)).tolist() == [
        row for row, basket in enumerate(baskets) if wanted <= basket
    ]


@pytest.mark.parametrize(
    ("cells", "is_refused"),
    [
        (["low", "high", None, None], True),
        (["no", "low", "high", "no"], True),
        ([31, 45, 52, None], True),
        (["1", "2", "3", "1"], True),
        (["yes", "Y", "no", None], False),
        (["t", "t", "t", "t"], False),
        ([2, 1, 0, 3], False),
        ([2, 1, None, None], False),
    ],
)
def test_values_are_never_merged_into_one_item(cells, is_refused):
    table = table_of(a=[0, 1, 1, 0], b=[1, 1, 0, 0], c=cells)
    assert len(AssociationRulesSparseInducer(table, excluding="C", support=0.2)) == 2
    if is_refused:
        with pytest.raises(OrangishError, match=r"'c'.*excluding.*AssociationRulesInducer"):
            AssociationRulesSparseInducer(table)
    else:
        assert "c" in rows_of(table, "presence")[1]


def test_presence_of_columns():
    table = table_of(
        n=[2, 0, -1, None, 1e-9, 0, 0, 0],
        word=["yes", "No", "FALSE", "n", "f", "0.0", "-3", "Y"],
        id=list("abcdefgh"),
        metas=["id"],
    )
    assert rows_of(table, "presence") == [
        {"n", "word"},
        *[set()] * 3,
        {"n"},
        set(),
        set(),
        {"word"},
    ]


def test_rows_of_unknown_class_are_left_out_but_keep_their_numbers():
    table = table_of("y", a=["p", "p", None, "p"], y=["u", None, "v", "u"])
    assert rows_of(table, "values")[1:3] == [{"a=p"}, {"y=v"}]
    rows = mined(table, "values", [1, 10, 100, 1000], known_class=True)
    rows_with = Examples(table, rows).rows_with
    assert (rows.total, rows_with([0]), rows_with([])) == (1101, [0, 3], [0, 2, 3])


def test_auto_reads_only_binary_tables_as_baskets():
    binary = table_of("c", a=[0, 1], b=["True", None], c=["0", "1"])
    assert rows_of(binary, "auto") == [{"b"}, {"a", "c"}]
    assert rows_of(table_of(a=["0", "2"]), "auto") == [{"a=0"}, {"a=2"}]
    assert rows_of(table_of("c", c=["0", "1"]), "auto", known_class=True) == [{"c=0"}, {"c=1"}]


def test_instances_are_data():
    lenses = Table("lenses")
    expected = rows_of(lenses, "values")
    assert rows_of(list(lenses), "values") == rows_of(iter(lenses), "values") == expected


@pytest.mark.parametrize(
    ("data", "scheme", "known_class", "words"),
    [
        (table_of(a=["x", "y"], b=[1, 2], c=[0, 1]), "presence", False, "AssociationRulesInducer"),
        (table_of(a=["x", "y"], n=[1, 2]), "values", False, "'n'.*discretize"),
        (table_of(a=["x", "y"], n=[1, 2]), "auto", False, "discretize"),
        (table_of(a=["x", "y"]), "values", True, "class_var"),
        ([["a"]], "values", False, "SparseInducer"),
        ([["a"]], "auto", True, "right_from"),
        ("sales.csv", "presence", False, "from_long"),
        (np.eye(2), "presence", False, "from_onehot"),
    ],
)
def test_refusals(data, scheme, known_class, words):
    with pytest.raises(OrangishError, match=words):
        mined(data, scheme, known_class=known_class)


def test_a_spark_frame_is_not_read_onto_the_driver():
    frame = type("DataFrame", (), {"__module__": "pyspark.sql.classic.dataframe"})()
    with pytest.raises(TypeError, match="SparkTable"):
        mined(frame, "presence")
