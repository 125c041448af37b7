"""A student's answer: reading it as they would write it, and saying what is wrong with it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import attrs

from orangish.errors import InvalidType
from orangish.items.variables import as_number
from orangish.teach.display import Block, Shown

Key = TypeVar("Key", bound=Hashable)
Letters = frozenset[Hashable]

_ROUNDING = 0.00501  # of an answer with two decimals


@attrs.frozen(repr=False)
class Feedback(Shown):
    """What `Exercise.check` returns. It is true if the answer is right.

    Attributes
    ----------
    mistakes : list of str
        What is missing or wrong, each with its step of the solution.
    """

    mistakes: list[str]

    @property
    def is_right(self) -> bool:
        """Whether nothing is missing or wrong."""
        return not self.mistakes

    def __bool__(self) -> bool:
        return self.is_right

    def _board(self) -> Iterator[Block]:
        yield from self.mistakes or ["That is right."]


def itemset_of(given: Any) -> Letters:
    """From "AB", "{a, b}" or ["A", "B"]."""
    labels = re.findall(r"\w", given) if isinstance(given, str) else given
    return frozenset(str(label).upper() for label in labels)


def rule_of(given: Any) -> tuple[Letters, Letters]:
    """From "AB -> C", a pair of sides, or an `AssociationRule`."""
    if hasattr(given, "left_items"):
        given = given.left_items, given.right_items
    left, right = re.split("->|=>|→", given) if isinstance(given, str) else given
    return itemset_of(left), itemset_of(right)


def pattern_of(given: Any) -> tuple[Letters, ...]:
    """From "<A (B, C)>", "A(BC)" or a list of events."""
    events = re.findall(r"[({][^)}]*|\w", given) if isinstance(given, str) else given
    return tuple(map(itemset_of, events))


def read(answer: Any, key_of: Callable[[Any], Key], example: str) -> dict[Key, float | None]:
    """A dict has a number for each entry. Any other collection has none."""
    try:
        if isinstance(answer, Mapping):
            return {key_of(key): _number(value) for key, value in answer.items()}
        if not isinstance(answer, str):
            return dict.fromkeys(map(key_of, answer))
    except (TypeError, ValueError):
        pass
    raise InvalidType(f"Write the answer as in {example}, not as {answer!r:.80}.")


def _number(given: Any) -> float:
    if math.isnan(number := as_number(given)):
        raise ValueError
    return number


def compared(
    given: Mapping[Key, float | None],
    right: Mapping[Key, float],
    name: Callable[[Key], str],
    facts: Callable[[Key], str],
) -> Iterable[str]:
    """A sentence for each mistake. `facts` says what is true of an entry, and at which step."""
    for key, number in right.items():
        if key not in given:
            yield f"{name(key)} is missing. {facts(key)}"
        elif (own := given[key]) is not None and not math.isclose(own, number, abs_tol=_ROUNDING):
            yield f"For {name(key)}, {own:g} is wrong. {facts(key)}"
    yield from (f"{name(key)} does not belong. {facts(key)}" for key in given if key not in right)
