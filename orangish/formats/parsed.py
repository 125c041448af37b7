"""What every reader returns: baskets or columns."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Field


@attrs.frozen(eq=False)
class Baskets:
    """Row `i` holds `codes[offsets[i]:offsets[i + 1]]`, each code once, in the source's order.

    A code is a position in `labels`, which are in order of first appearance.
    """

    offsets: NDArray[np.int64]
    codes: NDArray[np.int32]
    labels: Sequence[Hashable]
    quantities: NDArray[np.float64] | None = None  # beside `codes`; None when all are 1
    keys: Sequence[Hashable] | None = None
    notes: Sequence[str] = ()
    money: NDArray[np.float64] | None = None  # beside `codes`
    context: Context = attrs.field(factory=lambda: Context())
    # Filled where products have both a code and a name.
    label_of_code: Mapping[str, Hashable] = attrs.field(factory=dict)


@attrs.frozen(eq=False)
class Column:
    """One column of an attribute-value table.

    Discrete and string cells are int32 positions in `values`, or DONT_KNOW or DONT_CARE.
    Continuous cells are float64, with NaN for unknown.
    """

    name: str
    kind: Literal["discrete", "continuous", "string"]
    role: Literal["feature", "class", "meta"]
    cells: NDArray[Any]
    values: Sequence[str] = ()
    decimals: int | None = None  # the most that a continuous cell was written with
    is_ordinal: bool = False  # a discrete column of single digits, which may be amounts


@attrs.frozen(eq=False)
class Columns:
    """An attribute-value table, in the source's column order, with at most one class."""

    n_rows: int
    columns: Sequence[Column]
    baskets: Baskets | None = None  # the basket column of a .tab file
    notes: Sequence[str] = ()
    context: Context = attrs.field(factory=lambda: Context())


@attrs.frozen(eq=False)
class Context:
    """What is known about each row beside its items."""

    customers: Field | None = None
    times: NDArray[Any] | None = None  # datetime64 with NaT, or numbers with NaN
    kept: Sequence[Column] = ()
    places: Field | None = None  # their column is among the kept ones too
    weights: NDArray[Any] | None = None


@attrs.frozen(eq=False)
class Events:
    """Sequence `s` has the events from `starts[s]` up to `starts[s + 1]`.

    Event `e` holds `codes[offsets[e]:offsets[e + 1]]`. A code may be repeated, or negative for
    none.
    """

    starts: NDArray[np.int64]
    offsets: NDArray[np.int64]
    codes: NDArray[np.int32]
    labels: Sequence[Hashable]
    times: NDArray[Any] | None = None
    notes: Sequence[str] = ()
