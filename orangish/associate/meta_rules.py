"""`meta_table`: rules as the items of a table, to find those that hold in the same places."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from orangish.common.fields import field_of
from orangish.common.memory import within_memory
from orangish.common.wording import rule_text
from orangish.data.degrees import store_of_degrees
from orangish.data.table import Table
from orangish.errors import InvalidType, InvalidValue, option
from orangish.items.variables import Fuzzy
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.itemsets import Itemsets
from orangish.rules.names import Quantity
from orangish.rules.ranking import quantity_named


@within_memory
def meta_table(
    results: Mapping[Hashable, Iterable[AssociationRule]], measure: Quantity | None = None
) -> Table:
    """A table with a row for each shop or month, whose items are the rules that were found there.

    Parameters
    ----------
    results : dict
        From a name to its rules. The names become the table's `keys`.
    measure : str, optional
        One that is from 0 to 1, such as ``"confidence"``. It becomes each item's degree.

    Examples
    --------
    >>> from orangish import AssociationRulesSparseInducer
    >>> inducer = AssociationRulesSparseInducer(confidence=1)
    >>> table = meta_table({"north": inducer([["gin", "tonic"], ["tonic"]]), "south": []})
    >>> table.keys, [row.basket() for row in table]
    (['north', 'south'], [['(gin => tonic)'], []])
    """
    if not isinstance(results, Mapping):
        raise InvalidType(
            f"results must be a dict from a name to its rules, not a {type(results).__name__}."
        )
    if any(isinstance(each, Table | Itemsets) for each in results.values()):
        raise InvalidType("results must hold rules. Call an inducer on each table first.")
    found = {name: AssociationRules(rules) for name, rules in results.items()}
    columns = (column for rules in found.values() for column in rules.arrays.vocabulary.columns)
    terms = Counter(each.name for each in set(columns) if isinstance(each, Fuzzy))
    for column in (name for name, n_kinds in terms.items() if n_kinds > 1):
        raise InvalidValue(
            f"The terms of {column!r} differ between the tables. Give the same peaks."
        )
    texts = [list(map(_text, rules)) for rules in found.values()]
    if measure is None:
        table = Table.from_baskets(texts)
        table.store.set_row_column("key", field_of(found))
        return table
    degrees = [rules.measure(quantity_named(measure)) for rules in found.values()]
    for name, own, values in zip(found, texts, degrees, strict=True):
        for place in np.flatnonzero(~((values >= 0) & (values <= 1)))[:1]:
            raise InvalidValue(
                option("measure", measure) + f" is {values[place]:g} for {own[place]} in {name!r}, "
                "but a degree is from 0 to 1. Choose another, or leave out such rules."
            )
    rows = (zip(*each, strict=True) for each in zip(texts, degrees, strict=True))
    return Table.from_store(store_of_degrees(rows, found))


def _text(rule: AssociationRule) -> str:
    """The same in every table, whatever the order of its items there."""
    left = (sorted(event, key=str) for event in rule.left_events)
    return f"({rule_text(left, sorted(rule.right_items, key=str), '=>')})"
