"""Statistics for degrees: a crisp measure, averaged over levels (Delgado and others, 2011)."""

from __future__ import annotations

import attrs
import numpy as np

from orangish.data.encoding import WeightId, weighted
from orangish.data.matching import graded
from orangish.data.store import Store
from orangish.engine.running import Runner
from orangish.items.degrees import cuts
from orangish.rules.analysis.evaluation import counted_on
from orangish.rules.arrays import RuleArrays
from orangish.rules.measures import MEASURES, Floats

USUAL_LEVELS, MOST_LEVELS = 10, 1000


def at_one_level(left: Floats, right: Floats, both: Floats, n: Floats | float) -> dict[str, Floats]:
    """As in ARMxtend, a left side in no row has a confidence of 1, and the certainty of 0."""
    with np.errstate(all="ignore"):
        certainty = MEASURES["certainty_factor"].compute(left, right, both, n)
        return {
            "support": both / n,
            "confidence": np.where(left > 0, both / left, 1),
            "certainty_factor": np.where(left > 0, certainty, np.where(right > 0, -1.0, 0)),
        }


def with_levels(
    rules: RuleArrays, store: Store, weight_id: WeightId, levels: int, runner: Runner
) -> RuleArrays:
    rows = weighted(graded(rules.vocabulary, store), store, weight_id)
    totals, n_cuts = dict[str, Floats](), 0
    for cut in cuts(rows, levels):
        for name, values in at_one_level(*counted_on(rules, cut, runner).counts).items():
            totals[name] = totals.get(name, 0) + values
        n_cuts += 1
    means = {f"level_{name}": total / n_cuts for name, total in totals.items()}
    return attrs.evolve(rules, statistics={**rules.statistics, **means})
