"""What a test of significance allows for on a given table: size, groups, customers, calendar."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

import attrs
import numpy as np

from orangish.common.fields import EMPTY
from orangish.data.selection import checked_groups
from orangish.engine.lists import Counts, Items, Positions, ranked
from orangish.engine.significance.groups import RowGroups, sizes_vary
from orangish.errors import InvalidValue
from orangish.items.transactions import Transactions
from orangish.items.variables import Binned
from orangish.rules.analysis.calendar import Calendar
from orangish.rules.analysis.customers import customer_codes
from orangish.rules.tested import Allowance, SizeRule

_FEWEST_ITEMS_FOR_SIZE = 5
_MOST_COHORT_COLUMNS = 12
# A customer stands out with more than this share of the rows, and so many times the usual number.
_HEAVY_SHARE, _HEAVY_FACTOR = 0.1, 10


@attrs.frozen(eq=False)
class Design:
    """The rows' groups, and how they came about.

    Attributes
    ----------
    groups : RowGroups
    size, within
        As in `SignificanceTest`.
    n_heavy : int
        Customers with so many rows that each is a group apart, or they would set the usual rates.
    saw_class : bool
        Whether bins were cut by looking at the class.
    calendar : Calendar
    named_groups : array or None
        Each row's group by `within` alone.
    """

    groups: RowGroups
    size: SizeRule
    within: tuple[str, ...]
    n_heavy: int
    saw_class: bool
    calendar: Calendar
    named_groups: Counts | None

    @classmethod
    def of(
        cls,
        mined: Transactions,
        n_left_out: int,
        stratify: bool | None,
        within: Sequence[Hashable],
        allow_for: Iterable[Allowance] | None,
    ) -> Design:
        """`mined` has the table's rows without the `n_left_out` items that play no part."""
        size = _size_rule(mined, n_left_out, stratify)
        keys = [checked_groups(mined, by, "within").codes for by in within]
        named_groups = joint_codes(keys) if keys else None
        customers, n_heavy = repeat_customers(mined), 0
        if customers is not None:
            n_rows = np.bincount(customers)
            is_heavy = n_rows > max(_HEAVY_SHARE * len(mined), _HEAVY_FACTOR * np.median(n_rows))
            if n_heavy := int(is_heavy.sum()):
                keys.append(np.where(is_heavy[customers], customers, EMPTY))
        sizes = mined.rows.sizes if size == "allowed for" else None
        groups = RowGroups(sizes, joint_codes(keys) if keys else None, customers)
        names = tuple(str(getattr(by, "name", by)) for by in within)
        return cls(
            groups,
            size,
            names,
            n_heavy,
            saw_class(mined),
            Calendar.of(mined, allow_for),
            named_groups,
        )

    def alike(self, rows: Positions) -> RowGroups:
        """The sizes and the named groups of some rows."""
        sizes, named = self.groups.sizes, self.named_groups
        return RowGroups(
            None if sizes is None else sizes[rows], None if named is None else named[rows]
        )


def repeat_customers(transactions: Transactions) -> Items | None:
    """The rows' customers, if any of them has several rows."""
    codes = customer_codes(transactions)
    return codes if codes is not None and codes.max(initial=-1) + 1 < len(codes) else None


def saw_class(rows: Transactions) -> bool:
    return any(isinstance(each, Binned) and each.saw_class for each, _ in rows.columns)


def joint_codes(keys: Sequence[Positions]) -> Counts:
    """A number from 0 for each combination of codes that occurs, in sorted order."""
    joint = np.zeros(len(keys[0]), np.int64)
    for codes in keys:
        joint = ranked(joint * (codes.max(initial=0) + 2) + codes)[1].astype(np.int64)
    return joint


def _size_rule(mined: Transactions, n_left_out: int, stratify: bool | None) -> SizeRule:
    vocabulary = mined.vocabulary
    if not sizes_vary(mined.rows) or (vocabulary.has_ranges and not stratify):
        return "fixed"
    if stratify is not None:
        return "allowed for" if stratify else "ignored"
    are_flags = vocabulary.scheme == "presence" or (
        mined.is_onehot and "quantity" not in mined.entry_columns
    )
    is_cohort = are_flags and len(vocabulary) - n_left_out <= _MOST_COHORT_COLUMNS
    n_items = np.count_nonzero(mined.rows.item_counts())
    return "few items" if is_cohort or n_items < _FEWEST_ITEMS_FOR_SIZE else "allowed for"


def refuse_weights(weights: object) -> None:
    if weights is not None:
        raise InvalidValue(
            "A test of significance takes no weights, since they would count as evidence. Leave "
            "them out or, if a weight is the number of times that a row was seen, repeat the row."
        )
