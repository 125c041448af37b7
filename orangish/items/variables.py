"""Descriptors: what a column is called, and which values it can hold."""

from __future__ import annotations

import enum
import itertools
import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import DONT_KNOW

# Items are numbered with 32 bits, so their ids never come down this far.
FIRST_META_ID = -(2**32)
_meta_ids = itertools.count(FIRST_META_ID, -1)


class Unknown(enum.Enum):
    """Orange's two kinds of missing value, by how they print."""

    DONT_KNOW = "?"
    DONT_CARE = "~"


Cell = str | float | Unknown
MISSING = "is missing"  # a value, in rules that tell a missing cell from the others


def new_meta_id() -> int:
    """A fresh id for a meta attribute, such as a weight. No item can have it."""
    return next(_meta_ids)


def exact_text(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def as_number(cell: Any) -> float:
    """The number that a cell holds or spells; NaN if there is none."""
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return math.nan


@attrs.frozen(slots=False)
class Descriptor:
    """A column or a meta attribute.

    Attributes
    ----------
    name : str
    values : list of str
        The values of a discrete column, in order; empty for other columns.
    """

    name: str
    values: list[str] = attrs.field(factory=list, init=False, repr=False, hash=False)

    new_meta_id = staticmethod(new_meta_id)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each value's position in `values`."""
        return {value: position for position, value in enumerate(self.values)}


def _as_texts(values: Iterable[object]) -> list[str]:
    return [str(value) for value in values]


def _as_cuts(cuts: Iterable[float]) -> tuple[float, ...]:
    return tuple(map(float, cuts))


@attrs.frozen(slots=False)
class Discrete(Descriptor):
    """A column whose cells are among `values`. If it `is_ordinal`, those may be amounts."""

    values: list[str] = attrs.field(default=(), converter=_as_texts, hash=False)
    is_ordinal: bool = attrs.field(default=False, kw_only=True, repr=False, eq=False)


@attrs.frozen(slots=False)
class Continuous(Descriptor):
    """A column of numbers, printed with `decimals` places or, if that is None, in full."""

    decimals: int | None = None


@attrs.frozen(slots=False)
class Fuzzy(Continuous):
    """A column of numbers whose items are terms: `values`, with the ascending `peaks`.

    A term's degree is 1 at its peak, and falls in a straight line to 0 at its neighbours' peaks.

    Examples
    --------
    >>> Fuzzy("heat", values=["cold", "mild", "hot"], peaks=[18, 22, 26]).degrees(19)
    {'cold': 0.75, 'mild': 0.25, 'hot': 0.0}
    """

    values: list[str] = attrs.field(kw_only=True, converter=_as_texts, hash=False)
    peaks: tuple[float, ...] = attrs.field(kw_only=True, converter=_as_cuts)

    def places(self, numbers: Any) -> Any:
        """Where numbers lie among the terms: 1.25 is a quarter of the way from the second on."""
        places = np.interp(numbers, self.peaks, np.arange(len(self.peaks)))
        return np.where(np.isnan(numbers), np.nan, places)  # with one peak, interp loses a NaN

    def degrees(self, number: float) -> dict[str, float]:
        """Each term's degree."""
        place = float(self.places(number))
        return {term: max(1 - abs(place - at), 0.0) for at, term in enumerate(self.values)}


@attrs.frozen(slots=False)
class String(Descriptor):
    """A column of free text, such as names. It is never an item."""


def _as_spans(spans: Iterable[Iterable[int]]) -> tuple[tuple[int, int], ...]:
    return tuple((int(first), int(last)) for first, last in spans)


@attrs.frozen(slots=False)
class Binned(Discrete):
    """A numeric column cut at the ascending `cuts`. A number on a cut is in the lower bin.

    `spans` are further values for rules to use: runs of bins, each given by its first and last.
    With `as_ranges`, only the values on either side of a cut are items. `saw_class` says that the
    cuts were chosen by looking at the class of these very rows. If it `tells_missing`, a last value
    stands for a missing cell.

    Examples
    --------
    >>> Binned("width", [2.5, 4]).values
    ['x <= 2.5', '2.5 < x <= 4', 'x > 4']
    >>> Binned("width", [2.5, 4], spans=[(0, 1)]).values[3:]
    ['x <= 4']
    """

    cuts: tuple[float, ...] = attrs.field(converter=_as_cuts)
    spans: tuple[tuple[int, int], ...] = attrs.field(default=(), converter=_as_spans, repr=False)
    as_ranges: bool = attrs.field(default=False, repr=False)
    saw_class: bool = attrs.field(default=False, repr=False, eq=False)
    tells_missing: bool = attrs.field(default=False, repr=False)
    values: list[str] = attrs.field(init=False, repr=False, hash=False)

    @classmethod
    def of_ranges(cls, name: str, cuts: Sequence[float]) -> Binned:
        """A column whose items are either side of each cut."""
        inner = range(1, len(cuts))
        spans = [*((0, last) for last in inner), *((first, len(cuts)) for first in inner)]
        return cls(name, cuts, spans, as_ranges=bool(cuts))

    @values.default
    def _bin_labels(self) -> list[str]:
        cuts = [exact_text(cut) for cut in self.cuts]

        def label(first: int, last: int) -> str:
            if last == len(cuts):
                return f"x > {cuts[first - 1]}" if first else "any"
            return f"{cuts[first - 1]} < x <= {cuts[last]}" if first else f"x <= {cuts[last]}"

        return [label(first, last) for first, last in self.runs] + [MISSING] * self.tells_missing

    @property
    def runs(self) -> list[tuple[int, int]]:
        """The first and last bin of each of `values`."""
        return [*((only, only) for only in range(len(self.cuts) + 1)), *self.spans]

    def bin_of(self, number: float) -> int:
        """The position in `values` of the bin that holds this number."""
        return bisect_left(self.cuts, number)

    def bins_of(self, numbers: NDArray[np.float64]) -> NDArray[np.int32]:
        """`bin_of` for an array, with -1 for NaN."""
        bins = np.searchsorted(self.cuts, numbers).astype(np.int32)
        bins[np.isnan(numbers)] = DONT_KNOW
        return bins


def _as_groups(groups: Iterable[Iterable[int]]) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(map(int, each)) for each in groups)


