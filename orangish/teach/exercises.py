"""Small problems to solve by hand, each with its worked solution."""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal, get_args

import attrs

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import number_text
from orangish.errors import InvalidType
from orangish.rules import AssociationRule
from orangish.rules.names import MeasureName
from orangish.teach.answers import (
    Feedback,
    Letters,
    compared,
    itemset_of,
    pattern_of,
    read,
    rule_of,
)
from orangish.teach.closed_trace import ClosedTrace
from orangish.teach.display import Block, Heading, Shown, TableFigure, braces
from orangish.teach.explanation import explain, working
from orangish.teach.render_steps import pattern_text
from orangish.teach.rule_trace import RuleTrace, rules
from orangish.teach.sequence_trace import SequenceTrace, prefixspan
from orangish.teach.steps import Growth, Level
from orangish.teach.trace import Trace
from orangish.teach.tracing import apriori, eclat, fpgrowth

Topic = Literal["apriori", "eclat", "fpgrowth", "rules", "closed", "measures", "sequences"]

_MEASURES: tuple[MeasureName, ...] = ("support", "confidence", "lift", "leverage", "conviction")


@attrs.frozen(repr=False, eq=False, kw_only=True)
class Exercise(Shown):
    """What `exercise` returns. It prints and saves as its question.

    Attributes
    ----------
    topic : str
    seed : int
    data : list
        Baskets of letters, or sequences of such baskets.
    min_count : int or None
    confidence : float or None
    solution
        The working, which prints and saves as a trace does.
    answer : dict
        The right answer, in the form that `check` takes.
    """

    topic: Topic
    seed: int = 0
    data: list[Any]
    min_count: int | None = None
    confidence: float | None = None
    solution: Shown
    answer: dict[Any, Any]
    _task: str
    _mistakes: Callable[[Any], Iterable[str]]

    @property
    def question(self) -> str:
        """The task and its data, as text."""
        return repr(self)

    def check(self, answer: Any) -> Feedback:
        """Say what is missing or wrong in an answer, and at which step of the solution.

        Itemsets, rules and patterns may be written as ``"AB"``, ``"AB -> C"`` and ``"A(BC)"``. Give
        a dict to have their counts or confidences checked too, and else a list.
        """
        if isinstance(answer, Trace | RuleTrace | SequenceTrace | _Worked | ClosedTrace):
            answer = _answer_in(answer)
        return Feedback(list(self._mistakes(answer)))

    def _board(self) -> Iterator[Block]:
        yield Heading(f"Exercise: {self.topic}, number {self.seed}")
        yield self._task
        if self.topic == "sequences":
            rows = list(enumerate(map(pattern_text, self.data), 1))
            yield TableFigure("", ["sequence", "events"], rows)
        else:
            yield TableFigure("", ["tid", "items"], list(enumerate(map(braces, self.data), 1)))


@attrs.frozen(repr=False, eq=False)
class _Worked(Shown):
    """The frequent itemsets, and then what is made of them."""

    trace: Trace
    rest: RuleTrace | ClosedTrace

    def _board(self) -> Iterator[Block]:
        yield from self.trace._board()
        yield from self.rest._board()


def _answer_in(solved: Trace | RuleTrace | SequenceTrace | _Worked | ClosedTrace) -> dict[Any, Any]:
    if isinstance(solved, _Worked):
        return _answer_in(solved.rest)
    if isinstance(solved, ClosedTrace):
        return {"closed": solved.closed, "maximal": solved.maximal}
    if isinstance(solved, Trace):
        return {itemset: solved.itemsets[itemset] for itemset in solved.in_order(solved.itemsets)}
    return solved.rules if isinstance(solved, RuleTrace) else solved.patterns


@within_memory
def exercise(topic: Topic, seed: int = 0) -> Exercise:
    """Make a problem that can be solved by hand. The same seed always gives the same one.

    Parameters
    ----------
    topic : {"apriori", "eclat", "fpgrowth", "rules", "closed", "measures", "sequences"}
    seed : int
        Such as a student's number.

    Examples
    --------
    >>> problem = exercise("apriori", seed=7)
    >>> problem.check(problem.answer)
    That is right.
    """
    checks.one_of(*get_args(Topic))("topic", topic)
    # Only `random()` is promised to give the same numbers in every version of Python.
    chance = random.Random(f"{topic} {checks.whole_number('seed', seed, 0)}").random
    make = {"rules": _rules, "closed": _closed, "measures": _measures, "sequences": _sequences}
    while True:  # until one has something to teach, and is not too long
        if made := make[topic](chance) if topic in make else _itemsets(chance, topic):
            return attrs.evolve(made, seed=seed)


