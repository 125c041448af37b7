"""The textbook algorithms with their working shown, and a rule's measures worked out."""

from orangish.teach.answers import Feedback
from orangish.teach.cba_trace import CBATrace, cba
from orangish.teach.closed_trace import ClosedTrace, closed
from orangish.teach.exercises import Exercise, exercise
from orangish.teach.explanation import Explanation, explain
from orangish.teach.rule_trace import RuleTrace, rules
from orangish.teach.sequence_trace import SequenceTrace, prefixspan
from orangish.teach.steps import (
    Covering,
    EquivalenceClass,
    Growth,
    Level,
    Projection,
    Splitting,
    Step,
)
from orangish.teach.trace import Trace
from orangish.teach.tracing import apriori, eclat, fpgrowth
from orangish.teach.tree_trace import Insertion, TreeTrace, fptree

__all__ = [  # noqa: RUF022  (in the order of the reference)
    "apriori",
    "eclat",
    "fpgrowth",
    "fptree",
    "closed",
    "rules",
    "cba",
    "prefixspan",
    "explain",
    "exercise",
    "Trace",
    "Step",
    "Level",
    "EquivalenceClass",
    "Growth",
    "TreeTrace",
    "Insertion",
    "ClosedTrace",
    "RuleTrace",
    "Splitting",
    "CBATrace",
    "Covering",
    "SequenceTrace",
    "Projection",
    "Explanation",
    "Exercise",
    "Feedback",
]
