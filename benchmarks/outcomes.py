"""Made-up tables in which no condition goes with the mean of `cost`."""

import numpy as np
import pandas as pd

SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "lognormal": lambda rng, n: rng.lognormal(3, 2, n),
    "pareto": lambda rng, n: rng.pareto(1.2, n),
    "claims": lambda rng, n: (rng.random(n) < 0.03) * rng.lognormal(7, 1.5, n),
    "counts": lambda rng, n: rng.negative_binomial(1, 0.4, n),
}
KINDS = (*SHAPES, "uneven spread", "repeat customers")


def no_subgroups(kind, seed, n_rows=3000):
    """Eight columns with common and rare values, and two numeric ones."""
    rng = np.random.default_rng(seed)
    values = rng.choice(list("abcde"), (n_rows, 8), p=[0.5, 0.3, 0.15, 0.04, 0.01])
    frame = pd.DataFrame(values).add_prefix("c")
    frame = frame.assign(age=rng.integers(18, 90, n_rows), size=rng.lognormal(size=n_rows))
    frame["cost"] = SHAPES.get(kind, SHAPES["lognormal"])(rng, n_rows)
    if kind == "uneven spread":
        frame["cost"] = rng.normal(50, np.where(frame.c0 > "b", 15, 3))
    if kind == "repeat customers":
        customers = (n_rows / 3 * rng.random(n_rows) ** 3).astype(int)
        frame = frame.iloc[customers].assign(customer_id=customers)
        frame["cost"] *= rng.lognormal(0, 0.3, n_rows)
    return frame
