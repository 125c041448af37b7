"""Conditions such as `state in {CA, NV}`, for columns of many values.

A column's values are ranked by their mean target, which makes it a numeric column whose cuts are
groups. With many values, each mean rests on few rows, and a row would be ranked by its own target.
So while the model is fitted, a row is ranked by the means of the other folds, as in scikit-learn's
`TargetEncoder`. The lines then get the points that they earn on rows that they have not seen.

Among one value's rows, a low rank then betrays a fold with high targets. So that no line can use
this, one with a high rank may only add points, and one with a low rank only take them away.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import attrs
import numpy as np

from orangish.classification.features import UNSEEN, Feature
from orangish.classification.training import Training
from orangish.data import Binned
from orangish.data.cuts import Numbers, frequency_cuts
from orangish.engine.classification.conditions import Codes, Condition
from orangish.engine.lists import Positions

_FEWEST_VALUES, _MOST_FEW_VALUES = 4, 12
_N_FOLDS, _N_BINS = 10, 16
_MOST_RANKINGS = 200


@attrs.frozen(eq=False)
class Ranking:
    """`of_values` has the bin of each value of the feature `source`, and `of_rows` each row's."""

    source: int
    target: int
    cuts: list[float]
    of_values: Codes
    of_rows: Codes
    neutral: int | None  # the bin of an average value, if no condition may hold that

    @property
    def surcharge(self) -> float:
        """A group is harder to read than a value, and means that rank their own rows flatter it."""
        return 0.5 * (len(self.cuts) if self.neutral is None else 1)

    def as_feature(self, source: Feature) -> Feature:
        return Feature(source.column, "number", Binned(source.variable.name, self.cuts))

    def group(self, condition: Condition) -> Condition | None:
        """A value that was never seen is in no group. So of many values, only unusual ones are."""
        members = np.flatnonzero(
            (condition.low <= self.of_values) & (self.of_values <= condition.high)
        )
        if not len(members) or self.neutral in condition.codes:
            return None
        return Condition.of(self.source, members.tolist())


def rankings(data: Training, targets: Numbers) -> list[Ranking]:
    """One for each column of many values, and each column of the targets."""
    return list(islice(_rankings(data, targets - targets.mean(axis=0)), _MOST_RANKINGS))


def _rankings(data: Training, residuals: Numbers) -> Iterator[Ranking]:
    folds = data.folds(_N_FOLDS).clip(0)
    for place, (feature, codes) in enumerate(zip(data.features, data.codes, strict=True)):
        if isinstance(feature.variable, Binned) or feature.n_codes < _FEWEST_VALUES:
            continue
        is_known = (codes >= 0) & (codes < feature.n_codes)
        cells, shape = (
            folds[is_known] * feature.n_codes + codes[is_known],
            (_N_FOLDS, feature.n_codes),
        )
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        is_seen = counts.any(axis=0)
        for target, own in enumerate(residuals.T) if is_seen.sum() >= _FEWEST_VALUES else ():
            sums = np.bincount(cells, own[is_known], np.prod(shape)).reshape(shape)
            prior = _prior_rows(sums.sum(axis=0), counts.sum(axis=0), float(own.var()))
            means = sums.sum(axis=0) / (counts.sum(axis=0) + prior)
            of_rows = np.full(len(codes), np.nan)
            if is_seen.sum() <= _MOST_FEW_VALUES:
                of_rows[is_known], cuts, neutral = (
                    means[codes[is_known]],
                    np.unique(means[is_seen])[:-1].tolist(),
                    None,
                )
            else:
                unseen = (sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts + prior)
                of_rows[is_known] = unseen.ravel()[cells]
                cuts = frequency_cuts(of_rows, _N_BINS)
                neutral = int(np.searchsorted(cuts, 0))
            bins = Binned("", cuts)
            yield Ranking(
                place,
                target,
                cuts,
                np.where(is_seen, bins.bins_of(means), UNSEEN),
                bins.bins_of(of_rows),
                neutral,
            )


def _prior_rows(sums: Numbers, counts: Positions, variance: float) -> float:
    """How many average rows to add to each value: the more, the less the values truly differ."""
    seen = counts > 0
    beyond_chance = (sums[seen] ** 2 / counts[seen]).sum() - seen.sum() * variance
    return float(np.clip(variance * counts.sum() / max(beyond_chance, 1e-12), 1, 1000))
