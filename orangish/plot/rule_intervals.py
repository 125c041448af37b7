"""Rules one below the other, each with a measure and its confidence interval."""

from __future__ import annotations

from typing import Any

import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.palette import SHADES
from orangish.common.short_names import short_names, told_apart
from orangish.common.wording import counted, shortened
from orangish.plot.canvas import Axes, axes_for, nothing_to_show, set_title, settled_size
from orangish.plot.labels import text_style
from orangish.plot.scales import label_logarithmic
from orangish.plot.selection import Rules, as_rules
from orangish.rules import AssociationRules
from orangish.rules.analysis.adjusted_ratios import RATIOS
from orangish.rules.analysis.intervals import IntervalMeasure
from orangish.rules.ranking import neutral_value, quantity_named

_ROW_HEIGHT = 26
_LINE = 46  # letters
_WIDE_RATIO = 8  # of the greatest ratio to the least, above which the axis is logarithmic


@within_memory
def intervals(
    rules: Rules,
    data: Any,
    measure: IntervalMeasure = "confidence",
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    max_rules: int = 15,
) -> Axes:
    """Draw the first rules' measure in some data, with a bar for how far off it may be.

    The bars are those of `AssociationRules.intervals`, so they allow for repeat customers. A mark
    shows what the measure would be with no link.

    Parameters
    ----------
    rules : AssociationRules or list of AssociationRule
    data : Table or list of baskets
    measure : {"confidence", "support", "lift", "relative_risk", "odds_ratio"}
    ax : matplotlib.axes.Axes, optional
    level : float
    max_rules : int
        Up to 100.

    Returns
    -------
    matplotlib.axes.Axes
    """
    rules = as_rules(rules)
    first = rules[: checks.whole_number("max_rules", max_rules, most=100)]
    if not first:
        return nothing_to_show(ax)
    low, high = first.intervals(data, measure, level)
    first, shown = first.evaluate(data), str(measure)
    values, rows, names = first.measure(measure), np.arange(len(first)), _names(first)
    if f"adjusted_{measure}" in first.statistics and measure in RATIOS:
        is_adjusted = np.array([bool(rule.test and rule.test.within) for rule in first])
        values = np.where(is_adjusted, first.measure(quantity_named(f"adjusted_{measure}")), values)
        shown = (
            f"adjusted {measure}"
            if is_adjusted.all()
            else f"{measure}, adjusted where tested within groups"
        )
    elif measure in RATIOS:
        shown = f"crude {measure}"
    ax = axes_for(ax, (620, 110 + _ROW_HEIGHT * len(first)))
    has_bar = np.isfinite(low) & np.isfinite(high)
    ax.hlines(rows[has_bar], low[has_bar], high[has_bar], color=SHADES[2], linewidth=3)
    ax.plot(values, rows, "o", color=SHADES[-1])
    for row in rows[np.isinf(values)]:
        ax.text(
            0.99,
            row,
            "infinite",
            size=9,
            ha="right",
            va="center",
            transform=ax.get_yaxis_transform(),
        )
    if neutral_value(measure) == 1:
        neutral = np.ones(len(first))
        ends = np.concatenate([low[has_bar], high[has_bar], values[np.isfinite(values)], [1]])
        if 0 < _WIDE_RATIO * ends.min() < ends.max():
            ax.set_xscale("log")
            label_logarithmic(ax.xaxis, ends)
    else:
        neutral = first.measure("n_applies_right") / first.measure("n_examples")
        neutral *= first.measure("coverage") if measure == "support" else 1
    ax.plot(neutral, rows, "|", color="0.4", markersize=14)
    ax.set_yticks(rows, names, size=9, linespacing=1, **text_style(names))
    ax.set_xlabel(f"{shown} (a grey mark is its value with no link)")
    ax.set(ylim=(len(first) - 0.5, -0.5), axisbelow=True)
    ax.grid(color="0.5", alpha=0.15)
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right", "left"]].set_visible(False)
    which = counted(len(rules), "rule")
    if len(first) < len(rules):
        which = f"The first {len(first)} of {which}"
    title = [f"{which}, with {100 * level:g}% intervals"]
    if (~has_bar & ~np.isinf(values)).any():
        title.append("No bar: too little data for an interval")
    set_title(ax, title, settled_size(ax)[0] * 1.4)
    settled_size(ax)
    return ax


def _names(rules: AssociationRules) -> list[str]:
    """Each rule on one line or, if that is too long, with its right side on a second."""
    items = short_names(
        (item for rule in rules for item in rule.left_items + rule.right_items), _LINE
    )
    texts = []
    for rule in rules:
        left, right = (
            shortened(", ".join(map(items.__getitem__, side)), _LINE)
            for side in (rule.left_items, rule.right_items)
        )
        texts.append(left + ("\n" if len(left + right) > _LINE else " ") + f"→ {right}")
    return told_apart(texts)
