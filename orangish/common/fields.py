"""`Field`: a column of labels, held as integer codes into its distinct values."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, count
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import first_known, renumber

DONT_KNOW, DONT_CARE = -1, -2  # the codes of Orange's two kinds of unknown cell
EMPTY = -1
STRETCH = 1 << 17

Codes = NDArray[np.int32]

Taken = TypeVar("Taken")


@attrs.frozen(eq=False, slots=False)
class Field:
    """One column. A code is a position in `values`, or EMPTY."""

    codes: Codes
    values: Sequence[Hashable]

    def compact(self) -> "Field":
        """The same cells with only the values that occur, in order of first appearance."""
        codes, old = renumber(np.ascontiguousarray(self.codes), len(self.values))
        return Field(codes, take(self.values, old))

    def mapped(self, change: Callable[[Hashable], Hashable]) -> "Field":
        """The cells with each value changed. Equal results merge, and None or "" is empty."""
        changed = field_of([change(value) for value in self.values])
        return Field(spread(changed.codes, self.codes, EMPTY), changed.values)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: NDArray[Any] | slice) -> "Field":
        return Field(self.codes[rows], self.values)

    @cached_property
    def cells(self) -> list[Hashable]:
        """Each cell's value, with None for empty ones."""
        return take([*self.values, None], self.codes)

    def is_unique(self) -> bool:
        """Whether no value is repeated. Empty counts as a value."""
        return bool(np.bincount(self.codes + 1).max(initial=0) <= 1)

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))


@attrs.frozen(eq=False)
class Lookup:
    """Numbers or times for many lines. With `codes`, each different one is kept once."""

    values: NDArray[Any]
    codes: NDArray[Any] | None = None

    @classmethod
    def of(cls, by_code: NDArray[Any], codes: Codes, empty: object) -> "Lookup":
        """What `spread` gives, without making it."""
        if codes.min(initial=0) == EMPTY:
            by_code = np.append(by_code, np.array(empty, by_code.dtype))
        return cls(by_code, codes)

    def narrowed(self) -> "Lookup":
        """The same in less memory, if its codes fit in fewer bytes."""
        if self.codes is None or len(self.values) >= 1 << 15:
            return self
        return Lookup(self.values, self.codes.astype(np.int16))

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def __getitem__(self, lines: NDArray[np.intp] | slice) -> NDArray[Any]:
        return self.values[lines] if self.codes is None else self.values.take(self.codes[lines])

    def mapped(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> "Lookup":
        return Lookup(change(self.values), self.codes)

    def where(self, test: Callable[[NDArray[Any]], NDArray[np.bool_]]) -> NDArray[np.bool_]:
        """Which lines pass the test. If none does, that is a single False, which broadcasts."""
        passed = self.mapped(test)
        if not passed.values.any():
            return np.zeros(1, bool)
        return np.concatenate([passed[lines] for lines in stretches(len(self))])


def stretches(n_lines: int) -> list[slice]:
    """Slices that are short enough for NumPy's temporary arrays to stay in the cache."""
    return [slice(start, start + STRETCH) for start in range(0, max(n_lines, 1), STRETCH)]


def field_of(cells: Iterable[Hashable]) -> Field:
    """Python values as a field. None and "" are empty."""
    code_of: dict[Hashable, int] = defaultdict(count().__next__, {None: EMPTY, "": EMPTY})
    codes = np.fromiter(map(code_of.__getitem__, cells), np.int32)
    return Field(codes, list(code_of)[2:])


def joined_fields(parts: Sequence[Field]) -> Field:
    """The cells of one field after another's, with equal values merged."""
    values = field_of(chain.from_iterable(part.values for part in parts))
    starts = accumulate((len(part.values) for part in parts), initial=0)
    codes = [
        spread(values.codes[start : start + len(part.values)], part.codes, EMPTY)
        for part, start in zip(parts, starts, strict=False)
    ]
    return Field(np.concatenate([np.empty(0, np.int32), *codes]), values.values)


def commonest(keys: Field, cells: Field) -> tuple[Field, int]:
    """For each key's code, the value that most of its cells have; and how many keys have several.

    Of values that are as common, the one with the lowest code wins.
    """
    rows, codes = np.ascontiguousarray(keys.codes), np.ascontiguousarray(cells.codes)
    usual, differs = first_known(rows, len(keys.values), codes)
    if differs.any():
        lines = np.flatnonzero(spread(differs, rows, False) & (codes != EMPTY))
        width = len(cells.values)
        pairs, counts = np.unique(
            rows[lines].astype(np.int64) * width + codes[lines], return_counts=True
        )
        pairs = pairs[np.argsort(-counts, kind="stable")]
        owners, best = np.unique(pairs // width, return_index=True)
        usual[owners] = pairs[best] % width
    return Field(usual, cells.values), int(differs.sum())


def spread(by_code: NDArray[Any], codes: Codes, empty: object) -> NDArray[Any]:
    """For each cell the entry for its code, or `empty`."""
    return np.append(by_code, np.array(empty, by_code.dtype))[codes]


def take(values: Sequence[Taken], codes: Codes) -> list[Taken]:
    return [values[code] for code in codes.tolist()]
