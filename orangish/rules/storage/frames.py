"""Itemsets and rules from the frames of mlxtend and ARMxtend: frozensets and supports."""

from __future__ import annotations

import reprlib
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.labels import label_order
from orangish.engine.lists import ItemLists
from orangish.errors import InvalidType, InvalidValue
from orangish.formats.python_lists import encode_lists
from orangish.items.vocabulary import Vocabulary
from orangish.rules.arrays import COUNTS, RuleArrays, one_if_equal
from orangish.rules.measures import Floats, are_possible
from orangish.rules.statistics import statistic_named

SIDES = ("antecedents", "consequents")
SUPPORTS = ("antecedent support", "consequent support", "support")

_FLOAT64_ERROR = 1e-13  # enough for supports that were saved with 15 digits


def rules_of_frame(frame: Any, n_examples: float | None) -> RuleArrays:
    """The rules with the frame's own counts, if it has them, or else from its supports."""
    columns = list(getattr(frame, "columns", ()))
    has_counts = all(name in columns for name in COUNTS)
    if lacking := [
        name for name in (*SIDES, *(() if has_counts else SUPPORTS)) if name not in columns
    ]:
        if "itemsets" in columns:
            raise InvalidValue(
                "The frame holds itemsets, not rules. Make rules of it with "
                "association_rules(frame)."
            )
        raise InvalidType(
            f"A frame of rules has the columns {[*SIDES, *SUPPORTS]}, and this "
            f"{type(frame).__name__} lacks {lacking[0]!r}."
        )
    if any(
        type(side) is tuple and frozenset in map(type, side) for side in frame[SIDES[0]].to_numpy()
    ):
        raise InvalidValue(
            "The frame holds sequential rules, but not the limits on time that they were counted "
            "under. Select from the rules themselves, as in rules[frame.index], or save them as "
            ".parquet."
        )
    sets = [as_frozensets(frame[name].to_numpy(), name) for name in SIDES]
    sides, labels = ascending_lists(np.concatenate(sets))
    if has_counts:
        left, right, both, n = (np.array(frame[name].to_numpy()) for name in COUNTS)
        n = one_if_equal(n)
    else:
        left, right, both, n = _counts(frame, n_examples)
    positions = np.arange(len(frame))
    statistics = {name: np.array(frame[name], float) for name in filter(statistic_named, columns)}
    vocabulary = Vocabulary.of_labels(labels)
    return checked_rules(
        RuleArrays(
            vocabulary,
            sides,
            positions,
            positions + len(frame),
            left,
            right,
            both,
            n,
            None,
            statistics,
        )
    )


def checked_rules(arrays: RuleArrays) -> RuleArrays:
    """Rules that came from another program, unless no data could give one of them."""
    is_wrong = ~are_possible(*arrays.counts)
    is_wrong |= arrays.sides.take(arrays.left).meets(arrays.sides.take(arrays.right))
    if is_wrong.any():
        raise InvalidValue(
            f"Rule {is_wrong.argmax()} has an item on both sides, or supports that no data gives."
        )
    return arrays


def _counts(frame: Any, n_examples: float | None) -> tuple[Any, ...]:
    if n_examples is None:
        raise InvalidValue(
            "The frame has supports but no counts. Give n_examples, the number of rows."
        )
    if any(frame[name].isna().any() for name in SUPPORTS):
        raise InvalidValue("The frame lacks some supports. Make it without support_only=True.")
    shares, errors = zip(
        *(read_supports(frame[name].to_numpy(), name) for name in SUPPORTS), strict=True
    )
    counts = np.array(shares) * checks.count("n_examples", n_examples)
    if isinstance(n_examples, float):  # a sum of weights
        return *counts, n_examples
    whole = np.rint(counts)
    if (is_off := abs(counts - whole) > 1e-6 + 10 * max(errors) * counts).any():
        raise InvalidValue(
            f"A support of {np.array(shares)[is_off][0]:.6g} is no whole number of {n_examples:,} "
            "rows. Give the number of rows that were mined. If they had weights, or the supports "
            "were rounded, give n_examples as a float."
        )
    return *whole.astype(np.int64), int(n_examples)


def as_frozensets(column: NDArray[Any], name: str) -> NDArray[Any]:
    if set(map(type, column)) == {frozenset}:
        return column
    return np.fromiter((_as_frozenset(each, name) for each in column), object, len(column))


def _as_frozenset(itemset: Any, name: str) -> frozenset[Any]:
    if isinstance(itemset, str | bytes):
        raise InvalidValue(
            f"df[{name!r}] holds the text {itemset!r} in place of a set of items, as happens "
            "when a frame is read back from CSV. Turn each into a frozenset first."
        )
    try:
        return frozenset(itemset)
    except TypeError:
        raise InvalidValue(
            f"df[{name!r}] must hold sets of items, not {reprlib.repr(itemset)}."
        ) from None


def read_supports(column: NDArray[Any], name: str) -> tuple[Floats, float]:
    """The supports, and how far rounding may have moved them, relative to their size."""
    try:
        supports = column.astype(float)
    except (TypeError, ValueError) as error:
        raise InvalidValue(f"df[{name!r}] must hold numbers: {error}.") from None
    wrong = supports[~((supports >= 0) & (supports <= 1 + _FLOAT64_ERROR))]
    if len(wrong):
        raise InvalidValue(
            f"df[{name!r}] must hold shares of the rows, from 0 to 1, not {wrong[0]}. "
            "Divide counts by the number of rows."
        )
    precision = float(np.finfo(column.dtype).eps) if column.dtype.kind == "f" else 0
    return supports, max(_FLOAT64_ERROR, 2 * precision)


def ascending_lists(sets: NDArray[Any]) -> tuple[ItemLists, list[Hashable]]:
    """The sets as lists of positions among their sorted labels."""
    offsets, codes, labels = encode_lists(sets.tolist(), as_given=True)
    if codes.min(initial=0) < 0:  # a column named None or NaN is an item like any other
        labels += [next(iter(frozenset().union(*sets).difference(labels)))]
    order = sorted(range(len(labels)), key=lambda code: label_order(labels[code]))
    lists = ItemLists(offsets, np.argsort(order).astype(np.int32)[codes])
    return lists.normalized(), [labels[code] for code in order]
