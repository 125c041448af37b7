"""The attribute-value layout, for sources that declare no types: these are told from the cells."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import counted, listed
from orangish.errors import FormatError, option
from orangish.formats import limits
from orangish.formats.cells import EMPTY, Field, spread
from orangish.formats.columns import (
    MISSING_WORDS,
    Role,
    check_distinct,
    coded_column,
    in_orange_order,
    loose,
)
from orangish.formats.files.delimited import TextSheet
from orangish.formats.files.tab import baskets_in_column
from orangish.formats.guessing import evidence
from orangish.formats.guessing.headers import is_data, is_unnamed, may_identify
from orangish.formats.layouts.onehot import goes_beyond_flags
from orangish.formats.mentions import AS_BASKETS
from orangish.formats.numbers import NO_NUMBER, is_number, parse_numbers
from orangish.formats.parsed import Baskets, Column, Columns
from orangish.formats.sheet import Sheet, as_text

_PREFIX = re.compile(r"(?=[cmiDCSB])([cmi]?)([DCSB]?)#(.+)", re.DOTALL)
_ROLES: dict[str, Role] = {"c": "class", "m": "meta"}
_DIGITS = frozenset("0123456789")
_MOST_DISCRETE_VALUES = 20


def table_of(sheet: Sheet, class_var: Hashable) -> Columns:
    """The sheet's columns, with no class yet unless a prefix marks one."""
    rows = sheet.sample()
    prefixes = [_PREFIX.fullmatch(str(name)) for name in sheet.names]
    if not any(prefixes) and loose(class_var) not in map(loose, sheet.names):
        _refuse_other_layouts(sheet, rows)
    used = [i for i, prefix in enumerate(prefixes) if not (prefix and prefix[1] == "i")]
    sheet.prefetch(used)
    limits.check_cells(sheet.name, len(sheet), len(used))
    reader = _ColumnReader(sheet, evidence.is_onehot(sheet.names, rows))
    columns, baskets = [], []
    for position in used:
        prefix = prefixes[position]
        role, kind, name = prefix.groups() if prefix else ("", "", _name(sheet.names, position))
        if kind == "B":
            baskets.append(reader.baskets(position))
        elif column := reader.column(position, name, kind, _ROLES.get(role), class_var):
            columns.append(column)
    if len(baskets) > 1:
        raise FormatError(f"{sheet.name} has {len(baskets)} basket columns. Join them into one.")
    if not columns and not baskets:
        raise FormatError(f"{sheet.name} is empty: no column holds a value.")
    check_distinct((column.name for column in columns), sheet.name)
    notes = sheet.notes + reader.notes()
    if evidence.is_long(sheet.names, rows):
        notes.append("Read each line as a row. To group lines into baskets, use Table.from_long.")
    return Columns(len(sheet), columns, baskets[0] if baskets else None, notes)


def _name(names: Sequence[Hashable], position: int) -> str:
    return f"column {position + 1}" if names[position] in ("", None) else str(names[position])


def _refuse_other_layouts(sheet: Sheet, rows: list[list[str]]) -> None:
    names = list(map(as_text, sheet.names))
    if len(names) == 1 and "|" in names[0]:
        raise FormatError(
            f"{sheet.name} has one column. If | separates its cells, pass "
            + option("sep", "|")
            + " or, if each "
            "line is a basket, use " + AS_BASKETS + "."
        )
    if evidence.holds_baskets(names, rows):
        raise FormatError(
            f"{sheet.name} holds one basket a row, not a column for each attribute. Read it with "
            + AS_BASKETS
            + ". If it is a table after all, name its class with "
            + option("class_var")
            + "."
        )
    if isinstance(sheet, TextSheet) and is_data(names, rows):
        raise FormatError(
            f"{sheet.name} has no header: {listed(names, 3)} are values like those below them. "
            "Add a line of column names or, if each line is a basket, use " + AS_BASKETS + "."
        )


