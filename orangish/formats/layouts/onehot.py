"""The one-hot layout: a column for each item. Only the cells that are present are held."""

from collections.abc import Hashable, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.common.fields import Field, field_of, spread, take
from orangish.common.flags import ABSENT_WORDS, PRESENT_WORDS
from orangish.common.wording import counted, listed
from orangish.errors import FormatError, InvalidType, InvalidValue, option
from orangish.formats import limits
from orangish.formats.cells import baskets_of
from orangish.formats.columns import check_distinct, find_columns, is_unnamed
from orangish.formats.files.delimited import TextSheet
from orangish.formats.layouts.context import ContextReader
from orangish.formats.mentions import AS_BASKETS, AS_LONG, AS_TABLE
from orangish.formats.numbers import NO_NUMBER, parse_numbers
from orangish.formats.parsed import Baskets
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet, as_text

_BLOCK_CELLS = 1 << 22
_NO_FLAG = -np.finfo(np.float64).max

# The rows, columns and amounts of the cells that are not zero. An unknown cell's amount is NaN.
_Cells = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]


def baskets_of_matrix(matrix: Any, names: Sequence[Hashable] | None) -> Baskets:
    """The rows of an ndarray or a SciPy sparse matrix."""
    if len(matrix.shape) != 2:
        raise InvalidValue(
            f"One-hot data needs rows and columns, but its shape is {matrix.shape}. "
            "Give one row for each basket."
        )
    if matrix.dtype.kind not in "biufOU":
        raise InvalidType(f"One-hot cells cannot be {matrix.dtype}. Use Booleans or counts.")
    n_rows, n_columns = matrix.shape
    limits.check_count("The matrix", n_rows, "rows")
    limits.check_count("The matrix", n_columns, "columns", limits.MAX_COLUMNS)
    labels = range(n_columns) if names is None else _checked_names(names, n_columns)
    if isinstance(matrix, np.ndarray):
        step = 1 + _BLOCK_CELLS // max(n_columns, 1)
        parts = [
            _dense_cells(matrix[start : start + step], start) for start in range(0, n_rows, step)
        ]
    else:
        summed = matrix.tocsr(copy=True)
        summed.sum_duplicates()
        rows = np.repeat(np.arange(n_rows, dtype=np.int32), np.diff(summed.indptr))
        parts = [(rows, summed.indices, summed.data)]
    return _baskets(parts, n_rows, labels, None, [])


def _dense_cells(block: NDArray[Any], start: int) -> _Cells:
    block = np.asarray(np.ma.filled(block, 0))
    if block.dtype.kind in "OU":
        cells = field_of(map(as_text, block.ravel().tolist()))
        amounts = _amounts(cells.values, None)
        if len(bad := np.flatnonzero(amounts == _NO_FLAG)):
            row, column = divmod(cells.first_row(bad[0]), block.shape[1])
            raise _no_flag(f"the array, row {start + row}", cells.values[bad[0]], column)
        block = spread(amounts, cells.codes, 0).reshape(block.shape)
    rows, columns = np.nonzero(block)
    return rows + start, columns, block[rows, columns]


def read_onehot(sheet: Sheet, plan: Plan) -> Baskets:
    """The rows of a file or frame."""
    key, context = (
        find_columns(sheet.names, plan.basket, "basket", sheet.name)[:1],
        ContextReader(sheet, plan),
    )
    others = {*key, *context.columns}
    columns = [column for column in range(len(sheet.names)) if column not in others]
    if isinstance(sheet, TextSheet):
        parts = _text_cells(sheet, columns)
    else:
        sheet.prefetch(range(len(sheet.names)))
        parts = [_column_cells(sheet, column) for column in columns]
    _refuse_other_text(sheet, parts)
    names = plan.names
    if names is None:
        columns = _named(sheet, columns, parts)
        names = [sheet.names[column] for column in columns]
    elif len(names) == len(sheet.names):
        names = [names[column] for column in columns]
    position = np.zeros(len(sheet.names), np.int32)
    position[columns] = np.arange(len(columns))
    parts = [(rows, position[places], amounts) for rows, places, amounts in parts]

    sheet.prefetch(sorted(others))
    keys, known = sheet.field(key[0]).cells if key else sheet.keys(), context.read()
    notes = [*sheet.notes, *context.notes]
    if key:
        name = sheet.names[key[0]]
        notes.append(
            f"Read {'the first column' if is_unnamed(name) else f'column {name!r}'} as the rows' "
            "keys."
        )
    if known.kept:
        kept = [column.name for column in known.kept]
        notes.append(
            f"Kept {counted(len(kept), 'column')} as meta, and not as items: {listed(kept, 5)}."
        )
    baskets = _baskets(parts, len(sheet), _checked_names(names, len(columns)), keys, notes)
    return attrs.evolve(baskets, context=known)


