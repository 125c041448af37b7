"""Rules about what one basket, or one row of a table, holds."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, cast

import attrs
import numpy as np

from orangish.data.arguments import Data, Rows, as_table, rows_in
from orangish.data.degrees import refuse_unread_degrees
from orangish.data.encoding import WeightId, weighted
from orangish.data.matching import graded, items_in_row
from orangish.data.table import Table
from orangish.engine.lists import ItemLists, Mask, batches, offsets_of
from orangish.engine.rules.matching import ABSENT, RuleIndex
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.items.degrees import nested
from orangish.items.variables import Binned, Fuzzy
from orangish.items.vocabulary import Vocabulary
from orangish.rules.analysis.evaluation import check_items_occur, measured_on
from orangish.rules.analysis.p_values import notes_on_lacking, retested
from orangish.rules.arrays import RuleArrays
from orangish.rules.kinds.base import Labels, Matcher, RuleKind
from orangish.rules.measures import Floats, are_possible
from orangish.rules.names import Quantity
from orangish.rules.tested import SignificanceTest, with_fingerprints

_CHUNK = 1 << 22  # baskets times recommendations, asked of the index at once


class BasketKind(RuleKind):
    adverb = "also"
    strongest_by: Quantity = "leverage"
    fits = staticmethod(are_possible)

    def noun(self, vocabulary: Vocabulary) -> str:
        return "row" if vocabulary.columns else "basket"

    def deadline(self, vocabulary: Vocabulary) -> str:
        return ""

    def events(self, left: Labels) -> tuple[Labels, ...]:
        return (left,) if left else ()

    def as_sets(self, left: Labels) -> object:
        return frozenset(left)

    def check_has_rows(self, asker: str) -> None:
        pass

    def vocabulary_for(self, labels: Sequence[Hashable], known: list[Vocabulary]) -> Vocabulary:
        # Terms of one name may have other peaks in each table, which their labels do not show.
        terms = {column for each in known for column in each.columns if isinstance(column, Fuzzy)}
        are_alike = len(terms) == len({column.name for column in terms})
        for vocabulary in known:
            if all(vocabulary.find(label) is not None for label in labels) and are_alike:
                return vocabulary
        if any(isinstance(column, Binned | Fuzzy) for each in known for column in each.columns):
            raise InvalidValue(
                "These rules come from tables with different columns, bins or terms, so they "
                "cannot be applied or saved as one. Keep each table's rules apart, or export them "
                "to .csv."
            )
        return Vocabulary.of_labels(dict.fromkeys(labels))

    def evaluated(
        self,
        arrays: RuleArrays,
        test: SignificanceTest | None,
        data: Data,
        weight_id: WeightId,
        runner: Runner,
    ) -> tuple[RuleArrays, list[str]]:
        table = table_for(test, data)
        if arrays.n_applies_both.dtype.kind == "f" and not arrays.vocabulary.columns:
            refuse_unread_degrees(data, table.store)
        rows = nested(
            weighted(graded(arrays.vocabulary, table.store), table.store, weight_id), runner
        )
        notes = check_items_occur(arrays, rows.rows, table)
        arrays = measured_on(arrays, rows, runner)
        if test is None:
            return arrays, notes
        if rows.weights is not None:
            return arrays, [*notes, "The test was not repeated, since weights are no evidence."]
        try:
            statistics = retested(arrays, test, table, {}, runner)
        except InvalidValue as error:  # the counts do not need the columns that the test does
            return arrays, [*notes, "The test was not repeated. " + error.message]
        notes += notes_on_lacking(test, table)
        return attrs.evolve(arrays, statistics={**statistics, **arrays.statistics}), notes

    def p_values(
        self,
        arrays: RuleArrays,
        test: SignificanceTest | None,
        data: Data,
        changes: Mapping[str, Any],
        runner: Runner,
    ) -> Floats:
        return retested(arrays, test, table_for(test, data), changes, runner, only_p=True)[
            "p_value"
        ]

    def may_recommend(self, arrays: RuleArrays) -> Mask:
        """Of several levels only the first does, since an item and a group may have one name."""
        return np.asarray((arrays.measure("lift") > 1 + arrays.rounding) & arrays.at_first_level())

    def matcher(self, ranked: RuleArrays) -> Matcher:
        return _Index(ranked)


def table_for(test: SignificanceTest | None, data: Data) -> Table:
    """The data at the level of a catalogue that the rules were found at, if it has that level."""
    table = as_table(cast(Rows, data))
    if test is None or test.level not in table.store.baskets.vocabulary.groups:
        return table
    baskets = table.store.baskets
    baskets = baskets.without(with_fingerprints(baskets.vocabulary, test.excluded))
    return table.with_store(table.store.with_baskets(baskets)).at_level(cast(str, test.level))


class _Index:
    def __init__(self, ranked: RuleArrays) -> None:
        self._vocabulary, rights = ranked.vocabulary, ranked.sides.take(ranked.right).items
        self._index = RuleIndex(ranked.sides.take(ranked.left), rights, len(self._vocabulary))

    def for_one(self, basket: Any, n: int) -> ItemLists:
        return self._best(ItemLists.of([list(items_in_row(self._vocabulary, basket))]), n, Runner())

    def for_many(self, data: Data, n: int, runner: Runner) -> ItemLists:
        rows = rows_in(self._vocabulary, cast(Rows, data))
        chunks = batches(np.full(len(rows), min(n, self._index.n_rights) + 1), _CHUNK)
        return ItemLists.joined([self._best(rows.take(some), n, runner) for some in chunks])

    def _best(self, rows: ItemLists, n: int, runner: Runner) -> ItemLists:
        best = self._index.best(rows, min(n, self._index.n_rights), runner)
        return ItemLists(offsets_of((best != ABSENT).sum(axis=1)), best[best != ABSENT])
