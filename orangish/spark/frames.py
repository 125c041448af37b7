"""Users' data frames, checked and reduced to one array column named `items`."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

from orangish.common.wording import counted
from orangish.errors import InvalidType, InvalidValue
from orangish.formats.columns import find_column
from orangish.formats.names import column_for
from orangish.formats.numbers import NO_NUMBER
from orangish.spark import modules

_SOURCE = "the Spark DataFrame"
_FLOATS = ("float", "double")
_NUMBERS = ("byte", "short", "integer", "long", "decimal", *_FLOATS)
_LABELS = ("string", "binary", "boolean", "date", *_NUMBERS)
_SAMPLED = (*_LABELS, "timestamp", "timestamp_ntz")


def baskets_of_arrays(df: Any, items: str) -> Any:
    """Baskets may still be null, and hold missing and repeated items."""
    sql = modules.functions()
    df, fields = _by_position(df)
    position = _find(fields, items, "items")
    name, kind = fields[position].name, fields[position].dataType
    if kind.typeName() != "array":
        raise InvalidType(
            f"items={name!r} must be a column of arrays, but its type is {kind.simpleString()}. "
            "For one purchase a row, use SparkTable.from_long(df, basket, item). For joined "
            f"text, make arrays with pyspark.sql.functions.split({name!r}, ',')."
        )
    _check_label(kind.elementType, f"items={name!r}")
    baskets = df[position]
    if kind.elementType.typeName() == "string":
        baskets = baskets.cast("array<string>")  # drops a collation, under which a could equal A
    elif kind.elementType.typeName() in _FLOATS:
        baskets = sql.transform(baskets, lambda item: item + sql.lit(0).cast(kind.elementType))
    return df.select(baskets.alias("items"))  # adding zero made -0.0 the same bits as 0.0


class Lines:
    """A frame with one row for each purchase, and the reasons to drop some of them."""

    def __init__(
        self, df: Any, basket: str | Sequence[str], item: str, quantity: str | bool | None
    ) -> None:
        self._df, fields = _by_position(df)
        # Columns of other types can have no role, so a sample leaves them out.
        plain = [i for i, each in enumerate(fields) if each.dataType.typeName() in _SAMPLED]
        self.df = self._df.select(*(self._df[position] for position in plain))
        self.names = [fields[position].name for position in plain]
        names = list(basket) if isinstance(basket, list | tuple) else [basket]
        if not names:
            raise InvalidValue("basket=[] names no column. Name those that identify a basket.")
        keys = [_find(fields, name, "basket") for name in names]
        bought = _find(fields, item, "item")
        if bought in keys:
            raise InvalidValue(f"basket and item both name the column {item!r}. Name two columns.")
        if fields[bought].dataType.typeName() == "array":
            raise InvalidType(f"item={item!r} holds arrays. Use SparkTable(df, items={item!r}).")
        _check_label(fields[bought].dataType, f"item={item!r}")

        def missing(position: int) -> Any:
            return is_missing(self._df[position], fields[position].dataType)

        key_name = " or ".join(repr(fields[key].name) for key in keys)
        self.keys, self._item = [self._df[key] for key in keys], self._df[bought]
        self._reasons = {
            f"with no {key_name}": reduce(operator.or_, map(missing, keys)),
            f"with no {fields[bought].name!r}": missing(bought),
        }
        amount = _quantity_position(fields, quantity, [*keys, bought])
        if amount is not None:
            reason = f"whose {fields[amount].name!r} is zero or less"
            self._reasons[reason] = _as_number(self._df.columns[amount], fields[amount]) <= 0

    def baskets(self) -> Any:
        kept = self._df.where(self._first_reason().isNull())
        items = modules.functions().collect_list(self._item).alias("items")
        return kept.groupBy(*self.keys).agg(items).select("items")

    def notes(self) -> list[str]:
        counts = dict(self._df.groupBy(self._first_reason()).count().collect())
        return [
            f"Dropped {counted(counts[reason], 'line')} {reason}."
            for reason in self._reasons
            if reason in counts
        ]

    def _first_reason(self) -> Any:
        sql = modules.functions()
        return sql.coalesce(*(sql.when(test, reason) for reason, test in self._reasons.items()))


def is_missing(column: Any, kind: Any) -> Any:
    """Null, NaN and empty text, as on one machine."""
    if kind.typeName() == "string":
        return column.isNull() | (column == "")
    if kind.typeName() in _FLOATS:
        return column.isNull() | modules.functions().isnan(column)
    return column.isNull()


def _by_position(df: Any) -> tuple[Any, list[Any]]:
    """The frame under plain column names, since Spark would parse dots, and its own fields."""
    # By its module, since under Spark 3.5 a frame of Spark Connect is of an unrelated class.
    if not (type(df).__module__.startswith("pyspark.sql.") and hasattr(df, "mapInArrow")):
        kind = f"{type(df).__module__.partition('.')[0]}.{type(df).__name__}"
        raise InvalidType(
            f"df must be a pyspark.sql.DataFrame, not a {kind.removeprefix('builtins.')}. Data "
            "on this machine needs no Spark: use Table.from_baskets or Table.from_long."
        )
    if df.isStreaming:
        raise InvalidValue("df is a stream, which has no end. Use spark.read, not readStream.")
    fields = df.schema.fields
    return df.toDF(*(f"column{position}" for position in range(len(fields)))), fields


def _find(fields: list[Any], name: object, option: str) -> int:
    if not isinstance(name, str):
        raise InvalidType(f"{option} must be a column's name, not {name!r:.60}.")
    return find_column([field.name for field in fields], name, option, _SOURCE)


def _check_label(kind: Any, argument: str) -> None:
    if kind.typeName() not in _LABELS:
        raise InvalidType(
            f"{argument} holds values of type {kind.simpleString()}, which cannot be items. "
            "Items are text, numbers, dates, booleans or bytes: cast them, or select one field."
        )


def _quantity_position(fields: list[Any], quantity: object, used: list[int]) -> int | None:
    if quantity is None:
        return column_for(
            "quantity", ["" if i in used else each.name for i, each in enumerate(fields)]
        )
    return None if quantity is False else _find(fields, quantity, "quantity")


def _as_number(name: str, field: Any) -> Any:
    """Spark reads CSV files as text unless told otherwise, so text may well hold the quantities."""
    sql, kind = modules.functions(), field.dataType
    column = sql.col(name)
    if kind.typeName() in (*_NUMBERS, "boolean"):
        return column.cast("double")
    if kind.typeName() != "string":
        raise InvalidType(
            f"quantity={field.name!r} must hold numbers, but its type is {kind.simpleString()}. "
            "Name another column, or pass quantity=False."
        )
    number = sql.expr(f"try_cast({name} as double)")
    complaint = sql.concat(
        sql.lit(f"{InvalidValue.__module__}.{InvalidValue.__name__}: The quantity '"),
        sql.substring(column, 1, 60),
        sql.lit(
            f"' in column {field.name!r} is not a number. Correct it, or pass quantity=False.\n"
        ),
    )
    is_wrong = number.isNull() & ~sql.trim(column).isin(*NO_NUMBER)
    return sql.when(is_wrong, sql.raise_error(complaint)).otherwise(number)
