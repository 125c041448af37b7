"""What the two inducers with a support threshold share: itemsets first, then their rules."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from orangish.associate.advice import why_no_itemsets, why_no_rules
from orangish.associate.base import RowInducer
from orangish.associate.constraints import containing_quotas, narrowed_to_rules
from orangish.associate.options import Option, measure_bounds, optional
from orangish.associate.refusals import lower_size, raise_threshold, refusing_too_many
from orangish.associate.source import DegreeSource, Source, TableSource
from orangish.common import checks
from orangish.data.arguments import Rows, as_table
from orangish.data.encoding import WeightId, transactions_of
from orangish.data.examples import Examples
from orangish.engine.itemsets.most_frequent import most_frequent
from orangish.engine.itemsets.query import (
    FoundSets,
    Kind,
    Query,
    count_threshold,
)
from orangish.engine.lists import Counts, Positions
from orangish.engine.rules.generation import FoundRules, RuleQuery, generate_rules
from orangish.errors import InvalidValue, option, warn
from orangish.items.column_vocabulary import Scheme
from orangish.rules.arrays import RuleArrays
from orangish.rules.bounds import least_confidence
from orangish.rules.itemsets import Itemsets
from orangish.rules.measures import measure_named
from orangish.rules.rules import AssociationRules


class FrequentInducer(RowInducer):
    support = Option(0.3, checks.share_of_rows)
    confidence = Option(0.0, checks.share)
    thresholds = optional(measure_bounds)
    min_size = optional(checks.whole_number)
    max_size = optional(checks.whole_number)
    max_left = optional(checks.whole_number)
    max_right = optional(checks.whole_number)
    max_item_sets = optional(checks.whole_number)

    def __call__(self, data: Rows | Source, weight_id: WeightId = None) -> AssociationRules:
        """Find the rules.

        Parameters
        ----------
        data : Table
            The sparse inducer also takes a list of baskets or a `SparkTable`.
        weight_id : int, str or array-like, optional
            A meta attribute's id or name, or one weight for each row. By default, the table's
            `weights`.

        Returns
        -------
        AssociationRules
        """
        source, runner = self._source(data, weight_id), self.runner()
        examples = source.examples() if self.store_examples else None
        query = self._itemset_query(source, "frequent")
        rule_query = self._rule_query(source)
        with self._refusing_too_many("itemsets"):
            itemsets, notes = self._mine(source, narrowed_to_rules(query, rule_query))
        with self._refusing_too_many("rules"):
            found = generate_rules(
                itemsets, rule_query, partial(source.count, runner=runner), runner
            )
            arrays = _as_arrays(found.take(self._order(found)), source, examples)
        if source.vocabulary.has_ranges:
            columns = arrays.sides.recoded(source.vocabulary.column_of_item).normalized()
            shared = columns.take(arrays.left).meets(columns.take(arrays.right))
            arrays = arrays.take(np.flatnonzero(~shared))
        return AssociationRules.from_arrays(arrays, notes + source.notes)

    def get_itemsets(
        self, data: Rows | Source, weight_id: WeightId = None, kind: Kind = "frequent"
    ) -> Itemsets:
        """Find the itemsets. Options that concern a rule's sides or measures play no part.

        Parameters
        ----------
        data, weight_id
            As when finding rules.
        kind : {"frequent", "closed", "maximal", "generators"}
            No superset of a closed set has its count, no superset of a maximal set is frequent,
            and no subset of a generator has its count. The kind is judged among all frequent
            itemsets of the items not excluded; the other constraints then select from those.

        Returns
        -------
        Itemsets
        """
        kind = checks.one_of(*get_args(Kind))("kind", kind)
        source = self._source(data, weight_id)
        examples = source.examples() if self.store_examples else None
        with self._refusing_too_many("itemsets"):
            found, notes = self._mine(source, self._itemset_query(source, kind))
        return Itemsets(
            found,
            source.vocabulary,
            source.total,
            notes + source.notes,
            source.scale,
            examples=examples,
        )

    def why_empty(self, data: Rows, kind: Kind | None = None) -> str:
        """After a search that found no rules, or no itemsets of a `kind`: why, and what to try."""
        table = as_table(data, self.runner())
        return why_no_rules(self, table) if kind is None else why_no_itemsets(self, table, kind)

    @abstractmethod
    def _source(self, data: Any, weight_id: Any) -> Source: ...

    def _order(self, found: FoundRules) -> Positions | slice:
        return slice(None)

    def _table_source(
        self, data: Any, scheme: Scheme, weight_id: Any, known_class: bool = False
    ) -> Source:
        table = as_table(data, self.runner())
        transactions = transactions_of(
            table.store,
            scheme,
            weight_id,
            known_class=known_class,
            excluding=self.excluding or (),
            takes_degrees=True,
        )
        parts = transactions, table.notes, table if self.store_examples else None
        if transactions.has_degrees:
            return DegreeSource(*parts, self.runner())
        return TableSource(*parts)

    def _itemset_query(self, source: Source, kind: Kind) -> Query:
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise InvalidValue(
                option("min_size", self.min_size)
                + " is above "
                + option("max_size", self.max_size)
                + ". Change one of them."
            )
        if kind != "frequent" and source.vocabulary.has_terms:
            raise InvalidValue(
                option("kind", kind)
                + " is for crisp values. Of fuzzy terms, find the frequent sets."
            )
        least = count_threshold(
            self.support, self.min_count, source.total, source.scale.factor or 1
        )
        return Query(
            least - int(least * source.scale.slack),
            allowed=self._constraints(source.vocabulary).allowed,
            limit=self.result_limit,
            kind=kind,
            min_size=self.min_size or 0,
            max_size=self.max_size,
            quotas=containing_quotas(source.vocabulary, self.containing or ()),
            implied=source.vocabulary.kept_apart,
        )

    def _rule_query(self, source: Source) -> RuleQuery:
        constraints = self._constraints(source.vocabulary)
        return RuleQuery(
            self.confidence * (1 - source.scale.slack),
            constraints.on_left,
            constraints.on_right,
            limit=self.result_limit,
            max_left=self.max_left,
            max_right=self.max_right,
            keep=partial(_meets, self.thresholds, source) if self.thresholds else None,
            floor=partial(_floor, self.thresholds, source) if self.thresholds else None,
        )

    def _mine(self, source: Source, query: Query) -> tuple[FoundSets, list[str]]:
        mine = partial(source.mine, runner=self.runner())
        if self.max_item_sets is None:
            return mine(query), []
        found, was_cut = most_frequent(mine, query, self.max_item_sets, source.total)
        if not was_cut:
            return found, []
        note = f"max_item_sets kept only the {self.max_item_sets:,} most frequent itemsets."
        warn(note)
        return found, [note]

    def _refusing_too_many(self, results: str) -> AbstractContextManager[None]:
        return refusing_too_many(results, self.result_limit, partial(self._advice, results))

    def _advice(self, results: str) -> str:
        advice = (
            raise_threshold(self.support, self.min_count)
            + ", or "
            + lower_size(self.max_size, self.min_size)
            + "."
        )
        if results == "rules":
            advice += " Raising " + option("confidence")
            if self.max_right != 1:
                advice += " or setting " + option("max_right", 1)
            advice += " helps too."
        return advice


def _as_arrays(found: FoundRules, source: Source, examples: Examples | None) -> RuleArrays:
    counts = (found.tree.counts[nodes] for nodes in (found.left, found.right, found.whole))
    left, right, both, total = map(source.scale.unscaled, (*counts, source.total))
    return RuleArrays(source.vocabulary, *found.pooled_sides(), left, right, both, total, examples)


def _floor(thresholds: dict[str, float], source: Source, counts: Counts) -> NDArray[np.float64]:
    return least_confidence(thresholds, counts / source.total) * (1 - source.scale.slack)


def _meets(
    thresholds: dict[str, float], source: Source, left: Counts, right: Counts, both: Counts
) -> NDArray[np.bool_]:
    kept = np.ones(len(both), np.bool_)
    if slack := source.scale.slack:  # nearly every measure grows with the joint count
        both = np.minimum(both + (both * slack).astype(np.int64), np.minimum(left, right))
    for name, threshold in thresholds.items():
        measure = measure_named(name)
        counts: list[Any] = [left, right, both, source.total]
        if source.scale.factor is not None:
            # Unscaling rounds, which could move a value off its threshold. Only laplace needs it.
            # The others get floats too, which tell tests of significance that there are weights.
            counts = [
                source.scale.unscaled(each) if name == "laplace" else each / 1 for each in counts
            ]
        kept &= measure.meets(measure.compute(*counts), threshold)
    return kept
