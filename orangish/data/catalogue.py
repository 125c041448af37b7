"""Names and groups for items, from a catalogue; and baskets at the level of those groups."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import compress, permutations

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import (
    EMPTY,
    Codes,
    Field,
    commonest,
    field_of,
    joined_fields,
    spread,
    take,
)
from orangish.common.wording import counted, listed, numbered_repeats, suggestion
from orangish.data.matching import refuse_degrees
from orangish.data.store import Store
from orangish.engine.lists import ItemLists
from orangish.errors import InvalidValue, option
from orangish.formats.columns import MISSING_WORDS, find_column, find_columns
from orangish.formats.files.scanner import clean
from orangish.formats.mentions import AS_ONEHOT
from orangish.formats.sheet import Sheet, as_text
from orangish.items.column_vocabulary import position_named
from orangish.items.vocabulary import Vocabulary, cell_label

ITEM_LEVEL = "item"

_WHOLE = re.compile(r"\d+(\.0+)?")


def catalogue_rows(labels: Sequence[Hashable], keys: Field) -> Codes:
    """For each label, the code of the key that it matches, or EMPTY.

    The number 7 matches "7" and "007", since reading a code as a number loses its zeros. The texts
    "7" and "007" stay apart.
    """
    by_text = {_key_text(key): code for code, key in enumerate(keys.values)}
    alike = defaultdict(list)
    for code, key in enumerate(keys.values):
        alike[_key_text(key).lstrip("0")].append(code)

    def match(label: Hashable) -> int:
        text = _key_text(label)
        if text in by_text or not text.isdigit():
            return by_text.get(text, EMPTY)
        codes = alike.get(text.lstrip("0"), [])
        is_clear = len(codes) == 1 and not (
            isinstance(label, str) and isinstance(keys.values[codes[0]], str)
        )
        return codes[0] if is_clear else EMPTY

    return np.array([match(label) for label in labels], np.int32)


def _key_text(key: Hashable) -> str:
    text = clean(as_text(key))
    return text.partition(".")[0] if _WHOLE.fullmatch(text) else text


def with_catalogue(
    store: Store, sheet: Sheet, key: Hashable, name: Hashable, levels: Sequence[Hashable]
) -> tuple[Store, list[str]]:
    """The baskets with their items named and grouped, and notes."""
    _check_has_baskets(store, "A catalogue")
    vocabulary = store.baskets.vocabulary
    key_column = find_column(sheet.names, key, "key", sheet.name)
    name_column = find_columns(sheet.names, name, "name", sheet.name)
    level_columns = find_columns(sheet.names, list(levels), "levels", sheet.name)
    sheet.prefetch([key_column, *name_column, *level_columns])
    lines, notes = distinct_keys(sheet.field(key_column)), list(sheet.notes)
    keys = Field(np.arange(len(lines.values), dtype=np.int32), lines.values)
    rows = catalogue_rows(vocabulary.labels, keys)
    unlisted = list(compress(vocabulary.labels, rows == EMPTY))
    if unlisted and len(unlisted) == len(vocabulary):
        raise InvalidValue(
            f"No key in column {sheet.names[key_column]!r} of {sheet.name} is an item of the data. "
            f"From {sheet.place(0)} the keys are {listed(keys.values)}, and the items are "
            f"{listed(unlisted)}. Name the column that holds the items as " + option("key") + "."
        )

    # Items that match one key, such as 7 and "7", are one item.
    merged = field_of(np.where(rows == EMPTY, -2 - np.arange(len(rows)), rows).tolist())
    firsts = np.unique(merged.codes, return_index=True)[1]
    rows, labels = rows[firsts], take(vocabulary.labels, firsts.astype(np.int32))

    def of_keys(column: int) -> Field:
        """A file of sales has many lines for each key, and they need not agree."""
        usual, n_differing = commonest(lines, _texts(sheet, column))
        if n_differing:
            notes.append(
                f"Took the commonest {sheet.names[column]!r} of {counted(n_differing, 'key')} "
                f"whose lines in {sheet.name} differ in it."
            )
        return usual

    def of_items(field: Field) -> Field:
        return Field(spread(field.codes, rows, EMPTY), field.values).compact()

    if name_column:
        names = of_items(_distinct_names(of_keys(name_column[0]), keys, unlisted))
        labels = [own if new is None else new for own, new in zip(labels, names.cells, strict=True)]
        if len(set(labels)) < len(labels):  # a name can look like another with its key
            labels = list(numbered_repeats(list(map(as_text, labels))))
    groups = {str(sheet.names[column]): of_items(of_keys(column)) for column in level_columns}
    if ITEM_LEVEL in groups:
        raise InvalidValue(
            f"{ITEM_LEVEL!r} is the level of the items themselves. Rename that column."
        )
    groups = {level: field.take(firsts) for level, field in vocabulary.groups.items()} | groups
    renamed = dict(zip(vocabulary.labels, take(labels, merged.codes), strict=True))
    codes = vocabulary.label_of_code or {as_text(key): key for key in renamed if name_column}
    codes = {code: renamed[label] for code, label in codes.items() if label in renamed}
    named = attrs.evolve(vocabulary, labels=labels, groups=groups, label_of_code=codes)
    baskets = attrs.evolve(store.baskets, vocabulary=named)
    if len(named) < len(vocabulary):
        amounts = {**baskets.entry_columns, "quantity": np.asarray(store.quantities)}
        baskets = attrs.evolve(baskets, entry_columns=amounts).recoded(merged.codes, named)
    if unlisted:
        notes.append(f"{sheet.name} lacks {counted(len(unlisted), 'item')}: {listed(unlisted)}.")
    return store.with_baskets(baskets), notes


def _texts(sheet: Sheet, column: int) -> Field:
    """A column of names or groups, in which a word for "missing" is none."""
    return sheet.field(column).mapped(
        lambda cell: (
            None if cell in MISSING_WORDS else clean(cell) if isinstance(cell, str) else cell
        )
    )


def distinct_keys(keys: Field) -> Field:
    """The keys, with those that are one code, such as 7 and "7.0", under their first spelling."""
    first: dict[str, Hashable] = {}
    return keys.mapped(lambda key: first.setdefault(_key_text(key), key))


def _distinct_names(names: Field, keys: Field, unlisted: Sequence[Hashable]) -> Field:
    """The whole catalogue decides which names need their keys, so all data gets the same labels."""
    pairs = list(zip(names.cells, keys.cells, strict=True))
    uses = Counter(as_text(key if name is None else name) for name, key in pairs if key is not None)
    uses.update(map(as_text, unlisted))
    return field_of(
        f"{name} ({as_text(key)})" if name is not None and uses[as_text(name)] > 1 else name
        for name, key in pairs
    )


def at_levels(store: Store, levels: Sequence[Hashable]) -> tuple[Store, list[str]]:
    """The baskets with each item in the place of its groups at these levels, and notes."""
    _check_has_baskets(store, "A level")
    refuse_degrees(store.baskets.vocabulary, store)
    own = store.baskets.vocabulary
    fields = dict(level_named(own, level) for level in levels)
    if not fields:
        raise InvalidValue("Name a level, or a list of levels.")
    if list(fields) == [ITEM_LEVEL]:
        return store.copy(), []
    notes = [
        f"At the level {level!r}, left out {counted(n_lost, 'item')} with no group."
        for level, field in fields.items()
        if (n_lost := int(np.count_nonzero(field.codes == EMPTY)))
    ]
    if len(fields) > 1:
        fields = {
            level: field if level == ITEM_LEVEL else field.mapped(partial(cell_label, level))
            for level, field in fields.items()
        }
    joined = joined_fields(sorted(fields.values(), key=lambda field: -len(field.values)))
    new_items = joined.codes.reshape(len(fields), len(own)).T
    implied = _implied(new_items, len(joined.values)) if len(fields) > 1 else None
    counted_once = {**store.baskets.entry_columns, "quantity": np.asarray(store.quantities)}
    baskets = attrs.evolve(store.baskets, entry_columns=counted_once, is_onehot=False)
    grouped = baskets.recoded(new_items, Vocabulary(joined.values, implied=implied))
    return store.with_baskets(grouped), notes


def level_named(vocabulary: Vocabulary, level: Hashable) -> tuple[str, Field]:
    items = Field(np.arange(len(vocabulary), dtype=np.int32), vocabulary.labels)
    known = {ITEM_LEVEL: items, **vocabulary.groups}
    place = position_named(list(known), level)
    if place is None:
        remedy = f"Its levels are {listed(list(known), 20)}."
        if not vocabulary.groups:
            remedy = (
                "Levels come from "
                + option("catalogue", text="with_items(catalogue, key, levels=[...])")
                + "."
            )
        raise InvalidValue(f"The table has no level {level!r}.{suggestion(level, known)} " + remedy)
    return list(known.items())[place]


def _implied(new_items: NDArray[np.int32], n_new: int) -> ItemLists:
    """For each item or group, the groups that hold all of its members.

    Of two with the same members, the one of the finer level, which comes first, implies the other.
    """
    n_members = np.bincount(new_items[new_items != EMPTY], minlength=n_new)
    n_shared = Counter(
        pair for own in new_items.tolist() for pair in permutations(set(own) - {EMPTY}, 2)
    )
    lists: list[list[int]] = [[] for _ in range(n_new)]
    for (part, whole), count in sorted(n_shared.items()):
        if count == n_members[part] and (count < n_members[whole] or part < whole):
            lists[part].append(whole)
    return ItemLists.of(lists)


def _check_has_baskets(store: Store, asker: str) -> None:
    if store.domain.variables:
        raise InvalidValue(
            f"{asker} is for baskets, and this table has columns. If each column is an item, "
            "read it with " + AS_ONEHOT + "."
        )