def _baskets(chance: Callable[[], float], n: int, letters: str, rate: float) -> list[list[str]]:
    baskets = list[list[str]]()
    while len(baskets) < n:
        if basket := [letter for letter in letters if chance() < rate]:
            baskets.append(basket)
    return baskets


def _text(itemset: Iterable[Hashable]) -> str:
    return braces(sorted(map(str, itemset)))


def _count(data: list[list[str]], itemset: Letters) -> int:
    return sum(map(itemset.issubset, data))


def _see(steps: Iterable[Shown]) -> str:
    """Where the first of these steps is, if there is one."""
    titles = (
        block.title for step in steps for block in step._board() if isinstance(block, Heading)
    )
    return next((f' See "{title}".' for title in titles), "")


def _itemsets(chance: Callable[[], float], topic: Topic) -> Exercise | None:
    min_count = 2 + (chance() < 0.5)
    data = _baskets(chance, 4 + min_count, "ABCDE", 0.55)
    trace = {"apriori": apriori, "eclat": eclat, "fpgrowth": fpgrowth}[topic](
        data, min_count=min_count
    )
    has_lesson = topic == "eclat" or any(
        bool(step.pruned)
        if isinstance(step, Level)
        else bool(step.suffix and not step.tree.is_single_path())
        for step in trace.steps
        if isinstance(step, Level | Growth)
    )
    if not (has_lesson and 8 <= len(trace.itemsets) <= 13 and max(map(len, trace.itemsets)) == 3):
        return None

    def facts(itemset: Letters) -> str:
        steps = (
            step
            for step in trace.steps
            if itemset in map(frozenset, [*step.counted, *getattr(step, "pruned", ())])
        )
        where = _see(steps) or f" {trace.algorithm} never counts it."
        return f"Its count is {_count(data, itemset)}.{where}"

    def mistakes(answer: Any) -> Iterable[str]:
        if hasattr(answer, "labels"):  # what an inducer found
            answer = dict(zip(answer.labels(), answer.counts, strict=True))
        return compared(read(answer, itemset_of, "{'A': 4, 'AB': 2}"), right, _text, facts)

    right = _answer_in(trace)
    ties = " Put equally frequent items in alphabetical order." if topic == "fpgrowth" else ""
    return Exercise(
        topic=topic,
        data=data,
        min_count=min_count,
        task=f"Use {trace.algorithm} to find every itemset that is in at least {min_count} of "
        f"these transactions, with its count.{ties}",
        solution=trace,
        answer=right,
        mistakes=mistakes,
    )


def _rules(chance: Callable[[], float]) -> Exercise | None:
    data, confidence = _baskets(chance, 7, "ABCD", 0.6), (0.7, 0.75, 0.8)[int(3 * chance())]
    trace = apriori(data, min_count=3)
    grown = rules(trace, confidence)
    has_pruned = any(len(step.itemset) == 3 and len(step.left_counts) < 6 for step in grown.steps)
    if not (has_pruned and len(grown.steps) <= 5 and 3 <= len(grown.rules) <= 7):
        return None

    def facts(rule: tuple[Letters, Letters]) -> str:
        whole = rule[0] | rule[1]
        if not all(rule) or rule[0] & rule[1]:
            return "A rule has two sides, which share no item."
        if (n_both := _count(data, whole)) < 3:
            return (
                f"The count of {_text(whole)} is only "
                f"{n_both}.{_see(trace.steps[len(whole) - 1 :])}"
            )
        n_left, steps = _count(data, rule[0]), (x for x in grown.steps if set(x.itemset) == whole)
        return f"Its confidence is {n_both} / {n_left} = {n_both / n_left:.2f}.{_see(steps)}"

    def mistakes(answer: Any) -> Iterable[str]:
        given = read(answer, rule_of, "{'A -> B': 0.8, 'BC -> A': 1}")
        return compared(given, grown.rules, lambda rule: " -> ".join(map(_text, rule)), facts)

    return Exercise(
        topic="rules",
        data=data,
        min_count=3,
        confidence=confidence,
        task="Find every rule whose items are together in at least 3 of these transactions, and "
        f"whose confidence is at least {confidence:g}. Give each confidence to two decimals.",
        solution=_Worked(trace, grown),
        answer=grown.rules,
        mistakes=mistakes,
    )


