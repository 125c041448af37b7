"""`Patterns`: what `get_patterns` returns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.memory import within_memory
from orangish.common.wording import events_text, shown
from orangish.engine.sequences.timeline import events_of
from orangish.extras import require
from orangish.rules.counted_sets import CountedSets

if TYPE_CHECKING:
    import pandas

Pattern = tuple[tuple[Hashable, ...], ...]

_AT_ONCE = 1 << 14


@within_memory
@attrs.frozen(eq=False, repr=False, slots=False)
class Patterns(CountedSets[Pattern]):
    """Sequential patterns, stored as arrays. Each is a tuple of events, which are tuples of labels.

    An index may also be a slice, a mask or a list of positions.

    Attributes
    ----------
    notes : list of str
    """

    noun = "pattern"

    def labels(self) -> list[Pattern]:
        """Each pattern as a tuple of tuples of labels."""
        return list(self)

    def to_pandas(self) -> pandas.DataFrame:
        """A frame of ``support``, ``count`` and ``pattern``."""
        pd = require("pandas", "to_pandas")
        patterns = np.fromiter(self, object, len(self))
        return pd.DataFrame({"support": self.supports, "count": self.counts, "pattern": patterns})

    def __iter__(self) -> Iterator[Pattern]:
        for start in range(0, len(self), _AT_ONCE):
            events, starts = events_of(self[start : start + _AT_ONCE].found.sets())
            named = tuple(events.tuples(self.vocabulary.labels))
            yield from (named[first:end] for first, end in pairwise(starts.tolist()))

    def exported(self, name: Callable[[object], str] = shown) -> dict[str, NDArray[Any]]:
        texts = np.fromiter((events_text(each, name) for each in self), object, len(self))
        return {"support": self.supports, "count": self.counts, "pattern": texts}
