import math
import random

import pytest

import orangish as og
from orangish import SignificantRulesInducer
from orangish.engine.significance.best import SCORES
from tests.engine.significance import oracle

PAIRS = [["a", "b"]] * 30 + [["c", "d"]] * 30 + [["a"], ["e"]] * 3


def listed(rules):
    return [
        (
            frozenset(rule.left_items),
            *rule.right_items,
            (rule.n_applies_left, rule.n_applies_right, rule.n_applies_both, rule.n_examples),
        )
        for rule in rules
    ]


def ascending_labels(rows):
    return list(dict.fromkeys(item for row in rows for item in sorted(row)))[::-1]


def assert_best_of(found, data, labels, order, **options):
    for by in SCORES:
        for k in (None, 1, 2, 5):
            for one_per_itemset in (False, True):
                ranking = {"by": by, "k": k, "one_per_itemset": one_per_itemset}
                rules = SignificantRulesInducer(data, threads=1 + (k == 2), **ranking, **options)
                assert listed(rules) == oracle.best(found, labels, order, **ranking)


@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_baskets_against_brute_force(seed, stratify):
    rows = oracle.linked_rows(seed)
    options = {"stratify": stratify, "alpha": (0.05, 1)[seed % 2], "max_left": 2 + seed % 3}
    found = oracle.significant(rows, **options)
    assert_best_of(found, og.Table.from_baskets(rows), ascending_labels(rows), "sparse", **options)


@pytest.mark.parametrize("stratify", [True, False])
def test_long_left_sides_with_no_shorter_rule(stratify):
    rng = random.Random(0)
    rows = [{item for item in range(6) if rng.random() < 0.5} for _ in range(700)]
    rows = [row | {"all four"} if row >= {0, 1, 2, 3} else row for row in rows]
    rows = [frozenset(map(str, row)) for row in rows]
    found = oracle.significant(rows, stratify, max_left=5, rights=["all four"])
    rules = SignificantRulesInducer(rows, max_left=5, stratify=stratify, right_from="all four")
    assert listed(rules) == oracle.best(found, ascending_labels(rows))
    assert rules[0].n_left == 4


@pytest.mark.parametrize("seed", range(12))
def test_constraints_against_brute_force(seed):
    rng, rows = random.Random(seed), oracle.linked_rows(100 + seed, n_items=8)
    labels = ascending_labels(rows)
    rights, excluded = rng.sample(labels, 5), rng.sample(labels, seed % 3)
    min_count = rng.choice([0, 7.5, 25])
    kept = [row.difference(excluded) for row in rows]
    found = oracle.significant(kept, alpha=0.5, rights=rights, min_count=min_count)
    options = {"right_from": rights, "excluding": excluded, "min_count": min_count}
    assert_best_of(found, og.Table.from_baskets(rows), labels, "sparse", alpha=0.5, **options)


def write_table(path, cells):
    names = [f"c{column}" for column in range(len(cells[0]))]
    header = [names, ["d"] * len(names), [""] * (len(names) - 1) + ["class"]]
    path.write_text("".join("\t".join(line) + "\n" for line in header + cells))
    return og.Table(path)


