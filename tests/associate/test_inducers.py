import pickle
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import orangish as og
from orangish.engine.itemsets.query import least_count
from orangish.engine.rules import generation
from tests.oracle import count_all, random_rows, splits

Sparse, Dense = og.AssociationRulesSparseInducer, og.AssociationRulesInducer


def plain(rules):
    return [
        (r.left_items, r.right_items, r.n_applies_left, r.n_applies_right, r.n_applies_both)
        for r in rules
    ]


def baskets_in_id_order(seed, n_rows, n_items):
    """With every item in the first basket, descending, Orange's order is that of the labels."""
    return [list(reversed(range(n_items))), *random_rows(seed, n_rows, n_items)]


SIZES = st.none() | st.integers(1, 4)
ITEMS = st.none() | st.sets(st.integers(0, 6), max_size=5)
FEW_ITEMS = st.sets(st.integers(0, 6), max_size=2)


@settings(max_examples=250)
@given(
    seed=st.integers(0, 10**6),
    confidence=st.sampled_from([0, 0.5, 0.8, 1]),
    options=st.fixed_dictionaries(
        {},
        optional={
            "min_size": st.integers(1, 4),
            "max_size": st.integers(4, 6),
            "max_left": SIZES,
            "max_right": SIZES,
            "left_from": ITEMS,
            "right_from": ITEMS,
            "containing": FEW_ITEMS,
            "excluding": FEW_ITEMS,
            "thresholds": st.just({"lift": 1.125}),
        },
    ),
)
def test_rules_and_their_order_under_any_constraints(seed, confidence, options):
    baskets = baskets_in_id_order(seed, seed % 20, 7)
    weights = [random.Random(seed + i).randint(0, 3) for i in range(len(baskets))]
    weights = weights if seed % 2 and any(weights) else None
    total, min_count = sum(weights) if weights else len(baskets), 1 + seed % 3
    frequent = {s: n for s, n in count_all(baskets, weights).items() if n >= min_count}

    def within(side, allowed, most):
        return (allowed is None or set(side) <= allowed) and len(side) <= (most or 7)

    expected = [
        (left, right, n_left, n_right, both)
        for left, right, n_left, n_right, both in splits(frequent, confidence)
        if within(left, options.get("left_from"), options.get("max_left"))
        and within(right, options.get("right_from"), options.get("max_right"))
        and options.get("min_size", 0) <= len(left + right) <= options.get("max_size", 7)
        and options.get("containing", set()) <= set(left + right)
        and options.get("excluding", set()).isdisjoint(left + right)
        and ("thresholds" not in options or 8 * both * total >= 9 * n_left * n_right)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(generation, "_ITEMSETS_PER_BATCH", 9)
        rules = Sparse(baskets, weights, min_count=min_count, confidence=confidence, **options)
    assert plain(rules) == expected


@pytest.mark.parametrize("n_rows", [5, 63, 64, 65, 130])
@pytest.mark.parametrize("classification_rules", [False, True])
def test_tables_with_unknown_cells(tmp_path, monkeypatch, n_rows, classification_rules):
    monkeypatch.setattr(generation, "_RULES_PER_SORT", 5)
    rng = random.Random(n_rows)
    cells = [rng.choices("xy?", [5, 3, 1], k=4) for _ in range(n_rows)]
    header = [list("abcd"), ["x y"] * 4, ["", "", "", "class"]]
    (tmp_path / "t.tab").write_text("\n".join(map("\t".join, header + cells)))
    rows = [[f"{c}={v}" for c, v in zip("abcd", row, strict=True) if v != "?"] for row in cells]
    if classification_rules:
        rows = [row for row in rows if row and row[-1][0] == "d"]
    frequent = {s: n for s, n in count_all(rows).items() if n / len(rows) >= 0.1}
    expected = list(splits(frequent, 0.5))
    if classification_rules:
        expected = [rule for rule in expected if rule[1] in [("d=x",), ("d=y",)]]
    else:
        expected.sort(key=lambda r: (len(r[0] + r[1]), sorted(r[0] + r[1]), len(r[1]), r[1]))
    table = og.Table(tmp_path / "t.tab")
    rules = Dense(table, support=0.1, classification_rules=classification_rules)
    assert plain(rules) == expected
    assert {rule.n_examples for rule in rules} == {len(rows)}


@given(st.integers(1, 2**53 - 1), st.floats(0, 1))
def test_least_count(total, support):
    count = least_count(support, total, total)
    assert count / total >= support
    assert count == 1 or (count - 1) / total < support


def test_values_on_a_threshold_meet_it():
    assert len(Sparse([["a", "b"]] * 7 + [[]] * 93, support=0.07)) == 2
    assert len(Sparse([["a", "b"]] * 4 + [["a"], ["b"]], confidence=0.8)) == 2
    weighted = [["a", "b"], ["a", "b"], ["c"]], [0.1, 0.2, 0.3]
    assert len(Sparse(*weighted, support=0.5, thresholds={"lift": 2})) == 2
    assert len(Sparse(*weighted, min_count=0.3, thresholds={"laplace": 0.565})) == 2
    assert len(Sparse(*weighted, min_count=0.3, thresholds={"laplace": 0.566})) == 0


@pytest.mark.parametrize("baskets", [[], [[]], [["a"]], [["a"], ["b"]]])
def test_nothing_to_find_is_no_error(baskets):
    assert len(Sparse(baskets, support=0)) == 0
    for kind in ("frequent", "closed", "maximal", "generators"):
        assert len(Sparse(min_count=2).get_itemsets(baskets, kind=kind)) == 0


def test_containing_a_column_means_any_of_its_values():
    lenses = og.Table("lenses")
    every = Dense(support=0.1).get_itemsets(lenses).labels()

    def labels(*containing):
        return Dense(support=0.1, containing=containing).get_itemsets(lenses).labels()

    assert labels("age") == [s for s in every if s[0].startswith("age=")]
    assert labels("age", "age=young") == [s for s in every if s[0] == "age=young"]


@pytest.mark.parametrize(
    ("options", "n_rules"),
    [
        ({"max_size": 2}, 200 * 199),
        ({"max_left": 1, "right_from": [0]}, 199),
        ({"left_from": [0, 1], "right_from": [2, 3]}, 9),
        ({"min_size": 200, "max_right": 1}, 200),
        ({"containing": range(199), "max_left": 1}, 199 + 200),
        ({"excluding": range(3, 200)}, 12),
    ],
)
def test_constraints_rescue_an_explosion(options, n_rules):
    assert len(Sparse([range(200)] * 2, **options)) == n_rules


def test_a_rare_right_side_is_found_without_the_common_itemsets():
    baskets = [[item for item in range(60) if item != row] for row in range(60)]
    baskets += [[1, 2, "rare"]] * 2
    rules = Sparse(baskets, min_count=2, right_from=["rare"], result_limit=100)
    assert [(r.left_items, r.n_applies_left) for r in rules] == [
        ((2,), 61),
        ((2, 1), 60),
        ((1,), 61),
    ]


def test_too_many_results_are_refused_with_advice():
    with pytest.raises(og.TooManyResults, match=r"itemsets .* support \(now 0.3\).* max_size"):
        Sparse([range(60)] * 2)
    with pytest.raises(og.TooManyResults, match=r"rules than result_limit=49\. .*min_count"):
        Sparse([range(4)] * 2, min_count=1, result_limit=49)
    with pytest.raises(og.TooManyResults, match=r"over 2,000 items.*max_item_sets"):
        Sparse(min_size=2500).get_itemsets([range(2500)])
    with pytest.raises(og.TooManyResults, match="Raising confidence helps too"):
        Sparse([range(4)] * 2, max_right=1, result_limit=20)
    assert len(Sparse([range(4)] * 2, result_limit=50)) == 50


def test_max_item_sets_needs_no_support_and_warns_at_the_callers_line():
    baskets = [range(200)] * 2 + [[0, 1]]
    with pytest.warns(og.OrangishWarning, match="5 most frequent") as caught:
        itemsets = Sparse(support=0, max_item_sets=5).get_itemsets(baskets)
    with pytest.warns(og.OrangishWarning) as caught_again:
        rules = Sparse(baskets, support=0, max_item_sets=5)
    assert itemsets.labels() == [(199,), (198,), (1,), (1, 0), (0,)]
    assert str(rules) == "<1 -> 0, 0 -> 1>"
    assert caught[0].filename == caught_again[0].filename == __file__
    assert len(Sparse(max_item_sets=3).get_itemsets([["a", "b"]])) == 3


def test_max_item_sets_among_more_ties_than_the_limit():
    with pytest.warns(og.OrangishWarning):
        itemsets = Sparse(max_item_sets=11_002).get_itemsets([range(11_000)])
    assert itemsets[:4].labels() == [(10_999,), (10_999, 10_998), (10_999, 10_997), (10_998,)]
    assert len(itemsets) == 11_002


def test_options_are_attributes():
    inducer = Dense(storeExamples=1, support=Fraction(1, 2))
    inducer.classificationRules = True
    copy = pickle.loads(pickle.dumps(inducer))
    assert repr(copy) == (
        "AssociationRulesInducer(store_examples=True, support=0.5, classification_rules=True)"
    )
    assert (copy.confidence, Sparse().confidence) == (0.5, 0)
    assert str(copy(og.Table("lenses"))) == "<tear_rate=reduced -> lenses=none>"
    with pytest.raises(og.OrangishError, match="Did you mean 'support'"):
        inducer.suport = 0.1
    with pytest.raises(og.OrangishError, match="from 0 to 1"):
        inducer.support = 2


@pytest.mark.parametrize(
    ("options", "built_in", "words"),
    [
        ({"support": 10}, ValueError, r"give 0\.1.*min_count=10"),
        ({"support": "0.1"}, TypeError, "must be a number"),
        ({"support": float("nan")}, ValueError, "NaN"),
        ({"confidence": 80}, ValueError, r"give 0\.8"),
        ({"min_count": -1}, ValueError, "min_count"),
        ({"max_size": 0}, ValueError, "max_size"),
        ({"max_left": 1.5}, ValueError, "whole number"),
        ({"min_size": 3, "max_size": 2}, ValueError, "above max_size"),
        ({"store_examples": "no"}, TypeError, "True or False"),
        ({"min_support": 0.1}, TypeError, "Did you mean 'support'"),
        ({"classification_rules": True}, TypeError, "no option"),
        ({"excluding": ["tonik"]}, ValueError, "Did you mean 'tonic'"),
        ({"containing": [["gin"]]}, TypeError, "flat list"),
        ({"thresholds": {"lyft": 1}}, ValueError, "Did you mean 'lift'"),
        ({"thresholds": 1.2}, TypeError, "dict"),
    ],
)
def test_mistakes_are_named(options, built_in, words):
    with pytest.raises(built_in, match=words) as caught:
        Sparse([["gin", "tonic"]], **options)
    assert isinstance(caught.value, og.OrangishError)


def test_a_lone_label_is_not_its_letters():
    assert str(Sparse([["gin", "tonic"]], right_from="gin")) == "<tonic -> gin>"
