"""Files, frames and lists to columns or baskets. Knows nothing of `Table`."""

from orangish.formats.guessing.layout import LongColumns, evident_layout, long_columns
from orangish.formats.reading import read_baskets, read_long, read_onehot, read_table

__all__ = [
    "LongColumns",
    "evident_layout",
    "long_columns",
    "read_baskets",
    "read_long",
    "read_onehot",
    "read_table",
]
