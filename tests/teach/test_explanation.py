import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import orangish as og
from orangish import teach
from orangish.rules.rules import MAIN_MEASURES


def explained(*counts):
    return teach.explain(og.AssociationRule(["tea"], ["coffee"], *counts))


def words(explanation):
    return " ".join(str(explanation).split())


@given(cells=st.tuples(*[st.integers(1, 5000)] * 4))
def test_the_working_of_each_measure_gives_its_value(cells):
    both, left_only, right_only, neither = cells
    explanation = explained(both + left_only, both + right_only, both, sum(cells))
    assert explanation.table == ((both, left_only), (right_only, neither))
    rows = [re.split(r"\s{2,}", line.strip()) for line in str(explanation).splitlines()]
    workings = {row[0]: row[2:] for row in rows if row[0] in MAIN_MEASURES}
    assert tuple(workings) == MAIN_MEASURES
    as_python = str.maketrans({"\N{MULTIPLICATION SIGN}": "*", "²": "**2", ",": ""})
    for name, (working, shown) in workings.items():
        value = getattr(explanation.rule, name)
        assert eval(working.translate(as_python)) == pytest.approx(value)
        assert float(shown.translate(as_python)) == pytest.approx(value, rel=0.006)


@pytest.mark.parametrize(
    ("counts", "said"),
    [
        ((20, 80, 15, 100), "It is confident, but its lift is below 1: 75% of the rows with {tea}"),
        ((20, 80, 5, 100), "The sides avoid each other: 25%"),
        ((20, 80, 16, 100), "The sides are independent: 80%"),
        ((20, 80, 19, 100), "go together: 95% of the rows with {tea} hold {coffee}, against 80%"),
        ((2, 2, 2, 4), "p = 0.17"),
        ((5000, 5000, 5000, 10_000), "p < 1e-300"),
        ((2, 4, 2, 4), "never fails in this data, which counts as infinite"),
        ((10_000, 10_000, 9999, 20_000), "Confidence: 99.99%"),
        ((0, 3, 0, 4), "No row holds {tea}"),
        ((3, 0, 0, 4), "No row holds {coffee}"),
        ((0.1, 0.2, 0.0, 0.3), "sums of weights"),
    ],
)
def test_what_is_said(counts, said):
    text = words(explained(*counts))
    assert said in text
    assert ("misleads" in text) == (counts == (20, 80, 15, 100))
    assert "nan" not in text


def test_a_lift_just_below_one_does_not_read_as_one():
    text = words(explained(10_000, 80_000, 7999, 100_000))
    assert "0.999875 times as likely" in text
    assert "79.99% of the rows with {tea} hold {coffee}, against 80% of all rows" in text


def test_weights_are_no_evidence():
    assert "Fisher" not in words(explained(2.0, 2.0, 2.0, 4.0))


def test_later_changes_to_the_rule_do_not_reach_it():
    rule = og.AssociationRule(["a"], ["b"], 2, 2, 1, 4)
    explanation = teach.explain(rule)
    rule.n_applies_both = 2
    assert explanation.table == ((1, 1), (1, 1))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (og.AssociationRulesSparseInducer([["a", "b"]]), r"rules\[0\], not AssociationRules"),
        (og.AssociationRule(["a"], ["b"], 0.5, 0.5), "has no counts"),
    ],
    ids=["many rules", "no counts"],
)
def test_mistakes(rule, message):
    with pytest.raises(og.OrangishError, match=message):
        teach.explain(rule)
