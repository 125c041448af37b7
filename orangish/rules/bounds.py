"""The least confidence that a threshold on another measure implies, which cuts the search."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from orangish.rules.measures import Floats

# Each takes a positive threshold and the rule's support, which the right side's is never below.
_LEAST_CONFIDENCE: dict[str, Callable[[float, Floats], Floats | float]] = {
    "support": lambda least, support: np.where(support < least, np.inf, 0),
    "confidence": lambda least, support: least,
    "lift": lambda least, support: least * support,
    "leverage": lambda least, support: support**2 / np.maximum(support - least, 0),
    "added_value": lambda least, support: least + support,
    "conviction": lambda least, support: 1 - (1 - support) / least,
    "certainty_factor": lambda least, support: least + (1 - least) * support,
    "jaccard": lambda least, support: least,
    "all_confidence": lambda least, support: least,
    "cosine": lambda least, support: least**2,
    "kulczynski": lambda least, support: 2 * least - 1,
}


def least_confidence(
    thresholds: Mapping[str, float], supports: Floats, slack: float = 1e-9
) -> Floats:
    """For each itemset, a confidence that its rules need to meet all the thresholds.

    `slack` allows for rounding, so that the bound never drops a rule that lies on a threshold.
    """
    bounds = np.zeros(len(supports))
    with np.errstate(all="ignore"):
        for name, least in thresholds.items():
            if least > 0 and name in _LEAST_CONFIDENCE:
                bounds = np.fmax(bounds, _LEAST_CONFIDENCE[name](least * (1 - slack), supports))
    return bounds - slack
