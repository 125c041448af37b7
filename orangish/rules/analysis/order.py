"""The sign test of order: a pattern against its reverse."""

from __future__ import annotations

import numpy as np

from orangish.engine.lists import Counts, ItemLists
from orangish.engine.running import Runner
from orangish.engine.sequences.matching import median_waits
from orangish.engine.sequences.timeline import Timeline
from orangish.rules.measures import Floats


def sign_test(forward: Counts, backward: Counts) -> Floats:
    """The chance of at least `forward` heads in so many throws of a fair coin, with `backward`."""
    from scipy.special import bdtrc

    return np.where(forward > 0, bdtrc(forward - 1, forward + backward, 0.5), 1.0)


def sign_statistics(counts: Counts, forward: Counts, backward: Counts) -> dict[str, Floats]:
    """If order played no part, a pattern and its reverse would each expect their mean count."""
    excess = (forward - backward) / 2
    with np.errstate(all="ignore"):
        lift = counts / (counts - excess)
    p_value = sign_test(forward, backward)
    return {
        "expected": counts - excess,
        "excess": excess,
        "adjusted_lift": lift,
        "p_value": p_value,
    }


def waits(timeline: Timeline, patterns: ItemLists, runner: Runner) -> Floats:
    """The median time of each pattern's last step: in days, the times' own unit, or events."""
    times = timeline.times
    if times is None:
        times = np.arange(len(timeline.events), dtype=float)
    elif times.dtype.kind == "M":
        times = (times - times[:1]) / np.timedelta64(1, "D")
    return median_waits(timeline, patterns, times, runner)
