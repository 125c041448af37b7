"""The values of a column that has very many, kept in arrays until one is asked for.

Three million receipt numbers take 200 MB as Python's strings, and hardly anything reads them.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.formats.dictionary import Dictionary

_MOST_LISTED = 1 << 17
_BATCH = 1 << 12


@attrs.frozen(eq=False)
class Packed(Sequence[Any]):
    """The texts of a dictionary that have these codes; or without one, these whole numbers.

    It is pickled as a list.
    """

    numbers: NDArray[Any]
    dictionary: Dictionary | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        numbers = np.atleast_1d(self.numbers[index])
        values = numbers.tolist() if self.dictionary is None else self.dictionary.texts(numbers)
        return values if isinstance(index, slice) else values[0]

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _BATCH):
            yield from self[start : start + _BATCH]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def listed_if_few(self) -> Sequence[Any]:
        return self if len(self) > _MOST_LISTED else self[:]


def texts_of(dictionary: Dictionary) -> Sequence[str]:
    """All the texts of a dictionary that is complete."""
    dictionary.close()
    return Packed(np.arange(dictionary.size, dtype=np.int32), dictionary).listed_if_few()


def only(values: Sequence[Hashable], is_kept: NDArray[np.bool_]) -> Sequence[Hashable]:
    if isinstance(values, Packed):
        return Packed(values.numbers[is_kept], values.dictionary)
    return list(compress(values, is_kept.tolist()))


def ending_like(values: Sequence[Hashable], words: Iterable[str]) -> Sequence[Hashable]:
    """The values, less some of those that do not end in the last two letters of any word."""
    if not isinstance(values, Packed) or values.dictionary is None:
        return values
    is_wanted = np.zeros(1 << 16, bool)
    is_wanted[[int.from_bytes(word.encode()[-2:]) for word in words if word]] = True
    return only(values, is_wanted[values.dictionary.endings(values.numbers)])


def among(values: Sequence[Hashable], words: Collection[str]) -> set[str]:
    """Those of the words that are among the values."""
    return set(words).intersection(ending_like(values, words))
