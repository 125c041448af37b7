import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish import Instance, OrangishError, Table
from orangish.data import Binned, Domain
from orangish.data.arguments import rows_in, table_of_columns
from orangish.data.domain import domain_of, vocabulary_of
from orangish.data.matching import items_in_row
from orangish.data.sides import Side, side_labels
from orangish.formats.parsed import Column, Columns
from orangish.items.vocabulary import Vocabulary
from orangish.rules.storage.vocabulary_json import vocabulary_from_json, vocabulary_to_json
from tests.data.tables import labelled, table_of

PEOPLE = table_of(
    "buys", age=[20, 30, 40, 50], kids=["0", "1", "1", "2"], buys=["n", "y", "y", "n"]
)
VALUES = vocabulary_of(PEOPLE.discretize(bins=2).domain, "values")
PRESENCE = vocabulary_of(PEOPLE.domain, "presence")
BASKETS = Vocabulary.of_labels(["age", 7, "7", "kids=1", "buys=y"])


def found(vocabulary, row):
    return {vocabulary.labels[item] for item in items_in_row(vocabulary, row)}


def test_ids_and_class_items():
    assert list(VALUES.ids) == [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1)]
    assert (list(PRESENCE.ids), list(BASKETS.ids)) == ([0, 1, 2], [-6, -5, -4, -3, -2])
    assert [list(v.class_items()) for v in (VALUES, PRESENCE, BASKETS)] == [[5, 6], [2], []]


def test_resolve():
    assert VALUES.resolve(["buys=y", "kids", "kids=1"], "left_from").tolist() == [2, 3, 4, 6]
    assert BASKETS.resolve([7], "left_from").tolist() == [1]
    with pytest.raises(OrangishError, match=r"left_from.*'kidz'.*'kids'"):
        VALUES.resolve(["kidz"], "left_from")


def test_a_meta_attribute_can_only_be_excluded():
    vocabulary = vocabulary_of(table_of(a=["x"], id=["i"], metas=["id"]).domain, "values")
    assert vocabulary.resolve(["id"], "excluding").tolist() == []
    with pytest.raises(OrangishError, match="meta attribute"):
        vocabulary.resolve(["id"], "right_from")


def test_sides():
    assert str(Side(VALUES, [3, 0], right=False)) == "['x <= 30', '1', '~']"
    assert str(Side(VALUES, [6], right=True)) == "['?', '?', 'y']"
    assert str(Side(PRESENCE, [0, 2], right=True)) == "[1, '?', 'y']"
    assert str(Side(BASKETS, [0, 1], right=True)) == '[], {"age":1.000, "7":1.000}'
    assert side_labels(Side(PRESENCE, [0, 2], right=True)) == ("age", "buys")
    for vocabulary in (VALUES, BASKETS):
        side = Side(vocabulary, [1, 3], right=False)
        assert side_labels(side) == side_labels(Instance(side)) == tuple(vocabulary.labels[1:4:2])
        assert items_in_row(vocabulary, pickle.loads(pickle.dumps(side))) == {1, 3}
    with pytest.raises(OrangishError, match="Instance"):
        Side(VALUES, [0], right=False)[0] = "?"


def test_other_tables_match_by_name():
    other = table_of(buys=["y"], extra=["e"], kids=[1.0], age=["31"], metas=["buys"])[0]
    assert found(VALUES, other) == {"age=x > 30", "kids=1", "buys=y"}
    assert found(PRESENCE, other) == {"age", "kids", "buys"}
    assert found(BASKETS, other) == {"age", "kids=1"}


def test_labels_and_mappings_match():
    assert found(VALUES, ["age=30", "kids=01", "buys=y", 5]) == {"age=x <= 30", "buys=y"}
    assert found(VALUES, {"age": np.int64(99), "kids": 2, "buys": None}) == {"age=x > 30", "kids=2"}
    assert found(PRESENCE, {"age": 0, "kids": 2}) == {"kids"}
    assert found(BASKETS, Table.from_baskets([["new", 7]])[0]) == {7}
    for mistake in ("age", 7, [["age"]]):
        with pytest.raises(OrangishError):
            items_in_row(BASKETS, mistake)


def test_a_series_is_a_row_if_its_index_names_columns():
    row = pd.Series({"age": np.float32(31), "kids": pd.NA})
    assert (found(VALUES, row), found(PRESENCE, row)) == ({"age=x > 30"}, {"age"})
    assert found(VALUES, pd.Series(["buys=y"])) == {"buys=y"}


