"""The inducer that needs no threshold: the best rules that chance does not explain."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, Self, Unpack, get_args, overload

import attrs
import numpy as np

from orangish.associate.base import NO_DATA, RowInducer
from orangish.associate.constraints import containing_masks
from orangish.associate.options import MERITS, Merit, Option, SignificantOptions, optional
from orangish.associate.setting import Setting, check_has_money
from orangish.associate.significance_notes import (
    notes_on_budget,
    notes_on_calendar,
    notes_on_groups,
    why_empty,
)
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.data.arguments import Rows, as_table
from orangish.data.encoding import WeightId, transactions_of
from orangish.data.examples import Examples
from orangish.data.selection import columns_among
from orangish.data.table import Table
from orangish.engine.itemsets.query import LimitExceeded
from orangish.engine.lists import ItemLists, Items
from orangish.engine.significance.best import Order, RankedRules, Ranking
from orangish.engine.significance.filtering import Filtered, beating_calendar
from orangish.engine.significance.finding import calendar_log_p, significant_rules
from orangish.engine.significance.grouped_rows import GroupedRows
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.negative import avoiding_pairs
from orangish.engine.significance.space import SearchSpace, affordable_max_left
from orangish.errors import InvalidType, InvalidValue, TooManyResults, option
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import Vocabulary
from orangish.rules.analysis.calendar import allowances, check_known
from orangish.rules.analysis.customers import customers_and_revenue, median_money
from orangish.rules.analysis.design import Design, refuse_weights
from orangish.rules.analysis.p_values import statistics_of_test
from orangish.rules.arrays import RuleArrays
from orangish.rules.rules import AssociationRules
from orangish.rules.tested import Direction, SignificanceTest, fingerprints

_MOST_CONTAINED = 64  # the search has a bit for each


def _chance(name: str, value: Any) -> float:
    checked = checks.share(name, value)
    if checked == 0:
        raise InvalidValue(
            option(name) + " must be above 0, or no rule could pass. The default is 0.05."
        )
    return checked


def _level(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InvalidType(
            option(name) + f" takes the name of one level of a catalogue, not {value!r}."
        )
    return value


@within_memory
class SignificantRulesInducer(RowInducer, keywords=SignificantOptions):
    """The `k` best rules that chance does not explain, best first, with no threshold to guess.

    A rule is significant if each item on its left, and the left side as a whole, passes an exact
    test that is corrected for all the rules that the search could have returned. Big baskets are
    compared with big baskets, each repeat customer has one vote, and a rule must beat the sales of
    its own weeks, hours and places. The right side has one item.
    Rules get the statistics `expected`, `excess`,
    `adjusted_lift` and `p_value`, and `n_customers`, `revenue` and `excess_revenue` where the
    table gives them.

    ``SignificantRulesInducer(data, **options)`` returns `AssociationRules`, each with the
    record of its `test`. Without `data` it returns an inducer to call later. The data is a list of
    baskets or a `Table`, with no weights. A table that is all 0/1 or true/false is read as baskets.

    Parameters
    ----------
    k : int or None, default 100
        How many rules to return; None for all that are significant.
    by : {"excess", "excess_revenue", "adjusted_lift", "leverage", "lift"}, default "excess"
        What makes a rule good. The first three allow for what the test does. Ties go to the higher
        confidence, then the higher support, then Orange's order.
    alpha : float, default 0.05
        The greatest chance that even one rule passes by luck.
    max_left : int, optional
        Most items on the left. By default 3, or fewer if the data is too wide for that.
    within : list of columns or periods, optional
        Compare only rows that agree in these, which are then no items. As for `Table.groups`.
    allow_for : list of {"week", "hour", "place"}, optional
        By default, those that the table knows. Weeks include their days. ``()`` turns this off.
    across : str, optional
        A level of the table's catalogue. The right item must be in another group of it than every
        left item.
    stratify : bool, optional
        Also compare rows with equally many other items. Ignored where sizes hardly vary. By
        default it is also off for fewer than 5 items, and for up to 12 yes/no columns.
    direction : {"positive", "negative"}, default "positive"
        "negative" finds pairs that avoid each other, the greatest shortfall first.
    one_per_itemset : bool, default False
        Of the significant rules over the same items, keep only the best. That is shorter to read,
        but `recommend` needs both directions.
    min_count : int, optional
        Fewest rows that hold both sides.
    left_from, right_from : collection of labels, optional
        The items allowed on that side. A column's name stands for its values, and a catalogue's
        group for its items.
    containing : collection of labels, optional
        Items that must all be in a rule.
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
    by = Option[Merit]("excess", checks.one_of(*MERITS))
    alpha = Option(0.05, _chance)
    max_left = optional(checks.whole_number)
    stratify = optional(checks.flag)
    within = optional(checks.labels)
    allow_for = optional(allowances)
    across = optional(_level)
    direction = Option[Direction]("positive", checks.one_of(*get_args(Direction)))
    one_per_itemset = Option(False, checks.flag)
    classification_rules = Option(False, checks.flag)

    @overload
    def __new__(cls, **options: Unpack[SignificantOptions]) -> Self: ...
    @overload
    def __new__(  # type: ignore[misc]
        cls, data: Rows, weight_id: WeightId = None, **options: Unpack[SignificantOptions]
    ) -> AssociationRules: ...
    def __new__(cls, data: Any = NO_DATA, weight_id: Any = None, **options: Any) -> Any:
        return cls.inducer_or_rules(data, weight_id, options)

    def __call__(self, data: Rows, weight_id: WeightId = None) -> AssociationRules:
        """Return the best significant rules of `data`. Any weights are refused."""
        return self.rules_in(self.setting(as_table(data, self.runner()), weight_id))

    def setting(self, table: Table, weight_id: WeightId = None) -> Setting:
        grouping = columns_among(table.domain, self.within or ())
        mined = transactions_of(
            table.store,
            "auto",
            weight_id,
            known_class=self.classification_rules,
            excluding=[*(self.excluding or ()), *grouping],
        )
        refuse_weights(mined.weights)
        _refuse_mixed_levels(mined.vocabulary)
        constraints = self._constraints(mined.vocabulary, grouping)
        left_out = np.flatnonzero(~constraints.allowed)
        kept = mined.without(left_out) if len(left_out) else mined
        check_known(kept, self.allow_for)
        if self.by == "excess_revenue":
            check_has_money(kept)
        design = Design.of(kept, len(left_out), self.stratify, self.within or (), self.allow_for)
        return Setting(table, mined, kept, constraints, design, self.across)

    def rules_in(self, setting: Setting) -> AssociationRules:
        table, mined, kept, design = setting.table, setting.mined, setting.kept, setting.design
        space, ranking, runner = self.space(setting), self.ranking(setting), self.runner()
        sample = space.grouped(design.groups)
        found = self._best(space, sample, design.calendar.codes, ranking)
        examples = Examples(table.copy(), mined) if self.store_examples else None
        arrays = _as_arrays(found.rules, mined, examples)
        statistics = statistics_of_test(
            arrays, kept, design, self.direction, runner, (sample, found.log_p)
        )
        statistics |= customers_and_revenue(arrays.itemsets(), kept, runner)
        notes = notes_on_calendar(design, found.n_explained, is_empty=not len(arrays))
        if not len(arrays) and not found.n_explained:

            def finds_any(groups: RowGroups) -> bool:
                first = attrs.evolve(ranking, k=1)
                return (
                    len(self._search(space, space.grouped(groups), first, any_will_do=True).rights)
                    > 0
                )

            notes[:0] = why_empty(design, space, finds_any, has_min_count=(self.min_count or 0) > 1)
        notes += notes_on_groups(design)
        if self.max_left is None and self.direction == "positive":
            notes += notes_on_budget(space)
        arrays = attrs.evolve(arrays, statistics=statistics).passing(
            self.test(setting, space.max_left)
        )
        return AssociationRules.from_arrays(arrays, notes + setting.notes + table.notes)

    def _best(
        self, space: SearchSpace, sample: GroupedRows, calendar: Items, ranking: Ranking
    ) -> Filtered:
        search, is_negative = partial(self._search, space, sample), self.direction == "negative"
        if not len(calendar):
            return Filtered(search(ranking), np.empty(0), 0)
        vote = partial(
            calendar_log_p, sample, calendar, runner=self.runner(), is_negative=is_negative
        )
        if is_negative:  # that search takes no less time for fewer rules, so it runs once
            every = search(attrs.evolve(ranking, k=None, one_per_itemset=False))
            return beating_calendar(
                lambda some: every.take(np.arange(len(every.rights))[: some.k]),
                vote,
                [space.log_critical_value(1)] if len(every.rights) else [],
                ranking,
            )
        return beating_calendar(search, vote, space.log_critical_values(), ranking)

    def test(self, setting: Setting, max_left: int = 1) -> SignificanceTest:
        design = setting.design
        return SignificanceTest(
            kind="together",
            direction=self.direction,
            alpha=self.alpha,
            by=self.by,
            size=design.size,
            within=design.within,
            allow_for=design.calendar.allowed,
            by_customer=design.groups.customers is not None,
            caveat="bins saw class" if design.saw_class else None,
            across=setting.across,
            max_left=max_left,
            n_heavy=design.n_heavy,
            known_class=self.classification_rules,
            excluded=fingerprints(setting.kept.vocabulary, self.excluding or ()),
        )

    def space(self, setting: Setting) -> SearchSpace:
        kept, groups, sides = setting.kept, setting.design.groups, setting.sides
        max_left = 1 if self.direction == "negative" else self.max_left
        if max_left is None:
            is_grouped = groups.sizes is not None or groups.within is not None
            # Only what the test depends on decides, and `left_from` is no part of that.
            max_left = affordable_max_left(
                kept.rows, setting.constraints.allowed, sides[1], is_grouped
            )
        containing = containing_masks(kept.vocabulary, self.containing or ())
        if len(containing) > _MOST_CONTAINED:
            raise InvalidValue(
                option("containing") + f" takes up to {_MOST_CONTAINED} labels here."
            )
        return SearchSpace(kept.rows, *sides, max_left, self.alpha, setting.columns, containing)

    def ranking(self, setting: Setting) -> Ranking:
        rest = self._order(setting.kept.vocabulary), self.one_per_itemset, self.result_limit
        if self.by != "excess_revenue":
            return Ranking(self.k, self.by, *rest)
        prices = median_money(setting.kept, np.flatnonzero(setting.sides[1]))
        return Ranking(self.k, "excess", *rest, prices)

    def _search(
        self, space: SearchSpace, sample: GroupedRows, ranking: Ranking, any_will_do: bool = False
    ) -> RankedRules:
        arguments = space, sample, math.ceil(self.min_count or 0), ranking, self.runner()
        try:
            if self.direction == "negative":
                return avoiding_pairs(*arguments)
            return significant_rules(*arguments, any_will_do=any_will_do)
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

    def _order(self, vocabulary: Vocabulary) -> Order:
        if self.classification_rules:
            return "classification"
        return "dense" if vocabulary.scheme == "values" else "sparse"


def _refuse_mixed_levels(vocabulary: Vocabulary) -> None:
    if vocabulary.implied is not None and not vocabulary.columns:
        raise InvalidValue(
            "Significant rules are found at one level at a time, since an item and its group "
            "would both count toward a basket's size. Give at_level one level."
        )


def _as_arrays(found: RankedRules, mined: Transactions, examples: Examples | None) -> RuleArrays:
    n_rules = len(found.rights)
    sides = ItemLists.joined([found.lefts, ItemLists(np.arange(n_rules + 1), found.rights)])
    places = np.arange(n_rules), np.arange(n_rules, 2 * n_rules)
    counts = found.n_left, found.n_right, found.n_both
    return RuleArrays(mined.vocabulary, sides, *places, *counts, len(mined), examples)
