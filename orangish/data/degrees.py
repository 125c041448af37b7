"""Tables of degrees, and numeric columns as fuzzy terms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.fields import field_of
from orangish.data.discretization import numeric_position, with_columns
from orangish.data.domain import Domain
from orangish.data.store import Store
from orangish.engine.lists import ItemLists, offsets_of
from orangish.errors import InvalidType, InvalidValue, option
from orangish.items.degrees import checked_degrees, with_entries
from orangish.items.transactions import Transactions
from orangish.items.variables import Continuous, Fuzzy, as_number, exact_text, numbers_of
from orangish.items.vocabulary import Vocabulary

MOST_TERMS = 100
_ROWS_LOOKED_AT = 1000
_NAMES = {
    1: ["any"],
    2: ["low", "high"],
    3: ["low", "medium", "high"],
    4: ["very low", "low", "high", "very high"],
    5: ["very low", "low", "medium", "high", "very high"],
}


def store_of_degrees(rows: Any, keys: Iterable[Any] | None = None) -> Store:
    lists, labels, degrees = _of_frame(rows) if hasattr(rows, "columns") else _of_dicts(rows)
    is_held = (degrees != 0) & ~np.isnan(degrees)
    graded = Transactions(
        with_entries(lists, is_held),
        Vocabulary(labels),
        {} if keys is None else {"key": field_of(keys)},
        {"quantity": degrees[is_held]},
        has_degrees=True,
    )
    checked_degrees(graded)
    return Store(Domain._of(graded.vocabulary), graded)


def _of_frame(frame: Any) -> tuple[ItemLists, list[Any], NDArray[np.float64]]:
    labels = list(getattr(frame, "column_names", frame.columns))
    if len(set(labels)) < len(labels):
        raise InvalidValue("Each column of degrees needs a name of its own.")
    grid = np.zeros((len(frame), len(labels)))
    for place, label in enumerate(labels):
        cells = np.asarray(frame[label])
        grid[:, place] = cells if cells.dtype.kind in "biuf" else [_degree(label, x) for x in cells]
    items = np.tile(np.arange(len(labels)), len(grid))
    return ItemLists(np.arange(len(grid) + 1) * len(labels), items), labels, grid.ravel()


def _of_dicts(rows: Any) -> tuple[ItemLists, list[Any], NDArray[np.float64]]:
    try:
        dicts = [dict(row) for row in rows]
    except (TypeError, ValueError):
        raise InvalidType(
            "Degrees are a frame with a column for each item, or a list of dicts such as "
            f"[{{'cold': 0.8}}], not {rows!r:.60}."
        ) from None
    number: dict[Any, int] = {}
    items = [number.setdefault(label, len(number)) for row in dicts for label in row]
    degrees = np.array([_degree(*pair) for row in dicts for pair in row.items()], float)
    return ItemLists(offsets_of(list(map(len, dicts))), items), list(number), degrees


def _degree(label: Any, cell: Any) -> float:
    if cell is None or str(cell) == "<NA>":
        return 0
    if math.isnan(number := as_number(cell)) and not isinstance(cell, Real):
        raise InvalidValue(
            f"{label!r} has the degree {cell!r:.40}, which is no number from 0 to 1."
        )
    return number


def refuse_unread_degrees(data: Any, store: Store) -> None:
    """In dicts or in numeric columns, any degree above 0 would count as wholly present."""
    rows = data[:_ROWS_LOOKED_AT] if isinstance(data, list | tuple) else ()
    cells = [as_number(x) for row in rows if isinstance(row, Mapping) for x in row.values()]
    columns = [store.column(at) for at, x in enumerate(store.domain) if type(x) is Continuous]
    numbers = np.concatenate([cells, *columns])
    if ((numbers > 0) & (numbers < 1)).any() and not (np.abs(numbers - 0.5) > 0.5).any():
        raise InvalidValue(
            "The data's numbers are all from 0 to 1, so they look like degrees. Read it with "
            "Table.from_degrees, or if they are quantities with Table.from_baskets or from_onehot."
        )


def fuzzified(store: Store, peaks: Mapping[Any, Any] | None, terms: int) -> Store:
    terms, domain = checks.whole_number("terms", terms, 2, MOST_TERMS), store.domain
    if not isinstance(peaks, Mapping | None):
        raise InvalidType(
            f"peaks must be a dict such as {{'heat': {{'cold': 18, 'hot': 26}}}}, not "
            f"{peaks!r:.60}."
        )
    given = {numeric_position(domain, name, "peaks"): own for name, own in (peaks or {}).items()}
    columns = {}
    for position, variable in enumerate(domain):
        if position in given or type(variable) is Continuous:
            numbers = numbers_of(variable, store.column(position)).copy()
            own = given[position] if position in given else _quantiles(numbers, terms)
            columns[position] = with_terms(variable.name, own), numbers
    if not any(isinstance(each, Continuous) for each in domain) and not columns:
        raise InvalidValue(
            option("fuzzy", text="fuzzify") + " turns a table's numeric columns into terms, and "
            "there are none."
        )
    return with_columns(store, columns)


def _quantiles(numbers: NDArray[np.float64], terms: int) -> list[float]:
    """Peaks that cut the numbers into equal parts. Where some tie, other numbers give the rest."""
    left, peaks = numbers[np.isfinite(numbers)], set[float]()
    while len(left) and (n_wanted := terms - len(peaks)):
        shares = np.arange(1, n_wanted + 1) / (n_wanted + 1)
        peaks.update(np.quantile(left, shares, method="nearest").tolist())
        left = left[~np.isin(left, list(peaks))] if len(peaks) < terms else left
    return sorted(peaks) or [0]


def with_terms(name: str, own: Any) -> Fuzzy:
    listed = own.values() if isinstance(own, Mapping) else checks.labels(f"peaks[{name!r}]", own)
    peaks = list(map(as_number, listed))
    are_in_order = all(low < high for low, high in pairwise([-math.inf, *peaks, math.inf]))
    if not peaks or not are_in_order:
        raise InvalidValue(
            f"The peaks of {name!r} must be numbers in ascending order, not {own!r:.80}."
        )
    named = _NAMES.get(len(peaks)) or [f"about {exact_text(peak)}" for peak in peaks]
    return Fuzzy(name, values=list(own) if isinstance(own, Mapping) else named, peaks=peaks)
