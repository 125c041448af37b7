"""Files of format versions 1 and 2, as version 3 would hold them."""

from __future__ import annotations

import re
from typing import Any

import attrs
import numpy as np

from orangish.common.fields import EMPTY, Field
from orangish.rules.arrays import RuleArrays
from orangish.rules.tested import SignificanceTest, SizeRule

_OF_TESTS = ("Rules were judged", "Tested the order", "If rows are", "If customers are")
_SIZE_RULES: dict[str, SizeRule] = {
    "allows for the size of rows": "allowed for",
    "With so few items": "few items",
    "Size was not allowed for": "ignored",
}


def header_of_version_3(header: dict[str, Any], n_rules: int) -> dict[str, Any]:
    """Such a file has one list of rules and no tests. Version 1 has no statistics either."""
    only = {"statistics": [], **header, "n_rules": n_rules, "tests": []}
    return {"lists": [only], "findings": None}


def with_test_of_notes(arrays: RuleArrays, notes: list[str]) -> tuple[RuleArrays, list[str]]:
    """These versions told of a test only in their notes. Version 2 gave tested rules a p-value.

    The record that is made from the notes must write them again to the letter. If it does not, it
    just holds them, so that they stay with the rules that they are about.
    """
    is_tested = ~np.isnan(arrays.statistics.get("p_value", np.zeros(len(arrays))))
    text, signs = " ".join(notes[:3]), set(np.sign(arrays.measure("excess")[is_tested]))
    n_searches = sum(note.startswith(_OF_TESTS) for note in notes)

    def number(pattern: str, usual: float) -> float:
        found = re.search(pattern.replace("#", r"(\d[\d,]*(?:\.\d+)?(?:e-\d+)?)"), text)
        return float(found[1].replace(",", "")) if found else usual

    test = SignificanceTest(
        kind="sign" if text.startswith("Tested the order") else "together",
        direction="negative" if signs == {-1} else "positive",
        alpha=number("by luck is at most #", 0.05),
        size=next((rule for words, rule in _SIZE_RULES.items() if words in text), "fixed"),
        within=re.findall(r" '(.*?)'(?=[ ,.])", notes[0]) if notes else (),
        by_customer="one vote for each customer" in text,
        caveat="bins saw class" if "cut by looking at the class" in text else None,
        max_left=int(number("with up to # item", 1)),
        n_tests=int(number("order of # possible", 0)),
        n_heavy=int(number("The rows of # customer", 0)),
    )
    own = test.notes()
    if len(signs) != 1 or notes[: len(own)] != own or n_searches > len(own):
        own = [note for note in notes if note.startswith(_OF_TESTS) or "passes by luck" in note]
        test = attrs.evolve(test, direction="positive", within=(), said=own)
    if not own:
        return arrays, notes
    tests = Field(np.where(is_tested, 0, EMPTY).astype(np.int32), [test])
    return attrs.evolve(arrays, tests=tests), [note for note in notes if note not in own]
