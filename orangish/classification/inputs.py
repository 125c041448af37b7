"""What scikit-learn's users pass as X and y, as a table and an array of classes."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from orangish.common.fields import DONT_KNOW, Field, field_of, spread
from orangish.common.flags import are_zero_or_one
from orangish.common.labels import is_missing
from orangish.common.wording import counted, listed
from orangish.data import Discrete, Instance, Table
from orangish.data.arguments import table_of_columns
from orangish.errors import InvalidType, InvalidValue
from orangish.formats.columns import check_distinct, coded_column
from orangish.formats.files.pandas_frame import PandasSheet
from orangish.formats.layouts.column_types import ColumnTyper
from orangish.formats.names import may_identify
from orangish.formats.parsed import Column, Columns
from orangish.formats.sheet import Rows, Sheet, as_sample, as_text, sample_size, without_missing
from orangish.formats.sources import frame_sheet, is_path
from orangish.items.variables import Binned, Descriptor, as_number

_UNKNOWN = "?"
_FEW_CLASSES, _MOST_NUMBERED_CLASSES = 20, 50


def given_table(X: Any) -> Table | None:
    """X as a table, if it is one or a list of its rows, which is how scikit-learn splits one."""
    if is_path(X):
        raise InvalidType(f"X must be a frame, an array or a Table. Read {X!r} with Table(...).")
    if isinstance(X, Instance):
        raise InvalidType("X must hold rows, but is a single row. Put it in a list: [row].")
    holds_rows = isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], Instance)
    return Table(X) if holds_rows or isinstance(X, Table) else None


def frame_table(estimator: Any, X: Any) -> Table:
    """A frame or array as a table with no class. Sets the estimator's feature names and number.

    Columns get the types that `Table(X)` gives them, but numbers that are held as text or objects
    are numbers too.
    """
    sheet = _checked_sheet(estimator, X, reset=True)
    unnamed = [f"x{position}" for position in range(estimator.n_features_in_)]
    typer, columns = ColumnTyper(sheet, range(len(unnamed))), []
    for position, name in enumerate(map(str, getattr(estimator, "feature_names_in_", unnamed))):
        column = typer.column(position, name, "", None, is_class=False)
        if sheet.categories(position) is None and sheet.numbers(position) is None:
            field = sheet.field(position)
            if (amounts := _amounts(field.values)) is not None and not may_identify([name], 0):
                column = Column(name, "continuous", "feature", spread(amounts, field.codes, np.nan))
        if column is None or column.role == "meta":  # it keeps its place, but has no values
            column = Column(name, "discrete", "feature", np.full(len(sheet), DONT_KNOW))
        columns.append(column)
    return table_of_columns(Columns(len(sheet), columns))


def fitted_columns(estimator: Any, X: Any, fitted: Mapping[int, Discrete]) -> Table:
    """Only these columns of a frame or array, read as they were in fitting whatever X holds."""
    sheet, columns = _checked_sheet(estimator, X, reset=False), []
    for position, feature in fitted.items():
        if isinstance(feature, Binned) and (numbers := sheet.numbers(position)) is not None:
            columns.append(Column(feature.name, "continuous", "feature", numbers))
            continue
        spelling = _flag_spelling(feature)
        field = sheet.field(position).mapped(lambda cell: spelling.get(text := as_text(cell), text))  # noqa: B023
        columns.append(
            coded_column(feature.name, "discrete", "feature", field, list(map(str, field.values)))
        )
    return table_of_columns(Columns(len(sheet), columns))


def _checked_sheet(estimator: Any, X: Any, *, reset: bool) -> Sheet:
    sheet = frame_sheet(X) if hasattr(X, "columns") else None
    if sheet is None or not len(sheet) or not sheet.names:
        dtype = object if isinstance(X, list | tuple) else None  # or numbers might become text
        X = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=estimator)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return _ArraySheet(X)
    if reset:
        check_distinct(sheet.names, "X")
    if isinstance(sheet, PandasSheet):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    elif reset:  # some versions of scikit-learn do not see the names of other frames
        estimator.feature_names_in_ = np.array(sheet.names, object)
        estimator.n_features_in_ = len(sheet.names)
    else:
        _check_same_columns(estimator, list(sheet.names))
    return sheet


def _check_same_columns(estimator: Any, names: list[Hashable]) -> None:
    fitted = list(getattr(estimator, "feature_names_in_", names))
    if names != fitted or len(names) != estimator.n_features_in_:
        missing = [name for name in fitted if name not in names]
        raise InvalidValue(
            f"X must have the {counted(estimator.n_features_in_, 'column')} that were seen in fit, "
            "in the same order." + (f" It lacks {listed(missing)}." if missing else "")
        )


class _ArraySheet(Sheet):
    """An array's columns. They have no names, so none is taken for an id or a code."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array, self.name, self.notes = array, "X", []
        self.names = ["x"] * array.shape[1]

    def __len__(self) -> int:
        return len(self._array)

    def field(self, column: int) -> Field:
        cells = self._array[:, column].tolist()
        return without_missing(
            field_of(each if isinstance(each, Hashable) else str(each) for each in cells)
        )

    def numbers(self, column: int) -> NDArray[Any] | None:
        return self._array[:, column] if self._array.dtype.kind in "iuf" else None

    def sample(self) -> Rows:
        return as_sample(self._array[: sample_size(len(self.names))].T.tolist())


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


def _flag_spelling(fitted: Descriptor) -> dict[str, str]:
    """True is 1 and False is 0, whichever of them a model was fitted on."""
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
    labels = np.array(class_var.values, object)[codes[codes >= 0]]
    return table[codes >= 0], labels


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
    _refuse_measurements(given)
    check_classification_targets(given)
    return np.asarray(given)


def _refuse_measurements(labels: NDArray[Any]) -> None:
    counts = Counter(labels.tolist())
    are_numbers = all(isinstance(label, Real) for label in counts)
    has_fractions = are_numbers and not all(float(label).is_integer() for label in counts)
    seldom_repeat = len(counts) > _FEW_CLASSES and 2 * len(counts) > len(labels)
    if has_fractions or seldom_repeat or (are_numbers and len(counts) > _MOST_NUMBERED_CLASSES):
        raise InvalidValue(
            f"Unknown label type: continuous. The target has {len(counts):,} values such as "
            f"{listed(list(counts))}, so it is a measurement and no class. Cut it into a few "
            "classes first. If these are classes, with several rows each, give them as text."
        )
