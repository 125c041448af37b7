"""CMAR: all the rules that match a row vote on it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from orangish.classification.base import Probabilities, RuleClassifier
from orangish.common import checks
from orangish.engine.classification.search import ClassRules
from orangish.engine.classification.selection import Selection, Selector, vote_weights
from orangish.engine.lists import Counts, ItemLists


class CMARClassifier(RuleClassifier):
    """Rules that vote, after CMAR (Li, Han and Pei, 2001). The class with most weight wins.

    ``print(model)`` shows every rule with its weight. `explain` gives all the rules that voted on
    a row, for whichever class.

    Parameters
    ----------
    support : float, default 0.005
        The least share of its class's rows that a rule must add to those already covered.
    confidence : float, default 0
        The least confidence of a rule. In any case its class must lead among the rows it adds.
    max_left : int, default 5
        The most conditions in a rule, up to 20.
    max_rules : int, optional
        The most rules in the model. Broader rules are chosen to fit it.
    coverage : int, default 4
        Once this many rules cover a training row, it no longer counts when further rules are
        chosen.

    Attributes
    ----------
    rules_ : AssociationRules
        The rules, best first by a lower bound on their confidence.
        Changing it does not change the model.
    default_class_ : object
        The class of a row that matches no rule.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from orangish import Table
    >>> titanic = Table("titanic")
    >>> round(CMARClassifier().fit(titanic).score(titanic), 2)
    0.79
    """

    def __init__(
        self,
        *,
        support: float = 0.005,
        confidence: float = 0.0,
        max_left: int = 5,
        max_rules: int | None = None,
        coverage: int = 4,
    ) -> None:
        self.support = support
        self.confidence = confidence
        self.max_left = max_left
        self.max_rules = max_rules
        self.coverage = coverage

    def _check_options(self) -> None:
        super()._check_options()
        checks.whole_number("coverage", self.coverage)

    def _select(self, selector: Selector, found: ClassRules) -> Selection:
        return selector.voters(found, int(self.coverage))

    def _deciding(self, matched: ItemLists) -> ItemLists:
        return matched

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        votes = np.zeros((len(deciding), len(self.classes_)), np.int64)
        rows = np.arange(len(deciding)).repeat(deciding.sizes)
        classes = self._selection.rules.classes[deciding.items]
        np.add.at(votes, (rows, classes), self._hundredths()[deciding.items])
        # Rules overlap too much to count as independent evidence, so their log odds are averaged.
        odds = np.exp(votes / (100 * deciding.sizes[:, None]))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _lines(self, rules: list[str], default: str) -> list[str]:
        weighted = zip(rules, self.weights_, strict=True)
        lines = [f"{rule}  (weight {weight:.2f})" for rule, weight in weighted]
        return [*lines, f"{'otherwise' if rules else 'always'} {default}"]

    @property
    def weights_(self) -> NDArray[np.float64]:
        """The vote of each of `rules_`: the log odds that it is right."""
        check_is_fitted(self)
        return self._hundredths() / 100

    def _hundredths(self) -> Counts:
        return vote_weights(self._selection.rules, len(self.classes_))
