"""Testing, widening and comparing a million rules, and the search for negative rules."""

import numpy as np

import orangish as og
from benchmarks.common import run_parts, seconds


def rules(data, quick):
    """A third of the rules of Online Retail at count 52, in seconds and in times their mining."""
    sales = og.read(data / "real/online_retail.csv.gz")
    inducer = og.AssociationRulesSparseInducer(
        min_count=150 if quick else 52, confidence=0.3, max_right=1
    )
    found = inducer(sales)
    some = found[np.flatnonzero(np.arange(len(found)) // 2000 % 3 == 0)]
    mining = seconds(lambda: inducer(sales))
    print(f"Mining all {len(found):,} takes {mining:.2f} s. For {len(some):,} of them:")
    for name, job in {
        "p_values": lambda: some.p_values(sales),
        "intervals": lambda: some.intervals(sales),
        "compare by quarter": lambda: some.compare(sales, "quarter"),
    }.items():
        print(f"| {name} | {(own := seconds(job, 2)):.1f} s | {own / mining:.0f} |", flush=True)


def negative(data, _):
    """The search for pairs that avoid each other, on Online Retail."""
    sales = og.read(data / "real/online_retail.csv.gz")
    for within in ([], ["customer"]):
        inducer = og.SignificantRulesInducer(direction="negative", within=within)
        print(f"| within={within} | {seconds(lambda own=inducer: own(sales)):.2f} s |")


if __name__ == "__main__":
    run_parts(__doc__, rules, negative)
