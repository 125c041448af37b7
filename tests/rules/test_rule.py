import math
import pickle

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import AssociationRule, Instance, OrangishError, Table
from tests.rules.building import ages, all_rules, binned_rules, counts_of, named

BASKETS = [["tea", "jam"], ["tea"], ["bun", "jam", "tea"], ["bun"]]


@pytest.fixture
def rule():
    return named(all_rules(BASKETS, examples=True), "jam -> tea")


def test_a_mined_rule(rule):
    assert (rule.left_items, rule.right_items, rule.nLeft, rule.n_right) == (
        ("jam",),
        ("tea",),
        1,
        1,
    )
    assert [(count, type(count)) for count in counts_of(rule)] == [(n, int) for n in (2, 3, 2, 4)]
    assert str(rule.left) == '[], {"jam":1.000}'
    assert (rule.matchLeft, rule.match_both, len(rule.examples)) == ([0, 2], [0, 2], 4)
    assert all_rules(BASKETS)[0].match_left is None


@pytest.mark.parametrize("name", ["n_applies_both", "nExamples", "support", "left", "colour"])
def test_a_mined_rule_is_read_only(rule, name):
    with pytest.raises(AttributeError):
        setattr(rule, name, 1)


def test_a_copy_is_equal_and_its_own(rule):
    copy = AssociationRule(rule)
    assert copy == rule == pickle.loads(pickle.dumps(rule))
    copy.nAppliesBoth = np.int32(1)
    assert (copy.confidence, rule.confidence, type(copy.n_applies_both)) == (0.5, 1, int)
    assert copy != rule
    assert hash(copy) == hash(rule)
    with pytest.raises(AttributeError, match="counts"):
        copy.lift = 2


def test_equality_ignores_how_items_are_numbered():
    rule = named(all_rules(BASKETS), "bun jam -> tea")
    assert rule in set(all_rules(BASKETS[::-1][:1] + BASKETS[:3]))


def test_sides_from_records():
    titanic = Table("titanic")
    for left in ({"sex": "male"}, pd.Series({"sex": "male"}), [titanic[0]["sex"]]):
        made = AssociationRule(left, {"survived": "no"})
        assert counts_of(og.AssociationRules([made]).evaluate(titanic)[0]) == (
            1731,
            1490,
            1364,
            2201,
        )
        assert (made.applies_left({"sex": "male"}), made.applies_left({"sex": "female"})) == (1, 0)
    assert str(AssociationRule({"kids": 2.0}, ["tea"])) == "kids=2 -> tea"


def test_counts_that_were_set_must_agree_before_they_are_used(rule):
    changed = AssociationRule(rule)
    changed.n_applies_both = 0
    for use in (lambda: changed.phi, lambda: og.AssociationRules([changed]).non_redundant()):
        with pytest.raises(OrangishError, match="No data gives"):
            use()
    changed.n_examples = 5
    assert changed.phi == -1
    assert AssociationRule(["a"], ["b"], 0.1 + 0.2, 0.7, 0, 1).support == 0


def test_support_and_confidence_alone(rule):
    bare = AssociationRule(rule.left, rule.right, 0.25, confidence=0.75)
    assert (bare.support, bare.confidence, math.isnan(bare.lift)) == (0.25, 0.75, True)
    assert bare == pickle.loads(pickle.dumps(bare)) != AssociationRule(rule.left, rule.right)
    bare.n_applies_left, bare.n_applies_right, bare.n_applies_both, bare.n_examples = 2, 3, 2, 4
    assert (bare, bare.support) == (rule, 0.5)


def test_sides_from_plain_instances():
    lenses = Table("lenses")
    left, right = Instance(lenses.domain), Instance(lenses.domain)
    left["tear_rate"], right["lenses"] = "reduced", "none"
    rule = AssociationRule(left, right, 12, 15, 12, 24)
    assert str(rule) == "tear_rate=reduced -> lenses=none"
    assert (rule.left[0].is_DC(), rule.right[0].is_DK()) == (True, True)
    assert AssociationRule(left, right, 0.5, 1).left[0].is_DK()
    assert sum(map(rule.applies_both, lenses)) == 12


def test_applies_to_labels_and_to_other_tables(rule):
    other = Table.from_baskets([["tea", "new"], ["jam"]])
    assert [rule.applies_left(row) for row in other] == [False, True]
    assert (rule.applies_right({"tea"}), rule.appliesBoth(["tea"])) == (True, False)
    with pytest.raises(TypeError, match="single item"):
        rule.applies_left("jam")


def test_rules_on_bins_match_raw_numbers_also_when_rebuilt():
    for rule in binned_rules():
        rebuilt = AssociationRule(rule.left, Instance(rule.right), *counts_of(rule))
        assert sum(map(rebuilt.applies_both, ages())) == rule.n_applies_both


@pytest.mark.parametrize(
    ("arguments", "named_arguments", "words"),
    [
        (("tea", "jam"), {}, "list of labels"),
        ((["tea"],), {}, "right must be"),
        ((["tea"], ["tea"]), {}, "both sides"),
        ((["tea"], ["jam"], 1, 2, 3), {}, "four counts"),
        ((["tea"], ["jam"], 1, 1, 1, 1, 1), {}, "four counts"),
        ((["tea"], ["jam"], 20, 4, 5, 10), {}, "Their order"),
        ((["tea"], ["jam"], 80, 80, 10, 100), {}, "No data gives"),
        ((["tea"], ["jam"], 0.8, 0.5), {}, "never the greater"),
        (({"sex": ["male"]}, ["jam"]), {}, "one value"),
        ((["tea"], ["jam"], 1, 1, -1, 1), {}, "n_applies_both must be"),
        ((["tea"], ["jam"], 1, 1, 1, "1"), {}, "n_examples must be"),
        ((["tea"], ["jam"], 30, 0.5), {}, "from 0 to 1"),
        ((["tea"], ["jam"], 0.5), {"support": 0.5}, "four counts"),
        ((["tea"], ["jam"]), {"n_example": 1}, "Did you mean 'n_examples'"),
    ],
)
def test_mistakes(arguments, named_arguments, words):
    with pytest.raises(OrangishError, match=words):
        AssociationRule(*arguments, **named_arguments)
