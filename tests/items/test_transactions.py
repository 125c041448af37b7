from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orangish.engine.lists import ItemLists
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import Vocabulary

ROWS = st.lists(st.dictionaries(st.integers(0, 4), st.integers(1, 9)), max_size=8)


def built(rows):
    quantities = np.array([n for row in rows for n in row.values()], float)
    weights = np.arange(len(rows)) + 1.0
    lists = ItemLists.of(map(list, rows))
    return Transactions(lists, Vocabulary("abcde"), {"weight": weights}, {"quantity": quantities})


def plain(transactions):
    quantities = iter(transactions.entry_columns["quantity"].tolist())
    rows = transactions.rows.tuples(transactions.vocabulary.labels)
    return [{label: next(quantities) for label in row} for row in rows]


@given(ROWS, st.lists(st.integers(-1, 2), min_size=5, max_size=5))
def test_items_that_become_one_add_up(rows, new_item):
    expected = [Counter() for _ in rows]
    for sums, row in zip(expected, rows, strict=True):
        for item, quantity in row.items():
            if new_item[item] >= 0:
                sums["xyz"[new_item[item]]] += quantity
    assert plain(built(rows).recoded(np.array(new_item), Vocabulary("xyz"))) == expected


@given(ROWS, st.data())
def test_taking_rows_takes_their_columns(rows, data):
    positions = data.draw(st.lists(st.sampled_from(range(len(rows))))) if rows else []
    taken = built(rows).take(np.array(positions, int))
    assert plain(taken) == [plain(built(rows))[row] for row in positions]
    assert taken.row_columns["weight"].tolist() == [row + 1 for row in positions]


@given(ROWS)
def test_oranges_order_changes_numbers_but_not_labels_or_ids(rows):
    ranked = built(rows).in_orange_order()
    assert plain(ranked) == plain(built(rows))
    ids = dict(zip(ranked.vocabulary.labels, ranked.vocabulary.ids, strict=True))
    assert list(ids.items()) == [("e", -6), ("d", -5), ("c", -4), ("b", -3), ("a", -2)]


@given(st.lists(st.lists(st.integers(-2, 5))))
def test_normalized_lists(lists):
    found = ItemLists.of(lists).normalized().tuples(range(6))
    assert found == [tuple(sorted({item for item in row if item >= 0})) for row in lists]
