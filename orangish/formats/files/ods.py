"""The size and the merged cells of the sheets in an OpenDocument spreadsheet."""

from functools import partial
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from orangish.formats import limits

Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of two opposite corners

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def measure_ods(content: IO[bytes], source: str) -> dict[str, list[Merge]]:
    """The merged cells by sheet. A sheet with too many cells is refused.

    One element may stand for a million equal rows, so a small file can hold a vast sheet.
    """
    by_sheet: dict[str, list[Merge]] = {}
    merges: list[Merge] = []
    row = column = n_rows = n_columns = 0
    for _, element in iterparse(content):
        number = partial(_number, element)
        kind = element.tag.removeprefix(_TABLE)
        if kind in ("table-cell", "covered-table-cell"):
            last = row + number("rows-spanned") - 1, column + number("columns-spanned") - 1
            if last != (row, column):
                merges.append(((row, column), last))
            column += number("columns-repeated")
            if len(element) or any(name.endswith("value-type") for name in element.attrib):
                n_rows, n_columns = row + 1, max(n_columns, column)
        elif kind == "table-row":
            has_content = n_rows > row
            row, column = row + number("rows-repeated"), 0
            n_rows = row if has_content else n_rows
            limits.check_cells(source, n_rows, n_columns, limits.MAX_EXCEL_CELLS)
            element.clear()
        elif kind == "table":
            by_sheet[element.get(f"{_TABLE}name", "")] = merges
            merges, row, n_rows, n_columns = [], 0, 0, 0
    return by_sheet


def _number(element: Any, name: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{name}", 1)), 1)  # pandas writes spans of 0
