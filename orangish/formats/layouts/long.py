"""The long layout: one line for each purchase."""

from collections.abc import Container, Hashable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import counted, listed
from orangish.errors import FormatError, InvalidValue, option
from orangish.formats.cells import EMPTY, Field, baskets_of, spread
from orangish.formats.codes import IntegerCodes, group
from orangish.formats.columns import MISSING_WORDS, find_column, loose
from orangish.formats.guessing.evidence import is_long
from orangish.formats.guessing.headers import Rows, is_data
from orangish.formats.mentions import AS_LONG
from orangish.formats.numbers import NO_NUMBER, parse_numbers
from orangish.formats.parsed import Baskets
from orangish.formats.sheet import Sheet

_QUANTITY_NAMES = ("quantity", "qty")


def baskets_of_lines(
    sheet: Sheet, basket: Sequence[Hashable], item: Hashable, quantity: Hashable
) -> Baskets:
    key_columns = [find_column(sheet.names, name, "basket", sheet.name) for name in basket]
    item_column = find_column(sheet.names, item, "item", sheet.name)
    if item_column in key_columns:
        raise InvalidValue(f"basket and item both name the column {item!r}. Name two columns.")
    used = [*key_columns, item_column]
    quantity_column = find_quantity(sheet.names, quantity, used, sheet.name)
    sheet.prefetch(used if quantity_column is None else [*used, quantity_column])

    parts = [sheet.field(column) for column in key_columns]
    keys, items = _joint_key(parts), sheet.field(item_column)
    key_name = " or ".join(repr(sheet.names[column]) for column in key_columns)
    reasons = {
        f"with no {key_name}": keys.codes == EMPTY,
        f"with no {sheet.names[item_column]!r}": items.codes == EMPTY,
    }
    amounts = None
    if quantity_column is not None:
        amounts = _amounts(sheet, quantity_column)
        reasons[f"whose {sheet.names[quantity_column]!r} is zero or less"] = amounts <= 0

    notes = list(sheet.notes)
    dropped = np.zeros(len(keys.codes), bool)
    for reason, lines in reasons.items():
        if number := int(np.count_nonzero(lines & ~dropped)):
            notes.append(f"Dropped {counted(number, 'line')} {reason}.")
            dropped |= lines
    if dropped.any():
        n_keys, kept = len(keys.values), ~dropped
        keys, items = _kept_keys(keys, kept), Field(items.codes[kept], items.values)
        amounts = None if amounts is None else amounts[kept]
        if n_keys > len(keys.values):
            notes.append(
                f"Dropped {counted(n_keys - len(keys.values), 'basket')} with no line left."
            )
    if amounts is not None and (blank := np.isnan(amounts)).any():
        notes.append(f"Kept {counted(int(blank.sum()), 'line')} with no quantity.")
        amounts = np.where(blank, 1, amounts)
    notes += _placeholder_notes(parts)

    offsets, order = group(keys.codes, len(keys.values))
    return baskets_of(
        offsets,
        Field(items.codes[order], items.values),
        None if amounts is None else amounts[order],
        keys=keys.values,
        notes=notes,
    )


def refuse_long(source: str, names: Sequence[Hashable], rows: Rows) -> None:
    """Stop the readers of other layouts at what are evidently purchase lines."""
    if is_long(names, rows) and not is_data(list(map(str, names)), rows):
        raise FormatError(
            f"{source} has one line for each purchase, with the columns {listed(names, 20)}. "
            "Read it with " + AS_LONG + ", which takes the basket and item columns."
        )


def find_quantity(
    names: Sequence[Hashable], quantity: Hashable, used: Container[int], source: str
) -> int | None:
    """The column that `quantity` names or, by default, an unused one that is named for it."""
    if quantity is False:
        return None
    if quantity is not None:
        return find_column(
            names, str(quantity) if quantity is True else quantity, "quantity", source
        )
    free = ["" if column in used else loose(name) for column, name in enumerate(names)]
    return next((free.index(name) for name in _QUANTITY_NAMES if name in free), None)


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


def _kept_keys(keys: Field, kept: NDArray[np.bool_]) -> Field:
    """The keys of the kept lines. Baskets stay in the order of their first lines, kept or not."""
    codes = keys.codes[kept]
    is_left = np.bincount(codes, minlength=len(keys.values)) > 0
    new_codes = np.cumsum(is_left, dtype=np.int32) - 1
    return Field(new_codes[codes], list(compress(keys.values, is_left.tolist())))


def _amounts(sheet: Sheet, column: int) -> NDArray[Any]:
    numbers = sheet.numbers(column)
    if numbers is not None:
        return numbers.astype(np.float64)
    field = sheet.field(column)
    texts = [str(value).strip() for value in field.values]
    parsed = parse_numbers(texts, sheet.decimal)
    for code in np.flatnonzero(np.isnan(parsed.values)).tolist():
        if texts[code] not in NO_NUMBER:
            raise FormatError(
                f"{sheet.place(field.first_row(code))}: the quantity {texts[code]!r:.60} in column "
                f"{sheet.names[column]!r} is not a number. Correct it, or pass "
                + option("quantity", False)
                + "."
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
