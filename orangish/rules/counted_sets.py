"""What itemsets and sequential patterns share: counts, statistics, ranking and export."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar, Literal, Self, TextIO, TypeVar, overload

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.tables import SHOWN_ROWS, NamedColumns, Previewed, size_line
from orangish.common.wording import shown
from orangish.common.writing import FilePath
from orangish.engine.itemsets.query import FoundSets
from orangish.items.vocabulary import Vocabulary
from orangish.items.weights import Scale
from orangish.rules.indexing import position_of, positions_of
from orangish.rules.measures import Floats
from orangish.rules.names import StatisticName
from orangish.rules.ranking import best_first, check_known
from orangish.rules.statistics import STATISTICS, in_declared_order
from orangish.rules.storage.export import export

Element = TypeVar("Element")
SetQuantity = Literal["count", "support"] | StatisticName


@attrs.frozen(eq=False, repr=False, slots=False)
class CountedSets(Previewed, Sequence[Element]):
    found: FoundSets
    vocabulary: Vocabulary
    _total: int
    notes: list[str]
    _scale: Scale = attrs.Factory(Scale)
    _statistics: Mapping[str, Floats] = attrs.field(factory=dict)

    noun: ClassVar[str]

    def exported(self, name: Callable[[object], str] = shown) -> dict[str, NDArray[Any]]:
        # Those of an export, in their order.
        raise NotImplementedError

    @property
    def counts(self) -> NDArray[Any]:
        """For each, the number of rows or sequences that hold it, or the sum of their weights."""
        return np.asarray(self._scale.unscaled(np.broadcast_to(self.found.counts, len(self))))

    @property
    def n_examples(self) -> float:
        """The number of rows or sequences, or the sum of their weights."""
        total: float = self._scale.unscaled(self._total)
        return total

    @property
    def supports(self) -> Floats:
        """For each, the share of rows or sequences that hold it."""
        return self.found.counts / self._total

    @property
    def statistics(self) -> list[str]:
        """The names of the statistics that they have."""
        return in_declared_order(dict(self._statistics))

    def measure(self, name: SetQuantity) -> NDArray[Any]:
        """An array of ``"count"``, ``"support"`` or a statistic, which is NaN if it is unknown."""
        checks.one_of("count", "support", *STATISTICS)("by", name)
        if name in STATISTICS:
            return np.array(self._statistics.get(name, np.full(len(self), np.nan)))
        return self.counts.copy() if name == "count" else self.supports

    def top(self, n: int, by: SetQuantity = "count") -> Self:
        """The best `n`, best first. Ties keep their order."""
        check_known(by, self._statistics, self.noun)
        return self[best_first({by: self.measure(by)}, checks.whole_number("n", n, 0))]

    def save(self, path: FilePath | TextIO) -> None:
        """Export to ``.csv``, ``.xlsx`` or ``.parquet``, or as CSV to a text stream."""
        export({**self.exported(str), **self._statistics}, path, f"{self.noun}s")

    def __len__(self) -> int:
        return len(self.found)

    @overload
    def __getitem__(self, key: int) -> Element: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, key: Any) -> Element | Self:
        if isinstance(key, Integral):
            return next(iter(self[[position_of(key, len(self))]]))
        positions = positions_of(key, len(self))
        statistics = {name: values[positions] for name, values in self._statistics.items()}
        found = self.found.take(positions)
        return attrs.evolve(self, found=found, notes=list(self.notes), statistics=statistics)

    def preview(self) -> tuple[NamedColumns, list[str]]:
        first = self[:SHOWN_ROWS]
        columns = {"support": first.supports, "count": first.counts, **first._statistics}
        lines = [size_line(len(self), self.noun), *self.notes]
        return {name: each.tolist() for name, each in (columns | first.exported()).items()}, lines
