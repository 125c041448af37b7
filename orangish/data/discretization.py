"""Numeric columns of a table, turned into bins."""

from __future__ import annotations

from typing import Literal, get_args

from orangish.common import checks
from orangish.data.cuts import Numbers, entropy_cuts, frequency_cuts, width_cuts
from orangish.data.domain import Domain
from orangish.data.store import Store
from orangish.errors import InvalidValue
from orangish.items.variables import Binned, Continuous, Discrete, numbers_of

Method = Literal["frequency", "width", "entropy"]

MOST_BINS = 10_000


def learn_bins(store: Store, method: Method, bins: int) -> dict[int, Binned]:
    """Bins for each continuous column, by its position."""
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

    return {
        position: Binned(variable.name, cuts(store.column(position)))
        for position, variable in enumerate(domain)
        if isinstance(variable, Continuous)
    }


def bins_like(domain: Domain, learnt: Domain) -> dict[int, Binned]:
    """The bins of `learnt`, by the position of the column with the same name in `domain`."""
    by_name = {
        variable.name: Binned(variable.name, variable.cuts)  # a cell is in one bin, and in no span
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
    result, old = store.copy(), store.domain
    for position, variable in bins.items():
        result.columns[position] = variable.bins_of(
            numbers_of(old[position], store.column(position))
        )
    variables = [bins.get(position, variable) for position, variable in enumerate(old)]
    result.domain = Domain._of(
        store.baskets.vocabulary,
        variables[: len(old.features)],
        None if old.class_var is None else variables[-1],
        metas=old.metas,
    )
    return result
