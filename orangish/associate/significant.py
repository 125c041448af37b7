"""The inducer that needs no threshold: the best rules that chance does not explain."""

from __future__ import annotations

import math
from typing import Any, Self, Unpack, overload

import numpy as np

from orangish.associate.base import NO_DATA, Inducer
from orangish.associate.options import Option, SignificantOptions
from orangish.common import checks
from orangish.common.wording import counted
from orangish.data.encoding import Examples, transactions_of
from orangish.data.table import as_table
from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.lists import ItemLists
from orangish.engine.significance.best import Order, RankedRules, Ranking
from orangish.engine.significance.finding import SearchSpace, significant_rules, sizes_vary
from orangish.errors import InvalidValue, TooManyResults, option
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import Vocabulary
from orangish.rules.analysis.p_values import refuse_weights
from orangish.rules.arrays import RuleArrays
from orangish.rules.rules import AssociationRules


def _chance(name: str, value: Any) -> float:
    checked = checks.share(name, value)
    if checked == 0:
        raise InvalidValue(
            option(name) + " must be above 0, or no rule could pass. The default is 0.05."
        )
    return checked


class SignificantRulesInducer(Inducer, keywords=SignificantOptions):
    """The `k` best rules that neither chance nor the size of baskets explains, best first.

    There is no support threshold to guess. A rule is significant if its lift is above 1, and each
    item on its left, and the left side as a whole, passes an exact test that is corrected for all
    the rules that the search could have returned. The right side has one item.

    ``SignificantRulesInducer(data, **options)`` returns `AssociationRules`, whose `notes` say
    which test was used. Without `data` it returns an inducer to call later. The data is a list of
    baskets or a `Table`, with no weights. A table that is all 0/1 or true/false is read as baskets.

    Parameters
    ----------
    k : int or None, default 100
        How many rules to return; None for all that are significant.
    by : {"leverage", "lift"}, default "leverage"
        What makes a rule good. Ties go to the higher confidence, then the higher support, then
        Orange's order.
    alpha : float, default 0.05
        The greatest chance that even one rule passes by luck.
    max_left : int, default 3
        Most items on the left.
    stratify : bool, default True
        Compare only rows with equally many other items. Ignored where sizes hardly vary, as in
        most attribute-value tables.
    one_per_itemset : bool, default False
        Of the significant rules over the same items, keep only the best. That is shorter to read,
        but `recommend` needs both directions.
    min_count : int, optional
        Fewest rows that hold both sides.
    left_from, right_from : collection of labels, optional
        The items allowed on that side. A column's name stands for its values.
    excluding : collection of labels, optional
        Items to ignore. They do not count toward a row's size either.
    classification_rules : bool, default False
        Allow only the class's values on the right, and leave out rows of unknown class.
    store_examples : bool, default False
        Let rules give their rows.
    result_limit : int, default 50,000,000
        More rules than this raise `TooManyResults`.
    threads : int, optional
        By default all usable cores. The result does not depend on it.
    progress : bool, optional
        Whether long searches show a bar; by default they do in a terminal or notebook.

    Examples
    --------
    >>> baskets = [["gin", "tonic"]] * 20 + [["tonic", "bread"]] * 5 + [["bread", "jam"]] * 25
    >>> [str(rule) for rule in SignificantRulesInducer(baskets, k=2)]
    ['jam -> bread', 'gin -> tonic']
    """

    k: Option[int | None] = Option(100, checks.optional(checks.whole_number))
    by = Option("leverage", checks.one_of("leverage", "lift"))
    alpha = Option(0.05, _chance)
    max_left = Option(3, checks.whole_number)
    stratify = Option(True, checks.flag)
    one_per_itemset = Option(False, checks.flag)
    classification_rules = Option(False, checks.flag)

    @overload
    def __new__(cls, **options: Unpack[SignificantOptions]) -> Self: ...
    @overload
    def __new__(  # type: ignore[misc]
        cls, data: Any, weight_id: Any = None, **options: Unpack[SignificantOptions]
    ) -> AssociationRules: ...
    def __new__(cls, data: Any = NO_DATA, weight_id: Any = None, **options: Any) -> Any:
        return cls._inducer_or_rules(data, weight_id, options)

    def __call__(self, data: Any, weight_id: Any = None) -> AssociationRules:
        """Return the best significant rules of `data`. Any weights are refused."""
        table = as_table(data)
        mined = transactions_of(
            table,
            "auto",
            weight_id,
            known_class=self.classification_rules,
            excluding=self.excluding or (),
        )
        refuse_weights(mined.weights)
        if mined.vocabulary.implied and not mined.vocabulary.columns:
            raise InvalidValue(
                "Significant rules are found at one level at a time, since an item and its group "
                "would both count toward a basket's size. Give "
                + option("level", text="at_level")
                + " one level."
            )
        constraints = self._constraints(mined.vocabulary)
        kept = mined.without(np.flatnonzero(~constraints.allowed)) if self.excluding else mined
        space = SearchSpace(
            kept.rows, constraints.on_left, constraints.on_right, self.max_left, self.alpha
        )
        stratify = self.stratify and sizes_vary(space.rows)
        ranking = Ranking(
            self.k,
            self.by == "lift",
            self._order(mined.vocabulary),
            self.one_per_itemset,
            self.result_limit,
        )
        min_count = math.ceil(self.min_count or 1)
        try:
            found = significant_rules(space, stratify, min_count, ranking, self._runner())
        except LimitExceeded:
            raise TooManyResults(
                "There are more significant rules than "
                + option("result_limit", self.result_limit)
                + ". Ask for fewer with "
                + option("k")
                + ", lower "
                + option("max_left")
                + ", or raise "
                + option("min_count")
                + "."
            ) from None
        notes = [self._test_note(space, stratify)]
        if not len(found.rights):
            notes.append(self._empty_note(space))
        examples = Examples(table.copy(), mined) if self.store_examples else None
        return AssociationRules.from_arrays(
            self._arrays(found, mined, examples), notes + table.notes
        )

    def _order(self, vocabulary: Vocabulary) -> Order:
        if self.classification_rules:
            return "classification"
        return "dense" if getattr(vocabulary, "scheme", None) == "values" else "sparse"

    def _arrays(
        self, found: RankedRules, mined: Transactions, examples: Examples | None
    ) -> RuleArrays:
        n_rules, n_items = len(found.rights), len(mined.vocabulary)
        single_items = ItemLists(np.arange(n_items + 1), np.arange(n_items))
        return RuleArrays(
            mined.vocabulary,
            ItemLists.joined([found.lefts, single_items]),
            np.arange(n_rules),
            found.rights.astype(np.int64) + n_rules,
            found.n_left,
            found.n_right,
            found.n_both,
            len(mined.rows),
            examples,
        )

    def _test_note(self, space: SearchSpace, stratify: bool) -> str:
        if stratify:
            test = "the exact Cochran-Mantel-Haenszel test, which allows for the size of rows"
        elif self.stratify:
            test = "Fisher's exact test, as the rows hardly vary in size"
        else:
            test = "Fisher's exact test, which does not allow for the size of rows"
        return (
            f"Rules were judged by {test}. The chance that any passes by luck is at most "
            f"{self.alpha:g}, among all with up to {counted(self.max_left, 'item')} on the left."
        )

    def _empty_note(self, space: SearchSpace) -> str:
        n_rows, critical_values = len(space.rows), space.log_critical_values()
        if space.n_items and not space.n_rights:
            return (
                "No item that occurs is allowed on the right: see "
                + option("right_from")
                + " and "
                + option("excluding")
                + "."
            )
        if not critical_values:
            return "There is too little data for any rule: no row holds two items."
        # No test on n rows has a p-value below 1 / C(n, n / 2).
        half = n_rows // 2
        least = math.lgamma(half + 1) + math.lgamma(n_rows - half + 1) - math.lgamma(n_rows + 1)
        size = f"{counted(n_rows, 'row')} and {counted(space.n_items, 'item')}"
        if least > max(critical_values):
            return f"There is too little data: with {size}, not even a perfect rule is significant."
        remedies = "more rows"
        if self.max_left > 1:
            remedies += ", a lower " + option("max_left")
        if self.min_count is not None and self.min_count > 1:
            remedies += ", a lower " + option("min_count")
        return (
            f"No rule is significant: with {size}, there is no link or too little data to show "
            "one. Weaker links can show with "
            + remedies
            + " or fewer items in "
            + option("right_from")
            + "."
        )
