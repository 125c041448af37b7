"""From training rows to a scorecard's lines, of which there are as many as help on unseen rows."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import attrs
import numpy as np
from threadpoolctl import ThreadpoolController

from orangish.classification.teacher import N_MADE_UP, lessons
from orangish.classification.training import Training
from orangish.classification.value_groups import Ranking, rankings
from orangish.engine.classification.candidates import Body, Candidates, Floats
from orangish.engine.classification.conditions import ALWAYS, Condition
from orangish.engine.classification.losses import softmax, squares
from orangish.engine.classification.scorecard import Loss, Scorecard, Targets
from orangish.engine.classification.search import least_counts
from orangish.engine.lists import Items, Mask

_N_FOLDS = 3
_MADE_UP_WEIGHT = 2000  # that of so many real rows, or more where one class has nearly all
_ENOUGH_HELD_OUT = 8000  # rows, after which further folds are not worth their time
_ENOUGH_TO_BE_EXACT = 500  # rows, among which a card is seldom always right by luck
_PATIENCE = 5  # so many lines in a row that do not help on any fold end the trial
_SLACK = 3.0  # in log likelihood; the lines beyond the best stay while they cost less than this
_LEAST_HELP = 5.0  # in log likelihood, of all the lines together, or there are none
_FEWEST_ROWS, _LEAST_SHARE = 10, 0.004  # a line holds one or the other, or half of a class

_pools = cache(ThreadpoolController)  # finding the libraries is slow, above all on Windows


class Lines(NamedTuple):
    """`points` starts with a line for every row, and has a column for each class or the number."""

    conditions: Sequence[Condition]
    bodies: Items
    points: Floats


def find_lines(
    data: Training,
    max_rules: int,
    max_left: int,
    trends: Mapping[Hashable, int],
    rng: np.random.Generator,
) -> Lines:
    """`trends` has 1 for a column that may only raise the last target, and -1 for the opposite."""
    is_number = data.numbers is not None
    truth = np.eye(len(data.sizes))[data.classes] if data.numbers is None else data.numbers[:, None]
    free = slice(int(truth.shape[1] == 2), None)  # of two classes, only the second needs points
    ranked = dict(enumerate(rankings(data, truth[:, free]), len(data.features)))
    data = _with_groups(data, list(ranked.values()))
    meanings = _meanings(data, ranked)
    conditions = list(meanings)
    folds = data.folds(_N_FOLDS)
    start = truth.mean(axis=0) if is_number else np.log(data.prior / data.prior[0])
    if not conditions or folds.max() < 1:
        return Lines([], np.empty((0, 1), np.int32), start[None])
    signs = _signs(data, conditions, ranked, trends, truth[:, free].shape[1])
    surcharges = np.array(
        [ranked[each.column].surcharge if each.column in ranked else 0 for each in conditions]
    )
    with _pools().limit(limits=1):  # the matrices are small, and sums must not depend on the cores
        taught = lessons(
            data,
            folds,
            [each.source for each in ranked.values() if each.neutral is not None],
            rng,
        )
        candidates = Candidates(
            np.hstack([data.codes, taught.codes]), conditions, max_left, signs, surcharges
        )
        # A number is measured in the teachers' errors, which puts gains on the scale of
        # chi-squared.
        centre, unit = (start, max(taught.error, 0.05 * truth.std())) if is_number else (0, 1)
        weight = _MADE_UP_WEIGHT * data.rarity / N_MADE_UP

        def targets(rows: Mask, said: Floats, each: float) -> Targets:
            values = np.vstack([(truth - centre) * rows[:, None], (said - centre) * each]) / unit
            if is_number:
                return Targets(values, np.append(rows, np.full(N_MADE_UP, each)), len(rows))
            values *= data.weights
            return Targets(values[:, free], values.sum(axis=1), len(rows))

        loss: Loss = squares if is_number else softmax
        least = max(min(_FEWEST_ROWS, _LEAST_SHARE * len(folds), data.sizes.min() / 2), 1)
        trials = [
            (
                Scorecard(candidates, targets(folds != fold, said, weight), loss, least),
                targets(folds == fold, said, 0),
            )
            for fold, said in enumerate(taught.targets)
            if fold * len(folds) < _N_FOLDS * _ENOUGH_HELD_OUT
        ]
        may_be_exact = not is_number and len(folds) >= _ENOUGH_TO_BE_EXACT
        n_lines = _n_helpful(trials, max_rules, min(_LEAST_HELP, len(folds) / 20), may_be_exact)
        card = Scorecard(
            candidates, targets(folds > -2, np.mean(taught.targets, axis=0), weight), loss, least
        )
        card.grow(n_lines)
        card.revise(n_lines)
    points = np.zeros((len(card.bodies), truth.shape[1]))
    points[:, free] = card.points * unit
    points[0] += centre
    return Lines(
        list(meanings.values()),
        _padded(card.bodies[1:], max_left),
        points if card.bodies[1:] else start[None],
    )


def _n_helpful(
    trials: Sequence[tuple[Scorecard, Targets]], most: int, least_help: float, may_be_exact: bool
) -> int:
    """How many lines help on held-out rows. Each trial has a card for the other rows, and those."""
    losses = [sum(card.loss_on(unseen) for card, unseen in trials)]
    while len(losses) <= most and np.argmin(losses) + _PATIENCE >= len(losses):
        if not any([card.add_best() for card, _ in trials]):  # noqa: C419
            break
        losses.append(sum(card.loss_on(unseen) for card, unseen in trials))
        if may_be_exact and all(card.is_right_about(unseen) for card, unseen in trials):
            return len(losses) - 1  # further lines would only say the same more loudly
    if losses[0] - min(losses) < least_help:
        return 0
    n_lines = int(np.flatnonzero(np.array(losses) <= min(losses) + _SLACK)[-1])
    return most if n_lines == len(losses) - 1 else n_lines


def _with_groups(data: Training, ranked: Sequence[Ranking]) -> Training:
    features = [each.as_feature(data.features[each.source]) for each in ranked]
    codes = np.vstack([data.codes, *(each.of_rows for each in ranked)])
    return attrs.evolve(data, features=[*data.features, *features], codes=codes)


def _meanings(data: Training, ranked: Mapping[int, Ranking]) -> dict[Condition, Condition]:
    """The conditions to try, each with what it means in the table's own columns."""
    alike: dict[Condition | None, list[Condition]] = {}
    for each in data.useful_conditions(least_counts(data.sizes, 0)):
        meaning = ranked[each.column].group(each) if each.column in ranked else each
        alike.setdefault(meaning, []).append(each)
    # A value's own condition comes first. Of several cuts, the middle one is the truest.
    return {
        own[0 if own[0] == meaning else len(own) // 2]: meaning
        for meaning, own in alike.items()
        if meaning
    }


def _signs(
    data: Training,
    conditions: Sequence[Condition],
    ranked: Mapping[int, Ranking],
    trends: Mapping[Hashable, int],
    n_targets: int,
) -> Floats:
    signs = np.zeros((len(conditions), n_targets))
    for own, condition in zip(signs, conditions, strict=True):
        feature, side = data.features[condition.column], 1 if condition.low else -1
        if (ranking := ranked.get(condition.column)) and ranking.neutral is not None:
            own[ranking.target] = side
        elif condition.low != feature.n_codes:  # a missing number is neither greater nor less
            own[0] = side * trends.get(feature.column, 0)
    return signs


def _padded(bodies: Sequence[Body], width: int) -> Items:
    padded = np.full((len(bodies), width), ALWAYS, np.int32)
    for line, body in zip(padded, bodies, strict=True):
        line[: len(body)] = np.add(body, 1)
    return padded
