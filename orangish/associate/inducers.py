"""Orange's two inducers: for baskets, and for attribute-value tables."""

from __future__ import annotations

from typing import Any, Self, Unpack, overload

from orangish.associate.base import NO_DATA
from orangish.associate.frequent import FrequentInducer
from orangish.associate.options import Option, SparseOptions, TableOptions
from orangish.associate.source import Source, is_source
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.data.arguments import Rows
from orangish.data.encoding import WeightId
from orangish.engine.lists import Positions
from orangish.engine.rules.generation import FoundRules
from orangish.errors import InvalidValue
from orangish.rules.rules import AssociationRules


@within_memory
class AssociationRulesSparseInducer(FrequentInducer, keywords=SparseOptions):
    """Rules and itemsets of baskets, or of a table whose columns are present or absent.

    Given `data`, the constructor returns the rules. Without it, it returns an inducer to call or to
    ask for `get_itemsets`; its options are attributes, and are checked whenever they are set.

    Parameters
    ----------
    data : Table, iterable of baskets or SparkTable, optional
    weight_id : int, str or array-like, optional
        A meta attribute's id or name, or one weight for each row.
    support : float, default 0.3
        Least share of the rows that hold both sides.
    min_count : float, optional
        The same as a count. Replaces `support`.
    confidence : float, default 0
        Least confidence.
    thresholds : dict, optional
        Least values of further measures (for `fisher_p`, the greatest), as in ``{"lift": 1.2}``.
    min_size, max_size, max_left, max_right : int, optional
        Fewest and most items in all; most items on the left and on the right.
    left_from, right_from : list of labels, optional
        The items allowed on that side. A column's name stands for all its values.
    containing, excluding : list of labels, optional
        Items that must all be, or must not be, in an itemset or rule.
    max_item_sets : int, optional
        Keep only this many itemsets: the most frequent, then the shortest, then the first.
        Warns if that cuts any.
    result_limit : int, default 50,000,000
        More itemsets or rules than this raises `TooManyResults`.
    store_examples : bool, default False
        Let rules and itemsets give their rows.
    threads : int, optional
        By default, all usable cores. Results do not depend on it.
    progress : bool, optional
        By default, long work shows a bar in a terminal or notebook.

    Examples
    --------
    >>> baskets = [["gin", "tonic"], ["gin", "tonic", "lime"], ["tonic"]]
    >>> rules = AssociationRulesSparseInducer(baskets, support=0.5, confidence=0.9)
    >>> [(str(rule), rule.n_applies_both) for rule in rules]
    [('gin -> tonic', 2)]
    """

    @overload
    def __new__(cls, **options: Unpack[SparseOptions]) -> Self: ...
    @overload
    def __new__(  # type: ignore[misc]
        cls, data: Rows | Source, weight_id: WeightId = None, **options: Unpack[SparseOptions]
    ) -> AssociationRules: ...
    def __new__(cls, data: Any = NO_DATA, weight_id: Any = None, **options: Any) -> Any:
        return cls.inducer_or_rules(data, weight_id, options)

    def _source(self, data: Any, weight_id: Any) -> Source:
        if not is_source(data):
            return self._table_source(data, "presence", weight_id)
        if weight_id is not None:
            raise InvalidValue(f"A {type(data).__name__} has no weights. Leave out weight_id.")
        return data


@within_memory
class AssociationRulesInducer(FrequentInducer, keywords=TableOptions):
    """Rules and itemsets of an attribute-value table, whose items are ``column=value``.

    It is called as `AssociationRulesSparseInducer` is, in either of two ways.

    Parameters
    ----------
    data : Table, optional
        Its columns are discrete; `Table.discretize` makes them so.
    weight_id : int, str or array-like, optional
        A meta attribute's id or name, or one weight for each row.
    support : float, default 0.3
        Least share of the rows that hold both sides.
    confidence : float, default 0.5
        Least confidence.
    classification_rules : bool, default False
        Find only rules with one class value on the right. Rows of unknown class are left out.
    min_count, thresholds, min_size, max_size, max_left, max_right, max_item_sets : optional
        Further bounds on counts, measures and sizes, as for `AssociationRulesSparseInducer`.
    left_from, right_from, containing, excluding : list of labels, optional
        Items such as ``"age=young"``, or the names of columns, which stand for all their values.
    result_limit, store_examples, threads, progress : optional
        As for `AssociationRulesSparseInducer`.

    Examples
    --------
    >>> from orangish import Table
    >>> rules = AssociationRulesInducer(Table("lenses"), confidence=0.9, classification_rules=True)
    >>> print(rules[0])
    tear_rate=reduced -> lenses=none
    """

    confidence = Option(0.5, checks.share)
    classification_rules = Option(False, checks.flag)

    @overload
    def __new__(cls, **options: Unpack[TableOptions]) -> Self: ...
    @overload
    def __new__(  # type: ignore[misc]
        cls, data: Rows | Source, weight_id: WeightId = None, **options: Unpack[TableOptions]
    ) -> AssociationRules: ...
    def __new__(cls, data: Any = NO_DATA, weight_id: Any = None, **options: Any) -> Any:
        return cls.inducer_or_rules(data, weight_id, options)

    def _source(self, data: Any, weight_id: Any) -> Source:
        if is_source(data):
            raise InvalidValue(
                f"A {type(data).__name__} holds baskets. Use AssociationRulesSparseInducer."
            )
        return self._table_source(data, "values", weight_id, self.classification_rules)

    def _order(self, found: FoundRules) -> Positions | slice:
        if self.classification_rules:
            return super()._order(found)
        return found.shortest_first()
