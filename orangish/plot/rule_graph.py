"""Rules as a network: arrows run from items, through a rule's dot, to items."""

from __future__ import annotations

import textwrap
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.short_names import short_names
from orangish.common.wording import extent, text_width
from orangish.plot.canvas import (
    CHARACTER_WIDTH,
    INK,
    Axes,
    Floats,
    add_box,
    axes_for,
    legend_below,
    matplotlib,
    nothing_to_show,
    set_title,
    settled_size,
    size_of,
    use_points,
)
from orangish.plot.graph_layout import arrange
from orangish.plot.labels import text_style
from orangish.plot.scales import ColourScale, number
from orangish.plot.selection import Rules, as_rules
from orangish.rules import AssociationRules
from orangish.rules.names import Quantity
from orangish.rules.ranking import quantity_named

_FONT_SIZE = 10
_PADDING = np.array([10, 8])
_LEAST_DOT, _GREATEST_DOT = 7, 20
_MARGINS = np.array([80, 60])  # for the title, the legend and the colour bar
_LEAST_ROOM, _AMPLE_ROOM = 3, 6  # as multiples of what the boxes, dots and arrows cover
_ARROW_AREA = 300
_MOST_ARROWS = 300
_LINE = 22  # letters
_IF = "#9aa5b1"


@within_memory
def graph(
    rules: Rules, ax: Axes | None = None, *, by: Quantity | None = None, max_rules: int = 10
) -> Axes:
    """Draw the best rules as a network of their items.

    Each rule is a dot, whose area grows with its support. Grey arrows come to it from the items on
    its left side, and black ones go on to those on its right. The same rules give the same picture.

    Parameters
    ----------
    rules : AssociationRules or list of AssociationRule
    ax : matplotlib.axes.Axes, optional
        Where to draw; small axes get fewer rules. By default, in a new figure.
    by : str, optional
        The measure that colours and ranks the rules. By default as for `top`.
    max_rules : int
        Up to 100, with at most 300 arrows. Of more rules only the best are drawn, and the title
        says so.

    Returns
    -------
    matplotlib.axes.Axes
    """
    rules = as_rules(rules)
    by = quantity_named(by or rules.usual_order)
    shown = rules.top(checks.whole_number("max_rules", max_rules, most=100), by)
    if not shown:
        return nothing_to_show(ax)
    n_arrows = np.cumsum(shown.measure("n_left") + shown.measure("n_right"))
    if n_arrows[0] > _MOST_ARROWS:
        return nothing_to_show(ax, f"The best rule has {n_arrows[0]:,} items: too many to draw")
    shown = shown[n_arrows <= _MOST_ARROWS]
    names = _item_names(_items(shown))
    areas = _areas(shown, names)
    height = np.sqrt(max(areas[-1] * _AMPLE_ROOM, 110_000) / 1.6)
    ax = axes_for(ax, np.array([1.6, 1]) * height + _MARGINS + 20)
    ax.set_axis_off()
    room = np.maximum(settled_size(ax) - _MARGINS / 2, 0).prod()
    shown = shown[: max(1, np.count_nonzero(areas * _LEAST_ROOM <= room))]

    scale = ColourScale(by, shown.measure(by))
    supports = np.nan_to_num(shown.measure("support"))
    scale.add_bar(ax, height=0.6)
    _add_legend(ax, supports)
    set_title(ax, [extent(len(shown), len(rules), by), *scale.remarks()])
    style = text_style(names[item] for item in _items(shown))
    _draw(ax, shown, names, _diameters(supports, supports.max()), scale.colours(), style)
    return ax


def _items(rules: AssociationRules) -> list[Hashable]:
    return list(
        dict.fromkeys(item for rule in rules for item in rule.left_items + rule.right_items)
    )


def _item_names(items: list[Hashable]) -> dict[Hashable, str]:
    """Long names are broken into lines, as squat boxes leave more ways open to arrows."""
    return {
        item: textwrap.fill(name, _LINE, break_long_words=False)
        for item, name in short_names(items, 2 * _LINE).items()
    }


