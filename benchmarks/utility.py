"""High-utility itemsets against rusket's `hupm`, and the best hundred of Online Retail.

Each item of FIMI's data gets a seeded log-normal price, and each line a quantity from 1 to 5.
"""

import time
import warnings

import numpy as np
import pandas as pd

import orangish as og
from benchmarks.common import fimi_baskets, in_fresh_process, pyfim_unit, run_parts, seconds

# The least utility, as a share of all the money.
JOBS = {"foodmart": 0.0002, "retail": 0.001, "chess": 0.2, "BMS-WebView-2": 0.003}
PATIENCE = 60


def priced(data, name):
    """The lines as a frame."""
    baskets, rng = fimi_baskets(data, name), np.random.default_rng(0)
    items = pd.factorize(np.concatenate(baskets))[0]
    prices = np.ceil(100 * rng.lognormal(0, 1, items.max() + 1))
    orders = np.repeat(np.arange(len(baskets)), list(map(len, baskets)))
    money = prices[items] * rng.integers(1, 6, len(items))
    lines = pd.DataFrame({"order": orders, "item": items, "money": money})
    return lines.drop_duplicates(["order", "item"])


def peer(lines, least):
    import rusket

    warnings.simplefilter("ignore", DeprecationWarning)
    items, money = (lines.groupby("order")[name].agg(list).tolist() for name in ("item", "money"))
    start = time.perf_counter()
    found = rusket.hupm(items, money, least)
    return time.perf_counter() - start, len(found), found["utility"].sum()


def speed(data, quick):
    """orangish starts from a frame of lines, and rusket from its lists."""
    print("| Data and least share | Sets | orangish, s | rusket, s | Times as fast |")
    for name, share in list(JOBS.items())[: 1 if quick else None]:
        lines = priced(data, name)
        least = float(round(share * lines.money.sum()))

        def ours(lines=lines, least=least):
            table = og.Table.from_long(lines, "order", "item", amount="money")
            return og.high_utility_itemsets(table, min_utility=least)

        found, own = ours(), seconds(ours)
        other = in_fresh_process(peer, lines, least, timeout=PATIENCE)
        totals = len(found), found.measure("utility").sum()
        assert other is None or np.allclose(other[1:], totals, 1e-3)  # rusket adds in 32 bits
        theirs, over = (other[0], "") if other else (PATIENCE, "over ")
        cells = f"{len(found):,} | {own:.3f} | {over}{theirs:.2f} | {over}{theirs / own:.0f}"
        print(f"| {name} {share:.2%} | {cells} |", flush=True)


def best(data, _):
    """The best 100 of Online Retail, also in units of PyFIM's time for chess at count 1598."""
    sales, unit = og.read(data / "real/online_retail.csv.gz"), pyfim_unit(data)
    own = seconds(lambda: og.high_utility_itemsets(sales, max_size=5))
    print(f"Up to five items: {own:.2f} s, {own / unit:.2f} units")
    start = time.perf_counter()
    try:
        og.high_utility_itemsets(sales, min_utility=20_000, threads=1)
    except og.TooManyResults:
        print(
            "All with 20,000 or more, on one thread: refused after "
            f"{time.perf_counter() - start:.1f} s"
        )


if __name__ == "__main__":
    run_parts(__doc__, speed, best)
