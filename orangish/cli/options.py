"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from orangish.cli.loading import LAYOUTS
from orangish.data.discretization import MOST_BINS

Command = TypeVar("Command", bound=Callable[..., Any])

POSITIVE = click.IntRange(min=1)


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def number(name: str, help: str, *aliases: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that takes a whole number of 1 or more."""
    return click.option(name, *aliases, type=POSITIVE, metavar="N", help=help, **settings)


def _as_typed(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """10 rather than 10.0, for an error that quotes it and points to --min-count."""
    return int(value) if value is not None and value.is_integer() and value < 2**53 else value


min_count = number("--min-count", "Fewest rows that hold all of the items.")

thresholds = _together(
    click.option(
        "--support",
        type=float,
        callback=_as_typed,
        metavar="S",
        help="Least share of the rows that hold all of the items, from 0 to 1.  [default: 0.3]",
    ),
    min_count,
    number("--max-size", "Most items in all."),
)

right_side = _together(
    click.option(
        "--class",
        "class_var",
        metavar="COLUMN",
        help="Only rules that predict this column of a table. Cuts numeric columns into bins.",
    ),
    click.option(
        "--right",
        "right_from",
        multiple=True,
        metavar="ITEM",
        help="Allow only this item or column on the right. May be repeated.",
    ),
)

input_and_output = _together(
    click.argument("file"),
    click.option(
        "--exclude",
        "excluding",
        multiple=True,
        metavar="ITEM",
        help="Leave out this item or column. May be repeated.",
    ),
    click.option(
        "--layout",
        type=click.Choice(list(LAYOUTS), case_sensitive=False),
        help="; ".join(f"{name}: {meaning}" for name, meaning in LAYOUTS.items())
        + ". By default, the one that is evident.",
    ),
    click.option(
        "--basket",
        multiple=True,
        metavar="COLUMN",
        help="Long layout: the column that identifies a basket. May be repeated.",
    ),
    click.option("--item", metavar="COLUMN", help="Long layout: the column that names the item."),
    click.option(
        "--quantity",
        metavar="COLUMN",
        help="Long layout: drop lines where this is 0 or less.  [default: quantity or qty]",
    ),
    click.option("--no-quantity", is_flag=True, help="Long layout: keep those lines."),
    click.option(
        "--bins",
        type=click.IntRange(2, MOST_BINS),
        metavar="N",
        help="Table layout: cut numeric columns into N bins of about equal counts.",
    ),
    click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1250."),
    click.option("--sep", metavar="CHARACTER", help="The file's separator, such as ';' or tab."),
    number("--result-limit", "Refuse a search that gives more results.  [default: 50000000]"),
    click.option(
        "-o",
        "--output",
        "output",
        metavar="PATH",
        help="Save as .csv, .xlsx, .parquet or (rules only) .html; - is CSV on standard output.",
    ),
)