@pytest.mark.parametrize("classification_rules", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_tables_against_brute_force(seed, classification_rules, tmp_path):
    rng, unknown = random.Random(seed), (0, 0.03, 0.25)[seed % 3]
    cells = []
    for _ in range(150):
        a, b, c = rng.choices("uv", k=3)
        line = [a, b, c, a, "uv"[a == b == "u"] if rng.random() < 0.95 else "w"]
        cells.append(["?" if rng.random() < unknown else cell for cell in line])
    table = write_table(tmp_path / "table.tab", cells)
    labels = [f"{column.name}={value}" for column in table.domain for value in column.values]
    rows = [
        frozenset(f"c{column}={cell}" for column, cell in enumerate(line) if cell != "?")
        for line in cells
        if line[-1] != "?" or not classification_rules
    ]
    rights = [label for label in labels if label.startswith("c4=") or not classification_rules]
    found = oracle.significant(rows, rights=rights)
    assert found
    order = "classification" if classification_rules else "dense"
    assert_best_of(found, table, labels, order, classification_rules=classification_rules)


def test_a_table_of_zeros_and_ones_is_read_as_baskets(tmp_path):
    cells = [["1", "1", "0"]] * 30 + [["0", "0", "1"]] * 30
    rules = SignificantRulesInducer(write_table(tmp_path / "table.tab", cells))
    assert list(map(str, rules)) == ["c0 -> c1", "c1 -> c0"]


def test_ties_beyond_one_batch_do_not_depend_on_threads():
    rows = [frozenset(range(25))] * 40 + [frozenset([25])] * 40
    expected = oracle.best(oracle.significant(rows, False, max_left=1), ascending_labels(rows))
    for threads in (1, 2, 7):
        assert listed(SignificantRulesInducer(rows, stratify=False, threads=threads)) == expected


def test_a_p_value_equal_to_the_critical_value_passes():
    baskets = [["a", "b"]] * 3 + [["c"]] * 7  # p = 1 / C(10, 3) = 0.05 / (3 * 2)
    options = {"max_left": 1, "stratify": False}
    assert len(SignificantRulesInducer(baskets, **options)) == 2
    assert len(SignificantRulesInducer(baskets, alpha=0.049999, **options)) == 0


def test_p_values_and_critical_values_that_underflow():
    baskets = [["a", "b"]] * 2000 + [["c"]] * 2000
    options = {"alpha": 5e-324, "max_left": 10**400, "stratify": False}
    assert len(SignificantRulesInducer(baskets, **options)) == 2
    assert len(SignificantRulesInducer(baskets[1500:2500], **options)) == 0


def test_big_baskets_link_nothing():
    rng = random.Random(1)
    baskets = [rng.sample(range(30), rng.choice([2, 3, 14, 15])) for _ in range(1500)]
    assert len(SignificantRulesInducer(baskets)) == 0
    assert len(SignificantRulesInducer(baskets, stratify=False)) == 100


def test_notes_name_the_test():
    varied = [*PAIRS, *[list("abcde")] * 9]
    assert "Mantel" in SignificantRulesInducer(varied).notes[0]
    assert "Fisher" in SignificantRulesInducer(varied, stratify=False).notes[0]
    assert "hardly vary" in SignificantRulesInducer(PAIRS).notes[0]


@pytest.mark.parametrize(
    ("baskets", "options", "reason"),
    [
        ([], {}, "too little data"),
        ([[], []], {}, "too little data"),
        ([["a"], ["b"]] * 50, {}, "no row holds two items"),
        ([["a", "b"], ["c"]] * 3, {}, "not even a perfect rule"),
        ([["a", "b"], ["a"], ["b"], []] * 50, {}, "lower max_left"),
        (PAIRS, {"min_count": 1e30}, "lower min_count"),
        (PAIRS, {"right_from": ["a"], "excluding": ["a"]}, "right_from"),
        (PAIRS, {"right_from": []}, "right_from"),
    ],
)
def test_an_empty_result_says_why(baskets, options, reason):
    rules = SignificantRulesInducer(baskets, **options)
    assert len(rules) == 0
    assert reason in rules.notes[-1]


@pytest.mark.parametrize("one_per_itemset", [False, True])
@pytest.mark.parametrize("k", [None, 100])
def test_result_limit(k, one_per_itemset):
    inducer = SignificantRulesInducer(k=k, one_per_itemset=one_per_itemset)
    inducer.result_limit = 2 if one_per_itemset else 4
    assert len(inducer(PAIRS)) == inducer.result_limit
    inducer.result_limit -= 1
    with pytest.raises(og.TooManyResults, match="max_left"):
        inducer(PAIRS)
    inducer.k = inducer.result_limit
    assert len(inducer(PAIRS)) == inducer.k


def test_stored_examples():
    rule = SignificantRulesInducer(PAIRS, store_examples=True, right_from="b")[0]
    assert list(rule.match_both) == list(range(30))
    assert list(rule.match_left) == [*range(30), 60, 62, 64]


def test_weights_are_refused():
    weights = [1] * len(PAIRS)
    with pytest.raises(og.OrangishError, match="weights"):
        SignificantRulesInducer(PAIRS, weights)
    with pytest.raises(og.OrangishError, match="weights"):
        SignificantRulesInducer(og.Table.from_baskets(PAIRS, weights))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "confidence"}, "'leverage', 'lift'"),
        ({"k": 0}, "k must"),
        ({"alpha": 0}, "above 0"),
        ({"alpha": 5}, "0.05"),
        ({"alpha": math.nan}, "NaN"),
        ({"max_left": 0}, "max_left"),
        ({"within": ["shop"]}, "no column"),
        ({"within": ["month"]}, "needs each row's time"),
        ({"support": 0.1}, "no option"),
        ({"right_from": ["z"]}, "right_from"),
        ({"classification_rules": True}, "class"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(og.OrangishError, match=message):
        SignificantRulesInducer(PAIRS, **options)


@pytest.mark.parametrize("seed", range(6))
def test_left_from_selects_without_changing_the_test(seed):
    rows = oracle.linked_rows(seed)
    labels = ascending_labels(rows)
    lefts = set(random.Random(seed).sample(labels, 4))
    found = {rule: n for rule, n in oracle.significant(rows, alpha=1).items() if rule[0] <= lefts}
    assert_best_of(found, rows, labels, "sparse", alpha=1, left_from=lefts)
