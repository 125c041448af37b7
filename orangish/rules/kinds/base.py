"""All that differs between kinds of rule: their text, counting, testing and matching."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Protocol

from orangish.data.arguments import Data
from orangish.data.encoding import WeightId
from orangish.engine.lists import ItemLists, Mask
from orangish.engine.running import Runner
from orangish.items.vocabulary import Vocabulary
from orangish.rules.arrays import RuleArrays
from orangish.rules.measures import Floats
from orangish.rules.names import Quantity
from orangish.rules.tested import SignificanceTest

Labels = tuple[Hashable, ...]


class Matcher(Protocol):
    """For each basket or history: the positions of its `n` first rules with different rights."""

    def for_one(self, basket: Any, n: int) -> ItemLists: ...

    def for_many(self, data: Data, n: int, runner: Runner) -> ItemLists: ...


class RuleKind(Protocol):
    """Methods that take arrays need them compact, and all with the same test."""

    adverb: str  # as in "also have" and "later have"
    strongest_by: Quantity  # ranks rules that were not tested, for a reader

    def noun(self, vocabulary: Vocabulary) -> str:
        """What the four counts count."""

    def deadline(self, vocabulary: Vocabulary) -> str:
        """Words to follow the right side, such as " within 30 days"."""

    def events(self, left: Labels) -> tuple[Labels, ...]:
        """A left side's plain labels, one event after another."""

    def as_sets(self, left: Labels) -> object:
        """A left side as a frame holds it."""

    def fits(self, *counts: Any) -> Any:
        """Whether some data gives these four counts."""

    def check_has_rows(self, asker: str) -> None:
        """Refuse what only rules about single rows can do."""

    def vocabulary_for(self, labels: Sequence[Hashable], known: list[Vocabulary]) -> Vocabulary:
        """One vocabulary for rules that had several of this kind."""

    def evaluated(
        self,
        arrays: RuleArrays,
        test: SignificanceTest | None,
        data: Data,
        weight_id: WeightId,
        runner: Runner,
    ) -> tuple[RuleArrays, list[str]]:
        """The rules with the data's counts and statistics, and notes."""

    def p_values(
        self,
        arrays: RuleArrays,
        test: SignificanceTest | None,
        data: Data,
        changes: Mapping[str, Any],
        runner: Runner,
    ) -> Floats:
        """By the rules' own test, or else the usual one, with the options that the user gave."""

    def may_recommend(self, arrays: RuleArrays) -> Mask: ...

    def matcher(self, ranked: RuleArrays) -> Matcher:
        """For rules with one item on the right, best first."""
