"""Several files or frames as one sheet, or as one list of baskets."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Field, field_of, joined_fields
from orangish.common.wording import listed, numbered_repeats
from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.columns import loose
from orangish.formats.files.delimited import TextSheet, scan_columns
from orangish.formats.parsed import Baskets
from orangish.formats.sheet import MOST_COLUMNS_APART, Rows, Sheet, as_sample, as_text, sample_size


class JoinedSheet(Sheet):
    """The rows of one part after another's. Columns are matched by name.

    Each part may have `constants`: columns with one value, which its folder's name gives.
    """

    def __init__(
        self, parts: Sequence[Sheet], constants: Sequence[Mapping[str, Hashable]], name: str
    ) -> None:
        self.parts, self.name, self._constants = parts, name, constants
        if all(isinstance(part, TextSheet) and not part.n_header for part in parts):
            widest = max((part.names for part in parts), key=len)
            for part in parts:  # each has as many numbered columns as its longest basket has items
                part.names = widest
        self.names = [*parts[0].names, *(key for key in constants[0] if key not in parts[0].names)]
        self.is_text, self.decimal = any(part.is_text for part in parts), parts[0].decimal
        self._positions = [self._matched(*pair) for pair in zip(parts, constants, strict=True)]
        self._own_notes: list[str] = []
        self._fields = {}
        self.runner = parts[0].runner

    def _matched(self, part: Sheet, constants: Mapping[str, Hashable]) -> list[int | None]:
        """Each column's position in the part, or None for a constant."""
        if list(part.names) == self.names:
            return list(range(len(self.names)))
        wanted = numbered_repeats([loose(name) for name in self.names])
        own = {
            name: i for i, name in enumerate(numbered_repeats([loose(name) for name in part.names]))
        }
        lacking = [
            name
            for name, key in zip(self.names, wanted, strict=True)
            if key not in own and name not in constants
        ]
        extra = [part.names[own[key]] for key in own if key not in set(wanted)]
        if lacking or extra:
            differences = [
                f"{verb} {listed(names, 5)}"
                for verb, names in (("lacks", lacking), ("adds", extra))
                if names
            ]
            place = (
                f"{part.name}, line {part.header_line}"
                if isinstance(part, TextSheet)
                else part.name
            )
            raise FormatError(
                f"{place} has other columns than {self.parts[0].name}: it "
                f"{' and '.join(differences)}. "
                "Give the parts the same columns, or read them apart."
            )
        return [own.get(key) for key in wanted]

    @property
    def notes(self) -> list[str]:  # type: ignore[override]
        return [
            *notes_of_parts([(part.name, part.notes) for part in self.parts]),
            *dict.fromkeys(self._own_notes),
        ]

    def __len__(self) -> int:
        n_rows = sum(map(len, self.parts))
        limits.check_count(self.name, n_rows, "rows")
        return n_rows

    def _of_each(self, method: str, column: int) -> list[Any] | None:
        """What a method of `Sheet` gives for every part; None unless it gives something for all."""
        found = []
        for part, positions in zip(self.parts, self._positions, strict=True):
            found.append(
                None if positions[column] is None else getattr(part, method)(positions[column])
            )
            if found[-1] is None:
                return None
        return found

    def prefetch(self, columns: Sequence[int]) -> None:
        wanted = sorted({*columns} - self._fields.keys())
        texts = [part for part in self.parts if isinstance(part, TextSheet)]
        if len(texts) == len(self.parts) and len(wanted) <= MOST_COLUMNS_APART:
            # As one text, so that each value is kept once and small files share the cores.
            wanted = [
                each for each in wanted if all(own[each] is not None for own in self._positions)
            ]
            places = [[cast(int, own[each]) for each in wanted] for own in self._positions]
            fields = scan_columns(texts, places, self.name) if wanted else []
            self._fields.update(zip(wanted, fields, strict=True))
            return
        for part, positions in zip(self.parts, self._positions, strict=True):
            part.prefetch([own for column in wanted if (own := positions[column]) is not None])
        len(self)  # checks the limit

    def forget(self, but: Collection[int] = ()) -> None:
        super().forget(but)
        for part, positions in zip(self.parts, self._positions, strict=True):
            part.forget([own for each in but if (own := positions[each]) is not None])

    def field(self, column: int) -> Field:
        self.prefetch([column])
        if column not in self._fields:
            self._fields[column] = self._joined_field(column)
        return self._fields[column]

    def _joined_field(self, column: int) -> Field:
        fields = []
        for part, positions, constants in zip(
            self.parts, self._positions, self._constants, strict=True
        ):
            if (own := positions[column]) is not None:
                fields.append(part.field(own))
            else:
                value = field_of([constants[str(self.names[column])]])
                fields.append(value.take(np.zeros(len(part), np.intp)))
        # pandas reads a code as a number in one chunk and as text in the next.
        are_texts = {isinstance(field.values[0], str) for field in fields if field.values}
        if len(are_texts) > 1 or self.is_text:
            fields = [
                field.mapped(as_text)
                if field.values and not isinstance(field.values[0], str)
                else field
                for field in fields
            ]
        if len(are_texts) > 1:
            self._own_notes.append(
                f"Read {self.names[column]!r} as text, which it is in some of the parts."
            )
        return joined_fields(fields)

    def numbers(self, column: int) -> NDArray[Any] | None:
        found = self._of_each("numbers", column)
        return None if found is None else np.concatenate(found)

    def dates(self, column: int) -> NDArray[Any] | None:
        found = self._of_each("dates", column)
        return None if found is None else np.concatenate(found)

    def utc_offsets(self, column: int) -> NDArray[Any] | None:
        found = self._of_each("utc_offsets", column)
        return None if found is None else np.concatenate(found)

    def files(self) -> Field:
        """The part that each row comes from."""
        numbers = np.arange(len(self.parts), dtype=np.int32)
        names = numbered_repeats([part.name for part in self.parts])
        return Field(np.repeat(numbers, list(map(len, self.parts))), names)

    def categories(self, column: int) -> Sequence[Hashable] | None:
        found = self._of_each("categories", column)
        return None if found is None else list(dict.fromkeys(chain(*found)))

    def lists(self, column: int) -> Baskets | None:
        found = self._of_each("lists", column)
        return None if found is None else joined_baskets(found, [part.name for part in self.parts])

    def keys(self) -> Sequence[Hashable] | None:
        found = [part.keys() for part in self.parts]
        return None if None in found else [key for keys in found for key in keys or ()]

    def sample(self) -> Rows:
        size, columns = sample_size(len(self.names)), [list[object]() for _ in self.names]
        for part, positions, constants in zip(
            self.parts, self._positions, self._constants, strict=True
        ):
            if len(columns[0]) >= size:
                break
            rows = part.sample()
            for name, own, cells in zip(self.names, positions, columns, strict=True):
                if own is None:
                    cells += [constants[str(name)]] * len(rows)
                else:
                    cells += [row[own] if own < len(row) else "" for row in rows]
        return as_sample([cells[:size] for cells in columns])

    def place(self, row: int) -> str:
        for part in self.parts[:-1]:
            if row < len(part):
                return part.place(row)
            row -= len(part)
        return self.parts[-1].place(row)


