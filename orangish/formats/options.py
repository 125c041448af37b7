"""The options for reading: their types as keywords, and their checks."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, Protocol, TypedDict, cast

import numpy as np

from orangish.common import checks
from orangish.common.checks import Check
from orangish.common.labels import is_missing
from orangish.common.wording import suggestion
from orangish.errors import InvalidType, InvalidValue, option
from orangish.formats.plan import FILE_OPTIONS, LAYOUTS, ROLE_OPTIONS, Layout


class Frame(Protocol):
    """A frame of pandas, Polars or Arrow, or a sparse matrix."""

    @property
    def shape(self) -> tuple[int, ...]: ...


DataSource = str | os.PathLike[str] | Iterable[Any] | Frame


class FileOptions(TypedDict, total=False):
    """How a file is turned into columns. `read` describes them."""

    encoding: str | None
    sep: str | None
    sheet: str | int | None
    skip: int
    header: bool | int | None
    drop_lines: Sequence[int]


class RowOptions(FileOptions, total=False):
    """The same, and the columns that say more about each row."""

    customer: Hashable
    time: Any
    place: Hashable
    keep: Iterable[Hashable] | Hashable
    dayfirst: bool | None
    as_dates: bool | None


class KeyedOptions(RowOptions, total=False):
    basket: Any


class BasketOptions(KeyedOptions, total=False):
    item: Any
    joiner: str | bool | None
    status: Any
    weight: Hashable


class LineOptions(RowOptions, total=False):
    """What only purchase lines have, beside the arguments of `Table.from_long`."""

    item_code: Hashable
    discount: Hashable
    discount_rate: Hashable
    status: Any


class ReadOptions(BasketOptions, LineOptions, total=False):
    quantity: Hashable
    price: Hashable
    amount: Hashable
    names: Sequence[Hashable] | None
    class_var: Hashable


_ALL = list(dict.fromkeys([*FILE_OPTIONS, *chain(*ROLE_OPTIONS.values())]))


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, each in the form that a plan has."""
    if unknown := options.keys() - _ALL:
        name = min(unknown)
        raise InvalidType(
            f"There is no option {name!r} for reading."
            + (suggestion(name, _ALL) or f" The options are {', '.join(_ALL)}.")
        )
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & _CHECKS.keys():
        given[name] = _CHECKS[name](name, given[name])
    return {
        name: value for name, value in given.items() if name not in ("keep", "drop_lines") or value
    }


def check_layout_takes(layout: Layout, given: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if name not in (*FILE_OPTIONS, *ROLE_OPTIONS[layout]) and value is not False:
            takers = [each for each in LAYOUTS if name in ROLE_OPTIONS[each]]
            raise InvalidValue(
                option(name)
                + " is for "
                + option("layout", takers[-1] if "long" not in takers else "long")
                + ", so it cannot go with "
                + option("layout", layout)
                + "."
            )


def _header(name: str, value: Any) -> bool | int:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if value != 2:  # pandas counts the header's line from 0, so 0 and 1 would be misunderstood
        raise InvalidValue(
            option(name)
            + f" must be True, False, or 2 for two lines of names, not {value!r}. To pass over "
            "lines above it, give " + option("skip") + "."
        )
    return 2


def _names(name: str, names: Any) -> list[Hashable]:
    if isinstance(names, Iterable) and not isinstance(names, str | set | frozenset):
        labels = list(names.tolist() if isinstance(names, np.ndarray) else names)
        if all(isinstance(label, Hashable) and not is_missing(label) for label in labels):
            return labels
    raise InvalidType(option(name, names) + " is not a list of labels. Give one for each column.")


def _joiner(name: str, value: Any) -> str | bool:
    if value is not False and not (isinstance(value, str) and value):
        raise InvalidValue(option(name, value) + " must be the text between items, such as ','.")
    return cast(str, value)


_CHECKS: dict[str, Check[Any]] = {
    "skip": partial(checks.whole_number, least=0),
    "header": _header,
    "drop_lines": lambda name, lines: [
        checks.whole_number(name, line, most=2**31 - 2) for line in checks.labels(name, lines)
    ],
    "keep": lambda name, columns: list(checks.labels(name, columns)),
    "names": _names,
    "joiner": _joiner,
    "dayfirst": checks.flag,
    "as_dates": checks.flag,
}
