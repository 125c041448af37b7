"""What scikit-learn's users pass as X and y, as a table and an array of classes."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from orangish.common.labels import is_missing
from orangish.common.wording import counted
from orangish.data import Discrete, Instance, Table
from orangish.errors import InvalidType, InvalidValue
from orangish.formats.cells import Field, field_of, spread
from orangish.formats.columns import check_distinct, coded_column
from orangish.formats.flags import are_zero_or_one
from orangish.formats.parsed import Column, Columns
from orangish.formats.sheet import Sheet, as_text
from orangish.formats.sources import frame_sheet, is_path
from orangish.items.variables import Descriptor, as_number

_UNKNOWN = "?"


def given_table(X: Any) -> Table | None:
    """X as a table, if it is one or a list of its rows, which is how scikit-learn splits one."""
    if is_path(X):
        raise InvalidType(f"X must be a frame, an array or a Table. Read {X!r} with Table(...).")
    if isinstance(X, Instance):
        raise InvalidType("X must hold rows, but is a single row. Put it in a list: [row].")
    holds_rows = isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], Instance)
    return Table(X) if holds_rows or isinstance(X, Table) else None


def frame_table(estimator: Any, X: Any, fitted: Sequence[Descriptor] | None = None) -> Table:
    """A frame or array as a table with no class, whose columns are those `fitted` if given.

    Sets the estimator's feature names and number or, with `fitted`, checks them.
    """
    source: Any = frame_sheet(X) if hasattr(X, "columns") else None
    if isinstance(source, Sheet) and len(source) and source.names:
        check_distinct(source.names, "X")
    else:
        dtype = object if isinstance(X, list | tuple) else None  # or numbers might become text
        X = source = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=estimator)
    validate_data(estimator, X, reset=fitted is None, skip_check_array=True)
    unnamed = [f"x{position}" for position in range(estimator.n_features_in_)]
    columns = [
        _column(str(name), source, position, fitted[position] if fitted else None)
        for position, name in enumerate(getattr(estimator, "feature_names_in_", unnamed))
    ]
    return Table.from_columns(Columns(len(source), columns))


def _column(
    name: str, source: Sheet | NDArray[Any], position: int, fitted: Descriptor | None
) -> Column:
    """Numbers are continuous, unless they are categories or only 0 and 1. All else is discrete."""
    if isinstance(source, Sheet):
        is_categorical = source.categories(position) is not None
        numbers = None if is_categorical else source.numbers(position)
    else:
        is_categorical = False
        numbers = source[:, position] if source.dtype.kind in "iuf" else None
    if numbers is not None and not are_zero_or_one(numbers):
        return Column(name, "continuous", "feature", numbers.astype(np.float64))

    field = source.field(position) if isinstance(source, Sheet) else _field(source[:, position])
    if fitted is None and not is_categorical and (amounts := _amounts(field.values)) is not None:
        return Column(name, "continuous", "feature", spread(amounts, field.codes, np.nan))
    spelling = _flag_spelling(fitted)
    field = field.mapped(lambda value: spelling.get(text := as_text(value), text))
    values = sorted(str(value) for value in field.values if value != _UNKNOWN)
    return coded_column(name, "discrete", "feature", field, values)


def _field(cells: NDArray[Any]) -> Field:
    return field_of(cell if isinstance(cell, Hashable) else str(cell) for cell in cells.tolist())


def _amounts(values: Sequence[Hashable]) -> NDArray[np.float64] | None:
    """The numbers in a column of objects, if it holds nothing else.

    Whole numbers that are written as text are codes, unless a "?" explains why they are text.
    """
    present = [value for value in values if not is_missing(value)]
    if any(math.isnan(as_number(value)) and value != _UNKNOWN for value in present):
        return None
    numbers = np.array([as_number(value) for value in values])
    are_codes = all(isinstance(value, str) and as_number(value).is_integer() for value in present)
    return None if are_codes or are_zero_or_one(numbers) else numbers


def _flag_spelling(fitted: Descriptor | None) -> dict[str, str]:
    """True is 1 and False is 0, whichever of them a model was fitted on."""
    if fitted is None:
        return {}
    if {"False", "True"}.isdisjoint(fitted.values):
        return {"False": "0", "True": "1"}
    return {"0": "False", "1": "True"} if {"0", "1"}.isdisjoint(fitted.values) else {}


def own_classes(table: Table) -> tuple[Table, NDArray[Any]]:
    """The rows of a table whose class is known, and their classes."""
    class_var = table.domain.class_var
    if not isinstance(class_var, Discrete):
        found = "none" if class_var is None else f"the numeric {class_var.name!r}"
        raise InvalidValue(
            f"Without y, the table needs a discrete class, but it has {found}. "
            "Choose one with Table(source, class_var)."
        )
    codes = table.column(len(table.domain) - 1)
    return table[codes >= 0], np.array(class_var.values, object)[codes[codes >= 0]]


def checked_classes(y: Any, n_rows: int) -> NDArray[Any]:
    """One class for each row."""
    if y is None:
        raise InvalidValue(
            "A classifier requires y to be passed, but the target y is None. "
            "Give each row's class as y, or give a Table that has a class as X."
        )
    given = column_or_1d(y, warn=True)
    if len(given) != n_rows:
        raise InvalidValue(
            f"X and y have inconsistent numbers of samples: {n_rows:,} and {len(given):,}."
        )
    cells = np.ravel(np.array(y, object)) if isinstance(y, list | tuple) else given.tolist()
    if missing := [row for row, cell in enumerate(cells) if is_missing(cell)]:
        raise InvalidValue(
            f"y has no class (NaN, None or empty text) in {counted(len(missing), 'row')}, first at "
            f"position {missing[0]}. Leave those rows out of X and y."
        )
    if given.dtype.kind == "f" and np.isinf(given).any():
        raise InvalidValue("y contains infinity, which is no class. Leave those rows out.")
    check_classification_targets(given)
    return np.asarray(given)
