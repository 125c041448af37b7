"""What the two ordered lists share: the first rule that matches decides."""

from __future__ import annotations

import numpy as np

from orangish.classification.base import Probabilities, RuleClassifier, share_text
from orangish.engine.lists import Counts, ItemLists, offsets_of


class OrderedRules(RuleClassifier):
    """A subclass sets these two, which have a line for each rule and then one for the default."""

    _counts: Counts  # the training rows that stop at the line, by class
    _chances: Probabilities

    def _deciding(self, matched: ItemLists) -> ItemLists:
        decided = matched.sizes > 0
        return ItemLists(offsets_of(decided), matched.items[matched.offsets[:-1][decided]])

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        lines = np.full(len(deciding), -1)
        lines[deciding.sizes > 0] = deciding.items
        return self._chances.take(lines, axis=0)

    def _lines(self, lefts: list[str], verdicts: list[str]) -> list[str]:
        starts = [f"{'else ' if place else ''}if {left} then" for place, left in enumerate(lefts)]
        starts.append("else" if lefts else "always")
        lines = zip(starts, self._chances.argmax(axis=1), self._counts, strict=True)
        return [
            f"{start} {verdicts[label]}  ({share_text(counts, label)})"
            for start, label, counts in lines
        ]
