"""What the two ordered lists share: the first rule that matches decides."""

from __future__ import annotations

import numpy as np

from orangish.classification import sql
from orangish.classification.classifier import RuleClassifier, share_text
from orangish.classification.training import Probabilities
from orangish.common.wording import percent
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
    saved = ("_counts", "_chances")

    def _deciding(self, matched: ItemLists) -> ItemLists:
        lines = deciding_lines(matched)
        return ItemLists(offsets_of(lines != _DEFAULT), lines[lines != _DEFAULT])

    def _probabilities(self, deciding: ItemLists) -> Probabilities:
        return self._chances.take(deciding_lines(deciding), axis=0)

    def _lines(self, lefts: list[str]) -> list[str]:
        starts = [f"{'else ' if place else ''}if {left} then" for place, left in enumerate(lefts)]
        starts.append("else" if lefts else "always")
        labels, rare = self._chances.argmax(axis=1), int(self._fitted.sizes.argmin())
        # A class that no line predicts would otherwise not show at all.
        is_hidden = bool((self._fitted.labels == rare).any() and rare not in labels)
        name = self._fitted.class_var.values[rare]
        hints = [f"; {name} {percent(each)}" * is_hidden for each in self._chances[:, rare]]
        return [
            f"{start} {self._verdicts[label]}  ({share_text(counts, label)}{hint})"
            for start, label, counts, hint in zip(starts, labels, self._counts, hints, strict=True)
        ]

    def _sql(self, sides: list[str]) -> sql.Columns:
        names = [f"probability of {value}" for value in self._fitted.class_var.values]
        values = {
            "prediction": self.classes_[self._chances.argmax(axis=1)],
            "deciding line": np.arange(len(sides) + 1) + 1,
            **dict(zip(names, self._chances.T, strict=True)),
        }
        return {
            name: sql.case(zip(sides, own, strict=False), own[-1]) for name, own in values.items()
        }