def test_two_numbers_in_one_bin_are_one_item():
    for baskets in ([["age=1", "age=2"], []], Table.from_baskets([["age=1", "age=2"], []])):
        assert rows_in(VALUES, baskets).tuples(VALUES.labels) == [("age=x <= 30",), ()]


def test_a_list_of_mappings_is_encoded_by_its_values():
    rows = rows_in(VALUES, [{"age": 31, "buys": "y"}])
    assert labelled(rows, VALUES) == [{"age=x > 30", "buys=y"}]


COLUMN = st.one_of(
    st.lists(st.sampled_from(cells), min_size=4, max_size=4)
    for cells in ([None, 0, 1, 2, 30, 30.5, -np.inf], [None, "0", "1", "y", "n", "44", "x > 30"])
)


@given(st.dictionaries(st.sampled_from(["age", "kids", "buys", "other"]), COLUMN, min_size=1))
def test_encoding_a_table_agrees_with_matching_each_row(columns):
    table = table_of(**columns)
    for vocabulary in (VALUES, PRESENCE, BASKETS):
        rows = labelled(rows_in(vocabulary, table), vocabulary)
        assert rows == [found(vocabulary, row) for row in table]


@pytest.mark.parametrize("vocabulary", [VALUES, PRESENCE, BASKETS])
def test_json_and_pickle_keep_everything(vocabulary):
    loaded = vocabulary_from_json(json.loads(json.dumps(vocabulary_to_json(vocabulary))))
    for twin in (loaded, pickle.loads(pickle.dumps(vocabulary))):
        assert (twin.ids, domain_of(twin)) == (vocabulary.ids, domain_of(vocabulary))
        assert twin.labels == vocabulary.labels


def test_labels_that_json_would_change_are_refused():
    assert vocabulary_to_json(Vocabulary.of_labels([np.int64(3)]))["items"] == [3]
    with pytest.raises(OrangishError, match="tuple"):
        vocabulary_to_json(Vocabulary.of_labels([(1, 2)]))


@pytest.mark.parametrize(
    "damage",
    [
        {"scheme": "other"},
        {"items": ["a", "a"]},
        {"items": [["a"]]},
        {"columns": 3},
        {"columns": [{"name": "a", "kind": "binned", "cuts": [2, 1]}]},
        {"columns": [{"name": "a", "kind": "binned", "cuts": [1, 2], "spans": [[1, 0]]}]},
        {"has_class": True},
    ],
)
def test_damaged_json(damage):
    with pytest.raises((TypeError, ValueError)):
        vocabulary_from_json(vocabulary_to_json(BASKETS) | damage)


def test_a_number_is_in_its_bin_and_in_the_spans_over_it():
    width = Binned("width", [1, 2, 3], spans=[(0, 1), (1, 2), (1, 3)])
    vocabulary = vocabulary_from_json(vocabulary_to_json(vocabulary_of(Domain([width]), "values")))
    column = Column("width", "continuous", "feature", np.array([1, 2, 9, np.nan]))
    table = table_of_columns(Columns(4, [column]))
    expected = [
        {"width=x <= 1", "width=x <= 2"},
        {"width=1 < x <= 2", "width=x <= 2", "width=1 < x <= 3", "width=x > 1"},
        {"width=x > 3", "width=x > 1"},
        set(),
    ]
    assert list(map(set, rows_in(vocabulary, table).tuples(vocabulary.labels))) == expected
    assert [
        {vocabulary.labels[i] for i in items_in_row(vocabulary, row)} for row in table
    ] == expected


def test_a_row_of_plain_values_matches_by_position():
    expected = {"age=x > 30", "kids=1", "buys=y"}
    assert found(VALUES, [40, "1", "y"]) == found(VALUES, list(PEOPLE[2])) == expected
    assert found(VALUES, np.array([40, 1])) == expected - {"buys=y"}
    assert found(PRESENCE, [40, 0, "y"]) == {"age", "buys"}
    assert found(VALUES, ["kids=9", "buys=maybe"]) == found(PRESENCE, ["tea", "jam"]) == set()


def test_a_record_of_flags_matches_basket_items():
    assert found(BASKETS, pd.Series({"age": 1, "other": 1})) == {"age"}
    assert found(BASKETS, {"age": 0, "kids": 1}) == {"kids=1"}
    assert found(BASKETS, dict.fromkeys(["age"])) == found(BASKETS, pd.Series(["age"])) == {"age"}


@pytest.mark.parametrize(
    "row", [["y"], {"y", 40, "1"}, PEOPLE, list(PEOPLE), pd.DataFrame({"age": [1]}), {"agee": 3}]
)
def test_what_is_no_row_is_refused(row):
    with pytest.raises(OrangishError):
        found(VALUES, row)
