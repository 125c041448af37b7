"""Sequential patterns by trying every choice of events."""

import random
from collections import defaultdict
from itertools import combinations, pairwise, product

LIMITS = [
    {},
    {"min_gap": 2},
    {"max_gap": 2},
    {"max_span": 4},
    {"min_gap": 2, "max_gap": 3, "max_span": 6},
]


def random_sequences(seed, widest=2):
    rng = random.Random(seed)
    sequences = [
        [rng.sample("abcd", rng.randint(0, widest)) for _ in range(rng.randint(0, 6))]
        for _ in range(10)
    ]
    return sequences, [sorted(rng.sample(range(10), len(events))) for events in sequences]


def keeps(times, min_gap=0, max_gap=99, max_span=99):
    gaps = [later - earlier for earlier, later in pairwise(times)]
    return all(min_gap <= gap <= max_gap for gap in gaps) and sum(gaps) <= max_span


def parts(items):
    return [frozenset(some) for n in range(len(items)) for some in combinations(items, n + 1)]


def matches(sequences, times, **limits):
    """For each pattern and each sequence that holds it, the times of all its matches."""
    found = defaultdict(lambda: defaultdict(list))
    for number, (events, when) in enumerate(zip(sequences, times, strict=True)):
        for chosen in map(sorted, parts(range(len(events)))):
            if keeps(own := [when[i] for i in chosen], **limits):
                for pattern in product(*(parts(events[i]) for i in chosen)):
                    found[pattern][number].append(own)
    return dict(found)