def _closed(chance: Callable[[], float]) -> Exercise | None:
    data = _baskets(chance, 6, "ABCDE", 0.5)
    found = ClosedTrace(trace := apriori(data, min_count=2))
    if not 2 <= len(found.maximal) < len(found.closed) - 1 < len(trace.itemsets) - 3 <= 9:
        return None

    def facts(itemset: Letters) -> str:
        count = _count(data, itemset)
        if itemset not in found.supersets:
            return f"Its count is {count}.{_see(trace.steps[len(itemset) - 1 :])}"
        more = found.supersets[itemset]
        rest = (
            f"that of {_text(more)} is {_count(data, more)}" if more else "no superset is frequent"
        )
        return f"Its count is {count}, and {rest}.{_see([found])}"

    def mistakes(answer: Any) -> Iterator[str]:
        example = "{'closed': ['A', 'AB'], 'maximal': ['AB']}"
        named = {str(x).lower(): answer[x] for x in answer} if isinstance(answer, Mapping) else {}
        if not named or named.keys() - {"closed", "maximal"}:
            raise InvalidType(f"Write the answer as in {example}, not as {answer!r:.80}.")
        for kind, right in _answer_in(found).items():
            given = read(named.get(kind, ()), itemset_of, example)
            yield from (f"{kind.title()}: {each}" for each in compared(given, right, _text, facts))

    return Exercise(
        topic="closed",
        data=data,
        min_count=2,
        task="An itemset is frequent if it is in at least 2 of these transactions. Which of the "
        "frequent itemsets are closed, and which are maximal?",
        solution=_Worked(trace, found),
        answer=_answer_in(found),
        mistakes=mistakes,
    )


def _measures(chance: Callable[[], float]) -> Exercise | None:
    data = _baskets(chance, 10, "ABCD", 0.55)
    *left, right = sorted("ABCD", key=lambda _: chance())[: 2 + (chance() < 0.5)]
    counts = [_count(data, frozenset(each)) for each in (left, right, [*left, right])]
    if not (2 <= counts[2] < min(counts[:2]) and max(counts) < 9):
        return None
    rule = AssociationRule(sorted(left), [right], counts[0], counts[1], counts[2], len(data))
    solution, values = (
        explain(rule, _MEASURES),
        {str(name): getattr(rule, name) for name in _MEASURES},
    )

    def facts(name: str) -> str:
        if name not in values:
            return "It was not asked for."
        formula, numbers = working(name, rule)
        return f"It is {formula} = {numbers} = {number_text(values[name])}."

    def mistakes(answer: Any) -> Iterable[str]:
        if (own := getattr(answer, "rule", answer)) and isinstance(own, AssociationRule):
            answer = {name: getattr(own, name) for name in _MEASURES}
        example = "{'support': 0.3, 'confidence': 0.6, ...}"
        if not isinstance(answer, Mapping):
            raise InvalidType(f"Write the answer as in {example}, not as {answer!r:.80}.")
        return compared(read(answer, lambda name: str(name).lower(), example), values, str, facts)

    return Exercise(
        topic="measures",
        data=data,
        task=f"For the rule {_text(left)} -> {_text(right)} in these transactions, work out the "
        "support, confidence, lift, leverage and conviction, each to two decimals.",
        solution=solution,
        answer=values,
        mistakes=mistakes,
    )


def _sequences(chance: Callable[[], float]) -> Exercise | None:
    data = [_baskets(chance, 2 + (chance() < 0.6), "ABCD", 0.25) for _ in range(4)]
    trace = prefixspan(data, min_count=2)
    has_joint = any(len(each) > 1 and max(map(len, each)) > 1 for each in trace.patterns)
    if not (has_joint and 7 <= len(trace.patterns) <= 11):
        return None

    def facts(pattern: tuple[Letters, ...]) -> str:
        def is_in(events: Iterator[list[str]]) -> bool:
            return all(any(map(wanted.issubset, events)) for wanted in pattern)

        steps = (step for step in trace.steps if pattern in map(pattern_of, step.counted))
        where = _see(steps) or " PrefixSpan never counts it."
        return f"Its count is {sum(is_in(iter(events)) for events in data)}.{where}"

    def name(pattern: tuple[Letters, ...]) -> str:
        return pattern_text(tuple(sorted(map(str, event))) for event in pattern)

    def mistakes(answer: Any) -> Iterable[str]:
        given = read(answer, pattern_of, "{'A': 3, 'A B': 2, 'A (BC)': 2}")
        return compared(given, trace.patterns, name, facts)

    return Exercise(
        topic="sequences",
        data=data,
        min_count=2,
        task="Use PrefixSpan to find every pattern that is in at least 2 of these sequences, with "
        "its count. Items in round brackets are one event.",
        solution=trace,
        answer=trace.patterns,
        mistakes=mistakes,
    )
