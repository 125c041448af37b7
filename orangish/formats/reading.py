"""The ways in. Each reads a source of any format in one layout."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from orangish.common.labels import is_missing
from orangish.errors import FormatError, InvalidType, InvalidValue, in_python, option
from orangish.formats.columns import with_class
from orangish.formats.files.delimited import Page, TextSheet
from orangish.formats.files.text import File
from orangish.formats.flags import are_flags
from orangish.formats.guessing.headers import header_row, is_data, row_naming
from orangish.formats.layouts.baskets import baskets_of_page, baskets_of_sheet
from orangish.formats.layouts.long import baskets_of_lines
from orangish.formats.layouts.onehot import baskets_of_flags, baskets_of_matrix
from orangish.formats.layouts.table import table_of
from orangish.formats.mentions import AS_BASKETS, AS_ONEHOT, AS_TABLE
from orangish.formats.parsed import Baskets, Columns
from orangish.formats.python_lists import encode_lists
from orangish.formats.sheet import ColumnsSheet, Sheet
from orangish.formats.sources import is_path, opened


def read_table(
    source: Any, class_var: Hashable = None, *, encoding: str | None = None, sep: str | None = None
) -> Baskets | Columns:
    """Read baskets or an attribute-value table, as the source's format implies."""
    content = opened(source, encoding, sep)
    if content is None:
        raise InvalidType(
            f"Table reads a path or a data frame, not {type(source).__name__}. Use "
            + AS_BASKETS
            + " for lists of items, and "
            + AS_ONEHOT
            + " for arrays."
        )
    name = _name(source)
    if isinstance(content, Baskets):
        if class_var is not None:
            raise InvalidValue(
                option("class_var", class_var) + f" needs columns, but {name} holds baskets. "
                "Choose the right side of rules with " + option("right_from") + "."
            )
        return content
    if isinstance(content, Columns):
        is_arff = File(source).suffix == ".arff"
        return with_class(content, class_var, name, or_last=is_arff)
    if isinstance(content, Page):
        content = TextSheet(content, header_row(content.rows, content.lines))
    return with_class(table_of(content, class_var), class_var, name, or_last=True)


def read_baskets(source: Any, *, encoding: str | None = None, sep: str | None = None) -> Baskets:
    """Read one basket a row. In a frame, `sep` is what joins the items of a cell."""
    content = opened(source, encoding, sep)
    if content is None:
        return _baskets_of_lists(source)
    if isinstance(content, Baskets):
        return content
    if isinstance(content, Page):
        return baskets_of_page(content)
    if isinstance(content, Sheet):
        return baskets_of_sheet(content, sep)
    if content.baskets is None:
        raise FormatError(
            f"{_name(source)} declares a column for each attribute. Read it with "
            + AS_TABLE
            + " or, if "
            "each column is an item, with " + AS_ONEHOT + "."
        )
    return content.baskets


def _baskets_of_lists(source: Any) -> Baskets:
    if isinstance(source, Mapping):
        offsets, codes, labels = encode_lists(source.values())
        return Baskets(offsets, codes, labels, keys=list(source))
    is_grid = isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "biuf"
    if hasattr(source, "tocsr") or (
        is_grid and source.shape[1] > 1 and source.size and np.isin(source, (0, 1)).all()
    ):
        raise FormatError(
            "The matrix has a column for each item, and its 0 and 1 would be mined as items. "
            "Read it with " + AS_ONEHOT + "."
        )
    return Baskets(*encode_lists(source))


def read_long(
    source: Any,
    basket: Hashable | Sequence[Hashable],
    item: Hashable,
    quantity: Hashable = None,
    *,
    encoding: str | None = None,
    sep: str | None = None,
) -> Baskets:
    """Read one line for each purchase, and only the columns that are named."""
    key = list(basket) if isinstance(basket, list | tuple) else [basket]
    if not key:
        raise InvalidValue("basket names no column. Give the column that identifies a basket.")
    for argument, names in (("basket", key), ("item", [item]), ("quantity", [quantity])):
        if not all(isinstance(name, Hashable) for name in names):
            raise InvalidType(f"{argument}={names[0]!r:.60} is not a column's name. Give the name.")
    content = opened(source, encoding, sep, with_index=True)
    if content is None:
        raise InvalidType(
            f"from_long reads a path or a data frame, not {type(source).__name__}. "
            "Make a frame of it first, as in pandas.DataFrame(lines)."
        )
    if isinstance(content, Page):
        row = row_naming(content.rows, [*key, item])
        content = TextSheet(
            content, header_row(content.rows, content.lines) if row is None else row
        )
    return baskets_of_lines(_sheet(content, source), key, item, quantity)


def read_onehot(
    source: Any,
    names: Iterable[Hashable] | None = None,
    *,
    encoding: str | None = None,
    sep: str | None = None,
) -> Baskets:
    """Read a column for each item. Without `names`, an array's labels are 0, 1, 2 and so on."""
    labels = None if names is None else _labels(names)
    content = opened(source, encoding, sep)
    if content is None:
        return baskets_of_matrix(source if hasattr(source, "tocsr") else _array(source), labels)
    if isinstance(content, Page):
        content = _onehot_sheet(content, labels)
    return baskets_of_flags(_sheet(content, source), labels)


def _labels(names: Iterable[Hashable]) -> list[Hashable]:
    if isinstance(names, Iterable) and not isinstance(names, str | set | frozenset):
        labels = list(names.tolist() if isinstance(names, np.ndarray) else names)
        if all(isinstance(label, Hashable) and not is_missing(label) for label in labels):
            return labels
    raise InvalidType(f"names={names!r:.60} is not a list of labels. Give one for each column.")


def _array(source: Any) -> Any:
    try:
        return np.asanyarray(source)
    except ValueError:
        raise InvalidValue(
            "One-hot rows must all have the same length. For lists of items, use "
            + AS_BASKETS
            + "."
        ) from None


def _onehot_sheet(page: Page, labels: list[Hashable] | None) -> TextSheet:
    row = header_row(page.rows, page.lines)
    first = page.rows[row]
    repeats = len(set(first)) < len(first) or is_data(first, page.rows[row + 1 :])
    if not (repeats and are_flags(first)):
        return TextSheet(page, row)
    if labels is None:
        raise FormatError(
            f"{page.name} has no header: line {page.lines[row]} holds flags. "
            "Add a line of item names" + in_python(", or pass names=") + "."
        )
    return TextSheet(page, row, [f"{column + 1}" for column in range(max(map(len, page.rows)))])


def _name(source: Any) -> str:
    return os.fsdecode(source) if is_path(source) else "the frame"


def _sheet(content: Baskets | Columns | Sheet, source: Any) -> Sheet:
    if isinstance(content, Baskets):
        raise FormatError(
            f"{_name(source)} holds one basket a line. Read it with " + AS_BASKETS + "."
        )
    return ColumnsSheet(content, _name(source)) if isinstance(content, Columns) else content
