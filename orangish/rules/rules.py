"""`AssociationRules`: a list of rules, and what users do with one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TextIO, cast

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.tables import SHOWN_ROWS, NamedColumns, Previewed, size_line
from orangish.common.wording import events_text, rule_text
from orangish.common.writing import FilePath, as_path, is_stream
from orangish.data.arguments import Data, Rows, as_table
from orangish.data.encoding import WeightId
from orangish.data.matching import Row
from orangish.data.sequences import Sequences
from orangish.engine.lists import Positions
from orangish.engine.running import Runner
from orangish.errors import InvalidAttribute, InvalidValue
from orangish.extras import require
from orangish.rules.analysis.evaluation import with_what_stays
from orangish.rules.analysis.families import families
from orangish.rules.analysis.intervals import IntervalMeasure, intervals
from orangish.rules.analysis.levels import MOST_LEVELS, USUAL_LEVELS, with_levels
from orangish.rules.analysis.p_values import OF_USUAL_TEST, with_usual_test
from orangish.rules.analysis.redundancy import redundant
from orangish.rules.arrays import COUNTS, RuleArrays
from orangish.rules.comparison import Comparison, compared
from orangish.rules.joining import joined
from orangish.rules.kinds import BASKETS, RuleKind, kind_of
from orangish.rules.kinds.base import Labels
from orangish.rules.kinds.baskets import table_for
from orangish.rules.measures import MEASURES
from orangish.rules.names import Quantity
from orangish.rules.ranking import as_names, quantity_named
from orangish.rules.recommendation import Recommendation, RuleRecommender
from orangish.rules.rule_list import RuleList
from orangish.rules.statistics import POINTS, Statistic, statistic_named
from orangish.rules.storage.export import export
from orangish.rules.storage.frames import rules_of_frame
from orangish.rules.storage.parquet import load_parquet, save_parquet
from orangish.rules.storage.pmml import load_pmml, save_pmml
from orangish.rules.tested import Allowance, Direction, SignificanceTest, rules_by_test

if TYPE_CHECKING:
    import pandas


MAIN_MEASURES: tuple[Quantity, ...] = (
    "support",
    "confidence",
    "coverage",
    "strength",
    "lift",
    "leverage",
    "conviction",
    "certainty_factor",
)
_SHOWN_MEASURES: tuple[Quantity, ...] = ("support", "confidence", "lift")
_PRINTED_RULES = 1000


@within_memory
class AssociationRules(RuleList, Previewed):
    """A list of `AssociationRule`, stored as arrays. Rule objects are made only when asked for.

    It does all that a list does. An index may also be a mask or a list of positions. ``print``
    gives Orange's ``<rule, rule>``; the prompt and a notebook show a short table. Methods that
    take `threads` use all cores by default.

    Parameters
    ----------
    rules : iterable of AssociationRule, optional


    Examples
    --------
    >>> from orangish import AssociationRule
    >>> rules = AssociationRules([
    ...     AssociationRule(["gin"], ["tonic"], 10, 8, 8, 100),
    ...     AssociationRule(["gin"], ["bag"], 10, 90, 9, 100),
    ... ])
    >>> print(rules[rules.measure("lift") > 1])
    <gin -> tonic>
    >>> rules.recommend(["gin"])
    [Recommendation(item='tonic', score=0.8, rule=gin -> tonic)]
    """

    def top(
        self, n: int, by: Quantity | Sequence[Quantity] | None = None, data: Data | None = None
    ) -> AssociationRules:
        """The best `n` rules, best first.

        Parameters
        ----------
        n : int
        by : str or list of str, optional
            A measure, count or statistic; further ones break ties. The greatest is best, but for
            p-values the smallest. NaN comes last, and ties keep their order. By default it is
            what significant rules were ranked by, and else lift. Of rules that were found with
            ``direction="negative"``, the best falls furthest short of chance.
        data : Table, list of baskets or Sequences, optional
            The rules are first counted on this, with the statistics in `by` that it can give.
        """
        if not (names := as_names(self.usual_order if by is None else by)):
            raise InvalidValue("by must name at least one measure, such as 'lift'.")
        n = checks.whole_number("n", n, 0)
        rules = self if data is None or not self else self._with_statistics(names, data)
        return rules._take(rules.best_first(names, n))

    def _with_statistics(self, names: Iterable[str], data: Data) -> AssociationRules:
        data = list(data) if isinstance(data, Iterator) else data
        is_by_level = any(name.startswith("level_") for name in names)
        counted = self.evaluate(data, levels=USUAL_LEVELS if is_by_level else None)
        arrays, lacking = counted.arrays, set(names) - set(counted.statistics)
        if self._kind is BASKETS and lacking & OF_USUAL_TEST:
            arrays = with_usual_test(arrays, table_for(None, data), Runner())
        return self.from_arrays(arrays, list(dict.fromkeys(self.remarks + counted.remarks)))

    @property
    def usual_order(self) -> Quantity:
        orders = {test and test.by for test in rules_by_test(self.tests)}
        order = (len(orders) == 1 and orders.pop()) or "lift"
        return order if order in (*MEASURES, *COUNTS, *self.statistics) else "lift"

    @property
    def points(self) -> NDArray[np.float64]:
        """For a scorecard's rules: a row for each, with its points for each class."""
        columns = [self.measure(name) for name in self.statistics if name.startswith(POINTS)]
        if not columns:
            raise InvalidAttribute("Only the rules of a scorecard have points.")
        return np.column_stack(columns)

    def non_redundant(self, *, threads: int | None = None) -> AssociationRules:
        """The rules that improve on every more general rule in this list.

        A rule is dropped if another has the same right side, a smaller left side within its own,
        and at least its confidence.
        """
        self._kind.check_has_rows("non_redundant")
        return self[~redundant(self.arrays, self.measure("confidence"), Runner.checked(threads))]

    def evaluate(
        self,
        data: Data,
        weight_id: WeightId = None,
        *,
        levels: int | None = None,
        threads: int | None = None,
    ) -> AssociationRules:
        """The same rules, counted on all rows of other data.

        They get `n_customers` and `revenue`, where the data has customers and money. Rules that
        were tested are tested again in the same way, for their other statistics.

        Parameters
        ----------
        data : Table, list of baskets or Sequences
            Items are matched by label, and raw numbers fall into the rules' bins. It is an error
            if none of the rules' items occurs; if only some do not, `notes` says so.
        weight_id : int, str or array-like, optional
            As for the inducers. By default the table's own weights.
        levels : int, optional
            For degrees, add `level_support`, `level_confidence` and `level_certainty_factor`: the
            means of those measures over so many levels.
        """
        parts, notes, runner = [], [], Runner.checked(threads)
        if levels is not None:
            levels, data = (
                checks.whole_number("levels", levels, 1, MOST_LEVELS),
                as_table(cast(Rows, data)),
            )
        order, by_test, data = self._by_test(data)
        for test, old in by_test:
            new, own = self._kind.evaluated(old, test, data, weight_id, runner)
            if levels is not None:
                new = with_levels(new, table_for(test, data).store, weight_id, levels, runner)
            parts.append(with_what_stays(old, new, test))
            notes += own
        return self.from_arrays(joined(parts).take(order), list(dict.fromkeys(notes)))

    @property
    def _kind(self) -> RuleKind:
        return kind_of(self.arrays.vocabulary)

    def _by_test(
        self, data: Data
    ) -> tuple[Positions | slice, list[tuple[SignificanceTest | None, RuleArrays]], Data]:
        """How to restore the order, the rules of each test, and data that can be read for each."""
        arrays, tests = self.arrays, list(rules_by_test(self.tests)) or [None]
        if len(tests) == 1:
            return slice(None), [(tests[0], arrays.compact())], data
        cells = np.array(self.tests.cells)
        places = [np.flatnonzero(cells == test) for test in tests]
        parts = [
            (test, arrays.take(own).compact()) for test, own in zip(tests, places, strict=True)
        ]
        return (
            np.argsort(np.concatenate(places)),
            parts,
            list(data) if isinstance(data, Iterator) else data,
        )

    def p_values(
        self,
        data: Data,
        stratify: bool | None = None,
        within: Iterable[Hashable] | Hashable = None,
        *,
        direction: Direction | None = None,
        allow_for: Iterable[Allowance] | None = None,
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """Each rule's p-value on `data`, by its own `test`, or else `SignificantRulesInducer`'s.

        That is the greatest among the tests of each left item and of the whole left side, with the
        vote of the data's customers. It is not corrected for the number of rules, and is 0 where a
        float cannot hold it.

        Sequential rules get the test of order that `SequentialRulesInducer.get_findings` makes.

        Parameters
        ----------
        data : Table, list of baskets or Sequences
            Without weights; for instance, rows that were held out. Every rule must have one item
            on the right.
        stratify, within, direction, allow_for
            As for the inducer. They replace that part of the rules' own test.
        """
        given = {
            "stratify": stratify,
            "within": within,
            "direction": direction,
            "allow_for": allow_for,
        }
        changes = {name: value for name, value in given.items() if value is not None}
        order, by_test, data = self._by_test(data)
        parts = [
            self._kind.p_values(own, test, data, changes, Runner.checked(threads))
            for test, own in by_test
        ]
        return np.concatenate(parts)[order]

    def intervals(
        self,
        data: Rows,
        measure: IntervalMeasure = "confidence",
        level: float = 0.95,
        *,
        within: Iterable[Hashable] | Hashable = None,
        picked: bool | None = None,
        threads: int | None = None,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The arrays ``low, high``: each rule's confidence interval for a measure in `data`.

        They allow for repeat customers, and are NaN where too few customers show their variance.

        Parameters
        ----------
        data : Table or list of baskets
        measure : {"support", "confidence", "lift", "relative_risk", "odds_ratio"}
        level : float
        within : list of columns or periods, optional
            An odds ratio or relative risk is then adjusted for these, by Mantel and Haenszel's
            method. By default they are those of the rule's test, and ``[]`` gives the crude ratio.
        picked : bool, optional
            Whether the rules were picked on this data, which flatters them. The intervals are then
            wide enough to hold for all possible rules at once. By default that is done if the data
            has repeat customers, and gives the rules the counts that they have.
        """
        self._kind.check_has_rows("intervals")
        order, by_test, rows = self._by_test(data)
        parts = [
            intervals(
                own,
                test,
                table_for(test, rows),
                measure,
                level,
                within,
                picked,
                Runner.checked(threads),
            )
            for test, own in by_test
        ]
        low, high = np.hstack(parts)[:, order]
        return low, high

    def compare(self, data: Rows, by: Hashable, *, threads: int | None = None) -> Comparison:
        """The rules in each group of a table, and whether they differ between those.

        `by` is a column or a period, as for `Table.groups`.
        """
        self._kind.check_has_rows("compare")
        order, by_test, rows = self._by_test(data)
        parts = [(own, test, table_for(test, rows)) for test, own in by_test]
        return compared(self, parts, order, by, Runner.checked(threads))

    def families(self) -> list[AssociationRules]:
        """The rules, grouped so that each finding comes once with its variants.

        Going down the list, a rule joins the first family whose first rule shares an item with it,
        or else starts one. A class value on the right is not counted as shared, and ranges of one
        column count as one item unless the rules predict different classes.
        """
        return [self[positions] for positions in families(self.arrays)]

    def recommend(
        self,
        basket: Row | Sequences,
        n: int = 5,
        by: Quantity = "confidence",
        *,
        excluding: Iterable[Hashable] = (),
        only: Iterable[Hashable] | None = None,
    ) -> list[Recommendation]:
        """The best `n` items that are not in the basket, best first.

        An item is ranked by its best rule among those that have it alone on the right, a lift
        above 1, and their whole left side in the basket.

        Sequential rules take a history, as a list of events or `Sequences` of one. They give what
        comes next, whatever its lift, and also if the history has it already.

        Parameters
        ----------
        basket : Instance or collection of labels
            Labels that the rules do not know are ignored.
        n : int
        by : str
            The measure that ranks the rules.
        excluding : collection of labels
            Items that are never offered.
        only : collection of labels, optional
            The items that may be offered. It is an error if the rules know none of them.
        """
        recommender = self._recommender(by)
        best = partial(recommender.matcher.for_one, basket)
        return recommender.offers(best, n, excluding, only)[0]

    def recommend_many(
        self,
        baskets: Data,
        n: int = 5,
        by: Quantity = "confidence",
        *,
        excluding: Iterable[Hashable] = (),
        only: Iterable[Hashable] | None = None,
        threads: int | None = None,
    ) -> list[list[Recommendation]]:
        """What `recommend` gives for each row of a table or list of baskets, but much faster."""
        recommender = self._recommender(by)
        best = partial(recommender.matcher.for_many, baskets, runner=Runner.checked(threads))
        return recommender.offers(best, n, excluding, only)

    def _recommender(self, by: str) -> RuleRecommender:
        name = quantity_named(by)
        return cast(
            RuleRecommender,
            self._cached((RuleRecommender, name), lambda: RuleRecommender(self, name)),
        )

    def to_pandas(self, measures: Sequence[Quantity] | None = None) -> pandas.DataFrame:
        """A frame of ``antecedents`` and ``consequents`` (frozensets), measures and the counts.

        By default the measures are the eight main ones and any statistics. The antecedents of a
        sequential rule are a tuple of frozensets, one for each event.
        """
        pd = require("pandas", "to_pandas")
        left, right = self._sides(lambda kind: kind.as_sets)
        columns = {"antecedents": left, "consequents": right, **self.numbers(measures)}
        return pd.DataFrame(columns, copy=False)

    def save(self, path: FilePath | TextIO, measures: Sequence[Quantity] | None = None) -> None:
        """Write the rules to a file. If that fails, an old file stays as it was.

        Parameters
        ----------
        path : path or text stream
            A ``.parquet`` file loads again whole, less any stored examples. ``.csv`` and ``.xlsx``
            are exports, in which no label becomes a formula. A stream gets CSV.
            ``.pmml`` is for scoring engines, and keeps labels, bins and counts but no statistics.
        measures : list of str, optional
            The columns to write beside the sides and the four counts, as for `to_pandas`.
        """
        suffix = "" if is_stream(path) else as_path(path).suffix.lower()
        if suffix == ".parquet":
            save_parquet([(self.arrays, self.remarks)], as_path(path), self.numbers(measures))
        elif suffix == ".pmml":
            save_pmml(self.arrays, as_path(path))
        else:
            export(self.side_texts() | self.numbers(measures), path, "rules")

    @classmethod
    def load(cls, path: FilePath) -> AssociationRules:
        """Read rules that `save` wrote as ``.parquet``, or any program as ``.pmml``.

        Of saved `Findings`, it gives the rules of the first section.
        """
        if as_path(path).suffix.lower() in (".pmml", ".xml"):
            return cls.from_arrays(*load_pmml(as_path(path)))
        return cls.from_arrays(*load_parquet(as_path(path)).lists[0])

    @classmethod
    def from_pandas(
        cls, frame: pandas.DataFrame, n_examples: float | None = None
    ) -> AssociationRules:
        """Rules from a frame that mlxtend's or ARMxtend's ``association_rules`` made.

        Parameters
        ----------
        frame : pandas.DataFrame
        n_examples : int or float
            The number of rows that were mined, by which supports become counts. Give a float if
            the rows had weights. A frame from `to_pandas` has its counts, and needs none.
        """
        return cls.from_arrays(rules_of_frame(frame, n_examples))

    def numbers(self, measures: Sequence[Quantity] | None = None) -> dict[str, NDArray[Any]]:
        names = [*MAIN_MEASURES, *self.statistics] if measures is None else as_names(measures)
        return {name: self.measure(name) for name in map(quantity_named, [*names, *COUNTS])}

    def side_texts(self) -> dict[str, NDArray[Any]]:
        left, right = self._sides(lambda kind: lambda side: events_text(kind.events(side), str))
        return {"left": left, "right": right}

    def _sides(self, writer: Callable[[RuleKind], Callable[[Labels], Any]]) -> list[NDArray[Any]]:
        """Each rule's sides, as its kind writes them. A right side is always one basket."""
        left = self._column(
            lambda arrays: arrays.map_sides(arrays.left, writer(kind_of(arrays.vocabulary))),
            lambda rules: np.fromiter(
                (writer(each.kind)(each.left_labels) for each in rules), object
            ),
        )
        right = self._column(
            lambda arrays: arrays.map_sides(arrays.right, writer(BASKETS)),
            lambda rules: np.fromiter(
                (writer(BASKETS)(each.right_items) for each in rules), object
            ),
        )
        return [left, right]

    def __str__(self) -> str:
        n_more = len(self) - _PRINTED_RULES
        more = [f"and {n_more:,} more"] if n_more > 0 else []
        return f"<{', '.join([*map(str, self[:_PRINTED_RULES]), *more])}>"

    def preview(self) -> tuple[NamedColumns, list[str]]:
        shown = self[:SHOWN_ROWS]
        names = [
            name for name in self.statistics if cast(Statistic, statistic_named(name)).is_shown
        ]
        is_scored = any(name.startswith(POINTS) for name in names)
        columns: dict[str, list[Any]] = {
            name: shown.measure(name).tolist()
            for name in (*([] if is_scored else _SHOWN_MEASURES), *names)
        }
        texts = [rule_text(rule.left_events, rule.right_items) for rule in shown]
        return {**columns, "rule": texts}, [size_line(len(self), "rule"), *self.notes]
