"""`AssociationRules`: a list of rules, and what users do with one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.steps import as_events, has_steps
from orangish.common.tables import SHOWN_ROWS, NamedColumns, Previewed, size_line
from orangish.common.wording import rule_text, side_text
from orangish.common.writing import FilePath, as_path, is_stream
from orangish.data.matching import Row, items_in_row, refuse_sequential, rows_in
from orangish.data.sequences import Sequences, as_sequences
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.extras import require
from orangish.rules.analysis.evaluation import evaluated
from orangish.rules.analysis.families import families
from orangish.rules.analysis.intervals import IntervalMeasure, intervals
from orangish.rules.analysis.p_values import Direction, p_values
from orangish.rules.analysis.recommendation import Recommendation, RuleRecommender
from orangish.rules.analysis.redundancy import redundant
from orangish.rules.analysis.sequential import (
    NextItems,
    evaluated_on_sequences,
    is_sequential,
    order_p_values,
)
from orangish.rules.arrays import COUNTS
from orangish.rules.comparison import Comparison, compared
from orangish.rules.names import Quantity
from orangish.rules.ranking import as_names, best_first, quantity_named
from orangish.rules.rule_list import RuleList
from orangish.rules.storage.export import export
from orangish.rules.storage.frames import rules_of_frame
from orangish.rules.storage.parquet import load_parquet, save_parquet
from orangish.rules.storage.pmml import load_pmml, save_pmml

if TYPE_CHECKING:
    import pandas

Index = TypeVar("Index")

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
_SHOWN_STATISTICS: tuple[Quantity, ...] = ("adjusted_lift", "excess", "wait")
_PRINTED_RULES = 1000


class AssociationRules(RuleList, Previewed):
    """A list of `AssociationRule`, stored as arrays. Rule objects are made only when asked for.

    It does all that a list does. An index may also be a mask or a list of positions. ``print``
    gives Orange's ``<rule, rule>``; the prompt and a notebook show a short table. Methods that
    take `threads` use all cores by default.

    Parameters
    ----------
    rules : iterable of AssociationRule, optional

    Attributes
    ----------
    notes : list of str
        What the inducer assumed or left out.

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

    def top(self, n: int, by: Quantity | Sequence[Quantity] = "lift") -> AssociationRules:
        """The best `n` rules, best first.

        Parameters
        ----------
        n : int
        by : str or list of str
            A measure, count or statistic; further ones break ties. The greatest is best, but for
            p-values the smallest. NaN comes last, and ties keep their order.
        """
        n, columns = checks.whole_number("n", n, 0), self._measures(by)
        if not columns:
            raise InvalidValue("by must name at least one measure, such as 'lift'.")
        return self._take(best_first(columns, n))

    def non_redundant(self, *, threads: int | None = None) -> AssociationRules:
        """The rules that improve on every more general rule in this list.

        A rule is dropped if another has the same right side, a smaller left side within its own,
        and at least its confidence.
        """
        refuse_sequential(self.arrays.vocabulary)
        return self[~redundant(self.arrays, self.measure("confidence"), _runner(threads))]

    def evaluate(
        self, data: Any, weight_id: Any = None, *, threads: int | None = None
    ) -> AssociationRules:
        """The same rules, counted on all rows of other data.

        They get `n_customers` and `revenue`, where the data has customers and money.

        Parameters
        ----------
        data : Table, list of baskets or Sequences
            Items are matched by label, and raw numbers fall into the rules' bins. It is an error
            if none of the rules' items occurs; if only some do not, `notes` says so.
        weight_id : int, str or array-like, optional
            As for the inducers. By default the table's own weights.
        """
        if is_sequential(self.arrays):
            _refuse_for_sequences(weight_id=weight_id)
            return self.from_arrays(*evaluated_on_sequences(self.arrays, data, _runner(threads)))
        return self.from_arrays(*evaluated(self.arrays, data, weight_id, _runner(threads)))

    def p_values(
        self,
        data: Any,
        stratify: bool | None = None,
        within: Iterable[Hashable] | Hashable = None,
        *,
        direction: Direction = "positive",
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """Each rule's p-value on `data`, by the tests of `SignificantRulesInducer`.

        That is the greatest among the tests of each left item and of the whole left side, with the
        vote of the data's customers. It is not corrected for the number of rules, and is 0 where a
        float cannot hold it.

        For sequential rules it says whether the order matters: it is the one-sided sign test of the
        sequences that hold the rule's pattern but not its reverse, against the converse.

        Parameters
        ----------
        data : Table, list of baskets or Sequences
            Without weights; for instance, rows that were held out. Every rule must have one item
            on the right.
        stratify, within, direction
            As for the inducer.
        """
        if is_sequential(self.arrays):
            negative = None if direction == "positive" else direction
            _refuse_for_sequences(stratify=stratify, within=within, direction=negative)
            return order_p_values(self.arrays, data, _runner(threads))
        return p_values(self.arrays, data, stratify, within, direction, _runner(threads))

    def intervals(
        self,
        data: Any,
        measure: IntervalMeasure = "confidence",
        level: float = 0.95,
        *,
        threads: int | None = None,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The arrays ``low, high``: each rule's confidence interval for a measure in `data`.

        They allow for repeat customers, and are NaN where too few customers show their variance.
        Each holds for a rule that was chosen without this data; the best rules of a search are
        flattered by it.

        Parameters
        ----------
        data : Table or list of baskets
        measure : {"support", "confidence", "lift", "relative_risk", "odds_ratio"}
        level : float
        """
        refuse_sequential(self.arrays.vocabulary)
        return intervals(self.arrays, data, measure, level, _runner(threads))

    def compare(self, data: Any, by: Hashable, *, threads: int | None = None) -> Comparison:
        """The rules in each group of a table, and whether their confidence differs.

        `by` is a column or a period, as for `Table.groups`.
        """
        return compared(self, data, by, _runner(threads))

    def families(self) -> list[AssociationRules]:
        """The rules, grouped so that each finding comes once with its variants.

        Going down the list, a rule joins the first family whose first rule shares an item with it,
        or else starts one. A class value on the right is not counted as shared, and ranges of one
        column count as one item.
        """
        return [self[positions] for positions in families(self.arrays)]

    def recommend(
        self, basket: Row | Sequences, n: int = 5, by: Quantity = "confidence"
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
        """
        if isinstance(basket, Sequences) and len(basket) != 1:
            raise InvalidValue("recommend takes one history. For several, use recommend_many.")
        if isinstance(basket, Sequences) or is_sequential(self.arrays):
            return self.recommend_many(
                basket if isinstance(basket, Sequences) else [basket], n, by
            )[0]
        n, recommender = checks.whole_number("n", n, 0), self._index(RuleRecommender, by)
        items = list(items_in_row(recommender.vocabulary, basket))
        return recommender.recommend(ItemLists.of([items]), n, Runner())[0]

    def recommend_many(
        self, baskets: Any, n: int = 5, by: Quantity = "confidence", *, threads: int | None = None
    ) -> list[list[Recommendation]]:
        """What `recommend` gives for each row of a table or list of baskets, but much faster."""
        n = checks.whole_number("n", n, 0)
        if is_sequential(self.arrays):
            return self._index(NextItems, by).recommend(as_sequences(baskets), n)
        recommender = self._index(RuleRecommender, by)
        return recommender.recommend(rows_in(recommender.vocabulary, baskets), n, _runner(threads))

    def _index(self, kind: Callable[[RuleList, Quantity], Index], by: str) -> Index:
        name = quantity_named(by)
        index: Index = self._cached((kind, name), lambda: kind(self, name))
        return index

    def to_pandas(self, measures: Sequence[Quantity] | None = None) -> pandas.DataFrame:
        """A frame of ``antecedents`` and ``consequents`` (frozensets), measures and the counts.

        By default the measures are the eight main ones and any statistics. The antecedents of a
        sequential rule are a tuple of frozensets, one for each event.
        """
        pd = require("pandas", "to_pandas")
        left, right = self._sides(_as_sets)
        numbers = self._measures([*self._or_usual(measures), *COUNTS])
        return pd.DataFrame({"antecedents": left, "consequents": right, **numbers}, copy=False)

    def save(self, path: FilePath | TextIO, measures: Sequence[Quantity] | None = None) -> None:
        """Write the rules to a file. If that fails, an old file stays as it was.

        Parameters
        ----------
        path : path or text stream
            A ``.parquet`` file loads again whole, less any stored examples. ``.csv`` and ``.xlsx``
            are exports, in which no label becomes a formula. A stream gets CSV.
            ``.pmml`` is for scoring engines, and keeps labels and counts but no bins or statistics.
        measures : list of str, optional
            The columns to write beside the sides and the four counts, as for `to_pandas`.
        """
        if not is_stream(path) and as_path(path).suffix.lower() == ".parquet":
            save_parquet(
                self.arrays, self.notes, self._measures(self._or_usual(measures)), as_path(path)
            )
            return
        if not is_stream(path) and as_path(path).suffix.lower() == ".pmml":
            save_pmml(self.arrays, as_path(path))
            return
        left, right = self._sides(partial(side_text, name=str))
        numbers = self._measures([*self._or_usual(measures), *COUNTS])
        export({"left": left, "right": right, **numbers}, path, "rules")

    @classmethod
    def load(cls, path: FilePath) -> AssociationRules:
        """Read rules that `save` wrote as ``.parquet``, or any program as ``.pmml``."""
        load = load_pmml if as_path(path).suffix.lower() in (".pmml", ".xml") else load_parquet
        return cls.from_arrays(*load(as_path(path)))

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

    def _or_usual(self, measures: Sequence[Quantity] | None) -> list[str]:
        return [*MAIN_MEASURES, *self.statistics] if measures is None else as_names(measures)

    def _measures(self, names: str | Iterable[str]) -> dict[str, NDArray[Any]]:
        return {name: self.measure(name) for name in map(quantity_named, as_names(names))}

    def _sides(self, function: Callable[[tuple[Hashable, ...]], Any]) -> list[NDArray[Any]]:
        def column(side: str, labels: str) -> NDArray[Any]:
            return self._column(
                lambda arrays: arrays.map_sides(getattr(arrays, side), function),
                lambda rules: np.fromiter(
                    (function(getattr(rule, labels)) for rule in rules), object
                ),
            )

        return [column("left", "_left_labels"), column("right", "right_items")]

    def _texts(self) -> list[str]:
        return [rule_text(rule._left_labels, rule.right_items) for rule in self]

    def __str__(self) -> str:
        n_more = len(self) - _PRINTED_RULES
        more = [f"and {n_more:,} more"] if n_more > 0 else []
        return f"<{', '.join([*map(str, self[:_PRINTED_RULES]), *more])}>"

    def _preview(self) -> tuple[NamedColumns, list[str]]:
        shown = self[:SHOWN_ROWS]
        columns: dict[str, list[Any]] = {
            name: shown.measure(name).tolist()
            for name in (*_SHOWN_MEASURES, *(n for n in _SHOWN_STATISTICS if n in self.statistics))
        }
        columns["rule"] = shown._texts()
        return columns, [size_line(len(self), "rule"), *self.notes]


def _as_sets(side: tuple[Hashable, ...]) -> Any:
    return tuple(map(frozenset, as_events(side))) if has_steps(side) else frozenset(side)


def _refuse_for_sequences(**options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise InvalidValue(f"{name} does not apply to sequential rules. Leave it out.")


def _runner(threads: int | None) -> Runner:
    return Runner(checks.optional(checks.whole_number)("threads", threads))
