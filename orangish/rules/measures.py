"""Every measure of a rule, defined once as a function of four counts.

In formulas, l, r and b are the rows that hold the left side, the right side and both, of n in all.
Where it can be, a measure is one division of two products of counts. Those are exact in float64
up to 94 million rows, so a value that lies on a threshold meets it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import suggestion
from orangish.engine.fisher import upper_tails
from orangish.engine.lists import Mask
from orangish.errors import InvalidValue
from orangish.rules.names import MeasureName

Floats = NDArray[np.float64]
Formula = Callable[[Any, Any, Any, Any], Any]  # on four floats, or four arrays of them

_CHUNK = 1 << 14  # a formula's temporary arrays stay in the cache, and Ctrl-C gets its turn
_ROUNDING = 1e-15
_WHOLE = (int, np.integer)


@attrs.frozen
class Measure:
    """A measure of a rule: how it is computed, and how it is read."""

    name: MeasureName
    formula: str
    range: str
    use: str
    function: Formula = attrs.field(repr=False)
    greater_is_better: bool = True
    is_test: bool = False  # weights are no evidence, so a test of float counts is NaN
    is_ratio: bool = False  # calls no NumPy, so one rule's value is quickest on Python's floats
    # A sequence can hold both sides in the wrong order, and then counts for each but not for both.
    # Where that leaves no two-by-two table, a measure that needs one is NaN.
    needs_table: bool = attrs.Factory(lambda self: not self.is_ratio, takes_self=True)

    @property
    def neutral(self) -> float | None:
        """The value for sides that have nothing to do with each other, if that is fixed."""
        return float(self.range.split()[-3]) if self.range.endswith("if independent") else None

    def compute(self, left: Any, right: Any, both: Any, n: Any) -> Any:
        """A float for four numbers, or an array if any of them is a one-dimensional array."""
        counts = left, right, both, n
        if np.ndarray in map(type, counts):
            return self._of_arrays(*np.broadcast_arrays(*counts))
        if self.is_ratio:
            try:
                return self.function(*map(float, counts))
            except ZeroDivisionError:
                pass
        if self.is_test and not all(isinstance(count, _WHOLE) for count in counts):
            return np.nan
        if self.needs_table and not make_table(*counts):
            return np.nan
        with np.errstate(all="ignore"):
            return float(self.function(*map(np.float64, counts)))

    def meets(self, values: Floats, threshold: float) -> Mask:
        """Which values are as good as the threshold, or better. NaN never is."""
        return values >= threshold if self.greater_is_better else values <= threshold

    def _of_arrays(self, *counts: NDArray[Any]) -> Floats:
        if self.is_test and any(count.dtype.kind == "f" for count in counts):
            return np.full(len(counts[0]), np.nan)
        values = np.empty(len(counts[0]))
        with np.errstate(all="ignore"):
            for start in range(0, len(values), _CHUNK):
                chunk = slice(start, start + _CHUNK)
                values[chunk] = self.function(*(count[chunk].astype(float) for count in counts))
                if self.needs_table:
                    values[chunk][~make_table(*(count[chunk] for count in counts))] = np.nan
        return values


def are_ordered(l: Any, r: Any, b: Any, n: Any) -> Any:
    """Whether no count exceeds one that includes it."""
    return (b >= 0) & (b <= l) & (b <= r) & (l <= n) & (r <= n) & (n < np.inf)


def make_table(l: Any, r: Any, b: Any, n: Any) -> Any:
    """Whether the rows with neither side are not negative in number."""
    is_whole = np.asarray(l + r + b + n).dtype.kind != "f"
    return r - b <= n - l + (0 if is_whole else n * 1e-12)  # sums of weights are rounded


def are_possible(*counts: Any) -> Any:
    """Whether some rows give these four counts."""
    return are_ordered(*counts) & make_table(*counts)


def _excess(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    """n times the rows with both sides beyond those that independence would give."""
    return b * n - l * r


def _diagonals(l: Floats, r: Floats, b: Floats, n: Floats) -> tuple[Floats, Floats]:
    """The two-by-two table's products of the cells where the sides agree, and disagree."""
    neither = np.maximum((n - l) - (r - b), 0)  # weighted counts can round to just below 0
    return b * neither, (l - b) * (r - b)


def _spread(l: Floats, r: Floats, n: Floats) -> Floats:
    return (l * (n - l)) * (r * (n - r))


