"""Models as standard SQL. Names and values are always quoted, so they stay text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.classification.antecedents import Antecedents, is_gap, limits
from orangish.classification.features import Feature
from orangish.engine.classification.conditions import Condition
from orangish.errors import InvalidValue
from orangish.items.variables import Binned, as_number, exact_text

Columns = Mapping[str, str]  # their expressions, by name

_MONTH_SHIFTS = "032503514624"  # of Sakamoto's formula for the weekday


def select(table: str | Sequence[str], columns: Columns) -> str:
    """All of a table's columns, and some new ones.

    None of those refers to another by name, since the table may have a column of that name too.
    """
    own = "".join(f",\n  {value} AS {quoted(name)}" for name, value in columns.items())
    source = ".".join(map(quoted, [table] if isinstance(table, str) else table))
    return f"SELECT *{own}\nFROM {source}"


def quoted(text: str, mark: str = '"') -> str:
    if "\0" in text:
        raise InvalidValue(f"SQL cannot hold {text!r:.60}, which has a NUL character.")
    return mark + text.replace(mark, 2 * mark) + mark


def literal(value: Any) -> str:
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, bool):
        return str(plain).upper()
    return repr(plain) if isinstance(plain, int | float) else quoted(str(plain), "'")


def total(steps: NDArray[Any], sides: Sequence[str]) -> str:
    """The first step and those of the sides that hold: whole numbers, which no database rounds."""
    terms = [f"{steps[0]:.0f}"]
    terms += [
        f"CASE WHEN {side} THEN {step:.0f} ELSE 0 END"
        for step, side in zip(steps[1:], sides, strict=True)
        if step
    ]
    while len(terms) > 100:  # databases limit how deep an expression may be
        terms = [f"({_sum(terms[at : at + 100])})" for at in range(0, len(terms), 100)]
    return f"({_sum(terms)})"


def _sum(terms: Sequence[str]) -> str:
    return "\n    + ".join(terms)


def case(pairs: Iterable[tuple[str, Any]], otherwise: Any, subject: str = "") -> str:
    whens = "".join(f"\n    WHEN {test} THEN {literal(value)}" for test, value in pairs)
    return (
        f"CASE{subject and ' ' + subject}{whens}\n    ELSE {literal(otherwise)} END"
        if whens
        else literal(otherwise)
    )


def leads(steps: NDArray[Any], sides: Sequence[str]) -> list[str]:
    """For each column of steps but the last, that no later one sums to more. The first wins a tie.

    `steps` has a line for the start, and one for each side.
    """
    return [
        " AND ".join(f"{total(own - other, sides)} >= 0" for other in steps.T[place:])
        for place, own in enumerate(steps.T[:-1], 1)
    ]


def sides_of(antecedents: Antecedents) -> list[str]:
    return [
        " AND ".join(_test(antecedents.features[each.column], each) for each in side)
        for side in antecedents.sides
    ]


def _test(feature: Feature, condition: Condition) -> str:
    column = quoted(str(feature.column))
    if feature.kind == "item":
        return f"{column} <> 0"
    text = f"CAST({column} AS VARCHAR(1000))"
    if is_gap(feature, condition):
        return f"({column} IS NULL OR TRIM({text}) IN ('', '?'))"
    day = f"NULLIF(SUBSTR({text}, 1, 10), '')"
    if isinstance(feature.variable, Binned):
        subject, mark = (day, "'") if feature.kind == "date" else (column, "")
        bounds = zip((">", "<="), limits(feature, condition), strict=True)
        return " AND ".join(
            f"{subject} {sign} {mark}{bound}{mark}" for sign, bound in bounds if bound
        )
    if feature.kind != "value":
        subject = f"{_part(day, 6, 2)} - 1" if feature.kind == "month" else _weekday(day)
        return f"{subject} IN ({', '.join(map(str, condition.codes))})"
    known = feature.variable.values
    values = [known[code] for code in condition.codes]
    if {"False", "True"}.issuperset(known) or {"0", "1"}.issuperset(known):
        spellings = "'true', '1', '1.0'" if values[0] in ("True", "1") else "'false', '0', '0.0'"
        return f"LOWER({text}) IN ({spellings})"
    if not all(
        np.isfinite(as_number(each)) and exact_text(as_number(each)) == each for each in known
    ):
        values = list(map(literal, values))
    return f"{column} IN ({', '.join(values)})"


def _part(day: str, start: int, length: int) -> str:
    return f"CAST(SUBSTR({day}, {start}, {length}) AS INTEGER)"


def _weekday(day: str) -> str:
    """From 0 for Sunday. Databases agree on no function for it, nor on dividing whole numbers."""
    month = _part(day, 6, 2)
    year = f"({_part(day, 1, 4)} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END)"
    leap_days = " ".join(
        f"{sign} ({year} - {year} % {n}) / {n}"
        for sign, n in zip("+-+", (4, 100, 400), strict=True)
    )
    shift = f"CAST(SUBSTR('{_MONTH_SHIFTS}', {month}, 1) AS INTEGER)"
    return f"({year} {leap_days} + {shift} + {_part(day, 9, 2)}) % 7"
