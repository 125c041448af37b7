"""`Comparison`: the same rules, counted in each group of rows."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, TextIO, cast

import attrs
import numpy as np

from orangish.common.fields import EMPTY
from orangish.common.memory import within_memory
from orangish.common.tables import SHOWN_ROWS, NamedColumns, Previewed
from orangish.common.wording import counted, numbered_repeats, rule_text, times_text
from orangish.common.writing import FilePath
from orangish.data.selection import checked_groups, rows_by_value
from orangish.data.table import Table
from orangish.engine.counting import count_sets
from orangish.engine.lists import Positions, ranked
from orangish.engine.running import Runner
from orangish.errors import InvalidValue, option
from orangish.extras import require
from orangish.items.vocabulary import cell_label
from orangish.rules.analysis.customers import as_statistics
from orangish.rules.analysis.differences import (
    expected_in_groups,
    holm,
    in_groups,
    p_values_of_no_difference,
)
from orangish.rules.analysis.evaluation import check_items_occur
from orangish.rules.analysis.p_values import design_on
from orangish.rules.arrays import RuleArrays, used_sides
from orangish.rules.joining import joined
from orangish.rules.measures import Floats
from orangish.rules.names import Quantity
from orangish.rules.rule import AssociationRule
from orangish.rules.storage.export import export
from orangish.rules.tested import SignificanceTest

if TYPE_CHECKING:
    import pandas

    from orangish.rules.rules import AssociationRules

_GROUPS_SHOWN = 5
_ALPHA = 0.05
# A group can tell about a rule if it has so many rows with the left side, and sells the right one.
_FEWEST_ROWS = 20


@within_memory
@attrs.frozen(eq=False, repr=False)
class Comparison(Previewed):
    """What `AssociationRules.compare` gives. It displays the rules that differ most clearly.

    Attributes
    ----------
    rules : AssociationRules
        Those that were compared.
    groups : dict
        For each value, in sorted order, the rules as counted in its rows, with their adjusted lift.
    p_values : array
        For each rule, that its confidence is the same in every group. They allow for repeat
        customers and are corrected over the rules, so compare them with 0.05 as they are.
    link_p_values : array
        The same for the link itself: that no group has both a higher confidence and a higher
        adjusted lift than the rest, or both lower. A stock-out changes only the confidence.
    by : str
    notes : list of str
    """

    rules: AssociationRules
    groups: dict[Hashable, AssociationRules]
    p_values: Floats
    link_p_values: Floats
    by: Hashable
    notes: list[str]

    def to_pandas(self, measure: Quantity = "confidence") -> pandas.DataFrame:
        """A frame of the rules' sides, the measure in each group, and both p-values."""
        pd = require("pandas", "to_pandas")
        sides = self.rules.to_pandas([])[["antecedents", "consequents"]]
        return pd.concat([sides, pd.DataFrame(self._numbers(measure))], axis=1)

    def save(self, path: FilePath | TextIO) -> None:
        """Export to ``.csv``, ``.xlsx`` or ``.parquet``, or as CSV to a text stream.

        Each group's confidence and the p-values are followed by its counts and adjusted lifts.
        """
        columns = self.rules.side_texts() | self._numbers("confidence")
        for word, name in (("count", "n_applies_both"), ("adjusted_lift", "adjusted_lift")):
            for value, rules in self.groups.items():
                columns[f"{word} {cell_label(self.by, value)}"] = rules.measure(
                    cast(Quantity, name)
                )
        export(columns, path, "comparison")

    def _numbers(self, measure: Quantity) -> dict[str, Floats]:
        """The measure in each group, and the p-values."""
        by_label = {
            cell_label(self.by, value): rules.measure(measure)
            for value, rules in self.groups.items()
        }
        return by_label | {"p_value": self.p_values, "link_p_value": self.link_p_values}

    def clearest(self, n: int) -> NamedColumns:
        # The `n` rules that differ most clearly, in each group or else in the two extremes.
        shown = np.lexsort([self.p_values, self.link_p_values.clip(max=_ALPHA * 1.001)])[:n]
        groups = [rules[shown] for rules in self.groups.values()]
        names, cells = (
            list(map(str, self.groups)),
            np.array([list(map(_cell, rules)) for rules in groups], object),
        )
        columns = dict(zip(names, cells.tolist(), strict=True))
        if len(names) > _GROUPS_SHOWN:
            confidence = np.array([rules.measure("confidence") for rules in groups])
            confidence[~np.array([list(map(_can_tell, rules)) for rules in groups], bool)] = np.nan
            confidence[:, np.count_nonzero(~np.isnan(confidence), axis=0) < 2] = np.nan
            columns = {}
            for word, sign in (("least", 1), ("most", -1)):
                extremes = enumerate(np.nan_to_num(sign * confidence, nan=np.inf).argmin(axis=0))
                columns[word] = [
                    "too few rows"
                    if np.isnan(confidence[group, rule])
                    else f"{cells[group, rule]} in {names[group]}"
                    for rule, group in extremes
                ]
        verdicts = np.select(
            [self.link_p_values[shown] <= _ALPHA, self.p_values[shown] <= _ALPHA],
            ["link", "confidence"],
            "no",
        )
        texts = [rule_text(rule.left_events, rule.right_items) for rule in self.rules[shown]]
        headers = numbered_repeats([*columns, "differs", "p_value", "rule"])
        values = [*columns.values(), verdicts.tolist(), self.p_values[shown].tolist(), texts]
        return dict(zip(headers, values, strict=True))

    def summary(self) -> list[str]:
        n_differ, n_links = (
            np.count_nonzero(each <= _ALPHA) for each in (self.p_values, self.link_p_values)
        )
        return [
            f"Confidence by {self.by}, in {counted(len(self.groups), 'group')}, with each "
            "one's count "
            "and adjusted lift.",
            f"It differs by more than chance (p_value at most {_ALPHA}) for {n_differ:,} of "
            f"{counted(len(self.rules), 'rule')}. The link itself clearly differs for "
            + (f"{n_links:,}" if n_links else "none")
            + (
                ". Elsewhere the right side may just be commoner or rarer."
                if n_links < n_differ
                else "."
            ),
        ]

    def preview(self) -> tuple[NamedColumns, list[str]]:
        cut = [f"The clearest {SHOWN_ROWS} are shown."] if len(self.rules) > SHOWN_ROWS else []
        return self.clearest(SHOWN_ROWS), [*self.summary(), *cut, *self.notes]


