"""Which character separates the cells of a text."""

import re

from orangish.formats.files.text import File

_QUOTED_CELL = re.compile(r'"(?<![^\t;,\r\n ]")[^"]*(?:""[^"]*)*"')
_SAMPLE_CHARACTERS = 1 << 16
_SAMPLE_LINES = 300


def separator_of(file: File) -> str:
    head = file.head  # whose first line may name it
    return file.sep or guess_separator(head)


def guess_separator(text: str) -> str:
    sample = _QUOTED_CELL.sub("q", text[:_SAMPLE_CHARACTERS]).replace("\r", "\n")
    lines = [line for line in sample.split("\n") if line.strip()]
    if len(text) > _SAMPLE_CHARACTERS and len(lines) > 1:
        lines.pop()  # it may be cut short
    del lines[_SAMPLE_LINES:]
    return next((sep for rule in RULES if (sep := rule(lines))), ",")


def spaces_between_codes(lines: list[str]) -> str | None:
    """Lines of nothing but digits and spaces are lists of codes, as no one item looks like that."""
    codes = [line.strip() for line in lines if re.fullmatch(r"[\d ]+", line)]
    return " " if 2 * len(codes) > len(lines) and any(" " in line for line in codes) else None


def run_of_marks(lines: list[str]) -> str | None:
    """`::`, `||` and the like are in no name, so the same number in every line makes columns."""
    found = re.search(r"[:|~^]{2,}", lines[0]) if len(lines) > 1 else None
    counts = [line.count(found[0]) for line in lines] if found else []
    # A few lines may have more, in quotes.
    if found is None or min(counts) < counts[0] or counts.count(counts[0]) < 0.8 * len(counts):
        return None
    # Between bars, two in a row are an empty cell.
    return None if "|" in lines[0].replace(found[0], "") and "|" in found[0] else found[0]


def bars_in_every_line(lines: list[str]) -> str | None:
    """Items seldom hold a bar, so the same number in every line makes columns."""
    counts = {line.count("|") for line in lines}
    others = sum(any(sep in line for sep in "\t;,") for line in lines)
    return "|" if len(counts) == 1 and counts != {0} and others < len(lines) else None


def in_most_lines(lines: list[str]) -> str | None:
    """Tab, semicolon or comma. The earlier wins a tie, as it is the less likely to be in a cell."""
    counts = {sep: sum(sep in line for line in lines) for sep in "\t;,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


RULES = (spaces_between_codes, run_of_marks, bars_in_every_line, in_most_lines)
