"""Customers, places and times that the user gives as values, in the form that readers give them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Field
from orangish.common.wording import counted
from orangish.errors import InvalidType, InvalidValue
from orangish.formats.dates import TIME_TYPE
from orangish.formats.layouts.context import ContextReader
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet, ValuesSheet
from orangish.formats.sources import frame_sheet


def labels_of(labels: Iterable[Hashable], n_rows: int, name: str) -> Field:
    return _as_sheet(labels, n_rows, name).field(0).compact()


def times_of(values: Any, n_rows: int, name: str = "times") -> NDArray[Any]:
    """Dates as datetime64, or numbers as floats."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "M" and values.shape == (n_rows,):
        return values.astype(TIME_TYPE)
    reader = ContextReader(_as_sheet(values, n_rows, name), Plan(layout="table", time=0))
    return np.array(reader.read().times)


def _as_sheet(values: Any, n_rows: int, name: str) -> Sheet:
    is_flat = len(getattr(values, "shape", ())) < 2
    if not isinstance(values, Iterable) or isinstance(values, str | Set | Mapping) or not is_flat:
        raise InvalidType(f"{name} must be a list with a value for each row, not {values!r:.60}.")
    sheet = frame_sheet(values)
    if sheet is None:
        is_plain = isinstance(values, np.ndarray) and values.dtype.kind != "M"
        sheet = ValuesSheet({name: cast(Any, values).tolist() if is_plain else list(values)}, name)
    if len(sheet) != n_rows:
        raise InvalidValue(
            f"{name} has {counted(len(sheet), 'value')} for {counted(n_rows, 'row')}. "
            "Give one for each."
        )
    return sheet
