"""Made-up rows for a scorecard to learn from, labelled by a model that need not be readable.

A few rules that are fitted to a small table follow its accidents. Fitted also to what a forest and
a linear model say of many rows like it, they follow what those have averaged out. Each fold has
teachers that never saw it, so it can show both how far to trust them, and how many lines help.
"""

from __future__ import annotations

import warnings
from collections.abc import Collection
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from orangish.classification.training import Training
from orangish.engine.classification.candidates import Floats
from orangish.engine.classification.conditions import Codes
from orangish.engine.lists import Mask, Positions
from orangish.items.variables import Binned

N_MADE_UP = 4000
_SWAPPED_SHARE = 0.3  # enough to fill the gaps between rows, while most links between cells stay
_MOST_ROWS = 7500  # bounds the teachers' time
_MOST_VALUES = 30  # of a discrete column
_PENALTIES = (3, 150)  # of the linear models; the greater suits a weak signal in many columns
_N_TREES = 33  # for each fold
_LINEAR_SHARES = (0.35, 0.5)  # a linear model follows trends that a forest draws as steps
_SHARPENING = 0.2  # a few rules cannot follow every swing of a strong signal, which dulls it
_POWERS = np.linspace(0, 2, 21)  # 0 ignores the teachers, 1 believes them, and 2 squares their odds


class Lessons(NamedTuple):
    codes: Codes
    targets: list[Floats]  # for each fold, the rows' chances of each class, or their number
    error: float  # for a number, the teachers' root mean square on unseen rows


def lessons(
    data: Training, folds: Positions, hidden: Collection[int], rng: np.random.Generator
) -> Lessons:
    """Real rows with some cells swapped for other rows', and what each fold's teachers say.

    They do not see the `hidden` features.
    """
    if len(folds) > _MOST_ROWS:
        chosen = rng.choice(len(folds), _MOST_ROWS, replace=False)
        data, folds = data.take(chosen), folds[chosen]
    codes = _made_up(data, rng)
    X, made_up = _as_numbers(data, codes, hidden)
    truth = np.eye(len(data.sizes))[data.classes] if data.numbers is None else data.numbers[:, None]
    unseen, said = np.tile(truth.mean(axis=0), (1 + len(_PENALTIES), len(X), 1)), []
    for fold in range(folds.max() + 1):
        is_held = folds == fold
        both = _predictions(data, X, ~is_held, np.vstack([X[is_held], made_up]), rng)
        unseen[:, is_held] = both[:, : is_held.sum()]
        said.append(both[:, is_held.sum() :])
    usual = truth.mean(axis=0)

    def blend(models: Floats, linear: int, share: float, power: float) -> Floats:
        mixed = (1 - share) * models[0] + share * models[linear]
        if data.numbers is not None:
            return np.asarray(usual + power * (mixed - usual))
        odds = usual * (0.99 * mixed / usual.clip(1e-12) + 0.01) ** power
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def error(setting: tuple[int, float, float]) -> float:
        guess = blend(unseen, *setting)
        if data.numbers is not None:
            return float(np.mean((guess - truth) ** 2))
        return -float(np.log(guess[np.arange(len(guess)), data.classes]).mean())

    # On noise the power is 0, and the made-up rows then only say that nothing matters.
    best = min(product(range(1, len(unseen)), _LINEAR_SHARES, _POWERS), key=error)
    explained = 1 - error(best) / error((1, 0, 0)) if data.numbers is None else 0
    bolder = *best[:2], best[2] * (1 + _SHARPENING * min(2 * explained, 1))
    return Lessons(codes, [blend(each, *bolder) for each in said], error(best) ** 0.5)


def _made_up(data: Training, rng: np.random.Generator) -> Codes:
    """The features of one column are swapped together."""
    rows, donors = rng.integers(len(data.classes), size=N_MADE_UP), {}
    for feature, real in zip(data.features, data.codes, strict=True):
        if feature.column not in donors and real.min() < real.max():
            others = rng.integers(len(real), size=N_MADE_UP)
            donors[feature.column] = np.where(rng.random(N_MADE_UP) < _SWAPPED_SHARE, others, rows)
    pairs = zip(data.features, data.codes, strict=True)
    return np.array([real[donors.get(feature.column, rows)] for feature, real in pairs])


def _predictions(
    data: Training, X: Any, seen: Mask, asked: Any, rng: np.random.Generator
) -> Floats:
    """Those of the forest, and then of each linear model."""
    seed = int(rng.integers(2**31))
    if data.numbers is not None:
        forest = ExtraTreesRegressor(
            _N_TREES, min_samples_leaf=2, max_features=0.33, random_state=seed
        )
        fitted = (
            each.fit(X[seen], data.numbers[seen]) for each in (forest, *map(Ridge, _PENALTIES))
        )
        return np.array([each.predict(asked) for each in fitted])[:, :, None]
    forest = ExtraTreesClassifier(_N_TREES, min_samples_leaf=round(data.rarity), random_state=seed)
    # Lighter rows are the same as a heavier penalty, which scikit-learn's versions name
    # differently.
    models = [(forest, 1.0), *((LogisticRegression(max_iter=50), 1 / each) for each in _PENALTIES)]
    chances, present = (
        np.zeros((len(models), len(asked), len(data.sizes))),
        np.unique(data.classes[seen]),
    )
    chances[:, :, present] = 1
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a rough fit will do
        warnings.filterwarnings("ignore", "The number of unique classes")
        for own, (model, weight) in zip(chances, models if len(present) > 1 else (), strict=False):
            model.fit(X[seen], data.classes[seen], np.full(np.count_nonzero(seen), weight))
            own[:, present] = model.predict_proba(asked)
    return chances


def _as_numbers(data: Training, made_up: Codes, hidden: Collection[int]) -> tuple[Any, Any]:
    """The real rows and the others, standardised: a bin by its number, and a value as 0 or 1."""
    n_rows, columns = len(data.classes), []
    for place in sorted(set(range(len(data.features))) - set(hidden)):
        feature, real = data.features[place], data.codes[place]
        codes = np.concatenate([real, made_up[place]])
        if isinstance(feature.variable, Binned):
            is_missing = (codes < 0) | (codes == feature.n_codes)
            columns += [np.where(is_missing, (feature.n_codes - 1) / 2, codes), is_missing]
        else:
            counts = np.bincount(real[real >= 0])
            commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
            columns += [codes == code for code in commonest if counts[code] > 1]
    columns = [each for each in columns if each[:n_rows].min() < each[:n_rows].max()]
    numbers = np.array(columns or [np.zeros(n_rows + N_MADE_UP)], np.float32).T
    numbers = (numbers - numbers[:n_rows].mean(axis=0)) / numbers[:n_rows].std(axis=0).clip(1e-6)
    return numbers[:n_rows], numbers[n_rows:]
