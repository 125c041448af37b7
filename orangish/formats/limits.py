"""The sizes past which input is refused, before it can exhaust memory."""

from orangish.errors import FormatError
from orangish.formats.mentions import AS_LONG

MAX_TEXT_BYTES = 2_000_000_000  # in the formats that are held in memory whole
MAX_LINE_BYTES = 1_000_000_000
MAX_COUNT = 500_000_000
MAX_COLUMNS = 20_000_000
MAX_CELLS = 250_000_000
MAX_EXCEL_CELLS = 50_000_000
MAX_EXPANSION = 250
FREE_EXPANSION_BYTES = 100_000_000


def unpacked_limit(packed_bytes: int) -> int:
    """The most bytes that a compressed file of this size may hold."""
    return max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes)


def check_count(name: str, count: int, noun: str, limit: int = MAX_COUNT) -> None:
    if count > limit:
        raise FormatError(
            f"{name} has {count:,} {noun}, and the limit is {limit:,}. Read a part of it."
        )


def check_cells(name: str, n_rows: int, n_columns: int, limit: int = MAX_CELLS) -> None:
    """Refuse a table that is too large to hold cell by cell."""
    if n_rows * n_columns > limit:
        raise FormatError(
            f"{name} has {n_rows:,} rows of {n_columns:,} columns, and the limit is "
            f"{limit:,} cells. Leave out rows or columns, or save it with one line per item "
            "and read it with " + AS_LONG + "."
        )
