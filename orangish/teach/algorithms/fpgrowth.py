"""FP-growth (Han, Pei and Yin, 2000): mine frequent patterns without candidate generation.

The transactions are packed into an FP-tree. The paths above an item's nodes, its conditional
pattern base, are a smaller database: what else was in the transactions that hold the item. Mining
that database in the same way grows every frequent pattern that ends in the item.
"""

from collections.abc import Iterator
from itertools import combinations

from orangish.teach.algorithms.fptree import FPTree, PatternBase
from orangish.teach.steps import Growth, Item, Itemset, Pairs, Transaction


def fpgrowth(
    transactions: list[Transaction], items: list[Item], min_count: int, apart: Pairs = ()
) -> Iterator[Growth]:
    # The whole database is the pattern base of the empty suffix.
    base = [(tuple(item for item in items if item in held), 1) for held in transactions]
    return grow((), base, items, min_count, apart)


def grow(
    suffix: Itemset, base: PatternBase, items: list[Item], min_count: int, apart: Pairs
) -> Iterator[Growth]:
    """Find the frequent patterns that end in `suffix`, from its conditional pattern base."""
    # First scan: the frequent items, in order of descending count.
    item_counts = count_items(base, items)
    frequent_items = [item for item, count in item_counts.items() if count >= min_count]
    frequent_items.sort(key=lambda item: -item_counts[item])

    # Second scan: the conditional FP-tree.
    tree = FPTree(frequent_items)
    for path, count in base:
        tree.insert(path, count)

    counts = {(item, *suffix): count for item, count in item_counts.items()}
    if tree.is_single_path():
        counts |= combinations_on_path(tree, suffix)
    # An item and its own group are kept `apart`.
    counts = {
        pattern: count
        for pattern, count in counts.items()
        if not any(frozenset(pair) in apart for pair in combinations(pattern, 2))
    }
    patterns = {pattern: count for pattern, count in counts.items() if count >= min_count}
    yield Growth(suffix=suffix, base=base, tree=tree, counted=counts, frequent=patterns)

    if not tree.is_single_path():
        for item in reversed(frequent_items):
            conditional_base = tree.conditional_pattern_base(item)
            others = [other for other in frequent_items if frozenset([item, other]) not in apart]
            yield from grow((item, *suffix), conditional_base, others, min_count, apart)


def count_items(base: PatternBase, items: list[Item]) -> dict[Item, int]:
    """The count of each item that occurs in the base.

    >>> count_items([(("a", "b"), 2), (("a",), 1)], ["a", "b", "c"])
    {'a': 3, 'b': 2}
    """
    counts = dict.fromkeys(items, 0)
    for path, count in base:
        for item in counts.keys() & path:
            counts[item] += count
    return {item: count for item, count in counts.items() if count > 0}


def combinations_on_path(tree: FPTree, suffix: Itemset) -> dict[Itemset, int]:
    """On a single path, any combination of nodes is a pattern, as frequent as its rarest node."""
    path = tree.nodes()
    patterns = {}
    for size in range(1, len(path) + 1):
        for nodes in combinations(path, size):
            pattern = (*(node.item for node in nodes), *suffix)
            patterns[pattern] = min(node.count for node in nodes)
    return patterns
