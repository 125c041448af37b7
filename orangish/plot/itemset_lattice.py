"""All itemsets of a few items, marked with what a search found out about each."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from math import comb
from string import ascii_uppercase
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.short_names import short_names
from orangish.common.wording import counted, suggestion, text_width
from orangish.errors import InvalidType, InvalidValue
from orangish.plot.canvas import (
    CHARACTER_WIDTH,
    INK,
    Axes,
    Floats,
    add_box,
    axes_for,
    checked_axes,
    legend_below,
    matplotlib,
    nothing_to_show,
    set_title,
    settled_size,
    size_of,
    use_points,
)
from orangish.plot.labels import text_style
from orangish.plot.scales import number

Itemset = tuple[Hashable, ...]

_MOST_ITEMS = 6  # the widest level then has 20 itemsets
_LEAST_STEP = 28  # from box to box
_FONT_SIZE, _LEAST_NAME_SIZE = 11, 7.5
_PADDING = np.array([0.7, 0.6])  # in font sizes
_LOOKS: dict[str, dict[str, Any]] = {
    "frequent": {"facecolor": "#0b62a4", "edgecolor": "#0b62a4"},
    "infrequent": {"facecolor": "#fbc880", "edgecolor": "#b36200"},
    "pruned": {"facecolor": "white", "edgecolor": "#7b8794", "linestyle": (0, (3, 2))},
    "not closed": {"facecolor": "#cfe3f3", "edgecolor": "#0b62a4"},
}
_MAXIMAL = {"edgecolor": "#c2185b", "linewidth": 3.5}
_TEXT_COLOURS = {"frequent": "white", "infrequent": INK, "pruned": "#616e7c", "not closed": INK}


@runtime_checkable
class Trace(Protocol):
    """What the lattice needs to know of a search. An itemset that was not counted was pruned."""

    @property
    def itemsets(self) -> Mapping[frozenset[Hashable], int]: ...
    @property
    def counted(self) -> Mapping[frozenset[Hashable], int]: ...
    @property
    def items(self) -> Sequence[Hashable]: ...
    @property
    def min_count(self) -> int: ...
    @property
    def n_rows(self) -> int: ...


@within_memory
def lattice(
    trace: Trace,
    ax: Axes | None = None,
    *,
    items: Iterable[Hashable] | None = None,
    mark: Iterable[Literal["closed", "maximal"]] = (),
) -> Axes:
    """Draw every itemset below its subsets, marked as frequent, infrequent or pruned.

    Itemsets that the search counted show their counts. Where the items' names do not fit, letters
    stand for them and a key explains the letters.

    Parameters
    ----------
    trace
        What ``teach.apriori``, ``teach.eclat`` or ``teach.fpgrowth`` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.
    items : list of labels, optional
        Up to six items to draw. By default the six most frequent, or fewer in small axes. The
        title says if some were left out.
    mark : list of {"closed", "maximal"}
        Also show which frequent itemsets have no superset with their count, and which have no
        frequent superset. Supersets among the items that are not drawn count too.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if not isinstance(trace, Trace):
        raise InvalidType(
            f"trace must be what teach.apriori, teach.eclat or teach.fpgrowth returns, "
            f"not {type(trace).__name__}."
        )
    marks = [
        checks.one_of("closed", "maximal")("mark", each) for each in checks.labels("mark", mark)
    ]
    chosen = _most_frequent(trace, ax) if items is None else _checked_items(trace, items)
    if not chosen:
        return nothing_to_show(ax, "No items to show")
    levels = [list(combinations(chosen, size)) for size in range(len(chosen) + 1)]
    ax = axes_for(ax, (np.clip(90 * _widest(len(chosen)), 600, 980), 130 + 72 * len(chosen)))
    ax.set_axis_off()
    settled_size(ax)
    title = f"The itemsets of {counted(len(chosen), 'item')}"
    if len(chosen) < len(trace.items):
        which = f"the {len(chosen)} most frequent" if items is None else len(chosen)
        title = f"The itemsets of {which} of {len(trace.items):,} items"
    set_title(ax, [title])
    _add_legend(ax, trace, marks)

    names, joint = short_names(chosen, 30), "\n"
    style, room = text_style(names.values()), settled_size(ax)
    if all(len(name) == 1 and name.isalpha() for name in names.values()):
        joint = ""
    elif _font_size(levels, _guessed_sizes(levels, names), room) < _LEAST_NAME_SIZE:
        letters = dict(zip(chosen, ascii_uppercase, strict=False))
        _add_key(ax, [f"{letters[item]}: {names[item]}" for item in chosen], style)
        names, joint = letters, ""
    captions = {
        itemset: (joint.join(map(names.__getitem__, itemset)) or "∅") + _count_line(trace, itemset)
        for level in levels
        for itemset in level
    }
    _draw(ax, trace, levels, captions, style, marks)
    return ax