def notes_of_parts(named: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """Each note once. One that does not hold for every part says which it holds for."""
    holds_for: dict[str, list[str]] = {}
    for name, notes in named:
        for note in notes:
            holds_for.setdefault(note, []).append(name)
    return [
        note if len(names) == len(named) or names[0] in note else f"In {listed(names)}: " + note
        for note, names in holds_for.items()
    ]


def joined_baskets(parts: Sequence[Baskets], names: Sequence[str]) -> Baskets:
    """The baskets of one part after another's. They have no context yet."""
    if len(parts) == 1:
        return parts[0]
    sizes = np.concatenate([np.diff(part.offsets) for part in parts])
    items = joined_fields([Field(part.codes, part.labels) for part in parts])
    quantities = None
    if any(part.quantities is not None for part in parts):
        quantities = np.concatenate(
            [
                np.ones(len(part.codes)) if part.quantities is None else part.quantities
                for part in parts
            ]
        )
    money = [part.money for part in parts if part.money is not None]
    has_keys = all(part.keys is not None for part in parts)
    return Baskets(
        np.concatenate([[0], np.cumsum(sizes)]),
        items.codes,
        items.values,
        quantities,
        [key for part in parts for key in part.keys or ()] if has_keys else None,
        notes_of_parts([(name, part.notes) for name, part in zip(names, parts, strict=True)]),
        np.concatenate(money) if len(money) == len(parts) else None,
    )
