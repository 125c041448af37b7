"""The traces of rule generation, CBA and PrefixSpan find what the engine finds."""

import re

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import teach
from orangish.classification import CBAClassifier
from orangish.rules.measures import MEASURES
from tests import oracle
from tests.engine.sequences.oracle import random_sequences


def assert_shows(trace):
    for shown in (trace, *trace.steps[:3]):
        assert repr(shown)
        assert "<a" not in shown._repr_html_()


@pytest.mark.parametrize("confidence", [0, 0.5, 2 / 3, 1])
@pytest.mark.parametrize("seed", range(6))
def test_rules(seed, confidence):
    baskets = [[f"<a{item}" for item in row] for row in oracle.random_rows(seed, 12, 6, 0.55)]
    miner = (teach.apriori, teach.eclat, teach.fpgrowth)[seed % 3]
    trace = teach.rules(miner(baskets, min_count=2), confidence)
    assert trace.rules == {
        (frozenset(rule.left_items), frozenset(rule.right_items)): rule.confidence
        for rule in og.AssociationRulesSparseInducer(baskets, min_count=2, confidence=confidence)
    }
    assert_shows(trace)


@pytest.mark.parametrize("seed", range(25))
def test_cba(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        rng.choice(["<a", "b", "c"][: 2 + seed % 2], (30, 4)), columns=list("pqry")
    )
    frame.insert(0, "number", rng.random(30) + (frame.y == "b") * (seed % 3))
    table, options = og.Table(frame), {"support": 0.05 * (seed % 4), "confidence": 0.2 * (seed % 5)}
    trace, model = teach.cba(table, **options), CBAClassifier(**options).fit(table)
    assert list(trace.rules) == list(model.rules_)
    assert trace.default == f"y={model.default_class_}"
    assert_shows(trace)


@pytest.mark.parametrize("seed", range(12))
def test_prefixspan(seed):
    sequences = random_sequences(seed, 1 + seed % 3)[0]
    trace = teach.prefixspan(sequences, 0.3)
    found = og.SequentialRulesInducer(support=0.3).get_patterns(sequences)
    assert trace.patterns == {
        tuple(map(frozenset, p)): n for p, n in zip(found, found.counts, strict=True)
    }
    assert_shows(trace)


def test_a_projected_database():
    step = teach.prefixspan([[["a", "b"], ["c"]], [["c"], ["a"], ["b", "c"]]], 1).steps[1]
    assert step.suffixes == {1: (("b",), [("c",)]), 2: ((), [("b", "c")])}
    assert "<(_, b) c>" in repr(step)


@pytest.mark.parametrize("name", MEASURES)
def test_any_measure_is_worked_out(name):
    rule = og.AssociationRule(["a"], ["b"], 20, 50, 15, 100)
    line = repr(teach.explain(rule, [name])).partition("with the numbers")[2].splitlines()[1]
    shown_name, _, in_numbers, value = re.split(" {2,}", line.strip())
    assert (shown_name, float(value)) == (name, pytest.approx(getattr(rule, name), rel=0.005))
    assert not re.search(r"\b[lrbn]\b|_", in_numbers)


def test_simpsons_paradox():
    titanic = og.Table("titanic")
    crew = og.AssociationRule({"status": "crew"}, {"survived": "no"}, 0.3, 0.7)
    by_sex, by_age = (teach.explain(crew, data=titanic, by=by) for by in ("sex", "age"))
    assert by_sex.groups["female"].confidence == 3 / 23
    assert (by_sex.is_paradox, by_age.is_paradox) == (True, False)
    assert "Simpson" in repr(by_sex)
    assert "Simpson" not in repr(by_age)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: teach.rules([["a"]]), "teach.apriori"),
        (lambda: teach.cba([["a"]]), "discrete class"),
        (lambda: teach.prefixspan([[["a"]] * 3000]), "too large"),
        (lambda: teach.prefixspan([[[item] for item in range(30)]]), "too large"),
        (
            lambda: teach.explain(og.AssociationRule(["a"], ["b"], 2, 2, 1, 4), by="sex"),
            "needs data",
        ),
    ],
)
def test_mistakes(mistake, words):
    with pytest.raises(og.OrangishError, match=words):
        mistake()
