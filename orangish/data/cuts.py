"""Where to cut an array of numbers into bins.

Each function ignores NaN and returns ascending cut points; a number on a cut belongs below it.
Cuts are short decimals, so a label that prints one in full is both readable and true.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

_NEAR = 0.01  # the share of a gap or bin by which a cut may move to lose digits
_TIE = 1e-12  # entropies this close differ only by rounding, and the first place wins
_SURE_DIGITS = 15  # beyond these, the digits of a computed float64 are rounding error


def frequency_cuts(numbers: Numbers, bins: int) -> list[float]:
    """Cuts that give up to `bins` bins of about equal counts. Equal numbers share a bin.

    Examples
    --------
    >>> frequency_cuts(np.array([0, 0, 0, 0, 0, 0, 1, 2, 3, 4.0]), 3)
    [0.0, 2.0]
    """
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    # A number that fills a bin alone counts as one bin's worth, so that the rest share the others.
    heavy = np.sort(counts)[::-1][: bins - 1]
    shares = (counts.sum() - np.cumsum(np.r_[0, heavy])) / (bins - np.arange(len(heavy) + 1.0))
    reached = np.cumsum(np.minimum(counts, max(shares.min(), 1)))
    cuts, start = [], 0
    for bins_left in range(min(bins, len(values)), 1, -1):
        before = reached[start - 1] if start else 0
        goal = before + (reached[-1] - before) / bins_left
        last = int(np.searchsorted(reached, goal))
        if last > start and goal - reached[last - 1] < reached[last] - goal:
            last -= 1
        last = min(last, len(values) - bins_left)
        cuts.append(_shortest_from(float(values[last]), float(values[last + 1])))
        start = last + 1
    return cuts


def width_cuts(numbers: Numbers, bins: int) -> list[float]:
    """Cuts that divide the range of the finite numbers into `bins` equal parts.

    Examples
    --------
    >>> width_cuts(np.array([0, 1, 10.0]), 3)
    [3.3, 6.7]
    """
    values = np.unique(numbers[np.isfinite(numbers)])
    if len(values) < 2:
        return []
    least, greatest = float(values[0]), float(values[-1])
    width = greatest / bins - least / bins
    places = _SURE_DIGITS - 1 - math.ceil(math.log10(max(-least, greatest)))
    cuts = set()
    for step in range(1, bins):
        exact = round(least * (1 - step / bins) + greatest * (step / bins), places)
        above = int(np.searchsorted(values, exact, side="right"))
        if 0 < above < len(values):
            low, high = float(values[above - 1]), float(values[above])
            cuts.add(_shortest_near(exact, width * _NEAR * 1.001, low, high))
    return sorted(cuts)


def entropy_cuts(numbers: Numbers, classes: NDArray[np.integer[Any]]) -> list[float]:
    """Fayyad and Irani's cuts: split where class entropy falls most, while that pays for itself.

    `classes` holds each row's class as a small integer, negative where it is unknown.

    Examples
    --------
    >>> entropy_cuts(np.arange(20.0), np.repeat([0, 1], 10))
    [9.5]
    """
    known = np.isfinite(numbers) & (classes >= 0)
    order = np.argsort(numbers[known])
    ordered, classes = numbers[known][order], classes[known][order]
    classes = classes.astype(np.min_scalar_type(classes.max(initial=0)))  # these sort by radix
    starts_anew = np.r_[False, ordered[1:] != ordered[:-1]]
    sizes = np.arange(len(ordered) + 1, dtype=np.float64)
    n_log_n = sizes * np.log2(np.maximum(sizes, 1))

    cuts, spans = [], [(0, len(ordered))]
    while spans:
        start, end = spans.pop()
        places = np.flatnonzero(starts_anew[start + 1 : end]) + 1
        if split := _best_split(classes[start:end], places, n_log_n):
            spans += [(start, start + split), (start + split, end)]
            low, high = float(ordered[start + split - 1]), float(ordered[start + split])
            half = high / 2 - low / 2
            cuts.append(_shortest_near(low + half, 2 * half * _NEAR, low, high))
    return sorted(cuts)


def _best_split(classes: NDArray[Any], places: NDArray[np.intp], n_log_n: Numbers) -> int | None:
    """The place to part these rows that leaves least entropy, if that passes the MDL test."""
    if classes.max(initial=0) > len(classes):
        classes = np.unique(classes, return_inverse=True)[1]
    n, totals = len(classes), np.bincount(classes)
    if not len(places) or totals.max() == n:
        return None
    # Rows times entropy is n·log n less Σ c·log c over the classes. Moving the place past one
    # row changes one term of that sum on each side, whatever the number of classes.
    earlier = np.empty(n, np.intp)
    earlier[np.argsort(classes, kind="stable")] = np.arange(n) - np.repeat(
        np.cumsum(totals) - totals, totals
    )
    steps = np.diff(n_log_n[: n + 1])
    moved = np.cumsum(steps[earlier] - steps[totals[classes] - earlier - 1])
    left_over = n_log_n[places] + n_log_n[n - places] - moved[places - 1]
    place = int(places[np.argmax(left_over <= left_over.min() + _TIE * n_log_n[n])])

    below = np.bincount(classes[:place], minlength=len(totals))
    parts = np.array([totals, below, totals - below])
    rows, kinds = parts.sum(axis=1), np.count_nonzero(parts, axis=1)
    bits = n_log_n[rows] - n_log_n[parts].sum(axis=1)
    change = np.array([1, -1, -1])
    cost = math.log2(n - 1) + math.log2(3 ** int(kinds[0]) - 2) - change @ (kinds * bits / rows)
    return place if change @ bits > cost else None


def _roundings(number: float) -> Iterator[float]:
    """The number with ever more digits, ending with all of them."""
    return (float(f"{number:.{digits}g}") for digits in range(1, 18))


def _shortest_near(goal: float, tolerance: float, low: float, high: float) -> float:
    """The shortest decimal within `tolerance` of `goal` that parts `low` from `high`."""
    near = (cut for cut in _roundings(goal) if abs(cut - goal) <= tolerance and low <= cut < high)
    return next(near, low)


def shortest_between(low: float, high: float) -> float:
    """The decimal with the fewest digits that parts `low` from `high`, near their middle.

    Examples
    --------
    >>> shortest_between(78, 79), shortest_between(1.9, 3.3)
    (78.0, 3.0)
    """
    pairs = zip(_roundings(low / 2 + high / 2), _roundings(low), strict=True)
    return next(cut for pair in pairs for cut in pair if low <= cut < high)


def _shortest_from(low: float, high: float) -> float:
    """`low` itself, unless a decimal with fewer digits also parts it from `high`."""
    middle = low / 2 + high / 2
    pairs = zip(_roundings(low), _roundings(middle), strict=True)
    return next(cut for pair in pairs for cut in pair if low <= cut < high)
