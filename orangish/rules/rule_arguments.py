"""Checks on the sides and numbers from which a rule is built by hand."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from orangish.common.labels import is_missing
from orangish.common.orange_names import modern_name
from orangish.common.wording import suggestion
from orangish.data.domain import vocabulary_of
from orangish.data.instance import Instance
from orangish.data.sides import Side, side_labels
from orangish.data.value import Value
from orangish.errors import InvalidType, InvalidValue
from orangish.items.column_vocabulary import ColumnVocabulary
from orangish.items.variables import Discrete
from orangish.items.vocabulary import Vocabulary, cell_label, cell_text
from orangish.rules.arrays import COUNTS
from orangish.rules.joining import common_vocabulary
from orangish.rules.kinds import BASKETS, RuleKind

_STATED = ("support", "confidence")
_GREATEST_COUNT = 2**63 - 1
USAGE = (
    "AssociationRule takes a rule to copy, or two sides and then either support and confidence or "
    f"the four counts {', '.join(COUNTS)}."
)


def read_sides(left: Any, right: Any) -> tuple[Vocabulary, tuple[int, ...], tuple[int, ...]]:
    """A vocabulary for both sides, and their items in it."""
    left, right = _as_record(left), _as_record(right)
    labels = _labels(left, "left"), _labels(right, "right")
    for label in labels[0]:
        if label in labels[1]:
            raise InvalidValue(f"{label!r} is on both sides of the rule. Take it off one of them.")
    known = [
        side.vocabulary if isinstance(side, Side) else vocabulary_of(side.domain, "values")
        for side in (left, right)
        if isinstance(side, Side) or (isinstance(side, Instance) and side.domain.variables)
    ]
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        known.append(_vocabulary_of_records(left, right))
    vocabulary = common_vocabulary(known, labels[0] + labels[1])
    lefts, rights = (
        tuple(item for item in map(vocabulary.find, side) if item is not None) for side in labels
    )
    return vocabulary, lefts, rights


def _as_record(side: Any) -> Any:
    """A dict in place of a pandas row or a list of `Value`, whose cells mean nothing alone."""
    if isinstance(side, list | tuple) and side and all(isinstance(each, Value) for each in side):
        return {value.variable.name: value.value for value in side if not value.is_special()}
    if hasattr(side, "keys") and all(isinstance(key, str) for key in side.keys()):  # noqa: SIM118
        return dict(side)
    return side


def _vocabulary_of_records(*records: Mapping[Any, Any]) -> Vocabulary:
    values: dict[str, list[str]] = {}
    for record in records:
        for name, cell in record.items():
            values.setdefault(str(name), []).append(cell_text(cell))
    return ColumnVocabulary.of((Discrete(name, own) for name, own in values.items()), "values")


def _labels(side: Any, name: str) -> tuple[Hashable, ...]:
    if isinstance(side, Instance):
        return side_labels(side)
    if isinstance(side, Mapping):
        for column, cell in side.items():
            if is_missing(cell) or not (
                isinstance(cell, str) or (np.ndim(cell) == 0 and isinstance(cell, Hashable))
            ):
                raise InvalidValue(f"{name} must give one value for {column!r}, not {cell!r}.")
        return tuple(cell_label(column, cell) for column, cell in side.items())
    if isinstance(side, Iterable) and not isinstance(side, str | bytes):
        labels = sorted(side, key=repr) if isinstance(side, set | frozenset) else list(side)
        if all(isinstance(label, Hashable) for label in labels):
            return tuple(dict.fromkeys(labels))
    raise InvalidType(
        f"{name} must be an Instance, a dict or a list of labels such as ['tea'], not {side!r}. "
        + USAGE
    )


def read_numbers(numbers: Sequence[Any], named: dict[str, Any]) -> dict[str, float]:
    """Either all four counts, or any of support and confidence, by name."""
    named = {modern_name(name): value for name, value in named.items()}
    if unknown := named.keys() - {*COUNTS, *_STATED}:
        name = min(unknown)
        raise InvalidType(f"There is no argument {name!r}.{suggestion(name, COUNTS)} {USAGE}")
    names = COUNTS if len(numbers) > len(_STATED) or named.keys() & COUNTS else _STATED
    given = dict(zip(names, numbers, strict=False)) | named
    complete = names is _STATED or len(given) == len(COUNTS)
    if not complete or len(given) < len(numbers) + len(named) or given.keys() - names:
        raise InvalidType(USAGE)
    given = {name: checked_number(name, value) for name, value in given.items()}
    if names is COUNTS and not any(map(math.isnan, given.values())):
        check_counts([given[name] for name in COUNTS], BASKETS)
    if given.get("support", 0) > given.get("confidence", 1):
        raise InvalidValue(
            f"No data gives a support of {given['support']} with a confidence of only "
            f"{given['confidence']}. The support comes first, and is never the greater."
        )
    return given


def check_counts(counts: Sequence[float], kind: RuleKind) -> None:
    if not kind.fits(*counts):
        raise InvalidValue(
            f"No data gives the counts {', '.join(map(str, counts))}. Their order is "
            f"{', '.join(COUNTS)}. The third is the least, and the first two less the third "
            "cannot exceed the fourth."
        )


def checked_number(name: str, value: Any) -> float:
    """A count or a share as a Python number. NaN stands for unknown."""
    if not isinstance(value, Real):
        raise InvalidType(f"{name} must be a number, not {value!r}.")
    number = int(value) if isinstance(value, Integral) else float(value)
    greatest = 1 if name in _STATED else _GREATEST_COUNT if isinstance(number, int) else math.inf
    if number < 0 or number > greatest or number == math.inf:
        allowed = "from 0 to 1" if name in _STATED else "a number of rows, 0 or more"
        raise InvalidValue(f"{name} must be {allowed}, not {value!r}.")
    return number
