import copy
import pickle
from collections import Counter

import numpy as np
import pytest

import orangish as og
from orangish import Domain, Instance, OrangishError, Table, Value
from orangish.data import Continuous, Discrete
from tests.data.tables import table_of

ZOO = "name\tlegs\tmass\tkind\nstring\td\tc\td\nmeta\t\t\tclass\nemu\t2\t36.25\tbird\nelk\t~\t?\t\n"


@pytest.fixture
def zoo(tmp_path):
    (tmp_path / "zoo.tab").write_text(ZOO)
    return Table(tmp_path / "zoo.tab")


def test_lenses_is_the_whole_design():
    lenses = Table("lenses")
    assert len({tuple(row.cells()[:4]) for row in lenses}) == len(lenses) == 24
    assert Counter(str(row.get_class()) for row in lenses) == {"none": 15, "soft": 5, "hard": 4}
    assert lenses[-1].cells() == ["presbyopic", "hypermetrope", "yes", "normal", "none"]


def test_titanic_has_the_published_margins():
    counts = Counter(cell for row in Table("titanic.tab") for cell in row.cells())
    assert counts == {
        **{"first": 325, "second": 285, "third": 706, "crew": 885},
        **{"adult": 2092, "child": 109, "male": 1731, "female": 470, "yes": 711, "no": 1490},
    }


def test_a_real_file_wins_over_a_bundled_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(Table("market-basket.basket")) == 5
    (tmp_path / "market-basket.basket").write_text("tea\n")
    (tmp_path / "lenses").mkdir()
    assert (len(Table("market-basket.basket")), len(Table("lenses"))) == (1, 24)


def test_items_are_numbered_by_first_appearance():
    domain = Table.from_baskets([["b", 1], ["1", "b"]]).domain
    assert {id: meta.name for id, meta in domain.get_metas().items()} == {-2: "b", -3: "1", -4: "1"}
    assert (domain.label_of(-3), domain.meta_id("1"), len(domain)) == (1, -4, 0)
    assert og.new_meta_id() != og.feature.Descriptor.new_meta_id() < -(2**31) - 2


def test_a_domain_is_indexed_by_position_id_name_or_descriptor(zoo):
    domain = zoo.domain
    assert domain[2] is domain["kind"] is domain[" KIND"] is domain[domain.class_var]
    assert domain[domain.meta_id("name")].name == "name"
    assert [variable.name for variable in domain.features] == ["legs", "mass"]
    assert repr(domain) == "[legs, mass, kind], {-2:name}"
    assert -1 not in domain


def test_rows_print_as_in_orange(zoo):
    assert list(map(str, zoo)) == [
        """['2', 36.25, 'bird'], {"name":'emu'}""",
        """['~', ?, '?'], {"name":'elk'}""",
    ]
    assert zoo[0].get_metas(str)["name"] == "emu"
    assert zoo[0].has_meta("name")
    assert not zoo[0].has_meta("nothing")


def test_values(zoo):
    legs, mass, kind = zoo[0]
    assert (legs == "2", int(legs), legs.value, float(mass), int(mass)) == (True, 0, "2", 36.25, 36)
    assert (mass == 36.25, mass == "36.25", kind != "fish") == (True, True, True)
    assert kind in {"bird"}
    assert f"{mass:.1f} {mass} {kind:>5}" == "36.2 36.25  bird"
    assert (mass > 36, mass <= "36.25", kind < "bird", zoo[1][1] >= 0) == (True, True, False, False)
    assert ("bird" in zoo[0], "tea" in Table.from_baskets([["tea"]])[0]) == (True, True)
    assert [(v.is_special(), v.is_DC(), v.is_DK()) for v in zoo[1]] == [
        (True, True, False),
        (True, False, True),
        (True, False, True),
    ]


def test_a_row_is_a_view_and_an_instance_made_from_it_is_not():
    table = table_of(a=["x", "y"], n=[1, 2])
    row, kept = table[0], Instance(table[0])
    table[0]["a"], table[0][1] = "y", None
    assert (str(row), str(kept)) == ("['y', ?]", "['x', 1]")


@pytest.mark.parametrize("snapshot", [Table.copy, copy.copy, copy.deepcopy, Table, lambda t: t[:]])
def test_changes_never_cross_between_copies(snapshot):
    table, id = table_of(a=["x", "y"]), og.new_meta_id()
    table[1][0] = "x"
    other = snapshot(table)
    table[0][0] = "y"
    table.add_meta_attribute(id, 2)
    table.domain.add_meta(id, Continuous("w"))
    other[1][0] = "y"
    assert list(map(str, table)) == ["""['y'], {"w":2}""", """['x'], {"w":2}"""]
    assert list(map(str, other)) == ["['x']", "['y']"]
    assert "w" not in other.domain


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda row: pickle.loads(pickle.dumps(row))]
)
def test_a_copy_of_a_row_is_its_own(copied):
    table = table_of(a=["x", "y"])
    for row in (table[0], Instance(table[0])):
        copied(row)["a"] = "y"
        assert row == copied(row) == table_of(a=["x", "y"])[0]
    copy.copy(table.domain).add_meta(og.new_meta_id(), Continuous("w"))
    assert "w" not in table.domain


