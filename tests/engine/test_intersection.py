import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish.engine import segments
from orangish.engine.intersection import RowIndex
from orangish.engine.list_passes import transpose_lists
from orangish.engine.lists import ItemLists, offsets_of, ranked

SETS = st.lists(st.integers(0, 7), unique=True, max_size=3)


@pytest.mark.parametrize("spare_words", [0, 1000])
@given(st.integers(0, 99), st.lists(st.tuples(SETS, SETS), max_size=6))
def test_cells_count_each_units_rows(spare_words, seed, rules):
    rng = np.random.default_rng(seed)
    held = rng.random((int(rng.integers(400)), 8)) < [0.9, 0.8, 0.5, 0.5, 0.1, 0.01, 0.005, 0]
    money, units = rng.integers(9, size=held.shape), np.sort(rng.integers(30, size=len(held)))
    by_item = ItemLists.of(np.flatnonzero(own).tolist() for own in held.T)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segments, "_SPARE_WORDS", spare_words)
        index = RowIndex(by_item, units.astype(np.int32), money.T[held.T] * 1.0)
    lefts, rights = (ItemLists.of(rule[side] for rule in rules) for side in (0, 1))
    offsets, found_units, found = index.cells(lefts, rights, len(held) * len(rules))
    for (left, right), cells in zip(rules, map(slice, offsets, offsets[1:]), strict=True):
        has_left, has_right = (held[:, side].all(axis=1) for side in (left, right))
        both = has_left & has_right
        sums = has_left, has_right * bool(right), both, both * money[:, left + right].sum(axis=1)
        assert found_units[cells].tolist() == sorted(set(units[has_left]))
        assert found[:, cells].tolist() == [
            [each[units == unit].sum() for unit in found_units[cells]] for each in sums
        ]


@given(st.lists(SETS), st.sets(st.integers(0, 7)), st.randoms())
def test_some_items_are_transposed_in_any_order(rows, wanted, random):
    lists, order = ItemLists.of(rows), random.sample(range(len(rows)), len(rows))
    starts = offsets_of(lists.item_counts(8) * np.isin(range(8), list(wanted)))
    amounts = 10.0 * lists.owners() + lists.items
    ranks, own = transpose_lists(
        lists.offsets, lists.items, starts, np.array(order, np.int64), amounts
    )
    assert list(zip(ranks, own, strict=True)) == [
        (rank, 10 * row + item)
        for item in sorted(wanted)
        for rank, row in enumerate(order)
        if item in rows[row]
    ]


@given(st.lists(st.integers(-5, 9)) | st.lists(st.integers(-(10**12), 10**12)))
def test_ranked_is_numpys_unique(numbers):
    expected = np.unique(np.array(numbers, np.int64), return_inverse=True)
    assert all(map(np.array_equal, ranked(np.array(numbers, np.int64)), expected))
