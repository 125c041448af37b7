import math
import random
import threading
from itertools import combinations

import numpy as np
import pytest

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists
from orangish.engine.significance.best import SCORES
from orangish.engine.significance.grouped_rows import GroupedRows
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.search import Root, ThreadSearch
from tests.engine.significance import oracle


def root_of(lists, n_items, groups, control, **thresholds):
    sample = GroupedRows(lists, n_items, groups, thresholds["n_left"])
    free = {"columns": np.arange(n_items, dtype=np.int32), "meets": np.zeros(n_items, np.uint64)}
    free["prices"] = np.ones(n_items)
    return Root(
        sample, sample.rows, sample.rows, control, min_count=1, required=0, **free, **thresholds
    )


def searched(rows, n_items, stratify, within, customers, **thresholds):
    lists, control, found = ItemLists.of(map(list, rows)), Control(), []
    groups = RowGroups(
        lists.sizes if stratify else None,
        within and np.array(within),
        customers and np.array(customers, np.int32),
    )
    root, least = root_of(lists, n_items, groups, control, **thresholds), thresholds["least_score"]
    search = ThreadSearch(root, control, lambda lines, _: found.extend(lines.tolist()) or least)
    for start in range(root.n_starts):
        search.explore(start, least, 0)
    return sorted((*sorted(line[:-3]), *line[-3:]) for line in found)


def candidates(rows, n_items, n_left, stratify, within, customers):
    """Every rule whose lift is above 1 or may be masked, with its greatest p-value and scores."""
    for left in map(frozenset, combinations(range(n_items), n_left)):
        for right in set(range(n_items)) - left:
            a, y, both = (
                sum(items <= row for row in rows) for items in (left, {right}, left | {right})
            )
            if both * len(rows) > a * y or (both and len(set(within or ())) > 1):
                p = max(oracle.p_values(rows, left, right, stratify, within, customers))
                counts = a, y, both, len(rows), oracle.expected(rows, left, right, stratify, within)
                scores = [float(oracle.score(counts, by)) for by in SCORES]
                scores[0] *= len(rows)
                yield (*sorted(left), right, a, both), oracle.log(p), scores


@pytest.mark.parametrize("has_customers", [False, True])
@pytest.mark.parametrize("has_groups", [False, True])
@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_no_bound_cuts_off_a_rule_that_only_just_passes(seed, stratify, has_groups, has_customers):
    """Few kinds of row make perfect tables, on which the bounds are tight."""
    rng, n_items = random.Random(seed), 5
    kinds = [frozenset(rng.sample(range(n_items), rng.randint(0, 4))) for _ in range(4 + seed)]
    rows = rng.choices(kinds, k=rng.choice([8, 20, 40, 130]))
    if seed % 4 == 0:  # too sparse for the sieve's grid
        rows += [frozenset()] * 8 * len(rows)
    within = rng.choices(range(3), k=len(rows)) if has_groups else None
    customers = rng.choices(range(len(rows) // 2), k=len(rows)) if has_customers else None
    design = stratify, within, customers
    for n_left in (1, 2, 3):
        rules = sorted(candidates(rows, n_items, n_left, *design))
        passable = [rule for rule in rules if rule[1] < math.log(0.9)]
        for _, log_p, scores in rng.sample(passable, min(len(passable), 8)):
            by = rng.randrange(len(SCORES))
            least, critical = rng.choice([-math.inf, scores[by] - 1e-9]), log_p + 1e-7
            thresholds = {"log_critical": critical, "by": by, "least_score": least}
            assert searched(rows, n_items, *design, n_left=n_left, **thresholds) == [
                line for line, p, score in rules if p <= critical and score[by] >= least
            ]


def test_a_search_that_would_never_end_stops_when_told():
    rows = ItemLists.of(map(np.flatnonzero, np.random.default_rng(0).random((3000, 80)) < 0.9))
    thresholds = {"log_critical": -40, "by": 0, "least_score": 0}
    control = Control()
    root = root_of(rows, 80, RowGroups(), control, n_left=12, **thresholds)
    search = ThreadSearch(root, control, lambda lines, scores: 0)
    thread = threading.Thread(target=search.explore, args=(0, 0, 1), daemon=True)
    thread.start()
    while not search.reached_full_length:
        assert thread.is_alive()
    control.stop()
    thread.join()
