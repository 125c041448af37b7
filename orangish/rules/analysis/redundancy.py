"""Rules that add nothing to a more general one."""

from orangish.engine.lists import Mask
from orangish.engine.rules.matching import Trie, dominated
from orangish.engine.running import Runner
from orangish.rules.arrays import RuleArrays, used_sides
from orangish.rules.measures import Floats


def redundant(arrays: RuleArrays, confidence: Floats, runner: Runner) -> Mask:
    """Which rules have one with the same right side, part of their left, and as much confidence."""
    n_items = len(arrays.vocabulary)
    rights, (right,) = used_sides(arrays.sides, arrays.right)
    same_right = Trie.of(rights, n_items).ends[right]
    lefts = arrays.sides.take(arrays.left)
    least = confidence * (1 - arrays.rounding)
    return dominated(lefts, n_items, same_right, -confidence, -least, runner)
