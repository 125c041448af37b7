"""A made-up shop's lines, whose truth is known, to be written under any names and in any order."""

import io
from collections import Counter

import numpy as np
import pandas as pd

import orangish as og

WARES = "nails glue saw tape brush paint hinge screws rope wire lamp fuse hook chain".split()  # noqa: SIM905


def sales(*columns, n_orders=120, seed=0):
    """The lines of some orders, with `order`, `ware` and these columns."""
    rng = np.random.default_rng(seed)
    prices = dict(zip(WARES, rng.integers(105, 2000, len(WARES)) / 100, strict=True))
    minutes = np.sort(rng.integers(0, 20, n_orders) * 1440 + rng.integers(480, 1080, n_orders))
    lines = []
    for order, minute in enumerate(minutes.tolist()):
        moment = pd.Timestamp("2023-05-08") + pd.Timedelta(minutes=minute)
        of_order = {
            "order": 3000 + order,
            "moment": f"{moment:%Y-%m-%d %H:%M:%S}",
            "date": f"{moment:%Y-%m-%d}",
            "clock": f"{moment:%H:%M}",
            "buyer": f"K-{rng.integers(40)}",
            "town": rng.choice(["Ely", "Rye", "Wick"]),
        }
        for position, ware in enumerate(rng.permutation(WARES)[: rng.integers(1, 6)].tolist(), 1):
            count = int(rng.choice([1, 1, 1, 1, 2, 2, 4]))
            lines.append(
                of_order
                | {"ware": ware, "code": f"W{WARES.index(ware):03}", "position": position}
                | {"shelf": f"row {'abc'[WARES.index(ware) % 3]}", "count": count}
                | {"each": prices[ware], "paid": round(count * prices[ware], 2)}
            )
    return pd.DataFrame(lines)[["order", "ware", *columns]]


def read(lines, names=None, **options):
    """The lines as a file. `names` renames columns; any other gets a name that says nothing."""
    header = [(names or {}).get(name, f"x{name}x") for name in lines]
    return og.read(io.StringIO(lines.to_csv(index=False, header=header)), **options)


def roles(table):
    """The plan's roles that some column has, under the names that `sales` gives."""

    def own(name):
        return list(map(own, name)) if isinstance(name, list) else name.strip("x")

    others = ("layout", "encoding", "sep", "header", "as_dates")
    options = table.plan.options.items()
    return {role: own(name) for role, name in options if name and role not in others}


def baskets(table):
    return Counter(frozenset(row.basket()) for row in table)


def true_baskets(lines, key="order"):
    return Counter(lines.groupby(key)["ware"].agg(frozenset))


def money(table):
    frame = table.to_pandas()
    return round(frame["amount"].sum(), 2) if "amount" in frame else None