def _can_tell(rule: AssociationRule) -> bool:
    return rule.n_applies_left >= _FEWEST_ROWS and rule.n_applies_right > 0


def _cell(rule: AssociationRule) -> str:
    if not rule.n_applies_left or (
        rule.n_applies_left >= _FEWEST_ROWS and not rule.n_applies_right
    ):
        return "not sold" if rule.kind.noun(rule.vocabulary) == "basket" else "none"
    if not _can_tell(rule):
        return f"{rule.n_applies_both:,} of {rule.n_applies_left:,}"
    return f"{rule.confidence:.3f} ({rule.n_applies_both:,}; {times_text(rule.adjusted_lift)}x)"


def compared(
    rules: AssociationRules,
    parts: Sequence[tuple[RuleArrays, SignificanceTest | None, Table]],
    order: Positions | slice,
    by: Hashable,
    runner: Runner,
) -> Comparison:
    """`parts` has the rules of each test with their table, and `order` restores their order."""
    counted_parts, p_values, notes = zip(
        *(_in_groups(*part, by, runner) for part in parts), strict=True
    )
    groups = {
        value: rules.from_arrays(joined([each[value] for each in counted_parts]).take(order))
        for value in counted_parts[0]
    }
    of_confidence, of_link = map(holm, np.hstack(p_values)[:, order])
    return Comparison(
        rules.copy(), groups, of_confidence, of_link, by, list(dict.fromkeys(chain(*notes)))
    )


def _in_groups(
    compact: RuleArrays, test: SignificanceTest | None, table: Table, by: Hashable, runner: Runner
) -> tuple[dict[Hashable, RuleArrays], Floats, list[str]]:
    within = [name for name in getattr(test, "within", ()) if name != by]
    rows, design, _ = design_on(compact, test, table, {"within": within, "allow_for": ()})
    field, notes = checked_groups(rows, by, "by"), check_items_occur(compact, rows.rows, table)
    parts, known = rows_by_value(field), np.flatnonzero(field.codes != EMPTY)
    if len(parts) < 2:
        raise InvalidValue(
            option("by", by)
            + f" gives {counted(len(parts), 'group')}, so there is nothing to compare."
        )
    if len(known) < len(rows):
        notes.append(f"Left out {counted(len(rows) - len(known), 'row')} with no {by}.")
    rights, (right_of_rule,) = used_sides(compact.sides, compact.right)
    of_rights = [count_sets(rows.rows.take(own), None, rights, runner) for own in parts.values()]
    n_right, n_rows = np.column_stack(of_rights)[right_of_rule], list(map(len, parts.values()))
    rows, codes = rows.take(known), ranked(field.codes[known])[1].astype(np.int32)
    found = in_groups(compact, rows, codes, runner)
    alike = design.alike(known)
    expected = found.n_left * n_right / n_rows
    expected = expected_in_groups(compact, rows.rows, codes, alike, expected, runner)
    groups = {}
    for place, value in enumerate(parts):
        left, both, *holders = (each[:, place] for each in found[:5])
        counts = (each.astype(np.int64) for each in (left, n_right[:, place], both))
        with np.errstate(all="ignore"):
            own = expected[:, place]
            statistics = {"expected": own, "excess": both - own, "adjusted_lift": both / own}
        groups[value] = attrs.evolve(
            compact.recounted(*counts, n_rows[place]),
            statistics=statistics | as_statistics(rows, *holders),
        )
    return groups, p_values_of_no_difference(found, expected, runner), notes
