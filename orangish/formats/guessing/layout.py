"""Which layout a file evidently has, for callers that were not told."""

import os
from collections.abc import Hashable, Sequence
from typing import Literal

import attrs

from orangish.formats.files.delimited import Page, TextSheet
from orangish.formats.files.text import File
from orangish.formats.guessing import evidence
from orangish.formats.guessing.headers import header_row, is_data
from orangish.formats.parsed import Columns
from orangish.formats.sheet import Sheet
from orangish.formats.sources import opened

Layout = Literal["baskets", "long", "onehot", "table"]
Path = str | os.PathLike[str]

_BY_SUFFIX: dict[str, Layout] = {
    ".basket": "baskets",
    ".dat": "baskets",
    ".tab": "table",
    ".arff": "table",
}


@attrs.frozen
class LongColumns:
    """A file's column names, and those that evidently hold a basket's key and an item."""

    names: Sequence[Hashable]
    basket: Hashable | None
    item: Hashable | None


def evident_layout(
    path: Path, *, encoding: str | None = None, sep: str | None = None
) -> Layout | None:
    """The layout that a file's suffix, names and first rows show, or None if they leave doubt."""
    if layout := _BY_SUFFIX.get(File(path).suffix):
        return layout
    content = opened(path, encoding, sep)
    if not isinstance(content, Page | Sheet):
        return "table"
    sheet = _with_header(content) if isinstance(content, Page) else content
    names, rows = list(map(str, sheet.names)), sheet.sample()
    lacks_header = isinstance(content, Page) and is_data(names, rows)
    if evidence.is_onehot(names, rows):
        return "onehot"
    if evidence.holds_baskets(names, rows):
        return "baskets"
    if evidence.is_long(names, rows):
        return "long"
    fits = max(map(len, rows), default=0) == len(names) > 2
    if lacks_header or not fits or evidence.could_be_long(names, rows):
        return None
    return None if evidence.could_be_baskets(names, rows) else "table"


def long_columns(path: Path, *, encoding: str | None = None, sep: str | None = None) -> LongColumns:
    """What `read_long` could be given for a file. A format without columns has no names."""
    content = opened(path, encoding, sep, with_index=True)
    names: Sequence[Hashable] = []
    if isinstance(content, Columns):
        names = [column.name for column in content.columns]
    elif isinstance(content, Page | Sheet):
        names = (_with_header(content) if isinstance(content, Page) else content).names
    basket, item = evidence.basket_column(names), evidence.item_column(names)
    return LongColumns(
        names, None if basket is None else names[basket], None if item is None else names[item]
    )


def _with_header(page: Page) -> TextSheet:
    return TextSheet(page, header_row(page.rows, page.lines))
