"""Rules that add nothing to a more general one."""

import numpy as np

from orangish.common.codes import group
from orangish.engine.control import Control
from orangish.engine.lists import Mask
from orangish.engine.rules.dominance import Survivors
from orangish.engine.rules.generation import distinct_numbers
from orangish.engine.running import Runner
from orangish.rules.arrays import RuleArrays, used_sides
from orangish.rules.measures import Floats


def redundant(arrays: RuleArrays, confidence: Floats, runner: Runner) -> Mask:
    """Which rules have one with the same right side, part of their left, and as much confidence."""
    rights, (right,) = used_sides(arrays.sides, arrays.right)
    numbers = distinct_numbers(rights)
    sizes = arrays.sides.sizes.astype(np.int32)[arrays.left]
    n_rights, n_sizes = int(numbers.max(initial=0)) + 1, int(sizes.max(initial=0)) + 1
    if n_rights * n_sizes <= len(arrays):  # then one counting sort will do
        starts, order = group(numbers[right] * n_sizes + sizes, n_rights * n_sizes)
        starts = starts[::n_sizes].copy()
    else:
        by_size = group(sizes, n_sizes)[1]
        starts, places = group(numbers[right[by_size]], n_rights)
        order = by_size[places]
    del sizes, right
    lefts = arrays.left.astype(np.int64)
    is_beaten, claimed = np.zeros(len(arrays), np.uint8), np.zeros(1, np.int64)

    def work(control: Control) -> None:
        Survivors().sift(
            arrays.sides,
            lefts,
            order,
            starts,
            confidence,
            arrays.rounding,
            is_beaten,
            claimed,
            control,
        )

    runner.run(work, "Comparing rules", len(arrays))
    return is_beaten.view(bool)
