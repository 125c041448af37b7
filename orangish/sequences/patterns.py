"""`Patterns`: what `get_patterns` returns."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from numbers import Integral
from typing import TYPE_CHECKING, Any, TextIO, overload

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.tables import SHOWN_ROWS, NamedColumns, Previewed, size_line
from orangish.common.wording import events_text
from orangish.common.writing import FilePath
from orangish.engine.itemsets.query import FoundSets
from orangish.engine.sequences.timeline import events_of
from orangish.extras import require
from orangish.rules.indexing import position_of, positions_of
from orangish.rules.storage.export import export

if TYPE_CHECKING:
    import pandas

Pattern = tuple[tuple[Hashable, ...], ...]

_AT_ONCE = 1 << 14


@attrs.frozen(eq=False, repr=False)
class Patterns(Previewed, Sequence[Pattern]):
    """Sequential patterns, stored as arrays. Each is a tuple of events, which are tuples of labels.

    An index may also be a slice, a mask or a list of positions.

    Attributes
    ----------
    n_examples : int
        The number of sequences.
    notes : list of str
    """

    _found: FoundSets
    _labels: Sequence[Hashable]
    n_examples: int
    notes: list[str]

    @property
    def counts(self) -> NDArray[np.int64]:
        """For each pattern, the number of sequences that hold it."""
        return np.broadcast_to(self._found.counts, len(self))  # a read-only view

    @property
    def supports(self) -> NDArray[np.float64]:
        """For each pattern, the share of sequences that hold it."""
        return self.counts / self.n_examples

    def labels(self) -> list[Pattern]:
        """Each pattern as a tuple of tuples of labels."""
        return list(self)

    def to_pandas(self) -> pandas.DataFrame:
        """A frame of ``support``, ``count`` and ``pattern``."""
        pd = require("pandas", "to_pandas")
        patterns = np.fromiter(self, object, len(self))
        return pd.DataFrame({"support": self.supports, "count": self.counts, "pattern": patterns})

    def save(self, path: FilePath | TextIO) -> None:
        """Export to ``.csv``, ``.xlsx`` or ``.parquet``, or as CSV to a text stream."""
        export(self._columns(), path, "patterns")

    def __len__(self) -> int:
        return len(self._found)

    @overload
    def __getitem__(self, key: int) -> Pattern: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Patterns: ...
    def __getitem__(self, key: Any) -> Pattern | Patterns:
        if isinstance(key, Integral):
            return self[[position_of(key, len(self))]].labels()[0]
        found = self._found.take(positions_of(key, len(self)))
        return attrs.evolve(self, found=found, notes=list(self.notes))

    def __iter__(self) -> Iterator[Pattern]:
        for start in range(0, len(self), _AT_ONCE):
            events, starts = events_of(self[start : start + _AT_ONCE]._found.sets())
            named = tuple(events.tuples(self._labels))
            yield from (named[first:end] for first, end in pairwise(starts.tolist()))

    def _columns(self) -> dict[str, NDArray[Any]]:
        texts = np.fromiter(map(events_text, self), object, len(self))
        return {"support": self.supports, "count": self.counts, "pattern": texts}

    def _preview(self) -> tuple[NamedColumns, list[str]]:
        shown = {name: column.tolist() for name, column in self[:SHOWN_ROWS]._columns().items()}
        return shown, [size_line(len(self), "pattern"), *self.notes]
