"""Rows whose items have degrees, in the two forms that the engine counts."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import ItemLists, Items, Mask, offsets_of
from orangish.engine.nesting import nested_rows
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.items.transactions import Transactions

SLACK = 1e-7  # three degrees of a third make a whole row, though each is rounded
_DECIMALS, _EXACT_DIGITS = 9, 15
_ROUNDING = 0.4 / 10**_DECIMALS  # a degree this far outside 0 to 1 is rounded into it


def checked_degrees(graded: Transactions) -> NDArray[np.float64]:
    """A degree for each item of each row. They are kept as quantities."""
    degrees = graded.entry_columns["quantity"] if graded.has_degrees else np.ones(0)
    if len(bad := np.flatnonzero(~(np.abs(degrees - 0.5) < 0.5 + _ROUNDING))):
        row = np.searchsorted(graded.rows.offsets, bad[0], "right") - 1
        keys = graded.row_columns.get("key")
        raise InvalidValue(
            f"{graded.vocabulary.labels[graded.rows.items[bad[0]]]!r} has the degree "
            f"{degrees[bad[0]]:.12g} in row {int(row) if keys is None else keys.cells[row]!r}, but "
            "a degree is from 0 to 1."
        )
    return degrees


def _in_parts(graded: Transactions) -> tuple[NDArray[np.int32], int]:
    """The degrees as whole parts of a power of ten, so that their sums are exact."""
    whole = 10 ** min(_DECIMALS, _EXACT_DIGITS - math.ceil(math.log10(len(graded) + 1)))
    return np.rint(checked_degrees(graded) * whole).astype(np.int32), whole


def nested(graded: Transactions, runner: Runner) -> Transactions:
    """Weighted rows in which a set's count is the sum of its least degrees. See `nested_rows`."""
    if not graded.has_degrees:
        return graded
    (degrees, whole), rows, known = _in_parts(graded), graded.rows, graded.row_columns
    offsets, items, steps, owners = nested_rows(rows, degrees, whole, runner)
    weights = steps / whole * known["weight"][owners] if "weight" in known else steps / whole
    positions = known["position"][owners] if "position" in known else owners
    crisp = graded.vocabulary.with_implied(ItemLists(offsets, items))
    return Transactions(crisp, graded.vocabulary, {"weight": weights, "position": positions})


def suits_lines(graded: Transactions) -> bool:
    """Whether `as_lines` can hold the rows, and takes less room than `nested` is likely to."""
    if "weight" in graded.row_columns or graded.vocabulary.implied or graded.vocabulary.has_ranges:
        return False
    n_nested = int((checked_degrees(graded) < 1).sum())
    return 2 * len(graded.vocabulary) * len(graded) ** 2 < n_nested * len(graded.rows.items)


def as_lines(graded: Transactions) -> tuple[Items, int]:
    """A line of degrees for each item, as whole parts of the least number that allows it."""
    degrees, whole = _in_parts(graded)
    if (common := math.gcd(whole, *degrees[:100].tolist())) > 1:
        common = int(np.gcd.reduce(degrees, initial=common))
    lines = np.zeros((len(graded.vocabulary), (len(graded) // 16 + 1) * 16), np.int32)
    lines[graded.rows.items, graded.rows.owners()] = degrees // common
    return lines, whole // common


def cuts(graded: Transactions, levels: int) -> Iterator[Transactions]:
    """The items whose degree is at least 1, then (levels - 1) / levels, and so on to 1 / levels."""
    if not graded.has_degrees:
        yield graded
        return
    degrees, whole = _in_parts(graded)
    for level in range(levels, 0, -1):
        rows = graded.vocabulary.with_implied(
            with_entries(graded.rows, degrees >= round(whole * level / levels))
        )
        yield attrs.evolve(graded.with_rows(rows, graded.vocabulary), has_degrees=False)


def with_entries(rows: ItemLists, is_kept: Mask) -> ItemLists:
    return ItemLists(offsets_of(is_kept)[rows.offsets], rows.items[is_kept])
