import numpy as np
import pandas as pd


def customers(n=400, seed=0):
    """A frame of every kind of column, with gaps, and three noisy classes."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, n),
            "income": rng.normal(50, 15, n).round(1),
            "town": rng.choice(["Ayr", "Bath", "Cork"], n),
            "member": rng.random(n) < 0.5,
        }
    )
    y = np.select(
        [X.age.between(30, 55) & X.member, (X.income > 55) & (X.town != "Ayr")],
        ["gold", "silver"],
        "none",
    )
    y = np.where(rng.random(n) < 0.05, "none", y)
    X.loc[rng.random(n) < 0.05, "income"] = np.nan
    X.loc[rng.random(n) < 0.05, "town"] = None
    return X, pd.Series(y, name="plan")


def loans(n=2000, seed=0):
    """A gap, a group among many values, a weekday and a number each tell something."""
    rng = np.random.default_rng(seed)
    region, income = rng.integers(30, size=n), rng.normal(3000, 900, n).round(1)
    X = pd.DataFrame(
        {
            "income": np.where(rng.random(n) < 0.15, np.nan, income),
            "region": [f"r{each}" for each in region],
            "day": pd.Timestamp("2023-11-01") + pd.to_timedelta(rng.integers(200, size=n), "D"),
        }
    )
    odds = (
        3 * X.income.isna()
        + 2 * (X.income < 2500)
        + 2 * (region % 3 == 0)
        + 2 * (X.day.dt.day_of_week == 6)
    )
    return X, pd.Series(np.where(rng.logistic(size=n) < odds - 3, "bad", "ok"), name="outcome")