class _ColumnReader:
    """Reads a sheet's columns, and keeps account of what it assumes."""

    def __init__(self, sheet: Sheet, is_onehot: bool) -> None:
        self.sheet, self.is_onehot = sheet, is_onehot
        self.is_text = isinstance(sheet, TextSheet)
        self.empty: list[str] = []
        self.identifiers: list[str] = []
        self.free_texts: list[str] = []
        self.unknowns: dict[str, int] = {}
        self.other_notes: list[str] = []

    def notes(self) -> list[str]:
        sentences = {
            "Dropped {} with no known value: {}.": self.empty,
            "Kept {} as meta, since no value is repeated: {}.": self.identifiers,
            "Kept {} as meta, since few values are repeated: {}.": self.free_texts,
        }
        return [
            *(
                sentence.format(counted(len(names), "column"), listed(names, 5))
                for sentence, names in sentences.items()
                if names
            ),
            *(
                f"Read {word!r} as unknown in {counted(n, 'cell')}."
                for word, n in self.unknowns.items()
            ),
            *self.other_notes,
        ]

    def baskets(self, position: int) -> Baskets:
        lines = self.sheet.lines if isinstance(self.sheet, TextSheet) else None
        rows = np.arange(len(self.sheet), dtype=np.int32) if lines is None else lines
        baskets = baskets_in_column(self.sheet.field(position), rows, self.sheet.name)
        self.other_notes += baskets.notes
        return baskets

    def column(
        self, position: int, name: str, kind: str, role: Role | None, class_var: Hashable
    ) -> Column | None:
        is_class = role == "class" or (class_var is not None and loose(class_var) == loose(name))
        is_plain = not (kind or role or is_class)
        if is_plain and self._identifies(position):
            self.identifiers.append(name)
            return self._string(position, name, "meta")
        if kind == "S":
            return self._string(position, name, role or "meta")
        role = role or "feature"
        numbers = None if kind == "D" else self.sheet.numbers(position)
        if numbers is not None and (kind == "C" or self._is_continuous(position, numbers)):
            return Column(name, "continuous", role, numbers.astype(np.float64))
        field = self._texts(position)
        if self.is_text and kind != "D":
            column = self._numeric(position, field, name, role, required=kind == "C")
            if column:
                return column
        known = self._known(field, MISSING_WORDS if self.is_text else frozenset("?"))
        if not known and is_plain and len(self.sheet):
            if not is_unnamed(self.sheet.names[position]):
                self.empty.append(name)
            return None
        categories = self.sheet.categories(position)
        if categories is not None:
            order = dict.fromkeys(
                text for text in map(as_text, categories) if text not in ("", "?")
            )
            return coded_column(name, "discrete", role, field, list(order))
        if is_plain and len(known) > _MOST_DISCRETE_VALUES and _few_repeat(field):
            self.free_texts.append(name)
            return coded_column(name, "string", "meta", field, known)
        return coded_column(name, "discrete", role, field, in_orange_order(known))

    def _texts(self, position: int) -> Field:
        field = self.sheet.field(position)
        return field if self.is_text else field.mapped(as_text)

    def _string(self, position: int, name: str, role: Role) -> Column:
        field = self._texts(position)
        return coded_column(name, "string", role, field, list(map(str, field.values)))

    def _identifies(self, position: int) -> bool:
        by_name = may_identify(self.sheet.names, position)
        if not (by_name or (position == 0 and self.is_onehot)):
            return False
        field = self.sheet.field(position)
        return bool(field.values) and field.is_unique() and (by_name or goes_beyond_flags(field))

    def _is_continuous(self, position: int, numbers: NDArray[Any]) -> bool:
        """Integers of one digit, and floats that are all 0 or 1, are values rather than amounts."""
        known = numbers[~np.isnan(numbers)]
        if ((known == 0) | (known == 1)).all():
            return False
        if known.min() < 0 or known.max() > 9 or (known % 1).any():
            return True
        return any(isinstance(value, float) for value in self.sheet.field(position).values)

    def _known(self, field: Field, missing: frozenset[str]) -> list[str]:
        texts = list(map(str, field.values))
        for code, text in enumerate(texts):
            if text in missing and text != "?":
                n_cells = int(np.count_nonzero(field.codes == code))
                self.unknowns[text] = self.unknowns.get(text, 0) + n_cells
        return [text for text in texts if text not in missing]

    def _numeric(
        self, position: int, field: Field, name: str, role: Role, *, required: bool
    ) -> Column | None:
        texts = list(map(str, field.values))
        known = [text for text in texts if text not in NO_NUMBER]
        if not required and not any(map(is_number, known[:3])):
            return None
        if not required and _DIGITS.issuperset(known):
            if any(text.isalpha() for text in set(texts) - MISSING_WORDS):
                return None
            return coded_column(
                name, "discrete", role, field, sorted(self._known(field, NO_NUMBER))
            )
        numbers = parse_numbers(texts, self.sheet.decimal)
        unread = np.flatnonzero(np.isnan(numbers.values)).tolist()
        bad = [code for code in unread if texts[code] not in NO_NUMBER]
        if bad:
            problem = f"{self.sheet.place(field.first_row(bad[0]))}: {texts[bad[0]]!r:.60}"
            if required:
                raise FormatError(
                    f"{problem} is not a number, but column {name!r} is marked continuous. "
                    "Correct it, or write ? for an unknown value."
                )
            if 5 * len(bad) <= len(known):
                self.other_notes.append(f"Read {name!r} as text because of {problem}.")
            return None
        if numbers.doubtful:
            raise FormatError(
                f"{self.sheet.name}: the comma in {numbers.doubtful!r:.40}, in column {name!r}, "
                "could mark decimals or thousands. Save the numbers with a decimal point and no "
                "thousands separator."
            )
        self._known(field, NO_NUMBER)
        cells = spread(numbers.values, field.codes, np.nan)
        return Column(name, "continuous", role, cells, decimals=numbers.decimals)


def _few_repeat(field: Field) -> bool:
    counts = np.bincount(field.codes[field.codes != EMPTY])
    return bool(2 * np.count_nonzero(counts > 1) < len(counts))
