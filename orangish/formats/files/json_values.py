"""JSON, whole or with one value a line: arrays of items, or records."""

import json
from itertools import chain
from typing import Any

import attrs

from orangish.errors import FormatError, InvalidType
from orangish.formats import limits
from orangish.formats.files.scanner import clean
from orangish.formats.files.text import File
from orangish.formats.names import column_for
from orangish.formats.parsed import Baskets
from orangish.formats.python_lists import encode_lists
from orangish.formats.sheet import Sheet, ValuesSheet


def read_json(file: File) -> Baskets | Sheet:
    content = _parsed(file)
    while isinstance(content, dict) and len(content) == 1 and _holds_rows(*content.values()):
        (content,) = content.values()  # as in {"orders": [...]}
    if isinstance(content, dict):
        return _of_object(content, file.name)
    if not isinstance(content, list) or not content:
        raise FormatError(f"{file.name} is empty, or holds no array of baskets or of records.")
    if not all(isinstance(row, dict) for row in content):
        return _baskets(content, file.name)
    names = dict.fromkeys(chain.from_iterable(content))
    limits.check_cells(file.name, len(content), len(names))
    return ValuesSheet({name: [row.get(name) for row in content] for name in names}, file.name)


def _parsed(file: File) -> Any:
    text, first_line = file.text(), 1
    try:
        if file.suffix == ".json":
            return _cleaned(json.loads(text))
        values = []
        for first_line, line in enumerate(text.split("\n"), 1):  # noqa: B007
            if line.strip():
                values.append(json.loads(line))
        return _cleaned(values)
    except json.JSONDecodeError as error:
        advice = (
            " For one value a line, use the suffix .jsonl." if error.msg == "Extra data" else ""
        )
        place = f"{file.name}, line {first_line + error.lineno - 1}"
        raise FormatError(f"{place} is not JSON ({error.msg}).{advice}") from None
    except (RecursionError, ValueError) as error:
        raise FormatError(f"{file.name} cannot be read as JSON ({error!s:.100}).") from None


def _cleaned(value: Any) -> Any:
    """With its texts trimmed and composed, as the labels of any other file are."""
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if isinstance(value, dict):
        return {key: _cleaned(each) for key, each in value.items()}
    return clean(value) if isinstance(value, str) else value


def _holds_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list | dict)


def _of_object(content: dict[Any, Any], source: str) -> Baskets | Sheet:
    """An object holds a basket under each key, or else a frame's columns as pandas saves them."""
    values = list(content.values())
    if values and all(
        isinstance(value, dict) and value.keys() == values[0].keys() for value in values
    ):
        return ValuesSheet(
            {name: [cells[row] for row in values[0]] for name, cells in content.items()}, source
        )
    are_columns = all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    if are_columns and column_for("item", list(content)) is not None:
        return ValuesSheet(content, source)
    return attrs.evolve(_baskets(values, source), keys=list(content))


def _baskets(rows: list[Any], source: str) -> Baskets:
    try:
        return Baskets(*encode_lists(rows))
    except InvalidType as error:
        raise FormatError(f"{source}: {error}") from None
