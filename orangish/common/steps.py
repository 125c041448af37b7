"""The labels on the left of a sequential rule, which also say when their items occur."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby

import attrs


@attrs.frozen
class Earlier:
    """An item that comes so many events before a rule's right side."""

    label: Hashable
    steps: int

    def __str__(self) -> str:
        return f"{self.label}" if self.steps == 1 else f"{self.label} ({self.steps} steps before)"


def plain_label(label: Hashable) -> Hashable:
    return label.label if isinstance(label, Earlier) else label


def has_steps(side: Sequence[object]) -> bool:
    """Whether this is the left side of a sequential rule."""
    return bool(side) and type(side[0]) is Earlier


def as_events(side: Iterable[Hashable]) -> tuple[tuple[Hashable, ...], ...]:
    """A side's plain labels, event by event. The side of an ordinary rule is one event."""
    runs = groupby(side, lambda label: label.steps if isinstance(label, Earlier) else 0)
    return tuple(tuple(map(plain_label, run)) for _, run in runs)
