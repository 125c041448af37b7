"""Features around the search, each beside a peer or the work that it should not much exceed."""

import time
import warnings
from functools import partial

import fim
import numpy as np
import pandas as pd

import orangish as og
from benchmarks.common import arguments, fimi_baskets, in_fresh_process, peak_rise, seconds
from benchmarks.significance import groceries
from orangish import frequent_patterns

Sparse = og.AssociationRulesSparseInducer


def show(case, own, other, peer):
    print(f"  {case}: {own:.3g} s; {other} {peer:.3g} s; ratio {own / peer:.2f}", flush=True)


def frames(data):
    """`association_rules` on a frame of itemsets."""
    chess = fimi_baskets(data, "chess")
    for count, confidence in ((3000, 0.9), (2500, 0.9), (2000, 1), (1598, 1)):
        itemsets = Sparse(min_count=count).get_itemsets(chess).to_pandas()
        inducer = Sparse(min_count=count, confidence=confidence)
        job = partial(og.association_rules, itemsets, min_threshold=confidence)
        assert len(job()) == len(inducer(chess))
        peer = seconds(lambda inducer=inducer: inducer(chess).to_pandas(), 2)
        show(f"chess {count}", seconds(job, 2), "the inducer and to_pandas", peer)


def onehot(data):
    """`frequent_patterns.fpgrowth` from a one-hot frame."""
    from mlxtend.frequent_patterns import fpgrowth

    cases = {"groceries": 0.001, "mushroom": 0.1, "chess": 0.6, "BMS-WebView-2": 0.001}
    for name, support in cases.items():
        baskets = groceries(data) if name == "groceries" else fimi_baskets(data, name)
        encoder = frequent_patterns.TransactionEncoder()
        frame = pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
        own, peer = (
            seconds(partial(miner, frame, support, use_colnames=True), repeats)
            for miner, repeats in ((frequent_patterns.fpgrowth, 3), (fpgrowth, 1))
        )
        print(f"  {name} {support}: {own:.3f} s; mlxtend {peer:.1f} s, {peer / own:.0f} times that")


def tiny(data):
    """A thousand calls on three baskets."""
    baskets = [["a", "b"], ["a", "c"], ["a", "b", "c"]]
    for target, job in {
        "s": lambda: Sparse().get_itemsets(baskets),
        "r": lambda: Sparse(baskets),
    }.items():
        own, peer = (
            seconds(lambda call=call: all(call() is not None for _ in range(1000)))
            for call in (job, partial(fim.fpgrowth, baskets, target=target, supp=30, conf=0))
        )
        show("rules" if target == "r" else "itemsets", own, "PyFIM", peer)


def cost(data, name, method, options):
    baskets, start = fimi_baskets(data, name), time.perf_counter()

    def job():
        warnings.simplefilter("ignore")
        try:
            print(
                f"  {name} {options}: {len(getattr(Sparse(**options), method)(baskets)):,}", end=""
            )
        except og.TooManyResults:
            print(f"  {name} {options}: refused", end="")

    print(f", {peak_rise(job):.0f} MB, {time.perf_counter() - start:.1f} s", flush=True)


def limits(data):
    """Searches that must stay bounded."""
    long_sets = {"max_item_sets": 1000, "min_size": 30, "support": 0}
    in_fresh_process(cost, data, "BMS-WebView-1", "get_itemsets", long_sets)
    for options in ({"min_count": 1598}, {}):
        for thresholds in (None, {"lift": 2}):
            in_fresh_process(cost, data, "chess", "__call__", options | {"thresholds": thresholds})


def redundancy(data):
    """`non_redundant`."""
    for name, count in (("chess", 1750), ("retail", 6)):
        mine = partial(Sparse, fimi_baskets(data, name), min_count=count, max_right=1)
        rules = mine()
        show(f"{name}, {len(rules):,} rules", seconds(rules.non_redundant), "mining", seconds(mine))


def wide(data):
    """Very many labels, very long rows, and edits."""
    baskets = [[f"product {number}", f"product {number + 1}"] for number in range(0, 10**6, 2)]

    def misspell():
        table, start = og.Table.from_baskets(baskets), time.perf_counter()
        try:
            Sparse(table, excluding=["prodcut 77123"])
        except og.OrangishError:
            return time.perf_counter() - start

    reading = seconds(partial(og.Table.from_baskets, baskets))
    show("a misspelt label", min(misspell() for _ in range(3)), "reading a million", reading)
    rng = np.random.default_rng(0)
    rows = [
        [rng.choice(3 * n // 2, n, replace=False).tolist() for _ in "abc"] for n in (16_000, 4000)
    ]
    long, short = (
        seconds(partial(Sparse(min_count=1).get_itemsets, each, kind="closed")) for each in rows
    )
    show("closed sets of three rows of 16,000", long, "of 4,000", short)
    retail = fimi_baskets(data, "retail")
    tables = [og.Table.from_baskets(each) for each in (retail, retail[:1000])]
    large, small = (
        seconds(lambda table=table: [table[row].__setitem__("39", 2) for row in range(1000)], 1)
        for table in tables
    )
    show("1,000 edits among 88,162 baskets", large, "among 1,000", small)


def main():
    parts = {part.__name__: part for part in (frames, onehot, tiny, limits, redundancy, wide)}
    options = arguments(__doc__, list(parts)).parse_args()
    for name in ["tiny"] if options.quick else options.parts:
        print(parts[name].__doc__, flush=True)
        parts[name](options.data)


if __name__ == "__main__":
    main()
