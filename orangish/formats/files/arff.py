"""Weka's `.arff` files, with dense or sparse rows."""

import re
from collections.abc import Iterator

import numpy as np

from orangish.common.fields import Codes, Field, field_of
from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.columns import check_distinct, coded_column
from orangish.formats.files.scanner import clean
from orangish.formats.files.tab import Declaration, continuous_column
from orangish.formats.files.text import File
from orangish.formats.parsed import Column, Columns

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|[^,%\s]+(?: +[^,%\s]+)*|[,%]")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_NEEDS_TOKENS = re.compile(r"""['"%\t]""")
_SPARSE_ROW = re.compile(r"\{(.*)\}\s*(?:%.*)?")
_SPARSE_CELL = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^,\s][^,]*)\s*(?:,|$)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {
    **dict.fromkeys(["numeric", "real", "integer"], "continuous"),
    **dict.fromkeys(["string", "date"], "string"),
}

_Lines = Iterator[tuple[int, str]]


def read_arff(file: File) -> Columns:
    numbered = enumerate(map(clean, re.split(r"\r\n?|\n", file.text())), 1)
    lines = ((number, line) for number, line in numbered if line and line[0] != "%")
    declarations = _read_header(lines, file.name)
    rows = list(lines)
    limits.check_cells(file.name, len(rows), len(declarations))
    zeros = [_quoted(declared.listed[0]) if declared.listed else "0" for declared in declarations]
    cells = field_of(
        cell for number, line in rows for cell in _row(line, zeros, f"{file.name}, line {number}")
    ).mapped(lambda token: _unquoted(str(token)))
    numbers = np.array([number for number, _ in rows], np.int32)
    by_column = cells.codes.reshape(len(rows), len(declarations)).T
    notes: list[str] = []
    columns = [
        _column(declared, Field(codes, cells.values).compact(), numbers, file.name, notes)
        for declared, codes in zip(declarations, by_column, strict=True)
    ]
    return Columns(len(rows), columns, None, notes)


def _read_header(lines: _Lines, source: str) -> list[Declaration]:
    declarations: list[Declaration] = []
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data" and declarations:
            check_distinct((declared.name for declared in declarations), source)
            return declarations
        if keyword != "@relation":
            declarations.append(_declaration(line, f"{source}, line {number}"))
    raise FormatError(f"{source} is empty or cut short: it needs @attribute lines and then @data.")


def _declaration(line: str, place: str) -> Declaration:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        raise FormatError(
            f"{place}: {line!r:.60} is not an @attribute line. Start a comment with %."
        )
    name, kind = _unquoted(match[1]) or match[1], match[2]
    if values := _SPARSE_ROW.fullmatch(kind):
        tokens = _cells(values[1])
        if "," not in re.sub(_QUOTED, "", values[1]):  # Weka takes spaces for commas too
            tokens = re.findall(rf"{_QUOTED}|\S+", values[1])
        listed = dict.fromkeys(_unquoted(token) or "" for token in tokens if token.strip())
        return Declaration(name, "discrete", "feature", list(listed))
    word = re.split(r"[\s%]", kind.lower())[0]
    if word not in _KINDS:
        raise FormatError(
            f"{place}: the type {kind!r:.60} cannot be read. Use numeric, string, date or a list "
            "of values on one line, such as {yes, no}."
        )
    return Declaration(name, _KINDS[word], "meta" if _KINDS[word] == "string" else "feature")


def _cells(line: str) -> list[str]:
    """The cells between commas or tabs, still in their quotes."""
    if not _NEEDS_TOKENS.search(line):
        return line.split(",")
    cells = [""]
    for token in _TOKEN.findall(line):
        if token == "%":
            break
        if token == ",":
            cells.append("")
        elif cells[-1]:
            cells.append(token)
        else:
            cells[-1] = token
    return cells


def _quoted(value: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"


def _unquoted(token: str) -> str | None:
    token = token.strip()
    if len(token) > 1 and token[0] == token[-1] in "'\"":
        return clean(re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1]))
    return None if token == "?" else token


def _row(line: str, zeros: list[str], place: str) -> list[str]:
    if line[0] == "{":
        return _sparse_row(line, zeros, place)
    cells = _cells(line)
    if len(cells) == 1 < len(zeros):
        cells = re.findall(rf"{_QUOTED}|\S+", line)
    while len(cells) > len(zeros) and not cells[-1].strip():
        cells.pop()
    if len(cells) != len(zeros):
        raise FormatError(
            f"{place} has {len(cells)} cells, but there are {len(zeros)} attributes. "
            "Write ? for an unknown value, quote values with commas, and leave out row weights."
        )
    return cells


def _sparse_row(line: str, zeros: list[str], place: str) -> list[str]:
    """A cell that is left out is zero, or the first of the declared values."""
    cells, position = list(zeros), 0
    braces = _SPARSE_ROW.fullmatch(line)
    body = braces[1].strip() if braces else line
    while position < len(body):
        match = _SPARSE_CELL.match(body, position)
        if not match or int(match[1]) >= len(cells):
            raise FormatError(
                f"{place}: {body[position:]!r:.40} is not a sparse row's cell. Write {{0 a, 3 b}}, "
                f"with positions below {len(cells)} and no row weight."
            )
        cells[int(match[1])], position = match[2], match.end()
    return cells


def _column(
    declared: Declaration, field: Field, lines: Codes, source: str, notes: list[str]
) -> Column:
    if declared.kind == "continuous":
        return continuous_column(declared, field, lines, source, notes, units=False)
    texts = [str(value) for value in field.values]
    if declared.kind == "string":
        return coded_column(declared.name, "string", "meta", field, texts)
    listed = set(declared.listed)
    for code, text in enumerate(texts):
        if text not in listed:
            raise FormatError(
                f"{source}, line {lines[field.first_row(code)]}: {text!r:.60} is not a declared "
                f"value of {declared.name!r}. Correct it, or add it to the @attribute line."
            )
    return coded_column(
        declared.name, "discrete", "feature", field, list(filter(None, declared.listed))
    )
