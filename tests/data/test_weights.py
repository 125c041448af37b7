from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import orangish as og
from orangish.data.encoding import transactions_of
from orangish.items.weights import scaled
from tests.data.tables import labelled, table_of


def weights_of(table, weight_id=None):
    mined = transactions_of(table.store, "auto", weight_id)
    return None if mined.weights is None else mined.scale.unscaled(mined.weights).tolist()


@given(st.lists(st.integers(0, 10**9), min_size=1).filter(any), st.integers(0, 12))
def test_decimals_are_scaled_exactly(digits, places):
    counts, scale = scaled(np.array(digits) / 10**places)
    exact = [Fraction(number, 10**places) for number in digits]
    assert [Fraction(count) / Fraction(scale.factor) for count in counts.tolist()] == exact


@given(st.lists(st.just(0.0) | st.floats(1e-70, 1e70), min_size=1).filter(any))
def test_any_weights_keep_their_proportions_and_signs(weights):
    counts, scale = scaled(np.array(weights))
    assert sum(counts.tolist()) < 2**53
    assert (counts > 0).tolist() == [weight > 0 for weight in weights]
    assert scale.unscaled(counts) == pytest.approx(weights, rel=0, abs=sum(weights) * 2**-50)


def test_weights_by_id_name_descriptor_or_default():
    table, id = og.Table.from_baskets([["a"], ["b"]], weights=iter([3, 4])), og.new_meta_id()
    table.add_meta_attribute(id, 0.5)
    table[1][id] = 2
    assert weights_of(table, id) == [0.5, 2]
    table.domain.add_meta(id, weight := og.feature.Continuous("w"))
    assert weights_of(table, "w") == weights_of(table, weight) == [0.5, 2]
    assert (weights_of(table), weights_of(table, 0)) == ([3, 4], None)


def test_a_meta_column_of_digits_gives_its_numbers():
    assert weights_of(table_of(a=["x", "y"], w=["7", "2"], metas=["w"]), "w") == [7, 2]


def test_a_weight_in_a_basket_is_no_item(tmp_path):
    (tmp_path / "a.basket").write_text("a, w=2\nw=0.5, b\n")
    mined = transactions_of(og.Table(tmp_path / "a.basket").store, "presence", "w")
    assert labelled(mined.rows, mined.vocabulary) == [{"a"}, {"b"}]
    assert mined.scale.unscaled(mined.weights).tolist() == [2, 0.5]


def test_the_callers_array_is_not_shared():
    weights = np.ones(1)
    table = og.Table.from_baskets([["a"]], weights)
    weights[0] = -1
    assert table.weights.tolist() == [1]
    assert not table[:].weights.flags.writeable


@pytest.mark.parametrize(
    ("weight_id", "words"),
    [
        ([1, -1], "row 1 is -1"),
        ([1, np.inf], "row 1 is inf"),
        ([None, 1], "row 0 is missing"),
        (np.ma.array([1, 1], mask=[False, True]), "row 1 is missing"),
        ("w", "row 1 is missing"),
        ([1], "2 rows"),
        ([0, 0], "positive"),
        ([1e308, 1e308], "Rescale"),
        ([1e-320, 1e-320], "Rescale"),
        (["a", "b"], "number"),
        ({0: 1, 1: 1}, "number"),
        (0.3, "by name"),
        ("nope", "nope"),
        ("a", "ordinary column"),
        (-99, "no such id"),
    ],
)
def test_bad_weights(weight_id, words):
    with pytest.raises(og.OrangishError, match=words):
        og.AssociationRulesInducer(table_of(a=["x", "y"], w=[1, None], metas=["w"]), weight_id)
