"""Text files with one sequence a line: SPMF's format, or plainly a label for each event."""

import re

import attrs
import numpy as np

from orangish.common.fields import EMPTY, Field, spread
from orangish.errors import FormatError
from orangish.formats.cells import Grid, baskets_of, kept_offsets
from orangish.formats.files.basket import (
    has_spmf_sequences,
    spmf_names,
    title_doubts,
    with_spmf_names,
    without_spmf_comments,
)
from orangish.formats.files.page import Page
from orangish.formats.files.text import File
from orangish.formats.guessing.separator import separator_of
from orangish.formats.parsed import Events

_SPMF_TIME = re.compile(r"<(\d+(?:\.\d+)?)>")
_END_OF_EVENT, _END_OF_SEQUENCE = "-1", "-2"


def read_sequences(file: File) -> Events:
    text = file.text()
    if has_spmf_sequences(text):
        grid = _scanned(file, without_spmf_comments(text).replace("\t", " "), " ")
        return attrs.evolve(_spmf_events(grid, spmf_names(text), file.name), notes=file.notes)
    sep = separator_of(file)
    grid = _scanned(file, text, sep if file.sep or sep in text else " ")
    cells, is_label = Field(grid.codes, grid.values).compact(), grid.codes != EMPTY
    return Events(
        kept_offsets(grid.offsets, is_label),
        np.arange(is_label.sum() + 1),
        cells.codes[is_label],
        cells.values,
        notes=[*file.notes, *title_doubts(baskets_of(grid.offsets, cells), grid)],
    )


def _scanned(file: File, text: str, sep: str) -> Grid:
    grid = Page.of_text(text, file, sep, quoted=sep != " ").grid()
    if not len(grid):
        raise FormatError(f"{file.name} is empty: it holds no sequence.")
    return grid


def _spmf_events(grid: Grid, names: dict[str, str], name: str) -> Events:
    """An event may open with its time, as in `<3> 1 2 -1`."""
    texts = list(map(str, grid.values))
    stamps = [_SPMF_TIME.fullmatch(text) for text in texts]

    def where(wanted: str) -> np.ndarray:
        return spread(np.array([text == wanted for text in texts], bool), grid.codes, False)

    last_cells = grid.offsets[:-1] + grid.widths - 1
    ends_event, ends_sequence = where(_END_OF_EVENT), where(_END_OF_SEQUENCE)
    n_ends = np.diff(kept_offsets(grid.offsets, ends_sequence))
    if (is_wrong := ~ends_sequence[last_cells] | (n_ends != 1)).any():
        raise FormatError(
            f"{name}, line {grid.lines[is_wrong.argmax()]} is not one sequence that ends in -2, as "
            "the lines of an SPMF file are."
        )
    times = spread(np.array([float(s[1]) if s else np.nan for s in stamps]), grid.codes, np.nan)
    has_time = ~np.isnan(times)
    is_item = (grid.codes != EMPTY) & ~ends_event & ~ends_sequence & ~has_time
    ends = np.flatnonzero(ends_event | ends_sequence) + 1
    offsets = kept_offsets(np.append(0, ends), is_item)
    is_event = (np.diff(offsets) > 0) | ends_event[ends - 1]  # -2 after -1 ends no event
    if has_time.any() and has_time.sum() != is_event.sum():
        raise FormatError(f"In {name}, some events have a time such as <3> and others have none.")
    items = with_spmf_names(Field(grid.codes[is_item], texts).compact(), names)
    return Events(
        np.searchsorted(ends[is_event], grid.offsets, side="right"),
        np.append(0, offsets[1:][is_event]),
        items.codes,
        items.values,
        times[has_time] if has_time.any() else None,
    )
