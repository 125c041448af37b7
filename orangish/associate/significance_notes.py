"""What the notes of significant rules say: the test, what it guarantees, and why none passed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from orangish.common.wording import counted, listed
from orangish.engine.significance.groups import RowGroups
from orangish.engine.significance.space import USUAL_MAX_LEFT, SearchSpace
from orangish.errors import option
from orangish.rules.analysis.design import Design

# The report looks for these in the notes, and says in plain words what they mean.
SIZE_ALLOWED_FOR, ONE_VOTE = "the size of rows", "one vote for each customer"
GUARANTEE = "the chance that any passes"


def notes_on_test(design: Design, space: SearchSpace) -> list[str]:
    return [_test(design), *_heavy_customers(design), _guarantee(design, space)]


def _test(design: Design) -> str:
    allowed = [SIZE_ALLOWED_FOR] if design.size == "allowed for" else []
    allowed += map(repr, design.within)
    test = "Fisher's exact test"
    if allowed:
        test = f"the exact Cochran-Mantel-Haenszel test, which allows for {' and '.join(allowed)}"
    elif design.size == "fixed":
        test += ", as the rows hardly vary in size"
    if design.groups.customers is not None:
        test += f", and by {ONE_VOTE}"
    sentence = f"Rules were judged by {test}."
    if design.size == "no shop":
        return (
            sentence
            + " With so few items, size is not allowed for; if they are baskets, give "
            + option("stratify", True)
            + "."
        )
    return sentence


def _heavy_customers(design: Design) -> list[str]:
    if not design.n_heavy:
        return []
    return [
        f"The rows of {counted(design.n_heavy, 'customer')} with over a tenth of them all were "
        "compared only with that customer's own. If such an id stands for many people, leave it "
        "empty."
    ]


def _guarantee(design: Design, space: SearchSpace) -> str:
    if design.saw_class:
        return (
            "The bins were cut by looking at the class, so rules about it may well pass by luck. "
            "Cut them by frequency, or check the rules on other rows."
        )
    if design.size == "ignored":
        return "Size was not allowed for, so rules may pass just because big rows hold more."
    if design.groups.customers is None:
        assumption = "rows are independent (and not the same customers' again and again)"
    else:
        assumption = "customers are independent"
    if design.size == "no shop":
        assumption += " and their size is no cause"
    return (
        f"If {assumption}, {GUARANTEE} by luck is at most {space.alpha:g}, among all with up to "
        f"{counted(space.max_left, 'item')} on the left."
    )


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
) -> str:
    """`finds_any` repeats the search with other groups, to show what the rules fell to."""
    n_rows, critical_values = len(space.rows), space.log_critical_values()
    if space.n_items and not space.n_rights:
        return (
            "No item that occurs is allowed on the right: see "
            + option("right_from")
            + " and "
            + option("excluding")
            + "."
        )
    if not critical_values:
        return "There is too little data for any rule: no row holds two items."
    # No test on n rows has a p-value below 1 / C(n, n / 2).
    half = n_rows // 2
    least = math.lgamma(half + 1) + math.lgamma(n_rows - half + 1) - math.lgamma(n_rows + 1)
    if least > max(critical_values):
        return f"There is too little data: with {_shape(space)}, not even a perfect rule passes."
    for groups, reason in _relaxed(design):
        if finds_any(groups):
            return "No rule is significant. Some would be, but " + reason
    remedies = "more rows"
    if space.max_left > 1:
        remedies += ", a lower " + option("max_left")
    if has_min_count:
        remedies += ", a lower " + option("min_count")
    return (
        f"No rule is significant: with {_shape(space)}, there is no link or too little data to "
        "show one. Weaker links can show with "
        + remedies
        + " or fewer items in "
        + option("right_from")
        + "."
    )


def _relaxed(design: Design) -> Iterator[tuple[RowGroups, str]]:
    """The groups with one allowance after another taken away, each with what that would show."""
    groups = design.groups
    if groups.customers is not None:
        groups = RowGroups(groups.sizes, groups.within if design.within else None)
        yield (
            groups,
            (
                "too few customers stand behind them. To count every row as fresh evidence, read "
                "the "
                "data with " + option("customer", False) + "."
            ),
        )
    if groups.within is not None:
        n_groups, groups = groups.within.max() + 1, RowGroups(groups.sizes)
        yield (
            groups,
            (
                f"not within the {counted(n_groups, 'group')} of {listed(design.within)}. The "
                "groups explain them, or are too small to show them."
            ),
        )
    if groups.sizes is not None:
        yield (
            RowGroups(),
            (
                "not among rows of the same size: big rows hold more of everything. If size is no "
                "cause here, give " + option("stratify", False) + "."
            ),
        )
