"""A student's answer: reading it as they would write it, and saying what is wrong with it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from numbers import Real
from typing import Any, TypeVar

import attrs

from orangish.errors import InvalidType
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
    """From "AB", "{a, b}", "A and B" or ["A", "B"]."""
    labels = re.findall(r"\w", given.replace(" and ", "")) if isinstance(given, str) else given
    letters = frozenset(str(label).upper() for label in labels)
    if not all(len(each) == 1 and each.isalpha() for each in letters):
        raise ValueError
    return letters


def rule_of(given: Any) -> tuple[Letters, Letters]:
    """From "AB -> C", a pair of sides, or an `AssociationRule`."""
    if hasattr(given, "left_items"):
        given = given.left_items, given.right_items
    left, right = re.split("[-=]+>|[→⇒]", given) if isinstance(given, str) else given
    return itemset_of(left), itemset_of(right)


def pattern_of(given: Any) -> tuple[Letters, ...]:
    """From "<A (B, C)>", "A(BC)" or a list of events."""
    events = re.findall(r"[({[][^)}\]]*|\w", given) if isinstance(given, str) else given
    return tuple(map(itemset_of, events))


def read(answer: Any, key_of: Callable[[Any], Key], example: str) -> list[tuple[Key, float | None]]:
    """The entries of a dict or list, each with its number if it has one."""
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        raise InvalidType(f"Write the answer as in {example}, not as {answer!r:.80}.")
    entries = list[tuple[Key, float | None]]()
    for entry in answer.items() if isinstance(answer, Mapping) else answer:
        is_pair = isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], Real)
        try:
            has_number = is_pair or isinstance(answer, Mapping)
            entries.append(
                (key_of(entry[0]), _number(entry[1])) if has_number else (key_of(entry), None)
            )
        except (TypeError, ValueError, ZeroDivisionError, OverflowError):
            raise InvalidType(
                f"{entry!r:.80} cannot be read. Write the answer as in {example}."
            ) from None
    return entries


def _number(given: Any) -> float:
    """From 0.75, "0,75", "3/4" or "75%"."""
    text = str(given).replace(",", ".").replace("\N{MINUS SIGN}", "-").replace(" ", "")
    return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))


def compared(
    given: list[tuple[Key, float | None]],
    right: Mapping[Key, float],
    name: Callable[[Key], str],
    facts: Callable[[Key], str],
) -> Iterable[str]:
    """A sentence for each mistake. `facts` says what is true of an entry, and at which step."""
    keys = dict(given)
    yield from (f"{name(key)} is missing. {facts(key)}" for key in right if key not in keys)
    for key, own in given:
        if key not in right:
            yield f"{name(key)} does not belong. {facts(key)}"
        elif own is not None and not math.isclose(own, right[key], abs_tol=_ROUNDING):
            yield f"For {name(key)}, {own:g} is wrong. {facts(key)}"
