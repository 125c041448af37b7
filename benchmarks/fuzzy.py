"""Fuzzy rules beside a plain NumPy search, and a sliding window beside mining it afresh."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

import orangish as og
from benchmarks.common import fimi_baskets, in_fresh_process, peak_rise, run_parts, seconds

SUPPORT, CONFIDENCE, MOST_ITEMS = 0.1, 0.8, 3


def vehicles(data, n_rows=None):
    """UCI vehicle's numbers; or so many of its rows, each moved a little so that none repeats."""
    frame = pd.read_csv(data / "uci" / "vehicle.csv").iloc[:, :-1].astype(float)
    if n_rows is None:
        return frame
    noise = np.random.default_rng(0).normal(0, 0.05, (n_rows, frame.shape[1]))
    return frame.sample(n_rows, replace=True, random_state=0) + noise * frame.std().to_numpy()


def by_numpy(numbers, peaks):
    """Depth first, with the least degrees of a set and of all its later items at once."""
    terms = [
        (column, np.interp(numbers[:, column], own, corner))
        for column, own in enumerate(peaks)
        for corner in np.eye(len(own))
    ]
    columns, degrees = np.array([each for each, _ in terms]), np.array([each for _, each in terms])
    counts, least = {}, SUPPORT * len(numbers) - 1e-6

    def grow(prefix, items, held):
        sums = held.sum(axis=1)
        items, held, sums = (each[sums >= least] for each in (items, held, sums))
        for place, item in enumerate(items.tolist()):
            counts[(*prefix, item)] = sums[place]
            if len(prefix) + 1 < MOST_ITEMS:
                later = np.searchsorted(columns[items], columns[item], "right")
                grow((*prefix, item), items[later:], np.minimum(held[later:], held[place]))

    grow((), np.arange(len(terms)), degrees)
    return [
        (left, itemset)
        for itemset, count in counts.items()
        for size in range(1, len(itemset))
        for left in combinations(itemset, size)
        if count >= (CONFIDENCE - 1e-12) * counts[left]
    ]


def ours(table):
    options = {"support": SUPPORT, "confidence": CONFIDENCE, "max_size": MOST_ITEMS}
    return og.AssociationRulesInducer(table.fuzzify(), **options)


def memory(frame):
    table = og.Table(frame)
    return peak_rise(lambda: ours(table))


def rules(data, quick):
    """From numbers to the rules of up to three terms. The peer is given the peaks."""
    for frame in (vehicles(data), vehicles(data, 2000 if quick else 100_000)):
        table, numbers = og.Table(frame), frame.to_numpy()
        peaks, found = [each.peaks for each in table.fuzzify().domain], ours(table)
        assert len(found) == len(by_numpy(numbers, peaks))
        own, peer = seconds(partial(ours, table)), seconds(partial(by_numpy, numbers, peaks))
        print(
            f"  {len(frame):,} rows, {len(found):,} rules: {own:.3f} s, NumPy {peer:.3f} s, "
            f"{peer / own:.1f} times as fast; {in_fresh_process(memory, frame):.0f} MB"
        )


def window(data, quick):
    """Ten batches of retail in a window, against mining them afresh from lists and from a table."""
    baskets, inducer = fimi_baskets(data, "retail"), og.AssociationRulesSparseInducer(min_count=20)
    for size in (100, 4000):
        batches = [baskets[start : start + size] for start in range(0, 20 * size, size)]
        sliding = og.SlidingWindow(inducer, 10)
        for batch in batches:
            sliding.add(batch)
        adding = seconds(partial(sliding.add, batches[0]))
        rows = [row.basket() for row in sliding.table]
        afresh = [seconds(partial(inducer, each)) for each in (rows, og.Table.from_baskets(rows))]
        print(
            f"  batches of {size:,}: adding takes {1e3 * adding:.1f} ms; afresh",
            *(f"{1e3 * each:.1f}" for each in afresh),
        )


if __name__ == "__main__":
    run_parts(__doc__, rules, window)
