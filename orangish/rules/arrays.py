"""Rules as parallel arrays: what inducers make, and what all bulk work is done on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, cast, get_args

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Field
from orangish.data.examples import Examples
from orangish.engine.lists import ItemLists, Items, Mask, Positions, pooled
from orangish.items.vocabulary import Vocabulary
from orangish.rules.measures import MEASURES
from orangish.rules.names import CountName, SizeName
from orangish.rules.statistics import statistic_named
from orangish.rules.tested import SignificanceTest

COUNTS: tuple[CountName, ...] = get_args(CountName)
SIZES: tuple[SizeName, ...] = get_args(SizeName)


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
    tests: Field | None = None  # each rule's `SignificanceTest`, if any has one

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
        """A new array of a measure, a count, a side's size or a statistic."""
        if name in COUNTS:
            return self.counts[COUNTS.index(name)].copy()
        if statistic_named(name):
            return np.array(self.statistics.get(name, np.full(len(self), np.nan)))
        if name in SIZES:
            chosen = (self.left, self.right)[SIZES.index(name)]
            return self.sides.offsets[1:][chosen] - self.sides.offsets[chosen]
        return np.asarray(MEASURES[name].compute(*self.counts))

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
            tests=None if self.tests is None else self.tests.take(positions),
        )

    def recounted(self, *counts: Any) -> RuleArrays:
        """The same sides with four other counts, and nothing else that came from data."""
        return RuleArrays(self.vocabulary, self.sides, self.left, self.right, *counts)

    def passing(self, test: SignificanceTest) -> RuleArrays:
        """The same rules, all with this test."""
        return attrs.evolve(self, tests=Field(np.zeros(len(self), np.int32), [test]))

    @property
    def each_test(self) -> Field:
        untested = np.broadcast_to(np.int32(EMPTY), len(self))
        return Field(untested, []) if self.tests is None else self.tests

    def at_first_level(self) -> Mask:
        """Which rules are of the same level of a catalogue as the first, or of none."""
        levels = [*(cast(SignificanceTest, test).level for test in self.each_test.values), None]
        first = levels[self.each_test.codes[0]] if len(self) else None
        return np.array([level in (first, None) for level in levels])[self.each_test.codes]

    def compact(self) -> RuleArrays:
        """The same rules, over a pool of only the sides that they use."""
        sides, (left, right) = used_sides(self.sides, self.left, self.right)
        return attrs.evolve(self, sides=sides, left=left, right=right)

    def used_items(self) -> Items:
        """The items that occur in some side of the pool, ascending."""
        return np.flatnonzero(self.sides.item_counts()).astype(np.int32)

    def with_only_used_items(self) -> RuleArrays:
        """The same rules, for a file or a pickle: it names no item that they do not use."""
        compact = self.compact()
        if self.examples is not None:  # those name every item anyway, by its present number
            return compact
        vocabulary, new_item = self.vocabulary.only(compact.used_items())
        return attrs.evolve(compact, vocabulary=vocabulary, sides=compact.sides.recoded(new_item))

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


def used_sides(pool: ItemLists, *choices: Positions) -> tuple[ItemLists, Sequence[Positions]]:
    """The sides that some choice names, and each choice as positions among those."""
    used, places = pooled(len(pool), *choices)
    return (pool, choices) if len(used) == len(pool) else (pool.take(used), places)


def one_if_equal(totals: NDArray[Any]) -> Any:
    """Each rule's number of rows, as `RuleArrays.n_examples` holds it."""
    if not len(totals):
        return 0
    return totals[0].item() if (totals == totals[0]).all() else totals


def as_rules(vocabulary: Vocabulary, pairs: Items) -> RuleArrays:
    """A rule for each line of two items. They have no counts yet."""
    items, places = np.unique(pairs.ravel(), return_inverse=True)
    nothing = np.zeros(len(pairs), np.int64)
    sides = ItemLists(np.arange(len(items) + 1), items)
    return RuleArrays(vocabulary, sides, places[::2], places[1::2], nothing, nothing, nothing, 0)
