"""Numeric columns of a table, turned into bins."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Literal, get_args

import attrs

from orangish.common import checks
from orangish.data.cuts import Numbers, entropy_cuts, frequency_cuts, width_cuts
from orangish.data.domain import Domain
from orangish.data.store import Store
from orangish.errors import InvalidType, InvalidValue
from orangish.items.variables import (
    Binned,
    Continuous,
    Descriptor,
    Discrete,
    String,
    as_number,
    numbers_of,
)

Method = Literal["frequency", "width", "entropy"]

MOST_BINS = 10_000
MOST_RANGES = 100  # a row holds an item for each cut


def learn_bins(
    store: Store, method: Method, bins: int, given: Mapping[Any, Any] | None, ranges: bool
) -> dict[int, Binned]:
    """Bins for each continuous column, and each that is `given` cuts, by its position."""
    checks.flag("ranges", ranges)
    checks.one_of(*get_args(Method))("method", method)
    bins = checks.whole_number("bins", bins, 2, MOST_BINS)
    domain = store.domain
    if method == "entropy" and not isinstance(domain.class_var, Discrete):
        found = "none" if domain.class_var is None else f"the numeric {domain.class_var.name!r}"
        raise InvalidValue(
            f"method='entropy' needs a discrete class, but the table has {found}. "
            "Choose one with Table(source, class_var), or use method='frequency'."
        )

    def cuts(numbers: Numbers) -> list[float]:
        if method == "entropy":
            return entropy_cuts(numbers, store.column(len(domain) - 1))
        return (frequency_cuts if method == "frequency" else width_cuts)(numbers, bins)

    own = _checked_cuts(domain, given)

    def variable_at(position: int) -> Binned:
        name, is_class = domain[position].name, position == len(domain.features)
        found = own[position] if position in own else cuts(store.column(position))
        if ranges and len(found) >= MOST_RANGES:
            raise InvalidValue(
                f"{name!r} has {len(found):,} cuts, and ranges allow {MOST_RANGES - 1}."
            )
        # A row has one class, so classes cannot overlap.
        variable = Binned.of_ranges(name, found) if ranges and not is_class else Binned(name, found)
        return attrs.evolve(variable, saw_class=method == "entropy" and position not in own)

    return {
        position: variable_at(position)
        for position, variable in enumerate(domain)
        if isinstance(variable, Continuous) or position in own
    }


def _checked_cuts(domain: Domain, given: Mapping[Any, Any] | None) -> dict[int, list[float]]:
    if not isinstance(given, Mapping | None):
        raise InvalidType(f"cuts must be a dict such as {{'age': [18, 65]}}, not {given!r:.60}.")
    checked = {}
    for name, points in (given or {}).items():
        position = numeric_position(domain, name, "cuts")
        numbers = [as_number(point) for point in checks.labels(f"cuts[{name!r}]", points)]
        if not all(map(math.isfinite, numbers)):
            raise InvalidValue(f"cuts[{name!r}] must be finite numbers, not {points!r:.60}.")
        checked[position] = sorted(set(numbers))
    return checked


def numeric_position(domain: Domain, name: Any, asker: str) -> int:
    position = domain.index(name)
    variable = domain[position]
    has_words = any(math.isnan(as_number(value)) for value in variable.values)
    if (
        position < 0
        or isinstance(variable, String)
        or (has_words and isinstance(variable, Discrete))
    ):
        raise InvalidValue(f"{asker}: {variable.name!r} is not a column of numbers.")
    return position


def bins_like(domain: Domain, learnt: Domain) -> dict[int, Binned]:
    """The bins of `learnt`, by the position of the column with the same name in `domain`."""
    by_name = {
        variable.name: (Binned.of_ranges if variable.as_ranges else Binned)(
            variable.name, variable.cuts
        )
        for variable in learnt
        if isinstance(variable, Binned)
    }
    return {
        position: by_name[variable.name]
        for position, variable in enumerate(domain)
        if variable.name in by_name and not isinstance(variable, Binned)
    }


def binned(store: Store, bins: dict[int, Binned]) -> Store:
    """A copy in which the columns at these positions hold bins."""
    return with_columns(
        store,
        {
            at: (each, each.bins_of(numbers_of(store.domain[at], store.column(at))))
            for at, each in bins.items()
        },
    )


def with_columns(store: Store, columns: Mapping[int, tuple[Descriptor, Any]]) -> Store:
    """A copy with these descriptors and cells at these positions."""
    result, old = store.copy(), store.domain
    variables = list(old)
    for position, (variable, cells) in columns.items():
        variables[position], result.columns[position] = variable, cells
    result.domain = Domain._of(
        store.baskets.vocabulary,
        variables[: len(old.features)],
        None if old.class_var is None else variables[-1],
        metas=old.metas,
    )
    return result
