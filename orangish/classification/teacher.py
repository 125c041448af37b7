"""Made-up rows for a scorecard to learn from, labelled by a model that need not be readable.

A few rules that are fitted to a small table follow its accidents. Fitted also to what a forest says
of many rows like it, they follow what the forest has averaged out. The forest is then thrown away.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from orangish.classification.base import Probabilities, Training
from orangish.engine.classification.conditions import Codes
from orangish.engine.lists import Positions
from orangish.items.variables import Binned

_N_MADE_UP, _THEIR_WEIGHT = 4000, 2000  # the weight is that of so many real rows
_SWAPPED_SHARE = 0.3  # enough to fill the gaps between rows, while most links between cells stay
_MOST_ROWS = 5000  # bounds the forest's time; a larger table needs little steadying anyway
_MOST_VALUES = 30  # of a discrete column
_N_TREES = 100  # scikit-learn's default
_LINEAR_SHARE = 0.35  # a linear model follows smooth trends, which a forest draws as steps
_SHARPENING = 1.2  # a few rules cannot follow every swing, which dulls their points again
_POWERS = np.linspace(0, 2, 21)  # 0 ignores the forest, 1 believes it, and 2 squares its odds


def made_up_rows(data: Training, rng: np.random.Generator) -> tuple[Codes, Probabilities]:
    """Real rows with some cells swapped for other rows', and their weight in each class."""
    n_rows, n_classes = len(data.classes), len(data.sizes)
    if n_rows > _MOST_ROWS:
        data = data.take(rng.choice(n_rows, _MOST_ROWS, replace=False))
    codes = data.codes[:, rng.integers(len(data.classes), size=_N_MADE_UP)]
    for own, real in zip(codes, data.codes, strict=True):
        if real.min() == real.max():
            continue
        is_swapped = rng.random(_N_MADE_UP) < _SWAPPED_SHARE
        own[is_swapped] = rng.choice(real, is_swapped.sum())

    X, made_up = _as_numbers(data, codes)
    chances = np.zeros((_N_MADE_UP, n_classes))
    if X.shape[1] and (present := np.flatnonzero(data.sizes)).size > 1:
        chances[:, present] = _labels(X, np.searchsorted(present, data.classes), made_up, rng)
    return codes, chances * _THEIR_WEIGHT / _N_MADE_UP


def _labels(X: Any, classes: Positions, made_up: Any, rng: np.random.Generator) -> Probabilities:
    forest = ExtraTreesClassifier(
        _N_TREES, bootstrap=True, oob_score=True, random_state=rng.integers(2**31)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a rough fit will do
        warnings.simplefilter("ignore", UserWarning)  # tiny tables leave rows in every tree's bag
        linear = LogisticRegression(C=0.3, max_iter=50).fit(X, classes)
        forest.fit(X, classes)
    prior = np.bincount(classes) / len(classes)

    def sharpened(chances: Probabilities, power: float) -> Probabilities:
        odds = prior * (0.99 * chances / prior + 0.01) ** power
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    # The rows that a tree did not see show how far to trust the forest. On noise the power is 0.
    unseen, rows = np.nan_to_num(forest.oob_decision_function_), np.arange(len(classes))
    power = max(_POWERS, key=lambda each: np.log(sharpened(unseen, each)[rows, classes]).sum())
    mixed = _LINEAR_SHARE * linear.predict_proba(made_up)
    mixed += (1 - _LINEAR_SHARE) * forest.predict_proba(made_up)
    return sharpened(mixed, _SHARPENING * power)


def _as_numbers(data: Training, made_up: Codes) -> tuple[Any, Any]:
    """The real rows and the others, standardised: a bin by its number, and a value as 0 or 1."""
    n_rows, columns = len(data.classes), []
    for feature, real, other in zip(data.features, data.codes, made_up, strict=True):
        codes = np.concatenate([real, other])
        if isinstance(feature, Binned):
            columns.append(codes)
        else:
            counts = np.bincount(real[real >= 0])
            commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
            columns += [codes == code for code in commonest if counts[code] > 1]
    numbers = np.array(columns, np.float32).reshape(len(columns), n_rows + made_up.shape[1]).T
    spread = numbers[:n_rows].std(axis=0)
    numbers = (numbers - numbers[:n_rows].mean(axis=0))[:, spread > 0] / spread[spread > 0]
    return numbers[:n_rows], numbers[n_rows:]