def _named(sheet: Sheet, columns: list[int], parts: list[_Cells]) -> list[int]:
    """The columns that have a name. The others must be empty."""
    if unnamed := [column for column in columns if sheet.names[column] == ""]:
        for _, filled, _ in parts:
            if len(stray := np.intersect1d(unnamed, filled)):
                raise FormatError(
                    f"Column {stray[0] + 1} of {sheet.name} has no name. Give it one."
                )
    named = [column for column in columns if sheet.names[column] != ""]
    check_distinct((sheet.names[column] for column in named), sheet.name)
    return named


def _only(cells: _Cells, kept: NDArray[np.bool_]) -> _Cells:
    return cells[0][kept], cells[1][kept], cells[2][kept]


def _refuse_other_text(sheet: Sheet, parts: list[_Cells]) -> None:
    for rows, columns, amounts in parts:
        if (is_text := amounts == _NO_FLAG).any():
            row, column = int(rows[is_text.argmax()]), int(columns[is_text.argmax()])
            field = sheet.field(column)
            raise _no_flag(sheet.place(row), field.values[field.codes[row]], sheet.names[column])


def _amounts(values: Sequence[Hashable], decimal: str | None) -> NDArray[np.float64]:
    texts = [str(value).strip() for value in values]
    amounts = parse_numbers(texts, decimal).values
    for code in np.flatnonzero(np.isnan(amounts)).tolist():
        word = texts[code].casefold()
        if word in PRESENT_WORDS or word in ABSENT_WORDS:
            amounts[code] = word in PRESENT_WORDS
        elif texts[code] not in NO_NUMBER:
            amounts[code] = _NO_FLAG
    return amounts


def _no_flag(place: str, value: Hashable, name: Hashable) -> FormatError:
    return FormatError(
        f"{place}: {value!r:.60} in column {name!r} is not 0/1, true/false, yes/no or a count. "
        "Name the column in "
        + option("keep")
        + ", or read the data with "
        + AS_TABLE
        + ", "
        + AS_BASKETS
        + " or "
        + AS_LONG
        + "."
    )


def _column_cells(sheet: Sheet, column: int) -> _Cells:
    found = sheet.nonzero(column)
    if found is None:
        field = sheet.field(column)
        amounts = spread(_amounts(field.values, sheet.decimal), field.codes, 0)
        found = np.flatnonzero(amounts), amounts[amounts != 0]
    return found[0], np.full(len(found[0]), column, np.int32), found[1]


def _text_cells(sheet: TextSheet, columns: list[int]) -> list[_Cells]:
    is_item = np.zeros(len(sheet.names), bool)
    is_item[columns] = True
    parts, by_code, start = [], np.empty(0), 0
    for grid in sheet.blocks():
        by_code = np.append(by_code, _amounts(grid.values[len(by_code) :], sheet.decimal))
        places = np.flatnonzero(spread(by_code != 0, grid.codes, False))
        rows = np.searchsorted(grid.offsets, places, side="right") - 1
        in_row = places - grid.offsets[rows]
        cells = rows + start, in_row, by_code[grid.codes[places]]
        parts.append(_only(cells, is_item[in_row]))
        start += len(grid)
    return parts


def _checked_names(names: Sequence[Hashable], n_columns: int) -> Sequence[Hashable]:
    if len(names) != n_columns:
        raise InvalidValue(
            f"names has {counted(len(names), 'label')}, but the data has "
            f"{counted(n_columns, 'column')} of items. Give one for each."
        )
    check_distinct(names, "names")
    return names


def _baskets(
    parts: list[_Cells],
    n_rows: int,
    labels: Sequence[Hashable],
    keys: Sequence[Hashable] | None,
    notes: list[str],
) -> Baskets:
    limits.check_count("The data", sum(len(part[0]) for part in parts), "cells that are not zero")
    rows, columns, amounts = (
        np.concatenate([np.empty(0, dtype), *(part[i] for part in parts)], dtype=dtype)
        for i, dtype in enumerate([np.int32, np.int32, np.float64])
    )
    for cells, kind in ((amounts < 0, "negative cell"), (np.isnan(amounts), "unknown cell")):
        if cells.any():
            notes.append(f"Read {counted(int(cells.sum()), kind)} as absent.")
    present = amounts > 0
    if not present.all():
        rows, columns, amounts = rows[present], columns[present], amounts[present]
    always = np.flatnonzero(np.bincount(columns[amounts > 1]) >= max(n_rows, 3))
    if len(always):
        which = listed([labels[column] for column in always.tolist()], 5)
        notes.append(
            f"Read {which} as counts of an item, though above 1 in every row. "
            "Remove a column that is no item."
        )
    offsets, order = group(rows, n_rows)
    baskets = baskets_of(
        offsets, Field(columns[order], labels), amounts[order], keys=keys, notes=notes
    )
    # A column of zeros is still an item that options may name.
    unused = np.flatnonzero(np.bincount(columns, minlength=len(labels)) == 0).astype(np.int32)
    return attrs.evolve(baskets, labels=[*baskets.labels, *take(labels, unused)])
