"""What scikit-learn's users pass as X and y, as a table and an array of classes."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence, Set
from itertools import islice
from numbers import Real
from typing import Any, Literal, cast

import attrs
import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from orangish.classification.features import Feature
from orangish.common.fields import DONT_KNOW, Field, field_of, spread
from orangish.common.flags import are_zero_or_one
from orangish.common.labels import is_missing
from orangish.common.wording import counted, listed
from orangish.data import Discrete, Instance, Table
from orangish.data.arguments import table_of_columns
from orangish.data.column_text import Cells, cells_of, kind_of_text
from orangish.engine.classification.conditions import Codes
from orangish.errors import InvalidType, InvalidValue
from orangish.formats.columns import check_distinct, coded_column, loose
from orangish.formats.files.pandas_frame import PandasSheet
from orangish.formats.guessing.sample import Sample
from orangish.formats.layouts.column_types import ColumnTyper
from orangish.formats.names import may_identify
from orangish.formats.parsed import Column, Columns, Context
from orangish.formats.plan import as_columns
from orangish.formats.sheet import Rows, Sheet, as_sample, as_text, sample_size, without_missing
from orangish.formats.sources import frame_sheet, is_path
from orangish.items.column_vocabulary import position_named
from orangish.items.variables import String, as_number, numbers_of

_ROWS_LOOKED_AT = 1000
_UNKNOWN = "?"
_FEW_CLASSES, _MOST_NUMBERED_CLASSES = 20, 50


def given_table(X: Any) -> Table | None:
    """X as a table, if it is one, a list of baskets, or a list of a table's rows.

    The last is how scikit-learn splits a table.
    """
    if is_path(X):
        raise InvalidType(f"X must be a frame, an array or a Table. Read {X!r} with Table(...).")
    if isinstance(X, Instance):
        raise InvalidType("X must hold rows, but is a single row. Put it in a list: [row].")
    holds_rows = isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], Instance)
    if holds_rows or isinstance(X, Table):
        return Table(X)
    return as_baskets(X) if _are_baskets(X) else None


def _are_baskets(X: Any) -> bool:
    """Sets, or lists of words that vary in length or whose words turn up at any position."""
    is_flat = isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1
    rows = list(islice(X, _ROWS_LOOKED_AT)) if is_flat else []
    if not rows or not all(isinstance(row, list | tuple | Set) for row in rows):
        return False
    if any(isinstance(row, Set) for row in rows):
        return True
    if not all(isinstance(cell, str) for row in rows for cell in row):
        return False
    sample = Sample([], list(map(list, rows)))
    has_repeats = any(len(set(row)) < len(row) for row in rows)
    return sample.is_ragged or (
        sample.wanders and not has_repeats and len(sample.places) > len(rows[0])
    )


def as_baskets(X: Any) -> Table:
    if isinstance(X, list | tuple) and len(X) and isinstance(X[0], Instance):
        X = Table(X)
    if isinstance(X, Table) and X.domain.features:
        raise InvalidValue("The model was fitted on baskets, and this table has columns.")
    if isinstance(X, Table):
        return X
    return Table.from_onehot(X) if hasattr(X, "columns") else Table.from_baskets(list(X))


def with_usable_metas(table: Table) -> Table:
    """The table with those meta attributes as columns that the reader took for free text.

    They hold dates, or numbers with a word in their gaps. The user's own choice of metas stands.
    """
    plan, domain = table.plan, table.domain
    if (
        plan is None
        or not domain.variables
        or re.search(r"\.(tab|arff)(\.gz)?'$|^'[\w-]+'$", plan.source)
    ):
        return table
    kept = set(map(loose, as_columns(plan.keep)))
    usable = [
        each.name
        for each in domain.metas.values()
        if isinstance(each, String) and loose(each.name) not in kept
        if kind_of_text(cast(Field, cells_of(table, each.name)), each.name)
    ]
    if not usable:
        return table
    columns = [_column(table, each.name, "feature") for each in domain.features]
    columns += [_column(table, name, "feature") for name in usable]
    columns += [
        _column(table, each.name, "class") for each in domain.variables[len(domain.features) :]
    ]
    known = table.store.baskets.row_columns
    context = Context(known.get("customer"), weights=known.get("weight"))
    return table_of_columns(Columns(len(table), columns, context=context))


def _column(table: Table, name: str, role: Literal["feature", "class"]) -> Column:
    variable, cells = table.domain[name], cells_of(table, name)
    if not isinstance(cells, Field):
        return Column(name, "continuous", role, cells)
    order = variable.values or list(map(str, cells.values))
    column = coded_column(name, "discrete", role, cells, order)
    return attrs.evolve(column, is_ordinal=getattr(variable, "is_ordinal", False))


def codes_in(estimator: Any, X: Any, columns: Sequence[str], features: Sequence[Feature]) -> Codes:
    """Only the columns of these features are read, as they were in fitting whatever X holds."""
    source = X if isinstance(X, Sheet) else None
    if isinstance(X, list | tuple) and len(X) and isinstance(X[0], list | tuple):
        table = None  # these are rows, however much they look like baskets
    else:
        table = None if source is not None else given_table(X)
    if table is not None:
        names = [each.name for each in (*table.domain, *table.domain.metas.values())]
    elif source is not None:
        names = list(map(as_text, source.names))
    else:
        source, names = _checked_sheet(estimator, X, reset=False), list(columns)
    places = {each.column: position_named(names, each.column) for each in features}
    if missing := [name for name, place in places.items() if place is None]:
        raise InvalidValue(f"The data lacks columns that the model needs: {listed(missing)}.")
    codes = np.empty((len(features), len(table if source is None else source)), np.int32)  # type: ignore[arg-type]
    for own, feature in zip(codes, features, strict=True):
        place = cast(int, places[feature.column])
        if source is None:
            own[:] = feature.codes(cells_of(cast(Table, table), names[place]))
        else:
            feature = attrs.evolve(feature, decimal=source.decimal or feature.decimal)
            own[:] = feature.codes(_cells(source, place, feature))
    return codes


def _cells(sheet: Sheet, place: int, feature: Feature) -> Cells:
    if feature.kind == "value":
        return sheet.field(place)
    cells = sheet.numbers(place) if feature.kind == "number" else sheet.dates(place)
    return sheet.field(place) if cells is None else cells


def frame_table(estimator: Any, X: Any) -> Table:
    """A frame or array as a table with no class. Sets the estimator's feature names and number.

    Columns get the types that `Table(X)` gives them, but numbers that are held as text or objects
    are numbers too.
    """
    sheet = _checked_sheet(estimator, X, reset=True)
    unnamed = [f"x{position}" for position in range(estimator.n_features_in_)]
    typer, columns = ColumnTyper(sheet, range(len(unnamed))), []
    for position, name in enumerate(map(str, getattr(estimator, "feature_names_in_", unnamed))):
        if (dates := sheet.dates(position)) is not None:
            days, codes = np.unique(dates.astype("datetime64[D]"), return_inverse=True)
            texts = Field(codes.astype(np.int32), days.tolist()).mapped(
                lambda day: day and str(day)
            )
            columns.append(
                coded_column(name, "discrete", "feature", texts, list(map(str, texts.values)))
            )
            continue
        column = typer.column(position, name, "", None, is_class=False)
        if sheet.categories(position) is None and sheet.numbers(position) is None:
            field = sheet.field(position)
            if (amounts := _amounts(field.values)) is not None and not may_identify([name], 0):
                column = Column(name, "continuous", "feature", spread(amounts, field.codes, np.nan))
        if column is not None and column.role == "meta" and not may_identify([name], 0):
            column = attrs.evolve(column, role="feature")  # it may yet prove to hold dates
        if column is None or column.role == "meta":  # it keeps its place, but has no values
            column = Column(name, "discrete", "feature", np.full(len(sheet), DONT_KNOW))
        columns.append(column)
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


def own_numbers(table: Table) -> tuple[Table, NDArray[Any]]:
    """The rows of a table whose numeric class is known, and their numbers."""
    class_var = table.domain.class_var
    numbers = numbers_of(class_var, table.column(class_var)) if class_var else np.empty(0)
    if np.isnan(numbers).all():
        raise InvalidValue(
            "Without y, the table needs a numeric class. Choose one with Table(source, class_var)."
        )
    return table[~np.isnan(numbers)], numbers[~np.isnan(numbers)]


def checked_numbers(y: Any, n_rows: int) -> NDArray[np.float64]:
    given = _one_for_each(y, n_rows)
    if given.dtype.kind == "c":
        raise InvalidValue("Complex data not supported: y must hold real numbers.")
    numbers = np.array(given if given.dtype.kind in "biuf" else list(map(as_number, given)), float)
    if len(wrong := np.flatnonzero(~(np.abs(numbers) < 1e100))):
        raise InvalidValue(
            "y contains NaN, infinity, text or a number over 1e100 in "
            f"{counted(len(wrong), 'row')}, "
            f"first at position {wrong[0]}. Leave those rows out of X and y."
        )
    return numbers


def _one_for_each(y: Any, n_rows: int) -> NDArray[Any]:
    if y is None:
        raise InvalidValue(
            "The model requires y to be passed, but the target y is None. "
            "Give each row's target as y, or give a Table that has a class as X."
        )
    given = column_or_1d(y, warn=True)
    if len(given) != n_rows:
        raise InvalidValue(
            f"X and y have inconsistent numbers of samples: {n_rows:,} and {len(given):,}."
        )
    return np.asarray(given)


def checked_classes(y: Any, n_rows: int) -> NDArray[Any]:
    """One class for each row."""
    given = _one_for_each(y, n_rows)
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
