"""What CBA and CMAR share: class association rules on entropy bins, in the papers' order."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from orangish.associate.inducers import AssociationRulesInducer
from orangish.classification.training import Probabilities, Training
from orangish.data.arguments import table_of_columns
from orangish.engine.classification.conditions import ALWAYS, Condition, TrainingRows
from orangish.engine.classification.covering import cover
from orangish.engine.classification.search import ClassRules
from orangish.engine.classification.selection import Selection
from orangish.engine.control import Control
from orangish.engine.interruptible_sort import stable_order
from orangish.engine.lists import Counts
from orangish.engine.running import Runner
from orangish.errors import TooManyResults
from orangish.formats.parsed import Column, Columns
from orangish.rules.arrays import RuleArrays

MOST_ITEMSETS = 300_000  # longer rules are left out if they would need more


def ranked_class_rules(
    data: Training, support: float, confidence: float, max_left: int
) -> tuple[list[Condition], ClassRules, RuleArrays]:
    """The conditions, and the rules in two forms: by confidence, then support, then length."""
    values = [feature.variable.values for feature in data.features]
    used = [i for i, each in enumerate(data.features) if each.n_codes > 1 or each.kind == "item"]
    columns = [Column(f"x{i}", "discrete", "feature", data.codes[i], values[i]) for i in used]
    columns.append(
        Column("y", "discrete", "class", data.classes, list(map(str, range(len(data.sizes)))))
    )
    table = table_of_columns(Columns(len(data.classes), columns))
    inducer = AssociationRulesInducer(
        support=support,
        confidence=confidence,
        classification_rules=True,
        max_left=1,
        progress=False,
    )
    arrays, inducer.result_limit = inducer(table).arrays, MOST_ITEMSETS
    with suppress(TooManyResults):
        for inducer.max_left in range(2, min(max_left, len(used)) + 1):
            arrays = inducer(table).arrays
    sizes = arrays.measure("n_left")
    arrays = arrays.take(
        stable_order([-arrays.measure("confidence"), -arrays.n_applies_both, sizes])
    )

    lefts = arrays.sides.take(arrays.left)
    every = [Condition(i, code, code) for i in used for code in range(len(values[i]))]
    items, numbers = np.unique(lefts.items, return_inverse=True)
    bodies = np.full((len(arrays), sizes.max(initial=1)), ALWAYS, np.int32)
    bodies[np.arange(bodies.shape[1]) < lefts.sizes[:, None]] = numbers + 1
    classes = arrays.sides.take(arrays.right).items.astype(np.int64) - len(every)
    rules = ClassRules(bodies, classes, arrays.n_applies_both, arrays.n_applies_left)
    return [every[item] for item in items.tolist()], rules, arrays


def covering(rules: ClassRules, rows: TrainingRows, depth: int) -> Selection:
    """Keep each rule that is right about a row which fewer than `depth` kept rules hold."""
    ones = np.ones_like(rows.class_sizes)

    def select(control: Control) -> Selection:
        layers = cover(
            rows.bits, rows.starts, rules.bodies, rules.classes, ones, depth, None, control
        )
        return Selection.of(rules[layers >= 0], rows, ones.astype(float), control)

    return Runner(progress=False).run_alone(select, "Covering")


def default_chances(left_over: Counts, data: Training) -> Probabilities:
    """The classes of the training rows that no rule holds, and of one average row."""
    return np.asarray((left_over + data.prior) / (left_over.sum() + 1))
