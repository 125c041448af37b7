"""Apriori (Agrawal and Srikant, 1994): find the frequent itemsets level by level.

Every subset of a frequent itemset is frequent. So the frequent (k-1)-itemsets, L(k-1), tell which
k-itemsets are worth counting: the candidates, C(k). One pass over the transactions counts them,
and those with minimum support are L(k). The paper calls frequent itemsets "large", hence the L.
"""

from collections.abc import Iterator
from itertools import combinations

from orangish.teach.steps import Item, Itemset, Level, Pairs, Transaction


def apriori(
    transactions: list[Transaction], items: list[Item], min_count: int, apart: Pairs = ()
) -> Iterator[Level]:
    """`apart` has the pairs that are never joined, such as an item and its own group."""
    k = 1
    counts = count([(item,) for item in items], transactions)
    large = with_minimum_support(counts, min_count)
    yield Level(k=k, joined={}, pruned={}, counted=counts, frequent=large)

    while large:
        k += 1
        # The join step and the prune step together are the paper's apriori-gen.
        joined = {
            new: old for new, old in join(list(large)).items() if frozenset(new[-2:]) not in apart
        }
        pruned = prune(list(joined), set(large))
        candidates = [itemset for itemset in joined if itemset not in pruned]

        counts = count(candidates, transactions)
        large = with_minimum_support(counts, min_count)
        yield Level(k=k, joined=joined, pruned=pruned, counted=counts, frequent=large)


def join(large: list[Itemset]) -> dict[Itemset, tuple[Itemset, Itemset]]:
    """Join every p and q that differ only in their last item. Each union maps to its p and q.

    >>> join([(1, 2, 3), (1, 2, 4), (1, 3, 4), (1, 3, 5), (2, 3, 4)])
    {(1, 2, 3, 4): ((1, 2, 3), (1, 2, 4)), (1, 3, 4, 5): ((1, 3, 4), (1, 3, 5))}
    """
    joined = {}
    for p, q in combinations(large, 2):
        if p[:-1] == q[:-1]:
            joined[(*p, q[-1])] = (p, q)
    return joined


def prune(joined: list[Itemset], large: set[Itemset]) -> dict[Itemset, Itemset]:
    """Find the k-itemsets with a (k-1)-subset that is not large. Each maps to that subset.

    >>> large = {(1, 2, 3), (1, 2, 4), (1, 3, 4), (1, 3, 5), (2, 3, 4)}
    >>> prune([(1, 2, 3, 4), (1, 3, 4, 5)], large)
    {(1, 3, 4, 5): (1, 4, 5)}
    """
    pruned = {}
    for itemset in joined:
        for subset in combinations(itemset, len(itemset) - 1):
            if subset not in large:
                pruned[itemset] = subset
                break
    return pruned


def count(candidates: list[Itemset], transactions: list[Transaction]) -> dict[Itemset, int]:
    """One pass over the data. The paper finds a transaction's candidates with a hash tree."""
    counts = dict.fromkeys(candidates, 0)
    for transaction in transactions:
        for candidate in candidates:
            if transaction.issuperset(candidate):
                counts[candidate] += 1
    return counts


def with_minimum_support(counts: dict[Itemset, int], min_count: int) -> dict[Itemset, int]:
    return {itemset: n for itemset, n in counts.items() if n >= min_count}
