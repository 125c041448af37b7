"""Reading a whole export, and a wide table, against `pandas.read_csv` alone."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import orangish as og
from benchmarks.common import arguments, seconds


def compare(name, path, size):
    assert len(og.read(path)) == size(pd.read_csv(path)), "pandas found other rows"
    ours, peer = seconds(lambda: og.read(path)), seconds(lambda: pd.read_csv(path))
    print(f"{name:28} {ours:6.3f} s, pandas {peer:6.3f} s: {ours / peer:.2f} times its time")


def n_invoices(lines):
    return lines[(lines.Quantity > 0) & lines.Description.notna()].InvoiceNo.nunique()


def main():
    options = arguments(__doc__).parse_args()
    compare("Online Retail, with context", options.data / "real/online_retail.csv.gz", n_invoices)
    rng, shape = np.random.default_rng(0), (200, 500 if options.quick else 20_000)
    with tempfile.TemporaryDirectory() as folder:
        for name, cells in {
            "decimals": rng.normal(size=shape).round(4),
            "digits": rng.integers(0, 3, shape),
            "words": rng.choice(["AA", "AG", "GG"], shape),
        }.items():
            path = Path(folder, "wide.csv")
            pd.DataFrame(cells).add_prefix("gene").to_csv(path, index=False)
            compare(f"{shape[0]} x {shape[1]:,} {name}", path, len)


if __name__ == "__main__":
    main()
