import math
import random
import threading
from itertools import combinations

import numpy as np
import pytest

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists
from orangish.engine.significance.rule_test import Sample
from orangish.engine.significance.search import Root, ThreadSearch
from tests.engine.significance import oracle


def searched(rows, n_items, stratify, **thresholds):
    lists, control, found = ItemLists.of(map(list, rows)), Control(), []
    sample = Sample(lists, n_items, lists.sizes if stratify else None)
    root = Root(sample, lists, lists, control, min_count=1, **thresholds)
    least_score = thresholds["least_score"]
    search = ThreadSearch(root, control, lambda lines: found.extend(lines.tolist()) or least_score)
    for start in range(root.n_starts):
        search.explore(start, least_score, 0)
    return sorted((*sorted(line[:-3]), *line[-3:]) for line in found)


def candidates(rows, n_items, n_left, stratify):
    """Every rule with a lift above 1, with its greatest p-value and its scores."""
    for left in map(frozenset, combinations(range(n_items), n_left)):
        for right in set(range(n_items)) - left:
            a, y, both = (
                sum(items <= row for row in rows) for items in (left, {right}, left | {right})
            )
            if both * len(rows) > a * y:
                p = max(oracle.p_values(rows, left, right, stratify))
                scores = both * len(rows) - a * y, both * len(rows) / (a * y)
                yield (*sorted(left), right, a, both), oracle.log(p), scores


@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize("seed", range(25))
def test_no_bound_cuts_off_a_rule_that_only_just_passes(seed, stratify):
    """Few kinds of row make perfect tables, on which the bounds are tight."""
    rng, n_items = random.Random(seed), 5
    kinds = [frozenset(rng.sample(range(n_items), rng.randint(0, 4))) for _ in range(4 + seed)]
    rows = rng.choices(kinds, k=rng.choice([8, 20, 40, 130]))
    for n_left in (1, 2, 3):
        rules = sorted(candidates(rows, n_items, n_left, stratify))
        passable = [rule for rule in rules if rule[1] < math.log(0.9)]
        for _, log_p, scores in rng.sample(passable, min(len(passable), 8)):
            by_lift = rng.random() < 0.5
            least, critical = rng.choice([0, scores[by_lift]]), log_p + 1e-10
            thresholds = {"log_critical": critical, "by_lift": by_lift, "least_score": least}
            assert searched(rows, n_items, stratify, n_left=n_left, **thresholds) == [
                line for line, p, score in rules if p <= critical and score[by_lift] >= least
            ]


def test_a_search_that_would_never_end_stops_when_told():
    rows = ItemLists.of(map(np.flatnonzero, np.random.default_rng(0).random((3000, 80)) < 0.9))
    thresholds = {"log_critical": -40, "min_count": 1, "by_lift": False, "least_score": 0}
    control = Control()
    root = Root(Sample(rows, 80, None), rows, rows, control, n_left=12, **thresholds)
    search = ThreadSearch(root, control, lambda lines: 0)
    thread = threading.Thread(target=search.explore, args=(0, 0, 1), daemon=True)
    thread.start()
    while not search.reached_full_length:
        assert thread.is_alive()
    control.stop()
    thread.join()
