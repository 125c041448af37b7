"""Which lines are marked as void, cancelled, failed or wholly refunded."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import EMPTY, Codes, spread
from orangish.common.flags import ABSENT_WORDS, PRESENT_WORDS
from orangish.common.wording import counted
from orangish.formats.columns import find_columns
from orangish.formats.names import hint_of
from orangish.formats.numbers import NO_NUMBER
from orangish.formats.plan import Plan
from orangish.formats.sheet import Sheet, as_text

# Only its words tell what a status means. A part that was refunded leaves a sale, so it is none.
_VOID = re.compile(
    r"(wc-|order[ _]|payment[ _]|fully[ _])?(void(ed)?|cancell?(ed)?|failed|refunded|declined"
    r"|storn(o|iert)|cancelad[oa]|anulad[oa]|anulowan[eoy]|annulée?|annullato|geannuleerd"
    r"|reembolsad[oa]|remboursée?|отмен[её]н|已取消|キャンセル)",
    re.IGNORECASE,
)
_SALES = frozenset(["sale", "sales", "purchase"])
_RETURNS = ("return", "returns", "returned", "refund")
_UNMARKED = NO_NUMBER | ABSENT_WORDS | {"0"}


def says_void(value: Hashable) -> bool:
    return isinstance(value, str) and bool(_VOID.fullmatch(value.strip()))


def void_lines(sheet: Sheet, plan: Plan, baskets: Codes | None) -> dict[str, NDArray[np.bool_]]:
    """For each column of `status`, the words for a note, and the lines that it marks.

    `baskets` has each line's basket, unless a line is a whole one.
    """
    found = {}
    for column in find_columns(sheet.names, plan.status, "status", sheet.name):
        field, name = sheet.field(column), sheet.names[column]
        texts = [as_text(value).casefold() for value in field.values]
        if hint_of(name) == "void":  # it holds a flag, or the time of the cancellation
            marks = [text not in _UNMARKED for text in texts]
        else:
            # Beside `Single`, a `Return` is a ticket.
            returns = _RETURNS if not _SALES.isdisjoint(texts) else ()
            marks = [says_void(text) or text in returns for text in texts]
        is_void = spread(np.array(marks, bool), field.codes, False)
        # Lone marks among empty cells are a line's own, wherever they stand.
        are_lone = all(says_void(text) or text in PRESENT_WORDS | {"1"} for text in texts)
        if baskets is not None and is_void.any() and not are_lone:
            is_void = _with_rest_of_order(is_void, field.codes, baskets)
        found[f"that {name!r} marks as void, cancelled, failed or refunded"] = is_void
    return found


def kept_lines(
    reasons: Mapping[str, NDArray[np.bool_]],
) -> tuple[NDArray[np.bool_] | slice, list[str]]:
    """The lines that no reason drops, and a note for each reason that drops any."""
    notes, dropped = [], np.zeros(1, bool)
    for reason, lines in reasons.items():
        if lines.any() and (number := int(np.count_nonzero(lines & ~dropped))):
            notes.append(f"Dropped {counted(number, 'line')} {reason}.")
            dropped = dropped | lines
    return ~dropped if notes else slice(None), notes


def _with_rest_of_order(
    is_void: NDArray[np.bool_], status: Codes, baskets: Codes
) -> NDArray[np.bool_]:
    """Some shops write an order's status on its first line alone."""
    is_first = np.append(True, baskets[1:] != baskets[:-1])
    if (status[~is_first] != EMPTY).any():
        return is_void
    return np.isin(baskets, baskets[is_void])
