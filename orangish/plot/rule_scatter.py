"""Every rule as a point between two measures."""

from __future__ import annotations

from typing import Any

import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import counted, extent
from orangish.plot.canvas import (
    INK,
    Axes,
    Floats,
    axes_for,
    nothing_to_show,
    set_title,
    settled_size,
)
from orangish.plot.scales import ColourScale, label_logarithmic, number, on_scale, spans_magnitudes
from orangish.plot.selection import Rules, as_rules
from orangish.rules.names import Quantity
from orangish.rules.ranking import quantity_named

_MOST_NUMBERED_DOTS = 30
_MOST_VECTOR_POINTS = 5000  # more make a PDF or SVG file slow to open


@within_memory
def scatter(
    rules: Rules,
    ax: Axes | None = None,
    *,
    x: Quantity = "support",
    y: Quantity = "confidence",
    by: Quantity | None = None,
    max_rules: int = 100_000,
) -> Axes:
    """Draw each rule as a point, with the best darkest and on top.

    An axis whose values span magnitudes is logarithmic. Infinite values lie at a tick marked ∞.
    Rules whose `x` or `y` is NaN are left out, and the title counts them. Where few dots stand
    for many rules, each says for how many.

    Parameters
    ----------
    rules : AssociationRules or list of AssociationRule
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.
    x, y : str
        The measures or counts on the axes.
    by : str, optional
        The measure that colours and ranks the rules. By default as for `top`.
    max_rules : int
        Of more rules only the best are drawn, and the title says so.

    Returns
    -------
    matplotlib.axes.Axes
    """
    rules = as_rules(rules)
    x, y, by = map(quantity_named, (x, y, by or rules.usual_order))
    shown = rules.top(checks.whole_number("max_rules", max_rules), by)[::-1]
    if not shown:
        return nothing_to_show(ax)
    title = [extent(len(shown), len(rules), by)]
    unknown = {name: np.isnan(shown.measure(name)) for name in (x, y)}
    if (hidden := unknown[x] | unknown[y]).any():
        names = " or ".join(name for name, mask in unknown.items() if mask.any())
        title.append(f"Not drawn: {counted(hidden.sum(), 'rule')} whose {names} is undefined")
        shown = shown[~hidden]
    if not shown:
        return nothing_to_show(ax, title[-1])

    ax = axes_for(ax, (576, 360))
    scale = ColourScale(by, shown.measure(by))
    across = _placed(ax, "x", on_scale(x, shown.measure(x)))
    up = _placed(ax, "y", on_scale(y, shown.measure(y)))
    ax.scatter(
        across,
        up,
        s=np.clip(1200 / np.sqrt(len(shown)), 6, 70),
        c=scale.colours(),
        edgecolors=INK,
        linewidths=0.4 if len(shown) <= 500 else 0,
        rasterized=len(shown) > _MOST_VECTOR_POINTS,
    )
    ax.set(xlabel=x, ylabel=y, axisbelow=True)
    ax.margins(0.05)
    title += _count_shared_dots(ax, across, up)
    ax.grid(color="0.5", alpha=0.15)
    ax.spines[["top", "right"]].set_visible(False)
    scale.add_bar(ax)
    set_title(ax, title + scale.remarks())
    settled_size(ax)
    return ax


def _count_shared_dots(ax: Axes, across: Floats, up: Floats) -> list[str]:
    """Write beside a dot how many rules it stands for, where there is room. Returns a remark."""
    dots, counts = np.unique(np.column_stack([across, up]), axis=0, return_counts=True)
    if len(dots) == len(across):
        return []
    if len(dots) > _MOST_NUMBERED_DOTS:
        return [f"Equal rules share a dot, so there are {len(dots):,} dots"]
    for dot, count in zip(dots[counts > 1], counts[counts > 1], strict=True):
        place = {"xytext": (5, 4), "textcoords": "offset points", "in_layout": False}
        ax.annotate(f"{count:,}", dot, size=9, **place)
    return ["A number says how many share that dot"]


def _placed(ax: Axes, direction: str, values: Floats) -> Floats:
    """Fit the axis to the values, and return where on it they lie."""
    axis, finite = getattr(ax, f"{direction}axis"), values[np.isfinite(values)]
    if spans_magnitudes(values):
        ax.set(**{f"{direction}scale": "log"})
        label_logarithmic(axis, finite)
    elif values.dtype.kind == "i":
        axis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    if len(finite) == len(values):
        return values
    ticks, infinity = _ticks_to_infinity(axis, finite)
    axis.set_ticks([*ticks, infinity], labels=[*map(number, ticks), "∞"])
    line = ax.axvline if direction == "x" else ax.axhline
    line(infinity, color="0.5", linestyle=":", linewidth=1, zorder=0)
    return np.where(np.isinf(values), infinity, values)


def _ticks_to_infinity(axis: Any, finite: Floats) -> tuple[list[float], float]:
    """Ticks for the finite values, and a place beyond them all."""
    if not len(finite):
        return [], 1
    low, high = finite.min(), finite.max()
    if low == high:
        return [low], low + 1
    ticks = [
        tick for tick in axis.get_major_locator().tick_values(low, high) if low <= tick <= high
    ]
    if axis.get_scale() == "log":
        return ticks, high * (high / low) ** 0.15
    return ticks, high + (high - low) * 0.15
