"""Which lines of a text are its header, and which are titles, units, repeats or totals."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np

from orangish.common.flags import are_flags
from orangish.common.wording import shortened
from orangish.formats.columns import loose
from orangish.formats.files.blocks import Block
from orangish.formats.files.page import Omissions, Page
from orangish.formats.files.scanner import count_lines
from orangish.formats.guessing.sample import Sample, are_numbers
from orangish.formats.names import names_a_list, stem_of
from orangish.formats.numbers import NO_NUMBER, is_number, parse_numbers
from orangish.formats.sheet import Rows

_MOST_TITLE_LINES = 30
_MOST_CLOSING_LINES = 3
_TAIL_BYTES = 1 << 18
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt)\b:?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].+[)\]]|[A-Z]{3}|[-%$€£¥]|°[CF]|[kmc]?[gml]|years?|days?|pcs|units?")


def header_row(page: Page, wanted: Iterable[Hashable] = ()) -> int:
    """The one of `page.rows` that would name the columns. Those above it are titles."""
    rows = page.rows
    names = {loose(name) for name in wanted if isinstance(name, str)}
    for row, cells in enumerate(rows[: _MOST_TITLE_LINES + 1] if names else ()):
        if names <= set(map(loose, cells)):
            return row
    header = 0
    for row in range(1, min(len(rows) - 1, _MOST_TITLE_LINES + 1)):
        if set(rows[row - 1]) <= set(chain([""], *rows[row + 1 : row + 100])):
            break  # a line of nothing but values is no title
        sample = Sample(rows[row], rows[row + 1 :])
        is_set_off = not header and page.lines[row] > page.lines[row - 1] + 1
        is_likely = wider_than_titles(rows[:row], sample) or (
            is_set_off and unlike_its_rows(sample)
        )
        if is_likely and _could_name(sample):
            header = row
    return header


def wider_than_titles(above: Rows, sample: Sample) -> bool:
    """A title fills fewer cells than the header and the rows do. A merged cell counts once."""
    widest = max(len(set(row) - {""}) + (not row[0]) for row in above)
    n_wider = sum(len(row) > widest for row in sample.rows)
    n_names = len(set(sample.names) - {""}) + (not sample.names[0])
    return (
        n_names > widest
        and n_wider >= len(sample.rows) / 10
        and not _spans(above[-1], sample.names)
    )


def unlike_its_rows(sample: Sample) -> bool:
    """After a blank line, a header shows by naming items, or by a word above numbers."""
    return any(
        names_a_list(stem_of(name) or name)
        or (are_numbers(column) and name not in NO_NUMBER and not is_number(name))
        for name, column in sample.with_columns()
    ) or all(0 < 2 * len(set(column)) <= len(column) for _, column in sample.with_columns())


def _could_name(sample: Sample) -> bool:
    """Whether no name is a value too. Numbers are names only above a grid of flags."""
    return all(
        are_flags(column)
        or not (is_number(name) or name in column or sample.places.get(name, {0}) != {0})
        for name, column in sample.with_columns()
    )


def has_two_header_lines(sample: Sample) -> bool:
    """A survey leaves gaps after a question, and names each answer to tick in the line below."""
    are_questions = set(filter(None, sample.names)).isdisjoint(chain(*sample.rows[1:]))
    return bool(sample.rows) and are_questions and _spans(sample.names, sample.rows[0])


def _spans(questions: list[str], answers: list[str]) -> bool:
    """Whether the second line names the columns that the first leaves open, and no respondent."""
    padded = questions + [""] * (len(answers) - len(questions))
    gaps = [i for i in range(1, len(padded)) if padded[i] in ("", padded[i - 1])]
    return (
        len(set(questions) - {""}) > 1
        and answers[0] in ("", questions[0])
        and bool(gaps)
        and all(i < len(answers) and answers[i] and not is_number(answers[i]) for i in gaps)
    )


def omissions_below(page: Page, header: int, n_header: int) -> tuple[Omissions, list[str]]:
    """How to leave out the lines below the header that are no rows, with any note on units."""
    sample = Sample(page.rows[header], page.rows[header + n_header :])
    if len(sample.names) < 2 or not sample.rows:
        return Omissions(), []
    lines = page.lines[header + n_header :]
    has_units = gives_units(Sample(sample.rows[0], sample.rows[1:]))
    may_repeat = header_may_repeat(sample)
    rows = {
        line: row
        for line, row in list(zip(lines, sample.rows, strict=True))[has_units:]
        if not (may_repeat and row == sample.names)
    }

    def closing(block: Block) -> dict[int, str]:
        dropped = {}
        for line, cells, is_set_off in _closing_lines(block, page.sep, lines[0]):
            others = Sample(sample.names, [row for own, row in rows.items() if own < line])
            if not (is_total(cells, others) or is_remark(cells, is_set_off, others)):
                break
            dropped[line] = f"Skipped the closing line {shortened(page.sep.join(cells), 60)!r}."
        return dropped

    notes = [f"Skipped line {lines[0]}, which gives units."] if has_units else []
    header_line = page.lines[header] if may_repeat else 0
    return Omissions(lines[:has_units], n_header, header_line, closing), notes


def header_may_repeat(sample: Sample) -> bool:
    """Joining files leaves their headers among the rows. A name that is also a value may be one."""
    names = set(sample.names) - {""}
    return all(names.isdisjoint(row) for row in sample.rows if row != sample.names)


def gives_units(sample: Sample) -> bool:
    """A line of units has words such as `kg` or `(EUR)`, and only above columns of numbers."""
    pairs = sample.with_columns()
    are_known = all(_UNIT.fullmatch(cell) for cell, _ in pairs)
    leaves_gaps = len(pairs) < min(max(map(len, sample.rows), default=0), 50)
    return (
        len(sample.rows) > 1
        and (are_known or leaves_gaps)
        and all(
            not is_number(cell)
            and ((cell not in column and cell not in NO_NUMBER) or (are_known and cell == "-"))
            and are_numbers(column)
            for cell, column in pairs
        )
    )


def is_total(cells: list[str], sample: Sample) -> bool:
    """A line of totals leaves gaps or holds sums. Otherwise `Total` is a name, as of a shop."""
    label, *numbers = [(index, cell) for index, cell in enumerate(cells) if cell]
    if not _TOTAL.fullmatch(label[1]) or label[1] in sample.places:
        return False
    if not are_numbers(cell for _, cell in numbers):
        return False
    if len(numbers) + 1 < len(sample.names):
        return True
    # The sample may be only the first of the rows that were added up.
    sums = [np.nansum(parse_numbers(sample.column(index)).values) for index, _ in numbers]
    totals = parse_numbers([cell for _, cell in numbers]).values
    return not (totals < np.array(sums) * 0.99).any()


def is_remark(cells: list[str], is_set_off: bool, sample: Sample) -> bool:
    """A closing remark is a sentence in a short line, after a blank line or a `#`."""
    first, *others = filter(None, cells)
    n_fuller = sum(len(row) > len(set(others) - {first}) + 1 for row in sample.rows)
    is_sentence = " " in first and first not in sample.places
    return (
        is_sentence
        and (is_set_off or first.startswith("#"))
        and len(set(others) - {first}) < 2
        and n_fuller >= len(sample.rows) / 2
    )


def _closing_lines(
    block: Block, sep: str, first_line: int
) -> Iterator[tuple[int, list[str], bool]]:
    """The last lines, from the end: each one's number and cells, and if a blank line is above."""
    tail = block.text[-_TAIL_BYTES:]
    lines, top = tail.splitlines(), block.line + block.n_lines - count_lines(tail)
    filled = (place for place in reversed(range(len(lines))) if lines[place].strip(b"\t;, \x1a"))
    for place, above in islice(pairwise(filled), _MOST_CLOSING_LINES):
        text = lines[place].decode(errors="replace")
        cells = [cell.strip(' "') for cell in text.split(sep)]
        if text.count('"') % 2 or not any(cells) or top + place <= first_line:
            return
        yield top + place, cells, place > above + 1
