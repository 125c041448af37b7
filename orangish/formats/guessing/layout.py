"""The rules that make a layout evident. The first that fires decides."""

from __future__ import annotations

from collections.abc import Callable

from orangish.common.flags import are_flags
from orangish.formats.columns import MISSING_WORDS
from orangish.formats.guessing.roles import (
    basket_key,
    grouping_column,
    heads_a_list,
    joined_column,
    numbered_columns,
)
from orangish.formats.guessing.sample import JOINERS, Sample, are_numbered, are_numbers
from orangish.formats.names import (
    column_for,
    known_export,
    may_identify,
    names_a_list,
    names_remarks,
    stem_of,
)
from orangish.formats.numbers import is_number
from orangish.formats.plan import Layout


def evident_layout(sample: Sample) -> Layout | None:
    return next((layout for rule, layout in RULES if rule(sample)), None)


def exported_baskets(sample: Sample) -> bool:
    """A shop's export with all the products of an order in one cell."""
    return bool(known_export(sample.names).get("joiner"))


def flags_in_every_column(sample: Sample) -> bool:
    """Nothing but 0/1, true/false or yes/no, beside columns of keys or remarks."""
    seen: set[str] = set()
    n_columns = 0
    for index in range(len(sample.names)):
        cells = set(sample.column(index)) - MISSING_WORDS
        if not are_flags(cells) and (
            _may_be_key(sample, index) or names_remarks(sample.names[index])
        ):
            continue
        if not are_flags(cells):
            return False
        seen, n_columns = seen | {cell.casefold() for cell in cells}, n_columns + 1
    are_letters = {"x", "y"} <= seen  # both would mean "present"
    return n_columns > 1 and sample.fits and bool(seen) and not are_letters


def counts_beside_basket_key(sample: Sample) -> bool:
    """A row for each order, and mostly columns of counts that are often zero: a pivot table."""
    key = column_for("basket", sample.names)
    if (
        key is None
        or not sample.is_unique(key)
        or not sample.fits
        or column_for("item", sample.names) is not None
    ):
        return False
    columns = (sample.column(index) for index in range(len(sample.names)) if index != key)
    n_counts = sum(
        are_flags(cells)
        or (all(map(str.isdigit, cells)) and len(cells) - cells.count("0") < 0.9 * len(sample.rows))
        for cells in columns
    )
    return n_counts > 1 and 4 * n_counts >= 3 * (len(sample.names) - 1)


def joined_cells(sample: Sample) -> bool:
    """One cell a row lists the items, alone or under a name that says so."""
    index = joined_column(sample)
    if index is None:
        return False
    name = sample.names[index]
    return len(sample.names) == 1 or names_a_list(name) or any(mark in name for mark in JOINERS)


def items_past_the_header(sample: Sample) -> bool:
    """A header such as `TID,Items` or `Products`, above rows that go on with more items."""
    return heads_a_list(sample) and not sample.fits


def named_basket_and_item(sample: Sample) -> bool:
    """One column is named for items, and another for orders or customers, or is a repeated id."""
    if column_for("item", sample.names) is None or sample.names_are_data:
        return False
    is_narrow = len(sample.names) <= 4 and column_for("customer", sample.names) is not None
    return sample.fits and (basket_key(sample) is not None or is_narrow)


def numbered_items(sample: Sample) -> bool:
    """Columns such as `Item1, Item2` or `0, 1`, which baskets of varying size are spread over."""
    columns = numbered_columns(sample.names)
    if not columns:
        return False
    rows = [[cell for cell in row[columns[0] : columns[-1] + 1] if cell] for row in sample.rows]
    items = Sample([], rows)
    signs = [names_a_list(stem_of(sample.names[columns[0]])), items.is_ragged, items.wanders]
    return items.seldom_repeats and sum(signs) >= 2 and not are_flags(items.places)


def first_line_is_a_basket(sample: Sample) -> bool:
    """With no header, rows have no gaps and their texts turn up in any column."""
    every = Sample([], [sample.names, *sample.rows])
    if not sample.rows or sum("" in row for row in sample.rows) > len(sample.rows) / 10:
        return False
    n_longer = sum(len(row) > len(sample.names) for row in sample.rows)
    if (
        n_longer > max(1, len(sample.rows) / 10)
        and every.is_ragged
        and not are_numbers(sample.column(0))
    ):
        return True
    recurs = 2 * sum(name in sample.places for name in sample.names) >= len(sample.names)
    if not (recurs or all(map(is_number, sample.names))) or are_numbered(sample.names):
        return False
    is_moving = every.wanders and not are_numbers(sample.places)
    return every.seldom_repeats and (every.is_ragged or is_moving)


def columns_of_their_own(sample: Sample) -> bool:
    """A header above several columns that keep to their own values, none of which groups lines."""
    has_header = sample.fits and not sample.names_are_data and not all(map(is_number, sample.names))
    if not has_header or len(sample.names) < 3 or not sample.rows:
        return False
    if len(sample.names) <= 4 and column_for("item", sample.names) is not None:
        return False
    return grouping_column(sample) is None and not _shares_texts(sample)


RULES: tuple[tuple[Callable[[Sample], bool], Layout], ...] = (
    (exported_baskets, "baskets"),
    (flags_in_every_column, "onehot"),
    (counts_beside_basket_key, "onehot"),
    (joined_cells, "baskets"),
    (items_past_the_header, "baskets"),
    (named_basket_and_item, "long"),
    (numbered_items, "baskets"),
    (first_line_is_a_basket, "baskets"),
    (columns_of_their_own, "table"),
)


def _may_be_key(sample: Sample, index: int) -> bool:
    is_named = index == 0 or may_identify(sample.names, index)
    return is_named and len(set(sample.column(index))) >= len(sample.rows) - 1


def _shares_texts(sample: Sample) -> bool:
    """Whether rows could be baskets: most texts stand in several columns, but once in a row."""
    first = Sample(
        [], [[cell if not is_number(cell) else "" for cell in row[:20]] for row in sample.rows]
    )
    n_shared = sum(len(columns) > 1 for columns in first.places.values())
    return first.seldom_repeats and n_shared > len(first.places) / 2
