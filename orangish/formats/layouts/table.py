"""The attribute-value layout, for sources that declare no types: these are told from the cells."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

import numpy as np

from orangish.common.wording import counted, listed, numbered_repeats
from orangish.errors import FormatError
from orangish.formats.columns import Role, find_columns, with_class
from orangish.formats.files.delimited import TextSheet
from orangish.formats.files.tab import baskets_in_column
from orangish.formats.layouts.column_types import ColumnTyper
from orangish.formats.layouts.context import ContextReader
from orangish.formats.parsed import Columns
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet

PREFIX = re.compile(r"(?=[cmiDCSB])([cmi]?)([DCSB]?)#(.+)", re.DOTALL)
_ROLES: dict[str, Role] = {"c": "class", "m": "meta"}


def read_table(sheet: Sheet, plan: Plan) -> Columns:
    """The sheet's columns. The class is the one that is asked for or marked, or else the last."""
    context = ContextReader(sheet, plan)
    prefixes = [PREFIX.fullmatch(str(name)) for name in sheet.names]
    plain = [
        prefix[3] if prefix else _name(sheet.names, position)
        for position, prefix in enumerate(prefixes)
    ]
    names = numbered_repeats(plain)
    chosen = find_columns(
        sheet.names if plan.class_var in sheet.names else names,
        plan.class_var,
        "class_var",
        sheet.name,
    )
    used = [
        i
        for i, prefix in enumerate(prefixes)
        if not (prefix and prefix[1] == "i") and i not in context.columns
    ]
    typer = ColumnTyper(sheet, used)
    columns, baskets = [], []
    for position in used:
        role, kind, _ = prefix.groups() if (prefix := prefixes[position]) else ("", "", "")
        if kind == "B":
            lines = (
                sheet.lines
                if isinstance(sheet, TextSheet)
                else np.arange(len(sheet), dtype=np.int32)
            )
            baskets.append(baskets_in_column(sheet.field(position), lines, sheet.name))
        elif column := typer.column(
            position, names[position], kind, _ROLES.get(role), position in chosen
        ):
            columns.append(column)
    if len(baskets) > 1:
        raise FormatError(f"{sheet.name} has {len(baskets)} basket columns. Join them into one.")
    if not columns and not baskets:
        raise FormatError(f"{sheet.name} is empty: no column holds a value.")
    known = context.read()
    notes = [*sheet.notes, *typer.notes(), *context.notes, *(baskets[0].notes if baskets else ())]
    if renamed := [name for name, own in zip(names, plain, strict=True) if name != own]:
        notes.append(
            f"Numbered {counted(len(renamed), 'column')} whose name was taken: {listed(renamed)}."
        )
    if context.customer:
        notes.append(f"Read column {sheet.names[context.customer[0]]!r} as the rows' customers.")
    table = Columns(len(sheet), columns, baskets[0] if baskets else None, notes, known)
    return with_class(table, names[chosen[0]] if chosen else None, sheet.name, or_last=True)


def _name(names: Sequence[Hashable], position: int) -> str:
    return f"column {position + 1}" if names[position] in ("", None) else str(names[position])
