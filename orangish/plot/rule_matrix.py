"""Rules as cells, with a row for each left side and a column for each right side."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.short_names import short_names, told_apart
from orangish.common.wording import extent, text_width
from orangish.engine.lists import Positions
from orangish.plot.canvas import (
    CHARACTER_WIDTH,
    INK,
    Axes,
    Floats,
    axes_for,
    checked_axes,
    matplotlib,
    nothing_to_show,
    set_title,
    settled_size,
)
from orangish.plot.labels import text_style
from orangish.plot.scales import ColourScale, number
from orangish.plot.selection import Rules, as_rules
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.names import Quantity
from orangish.rules.ranking import quantity_named

Sides = dict[frozenset[Hashable], tuple[Hashable, ...]]  # a side, and the order of its labels

_FONT_SIZE = 9
_CELL, _LEAST_CELL = np.array([44, 27]), np.array([34, 22])
_MARGINS = np.array([130, 110])  # for the title, the axes' names and the colour bar
_LETTER = CHARACTER_WIDTH * _FONT_SIZE
_SLANT = 40


@within_memory
def matrix(
    rules: Rules,
    ax: Axes | None = None,
    *,
    by: Quantity | None = None,
    max_rows: int = 15,
    max_columns: int = 12,
) -> Axes:
    """Draw a grid of left sides against right sides, with each rule's measure in its cell.

    The best rules choose the rows and columns, the best first. Every other rule that has a cell
    among those is drawn too, so an empty cell always means that the list has no such rule.

    Parameters
    ----------
    rules : AssociationRules or list of AssociationRule
    ax : matplotlib.axes.Axes, optional
        Where to draw; small axes get fewer rows and columns. By default, in a new figure.
    by : str, optional
        The measure that fills the cells and ranks the rules. By default as for `top`.
    max_rows, max_columns : int
        The most left and right sides, up to 100 each. The title says if rules were left out.

    Returns
    -------
    matplotlib.axes.Axes
    """
    rules = as_rules(rules)
    by = quantity_named(by or rules.usual_order)
    most = np.array(
        [
            checks.whole_number("max_columns", max_columns, most=100),
            checks.whole_number("max_rows", max_rows, most=100),
        ]
    )
    if not rules:
        return nothing_to_show(ax)
    widths = np.array([46, 36])  # of a line that names a row, and a column
    if ax is not None:
        room = settled_size(checked_axes(ax))
        widths = np.clip(room[0] * 0.35 / _LETTER, 12, widths).astype(int)
        most = np.clip((room - _label_room(widths) - _MARGINS * (0.6, 0.4)) // _LEAST_CELL, 1, most)
    lefts, rights, n_best = _best_sides(rules.top(int(most.prod()), by), *most.tolist())
    rows, columns, values = _cells(rules, lefts, rights, by)
    items = short_names(chain(*lefts.values(), *rights.values()), widths.min())
    names = _side_names(lefts, items, widths[0]), _side_names(rights, items, widths[1])
    longest = [max(map(text_width, "\n".join(each).split("\n"))) for each in names]
    grid = np.maximum(_CELL * (len(rights), len(lefts)), (220, 100))
    ax = axes_for(ax, grid + _label_room(np.array(longest)) + _MARGINS)

    scale = ColourScale(by, values)
    _draw_cells(ax, rows, columns, values, scale.colours())
    _name_axes(ax, *names, text_style(names[0] + names[1]))
    scale.add_bar(ax)
    title = [extent(len(rules) if len(values) == len(rules) else n_best, len(rules), by)]
    if n_best < len(values) < len(rules):
        title.append(f"and {len(values) - n_best:,} more with the same sides")
    set_title(ax, title + scale.remarks(), settled_size(ax)[0] * 1.3)
    settled_size(ax)  # once more, for the title's height
    return ax


def _label_room(widths: Positions) -> Floats:
    """The width that rows' names take, and the height that columns' names take."""
    room: Floats = widths * _LETTER * np.array([1, np.sin(np.radians(_SLANT))])
    return room


def _best_sides(
    ranked: Iterable[AssociationRule], most_rights: int, most_lefts: int
) -> tuple[Sides, Sides, int]:
    """The sides of as many of the first rules as fit, and the number of those rules."""
    lefts: Sides = {}
    rights: Sides = {}
    cells = set()
    for rule in ranked:
        left, right = frozenset(rule.left_labels), frozenset(rule.right_items)
        if len(lefts.keys() | {left}) > most_lefts or len(rights.keys() | {right}) > most_rights:
            break
        lefts.setdefault(left, rule.left_labels)
        rights.setdefault(right, rule.right_items)
        cells.add((left, right))
    return lefts, rights, len(cells)


def _cells(
    rules: AssociationRules, lefts: Sides, rights: Sides, by: Quantity
) -> tuple[Positions, Positions, Floats]:
    """The row, column and value of every rule that has a cell; of repeated rules, the best."""

    def places(sides: Sides, chosen: Positions) -> Positions:
        place_of = {side: place for place, side in enumerate(sides)}
        found = rules.arrays.map_sides(chosen, lambda labels: place_of.get(frozenset(labels), -1))
        return found.astype(int)

    rules = rules[places(rights, rules.arrays.right) >= 0]
    rules = rules[places(lefts, rules.arrays.left) >= 0]
    rules = rules[rules.best_first([by])]
    rows, columns = places(lefts, rules.arrays.left), places(rights, rules.arrays.right)
    _, first = np.unique(rows * len(rights) + columns, return_index=True)
    return rows[first], columns[first], rules.measure(by)[first]


def _side_names(sides: Sides, names: Mapping[Hashable, str], width: int) -> list[str]:
    return told_apart([_two_lines(side, names, width) for side in sides.values()])


def _two_lines(side: tuple[Hashable, ...], names: Mapping[Hashable, str], width: int) -> str:
    lines: list[str] = []
    for place, name in enumerate(names[label] for label in side):
        if lines and text_width(f"{lines[-1]}, {name}") <= width:
            lines[-1] += f", {name}"
        elif len(lines) < 2:
            lines.append(name)
        else:
            lines[-1] += f" +{len(side) - place} more"
            break
    return ",\n".join(lines)


def _draw_cells(
    ax: Axes, rows: Positions, columns: Positions, values: Floats, colours: Floats
) -> None:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.47
    centres = np.column_stack([columns, rows])
    ax.add_collection(
        matplotlib("collections").PolyCollection(centres[:, None] + corners, facecolors=colours)
    )
    is_dark = colours[:, :3] @ (0.3, 0.59, 0.11) < 0.5
    for centre, value, dark in zip(centres, values, is_dark, strict=True):
        text = "n/a" if np.isnan(value) else number(value)
        size = _FONT_SIZE * min(1, 6.5 / len(text))
        ax.text(*centre, text, ha="center", va="center", size=size, color="white" if dark else INK)


def _name_axes(ax: Axes, rows: list[str], columns: list[str], style: dict[str, Any]) -> None:
    style = {**style, "size": _FONT_SIZE, "linespacing": 1}
    ax.set_yticks(range(len(rows)), rows, **style)
    if max(map(text_width, columns)) * _LETTER > _LEAST_CELL[0]:
        style |= {"rotation": _SLANT, "rotation_mode": "anchor", "ha": "right"}
    ax.set_xticks(range(len(columns)), columns, **style)
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), axisbelow=True)
    ax.set(xlabel="right side (then)", ylabel="left side (if)")
    ax.grid(color="0.5", alpha=0.2)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
