"""CBA, from Liu, Hsu and Ma, "Integrating Classification and Association Rule Mining" (1998)."""

from __future__ import annotations

import numpy as np

from orangish.classification.class_rules import covering, default_chances, ranked_class_rules
from orangish.classification.ordered import OrderedRules
from orangish.classification.training import Learnt, Training
from orangish.common.memory import within_memory
from orangish.data.cuts import Numbers, entropy_cuts
from orangish.engine.classification.conditions import TrainingRows
from orangish.engine.lists import Positions


@within_memory
class CBAClassifier(OrderedRules):
    """Liu, Hsu and Ma's classifier: a list of class association rules, of which the first decides.

    Numbers are cut by entropy. The rules are sorted by confidence, support and length. Each is kept
    if it is right about a training row that no earlier one holds, and the list is cut where it
    makes the fewest errors. `RuleListClassifier` gives shorter lists with truer probabilities.

    Parameters
    ----------
    support : float, default 0.01
        The least share of all rows that hold a rule's two sides.
    confidence : float, default 0.5
    max_left : int, default 5
        The most conditions in a rule, up to 20. On wide data it may be fewer: the search stops at
        the last length that needs at most 300,000 itemsets.
    max_rules : int, optional
        Keep only so many of the first rules.

    Attributes
    ----------
    rules_ : AssociationRules
        In order, with counts over all training rows. Changing it does not change the model.
    default_class_ : object
        The class of a row that matches no rule.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from orangish import Table
    >>> print(CBAClassifier().fit(Table("titanic")).rules_[0])
    status=second age=child -> survived=yes
    """

    _tells_missing = False

    def __init__(
        self,
        *,
        support: float = 0.01,
        confidence: float = 0.5,
        max_left: int = 5,
        max_rules: int | None = None,
    ) -> None:
        self.support = support
        self.confidence = confidence
        self.max_left = max_left
        self.max_rules = max_rules

    def _cuts(self, numbers: Numbers, classes: Positions) -> list[float]:
        return entropy_cuts(numbers, classes)

    def _learn(self, data: Training) -> Learnt:
        conditions, ranked, _ = ranked_class_rules(
            data, self.support, self.confidence, self.max_left
        )
        whole = covering(ranked, TrainingRows.of(data.codes, data.classes, conditions), depth=1)
        chosen = whole.first(self.max_rules or len(whole.rules)).at_fewest_errors()
        rules, n_classes = chosen.rules, len(data.sizes)

        # The paper gives no probabilities. These are each rule's smoothed confidence, and the rest
        # in equal shares; the rule's own class always comes first.
        own = np.maximum((rules.correct + 1) / (rules.covered + 2), 1.001 / n_classes)[:, None]
        is_own = np.arange(n_classes) == rules.classes[:, None]
        chances = np.where(is_own, own, (1 - own) / (n_classes - 1))
        self._counts = chosen.counts
        self._chances = np.vstack([chances, default_chances(chosen.left_over, data)])
        return Learnt(conditions, rules.bodies, rules.classes)
