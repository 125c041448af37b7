from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish import OrangishError
from orangish.formats.python_lists import encode_lists


def decoded(baskets):
    offsets, codes, labels = encode_lists(baskets)
    return [[labels[code] for code in row] for row in np.split(codes, offsets[1:-1])]


LABELS = st.one_of(
    st.text("ab\0é", min_size=1, max_size=3),
    st.text("ab", min_size=7, max_size=18),
    st.integers(-2, 2),
    st.sampled_from([2**63, -(2**63), 2**70, 1.0, True, (1, 2), np.str_("a"), np.str_("a" * 9)]),
)


@given(st.lists(st.lists(LABELS), min_size=1))
def test_labels_compare_as_dict_keys(baskets):
    assert decoded(baskets) == [list(dict.fromkeys(basket)) for basket in baskets]
    in_order = list(dict.fromkeys(label for basket in baskets for label in basket))
    assert list(map(repr, encode_lists(baskets)[2])) == list(map(repr, in_order))


def test_buffers_grow():
    baskets = [[f"product {i + j}" for j in range(30)] + [i] for i in range(5000)]
    assert decoded(iter(baskets)) == decoded(baskets) == baskets


def test_padding_is_no_item_and_a_missing_basket_is_empty():
    padding = [None, "", float("nan"), np.float32("nan"), pd.NA, pd.NaT]
    assert decoded([["a", *padding], None, set(padding), [0]]) == [["a"], [], [], [0]]


def test_other_collections():
    baskets = [{"b", "c", "a"}, {2, "x"}, np.array([7, 5]), Counter("zzy"), iter("q")]
    assert decoded(baskets) == [["a", "b", "c"], [2, "x"], [7, 5], ["z", "y"], ["q"]]


@pytest.mark.parametrize(
    ("baskets", "words"),
    [
        ([["a"], "milk"], "Basket 1 is the text 'milk'"),
        ([1, 2], "Basket 0 is 1"),
        ([[["a"]]], "unhashable"),
        ([{"tea": 1, "jam": 0}], "mapping"),
        (7, "not int"),
    ],
)
def test_mistakes_are_named(baskets, words):
    with pytest.raises(OrangishError, match=words):
        encode_lists(baskets)


def test_a_label_may_empty_its_basket():
    class Meddler:
        def __hash__(self):
            basket.clear()
            return 1

    basket = [Meddler(), *map(str, range(100))]
    assert len(decoded([basket])[0]) == 1
