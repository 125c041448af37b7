"""Exercises, saving, the tree's drawing, and traces of levels and ranges."""

import re
from itertools import pairwise, product
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import teach
from orangish.rules.measures import MEASURES
from orangish.teach.exercises import Topic
from orangish.teach.tree_figure import TreeFigure

Sparse = og.AssociationRulesSparseInducer
BOOK = [list(each) for each in ["facdgimp", "abcflmo", "bfhjo", "bcksp", "afcelpmn"]]


def counts(itemsets):
    return dict(zip(map(frozenset, itemsets.labels()), itemsets.counts.tolist(), strict=True))


def by_the_engine(problem):
    if problem.topic == "measures":
        rules = og.AssociationRules([problem.solution.rule])
        return rules.evaluate(problem.data)[0]
    if problem.topic == "sequences":
        found = og.SequentialRulesInducer(min_count=2).get_patterns(problem.data)
        return dict(zip(found, found.counts, strict=True))
    inducer = Sparse(min_count=problem.min_count, confidence=problem.confidence or 0)
    if problem.topic == "closed":
        kinds = ("closed", "maximal")
        return {kind: counts(inducer.get_itemsets(problem.data, kind=kind)) for kind in kinds}
    return inducer(problem.data) if problem.topic == "rules" else inducer.get_itemsets(problem.data)


@pytest.mark.parametrize("topic", get_args(Topic))
def test_sixty_exercises_differ_and_are_solved_rightly(topic):
    problems = [teach.exercise(topic, seed) for seed in range(60)]
    assert len({each.question for each in problems}) == 60
    assert teach.exercise(topic, 5).question == problems[5].question
    for each in problems:
        for answer in (each.solution, each.answer, by_the_engine(each)):
            assert each.check(answer).is_right
    assert not problems[0].check(problems[1].answer)


def test_feedback_names_the_mistake_and_its_step():
    problem = teach.exercise("apriori", 1)
    answer = {"".join(sorted(each)).lower(): count for each, count in problem.answer.items()}
    assert problem.check(list(answer))
    del answer["a"]
    assert problem.check(answer | {"bde": 5, "{A, E}": 2}).mistakes == [
        '{A} is missing. Its count is 3. See "Level 1".',
        'For {B, D, E}, 5 is wrong. Its count is 4. See "Level 3".',
        '{A, E} does not belong. Its count is 2. See "Level 2".',
    ]


def test_answers_as_students_type_them():
    problem = teach.exercise("rules", 1)
    assert problem.check(list(problem.answer.items()))
    for number in ("3/4", "75%", "0,75"):
        assert problem.check({"a ⇒ b and d": number, **problem.answer})
    assert not problem.check({"A -> DB": 0.9, **problem.answer})
    with pytest.raises(og.OrangishError, match="'A:4' cannot be read"):
        teach.exercise("eclat").check(["A:4"])
    closed = teach.exercise("closed")
    assert closed.check({"Closed": closed.answer["closed"]}).mistakes[0].startswith("Maximal")
    assert repr(problem + closed) == f"{problem.question}\n\n{closed.question}"


@pytest.mark.parametrize(("topic", "answer"), list(product(get_args(Topic), ["AB", 7, {"A": "x"}])))
def test_an_answer_in_another_form_is_explained(topic, answer):
    with pytest.raises(og.OrangishError, match="Write the answer as"):
        teach.exercise(topic).check(answer)


def levels():
    kinds = {
        "item": ["laptop", "desktop", "mouse", "pad"],
        "kind": ["computer"] * 2 + ["extra"] * 2,
    }
    rows = [["laptop", "mouse"], ["laptop", "pad", "mouse"], ["desktop", "mouse"], ["laptop"]] * 2
    table = og.Table.from_baskets(rows).with_items(kinds, "item", levels=["kind"])
    return table.at_level(["item", "kind"]), Sparse


def ranges():
    x = np.random.default_rng(0).random((14, 2))
    table = og.Table(
        pd.DataFrame({"u": x[:, 0], "v": x[:, 1], "k": np.where(x[:, 0] > 0.5, "y", "n")})
    )
    return table.discretize(bins=4, ranges=True), og.AssociationRulesInducer


@pytest.mark.parametrize("make", [levels, ranges])
@pytest.mark.parametrize("algorithm", [teach.apriori, teach.eclat, teach.fpgrowth])
def test_traces_of_levels_and_ranges_agree_with_the_inducer(make, algorithm):
    table, kind = make()
    trace, inducer = algorithm(table, min_count=2), kind(min_count=2, confidence=0.6)
    assert trace.itemsets == counts(inducer.get_itemsets(table))
    rules = {(frozenset(x.left_items), frozenset(x.right_items)) for x in inducer(table)}
    assert teach.rules(trace, 0.6).rules.keys() == rules
    assert "never joined" in repr(trace)


def test_the_tree_grows_a_transaction_at_a_time():
    steps = teach.fptree(BOOK, min_count=3, ties=["f"]).steps
    assert [len(step.tree.nodes()) for step in steps] == [5, 7, 8, 11, 11]
    assert (
        "Follow f, c, a from the root, adding 1 to each count. Start a new branch for b, m."
        in repr(steps[1])
    )


@pytest.mark.parametrize("seed", range(20))
def test_no_line_of_a_drawn_tree_passes_behind_a_node(seed):
    drawing = TreeFigure("", teach.exercise("fpgrowth", seed).solution.steps[0].tree)._drawing()
    for line in [*drawing.edges, *drawing.links]:
        for start, end in pairwise(line):
            for x, y in np.linspace(start, end, 30):
                assert not any(
                    abs(x - box.x) < box.width / 2 - 0.1 and abs(y - box.y) < 11.9
                    for box in drawing.boxes
                )


def test_labels_stay_text_in_every_format(tmp_path):
    label = r"<b>5% a_b</b> | $x$ \input{f} & [*]"
    trace = teach.fpgrowth([[label, "z"], [label], ["z"]], min_count=1)
    for suffix in ("tex", "md", "html", "svg", "txt"):
        trace.save(tmp_path / f"t.{suffix}")
    tex, md, html, txt = (
        (tmp_path / f"t.{x}").read_text("utf-8") for x in ("tex", "md", "html", "txt")
    )
    assert r"<b>5\% a\_b</b> | \$x\$ \textbackslash{}input\{f\} \& {[}{*}{]}" in tex
    assert r"\input" not in tex
    assert "<b>" not in html
    assert r"| {\<b>5% a\_b\</b> \| \$x\$ \\input{f} \& \[\*\]} | 2 |" in md
    assert txt == f"{trace!r}\n"
    assert f"{label}:2" in ElementTree.parse(tmp_path / "t.svg").getroot().itertext()


def test_every_formula_is_text_that_pdflatex_knows(tmp_path):
    explained = teach.explain(og.AssociationRule(["a"], ["b"], 20, 80, 5, 100), list(MEASURES))
    explained.save(tmp_path / "e.tex")
    assert set(re.findall(r"[^\0-\xff]", (tmp_path / "e.tex").read_text("utf-8"))) == set()
    assert "(-0.688)²" in repr(explained)


def test_only_a_tree_is_saved_as_svg(tmp_path):
    with pytest.raises(og.OrangishError, match="no tree"):
        teach.apriori(BOOK).save(tmp_path / "t.svg")
