"""Further conditions for the subgroups of a table: ranges of dates, and gaps."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

import attrs
import numpy as np

from orangish.common.fields import Field
from orangish.common.wording import listed
from orangish.data.column_text import cells_of, day_numbers, days_in, kind_of_text
from orangish.data.cuts import Numbers, frequency_cuts
from orangish.data.domain import Domain
from orangish.data.table import Table
from orangish.errors import InvalidValue
from orangish.items.variables import Binned, Discrete, Grouped

_MOST_SINGLE_DAYS = 12


def with_dates_and_gaps(table: Table, bins: int, untouched: Collection[str]) -> Table:
    """The table's numbers are already cut."""
    store, features, dated = table.store.copy(), list(table.domain.features), []
    for position, variable in enumerate(features):
        if variable.name in untouched or not isinstance(variable, Discrete):
            continue
        if (days := _days(table, variable)) is not None:
            known = np.unique(days)  # a cut is a day that occurs, so that it reads as a date
            cuts = known[np.searchsorted(known, frequency_cuts(days, bins), "right") - 1]
            variable = Binned.of_ranges(variable.name, cuts.tolist())
            store.columns[position] = variable.bins_of(days)
            dated.append(variable.name)
        if (store.column(position) < 0).any():
            variable = (
                attrs.evolve(variable, tells_missing=True)
                if isinstance(variable, Binned)
                else Grouped(variable.name, variable.values, (), True)
            )
        features[position] = variable
    old = table.domain
    store.domain = Domain._of(store.baskets.vocabulary, features, old.class_var, metas=old.metas)
    note = f"Cut the dates in {listed(dated)} into ranges, written as 20241231."
    return table.with_store(store, [note] if dated else [])


def _days(table: Table, variable: Discrete) -> Numbers | None:
    if len(variable.values) > _MOST_SINGLE_DAYS and not isinstance(variable, Binned):
        with suppress(InvalidValue):  # dates that can be read in two ways stay single values
            cells = cells_of(table, variable.name)
            if isinstance(cells, Field) and kind_of_text(cells, variable.name) == "date":
                return day_numbers(days_in(cells, variable.name))
    return None
