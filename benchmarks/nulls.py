"""Data in which nothing is true, shaped like real data."""

from itertools import pairwise

import numpy as np

ROUNDS_OF_TRADES = 12


def traded(owners, items, rng):
    """Random pairs of owners trade items, which keeps each one's number and each item's count."""
    items, n_items = items.copy(), items.max() + 1
    for _ in range(ROUNDS_OF_TRADES):
        pairs = rng.permutation(owners.max() + 1)[owners] // 2
        keys = pairs * n_items + items
        order = np.argsort(keys)
        is_repeat = np.diff(keys[order], prepend=-1, append=-1) == 0
        free = order[~(is_repeat[1:] | is_repeat[:-1])]  # an item that both have stays with both
        items[free] = items[free[np.argsort(pairs[free] + rng.random(len(free)))]]
    return items


def shuffled(baskets, seed):
    """Baskets of the same sizes, with no link left."""
    codes, sizes = {}, [len(basket) for basket in baskets]
    items = np.array([codes.setdefault(item, len(codes)) for basket in baskets for item in basket])
    items = traded(np.repeat(np.arange(len(baskets)), sizes), items, np.random.default_rng(seed))
    labels = np.array(list(codes), object)[items].tolist()
    return [labels[start:end] for start, end in pairwise(np.cumsum([0, *sizes]).tolist())]


def relabelled(lines, seed):
    """Customers keep their baskets and habits, but trade what the items are called."""
    owned = lines.groupby(["customer", "item"]).ngroup().to_numpy()
    first = lines.iloc[np.unique(owned, return_index=True)[1]]
    labels = traded(first.customer.to_numpy(), first.item.to_numpy(), np.random.default_rng(seed))
    return lines.assign(item=labels[owned])


def shuffled_within(lines, column, seed):
    """Baskets trade items only with others of the same value, so seasons stay."""
    rng, items = np.random.default_rng(seed), lines.item.to_numpy().copy()
    for rows in lines.groupby(column).indices.values():
        baskets = np.unique(lines.basket.to_numpy()[rows], return_inverse=True)[1]
        items[rows] = traded(baskets, items[rows], rng)
    return lines.assign(item=items)