def _conviction(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    return np.where(b / l == 1, np.inf, l * (n - r) / (n * (l - b)))


def _certainty_factor(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    excess = b * (n - r) - r * (l - b)  # in this form fractions, too, reach 1 and -1 exactly
    excess = np.where(abs(excess) <= _ROUNDING * r * (l - b), 0, excess)
    return excess / (l * np.where(excess > 0, n - r, np.where(excess < 0, r, 1)))


def _odds_ratio(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    agree, disagree = _diagonals(l, r, b, n)
    return agree / disagree


def _yule_q(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    agree, disagree = _diagonals(l, r, b, n)
    return (agree - disagree) / (agree + disagree)


def _yule_y(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    agree, disagree = _diagonals(l, r, b, n)
    root: Floats = np.sqrt(agree * disagree)
    return (agree - disagree) / (agree + disagree + 2 * root)


def _j_measure(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    excess = _excess(l, r, b, n)
    right: Floats = np.where(b == 0, 0, b * np.log1p(excess / (l * r)))
    wrong = np.where(b == l, 0, (l - b) * np.log1p(-excess / (l * (n - r))))
    return (right + wrong) / n


def _fisher_p(l: Floats, r: Floats, b: Floats, n: Floats) -> Floats:
    return upper_tails(*np.atleast_1d(l, r, b, n)).reshape(np.shape(l))


_DEFINITIONS = (
    Measure(
        "support",
        "b / n",
        "0 to 1",
        "How common the rule is.",
        lambda l, r, b, n: b / n,
        is_ratio=True,
    ),
    Measure(
        "confidence",
        "b / l",
        "0 to 1",
        "How often the rule is right. High for any rule whose right side is common.",
        lambda l, r, b, n: b / l,
        is_ratio=True,
    ),
    Measure(
        "coverage",
        "l / n",
        "0 to 1",
        "How often the rule applies, rightly or not.",
        lambda l, r, b, n: l / n,
        is_ratio=True,
    ),
    Measure(
        "strength",
        "r / l",
        "0 to ∞",
        "How much commoner the right side is than the left. Says nothing of a link.",
        lambda l, r, b, n: r / l,
        is_ratio=True,
    ),
    Measure(
        "lift",
        "b·n / (l·r)",
        "0 to ∞; 1 if independent",
        "How many times likelier the left side makes the right. Favours rare items.",
        lambda l, r, b, n: b * n / (l * r),
        is_ratio=True,
    ),
    Measure(
        "leverage",
        "(b·n - l·r) / n²",
        "-0.25 to 0.25; 0 if independent",
        "The share of rows beyond what chance gives. Favours links that touch many rows.",
        lambda l, r, b, n: _excess(l, r, b, n) / (n * n),
        is_ratio=True,
    ),
    Measure(
        "conviction",
        "l·(n - r) / (n·(l - b))",
        "0 to ∞; 1 if independent",
        "How many times more often the rule would fail by chance. Infinite at confidence 1.",
        _conviction,
        needs_table=False,
    ),
    Measure(
        "certainty_factor",
        "(b·n - l·r) / (l·(n - r)) if positive, else (b·n - l·r) / (l·r)",
        "-1 to 1; 0 if independent",
        "How far the left side moves belief in the right towards certainty, for or against.",
        _certainty_factor,
        needs_table=False,
    ),
    Measure(
        "added_value",
        "b / l - r / n",
        "-1 to 1; 0 if independent",
        "The confidence gained over guessing the right side blindly.",
        lambda l, r, b, n: _excess(l, r, b, n) / (l * n),
        needs_table=False,
    ),
    Measure(
        "jaccard",
        "b / (l + r - b)",
        "0 to 1",
        "The overlap of the sides, where rows with neither should not count.",
        lambda l, r, b, n: b / (l + r - b),
    ),
    Measure(
        "cosine",
        "b / √(l·r)",
        "0 to 1",
        "The geometric mean of the two directions' confidences. Ignores rows with neither side.",
        lambda l, r, b, n: b / np.sqrt(l * r),
        needs_table=False,
    ),
    Measure(
        "kulczynski",
        "(b / l + b / r) / 2",
        "0 to 1",
        "The mean of the two directions' confidences. Read it together with imbalance.",
        lambda l, r, b, n: b * (l + r) / (2 * (l * r)),
        needs_table=False,
    ),
    Measure(
        "max_confidence",
        "max(b / l, b / r)",
        "0 to 1",
        "Finds pairs in which at least one side implies the other.",
        lambda l, r, b, n: np.maximum(b / l, b / r),
        needs_table=False,
    ),
    Measure(
        "all_confidence",
        "min(b / l, b / r)",
        "0 to 1",
        "Finds pairs in which each side implies the other, such as bundles.",
        lambda l, r, b, n: np.minimum(b / l, b / r),
        needs_table=False,
    ),
    Measure(
        "imbalance",
        "abs(l - r) / (l + r - b)",
        "0 to 1",
        "How unequal the sides are in frequency, and so how much the direction matters.",
        lambda l, r, b, n: abs(l - r) / (l + r - b),
    ),
    Measure(
        "odds_ratio",
        "b·(n - l - r + b) / ((l - b)·(r - b))",
        "0 to ∞; 1 if independent",
        "The odds of the right side with the left, against without. Suits case-control data.",
        _odds_ratio,
    ),
    Measure(
        "relative_risk",
        "(b / l) / ((r - b) / (n - l))",
        "0 to ∞; 1 if independent",
        "The chance of the right side with the left, against without. Suits cohort data.",
        lambda l, r, b, n: b * (n - l) / (l * (r - b)),
    ),
    Measure(
        "yule_q",
        "(odds_ratio - 1) / (odds_ratio + 1)",
        "-1 to 1; 0 if independent",
        "The odds ratio on a bounded scale.",
        _yule_q,
    ),
    Measure(
        "yule_y",
        "(√odds_ratio - 1) / (√odds_ratio + 1)",
        "-1 to 1; 0 if independent",
        "Like yule_q, but keeps strong links further apart.",
        _yule_y,
    ),
    Measure(
        "phi",
        "(b·n - l·r) / √(l·r·(n - l)·(n - r))",
        "-1 to 1; 0 if independent",
        "Pearson's correlation of the sides, where absence matters as much as presence.",
        lambda l, r, b, n: _excess(l, r, b, n) / np.sqrt(_spread(l, r, n)),
    ),
    Measure(
        "kappa",
        "2·(b·n - l·r) / (l·(n - r) + r·(n - l))",
        "-1 to 1; 0 if independent",
        "Cohen's agreement beyond chance, where one side should stand in for the other.",
        lambda l, r, b, n: 2 * _excess(l, r, b, n) / (l * (n - r) + r * (n - l)),
    ),
    Measure(
        "gini",
        "2·(b·n - l·r)² / (n²·l·(n - l))",
        "0 to 0.5; 0 if independent",
        "The impurity that a decision tree would remove by splitting on the left side.",
        lambda l, r, b, n: 2 * np.square(_excess(l, r, b, n)) / (n * n * l * (n - l)),
    ),
    Measure(
        "j_measure",
        "(b·ln(lift) - (l - b)·ln(conviction)) / n",
        "0 to 1/e; 0 if independent",
        "The information in the rule, in nats. Balances how often it applies and how well.",
        _j_measure,
    ),
    Measure(
        "laplace",
        "(b + 1) / (l + 2)",
        "0 to 1",
        "Confidence drawn towards a half, so that rules seen a few times rank lower.",
        lambda l, r, b, n: (b + 1) / (l + 2),
        needs_table=False,
    ),
    Measure(
        "zhang",
        "(b·n - l·r) / max(b·(n - l), l·(r - b))",
        "-1 to 1; 0 if independent",
        "Attraction and repulsion on one scale, such as complements and substitutes.",
        lambda l, r, b, n: _excess(l, r, b, n) / np.maximum(b * (n - l), l * (r - b)),
    ),
    Measure(
        "chi_squared",
        "n·phi²",
        "0 to n; 0 if independent",
        "Evidence of a link in either direction. Unreliable where an expected count is small.",
        lambda l, r, b, n: n * np.square(_excess(l, r, b, n)) / _spread(l, r, n),
        is_test=True,
    ),
    Measure(
        "fisher_p",
        "Σ C(l, k)·C(n - l, r - k) / C(n, r) over k ≥ b",
        "0 to 1; smaller is better",
        "The chance of so many shared rows by luck, for one rule chosen in advance.",
        _fisher_p,
        greater_is_better=False,
        is_test=True,
    ),
)
MEASURES: dict[str, Measure] = {measure.name: measure for measure in _DEFINITIONS}


def measure_named(name: str) -> Measure:
    """The measure of this name, or an error that offers the nearest."""
    if not isinstance(name, str) or name not in MEASURES:
        near = suggestion(name, MEASURES) if isinstance(name, str) else ""
        hint = near or f" The measures are {', '.join(MEASURES)}."
        raise InvalidValue(f"There is no measure {name!r}.{hint}")
    return MEASURES[name]
