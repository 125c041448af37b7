"""The long layout: one line for each purchase."""

from itertools import compress
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import IntegerCodes, group
from orangish.common.fields import EMPTY, Field, spread
from orangish.common.wording import counted
from orangish.errors import InvalidValue, option
from orangish.formats.cells import baskets_of
from orangish.formats.columns import MISSING_WORDS, find_column, find_columns
from orangish.formats.layouts.context import ContextReader, Grouping, UnreadableColumn
from orangish.formats.numbers import NO_NUMBER, parse_numbers
from orangish.formats.parsed import Baskets
from orangish.formats.plan import Plan, as_columns
from orangish.formats.sheet import Sheet


def read_long(sheet: Sheet, plan: Plan) -> Baskets:
    key_columns, item_column, quantity, money = _columns(sheet, plan)
    context = ContextReader(sheet, plan)
    sheet.prefetch([*key_columns, item_column, *quantity, *money, *context.columns])

    parts = [sheet.field(column) for column in key_columns]
    all_keys, items = _joint_key(parts), sheet.field(item_column)
    key_name = " or ".join(repr(sheet.names[column]) for column in key_columns)
    reasons = {
        f"with no {key_name}": all_keys.codes == EMPTY,
        f"with no {sheet.names[item_column]!r}": items.codes == EMPTY,
    }
    amounts = _numbers(sheet, quantity[0], "quantity") if quantity else None
    if amounts is not None:
        reasons[f"whose {sheet.names[quantity[0]]!r} is zero or less"] = amounts <= 0

    notes, dropped = [], np.zeros(len(items), bool)
    for reason, lines in reasons.items():
        if number := int(np.count_nonzero(lines & ~dropped)):
            notes.append(f"Dropped {counted(number, 'line')} {reason}.")
            dropped |= lines
    kept = ~dropped if dropped.any() else slice(None)
    keys, is_left = _kept_keys(all_keys, kept)
    if n_emptied := len(all_keys.values) - len(keys.values):
        notes.append(f"Dropped {counted(n_emptied, 'basket')} with no line left.")
    if amounts is not None:
        amounts = _filled(amounts[kept], 1, "Kept {} with no quantity.", notes)
    paid = None
    if money:
        role = "amount" if as_columns(plan.amount) else "price"
        paid = _filled(
            _numbers(sheet, money[0], role)[kept],
            0,
            f"Counted no money for {{}} with no {role}.",
            notes,
        )
        paid = paid * amounts if role == "price" and amounts is not None else paid
    known = context.read(
        Grouping(np.ascontiguousarray(all_keys.codes), len(all_keys.values), is_left)
    )

    offsets, order = group(keys.codes, len(keys.values))
    baskets = baskets_of(
        offsets,
        Field(items.codes[kept][order], items.values),
        None if amounts is None else amounts[order],
        money=None if paid is None else paid[order],
        keys=keys.values,
        notes=[*sheet.notes, *notes, *_placeholder_notes(parts), *context.notes],
    )
    return attrs.evolve(baskets, context=known)


def _columns(sheet: Sheet, plan: Plan) -> tuple[list[int], int, list[int], list[int]]:
    """Those of the key and of the item, and one or none each for the quantity and the money."""
    keys, quantity, price, amount = (
        find_columns(sheet.names, getattr(plan, role), role, sheet.name)
        for role in ("basket", "quantity", "price", "amount")
    )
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
    if len(price + amount) > 1 or len(quantity) > 1:
        raise InvalidValue(
            "Give one column as "
            + option("quantity")
            + ", and one as either "
            + option("price")
            + " or "
            + option("amount")
            + "."
        )
    return keys, item, quantity, price + amount


def _filled(numbers: NDArray[Any], value: float, sentence: str, notes: list[str]) -> NDArray[Any]:
    is_blank = np.isnan(numbers)
    if not is_blank.any():
        return numbers
    notes.append(sentence.format(counted(int(is_blank.sum()), "line")))
    return np.where(is_blank, value, numbers)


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


def _numbers(sheet: Sheet, column: int, role: str) -> NDArray[Any]:
    numbers = sheet.numbers(column)
    if numbers is not None:
        return numbers.astype(np.float64)
    field = sheet.field(column)
    texts = [str(value).strip() for value in field.values]
    parsed = parse_numbers(texts, sheet.decimal)
    problems = {
        code: "is not a number"
        for code in np.flatnonzero(~np.isfinite(parsed.values)).tolist()
        if texts[code] not in NO_NUMBER
    }
    if parsed.doubtful and role != "quantity":
        problems[texts.index(parsed.doubtful)] = "has a comma that could mark decimals or thousands"
    if problems:
        code = min(problems)
        raise UnreadableColumn.of(
            role,
            f"{sheet.place(field.first_row(code))}: the {role} {texts[code]!r:.60} in column "
            f"{sheet.names[column]!r} {problems[code]}. Correct it, or give "
            + option(role, False)
            + ".",
        )
    return spread(parsed.values, field.codes, np.nan)


def _placeholder_notes(parts: list[Field]) -> list[str]:
    return [
        f"Read {word!r} as a key like any other, so its lines are grouped. If it means that the "
        "key is missing, leave those cells empty."
        for part in parts
        if part.values and isinstance(part.values[0], str)
        for word in sorted(MISSING_WORDS.intersection(part.values))
    ]