def _most_frequent(trace: Trace, ax: Axes | None) -> list[Hashable]:
    """As many items as can be read in the axes, in the trace's order."""
    width = np.inf if ax is None else settled_size(checked_axes(ax))[0]
    most = max(n for n in range(_MOST_ITEMS + 1) if n <= 3 or _widest(n) * _LEAST_STEP <= width)
    ranked = sorted(trace.items, key=lambda item: -trace.counted.get(frozenset([item]), 0))
    return [item for item in trace.items if item in ranked[:most]]


def _widest(n_items: int) -> int:
    """The number of itemsets on the middle level."""
    return comb(n_items, n_items // 2)


def _checked_items(trace: Trace, items: Iterable[Hashable]) -> list[Hashable]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise InvalidType(f"items must be a list of labels such as ['tea', 'jam'], not {items!r}.")
    items = list(items)
    for item in items:
        if item not in trace.items:
            raise InvalidValue(f"The trace has no item {item!r}.{suggestion(item, trace.items)}")
    chosen = list(dict.fromkeys(items))
    if len(chosen) > _MOST_ITEMS:
        raise InvalidValue(
            f"items names {len(chosen)} items, but a lattice of more than {_MOST_ITEMS} cannot be "
            "read. Choose fewer."
        )
    return chosen


def _verdict(trace: Trace, itemset: Itemset) -> str:
    if not itemset or frozenset(itemset) in trace.itemsets:
        return "frequent"
    return "infrequent" if frozenset(itemset) in trace.counted else "pruned"


def _marked(trace: Trace, itemset: Itemset, marks: Sequence[str]) -> tuple[str, bool]:
    """An itemset's look, and whether it is marked as maximal."""
    verdict, own = _verdict(trace, itemset), frozenset(itemset)
    if verdict != "frequent" or not marks:
        return verdict, False
    counts = trace.itemsets
    above = [
        counts[own | {item}] for item in trace.items if item not in own and own | {item} in counts
    ]
    is_closed = counts.get(own, trace.n_rows) not in above
    return (
        "not closed" if "closed" in marks and not is_closed else verdict,
        "maximal" in marks and not above,
    )


def _count_line(trace: Trace, itemset: Itemset) -> str:
    count = trace.counted.get(frozenset(itemset)) if itemset else trace.n_rows
    return "" if count is None else f"\n({number(count)})"


def _guessed_sizes(levels: list[list[Itemset]], names: Mapping[Hashable, str]) -> Floats:
    """Each level's box in font sizes, if it spelt out the names, one a line."""
    width = max(map(text_width, names.values())) * CHARACTER_WIDTH
    sizes: Floats = np.array([(width, 1.2 * (size + 1)) for size in range(len(levels))]) + _PADDING
    return sizes


def _font_size(levels: list[list[Itemset]], sizes: Floats, room: Floats) -> float:
    """The greatest at which each level's boxes fit side by side, and lines show between levels."""
    across = ((sizes[:, 0] + 0.3) * [len(level) for level in levels]).max()
    down = sizes[:, 1].sum() + 1.5 * (len(levels) - 1)
    return float(min(_FONT_SIZE, room[0] / across, room[1] / down))


def _draw(
    ax: Axes,
    trace: Trace,
    levels: list[list[Itemset]],
    captions: Mapping[Itemset, str],
    style: dict[str, Any],
    marks: Sequence[str],
) -> None:
    room = settled_size(ax)
    use_points(ax, room)
    style = {**style, "size": _FONT_SIZE, "ha": "center", "va": "center", "in_layout": False}
    texts = {itemset: ax.text(0, 0, caption, **style) for itemset, caption in captions.items()}
    sizes = np.array([np.max([size_of(texts[each]) for each in level], 0) for level in levels])
    sizes = sizes / _FONT_SIZE + _PADDING
    font_size = _font_size(levels, sizes, room)
    sizes *= font_size
    gap = (room[1] - sizes[:, 1].sum()) / (len(levels) - 1)
    tops = room[1] - np.cumsum([0, *(sizes[:-1, 1] + gap)])

    centres = {}
    for level, size, top in zip(levels, sizes, tops, strict=True):
        step = min(room[0] / len(level), max(2.2 * size[0], room[0] / (len(level) + 3)))
        for place, itemset in enumerate(level):
            across = room[0] / 2 + (place - (len(level) - 1) / 2) * step
            centres[itemset] = np.array([across, top - size[1] / 2])
            verdict, is_maximal = _marked(trace, itemset, marks)
            texts[itemset].set(position=centres[itemset], size=font_size)
            texts[itemset].set_color(_TEXT_COLOURS[verdict])
            add_box(
                ax,
                centres[itemset],
                size,
                zorder=2,
                **_LOOKS[verdict] | (_MAXIMAL if is_maximal else {}),
            )
    _draw_links(ax, trace, centres, sizes[:, 1])


def _draw_links(ax: Axes, trace: Trace, centres: Mapping[Itemset, Floats], heights: Floats) -> None:
    """Join each itemset to those with one item less; boldly, where it is frequent."""
    faint: list[list[Floats]] = []
    bold: list[list[Floats]] = []
    for itemset in filter(None, centres):
        top = centres[itemset] + (0, heights[len(itemset)] / 2 - 1)
        for subset in combinations(itemset, len(itemset) - 1):
            bottom = centres[subset] - (0, heights[len(subset)] / 2 - 1)
            (bold if _verdict(trace, itemset) == "frequent" else faint).append([bottom, top])
    lines = matplotlib("collections").LineCollection
    ax.add_collection(lines(faint, colors="#cbd2d9", linewidths=0.6, zorder=1))
    ax.add_collection(lines(bold, colors=_LOOKS["frequent"]["edgecolor"], linewidths=1, zorder=1))


def _add_legend(ax: Axes, trace: Trace, marks: Sequence[str]) -> None:
    least, rows = number(trace.min_count), counted(trace.n_rows, "row")
    words = [
        f"frequent: in at least {least} of {rows}",
        f"infrequent: in fewer than {least}",
        "pruned: never counted",
    ]
    if size_of(ax)[0] < 520:
        words = [f"frequent: ≥ {least}", "infrequent", "pruned"]
    if "closed" in marks:
        words = ["frequent and closed", *words[1:], "frequent, not closed"]
    patch = matplotlib("patches").Patch
    handles = [
        patch(label=text, **look) for text, look in zip(words, _LOOKS.values(), strict=False)
    ]
    handles[1:1] = [handles.pop()] if "closed" in marks else []
    if "maximal" in marks:
        handles.append(patch(label="maximal", **_LOOKS["frequent"] | _MAXIMAL))
    legend_below(ax, handles, columns=3)


def _add_key(ax: Axes, entries: list[str], style: dict[str, Any]) -> None:
    """List the letters' meanings under the legend."""
    widest = (max(map(text_width, entries)) + 4) * CHARACTER_WIDTH * 10
    across = max(1, int(size_of(ax)[0] / widest))
    lines = ["    ".join(entries[at : at + across]) for at in range(0, len(entries), across)]
    place = {"xy": (0.5, 0), "xycoords": ax.get_legend(), "ha": "center", "va": "top"}
    ax.annotate("\n".join(lines), size=10, **place, **style)
