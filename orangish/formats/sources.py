"""From what the user gave to the reader of its format."""

import os
import sys
from collections.abc import Callable
from typing import Any

import attrs

from orangish.errors import FormatError, InvalidValue, option
from orangish.formats.cells import scan
from orangish.formats.files.arff import read_arff
from orangish.formats.files.arrow import ArrowSheet, ParquetSheet
from orangish.formats.files.basket import read_basket, read_dat
from orangish.formats.files.delimited import Page, read_delimited
from orangish.formats.files.excel import read_excel
from orangish.formats.files.pandas_frame import PandasSheet
from orangish.formats.files.tab import TYPES, read_tab, tab_table
from orangish.formats.files.text import File
from orangish.formats.parsed import Baskets, Columns
from orangish.formats.sheet import Sheet

_DECLARED: dict[str, Callable[[File], Baskets | Columns]] = {
    ".basket": read_basket,
    ".dat": read_dat,
    ".tab": read_tab,
    ".arff": read_arff,
}
_DELIMITED = ("", ".csv", ".tsv", ".txt", ".data")
_EXCEL = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def opened(
    source: Any, encoding: str | None, sep: str | None, *, with_index: bool = False
) -> Baskets | Columns | Page | Sheet | None:
    """A file or frame, read as far as its format alone allows. None for anything else."""
    if not is_path(source):
        return _frame(source, with_index)
    file = File(source, encoding, sep)
    content = _file(file, with_index)
    if isinstance(content, Baskets | Columns):
        return attrs.evolve(content, notes=[*file.notes, *content.notes])
    content.notes[:0] = file.notes
    return content


def _file(file: File, with_index: bool) -> Baskets | Columns | Page | Sheet:
    if file.suffix in _DECLARED:
        return _DECLARED[file.suffix](file)
    if file.suffix in _PARQUET:
        return ParquetSheet(file, file.name, with_index=with_index)
    if file.suffix in _EXCEL:
        page = read_excel(file)
    elif file.suffix in _DELIMITED or file.sep is not None:
        page = read_delimited(file)
    else:
        with file.open():
            raise FormatError(
                f"{file.name} has the unknown suffix {file.suffix!r}. These can be read: .basket, "
                ".dat, .tab, .arff, .csv, .tsv, .txt, .xlsx and .parquet. For other delimited "
                "text, give " + option("sep") + "."
            )
    return tab_table(scan(page.scanner()), file.name) if _declares_types(page) else page


def _declares_types(page: Page) -> bool:
    """Whether a page starts with the three header rows of a `.tab` file."""
    if len(page.rows) < 3 or len(page.rows[1]) != len(page.rows[0]):
        return False
    types, flags = page.rows[1:3]
    if not any(len(cell) > 6 and cell in TYPES for cell in types) and "class" not in flags:
        is_blank = page.lines[2] > page.lines[1] + 1 and page.name.lower().endswith(".tsv")
        return is_blank and all(cell in TYPES for cell in types)
    n_types = sum(cell in TYPES or " " in cell for cell in types)
    below = {cell for row in page.rows[3:] for cell in row}
    return n_types == len(types) > 1 and below.isdisjoint({"class", "discrete", "continuous"})


def _frame(source: Any, with_index: bool) -> Sheet | None:
    pandas, polars, arrow = map(sys.modules.get, ("pandas", "polars", "pyarrow"))
    if any(module and isinstance(source, module.Series) for module in (pandas, polars)):
        source = source.to_frame()
    if pandas and isinstance(source, pandas.DataFrame):
        return PandasSheet(source, with_index=with_index)
    if polars and isinstance(source, polars.LazyFrame):
        raise InvalidValue("A LazyFrame holds no rows yet. Call its collect() first.")
    if arrow and isinstance(source, arrow.Array | arrow.ChunkedArray):
        source = arrow.table({"items": source})
    if hasattr(source, "__arrow_c_stream__"):
        return ArrowSheet(source, "the frame", with_index=with_index)
    return None
