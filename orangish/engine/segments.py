"""Bitsets in which each group of rows has whole words of its own, so that it is counted alone."""

import numpy as np

from orangish.engine.lists import Counts, offsets_of


def lay_out_segments(group_sizes: Counts) -> tuple[Counts, Counts]:
    """Each group's first word and then the end; and the bit of each row, sorted by group."""
    starts = offsets_of((group_sizes + 63) // 64)
    padding = (64 * starts - offsets_of(group_sizes))[:-1]
    return starts, np.arange(group_sizes.sum()) + padding.repeat(group_sizes)
