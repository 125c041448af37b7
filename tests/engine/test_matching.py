import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish.engine.lists import ItemLists
from orangish.engine.rules.matching import ABSENT, RuleIndex, Trie, dominated
from orangish.engine.running import Runner

sides = st.lists(st.integers(0, 5), unique=True, max_size=4).map(sorted)


def slow_best(lefts, rights, basket, n):
    best = {}
    for rule, (left, right) in enumerate(zip(lefts, rights, strict=True)):
        if set(left) <= set(basket) and right not in basket:
            best.setdefault(right, rule)
    return [*best.values(), *[ABSENT] * n][:n]


def assert_best(lefts, rights, baskets, n, n_items):
    index = RuleIndex(ItemLists.of(lefts), np.array(rights, np.int32), n_items)
    found = index.best(ItemLists.of(baskets), n, Runner(2))
    assert found.tolist() == [slow_best(lefts, rights, basket, n) for basket in baskets]


@given(st.lists(sides, min_size=1).filter(any), sides)
def test_a_path_exists_for_prefixes_only(lists, wanted):
    tree = Trie.of(ItemLists.of(lists), 6)
    node = np.array([0])
    for item in wanted:
        node = tree.children(node, np.array([item]))
    assert (node[0] != ABSENT) == any(items[: len(wanted)] == wanted for items in lists)
    assert (tree.ends == node).tolist() == [items == wanted for items in lists]


@given(st.lists(st.tuples(sides, st.integers(0, 2), st.sampled_from([1.0, 2.0, 3.0, np.nan]))))
def test_dominated(entries):
    lists = ItemLists.of(items for items, _, _ in entries)
    groups = np.array([group for _, group, _ in entries], int)
    costs = np.array([cost for _, _, cost in entries])
    assert dominated(lists, 6, groups, costs, costs, Runner(2)).tolist() == [
        any(set(i) < set(items) and g == group and c <= cost for i, g, c in entries)
        for items, group, cost in entries
    ]


@given(st.lists(st.tuples(sides, st.integers(0, 9))), st.lists(sides), st.integers(0, 4))
def test_best(rules, baskets, n):
    assert_best([left for left, _ in rules], [right for _, right in rules], baskets, n, 10)


@pytest.mark.parametrize("n", [1, 5, 60])
def test_best_with_wide_nodes_and_many_baskets(n):
    rng = np.random.default_rng(n)
    lefts = [sorted(rng.permutation(60)[: rng.integers(1, 3)].tolist()) for _ in range(600)]
    baskets = [rng.permutation(60)[: rng.integers(12)].tolist() for _ in range(200)]
    assert_best(lefts, rng.integers(0, 60, 600).tolist(), baskets, n, 60)