def _areas(rules: AssociationRules, names: Mapping[Hashable, str]) -> Floats:
    """About what the first rule covers, the first two, and so on."""
    seen: set[Hashable] = set()
    areas = []
    for rule in rules:
        new = {*rule.left_items, *rule.right_items} - seen
        seen |= new
        letters = sum(text_width(names[item]) for item in new)
        width = letters * CHARACTER_WIDTH * _FONT_SIZE + len(new) * _PADDING[0]
        arrows = (rule.n_left + rule.n_right) * _ARROW_AREA
        areas.append(width * (_FONT_SIZE + _PADDING[1]) + _GREATEST_DOT**2 + arrows)
    return np.cumsum(areas)


def _draw(
    ax: Axes,
    rules: AssociationRules,
    names: Mapping[Hashable, str],
    diameters: Floats,
    colours: Floats,
    style: dict[str, Any],
) -> None:
    room = settled_size(ax)
    use_points(ax, room)

    items = _items(rules)
    style = style | {"size": _FONT_SIZE, "color": INK}
    texts = [
        ax.text(0, 0, names[item], ha="center", va="center", zorder=4, in_layout=False, **style)
        for item in items
    ]
    sizes = np.array([*(size_of(text) + _PADDING for text in texts), *np.c_[diameters, diameters]])
    arrows = _arrows(rules, items)
    centres = arrange(sizes, np.array(arrows, int).reshape(-1, 2), room)

    ends: list[Any] = []
    for text, centre, size in zip(texts, centres, sizes, strict=False):
        text.set_position(centre)
        ends.append(add_box(ax, centre, size, facecolor="#f3f5f7", edgecolor="#7b8794", zorder=3))
    dots = centres[len(items) :].T
    ax.scatter(*dots, s=diameters**2, c=colours, edgecolors=INK, linewidths=0.6, zorder=3)
    for start, end in arrows:
        if start < len(items):
            joints = {"patchA": ends[start], "shrinkB": sizes[end, 0] / 2 + 1, "color": _IF}
        else:
            joints = {"shrinkA": sizes[start, 0] / 2, "patchB": ends[end], "color": _ink(ax)}
        _add_arrow(ax, centres[start], centres[end], joints)


def _arrows(rules: AssociationRules, items: list[Hashable]) -> list[tuple[int, int]]:
    """Pairs of nodes, where the items are numbered first and then the rules."""
    node_of = {item: node for node, item in enumerate(items)}
    arrows = []
    for node, rule in enumerate(rules, len(items)):
        arrows += [(node_of[item], node) for item in rule.left_items]
        arrows += [(node, node_of[item]) for item in rule.right_items]
    return arrows


def _diameters(supports: Floats, greatest: float) -> Floats:
    diameters: Floats = _GREATEST_DOT * np.sqrt(supports / (greatest or 1))
    return diameters.clip(min=_LEAST_DOT)


def _ink(ax: Axes) -> Any:
    """The colour that stands out from the background, in a dark style too."""
    return ax.title.get_color()


def _add_arrow(ax: Axes, start: Floats, end: Floats, joints: dict[str, Any]) -> None:
    arrow = matplotlib("patches").FancyArrowPatch(
        start, end, arrowstyle="-|>", mutation_scale=10, linewidth=1, zorder=2, **joints
    )
    arrow.set_in_layout(False)
    ax.add_artist(arrow)


def _add_legend(ax: Axes, supports: Floats) -> None:
    line = matplotlib("lines").Line2D
    samples = np.array(list({number(s): s for s in (supports.min(), supports.max())}.values()))
    dot = {"marker": "o", "linestyle": "", "markerfacecolor": "none", "color": "0.4"}
    handles = [line([], [], color=_IF, label="if"), line([], [], color=_ink(ax), label="then")]
    handles += [
        line([], [], markersize=diameter, label=f"support {number(support)}", **dot)
        for support, diameter in zip(samples, _diameters(samples, supports.max()), strict=True)
    ]
    legend_below(ax, handles, columns=4 if size_of(ax)[0] > 400 else 2)
