"""Notes on a search for significant rules: what it left out, and why no rule passed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from orangish.common.wording import counted, listed, percent
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.space import USUAL_MAX_LEFT, SearchSpace
from orangish.errors import option
from orangish.rules.analysis.design import Design
from orangish.rules.tested import in_words

_SMALL_GROUP = 10  # rows; the rule's own rows then make up most of the right item's rate


def notes_on_calendar(design: Design, n_explained: int, is_empty: bool) -> list[str]:
    """If there is no rule because of the calendar, the first note says so."""
    if not n_explained:
        return list(design.calendar.notes)
    them = "it" if n_explained == 1 else "them"
    cause = f"the {in_words(design.calendar.allowed, 'or')} could explain {them}"
    links = counted(n_explained, "link")
    fell = (
        f"No rule is significant. {links} would be, but {cause}."
        if is_empty
        else f"Left out {links} that would otherwise be listed, since {cause}."
    )
    return [f"{fell} To see {them}, give " + option("allow_for", ()) + ".", *design.calendar.notes]


def notes_on_groups(design: Design) -> list[str]:
    groups = design.groups
    if not design.within or groups.within is None or not len(groups.within):
        return []
    places = groups.places(len(groups.within), 1)
    if (share := np.mean(np.bincount(places)[places] < _SMALL_GROUP)) < 0.25:
        return []
    alike = listed(design.within) + ("" if groups.sizes is None else " and size")
    return [
        f"The groups by {alike} are small: {percent(float(share))} of the rows are in one of under "
        f"{_SMALL_GROUP}. Real links may be missed there."
    ]


def notes_on_budget(space: SearchSpace) -> list[str]:
    if space.max_left == USUAL_MAX_LEFT:
        return []
    return [
        f"With {_shape(space)}, left sides of over {counted(space.max_left, 'item')} would take "
        "long to search. To search them, give " + option("max_left", space.max_left + 1) + "."
    ]


def _shape(space: SearchSpace) -> str:
    return f"{counted(len(space.rows), 'row')} and {counted(space.n_items, 'item')}"


def why_empty(
    design: Design, space: SearchSpace, finds_any: Callable[[RowGroups], bool], has_min_count: bool
) -> list[str]:
    """The reason, which names no option, and then any advice.

    `finds_any` repeats the search with other groups, to show what the rules fell to.
    """
    n_rows, critical_values = len(space.rows), space.log_critical_values()
    if space.n_items and not space.n_rights:
        advice = "See " + option("right_from") + " and " + option("excluding") + "."
        return ["No item that occurs is allowed on the right.", advice]
    if not critical_values:
        return ["There is too little data for any rule: no row holds two items."]
    # No test on n rows has a p-value below 1 / C(n, n / 2).
    half = n_rows // 2
    least = math.lgamma(half + 1) + math.lgamma(n_rows - half + 1) - math.lgamma(n_rows + 1)
    if least > max(critical_values):
        return [f"There is too little data: with {_shape(space)}, not even a perfect rule passes."]
    for groups, reason, remedies in _relaxed(design):
        if finds_any(groups):
            return [f"No rule is significant. Some would be, but {reason}.", *remedies]
    ways = "more rows"
    if space.max_left > 1:
        ways += ", a lower " + option("max_left")
    if has_min_count:
        ways += ", a lower " + option("min_count")
    return [
        f"No rule is significant: with {_shape(space)}, there is no link or too little data to "
        "show one.",
        "Weaker links can show with " + ways + " or fewer items in " + option("right_from") + ".",
    ]


def _relaxed(design: Design) -> Iterator[tuple[RowGroups, str, list[str]]]:
    """The groups with one allowance after another taken away, each with what that would show."""
    groups = design.groups
    if groups.customers is not None:
        groups = RowGroups(groups.sizes, groups.within if design.within else None)
        advice = "To count every row as fresh evidence, read the data with " + option(
            "customer", False
        )
        yield groups, "too few customers stand behind them", [advice + "."]
    if groups.within is not None:
        n_groups, groups = groups.within.max() + 1, RowGroups(groups.sizes)
        named = f"the {counted(n_groups, 'group')} of {listed(design.within)}"
        yield (
            groups,
            f"not within {named}. The groups explain them, or are too small to show them",
            [],
        )
    if groups.sizes is not None:
        advice = "If size is no cause here, give " + option("stratify", False) + "."
        yield (
            RowGroups(),
            "not among rows of the same size: big rows hold more of everything",
            [advice],
        )
