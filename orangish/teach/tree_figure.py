"""An FP-tree with its header table: as an outline in text, and as a drawing in SVG and TikZ.

Each item has a line of the drawing to itself. So its node-links run straight from the header table
through its own nodes, and past no others.
"""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterator
from html import escape
from itertools import islice, pairwise
from typing import Literal, NamedTuple

import attrs

from orangish.common.wording import text_width
from orangish.teach.algorithms.fptree import FPTree, Node
from orangish.teach.display import SHOWN_ROWS, TableFigure, label_text, left_out
from orangish.teach.markup import latex

# In pixels, for a monospaced font of 13.
_LETTER, _PADDING, _HEIGHT, _GAP, _LEVEL = 8, 16, 24, 30, 48
_FILLS = {"node": "#d6e8f3", "new": "#fbe3ae", "header": "#eceff1"}
_TIKZ_FILLS = {"node": "blue!12", "new": "orange!35", "header": "black!8"}
_LINK = "#d55e00"

Point = tuple[float, float]


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    text: str
    kind: Literal["node", "new", "header"]


@attrs.frozen
class _Drawing:
    boxes: list[_Box]
    edges: list[list[Point]]
    links: list[tuple[Point, Point]]


@attrs.frozen
class TreeFigure:
    """The `marked` nodes are those that the last transaction passed through."""

    caption: str
    tree: FPTree
    marked: Collection[Node] = ()

    def text(self) -> str:
        lines = [_name(self.tree.root), *islice(_outline(self.tree.root, ""), SHOWN_ROWS)]
        lines += left_out(len(self.tree.nodes()))
        if self.tree.is_single_path():  # its header table would only repeat it
            return "\n".join(lines)
        rows = [
            (label_text(item), _count(nodes), " -> ".join(map(_name, nodes[:SHOWN_ROWS])))
            for item, nodes in self.tree.header.items()
        ]
        return "\n".join(
            [*lines, "", TableFigure("", ["item", "count", "node-links"], rows).text()]
        )

    def markdown(self) -> str:
        return textwrap.indent(self.text(), "    ")

    def html(self) -> str:
        if len(self.tree.nodes()) > SHOWN_ROWS:
            return f"<pre>{escape(self.text())}</pre>"
        legend = "The header table is on the left. Dashed arrows are node-links."
        return f"{self.svg()}<div><small>{legend}</small></div>"

    def svg(self) -> str:
        drawing = self._drawing()
        width = max(box.x + box.width / 2 for box in drawing.boxes) + 2
        height = max(box.y for box in drawing.boxes) + _HEIGHT / 2 + 2
        edges = (" L".join(f"{x:g} {y:g}" for x, y in points) for points in drawing.edges)
        return "".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
                f'viewBox="0 0 {width:g} {height:g}" role="img" aria-label="{escape(self.text())}" '
                'style="max-width: none" fill="none" font-family="monospace" font-size="13" '
                'text-anchor="middle">',
                *(f'<path d="M{edge}" stroke="currentColor"/>' for edge in edges),
                *(_svg_link(*link) for link in drawing.links),
                *map(_svg_box, drawing.boxes),
                "</svg>",
            ]
        )

    def latex(self) -> str:
        if len(self.tree.nodes()) > SHOWN_ROWS:
            return f"The tree has {len(self.tree.nodes()):,} nodes, which is too many to draw."
        drawing = self._drawing()

        def path(points: Collection[Point]) -> str:
            return " -- ".join(f"({x:g},{y:g})" for x, y in points)

        return "\n".join(
            [
                r"\begin{tikzpicture}[x=0.7pt, y=-0.7pt, font=\ttfamily\small, inner sep=0]",
                *(rf"\draw {path(edge)};" for edge in drawing.edges),
                *(rf"\draw[dashed, red!80!black, -latex] {path(link)};" for link in drawing.links),
                *(
                    rf"\node[draw, rounded corners={0 if box.kind == 'header' else 5}pt, "
                    f"fill={_TIKZ_FILLS[box.kind]}, minimum width={0.7 * box.width:g}pt, "
                    f"minimum height={0.7 * _HEIGHT:g}pt] at {path([box[:2]])} "
                    f"{{{latex(box.text)}}};"
                    for box in drawing.boxes
                ),
                r"\end{tikzpicture}",
            ]
        )

    def _drawing(self) -> _Drawing:
        root, header = self.tree.root, self.tree.header
        entries = {item: f"{label_text(item)}:{_count(nodes)}" for item, nodes in header.items()}
        width = max(map(_width, entries.values()), default=0)
        y_of = {item: 2 + _HEIGHT / 2 + _LEVEL * line for line, item in enumerate(header, 1)}
        boxes = {
            node: _Box(
                x,
                2 + _HEIGHT / 2 if node is root else y_of[node.item],
                _width(_name(node)),
                _name(node),
                "new" if node in self.marked else "node",
            )
            for node, x in _centres(root, width + _GAP / 2)
        }
        table = {
            item: _Box(2 + width / 2, y_of[item], width, text, "header")
            for item, text in entries.items()
        }
        edges = [_edge(boxes[node], boxes[kid]) for node in boxes for kid in node.children.values()]
        links = [
            ((first.x + first.width / 2, first.y), (second.x - second.width / 2, second.y))
            for item, nodes in header.items()
            for first, second in pairwise([table[item], *sorted(map(boxes.__getitem__, nodes))])
        ]
        return _Drawing([*table.values(), *boxes.values()], edges, links)


