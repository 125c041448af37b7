"""Exports of a table of results to CSV, Excel or Parquet, in which text stays text."""

import io
import math
import os
import re
import tempfile
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from orangish.common.writing import FilePath, as_path, is_stream, replacing
from orangish.errors import InvalidValue
from orangish.extras import require

ArrayColumns = Mapping[str, NDArray[Any]]  # numbers, or text with the dtype `object`

_CHUNK = 1 << 14
_EXCEL_ROWS = 1_048_576
_EXCEL_CHARACTERS = 32_767
# A spreadsheet that expects another separator starts cells inside quoted text.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@])")


_PLAIN = re.compile(r"\w[\w =]*")  # a heading that needs no quotes


def export(columns: ArrayColumns, target: FilePath | TextIO, title: str) -> None:
    """Write a table in the format that the file's name ends in, or as CSV to a text stream."""
    if is_stream(target):
        write_csv(columns, target)
        return
    path = as_path(target)
    suffix = path.suffix.lower()
    if suffix == ".csv":
        write_csv(columns, path)
    elif suffix == ".xlsx":
        write_excel({title: columns}, path)
    elif suffix == ".parquet":
        pa, pq = (require(name, "Writing Parquet") for name in ("pyarrow", "pyarrow.parquet"))
        with replacing(path) as file:
            pq.write_table(pa.table(dict(columns)), file)
    else:
        kinds = ".parquet, .csv or .xlsx" + (", or .pmml" if title == "rules" else "")
        raise InvalidValue(f"Cannot write {path}: its name must end in {kinds}.")


def write_csv(columns: ArrayColumns, target: FilePath | TextIO) -> None:
    """Write to a text stream, or to a file with the byte order mark by which Excel knows UTF-8."""
    if isinstance(target, str | os.PathLike):
        with replacing(target) as file:
            text = io.TextIOWrapper(file, "utf-8-sig", newline="")
            write_csv(columns, text)
            text.detach()
        return
    target.write(
        ",".join(name if _PLAIN.fullmatch(name) else _quoted(name) for name in columns) + "\n"
    )
    for chunk in _chunks(columns):
        lines = map(",".join, zip(*map(_csv_cells, chunk), strict=True))
        target.write("\n".join(lines) + "\n")


def write_excel(sheets: Mapping[str, ArrayColumns], path: FilePath) -> None:
    """Write sheets with a fixed, filterable header. What Excel cannot hold is an error."""
    xlsxwriter = require("xlsxwriter", "Writing Excel files")
    for columns in sheets.values():
        _check_excel_limits(columns)
    packed = io.BytesIO()
    # XlsxWriter removes its working files only if it succeeds, so they get a folder of their own.
    with replacing(path) as file, tempfile.TemporaryDirectory(prefix="orangish-") as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        try:
            for name, columns in sheets.items():
                _fill_sheet(book.add_worksheet(name), columns, book.add_format({"bold": True}))
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # closes the unfinished archive
            raise error.args[0] from None  # the OSError, which `replacing` reports
        except xlsxwriter.exceptions.FileSizeError:
            raise InvalidValue(f"Cannot write {path}: it is too large. Save as .csv.") from None
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):  # closing fails again on a full disk
                    sheet.row_data_fh.close()
        file.write(packed.getvalue())


def _fill_sheet(sheet: Any, columns: ArrayColumns, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, _length(columns), len(columns) - 1)
    for place, (name, values) in enumerate(columns.items()):
        sheet.write_string(0, place, name, bold)
        sheet.set_column(place, place, 40 if values.dtype == object else 16)
    for row, cells in enumerate(_rows(columns), start=1):
        for place, cell in enumerate(cells):
            _write_cell(sheet, row, place, cell)


def _length(columns: ArrayColumns) -> int:
    return len(next(iter(columns.values())))


def _chunks(columns: ArrayColumns) -> Iterator[list[NDArray[Any]]]:
    for start in range(0, _length(columns), _CHUNK):
        yield [values[start : start + _CHUNK] for values in columns.values()]


def _rows(columns: ArrayColumns) -> Iterator[tuple[Any, ...]]:
    for chunk in _chunks(columns):
        yield from zip(*(values.tolist() for values in chunk), strict=True)


def _quoted(text: str) -> str:
    return '"' + _FORMULA.sub(r"\1'", text).replace('"', '""') + '"'


def _csv_cells(values: NDArray[Any]) -> Iterable[str]:
    """Text in quotes, and numbers bare. Values repeat, so each is written out only once."""
    if values.dtype == object:
        quoted = {text: _quoted(text) for text in set(values)}
        return map(quoted.__getitem__, values)
    distinct, which = np.unique(values + 0, return_inverse=True)  # adding 0 turns -0.0 into 0.0
    texts = ['""' if math.isnan(number) else repr(number) for number in distinct.tolist()]
    if '""' in texts and all(text.endswith((".0", '""')) for text in texts):  # counts with gaps
        texts = [text.removesuffix(".0") for text in texts]
    return map(texts.__getitem__, which.tolist())


def _check_excel_limits(columns: ArrayColumns) -> None:
    if _length(columns) >= _EXCEL_ROWS:
        raise InvalidValue(
            f"An Excel sheet holds {_EXCEL_ROWS - 1:,} rows below its header, not "
            f"{_length(columns):,}. Save as .csv, or keep only the best."
        )
    for name, values in columns.items():
        texts = set(values) if values.dtype == object else ()
        longest = max(
            (len(text.encode("utf-16-le", "surrogatepass")) // 2 for text in texts), default=0
        )
        if longest > _EXCEL_CHARACTERS:
            raise InvalidValue(
                f"An Excel cell holds {_EXCEL_CHARACTERS:,} characters, but the column {name!r} "
                f"needs {longest:,}. Save as .csv."
            )


def _write_cell(sheet: Any, row: int, place: int, cell: str | float) -> None:
    if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
        sheet.write_rich_string(row, place, cell[0], cell[1], cell[2:])  # else taken for markup
    elif isinstance(cell, str) or math.isinf(cell):
        sheet.write_string(row, place, str(cell))
    elif not math.isnan(cell):
        sheet.write_number(row, place, cell)
