"""Which columns hold the key, the items and the context."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Any

from orangish.common.flags import ABSENT_WORDS, are_flags
from orangish.formats.files.delimited import Page
from orangish.formats.guessing.sample import JOINERS, Sample, are_numbered, are_numbers
from orangish.formats.names import (
    column_for,
    known_export,
    may_identify,
    names_a_code,
    names_a_list,
    role_of,
    stem_of,
    words,
)
from orangish.formats.numbers import NO_NUMBER, is_number, parse_numbers

_WIDEST_EXPORT = 100  # Shopify's has about 80 columns


def basket_key(sample: Sample) -> int | None:
    """The column that is named for baskets, or a plain `id` whose values repeat."""
    named = column_for("basket", sample.names)
    ids = (index for index, name in enumerate(sample.names) if words(name) == ["id"])
    return (
        next((index for index in ids if not sample.is_unique(index)), None)
        if named is None
        else named
    )


def grouping_column(sample: Sample) -> int | None:
    """A column of codes that looks like the key of purchase lines, whatever its name.

    Its values repeat on neighbouring lines. Or, in a narrow file whose lines may be in any order,
    they are many and none is an amount.
    """
    for index in range(min(len(sample.names), 20) if len(sample.names) <= _WIDEST_EXPORT else 0):
        cells = sample.column(index)
        n_distinct = len(set(cells))
        n_repeats = len(cells) - n_distinct
        are_codes = all(
            re.search(r"\d", cell) and not re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in cells
        )
        if not are_codes or n_distinct <= max(2, len(cells) / 30) or n_repeats <= len(cells) / 10:
            continue
        n_neighbours = sum(one == other for one, other in pairwise(cells))
        is_narrow = len(sample.names) <= 4 and (
            names_a_code(sample.names[index]) or not are_numbers(cells)
        )
        if n_neighbours >= 0.8 * n_repeats or (is_narrow and n_distinct > 9):
            return index
    return None


def joined_column(sample: Sample) -> int | None:
    """The column with a whole basket in each cell, alone or beside the baskets' keys."""
    names = sample.names
    if not sample.fits or len(names) == 1:
        return 0 if sample.fits and sample.joiner(0) else None
    index = column_for("item", names)
    index = 1 if index is None and len(names) == 2 else index
    if index is None or not (joiner := sample.joiner(index)):
        return None
    cells = sample.column(index)
    if sum(joiner in cell for cell in cells) <= 0.4 * len(cells) or are_numbers(cells):
        return None
    key = column_for("basket", names)
    if key is None and index == 0:  # only a plural says that the cells are lists
        return index if words(names[0])[-1].endswith("s") else None
    key = key or int(index == 0)
    are_keys = len(sample.rows) > 2 or names_a_list(names[index]) or are_numbers(sample.column(key))
    return index if sample.is_unique(key) and are_keys else None


def heads_a_list(sample: Sample) -> bool:
    """Whether the names are like `Items` or `TID,Items`, with a row for each key."""
    names = sample.names
    return names_a_list(names[-1]) and (
        len(names) == 1 or (len(names) == 2 and sample.is_unique(0))
    )


def numbered_columns(names: Sequence[str]) -> list[int]:
    """The columns named like `Item1, Item2`; or all but a key, if they count up like `0, 1`."""
    named = [index for index, name in enumerate(names) if names_a_list(stem_of(name))]
    if len(named) > 1 or len(named) == len(names):
        return named
    start = int(may_identify(names, 0) or role_of(names[0]) == "basket")
    return list(range(start, len(names))) if are_numbered(names[start:]) else []


def is_header_of_baskets(sample: Sample, page: Page) -> bool:
    """A line above baskets is a basket too, unless it has the form of a header and no item."""
    names, joined, numbered = sample.names, joined_column(sample), numbered_columns(sample.names)
    if known_export(names):
        return True
    if joined is not None:
        own = [names[joined]]
        has_form = not any(mark in own[0] for mark in JOINERS)
    elif numbered:
        own = [names[index] for index in numbered]
        # Items may themselves be named 0, 1, 2 or item1, item2.
        texts = {cell for row in sample.rows[:30] for cell in row[numbered[0] :]}
        is_like_items = stem_of(own[0]) in map(stem_of, texts)
        is_pandas = own[0] == "0" and sample.fits
        has_form = not is_like_items or is_pandas or (are_numbered(own) and not own[0].isdigit())
        return numbered[0] > 0 or (has_form and sample.places.keys().isdisjoint(own))
    else:
        own, has_form = names[-1:], heads_a_list(sample)
    return has_form and not _is_an_item(own[0], page)