def test_a_column_can_be_compared_with_its_values():
    table = table_of(a=["x", "y", None, "z"], n=[1, 2, 3, None])
    a, n = table.column("a"), table.column("n")
    assert list(table[a == "y"]) == list(table[n == "2"]) == list(table[a == 1]) == [table[1]]
    assert (a[1:] != "y").tolist() == [False, True, True]
    assert np.isin(a, ["x", "z"]).tolist() == [True, False, False, True]
    assert (type(a + 1), repr(n[:1]), a.max(), "z" in a) == (np.ndarray, "array([1.])", 2, True)
    assert (pickle.loads(pickle.dumps(a)) == "x").sum() == 1


def test_items_can_be_added_to_a_basket_and_taken_out():
    table = Table.from_baskets([["a", "b"], [], ["b"]])
    before = table.copy()
    table[1]["a"], table[0]["b"] = 3, None
    assert [row.basket() for row in table] == [["a"], ["a"], ["b"]]
    assert [row.basket() for row in before] == [["a", "b"], [], ["b"]]
    np.testing.assert_array_equal(table.column("a"), [1, 3, np.nan])


def test_taking_rows_keeps_quantities_and_weights(tmp_path):
    (tmp_path / "a.basket").write_text("a=2, b\nc=5\nb=7, a\n")
    table = Table(tmp_path / "a.basket")
    table.weights = [1, 2, 3]
    for taken in (table[::-2], table[[2, 0]], Table([table[2], table[0]])):
        assert list(map(str, taken)) == [str(table[2]), str(table[0])]
        assert taken.weights.tolist() == [3, 1]
    assert len(table[np.array([True, False, True])]) == 2
    assert len(table[[]]) == 0


def test_a_table_from_separate_instances(zoo):
    baskets = Table.from_baskets([["a", "b"], [], ["b"]])
    for table in (zoo, baskets):
        assert list(map(str, Table([Instance(row) for row in table]))) == list(map(str, table))
    domain = Domain([Discrete("a", ["x", "y"])], Continuous("n"))
    assert str(Table([Instance(domain, [1, "2.5"])])[0]) == "['y', 2.5]"


def test_tables_pickle(zoo):
    assert list(map(str, pickle.loads(pickle.dumps(zoo)))) == list(map(str, zoo))


def test_the_notebook_display_is_short_and_keeps_text_as_text():
    table = Table.from_baskets([["<script>", *range(100)]] * 50)
    html = table._repr_html_()
    assert repr(table) == "<Table: 50 baskets, 101 items>"
    assert "<script>" not in html
    assert (html.count("&lt;script&gt;"), html.count("…")) == (10, 10)
    assert ">myope</td>" in Table("lenses")._repr_html_()


@pytest.mark.parametrize(
    ("call", "built_in", "words"),
    [
        (lambda t: t[24], IndexError, "24 rows"),
        (lambda t: t[False], TypeError, "mask"),
        (lambda t: t.column("age") == "yuong", ValueError, "'young'"),
        (lambda t: t.column("age") == "?", ValueError, "column < 0"),
        (lambda t: t[[True]], IndexError, "rows"),
        (lambda t: t["age"], TypeError, "column"),
        (lambda t: t.domain["tear rate"], KeyError, "tear_rate"),
        (lambda t: t.domain[-1], KeyError, "class_var"),
        (lambda t: t.domain[5], IndexError, "5 columns"),
        (lambda t: t.domain.meta_id("age"), KeyError, "ordinary"),
        (lambda t: t[0][-1], KeyError, "get_class"),
        (lambda t: t.column(-7), KeyError, "-7"),
        (lambda t: t[0].__setitem__("age", "yuong"), ValueError, "'young'"),
        (lambda t: t.add_meta_attribute(0), ValueError, "new_meta_id"),
        (lambda t: t.add_meta_attribute(-9, "heavy"), ValueError, "numbers"),
        (lambda t: int(Value(t.domain[0])), ValueError, "is_special"),
        (lambda t: Instance(t.domain, ["young"]), ValueError, "5 columns"),
        (lambda t: Table([t[0], Table("titanic")[0]]), ValueError, "Row 1"),
        (lambda t: Table.from_baskets(t), TypeError, "already instances"),
        (lambda t: Table.from_baskets(iter(t)), TypeError, "already instances"),
        (lambda t: Table(t, "age"), ValueError, "class_var"),
        (lambda t: Table.from_baskets([["a"]])[0].get_class(), ValueError, "no class"),
    ],
)
def test_mistakes(call, built_in, words):
    with pytest.raises(built_in, match=words) as caught:
        call(Table("lenses"))
    assert isinstance(caught.value, OrangishError)
