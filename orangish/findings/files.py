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
from orangish.rules.storage.export import write_excel
from orangish.rules.storage.parquet import load_parquet, save_parquet

Sections = Mapping[str, Section]


def export_columns(sections: Sections) -> dict[str, NDArray[Any]]:
    """A line for each rule. That of a finding's lead has its sentence."""
    rules = sum((section.rules for section in sections.values()), AssociationRules())
    lines = [
        (name, number, finding.level or "", "" if place else finding.sentence)
        for name, section in sections.items()
        for number, finding in enumerate(section, 1)
        for place in range(len(finding.rules))
    ]
    names, numbers, levels, texts = np.array(lines, object).reshape(-1, 4).T
    own = {
        "section": names,
        "finding": numbers.astype(np.int64),
        "level": levels,
        "sentence": texts,
    }
    return rules.side_texts() | rules.numbers() | own


def save_workbook(sections: Sections, notes: list[str], path: Path) -> None:
    sheets = {name: export_columns({name: each}) for name, each in sections.items()}
    write_excel({**sheets, "notes": {"note": np.array(notes, object)}}, path)


def save_json(title: str, notes: list[str], sections: Sections, path: Path) -> None:
    whole = {"title": title, "notes": notes} | {
        name: _as_json(each) for name, each in sections.items()
    }
    with replacing(path) as file:
        file.write(json.dumps(whole, indent=1, ensure_ascii=False, default=str).encode())


def _as_json(section: Section) -> dict[str, Any]:
    findings = [
        {
            "items": finding.items,
            "level": finding.level,
            "sentence": finding.sentence,
            **{name: value for name, value in finding.figures.items() if np.isfinite(value)},
            "rules": [rule_text(rule.left_events, rule.right_items) for rule in finding.rules],
        }
        for finding in section
    ]
    return {"reason": section.reason, "notes": section.notes, "findings": findings}


def save_whole(title: str, notes: list[str], sections: Sections, path: Path) -> None:
    own = {name: {"sizes": each.sizes, "reason": each.reason} for name, each in sections.items()}
    extra = export_columns(sections)
    del extra["left"], extra["right"]  # the file has those as lists
    lists = [(each.rules.arrays, each.rules.remarks) for each in sections.values()]
    save_parquet(lists, path, extra, {"title": title, "notes": notes, "sections": own})


def load_whole(path: Path) -> tuple[str, list[str], Sections]:
    lists, described = load_parquet(path)
    if described is None:
        raise FormatError(f"{path} holds rules, not findings. Read it with AssociationRules.load.")
    sections = {
        name: Section(AssociationRules.from_arrays(*rules), own["sizes"], own["reason"])
        for (name, own), rules in zip(described["sections"].items(), lists, strict=True)
    }
    return described["title"], described["notes"], sections
