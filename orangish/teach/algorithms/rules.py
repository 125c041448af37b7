"""Rules from frequent itemsets: ap-genrules (Agrawal and Srikant, 1994).

Moving an item from the left side to the right can only lower a rule's confidence, since the smaller
left side is in at least as many rows. So right sides grow level by level, as itemsets do in
Apriori, and only from those that were confident.
"""

from orangish.teach.algorithms.apriori import join, prune
from orangish.teach.steps import Item, Itemset, Splitting


def split(itemset: Itemset, counts: dict[frozenset[Item], int], confidence: float) -> Splitting:
    whole = frozenset(itemset)
    left_counts: dict[Itemset, int] = {}
    confident: list[Itemset] = []

    rights: list[Itemset] = [(item,) for item in itemset]
    while rights and len(rights[0]) < len(itemset):
        for right in rights:
            left_counts[right] = counts[whole.difference(right)]
        passed = [right for right in rights if counts[whole] / left_counts[right] >= confidence]
        confident += passed

        joined = list(join(passed))
        pruned = prune(joined, set(passed))
        rights = [right for right in joined if right not in pruned]

    return Splitting(
        itemset=itemset, count=counts[whole], left_counts=left_counts, confident=confident
    )