def _name(node: Node) -> str:
    return "null" if node.parent is None else f"{label_text(node.item)}:{node.count}"


def _count(nodes: list[Node]) -> int:
    return sum(node.count for node in nodes)


def _outline(node: Node, indent: str) -> Iterator[str]:
    for number, child in enumerate(node.children.values(), 1):
        is_last = number == len(node.children)
        yield f"{indent}{'`-' if is_last else '|-'} {_name(child)}"
        yield from _outline(child, indent + ("   " if is_last else "|  "))


def _width(text: str) -> int:
    return _PADDING + _LETTER * text_width(text)


def _span(node: Node) -> int:
    """The width of the node and all below it."""
    return max(_width(_name(node)) + _GAP, sum(map(_span, node.children.values())))


def _centres(node: Node, left: float) -> Iterator[tuple[Node, float]]:
    yield node, left + _span(node) / 2
    left += (_span(node) - sum(map(_span, node.children.values()))) / 2
    for child in node.children.values():
        yield from _centres(child, left)
        left += _span(child)


def _edge(parent: _Box, child: _Box) -> list[Point]:
    """It slants only as far as the next line, and then falls in the child's own column."""
    bend = parent.y + _LEVEL - _HEIGHT / 2
    return [(parent.x, parent.y + _HEIGHT / 2), (child.x, bend), (child.x, child.y - _HEIGHT / 2)]


def _svg_link(start: Point, end: Point) -> str:
    x, y = end
    return (
        f'<path d="M{start[0]:g} {y:g} H{x:g}" stroke="{_LINK}" stroke-dasharray="4 3"/>'
        f'<path d="M{x:g} {y:g} l-7 -3.5 v7 z" fill="{_LINK}"/>'
    )


def _svg_box(box: _Box) -> str:
    return (
        f'<rect x="{box.x - box.width / 2:g}" y="{box.y - _HEIGHT / 2:g}" width="{box.width:g}" '
        f'height="{_HEIGHT}" rx="{0 if box.kind == "header" else 8}" fill="{_FILLS[box.kind]}" '
        f'stroke="#0072b2"/><text x="{box.x:g}" y="{box.y + 4.5:g}" fill="#111">'
        f"{escape(box.text)}</text>"
    )
