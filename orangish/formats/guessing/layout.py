"""The rules that make a layout evident. The first that fires decides."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain, pairwise

from orangish.common.fields import field_of
from orangish.common.flags import are_flags
from orangish.formats.columns import MISSING_WORDS
from orangish.formats.guessing.joined import joined_column, mixing_columns, pieces_mix
from orangish.formats.guessing.profile import Profile
from orangish.formats.guessing.roles import heads_a_list, numbered_columns, starts_with_keys
from orangish.formats.guessing.sample import JOINERS, Sample, are_numbered, are_numbers
from orangish.formats.names import (
    column_for,
    hint_of,
    known_export,
    may_identify,
    names_a_code,
    names_a_list,
    names_remarks,
    stem_of,
)
from orangish.formats.numbers import is_number
from orangish.formats.plan import Layout

_WIDEST_EXPORT = 150  # Shopify's has about 80 columns


def evident_layout(sample: Sample) -> Layout | None:
    return next((layout for rule, layout in RULES if rule(sample)), None)


def exported_baskets(sample: Sample) -> bool:
    """A shop's export with all the products of an order in one cell."""
    return bool(known_export(sample.names).get("joiner"))


def exported_lines(sample: Sample) -> bool:
    """A shop's export with a line for each purchase."""
    return bool(known_export(sample.names))


def flags_in_every_column(sample: Sample) -> bool:
    """Nothing but 0/1, true/false or yes/no, beside keys, dates, customers or remarks."""
    seen: set[str] = set()
    n_columns = 0
    for index in range(len(sample.names)):
        cells = set(sample.column(index)) - MISSING_WORDS
        if not are_flags(cells) and (_may_be_key(sample, index) or _is_context(sample, index)):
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
    columns = [
        sample.column(i)
        for i in range(len(sample.names))
        if i != key and not _is_context(sample, i)
    ]
    n_counts = sum(
        are_flags(cells)
        or (all(map(str.isdigit, cells)) and len(cells) - cells.count("0") < 0.9 * len(sample.rows))
        for cells in columns
    )
    return n_counts > 1 and 4 * n_counts >= 3 * len(columns)


def joined_cells(sample: Sample) -> bool:
    """One cell a row lists the items, alone, under a name that says so, or evidently."""
    index = joined_column(sample)
    if index is None:
        return False
    name = sample.names[index]
    if len(sample.names) == 1 or names_a_list(name) or any(mark in name for mark in JOINERS):
        return True
    return pieces_mix(sample.column(index), str(sample.joiner(index)))


def items_past_the_header(sample: Sample) -> bool:
    """A header such as `TID,Items` or `Products`, above rows that go on with more items."""
    return heads_a_list(sample) and not sample.fits


def grouped_purchases(sample: Sample) -> bool:
    """One column groups the lines into baskets, and another varies within them and recurs."""
    if not single_purchases(sample) or sample.purchases.baskets.mean_size < 1.1:
        return False
    item = sample.purchases.item
    return item is not None and (
        sample.purchases.has_named_key or item.name.index not in mixing_columns(sample)
    )


def single_purchases(sample: Sample) -> bool:
    """The same, if no two lines of the sample are of one basket but the names are plain."""
    return _may_be_lines(sample) and sample.purchases.is_evident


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


def keys_before_items(sample: Sample) -> bool:
    """With no header, each line has a key such as `T1` and then a varying number of items."""
    every = Sample([], [sample.names, *sample.rows])
    has_gaps = any("" in row for row in every.rows)
    return (
        (every.is_ragged or every.wanders)
        and not has_gaps
        and starts_with_keys(every)
        and not are_flags(chain(*(row[1:] for row in every.rows)))
        and every.seldom_repeats
    )


def columns_of_their_own(sample: Sample) -> bool:
    """A header above several columns that keep to their own values, none of which groups lines."""
    has_header = sample.fits and not sample.names_are_data and not all(map(is_number, sample.names))
    if not has_header or len(sample.names) < 3 or not sample.rows:
        return False
    if len(sample.names) <= 4 and column_for("item", sample.names) is not None:
        return False
    if _has_grouping_column(sample) or _is_sorted_by_item(sample):
        return False
    if _shares_texts(sample) or mixing_columns(sample):
        return False
    return not (_may_be_lines(sample) and sample.purchases.is_likely)


RULES: tuple[tuple[Callable[[Sample], bool], Layout], ...] = (
    (exported_baskets, "baskets"),
    (exported_lines, "long"),
    (flags_in_every_column, "onehot"),
    (counts_beside_basket_key, "onehot"),
    (grouped_purchases, "long"),
    (joined_cells, "baskets"),
    (items_past_the_header, "baskets"),
    (single_purchases, "long"),
    (numbered_items, "baskets"),
    (first_line_is_a_basket, "baskets"),
    (keys_before_items, "baskets"),
    (columns_of_their_own, "table"),
)


def _may_be_key(sample: Sample, index: int) -> bool:
    is_named = index == 0 or may_identify(sample.names, index)
    return is_named and len(set(sample.column(index))) >= len(sample.rows) - 1


def _is_context(sample: Sample, index: int) -> bool:
    name = sample.names[index]
    if names_remarks(name) or hint_of(name) == "customer":
        return True
    if hint_of(name) == "place":  # with no order beside it, a country is an attribute
        return column_for("basket", sample.names) is not None
    return Profile.of(index, name, field_of(sample.column(index)[:20])).is_time


def _may_be_lines(sample: Sample) -> bool:
    names = sample.names
    is_narrow = len(names) <= _WIDEST_EXPORT or column_for("item", names) is not None
    return len(names) > 1 and is_narrow and sample.fits and not sample.names_are_data


def _has_grouping_column(sample: Sample) -> bool:
    """Whether a column of codes could be the key of purchase lines, whatever the others hold.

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
            return True
    return False


def _is_sorted_by_item(sample: Sample) -> bool:
    """Lines in the order of their products show so few at first that no basket shows."""
    item = column_for("item", sample.names)
    if item is None or column_for("basket", sample.names) is None:
        return False
    cells = sample.column(item)
    n_runs = 1 + sum(one != other for one, other in pairwise(cells))
    return n_runs == len(set(cells)) < len(cells) / 20


def _shares_texts(sample: Sample) -> bool:
    """Whether rows could be baskets: most texts stand in several columns, but once in a row."""
    first = Sample(
        [], [[cell if not is_number(cell) else "" for cell in row[:20]] for row in sample.rows]
    )
    n_shared = sum(len(columns) > 1 for columns in first.places.values())
    return first.seldom_repeats and n_shared > len(first.places) / 2
