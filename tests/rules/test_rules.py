import math
from fractions import Fraction

import pytest

from orangish import AssociationRule, AssociationRules, OrangishError, Table
from tests.rules.building import ages, all_rules, binned_rules, counts_of, named, random_baskets


def slow_ranking(rules, by):
    sign = 1 if by == "fisher_p" else -1
    known = [rule for rule in rules if not math.isnan(getattr(rule, by))]
    unknown = [rule for rule in rules if math.isnan(getattr(rule, by))]
    return sorted(known, key=lambda rule: sign * getattr(rule, by)) + unknown


@pytest.mark.parametrize("by", ["lift", "fisher_p", "conviction", "phi", "n_left"])
def test_top(by):
    rules = all_rules([["always", *basket] for basket in random_baskets(3, "abc")])
    for n in (0, 1, 7, len(rules) - 1, len(rules) + 1):
        assert rules.top(n, by) == slow_ranking(rules, by)[:n]
    assert rules.top(9, ["support", by]) == slow_ranking(slow_ranking(rules, by), "support")[:9]


@pytest.mark.parametrize("weight", [None, 0.1])
@pytest.mark.parametrize("seed", range(4))
def test_non_redundant(seed, weight):
    baskets = random_baskets(seed)
    chosen = slice(None, None, seed + 1)  # a general rule counts only if it is in the list
    exact = [
        (set(r.left_items), r.right_items, Fraction(r.n_applies_both, r.n_applies_left))
        for r in all_rules(baskets)[chosen]
    ]
    kept = [
        not any(other[1] == right and other[0] < left and other[2] >= sure for other in exact)
        for left, right, sure in exact
    ]
    rules = all_rules(baskets, weight and [weight] * len(baskets))[chosen]
    assert rules.non_redundant() == rules[kept]
    assert (rules + rules).non_redundant() == rules[kept] * 2


@pytest.mark.parametrize("weighted", [False, True])
def test_evaluate(weighted):
    rules = all_rules(random_baskets(1), examples=True)
    later = [set(basket) for basket in random_baskets(2, "xdcba", rows=70)]
    weights = [row / 4 if weighted else 1 for row in range(len(later))]

    def count(items):
        return sum(w for basket, w in zip(later, weights, strict=True) if basket >= set(items))

    found = rules.evaluate(Table.from_baskets(later, weights if weighted else None))
    assert list(map(str, found)) == list(map(str, rules))
    for rule in found:
        sides = rule.left_items, rule.right_items, rule.left_items + rule.right_items, ()
        assert counts_of(rule) == tuple(map(count, sides))
    assert {type(count) for count in counts_of(found[0])} == {float if weighted else int}
    assert found[0].examples is None
    assert found.notes == ["The data lacks 1 of the rules' 5 items, such as 'e'."]


def test_evaluate_bins_raw_numbers():
    assert binned_rules().evaluate(ages()) == binned_rules()


def test_evaluate_on_other_labels():
    with pytest.raises(OrangishError, match=r"like 7, and the data has items like '7'"):
        all_rules([[7, 8]]).evaluate([["7", "8"]])
    with pytest.raises(OrangishError, match="no items"):
        all_rules([[7, 8]]).evaluate([[]])


@pytest.mark.parametrize("by", ["confidence", "fisher_p", "conviction"])
@pytest.mark.parametrize("n", [0, 2, 10**12])
def test_recommend(by, n):
    rules = all_rules(random_baskets(5, "abcdef"), max_size=3)
    usable = [rule for rule in slow_ranking(rules, by) if rule.n_right == 1 and rule.lift > 1]
    baskets = [*random_baskets(6, "abcdefxy"), []]
    expected = []
    for basket in baskets:
        best = {}
        for rule in usable:
            (item,) = rule.right_items
            if set(rule.left_items) <= set(basket) and item not in basket:
                best.setdefault(item, (item, getattr(rule, by), rule))
        expected.append(list(best.values())[:n])
    assert rules.recommend_many(baskets, n, by) == expected
    assert rules.recommend_many([], n, by) == []
    assert [rules.recommend(basket, n, by) for basket in baskets] == expected


def test_recommend_follows_edits():
    rules = all_rules([["gin", "tonic"], ["bag"]])
    assert rules.recommend(["gin"])[0].item == "tonic"
    rules.remove(named(rules, "gin -> tonic"))
    assert rules.recommend(["gin"]) == []


def test_independent_items_are_not_recommended_under_decimal_weights():
    for weight in (0.1, 0.3, 0.7, 1.1):
        baskets = [["a", "b"], *[["a"]] * 2, *[["b"]] * 3, *[[]] * 6]
        assert all_rules(baskets, [weight] * 12).recommend(["a"]) == []


def test_to_pandas():
    rules = all_rules([[1, "1"], [1]])
    frame = rules.to_pandas(["lift", "fisher_p"])
    assert list(frame)[:5] == ["antecedents", "consequents", "lift", "fisher_p", "n_applies_left"]
    assert frame.iloc[0].tolist() == [frozenset(["1"]), frozenset([1]), 1, 1, 1, 2, 1, 2]
    frame.loc[0, "n_applies_left"] = 9
    assert rules[0].n_applies_left == 1


def test_displays():
    rules = all_rules([["<b>", "a\x1b"]], notes=["<i>"])
    assert str(rules[:1] * 2) == "<a\x1b -> <b>, a\x1b -> <b>>"
    assert repr(rules[:1]).splitlines() == [
        "support  confidence   lift  rule",
        "  1.000       1.000  1.000  a\\x1b -> <b>",
        "1 rule",
        "<i>",
    ]
    many = rules * 600
    assert str(many).endswith(", and 200 more>")
    page = many._repr_html_()
    assert (page.count("<tr>"), "<b>" in page, "<i>" in page) == (11, False, False)
    assert "1,200 rules; the first 10 are shown" in page


@pytest.mark.parametrize("rules", [AssociationRules(), all_rules([["a"]])], ids=["new", "mined"])
def test_no_rules(rules):
    assert rules.top(3) == rules.non_redundant() == rules.evaluate([["b"]]) == []
    assert (rules.recommend(["a"]), rules.recommend_many([["a"]])) == ([], [[]])
    assert (str(rules), repr(rules), len(rules.to_pandas())) == ("<>", "0 rules", 0)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda rules: rules.top(-1), "0 or more"),
        (lambda rules: rules.top("lift"), "whole number"),
        (lambda rules: rules.top(1, by=[]), "at least one"),
        (lambda rules: rules.top(1, by="lfit"), "Did you mean 'lift'"),
        (lambda rules: rules.recommend("gin"), r"\['gin'\]"),
        (lambda rules: rules.recommend(["gin"], by=None), "no measure None"),
        (lambda rules: rules.recommend_many(["gin", "tonic"]), "basket"),
    ],
)
def test_mistakes(call, words):
    with pytest.raises(OrangishError, match=words):
        call(AssociationRules([AssociationRule(["gin"], ["tonic"], 1, 1, 1, 2)]))
