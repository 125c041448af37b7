"""Findings, and an explorer of rules, as one page that needs no network."""

from __future__ import annotations

import base64
import html
import json
import math
from collections.abc import Hashable, Sequence
from importlib import resources
from itertools import accumulate
from pathlib import Path
from string import Template
from typing import Any

import attrs

from orangish.common.palette import BELOW, INFINITE, LEAST_P, SHADES, UNDEFINED, WIDE_RATIO
from orangish.common.short_names import short_names
from orangish.common.wording import extent, shown
from orangish.common.writing import replacing
from orangish.extras import require
from orangish.findings import sentences
from orangish.findings.products import Products
from orangish.findings.report_text import (
    LONGEST_LABEL,
    meaning,
    method_html,
    opening_html,
    section_html,
)
from orangish.findings.section import Section
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.arrays import COUNTS
from orangish.rules.names import Quantity
from orangish.rules.ranking import as_names, is_p_value, neutral_value, quantity_named
from orangish.rules.tested import rules_by_test

MOST_RULES = 50_000
_AXES: tuple[Quantity, ...] = ("support", "confidence")
_PLAIN: tuple[Quantity, ...] = ("leverage", "conviction")
_SCRIPTS = ("rules.js", "filters.js", "chart.js", "table.js", "report.js")


@attrs.frozen
class Contents:
    title: str
    scope: str
    sections: Sequence[Section]
    notes: Sequence[str]
    rules: AssociationRules  # for the explorer
    products: Products | None = None


def write_report(
    contents: Contents,
    path: Path,
    by: Quantity | None = None,
    measures: Sequence[Quantity] | None = None,
    max_rules: int = MOST_RULES,
) -> None:
    rules, products, sections = contents.rules, contents.products, contents.sections
    by = quantity_named(by or rules.usual_order)
    if measures is None:
        known = [name for name in rules.statistics if name != "expected"]
        measures = ["lift", *(_PLAIN if None in rules_by_test(rules.tests) else []), *known]
    columns = list(dict.fromkeys([*_AXES, by, *map(quantity_named, as_names(measures))]))
    changed = [rule for each in sections for rule in each.records if rule.test and rule.test.change]
    has_products = bool(products and products.counts and products.links)
    page = Template(_page_file("report.html")).substitute(
        title=html.escape(contents.title),
        style=_page_file("report.css"),
        opening=opening_html(contents.scope, sections),
        products=_product_search(products, changed) if products and has_products else "",
        findings="".join(section_html(each, place, changed) for place, each in enumerate(sections)),
        method=method_html(sections, contents.notes),
        script=_page_file("words.js") + (_page_file("products.js") if has_products else ""),
        explorer=_explorer(rules, columns, by, max_rules, _extent(contents)) if rules else "",
    )
    with replacing(path) as file:
        file.write(page.encode())


def _extent(contents: Contents) -> str:
    """Which rules the explorer has, where those are not simply the user's own."""
    if (products := contents.products) is None:
        return ""
    if contents.rules is not products.links.get("together") or not products.has_every_pair:
        return "These are only the rules behind the first list of findings."
    return (
        "These are the rules behind the first list of findings, and every other link between two "
        f"products that luck does not explain. {products.limit}"
    )


def _product_search(products: Products, changed: Sequence[AssociationRule]) -> str:
    by_sales = sorted(products.counts, key=lambda label: -products.counts[label])
    place_of = {label: place for place, label in enumerate(by_sales)}

    def link(rule: AssociationRule) -> list[float]:
        sides = (
            place_of.setdefault(each, len(place_of)) for each in rule.left_items + rule.right_items
        )
        count = rule.n_visits if sentences.kind_of(rule) == "substitutes" else rule.n_applies_both
        numbers = count, rule.adjusted_lift, rule.expected
        return [*sides, *(round(each, 2) if math.isfinite(each) else 0 for each in numbers)]

    links = {
        name: [link(rule) for rule in rules.top(len(rules)) if rule.n_left == rule.n_right == 1]
        for name, rules in products.links.items()
    }
    data = {
        "names": list(map(shown, place_of)),
        "counts": [products.counts[label] for label in by_sales],
        "links": links,
        "changes": [
            [
                *(place_of.get(each, -1) for each in rule.left_items + rule.right_items),
                sentences.sentence(rule, shown),
            ]
            for rule in changed
        ],
        "isNegative": _are_negative(products.links.get("together", AssociationRules())),
    }
    return Template(_page_file("products.html")).substitute(
        limit=products.limit and f"<p>{products.limit}</p>", data=_as_json(data)
    )


def _are_negative(rules: AssociationRules) -> bool:
    return {test and test.direction for test in rules_by_test(rules.tests)} == {"negative"}


def _as_json(data: Any) -> str:
    """With no "<" in it, no label can end the element that holds the data."""
    return json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")


def _explorer(
    rules: AssociationRules, columns: list[Quantity], by: Quantity, max_rules: int, which: str
) -> str:
    kept, first = rules.top(max_rules, by), rules[0]
    data, noun = _data(kept, columns, by), sentences.row_noun(first)
    if _are_negative(rules):
        data["smallerIsBetter"] += [name for name in columns if neutral_value(name) is not None]
    data["words"] = {
        "share": sentences.SHARE,
        "row": noun,
        "adverb": first.kind.adverb,
        "deadline": first.kind.deadline(first.vocabulary),
    }
    data["meanings"] = {name: meaning(name, noun) for name in data["columns"]}
    if len(kept) < len(rules):
        which += (
            f" {extent(len(kept), len(rules), by)}. Search, filters and the download reach "
            "only these."
        )
    return Template(_page_file("explorer.html")).substitute(
        extent=which and f"<p>{html.escape(which.strip())}</p>",
        data=_as_json(data),
        plotly=require("plotly.offline", "Writing a report").get_plotlyjs(),
        script="\n".join(map(_page_file, _SCRIPTS)),
    )


def _page_file(name: str) -> str:
    return (resources.files(__package__) / "page" / name).read_text("utf-8")


def _data(rules: AssociationRules, columns: list[Quantity], by: str) -> dict[str, Any]:
    place_of: dict[Hashable, int] = {}

    def places(side: tuple[Hashable, ...]) -> list[int]:
        return [place_of.setdefault(label, len(place_of)) for label in side]

    sides = [(places(rule.left_items), places(rule.right_items)) for rule in rules]
    labels, names = list(map(shown, place_of)), short_names(place_of, LONGEST_LABEL).values()
    return {
        "labels": labels,
        "shortLabels": {place: name for place, name in enumerate(names) if name != labels[place]},
        "left": [left for left, _ in sides],
        # For rules whose left side has several steps, the places at which a later one starts.
        "steps": {
            place: list(accumulate(map(len, rule.left_events[:-1])))
            for place, rule in enumerate(rules)
            if len(rule.left_events) > 1
        },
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
