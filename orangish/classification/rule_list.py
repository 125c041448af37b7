"""An ordered list of rules, cut back to those that hold on unseen rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from orangish.classification.antecedents import Antecedents
from orangish.classification.classifier import WeightedClassifier
from orangish.classification.features import quantile_cuts
from orangish.classification.ordered import OrderedRules, deciding_lines
from orangish.classification.training import Learnt, Probabilities, Training
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.data.cuts import Numbers
from orangish.engine.classification.conditions import Condition, TrainingRows
from orangish.engine.classification.search import RuleSearch, least_counts
from orangish.engine.classification.selection import Selection, Selector, supports_from
from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists, Positions
from orangish.engine.running import Runner

_QUANTILES = 4
_N_FOLDS = 5
_ENOUGH_HELD_OUT = 3000  # rows, after which further folds are not worth their time
_COST_OF_RULE = 0.0004  # in accuracy, which is what decides between lists that do about as well
_COST_OF_LOSS = 0.3  # likewise; the log loss is far less noisy than the accuracy
_Z_SQUARED = 1.0  # a short list leans harder on each rule, so it asks for surer ones
_RARE_SHARE = 0.2  # of the commonest class's rows
_N_EVEN = 5  # of the broadest supports are also tried with the classes weighed evenly
_SHRINKAGES = 2.0 ** np.arange(10)


@within_memory
class RuleListClassifier(OrderedRules, WeightedClassifier):
    """A short list of if-then rules. The first that matches decides.

    ``print(model)`` shows the whole list, with how many of the training rows that reach each rule
    it is right about. Those counts, shrunk toward the classes' shares, are the probabilities.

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
    prune : bool, default True
        Choose how broad the rules are, and how far the probabilities shrink, by cross-validation
        within the training rows. False keeps a rule for every row that it can.
    class_weight : dict or "balanced", optional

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
    >>> print(RuleListClassifier(max_rules=2).fit(Table("titanic")))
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
        prune: bool = True,
        class_weight: Any = None,
    ) -> None:
        self.support = support
        self.confidence = confidence
        self.max_left = max_left
        self.max_rules = max_rules
        self.prune = prune
        self.class_weight = class_weight

    def _check_options(self) -> None:
        super()._check_options()
        checks.flag("prune", self.prune)

    def _cuts(self, numbers: Numbers, classes: Positions) -> list[float]:
        return quantile_cuts(_QUANTILES, numbers, classes)

    def _learn(self, data: Training) -> Learnt:
        return Runner(progress=False).run_alone(partial(self._learn_list, data), "Fitting")

    def _learn_list(self, data: Training, control: Control) -> Learnt:
        conditions, selector = self._search(data, control)
        if self.prune:
            choice, shrinkage = self._best_on_unseen_rows(data, control)
            chosen = self._lists(selector, _has_rare_class(data))[choice]
        else:
            chosen, shrinkage = selector.whole(float(self.support), self.max_rules), 1
        self._counts, self._chances = chosen.counts, _shrunk(chosen, data.prior, shrinkage)
        return Learnt(conditions, chosen.rules.bodies, chosen.rules.classes)

    def _search(self, data: Training, control: Control) -> tuple[list[Condition], Selector]:
        least = least_counts(data.sizes, self.support)
        conditions = data.useful_conditions(least)
        rows = TrainingRows.of(data.codes, data.classes, conditions)
        limits = float(self.support), float(self.confidence), int(self.max_left)
        found = RuleSearch(rows, conditions, *limits, control).run()
        return conditions, Selector(rows, found, data.weights, control)

    def _lists(self, selector: Selector, has_rare_class: bool) -> list[Selection]:
        """Lists of ever broader rules, and last the one with none.

        A rare class may lead among the rows of no rule. So some lists are chosen as if the classes
        were equally common, and still give their true shares.
        """
        wary, sizes = attrs.evolve(selector, z_squared=_Z_SQUARED), selector.rows.class_sizes
        even = attrs.evolve(wary, weights=sizes.mean() / sizes.clip(1))
        supports = supports_from(float(self.support))
        lists = [wary.pruned(support) for support in supports]
        lists += [even.pruned(support) for support in supports[-_N_EVEN:] if has_rare_class]
        if self.max_rules is not None:
            lists = [each.first(self.max_rules).at_fewest_errors() for each in lists]
        lists = [attrs.evolve(each, weights=selector.weights) for each in lists]
        return [*lists, lists[-1].first(0)]

    def _best_on_unseen_rows(self, data: Training, control: Control) -> tuple[int, float]:
        """The place among `_lists`, and the shrinkage, that do best in cross-validation."""
        folds = data.folds(_N_FOLDS)
        supports = supports_from(float(self.support))
        scores = np.zeros(len(supports) + len(supports[-_N_EVEN:]) * _has_rare_class(data) + 1)
        losses = np.zeros((len(scores), len(_SHRINKAGES)))
        n_held_out = 0
        for fold in range(folds.max() + 1):
            if n_held_out >= _ENOUGH_HELD_OUT or control.stopped:
                break
            seen, unseen = data.take(folds != fold), data.take(folds == fold)
            conditions, selector = self._search(seen, control)
            for place, own in enumerate(self._lists(selector, _has_rare_class(data))):
                counts = _stopping(own, conditions, unseen) * data.weights
                chances = [_shrunk(own, seen.prior, each) for each in _SHRINKAGES]
                scores[place] += counts[np.arange(len(counts)), chances[0].argmax(axis=1)].sum()
                scores[place] -= _COST_OF_RULE * len(own.rules) * counts.sum()
                losses[place] -= [np.vdot(counts, np.log(each)) for each in chances]
            n_held_out += len(unseen.classes)
        if not n_held_out:
            return 0, 1
        scores -= _COST_OF_LOSS * losses.min(axis=1)
        # A list whose probabilities are worse than the classes' shares has learnt only noise.
        scores[losses.min(axis=1) > losses[-1].min()] = -np.inf
        best = len(scores) - 1 - int(scores[::-1].argmax())
        return best, float(_SHRINKAGES[losses[best].argmin()])


def _has_rare_class(data: Training) -> bool:
    return bool(data.prior.min() < _RARE_SHARE * data.prior.max())


def _stopping(chosen: Selection, conditions: Sequence[Condition], data: Training) -> Counts:
    """The rows that stop at each line of a list, by class."""
    sides, used = Antecedents.of(data.features, conditions, chosen.rules.bodies)
    matched = ItemLists.joined(sides.matches(data.codes[used]))
    counts = np.zeros((len(chosen.rules) + 1, len(data.weights)), np.int64)
    np.add.at(counts, (deciding_lines(matched), data.classes), 1)
    return counts


def _shrunk(chosen: Selection, prior: Probabilities, n_rows: float) -> Probabilities:
    """Each line's classes with so many average rows added, but never enough to change its class."""
    counts = chosen.counts * chosen.weights
    best = (counts + 1e-9 * prior).argmax(axis=1)
    lead, rival = counts.max(axis=1, keepdims=True) - counts, prior - prior[best, None]
    most = np.divide(0.9 * lead, rival, out=np.full(counts.shape, np.inf), where=rival > 0)
    counts = counts + np.minimum(most.min(axis=1, keepdims=True), n_rows) * prior
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