def _is_an_item(name: str, page: Page) -> bool:
    """Whether the text stands alone between separators more than once, anywhere in the page."""
    if page.text.count(name) < 2:
        return False
    edge = r"""[\t\r\n,;|"'\[\]]"""
    alone = re.finditer(rf"(?:^|{edge}) ?{re.escape(name)}(?= ?(?:{edge}|$))", page.text)
    return len(list(islice(alone, 2))) > 1


def roles_in_baskets(sample: Sample, is_text: bool, list_column: int | None) -> dict[str, Any]:
    """The key, the columns of items (None for all the others), and what joins items in a cell."""
    names, export = sample.names, known_export(sample.names)
    numbered = numbered_columns(names)
    joined = export["item"] if export.get("joiner") else None if numbered else joined_column(sample)
    items = numbered or None
    if (single := joined if list_column is None else list_column) is not None:
        items = [single]
    others = [index for index in range(len(names)) if items is None or index not in items]
    keys = [
        index for index in others if may_identify(names, index) or role_of(names[index]) == "basket"
    ]
    if items is not None or (is_text and len(names) == 2 and heads_a_list(sample)):
        keys += others[:1]
    key = next((index for index in keys if sample.is_unique(index) and len(names) > 1), None)
    joiner = export.get("joiner") or (
        joined is not None and list_column is None and sample.joiner(joined)
    )
    if (
        items is not None
        and items[-1] == len(names) - 1
        and not sample.fits
        and not joiner
        and list_column is None
        and len(others) == (key is not None)
    ):
        items = None  # the rows go on past the last name
    return {"basket": key, "item": items, "joiner": joiner}


def roles_in_onehot(sample: Sample, has_index: bool) -> dict[str, Any]:
    """The columns that identify rows, and a few that hold nothing but other text, are no items."""
    names = sample.names
    keys = [
        index
        for index in range(len(names))
        if (
            may_identify(names, index)
            or (index == 0 and not has_index and not are_flags(set(sample.column(0)) - NO_NUMBER))
        )
        and sample.is_unique(index)
    ]
    others = [index for index in range(len(names)) if index not in keys]
    texts = [index for index in others if _is_other_text(sample.column(index))]
    # Numbers that fill nearly every cell are a table's attributes, and the reader will say so.
    n_present = sum(
        not cell.startswith("0") and cell.casefold() not in ABSENT_WORDS
        for index in (others if texts else ())
        if index not in texts
        for cell in sample.column(index)
    )
    if 2 * len(texts) >= len(others) or n_present > 0.8 * len(sample.rows) * (
        len(others) - len(texts)
    ):
        texts = []
    return {"basket": keys[0] if keys else None, "keep": keys[1:] + texts}


def _is_other_text(cells: list[str]) -> bool:
    known = set(cells) - NO_NUMBER
    return bool(known) and not any(is_number(cell) or are_flags([cell]) for cell in known)


def time_columns(names: Sequence[str]) -> list[int]:
    """The column that is named for the date, with the time of day if that stands apart."""
    date = column_for("time", names)
    clocks = [index for index, name in enumerate(names) if words(name) == ["time"]]
    if date is None:
        return []
    return [date, *clocks[:1]] if words(names[date])[-1] == "date" else [date]


def is_line_total(sample: Sample, price: int, item: int, quantity: int) -> bool:
    """A column that is named for prices holds totals if two of an item cost twice what one does."""
    rows = [row for row in sample.rows if len(row) > max(price, item, quantity)]
    prices, counts = (
        parse_numbers([row[index] for row in rows]).values for index in (price, quantity)
    )
    lines = list(zip((row[item] for row in rows), prices.tolist(), counts.tolist(), strict=True))
    singles = {(label, round(paid, 2)) for label, paid, count in lines if count == 1}
    several = [line for line in lines if line[2] > 1]
    n_totals = sum((label, round(paid / count, 2)) in singles for label, paid, count in several)
    return n_totals > sum((label, round(paid, 2)) in singles for label, paid, _ in several)
