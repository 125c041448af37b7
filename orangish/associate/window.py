"""`SlidingWindow`: the rules of the latest batches of a stream."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import counted
from orangish.data.arguments import Rows, as_table
from orangish.data.concatenation import joined_stores, layout_of
from orangish.data.table import Table
from orangish.engine.itemsets.query import Kind
from orangish.errors import InvalidType, InvalidValue
from orangish.rules import AssociationRules
from orangish.rules.itemsets import Itemsets


@within_memory
class SlidingWindow:
    """Keeps the latest batches of rows, and mines them together whenever one is added.

    Parameters
    ----------
    inducer : inducer
        Made without data, as in ``AssociationRulesSparseInducer(support=0.1)``.
    batches : int
        How many are kept. Older ones are forgotten.

    Attributes
    ----------
    rules : AssociationRules
        Those of the window as it is now.

    Examples
    --------
    >>> from orangish import AssociationRulesSparseInducer
    >>> window = SlidingWindow(AssociationRulesSparseInducer(confidence=1), batches=1)
    >>> print(window.add([["gin", "tonic"], ["tonic"]]))
    <gin -> tonic>
    >>> print(window.add([["tea", "jam"], ["tea"]]), window.vanished)
    <jam -> tea> <gin -> tonic>
    """

    def __init__(self, inducer: Callable[[Table], AssociationRules], batches: int) -> None:
        if isinstance(inducer, type) or not callable(inducer):
            raise InvalidType(
                "A window needs an inducer that was made without data, such as "
                f"AssociationRulesSparseInducer(support=0.1), not {inducer!r:.60}."
            )
        self.inducer, self.batches = inducer, checks.whole_number("batches", batches)
        self.rules, self._earlier = AssociationRules(), AssociationRules()
        self._tables: list[Table] = []

    def __repr__(self) -> str:
        rows = counted(sum(map(len, self._tables)), "row")
        return f"<SlidingWindow: {len(self._tables)} of {self.batches} batches, {rows}>"

    def add(self, batch: Rows) -> AssociationRules:
        """Return the rules of the window that ends with this batch. An error changes nothing.

        A batch is a `Table` or a list of baskets, with the same layout as those before it. An empty
        one, as on a day with no sales, fits any.
        """
        table = as_table(batch).copy()
        if len(table) and (filled := [each for each in self._tables if len(each)]):
            _check_layout(layout_of(table.store), layout_of(filled[-1].store))
        tables = [*self._tables, table][-self.batches :]
        rules = self.inducer(_joined(tables)) if any(map(len, tables)) else AssociationRules()
        self._tables, self._earlier, self.rules = tables, self.rules, rules
        return rules.copy()

    @property
    def table(self) -> Table:
        """The rows that are in the window now, the oldest first."""
        return _joined(self._tables)

    def get_itemsets(self, kind: Kind = "frequent") -> Itemsets:
        """The window's itemsets, as from the inducer's `get_itemsets`."""
        inducer: Any = self.inducer
        if not hasattr(inducer, "get_itemsets"):
            raise InvalidValue(f"A {type(inducer).__name__} finds rules, and no itemsets.")
        itemsets: Itemsets = inducer.get_itemsets(self.table, kind=kind)
        return itemsets

    @property
    def appeared(self) -> AssociationRules:
        """The rules that were not there before the last batch. Their counts play no part."""
        return _without(self.rules, self._earlier)

    @property
    def vanished(self) -> AssociationRules:
        """The rules that the last batch ended, with the counts that they had before it."""
        return _without(self._earlier, self.rules)


def _joined(tables: list[Table]) -> Table:
    filled = [each.store for each in tables if len(each)]
    return Table.from_store(joined_stores(filled)) if filled else as_table([])


def _check_layout(new: list[str], old: list[str]) -> None:
    gained, lost = [x for x in new if x not in old], [x for x in old if x not in new]
    if gained or lost:
        raise InvalidValue(
            f"The batch has {gained[0] if gained else f'no {lost[0]}'}, but the window has "
            f"{lost[0] if lost else 'none'}. Read every batch in the same way, with the same "
            "cuts or peaks."
        )


def _without(rules: AssociationRules, others: AssociationRules) -> AssociationRules:
    known = set(_sides(others))
    return rules[[place for place, sides in enumerate(_sides(rules)) if sides not in known]]


def _sides(rules: AssociationRules) -> Iterator[tuple[Any, Any]]:
    arrays = rules.arrays
    return zip(
        *(arrays.map_sides(each, frozenset) for each in (arrays.left, arrays.right)), strict=True
    )
