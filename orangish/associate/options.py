"""Options of inducers: their types as keywords, and attributes that check what they are set to."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Generic, Literal, TypedDict, TypeVar, overload

from orangish.common import checks
from orangish.common.checks import Check
from orangish.engine.significance.best import SCORES, Score
from orangish.errors import InvalidType, option
from orangish.rules.measures import measure_named
from orangish.rules.names import MeasureName
from orangish.rules.tested import Allowance, Direction

Stored = TypeVar("Stored")
Labels = Iterable[Hashable] | Hashable
Merit = Score | Literal["excess_revenue"]  # what significant rules can be ranked by
MERITS: tuple[Merit, ...] = (*SCORES, "excess_revenue")


class SharedOptions(TypedDict, total=False):
    min_count: float | None
    left_from: Labels | None
    right_from: Labels | None
    excluding: Labels | None
    store_examples: bool
    result_limit: int
    threads: int | None
    progress: bool | None


class SparseOptions(SharedOptions, total=False):
    support: float
    confidence: float
    thresholds: Mapping[MeasureName, float] | None
    min_size: int | None
    max_size: int | None
    max_left: int | None
    max_right: int | None
    containing: Labels | None
    max_item_sets: int | None


class TableOptions(SparseOptions, total=False):
    classification_rules: bool


class SignificantOptions(SharedOptions, total=False):
    k: int | None
    by: Merit
    alpha: float
    max_left: int | None
    stratify: bool | None
    within: Labels | None
    allow_for: Iterable[Allowance] | None
    across: str | None
    direction: Direction
    containing: Labels | None
    one_per_itemset: bool
    classification_rules: bool


class Option(Generic[Stored]):
    """A class attribute that stores what `check(name, value)` makes of each value given to it."""

    def __init__(self, default: Stored, check: Check[Stored]) -> None:
        self.default = default
        self.check = check
        self.__doc__ = f"An option, by default {default!r}. The class's docstring describes it."

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, inducer: None, owner: type) -> Option[Stored]: ...
    @overload
    def __get__(self, inducer: object, owner: type) -> Stored: ...
    def __get__(self, inducer: object, owner: type) -> Option[Stored] | Stored:
        return self if inducer is None else vars(inducer).get(self.name, self.default)

    def __set__(self, inducer: object, value: Any) -> None:
        vars(inducer)[self.name] = self.check(self.name, value)


def optional(check: Check[Stored]) -> Option[Stored | None]:
    """An option that is None unless it is set."""
    return Option(None, checks.optional(check))


def measure_bounds(name: str, value: Any) -> dict[str, float]:
    if not isinstance(value, Mapping):
        raise InvalidType(option(name) + f" must be a dict such as {{'lift': 1.2}}, not {value!r}.")
    return {
        measure_named(measure).name: checks.number(f"{name}[{measure!r}]", bound)
        for measure, bound in value.items()
    }
