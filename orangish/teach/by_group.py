"""A rule within each group of a table, and whether the groups tell another story than the whole."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping

from orangish.rules import AssociationRule
from orangish.teach.display import Block, FigureCell, Heading, TableFigure, braces, label_text

ROUNDING = 1e-12  # of sums of weights, as a share of their total

FourCounts = tuple[float, float, float, float]


def direction(counts: FourCounts) -> int | None:
    """1 if the left side makes the right commoner, -1 if rarer; None with nothing to compare."""
    left, right, both, n = counts
    return None if left in (0, n) else (both * n > left * right) - (both * n < left * right)


def is_reversed(groups: Mapping[Hashable, AssociationRule]) -> bool:
    """Simpson's paradox: every group that can tell points against all groups together."""
    own = {direction(rule.counts) for rule in groups.values()} - {None}
    whole = direction(_summed(groups)) if groups else None
    return bool(whole and own == {-whole})


def by_group(
    rule: AssociationRule, by: Hashable, groups: Mapping[Hashable, AssociationRule]
) -> Iterator[Block]:
    a, b, name = braces(rule.left_items), braces(rule.right_items), label_text(by)
    yield Heading(f"By {name}")
    if not groups:
        yield f"No row has a known {name}."
        return
    for value, own in groups.items():
        yield two_by_two(f"{name} = {label_text(value)}", a, b, own.counts)
    lines = [_shares(label_text(value), own.counts) for value, own in groups.items()]
    header = [name, f"with {a}", "without", f"so {b} is"]
    yield TableFigure(
        f"Share of the rows that hold {b}", header, [*lines, _shares("all", _summed(groups))]
    )
    directions = {direction(own.counts) for own in groups.values()} - {None}
    whole = direction(_summed(groups))
    if is_reversed(groups):
        usual, within = ("commoner", "rarer") if whole == 1 else ("rarer", "commoner")
        yield (
            f"This is Simpson's paradox. In all rows together, {b} is {usual} with {a}; within "
            f"every group it is {within}. The rows with {a} lie more often in groups where {b} is "
            f"{usual} anyway."
        )
    elif not directions:
        yield f"No group has rows both with and without {a}, so the two cannot be told apart."
    elif directions == {whole}:
        yield "Every group points the same way as all rows together."
    elif directions == {0}:
        yield f"Within each group there is no link, so {name} explains all of it."
    else:
        yield "The groups do not all point the same way. Small groups can differ by chance."


def two_by_two(caption: str, a: str, b: str, counts: FourCounts) -> TableFigure:
    left, right, _, n = counts
    with_left, without_left = cells_of(counts)
    rows = [
        (a, *with_left, left),
        (f"not {a}", *without_left, n - left),
        ("total", right, n - right, n),
    ]
    return TableFigure(caption, ["", b, f"not {b}", "total"], rows)


def cells_of(counts: FourCounts) -> tuple[tuple[float, float], tuple[float, float]]:
    left, right, both, n = counts
    neither = (n - left) - (right - both)
    if isinstance(neither, float) and abs(neither) <= ROUNDING * n:
        neither = 0.0
    return (both, left - both), (right - both, neither)


def _summed(groups: Mapping[Hashable, AssociationRule]) -> FourCounts:
    left, right, both, n = map(sum, zip(*(rule.counts for rule in groups.values()), strict=True))
    return left, right, both, n


def _shares(name: str, counts: FourCounts) -> list[FigureCell]:
    left, right, both, n = counts
    shares = [
        part / whole if whole else None for part, whole in ((both, left), (right - both, n - left))
    ]
    verdict = {1: "commoner", 0: "as common", -1: "rarer", None: ""}[direction(counts)]
    return [name, *shares, verdict]
