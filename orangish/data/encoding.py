"""From a table's store to the `Transactions` that it mines."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from numbers import Integral
from typing import Any, Literal

import numpy as np

from orangish.common.wording import listed
from orangish.data.domain import vocabulary_of
from orangish.data.instance import descriptor_at
from orangish.data.matching import graded, refuse_degrees
from orangish.data.store import Store
from orangish.engine.lists import Mask
from orangish.errors import InvalidValue, option
from orangish.items.column_vocabulary import Scheme, position_named
from orangish.items.presence import is_binary, merges_values
from orangish.items.transactions import Transactions
from orangish.items.variables import Continuous, Descriptor, Discrete, Fuzzy, numbers_of
from orangish.items.weights import Weights, checked_weights

WeightId = int | str | Descriptor | Iterable[float] | None


def transactions_of(
    store: Store,
    scheme: Scheme | Literal["auto"],
    weight_id: WeightId = None,
    *,
    known_class: bool = False,
    excluding: Collection[Hashable] = (),
    takes_degrees: bool = False,
) -> Transactions:
    """A table's rows as items in Orange's order, or an error that says why the scheme does not fit.

    Parameters
    ----------
    store : Store
    scheme : {"presence", "values", "auto"}
        ``"auto"`` is presence for baskets and, unless `known_class` asks for the class's values,
        for tables that are all 0/1 or true/false.
    weight_id : int, str, Descriptor or array-like, optional
        A meta attribute, or one weight for each row. By default the table's `weights`.
    known_class : bool
        Leave out the rows whose class is unknown.
    excluding : collection of labels
        Columns that will not be mined, and so need not fit the scheme.
    takes_degrees : bool
        Only a caller that does no more than count can take rows of degrees. Others refuse them.
    """
    domain = store.domain
    names = [variable.name for variable in domain]
    left_out = {position_named(names, label) for label in excluding}
    mined = [position for position in range(len(domain)) if position not in left_out]
    if scheme == "auto":
        are_binary = (is_binary(domain[position], store.column(position)) for position in mined)
        as_baskets = not domain.variables or (not known_class and all(are_binary))
        scheme = "presence" if as_baskets else "values"
    (_check_presence if scheme == "presence" else _check_values)(store, mined)
    if known_class and not isinstance(domain.class_var, Discrete | Fuzzy):
        raise InvalidValue(
            "Rules for a class need a discrete class, and the data has none. Choose one with "
            + option("class_var", text="Table(source, class_var)")
            + "; for baskets, name the right side with "
            + option("right_from")
            + "."
        )
    vocabulary = vocabulary_of(domain, scheme)
    if not takes_degrees:
        refuse_degrees(vocabulary, store)
    transactions = weighted(graded(vocabulary, store), store, weight_id)
    if known_class and not (is_known := _has_class(store)).all():
        numbered = transactions.with_row_column("position", np.arange(store.n_rows))
        transactions = numbered.take(np.flatnonzero(is_known))
    return transactions


def _has_class(store: Store) -> Mask:
    cells = store.column(len(store.domain) - 1)
    return ~np.isnan(cells) if isinstance(store.domain.class_var, Fuzzy) else cells >= 0


def weighted(transactions: Transactions, store: Store, weight_id: WeightId) -> Transactions:
    """The rows with the weights that `weight_id` stands for. An item that gives them goes."""
    weights, id = _find_weights(store, weight_id)
    if id is not None and id in store.domain.item_ids:
        item = transactions.vocabulary.find(store.domain.label_of(id))
        transactions = transactions.without([] if item is None else [item])
    return transactions.with_row_column("weight", weights)


def _find_weights(store: Store, weight_id: Any) -> tuple[Weights | None, int | None]:
    """The weights that an inducer's `weight_id` stands for, and their id if they have one."""
    if weight_id is None:
        return store.baskets.row_columns.get("weight"), None
    if not isinstance(weight_id, str | Descriptor | Integral):
        return checked_weights(weight_id, store.n_rows, "weight_id"), None
    if weight_id == 0:  # Orange's way to say "no weights"
        return None, None
    id = _weight_meta(store, weight_id)
    column = numbers_of(descriptor_at(store.domain, id), store.column(id))
    return checked_weights(column, store.n_rows, f"weight_id={weight_id!r}"), id


def _weight_meta(store: Store, weight_id: Any) -> int:
    remedy = "Give a meta attribute's id or name, or one weight for each row."
    try:
        id = store.domain.index(weight_id)
    except LookupError as error:
        raise InvalidValue(f"weight_id={weight_id!r}: {error} {remedy}") from None
    if id >= 0:
        raise InvalidValue(
            f"weight_id={weight_id!r} is an ordinary column, so it would be an item too. {remedy} "
            "In a file's header, write 'm#' before the name to make it a meta attribute."
        )
    if id not in store.columns and id not in store.domain:
        raise InvalidValue(f"weight_id={weight_id!r}: the data has no such id. {remedy}")
    return id


def _check_presence(store: Store, mined: list[int]) -> None:
    domain = store.domain
    if names := [
        domain[i].name
        for i in mined
        if isinstance(domain[i], Fuzzy) or merges_values(domain[i], store.column(i))
    ]:
        raise InvalidValue(
            f"As {_holding(names)} several values that would all count as present, rules about "
            "them would say nothing. Name such columns in "
            + option("excluding")
            + ", or mine the table with AssociationRulesInducer, whose items are column=value. "
            "If they hold quantities, read it with Table.from_onehot."
        )


def _check_values(store: Store, mined: list[int]) -> None:
    if not store.domain.variables:
        raise InvalidValue(
            "The data holds baskets, which have no columns for items like column=value. "
            "Mine it with AssociationRulesSparseInducer."
        )
    columns = [each for at in mined if not isinstance(each := store.domain[at], Fuzzy)]
    if numeric := [each.name for each in columns if isinstance(each, Continuous)]:
        raise InvalidValue(
            f"Items need discrete values, but {_holding(numeric)} numbers. "
            "Cut them into bins first, with data.discretize(), or turn them into terms with "
            "fuzzify()."
        )
    if texts := [each.name for each in columns if not isinstance(each, Discrete)]:
        raise InvalidValue(
            f"Items need discrete values, but {_holding(texts)} free text. "
            "In the file's header, make the type discrete or the role meta."
        )


def _holding(names: list[str]) -> str:
    """The start of a clause, as in "the columns 'a', 'b' hold"."""
    return ("the column {} holds" if len(names) == 1 else "the columns {} hold").format(
        listed(names)
    )
