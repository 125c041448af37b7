"""What the scorecards for a class and for a number share: lines with points that add up."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_random_state

from orangish.classification.antecedents import Antecedents
from orangish.classification.base import RuleModel
from orangish.classification.features import quantile_cuts
from orangish.classification.lines import Lines, find_lines
from orangish.classification.training import Learnt, Training
from orangish.common.tables import TextTable
from orangish.common.wording import suggestion
from orangish.data.cuts import Numbers
from orangish.engine.classification.candidates import Floats
from orangish.engine.lists import Counts, ItemLists, Positions
from orangish.errors import InvalidValue
from orangish.rules.rules import AssociationRules
from orangish.rules.statistics import POINTS, START

_QUANTILES = 10


class Card(RuleModel):
    """Points are whole numbers of steps, so that the printed ones are exactly the model's."""

    monotonic_cst: Any
    random_state: Any
    _steps: NDArray[Any]  # a line for the start and for each rule, and a column for each target
    _decimals: Any  # a step is 1 in the last of so many decimal places

    def _cuts(self, numbers: Numbers, classes: Positions) -> list[float]:
        return quantile_cuts(_QUANTILES, numbers, classes)

    def _trends(self, columns: Sequence[str] | None) -> Mapping[Hashable, int]:
        given = self.monotonic_cst
        if given is not None and not isinstance(given, Mapping):
            if np.ndim(given) != 1 or len(given) != len(columns or ()):
                raise InvalidValue(
                    "monotonic_cst must be a dict by column, or have a number for each column."
                )
            given = dict(zip(columns or (), given, strict=True))
        for name, trend in (given or {}).items():
            if name not in (columns or ()):
                raise InvalidValue(
                    f"monotonic_cst names {name!r}, which is no "
                    f"column.{suggestion(name, columns or ())}"
                )
            if trend not in (-1, 0, 1):
                raise InvalidValue(f"monotonic_cst for {name!r} must be 1, -1 or 0, not {trend!r}.")
        self._own_trends = {name: int(trend) for name, trend in (given or {}).items() if trend}
        return self._own_trends

    def _find(self, data: Training) -> tuple[Lines, ItemLists]:
        """The lines, and those that hold each row."""
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        most = self.max_rules or len(data.classes)
        lines = find_lines(data, most, self.max_left, self._own_trends, rng)
        sides, used = Antecedents.of(data.features, lines.conditions, lines.bodies)
        return lines, ItemLists.joined(sides.matches(data.codes[used]))

    def _keep(self, lines: Lines, held: ItemLists, steps: Floats, labels: Counts) -> Learnt:
        """The lines that have points, the weightiest first. `labels` has each one's class."""
        shares = held.item_counts(len(lines.bodies)) / len(held)
        sizes = np.ptp(steps[1:], axis=1) if steps.shape[1] > 1 else np.abs(steps[1:, 0])
        effects = sizes * np.sqrt(shares * (1 - shares))
        order = np.argsort(-effects, kind="stable")[: np.count_nonzero(effects)]
        self._steps = steps[[0, *order + 1]].astype(np.int64)
        return Learnt(lines.conditions, lines.bodies[order], labels[order])

    def _in_points(self, steps: NDArray[Any]) -> Floats:
        places = int(self._decimals)
        return np.asarray(steps / 10.0**places if places > 0 else steps * 10.0**-places)

    def _sums(self, deciding: ItemLists) -> Floats:
        held = np.zeros((len(deciding), len(self._steps)))
        held[:, 0] = held[deciding.owners(), deciding.items + 1] = 1
        return self._in_points(held @ self._steps)

    @property
    def _targets(self) -> Sequence[str]:
        class_var = self._fitted.class_var
        return class_var.values if self._steps.shape[1] > 1 else [class_var.name]

    def _as_rules(
        self, positions: Positions | slice, notes: Sequence[str] = ()
    ) -> AssociationRules:
        statistics: dict[str, Floats] = {}
        for name, points in zip(self._targets, self._in_points(self._steps).T, strict=True):
            statistics |= {
                POINTS + name: points[1:],
                START + name: np.full(len(points) - 1, points[0]),
            }
        arrays = attrs.evolve(self._fitted.arrays, statistics=statistics)
        return AssociationRules.from_arrays(arrays.take(positions), notes)

    def _points_text(self, steps: NDArray[Any]) -> list[str]:
        places = max(int(self._decimals), 0)
        return [f"{each:+,.{places}f}" if each else "0" for each in self._in_points(steps)]

    def _table(
        self,
        columns: Sequence[tuple[str, Sequence[str]]],
        rate: tuple[str, Sequence[str]],
        lefts: list[str],
        closing: list[str],
    ) -> list[str]:
        """The points, and each line's number of training rows with their rate or mean."""
        n_rows = [self._fitted.sizes.sum(), *self._fitted.counts.sum(axis=1)]
        every = [
            *columns,
            ("rows", [f"{each:,}" for each in n_rows]),
            rate,
            ("if", ["(to start with)", *lefts]),
        ]
        header, cells = zip(*every, strict=True)
        table = TextTable(
            header, list(zip(*cells, strict=True)), [False] * len(header[1:]) + [True]
        )
        return [*table.lines(), *closing]
