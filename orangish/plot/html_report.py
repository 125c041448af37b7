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
from orangish.common.wording import shown
from orangish.common.writing import FilePath, as_path, replacing
from orangish.errors import InvalidType
from orangish.extras import require
from orangish.plot.labels import short_names
from orangish.plot.report_text import LONGEST_LABEL, Summary
from orangish.plot.scales import (
    BELOW,
    INFINITE,
    LEAST_P,
    SHADES,
    UNDEFINED,
    WIDE_RATIO,
    greater_is_better,
    neutral_value,
)
from orangish.plot.selection import Rules, as_rules, extent
from orangish.rules import AssociationRules
from orangish.rules.arrays import COUNTS
from orangish.rules.names import Quantity
from orangish.rules.ranking import as_names, quantity_named

MOST_RULES = 50_000

_AXES: tuple[Quantity, ...] = ("support", "confidence")
_PLAIN: tuple[Quantity, ...] = ("leverage", "conviction")
_SCRIPTS = ("rules.js", "filters.js", "chart.js", "table.js", "report.js")


def report(
    rules: Rules,
    path: FilePath,
    *,
    by: Quantity | None = None,
    measures: Sequence[Quantity] | None = None,
    max_rules: int = MOST_RULES,
    title: str = "Association rules",
) -> None:
    """Write one HTML file that anyone with a browser can read and explore, offline.

    It opens with the findings in words, each family once, and then says how they were found. The
    explorer below has search by item, filters, a table linked to a scatter plot, and a CSV
    download. The file holds labels, counts and notes, but no row of the data. If writing fails, an
    old file stays as it was.

    Parameters
    ----------
    rules : AssociationRules, list of AssociationRule, or a frame of rules
    path : path
    by : str, optional
        The measure that ranks and colours the rules. By default the explorer uses excess for
        significant rules and lift for others, and the opening shows those of greatest leverage.
    measures : list of str, optional
        The table's columns beside support, confidence and `by`. By default lift and the rules'
        statistics, and for rules that were not tested also leverage and conviction.
    max_rules : int
        Of more rules the explorer keeps only the best, and says so.
    title : str
        The page's heading.
    """
    rules, path = as_rules(rules), as_path(path)
    if not isinstance(title, str):
        raise InvalidType(f"title must be text, not {title!r}.")
    summary = Summary(rules, None if by is None else quantity_named(by))
    by = summary.by or ("excess" if summary.is_tested else "lift")
    if measures is None:
        known = [name for name in rules.statistics if name != "expected"]
        measures = ["lift", *([] if summary.is_tested else _PLAIN), *known]
    columns = list(dict.fromkeys([*_AXES, by, *map(quantity_named, as_names(measures))]))
    max_rules = checks.whole_number("max_rules", max_rules)
    page = Template(_page_file("report.html")).substitute(
        title=html.escape(title),
        style=_page_file("report.css"),
        findings=summary.findings(),
        method=summary.method(),
        explorer=_explorer(summary, columns, by, max_rules) if rules else "",
    )
    with replacing(path) as file:
        file.write(page.encode())


def _explorer(summary: Summary, columns: list[Quantity], by: Quantity, max_rules: int) -> str:
    rules = summary.rules
    is_negative = summary.is_tested and bool((rules.measure("excess") < 0).all())
    kept = rules[:max_rules] if is_negative else rules.top(max_rules, by)
    data = _data(kept, columns, by)
    if is_negative:  # the greatest shortfall is the best
        data["smallerIsBetter"] += [name for name in columns if neutral_value(name) is not None]
    data["words"] = {"row": summary.noun, "also": "later" if summary.is_sequential else "also"}
    data["meanings"] = {name: summary.meaning(name) for name in data["columns"]}
    cut = f"{extent(len(kept), len(rules), by)}. Search, filters and the download reach only these."
    return Template(_page_file("explorer.html")).substitute(
        extent=f"<p>{cut}</p>" if len(kept) < len(rules) else "",
        # With no "<" in it, no label can end the element that holds the data.
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
        plotly=require("plotly.offline", "Writing a report").get_plotlyjs(),
        script="\n".join(map(_page_file, _SCRIPTS)),
    )


def _page_file(name: str) -> str:
    return (resources.files(__package__) / "page" / name).read_text("utf-8")


def _data(rules: AssociationRules, columns: list[Quantity], by: str) -> dict[str, Any]:
    place_of: dict[Hashable, int] = {}

    def places(side: tuple[Hashable, ...]) -> list[int]:
        return [place_of.setdefault(label, len(place_of)) for label in side]

    sides = [(places(rule._left_labels), places(rule.right_items)) for rule in rules]
    labels, names = list(map(shown, place_of)), short_names(place_of, LONGEST_LABEL).values()
    return {
        "labels": labels,
        "shortLabels": {place: name for place, name in enumerate(names) if name != labels[place]},
        "left": [left for left, _ in sides],
        "right": [right for _, right in sides],
        # JSON has no infinity and no NaN, so numbers travel as their bytes.
        "numbers": {
            name: base64.b64encode(rules.measure(name).astype("<f8").tobytes()).decode()
            for name in [*columns, *COUNTS]
        },
        "columns": list(dict.fromkeys([*columns, "n_applies_both"])),
        "smallerIsBetter": [name for name in columns if not greater_is_better(name)],
        "neutral": {name: neutral_value(name) for name in columns},
        "by": by,
        "scales": {"leastP": LEAST_P, "wideRatio": WIDE_RATIO},
        "colours": {"shades": SHADES, "below": BELOW, "infinite": INFINITE, "undefined": UNDEFINED},
    }
