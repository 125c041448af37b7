"""Which columns hold the key, the items and the context, where each line is a whole row."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from orangish.common.fields import field_of
from orangish.common.flags import ABSENT_WORDS, are_flags
from orangish.formats.files.page import Page
from orangish.formats.guessing import context
from orangish.formats.guessing.joined import joined_column, joins_items
from orangish.formats.guessing.profile import Groups, Profile
from orangish.formats.guessing.sample import JOINERS, Sample, are_numbered
from orangish.formats.names import (
    column_for,
    hint_of,
    known_export,
    may_identify,
    names_a_list,
    role_of,
    stem_of,
    words,
)
from orangish.formats.numbers import NO_NUMBER, is_number
from orangish.formats.plan import as_columns
from orangish.formats.sheet import Sheet

Taken = Mapping[str, Any]  # the positions of the columns in each role that is settled

_MOST_TITLE_LINES = 3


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
    edge, own = rb"""[\t\r\n,;|"'\[\]]""", name.encode()
    alone = re.compile(rb"(?:^|%b) ?%b(?= ?(?:%b|$))" % (edge, re.escape(own), edge))
    found = (alone.finditer(block.text) for block in page.blocks() if own in block.text)
    return len(list(islice(chain.from_iterable(found), 2))) > 1


def titles_above_baskets(page: Page) -> int:
    """A title is alone in its line and no item. It has more words than items, or a gap below."""
    rows = page.rows
    for n_titles in range(min(_MOST_TITLE_LINES, len(rows) - 3), 0, -1):
        titles, items = rows[:n_titles], list(filter(None, chain(*rows[n_titles:])))
        if any(len(row) > 1 for row in titles) or len(set(items)) > len(items) / 2:
            continue
        gaps = np.diff(page.lines[n_titles - 1 :]) > 1
        is_long = max(len(row[0].split()) for row in titles) > 1 + max(
            len(each.split()) for each in set(items)
        )
        is_above_codes = all(map(str.isdigit, items)) and not any(
            row[0].isdigit() for row in titles
        )
        if (is_long or is_above_codes or (gaps[0] and not gaps[1:].any())) and not any(
            _is_an_item(row[0], page) for row in titles
        ):
            return n_titles
    return 0


def roles_without_header(sample: Sample, taken: Taken) -> dict[str, Any]:
    joined = joined_column(sample)
    if joined is None:
        has_keys = not taken and starts_with_keys(sample)
        return {"basket": 0 if has_keys else None, "item": None, "joiner": None}
    key = 0 if joined and sample.is_unique(0) else None
    return {"basket": key, "item": [joined], "joiner": sample.joiner(joined)}


def starts_with_keys(sample: Sample) -> bool:
    """As in `T1,tea,jam`: the first cells are numbered alike, never repeat, and are not items."""
    firsts = sample.column(0)
    if len(firsts) < 3 or not sample.is_unique(0) or any(len(row) < 2 for row in sample.rows[:3]):
        return False
    forms = {re.sub(r"\d+", "0", cell) for cell in firsts}
    if len(forms) > 1 or "0" not in (form := forms.pop()):
        return False
    others = {cell for row in sample.rows for cell in row[1:] if cell}
    if 2 * sum(re.sub(r"\d+", "0", cell) == form for cell in others) < len(others):
        return True
    # Among items that look the same, only counting the lines shows keys.
    numbers = [int(re.findall(r"\d+", cell)[-1][-18:]) for cell in firsts]
    return len(numbers) >= 10 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def roles_in_baskets(
    sample: Sample, taken: Taken, is_text: bool, list_column: int | None
) -> dict[str, Any]:
    """The key, the columns of items (None for all the others), and what joins items in a cell."""
    names = sample.names
    items, joiner = _items_and_joiner(sample, taken.get("item"), list_column)
    others = [index for index in range(len(names)) if index not in (items or ())]
    keys = [i for i in others if may_identify(names, i) or hint_of(names[i]) == "basket"]
    if items is not None or (is_text and len(names) == 2 and heads_a_list(sample)):
        keys += [index for index in others[:1] if list_column is None or not _is_own_frame(sample)]
    keys = [index for index in keys if hint_of(names[index]) not in ("time", "amount")]
    key = next((index for index in keys if sample.is_unique(index) and len(names) > 1), None)
    is_spread = items and not joiner and list_column is None and "item" not in taken
    if (
        is_spread
        and items
        and items[-1] == len(names) - 1
        and not sample.fits
        and len(others) == (key is not None)
    ):
        items = None  # the rows go on past the last name
    return {"basket": key, "item": items, "joiner": joiner}


def _items_and_joiner(
    sample: Sample, given: list[int] | None, list_column: int | None
) -> tuple[list[int] | None, str | None]:
    export, numbered = known_export(sample.names), numbered_columns(sample.names)
    if export.get("joiner") and given in (None, [export["item"]]):
        return [export["item"]], export["joiner"]
    if given is not None:
        is_joined = len(given) == 1 and given != [list_column] and _may_be_joined(sample, given[0])
        return given, sample.joiner(given[0]) if is_joined else None
    if list_column is not None or numbered:
        return numbered if list_column is None else [list_column], None
    joined = joined_column(sample)
    return (None, None) if joined is None else ([joined], sample.joiner(joined))


def _may_be_joined(sample: Sample, index: int) -> bool:
    """The user has said that a row is a basket, so even a few joiners in its one cell split it."""
    return joins_items(sample, index, is_named=True) or not sample.profiles[index].is_measure


def _is_own_frame(sample: Sample) -> bool:
    """Whether the columns are those of `Table.to_pandas` for baskets."""
    return sample.names[0] == "items"


def roles_beside_baskets(sample: Sample, taken: Taken, has_lists: bool) -> dict[str, Any]:
    """What the other columns say of baskets whose items are in one cell, or in numbered ones."""
    used = {index for role in taken if role != "joiner" for index in as_columns(taken[role])}
    keys = [sample.profiles[index] for index in as_columns(taken["basket"])]
    others = [each for each in sample.profiles if each.index not in used]
    found = _context(others, [each for each in keys if each.hint == "customer"], len(sample.rows))
    if any(each.hint == "basket" for each in keys) or known_export(sample.names):
        found["status"] = [each.index for each in context.status_columns(others)]
    if has_lists and _is_own_frame(sample):
        own = {
            each.name: each.index for each in others if each.name in ("customer", "time", "weight")
        }
        found |= own
        found["keep"] = [each.index for each in others if each.name not in own]
    return found


def _context(columns: Sequence[Profile], keys: Sequence[Profile], n_rows: int) -> dict[str, Any]:
    rows = Groups.of_one(n_rows)
    time, place = context.time_columns(columns, rows, []), context.named_place(columns, rows)
    customer = context.named_customer([*columns, *keys], rows) or context.unnamed_customer(
        columns, rows, []
    )
    found = {
        "customer": customer and customer.index,
        "time": [each.index for each in time],
        "place": place and place.index,
    }
    return found | ({"as_dates": True} if context.has_unnamed_numbers(time) else {})


def context_of_own_table(sheet: Sheet) -> dict[str, int]:
    """`Table.to_pandas` gives attributes their types, and puts `customer` and `time` after them."""
    names = list(sheet.names)
    if names[-1:] != ["time"] or sheet.is_text or column_for("item", names) is not None:
        return {}
    n_own = len(names) - 1 - (names[-2:-1] == ["customer"])
    are_typed = n_own > 1 and any(sheet.categories(index) is not None for index in range(n_own))
    if not are_typed or sheet.dates(len(names) - 1) is None:
        return {}
    return {str(name): index for index, name in enumerate(names) if index >= n_own}


def roles_in_table(sample: Sample, sheet: Sheet, class_var: Hashable) -> dict[str, Any]:
    """Among attributes, `member` may be yes or no, and `patient_id` may number the rows."""
    if (own := context_of_own_table(sheet)) and class_var not in own:
        return {"customer": None, **own}
    names, customer = sample.names, column_for("customer", sample.names)
    if customer is None or names[customer] == class_var:
        return {"customer": None}
    is_an_id = known_export(names) or (
        len(words(names[customer])) > 1 and not sample.is_unique(customer)
    )
    return {"customer": customer if is_an_id else None}


def roles_in_onehot(
    sample: Sample, taken: Taken, has_index: bool, with_context: bool
) -> dict[str, Any]:
    """Keys, the context, and a few columns of other text or of measures are no items."""
    names, used = sample.names, set(chain(*taken.values()))
    odd = [each for each in odd_columns(sample) if each.index not in used]
    keys = [
        index
        for index in range(len(names))
        if index not in used
        and (
            may_identify(names, index)
            or (not has_index and odd and odd[0].index == index == 0 and not odd[0].is_time)
        )
        and sample.is_unique(index)
    ]
    odd = [each for each in odd if each.index not in keys]
    found = _context(odd, [], len(sample.rows)) if with_context else {}
    used |= {
        *keys,
        *(
            index
            for role in found.keys() - {"as_dates", *taken}
            for index in as_columns(found[role])
        ),
    }
    kept = _no_items(
        sample, [each for each in odd if each.index not in used], len(names) - len(used)
    )
    return found | {"basket": keys[0] if keys else None, "keep": keys[1:] + kept}


def odd_columns(sample: Sample) -> list[Profile]:
    """Those that hold more than flags. No other needs a profile, and there may be thousands."""
    return [
        Profile.of(
            index,
            name,
            field_of(row[index] if index < len(row) else "" for row in sample.rows),
            sample.decimal,
        )
        for index, name in enumerate(sample.names)
        if not are_flags(set(sample.column(index)) - NO_NUMBER)
    ]


def _no_items(sample: Sample, odd: Sequence[Profile], n_columns: int) -> list[int]:
    """Text is no item. Among flags, neither is an hour or a total, which is seldom 0 or 1."""
    texts = [
        each
        for each in odd
        if not any(is_number(cell) or are_flags([cell]) for cell in map(str, each.field.values))
    ]
    counts = [each for each in odd if each not in texts]
    measures = [
        each for each in counts if np.count_nonzero(each.known > 1) > 0.7 * len(sample.rows)
    ]
    if len(sample.rows) < 4 or 2 * len(counts) >= n_columns - len(texts):
        measures = []
    # Numbers that fill nearly every cell are a table's attributes, and the reader will say so.
    own = {each.index for each in (*texts, *measures)}
    n_present = sum(
        not cell.startswith("0") and cell.casefold() not in ABSENT_WORDS
        for each in (counts if texts else ())
        if each.index not in own
        for cell in sample.column(each.index)
    )
    is_table = 2 * len(texts) >= n_columns or n_present > 0.8 * len(sample.rows) * (
        n_columns - len(own)
    )
    return [] if is_table else sorted(own)
