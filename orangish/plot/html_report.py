"""Rules as one interactive page that needs no network."""

from __future__ import annotations

import base64
import html
import json
from collections.abc import Hashable, Sequence
from importlib import resources
from string import Template
from typing import Any

from orangish.common import checks
from orangish.common.writing import FilePath, as_path, replacing
from orangish.errors import InvalidType
from orangish.extras import require
from orangish.plot.scales import INFINITE, LEAST_P, SHADES, UNDEFINED, WIDE_RATIO, greater_is_better
from orangish.plot.selection import Rules, as_rules, extent
from orangish.rules import AssociationRules
from orangish.rules.arrays import COUNTS
from orangish.rules.names import Quantity
from orangish.rules.ranking import as_names, quantity_named

_AXES: tuple[Quantity, ...] = ("support", "confidence")
_PLAIN: tuple[Quantity, ...] = ("leverage", "conviction")
_SCRIPTS = ("rules.js", "chart.js", "table.js", "report.js")


def report(
    rules: Rules,
    path: FilePath,
    *,
    by: Quantity = "lift",
    measures: Sequence[Quantity] | None = None,
    max_rules: int = 50_000,
    title: str = "Association rules",
) -> None:
    """Write one HTML file in which anyone with a browser can explore the rules, offline.

    It has search by item, filters on measures, a sortable table linked to a scatter plot, and a CSV
    download. It holds labels, counts and notes, but no row of the data. If writing fails, an old
    file stays as it was.

    Parameters
    ----------
    rules : AssociationRules or list of AssociationRule
    path : path
    by : str
        The measure that colours and ranks the rules when the page opens.
    measures : list of str, optional
        The table's columns beside support, confidence and `by`. By default lift and the rules'
        statistics, and for rules that were not tested also leverage and conviction.
    max_rules : int
        Of more rules only the best are kept, and the page says so.
    title : str
        The page's heading.
    """
    rules, by, path = as_rules(rules), quantity_named(by), as_path(path)
    if measures is None:
        known = [name for name in rules.statistics if name != "expected"]
        measures = ["lift", *([] if "excess" in known else _PLAIN), *known]
    columns = list(dict.fromkeys([*_AXES, by, *map(quantity_named, as_names(measures))]))
    if not isinstance(title, str):
        raise InvalidType(f"title must be text, not {title!r}.")
    shown = rules.top(checks.whole_number("max_rules", max_rules), by)
    notes = list(rules.notes)
    if len(shown) < len(rules):
        kept = extent(len(shown), len(rules), by)
        notes.insert(0, f"{kept}. Search, filters and the download reach only these.")
    page = Template(_page_file("report.html")).substitute(
        title=html.escape(title),
        notes="".join(f"<li>{html.escape(note)}</li>" for note in notes),
        style=_page_file("report.css"),
        # With no "<" in it, no label can end the element that holds the data.
        data=json.dumps(_data(shown, columns, by), separators=(",", ":")).replace("<", r"\u003c"),
        plotly=require("plotly.offline", "Writing a report").get_plotlyjs(),
        script="\n".join(map(_page_file, _SCRIPTS)),
    )
    with replacing(path) as file:
        file.write(page.encode())


def _page_file(name: str) -> str:
    return (resources.files(__package__) / "page" / name).read_text("utf-8")


def _data(rules: AssociationRules, columns: list[Quantity], by: str) -> dict[str, Any]:
    place_of: dict[Hashable, int] = {}

    def places(side: tuple[Hashable, ...]) -> list[int]:
        return [place_of.setdefault(label, len(place_of)) for label in side]

    sides = [(places(rule._left_labels), places(rule.right_items)) for rule in rules]
    return {
        "labels": [str(label) for label in place_of],
        "left": [left for left, _ in sides],
        "right": [right for _, right in sides],
        # JSON has no infinity and no NaN, so numbers travel as their bytes.
        "numbers": {
            name: base64.b64encode(rules.measure(name).astype("<f8").tobytes()).decode()
            for name in [*columns, *COUNTS]
        },
        "columns": list(dict.fromkeys([*columns, "n_applies_both"])),
        "smallerIsBetter": [name for name in columns if not greater_is_better(name)],
        "by": by,
        "scales": {"leastP": LEAST_P, "wideRatio": WIDE_RATIO},
        "colours": {"shades": SHADES, "infinite": INFINITE, "undefined": UNDEFINED},
    }
