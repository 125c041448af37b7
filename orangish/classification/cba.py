"""CBA: an ordered list of rules, of which the first that matches decides."""

from __future__ import annotations

import numpy as np

from orangish.classification.base import Probabilities, RuleClassifier
from orangish.engine.classification.search import ClassRules
from orangish.engine.classification.selection import Selection, Selector
from orangish.engine.lists import ItemLists, offsets_of


class CBAClassifier(RuleClassifier):
    """A list of if-then rules, after CBA (Liu, Hsu and Ma, 1998). The first that matches decides.

    ``print(model)`` shows the whole list, with how many of the training rows that reach each rule
    it is right about. Those counts, smoothed, are the probabilities.

    Parameters
    ----------
    support : float, default 0.005
        The least share of its class's rows that a rule must add to those already covered.
    confidence : float, default 0
        The least confidence of a rule. In any case its class must lead among the rows it adds.
    max_left : int, default 5
        The most conditions in a rule, up to 20.
    max_rules : int, optional
        The most rules in the list. Broader rules are chosen to fit it.

    Attributes
    ----------
    rules_ : AssociationRules
        The list, with counts over all training rows. Changing it does not change the model.
    default_class_ : object
        The class of a row that matches no rule.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from orangish import Table
    >>> print(CBAClassifier(max_rules=2).fit(Table("titanic")))
    if age = adult and sex = male then survived = no  (1,329 of 1,667)
    else if status = third then survived = no  (141 of 244)
    else survived = yes  (270 of 290)
    """

    def __init__(
        self,
        *,
        support: float = 0.005,
        confidence: float = 0.0,
        max_left: int = 5,
        max_rules: int | None = None,
    ) -> None:
        self.support = support
        self.confidence = confidence
        self.max_left = max_left
        self.max_rules = max_rules

    def _select(self, selector: Selector, found: ClassRules) -> Selection:
        return selector.decision_list(found)

    def _deciding(self, matched: ItemLists) -> ItemLists:
        decided = matched.sizes > 0
        return ItemLists(offsets_of(decided), matched.items[matched.offsets[:-1][decided]])

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        counts = self._selection.reached[deciding.items] + 1 / len(self.classes_)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _lines(self, rules: list[str], default: str) -> list[str]:
        lines = [
            f"{'else ' if place else ''}{rule}  ({counts.max():,} of {counts.sum():,})"
            for place, (rule, counts) in enumerate(zip(rules, self._selection.reached, strict=True))
        ]
        return [*lines, f"{'else' if rules else 'always'} {default}"]
