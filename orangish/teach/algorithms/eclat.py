"""Eclat (Zaki, Parthasarathy, Ogihara and Li, 1997): intersect lists of transactions.

An itemset's tid-list holds the ids of the transactions that contain it, so its length is the
itemset's count. The tid-list of a union is the intersection of its parts' tid-lists: after one
pass, the transactions are never read again. Itemsets with the same prefix form an equivalence
class, and each class is searched on its own.
"""

from collections.abc import Iterator

from orangish.teach.steps import EquivalenceClass, Item, Itemset, Pairs, TidList, Transaction


def eclat(
    transactions: list[Transaction], items: list[Item], min_count: int, apart: Pairs = ()
) -> Iterator[EquivalenceClass]:
    tid_lists = vertical_layout(transactions, items)
    atoms = with_minimum_support(tid_lists, min_count)
    yield EquivalenceClass.of(prefix=(), parents={}, tid_lists=tid_lists, atoms=atoms)
    yield from bottom_up(atoms, min_count, apart)


def vertical_layout(transactions: list[Transaction], items: list[Item]) -> dict[Itemset, TidList]:
    """Turn the data on its side: for each item, the transactions that hold it, numbered from 1.

    >>> vertical_layout([{"a", "b"}, {"b"}], ["a", "b"])
    {('a',): {1}, ('b',): {1, 2}}
    """
    tid_lists: dict[Itemset, TidList] = {(item,): set() for item in items}
    for tid, transaction in enumerate(transactions, start=1):
        for item in transaction:
            tid_lists[(item,)].add(tid)
    return tid_lists


def bottom_up(
    atoms: dict[Itemset, TidList], min_count: int, apart: Pairs
) -> Iterator[EquivalenceClass]:
    """Search one class, depth first. Its atoms are frequent, and differ only in their last item."""
    itemsets = list(atoms)
    for i, prefix in enumerate(itemsets[:-1]):
        # Joining an atom with each later one gives the class that has this atom as its prefix.
        tid_lists = {}
        for other in itemsets[i + 1 :]:
            if frozenset([prefix[-1], other[-1]]) not in apart:  # as an item and its group are
                tid_lists[(*prefix, other[-1])] = atoms[prefix] & atoms[other]

        new_atoms = with_minimum_support(tid_lists, min_count)
        yield EquivalenceClass.of(prefix, parents=atoms, tid_lists=tid_lists, atoms=new_atoms)
        yield from bottom_up(new_atoms, min_count, apart)


def with_minimum_support(
    tid_lists: dict[Itemset, TidList], min_count: int
) -> dict[Itemset, TidList]:
    return {itemset: tids for itemset, tids in tid_lists.items() if len(tids) >= min_count}
