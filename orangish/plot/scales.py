"""How a measure's values become places on an axis, and colours that all readers tell apart."""

from __future__ import annotations

from typing import Any

import numpy as np

from orangish.common.palette import BELOW, INFINITE, LEAST_P, SHADES, UNDEFINED, WIDE_RATIO
from orangish.common.wording import number_text
from orangish.plot.canvas import Axes, Floats, matplotlib, pinned
from orangish.rules.ranking import is_p_value, neutral_value


def spans_magnitudes(values: Floats) -> bool:
    """Whether a logarithmic scale suits the finite values."""
    finite = values[np.isfinite(values)]
    return bool(len(finite) and 0 < finite.min() < finite.max() / WIDE_RATIO)


def greater_is_better(name: str) -> bool:
    return not is_p_value(name)


def on_scale(name: str, values: Floats) -> Floats:
    """The values to draw. A p-value that underflowed to 0 would rule out a logarithmic scale."""
    return np.maximum(values, LEAST_P) if is_p_value(name) else values


def number(value: float) -> str:
    return number_text(value, "plot")


def label_logarithmic(axis: Any, values: Floats) -> None:
    """Mark a logarithmic axis with 0.01, 0.02 and 0.05, where Matplotlib writes powers of ten."""
    ticker = matplotlib("ticker")
    if values.min() > values.max() / 1000:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(lambda value, _: number(value))
    axis.set_minor_locator(ticker.NullLocator())


class ColourScale:
    """The colours of one measure's values: the darker, the better.

    Values below that of no link have other colours, which darken the other way.
    """

    def __init__(self, name: str, values: Floats) -> None:
        colors = matplotlib("colors")
        values = on_scale(name, values)
        self._name, self._values = name, values
        self._finite = values[np.isfinite(values)].astype(float)
        low, high = (self._finite.min(), self._finite.max()) if len(self._finite) else (0, 1)
        is_log, self._neutral = spans_magnitudes(values), neutral_value(name)
        if (
            self._neutral is None
            or (is_log and not self._neutral)
            or low - self._neutral > high - low
        ):
            self._neutral = None  # it is far below them all
        else:
            low, high = min(low, self._neutral), max(high, self._neutral)
        margin = (abs(low) or 1) / 2 if low == high else 0
        norm = (colors.LogNorm if is_log else colors.Normalize)(low - margin, high + margin)
        turn = 0 if self._neutral is None else float(np.clip(norm(self._neutral), 0, 1))
        shades = SHADES if greater_is_better(name) else SHADES[::-1]
        stops = list(zip(np.linspace(0, turn, len(BELOW)), BELOW, strict=True)) if turn else []
        stops += zip(np.linspace(turn, 1, len(shades)), shades, strict=True) if turn < 1 else []
        self._mappable = matplotlib("cm").ScalarMappable(
            norm, colors.LinearSegmentedColormap.from_list("", stops, N=2048)
        )

    def colours(self) -> Floats:
        """A row of red, green, blue and alpha for each value."""
        to_rgba = matplotlib("colors").to_rgba
        colours = np.tile(to_rgba(UNDEFINED), (len(self._values), 1))
        colours[np.isposinf(self._values)] = to_rgba(INFINITE)
        if len(self._finite):
            colours[np.isfinite(self._values)] = self._mappable.to_rgba(self._finite)
        return colours

    def remarks(self) -> list[str]:
        """What the colours mean that the bar does not show."""
        masks = {
            f"Orange: {self._name} is infinite": np.isposinf(self._values),
            f"Grey: {self._name} is undefined": np.isnan(self._values),
        }
        return [remark for remark, mask in masks.items() if mask.any()]

    def add_bar(self, ax: Axes, height: float = 1) -> None:
        """Attach a bar to the right of the axes, with this share of their height."""
        if not len(self._finite):
            return
        across = pinned(ax, (1, 0), ax.transAxes)
        placed = matplotlib("transforms").blended_transform_factory(across, ax.transAxes)
        inset = ax.inset_axes((12, (1 - height) / 2, 11, height), transform=placed)
        bar = ax.figure.colorbar(self._mappable, cax=inset, label=self._name)
        bar.outline.set_visible(False)
        if self._finite.min() == self._finite.max():
            bar.set_ticks(self._finite[:1], labels=[number(self._finite[0])])
        elif spans_magnitudes(self._finite):
            label_logarithmic(bar.ax.yaxis, self._finite)
        if self._neutral is not None:
            norm = self._mappable.norm
            turn = norm(self._neutral)
            ticks = [t for t in bar.get_ticks() if 0 <= norm(t) <= 1 and abs(norm(t) - turn) > 0.07]
            bar.set_ticks(
                [*ticks, self._neutral], labels=list(map(number, [*ticks, self._neutral]))
            )
            bar.set_label(f"{self._name} ({self._neutral:g} is no link)")
