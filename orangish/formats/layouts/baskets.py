"""The layout with one basket a row: ragged, padded, or one list or joined cell."""

from __future__ import annotations

import re
from itertools import chain, compress
from typing import cast

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Field, field_of, joined_fields
from orangish.common.wording import listed
from orangish.errors import InvalidValue, option
from orangish.formats import limits
from orangish.formats.cells import baskets_of
from orangish.formats.columns import find_columns
from orangish.formats.files.basket import title_doubts, with_amounts
from orangish.formats.files.delimited import TextSheet
from orangish.formats.files.scanner import clean
from orangish.formats.layouts.context import ContextReader, Grouping
from orangish.formats.layouts.money import numbers_in
from orangish.formats.layouts.status import kept_lines, void_lines
from orangish.formats.parsed import Baskets
from orangish.formats.parts import JoinedSheet, joined_baskets
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet, as_text

_LIST_ITEM = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]+))""")
_TIMES = r"-?\d+(?:\.\d+)? ?[\u00d7x]\s+"  # a number, a multiplication sign or x, and a space
_WITH_QUANTITY = re.compile(r"(-?\d+(?:\.\d+)?) ?([\u00d7x])\s+(.+)", re.DOTALL)


def read_baskets(sheet: Sheet, plan: Plan) -> Baskets:
    key = find_columns(sheet.names, plan.basket, "basket", sheet.name)
    items = find_columns(sheet.names, plan.item, "item", sheet.name)
    context = ContextReader(sheet, plan)
    status, weight = (
        find_columns(sheet.names, getattr(plan, role), role, sheet.name)
        for role in ("status", "weight")
    )
    others = [*key, *status, *weight, *context.columns]
    if len(key) > 1:
        raise InvalidValue(option("basket") + " takes one column where each line is a basket.")
    if plan.joiner and not items:
        items = [column for column in range(len(sheet.names)) if column not in others]
    if len(items) == 1 and (found := sheet.lists(items[0])):
        baskets = found
    elif plan.joiner and len(items) == 1:
        sheet.prefetch([*items, *others])
        baskets = _split(sheet.field(items[0]), str(plan.joiner))
    elif plan.joiner:
        raise InvalidValue(
            option("joiner") + " splits one column. Name it as " + option("item") + "."
        )
    else:
        baskets = _of_cells(sheet, items, others)

    notes = list(baskets.notes)
    if len(baskets.codes) > 1 and np.diff(baskets.offsets).max() == 1 and sheet.is_text:
        notes.append(
            "Every basket has one item. If a character separates items, give it as "
            + option("sep")
            + "."
        )
    if key:
        notes.append(f"Read column {sheet.names[key[0]]!r} as the baskets' keys.")
    keys = sheet.field(key[0]).cells if key else sheet.keys()
    kept, dropped = kept_lines(void_lines(sheet, plan, None))
    grouping = None
    if not isinstance(kept, slice):
        baskets, keys = _only(baskets, kept), keys and list(compress(keys, kept))
        grouping = Grouping(np.arange(len(kept), dtype=np.int32), len(kept), kept)
    known = context.read(grouping)
    if weight:
        known = attrs.evolve(known, weights=numbers_in(sheet, weight[0], "weight")[:][kept].copy())
    return attrs.evolve(
        baskets, keys=keys, context=known, notes=[*sheet.notes, *notes, *dropped, *context.notes]
    )


def _only(baskets: Baskets, kept: NDArray[np.bool_]) -> Baskets:
    sizes = np.diff(baskets.offsets)
    cells = np.repeat(kept, sizes)
    return baskets_of(
        np.append(0, np.cumsum(sizes[kept])),
        Field(baskets.codes[cells], baskets.labels),
        None if baskets.quantities is None else baskets.quantities[cells],
    )


def _of_cells(sheet: Sheet, items: list[int], others: list[int]) -> Baskets:
    """An item in each cell of the columns `items` or, if those are none, of all but `others`."""
    parts = sheet.parts if isinstance(sheet, JoinedSheet) else [sheet]
    if all(isinstance(part, TextSheet) for part in parts) and (
        len(parts) == 1 or not (items or others)
    ):
        found = [_of_text(cast(TextSheet, part), items, others) for part in parts]
        return joined_baskets(found, [part.name for part in parts])
    items = items or [column for column in range(len(sheet.names)) if column not in others]
    limits.check_cells(sheet.name, len(sheet), len(items))
    cells = joined_fields([sheet.field(column) for column in items])
    by_row = np.ascontiguousarray(cells.codes.reshape(len(items), len(sheet)).T).ravel()
    baskets = baskets_of(
        np.arange(len(sheet) + 1, dtype=np.int64) * len(items), Field(by_row, cells.values)
    )
    known = set(cells.values)
    if lost := [name for name in sheet.names if isinstance(name, str) and name in known]:
        note = (
            f"The column names {listed(lost)} are items too, but were not read as a basket. "
            "If the file has no header, give its path instead of a frame."
        )
        return attrs.evolve(baskets, notes=[note])
    return baskets


def _of_text(sheet: TextSheet, items: list[int], others: list[int]) -> Baskets:
    """The rows of a text may be of any length, so they are not made into columns."""
    grid = sheet.grid()
    if items:
        sheet.check_width(grid)
        others = [column for column in range(len(sheet.names)) if column not in items]
    sheet.hold(grid, others)
    codes = grid.codes.copy() if others else grid.codes
    for column in others:
        places = grid.offsets[:-1] + column
        codes[places[places < grid.offsets[1:]]] = EMPTY
    baskets = baskets_of(grid.offsets, Field(codes, grid.values))
    return baskets if sheet.n_header else attrs.evolve(baskets, notes=title_doubts(baskets, grid))


def _split(field: Field, joiner: str) -> Baskets:
    """Cells such as `tea, jam`, `2x tea, 1x jam`, or `['tea', 'jam']` as pandas saves a list."""
    texts = [as_text(value) for value in field.values]
    are_counted = all(map(_WITH_QUANTITY.match, texts))
    if all(text[0] + text[-1] in ("[]", "{}", "()") for text in texts):
        parts = [list(map("".join, _LIST_ITEM.findall(text[1:-1]))) for text in texts]
    elif are_counted:  # then a name may hold the joiner
        parts = [re.split(rf"{re.escape(joiner)}\s*(?={_TIMES})", text) for text in texts]
    else:
        parts = [text.split(joiner) for text in texts]
    parts.append([])
    rows = [parts[code] for code in field.codes.tolist()]
    cells = field_of(chain.from_iterable(rows)).mapped(lambda text: clean(str(text)))
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    # Among names with no quantity, the x of `2x zoom` is part of a name.
    matches = [
        match if match and (are_counted or match[2] != "x") else None
        for match in (_WITH_QUANTITY.fullmatch(str(cell)) for cell in cells.values)
    ]
    if not any(matches):
        return baskets_of(offsets, cells)
    labels = [
        match[3] if match else cell for match, cell in zip(matches, cells.values, strict=True)
    ]
    return with_amounts(
        offsets,
        cells.codes,
        labels,
        np.array([float(match[1]) if match else 1 for match in matches]),
    )
