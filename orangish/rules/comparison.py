"""`Comparison`: the same rules, counted in each group of rows."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, TextIO

import attrs
import numpy as np

from orangish.common.fields import EMPTY
from orangish.common.tables import SHOWN_ROWS, NamedColumns, Previewed
from orangish.common.wording import counted, numbered_repeats, rule_text
from orangish.common.writing import FilePath
from orangish.data.arguments import Rows, as_table
from orangish.data.matching import encoded
from orangish.data.selection import checked_groups, rows_by_value
from orangish.engine.running import Runner
from orangish.errors import InvalidValue, option
from orangish.extras import require
from orangish.items.vocabulary import cell_label
from orangish.rules.analysis.design import refuse_weights
from orangish.rules.analysis.differences import p_values_of_no_difference
from orangish.rules.analysis.evaluation import check_items_occur, measured_on
from orangish.rules.measures import Floats
from orangish.rules.names import Quantity
from orangish.rules.storage.export import export

if TYPE_CHECKING:
    import pandas

    from orangish.rules.rules import AssociationRules

_GROUPS_SHOWN = 8


@attrs.frozen(eq=False, repr=False)
class Comparison(Previewed):
    """What `AssociationRules.compare` gives. It displays the rules that differ most clearly.

    Attributes
    ----------
    rules : AssociationRules
        Those that were compared.
    groups : dict
        For each value, in sorted order, the rules as counted in its rows.
    p_values : array
        For each rule, that its confidence is the same in every group. They allow for repeat
        customers and are corrected over the rules, so compare them with 0.05 as they are.
    by : str
    notes : list of str
    """

    rules: AssociationRules
    groups: dict[Hashable, AssociationRules]
    p_values: Floats
    by: Hashable
    notes: list[str]

    def to_pandas(self, measure: Quantity = "confidence") -> pandas.DataFrame:
        """A frame of the rules' sides, the measure in each group, and ``p_value``."""
        pd = require("pandas", "to_pandas")
        sides = self.rules.to_pandas([])[["antecedents", "consequents"]]
        return pd.concat([sides, pd.DataFrame(self._numbers(measure))], axis=1)

    def save(self, path: FilePath | TextIO) -> None:
        """Export the confidences to ``.csv``, ``.xlsx`` or ``.parquet``, or as CSV to a stream."""
        export(self.rules.side_texts() | self._numbers("confidence"), path, "comparison")

    def _numbers(self, measure: Quantity) -> dict[str, Floats]:
        """The measure in each group, and the p-values."""
        by_label = {
            cell_label(self.by, value): rules.measure(measure)
            for value, rules in self.groups.items()
        }
        return by_label | {"p_value": self.p_values}

    def clearest(self, n: int) -> NamedColumns:
        """The `n` rules that differ most clearly, in each group or else in the two extremes."""
        shown = np.argsort(self.p_values, kind="stable")[:n]
        names = list(map(str, self.groups))
        found = np.array([rules[shown].measure("confidence") for rules in self.groups.values()])
        columns: dict[str, list[Any]] = dict(zip(names, found.tolist(), strict=True))
        if len(names) > _GROUPS_SHOWN:
            columns = {}
            for word, sign in (("least", 1), ("most", -1)):
                extremes = np.nan_to_num(sign * found, nan=np.inf).argmin(axis=0)
                columns[word] = found[extremes, np.arange(len(shown))].tolist()
                columns[f"{word} in"] = [names[group] for group in extremes]
        texts = [rule_text(rule.left_events, rule.right_items) for rule in self.rules[shown]]
        headers = numbered_repeats([*columns, "p_value", "rule"])
        cells = [*columns.values(), self.p_values[shown].tolist(), texts]
        return dict(zip(headers, cells, strict=True))

    def summary(self) -> str:
        return (
            f"Confidence by {self.by}, in {counted(len(self.groups), 'group')}. It differs by "
            "more than chance (p_value at most 0.05) for "
            f"{np.count_nonzero(self.p_values <= 0.05):,} of {counted(len(self.rules), 'rule')}."
        )

    def preview(self) -> tuple[NamedColumns, list[str]]:
        cut = [f"The clearest {SHOWN_ROWS} are shown."] if len(self.rules) > SHOWN_ROWS else []
        return self.clearest(SHOWN_ROWS), [self.summary(), *cut, *self.notes]


def compared(rules: AssociationRules, data: Rows, by: Hashable, runner: Runner) -> Comparison:
    table, arrays = as_table(data), rules.arrays.compact()
    refuse_weights(table.weights)
    rows = encoded(arrays.vocabulary, table.store)
    field = checked_groups(rows, by, "by")
    notes = check_items_occur(arrays, rows.rows, table)
    parts, known = rows_by_value(field), np.flatnonzero(field.codes != EMPTY)
    if len(parts) < 2:
        raise InvalidValue(
            option("by", by)
            + f" gives {counted(len(parts), 'group')}, so there is nothing to compare."
        )
    if len(known) < len(table):
        notes.append(f"Left out {counted(len(table) - len(known), 'row')} with no {by}.")
    groups = {
        value: rules.from_arrays(measured_on(arrays, rows.take(own), runner))
        for value, own in parts.items()
    }
    p_values = p_values_of_no_difference(arrays, rows.take(known), field.codes[known], runner)
    return Comparison(rules.copy(), groups, p_values, by, notes)
