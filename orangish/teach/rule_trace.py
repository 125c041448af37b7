"""The trace of rule generation."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.teach.algorithms.rules import split
from orangish.teach.display import Block, Heading, Shown
from orangish.teach.render_steps import first_steps
from orangish.teach.steps import Item, Splitting
from orangish.teach.trace import Trace, check_is_trace


@attrs.frozen(repr=False, eq=False)
class RuleTrace(Shown):
    """What `rules` returns.

    Attributes
    ----------
    confidence : float
    steps : list of Splitting
        One for each frequent itemset of two or more items, shortest first.
    """

    confidence: float
    steps: list[Splitting]

    @property
    def rules(self) -> dict[tuple[frozenset[Item], frozenset[Item]], float]:
        """Each confident rule's confidence, by the frozensets of its left and right sides."""
        return {
            (frozenset(step.itemset).difference(right), frozenset(right)): step.count
            / step.left_counts[right]
            for step in self.steps
            for right in step.confident
            if right not in step.circular
        }

    def _board(self) -> Iterator[Block]:
        return _rule_trace(self)


@within_memory
def rules(trace: Trace, confidence: float = 0.5) -> RuleTrace:
    """Grow the rules of each frequent itemset, and show those that need not be tried.

    Parameters
    ----------
    trace : Trace
        What `apriori`, `eclat` or `fpgrowth` returned.
    confidence : float, default 0.5
        Least confidence.

    Examples
    --------
    >>> from orangish import teach
    >>> rules(teach.apriori([["gin", "tonic"], ["tonic"]]), confidence=0.8).rules
    {(frozenset({'gin'}), frozenset({'tonic'})): 1.0}
    """
    check_is_trace(trace)
    confidence, counts, steps = checks.share("confidence", confidence), trace.itemsets, []
    for whole in trace.in_order(each for each in counts if len(each) > 1):
        step = split(tuple(filter(whole.__contains__, trace.items)), counts, confidence)
        column_of = trace.columns.__getitem__
        circular = [
            right
            for right in (step.confident if trace.columns else ())
            if set(map(column_of, right)) & set(map(column_of, whole.difference(right)))
        ]
        steps.append(attrs.evolve(step, circular=circular))
    return RuleTrace(confidence, steps)


def _rule_trace(trace: RuleTrace) -> Iterator[Block]:
    yield Heading(
        f"Rules from {counted(len(trace.steps), 'frequent itemset')} of two or more items"
    )
    yield (
        f"A rule is kept if its confidence is at least {trace.confidence:g}. Moving an item to the "
        "right side never raises the confidence. So once a right side fails, those that hold it "
        "are pruned without being tried."
    )
    yield from first_steps(trace.steps)
    n_possible = sum(2 ** len(step.itemset) - 2 for step in trace.steps)
    n_tried = sum(len(step.left_counts) for step in trace.steps)
    yield Heading("Result")
    kept = counted(len(trace.rules), "rule")
    yield f"{kept} kept, of {n_tried:,} tried and {n_possible:,} possible."
