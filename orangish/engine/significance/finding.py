"""Find the best significant rules, or the p-values of given rules, on threads."""

from __future__ import annotations

import math
from functools import partial

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists, Items, Mask
from orangish.engine.running import Runner
from orangish.engine.significance.best import BestRules, RankedRules, Ranking
from orangish.engine.significance.rule_test import RuleTest, Sample
from orangish.engine.significance.search import Root, ThreadSearch

# A p-value that equals its critical value passes, however the two were rounded.
_ROUNDING = 1e-10
_STEPS_PER_START = 1000
_RULES_PER_TASK = 256


def sizes_vary(rows: ItemLists) -> bool:
    """Whether the rows' sizes vary enough to be worth allowing for.

    That takes a quarter of the variance that independent items would give. Where sizes are
    nearly fixed, the number of other items in a row gives away whether it holds an item.
    """
    counts, n = np.bincount(rows.items).astype(float), len(rows)
    sizes = rows.sizes.astype(float)
    # Both times n squared, which keeps them whole numbers.
    return bool(4 * (n * (sizes @ sizes) - sizes.sum() ** 2) >= counts @ (n - counts))


@attrs.frozen(eq=False)
class SearchSpace:
    """All the rules that a search could return, among which `alpha` is shared out."""

    rows: ItemLists
    allowed_left: Mask
    allowed_right: Mask
    max_left: int
    alpha: float
    occurring: Mask = attrs.field(init=False)

    @occurring.default
    def _occurring(self) -> Mask:
        return np.bincount(self.rows.items, minlength=len(self.allowed_right)) > 0

    @property
    def n_items(self) -> int:
        return int(self.occurring.sum())

    @property
    def n_rights(self) -> int:
        return int((self.occurring & self.allowed_right).sum())

    def log_critical_values(self) -> list[float]:
        """For left sides of 1, 2, ... items, as far as any row is long enough."""
        if not self.n_rights:
            return []
        value = math.log(self.alpha) - math.log(self.max_left * self.n_rights)
        n_items, values = self.n_items, []
        for n_left in range(1, min(self.max_left + 1, int(self.rows.sizes.max()))):
            value -= math.log((n_items - n_left) / n_left)
            values.append(value + _ROUNDING)
        return values


def significant_rules(
    space: SearchSpace, stratify: bool, min_count: int, ranking: Ranking, runner: Runner
) -> RankedRules:
    """Search one length of left side at a time: short rules are cheap, and raise the bar."""
    rows, allowed = space.rows, space.allowed_right
    sample = Sample(rows, len(allowed), rows.sizes if stratify else None)
    lefts, rights = _only(rows, space.allowed_left), _only(rows, allowed)
    best = BestRules(ranking, sample.item_counts, len(rows))
    critical_values = space.log_critical_values()
    for n_left, log_critical in enumerate(critical_values, 1):
        prepare = partial(
            Root,
            sample,
            lefts,
            rights,
            n_left=n_left,
            log_critical=log_critical,
            min_count=min(max(1, min_count), len(rows) + 1),
            by_lift=ranking.by_lift,
            least_score=best.least_score,
        )
        root = runner.run_alone(prepare, "Indexing the items")
        description = f"Left sides of length {n_left} of {len(critical_values)}"
        reached = _search(root, best, runner, description)
        # What cut off every left side of this length cuts off longer ones, if their test is harder.
        if not reached and log_critical >= max(critical_values[n_left - 1 :]):
            break
    return best.result()


def _only(rows: ItemLists, allowed: Mask) -> ItemLists:
    return rows if allowed.all() else rows.recoded(np.where(allowed, np.arange(len(allowed)), -1))


def _search(root: Root, best: BestRules, runner: Runner, description: str) -> bool:
    """Return whether any left side reached the root's length."""
    # In random order, the share of the starts that is done estimates the share of the work.
    starts = np.random.default_rng(0).permutation(root.n_starts).tolist()
    waiting = iter(starts)

    def work(control: Control) -> bool:
        search = ThreadSearch(root, control, best.keep)
        for start in waiting:
            if control.stopped:
                break
            search.explore(start, best.least_score, _STEPS_PER_START)
        return search.reached_full_length

    return any(runner.run(work, description, len(starts) * _STEPS_PER_START, len(starts)))


def greatest_p_values(
    rows: ItemLists,
    n_items: int,
    sizes: Counts | None,
    lefts: ItemLists,
    rights: Items,
    runner: Runner,
) -> NDArray[np.float64]:
    """Each rule's greatest p-value over the parts of its left side. `sizes` groups the rows."""
    log_p = np.zeros(len(rights))
    if not len(rows) or not len(rights):
        return np.exp(log_p)
    sample = Sample(rows, n_items, sizes)
    tasks = range(0, len(rights), _RULES_PER_TASK)
    waiting = iter(tasks)

    def work(control: Control) -> None:
        test = RuleTest(sample, int(lefts.sizes.max()))
        for start in waiting:
            if control.stopped:
                break
            some = np.arange(start, min(start + _RULES_PER_TASK, len(rights)))
            log_p[some] = test.log_p_values(lefts.take(some), rights[some], control)

    runner.run(work, "Testing rules", len(rights), len(tasks))
    return np.exp(log_p)
