"""Excel workbooks. A sheet is read as the delimited text that Excel would save for it."""

import csv
import io
import re
import zipfile
from typing import Any

from orangish.errors import FormatError, OrangishError
from orangish.extras import require
from orangish.formats import limits
from orangish.formats.files.delimited import Page
from orangish.formats.files.text import File
from orangish.formats.sheet import as_text

_CELL_WITH_CONTENT = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^<>]{0,999}(?<!/)>""")
_MOST_COVER_ROWS = 10


def read_excel(file: File) -> Page:
    calamine = require("python_calamine", "Reading Excel files")
    with file.open() as stream:
        try:
            _check_size(stream, file.name)
            stream.seek(0)
            book = calamine.CalamineWorkbook.from_filelike(stream)
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
                and sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            sheet = _first_with_data(book, names, file.name)
            text = _as_delimited(sheet)
        except (OrangishError, KeyboardInterrupt, MemoryError):
            raise
        except BaseException as error:  # a panic in calamine is no Exception
            raise FormatError(
                f"{file.name} is damaged, has a password or is no Excel workbook "
                f"({error!s:.200}). Save it again as .xlsx."
            ) from None
    notes = [f"Read the sheet {sheet.name!r}, one of {len(names)}."] if len(names) > 1 else []
    return Page(text, file.name, "\t", notes)


def _check_size(stream: io.BufferedReader, name: str) -> None:
    """calamine holds a sheet's whole rectangle, and ends the process if memory runs out."""
    with zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
        limit = limits.unpacked_limit(sum(part.compress_size for part in parts))
        if sum(part.file_size for part in parts) > limit:
            raise FormatError(f"{name} unpacks to over {limit:,} bytes. Save the sheet as CSV.")
        archive.getinfo("xl/workbook.xml")
        for part in parts:
            letters, n_rows = set(), 0
            for cell in _CELL_WITH_CONTENT.finditer(archive.read(part)):
                letters.add(cell[1])
                n_rows = max(n_rows, int(cell[2]))
            n_columns = max(map(_column_number, letters), default=0)
            limits.check_cells(name, n_rows, n_columns, limits.MAX_EXCEL_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


def _first_with_data(book: Any, names: list[str], source: str) -> Any:
    """A few lines in one column are a cover, if a fuller sheet follows."""
    cover = None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > (1 if sheet.width > 1 else _MOST_COVER_ROWS):
            return sheet
        if cover is None and sheet.height:
            cover = sheet
    if cover is None:
        raise FormatError(f"{source} is empty: no visible sheet holds anything.")
    return cover


def _as_delimited(sheet: Any) -> str:
    text = io.StringIO()
    text.write("\n" * sheet.start[0])
    rows = (list(map(as_text, row)) for row in sheet.to_python())
    csv.writer(text, delimiter="\t").writerows(row if any(row) else () for row in rows)
    return text.getvalue()
