"""Rules as parallel arrays: what inducers make, and what all bulk work is done on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, get_args

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.data.encoding import Examples
from orangish.engine.lists import ItemLists, Positions
from orangish.items.sequence_vocabulary import SequenceVocabulary
from orangish.items.vocabulary import Vocabulary
from orangish.rules.measures import MEASURES
from orangish.rules.names import CountName, MeasureName, SizeName, StatisticName

COUNTS: tuple[CountName, ...] = get_args(CountName)
SIZES: tuple[SizeName, ...] = get_args(SizeName)
STATISTICS: tuple[StatisticName, ...] = get_args(StatisticName)

_OF_WHOLE_TABLE: tuple[MeasureName, ...] = (
    "jaccard",
    "imbalance",
    "odds_ratio",
    "relative_risk",
    "yule_q",
    "yule_y",
    "phi",
    "kappa",
    "gini",
    "j_measure",
    "zhang",
    "chi_squared",
    "fisher_p",
)


@attrs.frozen(eq=False)
class RuleArrays:
    """Rule `i` is `sides[left[i]] -> sides[right[i]]`. No array is ever changed in place."""

    vocabulary: Vocabulary
    sides: ItemLists  # ascending; the pool may hold repeats, and sides that no rule uses
    left: Positions
    right: Positions
    n_applies_left: NDArray[Any]  # the three counts are int64, or float64 with weights
    n_applies_right: NDArray[Any]
    n_applies_both: NDArray[Any]
    n_examples: Any  # a number; one for each rule only where rules of several tables were joined
    examples: Examples | None = None
    # What was worked out from the data beside the counts, by name. NaN where it is not known.
    statistics: Mapping[str, NDArray[np.float64]] = attrs.field(factory=dict)

    def __len__(self) -> int:
        return len(self.left)

    @property
    def counts(self) -> tuple[NDArray[Any], ...]:
        """The four counts of each rule, in the order that measures take them."""
        n_examples = np.broadcast_to(self.n_examples, len(self))
        return self.n_applies_left, self.n_applies_right, self.n_applies_both, n_examples

    @property
    def rounding(self) -> float:
        """How far apart, relatively, two equal ratios of these counts may come out."""
        return 1e-14 if any(count.dtype.kind == "f" for count in self.counts) else 0

    def measure(self, name: str) -> NDArray[Any]:
        """A new array of a measure, or of one of `COUNTS`, `SIZES` or `STATISTICS`."""
        if name in COUNTS:
            return self.counts[COUNTS.index(name)].copy()
        if name in STATISTICS:
            return np.array(self.statistics.get(name, np.full(len(self), np.nan)))
        if name in SIZES:
            chosen = (self.left, self.right)[SIZES.index(name)]
            return self.sides.offsets[1:][chosen] - self.sides.offsets[chosen]
        return np.asarray(measure_of(self.vocabulary, name, self.counts))

    def take(self, positions: Positions | slice) -> RuleArrays:
        """The rules at these positions, over the same pool of sides."""
        return attrs.evolve(
            self,
            left=self.left[positions],
            right=self.right[positions],
            n_applies_left=self.n_applies_left[positions],
            n_applies_right=self.n_applies_right[positions],
            n_applies_both=self.n_applies_both[positions],
            n_examples=self.n_examples[positions] if np.ndim(self.n_examples) else self.n_examples,
            statistics={name: values[positions] for name, values in self.statistics.items()},
        )

    def compact(self) -> RuleArrays:
        """The same rules, over a pool of only the sides that they use."""
        sides, (left, right) = used_sides(self.sides, self.left, self.right)
        return attrs.evolve(self, sides=sides, left=left, right=right)

    def itemsets(self) -> ItemLists:
        """Each rule's left and right items as one list."""
        sides = self.sides.take(np.column_stack([self.left, self.right]).ravel())
        return ItemLists(sides.offsets[::2], sides.items)

    def map_sides(
        self, chosen: Positions, function: Callable[[tuple[Hashable, ...]], Any]
    ) -> NDArray[Any]:
        """`function(labels)` for `left` or `right`, worked out once for a side that rules share."""
        sides, (places,) = used_sides(self.sides, chosen)
        made = map(function, sides.tuples(self.vocabulary.labels))
        return np.fromiter(made, object, len(sides))[places]


def measure_of(vocabulary: Vocabulary, name: str, counts: Sequence[Any]) -> Any:
    """A measure of one rule's counts, or of arrays of them.

    A sequence can hold both sides of a rule in the wrong order, and it then counts for each side
    but not for both. If that leaves no two-by-two table, the measures of that table are NaN.
    """
    values = MEASURES[name].compute(*counts)
    if isinstance(vocabulary, SequenceVocabulary) and name in _OF_WHOLE_TABLE:
        return np.where(are_possible(*counts), values, np.nan)[()]
    return values


def used_sides(pool: ItemLists, *choices: Positions) -> tuple[ItemLists, Sequence[Positions]]:
    """The sides that some choice names, and each choice as positions among those."""
    is_used = np.zeros(len(pool), bool)
    for chosen in choices:
        is_used[chosen] = True
    used = np.flatnonzero(is_used)
    if len(used) == len(pool):
        return pool, choices
    place = np.empty(len(pool), np.int64)
    place[used] = np.arange(len(used))
    return pool.take(used), [place[chosen] for chosen in choices]


def one_if_equal(totals: NDArray[Any]) -> Any:
    """Each rule's number of rows, as `RuleArrays.n_examples` holds it."""
    if not len(totals):
        return 0
    return totals[0].item() if (totals == totals[0]).all() else totals


def are_ordered(left: Any, right: Any, both: Any, n: Any) -> Any:
    """Whether no count exceeds one that includes it."""
    return (
        (both >= 0) & (both <= left) & (both <= right) & (left <= n) & (right <= n) & (n < np.inf)
    )


def are_possible(left: Any, right: Any, both: Any, n: Any) -> Any:
    """Whether some rows give these counts: no cell of their two-by-two table is negative."""
    is_whole = np.asarray(left + right + both + n).dtype.kind != "f"
    slack = 0 if is_whole else n * 1e-12  # sums of weights are rounded
    return are_ordered(left, right, both, n) & (right - both <= n - left + slack)


def fit_data(vocabulary: Vocabulary | None, counts: Sequence[Any]) -> Any:
    """Whether some data of the rules' kind gives these counts."""
    return (are_ordered if isinstance(vocabulary, SequenceVocabulary) else are_possible)(*counts)
