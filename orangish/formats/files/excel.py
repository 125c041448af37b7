"""Excel and OpenDocument workbooks. A sheet is read as the delimited text that would be saved."""

import csv
import io
import re
import zipfile
from typing import Any

from orangish.common.wording import listed
from orangish.errors import FormatError, InvalidValue, OrangishError, option
from orangish.extras import require
from orangish.formats import limits
from orangish.formats.columns import find_column
from orangish.formats.files.ods import Merge, measure_ods
from orangish.formats.files.page import Page
from orangish.formats.files.text import File
from orangish.formats.sheet import as_text

_CELL_WITH_CONTENT = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^<>]{0,999}(?<!/)>""")
_MOST_COVER_ROWS = 10
_ZIP_MARK = b"PK"


def read_workbook(file: File, wanted: str | int | None) -> tuple[Page, str]:
    """The sheet that is wanted, or else the first visible one with data; and its name."""
    calamine = require("python_calamine", "Reading spreadsheets")
    with file.open() as stream:
        try:
            ods_merges = _check_size(stream, file.name) if stream.peek(2)[:2] == _ZIP_MARK else None
            stream.seek(0)
            book = calamine.CalamineWorkbook.from_filelike(stream)
            sheets = [
                each
                for each in book.sheets_metadata
                if each.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            visible = [
                each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible
            ]
            names = visible
            if wanted is not None:
                names = [_sheet_named([each.name for each in sheets], wanted, file.name)]
            sheet = _first_with_data(book, names, file.name, ods_merges is None)
            merges = sheet.merged_cell_ranges if ods_merges is None else ods_merges[sheet.name]
            text = _as_delimited(sheet, merges, file.skip)
        except (OrangishError, KeyboardInterrupt, MemoryError):
            raise
        except BaseException as error:  # a panic in calamine is no Exception
            raise FormatError(
                f"{file.name} is damaged, has a password or is no workbook ({error!s:.200}). "
                "Save it again as .xlsx. If it is really text, give it the suffix .csv."
            ) from None
    file.spend(len(text))
    if wanted is None and len(visible) > 1:
        others = listed([name for name in visible if name != sheet.name], 10)
        file.notes.append(
            f"Read the sheet {sheet.name!r}, and not {others}. Choose with " + option("sheet") + "."
        )
    return Page.of_text(text, file, "\t"), sheet.name


def _sheet_named(names: list[str], wanted: str | int, source: str) -> str:
    try:
        return names[find_column(names, wanted, "sheet", source)]
    except InvalidValue:
        raise InvalidValue(
            option("sheet", wanted) + f" is not a sheet of {source}, which has {listed(names, 20)}."
        ) from None


def _check_size(stream: io.BufferedReader, name: str) -> dict[str, list[Merge]] | None:
    """calamine holds a sheet's whole rectangle, and ends the process if memory runs out.

    For an OpenDocument file, the same pass finds the merged cells, which calamine does not give.
    """
    with zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
        n_packed = sum(part.compress_size for part in parts)
        limit = min(limits.unpacked_limit(n_packed), limits.MAX_TEXT_BYTES)
        if sum(part.file_size for part in parts) > limit:
            raise FormatError(f"{name} unpacks to over {limit:,} bytes. Save the sheet as CSV.")
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as content:
                return measure_ods(content, name)
        archive.getinfo("xl/workbook.xml")
        for part in parts:
            letters, n_rows = set(), 0
            for cell in _CELL_WITH_CONTENT.finditer(archive.read(part)):
                letters.add(cell[1])
                n_rows = max(n_rows, int(cell[2]))
            n_columns = max(map(_column_number, letters), default=0)
            limits.check_cells(name, n_rows, n_columns, limits.MAX_EXCEL_CELLS)
    return None


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


def _first_with_data(book: Any, names: list[str], source: str, with_merges: bool) -> Any:
    """A few lines in one column are a cover, if a fuller sheet follows."""
    cover = None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merges)
        if sheet.height > (1 if sheet.width > 1 else _MOST_COVER_ROWS):
            return sheet
        if cover is None and sheet.height:
            cover = sheet
    if cover is None:
        raise FormatError(f"{source} is empty: nothing is in its sheets {listed(names)}.")
    return cover


def _as_delimited(sheet: Any, merges: list[Merge], skip: int) -> str:
    rows = [list(map(as_text, row)) for row in sheet.to_python()]
    top, left = sheet.start
    # pandas makes the spans in .ods files too long, so the lowest go first and none overwrites.
    for (first_row, first_column), (last_row, last_column) in sorted(merges, reverse=True):
        if 0 <= first_row - top < len(rows) and 0 <= first_column - left < sheet.width:
            value = rows[first_row - top][first_column - left]
            columns = slice(first_column - left, last_column - left + 1)
            for row in rows[first_row - top : last_row - top + 1]:
                row[columns] = [cell or value for cell in row[columns]]
    text = io.StringIO()
    text.write("\n" * top)
    lines = (row if any(row) and number >= skip else () for number, row in enumerate(rows, top))
    csv.writer(text, delimiter="\t").writerows(lines)
    return text.getvalue()
