"""What the two ordered lists share: the first rule that matches decides."""

from __future__ import annotations

import numpy as np

from orangish.classification.base import Probabilities, RuleClassifier, share_text
from orangish.engine.lists import Counts, ItemLists, offsets_of

_DEFAULT = -1  # the last line


def deciding_lines(matched: ItemLists) -> Counts:
    """For each row, the first of the rules that match it, or else the default."""
    lines, decided = np.full(len(matched), _DEFAULT), matched.sizes > 0
    lines[decided] = matched.items[matched.offsets[:-1][decided]]
    return lines


class OrderedRules(RuleClassifier):
    """A subclass sets these two, which have a line for each rule and then one for the default."""

    _counts: Counts  # the training rows that stop at the line, by class
    _chances: Probabilities

    def _deciding(self, matched: ItemLists) -> ItemLists:
        lines = deciding_lines(matched)
        return ItemLists(offsets_of(lines != _DEFAULT), lines[lines != _DEFAULT])

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        return self._chances.take(deciding_lines(deciding), axis=0)

    def _lines(self, lefts: list[str], verdicts: list[str]) -> list[str]:
        starts = [f"{'else ' if place else ''}if {left} then" for place, left in enumerate(lefts)]
        starts.append("else" if lefts else "always")
        lines = zip(starts, self._chances.argmax(axis=1), self._counts, strict=True)
        return [
            f"{start} {verdicts[label]}  ({share_text(counts, label)})"
            for start, label, counts in lines
        ]
