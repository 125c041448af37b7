"""An FP-tree as an outline in text, and as a drawing with its node-links in HTML."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from itertools import islice, pairwise

import attrs

from orangish.common.wording import text_width
from orangish.teach.algorithms.fptree import FPTree, Node
from orangish.teach.display import SHOWN_ROWS, label_text, left_out

# In pixels, for a monospaced font of 13.
_LETTER, _PADDING, _HEIGHT, _GAP, _LEVEL = 8, 16, 24, 26, 54
_LINK = 'stroke="#d55e00" stroke-dasharray="4 3"'

Places = dict[Node, tuple[float, float]]


@attrs.frozen
class TreeFigure:
    caption: str
    tree: FPTree

    def text(self) -> str:
        lines = [_name(self.tree.root), *islice(_outline(self.tree.root, ""), SHOWN_ROWS)]
        return "\n".join(lines + left_out(len(self.tree.nodes())))

    def html(self) -> str:
        if len(self.tree.nodes()) > SHOWN_ROWS:
            return f"<pre>{escape(self.text())}</pre>"
        places: Places = {}
        _place(self.tree.root, 0, _HEIGHT / 2 + 2, places)
        width, height = _span(self.tree.root), max(y for _, y in places.values()) + _HEIGHT
        edges = [
            _edge(places[node], places[kid]) for node in places for kid in node.children.values()
        ]
        links = [
            _node_link(first, second, places)
            for nodes in self.tree.header.values()
            for first, second in pairwise(sorted(nodes, key=places.__getitem__))
        ]
        boxes = [_box(node, *place) for node, place in places.items()]
        return (
            f'<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" '
            f'aria-label="{escape(self.text())}" style="max-width: none" fill="none" '
            'font-family="monospace" font-size="13" text-anchor="middle">'
            f"{''.join(links + edges + boxes)}</svg>"
            + "<div><small>Dashed lines are node-links.</small></div>"
            * bool(links)
        )


def _name(node: Node) -> str:
    return "null" if node.parent is None else f"{label_text(node.item)}:{node.count}"


def _outline(node: Node, indent: str) -> Iterator[str]:
    for number, child in enumerate(node.children.values(), 1):
        is_last = number == len(node.children)
        yield f"{indent}{'`-' if is_last else '|-'} {_name(child)}"
        yield from _outline(child, indent + ("   " if is_last else "|  "))


def _width(node: Node) -> int:
    return _PADDING + _LETTER * text_width(_name(node))


def _span(node: Node) -> int:
    """The width of the node and all below it."""
    return max(_width(node) + _GAP, sum(map(_span, node.children.values())))


def _place(node: Node, left: float, y: float, places: Places) -> None:
    places[node] = left + _span(node) / 2, y
    left += (_span(node) - sum(map(_span, node.children.values()))) / 2
    for child in node.children.values():
        _place(child, left, y + _LEVEL, places)
        left += _span(child)


def _edge(parent: tuple[float, float], child: tuple[float, float]) -> str:
    (x1, y1), (x2, y2) = parent, child
    return f'<path d="M{x1} {y1 + _HEIGHT / 2} L{x2} {y2 - _HEIGHT / 2}" stroke="currentColor"/>'


def _node_link(first: Node, second: Node, places: Places) -> str:
    (x1, y1), (x2, y2) = places[first], places[second]
    x1, x2 = x1 + _width(first) / 2, x2 - _width(second) / 2
    return f'<path d="M{x1} {y1} C{x1 + _GAP} {y1} {x2 - _GAP} {y2} {x2} {y2}" {_LINK}/>'


def _box(node: Node, x: float, y: float) -> str:
    width = _width(node)
    return (
        f'<rect x="{x - width / 2}" y="{y - _HEIGHT / 2}" width="{width}" height="{_HEIGHT}" '
        'rx="8" fill="#d6e8f3" stroke="#0072b2"/>'
        f'<text x="{x}" y="{y + 4.5}" fill="#111">{escape(_name(node))}</text>'
    )