@attrs.frozen(slots=False)
class Grouped(Discrete):
    """A column with further values for rules to use: groups of its `plain` ones, by position.

    If it `tells_missing`, a last value stands for a missing cell.
    """

    plain: list[str] = attrs.field(converter=_as_texts, hash=False)
    groups: tuple[tuple[int, ...], ...] = attrs.field(converter=_as_groups)
    tells_missing: bool = False
    values: list[str] = attrs.field(init=False, repr=False, hash=False)

    @values.default
    def _all_values(self) -> list[str]:
        groups = (f"{{{', '.join(self.plain[place] for place in each)}}}" for each in self.groups)
        return [*self.plain, *groups, *[MISSING] * self.tells_missing]


def numbers_of(variable: Descriptor, cells: NDArray[Any]) -> NDArray[np.float64]:
    """The number that each of a column's cells holds or spells; NaN where there is none."""
    if isinstance(variable, Discrete):
        return by_value(np.array([as_number(value) for value in variable.values]), cells, math.nan)
    if cells.dtype.kind == "O":
        return np.array([as_number(cell) for cell in cells], np.float64)
    return cells


def by_value(entries: NDArray[Any], codes: NDArray[Any], unknown: object) -> NDArray[Any]:
    """For each cell of a discrete column, the entry for its value or else `unknown`."""
    # The two kinds of unknown have the codes -1 and -2, which index from the end.
    return np.take(np.append(entries, np.array([unknown, unknown], entries.dtype)), codes)
