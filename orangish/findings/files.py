"""Findings as exports, and as the Parquet file that loads again."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.wording import rule_text
from orangish.common.writing import replacing
from orangish.errors import FormatError
from orangish.findings.section import Section
from orangish.rules import AssociationRules
from orangish.rules.measures import MEASURES
from orangish.rules.storage.export import write_excel
from orangish.rules.storage.parquet import load_parquet, save_parquet

Sections = Mapping[str, Section]

_OF_TEST = ("level", "change", "group")
_WORDS = ("sentence", "advice", "caution")


def export_columns(sections: Sections) -> dict[str, NDArray[Any]]:
    """A line for each rule or bundle. That of a finding's lead has its words."""
    rules = sum((section.records for section in sections.values()), AssociationRules())
    lines = [
        (
            name,
            number,
            *(
                "" if (own := getattr(rule.test, each, None)) is None else str(own)
                for each in _OF_TEST
            ),
            *("" if place else getattr(finding, each) for each in _WORDS),
        )
        for name, section in sections.items()
        for number, finding in enumerate(section, 1)
        for place, rule in enumerate(finding.records)
    ]
    names = ["section", "finding", *_OF_TEST, *_WORDS]
    own = dict(zip(names, np.array(lines, object).reshape(-1, len(names)).T, strict=True))
    numbers = rules.numbers()
    for name in numbers.keys() & MEASURES.keys() - {"support"}:  # a bundle has no sides
        numbers[name] = np.where(own["section"] == "bundles", np.nan, numbers[name])
    return rules.side_texts() | numbers | own | {"finding": own["finding"].astype(np.int64)}


def save_workbook(sections: Sections, notes: list[str], path: Path) -> None:
    sheets = {name: export_columns({name: each}) for name, each in sections.items()}
    write_excel({**sheets, "notes": {"note": np.array(notes, object)}}, path)


def save_json(described: dict[str, Any], sections: Sections, path: Path) -> None:
    whole = described | {name: _as_json(each) for name, each in sections.items()}
    with replacing(path) as file:
        file.write(json.dumps(whole, indent=1, ensure_ascii=False, default=str).encode())


def _as_json(section: Section) -> dict[str, Any]:
    findings = [
        {
            "items": finding.items,
            **{name: getattr(finding, name) for name in (*_OF_TEST, *_WORDS)},
            **{name: value for name, value in finding.figures.items() if np.isfinite(value)},
            "rules": [rule_text(rule.left_events, rule.right_items) for rule in finding.rules],
        }
        for finding in section
    ]
    return {"reason": section.reason, "notes": section.notes, "findings": findings}


def save_whole(described: dict[str, Any], sections: Sections, path: Path) -> None:
    own = {name: {"sizes": each.sizes, "reason": each.reason} for name, each in sections.items()}
    extra = export_columns(sections)
    del extra["left"], extra["right"]  # the file has those as lists
    lists = [(each.records.arrays, each.records.remarks) for each in sections.values()]
    save_parquet(lists, path, extra, described | {"sections": own})


def load_whole(path: Path) -> tuple[dict[str, Any], Sections]:
    lists, described, _ = load_parquet(path)
    if described is None:
        raise FormatError(f"{path} holds rules, not findings. Read it with AssociationRules.load.")
    sections = {
        name: Section(AssociationRules.from_arrays(*rules), own["sizes"], own["reason"])
        for (name, own), rules in zip(described["sections"].items(), lists, strict=True)
    }
    return described, sections
