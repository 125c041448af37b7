"""A list of rules that is stored as arrays, and stays so when it is edited."""

from __future__ import annotations

import operator
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from functools import cmp_to_key
from itertools import chain
from typing import Any, SupportsIndex, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from orangish.common.fields import EMPTY, Field, field_of, spread
from orangish.engine.lists import Counts, Positions
from orangish.errors import InvalidType, InvalidValue
from orangish.rules.arrays import COUNTS, RuleArrays
from orangish.rules.indexing import position_of, positions_of
from orangish.rules.joining import joined
from orangish.rules.names import Quantity, StatisticName
from orangish.rules.ranking import best_first, check_known, neutral_value, quantity_named
from orangish.rules.rule import (
    AssociationRule,
    arrays_of,
    is_read_only,
    rule_at,
    rules_of,
    value_of,
)
from orangish.rules.statistics import in_declared_order
from orangish.rules.tested import notes_on_tests

Rules = TypeVar("Rules", bound="RuleList")

_CHUNK = 1 << 14


class RuleList(MutableSequence[AssociationRule]):
    """The list operations of `AssociationRules`.

    An unedited list is one block of arrays. An edited one also has an entry for each rule: its
    position among all blocks or, if negative, the complement of its position in `_objects`, which
    holds the rules that were added as objects. So no edit costs more than it does on a list.
    """

    def __init__(self, rules: Iterable[AssociationRule] = ()) -> None:
        self._hold(arrays_of([]), rules.remarks if isinstance(rules, RuleList) else ())
        self.extend(rules)

    @classmethod
    def from_arrays(cls: type[Rules], arrays: RuleArrays, notes: Sequence[str] = ()) -> Rules:
        """Wrap arrays, with no copying."""
        rules = cls.__new__(cls)
        rules._hold(arrays, notes)
        return rules

    def _hold(self, arrays: RuleArrays, notes: Sequence[str]) -> None:
        self._notes, self._on_tests = list(notes), list[str]()
        self._blocks = [arrays]
        self._starts = [0, len(arrays)]
        self._objects: list[AssociationRule] = []
        self._entries: array[int] | None = None
        self._cache: dict[Any, Any] = {}

    @property
    def arrays(self) -> RuleArrays:
        """The rules as arrays over one vocabulary."""
        return self._blocks[0] if self._entries is None else self._cached("arrays", self._joined)

    @property
    def notes(self) -> list[str]:
        """How the rules were tested, and what the inducer assumed or left out."""
        on_tests = notes_on_tests(self.tests)
        if on_tests != self._on_tests:  # they follow the rules through every edit
            self._notes[:], self._on_tests = [*on_tests, *self.remarks], on_tests
        return self._notes

    @notes.setter
    def notes(self, notes: Iterable[str]) -> None:
        self._notes, self._on_tests = list(notes), notes_on_tests(self.tests)

    @property
    def remarks(self) -> list[str]:
        # The notes other than those on tests. If there is no significant rule, the first says why.
        return [note for note in self._notes if note not in self._on_tests]

    @property
    def tests(self) -> Field:
        if self._entries is None:
            return self._blocks[0].each_test
        if all(each.tests is None for each in self._blocks) and not any(
            rule.test for rule in self._objects
        ):
            return Field(np.broadcast_to(np.int32(EMPTY), len(self)), [])
        return field_of(
            self._column(
                lambda arrays: _as_objects(arrays.each_test.cells),
                lambda rules: _as_objects(rule.test for rule in rules),
            )
        )

    def _cached(self, key: Any, make: Callable[[], Any]) -> Any:
        """Keep what is made from the rules until an edit, or until a rule's counts are set."""
        if "settable" not in self._cache:
            self._cache["settable"] = [rule for rule in self._objects if not is_read_only(rule)]
        settable = self._cache["settable"]
        counts = [rule._numbers() for rule in settable]
        if self._cache.setdefault("counts", counts) != counts:
            self._cache = {"settable": settable, "counts": counts}
        if key not in self._cache:
            self._cache[key] = make()
        return self._cache[key]

    def _joined(self) -> RuleArrays:
        places, parts = self._parts()
        whole = joined([arrays_of(part) if isinstance(part, list) else part for part in parts])
        return whole.take(np.argsort(places, kind="stable"))

    def _parts(self) -> tuple[Counts, list[RuleArrays | list[AssociationRule]]]:
        """The rules grouped by where they are stored, and each one's place in the list."""
        entries = self._all_entries()
        sources = np.searchsorted(self._starts, entries, side="right")  # 0 for objects
        places = np.argsort(sources, kind="stable")
        bounds = np.searchsorted(sources[places], np.arange(1, len(self._starts)))
        added, *stored = np.split(entries[places], bounds)
        parts: list[RuleArrays | list[AssociationRule]] = []
        if len(added):
            parts.append([self._objects[~entry] for entry in added])
        for block, start, chosen in zip(self._blocks, self._starts, stored, strict=False):
            if len(chosen):
                parts.append(block.take(chosen - start))
        return places, parts or [self._blocks[0].take(slice(0))]

    def _column(
        self,
        of_arrays: Callable[[RuleArrays], NDArray[Any]],
        of_objects: Callable[[list[AssociationRule]], NDArray[Any]],
    ) -> NDArray[Any]:
        if self._entries is None:
            return of_arrays(self._blocks[0])
        places, parts = self._parts()
        grouped = np.concatenate(
            [of_objects(part) if isinstance(part, list) else of_arrays(part) for part in parts]
        )
        column = np.empty_like(grouped)
        column[places] = grouped
        return column

    def measure(self, name: Quantity) -> NDArray[Any]:
        """An array with each rule's value of a measure, count, statistic or side's size."""
        name = quantity_named(name)
        return self._column(
            lambda arrays: arrays.measure(name),
            lambda rules: np.array([value_of(rule, name) for rule in rules]),
        )

    @property
    def statistics(self) -> list[StatisticName]:
        """The names of the statistics that these rules have."""
        known = dict.fromkeys(name for block in self._blocks for name in block.statistics)
        known.update(pair for rule in self._objects for pair in rule._statistics)
        return cast(list[StatisticName], in_declared_order(known))

    def best_first(self, names: Iterable[str], n: int | None = None) -> Positions:
        # Among rules that were tested for avoiding each other, the greatest shortfall is the best.
        tests, columns = self.tests, {}
        signs = [-1 if getattr(test, "direction", "") == "negative" else 1 for test in tests.values]
        for name in map(quantity_named, names):
            if len(self):
                check_known(name, self.statistics, "rule")
            columns[name] = self.measure(name)
            if -1 in signs and neutral_value(name) is not None:
                columns[name] *= spread(np.array(signs), tests.codes, 1)
        return best_first(columns, n)

    def _all_entries(self) -> Counts:
        return np.arange(len(self)) if self._entries is None else np.array(self._entries, np.int64)

    def _edited(self) -> array[int]:
        if self._entries is None:
            self._entries = _as_entries(self._all_entries())
        self._cache = {}
        return self._entries

    def _admit(self, rules: Iterable[AssociationRule]) -> array[int]:
        """Store some rules, and return the entries that stand for them."""
        self._edited()
        if isinstance(rules, RuleList):
            entries = rules._all_entries()
            entries += np.where(entries < 0, -len(self._objects), self._starts[-1])
            self._starts += [self._starts[-1] + end for end in rules._starts[1:]]
            self._blocks += rules._blocks
            self._objects += rules._objects
            return _as_entries(entries)
        added = _checked_rules(rules)
        self._objects += added
        return array("q", range(len(added) - len(self._objects) - 1, ~len(self._objects), -1))

    def _take(self: Rules, positions: Positions) -> Rules:
        if self._entries is None:
            return self.from_arrays(self._blocks[0].take(positions), self.remarks)
        entries = np.frombuffer(self._entries, np.int64)[positions]
        added = entries < 0
        rules = self.from_arrays(self._blocks[0], self.remarks)
        rules._blocks, rules._starts = list(self._blocks), list(self._starts)
        rules._objects = [self._objects[~entry] for entry in entries[added]]
        entries[added] = ~np.arange(len(rules._objects))
        rules._entries = _as_entries(entries)
        return rules

    def _become(self, other: RuleList) -> None:
        vars(self).update(vars(other), _notes=self._notes, _on_tests=self._on_tests)

    def __len__(self) -> int:
        return len(self._blocks[0] if self._entries is None else self._entries)

    def __iter__(self) -> Iterator[AssociationRule]:
        """The rules as they are now; edits during the loop do not reach it."""
        if self._entries is None:
            return rules_of(self._blocks[0])
        chunks = [self[start : start + _CHUNK] for start in range(0, len(self), _CHUNK)]
        return chain.from_iterable(
            chunk._column(lambda arrays: _as_objects(rules_of(arrays)), _as_objects)
            for chunk in chunks
        )

    @overload
    def __getitem__(self, key: int) -> AssociationRule: ...
    @overload
    def __getitem__(self: Rules, key: slice | Sequence[int] | NDArray[Any]) -> Rules: ...
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, int | np.integer):
            return self._take(positions_of(key, len(self)))
        entry = position_of(key, len(self))
        if self._entries is not None and (entry := self._entries[entry]) < 0:
            return self._objects[~entry]
        block = bisect_right(self._starts, entry) - 1
        return rule_at(self._blocks[block], entry - self._starts[block])

    def __setitem__(self, key: int | slice, value: Any) -> None:
        if isinstance(key, slice):
            places = range(len(self))[key]
            if places.step == 1 and len(places) == len(self) and isinstance(value, RuleList):
                self._become(value.copy())
                return
            entries = self._admit(value)
            if places.step != 1 and len(places) != len(entries):
                raise InvalidValue(f"{len(entries)} rules cannot replace a slice of {len(places)}.")
            self._edited()[key] = entries
        else:
            self._edited()[position_of(key, len(self))] = self._admit([value])[0]

    def __delitem__(self, key: int | slice) -> None:
        del self._edited()[key if isinstance(key, slice) else position_of(key, len(self))]

    def insert(self, index: int, value: AssociationRule) -> None:
        """Put a rule before this position."""
        self._edited().insert(index, self._admit([value])[0])

    def extend(self, values: Iterable[AssociationRule]) -> None:
        """Add rules at the end. They may come from other data."""
        self[len(self) :] = values

    def clear(self) -> None:
        """Remove all rules."""
        self._become(type(self)())

    def reverse(self) -> None:
        """Reverse the order, in place."""
        self._become(self[::-1])

    def copy(self: Rules) -> Rules:
        """The same rules, in a list of their own."""
        if self._entries is None:
            return self.from_arrays(self._blocks[0], self.remarks)
        return self[:]

    __copy__ = copy

    def native(self) -> list[AssociationRule]:
        """The rules as a plain list."""
        return list(self)

    def filter(self: Rules, predicate: Callable[[AssociationRule], object] | None = None) -> Rules:
        """The rules for which ``predicate(rule)`` is true. On many rules a mask is faster."""
        if predicate is None:
            return self.copy()
        if not callable(predicate):
            raise InvalidType("filter takes a function of a rule. For a mask, write rules[mask].")
        return self[np.fromiter(map(bool, map(predicate, self)), bool, len(self))]

    def sort(
        self,
        cmp: Callable[[AssociationRule, AssociationRule], int] | None = None,
        *,
        key: Callable[[AssociationRule], Any] | None = None,
        reverse: bool = False,
    ) -> None:
        """Sort in place and stably: by Orange's `cmp`, by a list's `key`, or else by support."""
        if not all(function is None or callable(function) for function in (cmp, key)):
            raise InvalidType(
                "rules.sort takes a function. For measures, use sort(rules, ['lift'])."
            )
        if cmp is not None and key is not None:
            raise InvalidType("rules.sort takes either cmp or key, not both.")
        key = key if cmp is None else cmp_to_key(cmp)
        if key is None:
            order = best_first({"support": self.measure("support") * (-1 if reverse else 1)})
        else:
            keys = [key(rule) for rule in self]
            order = np.array(sorted(range(len(self)), key=keys.__getitem__, reverse=reverse), int)
        self._become(self._take(order))

    def _positions(self, rule: object) -> Iterator[int]:
        if not isinstance(rule, AssociationRule):
            return iter(())
        possible = np.ones(len(self), bool)
        for name in COUNTS:
            counts = self.measure(name)
            possible &= (counts == getattr(rule, name)) | np.isnan(counts)
        return (place for place in np.flatnonzero(possible).tolist() if self[place] == rule)

    def __contains__(self, value: object) -> bool:
        return next(self._positions(value), None) is not None

    def count(self, value: Any) -> int:
        """How many rules equal this one."""
        return sum(1 for _ in self._positions(value))

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The position of the first rule that equals this one."""
        allowed = range(len(self))[start:stop]
        for place in self._positions(value):
            if place in allowed:
                return place
        raise InvalidValue(f"{value!r} is not among these rules.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RuleList | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __add__(self: Rules, other: Iterable[AssociationRule]) -> Rules:
        both = self.copy()
        both.extend(other)
        if isinstance(other, RuleList):
            both._notes = list(dict.fromkeys(self.remarks + other.remarks))
        return both

    def __radd__(self: Rules, other: Iterable[AssociationRule]) -> Rules:
        return type(self)(other) + self

    def __mul__(self: Rules, times: SupportsIndex) -> Rules:
        return self._take(np.tile(np.arange(len(self)), max(0, operator.index(times))))

    __rmul__ = __mul__

    def __imul__(self: Rules, times: SupportsIndex) -> Rules:
        self._become(self * times)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Only what the rules use: a slice shares far more with the list that it came from."""
        if self._entries is None:
            return vars(self.from_arrays(self._blocks[0].with_only_used_items(), self.remarks))
        places, parts = self._parts()
        lean = RuleList()
        for part in parts:
            lean += (
                part if isinstance(part, list) else self.from_arrays(part.with_only_used_items())
            )
        return vars(lean[np.argsort(places)]) | {"_notes": self.remarks}


def _checked_rules(rules: Iterable[AssociationRule]) -> list[AssociationRule]:
    if not isinstance(rules, Iterable):
        raise InvalidType(f"Expected a list of rules, not {type(rules).__name__}.")
    rules = list(rules)
    for rule in rules:
        if not isinstance(rule, AssociationRule):
            raise InvalidType(f"A list of rules holds only AssociationRule objects, not {rule!r}.")
    return rules


def _as_objects(values: Iterable[object]) -> NDArray[Any]:
    return np.fromiter(values, object)


def _as_entries(numbers: ArrayLike) -> array[int]:
    return array("q", np.asarray(numbers, np.int64).tobytes())
