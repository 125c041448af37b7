"""Bitsets in which each group of rows has whole words of its own, so that it is counted alone."""

import numpy as np

from orangish.engine.lists import Counts, offsets_of

_SPARE_WORDS = 1 << 21


def lay_out_segments(group_sizes: Counts) -> tuple[Counts, Counts]:
    """Each group's first word and then the end; and the bit of each row, sorted by group."""
    starts = offsets_of((group_sizes + 63) // 64)
    padding = (64 * starts - offsets_of(group_sizes))[:-1]
    return starts, np.arange(group_sizes.sum()) + padding.repeat(group_sizes)


def lines_of_bitsets(counts: Counts, words: int) -> Counts:
    """For each item its line among the bitsets, or -1 if it makes do with a list of its rows.

    The commonest get one: those whose list is no shorter, and as many as fit in `_SPARE_WORDS`.
    """
    n_lines = max(int(np.count_nonzero(counts >= words)), _SPARE_WORDS // max(words, 1))
    commonest = np.argsort(-counts, kind="stable")[: min(n_lines, int(np.count_nonzero(counts)))]
    lines = np.full(len(counts), -1, np.int64)
    lines[commonest] = np.arange(len(commonest))
    return lines
