import copy
import operator
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish import AssociationRule, AssociationRules, OrangishError
from tests.rules.building import all_rules, binned_rules, random_baskets

OURS = all_rules([*random_baskets(1, "abc"), ["a", "b", "c"]], notes=["A note."])
OTHERS = all_rules([["d", "c", "b"], *random_baskets(2, "dcb", rows=20)])
BY_HAND = AssociationRule(["z", "a"], ["b"], 3, 2, 1, 9)

indices = st.integers(-14, 14)
slices = st.slices(12)
one_rule = st.sampled_from([OURS[0], OURS[5], OTHERS[1], BY_HAND])
some_rules = st.sampled_from([OURS[:3], OTHERS[4:7], OTHERS[:1] + [BY_HAND], [BY_HAND], []])  # noqa: RUF005
edits = st.one_of(
    st.tuples(st.sampled_from(["append", "remove", "index", "count", "__contains__"]), one_rule),
    st.tuples(st.sampled_from(["insert", "__setitem__"]), indices, one_rule),
    st.tuples(st.sampled_from(["pop", "__delitem__", "__getitem__", "__mul__"]), indices),
    st.tuples(st.sampled_from(["__delitem__", "__getitem__"]), slices),
    st.tuples(st.just("__setitem__"), slices, some_rules),
    st.tuples(st.sampled_from(["extend", "__iadd__"]), some_rules),
    st.tuples(st.sampled_from(["reverse", "copy", "clear"])),
)


def outcome(rules, method, *arguments):
    try:
        return getattr(rules, method)(*arguments)
    except IndexError:
        return IndexError
    except ValueError:
        return ValueError


@given(st.lists(edits, max_size=8))
def test_any_edits_do_what_they_do_to_a_list(steps):
    rules, plain = OURS.copy(), list(OURS)
    for step in steps:
        assert outcome(rules, *step) == outcome(plain, *step)
        assert list(AssociationRules.from_arrays(rules.arrays)) == plain
    assert rules == plain == pickle.loads(pickle.dumps(rules))
    assert rules.measure("support").tolist() == [rule.support for rule in plain]
    assert rules.notes == ["A note."]


def test_masks_positions_and_filters():
    confident = [rule for rule in OURS if rule.confidence > 0.4]
    mask = OURS.measure("confidence") > 0.4
    assert 0 < len(confident) < len(OURS)
    assert OURS[mask] == OURS[mask.tolist()] == OURS[np.flatnonzero(mask)] == confident
    assert OURS.filter(lambda rule: rule.confidence > 0.4) == confident
    assert OURS[[-1, 0]] == [OURS[np.int8(-1)], OURS[0]]
    assert (OURS[[]], OURS.filter(), OURS.native()) == ([], OURS, list(OURS))
    assert (type(OURS[:2]), OURS[:2].notes) == (AssociationRules, ["A note."])


def test_copies_and_sums_are_lists_of_their_own():
    rules = OURS + [BY_HAND]  # noqa: RUF005
    for other in (copy.copy(rules), rules[:], AssociationRules(rules), [] + rules, 1 * rules):  # noqa: RUF005
        other.pop()
        other.notes.clear()
    assert (len(rules), rules.notes) == (len(OURS) + 1, ["A note."])
    rules += rules
    assert rules == [*OURS, BY_HAND] * 2


def test_a_rule_built_by_hand_stays_the_same_object():
    rule = AssociationRule(["a"], ["b"], 0.25, 0.75)
    rules = AssociationRules([rule])
    assert rules[0] is rule
    assert (rules.measure("confidence").tolist(), rules.index(rule)) == ([0.75], 0)
    assert rules.recommend(["a"]) == []
    rule.n_applies_left, rule.n_applies_right, rule.n_applies_both, rule.n_examples = 2, 1, 1, 9
    assert rules.recommend(["a"]) == [("b", 0.5, rule)]


def test_weighted_and_unweighted_rules_keep_their_own_measures():
    rules = OURS[:1] + all_rules([["a", "b"]], [0.5])[:1]
    assert np.isnan(rules.measure("fisher_p")).tolist() == [False, True]


def test_rules_binned_differently_are_listed_together_but_not_applied_together():
    rules = binned_rules(2) + binned_rules(3)
    assert len(rules.to_pandas()) == len(rules)
    with pytest.raises(OrangishError, match="different columns, bins or terms"):
        rules.recommend(["age=20"])


def test_sort_method():
    key = operator.attrgetter("confidence")
    rules = OURS.copy()
    rules.sort(key=key, reverse=True)
    assert rules == sorted(OURS, key=key, reverse=True)
    rules = OURS.copy()
    rules.sort(lambda one, other: key(one) - key(other))
    assert rules == sorted(OURS, key=key)
    rules.sort()
    assert (np.diff(rules.measure("support")) <= 0).all()


def test_measures_are_copies():
    OURS.measure("nAppliesBoth")[:] = 0
    assert OURS.measure("n_applies_both").all()
    assert OURS.measure("n_left").tolist() == [rule.n_left for rule in OURS]


def test_a_pickled_slice_leaves_other_rules_behind():
    assert len(pickle.loads(pickle.dumps(OURS[:1])).arrays.sides) == 2
    assert len(pickle.dumps((OURS * 1000 + OTHERS)[:1])) < 2 * len(pickle.dumps(OURS))


@pytest.mark.parametrize("rules", [OURS.copy(), OURS + OTHERS], ids=["mined", "edited"])
def test_removing_during_a_loop_skips_nothing(rules):
    for rule in rules:
        rules.remove(rule)
    assert rules == []


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda rules: rules[99], IndexError, "out of range"),
        (lambda rules: rules[[0, 99]], IndexError, "out of range"),
        (lambda rules: rules[[True]], IndexError, "mask has 1"),
        (lambda rules: rules["lift"], TypeError, "'lift'"),
        (lambda rules: rules.append("a -> b"), TypeError, "only AssociationRule"),
        (lambda rules: rules.extend([BY_HAND, None]), TypeError, "only AssociationRule"),
        (lambda rules: rules.filter([True]), TypeError, "mask"),
        (lambda rules: rules.sort("lift"), TypeError, r"sort\(rules"),
        (lambda rules: rules.measure("n_both"), ValueError, "n_applies_both"),
    ],
)
def test_mistakes_change_nothing(call, kind, words):
    rules = OURS.copy()
    with pytest.raises(kind, match=words) as caught:
        call(rules)
    assert isinstance(caught.value, OrangishError)
    assert rules == OURS
