"""What the readers of attribute-value tables share: value order, unknowns, names and the class."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, Literal, cast

import attrs
import numpy as np

from orangish.common.fields import DONT_CARE, DONT_KNOW, Field, spread
from orangish.common.wording import listed, suggestion
from orangish.errors import FormatError, InvalidType, InvalidValue, option
from orangish.formats.files.scanner import clean
from orangish.formats.parsed import Column, Columns
from orangish.formats.plan import as_columns

Role = Literal["feature", "class", "meta"]

UNKNOWN = {"?": DONT_KNOW, "NA": DONT_KNOW, ".": DONT_KNOW, "~": DONT_CARE, "*": DONT_CARE}
_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
MISSING_WORDS = frozenset(
    [*UNKNOWN, *_SPREADSHEET_ERRORS, "N/A", "n/a", "NaN", "nan", "NULL", "null", "\\N"]
)

# Unlike `NA` or `None`, these are the name of no product.
NULLS = frozenset([*_SPREADSHEET_ERRORS, "NULL", "null", "\\N"])

_UNNAMED = re.compile(r"(unnamed: \d+|__index_level_\d+__|)")
_BASE_VALUES = ("no", "none", "absent", "normal")


class UnreadableColumn(FormatError):
    """A cell does not fit its column's `role`. A role that was only guessed is then given up."""

    role = ""

    @classmethod
    def of(cls, role: str, message: str) -> "UnreadableColumn":
        error = cls(message)
        error.role = role
        return error


def in_orange_order(values: Iterable[str]) -> list[str]:
    """Sorted values, but with the one that means "nothing special" first."""
    ordered = sorted(values)
    lowered = [value.lower() for value in ordered]
    base = next((word for word in _BASE_VALUES if word in lowered), None)
    if base is not None:
        ordered.insert(0, ordered.pop(lowered.index(base)))
    return ordered


def coded_column(
    name: str,
    kind: Literal["discrete", "string"],
    role: Role,
    field: Field,
    values: Sequence[str],
) -> Column:
    """A column of texts with `values` in this order. Any other text is an unknown."""
    position = UNKNOWN | {value: index for index, value in enumerate(values)}
    by_code = np.array([position.get(str(text), DONT_KNOW) for text in field.values], np.int32)
    return Column(name, kind, role, spread(by_code, field.codes, DONT_KNOW), tuple(values))


def loose(name: Hashable) -> str:
    """A column's name without regard to case or outer spaces."""
    return clean(str(name)).casefold()


def is_position(wanted: object) -> bool:
    return isinstance(wanted, Integral) and not isinstance(wanted, bool)


def find_column(names: Sequence[Hashable], wanted: Any, argument: str, source: str) -> int:
    """The position of the column that an option gives by name or, failing that, by position."""
    if not isinstance(wanted, Hashable):
        raise InvalidType(option(argument, wanted) + " is not a column's name. Give the name.")
    found = [i for i, name in enumerate(names) if name == wanted]
    if not found and is_position(wanted) and 0 <= cast(int, wanted) < len(names):
        return int(cast(int, wanted))
    found = found or [i for i, name in enumerate(names) if loose(name) == loose(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InvalidValue(
            option(argument, wanted) + f" could mean any of the columns "
            f"{listed([names[i] for i in found])} of {source}. Spell it exactly, or rename one."
        )
    raise InvalidValue(
        option(argument, wanted) + f" is not a column of {source}.{suggestion(wanted, names)} "
        f"Its columns are {listed(names, 20)}."
    )


def find_columns(names: Sequence[Hashable], role: Any, argument: str, source: str) -> list[int]:
    """`find_column` for an option that may give none, one or several."""
    return [find_column(names, wanted, argument, source) for wanted in as_columns(role)]


def is_unnamed(name: Hashable) -> bool:
    return name is None or bool(_UNNAMED.fullmatch(loose(name)))


def check_distinct(names: Iterable[Hashable], source: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise FormatError(f"{source} has {times} columns named {name!r:.60}. Rename them.")


def with_class(table: Columns, class_var: Hashable, source: str, *, or_last: bool) -> Columns:
    """The table with `class_var` as its class, else the marked column, else perhaps the last."""
    columns = list(table.columns)
    marked = [i for i, column in enumerate(columns) if column.role == "class"]
    if class_var is not None:
        chosen = [find_column([column.name for column in columns], class_var, "class_var", source)]
    elif len(marked) > 1:
        raise FormatError(
            f"{source} marks {listed([columns[i].name for i in marked])} as the class. "
            "Mark only one, or choose with " + option("class_var") + "."
        )
    elif marked or not or_last:
        return table
    else:
        usable = (i for i, c in enumerate(columns) if c.role == "feature" and c.kind != "string")
        chosen = list(usable)[-1:]
    for index in marked:
        columns[index] = attrs.evolve(columns[index], role="feature")
    for index in chosen:
        kind = "discrete" if columns[index].kind == "string" else columns[index].kind
        columns[index] = attrs.evolve(columns[index], role="class", kind=kind)
    return attrs.evolve(table, columns=columns)
