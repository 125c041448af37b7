"""A fuzzy column's terms, over the numbers that it holds."""

from __future__ import annotations

import numpy as np

from orangish.common.memory import within_memory
from orangish.common.wording import shortened
from orangish.data.arguments import as_table
from orangish.data.table import Table
from orangish.errors import InvalidValue
from orangish.items.variables import Fuzzy
from orangish.plot.canvas import Axes, axes_for

_COLOURS = ("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#e69f00")


@within_memory
def terms(table: Table, column: str, ax: Axes | None = None) -> Axes:
    """Draw the degree of each of a column's terms, above a histogram of its numbers.

    Parameters
    ----------
    table : Table
        What `Table.fuzzify` returned.
    column : str
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    variable = as_table(table).domain[column]
    if not isinstance(variable, Fuzzy):
        raise InvalidValue(f"{variable.name!r} has no terms. Draw what table.fuzzify() returns.")
    numbers, peaks = np.asarray(table.column(column)), np.array(variable.peaks)
    numbers = numbers[np.isfinite(numbers)]
    reach = np.ptp(peaks) or 1  # far outliers would squeeze the terms into a corner
    low = np.clip(numbers.min(initial=np.inf), peaks[0] - reach, peaks[0] - reach / 4)
    high = np.clip(numbers.max(initial=-np.inf), peaks[-1] + reach / 4, peaks[-1] + reach)
    ax = axes_for(ax, (480, 230))
    counts, edges = np.histogram(numbers, 30, (low, high))
    ax.stairs(0.5 * counts / max(counts.max(), 1), edges, fill=True, color="#e4e7eb")
    corners = np.r_[low, peaks, high]
    for place, (name, degrees) in enumerate(zip(variable.values, np.eye(len(peaks)), strict=True)):
        colour = _COLOURS[place % len(_COLOURS)]
        ax.plot(corners, np.interp(corners, peaks, degrees), color=colour, linewidth=2)
        side = "center" if 0 < place < len(peaks) - 1 else "left" if place else "right"
        ax.text(peaks[place], 1.04, shortened(name, 20), color=colour, ha=side, parse_math=False)
    ax.set(xlim=(low, high), ylim=(0, 1.18), yticks=[0, 0.5, 1], ylabel="degree")
    ax.set_xlabel(variable.name, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
