"""Whether a column is discrete, continuous or free text, by its name and all of its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import DONT_KNOW, EMPTY, Field, spread
from orangish.common.flags import are_flags, are_zero_or_one
from orangish.common.wording import counted, listed
from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.columns import MISSING_WORDS, Role, coded_column, in_orange_order, is_unnamed
from orangish.formats.names import may_identify, names_a_code
from orangish.formats.numbers import NO_NUMBER, is_number, parse_numbers
from orangish.formats.parsed import Column
from orangish.formats.sheet import Sheet, as_text

_DIGITS = frozenset("0123456789")
_LEADING_ZERO = re.compile(r"0\d+")
_MOST_DISCRETE_VALUES = 20
_MOST_DECIMALS = 15


class ColumnTyper:
    """Reads the `used` columns of a sheet, and keeps account of what it assumes."""

    def __init__(self, sheet: Sheet, used: Sequence[int]) -> None:
        self.sheet = sheet
        self._plain = sheet.plain_numbers(
            [i for i in used if not (names_a_code(sheet.names[i]) or may_identify(sheet.names, i))]
        )
        limits.check_cells(sheet.name, len(sheet), len(used))
        sheet.prefetch([position for position in used if position not in self._plain])
        self._empty: list[str] = []
        self._identifiers: list[str] = []
        self._free_texts: list[str] = []
        self._unknowns = Counter[str]()
        self._other_notes: list[str] = []

    def notes(self) -> list[str]:
        sentences = {
            "Dropped {} with no known value: {}.": self._empty,
            "Kept {} as meta, since no value is repeated: {}.": self._identifiers,
            "Kept {} as meta, since few values are repeated: {}.": self._free_texts,
        }
        return [
            *(
                sentence.format(counted(len(names), "column"), listed(names, 5))
                for sentence, names in sentences.items()
                if names
            ),
            *(
                f"Read {word!r} as unknown in {counted(n, 'cell')}."
                for word, n in self._unknowns.items()
            ),
            *self._other_notes,
        ]

    def column(
        self, position: int, name: str, kind: str, role: Role | None, is_class: bool
    ) -> Column | None:
        """`kind` and `role` are those that a prefix gives, if any. None drops the column."""
        is_unmarked = not (kind or role or is_class)
        if is_unmarked and self._identifies(position):
            self._identifiers.append(name)
            return self._string(position, name, "meta")
        if kind == "S":
            return self._string(position, name, role or "meta")
        role = role or "feature"
        if kind != "D" and (numeric := self._numeric(position, name, role, required=kind == "C")):
            return numeric
        field = self._texts(position)
        known = self._known(field, MISSING_WORDS if self.sheet.is_text else frozenset("?"))
        if not known and is_unmarked and len(self.sheet):
            if not is_unnamed(self.sheet.names[position]):
                self._empty.append(name)
            return None
        categories = self.sheet.categories(position)
        if categories is not None:
            order = dict.fromkeys(
                text for text in map(as_text, categories) if text not in ("", "?")
            )
            return coded_column(name, "discrete", role, field, list(order))
        if is_unmarked and len(known) > _MOST_DISCRETE_VALUES and _few_repeat(field):
            self._free_texts.append(name)
            return coded_column(name, "string", "meta", field, known)
        return coded_column(name, "discrete", role, field, in_orange_order(known))

    def _texts(self, position: int) -> Field:
        field = self.sheet.field(position)
        return field if self.sheet.is_text else field.mapped(as_text)

    def _string(self, position: int, name: str, role: Role) -> Column:
        field = self._texts(position)
        return coded_column(name, "string", role, field, list(map(str, field.values)))

    def _identifies(self, position: int) -> bool:
        if not may_identify(self.sheet.names, position) and (
            position or not self._is_key_of_flags()
        ):
            return False
        field = self.sheet.field(position)
        return bool(field.values) and field.is_unique()

    def _is_key_of_flags(self) -> bool:
        """Whether the first column goes beyond 0 and 1, and the others do not."""
        rows = self.sheet.sample()
        others = (cell for row in rows for cell in row[1:] if cell not in MISSING_WORDS)
        first = (cell for row in rows for cell in row[:1] if cell not in MISSING_WORDS)
        return len(self.sheet.names) > 2 and are_flags(others) and not are_flags(first)

    def _known(self, field: Field, missing: frozenset[str]) -> list[str]:
        texts = list(map(str, field.values))
        for code, text in enumerate(texts):
            if text in missing and text != "?":
                self._unknowns[text] += int(np.count_nonzero(field.codes == code))
        return [text for text in texts if text not in missing]

    def _numeric(self, position: int, name: str, role: Role, *, required: bool) -> Column | None:
        """The column if it holds amounts or single digits, and None if it holds codes or words."""
        if plain := self._plain.get(position):
            if plain.are_digits and not required:
                return _digits(name, role, plain.numbers)
            return Column(
                name,
                "continuous",
                role,
                plain.numbers,
                decimals=min(plain.decimals, _MOST_DECIMALS),
            )
        numbers = self.sheet.numbers(position)
        if numbers is None:
            return self._of_text(position, name, role, required) if self.sheet.is_text else None
        known = numbers[~np.isnan(numbers)]
        if required or not (known == np.rint(known)).all():
            return Column(name, "continuous", role, numbers.astype(np.float64))
        if names_a_code(name) or are_zero_or_one(known):
            return None
        # Whole numbers are digits only if their type says so: 3.0 is a measurement.
        are_digits = known.min() >= 0 and known.max() <= 9
        if are_digits and not any(
            isinstance(value, float) for value in self.sheet.field(position).values
        ):
            return _digits(name, role, numbers.astype(np.float64))
        return Column(name, "continuous", role, numbers.astype(np.float64))

    def _of_text(self, position: int, name: str, role: Role, required: bool) -> Column | None:
        field = self._texts(position)
        texts = list(map(str, field.values))
        known = [text for text in texts if text not in NO_NUMBER]
        if not required:
            are_whole = all(map(str.isdigit, known))
            are_codes = are_whole and (
                names_a_code(name) or any(map(_LEADING_ZERO.fullmatch, known))
            )
            has_word = any(text.isalpha() for text in set(texts) - MISSING_WORDS)
            if (
                are_codes
                or not any(map(is_number, known[:3]))
                or (has_word and _DIGITS.issuperset(known))
            ):
                return None
        numbers = parse_numbers(texts, self.sheet.decimal)
        unread = np.flatnonzero(np.isnan(numbers.values)).tolist()
        if bad := [code for code in unread if texts[code] not in NO_NUMBER]:
            problem = f"{self.sheet.place(field.first_row(bad[0]))}: {texts[bad[0]]!r:.60}"
            if required:
                raise FormatError(
                    f"{problem} is not a number, but column {name!r} is marked continuous. "
                    "Correct it, or write ? for an unknown value."
                )
            if 5 * len(bad) <= len(known):
                self._other_notes.append(f"Read {name!r} as text because of {problem}.")
            return None
        if numbers.doubtful:
            raise FormatError(
                f"{self.sheet.name}: the comma in {numbers.doubtful!r:.40}, in column {name!r}, "
                "could mark decimals or thousands. Save the numbers with a decimal point and no "
                "thousands separator."
            )
        self._known(field, NO_NUMBER)
        cells = spread(numbers.values, field.codes, np.nan)
        if _DIGITS.issuperset(known) and not required:
            return _digits(name, role, cells)
        return Column(name, "continuous", role, cells, decimals=numbers.decimals)


def _digits(name: str, role: Role, numbers: NDArray[np.float64]) -> Column:
    """Single digits are most often ratings or codes, so as in Orange they are discrete."""
    digits = np.where(np.isnan(numbers), 10, numbers).astype(np.intp)
    occurring = np.flatnonzero(np.bincount(digits, minlength=10)[:10])
    codes = np.full(11, DONT_KNOW, np.int32)
    codes[occurring] = np.arange(len(occurring))
    return Column(
        name, "discrete", role, codes[digits], tuple(map(str, occurring.tolist())), is_ordinal=True
    )


def _few_repeat(field: Field) -> bool:
    counts = np.bincount(field.codes[field.codes != EMPTY])
    return bool(2 * np.count_nonzero(counts > 1) < len(counts))
