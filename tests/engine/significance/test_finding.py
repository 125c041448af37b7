import numpy as np
import pytest

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists
from orangish.engine.significance.best import Ranking
from orangish.engine.significance.finding import significant_rules
from orangish.engine.significance.groups import RowGroups, sizes_vary
from orangish.engine.significance.space import SearchSpace
from tests.engine.significance import oracle


class RecordingRunner:
    def __init__(self):
        self.runs = []

    def run(self, work, description, total, max_threads):
        control = Control()
        results = [work(control)]
        self.runs.append((description, control.done, total))
        return results

    def run_alone(self, work, description):
        return work(Control())


def runs_of(rows, max_left):
    space = SearchSpace(
        ItemLists.of(map(sorted, rows)),
        np.ones(40, bool),
        np.ones(40, bool),
        max_left,
        0.05,
        np.arange(40, dtype=np.int32),
    )
    runner = RecordingRunner()
    significant_rules(
        space,
        space.grouped(RowGroups()),
        1,
        Ranking(None, "leverage", "sparse", False, 10**6),
        runner,
    )
    return runner.runs


def test_progress_adds_up():
    runs = runs_of(oracle.linked_rows(4) * 20, max_left=3)
    assert len(runs) == 3
    for description, done, total in runs:
        assert done == total > 0
        assert "of 3" in description


def test_lengths_are_skipped_once_nothing_reaches_them():
    assert len(runs_of([range(40)] * 100 + [[]] * 100, max_left=15)) == 2


@pytest.mark.parametrize("empty_rows", range(1, 12))
def test_sizes_vary(empty_rows):
    rows = [{0, 1}] * 40 + [{2, 3}] * 40 + [set()] * empty_rows
    assert sizes_vary(ItemLists.of(map(sorted, rows))) == oracle.sizes_vary(rows)
