import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish import AssociationRule, AssociationRules
from orangish.engine.lists import ItemLists
from orangish.engine.rules import matching
from orangish.engine.rules.generation import distinct_numbers
from orangish.engine.rules.matching import ABSENT, RuleIndex, Trie
from orangish.engine.running import Runner
from orangish.rules.analysis.redundancy import redundant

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


@given(st.lists(sides, min_size=1))
def test_equal_lists_end_at_one_node(lists):
    for ends in (Trie.of(ItemLists.of(lists), 6).ends, distinct_numbers(ItemLists.of(lists))):
        assert (ends == ends[0]).tolist() == [items == lists[0] for items in lists]


@given(
    st.lists(
        st.tuples(sides, st.integers(6, 7), st.sampled_from([1.0, 2.0, 3.0, np.nan])), max_size=40
    )
)
def test_redundant(entries):
    rules = AssociationRules(
        AssociationRule(left, [right], 2, 2, 1, 9) for left, right, _ in entries
    )
    merits = np.array([merit for _, _, merit in entries])
    assert redundant(rules.arrays, merits, Runner(2)).tolist() == [
        any(set(i) < set(items) and r == right and m >= merit for i, r, m in entries)
        for items, right, merit in entries
    ]


@given(st.lists(st.tuples(sides, st.integers(0, 9))), st.lists(sides), st.integers(0, 4))
def test_best(rules, baskets, n):
    assert_best([left for left, _ in rules], [right for _, right in rules], baskets, n, 10)


@pytest.mark.parametrize("n", [1, 5, 60])
@pytest.mark.parametrize("fewest_for_own_tree", [1, 12, 2000])
def test_best_with_wide_nodes_and_many_baskets(n, fewest_for_own_tree, monkeypatch):
    monkeypatch.setattr(matching, "_FEWEST_RULES_FOR_OWN_TREE", fewest_for_own_tree)
    rng = np.random.default_rng(n)
    lefts = [sorted(rng.permutation(60)[: rng.integers(1, 3)].tolist()) for _ in range(600)]
    baskets = [rng.permutation(60)[: rng.integers(12)].tolist() for _ in range(200)]
    assert_best(lefts, rng.integers(0, 60, 600).tolist(), baskets, n, 60)
