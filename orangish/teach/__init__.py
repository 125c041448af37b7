"""The textbook algorithms with their working shown, and a rule's measures worked out."""

from orangish.teach.explanation import Explanation, explain
from orangish.teach.steps import EquivalenceClass, Growth, Level, Step
from orangish.teach.trace import Trace
from orangish.teach.tracing import apriori, eclat, fpgrowth

__all__ = [  # noqa: RUF022  (in the order of the reference)
    "apriori",
    "eclat",
    "fpgrowth",
    "explain",
    "Trace",
    "Step",
    "Level",
    "EquivalenceClass",
    "Growth",
    "Explanation",
]
