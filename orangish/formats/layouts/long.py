"""The long layout: one line for each purchase."""

from itertools import compress
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import IntegerCodes, group
from orangish.common.fields import EMPTY, Field, commonest, spread
from orangish.common.wording import counted, listed
from orangish.errors import InvalidValue, option
from orangish.formats.cells import baskets_of
from orangish.formats.columns import MISSING_WORDS, find_column, find_columns, loose
from orangish.formats.layouts.context import ContextReader, Grouping
from orangish.formats.layouts.lines import filled_down, footer_labels, paid_back
from orangish.formats.layouts.money import MoneyReader
from orangish.formats.layouts.status import kept_lines, void_lines
from orangish.formats.layouts.times import days_of
from orangish.formats.parsed import Baskets
from orangish.formats.parts import JoinedSheet
from orangish.formats.plan import DAY, FILE, Plan, as_columns
from orangish.formats.sheet import Sheet


def read_long(sheet: Sheet, plan: Plan) -> Baskets:
    context, money = ContextReader(sheet, plan), MoneyReader(sheet, plan)
    key, item = _key_and_item(sheet, plan, context.time)
    code, status = (
        find_columns(sheet.names, getattr(plan, role), role, sheet.name)
        for role in ("item_code", "status")
    )
    own = [column for column in key if isinstance(column, int)]
    sheet.prefetch([*own, item, *code, *status, *money.columns.values(), *context.columns])

    parts = [_key_part(sheet, column, context.time) for column in key]
    written, items, quantities = _joint_key(parts), sheet.labels(item), money.quantities()
    all_keys = filled_down(written) if len(parts) == 1 else written
    key_name = " or ".join(repr(sheet.names[each] if each in own else each) for each in key)
    reasons = {
        f"with no {key_name}": all_keys.codes == EMPTY,
        f"with no {sheet.names[item]!r}": items.codes == EMPTY,
        **void_lines(sheet, plan, all_keys.codes),
    }
    if quantities is not None:
        name = sheet.names[money.columns["quantity"]]
        reasons[f"whose {name!r} is zero or less"] = quantities <= 0
        if footers := footer_labels(items, all_keys.codes, quantities):
            labels = listed([items.values[each] for each in footers])
            reasons[f"of totals or payments, with no {name!r}: {labels}"] = np.isin(
                items.codes, footers
            )
    # Beside a quantity, a negative price is an adjustment of the books.
    if (stated := money.stated) is not None and (money.role == "amount" or quantities is None):
        reasons["whose money was paid back"] = paid_back(items, stated)
    kept, notes = kept_lines(reasons)
    if all_keys is not written:
        notes.insert(0, f"Read each line with no {key_name} as part of the basket above it.")
    keys, is_left = _kept_keys(all_keys, kept)
    if n_emptied := len(all_keys.values) - len(keys.values):
        notes.append(f"Dropped {counted(n_emptied, 'basket')} with no line left.")
    quantities, paid = money.of_lines(quantities, kept)
    known = context.read(
        Grouping(np.ascontiguousarray(all_keys.codes), len(all_keys.values), is_left)
    )
    items = items.take(kept)
    if code:
        items = _named_by_code(items, sheet.labels(code[0]).take(kept), sheet.names[code[0]], notes)

    offsets, order = group(keys.codes, len(keys.values))
    baskets = baskets_of(
        offsets,
        items.take(order),
        None if quantities is None else quantities[order],
        money=None if paid is None else paid[order],
        keys=keys.values,
        notes=[*sheet.notes, *notes, *money.notes, *_placeholder_notes(parts), *context.notes],
    )
    return attrs.evolve(baskets, context=known)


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


def _named_by_code(names: Field, codes: Field, column: object, notes: list[str]) -> Field:
    """The lines of one code are one item, under the name that most of them have."""
    usual, n_renamed = commonest(codes, names)
    if not n_renamed:
        return names
    notes.append(
        f"Gave {counted(n_renamed, 'code')} of {column!r} with several names the commonest one."
    )
    named = spread(usual.codes, codes.codes, EMPTY)
    return Field(np.where(named == EMPTY, names.codes, named), names.values)


def _joint_key(parts: list[Field]) -> Field:
    """One key of several columns, missing where any part is."""
    if len(parts) == 1:
        return parts[0]
    complete = np.flatnonzero(np.all([part.codes != EMPTY for part in parts], axis=0))
    joint = parts[0].codes[complete]
    for part in parts[1:]:
        joint = IntegerCodes().encode(joint * np.int64(len(part.values)) + part.codes[complete])
    codes = np.full(len(parts[0].codes), EMPTY, np.int32)
    codes[complete] = joint
    lines = np.empty(joint.max(initial=-1) + 1, np.int64)
    lines[joint] = complete
    cells = [Field(part.codes[lines], part.values).cells for part in parts]
    return Field(codes, list(zip(*cells, strict=True)))


def _kept_keys(keys: Field, kept: NDArray[np.bool_] | slice) -> tuple[Field, Any]:
    """The keys of the kept lines, and which baskets those are.

    Baskets stay in the order of their first lines, kept or not.
    """
    if isinstance(kept, slice):
        return keys, kept
    codes = keys.codes[kept]
    is_left = np.bincount(codes, minlength=len(keys.values)) > 0
    new_codes = np.cumsum(is_left, dtype=np.int32) - 1
    return Field(new_codes[codes], list(compress(keys.values, is_left.tolist()))), is_left


def _placeholder_notes(parts: list[Field]) -> list[str]:
    return [
        f"Read {word!r} as a key like any other, so its lines are grouped. If it means that the "
        "key is missing, leave those cells empty."
        for part in parts
        if part.values and isinstance(part.values[0], str)
        for word in sorted(MISSING_WORDS.intersection(part.values))
    ]
