"""The names of measures as types, so that editors complete them and type checkers check them."""

from typing import Literal

MeasureName = Literal[
    "support",
    "confidence",
    "coverage",
    "strength",
    "lift",
    "leverage",
    "conviction",
    "certainty_factor",
    "added_value",
    "jaccard",
    "cosine",
    "kulczynski",
    "max_confidence",
    "all_confidence",
    "imbalance",
    "odds_ratio",
    "relative_risk",
    "yule_q",
    "yule_y",
    "phi",
    "kappa",
    "gini",
    "j_measure",
    "laplace",
    "zhang",
    "chi_squared",
    "fisher_p",
]
CountName = Literal["n_applies_left", "n_applies_right", "n_applies_both", "n_examples"]
SizeName = Literal["n_left", "n_right"]
StatisticName = Literal[
    "expected",
    "excess",
    "adjusted_lift",
    "p_value",
    "adjusted_odds_ratio",
    "adjusted_relative_risk",
    "n_customers",
    "n_anonymous",
    "n_visits",
    "revenue",
    "excess_revenue",
    "utility",
    "baseline_confidence",
    "baseline_lift",
    "shift",
    "mean",
    "mean_low",
    "mean_high",
    "baseline_mean",
    "explained",
    "wait",
    "weight",
]

Quantity = MeasureName | CountName | SizeName | StatisticName  # whatever rules can be ranked by
