"""A vocabulary as JSON, for saved rules."""

import math
from collections.abc import Hashable
from datetime import timedelta
from itertools import pairwise
from typing import Any, get_args

import attrs
import numpy as np

from orangish.data.degrees import with_terms
from orangish.data.sequences import TimeLimits
from orangish.engine.lists import ItemLists
from orangish.errors import InvalidType
from orangish.items.column_vocabulary import ColumnVocabulary, Scheme
from orangish.items.variables import (
    Binned,
    Continuous,
    Descriptor,
    Discrete,
    Fuzzy,
    Grouped,
    String,
)
from orangish.items.vocabulary import Vocabulary
from orangish.rules.kinds.steps import Earlier, SequenceVocabulary, plain_label

_SEQUENCES = "sequences"
_MICROSECOND = timedelta(microseconds=1)


def vocabulary_to_json(vocabulary: Vocabulary) -> dict[str, Any]:
    """The columns or, if there are none, the basket items. Meta attributes are left out."""
    if isinstance(vocabulary, SequenceVocabulary):
        return {
            "scheme": _SEQUENCES,
            "items": [_label_to_json(plain_label(label)) for label in vocabulary.labels],
            "steps": vocabulary.steps.tolist(),
            "limits": attrs.asdict(vocabulary.limits, value_serializer=_limit_to_json),
        }
    if isinstance(vocabulary, ColumnVocabulary):
        scheme, has_class, labels = vocabulary.scheme, vocabulary.has_class, []
    else:
        scheme, has_class, labels = "presence", False, list(map(_label_to_json, vocabulary.labels))
    columns = list(map(_column_to_json, vocabulary.columns))
    state = {"scheme": scheme, "columns": columns, "has_class": has_class, "items": labels}
    if vocabulary.implied is not None and not columns:
        return state | {"implied": vocabulary.implied.tuples(range(len(labels)))}
    return state


def vocabulary_from_json(state: Any) -> Vocabulary:
    """Raises LookupError, TypeError or ValueError if `vocabulary_to_json` cannot have made it."""
    if state["scheme"] == _SEQUENCES:
        return _sequence_vocabulary(state)
    columns = list(map(_column_from_json, state["columns"]))
    labels = list(map(_label_to_json, state["items"]))
    if len(set(labels)) < len(labels):
        raise ValueError("an item is listed twice")
    if state["scheme"] not in get_args(Scheme) or (state["has_class"] and not columns):
        raise ValueError("its items have no scheme, or a class with no column")
    if columns:
        return ColumnVocabulary.of(columns, state["scheme"], bool(state["has_class"]))
    if "implied" not in state:
        return Vocabulary.of_labels(labels)
    lists = [[range(len(labels)).index(item) for item in own] for own in state["implied"]]
    if len(lists) != len(labels):
        raise ValueError("its items and their groups differ in number")
    return Vocabulary(labels, implied=ItemLists.of(lists), is_ranked=True)


def _limit_to_json(owner: object, field: object, limit: Any) -> Any:
    return {"microseconds": limit // _MICROSECOND} if isinstance(limit, timedelta) else limit


def _sequence_vocabulary(state: Any) -> SequenceVocabulary:
    steps = list(map(int, state["steps"]))
    items = zip(map(_label_to_json, state["items"]), steps, strict=True)
    labels = [Earlier(label, step) if step else label for label, step in items]
    if len(set(labels)) < len(labels) or sorted(map(abs, steps), reverse=True) != steps:
        raise ValueError("its items are repeated, or out of order")
    limits = {
        name: limit["microseconds"] * _MICROSECOND if isinstance(limit, dict) else limit
        for name, limit in dict(state["limits"]).items()
    }
    return SequenceVocabulary.of_steps(labels, TimeLimits(**limits))


def _label_to_json(label: Hashable) -> Hashable:
    plain = label.item() if isinstance(label, np.number | np.bool_) else label
    if isinstance(plain, str | int) or (isinstance(plain, float) and math.isfinite(plain)):
        return plain
    raise InvalidType(
        f"The item {label!r} is a {type(label).__name__}, and only text and numbers can be saved "
        "whole. Turn the items into text before mining, or export the rules to .csv."
    )


def _column_to_json(variable: Descriptor) -> dict[str, Any]:
    if isinstance(variable, Binned):
        binned: dict[str, Any] = {
            "name": variable.name,
            "kind": "binned",
            "cuts": list(variable.cuts),
        }
        binned |= {"missing": True} if variable.tells_missing else {}
        if variable.as_ranges:
            return binned | {"ranges": True}
        return binned | ({"spans": list(map(list, variable.spans))} if variable.spans else {})
    if isinstance(variable, Grouped):
        groups = {"groups": list(map(list, variable.groups)), "missing": variable.tells_missing}
        return {"name": variable.name, "kind": "grouped", "values": variable.plain, **groups}
    if isinstance(variable, Discrete):
        return {"name": variable.name, "kind": "discrete", "values": list(variable.values)}
    if isinstance(variable, Fuzzy):
        terms = {"values": variable.values, "peaks": list(variable.peaks)}
        return {"name": variable.name, "kind": "fuzzy", **terms}
    if isinstance(variable, Continuous):
        return {"name": variable.name, "kind": "continuous", "decimals": variable.decimals}
    return {"name": variable.name, "kind": "string"}


def _column_from_json(column: dict[str, Any]) -> Descriptor:
    name, kind = str(column["name"]), column["kind"]
    if kind == "binned":
        binned = Binned(
            name, column["cuts"], column.get("spans", ()), tells_missing="missing" in column
        )
        if column.get("ranges"):
            binned = attrs.evolve(
                Binned.of_ranges(name, binned.cuts), tells_missing="missing" in column
            )
        if not all(low < high for low, high in pairwise(binned.cuts)):
            raise ValueError(f"the cuts of {name} do not ascend")
        if not all(0 <= first < last <= len(binned.cuts) for first, last in binned.spans):
            raise ValueError(f"a span of {name} is no run of its bins")
        return binned
    if kind == "grouped":
        known = range(len(column["values"]))
        groups = [list(map(known.index, each)) for each in column["groups"]]
        return Grouped(name, column["values"], groups, bool(column["missing"]))
    if kind == "discrete":
        return Discrete(name, column["values"])
    if kind == "fuzzy":
        return with_terms(name, dict(zip(column["values"], column["peaks"], strict=True)))
    if kind == "continuous":
        return Continuous(name, column["decimals"])
    if kind == "string":
        return String(name)
    raise ValueError(f"{name} is of the unknown kind {kind}")
