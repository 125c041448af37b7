"""The long layout: one line for each purchase."""

from collections.abc import Hashable
from typing import Any

import attrs
import numpy as np

from orangish.common.codes import IntegerCodes, group
from orangish.common.fields import EMPTY, Field, commonest, spread
from orangish.common.wording import counted
from orangish.engine.lists import pair_keys
from orangish.errors import InvalidValue, option
from orangish.formats.columns import MISSING_WORDS, find_column, find_columns, loose
from orangish.formats.layouts.context import ContextReader, Grouping
from orangish.formats.layouts.grouping import baskets_of_lines
from orangish.formats.layouts.lines import filled_down
from orangish.formats.layouts.money import MoneyReader
from orangish.formats.layouts.status import kept_lines, void_lines
from orangish.formats.layouts.times import days_of
from orangish.formats.packed import among, only
from orangish.formats.parsed import Baskets
from orangish.formats.parts import JoinedSheet
from orangish.formats.plan import DAY, FILE, Plan, as_columns
from orangish.formats.sheet import Sheet, as_text


def read_long(sheet: Sheet, plan: Plan) -> Baskets:
    """Each column is let go of as soon as it has been used, since they are what takes memory."""
    context, money = ContextReader(sheet, plan), MoneyReader(sheet, plan)
    key, item = _key_and_item(sheet, plan, context.time)
    code, status = (
        find_columns(sheet.names, getattr(plan, role), role, sheet.name)
        for role in ("item_code", "status")
    )
    others = [*(each for each in key if isinstance(each, int)), item, *code, *status]
    sheet.prefetch([*others, *money.columns.values(), *context.columns])
    money.read()
    sheet.forget(but=[*others, *context.columns])

    keys, key_name, notes, late_notes = _keys(sheet, key, context.time)
    items = sheet.labels(item)
    reasons = {
        f"with no {key_name}": keys.codes == EMPTY,
        f"with no {sheet.names[item]!r}": items.codes == EMPTY,
        **void_lines(sheet, plan, keys.codes),
        **money.reasons_to_drop(items, keys.codes),
    }
    kept, dropped = kept_lines(reasons)
    del reasons
    rows = np.ascontiguousarray(keys.codes)
    offsets, order = group(rows, len(keys.values), None if isinstance(kept, slice) else kept)
    # Baskets stay in the order of their first lines, kept or not.
    is_left = offsets[1:] > offsets[:-1]
    if n_emptied := len(is_left) - int(np.count_nonzero(is_left)):
        dropped.append(f"Dropped {counted(n_emptied, 'basket')} with no line left.")
        offsets = offsets[np.append(True, is_left)]
    known = context.read(Grouping(rows, len(is_left), is_left if n_emptied else slice(None)))
    labels = only(keys.values, is_left) if n_emptied else keys.values
    label_of_code = dict[str, Hashable]()
    if code:
        items, label_of_code = _named_by_code(
            items, sheet.labels(code[0]), kept, sheet.names[code[0]], dropped
        )
    del keys, rows
    sheet.forget()

    money.fill_gaps(kept)
    baskets = baskets_of_lines(offsets, order, items, money.of_lines, sheet.runner)
    notes = [*sheet.notes, *notes, *dropped, *money.notes, *late_notes, *context.notes]
    return attrs.evolve(
        baskets, keys=labels, notes=notes, context=known, label_of_code=label_of_code
    )


def _keys(
    sheet: Sheet, key: list[int | str], time: list[int]
) -> tuple[Field, str, list[str], list[str]]:
    """Each line's basket, the key's name, a note if keys were filled in, and notes on odd keys."""
    parts = [_key_part(sheet, column, time) for column in key]
    written = _joint_key(parts)
    keys = filled_down(written) if len(parts) == 1 else written
    name = " or ".join(repr(each if isinstance(each, str) else sheet.names[each]) for each in key)
    filled = [f"Read each line with no {name} as part of the basket above it."]
    return keys, name, [] if keys is written else filled, _placeholder_notes(parts)


def key_columns(sheet: Sheet, basket: Any, has_time: bool) -> list[int | str]:
    """The positions of a key's columns. DAY and FILE stay, unless a column has that name."""
    others = {DAY} if has_time else set()
    others |= {FILE} if isinstance(sheet, JoinedSheet) else set()
    others -= set(map(loose, sheet.names))
    return [
        each
        if isinstance(each, str) and each in others
        else find_column(sheet.names, each, "basket", sheet.name)
        for each in as_columns(basket)
    ]


def _key_and_item(sheet: Sheet, plan: Plan, time: list[int]) -> tuple[list[int | str], int]:
    keys = key_columns(sheet, plan.basket, bool(time))
    item = find_column(sheet.names, plan.item, "item", sheet.name)
    if not keys:
        raise InvalidValue(
            option("basket") + " names no column. Give the one that identifies a basket."
        )
    if item in keys:
        raise InvalidValue(
            option("basket")
            + " and "
            + option("item")
            + f" both name the column {plan.item!r}. Name two columns."
        )
    return keys, item


def _key_part(sheet: Sheet, column: int | str, time: list[int]) -> Field:
    if isinstance(column, int):
        return sheet.labels(column)
    if column == FILE and isinstance(sheet, JoinedSheet):
        return sheet.files()
    return days_of(sheet.field(time[0]))


def _named_by_code(
    names: Field, codes: Field, kept: Any, column: object, notes: list[str]
) -> tuple[Field, dict[str, Hashable]]:
    """The lines of one code are one item, under the name that most of them have."""
    usual, n_renamed = commonest(codes.take(kept), names.take(kept))
    pairs = zip(map(as_text, codes.values), usual.cells, strict=True)
    label_of_code = {code: label for code, label in pairs if label is not None}
    if not n_renamed:
        return names, label_of_code
    notes.append(
        f"Gave {counted(n_renamed, 'code')} of {column!r} with several names the commonest one."
    )
    named = spread(usual.codes, codes.codes, EMPTY)
    return Field(np.where(named == EMPTY, names.codes, named), names.values), label_of_code


def _joint_key(parts: list[Field]) -> Field:
    """One key of several columns, missing where any part is."""
    if len(parts) == 1:
        return parts[0]
    complete = np.flatnonzero(np.all([part.codes != EMPTY for part in parts], axis=0))
    joint = parts[0].codes[complete]
    for part in parts[1:]:
        joint = IntegerCodes().encode(pair_keys(joint, len(part.values), part.codes[complete]))
    codes = np.full(len(parts[0].codes), EMPTY, np.int32)
    codes[complete] = joint
    lines = np.empty(joint.max(initial=-1) + 1, np.int64)
    lines[joint] = complete
    cells = [Field(part.codes[lines], part.values).cells for part in parts]
    return Field(codes, list(zip(*cells, strict=True)))


def _placeholder_notes(parts: list[Field]) -> list[str]:
    return [
        f"Read {word!r} as a key like any other, so its lines are grouped. If it means that the "
        "key is missing, leave those cells empty."
        for part in parts
        if part.values and isinstance(part.values[0], str)
        for word in sorted(among(part.values, MISSING_WORDS))
    ]
