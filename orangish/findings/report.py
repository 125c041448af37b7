"""Findings, and an explorer of rules, as one page that needs no network."""

from __future__ import annotations

import base64
import html
import json
from collections.abc import Hashable, Sequence
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from orangish.common.palette import BELOW, INFINITE, LEAST_P, SHADES, UNDEFINED, WIDE_RATIO
from orangish.common.short_names import short_names
from orangish.common.wording import extent, shown
from orangish.common.writing import replacing
from orangish.extras import require
from orangish.findings import sentences
from orangish.findings.report_text import LONGEST_LABEL, meaning, method_html, section_html
from orangish.findings.section import Section
from orangish.rules import AssociationRules
from orangish.rules.arrays import COUNTS
from orangish.rules.names import Quantity
from orangish.rules.ranking import as_names, is_p_value, neutral_value, quantity_named
from orangish.rules.tested import rules_by_test

MOST_RULES = 50_000
_AXES: tuple[Quantity, ...] = ("support", "confidence")
_PLAIN: tuple[Quantity, ...] = ("leverage", "conviction")
_SCRIPTS = ("rules.js", "filters.js", "chart.js", "table.js", "report.js")


def write_report(
    sections: Sequence[Section],
    notes: Sequence[str],
    path: Path,
    title: str,
    rules: AssociationRules | None = None,
    by: Quantity | None = None,
    measures: Sequence[Quantity] | None = None,
    max_rules: int = MOST_RULES,
) -> None:
    """The explorer has `rules`, or else those of the first section that has any."""
    if rules is None:
        rules = next((section.rules for section in sections if section), AssociationRules())
    by = quantity_named(by or rules.usual_order)
    if measures is None:
        known = [name for name in rules.statistics if name != "expected"]
        measures = ["lift", *(_PLAIN if None in rules_by_test(rules.tests) else []), *known]
    columns = list(dict.fromkeys([*_AXES, by, *map(quantity_named, as_names(measures))]))
    page = Template(_page_file("report.html")).substitute(
        title=html.escape(title),
        style=_page_file("report.css"),
        findings="".join(map(section_html, sections)),
        method=method_html(sections, notes),
        explorer=_explorer(rules, columns, by, max_rules) if rules else "",
    )
    with replacing(path) as file:
        file.write(page.encode())


def _explorer(
    rules: AssociationRules, columns: list[Quantity], by: Quantity, max_rules: int
) -> str:
    kept = rules.top(max_rules, by)
    data, noun = _data(kept, columns, by), sentences.row_noun(rules[0])
    if all(test and test.direction == "negative" for test in rules_by_test(rules.tests)):
        data["smallerIsBetter"] += [name for name in columns if neutral_value(name) is not None]
    data["words"] = {"share": sentences.SHARE, "row": noun, "adverb": rules[0].kind.adverb}
    data["meanings"] = {name: meaning(name, noun) for name in data["columns"]}
    cut = f"{extent(len(kept), len(rules), by)}. Search, filters and the download reach only these."
    return Template(_page_file("explorer.html")).substitute(
        extent=f"<p>{html.escape(cut)}</p>" if len(kept) < len(rules) else "",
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

    sides = [(places(rule.left_labels), places(rule.right_items)) for rule in rules]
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
        "smallerIsBetter": [name for name in columns if is_p_value(name)],
        "neutral": {name: neutral_value(name) for name in columns},
        "by": by,
        "scales": {"leastP": LEAST_P, "wideRatio": WIDE_RATIO},
        "colours": {"shades": SHADES, "below": BELOW, "infinite": INFINITE, "undefined": UNDEFINED},
    }
