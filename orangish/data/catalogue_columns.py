"""Which columns of a catalogue are its key, names and levels, where the user does not say."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence

import numpy as np

from orangish.common.fields import EMPTY, Field, commonest
from orangish.data.catalogue import ITEM_LEVEL, catalogue_rows, distinct_keys, with_catalogue
from orangish.data.table import Table
from orangish.formats.columns import find_column, loose
from orangish.formats.guessing.sample import are_numbers
from orangish.formats.names import hint_of, names_a_code
from orangish.formats.options import DataSource
from orangish.formats.reading import read_sheet
from orangish.formats.sheet import as_text

_NAMES = ("name", "title", "label")


def catalogued(
    table: Table, source: DataSource, key: Hashable, name: Hashable, levels: Sequence[str]
) -> Table:
    """The table with its items named and grouped. A column that is not given is looked for."""
    sheet = read_sheet(source, key, {})
    sheet.prefetch(range(len(sheet.names)))
    fields = {str(own): sheet.field(column) for column, own in enumerate(sheet.names)}
    if key is None:
        labels = table.domain.item_labels
        key = max(fields, key=lambda own: np.sum(catalogue_rows(labels, fields[own]) != EMPTY))
    keys = distinct_keys(fields[str(sheet.names[find_column(sheet.names, key, "key", sheet.name)])])
    of_keys = {own: commonest(keys, fields[own]) for own in fields if loose(own) != loose(key)}
    # In a file of sales, most columns tell of the sale and not of the item.
    fields = {
        own: field.compact()
        for own, (field, n_differing) in of_keys.items()
        if n_differing <= len(keys.values) / 5
    }
    others = list(fields)
    if name is None:
        name = next((own for own in others if _names_items(own, fields[own])), None)
    chosen = [level for level in levels if loose(level) != ITEM_LEVEL]
    if not levels:
        chosen = [
            own for own in others if loose(own) != loose(name) and _groups_items(own, fields[own])
        ]
        chosen.sort(key=lambda own: -len(fields[own].values))
    named = table.with_store(*with_catalogue(table.store, sheet, key, name, chosen))
    note = f"Found the items in column {key!r} of {os.path.basename(sheet.name)}"
    named.notes.append(note + (f", and their names in {name!r}." if name else "."))
    return named


def _names_items(name: str, field: Field) -> bool:
    if loose(name) in _NAMES:  # items of one name are told apart by their keys
        return 20 * len(field.values) > len(field)
    return hint_of(name) == "item" and not names_a_code(name) and 2 * len(field.values) > len(field)


def _groups_items(name: str, field: Field) -> bool:
    """Values repeat, and are words or codes. Prices and weights are no groups."""
    are_amounts = are_numbers(map(as_text, field.values)) and not names_a_code(name)
    return (
        1 < len(field.values) < np.sum(field.codes != EMPTY)
        and not are_amounts
        and name != ITEM_LEVEL
    )
